//! Calls of the library's overloaded functions, whose overloads differ from target to target.

use clcheck_program::Version;

use super::conversion::Purpose;
use super::overload::{Argument, Candidate, unbeaten, winner};
use super::{FP64, Semantics};
use crate::builtins::{Overload, Parameter, RuleId};
use crate::diagnostic::Cause;
use crate::target::Question;
use crate::tree::{Callee, ExpressionId, TokenId};
use crate::types::{Scalar, Space, Type};

/// How many overloads of a function a message lists.
const MOST_SHOWN: usize = 3;

/// A call that has been resolved, kept since a program repeats the same few.
#[derive(Clone)]
pub(super) struct Resolved {
    arguments: Vec<Argument>,
    outcome: Outcome,
}

#[derive(Clone, Copy)]
pub(super) enum Outcome {
    Chosen(Choice),
    Ambiguous,
    NoMatch,
}

#[derive(Clone, Copy)]
pub(super) struct Choice {
    overload: &'static Overload,
    result: Type,
    ambiguity: Ambiguity,
}

/// Why the chosen overload is ambiguous on some targets.
#[derive(Clone, Copy)]
enum Ambiguity {
    None,
    /// A constant without a suffix leaves no winner where it is a `double`.
    Literal,
    /// The overloads that come with this capability leave no winner.
    Rival(&'static str),
}

impl Semantics<'_> {
    pub(super) fn builtin_call(
        &mut self,
        name: TokenId,
        overloads: &'static [Overload],
        values: &mut [ExpressionId],
    ) -> ExpressionId {
        match self.resolve_builtin(name, overloads, values) {
            Some(Outcome::Chosen(choice)) => return self.apply_builtin(name, choice, values),
            Some(outcome) => self.explain_call(name, overloads, values, outcome),
            None => {}
        }
        self.error(name, values)
    }

    /// `None` if the type of an argument is not known.
    pub(super) fn resolve_builtin(
        &mut self,
        name: TokenId,
        overloads: &'static [Overload],
        values: &[ExpressionId],
    ) -> Option<Outcome> {
        let mut arguments = Vec::with_capacity(values.len());
        for &value in values {
            if self.is_partly_unknown(self.type_of(value)) {
                return None;
            }
            arguments.push(self.argument(value));
        }
        let symbol = self.tokens.sym(name) as usize;
        for earlier in &self.resolved[symbol] {
            if earlier.arguments == arguments {
                return Some(earlier.outcome);
            }
        }
        let work = (self.resolved[symbol].len() + 4 * overloads.len()) * (arguments.len() + 1);
        if !self.spend(name, work) {
            return None;
        }
        let outcome = self.resolve_either_way(overloads, &arguments);
        self.resolved[symbol].push(Resolved { arguments, outcome });
        Some(outcome)
    }

    /// Resolves with unsuffixed constants as `double` and as `float`, and asks the target which
    /// they are only if it matters.
    fn resolve_either_way(
        &mut self,
        overloads: &'static [Overload],
        arguments: &[Argument],
    ) -> Outcome {
        let has = |scalar| {
            arguments
                .iter()
                .any(|argument| matches!(argument.ty, Type::Number(own, _) if own == scalar))
        };
        if !has(Scalar::Literal) {
            return self.resolve(overloads, arguments, None);
        }
        let wide =
            self.resolve(overloads, &with_literals_as(Scalar::Double, arguments), Some(true));
        if has(Scalar::Double) {
            return wide;
        }
        let narrow =
            self.resolve(overloads, &with_literals_as(Scalar::Float, arguments), Some(false));
        match (wide, narrow) {
            (Outcome::Chosen(wide), Outcome::Chosen(narrow)) if wide.result == narrow.result => {
                Outcome::Chosen(narrow)
            }
            (Outcome::Chosen(wide), Outcome::Chosen(narrow))
                if (wide.result, narrow.result)
                    == (Type::Number(Scalar::Double, 1), Type::Number(Scalar::Float, 1)) =>
            {
                Outcome::Chosen(Choice { result: Type::Number(Scalar::Literal, 1), ..narrow })
            }
            (Outcome::Chosen(_), _) if self.answers.ask(Question::Has(FP64)) => wide,
            (Outcome::Chosen(_), _) => narrow,
            (_, Outcome::Chosen(narrow)) => {
                Outcome::Chosen(Choice { ambiguity: Ambiguity::Literal, ..narrow })
            }
            _ => wide,
        }
    }

