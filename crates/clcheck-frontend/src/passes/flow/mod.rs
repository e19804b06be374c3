//! The lints that follow a function's control flow. Each would rather miss a doubtful case than
//! warn of correct code.

mod barriers;
mod bounds;
mod control;
mod effects;
mod graph;
mod uniform;
mod uninitialised;

use self::graph::Graph;
use super::Walk;
use super::calls::CallGraph;
use crate::diagnostic::Severity;
use crate::tree::{ExpressionKind, Function, TokenId, Tree};

pub(crate) fn check(walk: &mut Walk<'_>, calls: &CallGraph) {
    let tree = walk.tree;
    let is_reached = reached_functions(tree, calls);
    let problems = walk.diagnostics.list.iter().filter(|problem| {
        matches!(problem.diagnostic.severity, Severity::Error | Severity::Undecided)
    });
    let mut problems: Vec<_> = problems.map(|problem| problem.at).collect();
    problems.sort_unstable();
    let mut barriers = barriers::Lint::new(tree);
    for &id in &calls.order {
        let function = tree.function(id);
        if !is_reached[id.0 as usize] || !is_understood(tree, function, &problems) {
            continue;
        }
        let Some(graph) = Graph::of(tree, function) else { continue };
        bounds::check(walk, function, &graph);
        uninitialised::check_result(walk, function, &graph);
        // These two give up on a function when the steps run out.
        uninitialised::check_variables(walk, &graph);
        barriers.check(walk, id, &graph);
    }
}

/// By function, whether a kernel reaches it. In a program without kernels, all count.
fn reached_functions(tree: &Tree, calls: &CallGraph) -> Vec<bool> {
    let count = tree.functions.len();
    let mut pending: Vec<_> = (0..count).filter(|&index| tree.functions[index].is_kernel).collect();
    let mut is_reached = vec![pending.is_empty(); count];
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_reached[index], true) {
            pending.extend(calls.nodes[index].calls.iter().map(|(callee, _)| callee.0 as usize));
        }
    }
    is_reached
}

/// Whether a function has a body with no problem in it, and no statements inside expressions.
fn is_understood(tree: &Tree, function: &Function, problems: &[TokenId]) -> bool {
    use ExpressionKind::{Block, Error, Statements};
    let Some(body) = function.body else { return false };
    let next = problems.get(problems.partition_point(|&at| at < function.at));
    let mut expressions = tree.expressions_of(function).iter();
    next.is_none_or(|&at| at > tree.statement(body).at)
        && !expressions.any(|node| matches!(node.kind, Error(_) | Statements(_) | Block(_)))
}

/// Takes steps for work that is not linear in the input. `None` if too few are left.
fn spend(walk: &mut Walk<'_>, steps: usize) -> Option<()> {
    walk.steps = walk.steps.checked_sub(steps)?;
    Some(())
}
