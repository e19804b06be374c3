//! `cargo clcheck init`.

use std::path::{Path, PathBuf};

use cargo_metadata::{Dependency, DependencyKind, Edition, Package};
use clcheck_macro_input::tokens::{flatten, is_punct, is_word};
use clcheck_text::files;
use clcheck_text::words::{self, printable};

use crate::args::Arguments;
use crate::edit::origin::Origin;
use crate::edit::{Document, build_script, manifest};
use crate::error::{CommandError, Status};
use crate::project::Workspace;
use crate::terminal;

const NEXT: &str = "
Next, wrap each kernel, and give your binding `KERNEL.source()` and `KERNEL.options()`:

    const KERNEL: clcheck::KernelSource = clcheck::cl_kernel! { source: include_str!(\"kernel.cl\") };

Then `cargo clcheck --fix` declares what the kernels need, and `cargo test` checks them.
";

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
    let mut changes = Vec::new();
    for package in &workspace.selected {
        changes.extend(plan(package, &workspace)?);
    }
    changes.retain(|(document, text)| document.text() != text);
    for (document, text) in &changes {
        let verb = if document.path().exists() { "updated" } else { "created" };
        document.replace(text)?;
        terminal::print(&format!(
            "{verb} {}\n",
            printable(&files::relative(document.path(), &workspace.root()))
        ));
    }
    terminal::print(if changes.is_empty() {
        "clcheck is already set up; nothing changed\n"
    } else {
        NEXT
    });
    Ok(0)
}

/// Each file, with the text that it should have.
fn plan(package: &Package, workspace: &Workspace) -> Result<Vec<(Document, String)>, CommandError> {
    let folder: PathBuf = package.manifest_path.parent().map(Into::into).unwrap_or_default();
    let existing_script = package.targets.iter().find(|target| target.is_custom_build());
    let script = Document::open_or_new(
        &existing_script
            .map_or_else(|| folder.join("build.rs"), |target| target.src_path.clone().into()),
    )?;
    let helpers = dependencies_on(package, "clcheck-build", DependencyKind::Build);
    let helper = build_script::Helper {
        name: name_of(package, &helpers, "clcheck-build")?.replace('-', "_"),
        condition: if helpers.iter().any(|helper| helper.optional) {
            Err("`clcheck-build` is optional".into())
        } else {
            condition(&helpers)
        },
        has_company: package.dependencies.iter().any(|dependency| {
            dependency.kind == DependencyKind::Build && dependency.name != "clcheck-build"
        }),
    };
    let script_text = build_script::extend(script.text(), &helper)
        .map_err(|reason| cannot_edit(script.path(), &reason))?;

    let mut libraries = dependencies_on(package, "clcheck", DependencyKind::Normal);
    if libraries.is_empty() {
        libraries = dependencies_on(package, "clcheck", DependencyKind::Development);
    }
    let crate_name = name_of(package, &libraries, "clcheck")?;
    let (test_path, has_test_target) = test_file(package, &folder);
    let test = Document::open_or_new(&test_path)?;
    let test_text = with_test(&test, &crate_name.replace('-', "_"), condition(&libraries))
        .map_err(|reason| cannot_edit(test.path(), &reason))?;

    let cargo_toml = Document::open_or_new(package.manifest_path.as_std_path())?;
    let wanted = manifest::Wanted {
        crate_name,
        has_helper: !helpers.is_empty(),
        has_test_target,
        listing_ends_search: package.edition == Edition::E2015,
        origin: Origin::of_dependency(package).unwrap_or_else(Origin::of_this_command),
        folder: &folder,
        workspace_decides_on_devices:
            !workspace.metadata.workspace_metadata["clcheck"]["require-device"].is_null(),
    };
    let manifest_text = manifest::extend(cargo_toml.text(), &wanted)
        .map_err(|reason| cannot_edit(cargo_toml.path(), &reason))?;
    let manifest_text = if manifest_text == cargo_toml.text().replace("\r\n", "\n") {
        cargo_toml.text().to_owned()
    } else {
        cargo_toml.with_own_line_ends(&manifest_text)
    };
    Ok(vec![(cargo_toml, manifest_text), (script, script_text), (test, test_text)])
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

/// The attribute for code that uses a crate which only some platforms have, with a blank after it.
fn condition(dependencies: &[&Dependency]) -> Result<String, String> {
    let platforms: Option<Vec<String>> =
        dependencies.iter().map(|own| own.target.as_ref().map(ToString::to_string)).collect();
    let mut tests = Vec::new();
    for platform in platforms.iter().flatten() {
        let test = platform.strip_prefix("cfg(").and_then(|rest| rest.strip_suffix(')'));
        tests.push(test.ok_or(format!("only `{platform}` has `{}`", dependencies[0].name))?);
    }
    Ok(match tests[..] {
        [] => String::new(),
        [test] => format!("#[cfg({test})] "),
        _ => format!("#[cfg(any({}))] ", tests.join(", ")),
    })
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
    condition: Result<String, String>,
) -> Result<String, String> {
    let (text, call) = (test.text(), format!("{crate_name}::tests!();"));
    let tokens = flatten(text.parse().map_err(|_| "it is not valid Rust")?);
    if tokens.windows(2).any(|pair| is_word(&pair[0], "tests") && is_punct(&pair[1], '!')) {
        return Ok(text.to_owned());
    }
    let condition = condition
        .map_err(|reason| format!("{reason}; add `{call}` by hand, and run `init` again"))?;
    let before = match text {
        "" => "//! Checks every OpenCL program of this package, as `cargo clcheck` does.\n",
        _ => text,
    };
    Ok(before.to_owned() + &test.with_own_line_ends(&format!("\n{condition}{call}\n")))
}

fn cannot_edit(path: &Path, reason: &str) -> CommandError {
    format!("cannot set up `{}`: {reason}; nothing was changed", path.display()).into()
}