    /// `has_fp64`, if given, is taken in place of the target's answer.
    fn resolve(
        &mut self,
        overloads: &'static [Overload],
        arguments: &[Argument],
        has_fp64: Option<bool>,
    ) -> Outcome {
        let mut candidates = self.builtin_candidates(overloads, arguments);
        if candidates.is_empty() {
            return Outcome::NoMatch;
        }
        // The best of all overloads is what the user means, so a target must have that overload.
        if let Some(best) = winner(&candidates) {
            return self.chosen(&overloads[best.index], Ambiguity::None);
        }
        let rivals = unbeaten(&candidates);
        // Where a generic overload exists, those for named spaces do not, and so cannot tie.
        let is_generic = |index: &&usize| {
            overloads[**index]
                .parameters
                .iter()
                .any(|own| own.pointee.is_some_and(|to| to.space == Space::Generic))
        };
        if arguments.iter().any(|argument| argument.is_null)
            && let Some(&index) = rivals.iter().find(is_generic)
            && self.has_generic_space()
        {
            return self.chosen(&overloads[index], Ambiguity::None);
        }
        candidates
            .retain(|candidate| self.is_available(&overloads[candidate.index].rules, has_fp64));
        let Some(best) = winner(&candidates) else {
            // With no overload available, the target lacks the function, which the program needs.
            let first = &overloads[rivals.first().copied().unwrap_or(0)];
            return if candidates.is_empty() {
                self.chosen(first, Ambiguity::None)
            } else {
                Outcome::Ambiguous
            };
        };
        let absent = rivals.iter().map(|index| &overloads[*index]).flat_map(capabilities_of);
        let absent: Vec<_> = absent
            .filter(|name| !capabilities_of(&overloads[best.index]).any(|own| own == *name))
            .collect();
        let rival = absent.iter().find(|name| **name == FP64).or(absent.first());
        let ambiguity = rival.map_or(Ambiguity::None, |name| Ambiguity::Rival(name));
        self.chosen(&overloads[best.index], ambiguity)
    }

    fn builtin_candidates(
        &mut self,
        overloads: &[Overload],
        arguments: &[Argument],
    ) -> Vec<Candidate> {
        let mut fitting = Vec::new();
        for (index, overload) in overloads.iter().enumerate() {
            if overload.parameters.len() == arguments.len()
                && !is_plainly_unfit(overload, arguments)
            {
                fitting.push((index, self.parameter_types(overload)));
            }
        }
        self.candidates(&fitting, arguments)
    }

    fn chosen(&mut self, overload: &'static Overload, ambiguity: Ambiguity) -> Outcome {
        Outcome::Chosen(Choice { overload, result: self.builtin_type(overload.result), ambiguity })
    }

    /// Whether the target meets these rules, so that its compiler declares their built-ins.
    pub(super) fn is_available(&mut self, rules: &[RuleId], has_fp64: Option<bool>) -> bool {
        rules.iter().flat_map(|rule| &rule.rule().needs).all(|clause| {
            clause.iter().any(|way| {
                (way.language == Version::V1_0 || self.is_at_least(way.language))
                    && match (way.capability, has_fp64) {
                        (None, _) => true,
                        _ if way.opt_in => false,
                        (Some(FP64), Some(supposed)) => supposed,
                        (Some(name), _) => self.answers.ask(Question::Has(name)),
                    }
            })
        })
    }

    fn builtin_type(&mut self, parameter: Parameter) -> Type {
        let ty = Type::of(parameter.ty);
        match parameter.pointee {
            Some(qualifiers) => self.tree.types.pointer_to(ty, qualifiers),
            None => ty,
        }
    }

    fn parameter_types(&mut self, overload: &Overload) -> Vec<Type> {
        overload.parameters.iter().map(|parameter| self.builtin_type(*parameter)).collect()
    }

    pub(super) fn apply_builtin(
        &mut self,
        name: TokenId,
        choice: Choice,
        values: &mut [ExpressionId],
    ) -> ExpressionId {
        match choice.ambiguity {
            Ambiguity::None => {}
            Ambiguity::Literal => {
                let is_literal = |value: &&ExpressionId| {
                    self.type_of(**value) == Type::Number(Scalar::Literal, 1)
                };
                let at = values
                    .iter()
                    .find(is_literal)
                    .map_or(name, |value| self.tree.origin_of_literal(*value));
                self.report_with(FP64, Cause::AmbiguousLiteral, at, &[&name]);
            }
            Ambiguity::Rival(capability) => {
                let (given, help) =
                    (self.spell_arguments(values), self.cast_advice(choice.overload, values));
                self.report(Cause::AmbiguousElsewhere, name, &[&name, &given, &capability])
                    .help(help);
            }
        }
        for (index, value) in values.iter_mut().enumerate() {
            let mut parameter = self.builtin_type(choice.overload.parameters[index]);
            // Resolution has settled what an unqualified pointer is.
            if let (Type::Pointer(_, given), Type::Pointer(_, wanted)) =
                (self.type_of(*value), &mut parameter)
            {
                wanted.space = given.space;
            }
            *value = self.convert(*value, parameter, Purpose::Argument(index, name));
        }
        self.add_call(name, Callee::Builtin(choice.overload), values, choice.result)
    }

