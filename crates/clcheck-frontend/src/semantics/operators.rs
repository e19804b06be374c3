//! Unary and binary operators.

use clcheck_program::Version;

use super::compatibility::Pointees;
use super::{FP64, Semantics};
use crate::arithmetic::{self, Integer};
use crate::diagnostic::Cause;
use crate::lex::{Sym, sym};
use crate::tree::{Constant, ExpressionId, ExpressionKind, TokenId};
use crate::types::{Opaque, Scalar, Type};

/// What comparing vectors gives: signed elements of the same size.
fn mask_of(scalar: Scalar, width: u8) -> Type {
    Type::Number(Scalar::signed_of(scalar.bytes().unwrap_or(8)), width)
}

/// An operator with its operands. For `+=` and the like, `operator` is `+`.
#[derive(Clone, Copy)]
pub(super) struct Operation {
    pub(super) operator: Sym,
    pub(super) at: TokenId,
    pub(super) left: ExpressionId,
    pub(super) right: ExpressionId,
}

impl Semantics<'_> {
    /// `+`, `-`, `~` or `!`.
    pub(crate) fn unary(&mut self, at: TokenId, operand: ExpressionId) -> ExpressionId {
        let (operator, operand) = (self.tokens.sym(at), self.read(operand));
        let given = self.type_of(operand);
        let ty = match (operator, given) {
            (_, Type::Unknown) => return self.error(at, &[operand]),
            (sym::NOT, Type::Pointer(..)) => Some(Type::INT),
            (sym::TILDE, Type::Number(scalar, _)) if !scalar.is_integer() => None,
            (sym::NOT, Type::Number(scalar, _)) if !self.has_logic_on(scalar) => None,
            (sym::NOT, Type::Number(_, 1)) => Some(Type::INT),
            (sym::NOT, Type::Number(scalar, width)) => Some(mask_of(scalar, width)),
            (_, Type::Number(scalar, 1)) => Some(Type::Number(scalar.promoted(), 1)),
            (_, Type::Number(..)) => Some(given),
            _ => None,
        };
        let Some(ty) = ty else {
            self.report(Cause::Operand, at, &[&at, &given]);
            return self.error(at, &[operand]);
        };
        let constant = match (self.node(operand).constant, operator) {
            (Constant::Integer(bits), _) => Constant::Integer(
                arithmetic::unary(operator, Integer::signed(bits.into())).bits as i64,
            ),
            (Constant::Real(value), sym::MINUS) => Constant::Real(-value),
            (Constant::Real(value), sym::NOT) => Constant::Integer((value == 0.0) as i64),
            (other, _) => other,
        };
        let constant = self.convert_constant(constant, ty);
        self.add_value(ExpressionKind::Unary(operand), ty, constant, at, at)
    }

    /// `!`, `&&` and `||` take reals from OpenCL C 1.2 on.
    fn has_logic_on(&mut self, scalar: Scalar) -> bool {
        scalar.is_integer() || self.is_at_least(Version::V1_2)
    }

    pub(crate) fn binary(
        &mut self,
        at: TokenId,
        left: ExpressionId,
        right: ExpressionId,
    ) -> ExpressionId {
        let operator = self.tokens.sym(at);
        let mut operation =
            Operation { operator, at, left: self.read(left), right: self.read(right) };
        let ty = self.operate(&mut operation);
        let Operation { left, right, .. } = operation;
        if matches!(ty, Type::Unknown) {
            return self.error(at, &[left, right]);
        }
        let node = self.node(left);
        let first = node.first;
        let constant = match (node.constant, node.ty) {
            (Constant::No, _) => Constant::No,
            (constant, Type::Number(scalar, 1)) if operator != sym::COMMA => {
                let folded = self.fold(operator, constant, self.node(right).constant, scalar);
                self.convert_constant(folded, ty)
            }
            _ => Constant::No,
        };
        self.add_value(ExpressionKind::Binary(operator, left, right), ty, constant, first, at)
    }

    /// Converts the operands, and gives the type of the result.
    pub(super) fn operate(&mut self, operation: &mut Operation) -> Type {
        let (left, right) = (self.type_of(operation.left), self.type_of(operation.right));
        let operator = operation.operator;
        let ty = match (left, right) {
            (Type::Image(..) | Type::Pipe(..) | Type::SAMPLER | Type::Atomic(_), _)
            | (_, Type::Image(..) | Type::Pipe(..) | Type::SAMPLER | Type::Atomic(_))
                if !matches!(left, Type::Unknown) && !matches!(right, Type::Unknown) =>
            {
                None
            }
            _ if operator == sym::COMMA => return right,
            (Type::Number(a, m), Type::Number(b, n)) => {
                let is_bitwise = matches!(
                    operator,
                    sym::PERCENT | sym::SHL | sym::SHR | sym::AMP | sym::CARET | sym::BAR
                );
                if is_bitwise && !(a.is_integer() && b.is_integer()) {
                    None
                } else if m == 1 && n == 1 {
                    self.operate_on_scalars(operation, a, b)
                } else {
                    self.operate_on_vectors(operation, (a, m), (b, n))
                }
            }
            (Type::Unknown, _) | (_, Type::Unknown) => return Type::Unknown,
            _ => self.operate_on_pointers(operation, left, right),
        };
        if let Some(ty) = ty {
            return ty;
        }
        let help = self.operands_help(operator, left, right);
        self.report(Cause::Operands, operation.at, &[&operation.at, &left, &right]).help(help);
        Type::Unknown
    }

    fn operands_help(&mut self, operator: Sym, left: Type, right: Type) -> Option<String> {
        match (left, right) {
            (Type::Number(a, m @ 2..), Type::Number(b, n)) if m == n && a != b => {
                self.conversion_help(right, left)
            }
            (Type::Number(a, _), Type::Number(b, _))
                if operator == sym::PERCENT && !(a.is_integer() && b.is_integer()) =>
            {
                Some("use `fmod` for the remainder of reals".into())
            }
            (Type::Atomic(_), _) | (_, Type::Atomic(_)) => {
                Some("use the atomic functions, such as `atomic_load` and `atomic_store`".into())
            }
            _ => None,
        }
    }

    /// The usual arithmetic conversions, without the integer promotion.
    pub(super) fn common_scalar(&mut self, a: Scalar, b: Scalar) -> Scalar {
        let (low, high) = if a as u8 > b as u8 { (b, a) } else { (a, b) };
        match (low, high) {
            // Which of these types is wider depends on the width of addresses.
            (Scalar::Size, Scalar::Long) | (Scalar::UInt, Scalar::PtrDiff) => {
                let (low, high) = (self.settle(low), self.settle(high));
                self.common_scalar(low, high)
            }
            _ => high,
        }
    }

    fn operate_on_scalars(
        &mut self,
        operation: &mut Operation,
        a: Scalar,
        b: Scalar,
    ) -> Option<Type> {
        let (a, b) = (a.promoted(), b.promoted());
        let common = match operation.operator {
            sym::AND | sym::OR if self.has_logic_on(a) && self.has_logic_on(b) => {
                return Some(Type::INT);
            }
            sym::AND | sym::OR => return None,
            sym::SHL | sym::SHR => {
                operation.left = self.converted(operation.left, Type::Number(a, 1));
                return Some(Type::Number(a, 1));
            }
            _ if a as u8 == b as u8 => Type::Number(a, 1),
            _ => Type::Number(self.common_scalar(a, b), 1),
        };
        operation.left = self.converted(operation.left, common);
        operation.right = self.converted(operation.right, common);
        Some(if matches!(operation.operator, sym::LT..=sym::NE) { Type::INT } else { common })
    }

    fn operate_on_vectors(
        &mut self,
        operation: &mut Operation,
        left: (Scalar, u8),
        right: (Scalar, u8),
    ) -> Option<Type> {
        if matches!(operation.operator, sym::SHL | sym::SHR) {
            let fits = left.1 > 1 && (right.1 == 1 || right.1 == left.1);
            return fits.then_some(Type::Number(left.0, left.1));
        }
        let Type::Number(scalar, width) = self.unify_vectors(operation, left, right)? else {
            return Some(Type::Unknown);
        };
        match operation.operator {
            sym::AND | sym::OR if !self.has_logic_on(scalar) => None,
            sym::LT..=sym::NE | sym::AND | sym::OR => Some(mask_of(scalar, width)),
            _ => Some(Type::Number(scalar, width)),
        }
    }

    /// The common type of two operands, of which at least one is a vector. A scalar is widened.
    /// `None` if they do not fit, and [`Type::Unknown`] if that has been reported.
    pub(super) fn unify_vectors(
        &mut self,
        operation: &mut Operation,
        left: (Scalar, u8),
        right: (Scalar, u8),
    ) -> Option<Type> {
        if left.1 > 1 && right.1 > 1 {
            return (left == right).then_some(Type::Number(left.0, left.1));
        }
        let ((element, width), scalar, operand) = if left.1 > 1 {
            (left, right.0, &mut operation.right)
        } else {
            (right, left.0, &mut operation.left)
        };
        let vector = Type::Number(element, width);
        if scalar == Scalar::Literal && element == Scalar::Float {
            let at = self.tree.origin_of_literal(*operand);
            self.report_with(FP64, Cause::LiteralOutranks, at, &[]);
        } else if self.outranks_element(scalar, element) {
            let (left, right) = (Type::Number(left.0, left.1), Type::Number(right.0, right.1));
            let help = Some(format!("cast the scalar to `{}`", element.spelling()));
            let at = operation.at;
            self.report(Cause::ScalarOutranks, at, &[&at, &left, &right]).help(help);
            return Some(Type::Unknown);
        }
        *operand = self.converted(*operand, vector);
        Some(vector)
    }

    fn outranks_element(&mut self, scalar: Scalar, element: Scalar) -> bool {
        let is_close = matches!(element, Scalar::Int | Scalar::UInt | Scalar::Long);
        let scalar = if is_close && scalar.is_integer() { self.settle(scalar) } else { scalar };
        scalar.outranks(element)
    }

    fn operate_on_pointers(
        &mut self,
        operation: &Operation,
        left: Type,
        right: Type,
    ) -> Option<Type> {
        let Operation { operator, at, .. } = *operation;
        let is_comparison = matches!(operator, sym::LT..=sym::NE);
        match (left, right) {
            (Type::Block(_), _) | (_, Type::Block(_)) => None,
            _ if matches!(operator, sym::AND | sym::OR) => {
                (left.is_testable() && right.is_testable()).then_some(Type::INT)
            }
            (Type::Pointer(..), Type::Pointer(..)) if is_comparison => {
                if !self.is_null(operation.left) && !self.is_null(operation.right) {
                    self.common_pointer(at, left, right);
                }
                Some(Type::INT)
            }
            (Type::Pointer(a, p), Type::Pointer(b, q)) if operator == sym::MINUS => {
                let (a, b) = (self.tree.types.get(a), self.tree.types.get(b));
                if self.compare_pointees(a, b) != Pointees::Same {
                    return None;
                }
                self.overlap(at, p.space, q.space);
                self.check_pointer_arithmetic(at, left);
                Some(Type::Number(Scalar::PtrDiff, 1))
            }
            (Type::Pointer(..), other) | (other, Type::Pointer(..)) if !other.is_integer() => None,
            (Type::Pointer(..), _) | (_, Type::Pointer(..)) if is_comparison => {
                if !self.is_null(operation.left) && !self.is_null(operation.right) {
                    self.report(Cause::PointerAndInteger, at, &[&at]);
                }
                Some(Type::INT)
            }
            (pointer @ Type::Pointer(..), _) if matches!(operator, sym::PLUS | sym::MINUS) => {
                self.check_pointer_arithmetic(at, pointer);
                Some(pointer)
            }
            (_, pointer @ Type::Pointer(..)) if operator == sym::PLUS => {
                self.check_pointer_arithmetic(at, pointer);
                Some(pointer)
            }
            (Type::Opaque(Opaque::Queue | Opaque::ClkEvent), _)
            | (_, Type::Opaque(Opaque::Queue | Opaque::ClkEvent)) => {
                let has_queue = [left, right].contains(&Type::Opaque(Opaque::Queue));
                let has_null = self.is_null(operation.left) || self.is_null(operation.right);
                (is_comparison && (left == right || (has_queue && has_null))).then_some(Type::INT)
            }
            _ => None,
        }
    }

    pub(super) fn check_pointer_arithmetic(&mut self, at: TokenId, pointer: Type) {
        let Type::Pointer(to, _) = pointer else { return };
        match self.tree.types.get(to) {
            Type::Void => {
                self.report(Cause::VoidArithmetic, at, &[]);
            }
            to if !self.tree.types.is_complete(to) => {
                self.report(Cause::Incomplete, at, &[&to, &"a pointer to it cannot be moved"]);
            }
            _ => {}
        }
    }
}
