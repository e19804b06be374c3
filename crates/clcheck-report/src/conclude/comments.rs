//! What `// clcheck: allow(CODE)` silences, and which of those comments silence nothing.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use clcheck_program::Code;
use clcheck_text::directives::Outline;
use clcheck_text::{Home, Place, Site, SourceFile};

use crate::{Caller, CheckedUnit, Context, Impact, Kind, Problem, Results, Scope, Words};

impl Problem {
    /// Where comments allow a code for one of this problem's sites: on any line that shows it.
    fn comments<'a>(&'a self, code: Code, site: &'a Site) -> impl Iterator<Item = Place> + 'a {
        let caller = if let Caller::At(caller) = &self.caller { Some(caller) } else { None };
        let own = site.place.as_ref().or(self.declaration());
        let labels = site.labels.iter().map(|label| &label.place);
        own.into_iter().chain(labels).chain(caller).flat_map(move |place| code.allowed_at(place))
    }

    /// The problem at each of its places.
    fn parts(&self) -> Vec<(Arc<dyn Kind>, Site)> {
        let mut parts = self.kind.folded();
        let key = |place: &Place| (place.file().path().to_owned(), place.range());
        let folded: HashSet<_> = parts
            .iter()
            .flat_map(|(_, site)| site.place.iter().chain(site.outermost_call.as_deref()))
            .map(key)
            .collect();
        let plain = self.site.repeats.iter().filter(|place| !folded.contains(&key(place)));
        parts.extend(plain.map(|place| (Arc::clone(&self.kind), Site::at(Some(place.clone())))));
        parts.insert(0, (Arc::clone(&self.kind), self.site.clone()));
        parts
    }

    /// Whether comments allow a code at all of its places.
    pub(super) fn has_comments_for(&self, code: Code) -> bool {
        let is_allowed = |site: &Site| self.comments(code, site).next().is_some();
        is_allowed(&self.site)
            && !self.kind.has_unlisted_places()
            && self.parts().iter().all(|(_, site)| is_allowed(site))
    }

    /// Leaves out the places that comments allow, unless those are all of them.
    pub(super) fn without_allowed_places(mut self) -> Self {
        let mut parts = self.parts();
        let count = parts.len();
        parts.retain(|(_, site)| self.comments(self.code(), site).next().is_none());
        if parts.len() < count && !parts.is_empty() {
            (self.kind, self.site) = parts.remove(0);
            self.site.repeat_at(parts.iter().map(|(_, site)| site));
        }
        self
    }
}

#[derive(Debug)]
enum Unused {
    Malformed,
    /// With the reason why the name is no code.
    Unknown(String),
    /// No device and no run would have this finding here.
    Certainly(Code),
    /// Another device or another input may have it.
    InThisRun(Code),
}

impl Kind for Unused {
    fn class(&self) -> (Code, Impact) {
        (
            Code::UnusedAllow,
            if matches!(self, Self::InThisRun(_)) { Impact::None } else { Impact::Risk },
        )
    }

    fn words(&self, _: &Context) -> Words {
        match self {
            Self::Malformed => Words::new("this comment silences nothing, since it is malformed")
                .help("write `// clcheck: allow(CODE, ...) REASON`"),
            Self::Unknown(reason) => Words::new(format!("this comment silences nothing: {reason}")),
            Self::Certainly(code) => Words::new(format!("there is no `{code}` here to silence"))
                .help("remove it, or move it to the finding's line or alone above that"),
            Self::InThisRun(code) => Words::new(format!(
                "this run had no `{code}` here to silence"
            ))
            .help(
                "remove it or, if other devices or tests need it, also allow `unused-allow` in it",
            ),
        }
    }
}

/// Whether the text alone decides on a code, so that every check of it has the finding or none does.
fn is_decided_by_source(code: Code) -> bool {
    use Code::*;
    matches!(
        code,
        DoubleLiteral
            | AmbiguousLiteral
            | UnguardedPragma
            | LongLong
            | PlainInline
            | InlineAssembly
            | ReservedName
            | LocalScope
            | AddressSpace
            | PrivatePointer
            | ForbiddenConstruct
    )
}

/// Whether a watched run looks for a code that the text alone does not decide.
fn is_watched_for(code: Code, sanitizes: bool) -> bool {
    use Code::*;
    match code {
        BarrierDivergence | Uninitialised | OutOfBounds | DataRace | UndefinedResult => sanitizes,
        InvalidCall | InvalidLaunch | ArgumentMismatch | UnknownKernel | ImageFormat
        | LimitExceeded | UseAfterRelease | Leak | Unsynchronised => true,
        _ => false,
    }
}

/// One spelling of a place, since checks name a file by its absolute path or from the root.
type Key = (String, usize);

