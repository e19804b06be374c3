//! The one loop over every expression.
//!
//! A large program's arena is many times the size of the processor's cache, so each walk of it
//! costs the same, however little the walk does. The passes share this loop.

use super::capabilities::Uses;
use super::{Walk, calls, lints};
use crate::tree::{ExpressionId, TokenId};
use crate::types::{Scalar, Type};

/// What the passes take from the expressions.
pub(crate) struct ExpressionScan {
    /// For each rule, the first tokens to which it applies, in order.
    pub(crate) places: Box<[Vec<TokenId>]>,
    pub(crate) first_barrier: Option<TokenId>,
    /// The expressions that the call graph is made of, in order.
    pub(crate) references: Vec<ExpressionId>,
    /// The expressions that a lint may object to.
    pub(crate) lint_candidates: Vec<ExpressionId>,
    /// Whether the type of some constant depends on fp64.
    pub(crate) has_double_constant: bool,
}

impl ExpressionScan {
    pub(crate) fn of(walk: &Walk<'_>) -> Self {
        let mut uses = Uses::of_declarations(walk);
        let (mut references, mut lint_candidates) = (Vec::new(), Vec::new());
        let mut has_double_constant = false;
        // A plain loop, since build scripts run it unoptimised.
        let (expressions, mut index) = (walk.tree.expressions.as_slice(), 0);
        while index < expressions.len() {
            let expression = &expressions[index];
            uses.expression(index, expression);
            if calls::is_reference(expression) {
                references.push(ExpressionId(index as u32));
            }
            if lints::is_candidate(walk.tree, expression) {
                lint_candidates.push(ExpressionId(index as u32));
            }
            has_double_constant |= matches!(expression.ty, Type::Number(Scalar::Literal, _));
            index += 1;
        }
        Self {
            first_barrier: uses.first_barrier,
            places: uses.finish(),
            references,
            lint_candidates,
            has_double_constant,
        }
    }
}
