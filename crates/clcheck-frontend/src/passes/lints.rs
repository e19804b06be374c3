//! Code that compiles here, but is slow, or fails on some compilers or linkers.

use super::Walk;
use super::calls::CallGraph;
use crate::diagnostic::Cause;
use crate::lex::sym;
use crate::tree::{Constant, Expression, ExpressionId, ExpressionKind, Tree};
use crate::types::{Scalar, Type};

/// Whether an expression indexes a vector, or does arithmetic in the type of a constant without a
/// suffix.
#[inline(always)]
pub(super) fn is_candidate(tree: &Tree, expression: &Expression) -> bool {
    match expression.kind {
        ExpressionKind::Binary(sym::COMMA | sym::AND | sym::OR, ..)
        | ExpressionKind::Assign(sym::ASSIGN, ..) => false,
        ExpressionKind::Binary(_, _, right) | ExpressionKind::Assign(_, _, right) => {
            matches!(tree.expression(right).ty, Type::Number(Scalar::Literal, 1))
        }
        ExpressionKind::Index(base, _) => matches!(tree.expression(base).ty, Type::Number(..)),
        _ => false,
    }
}

/// `lint_candidates` are the expressions for which [`is_candidate`] holds.
pub(crate) fn check(walk: &mut Walk<'_>, graph: &CallGraph, lint_candidates: &[ExpressionId]) {
    for &id in lint_candidates {
        let expression = walk.tree.expression(id);
        match expression.kind {
            ExpressionKind::Binary(
                sym::EQ | sym::NE | sym::LT | sym::LE | sym::GT | sym::GE,
                left,
                right,
            ) if is_exact(walk.tree, left) || is_exact(walk.tree, right) => {}
            ExpressionKind::Binary(_, left, right) | ExpressionKind::Assign(_, left, right) => {
                mixed_precision(walk, left, right);
            }
            _ => {
                walk.report(Cause::VectorIndex, expression.at);
            }
        }
    }
    linkage(walk, graph);
    for &call in &graph.recursive_calls {
        walk.report(Cause::Recursion, call);
    }
}

/// Whether it is a constant that a `float` holds exactly, so that a comparison with it is the same
/// in either precision.
fn is_exact(tree: &Tree, id: ExpressionId) -> bool {
    matches!(tree.expression(id).constant, Constant::Real(value) if f64::from(value as f32) == value)
}

/// Arithmetic whose type is that of a constant without a suffix.
fn mixed_precision(walk: &mut Walk<'_>, left: ExpressionId, right: ExpressionId) {
    let tree = walk.tree;
    let (left, right) = (tree.unconverted(left), tree.unconverted(right));
    let is_narrow =
        |id| matches!(tree.expression(id).ty, Type::Number(Scalar::Float | Scalar::Half, 1));
    if is_narrow(left) || is_narrow(right) {
        let literal = if is_narrow(left) { right } else { left };
        walk.report(Cause::DoubleLiteral, tree.origin_of_literal(literal));
    }
}

/// Calls for which a linker may find no function.
fn linkage(walk: &mut Walk<'_>, graph: &CallGraph) {
    let mut is_called = vec![false; graph.nodes.len()];
    for &(id, call) in graph.nodes.iter().flat_map(|node| &node.calls) {
        if std::mem::replace(&mut is_called[id.0 as usize], true) {
            continue;
        }
        let callee = walk.tree.function(id);
        if callee.body.is_none() && walk.tokens.text(call) != "printf" {
            walk.report(Cause::NeverDefined, call).related(callee.at, "declared here");
        } else if let (Some(at), false) = (callee.plain_inline, callee.is_kernel) {
            walk.report(Cause::PlainInline, at);
        }
    }
}
