//! The control-flow graph of one function, with a node for each full expression.

use std::collections::HashMap;
use std::ops::Range;

use super::body::Body;
use super::edges::reached;
use super::effects::{Effect, EffectKind, Effects};
use crate::lex::{Sym, sym};
use crate::passes::Walk;
use crate::tokens::Tokens;
use crate::tree::{
    ExpressionId, ExpressionKind, StatementId, StatementKind, TokenId, Tree, VariableId,
};

pub(super) const ENTRY: usize = 0;
/// The closing brace, where control arrives if no `return` takes it away.
pub(super) const END: usize = 1;
pub(super) const EXIT: usize = 2;

#[derive(Clone, Copy)]
pub(super) enum Action {
    Nothing,
    Declare(VariableId),
    Evaluate(ExpressionId),
    /// A choice between two branches, with the step if it is the test of a `for`.
    Test(ExpressionId, Option<ExpressionId>),
    /// Its first edge is the one that is taken when no `case` matches.
    Switch {
        test: ExpressionId,
        has_default: bool,
    },
    Return(ExpressionId),
    /// A choice between running and skipping the statements of a `({ … })` under this guard.
    Guard(u32),
    /// A choice between running and skipping the body of a block. The body cannot store in the
    /// variables that it captures, and sees them as they are here.
    Block,
}

pub(super) struct Node {
    pub(super) action: Action,
    pub(super) next: Vec<usize>,
    /// The node's range in the list of effects.
    pub(super) effects: Range<usize>,
    /// How many block literals enclose the node.
    pub(super) block_depth: u16,
}

pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    pub(super) effects: Effects,
    is_live: Vec<bool>,
}

/// Where control goes from a statement.
#[derive(Clone, Copy)]
struct Ways {
    after: usize,
    on_break: usize,
    on_continue: usize,
    on_return: usize,
    switch: Option<usize>,
    /// The node that enters the innermost block, whose labels are its own.
    block: Option<usize>,
}

/// Builds a graph without recursion, since `else if` chains can be of any length.
struct Builder<'a> {
    tree: &'a Tree,
    tokens: Tokens<'a>,
    body: &'a Body,
    nodes: Vec<Node>,
    effects: Effects,
    pending: Vec<(StatementId, usize, Ways)>,
    labels: HashMap<(Sym, Option<usize>), usize>,
    jumps: Vec<(usize, (Sym, Option<usize>))>,
    /// Each use of a variable, in the order of the source. Filled only for inline assembly.
    variables: Option<Vec<(TokenId, VariableId, ExpressionId)>>,
}

impl Graph {
    /// # Errors
    /// The place of a statement that the parser skipped, which may do anything.
    pub(super) fn of(walk: &Walk<'_>, body: &Body) -> Result<Self, TokenId> {
        let (tree, tokens) = (walk.tree, walk.tokens);
        let (nodes, effects, pending, labels, jumps, variables) = Default::default();
        let mut builder =
            Builder { tree, tokens, body, nodes, effects, pending, labels, jumps, variables };
        let ways = Ways {
            after: END,
            on_break: EXIT,
            on_continue: EXIT,
            on_return: EXIT,
            switch: None,
            block: None,
        };
        for _ in [ENTRY, END, EXIT] {
            builder.add(ways);
        }
        builder.nodes[END].next.push(EXIT);
        let first = builder.schedule(body.statement, ways);
        builder.nodes[ENTRY].next.push(first);
        while let Some((statement, node, ways)) = builder.pending.pop() {
            builder.lower(statement, node, ways).ok_or(tree.statement(statement).at)?;
        }
        let Builder { mut nodes, effects, labels, jumps, .. } = builder;
        for (node, label) in jumps {
            nodes[node].next.push(labels.get(&label).copied().unwrap_or(EXIT));
        }
        let is_live = reached(nodes.len(), vec![ENTRY], |node| &nodes[node].next);
        Ok(Self { nodes, effects, is_live })
    }

    /// The nodes that control can reach, each with its index.
    pub(super) fn live_nodes(&self) -> impl Iterator<Item = (usize, &Node)> {
        self.nodes.iter().enumerate().filter(|&(index, _)| self.is_live[index])
    }

