//! The programs that an application builds.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clcheck_device::error_name;
use clcheck_device::log::{self, Build};
use clcheck_device::workers::BuildReply;
use clcheck_frontend::Limit;
use clcheck_judge::Checker;
use clcheck_opencl::*;
use clcheck_program::{Code, Unit};
use clcheck_report::{Context, Evidence, Impact, Kind, Problem, Reason, Words, format};
use clcheck_runner::Analysed;
use clcheck_text::{Site, SourceFile, SourceText, files, words};

use super::Session;
use super::stand_in_gap::Lack;
use crate::capture::names::{self, Name};
use crate::capture::{Capture, includes};
use crate::protocol::{Decision, DeviceId, Origin, Overrides, ProgramId, Reply};
use crate::stage::Emulation;

/// How many lines of a driver's log a finding quotes.
const MOST_LOG_LINES: usize = 5;

/// What makes two programs the same.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub(super) origin: Origin,
    pub(super) options: String,
    pub(super) folder: String,
}

pub(super) struct WatchedProgram {
    pub(super) contents: Contents,
    /// For the places that build it.
    pub(super) call_site: u32,
}

pub(super) enum Contents {
    Source(Box<Source>),
    Linked(Vec<ProgramId>),
    /// What it was made from, which cannot be read.
    Opaque(String),
}

pub(super) struct Source {
    pub(super) capture: Capture,
    pub(super) analysed: Analysed,
    /// For each wanted device, whether its stand-in lacks something that the program uses.
    has_gap: HashMap<usize, bool>,
}

impl Source {
    /// Whether the headers on disk are still as they were when it was analysed.
    fn is_current(&self) -> bool {
        let is_unchanged = |header: &SourceText| {
            let file = header.place(0..0).map(|place| files::read(Path::new(place.file().path())));
            file.is_none_or(|file| file.is_ok_and(|file| file.text() == header.as_str()))
        };
        let mut headers = self.analysed.judgements().flat_map(|(_, own)| &own.outline.headers);
        headers.all(|header| is_unchanged(header))
            && includes::are_unchanged(&self.analysed.unit)
            && self.problems().all(|problem| problem.code() != Code::MissingInclude)
    }

    /// All that the analysis has found so far.
    fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.analysed
            .judgements()
            .flat_map(|(_, own)| &own.problems)
            .chain(&self.analysed.needs.problems)
    }
}

/// The problem of a program that has no source of its own.
#[derive(Debug)]
enum WithoutSource {
    /// It was made from this, which cannot be read.
    Unread(String),
    /// The driver refused to `link` or to `build` it, with this status and log.
    Refused(&'static str, i32, String),
}

impl Kind for WithoutSource {
    fn class(&self) -> (Code, Impact) {
        match self {
            Self::Unread(_) => (Code::NotAnalysed, Impact::Unknown),
            Self::Refused(..) => (Code::BuildFailed, Impact::Breaks),
        }
    }

    fn words(&self, _: &Context) -> Words {
        match self {
            Self::Unread(what) => Words::new(format!("a program made from {what} was not checked"))
                .note("clcheck sees only source, so it checks neither its code nor its arguments"),
            Self::Refused(verb, status, log) => {
                Words::new(format!("the program does not {verb}")).notes(log_notes(*status, log))
            }
        }
    }
}

impl Session<'_> {
    pub(super) fn program(&mut self, key: Key, devices: &[DeviceId]) -> Reply {
        let mut options = key.options.clone();
        let id = self.identify(key, devices);
        let (mut decision, mut log) = (Decision::default(), String::new());
        for target in words::distinct(devices.iter().map(|&device| device as usize)) {
            let judged = self.judge_build(id, target);
            if decision.refusal.is_none() {
                decision =
                    Decision { call_site: judged.0.call_site.or(decision.call_site), ..judged.0 };
                log = judged.1;
            }
        }
        options = self.stand_in_options(id, &options, devices).unwrap_or(options);
        for target in devices.iter().map(|&device| device as usize) {
            if decision.refusal.is_none() {
                self.run.builds.entry((id, target)).or_default();
            }
        }
        Reply::Program { id, options, decision, log }
    }

