//! `barrier-divergence`: a barrier or collective that only some work-items of a group may reach.
//!
//! The work-items' ids are followed forwards, through the values that are made from them and the
//! tests that read those, to the calls that the tests decide. Callees are summarised first.

use std::cell::OnceCell;
use std::collections::VecDeque;

use super::body::Body;
use super::edges::Edges;
use super::effects::EffectKind;
use super::graph::Graph;
use super::influence::{Fact, Influence, Summary, is_followed};
use super::uniform::{self, WorkGroup, is_collective};
use super::values::Values;
use crate::diagnostic::Cause;
use crate::lex::sym;
use crate::passes::Walk;
use crate::tree::{Callee, ExpressionId, ExpressionKind, Function, Tree};

pub(super) struct Lint {
    /// By function. A function that was not analysed keeps the default, which causes no warning.
    pub(super) summaries: Vec<Summary>,
    /// The least size that any kernel requires in each dimension, which is assumed for other
    /// functions.
    least_sizes: Option<[u32; 3]>,
    origins: OnceCell<Vec<Option<ExpressionId>>>,
}

impl Lint {
    pub(super) fn new(tree: &Tree) -> Self {
        let sizes = tree.functions.iter().filter_map(|function| Some(function.work_group?.1));
        Self {
            summaries: vec![Summary::default(); tree.functions.len()],
            least_sizes: sizes.reduce(|a, b| std::array::from_fn(|axis| a[axis].min(b[axis]))),
            origins: OnceCell::new(),
        }
    }

    /// Checks and summarises a body, whose callees are already summarised. A block at program scope
    /// has no function. `None` if the steps run out.
    pub(super) fn check(
        &self,
        walk: &mut Walk<'_>,
        function: Option<&Function>,
        body: &Body,
        graph: &Graph,
    ) -> Option<Summary> {
        let (tree, tokens) = (walk.tree, walk.tokens);
        let sizes = function.and_then(|function| {
            let own_sizes = function.work_group.map(|(_, sizes)| sizes);
            if function.is_kernel { own_sizes } else { self.least_sizes }
        });
        let origins = self.origins.get_or_init(|| uniform::origins(tree));
        let values = Values::of(graph, |id| is_followed(tree.variable(id)))?;
        let group = WorkGroup { tree, tokens, sizes, origins };
        let influence = Influence::of(group, body, graph, &values, &self.summaries);
        let causes = spread_ids(&influence);

        let (mut own_barriers, mut divergent) = (Vec::new(), Vec::new());
        for (_, node) in graph.live_nodes() {
            for (index, effect) in graph.effects_of(node) {
                let (EffectKind::Call, Some(call)) = (effect.kind, effect.expression) else {
                    continue;
                };
                let Some(cause) = self.barrier_cause(walk, call) else { continue };
                let barrier = influence.vertex(Fact::Barrier(index));
                own_barriers.extend((node.block_depth == 0).then_some(barrier));
                if let Some(condition) = causes[barrier].and_then(|own| influence.expression(own)) {
                    divergent.push((call, cause, condition));
                }
            }
        }
        divergent.sort_by_key(|&(call, ..)| call);
        for (call, cause, condition) in divergent {
            // Only the first warning of a cause is kept, so long conditions are searched once.
            let added = walk.report(cause, tree.expression(call).at);
            if added.0.is_some() {
                let operand = differing_operand(tree, &influence, &causes, condition);
                added.related(tree.expression(operand).first, "this depends on the work-item's id");
            }
        }

        let reversed = influence.edges.iter().map(|&(from, to)| (to, from));
        let sources = Edges::of(influence.vertex_count(), reversed);
        let parameters_behind = |vertices| {
            let is_source = sources.reached(vertices);
            let parameters = function.map_or(&[][..], |function| &function.parameters);
            let matters = |parameter| {
                let initial = values.initial.binary_search_by_key(parameter, |&(id, _)| id);
                initial
                    .is_ok_and(|at| is_source[influence.vertex(Fact::Value(values.initial[at].1))])
            };
            parameters.iter().map(matters).collect()
        };
        let result = influence.vertex(Fact::Result);
        Some(Summary {
            holds_barrier: !own_barriers.is_empty(),
            steering: parameters_behind(own_barriers),
            returns_id: causes[result].is_some(),
            feeding: parameters_behind(vec![result]),
        })
    }

    /// What to report if this expression is a call that the whole group must make.
    fn barrier_cause(&self, walk: &Walk<'_>, id: ExpressionId) -> Option<Cause> {
        let call = walk.tree.expression(id);
        match call.kind {
            ExpressionKind::Call(Callee::Function(callee), _) => {
                self.summaries[callee.0 as usize].holds_barrier.then_some(Cause::DivergentCall)
            }
            ExpressionKind::Call(Callee::Builtin(_) | Callee::Special(_), _) => {
                is_collective(walk.tokens.text(call.at)).then_some(Cause::DivergentBarrier)
            }
            _ => None,
        }
    }
}

/// By vertex, why its fact differs between work-items, if it does: for a value the fact that it
/// depends on, and for a fact of control the condition on which the work-items diverge.
///
/// A condition is followed to all that it decides before any further value is. So a loop whose
/// counter differs only because some work-items skip the loop is never taken for the cause.
fn spread_ids(influence: &Influence<'_>) -> Vec<Option<usize>> {
    let dependants = Edges::of(influence.vertex_count(), influence.edges.iter().copied());
    let mut causes = vec![None; influence.vertex_count()];
    influence.ids.iter().for_each(|&id| causes[id] = Some(id));
    let mut pending: VecDeque<usize> = influence.ids.iter().copied().collect();
    while let Some(from) = pending.pop_front() {
        for &to in dependants.targets(from) {
            if causes[to].is_some() {
                continue;
            }
            if influence.is_control(to) {
                causes[to] = if influence.is_control(from) { causes[from] } else { Some(from) };
                pending.push_front(to);
            } else {
                causes[to] = Some(from);
                pending.push_back(to);
            }
        }
    }
    causes
}

/// The operand of `&&` and `||` through which a condition differs.
fn differing_operand(
    tree: &Tree,
    influence: &Influence<'_>,
    causes: &[Option<usize>],
    mut condition: ExpressionId,
) -> ExpressionId {
    while let ExpressionKind::Convert(_) | ExpressionKind::Binary(sym::AND | sym::OR, ..) =
        tree.expression(condition).kind
        && let Some(cause) = causes[influence.vertex(Fact::Expression(condition))]
        && let Some(operand) = influence.expression(cause)
    {
        condition = operand;
    }
    condition
}
