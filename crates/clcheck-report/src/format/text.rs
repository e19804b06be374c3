//! The words of a finding: its kind's own, with the targets and the other programs that have it.

use std::path::Path;
use std::sync::Arc;

use clcheck_program::{Code, Unit};
use clcheck_text::{Fix, Home, Place, Site, words};

use crate::report::{Caveat, Levelled, Occurrence};
use crate::words::Naming;
use crate::{Caller, Context, Evidence, Finding, Impact, Level, Problem, Report, Target, Words};

/// How many of the other programs, and of the other sentences, the notes spell out.
const MOST_NAMED: usize = 3;

/// A finding as every format shows it.
#[derive(Clone, Debug)]
pub struct Text<'a> {
    /// What it is about.
    pub code: Code,
    /// How serious it is.
    pub level: Level,
    /// One sentence.
    pub message: String,
    /// Where.
    pub site: Site,
    /// What to write under the token.
    pub label: String,
    /// Further facts.
    pub notes: Vec<String>,
    /// What to do.
    pub help: Option<String>,
    /// The edits that cure it.
    pub fixes: Vec<Fix>,
    /// The extensions, features or limits that it is about.
    pub capabilities: Vec<&'a str>,
    /// The targets that it holds for; none if it holds for any.
    pub targets: Vec<&'a Target>,
    /// The units that have it.
    pub units: Vec<&'a Unit>,
    /// The tests that met it, those that failed first.
    pub tests: Vec<&'a str>,
}

/// A problem's own words, for a device that is not among a report's targets.
pub fn words_of(problem: &Problem, device: &str) -> Words {
    let context =
        Context { unit: problem.unit.as_ref(), device, naming: Naming::Unit, root: Path::new("") };
    problem.kind.words(&context)
}

/// The problem of a build in one sentence that names the device.
pub fn sentence(problem: &Problem, device: &str) -> String {
    match (problem.code(), words_of(problem, device)) {
        (Code::MissingCapability, Words { message, .. }) => {
            format!("{message}, which {device} lacks")
        }
        (_, Words { message, detail: Some(detail), .. }) => {
            format!("{message}, but {device} {detail}")
        }
        (_, Words { message, .. }) => format!("{message}, on {device}"),
    }
}

/// The notices of a report, and the one on what was left undecided.
pub fn notices(report: &Report) -> Vec<String> {
    let mut notices: Vec<String> = report.notices.iter().map(ToString::to_string).collect();
    if !report.undecided.is_empty() {
        let names = words::list(report.undecided.iter().map(|name| format!("`{name}`")), "and");
        let has_profile = report.targets.iter().any(|target| !target.is_live());
        let target = if has_profile { "a named profile" } else { "the required device" };
        notices.push(format!(
            "could not decide whether {target} supports {names}; to accept that, allow `not-analysed`"
        ));
    }
    notices
}

/// `1 error, 2 warnings`.
pub fn tally(report: &Report) -> String {
    let count = |level| report.findings.iter().filter(|finding| finding.level == level).count();
    let errors = words::count(count(Level::Error), "error");
    format!("{errors}, {}", words::count(count(Level::Warning), "warning"))
}

impl<'a> Text<'a> {
    /// The texts of all of a report's findings.
    pub fn all(report: &'a Report) -> impl Iterator<Item = Self> {
        report.findings.iter().map(move |finding| Self::of(finding, report))
    }

