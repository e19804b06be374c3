//! The steps of a run: choose targets, analyse, build.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use clcheck_device::workers::BuildRequest;
use clcheck_judge::{Checker, parallel, reconcile, skipped};
use clcheck_profile::Profile;
use clcheck_program::{Declaration, Record, Unit};
use clcheck_report::{CheckedUnit, Impact, Notice, Results, Rules, Scope, Target, TargetKind};
use clcheck_settings::Settings;
use clcheck_text::words;

use crate::live::{Answer, Live};
use crate::trial::{Analysed, Trial, judge};
use crate::{Cache, off_notices, overrides, resolve_profiles, select_devices};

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
    results: Results,
    live: Option<Live>,
    /// For each batch, its targets: the index in the run, and the target as corrected for it.
    selections: Vec<Vec<(usize, Target)>>,
}

impl Run {
    /// Resolves each batch's profiles and devices. No driver is loaded if none is wanted.
    pub fn prepare(batches: &[Batch], cache: Option<Cache>) -> Self {
        let results = Results { scope: Scope::Source, ..Results::default() };
        let mut run = Self { results, live: None, selections: Vec::new() };
        let profiles: Vec<_> = batches
            .iter()
            .map(|batch| resolve_profiles(&batch.settings, &mut run.results))
            .collect();
        let wants_devices = |batch: &&Batch| batch.settings.no_devices != Some(true);
        if let Some(limit) =
            batches.iter().filter(wants_devices).map(|batch| batch.settings.time_limit()).max()
        {
            run.results
                .problems
                .extend(run.live.insert(Live::list(cache, limit)).listing_problems());
        }
        for (batch, profiles) in batches.iter().zip(profiles) {
            let listing = match &run.live {
                Some(live) if wants_devices(&batch) => Some(&live.listing),
                _ => None,
            };
            if listing.is_some() && batch.settings.devices.is_none() {
                run.results.notices.extend(run.live.iter().flat_map(Live::listing_notices));
            }
            let devices = select_devices(&batch.settings, listing, &mut run.results)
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
            run.results.notices.extend(overrides::without_effect(&batch.settings, &profiles));
            run.selections.push(selection);
        }
        run
    }

    /// A run of one batch on one profile, which need not be stored anywhere.
    pub fn on_profile(profile: Profile) -> Self {
        let mut run = Self { results: Results::default(), live: None, selections: Vec::new() };
        run.selections = vec![vec![run.register(None, profile)]];
        run
    }

    /// Adds a target to the run unless it is there already, and gives it a unique id.
    fn register(&mut self, device: Option<usize>, mut profile: Profile) -> (usize, Target) {
        let targets = &mut self.results.targets;
        let is_same = |known: &Target| {
            known.device() == device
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
        let target = Target {
            profile: Arc::new(profile),
            kind: device.map_or(TargetKind::Profile, TargetKind::Device),
        };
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
    pub fn check(mut self, batches: &[Batch], progress: Progress<'_>) -> Results {
        let mut work = Vec::new();
        for (index, batch) in batches.iter().enumerate() {
            work.extend(batch.record.programs.iter().map(|program| (index, program, None)));
        }
        for units in self.check_programs(batches, &work, progress) {
            // The variants of each instance are alternatives.
            let count = units[0].unit.declaration.variants.len().max(1);
            let mut units = units.into_iter().peekable();
            while units.peek().is_some() {
                self.results.programs.push(units.by_ref().take(count).collect());
            }
        }
        for (index, Batch { package, settings, record }) in batches.iter().enumerate() {
            let (rules, package) = (self.rules(index, settings), package.as_deref());
            let targets = || self.selections[index].iter().map(|(target, _)| *target);
            let unread =
                record.skipped.iter().map(|own| vec![skipped(own, package, &rules, targets())]);
            self.results.programs.extend(unread);
            let off = off_notices(record, package.unwrap_or_default());
            self.results.notices.extend(off.into_iter().map(Notice::Other));
        }
        self.results
    }

    /// Checks a program of its own on each of [`Self::profiles`], with the first batch's settings.
    pub fn check_each(mut self, batch: &Batch, programs: &[Arc<Declaration>]) -> Results {
        let work: Vec<_> =
            programs.iter().enumerate().map(|(target, own)| (0, own, Some(target))).collect();
        let checked = self.check_programs(std::slice::from_ref(batch), &work, &|_, _, _| {});
        self.results.programs.push(checked.into_iter().flatten().collect());
        self.results
    }

    fn rules(&self, batch: usize, settings: &Settings) -> Arc<Rules> {
        // Naming a profile or requiring a device is a promise that every program is checked.
        let names_profile = self.selections[batch].iter().any(|(_, target)| !target.is_live());
        Arc::new(Rules {
            lints: settings.lints.clone(),
            requires_every_device: settings.require_all == Some(true),
            requires_whole_check: names_profile || settings.require_device == Some(true),
        })
    }

    /// Each item of `work` is a batch's index, a program, and its one target if it has only one.
    fn check_programs(
        &self,
        batches: &[Batch],
        work: &[(usize, &Arc<Declaration>, Option<usize>)],
        progress: Progress<'_>,
    ) -> Vec<Vec<CheckedUnit>> {
        let mut analysed = parallel::map(work, usize::MAX, |(batch, program, only)| {
            let selection = &self.selections[*batch];
            let selection = only.map_or(&selection[..], |index| &selection[index..=index]);
            self.analyse(program, selection, &batches[*batch].settings)
        });
        self.build(&mut analysed, &|index| &batches[work[index].0].settings, progress);
        let finish = |(units, (batch, ..)): (Vec<Analysed>, &(usize, _, _))| {
            let rules = self.rules(*batch, &batches[*batch].settings);
            units.into_iter().map(|unit| unit.finish(&rules)).collect()
        };
        analysed.into_iter().zip(work).map(finish).collect()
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
                let narrow = checker.problems_with_narrow_addresses();
                needs.problems.retain(|wide| narrow.iter().any(|own| own.is_same_as(wide)));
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
                    Some((trial.target.device()?, program, unit, index))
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
    trial.judgement.impact() < Impact::Excludes
        && !unit.source.parts().chain(unit.options.parts()).any(|part| part.contains('\0'))
}
