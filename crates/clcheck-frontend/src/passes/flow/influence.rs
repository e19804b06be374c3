//! What each value of a function is made from, and what decides whether each of its nodes runs.

use super::body::Body;
use super::control::Control;
use super::effects::EffectKind;
use super::graph::{Action, Graph};
use super::uniform::WorkGroup;
use super::values::Values;
use crate::lex::sym;
use crate::tree::{Callee, Constant, ExpressionId, ExpressionKind, Variable};

/// What a caller needs to know of a function.
#[derive(Clone, Default)]
pub(super) struct Summary {
    pub(super) holds_barrier: bool,
    /// By parameter, whether the parameter decides that a barrier runs.
    pub(super) steering: Vec<bool>,
    pub(super) returns_id: bool,
    /// By parameter, whether the result depends on the parameter.
    pub(super) feeding: Vec<bool>,
}

/// Something that may differ between work-items.
#[derive(Clone, Copy)]
pub(super) enum Fact {
    Expression(ExpressionId),
    /// One of the [`Values`] of variables.
    Value(usize),
    Result,
    /// Whether a node runs. This variant and the later variants are facts of control.
    Runs(usize),
    /// Which edge control takes from a node.
    Way(usize),
    /// Whether the nodes from this node up to its skip run. This saves an edge to each node.
    Span(usize),
    /// Whether the operands under a guard are evaluated.
    Guard(u32),
    /// Whether the barriers of the call with this index among the effects run.
    Barrier(usize),
}

/// A graph whose vertices are facts, with an edge to each from those that it depends on.
pub(super) struct Influence<'a> {
    group: WorkGroup<'a>,
    body: &'a Body,
    graph: &'a Graph,
    summaries: &'a [Summary],
    values: &'a Values,
    pub(super) edges: Vec<(usize, usize)>,
    /// The calls that give work-items different ids.
    pub(super) ids: Vec<usize>,
}

/// The parts of an aggregate are not told apart, and a variable that the group shares has one
/// value, so only private scalars and pointers are followed.
pub(super) fn is_followed(variable: &Variable) -> bool {
    variable.ty.ty.is_testable() && !variable.ty.qualifiers.space.is_shared()
}

impl<'a> Influence<'a> {
    pub(super) fn of(
        group: WorkGroup<'a>,
        body: &'a Body,
        graph: &'a Graph,
        values: &'a Values,
        summaries: &'a [Summary],
    ) -> Self {
        let (edges, ids) = Default::default();
        let mut influence = Self { group, body, graph, summaries, values, edges, ids };
        body.expressions.clone().for_each(|id| influence.add_expression(ExpressionId(id)));
        influence.add_effects();
        influence.add_control();
        influence
    }

    pub(super) fn vertex(&self, fact: Fact) -> usize {
        let result = self.body.expressions.len() + self.values.count;
        let guards = result + 1 + 3 * self.graph.nodes.len();
        match fact {
            Fact::Expression(id) => (id.0 - self.body.expressions.start) as usize,
            Fact::Value(value) => self.body.expressions.len() + value,
            Fact::Result => result,
            Fact::Runs(node) => result + 1 + 3 * node,
            Fact::Way(node) => result + 2 + 3 * node,
            Fact::Span(node) => result + 3 + 3 * node,
            Fact::Guard(guard) => guards + guard as usize,
            Fact::Barrier(effect) => guards + self.graph.effects.guards.len() + effect,
        }
    }

    pub(super) fn vertex_count(&self) -> usize {
        self.vertex(Fact::Barrier(self.graph.effects.list.len()))
    }

    pub(super) fn is_control(&self, vertex: usize) -> bool {
        vertex > self.vertex(Fact::Result)
    }

    pub(super) fn expression(&self, vertex: usize) -> Option<ExpressionId> {
        self.body.expressions.clone().nth(vertex).map(ExpressionId)
    }

    fn add(&mut self, from: Fact, to: Fact) {
        self.edges.push((self.vertex(from), self.vertex(to)));
    }

    /// Adds an edge from each argument of a call whose parameter matters.
    fn add_arguments(&mut self, arguments: &[ExpressionId], matters: &[bool], to: Fact) {
        for (&argument, _) in arguments.iter().zip(matters).filter(|(_, matters)| **matters) {
            self.add(Fact::Expression(argument), to);
        }
    }

