//! The lints that follow a function's control flow. Each would rather miss a doubtful case than
//! warn of correct code. A lint that cannot follow a function reports that, and goes on to the
//! next.

mod barriers;
mod body;
mod bounds;
mod control;
mod edges;
mod effects;
mod graph;
mod influence;
mod uniform;
mod uninitialised;
mod values;

use clcheck_program::Code;
use clcheck_text::{Site, words};

use self::body::Body;
use self::graph::Graph;
use self::influence::Summary;
use super::Walk;
use super::calls::CallGraph;
use crate::diagnostic::{Cause, Diagnostic, Severity, Unplaced};
use crate::tree::{Function, FunctionId, Storage, TokenId, Tree, VariableId};
use crate::types::Type;

/// How many functions that were not followed get a diagnostic each. The last counts the others.
const MOST_GAPS: usize = 50;

/// A function that some lints could not follow.
struct SkippedLints {
    name: TokenId,
    codes: Vec<Code>,
    reason: &'static str,
    /// The code that stopped the lints, if it has a place.
    obstacle: Option<TokenId>,
}

/// How a body relates to barriers.
#[derive(Clone, Copy, Default)]
struct Barriers {
    /// The body may reach a barrier.
    are_reached: bool,
    /// The body may reach a barrier, or its result may decide whether a barrier runs.
    matter: bool,
}

struct Lints {
    barriers: barriers::Lint,
    used_parameters: uninitialised::UsedParameters,
    gaps: Vec<SkippedLints>,
}

pub(crate) fn check(walk: &mut Walk<'_>, calls: &CallGraph) {
    let tree = walk.tree;
    let problems = walk.diagnostics.list.iter();
    let errors = problems.filter(|problem| problem.diagnostic.severity == Severity::Error);
    let mut errors: Vec<_> = errors.map(|error| error.at).collect();
    errors.sort_unstable();
    // Code with an error is not what its author meant, and the error already fails the check.
    let is_sound = |body: &Body| {
        let next = errors.get(errors.partition_point(|&at| at < body.name));
        next.is_none_or(|&at| at > tree.statement(body.statement).at)
    };
    let is_reached = calls.reached_functions(tree);
    let mut bodies = Vec::new();
    for &id in calls.order.iter().filter(|id| is_reached[id.0 as usize]) {
        let body = Body::of_function(walk, tree.function(id));
        bodies.extend(body.filter(is_sound).map(|body| (id, body)));
    }
    let barriers = barriers_by_function(calls, &bodies);
    let mut lints = Lints {
        barriers: barriers::Lint::new(tree),
        used_parameters: Default::default(),
        gaps: Vec::new(),
    };
    for (id, body) in &bodies {
        let summary = lints.check(walk, Some(tree.function(*id)), body, barriers[id.0 as usize]);
        lints.barriers.summaries[id.0 as usize] = summary;
    }
    for id in blocks_at_program_scope(tree) {
        let Some(body) = Body::of_block(walk, id).filter(is_sound) else { continue };
        if lints
            .check(walk, None, &body, Barriers { are_reached: true, matter: true })
            .holds_barrier
        {
            let (codes, reason) = (vec![Code::BarrierDivergence], BLOCK_CALLS);
            lints.gaps.push(SkippedLints { name: body.name, codes, reason, obstacle: None });
        }
    }
    report_gaps(walk, lints.gaps);
}

const BLOCK_CALLS: &str = "clcheck does not follow calls of blocks";

