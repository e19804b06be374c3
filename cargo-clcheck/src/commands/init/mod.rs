//! `cargo clcheck init`.

mod gate;
mod rust_version;
mod summary;

use std::path::{Path, PathBuf};

use cargo_metadata::{Dependency, DependencyKind, Edition, Package};
use clcheck_macro_input::tokens::{flatten, is_punct, is_word};
use clcheck_text::files;
use clcheck_text::words::{self, printable};

use self::gate::Gate;
use self::summary::Additions;
use crate::args::Arguments;
use crate::edit::origin::Origin;
use crate::edit::{Document, build_script, manifest, versions};
use crate::error::{CommandError, Status};
use crate::project::Workspace;
use crate::terminal;

/// A file, with the text that it should have.
type Change = (Document, String);

pub fn run(arguments: &Arguments) -> Status {
    let workspace = Workspace::open(&arguments.cargo)?;
    if workspace.selected.len() != 1
        && !arguments.cargo.workspace
        && arguments.cargo.package.is_empty()
    {
        let names = words::list(
            workspace.selected.iter().map(|package| format!("`{}`", package.name)),
            "or",
        );
        return Err(format!("say which package to set up, with `-p`: {names}").into());
    }
    // Nothing is written until every change is known to be possible.
    rust_version::require_toolchain()?;
    let version = versions::in_use(&workspace.root());
    let (mut changes, mut summary, mut flags) = (Vec::new(), String::new(), Vec::new());
    for package in &workspace.selected {
        let (files, additions) = plan(package, &workspace, &version)?;
        changes.extend(files);
        summary += &additions.describe(package);
        flags.push(additions.gate.flag(package));
    }
    complete_inherited(&mut changes, &workspace, &version)?;
    changes.retain(|(document, text)| document.text() != text);
    if changes.is_empty() {
        terminal::print("clcheck is already set up; nothing changed\n");
        return Ok(0);
    }
    for (document, text) in &changes {
        let verb = if document.path().exists() { "updated" } else { "created" };
        document.replace(text)?;
        terminal::print(&format!(
            "{verb} {}\n",
            printable(&files::relative(document.path(), &workspace.root()))
        ));
    }
    terminal::print(&summary);
    terminal::print(&summary::next_steps(&words::distinct(flags).concat()));
    Ok(0)
}

fn plan(
    package: &Package,
    workspace: &Workspace,
    version: &str,
) -> Result<([Change; 3], Additions), CommandError> {
    let folder = folder_of(package);
    let in_builds = dependencies_on(package, "clcheck", DependencyKind::Normal);
    let in_tests = dependencies_on(package, "clcheck", DependencyKind::Development);
    let helpers = dependencies_on(package, "clcheck-build", DependencyKind::Build);
    // A dependency that is there already stays as optional as it is, since code may rely on that.
    let gate =
        if in_builds.is_empty() { Gate::of_opencl(package) } else { Gate::of(package, &in_builds) };
    let helper_gate = if helpers.is_empty() { gate.clone() } else { Gate::of(package, &helpers) };

    let existing_script = package.targets.iter().find(|target| target.is_custom_build());
    let script = Document::open_or_new(
        &existing_script
            .map_or_else(|| folder.join("build.rs"), |target| target.src_path.clone().into()),
    )?;
    let helper = build_script::Helper {
        name: name_of(package, &helpers, "clcheck-build")?.replace('-', "_"),
        condition: condition(&helpers, &helper_gate),
        has_company: package.dependencies.iter().any(|dependency| {
            dependency.kind == DependencyKind::Build && dependency.name != "clcheck-build"
        }),
        script: files::relative(script.path(), folder),
    };
    let script_text = build_script::extend(script.text(), &helper)
        .map_err(|reason| cannot_edit(script.path(), &reason))?;

    let libraries = if in_builds.is_empty() { &in_tests } else { &in_builds };
    let crate_name = name_of(package, libraries, "clcheck")?;
    let (test_path, has_test_target) = test_file(package, folder);
    let test = Document::open_or_new(&test_path)?;
    let test_text =
        with_test(&test, &crate_name.replace('-', "_"), condition(libraries, &helper_gate))
            .map_err(|reason| cannot_edit(test.path(), &reason))?;

    let cargo_toml = Document::open_or_new(package.manifest_path.as_std_path())?;
    let wanted = manifest::Wanted {
        crate_name,
        has_helper: !helpers.is_empty(),
        has_test_target,
        listing_ends_search: package.edition == Edition::E2015,
        origin: Origin::of_dependency(package).unwrap_or_else(Origin::of_this_command),
        version,
        features: &gate.features,
        folder,
        workspace_decides_on_devices:
            !workspace.metadata.workspace_metadata["clcheck"]["require-device"].is_null(),
    };
    let manifest_text = manifest::extend(cargo_toml.text(), &wanted)
        .map_err(|reason| cannot_edit(cargo_toml.path(), &reason))?;
    let manifest_text = in_own_form(&cargo_toml, &manifest_text);

    let is_registry = matches!(wanted.origin, Origin::Registry(_));
    let additions = Additions {
        library: in_builds.is_empty(),
        helper: helpers.is_empty(),
        test_feature: !in_tests.iter().any(|own| own.features.iter().any(|name| name == "test")),
        unpublished_version: (!is_registry).then(|| version.to_owned()),
        gate,
    };
    Ok(([(cargo_toml, manifest_text), (script, script_text), (test, test_text)], additions))
}

