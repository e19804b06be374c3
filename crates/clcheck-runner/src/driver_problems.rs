//! The problems in what a driver said of a build.

use clcheck_device::log::{self, LogError};
use clcheck_device::workers::{BuildReply, Failure, KernelFigures, Step};
use clcheck_frontend::Limit;
use clcheck_program::options::{self, BuildOption};
use clcheck_program::{Code, Unit};
use clcheck_report::{Build, Context, Evidence, Impact, Kind, Problem, Rules, Words};
use clcheck_text::{Site, SourceText, words};

use crate::live::failure_words;
use crate::trial::Trial;

/// Further errors in a log mostly follow from these.
const MOST_LOG_ERRORS: usize = 5;

#[derive(Debug)]
enum DriverProblem {
    /// With the driver's words, the lint that it likely tripped over, and one whose advice may help.
    Refused { words: String, cause: Option<Problem>, hint: Box<Option<Problem>> },
    /// A kernel of this name cannot be created.
    NoKernel(String),
    /// The driver cannot be asked, for this reason.
    Unusable(String),
    /// With the lint that is the likely cause, and whether the program has further kernels.
    Failed { failure: Failure, cause: Option<Problem>, has_other_kernels: bool },
    /// A kernel's own figures are over a limit. They are often far too cautious.
    MayNotLaunch(String, Limit),
}

impl Kind for DriverProblem {
    fn class(&self) -> (Code, Impact) {
        match self {
            Self::Refused { .. } | Self::NoKernel(_) => (Code::BuildFailed, Impact::Breaks),
            Self::Failed { failure: Failure::Died { .. }, .. } => {
                (Code::DriverCrash, Impact::Breaks)
            }
            Self::Failed { failure: Failure::TimedOut { .. }, .. } => {
                (Code::DriverTimeout, Impact::Breaks)
            }
            Self::Failed { .. } | Self::Unusable(_) => (Code::CannotCheck, Impact::Unchecked),
            Self::MayNotLaunch(..) => (Code::LimitExceeded, Impact::Risk),
        }
    }

    fn capability(&self) -> Option<&str> {
        if let Self::MayNotLaunch(_, limit) = self { Some(limit.key()) } else { None }
    }

    fn words(&self, context: &Context) -> Words {
        let (program, device) = (context.program(), context.device);
        let words_of = |lint: &Option<Problem>| lint.as_ref().map(|lint| lint.kind.words(context));
        match self {
            // The inferred cause leads where there is one, and the driver's words follow as a note.
            Self::Refused { words, cause, hint } => {
                let cause = words_of(cause).unwrap_or_else(|| Words::new(words));
                let message =
                    format!("{program} does not build: {}", words::shorten(&cause.message, 300));
                Words {
                    help: cause.help.or(words_of(hint).and_then(|hint| hint.help)),
                    ..Words::new(message)
                }
            }
            Self::NoKernel(name) => {
                Words::new(format!("{program} builds, but its kernel `{name}` cannot be created"))
            }
            Self::Unusable(reason) => {
                Words::new(format!("cannot build {program} on {device}: {reason}"))
            }
            Self::Failed { failure, cause, has_other_kernels } => {
                let (doing, is_elsewhere) = match failure.step() {
                    Some(Step::CreatingKernel(name)) => (
                        format!("creating the kernel `{name}` (clCreateKernel) of"),
                        *has_other_kernels,
                    ),
                    _ => ("building".into(), false),
                };
                let message = format!(
                    "the driver of {device} {} while {doing} {program}",
                    failure.describe()
                );
                let mut words = failure_words(failure, message).notes(
                    is_elsewhere.then_some("the cause may be in another kernel of the program"),
                );
                if let Some(cause) = words_of(cause) {
                    words.notes.insert(0, cause.message);
                    words = Words { help: cause.help, ..words.label("the likely cause") };
                }
                words
            }
            Self::MayNotLaunch(kernel, _) => {
                Words::new(format!("by a driver's own figures, kernel `{kernel}` may not launch"))
            }
        }
    }
}

