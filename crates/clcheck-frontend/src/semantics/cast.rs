//! Casts, vector literals, `as_type`, and the operators that measure a type.

use super::Semantics;
use super::conversion::Purpose;
use crate::builtins::Syntax;
use crate::diagnostic::Cause;
use crate::lex::sym;
use crate::tree::{Constant, ExpressionId, ExpressionKind, Mention, TokenId};
use crate::types::{Opaque, Qualified, Space, Type};

impl Semantics<'_> {
    /// `(to) operand`, with the token of the `(`.
    pub(crate) fn cast(&mut self, at: TokenId, to: Type, operand: ExpressionId) -> ExpressionId {
        let operand = self.read(operand);
        let from = self.type_of(operand);
        let mut constant = self.convert_constant(self.node(operand).constant, to);
        let is_allowed = match (from, self.tree.types.as_number(to)) {
            (Type::Number(_, 1) | Type::Atomic(_), Type::Number(..)) => true,
            (_, Type::Unknown) => return self.error(at, &[operand]),
            (Type::Unknown, _) | (_, Type::Void) => true,
            (Type::Pointer(..), Type::Number(scalar, 1)) => scalar.is_integer(),
            (Type::Number(scalar, 1), Type::Pointer(pointee, qualifiers)) => {
                let is_plain = matches!(
                    qualifiers.space,
                    Space::Unqualified | Space::Private | Space::Generic
                );
                if is_plain && self.tree.types.get(pointee) == Type::Void && self.is_null(operand) {
                    constant = Constant::Integer(0);
                }
                scalar.is_integer()
            }
            (Type::Pointer(_, given), Type::Pointer(_, wanted)) => {
                if !self.is_null(operand) {
                    self.overlap(at, given.space, wanted.space);
                }
                true
            }
            (Type::Number(..), Type::Opaque(Opaque::Event)) => self.is_null(operand),
            (Type::Block(_) | Type::Pointer(..) | Type::Number(_, 1), Type::Block(_)) => true,
            (Type::Block(_), Type::Pointer(..)) | (Type::Number(_, 1), Type::Atomic(_)) => true,
            // GNU C casts a member's type to its union.
            (_, Type::Record(id)) if self.tree.types.record(id).is_union => {
                from == to
                    || self.tree.types.record(id).members.iter().any(|member| member.ty == from)
            }
            (Type::Number(..) | Type::Record(_) | Type::Opaque(Opaque::NdRange), _) => from == to,
            _ => false,
        };
        if !is_allowed {
            let help = self.conversion_help(from, to);
            self.report(Cause::BadCast, at, &[&from, &to]).help(help);
        }
        self.add_value(ExpressionKind::Cast(operand), to, constant, at, at)
    }

    /// `(vector)(parts)`, with the token of the first `(`.
    pub(crate) fn vector_literal(
        &mut self,
        at: TokenId,
        to: Qualified,
        parts: &mut [ExpressionId],
    ) -> ExpressionId {
        let Qualified { ty, qualifiers, .. } = to;
        if let [only] = *parts {
            return self.cast(at, ty, only);
        }
        if matches!(qualifiers.space, Space::Global | Space::Local | Space::Constant)
            && self.scopes.depth() > 0
        {
            self.report_space(at, "a vector literal in a function", qualifiers.space);
        }
        self.vector_of(at, ty, parts)
    }

    /// A vector from scalars and shorter vectors, which must fill it exactly.
    pub(super) fn vector_of(
        &mut self,
        at: TokenId,
        ty: Type,
        parts: &mut [ExpressionId],
    ) -> ExpressionId {
        let Type::Number(element, width) = ty else { return self.error(at, parts) };
        let lanes = |ty| if let Type::Number(_, lanes) = ty { lanes } else { 1 };
        let (mut count, mut is_counted) = (0, true);
        for part in parts.iter_mut() {
            let (lanes, first) = (lanes(self.type_of(*part)), self.node(*part).first);
            *part = self.convert(*part, Type::Number(element, lanes), Purpose::Store(first));
            is_counted &= !matches!(self.type_of(*part), Type::Unknown);
            count += lanes as usize;
        }
        if is_counted && count != width as usize {
            let given = if count == 1 { "1 is".into() } else { format!("{count} are") };
            // Compilers point at the first part that has no room, and otherwise at the start.
            let mut room = width as usize;
            let excess = parts.iter().find(|part| {
                let is_excess = room == 0;
                room = room.saturating_sub(lanes(self.type_of(**part)).into());
                is_excess
            });
            let place = excess.map_or(at, |part| self.node(*part).first);
            self.report(Cause::PartCount, place, &[&ty, &width, &given]);
        }
        self.parts(at, ty, parts)
    }

    /// `as_type(operand)`
    pub(crate) fn reinterpret(
        &mut self,
        at: TokenId,
        to: Type,
        operand: ExpressionId,
    ) -> ExpressionId {
        let from = self.type_of(operand);
        match (self.measure_type(from), self.measure_type(to)) {
            (Some(given), Some(wanted)) if given.size != wanted.size => {
                let shown = match from {
                    Type::Number(scalar, width) => Type::Number(self.settle(scalar), width),
                    _ => from,
                };
                self.report(Cause::ReinterpretSize, at, &[&shown, &given.size, &to, &wanted.size]);
            }
            _ if from == Type::Void => {
                self.report(Cause::Operand, at, &[&at, &from]);
            }
            _ => {}
        }
        self.mention(at, Mention::Type(to));
        self.add_value(ExpressionKind::Reinterpret(operand), to, Constant::No, at, at)
    }

    /// `sizeof`, `vec_step` or `_Alignof`.
    pub(crate) fn measure(&mut self, at: TokenId, operand: Qualified) -> ExpressionId {
        let (operator, ty) = (self.tokens.sym(at), operand.ty);
        let amount = match (operator, ty) {
            (_, Type::Unknown) => None,
            (sym::VEC_STEP, Type::Number(_, width)) => Some(u64::from(width).next_power_of_two()),
            (sym::VEC_STEP, Type::Enum(_) | Type::Void) => Some(1),
            (sym::VEC_STEP, _) => {
                self.report(Cause::Operand, at, &[&at, &ty]);
                None
            }
            _ if !self.tree.types.is_complete(ty) => {
                self.report(Cause::Incomplete, at, &[&ty, &"it has no size"]);
                None
            }
            (sym::SIZEOF, _) => self.measure_type(ty).map(|layout| layout.size),
            _ if operand.align > 0 => Some(operand.align.into()),
            _ => self.measure_type(ty).map(|layout| layout.align),
        };
        if operator == sym::VEC_STEP {
            self.mention(at, Mention::Syntax(Syntax::VecStep));
        }
        self.measured(at, amount)
    }

    /// `__builtin_offsetof`. With more than one name in its path, the value is unknown.
    pub(crate) fn offset_of(
        &mut self,
        at: TokenId,
        ty: Type,
        name: TokenId,
        is_whole_path: bool,
    ) -> ExpressionId {
        self.measure_type(ty);
        let member = if let Type::Record(id) = ty { self.find_member(id, name) } else { None };
        self.measured(at, member.and_then(|member| member.offset).filter(|_| is_whole_path))
    }

    fn measured(&mut self, at: TokenId, amount: Option<u64>) -> ExpressionId {
        let amount = amount.and_then(|amount| amount.try_into().ok());
        let constant = amount.map_or(Constant::Unknown, Constant::Integer);
        self.add_value(ExpressionKind::Measure, Type::SIZE, constant, at, at)
    }
}