    /// Words a finding of a report.
    pub fn of(finding: &'a Finding, report: &'a Report) -> Self {
        let (lead, first) = (&finding.occurrences[0], finding.first());
        let mut units: Vec<&Unit> =
            finding.occurrences.iter().flat_map(|own| &own.first().unit).collect();
        let mut seen = std::collections::HashSet::new();
        units.retain(|unit| {
            seen.insert((Arc::as_ptr(&unit.declaration), unit.instance, unit.variant))
        });
        // What a program has as it is declared, it has with its switches too.
        let has_switches = |unit: &&Unit| unit.declaration.switches.is_some();
        if !units.iter().all(has_switches) {
            units.retain(|unit| !has_switches(unit));
        }
        let is_sibling = |unit: &&Unit| Arc::ptr_eq(&unit.declaration, &units[0].declaration);
        let siblings = units.iter().copied().filter(is_sibling).count();
        let has_every_sibling = siblings > 1 && units[0].declaration.unit_count() == siblings;
        let writer = Writer {
            report,
            naming: if has_every_sibling { Naming::Program } else { Naming::Unit },
        };

        // The others that read the same only add their targets.
        let (alike, unlike): (Vec<_>, Vec<_>) =
            finding.occurrences.iter().partition(|own| own.sentence == lead.sentence);
        let mut words = writer.word(&alike);
        // One place can fail in several ways, such as a template's call with each type.
        let mut sentences = vec![&lead.sentence];
        for &other in &unlike {
            if sentences.len() <= MOST_NAMED && !sentences.contains(&&other.sentence) {
                sentences.push(&other.sentence);
                let message = Writer { naming: Naming::Unit, ..writer }.word(&[other]).message;
                words.notes.push(format!("also here: {message}"));
            }
        }
        let switches = units.first().and_then(|unit| unit.declaration.switches.as_ref());
        words.notes.extend(switches.map(|options| format!("with `{options}`")));
        let others = units.iter().skip(1).filter(|unit| !(has_every_sibling && is_sibling(unit)));
        words.notes.extend(other_programs(others.map(|unit| unit.title()).collect()));

        let mut targets: Vec<usize> = Vec::new();
        if affected(lead).next().is_some() {
            let all = finding.occurrences.iter().flat_map(affected);
            targets = words::distinct(all.flat_map(|own| &own.problem.targets).copied());
        }
        let mut tests: Vec<_> = finding.problems().flat_map(|own| &own.tests).collect();
        tests.sort_by_key(|test| !test.has_failed);
        let tests = words::distinct(tests.into_iter().filter_map(|test| test.name.as_deref()));
        if !tests.is_empty() {
            let names: Vec<_> = tests.iter().map(|name| format!("`{name}`")).collect();
            let noun = if tests.len() == 1 { "test" } else { "tests" };
            words.notes.push(format!("in the {noun} {}", words::first(&names, MOST_NAMED, "and")));
        }
        let (mut site, label) = site_of(first, words.label);
        // Other targets and programs may have the cause at further places of the user's files.
        let others = finding
            .problems()
            .skip(1)
            .flat_map(|own| own.place().into_iter().chain(&own.site.repeats));
        let others = others.filter(|place| place.file().home() == Home::Disk).cloned();
        let own = std::mem::take(&mut site.repeats);
        site.set_repeats(own.into_iter().chain(others));
        Self {
            code: first.code(),
            level: finding.level,
            message: words.message,
            site,
            label,
            notes: words.notes,
            help: words.help,
            fixes: finding.fixes(),
            capabilities: first.kind.capabilities(),
            targets: targets.into_iter().map(|target| &report.targets[target]).collect(),
            units,
            tests,
        }
    }

    /// The variant or instance that has it, unless several of one program do.
    pub fn variant(&self) -> Option<String> {
        let (first, rest) = self.units.split_first()?;
        let has_sibling =
            rest.iter().any(|unit| Arc::ptr_eq(&unit.declaration, &first.declaration));
        first.variant_name().filter(|_| !has_sibling)
    }

    /// All in one line, for a build script.
    pub fn line(&self, root: &Path) -> String {
        let place = self.site.place.as_ref().map(|place| place.shown_from(root) + ": ");
        let others = self.notes.iter().filter(|note| note.starts_with(ALSO_IN));
        let rest: String = others.chain(&self.help).map(|part| format!("; {part}")).collect();
        format!("{}{}: {}{rest}", place.unwrap_or_default(), self.code, self.message)
    }
}

const ALSO_IN: &str = "also in";

fn other_programs(titles: Vec<String>) -> Option<String> {
    let mut names: Vec<_> =
        titles.iter().take(MOST_NAMED).map(|name| format!("`{name}`")).collect();
    if titles.len() > MOST_NAMED {
        names.push("more".into());
    }
    let count = words::count(titles.len(), "other program");
    (!titles.is_empty()).then(|| format!("{ALSO_IN} {count}: {}", words::list(names, "and")))
}

/// The problems of an occurrence that a finding speaks of. A lint that is an error on some targets
/// speaks only of those.
fn relevant(occurrence: &Occurrence) -> impl Iterator<Item = &Levelled> + Clone {
    let (level, is_lint) = (occurrence.level(), occurrence.first().code().is_lint());
    occurrence.problems.iter().filter(move |own| !is_lint || own.level == level)
}

