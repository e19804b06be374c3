//! What clcheck needs to know of a `Cargo.toml`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clcheck_text::{Place, SourceFile, files};
use toml::Spanned;
use toml::de::DeTable;

use crate::table::{self, Reader, Value};
use crate::{ListedProgram, Settings, SettingsError};

/// The first file of a library, a binary, an example, a test or a benchmark.
#[derive(Clone, Debug)]
pub struct Root {
    /// The file.
    pub path: PathBuf,
    /// The features without which cargo leaves it out.
    pub required_features: Vec<String>,
    /// Whether it is a test or a benchmark.
    pub is_test: bool,
}

/// A package's manifest, together with that of its workspace.
#[derive(Debug)]
pub struct Manifest {
    /// The folder of the workspace, or of the package if it is in none.
    pub workspace_root: PathBuf,
    /// The manifests that were read.
    pub files: Vec<PathBuf>,
    /// The package's settings over the workspace's.
    pub settings: Settings,
    /// The programs that it lists, apart from those with mistakes.
    pub programs: Vec<ListedProgram>,
    /// What is wrong in those settings and programs.
    pub errors: Vec<SettingsError>,
    /// The package's library, binaries, examples, tests and benchmarks.
    pub roots: Vec<Root>,
}

fn lookup<'t, 'a>(table: &'t DeTable<'a>, keys: &[&str]) -> Option<&'t Value<'a>> {
    keys[1..].iter().try_fold(table.get(keys[0])?, |value, key| value.get_ref().get(*key))
}

fn strings(value: Option<&Value<'_>>) -> Vec<String> {
    let items = value.and_then(|value| value.get_ref().as_array()).into_iter().flatten();
    items.filter_map(|item| item.get_ref().as_str().map(str::to_owned)).collect()
}

fn parse(file: &Arc<SourceFile>) -> Result<DeTable<'_>, SettingsError> {
    let error = |error: toml::de::Error| SettingsError {
        message: error.message().into(),
        place: error.span().map(|span| Place::new(file, span)),
    };
    DeTable::parse(file.text()).map(Spanned::into_inner).map_err(error)
}

fn read(folder: &Path) -> Result<Arc<SourceFile>, SettingsError> {
    let path = folder.join("Cargo.toml");
    files::read_utf8(&path).map_err(|error| SettingsError {
        message: format!("cannot read `{}`: {error}", path.display()),
        place: None,
    })
}

impl Manifest {
    /// Reads the manifest in an absolute folder. Places name files relative to the workspace.
    ///
    /// # Errors
    /// If it cannot be read, or is not TOML.
    pub fn load(folder: &Path) -> Result<Self, SettingsError> {
        let file = read(folder)?;
        let package = parse(&file)?;
        let workspace_root = workspace_root(folder, &package);
        let (mut settings, mut errors, mut read_files) =
            (Settings::default(), Vec::new(), Vec::new());
        for (section, folder) in [("workspace", workspace_root.as_path()), ("package", folder)] {
            let path = folder.join("Cargo.toml");
            let file =
                SourceFile::exact(files::relative(&path, &workspace_root), read(folder)?.text());
            let document = parse(&file)?;
            if !read_files.contains(&path) {
                refuse_stray_tables(
                    &document,
                    &mut Reader { file: &file, folder, errors: &mut errors },
                );
            }
            if let Some(value) = lookup(&document, &[section, "metadata", "clcheck"]) {
                settings = table::read(value, &file, folder, &mut errors).over(settings);
                if section == "workspace"
                    && let Some(programs) = value.get_ref().get("programs")
                {
                    let message = "programs belong to a package; list them as `[[package.metadata.clcheck.programs]]`";
                    Reader { file: &file, folder, errors: &mut errors }
                        .refuse(programs.span(), message);
                }
            }
            read_files.push(path);
        }
        let mut mistakes = Vec::new();
        let programs = lookup(&package, &["package", "metadata", "clcheck", "programs"])
            .map(|value| Reader { file: &file, folder, errors: &mut mistakes }.programs(value));
        let shown = SourceFile::exact(
            files::relative(Path::new(file.path()), &workspace_root),
            file.text(),
        );
        errors.extend(mistakes.into_iter().map(|SettingsError { message, place }| SettingsError {
            message,
            place: place.map(|place| Place::new(&shown, place.range())),
        }));
        Ok(Self {
            workspace_root,
            files: read_files,
            settings,
            programs: programs.unwrap_or_default(),
            errors,
            roots: roots(folder, &package),
        })
    }
}

