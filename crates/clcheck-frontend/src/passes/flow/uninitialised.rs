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
use crate::tree::{Callee, ExpressionId, ExpressionKind, Function, Storage, Variable, VariableId};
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

/// Through how many calls an argument is followed, to see whether its value is used.
const MOST_CALLS: usize = 4;

/// For each parameter that was looked at, whether its function is sure to use the value passed.
pub(super) type UsedParameters = HashMap<VariableId, bool>;

/// `None` if the steps run out.
pub(super) fn check_variables(
    walk: &mut Walk<'_>,
    body: &Body,
    graph: &Graph,
    used: &mut UsedParameters,
) -> Option<()> {
    let tree = walk.tree;
    // Code that was skipped may store in any variable that it names.
    let is_followed = |id| {
        let variable = tree.variable(id);
        starts_empty(variable) && !body.skipped_words.contains(&walk.tokens.sym(variable.at))
    };
    let mut reported = HashSet::new();
    let reads = uses_before_stores(walk, body, graph, &is_followed, used, MOST_CALLS)?;
    for (read, id) in reads.into_iter().filter(|&(_, id)| reported.insert(id)) {
        walk.report(Cause::ReadBeforeStore, tree.expression(read).at)
            .related(tree.variable(id).at, "declared here without a value");
    }
    Some(())
}

/// The reads that no store precedes, apart from arguments that the callee only overwrites.
fn uses_before_stores(
    walk: &Walk<'_>,
    body: &Body,
    graph: &Graph,
    is_followed: &dyn Fn(VariableId) -> bool,
    used: &mut UsedParameters,
    calls_left: usize,
) -> Option<Vec<(ExpressionId, VariableId)>> {
    let (tree, mut unused) = (walk.tree, HashSet::new());
    let reads = reads_before_stores(graph, is_followed, &unused)?;
    if reads.is_empty() {
        return Some(reads);
    }
    let read: HashSet<_> = reads.into_iter().map(|(read, _)| read).collect();
    for call in body.expressions.clone().map(|index| tree.expression(ExpressionId(index))) {
        let ExpressionKind::Call(Callee::Function(callee), list) = call.kind else { continue };
        let callee = tree.function(callee);
        for (&parameter, &argument) in callee.parameters.iter().zip(tree.expression_list(list)) {
            let argument = tree.unconverted(argument);
            if read.contains(&argument) && !is_used(walk, callee, parameter, used, calls_left) {
                unused.insert(argument);
            }
        }
    }
    reads_before_stores(graph, is_followed, &unused)
}

fn is_used(
    walk: &Walk<'_>,
    function: &Function,
    parameter: VariableId,
    used: &mut UsedParameters,
    calls_left: usize,
) -> bool {
    if let Some(&known) = used.get(&parameter) {
        return known;
    }
    let mut uses = || {
        let calls_left = calls_left.checked_sub(1)?;
        let body = Body::of_function(walk, function)?;
        let graph = Graph::of(walk, &body).ok()?;
        uses_before_stores(walk, &body, &graph, &|id| id == parameter, used, calls_left)
    };
    let is_used = uses().is_some_and(|uses| !uses.is_empty());
    used.insert(parameter, is_used);
    is_used
}

fn reads_before_stores(
    graph: &Graph,
    is_followed: &dyn Fn(VariableId) -> bool,
    ignored: &HashSet<ExpressionId>,
) -> Option<Vec<(ExpressionId, VariableId)>> {
    let Values { count, found, mut choices, .. } = Values::of(graph, is_followed)?;
    let (mut stores, mut reads) = (Vec::new(), Vec::new());
    // By variable, the latest node that is sure to have read it.
    let mut readers = HashMap::new();
    for (index, node) in graph.live_nodes() {
        for (value, effect) in graph.effects_of(node) {
            let Some(before) = found[value] else { continue };
            match (effect.kind, effect.expression) {
                (EffectKind::Read(id), Some(read)) if !ignored.contains(&read) => {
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
    Some(reads.into_iter().map(|(read, id, _)| (read, id)).collect())
}