/// Those of them whose targets are worth naming. A warning that holds for any target names none.
fn affected(occurrence: &Occurrence) -> impl Iterator<Item = &Levelled> {
    let on_targets = relevant(occurrence).filter(|own| !own.problem.targets.is_empty());
    let decides =
        |own: &Levelled| own.level == Level::Error || own.problem.impact() == Impact::Unknown;
    let names_targets = !occurrence.first().targets.is_empty() || on_targets.clone().any(decides);
    on_targets.filter(move |_| names_targets)
}

#[derive(Clone, Copy)]
struct Writer<'a> {
    report: &'a Report,
    naming: Naming,
}

/// A target that a sentence names.
struct Named<'a> {
    target: &'a Target,
    /// What to say after its name: `has 32768`.
    detail: Option<String>,
    /// Whether a note already names it.
    has_note: bool,
}

impl<'a> Writer<'a> {
    fn target(&self, problem: &Problem) -> Option<&'a Target> {
        problem.targets.first().map(|&target| &self.report.targets[target])
    }

    /// A problem's own words, with those for its evidence.
    fn words(&self, problem: &Problem, is_build: bool) -> Words {
        let (target, unit) = (self.target(problem), problem.unit.as_ref());
        let device = &target.map(Target::title).unwrap_or_default();
        let mut words = problem.kind.words(&Context {
            unit,
            device,
            naming: self.naming,
            root: &self.report.root,
        });
        match &problem.evidence {
            Evidence::Avoidable { depends_on, requirement } => {
                let note = |name| format!("it depends on {name}, so some devices avoid it");
                words.notes.extend(depends_on.as_ref().map(note));
                let help = |name| {
                    format!("if the program is meant only for those devices, require `{name}`")
                };
                words.help = requirement.as_ref().map(help).or(words.help);
            }
            Evidence::KnownDriver(fact, _) => {
                let (id, source) =
                    (target.map_or("", Target::id), fact.source.map(|own| format!(" ({own})")));
                words.target_notes.push(format!(
                    "{id} {}{}",
                    fact.what,
                    source.unwrap_or_default()
                ));
                words.help = fact.advice.map(str::to_owned).or(words.help);
            }
            Evidence::Tolerated if is_build => {
                words.target_notes.push(format!("{device} builds it all the same"))
            }
            _ => {}
        }
        words.target_notes.extend(problem.quotes.iter().map(|quote| format!("{device}: {quote}")));
        words
    }

    /// The words for occurrences that read the same. `occurrences` is not empty.
    fn word(&self, occurrences: &[&Occurrence]) -> Words {
        let (lead, first) = (occurrences[0], occurrences[0].first());
        let is_build = lead.live_targets.is_some();
        let mut words = self.words(first, is_build);
        let (mut notes, mut named) = (std::mem::take(&mut words.target_notes), Vec::<Named>::new());
        for occurrence in occurrences.iter().filter(|_| is_build) {
            for own in relevant(occurrence).filter(|own| !own.problem.targets.is_empty()) {
                let Words { target_notes, target_help, .. } = self.words(&own.problem, is_build);
                notes.extend(target_notes);
                words.help = target_help.or(words.help);
            }
            for own in affected(occurrence) {
                let Some(target) = self.target(&own.problem) else { continue };
                let Words { detail, target_notes, .. } = self.words(&own.problem, is_build);
                match named.iter_mut().find(|known| known.target.id() == target.id()) {
                    Some(known) => known.has_note |= !target_notes.is_empty(),
                    None => {
                        named.push(Named { target, detail, has_note: !target_notes.is_empty() })
                    }
                }
            }
        }
        // Naming targets would mislead for a mistake that none avoids, and a driver's words name theirs.
        let is_universal = first.targets.is_empty()
            && (first.code(), lead.problems[0].level) == (Code::InvalidCode, Level::Error);
        let is_from_driver =
            matches!(first.evidence, Evidence::Refused) || first.code() == Code::CannotCheck;
        if !named.is_empty() && !is_universal && !is_from_driver {
            name_targets(&mut words, first.code(), &named, lead.live_targets.unwrap_or_default());
        }
        words.notes.extend(words::distinct(notes));
        words.notes.extend(self.closing_notes(lead));
        words
    }

    /// The notes on how an occurrence came by its level and its place.
    fn closing_notes(&self, occurrence: &Occurrence) -> Vec<String> {
        let (first, level) = (occurrence.first(), occurrence.level());
        let mut caveats = occurrence.problems.iter().filter(|own| own.level == level);
        let caveat = caveats.find_map(|own| own.caveat).map(|caveat| match caveat {
            Caveat::CannotBeAllowed => {
                "`allow` cannot silence this error; `overrides` corrects a device that misreports"
            }
            Caveat::MayBeExpected if first.tests.iter().any(|test| test.name.is_some()) => {
                "the test went on to pass, so it may have expected this refusal"
            }
            Caveat::MayNotBeTheCause => {
                "it may have been expected, since what clcheck could not do may explain the failure"
            }
            Caveat::MayBeExpected => {
                "the command went on to succeed, so it may have expected this refusal"
            }
        });
        let is_tolerated_call =
            matches!(first.evidence, Evidence::Tolerated) && occurrence.live_targets.is_none();
        let tolerant = self.target(first).filter(|_| is_tolerated_call && level < Level::Error);
        let tolerated =
            tolerant.map(|target| format!("{} did not refuse it, but others do", target.title()));
        let unseen = (first.caller == Caller::Unknown && first.site.place.is_none())
            .then_some("the call is not shown: no frame with debug information is in your files");
        tolerated.into_iter().chain(caveat.into_iter().chain(unseen).map(str::to_owned)).collect()
    }
}

