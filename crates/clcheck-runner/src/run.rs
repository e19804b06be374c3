//! The steps of a run: choose targets, analyse, build, conclude.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use clcheck_device::workers::BuildRequest;
use clcheck_judge::{
    Checker, Finding, Level, Needs, Weight, guess_finding, parallel, reconcile, skipped_finding,
};
use clcheck_profile::Profile;
use clcheck_program::{Declaration, Record, Unit};
use clcheck_settings::Settings;
use clcheck_text::words;

use crate::conclude::Conclusion;
use crate::live::{Answer, Live};
use crate::report::{Outcome, ProgramReport, Report, Target, Verdict};
use crate::trial::{Analysed, Trial, judge};
use crate::{Cache, overrides, resolve_profiles, select_devices};

/// More compilers at once than this cost memory and gain little.
const MOST_BUILDS_AT_ONCE: usize = 4;

/// Programs that share their settings: a package, or the files of a command line.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    /// The package's name.
    pub package: Option<String>,
    /// The settings in force.
    pub settings: Settings,
    /// The programs.
    pub record: Record,
}

/// Told how many builds are done, of how many, and which was last.
pub type Progress<'a> = &'a (dyn Fn(usize, usize, &str) + Sync);

/// A run whose targets are chosen.
pub struct Run {
    report: Report,
    live: Option<Live>,
    /// For each batch, its targets: the index in the report, and the target as corrected for it.
    selections: Vec<Vec<(usize, Target)>>,
}

impl Run {
    /// Resolves each batch's profiles and devices. No driver is loaded if none is wanted.
    pub fn prepare(batches: &[Batch], cache: Option<Cache>) -> Self {
        let mut run = Self { report: Report::default(), live: None, selections: Vec::new() };
        let profiles: Vec<_> = batches
            .iter()
            .map(|batch| resolve_profiles(&batch.settings, &mut run.report))
            .collect();
        let wants_devices = |batch: &&Batch| batch.settings.no_devices != Some(true);
        if let Some(limit) =
            batches.iter().filter(wants_devices).map(|batch| batch.settings.time_limit()).max()
        {
            run.report
                .findings
                .extend(run.live.insert(Live::list(cache, limit)).listing_findings());
        }
        for (batch, profiles) in batches.iter().zip(profiles) {
            let listing = match &run.live {
                Some(live) if wants_devices(&batch) => Some(&live.listing),
                _ => None,
            };
            if listing.is_some() && batch.settings.devices.is_none() {
                run.report.notices.extend(run.live.iter().flat_map(Live::listing_notices));
            }
            let devices = select_devices(&batch.settings, listing, &mut run.report)
                .into_iter()
                .map(|(index, profile)| (Some(index), profile));
            let mut selection: Vec<(usize, Target)> = Vec::new();
            for (device, profile) in
                devices.chain(profiles.into_iter().map(|profile| (None, profile)))
            {
                let registered = run.register(device, profile);
                if selection.iter().all(|(index, _)| *index != registered.0) {
                    selection.push(registered);
                }
            }
            let profiles: Vec<_> = selection.iter().map(|(_, target)| &*target.profile).collect();
            run.report.notices.extend(overrides::without_effect(&batch.settings, &profiles));
            run.selections.push(selection);
        }
        dedupe(&mut run.report.findings);
        dedupe(&mut run.report.notices);
        run
    }

    /// Adds a target to the report unless it is there already, and gives it a unique id.
    fn register(&mut self, device: Option<usize>, mut profile: Profile) -> (usize, Target) {
        let targets = &mut self.report.targets;
        let is_same = |known: &Target| {
            known.device == device
                && (device.is_some() || known.profile.same_apart_from_id(&profile))
        };
        let index = targets.iter().position(is_same).unwrap_or(targets.len());
        let is_live = |id: &str| {
            device.is_none()
                && self
                    .live
                    .iter()
                    .flat_map(|live| &live.listing.devices)
                    .any(|live| live.profile.id == id)
        };
        profile.id = match targets.get(index) {
            Some(known) => known.id().to_owned(),
            None => words::unique(&profile.id, |id| {
                is_live(id) || targets.iter().any(|known| known.id() == id)
            }),
        };
        let target = Target { profile: Arc::new(profile), device };
        if index == targets.len() {
            targets.push(target.clone());
        }
        (index, target)
    }