    fn identify(&mut self, key: Key, devices: &[DeviceId]) -> ProgramId {
        if let Some(&id) = self.known.get(&key)
            && self.text(id).is_none_or(Source::is_current)
        {
            return id;
        }
        let contents = match &key.origin {
            Origin::Source { text } => self.read(&key, text, None, devices),
            Origin::Object { text, headers } => self.read(&key, text, Some(headers), devices),
            Origin::Linked { parts } => Contents::Linked(parts.clone()),
            Origin::Binary { .. } => Contents::Opaque("a binary".into()),
            Origin::Opaque { what } => Contents::Opaque(what.clone()),
        };
        let id = self.programs.len() as ProgramId;
        self.programs.push(WatchedProgram { contents, call_site: self.calls.new_call_site() });
        self.known.insert(key, id);
        id
    }

    /// Only a part that is linked later has a list of headers.
    fn read(
        &mut self,
        key: &Key,
        text: &str,
        headers: Option<&[(String, String)]>,
        devices: &[DeviceId],
    ) -> Contents {
        let name = self.name(text, &key.options);
        let given = (text, headers.unwrap_or_default());
        let capture = Capture::new(name, given, &key.options, (self.watch, &self.sources));
        let mut unit = capture.unit(&self.sources, &key.folder, headers.is_some());
        includes::keep(&mut unit, &self.watch.captured, |unit| self.headers_read(unit, devices));
        let analysed = Analysed::new(unit);
        Contents::Source(Box::new(Source { capture, analysed, has_gap: HashMap::new() }))
    }

    /// Programs that start with the same kernel are told apart by a macro that the first lacks.
    fn name(&mut self, text: &str, options: &str) -> Name {
        let kernel = names::first_kernel(text);
        let number = *self.names.entry(kernel.into()).and_modify(|count| *count += 1).or_insert(1);
        let mut name = Name::new(kernel, number, None);
        let mut earlier = (0..self.programs.len()).filter_map(|id| self.text(id as ProgramId));
        if number > 1
            && let Some(first) = earlier.find(|own| own.capture.name == kernel)
        {
            let details = names::differences([text, options], first.capture.texts());
            let mut telling = details.map(|detail| Name::new(kernel, number, Some(detail)));
            name = telling.find(|own| !self.names.contains_key(&own.shown)).unwrap_or(name);
        }
        self.names.entry(name.shown.clone()).or_insert(1);
        name
    }

    /// The paths of the headers that a unit includes on these devices.
    fn headers_read(&self, unit: &Unit, devices: &[DeviceId]) -> Vec<PathBuf> {
        let mut analysed = Analysed::new(unit.clone());
        for target in devices.iter().map(|&device| device as usize) {
            let device = &self.results.targets[target];
            analysed.judge(target, device, self.drivers.live(), &self.watch.settings);
        }
        let headers = analysed.judgements().flat_map(|(_, own)| &own.outline.headers);
        headers.filter_map(|header| Some(header.place(0..0)?.file().path().into())).collect()
    }

    pub(super) fn text(&self, id: ProgramId) -> Option<&Source> {
        match &self.programs.get(id as usize)?.contents {
            Contents::Source(text) => Some(text),
            _ => None,
        }
    }

    /// What to do about a build on one target, and the log if it is refused.
    fn judge_build(&mut self, id: ProgramId, target: usize) -> (Decision, String) {
        let WatchedProgram { contents, call_site } = &mut self.programs[id as usize];
        let text = match contents {
            Contents::Source(text) => text,
            Contents::Linked(_) => return Default::default(),
            Contents::Opaque(what) => {
                let call_site = self
                    .calls
                    .add(Problem::from(WithoutSource::Unread(what.clone())).on(target), None);
                return (Decision { refusal: None, call_site }, String::new());
            }
        };
        let (device, settings) = (&self.results.targets[target], &self.watch.settings);
        let is_part = text.analysed.unit.declaration.is_part;
        let judgement = text.analysed.judge(target, device, self.drivers.live(), settings);
        let (emulation, rules) = (self.run.stage.emulation_of(target), &self.results.rules);
        let stops_build =
            |own: &&Problem| emulation.is_some() && stops_build(own, rules.impact(own));
        let causes: Vec<&Problem> = judgement.problems.iter().filter(stops_build).collect();
        let refusal = causes.first().map(|cause| status_for(cause, is_part));
        let log = causes.iter().map(|cause| log_line(cause, &device.title())).collect();

        let mut wants_caller = text.problems().next().is_some();
        if let Some(emulation) = emulation
            && refusal.is_none()
            && !text.has_gap.contains_key(&target)
        {
            let unit = &text.analysed.unit;
            let mut lacks =
                Checker::new(unit, &settings.lints).lacks_of(&emulation.real, &device.profile);
            lacks.retain(|(capability, _)| !emulation.stand_in.makes_up_for(capability));
            text.has_gap.insert(target, !lacks.is_empty());
            for (capability, site) in lacks {
                let problem = emulation.gap(Lack::Capability(capability), site).of(unit);
                wants_caller = true;
                self.calls.add(problem, Some(*call_site));
            }
        }
        (Decision { refusal, call_site: wants_caller.then_some(*call_site) }, log)
    }

