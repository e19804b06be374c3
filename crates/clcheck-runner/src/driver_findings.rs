//! Puts what a driver said together with what the analysis expected.

use clcheck_device::log::{self, Build, LogError};
use clcheck_device::workers::{BuildReply, Failure, KernelFigures, Step};
use clcheck_frontend::Limit;
use clcheck_judge::{Finding, Level, Objection, Weight};
use clcheck_program::options::{self, BuildOption};
use clcheck_program::{Code, Unit};
use clcheck_text::{Site, words};

use crate::Verdict;
use crate::live::failure_finding;
use crate::trial::Trial;

/// Further errors in a log mostly follow from these.
const MOST_LOG_ERRORS: usize = 5;

/// The verdict on a live device, and what to say about it.
pub(crate) fn settle(
    unit: &Unit,
    lints: &[Finding],
    trial: &Trial,
    reply: &Result<BuildReply, Failure>,
) -> (Verdict, Vec<Objection>) {
    let reader = Reader { unit, lints, trial, device: trial.target.title() };
    // The driver's answer settles whatever the analysis could not.
    let mut objections = trial.judgement.objections.clone();
    objections.retain(|objection| objection.weight != Weight::Unknown);
    let is_lacking = objections.iter().any(Objection::is_mismatch);
    let failed = if is_lacking { Verdict::Unsupported } else { Verdict::Failed };
    let verdict = match reply {
        Ok(BuildReply::Built(kernels)) => {
            let overrule = |objection: Objection| objection.overruled(unit, &reader.device);
            objections = objections.into_iter().map(overrule).collect();
            objections.extend(
                kernels.iter().flat_map(|kernel| reader.over_limits(kernel)).map(from_driver),
            );
            Verdict::Built
        }
        Ok(BuildReply::Refused { error, log }) => {
            reader.read_log(error, log, &mut objections);
            failed
        }
        Ok(BuildReply::NoKernel { name, error }) => {
            let message =
                format!("`{}` builds, but its kernel `{name}` cannot be created", unit.title());
            let finding =
                Finding::new(Code::BuildFailed, Level::Error, message).at(reader.kernel_site(name));
            if !is_lacking {
                let note = format!("{}: clCreateKernel gave {error}", reader.device);
                objections.push(from_driver(finding.note(note)));
            }
            failed
        }
        Ok(BuildReply::Unusable(reason)) => {
            objections.push(from_driver(Finding::cannot_check(format!(
                "cannot build `{}` on {}: {reason}",
                unit.title(),
                reader.device
            ))));
            Verdict::Unknown
        }
        Err(failure) => {
            objections.push(from_driver(reader.failure(failure, is_lacking)));
            if matches!(failure, Failure::NotStarted(_)) { Verdict::Unknown } else { failed }
        }
    };
    (verdict, objections)
}

/// The objection for something that a driver did. Its notes are about that device alone.
fn from_driver(mut finding: Finding) -> Objection {
    let notes = std::mem::take(&mut finding.notes);
    let weight = if finding.level == Level::Error { Weight::Breaks } else { Weight::Harmless };
    let mut objection = Objection::new(weight, finding);
    objection.target_notes = notes;
    objection
}

/// Reads one driver's answer about one unit.
struct Reader<'a> {
    unit: &'a Unit,
    /// The findings that need no target.
    lints: &'a [Finding],
    trial: &'a Trial,
    device: String,
}

