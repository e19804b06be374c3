//! The programs that an application builds.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clcheck_device::error_name;
use clcheck_device::log::{self, Build};
use clcheck_device::workers::BuildReply;
use clcheck_frontend::Limit;
use clcheck_judge::{Checker, Finding, Level, Objection, Reason, Weight};
use clcheck_program::{Code, Unit};
use clcheck_runner::Observed;
use clcheck_text::{Place, Site, SourceFile, SourceText, files, words};

use super::Session;
use super::remarks::Fate;
use crate::capture::names::{self, Name};
use crate::capture::{Capture, includes};
use crate::protocol::{Decision, DeviceId, Origin, ProgramId, Reply};
use crate::sanitizer;
use crate::stage::Pretence;

const COMPILER_NOT_AVAILABLE: i32 = -3;
const BUILD_PROGRAM_FAILURE: i32 = -11;
const COMPILE_PROGRAM_FAILURE: i32 = -15;
const INVALID_BUILD_OPTIONS: i32 = -43;
const INVALID_COMPILER_OPTIONS: i32 = -66;

/// How many lines of a driver's log a finding quotes.
const MOST_LOG_LINES: usize = 5;

/// What makes two programs the same.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub(super) origin: Origin,
    pub(super) options: String,
    pub(super) folder: String,
}

pub(super) struct Program {
    pub(super) form: Form,
    /// For the places that build it.
    pub(super) ticket: u32,
}

pub(super) enum Form {
    Text(Box<Text>),
    Linked(Vec<ProgramId>),
    /// What it was made from, which cannot be read.
    Opaque(String),
}

pub(super) struct Text {
    pub(super) capture: Capture,
    pub(super) observed: Observed,
    /// For each wanted device, whether its stand-in lacks something that the program uses.
    has_gap: HashMap<usize, bool>,
}

impl Text {
    /// Whether the headers on disk are still as they were when it was analysed.
    fn is_current(&self) -> bool {
        let is_unchanged = |header: &SourceText| {
            let file = header.place(0..0).map(|place| files::read(Path::new(place.file().path())));
            file.is_none_or(|file| file.is_ok_and(|file| file.text() == header.as_str()))
        };
        let mut headers = self.observed.judgements().flat_map(|(_, own)| &own.outline.headers);
        headers.all(|header| is_unchanged(header))
            && includes::are_unchanged(self.observed.unit())
            && self.observed.findings().all(|finding| finding.code != Code::MissingInclude)
    }

    /// Whether a finding can point only at the call, or at text that the user did not write.
    pub(super) fn needs_caller(&self, finding: &Finding) -> bool {
        let is_written = |place: &Place| place.file().is_on_disk() && !self.capture.holds(place);
        !finding.site.place.as_ref().is_some_and(is_written)
    }
}