    /// What a node does, each effect with its index.
    pub(super) fn effects_of(&self, node: &Node) -> impl Iterator<Item = (usize, &Effect)> {
        node.effects.clone().zip(&self.effects.list[node.effects.clone()])
    }
}

impl Builder<'_> {
    fn add(&mut self, ways: Ways) -> usize {
        let block_depth = ways.block.map_or(0, |block| self.nodes[block].block_depth + 1);
        let (action, next) = (Action::Nothing, Vec::new());
        self.nodes.push(Node { action, next, effects: 0..0, block_depth });
        self.nodes.len() - 1
    }

    /// Whether a statement is `;` or `{}`, and so needs no node.
    fn is_empty(&self, statement: StatementId) -> bool {
        match self.tree.statement(statement).kind {
            StatementKind::Sequence(list) => self.tree.statement_list(list).is_empty(),
            kind => matches!(kind, StatementKind::Empty),
        }
    }

    /// Reserves the node at which a statement starts.
    fn schedule(&mut self, statement: StatementId, ways: Ways) -> usize {
        let node = self.add(ways);
        self.pending.push((statement, node, ways));
        node
    }

    /// Puts an action at a reserved node. Statements inside its expression split it into several
    /// nodes, so this returns the last, which has the action and from which control goes on.
    fn act(&mut self, mut node: usize, action: Action, ways: Ways) -> usize {
        let mut start = self.effects.list.len();
        match action {
            Action::Nothing | Action::Guard(_) | Action::Block => {}
            Action::Declare(id) => self.effects.declare(self.tree, self.body, id),
            Action::Evaluate(id)
            | Action::Test(id, _)
            | Action::Switch { test: id, .. }
            | Action::Return(id) => self.effects.evaluate(self.tree, self.body, id),
        }
        let end = self.effects.list.len();
        for index in if self.body.has_inner_statements { start..end } else { 0..0 } {
            let Effect { kind, guard, .. } = self.effects.list[index];
            let (EffectKind::Statements(inner) | EffectKind::Block(inner)) = kind else { continue };
            let after = self.add(ways);
            let (choice, inside) = match kind {
                EffectKind::Block(_) => {
                    (Some(Action::Block), Ways { on_return: after, block: Some(node), ..ways })
                }
                _ => (guard.map(Action::Guard), ways),
            };
            let first = self.schedule(inner, Ways { after, ..inside });
            let before = &mut self.nodes[node];
            before.action = choice.unwrap_or(Action::Nothing);
            before.next = if choice.is_some() { vec![first, after] } else { vec![first] };
            before.effects = start..index;
            (node, start) = (after, index + 1);
        }
        (self.nodes[node].action, self.nodes[node].effects) = (action, start..end);
        node
    }

    fn go(&mut self, node: usize, action: Action, next: usize, ways: Ways) -> usize {
        let last = self.act(node, action, ways);
        self.nodes[last].next.push(next);
        last
    }

    fn test(
        &mut self,
        node: usize,
        (test, step): (ExpressionId, Option<ExpressionId>),
        [yes, no]: [usize; 2],
        ways: Ways,
    ) {
        let last = self.act(node, Action::Test(test, step), ways);
        self.nodes[last].next = match self.body.truth(self.tree, test) {
            Some(true) => vec![yes],
            Some(false) => vec![no],
            None => vec![yes, no],
        };
    }

    /// Fills in the reserved node at which a statement starts, and schedules the statement's parts.
    /// `None` for skipped code, and for a `case` whose `switch` was skipped.
    fn lower(&mut self, statement: StatementId, node: usize, ways: Ways) -> Option<()> {
        use StatementKind as Kind;
        let inside =
            |again| Ways { after: again, on_break: ways.after, on_continue: again, ..ways };
        let statement = self.tree.statement(statement);
        let (action, next) = match statement.kind {
            Kind::Error => return None,
            Kind::Assembly => {
                self.assembly(node, statement.at);
                self.nodes[node].next.push(ways.after);
                return Some(());
            }
            Kind::Empty => (Action::Nothing, ways.after),
            Kind::Expression(id) => (Action::Evaluate(id), ways.after),
            Kind::Declare(id) => (Action::Declare(id), ways.after),
            Kind::Sequence(list) => {
                let mut after = ways.after;
                for &part in self.tree.statement_list(list).iter().rev() {
                    if !self.is_empty(part) {
                        after = self.schedule(part, Ways { after, ..ways });
                    }
                }
                (Action::Nothing, after)
            }
            Kind::If { test, then, otherwise } => {
                let no = otherwise.map_or(ways.after, |part| self.schedule(part, ways));
                let yes = self.schedule(then, ways);
                self.test(node, (test, None), [yes, no], ways);
                return Some(());
            }
            Kind::Loop { test, step, body } => {
                let again = step.map_or(node, |step| {
                    let again = self.add(ways);
                    self.go(again, Action::Evaluate(step), node, ways);
                    again
                });
                let body = self.schedule(body, inside(again));
                if let Some(test) = test {
                    self.test(node, (test, step), [body, ways.after], ways);
                    return Some(());
                }
                (Action::Nothing, body)
            }
            Kind::DoWhile { body, test } => {
                let again = self.add(ways);
                self.test(again, (test, None), [node, ways.after], ways);
                (Action::Nothing, self.schedule(body, inside(again)))
            }
            Kind::Switch { test, body } => {
                let action = Action::Switch { test, has_default: false };
                let switch = Some(self.go(node, action, ways.after, ways));
                self.schedule(body, Ways { on_break: ways.after, switch, ..ways });
                return Some(());
            }
            Kind::Case => {
                self.nodes[ways.switch?].next.push(node);
                (Action::Nothing, ways.after)
            }
            Kind::Default => {
                let switch = &mut self.nodes[ways.switch?];
                switch.next[0] = node;
                if let Action::Switch { has_default, .. } = &mut switch.action {
                    *has_default = true;
                }
                (Action::Nothing, ways.after)
            }
            Kind::Label(name) => {
                self.labels.insert((name, ways.block), node);
                (Action::Nothing, ways.after)
            }
            Kind::Goto(name) => {
                self.jumps.push((node, (name, ways.block)));
                return Some(());
            }
            Kind::Break => (Action::Nothing, ways.on_break),
            Kind::Continue => (Action::Nothing, ways.on_continue),
            Kind::Return(None) => (Action::Nothing, ways.on_return),
            Kind::Return(Some(id)) if ways.block.is_some() => {
                (Action::Evaluate(id), ways.on_return)
            }
            Kind::Return(Some(id)) => (Action::Return(id), ways.on_return),
        };
        self.go(node, action, next, ways);
        Some(())
    }

    /// Inline assembly may store anything in the variables of its operands. The statement does not
    /// list those, so they are found by their tokens.
    fn assembly(&mut self, node: usize, at: TokenId) {
        let tree = self.tree;
        let variables = self.variables.get_or_insert_with(|| {
            let named = |id| match tree.expression(id).kind {
                ExpressionKind::Variable(variable) => Some((tree.expression(id).at, variable, id)),
                _ => None,
            };
            self.body.expressions.clone().map(ExpressionId).filter_map(named).collect()
        });
        let mut depth = 0_usize;
        let length = self.tokens.list[at.0 as usize..].iter().take_while(|token| {
            depth += usize::from(token.sym == sym::L_BRACE);
            depth = depth.saturating_sub(usize::from(token.sym == sym::R_BRACE));
            depth > 0 || token.sym != sym::SEMI
        });
        let end = TokenId(at.0 + length.count() as u32);
        let operands = &variables[variables.partition_point(|&(name, ..)| name < at)..];
        let start = self.effects.list.len();
        for &(_, variable, id) in operands.iter().take_while(|&&(name, ..)| name < end) {
            let kind = EffectKind::Escape(variable);
            self.effects.list.push(Effect { kind, expression: Some(id), guard: None });
        }
        self.nodes[node].effects = start..self.effects.list.len();
    }
}