    /// The targets of the first batch.
    pub fn profiles(&self) -> Vec<Arc<Profile>> {
        self.selections
            .iter()
            .take(1)
            .flatten()
            .map(|(_, target)| Arc::clone(&target.profile))
            .collect()
    }

    /// Checks the batches that the run was prepared for.
    pub fn check(mut self, batches: &[Batch], progress: Progress<'_>) -> Report {
        let work: Vec<_> = batches
            .iter()
            .enumerate()
            .flat_map(|(index, batch)| {
                batch.record.programs.iter().map(move |program| (index, program, None))
            })
            .collect();
        self.check_programs(batches, &work, progress);
        for (batch, selection) in batches.iter().zip(&self.selections) {
            let guess = |program: &Arc<_>| guess_finding(program, &batch.settings.lints);
            self.report.findings.extend(batch.record.programs.iter().filter_map(guess));
            add_skipped(batch, selection, &mut self.report);
        }
        self.report
    }

    /// Checks a program of its own on each of [`Self::profiles`], with the first batch's settings.
    pub fn check_each(mut self, batch: &Batch, programs: &[Arc<Declaration>]) -> Report {
        let work: Vec<_> = programs
            .iter()
            .enumerate()
            .map(|(target, program)| (0, program, Some(target)))
            .collect();
        self.check_programs(std::slice::from_ref(batch), &work, &|_, _, _| {});
        if batch.settings.require_all != Some(true) {
            excuse_unsupported_devices(&mut self.report);
        }
        self.report
    }

    /// Each item of `work` is a batch's index, a program, and its one target if it has only one.
    fn check_programs(
        &mut self,
        batches: &[Batch],
        work: &[(usize, &Arc<Declaration>, Option<usize>)],
        progress: Progress<'_>,
    ) {
        let mut analysed = parallel::map(work, usize::MAX, |(batch, program, only)| {
            let selection = &self.selections[*batch];
            self.analyse(
                program,
                only.map_or(&selection[..], |index| &selection[index..=index]),
                &batches[*batch].settings,
            )
        });
        self.build(&mut analysed, &|index| &batches[work[index].0].settings, progress);
        for (units, (batch, ..)) in analysed.into_iter().zip(work) {
            Conclusion { settings: &batches[*batch].settings, report: &mut self.report }.add(units);
        }
    }

    fn analyse(
        &self,
        declaration: &Arc<Declaration>,
        selection: &[(usize, Target)],
        settings: &Settings,
    ) -> Vec<Analysed> {
        let units = declaration.units();
        let analyse = |unit: &Unit| {
            let mut checker = Checker::new(unit, &settings.lints).with_flow_lints();
            let trial = |(index, target): &(usize, Target)| Trial {
                index: *index,
                target: target.clone(),
                judgement: judge(&mut checker, target, self.live.as_ref(), settings),
                answer: None,
            };
            let trials = selection.iter().map(trial).collect();
            let mut needs =
                if selection.is_empty() { checker.needs_on_any_device() } else { checker.needs() };
            let is_narrow = |(_, target): &(usize, Target)| target.profile.address_bits == Some(32);
            if !selection.is_empty() && selection.iter().all(is_narrow) {
                let narrow = checker.findings_with_narrow_addresses();
                needs.findings.retain(|wide| narrow.iter().any(|own| own.has_same_cause(wide)));
            }
            Analysed { unit: unit.clone(), needs, trials }
        };
        let mut analysed: Vec<Analysed> = units.iter().map(analyse).collect();
        reconcile(&units, analysed.iter_mut().map(|unit| &mut unit.needs));
        analysed
    }

