//! Answers the layers, and remembers what they have described.
//!
//! A device's number in the protocol is its index among the run's targets. Under `--as`, that
//! is the number of the wanted device.

mod builds;
mod call_log;
mod calls;
mod emulation;
mod finish;
mod gaps;
mod outcomes;
mod stand_in_gap;
mod twins;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use clcheck_profile::Profile;
use clcheck_report::{Results, Rules, RunSummary, Scope, TargetKind};
use clcheck_runner::select_devices;
use clcheck_settings::Settings;

use self::builds::{Key, WatchedProgram};
use self::call_log::CallLog;
use self::emulation::Asked;
pub(crate) use self::gaps::Gap;
pub(crate) use self::outcomes::TestResults;
use self::outcomes::{Occasion, Outcomes, Process};
use crate::Watch;
use crate::command::Ending;
use crate::places::Sources;
use crate::protocol::{Decision, DeviceName, Origin, ProgramId, Reply, Request};
use crate::stage::{self, Drivers, Stage};

/// All the runs of one command.
pub(crate) struct Session<'a> {
    watch: &'a Watch,
    drivers: &'a Drivers<'a>,
    sources: Sources,
    /// The targets, and what is known so far beside the programs and the calls.
    results: Results,
    programs: Vec<WatchedProgram>,
    known: HashMap<Key, ProgramId>,
    /// How many programs have each name.
    names: HashMap<String, usize>,
    calls: CallLog,
    twins: Vec<twins::GivenTwin>,
    outcomes: Outcomes,
    run: Run,
    ended: Vec<EndedRun>,
}

/// The run that is under way.
#[derive(Default)]
struct Run {
    stage: Stage,
    coverage: Coverage,
    tests: TestResults,
    /// Whether the command has ended, so that requests come from processes that it left.
    is_late: bool,
    /// Under `--stop-after`, the launches of the processes that have ended.
    launches: u64,
    has_launched_enough: bool,
    targets: BTreeSet<usize>,
    asked: Asked,
    /// For each program and target, whether the driver has finished building it.
    builds: BTreeMap<(ProgramId, usize), bool>,
    /// For each twin and process that was given it, whether the driver has ended a launch or refused.
    twins: BTreeMap<(usize, usize), bool>,
}

/// How much of a run was seen.
#[derive(Default)]
struct Coverage {
    has_layer: bool,
    has_program: bool,
    has_source: bool,
    /// Whether any search for a GPU found one, if there was a search.
    has_gpu: Option<bool>,
    /// Whether a program may count on a lockstep that the stand-in lacks.
    may_need_lockstep: bool,
    /// Whether the driver may have failed on a twin.
    has_unfinished_twin: bool,
    gaps: Vec<Gap>,
}

struct EndedRun {
    ending: Ending,
    title: Option<String>,
    summary: RunSummary,
    coverage: Coverage,
    targets: Vec<usize>,
}

impl<'a> Session<'a> {
    pub(crate) fn new(watch: &'a Watch, drivers: &'a Drivers<'a>, results: Results) -> Self {
        // Only `--as` and `--sanitize` promise a whole check.
        let requires_whole_check = watch.settings.against.is_some() || watch.sanitize;
        let rules =
            Rules { lints: watch.settings.lints.clone(), requires_whole_check, ..Rules::default() };
        Self {
            watch,
            drivers,
            sources: Sources::new(&watch.root),
            results: Results {
                root: watch.root.clone(),
                command: Some(watch.title()),
                rules,
                scope: Scope::Watched { sanitizes: watch.sanitize },
                ..results
            },
            programs: Vec::new(),
            known: HashMap::new(),
            names: HashMap::new(),
            calls: CallLog::default(),
            twins: Vec::new(),
            outcomes: Outcomes::default(),
            run: Run::default(),
            ended: Vec::new(),
        }
    }

    pub(crate) fn begin(&mut self, stage: Stage) {
        let targets = stage.emulations().iter().map(|emulation| emulation.target).collect();
        self.run = Run { stage, targets, ..Run::default() };
    }

    /// `process` is the asking process's number, which its first request sets.
    pub(crate) fn answer(&mut self, process: &mut usize, request: Request) -> Reply {
        let is_failure =
            matches!(request, Request::Refused { .. } | Request::Built { status: ..0, .. })
                || matches!(&request, Request::Violation { violation } if violation.is_refusal());
        let is_screening = matches!(request, Request::Screen { .. });
        let reply = self.reply(process, request);
        let is_refusal = matches!(&reply, Reply::Decision { decision } | Reply::Program { decision, .. }
            if decision.refusal.is_some());
        if self.run.is_late && (is_failure || (is_refusal && !is_screening)) {
            self.add_gap(Gap::LateRefusal);
        }
        reply
    }

