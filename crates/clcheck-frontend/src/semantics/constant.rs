//! Constant expressions.

use super::Semantics;
use crate::arithmetic::{self, Integer};
use crate::diagnostic::Cause;
use crate::lex::{Sym, sym};
use crate::target::Question;
use crate::tree::{Constant, ExpressionId, ExpressionKind, Storage};
use crate::types::{Scalar, Space, Type};

impl Constant {
    pub(crate) fn truth(self) -> Option<bool> {
        match self {
            Self::Integer(value) => Some(value != 0),
            Self::Real(value) => Some(value != 0.0),
            _ => None,
        }
    }

    fn real(self) -> Option<f64> {
        match self {
            Self::Integer(value) => Some(value as f64),
            Self::Real(value) => Some(value),
            _ => None,
        }
    }
}

impl Semantics<'_> {
    /// Converts a constant to another type.
    pub(super) fn convert_constant(&mut self, constant: Constant, to: Type) -> Constant {
        let scalar = match (constant, to) {
            (Constant::No | Constant::Unknown, _) => return constant,
            (_, Type::Number(scalar, 1)) => scalar,
            (_, Type::Enum(_)) => {
                return self.convert_constant(constant, self.tree.types.as_number(to));
            }
            (_, Type::Unknown) => return Constant::Unknown,
            _ => return Constant::No,
        };
        let whole = match (constant, scalar) {
            (Constant::Real(value), Scalar::Bool) => (value != 0.0) as i64,
            (Constant::Real(value), _) if scalar.is_integer() => value as i64,
            (Constant::Integer(value), _) if scalar.is_integer() => value,
            (_, Scalar::Float) => {
                return Constant::Real(constant.real().unwrap_or(0.0) as f32 as f64);
            }
            _ => return Constant::Real(constant.real().unwrap_or(0.0)),
        };
        let is_small = (0..=i32::MAX as i64).contains(&whole);
        let scalar = if is_small { scalar } else { self.settle(scalar) };
        Constant::Integer(scalar.wrap(whole))
    }

    /// The value of a binary operator whose operands have been converted to `scalar`.
    pub(super) fn fold(
        &mut self,
        operator: Sym,
        left: Constant,
        right: Constant,
        scalar: Scalar,
    ) -> Constant {
        match (operator, left.truth()) {
            (sym::AND, Some(false)) => return Constant::Integer(0),
            (sym::OR, Some(true)) => return Constant::Integer(1),
            _ => {}
        }
        match (left, right) {
            (Constant::No, _) | (_, Constant::No) => Constant::No,
            (Constant::Unknown, _) | (_, Constant::Unknown) => Constant::Unknown,
            _ if matches!(operator, sym::AND | sym::OR) => {
                Constant::Integer((right.truth() == Some(true)) as i64)
            }
            (Constant::Integer(a), Constant::Integer(mut b)) => {
                if matches!(operator, sym::SHL | sym::SHR) {
                    // OpenCL C takes a shift modulo the width of its operand.
                    b &= self.settle(scalar).bytes().unwrap_or(8) as i64 * 8 - 1;
                }
                let operand = |bits| Integer::widened(bits, scalar.is_unsigned());
                let result = arithmetic::binary(operator, operand(a), operand(b));
                result.map_or(Constant::Unknown, |result| Constant::Integer(result.bits as i64))
            }
            _ => fold_reals(operator, left.real().unwrap_or(0.0), right.real().unwrap_or(0.0)),
        }
    }

    /// The value of an expression that must be an integer constant. `what` names it in messages.
    pub(crate) fn integer_constant(&mut self, value: ExpressionId, what: &str) -> Option<i64> {
        let node = *self.node(value);
        match (node.ty, node.constant) {
            (Type::Unknown, _) => {}
            (ty, _) if !ty.is_integer() => {
                self.report(Cause::NotInteger, node.first, &[&what, &ty]);
            }
            (_, Constant::Integer(number)) => return Some(number),
            // Compilers fold more than C calls constant, such as the elements of a constant table.
            _ if self.varying_part(value).is_none() => {}
            _ => {
                self.report(Cause::NotConstant, node.first, &[&what]);
            }
        }
        None
    }

    /// The first part of an initializer that a compiler cannot evaluate.
    pub(super) fn varying_part(&self, whole: ExpressionId) -> Option<ExpressionId> {
        // Each part, and whether only its address is wanted.
        let mut pending = vec![(whole, false)];
        while let Some((id, is_address)) = pending.pop() {
            let node = self.node(id);
            if !is_address && matches!(node.constant, Constant::Integer(_) | Constant::Real(_)) {
                continue;
            }
            let is_array = |id| matches!(self.type_of(id), Type::Array(_));
            match node.kind {
                ExpressionKind::Error(_) => {}
                ExpressionKind::Variable(variable) => {
                    let variable = self.tree.variable(variable);
                    let qualifiers = variable.ty.qualifiers;
                    let lasts = matches!(variable.storage, Storage::Lasting | Storage::External)
                        || matches!(qualifiers.space, Space::Constant | Space::Unknown);
                    let is_fixed = qualifiers.is_read_only()
                        && variable.initializer.is_some()
                        && !matches!(
                            (variable.ty.ty, variable.value),
                            (Type::Number(_, 1), Constant::No)
                        );
                    if !(if is_address { lasts } else { is_fixed })
                        && variable.ty.ty != Type::Unknown
                    {
                        return Some(id);
                    }
                }
                ExpressionKind::Call(..)
                | ExpressionKind::Reinterpret(_)
                | ExpressionKind::Assign(..)
                | ExpressionKind::Step(_) => return Some(id),
                ExpressionKind::Address(operand) => pending.push((operand, true)),
                ExpressionKind::Convert(operand) => pending.push((operand, is_array(operand))),
                ExpressionKind::Member(object) => pending.push((object, is_address)),
                ExpressionKind::Index(base, index) => {
                    pending.extend([(index, false), (base, is_address && is_array(base))]);
                }
                ExpressionKind::Conditional(test, yes, no) => {
                    match self.node(test).constant.truth() {
                        Some(holds) => pending.push((if holds { yes } else { no }, false)),
                        None => pending.extend([(no, false), (yes, false), (test, false)]),
                    }
                }
                _ => {
                    let start = pending.len();
                    self.tree.for_each_operand(id, |operand| pending.push((operand, false)));
                    pending[start..].reverse();
                }
            }
        }
        None
    }

    /// The size and the alignment of a type, which asks for the width of addresses if that matters.
    pub(super) fn measure_type(&mut self, ty: Type) -> Option<crate::types::Layout> {
        let ty = match ty {
            Type::Number(Scalar::Literal, 1) => Type::Number(self.settle(Scalar::Literal), 1),
            _ => ty,
        };
        let layout = self.tree.types.layout(ty)?;
        if layout.holds_address {
            self.answers.ask(Question::WideAddresses);
        }
        Some(layout)
    }

    pub(crate) fn static_assertion(&mut self, test: ExpressionId) {
        if self.integer_constant(test, "an assertion") == Some(0) {
            self.report(Cause::FailedAssertion, self.node(test).first, &[]);
        }
    }
}

fn fold_reals(operator: Sym, a: f64, b: f64) -> Constant {
    let truth = |holds: bool| Constant::Integer(holds as i64);
    match operator {
        sym::PLUS => Constant::Real(a + b),
        sym::MINUS => Constant::Real(a - b),
        sym::STAR => Constant::Real(a * b),
        sym::SLASH => Constant::Real(a / b),
        sym::LT => truth(a < b),
        sym::GT => truth(a > b),
        sym::LE => truth(a <= b),
        sym::GE => truth(a >= b),
        sym::EQ => truth(a == b),
        _ => truth(a != b),
    }
}