/// Reads one driver's answer about one unit.
pub(crate) struct Reader<'a> {
    pub(crate) unit: &'a Unit,
    /// The problems that need no target.
    pub(crate) lints: &'a [Problem],
    pub(crate) trial: &'a Trial,
    pub(crate) rules: &'a Rules,
}

impl Reader<'_> {
    /// Adds the driver's problems to the analysis's, and quotes it under those that foresaw them.
    pub(crate) fn read(
        &self,
        reply: &Result<BuildReply, Failure>,
        problems: &mut Vec<Problem>,
    ) -> Build {
        match reply {
            Ok(BuildReply::Built(kernels)) => {
                problems.extend(kernels.iter().flat_map(|kernel| self.over_limits(kernel)));
                return Build::Built;
            }
            Ok(BuildReply::Refused { error, log }) => self.read_log(error, log, problems),
            Ok(BuildReply::NoKernel { .. })
                if problems.iter().any(|own| own.impact().is_mismatch()) => {}
            Ok(BuildReply::NoKernel { name, error }) => {
                let quotes = vec![format!("clCreateKernel gave {error}")];
                problems.push(self.refusal(
                    DriverProblem::NoKernel(name.clone()),
                    self.kernel_site(name),
                    quotes,
                ));
            }
            Ok(BuildReply::Unusable(reason)) => {
                problems.push(Problem::from(DriverProblem::Unusable(reason.clone())).of(self.unit));
            }
            Err(failure) => problems.push(self.failure(failure)),
        }
        let is_unanswered =
            matches!(reply, Ok(BuildReply::Unusable(_)) | Err(Failure::NotStarted(_)));
        if is_unanswered { Build::Unanswered } else { Build::Failed }
    }

    fn refusal(&self, kind: DriverProblem, site: Site, quotes: Vec<String>) -> Problem {
        Problem { quotes, ..Problem::new(kind, site).of(self.unit).with(Evidence::Refused) }
    }

    fn kernel_site(&self, name: &str) -> Site {
        let mut kernels = self.trial.judgement.outline.kernels.iter();
        kernels.find(|(known, _)| known == name).map(|(_, site)| site.clone()).unwrap_or_default()
    }

    fn over_limits(&self, kernel: &KernelFigures) -> Vec<Problem> {
        let local_memory = self.trial.target.profile.limits.get(&Limit::LocalMemory).copied();
        let pairs = [
            (Limit::WorkGroupSize, kernel.required_work_group, kernel.largest_work_group),
            (Limit::LocalMemory, kernel.local_memory, local_memory),
        ];
        let problem = |(limit, used, most): (Limit, Option<u64>, Option<u64>)| {
            let (used, most) = used.zip(most).filter(|(used, most)| used > most)?;
            let kind = DriverProblem::MayNotLaunch(kernel.name.clone(), limit);
            let quotes = vec![format!("it needs {used} {}, and can have {most}", limit.noun())];
            Some(Problem {
                quotes,
                ..Problem::new(kind, self.kernel_site(&kernel.name)).of(self.unit)
            })
        };
        pairs.into_iter().filter_map(problem).collect()
    }

    /// Quotes the log under the problems that foresaw the failure, or else adds its errors.
    fn read_log(&self, status: &str, text: &str, problems: &mut Vec<Problem>) {
        // A clone, so that the joined text is freed again and not kept for each refused program.
        let source = SourceText::clone(&self.unit.source);
        let honours_line = log::honours_line(&self.trial.target.profile);
        let errors = log::errors(
            text,
            log::Build { source: &source, outline: &self.trial.judgement.outline, honours_line },
        );
        let quote = |words: &str| words::shorten(words, 300).into_owned();
        let mut is_explained = false;
        for cause in problems.iter_mut().filter(|cause| self.rules.impact(cause) >= Impact::Breaks)
        {
            let on_its_line = errors.iter().find(|error| is_on_line_of(error, &cause.site));
            // A problem explains the failure unless the log's first error is somewhere else.
            let explains = cause.impact().is_mismatch()
                || errors
                    .first()
                    .is_none_or(|first| first.place.is_none() || on_its_line == Some(first));
            let quoted = on_its_line.or(errors.first().filter(|_| explains && !is_explained));
            cause.quotes.extend(quoted.map(|error| quote(&error.message)));
            is_explained |= explains;
        }
        if is_explained {
            return;
        }
        let mut refused = |words: &str, cause: Option<Problem>, hint, site: Site, quotes| {
            let site = cause.as_ref().map_or(site, |cause| cause.site.clone());
            problems.push(self.refusal(
                DriverProblem::Refused { words: words.into(), cause, hint: Box::new(hint) },
                site,
                quotes,
            ));
        };
        let placed: Vec<_> =
            errors.iter().filter(|error| error.place.is_some()).take(MOST_LOG_ERRORS).collect();
        for error in &placed {
            let cause = self.suspect(|lint| {
                !matches!(lint.code(), Code::NotAnalysed | Code::DoubleLiteral)
                    && lint.site.place == error.place
            });
            let hint = self
                .suspect(|gap| gap.code() == Code::NotAnalysed && is_on_line_of(error, &gap.site));
            refused(&error.message, cause, hint, site_of(error), vec![quote(&error.message)]);
        }
        if placed.is_empty() {
            // Only the stages after the compiler, such as the linker, give no position.
            let is_unlinked = ["unresolved", "undefined", "symbol"]
                .iter()
                .any(|sign| text.to_lowercase().contains(sign));
            let likely = if is_unlinked { Code::PlainInline } else { Code::InlineAssembly };
            let function =
                if self.unit.declaration.is_part { "clCompileProgram" } else { "clBuildProgram" };
            let lines =
                text.lines().map(str::trim).filter(|line| !line.is_empty()).take(MOST_LOG_ERRORS);
            let quotes = lines.map(quote).chain([format!("{function} gave {status}")]).collect();
            let words = errors.first().map_or(status, |error| &error.message);
            refused(
                words,
                self.suspect(|lint| lint.code() == likely),
                None,
                self.blamed_option(text),
                quotes,
            );
        }
    }

    /// A problem of the analysis that may be what the driver tripped over.
    fn suspect(&self, is_wanted: impl Fn(&Problem) -> bool) -> Option<Problem> {
        self.trial
            .judgement
            .problems
            .iter()
            .chain(self.lints)
            .find(|problem| is_wanted(problem))
            .cloned()
    }

    /// The build option that a log names, if any.
    fn blamed_option(&self, log: &str) -> Site {
        let text = self.unit.options.as_str();
        let is_named = |option: &BuildOption| {
            let name = text[option.range.clone()].split_whitespace().next().unwrap_or_default();
            log.split([' ', '\n', '"', '\'']).any(|word| word == name)
        };
        let named = options::parse(text).into_iter().find(is_named);
        Site::at(named.and_then(|option| self.unit.options.place(option.range)))
    }

    fn failure(&self, failure: &Failure) -> Problem {
        let is_crash = matches!(failure, Failure::Died { .. });
        let cause = self.suspect(|lint| {
            is_crash && matches!(lint.code(), Code::LongLong | Code::InlineAssembly)
        });
        let site = match (&cause, failure.step()) {
            (Some(cause), _) => cause.site.clone(),
            (_, Some(Step::CreatingKernel(name))) => self.kernel_site(name),
            _ => Site::default(),
        };
        let has_other_kernels = self.trial.judgement.outline.kernels.len() > 1;
        self.refusal(
            DriverProblem::Failed { failure: failure.clone(), cause, has_other_kernels },
            site,
            Vec::new(),
        )
    }
}

/// As with the analysis's own problems, a token from a macro is shown where it is written.
fn site_of(error: &LogError) -> Site {
    let spelling = error.spelling.clone().filter(|spelling| Some(spelling) != error.place.as_ref());
    let mut site = Site::at(spelling.clone().or(error.place.clone()));
    site.add_note(error.place.clone().filter(|_| spelling.is_some()), "in this macro call");
    site
}

fn is_on_line_of(error: &LogError, site: &Site) -> bool {
    let mut ours = site.place.iter().chain(site.labels.iter().map(|label| &label.place));
    ours.any(|ours| error.place.as_ref().is_some_and(|theirs| ours.is_on_line_of(theirs)))
}
