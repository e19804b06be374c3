//! `uninitialised`: a read that no store can precede, and a function that ends without its value.
//!
//! A store to any part of a variable, on any path, counts for all of it.

use super::effects::Deed;
use super::graph::{Action, END, Graph};
use super::spend;
use crate::diagnostic::Cause;
use crate::passes::Walk;
use crate::tree::{Expression, ExpressionKind, Function, Storage, Variable, VariableId};
use crate::types::{Space, Type};

pub(super) fn check_result(walk: &mut Walk<'_>, function: &Function, graph: &Graph) {
    let tree = walk.tree;
    if matches!(tree.types.signature(function.signature).result, Type::Void | Type::Unknown) {
        return;
    }
    // The cases of a `switch` may well cover every value that it is given.
    let is_reached = graph.reached_along(|node| match node.action {
        Action::Switch { has_default: false, .. } => &node.next[1..],
        _ => &node.next,
    });
    let stops = |node: &Expression| {
        matches!(node.kind, ExpressionKind::Call(..))
            && matches!(walk.tokens.text(node.at), "__builtin_unreachable" | "__builtin_trap")
    };
    if let Some(body) = function.body.filter(|_| is_reached[END])
        && !tree.expressions_of(function).iter().any(stops)
    {
        let name = walk.tokens.text(function.at);
        let subjects = || vec![clcheck_text::words::shorten(name, 80).into_owned()];
        walk.diagnostics.add(Cause::EndsWithoutValue, tree.statement(body).at, subjects);
    }
}

pub(super) fn check_variables(walk: &mut Walk<'_>, graph: &Graph) -> Option<()> {
    let mut variables = Vec::new();
    for node in &graph.nodes {
        if let Action::Declare(id) = node.action
            && starts_empty(walk.tree.variable(id))
        {
            variables.push(id);
        }
    }
    variables.sort_unstable();
    variables.chunks(u64::BITS as usize).try_for_each(|batch| check_batch(walk, graph, batch))
}

fn starts_empty(variable: &Variable) -> bool {
    variable.storage == Storage::Automatic
        && variable.initializer.is_none()
        && matches!(variable.ty.qualifiers.space, Space::Private | Space::Unqualified)
        // A library object such as an event is often passed on only to be ignored.
        && !matches!(variable.ty.ty, Type::Opaque(_) | Type::Unknown)
}

/// Checks as many variables as there are bits in a word. They are sorted.
fn check_batch(walk: &mut Walk<'_>, graph: &Graph, batch: &[VariableId]) -> Option<()> {
    let (tree, count) = (walk.tree, graph.nodes.len());
    let (effects, is_live) = (graph.effects(tree), graph.reached());
    let bit = |id| batch.binary_search(&id).map_or(0, |index| 1u64 << index);
    let mut stores = vec![0; count];
    // The reads that no store in their own node precedes, by node.
    let mut reads = Vec::new();
    for node in (0..count).filter(|&node| is_live[node]) {
        spend(walk, 1 + effects.at(node).len() / 4)?;
        let mut needed = 0;
        for effect in effects.at(node) {
            match effect.deed {
                Deed::Read(id) if bit(id) & !stores[node] != 0 => {
                    reads.push((node, id, effect.expression));
                    if effect.guard.is_none() {
                        needed |= bit(id);
                    }
                }
                // `sum += x` cannot be what gives `sum` its first value.
                Deed::Store(id, _) => stores[node] |= bit(id) & !needed,
                Deed::Escape(id) => stores[node] |= bit(id),
                _ => {}
            }
        }
    }
    if reads.is_empty() {
        return Some(());
    }

    // By node, the variables that may hold something on arrival. A node is revisited only when
    // it gains a bit, which bounds the work.
    let mut stored = vec![0; count];
    let mut pending: Vec<_> = (0..count).filter(|&node| stores[node] != 0).collect();
    while let Some(node) = pending.pop() {
        let mut leaving = stored[node] | stores[node];
        if let Action::Declare(id) = graph.nodes[node].action {
            leaving &= !bit(id);
        }
        for &next in &graph.nodes[node].next {
            if leaving & !stored[next] != 0 {
                stored[next] |= leaving;
                pending.push(next);
            }
        }
    }

    reads.sort_unstable_by_key(|&(_, _, read)| read);
    let mut reported = 0;
    for (node, id, read) in reads {
        if bit(id) & !(stored[node] | reported) != 0 {
            reported |= bit(id);
            walk.report(Cause::ReadBeforeStore, tree.expression(read).at)
                .related(tree.variable(id).at, "declared here without a value");
        }
    }
    Some(())
}
