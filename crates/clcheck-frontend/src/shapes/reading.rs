//! The shapes of a program on one target, with what each rests on.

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
    /// The target's macros that it asked for, with the answers.
    pub reads: Vec<(String, Option<i64>)>,
    /// Those of them whose value is used, and not only whether they are defined.
    pub valued: Causes,
    /// What it asked of the target outside the bodies of functions.
    pub questions: Vec<Question>,
    /// The causes of each item, and of each place where one could come or go.
    pub places: BTreeSet<Causes>,
    /// What is wrong with it.
    pub damage: Option<(Damage, Diagnostic)>,
    /// How many tokens it has, as a measure of the work.
    pub tokens: usize,
}

/// How far a reading can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Damage {
    /// A function's body has a mistake. The declarations were read.
    InBody,
    /// It does not compile, because of a mistake outside the bodies that rests on these.
    Fails(Causes),
    /// It may compile, but its declarations were not understood.
    Unread,
}

/// A type or a kernel on one target.
pub struct Item<T> {
    /// Its description, which is partial if it is refused. A type's names are not filled in.
    pub value: T,
    /// Its names at program scope: typedefs, then the tag.
    pub names: Vec<Name>,
    /// What it rests on.
    pub causes: Causes,
    /// Why the host has no form for it even on this target, and where.
    pub refusal: Option<(String, Site)>,
}

/// One name of an item.
#[derive(Clone, Debug)]
pub struct Name {
    /// The name.
    pub text: String,
    /// Whether it follows `struct`, `union` or `enum`.
    pub is_tag: bool,
    /// What it rests on that this name stands for the item.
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
        // These leave one type unknown. After the others, whole declarations may be missing.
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
        // Past this many, diagnostics are dropped, so some outside the bodies may be missing.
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