/// Names the targets in the message, or else in the first notes.
fn name_targets(words: &mut Words, code: Code, named: &[Named], live_targets: usize) {
    let titles = |named: &mut dyn Iterator<Item = &Named>| {
        words::list(named.map(|own| own.target.title()), "and")
    };
    let all = titles(&mut named.iter());
    let details = words::distinct(named.iter().filter_map(|own| own.detail.as_ref()));
    let (ending, notes) = match (named, &details[..]) {
        _ if code == Code::MissingCapability => {
            if named.len() == live_targets && named.iter().all(|own| own.target.is_live()) {
                (", which no selected device has".into(), vec![format!("it was checked on {all}")])
            } else if named.len() == 1 {
                (format!(", which {all} lacks"), Vec::new())
            } else {
                (
                    format!(", which {} targets lack", named.len()),
                    vec![format!("it is missing on {all}")],
                )
            }
        }
        ([_], [detail]) => (format!(", but {all} {detail}"), Vec::new()),
        ([only], []) if only.has_note => Default::default(),
        (_, []) => (String::new(), vec![format!("on {all}")]),
        _ => {
            let note = |detail: &&String| {
                let mut own = named.iter().filter(|own| own.detail.as_ref() == Some(detail));
                let each_of = if own.clone().count() > 1 { "each of " } else { "" };
                format!("{each_of}{} {detail}", titles(&mut own))
            };
            (String::new(), details.iter().map(note).collect())
        }
    };
    words.message += &ending;
    words.notes.splice(0..0, notes);
}

/// A problem's site around the place where it is shown, and the label for that place.
fn site_of(problem: &Problem, mut label: String) -> (Site, String) {
    let (mut site, shown) = (problem.site.clone(), problem.place().cloned());
    if let (Some(own), Some(declared), Some(unit)) =
        (&site.place, problem.declaration(), &problem.unit)
        && own.file().path() != declared.file().path()
        && site.labels.iter().all(|label| label.place != *declared)
    {
        site.add_note(Some(declared.clone()), format!("`{}` is declared here", unit.name()));
    }
    match &problem.caller {
        Caller::At(caller) if shown.as_ref() == Some(caller) => {
            let own: Option<Place> = site.place.take();
            site.add_note(own, std::mem::take(&mut label));
        }
        Caller::At(caller) if matches!(problem.evidence, Evidence::Seen) => {
            site.add_note(Some(caller.clone()), "launched here");
        }
        Caller::At(caller)
            if shown.as_ref().is_some_and(|own| own.file().home() == Home::Captured) =>
        {
            site.add_note(Some(caller.clone()), "built here");
        }
        Caller::Unknown if site.place.is_none() && !site.labels.is_empty() => {
            label = site.labels.remove(0).message;
        }
        _ => {}
    }
    site.place = shown;
    (site, label)
}
