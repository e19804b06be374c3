//! What `init` adds to `Cargo.toml`.

use std::path::Path;

use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, value};

use super::origin::Origin;

const ON_DEVICES: &str = "\
# Profiles that every kernel must fit; `cargo clcheck profiles` lists them.
# against = [\"baseline-1.2\", \"apple\"]
# Without an OpenCL device nothing is built, yet the test passes. Set this to true to fail instead.
";

pub struct Wanted<'a> {
    /// What the package calls `clcheck`.
    pub crate_name: &'a str,
    pub origin: Origin,
    pub folder: &'a Path,
    /// Whether the workspace sets `require-device`, which the package must then not override.
    pub workspace_decides_on_devices: bool,
}

pub fn extend(text: &str, wanted: &Wanted<'_>) -> Result<String, String> {
    let mut document: DocumentMut =
        text.parse().map_err(|error: toml_edit::TomlError| error.message().to_owned())?;
    let package = |document: &DocumentMut, key: &str| document.get("package")?.get(key)?.as_bool();
    if package(&document, "build") == Some(false) {
        return Err("it has `build = false`, and the build helper needs a build script".into());
    }
    let name = wanted.crate_name;
    let dependencies = table(&mut document, &["dependencies"])?;
    if !dependencies.contains_key(name) {
        dependencies.insert(name, value(wanted.origin.dependency("clcheck", wanted.folder)));
    }
    // Cargo demands one source for a crate, whatever the kind of dependency.
    let for_tests = dependencies.get(name).map(same_source).unwrap_or_default();
    let build_dependencies = table(&mut document, &["build-dependencies"])?;
    if !build_dependencies.contains_key("clcheck-build") {
        build_dependencies.insert(
            "clcheck-build",
            value(wanted.origin.dependency("clcheck-build", wanted.folder)),
        );
    }
    add_test_feature(
        table(&mut document, &["dev-dependencies"])?.entry(name).or_insert(value(for_tests)),
    )?;
    if package(&document, "autotests") == Some(false) {
        add_test_target(&mut document)?;
    }
    if !wanted.workspace_decides_on_devices {
        add_setting(&mut document)?;
    }
    Ok(document.to_string())
}

/// The table at a path, made if need be.
fn table<'a>(
    document: &'a mut DocumentMut,
    path: &[&str],
) -> Result<&'a mut dyn TableLike, String> {
    let mut item = document.as_item_mut();
    for key in path {
        let mut new = Table::new();
        new.set_implicit(true);
        let new = if item.is_inline_table() { value(InlineTable::new()) } else { Item::Table(new) };
        item = item
            .as_table_like_mut()
            .ok_or_else(|| format!("what holds `{key}` is not a table"))?
            .entry(key)
            .or_insert(new);
    }
    item.as_table_like_mut().ok_or_else(|| format!("`{}` is not a table", path.join(".")))
}

/// The keys of a dependency that say where it comes from.
fn same_source(dependency: &Item) -> InlineTable {
    let Some(keys) = dependency.as_table_like() else {
        return dependency.as_str().map(|version| ("version", version)).into_iter().collect();
    };
    let sources = keys
        .iter()
        .filter(|(key, _)| !matches!(*key, "features" | "optional" | "default-features"));
    let mut table: InlineTable =
        sources.filter_map(|(key, item)| Some((key, item.as_value()?.clone()))).collect();
    table.fmt();
    table
}

fn add_test_feature(dependency: &mut Item) -> Result<(), String> {
    if let Some(decor) = dependency
        .as_value()
        .filter(|version| version.is_str())
        .map(|version| version.decor().clone())
    {
        let mut table = same_source(dependency);
        *table.decor_mut() = decor;
        *dependency = value(table);
    }
    let keys =
        dependency.as_table_like_mut().ok_or("the dev-dependency on clcheck is not a table")?;
    let is_new = !keys.contains_key("features");
    let features = keys
        .entry("features")
        .or_insert(value(Array::new()))
        .as_array_mut()
        .ok_or("`features` is not a list")?;
    if features.iter().all(|feature| feature.as_str() != Some("test")) {
        features.push("test");
    }
    dependency.as_inline_table_mut().filter(|_| is_new).into_iter().for_each(InlineTable::fmt);
    Ok(())
}

fn add_test_target(document: &mut DocumentMut) -> Result<(), String> {
    let tests = document
        .entry("test")
        .or_insert(Item::ArrayOfTables(ArrayOfTables::new()))
        .as_array_of_tables_mut()
        .ok_or("`test` is not a list of tables")?;
    if tests.iter().all(|test| test.get("name").and_then(Item::as_str) != Some("clcheck")) {
        tests.push(Table::from_iter([("name", "clcheck")]));
    }
    Ok(())
}

fn add_setting(document: &mut DocumentMut) -> Result<(), String> {
    let settings = table(document, &["package", "metadata", "clcheck"])?;
    if settings.contains_key("require-device") {
        return Ok(());
    }
    let is_empty = settings.is_empty();
    settings.insert("require-device", value(false));
    // An inline table can hold no comment.
    if let Some(settings) =
        document["package"]["metadata"]["clcheck"].as_table_mut().filter(|table| !table.is_dotted())
        && let Some(mut key) = settings.key_mut("require-device")
    {
        key.leaf_decor_mut().set_prefix(if is_empty {
            ON_DEVICES
        } else {
            &ON_DEVICES[ON_DEVICES.find("# Without").unwrap_or(0)..]
        });
    }
    Ok(())
}
