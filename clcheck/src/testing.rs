//! Checks as assertions, for `cargo test`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use clcheck_report::format::{self, terminal};
use clcheck_report::{
    CannotCheck, Level, Problem, ProgramReport, Report, Results, Verdict, conclude,
};
use clcheck_runner::{Batch, Cache, Run, open_record, settings_problem};
use clcheck_settings::{Manifest, Settings};
use clcheck_text::words::{self, printable};

use crate::{Checkable, Profile};

// Workers are the test executable itself. They must turn off before `main`, which would run tests.
ctor::declarative::ctor! {
    #[ctor(unsafe)]
    fn serve_if_worker() {
        clcheck_device::workers::serve_if_worker();
    }
}

/// Checks a program on the targets that the package's settings name, as `cargo clcheck` would.
///
/// ```
/// let source = "kernel void fill(global T *v) { v[get_global_id(0)] = 1; }";
/// clcheck::assert_ok(&clcheck::Program::new("fill", source).options("-D T=int"));
/// ```
///
/// # Panics
/// With the diagnostics, if there are errors or the check cannot be made.
#[track_caller]
pub fn assert_ok(program: &impl Checkable) {
    assert_passes(batch(package_folder()).map(|(mut batch, _)| {
        batch.record.programs.push(program.__declaration());
        check(batch)
    }));
}

/// Like [`assert_ok`], for an application that chooses source or options by the device. It calls
/// `program_for` with each target, and checks the result on that target.
///
/// ```
/// let source = "kernel void fill(global T *v) { v[get_global_id(0)] = 1; }";
/// clcheck::assert_ok_with(|device| {
///     let element = if device.supports("cl_khr_fp64") { "double" } else { "float" };
///     clcheck::Program::new("fill", source).options(format!("-D T={element}"))
/// });
/// ```
///
/// # Panics
/// With the diagnostics, if there are errors or the check cannot be made.
#[track_caller]
pub fn assert_ok_with<P: Checkable>(mut program_for: impl FnMut(&Profile) -> P) {
    assert_passes(batch(package_folder()).map(|(batch, _)| {
        let run = Run::prepare(std::slice::from_ref(&batch), cache());
        let programs: Vec<_> = run
            .profiles()
            .iter()
            .map(|profile| program_for(&Profile((**profile).clone())).__declaration())
            .collect();
        run.check_each(&batch, &programs)
    }));
}

/// Like [`assert_ok`] for many programs, such as the fillings of a template, in one run. Programs
/// that fail for one cause give one finding.
///
/// ```
/// clcheck::assert_all(["int", "uint", "float"].map(|ty| {
///     let source = format!("kernel void fill(global {ty} *v) {{ v[get_global_id(0)] = 1; }}");
///     clcheck::Program::new(format!("fill_{ty}"), source)
/// }));
/// ```
///
/// # Panics
/// With the diagnostics, if there are errors, there is no program or the check cannot be made.
#[track_caller]
pub fn assert_all<P: Checkable>(programs: impl IntoIterator<Item = P>) {
    let mut programs: Vec<_> = programs.into_iter().map(|each| each.__declaration()).collect();
    // Findings tell programs apart by name.
    let mut uses: BTreeMap<String, usize> = BTreeMap::new();
    for program in &mut programs {
        let count = uses.entry(program.outer.name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            Arc::make_mut(program).outer.name += &format!("#{count}");
        }
    }
    let outcome = batch(package_folder()).and_then(|(mut batch, _)| {
        if programs.is_empty() {
            return Err(vec![CannotCheck::new("`assert_all` was given no program").into()]);
        }
        batch.record.programs = programs;
        Ok(check(batch))
    });
    assert_with(outcome, terminal::brief_report);
}

#[doc(hidden)]
#[track_caller]
pub fn assert_record(record: &str, package: &str, folder: &str) {
    // An archive of tests may run far from where it was built.
    let folder =
        Some(PathBuf::from(folder)).filter(|folder| folder.is_dir()).or_else(package_folder);
    assert_passes(batch(folder.clone()).and_then(|(mut batch, root)| {
        let text = std::fs::read_to_string(record).map_err(|error| {
            vec![CannotCheck::new(format!("cannot read `{record}`: {error}")).into()]
        })?;
        let out_dir = Path::new(record).parent().unwrap_or(Path::new(""));
        batch.record = open_record(&text, package, &folder.unwrap_or_default(), out_dir, &root)
            .map_err(|reason| vec![(*reason).into()])?;
        batch.package = Some(package.to_owned());
        if !batch.record.programs.is_empty() {
            return Ok(Results { root, ..check(batch) });
        }
        let reason = CannotCheck::new(format!("`{package}` has no program to check"))
            .help("declare one with `cl_kernel!`, or add one with `Recorder::generated`");
        let off = clcheck_runner::off_notices(&batch.record, package);
        let mut results =
            Results::from(vec![off.into_iter().fold(reason, CannotCheck::note).into()]);
        results.rules.lints = batch.settings.lints;
        let skipped = batch
            .record
            .skipped
            .iter()
            .map(|own| clcheck_judge::skipped(own, Some(package), &Arc::default(), []));
        results.problems.extend(skipped.flat_map(|checked| checked.needs.problems));
        Ok(Results { root, ..results })
    }));
}

