//! What each node of a graph does: the variables that it reads and stores, its calls and indices.

use super::body::Body;
use crate::lex::sym;
use crate::tree::{ExpressionId, ExpressionKind, StatementId, Tree, VariableId};
use crate::types::Type;

#[derive(Clone, Copy)]
pub(super) enum Deed {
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

impl Deed {
    pub(super) fn variable(self) -> Option<VariableId> {
        match self {
            Self::Declare(id) | Self::Read(id) | Self::Store(id, _) | Self::Escape(id) => Some(id),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Effect {
    pub(super) deed: Deed,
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
    pending: Vec<(ExpressionId, Role, Option<u32>)>,
}

/// What is done with the object that an expression names.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    Read,
    Written(ExpressionId),
    Addressed,
}

impl Effects {
    pub(super) fn declare(&mut self, tree: &Tree, body: &Body, id: VariableId) {
        self.list.push(Effect { deed: Deed::Declare(id), expression: None, guard: None });
        if let Some(value) = tree.variable(id).initializer {
            self.evaluate(tree, body, value);
            let deed = Deed::Store(id, value);
            self.list.push(Effect { deed, expression: Some(value), guard: None });
        }
    }

    pub(super) fn evaluate(&mut self, tree: &Tree, body: &Body, root: ExpressionId) {
        self.push_value(tree, root, None);
        while let Some((id, role, guard)) = self.pending.pop() {
            self.visit(tree, body, id, role, guard);
        }
    }

    fn push_value(&mut self, tree: &Tree, id: ExpressionId, guard: Option<u32>) {
        let decays = matches!(tree.expression(id).ty, Type::Array(_));
        self.pending.push((id, if decays { Role::Addressed } else { Role::Read }, guard));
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
        role: Role,
        guard: Option<u32>,
    ) {
        use ExpressionKind as Kind;
        let effect = |deed| Effect { deed, expression: Some(id), guard };
        let expression = tree.expression(id);
        match expression.kind {
            Kind::Variable(variable) => self.list.push(effect(match role {
                Role::Read => Deed::Read(variable),
                Role::Written(by) => Deed::Store(variable, by),
                Role::Addressed => Deed::Escape(variable),
            })),
            Kind::Member(whole) | Kind::Swizzle(whole) => self.pending.push((whole, role, guard)),
            Kind::Index(base, index) => {
                if role != Role::Addressed {
                    self.list.push(effect(Deed::Index));
                }
                let whole = tree.unconverted(base);
                let is_part =
                    matches!(tree.expression(whole).ty, Type::Array(_) | Type::Number(..));
                self.pending.push((whole, if is_part { role } else { Role::Read }, guard));
                self.push_value(tree, index, guard);
            }
            Kind::Address(object) => self.pending.push((object, Role::Addressed, guard)),
            Kind::Step(object) => self
                .pending
                .extend([(object, Role::Written(id), guard), (object, Role::Read, guard)]),
            Kind::Assign(operator, object, value) => {
                self.pending.push((object, Role::Written(id), guard));
                if operator != sym::ASSIGN {
                    self.pending.push((object, Role::Read, guard));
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
            Kind::Statements(inner) => self.list.push(effect(Deed::Statements(inner))),
            Kind::Block(inner) => self.list.push(effect(Deed::Block(inner))),
            // An unknown name may be a macro, which can skip its arguments or assign to them.
            Kind::Error(list) => {
                self.list.push(effect(Deed::Unknown));
                self.guards.push((id, guard));
                let guard = Some(self.guards.len() as u32 - 1);
                let operands = tree.expression_list(list).iter().rev();
                self.pending
                    .extend(operands.map(|&id| (tree.unconverted(id), Role::Addressed, guard)));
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
                    self.list.push(effect(Deed::Call));
                }
                let start = self.pending.len();
                tree.for_each_operand(id, |operand| self.push_value(tree, operand, guard));
                self.pending[start..].reverse();
            }
        }
    }
}
