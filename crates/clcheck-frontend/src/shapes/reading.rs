//! The shapes of a program on one target, with their dependencies.

use std::collections::BTreeSet;

use clcheck_program::Code;
use clcheck_text::Site;

use super::describe::describe;
use super::reach::Reach;
use super::{Causes, Definition};
use crate::diagnostic::{Cause, Diagnostic, Severity, Unplaced};
use crate::interface::Signature;
use crate::locator::Locator;
use crate::preprocess::Trace;
use crate::semantics::Semantics;
use crate::semantics::notes::Notes;
use crate::target::Question;

/// A program's types and kernels as one target reads them.
#[derive(Default)]
pub struct Reading {
    /// The structs, unions and enums, inner ones first. [`Shape`](super::Shape)s index into this.
    pub types: Vec<Item<Definition>>,
    /// The kernels.
    pub kernels: Vec<Item<Signature>>,
    /// The macros that the preprocessor asked the target for, with the answers.
    pub reads: Vec<(String, Option<i64>)>,
    /// The macros in `reads` whose value is used, and not only whether they are defined.
    pub valued: Causes,
    /// The questions that type checking asked the target outside function bodies.
    pub questions: Vec<Question>,
    /// The dependencies of each declaration, and of each place where another could appear.
    pub places: BTreeSet<Causes>,
    /// Why the reading failed, if it did.
    pub damage: Option<(Damage, Diagnostic)>,
    /// The number of tokens, as a measure of the work.
    pub tokens: usize,
}

/// How a reading failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Damage {
    /// A function's body has an error. The declarations were read.
    InBody,
    /// There is an error outside the function bodies, with these dependencies.
    Fails(Causes),
    /// The program may compile, but its declarations were not understood.
    Unread,
}

/// A type or a kernel on one target.
pub struct Item<T> {
    /// The description, which is partial if there is a refusal. A type's `names` are empty.
    pub value: T,
    /// Its names at program scope: typedefs, then the tag.
    pub names: Vec<Name>,
    /// The macros and samples on which the description depends.
    pub causes: Causes,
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
    pub causes: Causes,
    /// Where it is declared.
    pub site: Site,
}

impl Reading {
    pub(crate) fn damaged(damage: Damage, diagnostic: Diagnostic) -> Self {
        Self { damage: Some((damage, diagnostic)), ..Self::default() }
    }

    pub(crate) fn of(
        semantics: &Semantics<'_>,
        notes: &Notes,
        trace: &Trace,
        locator: &Locator<'_>,
    ) -> Self {
        let all = &semantics.diagnostics.list;
        let is_outside = |own: &&Unplaced| !notes.is_in_body(own.at.0);
        let is_mistake = |own: &&Unplaced| own.diagnostic.code == Code::InvalidCode;
        let is_undecided = |own: &&Unplaced| own.diagnostic.severity == Severity::Undecided;
        // These causes leave one type unknown. After the others, whole declarations may be missing.
        let (local, wide): (Vec<_>, Vec<_>) =
            all.iter().filter(is_outside).filter(is_undecided).partition(|own| {
                use Cause::{ObscureAttribute, UnknownArguments, UnknownSize};
                matches!(own.diagnostic.cause, ObscureAttribute | UnknownArguments | UnknownSize)
            });
        let placed =
            |own: &Unplaced| Diagnostic { site: locator.site(own.at), ..own.diagnostic.clone() };
        let past_limit = all.iter().find(|own| own.diagnostic.code == Code::CannotCheck);
        if let Some(own) = past_limit.or(wide.first().copied()) {
            return Self::damaged(Damage::Unread, placed(own));
        }
        let unread: Vec<_> = local.iter().map(|own| own.at).collect();
        let reach = Reach::of(semantics, notes, trace, &unread);
        let mut reading = match all.iter().filter(is_outside).find(is_mistake) {
            Some(own) => Self::damaged(Damage::Fails(reach.mistake(own.at)), placed(own)),
            None => {
                let damage = all.iter().find(is_mistake).map(|own| (Damage::InBody, placed(own)));
                Self { damage, ..describe(semantics, notes, &reach, locator) }
            }
        };
        // Some of the dropped diagnostics may have been outside the function bodies.
        if semantics.diagnostics.has_dropped_any()
            && let Some(last) = all.last()
        {
            reading.damage = Some((Damage::Unread, placed(last)));
        }
        reading.places.extend(reach.places());
        reading.questions = semantics.answers.given.iter().map(|(asked, _)| *asked).collect();
        reading
    }
}