    fn add_expression(&mut self, id: ExpressionId) {
        let (tree, own) = (self.group.tree, Fact::Expression(id));
        let expression = tree.expression(id);
        match expression.kind {
            _ if !matches!(expression.constant, Constant::No) => {}
            ExpressionKind::Binary(sym::AND | sym::OR, ..)
                if self.body.truth(tree, id).is_some() => {}
            ExpressionKind::Assign(sym::ASSIGN, _, value)
            | ExpressionKind::Binary(sym::COMMA, _, value) => {
                self.add(Fact::Expression(value), own)
            }
            ExpressionKind::Binary(operator, left, right)
                if self.group.cancels_id(operator, left, right) => {}
            ExpressionKind::Call(Callee::Function(callee), list) => {
                let summary = &self.summaries[callee.0 as usize];
                self.add_arguments(tree.expression_list(list), &summary.feeding, own);
                self.ids.extend(summary.returns_id.then_some(self.vertex(own)));
            }
            ExpressionKind::Call(..) if self.group.is_id(id) => self.ids.push(self.vertex(own)),
            ExpressionKind::Call(..) if self.group.gives_one_result(id) => {}
            ExpressionKind::Statements(_, Some(value)) => self.add(Fact::Expression(value), own),
            _ => tree.for_each_operand(id, |operand| self.add(Fact::Expression(operand), own)),
        }
    }

    fn add_effects(&mut self) {
        let (tree, graph) = (self.group.tree, self.graph);
        for &(option, choice) in &self.values.choices {
            self.add(Fact::Value(option), Fact::Value(choice));
        }
        for (index, node) in graph.live_nodes() {
            for (effect, &own) in graph.effects_of(node) {
                let Some(id) = own.expression else { continue };
                let outcome = match (own.kind, self.values.found[effect]) {
                    // A block runs as a kernel, whose work-items all get the same captured values.
                    // What is stored through a pointer is not known, so an escape leaves nothing.
                    (EffectKind::Read(variable) | EffectKind::Escape(variable), Some(before)) => {
                        if tree.variable(variable).block_depth >= node.block_depth {
                            self.add(Fact::Value(before), Fact::Expression(id));
                        }
                        continue;
                    }
                    (EffectKind::Store(_, by), Some(before)) => {
                        self.add(Fact::Expression(by), Fact::Value(effect));
                        if own.guard.is_some() {
                            self.add(Fact::Value(before), Fact::Value(effect));
                        }
                        Fact::Value(effect)
                    }
                    (EffectKind::Call, _) => {
                        if let ExpressionKind::Call(Callee::Function(callee), list) =
                            tree.expression(id).kind
                        {
                            let steering = &self.summaries[callee.0 as usize].steering;
                            self.add_arguments(
                                tree.expression_list(list),
                                steering,
                                Fact::Barrier(effect),
                            );
                        }
                        Fact::Barrier(effect)
                    }
                    _ => continue,
                };
                self.add(Fact::Runs(index), outcome);
                if let Some(guard) = own.guard {
                    self.add(Fact::Guard(guard), outcome);
                }
            }
        }
    }

    fn add_control(&mut self) {
        let graph = self.graph;
        for (guard, &(test, outer)) in (0..).zip(&graph.effects.guards) {
            self.add(Fact::Expression(test), Fact::Guard(guard));
            if let Some(outer) = outer {
                self.add(Fact::Guard(outer), Fact::Guard(guard));
            }
        }
        let Control { ways, links } = Control::of(graph);
        for (index, node) in graph.live_nodes() {
            let (link, way) = (links[index], Fact::Way(index));
            self.add(Fact::Span(index), Fact::Runs(index));
            if link.skip != link.join {
                self.add(Fact::Span(index), Fact::Span(link.join));
                self.add(Fact::Span(index), Fact::Span(links[link.join].skip));
            }
            match node.action {
                Action::Test(test, Some(step)) if self.group.shares_evenly(test, step) => {}
                Action::Test(test, _) | Action::Switch { test, .. } => {
                    self.add(Fact::Expression(test), way);
                }
                Action::Guard(guard) => self.add(Fact::Guard(guard), way),
                Action::Return(value) => {
                    self.add(Fact::Expression(value), Fact::Result);
                    self.add(Fact::Runs(index), Fact::Result);
                }
                // Whoever enqueues a block, whole groups run it.
                Action::Block => continue,
                Action::Nothing | Action::Declare(_) | Action::Evaluate(_) => {}
            }
            if ways.targets(index).len() > 1 {
                self.add(Fact::Runs(index), way);
            }
            for mut decided in ways.targets(index).iter().copied() {
                while decided != link.join {
                    let next = links[decided];
                    let is_within = links[next.skip].depth >= links[link.join].depth;
                    self.add(
                        way,
                        if is_within { Fact::Span(decided) } else { Fact::Runs(decided) },
                    );
                    decided = if is_within { next.skip } else { next.join };
                }
            }
        }
    }
}
