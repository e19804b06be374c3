//! Which functions each function calls, and which `local` and `constant` variables it uses.

use crate::tree::{
    Callee, Expression, ExpressionId, ExpressionKind, FunctionId, TokenId, Tree, VariableId,
};
use crate::types::Space;

#[derive(Default)]
pub(crate) struct CallNode {
    /// Each callee once, with the first call of it.
    pub(crate) calls: Vec<(FunctionId, TokenId)>,
    pub(crate) variables: Vec<VariableId>,
    /// Whether the function, or any that it calls,, has any such variables.
    pub(crate) reaches_memory: bool,
}

pub(crate) struct CallGraph {
    /// By function.
    pub(crate) nodes: Vec<CallNode>,
    /// Every function, after those that it calls unless it is recursive.
    pub(crate) order: Vec<FunctionId>,
    /// The calls that close a cycle.
    pub(crate) recursive_calls: Vec<TokenId>,
}

/// Whether an expression calls a function of the program, or names a variable in limited memory.
#[inline(always)]
pub(super) fn is_reference(expression: &Expression) -> bool {
    match expression.kind {
        _ if !expression.is_evaluated => false,
        ExpressionKind::Call(Callee::Function(_), _) => true,
        ExpressionKind::Variable(_) => {
            matches!(expression.qualifiers.space, Space::Local | Space::Constant)
        }
        _ => false,
    }
}

impl CallGraph {
    /// `references` are the expressions for which [`is_reference`] holds, in order.
    pub(crate) fn of(tree: &Tree, references: &[ExpressionId]) -> Self {
        let mut graph = Self { nodes: Vec::new(), order: Vec::new(), recursive_calls: Vec::new() };
        for function in &tree.functions {
            let mut node = CallNode::default();
            let start = references.partition_point(|id| id.0 < function.expressions.start);
            let end = references.partition_point(|id| id.0 < function.expressions.end);
            for &id in &references[start..end] {
                let expression = tree.expression(id);
                match expression.kind {
                    ExpressionKind::Call(Callee::Function(callee), _) => {
                        node.calls.push((callee, expression.at))
                    }
                    ExpressionKind::Variable(variable) => node.variables.push(variable),
                    _ => {}
                }
            }
            node.calls.sort_unstable();
            node.calls.dedup_by_key(|(callee, _)| *callee);
            node.variables.sort_unstable();
            node.variables.dedup();
            node.reaches_memory = !node.variables.is_empty();
            graph.nodes.push(node);
        }
        graph.follow_calls();
        graph
    }

    /// A depth-first walk with a stack of its own, since chains of calls can be of any length.
    fn follow_calls(&mut self) {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            Pending,
            Open,
            Done,
        }
        let mut visits = vec![Visit::Pending; self.nodes.len()];
        // Each open function, and the index of the next call to follow.
        let mut path: Vec<(usize, usize)> = Vec::new();
        for root in 0..self.nodes.len() {
            if visits[root] == Visit::Pending {
                path.push((root, 0));
            }
            while let Some((caller, next)) = path.pop() {
                let Some(&(FunctionId(callee), at)) = self.nodes[caller].calls.get(next) else {
                    visits[caller] = Visit::Done;
                    self.order.push(FunctionId(caller as u32));
                    continue;
                };
                let callee = callee as usize;
                visits[caller] = Visit::Open;
                if visits[callee] == Visit::Pending {
                    path.extend([(caller, next), (callee, 0)]);
                    continue;
                }
                let is_recursive = visits[callee] == Visit::Open;
                if is_recursive {
                    self.recursive_calls.push(at);
                }
                self.nodes[caller].reaches_memory |=
                    self.nodes[callee].reaches_memory || is_recursive;
                path.push((caller, next + 1));
            }
        }
    }
}
