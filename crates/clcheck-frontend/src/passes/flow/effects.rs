//! What each node of a graph does: the variables that it reads and stores, its calls and indices.

use super::body::Body;
use crate::lex::sym;
use crate::tree::{ExpressionId, ExpressionKind, StatementId, Tree, VariableId};
use crate::types::Type;

#[derive(Clone, Copy)]
pub(super) enum EffectKind {
    /// The variable's lifetime starts, with no value.
    Declare(VariableId),
    /// All or part of the variable is read.
    Read(VariableId),
    /// All or part of the variable is stored, by this assignment, increment or initializer.
    Store(VariableId, ExpressionId),
    /// The variable's address is taken, or code that is not understood gets the variable. It may
    /// then hold any value.
    Escape(VariableId),
    Call,
    /// An element is read or written.
    Index,
    /// The statements of a `({ … })` run.
    Statements(StatementId),
    /// A block literal captures its variables.
    Block(StatementId),
    /// Something that is not understood is evaluated, and may not return.
    Unknown,
}

impl EffectKind {
    pub(super) fn variable(self) -> Option<VariableId> {
        match self {
            Self::Declare(id) | Self::Read(id) | Self::Store(id, _) | Self::Escape(id) => Some(id),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub(super) kind: EffectKind,
    /// `None` only for a declaration.
    pub(super) expression: Option<ExpressionId>,
    /// The innermost `?:`, `&&` or `||` that may skip the effect, as an index of
    /// [`Effects::guards`].
    pub(super) guard: Option<u32>,
}

#[derive(Default)]
pub(super) struct Effects {
    /// In the order in which they happen, so each read precedes the store that it feeds.
    pub(super) list: Vec<Effect>,
    /// Each test inside an expression, with the guard around it.
    pub(super) guards: Vec<(ExpressionId, Option<u32>)>,
    pending: Vec<(ExpressionId, Usage, Option<u32>)>,
}

/// What is done with the object that an expression names.
#[derive(Clone, Copy, PartialEq)]
enum Usage {
    Read,
    Written(ExpressionId),
    Addressed,
}

impl Effects {
    pub(super) fn declare(&mut self, tree: &Tree, body: &Body, id: VariableId) {
        self.list.push(Effect { kind: EffectKind::Declare(id), expression: None, guard: None });
        if let Some(value) = tree.variable(id).initializer {
            self.evaluate(tree, body, value);
            let kind = EffectKind::Store(id, value);
            self.list.push(Effect { kind, expression: Some(value), guard: None });
        }
    }

    pub(super) fn evaluate(&mut self, tree: &Tree, body: &Body, root: ExpressionId) {
        self.push_value(tree, root, None);
        while let Some((id, usage, guard)) = self.pending.pop() {
            self.visit(tree, body, id, usage, guard);
        }
    }

    fn push_value(&mut self, tree: &Tree, id: ExpressionId, guard: Option<u32>) {
        let decays = matches!(tree.expression(id).ty, Type::Array(_));
        self.pending.push((id, if decays { Usage::Addressed } else { Usage::Read }, guard));
    }

    /// Pushes an operand that is evaluated only if `test` has the given outcome.
    fn push_guarded(
        &mut self,
        tree: &Tree,
        body: &Body,
        id: ExpressionId,
        (test, outcome): (ExpressionId, bool),
        outer: Option<u32>,
    ) {
        if body.truth(tree, test) != Some(!outcome) {
            self.guards.push((test, outer));
            self.push_value(tree, id, Some(self.guards.len() as u32 - 1));
        }
    }

    /// Operands are pushed in reverse, so that they are visited in the order in which they run.
    fn visit(
        &mut self,
        tree: &Tree,
        body: &Body,
        id: ExpressionId,
        usage: Usage,
        guard: Option<u32>,
    ) {
        use ExpressionKind as Kind;
        let effect = |kind| Effect { kind, expression: Some(id), guard };
        let expression = tree.expression(id);
        match expression.kind {
            Kind::Variable(variable) => self.list.push(effect(match usage {
                Usage::Read => EffectKind::Read(variable),
                Usage::Written(by) => EffectKind::Store(variable, by),
                Usage::Addressed => EffectKind::Escape(variable),
            })),
            Kind::Member(whole) | Kind::Swizzle(whole) => self.pending.push((whole, usage, guard)),
            Kind::Index(base, index) => {
                if usage != Usage::Addressed {
                    self.list.push(effect(EffectKind::Index));
                }
                let whole = tree.unconverted(base);
                let is_part =
                    matches!(tree.expression(whole).ty, Type::Array(_) | Type::Number(..));
                self.pending.push((whole, if is_part { usage } else { Usage::Read }, guard));
                self.push_value(tree, index, guard);
            }
            Kind::Address(object) => self.pending.push((object, Usage::Addressed, guard)),
            Kind::Step(object) => self
                .pending
                .extend([(object, Usage::Written(id), guard), (object, Usage::Read, guard)]),
            Kind::Assign(operator, object, value) => {
                self.pending.push((object, Usage::Written(id), guard));
                if operator != sym::ASSIGN {
                    self.pending.push((object, Usage::Read, guard));
                }
                self.push_value(tree, value, guard);
            }
            Kind::Binary(operator @ (sym::AND | sym::OR), left, right) => {
                self.push_guarded(tree, body, right, (left, operator == sym::AND), guard);
                self.push_value(tree, left, guard);
            }
            Kind::Conditional(test, yes, no) => {
                self.push_guarded(tree, body, no, (test, false), guard);
                self.push_guarded(tree, body, yes, (test, true), guard);
                self.push_value(tree, test, guard);
            }
            Kind::Statements(inner, _) => self.list.push(effect(EffectKind::Statements(inner))),
            Kind::Block(inner) => self.list.push(effect(EffectKind::Block(inner))),
            // An unknown name may be a macro, which can skip its arguments or assign to them.
            Kind::Error(list) => {
                self.list.push(effect(EffectKind::Unknown));
                self.guards.push((id, guard));
                let guard = Some(self.guards.len() as u32 - 1);
                let operands = tree.expression_list(list).iter().rev();
                self.pending
                    .extend(operands.map(|&id| (tree.unconverted(id), Usage::Addressed, guard)));
            }
            // `(void)x` only says that `x` is unused.
            Kind::Cast(operand)
                if matches!(expression.ty, Type::Void)
                    && matches!(
                        tree.expression(tree.unconverted(operand)).kind,
                        Kind::Variable(_)
                    ) => {}
            kind => {
                if matches!(kind, Kind::Call(..)) {
                    self.list.push(effect(EffectKind::Call));
                }
                let start = self.pending.len();
                tree.for_each_operand(id, |operand| self.push_value(tree, operand, guard));
                self.pending[start..].reverse();
            }
        }
    }
}
