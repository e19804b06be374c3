//! `out-of-bounds`: a constant index outside its array or vector, in code that can run.

use super::control::Control;
use super::edges::reached;
use super::effects::EffectKind;
use super::graph::{Action, ENTRY, Graph};
use crate::diagnostic::Cause;
use crate::passes::Walk;
use crate::tree::{Constant, Expression, ExpressionKind, Tree};
use crate::types::{Length, Type};

pub(super) fn check(walk: &mut Walk<'_>, graph: &Graph) {
    let (tree, control) = (walk.tree, Control::of(graph));
    let is_unknown = |test| matches!(tree.expression(test).constant, Constant::Unknown);
    // By guard, whether a constant of unknown value may skip what it guards.
    let mut may_be_dead = Vec::new();
    for &(test, outer) in &graph.effects.guards {
        may_be_dead
            .push(is_unknown(test) || outer.is_some_and(|outer| may_be_dead[outer as usize]));
    }
    // A constant of unknown value may leave any of its branches dead. Only the code from their join
    // on is sure to run.
    let is_live = reached(graph.nodes.len(), vec![ENTRY], |node| {
        let is_open = match graph.nodes[node].action {
            Action::Test(test, _) => is_unknown(test),
            Action::Switch { test, .. } => !matches!(tree.expression(test).constant, Constant::No),
            Action::Guard(guard) => may_be_dead[guard as usize],
            _ => false,
        };
        if is_open {
            std::slice::from_ref(&control.links[node].join)
        } else {
            &graph.nodes[node].next
        }
    });
    let mut outside = Vec::new();
    for (_, node) in graph.live_nodes().filter(|&(index, _)| is_live[index]) {
        for (_, effect) in graph.effects_of(node) {
            if let (EffectKind::Index, Some(id)) = (effect.kind, effect.expression)
                && !effect.guard.is_some_and(|guard| may_be_dead[guard as usize])
            {
                let access = tree.expression(id);
                outside.extend(excess(tree, access).map(|excess| (access.at, excess)));
            }
        }
    }
    outside.sort_unstable();
    for (at, (index, length)) in outside {
        walk.diagnostics
            .add(Cause::IndexOutside, at, || vec![index.to_string(), length.to_string()]);
    }
}

/// The index and the length, if this is a subscript whose index is outside that length.
pub(super) fn excess(tree: &Tree, access: &Expression) -> Option<(i64, u64)> {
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