fn package_folder() -> Option<PathBuf> {
    std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from)
}

/// An empty batch with a package's settings, and the root of its workspace.
fn batch(folder: Option<PathBuf>) -> Result<(Batch, PathBuf), Vec<Problem>> {
    let environment =
        Settings::from_environment().map_err(|error| vec![settings_problem(error)])?;
    let manifest = folder
        .map(|folder| Manifest::load(&folder))
        .transpose()
        .map_err(|error| vec![settings_problem(error)])?;
    let (settings, workspace) = match manifest {
        Some(manifest) if !manifest.errors.is_empty() => {
            return Err(manifest.errors.into_iter().map(settings_problem).collect());
        }
        Some(manifest) => (environment.over(manifest.settings), manifest.workspace_root),
        None => (environment, PathBuf::new()),
    };
    Ok((Batch { settings, ..Batch::default() }, workspace))
}

/// The cache under the target directory, which cargo marks.
fn cache() -> Option<Cache> {
    let executable = std::env::current_exe().ok()?;
    executable
        .ancestors()
        .skip(1)
        .take(5)
        .find(|folder| folder.join("CACHEDIR.TAG").is_file())
        .map(Cache::under_target)
}

fn check(batch: Batch) -> Results {
    let batches = [batch];
    Run::prepare(&batches, cache()).check(&batches, &|_, _, _| {})
}

#[track_caller]
fn assert_passes(outcome: Result<Results, Vec<Problem>>) {
    assert_with(outcome, terminal::report);
}

#[track_caller]
fn assert_with(
    outcome: Result<Results, Vec<Problem>>,
    render: fn(&Report, terminal::Style) -> String,
) {
    let report = conclude(outcome.unwrap_or_else(Results::from));
    let text = render(&report, terminal::Style { colour: false });
    if report.exit_status() == 0 {
        print!("{text}");
        announce(terminal::notices(&report).replace("note: ", "clcheck: "));
        return announce(caveats(&report).unwrap_or_default());
    }
    let errors = report.findings().iter().filter(|finding| finding.is_error());
    let failing = errors
        .flat_map(|finding| finding.problems())
        .filter_map(|own| Some(own.unit.as_ref()?.name()));
    let names = words::distinct(failing.chain(report.undecided().iter().map(String::as_str)));
    let names = words::list(names.into_iter().map(|name| format!("`{name}`")), "and");
    let headline = if names.is_empty() {
        "clcheck could not make its check".into()
    } else {
        format!("clcheck fails {names}")
    };
    panic!("{}\n\n{text}", printable(&headline));
}

/// One line on where a passing check's programs do not run, and on its warnings, if there are any.
fn caveats(report: &Report) -> Option<String> {
    let mut gaps: BTreeMap<(usize, Verdict), Vec<&str>> = BTreeMap::new();
    for variants in report.programs.chunk_by(ProgramReport::is_alternative_to) {
        for (index, outcome) in variants[0].outcomes.iter().enumerate() {
            let outcomes = variants.iter().filter_map(|variant| variant.outcomes.get(index));
            let best = outcomes.map(|outcome| outcome.verdict).min();
            if let Some(verdict) = best.filter(|verdict| !verdict.is_support()) {
                gaps.entry((outcome.target, verdict)).or_default().push(variants[0].unit.name());
            }
        }
    }
    let describe = |((target, verdict), names): ((usize, Verdict), Vec<&str>)| {
        let subject = match words::distinct(names)[..] {
            [name] => format!("`{name}` is"),
            ref names => format!("{} programs are", names.len()),
        };
        format!("{subject} {} on {}", verdict.as_str(), report.targets[target].id())
    };
    let mut parts: Vec<String> = gaps.into_iter().map(describe).collect();
    if report.findings().iter().any(|finding| finding.level() == Level::Warning) {
        parts.push(format::tally(report));
    }
    let line = format!("clcheck: {}; `--nocapture` shows more", parts.join("; "));
    (!parts.is_empty()).then(|| format!("{}\n", printable(&line)))
}

/// Test runners hide what a passing test prints, but what was not checked must be seen. Once is
/// enough.
fn announce(lines: String) {
    static ANNOUNCED: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut announced = ANNOUNCED.lock().unwrap_or_else(PoisonError::into_inner);
    if !announced.contains(&lines) {
        let _ = std::io::stderr().write_all(lines.as_bytes());
        announced.push(lines);
    }
}
