//! `cargo clcheck init`.

use std::path::{Path, PathBuf};

use cargo_metadata::{DependencyKind, Package};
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
    let uses_other_helpers = package.dependencies.iter().any(|dependency| {
        dependency.kind == DependencyKind::Build && dependency.name != "clcheck-build"
    });
    let script_text = build_script::extend(script.text(), uses_other_helpers)
        .map_err(|reason| cannot_edit(script.path(), &reason))?;

    let crate_name = package
        .dependencies
        .iter()
        .find(|dependency| dependency.name == "clcheck")
        .and_then(|dependency| dependency.rename.as_deref())
        .unwrap_or("clcheck");
    let test = Document::open_or_new(&folder.join("tests/clcheck.rs"))?;
    let call = format!("{}::tests!();", crate_name.replace('-', "_"));
    let test_text = match test.text() {
        "" => format!(
            "//! Checks every OpenCL program of this package, as `cargo clcheck` does.\n\n{call}\n"
        ),
        text if text.contains("tests!") => text.to_owned(),
        text => format!("{text}{}", test.with_own_line_ends(&format!("\n{call}\n"))),
    };

    let cargo_toml = Document::open_or_new(package.manifest_path.as_std_path())?;
    let wanted = manifest::Wanted {
        crate_name,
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

fn cannot_edit(path: &Path, reason: &str) -> CommandError {
    format!("cannot set up `{}`: {reason}; nothing was changed", path.display()).into()
}
