//! What `init` adds to `Cargo.toml`.

use std::path::Path;

use toml_edit::{
    Array, ArrayOfTables, DocumentMut, InlineTable, Item, RawString, Table, TableLike, Value, value,
};

use super::origin::Origin;
use super::versions;

const NORMAL: &str = "dependencies";
const DEV: &str = "dev-dependencies";
const BUILD: &str = "build-dependencies";

const ON_DEVICES: &str = "\
# Profiles that every kernel must fit; `cargo clcheck profiles` lists them.
# against = [\"baseline-1.2\", \"apple\"]
# Without an OpenCL device nothing is built, yet the test passes. Set this to true to fail instead.
";

pub struct Wanted<'a> {
    /// What the package calls `clcheck`.
    pub crate_name: &'a str,
    /// Whether the package has `clcheck-build` already, under any name or condition.
    pub has_helper: bool,
    /// Whether cargo already knows the test's file.
    pub has_test_target: bool,
    /// Whether a `[[test]]` table turns off cargo's search for tests, as in the 2015 edition.
    pub listing_ends_search: bool,
    pub origin: Origin,
    /// What to write beside a path or git source.
    pub version: &'a str,
    /// The features that are to turn on the dependencies that are added. With none, they are always on.
    pub features: &'a [String],
    pub folder: &'a Path,
    /// Whether the workspace sets `require-device`, which the package must then not override.
    pub workspace_decides_on_devices: bool,
}

impl Wanted<'_> {
    fn source(&self, name: &str) -> InlineTable {
        let mut source = self.origin.dependency(name, self.folder);
        source.get_or_insert("version", self.version);
        source
    }
}

pub fn parse(text: &str) -> Result<DocumentMut, String> {
    text.parse().map_err(|error: toml_edit::TomlError| error.message().to_owned())
}

pub fn extend(text: &str, wanted: &Wanted<'_>) -> Result<String, String> {
    let mut document = parse(text)?;
    let package = |document: &DocumentMut, key: &str| document.get("package")?.get(key)?.as_bool();
    if package(&document, "build") == Some(false) {
        // Cargo writes this into every published manifest of a package without a script.
        if wanted.folder.join("build.rs").exists() {
            return Err("its `build = false` turns off the build.rs that the helper needs".into());
        }
        document["package"]["build"] = value("build.rs");
    }
    versions::add_to_package(&mut document, wanted.version);
    add_library(&mut document, wanted)?;
    if !wanted.has_helper {
        let helper = wanted.source("clcheck-build");
        add_dependency(&mut document, None, BUILD, "clcheck-build", helper, wanted)?;
    }
    let searches = package(&document, "autotests")
        .unwrap_or(!(wanted.listing_ends_search && document.contains_key("test")));
    if !searches && !wanted.has_test_target {
        add_test_target(&mut document)?;
    }
    if lacks_harness(&document) {
        return Err("its test `clcheck` has `harness = false`, so `tests!()` would never run there; rename that test".into());
    }
    if !wanted.workspace_decides_on_devices {
        add_setting(&mut document)?;
    }
    Ok(document.to_string())
}

/// Adds `clcheck`, and its feature for tests, for the platforms that have it already, or else for all.
fn add_library(document: &mut DocumentMut, wanted: &Wanted<'_>) -> Result<(), String> {
    let name = wanted.crate_name;
    let mut known = entries(document, NORMAL, name);
    if known.is_empty() {
        known = entries(document, DEV, name);
    }
    if known.is_empty() {
        known.push((None, wanted.source("clcheck")));
    }
    if known[0].0.is_none() {
        known.truncate(1);
    }
    // Cargo demands one source for a crate, whatever the kind of dependency.
    for (platform, source) in known {
        let platform = platform.as_deref();
        add_dependency(document, platform, NORMAL, name, source.clone(), wanted)?;
        add_test_feature(
            dependencies(document, platform, DEV)?.entry(name).or_insert(value(source)),
        )?;
    }
    Ok(())
}

