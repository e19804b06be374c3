//! Puts a `version` beside each path or git source of clcheck, without which cargo refuses to
//! package a crate.

use std::path::Path;

use toml_edit::{DocumentMut, Item, TableLike, value};

const CRATES: [&str; 2] = ["clcheck", "clcheck-build"];

/// The version of clcheck that a workspace has locked, or else that of this command.
pub fn in_use(workspace_root: &Path) -> String {
    let text = std::fs::read_to_string(workspace_root.join("Cargo.lock")).unwrap_or_default();
    let lock: DocumentMut = text.parse().unwrap_or_default();
    let packages = lock.get("package").and_then(Item::as_array_of_tables).into_iter().flatten();
    let mut ours = packages.filter(|package| {
        package.get("name").and_then(Item::as_str).is_some_and(|name| CRATES.contains(&name))
    });
    let locked = ours.next().and_then(|package| package.get("version")?.as_str());
    locked.unwrap_or(env!("CARGO_PKG_VERSION")).to_owned()
}

/// Completes the package's own dependencies, of every kind and for every platform.
pub fn add_to_package(document: &mut DocumentMut, version: &str) {
    add_under(document.as_table_mut(), version);
    let platforms = document.as_table_mut().get_mut("target").and_then(Item::as_table_like_mut);
    for (_, platform) in platforms.into_iter().flat_map(|platforms| platforms.iter_mut()) {
        if let Some(platform) = platform.as_table_like_mut() {
            add_under(platform, version);
        }
    }
}

/// Completes the dependencies that a workspace's members inherit.
pub fn add_to_workspace(document: &mut DocumentMut, version: &str) {
    let workspace = document.as_table_mut().get_mut("workspace");
    if let Some(workspace) = workspace.and_then(Item::as_table_like_mut) {
        add_under(workspace, version);
    }
}

fn add_under(holder: &mut dyn TableLike, version: &str) {
    let tables = holder.iter_mut().filter(|(kind, _)| kind.ends_with("dependencies"));
    for table in tables.filter_map(|(_, table)| table.as_table_like_mut()) {
        for (key, dependency) in table.iter_mut() {
            let Some(keys) = dependency.as_table_like_mut() else { continue };
            let name = keys.get("package").and_then(Item::as_str).unwrap_or(key.get());
            let has_source = keys.contains_key("path") || keys.contains_key("git");
            if CRATES.contains(&name) && has_source && !keys.contains_key("version") {
                keys.insert("version", value(version));
                respace(dependency);
            }
        }
    }
}

/// Restores the spacing of an inline table that has gained a key.
pub(super) fn respace(dependency: &mut Item) {
    if let Some(keys) = dependency.as_inline_table_mut()
        && !keys.to_string().trim().trim_end_matches(|c| c != '}').contains('\n')
    {
        keys.fmt();
    }
}