impl Session<'_> {
    pub(super) fn program(&mut self, key: Key, devices: &[DeviceId]) -> Reply {
        let mut options = key.options.clone();
        if matches!(key.origin, Origin::Source { .. } | Origin::Object { .. }) {
            if let Some(pretence) = self.run.stage.pretence() {
                options = pretence.stand_in.options(&options);
            }
            if self.watch.sanitize {
                options = sanitizer::options(&options);
            }
        }
        let id = self.identify(key, devices);
        let (mut decision, mut log) = (Decision::default(), String::new());
        for target in words::distinct(devices.iter().map(|&device| device as usize)) {
            (decision, log) = self.judge_build(id, target);
            if decision.refusal.is_none() {
                self.run.builds.entry((id, target)).or_default();
            }
        }
        Reply::Program { id, options, decision, log }
    }

    fn identify(&mut self, key: Key, devices: &[DeviceId]) -> ProgramId {
        if let Some(&id) = self.known.get(&key)
            && self.text(id).is_none_or(Text::is_current)
        {
            return id;
        }
        let form = match &key.origin {
            Origin::Source { text } => self.read(&key, text, None, devices),
            Origin::Object { text, headers } => self.read(&key, text, Some(headers), devices),
            Origin::Linked { parts } => Form::Linked(parts.clone()),
            Origin::Opaque { what } => Form::Opaque(what.clone()),
        };
        let id = self.programs.len() as ProgramId;
        self.programs.push(Program { form, ticket: self.remarks.new_ticket() });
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
    ) -> Form {
        let name = self.name(text, &key.options);
        let given = (text, headers.unwrap_or_default());
        let capture = Capture::new(name, given, &key.options, (self.watch, &self.sources));
        let mut unit = capture.unit(&self.sources, &key.folder, headers.is_some());
        includes::keep(&mut unit, &self.watch.captured, |unit| self.headers_read(unit, devices));
        let observed = Observed::new(unit);
        Form::Text(Box::new(Text { capture, observed, has_gap: HashMap::new() }))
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
        let mut observed = Observed::new(unit.clone());
        for target in devices.iter().map(|&device| device as usize) {
            let device = &self.report.targets[target];
            observed.judge((target, device), Some(self.drivers.live()), &self.watch.settings);
        }
        let headers = observed.judgements().flat_map(|(_, own)| &own.outline.headers);
        headers.filter_map(|header| Some(header.place(0..0)?.file().path().into())).collect()
    }

    pub(super) fn text(&self, id: ProgramId) -> Option<&Text> {
        match &self.programs.get(id as usize)?.form {
            Form::Text(text) => Some(text),
            _ => None,
        }
    }

    /// What to do about a build on one target, and the log if it is refused.
    fn judge_build(&mut self, id: ProgramId, target: usize) -> (Decision, String) {
        let Program { form, ticket } = &mut self.programs[id as usize];
        let text = match form {
            Form::Text(text) => text,
            Form::Linked(_) => return Default::default(),
            Form::Opaque(what) => {
                let message = format!("a program made from {what} was not checked");
                let finding = Finding::new(Code::NotAnalysed, Level::Warning, message).note(
                    "clcheck sees only source, so it checks neither its code nor its arguments",
                );
                let ticket = self.remarks.add(finding, target, Fate::Unchecked);
                return (Decision { refusal: None, ticket }, String::new());
            }
        };
        let (device, settings) = (&self.report.targets[target], &self.watch.settings);
        let is_part = text.observed.unit().declaration.is_part;
        let judgement = text.observed.judge((target, device), Some(self.drivers.live()), settings);
        let pretence = self.run.stage.pretence();
        let causes =
            judgement.objections.iter().filter(|own| pretence.is_some() && stops_build(own));
        let causes: Vec<&Objection> = causes.collect();
        let refusal = causes.first().map(|cause| status_for(cause, is_part));
        let log = causes.iter().map(|cause| log_line(cause, &device.title())).collect();

        let mut needs_caller = text.observed.findings().any(|finding| text.needs_caller(finding));
        if let Some(pretence) = pretence
            && refusal.is_none()
            && !text.has_gap.contains_key(&target)
        {
            let unit = text.observed.unit();
            let mut lacks =
                Checker::new(unit, &settings.lints).lacks_of(&pretence.real, &device.profile);
            lacks.retain(|(capability, _)| !pretence.stand_in.makes_up_for(capability));
            text.has_gap.insert(target, !lacks.is_empty());
            for (capability, site) in lacks {
                let finding =
                    pretence.gap(&format!("lacks {capability}")).at(site).about(capability);
                needs_caller |= text.needs_caller(&finding);
                self.remarks.add_with(finding.of(unit), (target, Fate::Hindered), Some(*ticket));
            }
        }
        (Decision { refusal, ticket: needs_caller.then_some(*ticket) }, log)
    }

    pub(super) fn built(
        &mut self,
        id: ProgramId,
        target: usize,
        status: i32,
        log: String,
    ) -> Decision {
        self.run.builds.insert((id, target), true);
        let Program { form, ticket } = &mut self.programs[id as usize];
        let decision = Decision { refusal: None, ticket: (status != 0).then_some(*ticket) };
        let (finding, fate) = match (form, self.run.stage.pretence()) {
            (Form::Text(text), None) => {
                let reply = match status {
                    0 => BuildReply::Built(Vec::new()),
                    _ => BuildReply::Refused { error: error_name(status), log },
                };
                text.observed.answer(target, Ok(reply));
                return decision;
            }
            _ if status == 0 => return decision,
            (Form::Text(text), _) if text.has_gap.get(&target) == Some(&true) => return decision,
            (Form::Text(text), Some(pretence)) => {
                let finding =
                    pretence.gap("does not build it").at(first_error(text, pretence, &log));
                (quoting(finding, status, &log).of(text.observed.unit()), Fate::Hindered)
            }
            (Form::Opaque(_), Some(_)) => return decision,
            (form, _) => {
                let verb = if matches!(form, Form::Linked(_)) { "link" } else { "build" };
                let message = format!("the program does not {verb}");
                let finding = Finding::new(Code::BuildFailed, Level::Error, message);
                (quoting(finding, status, &log), Fate::Refused)
            }
        };
        self.remarks.add_with(finding, (target, fate), decision.ticket);
        decision
    }
}

