//! Where a package should get the clcheck crates from.

use std::path::{Path, PathBuf};

use cargo_metadata::Package;
use toml_edit::{DocumentMut, InlineTable};

pub enum Origin {
    Registry(String),
    /// A URL, and perhaps `rev`, `branch` or `tag` with its value.
    Git(String, Option<(String, String)>),
    /// A folder that holds the crates side by side.
    Path(PathBuf),
}

impl Origin {
    /// Where the package gets `clcheck` from already.
    pub fn of_dependency(package: &Package) -> Option<Self> {
        let dependency = package
            .dependencies
            .iter()
            .find(|dependency| matches!(dependency.name.as_str(), "clcheck" | "clcheck-build"))?;
        if let Some(path) = &dependency.path {
            return Some(Self::Path(path.parent()?.into()));
        }
        let git = dependency.source.as_ref().and_then(|source| Self::git(&source.repr));
        git.or_else(|| {
            Some(Self::Registry(dependency.req.to_string().trim_start_matches('^').to_owned()))
        })
    }

    /// Where this command came from, so that the crates match it.
    pub fn of_this_command() -> Self {
        let built_in = Path::new(env!("CARGO_MANIFEST_DIR"))
            .parent()
            .filter(|root| root.join("clcheck-build/Cargo.toml").is_file());
        let checkout = || built_in.map(|root| Self::Path(root.to_owned()));
        installed_from()
            .and_then(|source| Self::git(&source))
            .or_else(checkout)
            .unwrap_or_else(|| Self::Registry(env!("CARGO_PKG_VERSION").into()))
    }

    /// Reads `git+URL`, with `?key=value` and `#commit` where there are any.
    fn git(source: &str) -> Option<Self> {
        let source = source.strip_prefix("git+")?;
        let (source, commit) = source.split_once('#').unwrap_or((source, ""));
        let (url, query) = source.split_once('?').unwrap_or((source, ""));
        let named = form_urlencoded::parse(query.as_bytes()).into_owned().next();
        let pinned = (!commit.is_empty()).then(|| ("rev".to_owned(), commit.to_owned()));
        Some(Self::Git(url.to_owned(), pinned.or(named)))
    }

    /// Where one of the crates comes from, for the package in `folder`.
    pub fn dependency(&self, name: &str, folder: &Path) -> InlineTable {
        match self {
            Self::Registry(version) => InlineTable::from_iter([("version", version.as_str())]),
            Self::Git(url, reference) => [("git", url.as_str())]
                .into_iter()
                .chain(reference.iter().map(|(key, value)| (key.as_str(), value.as_str())))
                .collect(),
            Self::Path(root) => {
                let path = root.join(name);
                // A relative path survives a move of the tree that holds both.
                let mut near = folder.ancestors().take(3).filter(|above| above.parent().is_some());
                let shown = match near.any(|above| path.starts_with(above)) {
                    true => clcheck_text::files::path_from(folder, &path),
                    false => path.to_string_lossy().into_owned(),
                };
                InlineTable::from_iter([("path", shown)])
            }
        }
    }
}

/// The source that `cargo install` noted for this executable.
fn installed_from() -> Option<String> {
    let executable = std::env::current_exe().ok()?;
    let notes =
        std::fs::read_to_string(executable.parent()?.parent()?.join(".crates.toml")).ok()?;
    source_in(&notes)
}

/// Cargo's list has a key `NAME VERSION (SOURCE)` for each package, with its executables.
fn source_in(install_list: &str) -> Option<String> {
    let list: DocumentMut = install_list.parse().ok()?;
    let mut packages = list.get("v1")?.as_table_like()?.iter();
    let (id, _) = packages.find(|(id, _)| id.starts_with("cargo-clcheck "))?;
    Some(id.split_once('(')?.1.strip_suffix(')')?.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_install_list_is_read_as_toml() {
        let list = "[v1]\n\"other 1.0.0 (path+file:///o)\" = [\"other\"]\n  \
            'cargo-clcheck 0.1.0 (git+file:///a(b)?branch=x%2Fy%2Bz)' = [\n'cargo-clcheck',\n]";
        let origin = Origin::git(&source_in(list).unwrap()).unwrap();
        assert_eq!(
            origin.dependency("clcheck", Path::new("")).to_string(),
            "{ git = \"file:///a(b)\", branch = \"x/y+z\" }"
        );
    }
}
