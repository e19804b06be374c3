//! Puts what a driver said together with what the analysis expected.

use clcheck_device::log::{self, Build, LogError};
use clcheck_device::workers::{BuildReply, Failure, KernelFigures};
use clcheck_frontend::Limit;
use clcheck_judge::{Finding, Level, Weight};
use clcheck_program::{Code, Unit};
use clcheck_text::{Site, words};

use crate::Verdict;
use crate::live::failure_finding;
use crate::trial::{Remark, Trial};

/// Further errors in a log mostly follow from these.
const MOST_LOG_ERRORS: usize = 5;

/// The verdict on a live device, and what to say about it.
pub(crate) fn settle(
    unit: &Unit,
    lints: &[Finding],
    trial: &Trial,
    reply: &Result<BuildReply, Failure>,
) -> (Verdict, Vec<Remark>) {
    let reader = Reader { unit, lints, trial, device: trial.target.title() };
    // The driver's answer settles whatever the analysis could not.
    let mut remarks: Vec<Remark> = trial
        .judgement
        .objections
        .iter()
        .filter(|objection| objection.weight != Weight::Unknown)
        .map(Remark::from)
        .collect();
    let is_lacking = remarks.iter().any(|remark| remark.is_mismatch);
    let failed = if is_lacking { Verdict::Unsupported } else { Verdict::Failed };
    let verdict = match reply {
        Ok(BuildReply::Built(kernels)) => {
            remarks.iter_mut().for_each(|remark| reader.forgive(remark));
            remarks.extend(
                kernels.iter().flat_map(|kernel| reader.over_limits(kernel)).map(Remark::plain),
            );
            Verdict::Built
        }
        Ok(BuildReply::Refused { error, log }) => {
            reader.refusal(error, log, &mut remarks);
            failed
        }
        Ok(BuildReply::NoKernel { name, error }) => {
            let message =
                format!("`{}` builds, but its kernel `{name}` cannot be created", unit.title());
            let finding =
                Finding::new(Code::BuildFailed, Level::Error, message).at(reader.kernel_site(name));
            remarks.extend((!is_lacking).then(|| {
                Remark::plain(
                    finding.note(format!("{}: clCreateKernel gave {error}", reader.device)),
                )
            }));
            failed
        }
        Ok(BuildReply::Unusable(reason)) => {
            remarks.push(Remark::plain(Finding::cannot_check(format!(
                "cannot build `{}` on {}: {reason}",
                unit.title(),
                reader.device
            ))));
            Verdict::Unknown
        }
        Err(failure) => {
            remarks.push(Remark::plain(reader.failure(failure, is_lacking)));
            if matches!(failure, Failure::NotStarted(_)) { Verdict::Unknown } else { failed }
        }
    };
    (verdict, remarks)
}

struct Reader<'a> {
    unit: &'a Unit,
    /// The findings that need no target.
    lints: &'a [Finding],
    trial: &'a Trial,
    device: String,
}

impl Reader<'_> {
    /// Rewords an objection that the driver turned out not to share.
    fn forgive(&self, remark: &mut Remark) {
        let finding = &mut remark.finding;
        if finding.code == Code::MissingCapability {
            finding.code = Code::UnlistedCapability;
            finding.message += ", which a driver builds without listing it";
            finding.help = Some("do not count on that: other drivers refuse it".into());
        }
        if finding.level == Level::Error {
            finding.level = Level::Warning;
            finding.notes.push(format!("{} builds it all the same", self.device));
        }
        remark.is_mismatch = false;
    }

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
            let (used, most) = used.zip(most).filter(|(used, most)| used > most)?;
            let message = format!(
                "by a driver's own figures, kernel `{}` of `{}` may not launch",
                kernel.name,
                self.unit.title()
            );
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

    fn refusal(&self, code: &str, text: &str, remarks: &mut Vec<Remark>) {
        // A clone, so that the joined text is freed again and not kept for each refused program.
        let source = clcheck_text::SourceText::clone(&self.unit.source);
        let build = Build {
            source: &source,
            outline: &self.trial.judgement.outline,
            honours_line: log::honours_line(&self.trial.target.profile),
        };
        let errors = log::errors(text, build);
        let quote = |words: &str| format!("{}: {}", self.device, words::shorten(words, 300));
        let is_cause = |remark: &&mut Remark| remark.finding.level == Level::Error;
        let mut is_explained = false;
        for cause in remarks.iter_mut().filter(is_cause) {
            let own = errors.iter().find(|error| is_on_line_of(error, &cause.finding.site));
            let explains = cause.is_mismatch
                || errors.first().is_none_or(|first| first.place.is_none() || own == Some(first));
            cause.finding.notes.extend(
                own.or(errors.first().filter(|_| explains && !is_explained))
                    .map(|error| quote(&error.message)),
            );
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
            finding.help = finding.help.or_else(|| {
                self.suspect(|gap| gap.code == Code::NotAnalysed && is_here(gap))?.help.clone()
            });
            remarks.push(Remark::plain(finding));
        }
        if placed.is_empty() {
            // Only the stages after the compiler, such as the linker, give no position.
            let is_unlinked = ["unresolved", "undefined", "symbol"]
                .iter()
                .any(|sign| text.to_lowercase().contains(sign));
            let cause = self.suspect(|lint| {
                lint.code == if is_unlinked { Code::PlainInline } else { Code::InlineAssembly }
            });
            let mut finding = self.build_failed(
                errors.first().map_or(code, |error| &error.message),
                cause,
                self.blamed_option(text),
            );
            let lines =
                text.lines().map(str::trim).filter(|line| !line.is_empty()).take(MOST_LOG_ERRORS);
            finding.notes =
                lines.chain([format!("clBuildProgram gave {code}").as_str()]).map(quote).collect();
            remarks.push(Remark::plain(finding));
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
        let options = clcheck_program::options::parse(self.unit.options.as_str()).into_iter();
        let mut named =
            options.filter(|option| option.value.starts_with('-') && log.contains(&option.value));
        Site::at(named.next().and_then(|option| self.unit.options.place(option.range)))
    }

    fn failure(&self, failure: &Failure, is_lacking: bool) -> Finding {
        let message = format!(
            "the driver of {} {} while building `{}`",
            self.device,
            failure.describe(),
            self.unit.title()
        );
        // On a device that could not run the program anyway, the crash is no error of the program's.
        let mut finding = failure_finding(
            failure,
            if is_lacking { Level::Warning } else { Level::Error },
            message,
        );
        let suspect =
            self.suspect(|lint| matches!(lint.code, Code::LongLong | Code::InlineAssembly));
        if let Some(suspect) = suspect.filter(|_| finding.code == Code::DriverCrash) {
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