    fn reply(&mut self, process: &mut usize, request: Request) -> Reply {
        match request {
            Request::Hello { test } => {
                self.run.coverage.has_layer = true;
                *process = self.outcomes.processes.len();
                self.outcomes.processes.push(Process {
                    run: self.ended.len(),
                    test,
                    status: None,
                    is_hindered: false,
                });
                let holds_back = self.watch.sanitize || self.run.stage.emulation().is_some();
                Reply::Setup {
                    overrides: self.run.stage.overrides(),
                    holds_back,
                    sanitizes: self.watch.sanitize,
                    launches_left: self
                        .watch
                        .stop_after
                        .map(|all| all.saturating_sub(self.run.launches)),
                }
            }
            Request::Launched { count, is_held } => {
                self.run.launches += if is_held { 0 } else { count };
                self.run.has_launched_enough |= is_held;
                Reply::Done
            }
            Request::Exit { status } => {
                self.outcomes.processes[*process].status = Some(status);
                Reply::Done
            }
            Request::Screen { call } => Reply::Decision { decision: self.screen(&call) },
            Request::Kernel { kernel } => {
                Reply::Parameters { parameters: self.parameters(&kernel) }
            }
            Request::Violation { violation } => {
                self.violation(*process, violation);
                Reply::Done
            }
            Request::Twin { kernel, device } => self.twin(*process, kernel, device as usize),
            Request::Log { twin, words, stack } => {
                self.twin_log(*process, twin, &words, &stack);
                Reply::Done
            }
            Request::Unsanitized { kernel, device, obstacle, stack } => {
                self.unsanitized(*process, &kernel, device as usize, obstacle, &stack);
                Reply::Done
            }
            Request::Risky { function, device, bytes } => {
                Reply::Decision { decision: self.risky(&function, device as usize, bytes) }
            }
            Request::NoDevice => {
                self.add_gap(Gap::DeviceMissing);
                Reply::Done
            }
            Request::Device { name, position } => {
                Reply::Id { id: self.device(&name, position as usize) as u32 }
            }
            Request::GroupLimit { kernel, device } => {
                Reply::Size { size: self.group_limit(kernel, device as usize) }
            }
            Request::GroupLimitAsked { kernel } => {
                self.run.asked.group_limits.insert(kernel);
                Reply::Decision { decision: Decision::default() }
            }
            Request::Guessed { position, query } => {
                self.run.asked.guesses.entry(position as usize).or_default().insert(query);
                Reply::Decision { decision: Decision::default() }
            }
            Request::Binary { hash, program } => {
                self.run.asked.binaries.insert(hash, program);
                Reply::Decision { decision: Decision::default() }
            }
            Request::Program { origin, options, folder, devices } => {
                self.run.coverage.has_program = true;
                self.run.coverage.has_source |=
                    matches!(origin, Origin::Source { .. } | Origin::Object { .. });
                self.program(
                    Key { origin: self.run.asked.resolve(origin), options, folder },
                    &devices,
                )
            }
            Request::Built { program, device, status, log } => {
                Reply::Decision { decision: self.built(program, device as usize, status, log) }
            }
            Request::Call { call } => Reply::Decision { decision: self.call(&call) },
            Request::Refused { function, call, status } => {
                Reply::Decision { decision: self.refused(*process, function, &call, status) }
            }
            Request::Backtrace { call_site, text } => {
                let occasion = self.occasion(*process, &text);
                self.calls.add_caller(call_site, occasion);
                Reply::Done
            }
            Request::GpuSearch { is_found } => {
                *self.run.coverage.has_gpu.get_or_insert_default() |= is_found;
                Reply::Decision { decision: Decision::default() }
            }
            Request::Unseen { what } => {
                self.add_gap(Gap::Unseen(what));
                Reply::Decision { decision: Decision::default() }
            }
        }
    }

    fn occasion(&self, process: usize, backtrace: &str) -> Occasion {
        Occasion {
            process,
            place: self.sources.frame(backtrace),
            test: self.sources.test(backtrace),
        }
    }

    pub(crate) fn note_tests(&mut self, tests: TestResults) {
        self.run.tests = tests;
    }

    /// Whether a process has made the last launch of `--stop-after`.
    pub(crate) fn has_launched_enough(&self) -> bool {
        self.run.has_launched_enough
    }

    /// Whether a process that runs a single test, as under nextest, has exited with a failure.
    pub(crate) fn has_failed_test_process(&self) -> bool {
        let mut own = self.outcomes.processes.iter().filter(|own| own.run == self.ended.len());
        own.any(|own| own.test.is_some() && own.status.is_some_and(|status| status != 0))
    }

    pub(crate) fn note_command_end(&mut self) {
        self.run.is_late = true;
    }

    pub(crate) fn add_gap(&mut self, gap: Gap) {
        if !self.run.coverage.gaps.contains(&gap) {
            self.run.coverage.gaps.push(gap);
        }
    }

    fn device(&mut self, name: &DeviceName, position: usize) -> usize {
        if let Some(emulation) = self.run.stage.emulations().get(position) {
            return emulation.target;
        }
        let targets = &self.results.targets;
        let known = targets.iter().position(|target| stage::name_of(&target.profile) == *name);
        let index = known.unwrap_or(targets.len());
        if known.is_none() {
            let (listed, profile) = self.describe(name);
            self.results.add_target(profile, TargetKind::Device(listed));
        }
        self.run.targets.insert(index);
        index
    }

    /// A device's index in the listing and its profile. One that the application found in its own
    /// way is known only by name, so its driver's answers decide everything.
    fn describe(&mut self, name: &DeviceName) -> (usize, Profile) {
        let listing = &self.drivers.live().listing;
        let settings = Settings { devices: None, ..self.watch.settings.clone() };
        let mut listed =
            select_devices(&settings, Some(listing), &mut Results::default()).into_iter();
        listed.find(|(_, profile)| stage::name_of(profile) == *name).unwrap_or_else(|| {
            self.add_gap(Gap::UnlistedDevice(name.device.clone()));
            let mut profile = Profile::default();
            (profile.name, profile.platform) = (name.device.clone(), Some(name.platform.clone()));
            profile.id = profile.default_id();
            (listing.devices.len() + self.results.targets.len(), profile)
        })
    }
}