impl Reader<'_> {
    fn kernel_site(&self, name: &str) -> Site {
        let mut kernels = self.trial.judgement.outline.kernels.iter();
        kernels.find(|(known, _)| known == name).map(|(_, site)| site.clone()).unwrap_or_default()
    }

    /// Drivers' own figures for a kernel are often far too cautious, so they only warn.
    fn over_limits(&self, kernel: &KernelFigures) -> Vec<Finding> {
        let local_memory = self.trial.target.profile.limits.get(&Limit::LocalMemory).copied();
        let pairs = [
            (Limit::WorkGroupSize, kernel.required_work_group, kernel.largest_work_group),
            (Limit::LocalMemory, kernel.local_memory, local_memory),
        ];
        let finding = |(limit, used, most): (Limit, Option<u64>, Option<u64>)| {
            let (used, most) = (used?, most?);
            if used <= most {
                return None;
            }
            let message =
                format!("by a driver's own figures, kernel `{}` may not launch", kernel.name,);
            let finding = Finding::new(Code::LimitExceeded, Level::Warning, message)
                .at(self.kernel_site(&kernel.name))
                .about(limit.key());
            Some(finding.note(format!(
                "{}: it needs {used} {}, and can have {most}",
                self.device,
                limit.noun()
            )))
        };
        pairs.into_iter().filter_map(finding).collect()
    }

    /// Quotes the log under the objections that foresaw the failure, or else adds its errors.
    fn read_log(&self, code: &str, text: &str, objections: &mut Vec<Objection>) {
        // A clone, so that the joined text is freed again and not kept for each refused program.
        let source = clcheck_text::SourceText::clone(&self.unit.source);
        let build = Build {
            source: &source,
            outline: &self.trial.judgement.outline,
            honours_line: log::honours_line(&self.trial.target.profile),
        };
        let errors = log::errors(text, build);
        let quote = |words: &str| format!("{}: {}", self.device, words::shorten(words, 300));
        let mut is_explained = false;
        for cause in objections.iter_mut().filter(|cause| cause.finding.level == Level::Error) {
            let on_its_line = errors.iter().find(|error| is_on_line_of(error, &cause.finding.site));
            // An objection explains the failure unless the log's first error is somewhere else.
            let explains = cause.is_mismatch()
                || errors
                    .first()
                    .is_none_or(|first| first.place.is_none() || on_its_line == Some(first));
            if let Some(error) = on_its_line {
                cause.target_notes.push(quote(&error.message));
            } else if explains && !is_explained {
                cause.target_notes.extend(errors.first().map(|error| quote(&error.message)));
            }
            is_explained |= explains;
        }
        if is_explained {
            return;
        }
        let placed: Vec<&LogError> =
            errors.iter().filter(|error| error.place.is_some()).take(MOST_LOG_ERRORS).collect();
        for error in &placed {
            let is_here = |lint: &Finding| is_on_line_of(error, &lint.site);
            let cause = self.suspect(|lint| {
                lint.code != Code::NotAnalysed
                    && lint.code != Code::DoubleLiteral
                    && lint.site.place == error.place
            });
            let mut finding = self
                .build_failed(&error.message, cause, self.site_of(error))
                .note(quote(&error.message));
            if finding.help.is_none() {
                let gap = self.suspect(|gap| gap.code == Code::NotAnalysed && is_here(gap));
                finding.help = gap.and_then(|gap| gap.help.clone());
            }
            objections.push(from_driver(finding));
        }
        if placed.is_empty() {
            // Only the stages after the compiler, such as the linker, give no position.
            let is_unlinked = ["unresolved", "undefined", "symbol"]
                .iter()
                .any(|sign| text.to_lowercase().contains(sign));
            let likely = if is_unlinked { Code::PlainInline } else { Code::InlineAssembly };
            let cause = self.suspect(|lint| lint.code == likely);
            let mut finding = self.build_failed(
                errors.first().map_or(code, |error| &error.message),
                cause,
                self.blamed_option(text),
            );
            let lines =
                text.lines().map(str::trim).filter(|line| !line.is_empty()).take(MOST_LOG_ERRORS);
            finding.notes =
                lines.chain([format!("clBuildProgram gave {code}").as_str()]).map(quote).collect();
            objections.push(from_driver(finding));
        }
    }

    /// A warning of the analysis that may be what the driver tripped over.
    fn suspect(&self, is_wanted: impl Fn(&Finding) -> bool) -> Option<&Finding> {
        let own = self.trial.judgement.objections.iter().map(|objection| &objection.finding);
        own.chain(self.lints).find(|finding| is_wanted(finding))
    }

    /// Leads with the inferred cause where there is one, and otherwise with the driver's words.
    fn build_failed(&self, words: &str, cause: Option<&Finding>, site: Site) -> Finding {
        let reason = words::shorten(cause.map_or(words, |cause| &cause.message), 300);
        let mut finding = Finding::new(
            Code::BuildFailed,
            Level::Error,
            format!("`{}` does not build: {reason}", self.unit.title()),
        );
        finding.help = cause.and_then(|cause| cause.help.clone());
        finding.at(cause.map_or(site, |cause| cause.site.clone()))
    }

    /// As with our own findings, a token from a macro is shown where it is written.
    fn site_of(&self, error: &LogError) -> Site {
        let Some(spelling) =
            error.spelling.clone().filter(|spelling| Some(spelling) != error.place.as_ref())
        else {
            return Site::at(error.place.clone());
        };
        let mut site = Site::at(Some(spelling));
        site.add_note(error.place.clone(), "in this macro call");
        site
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

    fn failure(&self, failure: &Failure, is_lacking: bool) -> Finding {
        let (doing, site) = match failure.step() {
            Some(Step::CreatingKernel(name)) => (
                format!("creating the kernel `{name}` (clCreateKernel) of"),
                self.kernel_site(name),
            ),
            _ => ("building".into(), Site::default()),
        };
        let message = format!(
            "the driver of {} {} while {doing} `{}`",
            self.device,
            failure.describe(),
            self.unit.title()
        );
        // If the device could not run the program anyway, its crash is only a warning.
        let mut finding = failure_finding(
            failure,
            if is_lacking { Level::Warning } else { Level::Error },
            message,
        )
        .at(site);
        if finding.site.place.is_some() && self.trial.judgement.outline.kernels.len() > 1 {
            finding.notes.push("the cause may be in another kernel of the program".into());
        }
        let suspect =
            self.suspect(|lint| matches!(lint.code, Code::LongLong | Code::InlineAssembly));
        if let Some(suspect) = suspect
            && finding.code == Code::DriverCrash
        {
            finding.site = suspect.site.clone();
            finding.label = "the likely cause".into();
            finding.notes.insert(0, suspect.message.clone());
            finding.help.clone_from(&suspect.help);
        }
        finding
    }
}

fn is_on_line_of(error: &LogError, site: &Site) -> bool {
    let mut ours = site.place.iter().chain(site.labels.iter().map(|label| &label.place));
    ours.any(|ours| {
        error.place.iter().any(|theirs| {
            ours.file().path() == theirs.file().path() && ours.start().line == theirs.start().line
        })
    })
}
