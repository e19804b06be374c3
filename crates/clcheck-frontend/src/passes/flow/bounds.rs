//! `out-of-bounds`: a constant index outside its array or vector, in code that can run.

use super::effects::Deed;
use super::graph::{Action, Graph};
use crate::diagnostic::Cause;
use crate::passes::Walk;
use crate::tree::{Constant, Expression, ExpressionKind, Function, Tree};
use crate::types::{Length, Type};

pub(super) fn check(walk: &mut Walk<'_>, function: &Function, graph: &Graph) {
    let tree = walk.tree;
    if !tree.expressions_of(function).iter().any(|node| excess(tree, node).is_some()) {
        return;
    }
    // A constant that picks a way which the graph does not know may leave any of them dead.
    let is_live = graph.reached_along(|node| match node.action {
        Action::Test(test, _) if matches!(tree.expression(test).constant, Constant::Unknown) => &[],
        Action::Switch { test, .. } if !matches!(tree.expression(test).constant, Constant::No) => {
            &[]
        }
        _ => &node.next,
    });
    let effects = graph.effects(tree);
    for node in (0..graph.nodes.len()).filter(|&node| is_live[node]) {
        for effect in effects.at(node).iter().filter(|effect| matches!(effect.deed, Deed::Index)) {
            let access = tree.expression(effect.expression);
            if let Some((index, length)) = excess(tree, access) {
                let subjects = || vec![index.to_string(), length.to_string()];
                walk.diagnostics.add(Cause::IndexOutside, access.at, subjects);
            }
        }
    }
}

/// The index and the length, if this is a subscript whose index is outside that length.
fn excess(tree: &Tree, access: &Expression) -> Option<(i64, u64)> {
    let ExpressionKind::Index(base, index) = access.kind else { return None };
    let Constant::Integer(index) = tree.expression(index).constant else { return None };
    let base = tree.expression(tree.unconverted(base));
    let length = match base.ty {
        Type::Number(_, width) => u64::from(width),
        Type::Array(array) => match tree.types.array(array).length {
            // Such a member usually stands for data of any length that follows the structure.
            Length::Known(0 | 1) if matches!(base.kind, ExpressionKind::Member(_)) => return None,
            Length::Known(length) => length,
            Length::Open | Length::Unknown => return None,
        },
        _ => return None,
    };
    (index < 0 || index as u64 >= length).then_some((index, length))
}
