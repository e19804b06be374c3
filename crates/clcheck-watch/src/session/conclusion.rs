//! Gives findings their levels and places, once it is known how the command ended.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use clcheck_device::workers::{BuildReply, Failure, Step};
use clcheck_judge::{Finding, Level};
use clcheck_program::{Code, LintLevel};
use clcheck_runner::{Notice, fold};
use clcheck_settings::Settings;
use clcheck_text::{Place, SourceFile, files, words};

use super::builds::{Form, Program, Text};
use super::gaps::{Gap, IdleCause, Shown};
use super::remarks::{Fate, Remark};
use super::{EndedRun, Run, Session};
use crate::capture::Capture;
use crate::command::Ending;
use crate::protocol::Unseen;
use crate::sanitizer::{Launched, Sanitizer};
use crate::{Watched, loader};

impl Session<'_> {
    pub(crate) fn end(&mut self, ending: Ending, sanitizer: Option<Sanitizer>) {
        let mut run = std::mem::take(&mut self.run);
        self.note_unfinished_builds(&run, &ending);
        if let Some(sanitizer) = sanitizer {
            let ids = run.targets.iter().map(|&target| self.report.targets[target].id().to_owned());
            let ids: Vec<String> = ids.collect();
            for mut finding in sanitizer.finish(&self.launched(&run)) {
                finding.targets.clone_from(&ids);
                self.add_finding(finding);
            }
        }
        if std::mem::take(&mut self.remarks.has_overflowed) {
            run.coverage.gaps.push(Gap::TooManyFindings);
        }
        let Run { stage, coverage, targets, .. } = run;
        self.ended.push(EndedRun { ending, title: stage.title(), coverage, targets });
    }

    fn note_unfinished_builds(&mut self, run: &Run, ending: &Ending) {
        for (&(id, target), _) in run.builds.iter().filter(|(_, is_done)| !**is_done) {
            let Program { form: Form::Text(text), ticket } = &mut self.programs[id as usize] else {
                continue;
            };
            match (ending, run.stage.pretence()) {
                (Ending::Succeeded, _) => {}
                (_, Some(pretence)) => {
                    let gap = pretence.gap("was still building it when the command ended");
                    let gap = gap.of(text.observed.unit());
                    self.remarks.add_with(gap, (target, Fate::Hindered), Some(*ticket));
                }
                (Ending::Failed(_) | Ending::Crashed(_), None) => {
                    let how = "ended with the application's process".into();
                    let failure = Failure::Died { how, last_words: vec![], step: Step::Building };
                    text.observed.answer(target, Err(failure));
                }
                (_, None) => {
                    let reason =
                        "the driver was still building it when the command was stopped".into();
                    text.observed.answer(target, Ok(BuildReply::Unusable(reason)));
                }
            }
        }
    }

    fn launched(&self, run: &Run) -> Vec<Launched> {
        let prelude_lines = run.stage.mask().map_or(0, |mask| mask.prelude.lines().count());
        let mut launched = Vec::new();
        for (&id, kernels) in &run.launched {
            for part in self.parts(id).unwrap_or_default() {
                let mut judgements = part.observed.judgements();
                let own = judgements.find(|(target, _)| run.targets.contains(target));
                launched.extend(own.map(|(_, judgement)| Launched {
                    unit: part.observed.unit().clone(),
                    outline: Arc::clone(&judgement.outline),
                    kernels: kernels.iter().cloned().collect(),
                    prelude_lines,
                }));
            }
        }
        launched
    }

    pub(crate) fn conclude(mut self) -> Watched {
        let profiles: Vec<_> = self.report.targets.iter().map(|own| &*own.profile).collect();
        self.report.notices.extend(clcheck_runner::idle_overrides(&self.watch.settings, &profiles));
        let (mut captures, mut programs) = (Vec::new(), Vec::new());
        let mut settled = std::mem::take(&mut self.report.findings);
        for Program { form, ticket } in std::mem::take(&mut self.programs) {
            let Form::Text(text) = form else { continue };
            programs.push(Arc::clone(&text.observed.unit().declaration));
            let is_captured = |place: &Place| text.capture.holds(place);
            for seen in settled.iter_mut().filter(|seen| seen.site.place.iter().any(is_captured)) {
                add_caller(seen, self.remarks.callers(ticket).first(), false);
            }
            captures.push(self.conclude_program(*text, ticket));
        }
        let mut hindered = HashSet::new();
        for remark in std::mem::take(&mut self.remarks.all) {
            if remark.fate == Fate::Hindered {
                hindered.insert(remark.target);
            }
            self.conclude_remark(remark);
        }
        // What the sanitizer has seen happen needs no warning that it may.
        self.report.findings.retain(|guess| {
            guess.level == Level::Error || !settled.iter().any(|seen| is_same_place(seen, guess))
        });
        self.report.findings.extend(settled);
        for run in std::mem::take(&mut self.ended) {
            self.conclude_run(&run, run.targets.iter().any(|target| hindered.contains(target)));
        }
        self.show_paths_from_root();
        self.report.findings = fold(std::mem::take(&mut self.report.findings));
        for finding in &mut self.report.findings {
            // These name their parameter, kernel or format there, only so as not to be folded.
            if matches!(
                finding.code,
                Code::ArgumentMismatch | Code::UnknownKernel | Code::ImageFormat
            ) {
                finding.capability = None;
            }
        }
        self.report.findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
        self.report.undecided = words::distinct(std::mem::take(&mut self.report.undecided));
        self.write_files(&captures);
        Watched { report: self.report, programs }
    }

    fn conclude_program(&mut self, text: Text, ticket: u32) -> Capture {
        let Text { capture, observed, .. } = text;
        let targets: Vec<usize> = observed.judgements().map(|(target, _)| target).collect();
        // Every device that the application chose counts, whatever the others can do.
        let settings = Settings { require_all: Some(true), ..self.watch.settings.clone() };
        let first = self.report.findings.len();
        observed.conclude(&settings, &mut self.report);
        for mut finding in self.report.findings.split_off(first) {
            let is_named = |target: &usize| {
                let id = self.report.targets[*target].id();
                finding.targets.is_empty() || finding.targets.iter().any(|own| own == id)
            };
            let targets: Vec<usize> = targets.iter().copied().filter(is_named).collect();
            self.weigh_refusal(&mut finding, &targets);
            for place in places_of(&mut finding) {
                *place = capture.place_in_header(place).unwrap_or_else(|| place.clone());
            }
            let is_written = finding.site.place.as_ref().is_some_and(|place| !capture.holds(place));
            add_caller(&mut finding, self.remarks.callers(ticket).first(), is_written);
            self.report.findings.push(finding);
        }
        capture
    }

    fn conclude_remark(&mut self, remark: Remark) {
        let Remark { mut finding, target, fate, ticket } = remark;
        let device = &self.report.targets[target];
        finding.targets = vec![device.id().to_owned()];
        match fate {
            Fate::Unchecked | Fate::Doubted | Fate::Hindered => {}
            // A driver that takes a wrong argument often crashes on it.
            Fate::Tolerated
                if finding.code == Code::ArgumentMismatch && self.has_failed(&[target]) => {}
            Fate::Tolerated => {
                finding.level = Level::Warning;
                finding.notes.push(format!("{} did not refuse it, but others do", device.title()));
            }
            Fate::Refused => self.weigh_refusal(&mut finding, &[target]),
        }
        let callers = self.remarks.callers(ticket).to_vec();
        if callers.is_empty() {
            if finding.site.place.is_none() {
                let note =
                    "the call is not shown: no frame with debug information is in your files";
                finding.notes.push(note.into());
            }
            add_caller(&mut finding, None, false);
            return self.add_finding(finding);
        }
        for caller in &callers {
            let mut finding = finding.clone();
            add_caller(&mut finding, Some(caller), false);
            self.add_finding(finding);
        }
    }

    /// Adds a finding at the level that the settings give it. Only `--as` promises a whole check.
    fn add_finding(&mut self, finding: Finding) {
        let Some(finding) = finding.levelled(&[], &self.watch.settings.lints) else { return };
        let is_promised = self.watch.settings.against.is_some() || self.watch.sanitize;
        if finding.code == Code::NotAnalysed && is_promised {
            self.report.undecided.push(finding.program.clone().unwrap_or(self.watch.title()));
        }
        self.report.findings.push(finding);
    }

    fn runs_on(&self, targets: &[usize]) -> impl Iterator<Item = &EndedRun> {
        self.ended.iter().filter(|run| targets.iter().any(|target| run.targets.contains(target)))
    }

    fn has_failed(&self, targets: &[usize]) -> bool {
        self.runs_on(targets).any(|run| run.ending.failure().is_some())
    }

    /// A refusal is an error only if the command then fails, as it may have been probing.
    fn weigh_refusal(&self, finding: &mut Finding, targets: &[usize]) {
        let is_denied = self.watch.settings.lints.get(&finding.code) == Some(&LintLevel::Deny);
        let is_refusal = finding.level == Level::Error && finding.code != Code::CannotCheck;
        if !is_refusal || is_denied || self.has_failed(targets) {
            return;
        }
        finding.level = Level::Warning;
        if self.runs_on(targets).all(|run| run.ending != Ending::Interrupted) {
            finding.notes.push(
                "the command went on to succeed, so it may have expected this refusal".into(),
            );
        }
    }

    /// `is_hindered` says that the stand-in could not do all that the run asked of it.
    fn conclude_run(&mut self, run: &EndedRun, is_hindered: bool) {
        let (command, coverage) = (self.watch.title(), &run.coverage);
        let mut gaps = coverage.gaps.clone();
        let is_clchecks_fault =
            gaps.iter().any(|gap| matches!(gap, Gap::DeviceMissing | Gap::Unseen(Unseen::Panic)));
        let lacks_gpu = coverage.has_gpu == Some(false) && !is_clchecks_fault;
        let failure = run.ending.failure().map(|how| format!("`{command}` {how}"));
        let ending = match (&run.ending, failure) {
            (Ending::Interrupted, _) => Some(
                Finding::cannot_check(format!("`{command}` was interrupted"))
                    .note("the findings are those up to then"),
            ),
            (_, failure) if !coverage.has_layer => {
                Some(failure.into_iter().fold(loader::why_not_loaded(), Finding::note))
            }
            (Ending::Failed(how), _) if is_clchecks_fault || self.is_explained(run) => {
                gaps.push(Gap::EndedEarly(how.clone()));
                None
            }
            (_, Some(failure)) if self.is_explained(run) => Some(
                Finding::new(Code::CommandFailed, Level::Error, failure)
                    .note("the run was cut short, so the findings are those up to then"),
            ),
            (_, Some(failure)) if is_clchecks_fault => Some(Finding::cannot_check(failure)),
            (_, Some(failure)) if is_hindered => Some(
                Finding::cannot_check(failure).note("the cause may be what the stand-in cannot do"),
            ),
            (_, Some(failure)) => Some(
                Finding::new(Code::CommandFailed, Level::Error, failure)
                    .note("none of its OpenCL calls was refused, so see its own output"),
            ),
            (_, None) => {
                if !coverage.has_source && !is_clchecks_fault {
                    gaps.push(if coverage.has_program {
                        Gap::NoSource
                    } else {
                        Gap::NoProgram(self.idle_cause(lacks_gpu))
                    });
                }
                None
            }
        };
        if lacks_gpu && !gaps.iter().any(|gap| matches!(gap, Gap::NoProgram(_))) {
            gaps.push(Gap::NoGpu);
        }
        let mut findings = Vec::from_iter(ending);
        for gap in gaps {
            match gap.describe(&command) {
                Shown::Finding(finding) => findings.push(*finding),
                Shown::Notice(text) => {
                    if !self.report.notices.iter().any(|known| known.to_string() == text) {
                        self.report.notices.push(Notice::Other(text));
                    }
                }
            }
        }
        for finding in findings {
            let mut finding = run.title.iter().fold(finding, Finding::note);
            let ids = run.targets.iter().map(|&target| self.report.targets[target].id().to_owned());
            finding.targets = ids.collect();
            match finding.code {
                Code::NotAnalysed => self.add_finding(finding),
                _ => self.report.findings.push(finding),
            }
        }
    }

    fn idle_cause(&self, lacks_gpu: bool) -> IdleCause {
        let listing = &self.drivers.live().listing;
        let mut types = listing.devices.iter().flat_map(|device| &device.profile.types);
        if listing.devices.is_empty() {
            IdleCause::NoDevice(listing.explain_absence())
        } else if lacks_gpu {
            IdleCause::AskedForGpu
        } else if self.watch.settings.against.is_none() && !types.any(|own| own == "gpu") {
            IdleCause::MachineLacksGpu
        } else {
            IdleCause::Unknown
        }
    }

    /// Whether some finding may be why a run failed.
    fn is_explained(&self, run: &EndedRun) -> bool {
        let is_of_run =
            |id: &String| run.targets.iter().any(|&own| self.report.targets[own].id() == id);
        let is_cause = |finding: &&Finding| match finding.code {
            Code::CommandFailed | Code::CannotCheck | Code::NotAnalysed => false,
            _ => finding.level == Level::Error,
        };
        let mut causes = self.report.findings.iter().filter(is_cause);
        causes.any(|finding| finding.targets.is_empty() || finding.targets.iter().any(is_of_run))
    }

    /// Headers are read by their absolute paths, since each process has its own directory.
    fn show_paths_from_root(&mut self) {
        let root = &self.watch.root;
        for place in self.report.findings.iter_mut().flat_map(places_of) {
            let path = Path::new(place.file().path());
            if path.starts_with(root) {
                let file = SourceFile::exact(files::relative(path, root), place.file().text());
                *place = Place::new(&file, place.range());
            }
        }
    }

    /// Writes the copies that the report points into, and all programs if the user wants them.
    fn write_files(&mut self, captures: &[Capture]) {
        let starts = self.report.programs.iter_mut().filter_map(|program| program.place.as_mut());
        let places = self.report.findings.iter_mut().flat_map(places_of).chain(starts);
        let paths: HashSet<String> = places.map(|place| place.file().path().to_owned()).collect();
        let mut shown = captures.iter().filter(|capture| paths.contains(capture.path()));
        if let Err(error) = shown.try_for_each(|capture| capture.write_copy(&self.watch.root)) {
            let folder = self.watch.captured.display();
            let notice = format!("cannot write the captured text into `{folder}`: {error}");
            self.report.notices.push(Notice::Other(notice));
        }
        let Some(folder) = &self.watch.save else { return };
        let (count, shown) = (words::count(captures.len(), "program"), folder.display());
        match captures.iter().try_for_each(|capture| capture.save(folder)) {
            Ok(()) => {
                self.report.notices.push(Notice::Other(format!("saved {count} in `{shown}`")))
            }
            Err(error) => {
                let message = format!("cannot save the programs in `{shown}`: {error}");
                self.report.findings.push(Finding::cannot_check(message));
            }
        }
    }
}