/// Adds a dependency that is not there yet, under the wanted features.
fn add_dependency(
    document: &mut DocumentMut,
    platform: Option<&str>,
    kind: &str,
    name: &str,
    mut source: InlineTable,
    wanted: &Wanted<'_>,
) -> Result<(), String> {
    let listed = dependencies(document, platform, kind)?;
    if listed.contains_key(name) {
        return Ok(());
    }
    if !wanted.features.is_empty() {
        source.insert("optional", true.into());
    }
    listed.insert(name, value(source));
    for feature in wanted.features {
        // A feature that is not listed is the one that cargo gives an optional dependency.
        let implicit = Array::from_iter([format!("dep:{feature}")]);
        let entries = table(document, &["features"])?.entry(feature).or_insert(value(implicit));
        let entries =
            entries.as_array_mut().ok_or(format!("`features.{feature}` is not a list"))?;
        push_once(entries, &format!("dep:{name}"));
    }
    Ok(())
}

/// Adds a string to a list, on a line of its own if the list ends on one.
fn push_once(list: &mut Array, entry: &str) {
    if list.iter().any(|known| known.as_str() == Some(entry)) {
        return;
    }
    let text = |raw: Option<&RawString>| raw.and_then(RawString::as_str).unwrap_or("").to_owned();
    let (mut indent, mut end) = ("    ".to_owned(), text(Some(list.trailing())));
    if let Some(last) = list.iter_mut().last() {
        if let Some((_, own)) = text(last.decor().prefix()).rsplit_once('\n') {
            own.clone_into(&mut indent);
        }
        end.insert_str(0, &text(last.decor().suffix()));
        last.decor_mut().set_suffix("");
    }
    match end.rsplit_once('\n') {
        // A comment stays with the entry that it follows.
        Some((comment, closing)) => {
            list.push_formatted(Value::from(entry).decorated(format!("{comment}\n{indent}"), ""));
            list.set_trailing(format!("\n{closing}"));
            list.set_trailing_comma(true);
        }
        None => {
            list.push(entry);
            list.set_trailing(end);
        }
    }
}

/// The platform and source of each dependency of a kind and a name, the unconditional one first.
fn entries(document: &DocumentMut, kind: &str, name: &str) -> Vec<(Option<String>, InlineTable)> {
    let platforms = document.get("target").and_then(Item::as_table_like);
    let conditional = platforms.into_iter().flat_map(|platforms| platforms.iter());
    let entry = |(platform, holder): (Option<&str>, &Item)| {
        let dependency = holder.get(spelling(holder, kind))?.get(name)?;
        Some((platform.map(str::to_owned), same_source(dependency)))
    };
    [(None, document.as_item())]
        .into_iter()
        .chain(conditional.map(|(platform, holder)| (Some(platform), holder)))
        .filter_map(entry)
        .collect()
}

/// Cargo reads `dev_dependencies` only while there is no `dev-dependencies`.
fn spelling(holder: &Item, kind: &str) -> String {
    let old = kind.replace('-', "_");
    if holder.get(kind).is_none() && holder.get(&old).is_some() { old } else { kind.to_owned() }
}

/// The table of one kind of dependency, made if need be.
fn dependencies<'a>(
    document: &'a mut DocumentMut,
    platform: Option<&str>,
    kind: &str,
) -> Result<&'a mut dyn TableLike, String> {
    match platform {
        Some(platform) => {
            let kind = spelling(&document["target"][platform], kind);
            table(document, &["target", platform, &kind])
        }
        None => {
            let kind = spelling(document.as_item(), kind);
            table(document, &[&kind])
        }
    }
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
    let sources = keys.iter().filter(|(key, _)| {
        !matches!(
            *key,
            "features" | "optional" | "default-features" | "default_features" | "public"
        )
    });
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
    push_once(features, "test");
    if is_new {
        versions::respace(dependency);
    }
    Ok(())
}

fn add_test_target(document: &mut DocumentMut) -> Result<(), String> {
    let tests = document.entry("test").or_insert(Item::ArrayOfTables(ArrayOfTables::new()));
    if let Some(tests) = tests.as_array_mut() {
        tests.push(InlineTable::from_iter([("name", "clcheck")]));
        return Ok(());
    }
    let tests = tests.as_array_of_tables_mut().ok_or("`test` is not a list of tables")?;
    tests.push(Table::from_iter([("name", "clcheck")]));
    Ok(())
}

fn lacks_harness(document: &DocumentMut) -> bool {
    (0..).map_while(|index| document.get("test")?.get(index)).any(|test| {
        test.get("name").and_then(Item::as_str) == Some("clcheck")
            && test.get("harness").and_then(Item::as_bool) == Some(false)
    })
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
