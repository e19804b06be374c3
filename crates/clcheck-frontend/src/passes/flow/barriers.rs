//! `barrier-divergence`: a barrier or collective that only some work-items of a group may reach.
//!
//! From each barrier, a search goes backwards through the tests that decide whether it runs and
//! the values that they read, until it meets a work-item's id. Callees are summarised first.

use std::collections::{BTreeSet, HashSet};

use super::control::Control;
use super::effects::{Deed, Effects};
use super::graph::{Action, ENTRY, Graph};
use super::spend;
use super::uniform::{Group, is_collective};
use crate::diagnostic::Cause;
use crate::lex::sym;
use crate::passes::Walk;
use crate::tree::{Callee, Constant, ExpressionId, ExpressionKind, FunctionId, Tree, VariableId};
use crate::types::Type;

/// What a caller needs to know of a function.
#[derive(Clone, Default)]
struct Summary {
    holds_barrier: bool,
    /// The positions of the parameters that decide whether a barrier runs.
    steering: BTreeSet<usize>,
    returns_id: bool,
    /// The positions of the parameters on which the result depends.
    feeding: BTreeSet<usize>,
}

pub(super) struct Lint {
    /// By function. One that was not analysed keeps the default, which causes no warning.
    summaries: Vec<Summary>,
    /// The least size that any kernel requires in each dimension, which stands for a helper's.
    least_sizes: Option<[u32; 3]>,
}

/// Something that may differ between work-items. Each starts with its node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Lead {
    /// Whether the node runs.
    Runs(usize),
    /// Whether an operand under this guard is evaluated.
    Guard(usize, u32),
    Value(usize, ExpressionId),
    /// What a variable holds on arrival.
    Held(usize, VariableId),
}

impl Lint {
    pub(super) fn new(tree: &Tree) -> Self {
        let sizes = tree.functions.iter().filter_map(|function| Some(function.work_group?.1));
        Self {
            summaries: vec![Summary::default(); tree.functions.len()],
            least_sizes: sizes.reduce(|a, b| std::array::from_fn(|axis| a[axis].min(b[axis]))),
        }
    }

    /// Checks and summarises a function, whose callees have had their turn.
    pub(super) fn check(
        &mut self,
        walk: &mut Walk<'_>,
        id: FunctionId,
        graph: &Graph,
    ) -> Option<()> {
        let (tree, tokens) = (walk.tree, walk.tokens);
        let function = tree.function(id);
        let has_result = !matches!(tree.types.signature(function.signature).result, Type::Void);
        let mut body = function.expressions.clone().map(ExpressionId);
        if !has_result && !body.any(|call| self.barrier_cause(walk, call).is_some()) {
            return Some(());
        }
        let is_live = graph.reached();
        let live = || (0..graph.nodes.len()).filter(|&node| is_live[node]);
        let (effects, control) = (graph.effects(tree), Control::of(walk, graph, &is_live)?);
        let own_sizes = function.work_group.map(|(_, sizes)| sizes);
        let sizes = if function.is_kernel { own_sizes } else { self.least_sizes };
        let start = || Search {
            group: Group { tree, tokens, sizes },
            graph,
            effects,
            control: &control,
            summaries: &self.summaries,
            parameters: &function.parameters,
            seen: HashSet::new(),
            pending: Vec::new(),
            condition: None,
            parameters_met: BTreeSet::new(),
        };
        let mut summary = Summary::default();

        let mut search = start();
        for node in live() {
            for call in effects.at(node).iter().filter(|effect| matches!(effect.deed, Deed::Call)) {
                let Some(cause) = self.barrier_cause(walk, call.expression) else { continue };
                summary.holds_barrier = true;
                search.follow_barrier(node, call.expression, call.guard);
                if search.meets_id(walk)? {
                    let condition = tree.expression(search.condition?).first;
                    walk.report(cause, tree.expression(call.expression).at)
                        .related(condition, "this depends on the work-item's id");
                    // The search stopped half way, so what it has seen is not known to be uniform.
                    search.seen = HashSet::new();
                    search.pending.clear();
                }
            }
        }
        summary.steering = search.parameters_met;

        let mut search = start();
        for node in live() {
            if let Action::Return(value) = graph.nodes[node].action {
                search.follow(Lead::Runs(node));
                search.follow(Lead::Value(node, value));
            }
        }
        summary.returns_id = search.meets_id(walk)?;
        summary.feeding = search.parameters_met;
        self.summaries[id.0 as usize] = summary;
        Some(())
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

struct Search<'a> {
    group: Group<'a>,
    graph: &'a Graph,
    effects: &'a Effects,
    control: &'a Control,
    summaries: &'a [Summary],
    parameters: &'a [VariableId],
    seen: HashSet<Lead>,
    /// Each lead, with the condition nearest to the barrier through which it was found.
    pending: Vec<(Lead, Option<ExpressionId>)>,
    /// That condition, for the lead that is being followed.
    condition: Option<ExpressionId>,
    parameters_met: BTreeSet<usize>,
}

impl Search<'_> {
    fn follow(&mut self, lead: Lead) {
        self.pending.push((lead, self.condition));
    }

