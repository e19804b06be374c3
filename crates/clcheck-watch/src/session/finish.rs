//! Gathers what a session has found, once the command has ended.

use std::collections::HashSet;
use std::sync::Arc;

use clcheck_device::workers::{BuildReply, Failure, Step};
use clcheck_report::{CannotCheck, Notice, Problem, Rules, RunSummary, WatchedRun};
use clcheck_text::{Place, Site, words};

use super::builds::{Contents, Source, WatchedProgram};
use super::gaps::{Blame, Gap, IdleCause, RunProblem, next_step};
use super::stand_in_gap::{Lack, StandInGap};
use super::{EndedRun, Run, Session};
use crate::Watched;
use crate::capture::Capture;
use crate::command::Ending;
use crate::protocol::Unseen;

impl Session<'_> {
    pub(crate) fn end(&mut self, ending: Ending) {
        let mut run = std::mem::take(&mut self.run);
        self.note_unfinished_builds(&run, &ending);
        self.note_guesses(&run);
        let targets = Vec::from_iter(run.targets.iter().copied());
        if std::mem::take(&mut self.calls.has_overflowed) {
            run.coverage.gaps.push(Gap::TooManyFindings);
        }
        let has_failed = ending.failure().is_some();
        if has_failed {
            self.note_unfinished_twins(&mut run);
        }
        self.outcomes.runs.push((run.tests, has_failed));
        let (passed, failed) = self.outcomes.tests_of_last_run();
        let failure =
            ending.failure().or((ending == Ending::Interrupted).then(|| "was interrupted".into()));
        let summary = RunSummary { device: run.stage.device(), failure, passed, failed };
        self.ended.push(EndedRun {
            summary,
            ending,
            title: run.stage.title(),
            coverage: run.coverage,
            targets,
        });
    }

    fn note_unfinished_builds(&mut self, run: &Run, ending: &Ending) {
        for (&(id, target), _) in run.builds.iter().filter(|(_, is_done)| !**is_done) {
            let WatchedProgram { contents: Contents::Source(text), call_site } =
                &mut self.programs[id as usize]
            else {
                continue;
            };
            match (ending, run.stage.emulation_of(target)) {
                (Ending::Succeeded, _) => {}
                (_, Some(emulation)) => {
                    let gap =
                        emulation.gap(Lack::Unfinished, Site::default()).of(&text.analysed.unit);
                    self.calls.add(gap, Some(*call_site));
                }
                (Ending::Failed(_) | Ending::Crashed(_), None) => {
                    let how = "ended with the application's process".into();
                    let failure = Failure::Died { how, last_words: vec![], step: Step::Building };
                    text.analysed.answer(target, Err(failure));
                }
                (_, None) => {
                    let reason =
                        "the driver was still building it when the command was stopped".into();
                    text.analysed.answer(target, Ok(BuildReply::Unusable(reason)));
                }
            }
        }
    }

    pub(crate) fn finish(mut self) -> Watched {
        let profiles: Vec<_> = self.results.targets.iter().map(|own| &*own.profile).collect();
        self.results
            .notices
            .extend(clcheck_runner::idle_overrides(&self.watch.settings, &profiles));
        let blind_spots = self.blind_spots();
        self.results.notices.extend(blind_spots);
        // Every device that the application chose counts, whatever the others can do.
        let rules = Arc::new(Rules { requires_every_device: true, ..self.results.rules.clone() });
        let (mut captures, mut programs) = (Vec::new(), Vec::new());
        for WatchedProgram { contents, call_site } in std::mem::take(&mut self.programs) {
            let Contents::Source(text) = contents else { continue };
            let (Source { capture, analysed, .. }, caller) = (*text, self.calls.caller(call_site));
            let (mut checked, tests) =
                (analysed.finish(&rules), self.calls.tests(call_site, &self.outcomes));
            let on_targets = checked.trials.iter_mut().flat_map(|trial| &mut trial.problems);
            for problem in checked.needs.problems.iter_mut().chain(on_targets) {
                for place in places_of(problem) {
                    *place = capture.place_in_header(place).unwrap_or_else(|| place.clone());
                }
                (problem.caller, problem.tests) = (caller.clone(), tests.clone());
            }
            programs.push(Arc::clone(&checked.unit.declaration));
            self.results.programs.push(vec![checked]);
            captures.push(capture);
        }
        self.results.problems.splice(0..0, self.calls.problems(&self.outcomes));
        for run in std::mem::take(&mut self.ended) {
            self.finish_run(run);
        }
        self.write_files(&captures);
        Watched { results: self.results, programs }
    }

    fn finish_run(&mut self, run: EndedRun) {
        let EndedRun { ending, title, summary, coverage, targets } = run;
        let mut gaps = coverage.gaps;
        let is_clchecks_fault =
            gaps.iter().any(|gap| matches!(gap, Gap::DeviceMissing | Gap::Unseen(Unseen::Panic)));
        let lacks_gpu = coverage.has_gpu == Some(false) && !is_clchecks_fault;
        let is_own_gap = |own: &Problem| {
            own.kind::<StandInGap>().is_some()
                && own.targets.iter().any(|target| targets.contains(target))
        };
        let is_hindered =
            coverage.may_need_lockstep || self.results.problems.iter().any(is_own_gap);
        // With how the command failed, what to blame if an error may explain that, and what otherwise.
        let mut failure = None;
        match (&ending, ending.failure()) {
            (Ending::Interrupted, _) => gaps.insert(0, Gap::Interrupted),
            (_, how) if !coverage.has_layer => gaps.insert(0, Gap::NoLayer(how)),
            (_, Some(how)) => {
                let is_plain = matches!(ending, Ending::Failed(_));
                let otherwise = match (is_clchecks_fault, is_hindered) {
                    (true, _) if is_plain => Blame::Finding,
                    (true, _) => Blame::Clcheck,
                    (_, true) => Blame::StandIn,
                    _ if coverage.has_unfinished_twin => Blame::Sanitizer,
                    _ => Blame::Command(next_step(&ending, self.watch)),
                };
                failure =
                    Some((how, if is_plain { Blame::Finding } else { Blame::Crash }, otherwise));
            }
            _ if coverage.has_source || is_clchecks_fault => {}
            _ if coverage.has_program => gaps.push(Gap::NoSource),
            _ => gaps.push(Gap::NoProgram(self.idle_cause(lacks_gpu))),
        }
        if lacks_gpu && !gaps.iter().any(|gap| matches!(gap, Gap::NoProgram(_))) {
            gaps.push(Gap::NoGpu);
        }
        let message = |gap| {
            RunProblem { gap, command: self.watch.title(), stage: title.clone() }.message(&targets)
        };
        gaps.into_iter().for_each(|gap| self.results.add(message(gap)));
        let if_explained = failure.clone().map(|(how, blame, _)| message(Gap::Failed(how, blame)));
        let if_unexplained = failure.map(|(how, _, blame)| message(Gap::Failed(how, blame)));
        let ending = match ending {
            Ending::Succeeded => clcheck_report::Ending::Succeeded,
            Ending::Interrupted => clcheck_report::Ending::Interrupted,
            _ => clcheck_report::Ending::Failed,
        };
        self.results.runs.push(WatchedRun {
            targets,
            ending,
            if_explained,
            if_unexplained,
            summary,
        });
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

    /// Writes the copies that the results point into, and all programs if the user wants them.
    fn write_files(&mut self, captures: &[Capture]) {
        let mut places: Vec<Place> =
            self.results.problems.iter_mut().flat_map(places_of).map(|own| own.clone()).collect();
        for checked in self.results.programs.iter_mut().flatten() {
            let on_targets = checked.trials.iter_mut().flat_map(|trial| &mut trial.problems);
            places.extend(
                checked
                    .needs
                    .problems
                    .iter_mut()
                    .chain(on_targets)
                    .flat_map(places_of)
                    .map(|own| own.clone()),
            );
            places.extend(checked.unit.source.place(0..0));
        }
        let paths: HashSet<&str> = places.iter().map(|place| place.file().path()).collect();
        let mut shown = captures.iter().filter(|capture| paths.contains(capture.path()));
        if let Err(error) = shown.try_for_each(|capture| capture.write_copy(&self.watch.root)) {
            let folder = self.watch.captured.display();
            let notice = format!("cannot write the captured text into `{folder}`: {error}");
            self.results.notices.push(Notice::Other(notice));
        }
        let Some(folder) = &self.watch.save else { return };
        let (count, shown) = (words::count(captures.len(), "program"), folder.display());
        match captures.iter().try_for_each(|capture| capture.save(folder)) {
            Ok(()) => {
                self.results.notices.push(Notice::Other(format!("saved {count} in `{shown}`")))
            }
            Err(error) => {
                let message = format!("cannot save the programs in `{shown}`: {error}");
                self.results.problems.push(CannotCheck::new(message).into());
            }
        }
    }
}

pub(super) fn places_of(problem: &mut Problem) -> impl Iterator<Item = &mut Place> {
    let labels = problem.site.labels.iter_mut().map(|label| &mut label.place);
    problem.site.place.iter_mut().chain(labels).chain(&mut problem.site.repeats)
}
