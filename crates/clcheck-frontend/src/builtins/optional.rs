//! The rules that an overload comes under through the optional types that it uses.

use super::{RuleId, Syntax, syntax_rule};
use crate::types::basic::Scalar;

/// A set of the bits below.
pub(super) type OptionalTypes = usize;

const DOUBLE: OptionalTypes = 1;
const HALF: OptionalTypes = 2;
const LONG: OptionalTypes = 4;
pub(super) const GENERIC: OptionalTypes = 8;

const SYNTAX: [(OptionalTypes, Syntax); 4] = [
    (DOUBLE, Syntax::Double),
    (HALF, Syntax::Half),
    (LONG, Syntax::Long),
    (GENERIC, Syntax::Generic),
];

pub(super) fn uses_of(element: Scalar) -> OptionalTypes {
    match element {
        Scalar::Double => DOUBLE,
        Scalar::Half => HALF,
        Scalar::Long | Scalar::ULong => LONG,
        _ => 0,
    }
}

/// The lists of rules for the overloads that one rule declares. Few differ, so each is made once.
pub(super) struct RuleLists {
    declaring: RuleId,
    by_uses: [Option<Box<[RuleId]>>; 16],
}

impl RuleLists {
    pub(super) fn new(declaring: RuleId) -> Self {
        Self { declaring, by_uses: [const { None }; 16] }
    }

    pub(super) fn of(&mut self, uses: OptionalTypes) -> Box<[RuleId]> {
        if let Some(rules) = &self.by_uses[uses] {
            return Box::from(&rules[..]);
        }
        let mut rules = Vec::new();
        if !self.declaring.rule().needs.is_empty() {
            rules.push(self.declaring);
        }
        for &(bit, syntax) in &SYNTAX {
            if uses & bit != 0 && syntax_rule(syntax) != self.declaring {
                rules.push(syntax_rule(syntax));
            }
        }
        self.by_uses[uses].insert(rules.into_boxed_slice()).clone()
    }
}