    /// Says why a call fails, with the overloads that came closest.
    fn explain_call(
        &mut self,
        name: TokenId,
        overloads: &'static [Overload],
        values: &[ExpressionId],
        outcome: Outcome,
    ) {
        let counts = || overloads.iter().map(|overload| overload.parameters.len());
        if counts().all(|count| count != values.len()) {
            return self.report_argument_count(name, counts().collect(), values);
        }
        if !self.spend(name, 40 * overloads.len()) {
            return;
        }
        let arguments: Vec<_> = values.iter().map(|value| self.argument(*value)).collect();
        let arguments = with_literals_as(Scalar::Double, &arguments);
        let (cause, closest) = match outcome {
            Outcome::Ambiguous => {
                (Cause::AmbiguousCall, unbeaten(&self.builtin_candidates(overloads, &arguments)))
            }
            _ => (Cause::NoOverload, self.closest_overloads(overloads, &arguments)),
        };
        let mut closest: Vec<&Overload> =
            closest.into_iter().map(|index| &overloads[index]).collect();
        // Among equally close overloads, name those that every device has.
        closest.sort_by_key(|overload| capabilities_of(overload).count());
        let mut notes = Vec::new();
        for overload in closest.iter().take(MOST_SHOWN) {
            let parameters = self.parameter_types(overload);
            notes.push(self.spell_overload(name, &parameters));
        }
        let help = closest.first().and_then(|overload| self.cast_advice(overload, values));
        let given = self.spell_arguments(values);
        self.report(cause, name, &[&name, &given]).notes(notes).help(help);
    }

    /// The overloads that take the most arguments without conversion.
    fn closest_overloads(&mut self, overloads: &[Overload], arguments: &[Argument]) -> Vec<usize> {
        let mut scores = Vec::new();
        for (index, overload) in
            overloads.iter().enumerate().filter(|(_, own)| own.parameters.len() == arguments.len())
        {
            let mut score = 0;
            for (argument, parameter) in arguments.iter().zip(self.parameter_types(overload)) {
                score += match (argument.ty, parameter) {
                    (given, wanted) if given == wanted => 4,
                    _ if self.can_pass(*argument, parameter) => 3,
                    (Type::Number(_, m), Type::Number(_, n)) if m == n => 2,
                    (Type::Image(a, _), Type::Image(b, _)) if a == b => 4,
                    (Type::Pointer(a, _), Type::Pointer(b, _)) if a == b => 2,
                    _ => 0,
                };
            }
            scores.push((score, index));
        }
        let best = scores.iter().map(|(score, _)| *score).max();
        scores
            .into_iter()
            .filter(|(score, _)| Some(*score) == best)
            .map(|(_, index)| index)
            .collect()
    }

    /// Advice on making the first differing argument fit an overload.
    fn cast_advice(&mut self, overload: &Overload, values: &[ExpressionId]) -> Option<String> {
        let parameters = self.parameter_types(overload);
        let mut pairs: Vec<_> =
            values.iter().map(|value| self.argument(*value)).zip(parameters).enumerate().collect();
        pairs.retain(|(_, (argument, parameter))| argument.ty != *parameter);
        let unfit = pairs
            .iter()
            .position(|(_, (argument, parameter))| !self.can_pass(*argument, *parameter));
        let &(index, (argument, wanted)) = pairs.get(unfit.unwrap_or(0))?;
        let advice = match (argument.ty, wanted) {
            (Type::Number(_, 1), Type::Number(..)) => {
                format!("cast it to `{}`", self.spell(wanted))
            }
            (given, _) => self.conversion_help(given, wanted)?,
        };
        Some(format!("for argument {}, {advice}", index + 1))
    }
}

fn with_literals_as(scalar: Scalar, arguments: &[Argument]) -> Vec<Argument> {
    let mut settled = arguments.to_vec();
    for argument in
        settled.iter_mut().filter(|argument| argument.ty == Type::Number(Scalar::Literal, 1))
    {
        argument.ty = Type::Number(scalar, 1);
    }
    settled
}

/// A quick test that spares ranking most overloads: a vector fits only its own type.
fn is_plainly_unfit(overload: &Overload, arguments: &[Argument]) -> bool {
    let mut index = 0;
    while index < arguments.len() {
        if let Type::Number(given, width @ 2..) = arguments[index].ty
            && !matches!(overload.parameters[index].ty, crate::types::Basic::Number(wanted, own) if wanted as u8 == given as u8 && own == width)
        {
            return true;
        }
        index += 1;
    }
    false
}

fn capabilities_of(overload: &Overload) -> impl Iterator<Item = &'static str> {
    overload
        .rules
        .iter()
        .flat_map(|rule| &rule.rule().needs)
        .filter_map(|clause| clause[0].capability)
}
