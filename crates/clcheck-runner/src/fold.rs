//! Folds the findings of many programs into one for each cause.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use clcheck_judge::Finding;
use clcheck_program::Code;
use clcheck_text::{Home, Place, words};

/// How many of the other programs, and of the other messages, a note spells out.
const MOST_NAMED: usize = 3;

/// What findings with one cause have in common.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    code: Code,
    level: &'static str,
    capability: Option<String>,
    /// The row of the catalogue, which tells apart two mistakes at one token.
    cause: String,
    whereabouts: Whereabouts,
}

#[derive(PartialEq, Eq, Hash)]
enum Whereabouts {
    /// In a file that the user wrote.
    Written { path: String, range: Range<usize> },
    /// In text that each program has its own copy of, or nowhere.
    Generated { token: String, message: String },
}

/// The first finding with a cause, and what the later ones add.
struct Fold {
    first: Finding,
    programs: Vec<String>,
    messages: Vec<String>,
    seen_programs: HashSet<String>,
}

/// One finding for each cause, in the order in which they first appear. A note on each says which
/// other programs share it.
pub fn fold(findings: Vec<Finding>) -> Vec<Finding> {
    let mut folds: Vec<Fold> = Vec::new();
    let mut indices = HashMap::new();
    let generated = generated_paths(&findings);
    for finding in findings {
        match indices.entry(Key::of(&finding, &generated)) {
            Entry::Vacant(entry) => {
                entry.insert(folds.len());
                folds.push(Fold::new(finding));
            }
            Entry::Occupied(entry) => folds[*entry.get()].add(finding),
        }
    }
    folds.into_iter().map(Fold::finish).collect()
}

impl Key {
    fn of(finding: &Finding, generated: &HashSet<String>) -> Self {
        let whereabouts = match &finding.site.place {
            Some(place) if !generated.contains(place.file().path()) => {
                Whereabouts::Written { path: place.file().path().to_owned(), range: place.range() }
            }
            place => Whereabouts::Generated {
                token: place.as_ref().map_or("", Place::text).to_owned(),
                message: anonymous_message(finding),
            },
        };
        Self {
            code: finding.code,
            level: finding.level.as_str(),
            capability: finding.capability.clone(),
            cause: format!("{:?}", finding.cause),
            whereabouts,
        }
    }
}

/// The paths of text that no one wrote as it stands. That includes a name that several texts have,
/// as when each filling of a template is given the template's name.
fn generated_paths(findings: &[Finding]) -> HashSet<String> {
    let (mut firsts, mut generated) = (HashMap::new(), HashSet::new());
    for file in findings.iter().filter_map(|finding| finding.site.place.as_ref()).map(Place::file) {
        let first = *firsts.entry(file.path()).or_insert(file);
        let differs = !Arc::ptr_eq(first, file) && first.text() != file.text();
        if differs || file.home() != Home::Disk {
            generated.insert(file.path().to_owned());
        }
    }
    generated
}

fn title(finding: &Finding) -> Option<String> {
    let program = finding.program.as_ref()?;
    Some(match &finding.variant {
        Some(variant) => format!("{program}[{variant}]"),
        None => program.clone(),
    })
}

/// The message without the program's name.
fn anonymous_message(finding: &Finding) -> String {
    match title(finding) {
        Some(title) => finding.message.replacen(&format!("`{title}`"), "it", 1),
        None => finding.message.clone(),
    }
}

impl Fold {
    fn new(first: Finding) -> Self {
        Self {
            programs: Vec::new(),
            messages: vec![anonymous_message(&first)],
            seen_programs: title(&first).into_iter().collect(),
            first,
        }
    }

    fn add(&mut self, finding: Finding) {
        if let Some(title) = title(&finding)
            && self.seen_programs.insert(title.clone())
        {
            self.programs.push(title);
        }
        // One place can fail in several ways, such as a template's call with each type.
        let message = anonymous_message(&finding);
        if self.messages.len() <= MOST_NAMED && !self.messages.contains(&message) {
            self.messages.push(message);
            self.first.notes.push(format!("also here: {}", finding.message));
        }
        // With no target, a finding holds for any.
        if !self.first.targets.is_empty() {
            let all = self.first.targets.drain(..).chain(finding.targets);
            self.first.targets = words::distinct(all);
        }
    }

    fn finish(self) -> Finding {
        let Self { first, programs, .. } = self;
        if programs.is_empty() {
            return first;
        }
        let mut names: Vec<_> =
            programs.iter().take(MOST_NAMED).map(|name| format!("`{name}`")).collect();
        if programs.len() > MOST_NAMED {
            names.push("more".into());
        }
        let others = words::count(programs.len(), "other program");
        first.note(format!("also in {others}: {}", words::list(names, "and")))
    }
}