/// Refuses clcheck's settings under any heading but the two that are read.
fn refuse_stray_tables(document: &DeTable<'_>, reader: &mut Reader<'_>) {
    let mut open = vec![(Vec::new(), document)];
    while let Some((path, parent)) = open.pop() {
        for (key, value) in parent {
            let path = [&path[..], &[&**key.get_ref()]].concat();
            if matches!(path[..], ["package" | "workspace", "metadata", "clcheck"]) {
                continue;
            }
            if table::seems_ours(key.get_ref(), value) {
                let section = if path[0] == "workspace" { "workspace" } else { "package" };
                let message = format!(
                    "nothing reads `{}`; did you mean `{section}.metadata.clcheck`?",
                    path.join(".")
                );
                reader.refuse(key.span(), message);
            } else if let Some(inner) = value.get_ref().as_table().filter(|_| path.len() < 3) {
                open.push((path, inner));
            }
        }
    }
}

/// Finds the workspace as cargo does.
fn workspace_root(folder: &Path, package: &DeTable<'_>) -> PathBuf {
    if let Some(named) =
        lookup(package, &["package", "workspace"]).and_then(|path| path.get_ref().as_str())
    {
        return files::tidy(&folder.join(named));
    }
    let is_root = |ancestor: &&Path| {
        let Ok(file) = read(ancestor) else { return false };
        parse(&file).is_ok_and(|manifest| {
            let covers = |key| {
                strings(lookup(&manifest, &["workspace", key]))
                    .iter()
                    .any(|path| folder.starts_with(ancestor.join(path)))
            };
            manifest.contains_key("workspace") && (covers("members") || !covers("exclude"))
        })
    };
    folder.ancestors().find(is_root).unwrap_or(folder).to_owned()
}

fn roots(folder: &Path, manifest: &DeTable<'_>) -> Vec<Root> {
    let text = |value: &Value<'_>, key: &str| {
        value.get_ref().get(key)?.get_ref().as_str().map(str::to_owned)
    };
    let is_automatic = |key| {
        lookup(manifest, &["package", key]).and_then(|value| value.get_ref().as_bool())
            != Some(false)
    };
    let library = manifest
        .get("lib")
        .and_then(|library| text(library, "path"))
        .unwrap_or_else(|| "src/lib.rs".into());
    let mut roots =
        vec![Root { path: folder.join(library), required_features: Vec::new(), is_test: false }];
    for (kind, automatic, home) in [
        ("bin", "autobins", "src/bin"),
        ("example", "autoexamples", "examples"),
        ("test", "autotests", "tests"),
        ("bench", "autobenches", "benches"),
    ] {
        let is_test = kind == "test" || kind == "bench";
        let main = (kind == "bin").then(|| folder.join("src/main.rs"));
        for target in manifest
            .get(kind)
            .and_then(|targets| targets.get_ref().as_array())
            .into_iter()
            .flatten()
        {
            let named = folder.join(home).join(text(target, "name").unwrap_or_default());
            let inferred = [named.with_extension("rs"), named.join("main.rs")]
                .into_iter()
                .chain(main.clone())
                .find(|path| path.is_file());
            let required_features = strings(target.get_ref().get("required-features"));
            roots.extend(
                text(target, "path").map(|path| folder.join(path)).or(inferred).map(|path| Root {
                    path,
                    required_features,
                    is_test,
                }),
            );
        }
        let entries = std::fs::read_dir(folder.join(home))
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        let mut found: Vec<_> =
            entries.map(|path| if path.is_dir() { path.join("main.rs") } else { path }).collect();
        found.sort();
        for path in main
            .into_iter()
            .chain(found)
            .filter(|path| is_automatic(automatic) && path.extension() == Some("rs".as_ref()))
        {
            if roots.iter().all(|root| root.path != path) {
                roots.push(Root { path, required_features: Vec::new(), is_test });
            }
        }
    }
    roots.retain(|root| root.path.is_file());
    roots
}