/// Adds the versions that the workspace's own manifest lacks, which may be a package's too.
fn complete_inherited(
    changes: &mut Vec<Change>,
    workspace: &Workspace,
    version: &str,
) -> Result<(), CommandError> {
    let path = workspace.root().join("Cargo.toml");
    if !changes.iter().any(|(document, _)| document.path() == path) {
        let document = Document::open_or_new(&path)?;
        let text = document.text().to_owned();
        changes.push((document, text));
    }
    for (document, text) in changes.iter_mut().filter(|(document, _)| document.path() == path) {
        let mut toml = manifest::parse(text).map_err(|reason| cannot_edit(&path, &reason))?;
        let before = toml.to_string();
        versions::add_to_workspace(&mut toml, version);
        if toml.to_string() != before {
            *text = in_own_form(document, &toml.to_string());
        }
    }
    Ok(())
}

/// A manifest's new text with its own line ends, which editing it as TOML loses.
fn in_own_form(manifest: &Document, text: &str) -> String {
    if text == manifest.text().replace("\r\n", "\n") {
        return manifest.text().to_owned();
    }
    manifest.with_own_line_ends(text)
}

fn folder_of(package: &Package) -> &Path {
    package.manifest_path.as_std_path().parent().unwrap_or(Path::new(""))
}

fn dependencies_on<'a>(
    package: &'a Package,
    name: &str,
    kind: DependencyKind,
) -> Vec<&'a Dependency> {
    package.dependencies.iter().filter(|own| own.name == name && own.kind == kind).collect()
}

/// What a package calls one of our crates, or is to call it.
fn name_of<'a>(
    package: &Package,
    known: &[&'a Dependency],
    name: &'a str,
) -> Result<&'a str, CommandError> {
    if let Some(dependency) = known.iter().min_by_key(|dependency| dependency.target.is_some()) {
        return Ok(dependency.rename.as_deref().unwrap_or(name));
    }
    let takes_name =
        |other: &&Dependency| other.name != name && other.rename.as_deref() == Some(name);
    match package.dependencies.iter().find(takes_name) {
        Some(other) => Err(cannot_edit(
            package.manifest_path.as_std_path(),
            &format!("it gives the name `{name}` to the crate `{}`", other.name),
        )),
        None => Ok(name),
    }
}

/// The `cfg` for code that uses a crate which only some platforms or features have.
fn condition(dependencies: &[&Dependency], gate: &Gate) -> Result<Option<String>, String> {
    let platforms: Option<Vec<String>> =
        dependencies.iter().map(|own| own.target.as_ref().map(ToString::to_string)).collect();
    let mut tests = Vec::new();
    for platform in platforms.iter().flatten() {
        let test = platform.strip_prefix("cfg(").and_then(|rest| rest.strip_suffix(')'));
        tests.push(
            test.ok_or(format!("only `{platform}` has `{}`", dependencies[0].name))?.to_owned(),
        );
    }
    Ok(gate::join("all", gate::join("any", tests).into_iter().chain(gate.predicate()).collect()))
}

/// The file of the test called `clcheck`, and whether cargo knows it.
fn test_file(package: &Package, folder: &Path) -> (PathBuf, bool) {
    let nested = folder.join("tests/clcheck/main.rs");
    let usual = if nested.is_file() { nested } else { folder.join("tests/clcheck.rs") };
    let mut tests = package.targets.iter().filter(|target| target.is_test());
    match tests.find(|test| test.name == "clcheck" || test.src_path == usual) {
        Some(test) => (test.src_path.clone().into(), true),
        None => (usual, false),
    }
}

fn with_test(
    test: &Document,
    crate_name: &str,
    condition: Result<Option<String>, String>,
) -> Result<String, String> {
    let (text, call) = (test.text(), format!("{crate_name}::tests!(ignore_if_empty);"));
    let tokens = flatten(text.parse().map_err(|_| "it is not valid Rust")?);
    if tokens.windows(2).any(|pair| is_word(&pair[0], "tests") && is_punct(&pair[1], '!')) {
        return Ok(text.to_owned());
    }
    let condition = condition
        .map_err(|reason| format!("{reason}; add `{call}` by hand, and run `init` again"))?;
    let attribute = condition.map(|test| format!("#[cfg({test})]\n")).unwrap_or_default();
    let before = match text {
        "" => "//! Checks every OpenCL program of this package, as `cargo clcheck` does.\n",
        _ => text,
    };
    Ok(before.to_owned() + &test.with_own_line_ends(&format!("\n{attribute}{call}\n")))
}

fn cannot_edit(path: &Path, reason: &str) -> CommandError {
    format!("cannot set up `{}`: {reason}; nothing was changed", path.display()).into()
}