fn key(place: &Place, root: &Path) -> Key {
    (place.file().path_from(root).into_owned(), place.range().start)
}

/// Each code of a file's comments, and each malformed comment as a whole.
fn entries(file: &Arc<SourceFile>) -> impl Iterator<Item = (Place, bool)> {
    file.allow_comments().iter().flat_map(|comment| {
        let whole = comment.codes.is_empty().then(|| (comment.range.clone(), false));
        let codes = comment.codes.iter().map(|code| (code.clone(), true));
        codes.chain(whole).map(|(range, is_code)| (Place::new(file, range), is_code))
    })
}

/// A comment's entry, and whether every program that holds it was wholly read with that line.
struct Candidate {
    place: Place,
    is_code: bool,
    is_read: bool,
    /// Its index among the units.
    unit: Option<usize>,
}

/// A problem for each comment that silences nothing, as far as this run can tell, with the index
/// of a unit that has the comment.
pub(super) fn unused(results: &Results) -> Vec<(Option<usize>, Problem)> {
    if results.scope == Scope::Partial {
        return Vec::new();
    }
    let units: Vec<&CheckedUnit> = results.programs.iter().flatten().collect();
    let in_units = units.iter().flat_map(|checked| {
        checked.needs.problems.iter().chain(checked.trials.iter().flat_map(|own| &own.problems))
    });
    let problems: Vec<&Problem> = results.problems.iter().chain(in_units).collect();
    let mut candidates = candidates(&units, &problems, results);
    if candidates.is_empty() {
        return Vec::new();
    }
    for problem in problems {
        for (_, site) in problem.parts() {
            for used in problem.comments(problem.code(), &site) {
                candidates.remove(&key(&used, &results.root));
            }
        }
    }
    let has_succeeded = results.runs.iter().all(|run| run.ending == crate::Ending::Succeeded);
    let judge = |Candidate { place, is_code, is_read, unit }| {
        let kind = match (Code::parse(place.text()), results.scope) {
            _ if !is_code => Unused::Malformed,
            (Err(reason), _) => Unused::Unknown(reason),
            (Ok(code), _) if is_decided_by_source(code) && is_read => Unused::Certainly(code),
            (Ok(code), Scope::Watched { sanitizes })
                if has_succeeded && is_watched_for(code, sanitizes) =>
            {
                Unused::InThisRun(code)
            }
            _ => return None,
        };
        // A comment that stands alone silences the next line, so it cannot silence itself in the usual way.
        let comments = place.file().allow_comments();
        let own = comments.iter().find(|own| own.range.contains(&place.range().start))?;
        let mut names =
            own.codes.iter().map(|code| Code::parse(&place.file().text()[code.clone()]));
        let is_excused = names.any(|name| name == Ok(Code::UnusedAllow));
        (!is_excused).then(|| (unit, Problem::new(kind, Some(place))))
    };
    candidates.into_values().filter_map(judge).collect()
}

/// The comments in the programs and, in a watched run, in the other files that took part.
fn candidates(
    units: &[&CheckedUnit],
    problems: &[&Problem],
    results: &Results,
) -> BTreeMap<Key, Candidate> {
    let (mut candidates, root) = (BTreeMap::<Key, Candidate>::new(), &results.root);
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for (index, checked) in units.iter().enumerate() {
        let source = &checked.unit.source;
        let (mut own, mut outline) = (HashSet::new(), None);
        let origins = source.pieces().map(|(origin, _)| origin.file());
        for file in
            origins.filter(|file| file.home() != Home::Captured && own.insert(Arc::as_ptr(file)))
        {
            files.extend(seen.insert(Arc::as_ptr(file)).then_some(file));
            for (place, is_code) in entries(file) {
                let Some(offset) = source.offset_of(&place) else { continue };
                let outline = outline.get_or_insert_with(|| Outline::of(&source.to_text()));
                // What a condition leaves out here, another device or other options may read.
                let is_read = checked.needs.is_complete && !outline.is_conditional(offset);
                let fresh = Candidate { place: place.clone(), is_code, is_read, unit: Some(index) };
                let known = candidates.entry(key(&place, root)).or_insert(fresh);
                known.is_read &= is_read;
            }
        }
    }
    if results.scope != Scope::Source {
        let callers = problems.iter().filter_map(|own| match &own.caller {
            Caller::At(place) => Some(place.file()),
            _ => None,
        });
        files.extend(callers.filter(|file| seen.insert(Arc::as_ptr(file))));
        for (place, is_code) in files.into_iter().flat_map(entries) {
            candidates.entry(key(&place, root)).or_insert(Candidate {
                place,
                is_code,
                is_read: false,
                unit: None,
            });
        }
    }
    candidates
}