    fn build<'s>(
        &self,
        analysed: &mut [Vec<Analysed>],
        settings: &(dyn Fn(usize) -> &'s Settings + Sync),
        progress: Progress<'_>,
    ) {
        let Some(live) = &self.live else { return };
        let mut jobs = Vec::new();
        for (program, units) in analysed.iter().enumerate() {
            for (unit, analysed) in units.iter().enumerate() {
                let trials = analysed
                    .trials
                    .iter()
                    .enumerate()
                    .filter(|(_, trial)| is_worth_building(&analysed.unit, trial));
                jobs.extend(trials.filter_map(|(index, trial)| {
                    Some((trial.target.device?, program, unit, index))
                }));
            }
        }
        // Device by device, so that few workers start; large ones first, so that none is left last.
        jobs.sort_by_key(|&(device, program, unit, _)| {
            (device, std::cmp::Reverse(analysed[program][unit].unit.source.len()))
        });
        let done = AtomicUsize::new(0);
        let answers: Vec<Answer> =
            parallel::map(&jobs, MOST_BUILDS_AT_ONCE, |&(device, program, unit, trial)| {
                let Analysed { unit, trials, .. } = &analysed[program][unit];
                let outline = &trials[trial].judgement.outline;
                let request = BuildRequest {
                    source: unit.source.to_text().into_owned(),
                    options: unit.options.as_str().to_owned(),
                    folder: unit.declaration.folder.to_string_lossy().into_owned(),
                    expected_kernels: outline
                        .kernels
                        .iter()
                        .map(|(name, _)| name.clone())
                        .collect(),
                    only_names: false,
                };
                let answer = live.build(device, request, outline, settings(program).time_limit());
                progress(
                    done.fetch_add(1, Ordering::Relaxed) + 1,
                    jobs.len(),
                    &format!("{} on {}", unit.title(), trials[trial].target.id()),
                );
                answer
            });
        for ((_, program, unit, trial), answer) in jobs.into_iter().zip(answers) {
            analysed[program][unit].trials[trial].answer = Some(answer);
        }
    }
}

/// Bindings and drivers disagree on what a NUL means, so text with one is not sent.
fn is_worth_building(unit: &Unit, trial: &Trial) -> bool {
    trial.judgement.weight < Weight::Excludes
        && !unit.source.parts().chain(unit.options.parts()).any(|part| part.contains('\0'))
}

/// If some device built its program, what other devices lack is only a warning.
fn excuse_unsupported_devices(report: &mut Report) {
    let outcomes = || report.programs.iter().flat_map(|program| &program.outcomes);
    if !outcomes().any(|outcome| outcome.verdict == Verdict::Built) {
        return;
    }
    for outcome in outcomes().filter(|outcome| outcome.verdict == Verdict::Unsupported) {
        let target = &report.targets[outcome.target];
        if target.device.is_none() {
            continue;
        }
        for finding in &mut report.findings {
            if finding.targets.first().is_some_and(|id| id == target.id()) {
                finding.level = finding.level.min(Level::Warning);
            }
        }
    }
}

fn add_skipped(batch: &Batch, selection: &[(usize, Target)], report: &mut Report) {
    let off = crate::off_notices(&batch.record, batch.package.as_deref().unwrap_or_default());
    report.notices.extend(off.into_iter().map(crate::Notice::Other));
    // Naming a profile or requiring a device is a promise that every program is checked.
    let is_promised = batch.settings.require_device == Some(true)
        || selection.iter().any(|(_, target)| target.device.is_none());
    for skipped in &batch.record.skipped {
        let finding =
            skipped_finding(skipped, &batch.settings.lints).map(|mut finding: Finding| {
                finding.package.clone_from(&batch.package);
                finding
            });
        if finding.is_some() && is_promised {
            report.undecided.push(skipped.name.clone());
        }
        report.findings.extend(finding);
        let outcome = |(target, _): &(usize, Target)| Outcome {
            target: *target,
            verdict: Verdict::Unknown,
            is_cached: false,
            reasons: Vec::new(),
        };
        report.programs.push(ProgramReport {
            package: batch.package.clone(),
            name: skipped.name.clone(),
            place: skipped.place.clone(),
            unit: None,
            needs: Needs::default(),
            outcomes: selection.iter().map(outcome).collect(),
        });
    }
}

fn dedupe<T: PartialEq>(items: &mut Vec<T>) {
    *items = words::distinct(std::mem::take(items));
}
