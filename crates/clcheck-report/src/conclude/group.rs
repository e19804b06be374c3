//! When two problems have one cause. No other file decides that two findings are the same.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use clcheck_program::Code;
use clcheck_text::{Home, Place, SourceFile};

use crate::report::{Levelled, Occurrence};
use crate::words::Naming;
use crate::{Context, Evidence, Finding, Level, Problem, ProgramReport, Target};

/// What the problems with one cause have in common.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    topic: Topic,
    whereabouts: Whereabouts,
}

/// What a problem is about, wherever it is.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Topic {
    code: Code,
    capability: Option<String>,
    /// The row of the catalogue, which tells apart two mistakes at one token.
    row: Option<usize>,
    subject: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Whereabouts {
    /// In a file that the user wrote.
    Written { path: String, range: Range<usize> },
    /// In text of which each program has its own copy, or nowhere. Then only the words can tell.
    Generated { token: String, sentence: String },
}

impl Topic {
    fn of(problem: &Problem) -> Self {
        Self {
            code: problem.code(),
            capability: problem.kind.capability().map(str::to_owned),
            row: problem.kind.cause().map(|cause| cause as usize),
            subject: problem.kind.subject(),
        }
    }
}

/// Gathers problems into findings, in the order in which they first appear.
pub(super) struct Groups<'a> {
    targets: &'a [Target],
    /// Each with the number of its unit. The problems that decide no verdict have none.
    occurrences: Vec<(Option<usize>, Occurrence)>,
    units: usize,
}

impl<'a> Groups<'a> {
    pub(super) fn new(targets: &'a [Target]) -> Self {
        Self { targets, occurrences: Vec::new(), units: 0 }
    }

    fn sentence(&self, problem: &Problem) -> String {
        let device = problem.targets.first().map(|&target| self.targets[target].title());
        let (unit, device) = (problem.unit.as_ref(), &device.unwrap_or_default());
        let context = Context { unit, device, naming: Naming::Anonymous, root: Path::new("") };
        problem.kind.words(&context).message
    }

    pub(super) fn add_alone(&mut self, levelled: Levelled) {
        let sentence = self.sentence(&levelled.problem);
        let occurrence = Occurrence { problems: vec![levelled], sentence, live_targets: None };
        self.occurrences.push((None, occurrence));
    }

    /// Adds a unit's problems, errors first. Those that its targets share become one occurrence.
    pub(super) fn add_unit(&mut self, problems: Vec<Levelled>, report: &ProgramReport) {
        let is_live = |target: &usize| self.targets[*target].is_live();
        let live_targets =
            Some(report.outcomes.iter().map(|own| own.target).filter(is_live).count());
        let mut own: Vec<Occurrence> = Vec::new();
        let (mut exact, mut lints) = (HashMap::new(), HashMap::new());
        for levelled in problems {
            let (problem, sentence) = (&levelled.problem, self.sentence(&levelled.problem));
            let (topic, code) = (Topic::of(problem), problem.code());
            let place =
                problem.site.place.as_ref().map(|own| (own.file().path().to_owned(), own.range()));
            // Each driver words a build error in its own way, so there the place alone decides.
            let key = (topic.clone(), place, (code != Code::BuildFailed).then(|| sentence.clone()));
            // A lint is reported once, although its first place may differ from target to target.
            let is_repeated_lint = code.is_lint()
                && code != Code::NotAnalysed
                && levelled.level < Level::Error
                && !problem.targets.is_empty();
            let known = exact.get(&key).or(lints.get(&topic).filter(|_| is_repeated_lint)).copied();
            let index = known.unwrap_or(own.len());
            exact.entry(key).or_insert(index);
            lints.entry(topic).or_insert(index);
            match own.get_mut(index) {
                Some(occurrence) => occurrence.problems.push(levelled),
                None => own.push(Occurrence { problems: vec![levelled], sentence, live_targets }),
            }
        }
        own.sort_by_cached_key(|occurrence| {
            let (code, place) = (occurrence.first().code(), occurrence.first().place());
            let position = place.map(|place| (place.file().path().to_owned(), place.range().start));
            (Reverse(occurrence.level()), code, position.filter(|_| code == Code::InvalidCode))
        });
        self.occurrences.extend(own.into_iter().map(|occurrence| (Some(self.units), occurrence)));
        self.units += 1;
    }

