//! The control-flow graph of one function, with a node for each full expression.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::effects::Effects;
use crate::lex::{Sym, sym};
use crate::tree::{
    Constant, ExpressionId, ExpressionKind, Function, StatementId, StatementKind, Tree, VariableId,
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
    /// A choice between two ways, with the step if it is the test of a `for`.
    Test(ExpressionId, Option<ExpressionId>),
    /// Its first edge is the one that is taken when no `case` matches.
    Switch {
        test: ExpressionId,
        has_default: bool,
    },
    Return(ExpressionId),
}

pub(super) struct Node {
    pub(super) action: Action,
    pub(super) next: Vec<usize>,
}

pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    effects: OnceCell<Effects>,
}

/// Where control goes from a statement.
#[derive(Clone, Copy)]
struct Ways {
    after: usize,
    on_break: usize,
    on_continue: usize,
    switch: Option<usize>,
}

/// It keeps a stack of its own, since `else if` chains can be of any length.
struct Builder<'a> {
    tree: &'a Tree,
    nodes: Vec<Node>,
    pending: Vec<(StatementId, usize, Ways)>,
    labels: HashMap<Sym, usize>,
    jumps: Vec<(usize, Sym)>,
}

impl Graph {
    /// `None` if the function holds assembly or skipped code, which may do anything.
    pub(super) fn of(tree: &Tree, function: &Function) -> Option<Self> {
        let (nodes, pending, jumps) = Default::default();
        let mut builder = Builder { tree, nodes, pending, labels: HashMap::new(), jumps };
        for _ in [ENTRY, END, EXIT] {
            builder.add(Action::Nothing, Vec::new());
        }
        builder.nodes[END].next.push(EXIT);
        let ways = Ways { after: END, on_break: EXIT, on_continue: EXIT, switch: None };
        let body = builder.schedule(function.body?, ways);
        builder.nodes[ENTRY].next.push(body);
        while let Some((statement, node, ways)) = builder.pending.pop() {
            builder.nodes[node] = builder.lower(statement, node, ways)?;
        }
        for (node, label) in builder.jumps {
            builder.nodes[node].next.push(*builder.labels.get(&label)?);
        }
        Some(Self { nodes: builder.nodes, effects: OnceCell::new() })
    }

    /// What each node does. It is worked out only if a lint asks.
    pub(super) fn effects(&self, tree: &Tree) -> &Effects {
        self.effects.get_or_init(|| Effects::of(tree, &self.nodes))
    }

    /// By node, whether control gets there along the edges that `edges` gives for each node.
    pub(super) fn reached_along(&self, edges: impl Fn(&Node) -> &[usize]) -> Vec<bool> {
        let (mut is_reached, mut pending) = (vec![false; self.nodes.len()], vec![ENTRY]);
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_reached[node], true) {
                pending.extend(edges(&self.nodes[node]));
            }
        }
        is_reached
    }

    pub(super) fn reached(&self) -> Vec<bool> {
        self.reached_along(|node| &node.next)
    }
}

impl Builder<'_> {
    fn add(&mut self, action: Action, next: Vec<usize>) -> usize {
        self.nodes.push(Node { action, next });
        self.nodes.len() - 1
    }

    /// Reserves the node at which a statement starts.
    fn schedule(&mut self, statement: StatementId, ways: Ways) -> usize {
        let node = self.add(Action::Nothing, Vec::new());
        self.pending.push((statement, node, ways));
        node
    }

    fn test(&self, test: ExpressionId, step: Option<ExpressionId>, yes: usize, no: usize) -> Node {
        let next = match truth(self.tree, test) {
            Some(true) => vec![yes],
            Some(false) => vec![no],
            None => vec![yes, no],
        };
        Node { action: Action::Test(test, step), next }
    }

    /// Makes the first node of a statement, whose index is `node`, and schedules its parts.
    fn lower(&mut self, statement: StatementId, node: usize, ways: Ways) -> Option<Node> {
        use StatementKind as Kind;
        let to = |action, next| Node { action, next: vec![next] };
        let inside =
            |again| Ways { after: again, on_break: ways.after, on_continue: again, ..ways };
        Some(match self.tree.statement(statement).kind {
            Kind::Error | Kind::Assembly => return None,
            Kind::Empty => to(Action::Nothing, ways.after),
            Kind::Expression(id) => to(Action::Evaluate(id), ways.after),
            Kind::Declare(id) => to(Action::Declare(id), ways.after),
            Kind::Sequence(list) => {
                let mut after = ways.after;
                for &part in self.tree.statement_list(list).iter().rev() {
                    after = self.schedule(part, Ways { after, ..ways });
                }
                to(Action::Nothing, after)
            }
            Kind::If { test, then, otherwise } => {
                let no = otherwise.map_or(ways.after, |part| self.schedule(part, ways));
                let yes = self.schedule(then, ways);
                self.test(test, None, yes, no)
            }
            Kind::Loop { test, step, body } => {
                let again = step.map_or(node, |step| self.add(Action::Evaluate(step), vec![node]));
                let body = self.schedule(body, inside(again));
                match test {
                    Some(test) => self.test(test, step, body, ways.after),
                    None => to(Action::Nothing, body),
                }
            }
            Kind::DoWhile { body, test } => {
                self.nodes.push(self.test(test, None, node, ways.after));
                to(Action::Nothing, self.schedule(body, inside(self.nodes.len() - 1)))
            }
            Kind::Switch { test, body } => {
                self.schedule(body, Ways { on_break: ways.after, switch: Some(node), ..ways });
                to(Action::Switch { test, has_default: false }, ways.after)
            }
            Kind::Case => {
                self.nodes[ways.switch?].next.push(node);
                to(Action::Nothing, ways.after)
            }
            Kind::Default => {
                let switch = &mut self.nodes[ways.switch?];
                switch.next[0] = node;
                if let Action::Switch { has_default, .. } = &mut switch.action {
                    *has_default = true;
                }
                to(Action::Nothing, ways.after)
            }
            Kind::Label(name) => {
                self.labels.insert(name, node);
                to(Action::Nothing, ways.after)
            }
            Kind::Goto(name) => {
                self.jumps.push((node, name));
                Node { action: Action::Nothing, next: Vec::new() }
            }
            Kind::Break => to(Action::Nothing, ways.on_break),
            Kind::Continue => to(Action::Nothing, ways.on_continue),
            Kind::Return(value) => to(value.map_or(Action::Nothing, Action::Return), EXIT),
        })
    }
}

/// Chains of `&&` can be of any length, so only this many operands are tried for a constant.
const MOST_OPERANDS: usize = 8;

/// The outcome of a test, if it is always the same, as that of `x && 0` is.
pub(super) fn truth(tree: &Tree, mut test: ExpressionId) -> Option<bool> {
    let constant = |id| match tree.expression(id).constant {
        Constant::Integer(value) => Some(value != 0),
        Constant::Real(value) => Some(value != 0.0),
        Constant::No | Constant::Unknown => None,
    };
    if let Some(outcome) = constant(test) {
        return Some(outcome);
    }
    let (chain, decisive) = match tree.expression(tree.unconverted(test)).kind {
        ExpressionKind::Binary(operator @ (sym::AND | sym::OR), ..) => {
            (operator, Some(operator == sym::OR))
        }
        _ => return None,
    };
    for _ in 0..MOST_OPERANDS {
        let ExpressionKind::Binary(operator, left, right) =
            tree.expression(tree.unconverted(test)).kind
        else {
            break;
        };
        if operator != chain {
            break;
        }
        if constant(left) == decisive || constant(right) == decisive {
            return decisive;
        }
        test = left;
    }
    None
}
