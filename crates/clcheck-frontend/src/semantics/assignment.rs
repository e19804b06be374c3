//! Assignment, `++` and `--`: what may be changed.

use super::Semantics;
use super::conversion::Purpose;
use super::operators::Operation;
use crate::diagnostic::Cause;
use crate::lex::{Sym, sym};
use crate::tree::{Category, Constant, ExpressionId, ExpressionKind, Storage, TokenId};
use crate::types::{Space, Type};

/// The operator that a compound assignment applies.
fn plain_operator(assignment: Sym) -> Sym {
    match assignment {
        sym::MUL_ASSIGN => sym::STAR,
        sym::DIV_ASSIGN => sym::SLASH,
        sym::REM_ASSIGN => sym::PERCENT,
        sym::ADD_ASSIGN => sym::PLUS,
        sym::SUB_ASSIGN => sym::MINUS,
        sym::SHL_ASSIGN => sym::SHL,
        sym::SHR_ASSIGN => sym::SHR,
        sym::AND_ASSIGN => sym::AMP,
        sym::XOR_ASSIGN => sym::CARET,
        _ => sym::BAR,
    }
}

impl Semantics<'_> {
    pub(crate) fn assign(
        &mut self,
        at: TokenId,
        target: ExpressionId,
        value: ExpressionId,
    ) -> ExpressionId {
        let (operator, ty) = (self.tokens.sym(at), self.type_of(target));
        if matches!(ty, Type::Unknown) || !self.check_writable(at, target) {
            return self.error(at, &[target, value]);
        }
        let value = if operator == sym::ASSIGN {
            if matches!(ty, Type::Atomic(_) | Type::Image(..) | Type::Pipe(..) | Type::SAMPLER)
                || matches!(self.type_of(value), Type::Atomic(_))
            {
                self.report(Cause::Operands, at, &[&at, &ty, &self.type_of(value)]);
                return self.error(at, &[target, value]);
            }
            self.convert(value, ty, Purpose::Store(at))
        } else {
            let operator = plain_operator(operator);
            let mut operation =
                Operation { operator, at, left: self.read(target), right: self.read(value) };
            match (self.operate(&mut operation), self.tree.types.as_number(ty)) {
                (Type::Number(_, m), Type::Number(_, n)) if m == n => {}
                (Type::Unknown, _) | (Type::Pointer(..), Type::Pointer(..)) => {}
                (result, _) => {
                    let help = self.conversion_help(result, ty);
                    self.report(Cause::Mismatch, at, &[&result, &ty]).help(help);
                }
            }
            operation.right
        };
        let kind = ExpressionKind::Assign(operator, target, value);
        self.add_value(kind, ty, Constant::No, self.node(target).first, at)
    }

    /// `++` or `--`, before or after its operand.
    pub(crate) fn step(&mut self, at: TokenId, target: ExpressionId) -> ExpressionId {
        let ty = self.type_of(target);
        match ty {
            Type::Unknown => return self.error(at, &[target]),
            Type::Number(scalar, width) if width == 1 || scalar.is_integer() => {}
            Type::Enum(_) => {}
            Type::Pointer(..) => self.check_pointer_arithmetic(at, ty),
            _ => {
                self.report(Cause::Operand, at, &[&at, &ty]);
                return self.error(at, &[target]);
            }
        }
        self.check_writable(at, target);
        let first = self.node(target).first.min(at);
        self.add_value(ExpressionKind::Step(target), ty, Constant::No, first, at)
    }

    fn check_writable(&mut self, at: TokenId, target: ExpressionId) -> bool {
        let node = self.node(target);
        let (ty, qualifiers) = (node.ty, node.qualifiers);
        let reason = match (node.category, ty) {
            (Category::Value, _) => {
                self.report(Cause::NotAssignable, at, &[]);
                return false;
            }
            (Category::RepeatedComponents, _) => {
                self.report(Cause::RepeatedComponents, at, &[]);
                return false;
            }
            _ if matches!(qualifiers.space, Space::Constant) => "in `constant` memory",
            _ if qualifiers.is_const => "`const`",
            (_, Type::Array(_)) => "an array",
            (_, Type::Void) => "`void`",
            (_, Type::Block(_)) => "a block",
            (_, Type::Record(id)) if self.tree.types.record(id).holds_const => "partly `const`",
            (_, Type::Record(id)) if !self.tree.types.record(id).is_complete => {
                "of an incomplete type"
            }
            _ if self.body.block_depth > 0 && self.is_captured(target) => {
                "a copy inside this block"
            }
            _ => return true,
        };
        let owner = self.owner_of(target);
        let what = match (self.node(target).kind, owner) {
            (ExpressionKind::Variable(_), Some(name)) => format!("`{}`", self.tokens.text(name)),
            _ => "this".to_owned(),
        };
        let added = self.report(Cause::ReadOnly, at, &[&what, &reason]);
        if let Some(name) = owner {
            added.related(name, "declared here");
        }
        false
    }

    fn is_captured(&self, mut target: ExpressionId) -> bool {
        while let ExpressionKind::Member(object) | ExpressionKind::Swizzle(object) =
            self.node(target).kind
        {
            target = object;
        }
        let ExpressionKind::Variable(id) = self.node(target).kind else { return false };
        let variable = self.tree.variable(id);
        matches!(variable.storage, Storage::Automatic | Storage::Parameter)
            && variable.ty.qualifiers.space == Space::Private
            && variable.block_depth < self.body.block_depth
    }

    /// The declaration of the variable through which an object is reached.
    fn owner_of(&self, mut object: ExpressionId) -> Option<TokenId> {
        loop {
            object = match self.node(object).kind {
                ExpressionKind::Variable(id) => return Some(self.tree.variable(id).at),
                ExpressionKind::Member(inner)
                | ExpressionKind::Swizzle(inner)
                | ExpressionKind::Dereference(inner)
                | ExpressionKind::Convert(inner)
                | ExpressionKind::Index(inner, _) => inner,
                _ => return None,
            };
        }
    }
}
