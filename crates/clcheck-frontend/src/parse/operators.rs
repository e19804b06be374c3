//! The types and values of operators.

use super::Parser;
use super::value::{Constant, Value};
use crate::arithmetic::{self, Integer};
use crate::lex::{Sym, sym};
use crate::types::{Scalar, Space, Type};

/// What comparing a type gives: `int`, or for a vector, signed elements of the same size.
pub(super) fn truth_type(ty: Type) -> Type {
    let Type::Number(scalar, width @ 2..) = ty else { return Type::INT };
    let element = match scalar.bytes() {
        Some(1) => Scalar::Char,
        Some(2) => Scalar::Short,
        Some(4) => Scalar::Int,
        _ => Scalar::Long,
    };
    Type::Number(element, width)
}

/// The type that two arithmetic operands convert to.
fn common_type(left: Type, right: Type) -> Type {
    match (left, right) {
        (Type::Number(a, 1), Type::Number(b, 1)) => Type::Number(a.common(b), 1),
        (Type::Number(_, 2..), Type::Number(..)) => left,
        (Type::Number(..), Type::Number(..)) => right,
        _ => Type::Unknown,
    }
}

impl Parser<'_> {
    pub(super) fn operate(&mut self, operator: Sym, left: &Value, right: &Value) -> Value {
        let compares = matches!(operator, sym::LT..=sym::NE | sym::AND | sym::OR);
        let (Type::Number(..), Type::Number(right_scalar, _)) = (left.ty, right.ty) else {
            return self.operate_on_pointers(operator, compares, left, right);
        };
        self.note_mixed_precision(left, right);
        let shifts = matches!(operator, sym::SHL | sym::SHR);
        let common = common_type(left.ty, if shifts { left.ty } else { right.ty });
        let ty = if compares { truth_type(common) } else { common };
        let constant = match (left.constant, right.constant, common) {
            (Constant::Integer(_) | Constant::Real(_), _, Type::Number(scalar, 1)) => {
                fold(operator, left.constant, right.constant, scalar)
                    .map(|folded| folded.convert(ty))
            }
            _ => None,
        };
        let literal_is_right = matches!(right_scalar, Scalar::Literal)
            && !matches!(left.ty, Type::Number(Scalar::Literal, _));
        let at = if literal_is_right { right.at } else { left.at };
        Value::of(ty, constant.unwrap_or(left.constant.unevaluated(right.constant)), at)
    }

    fn operate_on_pointers(
        &mut self,
        operator: Sym,
        compares: bool,
        left: &Value,
        right: &Value,
    ) -> Value {
        let is_pointer = |value: &Value| matches!(value.ty, Type::Pointer(..) | Type::Array(_));
        let ty = match (is_pointer(left), is_pointer(right)) {
            (true, true) if !matches!(operator, sym::AND | sym::OR) => {
                self.common_space(left, right);
                if compares { Type::INT } else { Type::Number(Scalar::PtrDiff, 1) }
            }
            _ if compares => Type::INT,
            (true, _) => self.decay(left),
            (_, true) => self.decay(right),
            _ => Type::Unknown,
        };
        Value::of(ty, Constant::Unknown, left.at)
    }

    /// An array as a pointer to its first element.
    pub(super) fn decay(&mut self, value: &Value) -> Type {
        match value.ty {
            Type::Array(index) => {
                self.types.pointer(self.types.arrays[index as usize].element, value.space)
            }
            other => other,
        }
    }

    /// `+`, `-`, `~` or `!`.
    pub(super) fn negate(operator: Sym, operand: &Value, at: usize) -> Value {
        let ty = if operator == sym::NOT {
            truth_type(operand.ty)
        } else {
            common_type(operand.ty, operand.ty)
        };
        let constant = match (operand.constant, operator) {
            (Constant::Integer(bits), _) => {
                Constant::Integer(arithmetic::unary(operator, Integer::signed(bits)).bits)
            }
            (Constant::Real(value), sym::MINUS) => Constant::Real(-value),
            (Constant::Real(value), sym::NOT) => Constant::Integer(i64::from(value == 0.0)),
            (other, _) => other,
        };
        Value::of(
            ty,
            constant.convert(ty),
            if matches!(ty, Type::Number(Scalar::Literal, _)) { operand.at } else { at },
        )
    }

    /// `test ? yes : no`
    pub(super) fn choice(&mut self, test: &Value, yes: &Value, no: &Value) -> Value {
        let ty =
            match (yes.pointed_space(), no.pointed_space(), test.ty, common_type(yes.ty, no.ty)) {
                (Some(_), Some(_), ..) => {
                    let space = self.common_space(yes, no);
                    self.types.pointer(self.types.target(yes.ty).unwrap_or(Type::Unknown), space)
                }
                _ if yes.ty == Type::Unknown || no.ty == Type::Unknown => Type::Unknown,
                (Some(_), ..) => self.decay(yes),
                (_, Some(_), ..) => self.decay(no),
                (.., Type::Number(_, width @ 2..), Type::Number(scalar, 1)) => Type::Number(
                    if scalar == Scalar::Literal { Scalar::Float } else { scalar },
                    width,
                ),
                (.., Type::Unknown) => yes.ty,
                (.., common) => common,
            };
        let constant = match test.constant.truth() {
            Some(holds) => if holds { yes } else { no }.constant.convert(ty),
            None => test.constant,
        };
        let at = if matches!(no.ty, Type::Number(Scalar::Literal, _)) { no.at } else { yes.at };
        Value { ty, space: Space::Private, constant, at }
    }
}

fn fold(operator: Sym, left: Constant, right: Constant, scalar: Scalar) -> Option<Constant> {
    match (operator, left.truth()?) {
        (sym::AND, false) => return Some(Constant::Integer(0)),
        (sym::OR, true) => return Some(Constant::Integer(1)),
        (sym::AND | sym::OR, _) => return Some(Constant::Integer(right.truth()?.into())),
        _ => {}
    }
    if let (Constant::Integer(a), Constant::Integer(mut b), true) =
        (left, right, scalar.is_integer())
    {
        // OpenCL C takes a shift modulo the width of its operand.
        if matches!(operator, sym::SHL | sym::SHR) {
            b &= scalar.bytes().unwrap_or(8) as i64 * 8 - 1;
        }
        let operand = |bits| Integer { bits: scalar.wrap(bits), unsigned: scalar.is_unsigned() };
        return arithmetic::binary(operator, operand(a), operand(b))
            .map(|result| Constant::Integer(result.bits));
    }
    let (a, b) = (left.real()?, right.real()?);
    let truth = |holds: bool| Constant::Integer(holds.into());
    Some(match operator {
        sym::PLUS => Constant::Real(a + b),
        sym::MINUS => Constant::Real(a - b),
        sym::STAR => Constant::Real(a * b),
        sym::SLASH => Constant::Real(a / b),
        sym::LT => truth(a < b),
        sym::GT => truth(a > b),
        sym::LE => truth(a <= b),
        sym::GE => truth(a >= b),
        sym::EQ => truth(a == b),
        sym::NE => truth(a != b),
        _ => return None,
    })
}
