//! The conditional operator and `_Generic`.

use super::Semantics;
use super::compatibility::Pointees;
use super::operators::Operation;
use crate::diagnostic::Cause;
use crate::lex::sym;
use crate::tree::{Constant, ExpressionId, ExpressionKind, TokenId};
use crate::types::{Qualified, Qualifiers, Scalar, Type};

impl Semantics<'_> {
    /// `test ? yes : no`, with the token of the `?`.
    pub(crate) fn conditional(
        &mut self,
        at: TokenId,
        test: ExpressionId,
        yes: ExpressionId,
        no: ExpressionId,
    ) -> ExpressionId {
        let test = self.read(test);
        let mut arms =
            Operation { operator: sym::QUESTION, at, left: self.read(yes), right: self.read(no) };
        let (condition, left, right) =
            (self.type_of(test), self.type_of(arms.left), self.type_of(arms.right));
        let ty = match condition {
            _ if matches!(left, Type::Unknown) || matches!(right, Type::Unknown) => {
                Some(Type::Unknown)
            }
            Type::Number(scalar, 1) if scalar.is_integer() => self.common_type(&mut arms),
            Type::Number(scalar, width) if scalar.is_integer() => {
                self.masked_type(&mut arms, scalar, width)
            }
            Type::Pointer(..) => self.common_type(&mut arms),
            Type::Unknown | Type::Atomic(_) => Some(Type::Unknown),
            _ => {
                let help =
                    matches!(condition, Type::Number(..)).then(|| "compare it with zero".into());
                self.report(Cause::Untestable, at, &[&condition]).help(help);
                Some(Type::Unknown)
            }
        };
        let (yes, no) = (arms.left, arms.right);
        if ty.is_none() {
            let help = self.conversion_help(right, left);
            self.report(Cause::Operands, at, &[&"?:", &left, &right]).help(help);
        }
        let ty = match ty {
            None | Some(Type::Unknown) => return self.error(at, &[test, yes, no]),
            Some(ty) => ty,
        };
        let constant = match self.node(test).constant.truth() {
            Some(holds) => {
                self.convert_constant(self.node(if holds { yes } else { no }).constant, ty)
            }
            None if matches!(ty, Type::Number(_, 1)) => self.node(test).constant,
            None => Constant::No,
        };
        self.add_value(
            ExpressionKind::Conditional(test, yes, no),
            ty,
            constant,
            self.node(test).first,
            at,
        )
    }

    /// The type of a choice by a scalar.
    fn common_type(&mut self, arms: &mut Operation) -> Option<Type> {
        let (left, right) = (self.type_of(arms.left), self.type_of(arms.right));
        match (left, right) {
            (Type::Number(a, 1), Type::Number(b, 1)) => {
                let ty = Type::Number(self.common_scalar(a.promoted(), b.promoted()), 1);
                arms.left = self.converted(arms.left, ty);
                arms.right = self.converted(arms.right, ty);
                Some(ty)
            }
            (Type::Number(a, m), Type::Number(b, n)) => self.unify_vectors(arms, (a, m), (b, n)),
            _ if left.is_handle() || right.is_handle() => None,
            (Type::Void, _) | (_, Type::Void) => Some(Type::Void),
            (Type::Atomic(_), _) | (_, Type::Atomic(_)) => Some(Type::Unknown),
            (Type::Pointer(..), _) if self.is_null(arms.right) => Some(left),
            (_, Type::Pointer(..)) if self.is_null(arms.left) => Some(right),
            (Type::Pointer(..), Type::Pointer(..)) => {
                Some(self.common_pointer(arms.at, left, right))
            }
            (pointer @ Type::Pointer(..), other) | (other, pointer @ Type::Pointer(..)) => {
                if !other.is_integer() {
                    return None;
                }
                self.report(Cause::PointerAndInteger, arms.at, &[&"?:"]);
                Some(pointer)
            }
            _ => (left == right).then_some(left),
        }
    }

    /// The type of a choice by a vector, which selects component by component.
    fn masked_type(&mut self, arms: &mut Operation, mask: Scalar, width: u8) -> Option<Type> {
        let ty = match (self.type_of(arms.left), self.type_of(arms.right)) {
            (Type::Number(a, 1), Type::Number(b, 1)) => {
                let common = self.common_scalar(a, b);
                Type::Number(self.settle(common), width)
            }
            (Type::Number(a, m), Type::Number(b, n)) => self.unify_vectors(arms, (a, m), (b, n))?,
            _ => return None,
        };
        if let Type::Number(element, own) = ty
            && (own != width || element.bytes() != mask.bytes())
        {
            self.report(Cause::MaskShape, arms.at, &[&Type::Number(mask, width), &ty]);
            return Some(Type::Unknown);
        }
        Some(ty)
    }

    /// The type as which two pointers are compared or chosen between.
    pub(super) fn common_pointer(&mut self, at: TokenId, left: Type, right: Type) -> Type {
        let (Type::Pointer(a, p), Type::Pointer(b, q)) = (left, right) else {
            return Type::Unknown;
        };
        let qualifiers = Qualifiers {
            space: self.overlap(at, p.space, q.space),
            is_const: p.is_const || q.is_const,
            is_volatile: p.is_volatile || q.is_volatile,
        };
        let (a, b) = (self.tree.types.get(a), self.tree.types.get(b));
        let pointee = match self.compare_pointees(a, b) {
            Pointees::Same => a,
            Pointees::Void => Type::Void,
            Pointees::Different | Pointees::InnerSpaces => {
                self.report(Cause::PointerTypes, at, &[&left, &right]);
                Type::Void
            }
        };
        self.tree.types.pointer_to(pointee, qualifiers)
    }

    /// `_Generic`. A case without a type is the default.
    pub(crate) fn selection(
        &mut self,
        at: TokenId,
        subject: ExpressionId,
        cases: &[(Option<Qualified>, ExpressionId)],
    ) -> ExpressionId {
        let subject = self.read(subject);
        let ty = self.type_of(subject);
        let mut chosen = None;
        for &(case, value) in cases {
            match case {
                _ if ty == Type::Unknown => {}
                None => chosen = chosen.or(Some(value)),
                Some(case) if !case.qualifiers.is_const && self.is_compatible(case.ty, ty) => {
                    return value;
                }
                Some(_) => {}
            }
        }
        if chosen.is_none() && ty != Type::Unknown {
            self.report(Cause::NoAssociation, at, &[&ty]);
        }
        chosen.unwrap_or_else(|| self.error(at, &[]))
    }
}