    /// Whether there is an error that may be why a command failed on these targets.
    pub(super) fn has_error_on(&self, targets: &[usize]) -> bool {
        let all = self.occurrences.iter().flat_map(|(_, occurrence)| &occurrence.problems);
        all.filter(|own| own.level == Level::Error).any(|Levelled { problem, .. }| {
            !matches!(problem.code(), Code::CommandFailed | Code::CannotCheck | Code::NotAnalysed)
                && (problem.targets.is_empty()
                    || problem.targets.iter().any(|own| targets.contains(own)))
        })
    }

    /// One finding for each cause.
    pub(super) fn finish(self) -> Vec<Finding> {
        let ambiguous = ambiguous_paths(self.occurrences.iter().map(|(_, own)| own.first()));
        let mut groups: Vec<(Option<usize>, Vec<Occurrence>)> = Vec::new();
        let mut by_key: HashMap<Key, Vec<usize>> = HashMap::new();
        for (unit, occurrence) in self.occurrences {
            let similar = by_key.entry(Key::of(&occurrence, &ambiguous)).or_default();
            // Two occurrences in one unit are two causes, even where they read the same.
            let mut open =
                similar.iter().copied().filter(|&own| unit.is_none() || groups[own].0 != unit);
            let alike = open.clone().find(|&own| groups[own].1[0].sentence == occurrence.sentence);
            match alike.or(open.next()) {
                Some(index) => {
                    groups[index].0 = unit;
                    groups[index].1.push(occurrence);
                }
                None => {
                    similar.push(groups.len());
                    groups.push((unit, vec![occurrence]));
                }
            }
        }
        let finding = |(_, mut occurrences): (_, Vec<Occurrence>)| {
            occurrences.sort_by_key(|occurrence| Reverse(occurrence.level()));
            Finding { level: occurrences[0].level(), occurrences, fixes: Vec::new() }
        };
        without_superseded(groups.into_iter().map(finding).collect())
    }
}

impl Key {
    fn of(occurrence: &Occurrence, ambiguous: &HashSet<String>) -> Self {
        let problem = occurrence.first();
        // A problem with no place belongs to its program as a whole.
        let start = problem.unit.as_ref().and_then(|unit| unit.source.place(0..0));
        let is_written = |place: &Place| {
            place.file().home() == Home::Disk && !ambiguous.contains(place.file().path())
        };
        let whereabouts = match problem.place().or(start.as_ref()) {
            Some(place) if is_written(place) => {
                Whereabouts::Written { path: place.file().path().to_owned(), range: place.range() }
            }
            place => Whereabouts::Generated {
                token: place.map_or("", Place::text).to_owned(),
                sentence: occurrence.sentence.clone(),
            },
        };
        Self { topic: Topic::of(problem), whereabouts }
    }
}

/// The paths that several texts have, as when each filling of a template is given its name.
fn ambiguous_paths<'a>(problems: impl Iterator<Item = &'a Problem>) -> HashSet<String> {
    let (mut firsts, mut ambiguous) = (HashMap::<&str, &Arc<SourceFile>>::new(), HashSet::new());
    for file in problems.filter_map(Problem::place).map(Place::file) {
        let first = *firsts.entry(file.path()).or_insert(file);
        if !Arc::ptr_eq(first, file) && first.text() != file.text() {
            ambiguous.insert(file.path().to_owned());
        }
    }
    ambiguous
}

/// Drops the findings that another one tells with more certainty.
fn without_superseded(mut findings: Vec<Finding>) -> Vec<Finding> {
    let line = |place: &Place| (place.file().path().to_owned(), place.start().line);
    let start = |place: &Place| (place.file().path().to_owned(), place.range());
    let (mut mistakes, mut seen) = (HashSet::new(), HashSet::new());
    for finding in &findings {
        let (code, first) = (finding.code(), finding.first());
        if matches!(first.evidence, Evidence::Seen) {
            let places = first.site.place.iter().chain(&first.site.repeats);
            seen.extend(places.map(|place| (code, line(place))));
        }
        if finding.is_error() && code == Code::InvalidCode {
            mistakes.extend(first.place().map(start));
        }
    }
    findings.retain(|finding| {
        let first = finding.first();
        let Some(place) = first.place() else { return true };
        // The warning that a call is ambiguous on some devices adds nothing to the error on one.
        let is_mistake = first.code() == Code::NonportableCode && mistakes.contains(&start(place));
        // Drop a static warning if the sanitizer reported the same code on that line.
        let is_guess = !finding.is_error() && !matches!(first.evidence, Evidence::Seen);
        !(is_mistake
            || (is_guess && !seen.is_empty() && seen.contains(&(first.code(), line(place)))))
    });
    findings
}