/// Whether a device would refuse the build. The limits that depend on a launch are enforced there,
/// since an application may build kernels that it never launches on such a device.
fn stops_build(objection: &Objection) -> bool {
    use Limit::{LocalMemory, WorkGroupSize, WorkItemsX, WorkItemsY, WorkItemsZ};
    let waits_for_launch = matches!(
        objection.reason,
        Reason::Limit(LocalMemory | WorkGroupSize | WorkItemsX | WorkItemsY | WorkItemsZ)
    );
    (Weight::Breaks..=Weight::Excludes).contains(&objection.weight) && !waits_for_launch
}

fn status_for(cause: &Objection, is_part: bool) -> i32 {
    let capability = cause.finding.capability.as_deref();
    let is_option =
        cause.finding.code == Code::BuildOption || capability == Some("cl_nv_compiler_options");
    match (is_option, is_part) {
        _ if capability == Some("CL_DEVICE_COMPILER_AVAILABLE") => COMPILER_NOT_AVAILABLE,
        (true, false) => INVALID_BUILD_OPTIONS,
        (true, true) => INVALID_COMPILER_OPTIONS,
        (false, false) => BUILD_PROGRAM_FAILURE,
        (false, true) => COMPILE_PROGRAM_FAILURE,
    }
}

fn log_line(cause: &Objection, device: &str) -> String {
    let place = cause.finding.site.place.as_ref().map(|place| format!("{place}: "));
    format!("{}error: {}\n", place.unwrap_or_default(), cause.sentence(device))
}

/// Where the stand-in's log puts its first error.
fn first_error(text: &Text, pretence: &Pretence, log: &str) -> Site {
    let honours_line = log::honours_line(&pretence.real);
    let prelude = if honours_line { String::new() } else { pretence.stand_in.mask().prelude };
    let mut source = SourceText::of_file(&SourceFile::in_memory("prelude", prelude));
    source.append(&text.observed.unit().source);
    let mut outlines = text.observed.judgements().filter(|(target, _)| *target == pretence.target);
    let errors = outlines.next().map(|(_, judgement)| {
        log::errors(log, Build { source: &source, outline: &judgement.outline, honours_line })
    });
    Site::at(errors.into_iter().flatten().find_map(|error| error.place))
}

/// Adds the start of a driver's log, and its error code.
fn quoting(finding: Finding, status: i32, log: &str) -> Finding {
    let lines = log.lines().map(str::trim).filter(|line| !line.is_empty()).take(MOST_LOG_LINES);
    let notes = lines.map(|line| format!("its log: {}", words::shorten(line, 300)));
    notes.fold(finding, Finding::note).note(format!("the driver gave {}", error_name(status)))
}