    pub(super) fn built(
        &mut self,
        id: ProgramId,
        target: usize,
        status: i32,
        log: String,
    ) -> Decision {
        self.run.builds.insert((id, target), true);
        let WatchedProgram { contents, call_site } = &mut self.programs[id as usize];
        let decision = Decision { refusal: None, call_site: (status != 0).then_some(*call_site) };
        let problem = match (contents, self.run.stage.emulation_of(target)) {
            (Contents::Source(text), None) => {
                let reply = match status {
                    0 => BuildReply::Built(Vec::new()),
                    _ => BuildReply::Refused { error: error_name(status), log },
                };
                text.analysed.answer(target, Ok(reply));
                return decision;
            }
            _ if status == 0 => return decision,
            (Contents::Source(text), _) if text.has_gap.get(&target) == Some(&true) => {
                return decision;
            }
            (Contents::Source(text), Some(emulation)) => {
                let site = first_error(text, emulation, self.run.stage.overrides(), &log);
                emulation.gap(Lack::Build(status, log), site).of(&text.analysed.unit)
            }
            (Contents::Opaque(_), Some(_)) => return decision,
            (contents, _) => {
                let verb = if matches!(contents, Contents::Linked(_)) { "link" } else { "build" };
                Problem::from(WithoutSource::Refused(verb, status, log))
                    .with(Evidence::Refused)
                    .on(target)
            }
        };
        self.calls.add(problem, decision.call_site);
        decision
    }
}

/// Whether a device would refuse the build. The limits that depend on a launch are enforced there,
/// since an application may build kernels that it never launches on such a device.
fn stops_build(problem: &Problem, impact: Impact) -> bool {
    use Limit::{LocalMemory, WorkGroupSize, WorkItemsX, WorkItemsY, WorkItemsZ};
    let waits_for_launch = matches!(
        problem.kind.reason(),
        Reason::Limit(LocalMemory | WorkGroupSize | WorkItemsX | WorkItemsY | WorkItemsZ)
    );
    (Impact::Breaks..=Impact::Excludes).contains(&impact) && !waits_for_launch
}

fn status_for(cause: &Problem, is_part: bool) -> i32 {
    let capability = cause.kind.capability();
    let is_option =
        cause.code() == Code::BuildOption || capability == Some("cl_nv_compiler_options");
    match (is_option, is_part) {
        _ if capability == Some("CL_DEVICE_COMPILER_AVAILABLE") => CL_COMPILER_NOT_AVAILABLE,
        (true, false) => CL_INVALID_BUILD_OPTIONS,
        (true, true) => CL_INVALID_COMPILER_OPTIONS,
        (false, false) => CL_BUILD_PROGRAM_FAILURE,
        (false, true) => CL_COMPILE_PROGRAM_FAILURE,
    }
}

fn log_line(cause: &Problem, device: &str) -> String {
    let place = cause.site.place.as_ref().map(|place| format!("{place}: "));
    format!("{}error: {}\n", place.unwrap_or_default(), format::sentence(cause, device))
}

/// Where the stand-in's log puts its first error.
fn first_error(
    text: &Source,
    emulation: &Emulation,
    overrides: Option<Overrides>,
    log: &str,
) -> Site {
    let honours_line = log::honours_line(&emulation.real);
    let prelude = overrides.filter(|_| !honours_line).map(|own| own.prelude).unwrap_or_default();
    let mut source = SourceText::of_file(&SourceFile::in_memory("prelude", prelude));
    source.append(&text.analysed.unit.source);
    let mut outlines = text.analysed.judgements().filter(|(target, _)| *target == emulation.target);
    let errors = outlines.next().map(|(_, judgement)| {
        log::errors(log, Build { source: &source, outline: &judgement.outline, honours_line })
    });
    Site::at(errors.into_iter().flatten().find_map(|error| error.place))
}

/// The start of a driver's log, and its error code.
pub(super) fn log_notes(status: i32, log: &str) -> impl Iterator<Item = String> {
    let lines = log.lines().map(str::trim).filter(|line| !line.is_empty()).take(MOST_LOG_LINES);
    let notes = lines.map(|line| format!("its log: {}", words::shorten(line, 300)));
    notes.chain([format!("the driver gave {}", error_name(status))])
}
