//! The grammar of expressions, from the comma down to the prefix operators.

use super::value::{Constant, Value};
use super::{Parsed, Parser};
use crate::lex::sym;
use crate::library::Syntax;
use crate::types::{Scalar, Space, Type};

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Value> {
        let mut value = self.assignment();
        while self.next == sym::COMMA && value.is_ok() {
            self.bump();
            value = self.assignment();
        }
        value
    }

    pub(super) fn assignment(&mut self) -> Parsed<Value> {
        let left = self.conditional();
        if !matches!(self.next, sym::ASSIGN..=sym::OR_ASSIGN) {
            return left;
        }
        let (left, operator) = (left?, self.next);
        self.bump();
        let right = self.nested(Self::assignment)?;
        if operator == sym::ASSIGN {
            self.convert(&right, left.ty);
        } else {
            self.note_mixed_precision(&left, &right);
        }
        if matches!(left.space, Space::Global | Space::Local)
            && self.types.layout(left.ty).is_some_and(|layout| layout.size < 4)
        {
            self.seen.syntax(Syntax::NarrowStore, left.at);
        }
        Ok(Value::of(left.ty, Constant::Varying, left.at))
    }

    pub(super) fn conditional(&mut self) -> Parsed<Value> {
        let test = self.binary(1);
        if self.next != sym::QUESTION {
            return test;
        }
        let test = test?;
        self.bump();
        let yes = if self.next == sym::COLON { test } else { self.nested(Self::expression)? };
        self.expect(sym::COLON)?;
        let no = self.nested(Self::conditional)?;
        Ok(self.choice(&test, &yes, &no))
    }

    fn binary(&mut self, least: u8) -> Parsed<Value> {
        let mut left = self.unary();
        loop {
            let (operator, precedence) = (self.next, sym::precedence(self.next));
            if precedence < least {
                return left;
            }
            let Ok(operand) = &left else { return left };
            self.bump();
            left = match &self.binary(precedence + 1) {
                Ok(right) => Ok(self.operate(operator, operand, right)),
                Err(_) => Err(super::Stop),
            };
        }
    }

    pub(super) fn unary(&mut self) -> Parsed<Value> {
        let next = self.next;
        match next {
            sym::L_PAREN if self.starts_parenthesised_type() => self.nested(Self::cast),
            sym::INC..=sym::STAR | sym::PLUS | sym::MINUS | sym::AMP | sym::EXTENSION => {
                self.nested(Self::prefixed)
            }
            sym::SIZEOF | sym::VEC_STEP | sym::ALIGNOF..=sym::ALIGNOF__ => {
                self.nested(Self::measure)
            }
            _ => match self.primary() {
                Ok(value)
                    if matches!(
                        self.next,
                        sym::L_BRACKET | sym::L_PAREN | sym::DOT | sym::ARROW | sym::INC | sym::DEC
                    ) =>
                {
                    self.postfix(value)
                }
                other => other,
            },
        }
    }

    fn prefixed(&mut self) -> Parsed<Value> {
        let (operator, at) = (self.next, self.bump());
        let accesses = self.half_accesses.len();
        let operand = self.unary()?;
        Ok(match operator {
            sym::EXTENSION => operand,
            sym::INC | sym::DEC => Value::of(operand.ty, Constant::Varying, at),
            sym::STAR => self.dereference(&Value { at, ..operand }),
            sym::AMP if operand.ty == Type::Unknown => Value::unknown(at),
            sym::AMP => {
                if operand.ty == Type::Number(Scalar::Half, 1)
                    && self.half_accesses.len() > accesses
                {
                    self.half_accesses.pop();
                }
                Value::of(self.types.pointer(operand.ty, operand.space), Constant::Unknown, at)
            }
            _ => Self::negate(operator, &operand, at),
        })
    }

    /// A cast, a compound literal or a vector literal.
    fn cast(&mut self) -> Parsed<Value> {
        let at = self.bump();
        let target = self.type_name()?;
        self.expect(sym::R_PAREN)?;
        self.note_value_type(target.ty, at + 1);
        if self.next == sym::L_BRACE {
            let (ty, _) = self.initializer(target.ty)?;
            let space = if target.space == Space::Unqualified && self.function.is_some() {
                Space::Private
            } else {
                Space::Unknown
            };
            return self.postfix(Value { ty, space, constant: Constant::Unknown, at });
        }
        if matches!(target.ty, Type::Number(_, 2..))
            && self.next == sym::L_PAREN
            && !self.starts_parenthesised_type()
        {
            // Parts in parentheses, to which a swizzle after them does not belong.
            self.primary()?;
            return self.postfix(Value::of(target.ty, Constant::Unknown, at));
        }
        let operand = self.unary()?;
        self.cast_pointer(&Value { at, ..operand }, target.ty);
        Ok(Value::of(target.ty, operand.constant.convert(target.ty), at))
    }

    /// `sizeof`, `vec_step` or `_Alignof`.
    fn measure(&mut self) -> Parsed<Value> {
        let (operator, at) = (self.next, self.bump());
        let (ty, align) = if self.starts_parenthesised_type() {
            let start = self.bump();
            let named = self.type_name()?;
            self.expect(sym::R_PAREN)?;
            if self.next == sym::L_BRACE {
                self.go_back(start)?;
                (self.unevaluated(Self::unary)?.ty, 0)
            } else {
                (named.ty, named.align)
            }
        } else {
            (self.unevaluated(Self::unary)?.ty, 0)
        };
        let layout =
            self.types.layout(ty).filter(|_| !matches!(ty, Type::Number(Scalar::Literal, _)));
        self.seen.reads_address_width |= layout.is_some_and(|layout| layout.holds_address);
        let amount = match (operator, ty) {
            (sym::VEC_STEP, _) => {
                self.seen.syntax(Syntax::VecStep, at);
                if let Type::Number(_, width) = ty {
                    Some(u64::from(width).next_power_of_two())
                } else {
                    None
                }
            }
            (sym::SIZEOF, _) => layout.map(|layout| layout.size),
            _ => layout.map(|layout| if align > 0 { align.into() } else { layout.align }),
        };
        let constant = amount
            .and_then(|amount| amount.try_into().ok())
            .map_or(Constant::Unknown, Constant::Integer);
        Ok(Value::of(Type::Number(Scalar::Size, 1), constant, at))
    }

    /// Reads an operand that is never evaluated, and so touches no memory.
    pub(super) fn unevaluated(&mut self, read: fn(&mut Self) -> Parsed<Value>) -> Parsed<Value> {
        let (accesses, function) = (self.half_accesses.len(), self.function);
        let used = function.map(|function| self.functions[function].constants.len());
        let value = read(self);
        self.half_accesses.truncate(accesses);
        if let Some((function, used)) = function.zip(used) {
            self.functions[function].constants.truncate(used);
        }
        value
    }

    pub(super) fn flush_half_accesses(&mut self) {
        for at in self.half_accesses.drain(..) {
            self.seen.syntax(Syntax::Half, at);
        }
    }
}
