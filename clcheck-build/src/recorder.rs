//! The build script's side: cargo's variables in, the record and directives out.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clcheck_judge::{Checker, Program, parallel, reconcile, skipped};
use clcheck_program::{Code, Declaration, LintLevels, RECORD_FILE, Record, Unit};
use clcheck_report::format::Text;
use clcheck_report::{CannotCheck, CheckedUnit, Level, Results, Rules, conclude};
use clcheck_rust::listed;
use clcheck_rust::scan::{Configuration, Package, scan};
use clcheck_settings::{Manifest, SettingsError};
use clcheck_text::files;
use clcheck_text::limits::with_stack;
use clcheck_text::words::printable;

use crate::bindings::{self, Generator};

/// Records a crate's programs in `$OUT_DIR/clcheck.toml`, and shows findings as warnings.
///
/// ```no_run
/// use clcheck_build::{Program, Recorder};
///
/// let source = "kernel void fft(global double *v) { v[0] = 1; }";
/// Recorder::new()
///     .generated(Program::new("fft", source).requires(["cl_khr_fp64"]))
///     .deny_undeclared()
///     .record();
/// ```
#[derive(Debug, Default)]
#[must_use = "nothing happens until `record` is called"]
pub struct Recorder {
    generated: Vec<Program>,
    denies_undeclared: bool,
    writes_bindings: bool,
    is_silent_on_rerun: bool,
    variables: Vec<(String, String)>,
    cfgs: Vec<String>,
}

impl Recorder {
    /// A recorder that never fails the build, and tells cargo which files it read.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a program that the build script made.
    pub fn generated(mut self, program: Program) -> Self {
        self.generated.push(program);
        self
    }

    /// Generates Rust types for each program's structs and for its kernels' arguments, which
    /// `clcheck::bindings!()` includes. A type that differs between devices is left out, with a
    /// warning.
    pub fn bindings(mut self) -> Self {
        self.writes_bindings = true;
        self
    }

    /// Fails the build if a program needs something that it does not declare.
    pub fn deny_undeclared(mut self) -> Self {
        self.denies_undeclared = true;
        self
    }

    /// Whether to print `rerun-if-changed`. Any such line stops cargo from watching the whole
    /// package, so pass `false` if the rest of the build script relies on that.
    pub fn emit_rerun(mut self, emit: bool) -> Self {
        self.is_silent_on_rerun = !emit;
        self
    }

    /// Supplies a variable that the build script sets with `rustc-env`, and so cannot see.
    pub fn env(mut self, name: impl Into<String>, value: impl AsRef<std::ffi::OsStr>) -> Self {
        self.variables.push((name.into(), value.as_ref().to_string_lossy().into_owned()));
        self
    }

    /// Supplies a `cfg` that the build script cannot see: `"test"`, or one that it sets with
    /// `rustc-cfg`, as in `"has_gpu"` or `r#"backend="opencl""#`. `"not(has_gpu)"` says that it is off.
    pub fn cfg(mut self, cfg: impl Into<String>) -> Self {
        self.cfgs.push(cfg.into());
        self
    }

    /// Scans the crate and writes the record. Call it after generating any file that a kernel includes.
    ///
    /// It ends the build script if the record cannot be written, or under
    /// [`deny_undeclared`](Self::deny_undeclared).
    pub fn record(self) {
        // The table of built-ins loads on another core while this one scans and lexes.
        let _ = std::thread::Builder::new().spawn(clcheck_frontend::builtins::rules);
        let mut cargo = Directives::default();
        let outcome = with_stack(|| self.run(&mut cargo));
        if let Err(message) = &outcome {
            cargo.fail(&format!("clcheck: {message}"));
        }
        // If cargo has gone, nobody is left to tell.
        let _ = std::io::stdout().write_all(cargo.text.as_bytes());
        if cargo.has_failed {
            std::process::exit(1);
        }
    }