impl Lints {
    /// Runs the lints that can apply to a body.
    fn check(
        &mut self,
        walk: &mut Walk<'_>,
        function: Option<&Function>,
        body: &Body,
        barriers: Barriers,
    ) -> Summary {
        let result = function.map(|function| walk.tree.types.prototype(function.prototype).result);
        let has_result = !matches!(result, None | Some(Type::Void | Type::Unknown));
        let follows_ids = barriers.are_reached || barriers.matter && has_result;
        if !(follows_ids || has_result || body.has_empty_variable || body.has_index_outside) {
            return Summary::default();
        }
        let unfollowed = Summary { holds_barrier: body.has_collective, ..Summary::default() };
        let mut gap = |codes: &[(bool, Code)], reason, obstacle| {
            let codes: Vec<_> = codes.iter().filter(|own| own.0).map(|own| own.1).collect();
            if !codes.is_empty() {
                self.gaps.push(SkippedLints { name: body.name, codes, reason, obstacle });
            }
        };
        let graph = match Graph::of(walk, body) {
            Ok(graph) => graph,
            Err(skipped) => {
                let codes = [
                    (follows_ids, Code::BarrierDivergence),
                    (has_result || body.has_empty_variable, Code::Uninitialised),
                    (body.has_index_outside, Code::OutOfBounds),
                ];
                gap(&codes, "a statement in it was not understood", Some(skipped));
                return unfollowed;
            }
        };
        if body.has_index_outside {
            bounds::check(walk, &graph);
        }
        if has_result {
            uninitialised::check_result(walk, body, &graph);
        }
        let lost_variables = body.has_empty_variable
            && uninitialised::check_variables(walk, body, &graph, &mut self.used_parameters)
                .is_none();
        let summary = if follows_ids {
            self.barriers.check(walk, function, body, &graph)
        } else {
            Some(Summary::default())
        };
        let codes =
            [(summary.is_none(), Code::BarrierDivergence), (lost_variables, Code::Uninitialised)];
        gap(&codes, "it has too many variables for so tangled a control flow", None);
        let is_hidden = barriers.are_reached && body.first_block_call.is_some();
        gap(&[(is_hidden, Code::BarrierDivergence)], BLOCK_CALLS, body.first_block_call);
        summary.unwrap_or(unfollowed)
    }
}

impl CallGraph {
    /// By function, whether a kernel reaches it. In a program without kernels, all count.
    pub(crate) fn reached_functions(&self, tree: &Tree) -> Vec<bool> {
        let count = tree.functions.len();
        let mut pending: Vec<_> =
            (0..count).filter(|&index| tree.functions[index].is_kernel).collect();
        // The call graph lacks the calls that such a block makes.
        let all_count = pending.is_empty() || blocks_at_program_scope(tree).next().is_some();
        let mut is_reached = vec![all_count; count];
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut is_reached[index], true) {
                pending.extend(self.nodes[index].calls.iter().map(|(callee, _)| callee.0 as usize));
            }
        }
        is_reached
    }
}

fn blocks_at_program_scope(tree: &Tree) -> impl Iterator<Item = VariableId> {
    let blocks = (0..).map(VariableId).zip(&tree.variables).filter(|(_, variable)| {
        variable.storage == Storage::Lasting && matches!(variable.ty.ty, Type::Block(_))
    });
    blocks.map(|(id, _)| id)
}

/// Callees precede their callers among the `bodies`.
fn barriers_by_function(calls: &CallGraph, bodies: &[(FunctionId, Body)]) -> Vec<Barriers> {
    let mut barriers = vec![Barriers::default(); calls.nodes.len()];
    let callees =
        |id: FunctionId| calls.nodes[id.0 as usize].calls.iter().map(|call| call.0.0 as usize);
    for (id, body) in bodies {
        let are_reached =
            body.has_collective || callees(*id).any(|callee| barriers[callee].are_reached);
        barriers[id.0 as usize] = Barriers { are_reached, matter: are_reached };
    }
    for &(id, _) in bodies.iter().rev() {
        if barriers[id.0 as usize].matter {
            callees(id).for_each(|callee| barriers[callee].matter = true);
        }
    }
    barriers
}

/// A lint that was left out says nothing of whether the program builds, so each gap is only a
/// warning. Unlike other warnings they are not folded, since each names its own function.
fn report_gaps(walk: &mut Walk<'_>, mut gaps: Vec<SkippedLints>) {
    gaps.sort_by_key(|gap| gap.name);
    for (index, gap) in gaps.iter().enumerate().take(MOST_GAPS) {
        let codes: Vec<_> = gap.codes.iter().map(|code| format!("`{code}`")).collect();
        let name = words::shorten(walk.tokens.text(gap.name), 80).into_owned();
        let subjects = [name, words::list(&codes, "or"), gap.reason.to_owned()];
        let diagnostic = Diagnostic {
            severity: Severity::Warning,
            repeats: if index + 1 == MOST_GAPS { gaps.len() - MOST_GAPS } else { 0 },
            ..Diagnostic::new(Cause::FlowNotFollowed, &subjects, Site::default())
        };
        let related = gap.obstacle.map(|at| (at, "this was not followed"));
        walk.diagnostics.list.push(Unplaced { related, ..Unplaced::new(diagnostic, gap.name) });
    }
}
