//! `uninitialised`: a read that no store can precede, and a function that ends without its value.
//!
//! A store to any part of a variable, on any path, counts for all of it.

use std::collections::{HashMap, HashSet};

use super::body::Body;
use super::edges::{Edges, reached};
use super::effects::EffectKind;
use super::graph::{Action, END, ENTRY, Graph};
use super::values::Values;
use crate::diagnostic::Cause;
use crate::passes::Walk;
use crate::tree::{Storage, Variable};
use crate::types::{Space, Type};

/// Checks a function that has a result.
pub(super) fn check_result(walk: &mut Walk<'_>, body: &Body, graph: &Graph) {
    let tree = walk.tree;
    // `__builtin_unreachable` and `__builtin_trap` are among the unknown names.
    let is_reached = reached(graph.nodes.len(), vec![ENTRY], |index| {
        let node = &graph.nodes[index];
        let may_stop =
            graph.effects_of(node).any(|(_, own)| matches!(own.kind, EffectKind::Unknown));
        match node.action {
            _ if may_stop => &[],
            // The cases of a `switch` may well cover every value that it is given.
            Action::Switch { has_default: false, .. } => &node.next[1..],
            _ => &node.next,
        }
    });
    if is_reached[END] {
        let name = walk.tokens.text(body.name);
        let subjects = || vec![clcheck_text::words::shorten(name, 80).into_owned()];
        walk.diagnostics.add(Cause::EndsWithoutValue, tree.statement(body.statement).at, subjects);
    }
}

pub(super) fn starts_empty(variable: &Variable) -> bool {
    variable.storage == Storage::Automatic
        && variable.initializer.is_none()
        && matches!(variable.ty.qualifiers.space, Space::Private | Space::Unqualified)
        // A library object such as an event is often passed on only to be ignored.
        && !matches!(variable.ty.ty, Type::Opaque(_) | Type::Unknown)
}

/// `None` if the steps run out.
pub(super) fn check_variables(walk: &mut Walk<'_>, body: &Body, graph: &Graph) -> Option<()> {
    let tree = walk.tree;
    // Code that was skipped may store in any variable that it names.
    let is_followed = |id| {
        let variable = tree.variable(id);
        starts_empty(variable) && !body.skipped_words.contains(&walk.tokens.sym(variable.at))
    };
    let Values { count, found, mut choices, .. } = Values::of(graph, is_followed)?;
    let (mut stores, mut reads) = (Vec::new(), Vec::new());
    // By variable, the latest node that is sure to have read it.
    let mut readers = HashMap::new();
    for (index, node) in graph.live_nodes() {
        for (value, effect) in graph.effects_of(node) {
            let Some(before) = found[value] else { continue };
            match (effect.kind, effect.expression) {
                (EffectKind::Read(id), Some(read)) => {
                    reads.push((read, id, before));
                    if effect.guard.is_none() {
                        readers.insert(id, index);
                    }
                }
                // `sum += x` cannot be what gives `sum` its first value.
                (EffectKind::Store(id, _), _) if readers.get(&id) == Some(&index) => {
                    choices.push((before, value));
                }
                (EffectKind::Store(..) | EffectKind::Escape(_), _) => stores.push(value),
                _ => {}
            }
        }
    }
    let may_be_stored = Edges::of(count, choices.iter().copied()).reached(stores);
    reads.retain(|&(_, _, value)| !may_be_stored[value]);
    reads.sort_unstable();
    let mut reported = HashSet::new();
    for (read, id, _) in reads.into_iter().filter(|&(_, id, _)| reported.insert(id)) {
        walk.report(Cause::ReadBeforeStore, tree.expression(read).at)
            .related(tree.variable(id).at, "declared here without a value");
    }
    Some(())
}