fn is_same_place(a: &Finding, b: &Finding) -> bool {
    a.code == b.code && b.site.place.as_ref().is_some_and(|place| a.site.has_line_of(place))
}

fn places_of(finding: &mut Finding) -> impl Iterator<Item = &mut Place> {
    let labels = finding.site.labels.iter_mut().map(|label| &mut label.place);
    finding.site.place.iter_mut().chain(labels).chain(&mut finding.site.repeats)
}

/// Makes the call the place of a finding that has none in any file, and a label of one that is not
/// in the user's text. Without a call, as in a program with no debug information, the first label
/// takes its place.
fn add_caller(finding: &mut Finding, caller: Option<&Place>, is_written: bool) {
    let site = &mut finding.site;
    let is_placed = site.place.as_ref().is_some_and(|place| place.file().is_on_disk());
    match caller {
        Some(_) if is_placed && is_written => {}
        Some(caller) if is_placed => site.add_note(Some(caller.clone()), "built here"),
        Some(caller) => {
            let earlier = site.place.replace(caller.clone());
            site.add_note(earlier, std::mem::take(&mut finding.label));
        }
        None if site.place.is_none() && !site.labels.is_empty() => {
            let first = site.labels.remove(0);
            (site.place, finding.label) = (Some(first.place), first.message);
        }
        None => {}
    }
}
