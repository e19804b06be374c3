//! Programs made at run time, and checking them against one device.

use std::fmt;
use std::sync::Arc;

use clcheck_profile::Profile;
use clcheck_program::{Code, Declaration, LintLevels, Requirement, Unit};
use clcheck_report::{Impact, Problem, Rules, format};
use clcheck_text::limits::{SOURCE_BYTES, with_stack};
use clcheck_text::words::printable;
use clcheck_text::{SourceFile, SourceText};

use crate::{Checker, Judgement};

/// OpenCL source that is put together while a build script, a test or the application runs.
///
/// ```
/// # use clcheck_judge::Program;
/// let program = Program::new("scale", "#define T float\n")
///     .part("kernels/scale.cl", "kernel void scale(global T *v) { v[0] *= N; }")
///     .options("-D N=4");
/// assert!(program.source().starts_with("#define T float\nkernel"));
/// ```
#[derive(Clone, Debug)]
pub struct Program {
    declaration: Declaration,
}

impl Program {
    /// A program with this source, which may be empty if [`part`](Self::part)s follow.
    ///
    /// Findings in it give the line within `source`, in a file called `<name>`.
    pub fn new(name: impl Into<String>, source: impl Into<String>) -> Self {
        let mut declaration = Declaration::default();
        declaration.outer.name = name.into();
        let file = SourceFile::in_memory(&declaration.outer.name, source);
        declaration.source = Arc::new(SourceText::of_file(&file));
        Self { declaration }
    }

    /// Appends text, byte for byte. Findings in it name `path` and the line within `text`.
    #[must_use]
    pub fn part(mut self, path: impl AsRef<std::path::Path>, text: impl Into<String>) -> Self {
        let (path, text) = (path.as_ref().to_string_lossy(), text.into());
        let has_bom = text.starts_with('\u{feff}');
        let part = SourceText::of_file(&SourceFile::new(path, text));
        let source = Arc::make_mut(&mut self.declaration.source);
        // A byte-order mark does not count as a column, but the driver must still get it.
        if has_bom && let Some(start) = part.place(0..0) {
            source.push_for("\u{feff}", start);
        }
        source.append(&part);
        self
    }

    /// Adds build options.
    #[must_use]
    pub fn options(mut self, options: impl AsRef<str>) -> Self {
        let joined = format!("{} {}", self.build_options(), options.as_ref());
        self.declaration.outer.options = SourceText::of_options(joined.trim());
        self
    }

    /// Sets the language, as in `"CL3.0"`, by adding `-cl-std`.
    #[must_use]
    pub fn std(self, std: impl AsRef<str>) -> Self {
        self.options(format!("-cl-std={}", std.as_ref()))
    }

    /// Declares requirements; `"a | b"` means either. Once any list is given, even an empty one,
    /// a need that it leaves out is `undeclared-requirement`.
    #[must_use]
    pub fn requires(mut self, requirements: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let parsed = requirements.into_iter().map(|entry| Requirement::parse(entry.as_ref()));
        self.declaration
            .outer
            .requires
            .extend(parsed.filter(|entry| !entry.alternatives.is_empty()));
        self.declaration.declares = true;
        self
    }

    /// Silences findings with these codes.
    #[must_use]
    pub fn allow(mut self, codes: impl IntoIterator<Item = Code>) -> Self {
        self.declaration.allow.extend(codes);
        self
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.declaration.outer.name
    }

    /// The source to give to the driver.
    pub fn source(&self) -> &str {
        self.declaration.source.as_str()
    }

    /// The options to give to the driver.
    pub fn build_options(&self) -> &str {
        self.declaration.outer.options.as_str()
    }

    /// Checks that a device has what the program needs, without building it.
    ///
    /// # Errors
    /// Only where the mismatch is certain. What cannot be decided is left to the driver.
    pub fn check(&self, device: &Profile) -> Result<(), Mismatch> {
        match suitability(&self.declaration().units()[0], device) {
            Suitability::Unfit(mismatch) => Err(mismatch),
            _ => Ok(()),
        }
    }