    fn follow_condition(&mut self, node: usize, test: ExpressionId) {
        self.pending.push((Lead::Value(node, test), self.condition.or(Some(test))));
    }

    fn follow_execution(&mut self, node: usize, guard: Option<u32>) {
        self.follow(guard.map_or(Lead::Runs(node), |guard| Lead::Guard(node, guard)));
    }

    fn follow_barrier(&mut self, node: usize, call: ExpressionId, guard: Option<u32>) {
        let tree = self.group.tree;
        self.condition = None;
        self.follow_execution(node, guard);
        if let ExpressionKind::Call(Callee::Function(callee), list) = tree.expression(call).kind {
            for &position in &self.summaries[callee.0 as usize].steering {
                if let Some(&argument) = tree.expression_list(list).get(position) {
                    self.follow_condition(node, argument);
                }
            }
        }
    }

    /// Follows the leads until one is an id or none is left. `None` if the steps run out.
    fn meets_id(&mut self, walk: &mut Walk<'_>) -> Option<bool> {
        while let Some((lead, condition)) = self.pending.pop() {
            if !self.seen.insert(lead) {
                continue;
            }
            let before = self.pending.len();
            self.condition = condition;
            match lead {
                Lead::Runs(node) => self.follow_deciders(node),
                Lead::Guard(node, guard) => {
                    let (test, outer) = self.effects.guards[guard as usize];
                    self.follow_execution(node, outer);
                    self.follow_condition(node, test);
                }
                Lead::Value(node, value) => {
                    if self.follow_value(node, value) {
                        return Some(true);
                    }
                }
                Lead::Held(ENTRY, variable) => {
                    self.parameters_met.extend(self.parameters.binary_search(&variable));
                }
                Lead::Held(node, variable) => {
                    for &earlier in &self.control.previous[node] {
                        spend(walk, self.effects.at(earlier).len())?;
                        self.follow_stores(earlier, variable);
                    }
                }
            }
            // A lead is weighed as several steps, since it is kept in a hash set.
            spend(walk, 4 + self.pending.len() - before)?;
        }
        Some(false)
    }

    fn follow_deciders(&mut self, node: usize) {
        for &decider in &self.control.deciders[node] {
            self.follow(Lead::Runs(decider));
            match self.graph.nodes[decider].action {
                Action::Test(test, Some(step)) if self.group.shares_evenly(test, step) => {}
                Action::Test(test, _) | Action::Switch { test, .. } => {
                    self.follow_condition(decider, test);
                }
                _ => {}
            }
        }
    }

    /// Follows what a value is made from. Returns whether it is itself an id.
    fn follow_value(&mut self, node: usize, id: ExpressionId) -> bool {
        let tree = self.group.tree;
        let expression = tree.expression(id);
        match expression.kind {
            _ if !matches!(expression.constant, Constant::No) => {}
            // The parts of an aggregate are not told apart, and a variable that the group shares
            // has one value, so only private scalars and pointers are followed.
            ExpressionKind::Variable(variable) => {
                if expression.ty.is_testable() && !expression.qualifiers.space.is_shared() {
                    self.follow(Lead::Held(node, variable));
                }
            }
            ExpressionKind::Assign(sym::ASSIGN, _, value)
            | ExpressionKind::Binary(sym::COMMA, _, value) => self.follow(Lead::Value(node, value)),
            ExpressionKind::Binary(operator, left, right)
                if self.group.cancels_id(operator, left, right) => {}
            ExpressionKind::Call(Callee::Function(callee), list) => {
                let summary = &self.summaries[callee.0 as usize];
                for &position in &summary.feeding {
                    if let Some(&argument) = tree.expression_list(list).get(position) {
                        self.follow(Lead::Value(node, argument));
                    }
                }
                return summary.returns_id;
            }
            ExpressionKind::Call(..) if self.group.is_id(id) => return true,
            ExpressionKind::Call(..) if self.gives_one_result(id) => {}
            _ => tree.for_each_operand(id, |operand| self.follow(Lead::Value(node, operand))),
        }
        false
    }

    fn gives_one_result(&self, call: ExpressionId) -> bool {
        let name = self.group.tokens.text(self.group.tree.expression(call).at);
        is_collective(name) && !name.starts_with("work_group_scan")
    }

    /// Follows what a variable holds when control leaves a node.
    fn follow_stores(&mut self, node: usize, variable: VariableId) {
        for effect in self.effects.at(node).iter().rev() {
            match effect.deed {
                // What is stored through a pointer is not known.
                Deed::Escape(id) if id == variable => return,
                Deed::Store(id, by) if id == variable => {
                    self.follow_execution(node, effect.guard);
                    self.follow(Lead::Value(node, by));
                    if effect.guard.is_none() {
                        return;
                    }
                }
                _ => {}
            }
        }
        if !matches!(self.graph.nodes[node].action, Action::Declare(id) if id == variable) {
            self.follow(Lead::Held(node, variable));
        }
    }
}