    fn run(&self, cargo: &mut Directives) -> Result<(), String> {
        let folder = |name| {
            std::env::var_os(name)
                .map(PathBuf::from)
                .ok_or(format!("`{name}` is not set; call `record` from build.rs"))
        };
        let (package_folder, out_dir) = (folder("CARGO_MANIFEST_DIR")?, folder("OUT_DIR")?);
        let (package_folder, out_dir) = (files::plain(&package_folder), files::plain(&out_dir));
        let manifest = Manifest::load(&package_folder).map_err(|error| error.message)?;
        let mut configuration = Configuration::of_build_script();
        self.cfgs.iter().for_each(|cfg| configuration.set(cfg));
        let package = Package {
            folder: package_folder.clone(),
            roots: manifest.roots,
            configuration,
            variables: self.variables.clone(),
            inherits_environment: true,
        };
        let mut found = scan(&package);
        let listed = listed::assemble(&manifest.programs);
        let without_constant = listed.programs.len() + self.generated.len();
        found.files.extend(listed.files);
        found.record.skipped.extend(listed.refused);
        found.record.programs.extend(listed.programs);
        found.record.programs.extend(self.generated.iter().map(Program::declaration));
        let levels = &manifest.settings.lints;
        let mut results = analyse(&mut found.record, levels);
        let stored_path = |path: &str| stored_path(Path::new(path), &package_folder, &out_dir);
        if self.writes_bindings {
            let generator = Generator {
                record: &found.record,
                generated: without_constant,
                levels,
                jobs: jobs(),
                stored_path: &stored_path,
            };
            let (code, refusals) = generator.generate();
            results.problems.extend(refusals);
            let path = out_dir.join(bindings::FILE);
            // Rewriting the same text would make cargo and editors compile it again.
            if !std::fs::read(&path).is_ok_and(|old| old == code.as_bytes()) {
                write(&path, &code)?;
            }
            cargo.say("rustc-env", &format!("CLCHECK_BINDINGS={}", path.display()));
        }

        let mistake = |error: &SettingsError| {
            CannotCheck::in_settings(&error.message).at(error.place.clone())
        };
        results.problems.splice(0..0, manifest.errors.iter().map(mistake));
        let report = conclude(Results { root: manifest.workspace_root.clone(), ..results });
        for finding in Text::all(&report) {
            let is_fatal = self.denies_undeclared
                && (finding.code, finding.level) == (Code::UndeclaredRequirement, Level::Error);
            let line = finding.line(&report.root);
            if is_fatal { cargo.fail(&line) } else { cargo.say("warning", &line) }
        }

        if self.is_silent_on_rerun {
            let checksum = |(name, value): (&String, &Option<String>)| {
                Some((name.clone(), clcheck_text::checksum(value.as_ref()?)))
            };
            found.inputs.variables = found.variables.iter().filter_map(checksum).collect();
        }
        found.record.inputs = Some(found.inputs);
        let path = out_dir.join(RECORD_FILE);
        write(&path, &found.record.to_toml(&stored_path))?;
        cargo.say("rustc-env", &format!("CLCHECK_RECORD={}", path.display()));
        if !self.is_silent_on_rerun {
            found.files.extend(manifest.files);
            // Watching these folders shows new targets. A missing one cannot be watched, and tests
            // are not, since each edit would rebuild the library; checks look for what is missed.
            found.files.extend(
                ["src", "examples"]
                    .map(|home| package_folder.join(home))
                    .into_iter()
                    .filter(|home| home.is_dir() && !out_dir.starts_with(home)),
            );
            // A file that does not exist makes cargo run this again, until the header is there.
            found.files.extend(
                report
                    .findings()
                    .iter()
                    .any(|own| own.code() == Code::MissingInclude && own.is_error())
                    .then(|| package_folder.join(".clcheck-missing-header")),
            );
            cargo.watch(
                found.files.iter().filter(|path| !path.starts_with(&out_dir)),
                found.variables.keys(),
            );
        }
        Ok(())
    }
}

fn write(path: &Path, text: &str) -> Result<(), String> {
    files::write_atomically(path, text.as_bytes())
        .map_err(|error| format!("cannot write `{}`: {error}", path.display()))
}

/// How many jobs the user allows, as cargo says.
fn jobs() -> usize {
    std::env::var("NUM_JOBS").ok().and_then(|jobs| jobs.parse().ok()).unwrap_or(1)
}

/// Fills in the needs, and returns them with the problems that need no target.
fn analyse(record: &mut Record, levels: &LintLevels) -> Results {
    let rules = Rules { lints: levels.clone(), ..Rules::default() };
    let shared = Arc::new(rules.clone());
    let mut programs: Vec<_> =
        record.skipped.iter().map(|own| vec![skipped(own, None, &shared, [])]).collect();
    let units_by_program: Vec<_> = record.programs.iter().map(Declaration::units).collect();
    let all_units: Vec<_> = units_by_program.iter().flatten().collect();
    let needs_of = |unit: &&Unit| Checker::new(unit, levels).needs_on_any_device();
    let mut all_needs = parallel::map(&all_units, jobs(), needs_of).into_iter();
    for units in units_by_program {
        let mut all: Vec<_> = all_needs.by_ref().take(units.len()).collect();
        reconcile(&units, all.iter_mut());
        for (unit, needs) in units.into_iter().zip(all) {
            let names = needs.capabilities.iter().map(|need| need.alternatives.clone());
            record.needs.push((unit.title(), names.collect()));
            let (rules, trials) = (Arc::clone(&shared), Vec::new());
            programs.push(vec![CheckedUnit { unit, rules, needs, is_skipped: false, trials }]);
        }
    }
    Results { programs, rules, ..Results::default() }
}

/// A path as the record stores it: the same wherever the package is checked out and built.
fn stored_path(path: &Path, package: &Path, out_dir: &Path) -> String {
    if path.starts_with(out_dir) {
        return format!("$OUT_DIR/{}", files::relative(path, out_dir));
    }
    let mut shared =
        package.ancestors().enumerate().filter(|(_, ancestor)| ancestor.parent().is_some());
    match shared.find(|(_, ancestor)| path.starts_with(ancestor)) {
        Some((steps, ancestor)) => "../".repeat(steps) + &files::relative(path, ancestor),
        None => path.to_string_lossy().into_owned(),
    }
}

/// The lines for cargo. Each is one line whatever text goes into it.
#[derive(Default)]
struct Directives {
    text: String,
    has_failed: bool,
}

impl Directives {
    /// Cargo refuses the form with two colons in a package whose `rust-version` is below 1.77.
    fn say(&mut self, directive: &str, value: &str) {
        self.text += &format!("cargo:{directive}={}\n", printable(value));
    }

    /// The form with one colon has no `error`, but cargo shows the warnings of a script that fails.
    fn fail(&mut self, message: &str) {
        self.has_failed = true;
        self.say("warning", &format!("error: {message}"));
    }

    fn watch<'a>(
        &mut self,
        files: impl Iterator<Item = &'a PathBuf>,
        variables: impl Iterator<Item = &'a String>,
    ) {
        for path in files {
            self.say("rerun-if-changed", &path.to_string_lossy());
        }
        for name in variables {
            self.say("rerun-if-env-changed", name);
        }
    }
}