    #[doc(hidden)]
    pub fn declaration(&self) -> Arc<Declaration> {
        Arc::new(self.declaration.clone())
    }
}

/// Whether a program fits a device, as far as an application can rely on it.
#[derive(Debug)]
pub enum Suitability {
    /// It fits.
    Fits,
    /// Only the driver can tell.
    Unknown,
    /// It certainly does not fit.
    Unfit(Mismatch),
}

/// Judges a unit for an application.
pub fn suitability(unit: &Unit, device: &Profile) -> Suitability {
    let judge = |unit: &Unit| -> Option<Judgement> {
        let judged = || with_stack(|| Checker::new(unit, &LintLevels::new()).judge(device));
        if unit.source.as_str().len() > SOURCE_BYTES {
            return None;
        }
        // A bug in clcheck must not end the application, which can still ask its driver.
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(judged)).ok()
    };
    let Some(judgement) = judge(unit).filter(|own| own.impact() != Impact::Unchecked) else {
        return Suitability::Unknown;
    };
    // The application may yet add a `-I`, or text that mends a mistake.
    let is_certain = |problem: &Problem| {
        Rules::default().impact(problem) >= Impact::Breaks
            && !matches!(
                problem.code(),
                Code::MissingInclude | Code::InvalidCode | Code::MissingPragma
            )
    };
    let impact = judgement.impact();
    let mut causes: Vec<Problem> = judgement.problems.into_iter().filter(is_certain).collect();
    if unit.declaration.has_samples() && !causes.is_empty() {
        // A sample is a guess at what the application adds, so a cause must hold without it too.
        let options = Arc::new(unit.declaration.options(unit.instance, unit.variant));
        let bare =
            judge(&Unit { source: Arc::clone(&unit.declaration.source), options, ..unit.clone() });
        let bare = bare.map(|judgement| judgement.problems).unwrap_or_default();
        let gist =
            |own: &Problem| (own.impact(), own.code(), own.kind.capability().map(str::to_owned));
        causes.retain(|cause| bare.iter().any(|other| gist(other) == gist(cause)));
    }
    causes.sort_by_key(|cause| std::cmp::Reverse(cause.impact()));
    match impact {
        _ if !causes.is_empty() => Suitability::Unfit(Mismatch { device: device.title(), causes }),
        Impact::None | Impact::Risk => Suitability::Fits,
        _ => Suitability::Unknown,
    }
}

/// Why a device cannot run a program. It prints one line for each cause:
///
/// ```text
/// `map_f64` needs cl_khr_fp64, which llvmpipe (rusticl 22.3.6) lacks (at map.cl:3:12)
/// ```
#[derive(Clone)]
pub struct Mismatch {
    device: String,
    /// Never empty.
    causes: Vec<Problem>,
}

impl Mismatch {
    /// The device and its driver.
    pub fn device(&self) -> &str {
        &self.device
    }

    /// The kind of the first cause.
    pub fn code(&self) -> Code {
        self.causes[0].code()
    }

    /// The extension, feature or limit of the first cause.
    pub fn capability(&self) -> Option<&str> {
        self.causes[0].kind.capability()
    }

    /// The file of the first cause.
    pub fn file(&self) -> Option<&str> {
        Some(self.causes[0].place()?.file().path())
    }

    /// Its line, counted from 1.
    pub fn line(&self) -> Option<usize> {
        Some(self.causes[0].place()?.start().line)
    }

    /// Its column, in characters and counted from 1.
    pub fn column(&self) -> Option<usize> {
        Some(self.causes[0].place()?.start().column)
    }

    /// Adds the causes of another variant.
    #[doc(hidden)]
    #[must_use]
    pub fn and(mut self, other: Self) -> Self {
        self.causes.extend(other.causes);
        self
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, cause) in self.causes.iter().enumerate() {
            let mut line = format::sentence(cause, &self.device);
            line.extend(cause.place().map(|place| format!(" (at {place})")));
            write!(f, "{}{}", if index > 0 { "\n" } else { "" }, printable(&line))?;
        }
        Ok(())
    }
}

/// The same as `Display`, since `?` in `main` and `unwrap` show this form.
impl fmt::Debug for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Mismatch {}
