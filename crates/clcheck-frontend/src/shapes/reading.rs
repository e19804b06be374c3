//! The shapes of a program on one target, with their dependencies.

use std::collections::BTreeSet;

use clcheck_program::Code;
use clcheck_text::Site;

use super::describe::describe;
use super::propagate::DependencyMap;
use super::{Definition, Dependencies};
use crate::diagnostic::{Cause, Diagnostic, Severity, Unplaced};
use crate::interface::Signature;
use crate::locator::Locator;
use crate::preprocess::Trace;
use crate::semantics::Semantics;
use crate::semantics::spans::Spans;
use crate::target::Question;

/// A program's types and kernels as one target reads them.
#[derive(Default)]
pub struct Reading {
    /// The structs, unions and enums, inner ones first. [`Shape`](super::Shape)s index into this.
    pub types: Vec<Described<Definition>>,
    /// The kernels.
    pub kernels: Vec<Described<Signature>>,
    /// The macros that the preprocessor asked the target for, with the answers.
    pub reads: Vec<(String, Option<i64>)>,
    /// The macros in `reads` whose value is used, and not only whether they are defined.
    pub valued: Dependencies,
    /// The questions that type checking asked the target outside function bodies.
    pub questions: Vec<Question>,
    /// The dependencies of each declaration, and of each place where another could appear.
    pub places: BTreeSet<Dependencies>,
    /// Why the reading failed, if it did.
    pub failure: Option<(Failure, Diagnostic)>,
    /// The number of tokens, as a measure of the work.
    pub tokens: usize,
}

/// How a reading failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// There is an error outside the function bodies, with these dependencies.
    InDeclarations(Dependencies),
    /// The program may compile, but its declarations were not understood.
    NotUnderstood,
}

/// A type or a kernel on one target.
pub struct Described<T> {
    /// The description, which is partial if there is a refusal. A type's `names` are empty.
    pub value: T,
    /// Its names at program scope: typedefs, then the tag.
    pub names: Vec<Name>,
    /// The macros and samples on which the description depends.
    pub dependencies: Dependencies,
    /// Why Rust cannot represent the declaration even on this target, and where.
    pub refusal: Option<(String, Site)>,
}

/// One name of a type or a kernel.
#[derive(Clone, Debug)]
pub struct Name {
    /// The name.
    pub text: String,
    /// Whether the name follows `struct`, `union` or `enum`.
    pub is_tag: bool,
    /// The macros and samples that decide which declaration this name refers to.
    pub dependencies: Dependencies,
    /// Where it is declared.
    pub site: Site,
}

impl Reading {
    pub(crate) fn failed(failure: Failure, diagnostic: Diagnostic) -> Self {
        Self { failure: Some((failure, diagnostic)), ..Self::default() }
    }

    pub(crate) fn of(
        semantics: &Semantics<'_>,
        spans: &Spans,
        trace: &Trace,
        locator: &Locator<'_>,
    ) -> Self {
        // A name that is first missed in a body may be missed in a declaration too.
        let listed = semantics.diagnostics.list.iter();
        let all: Vec<&Unplaced> =
            listed.flat_map(|own| [own].into_iter().chain(&own.folded)).collect();
        let is_outside = |own: &&Unplaced| !spans.is_in_body(own.at.0);
        let is_error = |own: &&Unplaced| own.diagnostic.code == Code::InvalidCode;
        let is_undecided = |own: &&Unplaced| own.diagnostic.severity == Severity::Undecided;
        // These causes leave one type unknown. After the others, whole declarations may be missing.
        let (local, wide): (Vec<_>, Vec<_>) =
            all.iter().copied().filter(is_outside).filter(is_undecided).partition(|own| {
                use Cause::{ObscureAttribute, UnknownArguments, UnknownSize};
                matches!(own.diagnostic.cause, ObscureAttribute | UnknownArguments | UnknownSize)
            });
        let placed =
            |own: &Unplaced| Diagnostic { site: locator.site(own.at), ..own.diagnostic.clone() };
        let past_limit = all.iter().copied().find(|own| own.diagnostic.code == Code::CannotCheck);
        if let Some(own) = past_limit.or(wide.first().copied()) {
            return Self::failed(Failure::NotUnderstood, placed(own));
        }
        let unread: Vec<_> = local.iter().map(|own| own.at).collect();
        let map = DependencyMap::of(semantics, spans, trace, &unread);
        let mut reading = match all.iter().copied().filter(is_outside).find(is_error) {
            Some(own) => Self::failed(Failure::InDeclarations(map.error(own.at)), placed(own)),
            // A mistake in a body changes nothing that the host sees, and the check reports it.
            None => describe(semantics, spans, &map, locator),
        };
        // Some of the dropped diagnostics may have been outside the function bodies.
        let has_unlisted =
            |own: &&Unplaced| (is_error(own) || is_undecided(own)) && own.diagnostic.repeats > 0;
        if (semantics.diagnostics.has_dropped_any() || all.iter().any(has_unlisted))
            && let Some(last) = all.last()
        {
            reading.failure = Some((Failure::NotUnderstood, placed(last)));
        }
        reading.places.extend(map.places());
        reading.questions = semantics.answers.given.iter().map(|(asked, _)| *asked).collect();
        reading
    }
}
