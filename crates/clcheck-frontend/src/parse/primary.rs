//! Names, literals and other operands.

use super::scope::Binding;
use super::value::{Constant, Value};
use super::{Parsed, Parser};
use crate::lex::literal::{self, Number};
use crate::lex::{Kind, sym};
use crate::library::{Meaning, Syntax};
use crate::types::{Scalar, Space, Type};

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> Parsed<Value> {
        let (token, at) = (self.tokens[self.at], self.at);
        match token.kind {
            Kind::Word if token.sym > sym::ASTYPE => self.named_value(),
            Kind::Number => self.number(),
            Kind::Char => {
                self.bump();
                Ok(Value::of(Type::INT, Constant::Integer(literal::character(self.text(at))), at))
            }
            Kind::Text => {
                let mut length = 1;
                while matches!(self.tokens[self.at].kind, Kind::Text) {
                    let part = self.bump();
                    length += literal::unquote(self.text(part)).len() as u64;
                }
                Ok(self.string(Some(length), at))
            }
            _ => self.nested(Self::bracketed),
        }
    }

    fn string(&mut self, length: Option<u64>, at: usize) -> Value {
        let ty = self.types.array(Type::Number(Scalar::Char, 1), length);
        Value { ty, space: Space::Constant, constant: Constant::Unknown, at }
    }

    fn named_value(&mut self) -> Parsed<Value> {
        let (name, at) = (self.next, self.at);
        let binding = self.scopes.names[name as usize];
        if let Binding::Object { ty, space, value, constant } = binding {
            self.bump();
            if let (Some(variable), Some(function)) = (constant, self.function) {
                self.functions[function].constants.push(variable);
            }
            return Ok(Value { ty, space, constant: value, at });
        }
        if self.is_type_name(self.tokens[at]) {
            return self.unexpected("an expression");
        }
        self.bump();
        let builtin = if matches!(binding, Binding::Opaque) { None } else { self.builtin(name) };
        let meaning = builtin.map(|builtin| builtin.meaning);
        match (binding, meaning) {
            (Binding::Function(_), _) | (_, Some(Meaning::Function { .. })) => {
                return self.named_call(at);
            }
            (_, None) => self.note_undeclared(at),
            _ => self.apply_rules(at, &[], 0),
        }
        Ok(match meaning {
            Some(Meaning::Constant { ty, value, .. }) => {
                let demoted =
                    self.dialect.single_constants && ty == Type::Number(Scalar::Literal, 1);
                let ty = if demoted { Type::Number(Scalar::Float, 1) } else { ty };
                Value::of(ty, value.map_or(Constant::Unknown, Constant::Integer), at)
            }
            Some(Meaning::Null) => Value::of(
                self.types.pointer(Type::Void, Space::Unqualified),
                Constant::Integer(0),
                at,
            ),
            Some(Meaning::String) => self.string(None, at),
            _ => Value::unknown(at),
        })
    }

    fn number(&mut self) -> Parsed<Value> {
        let (symbol, at) = (self.next as usize, self.at);
        if self.numbers[symbol].is_none() {
            self.numbers[symbol] = literal::number(self.text(at));
        }
        let (scalar, constant) = match self.numbers[symbol] {
            None => return self.unexpected("a number"),
            Some(Number::Integer { value, decimal, unsigned, longs }) => {
                if longs > 1 {
                    self.reserved_type(at, "`long long`, which the suffix `LL` makes,");
                }
                let scalar = match value {
                    ..=0x7fff_ffff if longs == 0 && !unsigned => Scalar::Int,
                    ..=0xffff_ffff if longs == 0 && (unsigned || !decimal) => Scalar::UInt,
                    ..=0x7fff_ffff_ffff_ffff if !unsigned => Scalar::Long,
                    _ => Scalar::ULong,
                };
                (scalar, Constant::Integer(value as i64))
            }
            Some(Number::Real { value, suffix }) => {
                (self.real_type(suffix, at), Constant::Real(value))
            }
        };
        self.bump();
        let ty = Type::Number(scalar, 1);
        Ok(Value::of(
            ty,
            if matches!(scalar, Scalar::Float) { constant.convert(ty) } else { constant },
            at,
        ))
    }

    fn real_type(&mut self, suffix: u8, at: usize) -> Scalar {
        match suffix {
            b'h' => {
                self.seen.syntax(Syntax::Half, at);
                Scalar::Half
            }
            b'l' => {
                self.reserved_type(at, "`long double`, which the suffix `L` makes,");
                Scalar::Double
            }
            0 if !self.dialect.single_constants => Scalar::Literal,
            _ => Scalar::Float,
        }
    }

    fn bracketed(&mut self) -> Parsed<Value> {
        let (opener, at) = (self.next, self.at);
        match opener {
            sym::CARET => return self.block_literal(),
            // `(max)(a, b)` is how a call gets past a macro of the same name.
            sym::L_PAREN
                if self.peek(2).sym == sym::R_PAREN && self.is_function_name(self.peek(1)) =>
            {
                self.seek(at + 3);
                return self.named_call(at + 1);
            }
            sym::L_PAREN => {}
            sym::OFFSETOF | sym::ASTYPE | sym::SELECTION => drop(self.bump()),
            _ => return self.unexpected("an expression"),
        }
        self.expect(sym::L_PAREN)?;
        let value = match opener {
            sym::OFFSETOF => self.offset_of(at)?,
            sym::SELECTION => self.selection(at)?,
            sym::ASTYPE => {
                self.assignment()?;
                self.expect(sym::COMMA)?;
                Value::of(self.type_name()?.ty, Constant::Unknown, at)
            }
            _ if self.next == sym::L_BRACE => self.statement_expression()?,
            _ => self.expression()?,
        };
        self.expect(sym::R_PAREN)?;
        Ok(value)
    }

    fn offset_of(&mut self, at: usize) -> Parsed<Value> {
        let ty = self.type_name()?.ty;
        self.expect(sym::COMMA)?;
        let name = self.member_name(ty)?;
        let member = if let Type::Record(record) = ty {
            self.types.member(record, self.tokens[name].sym)
        } else {
            None
        };
        let offset = member.and_then(|member| member.offset).filter(|_| self.next == sym::R_PAREN);
        self.seen.reads_address_width |=
            self.types.layout(ty).is_some_and(|layout| layout.holds_address);
        self.postfix(Value::unknown(name))?;
        Ok(Value::of(
            Type::Number(Scalar::Size, 1),
            offset.map_or(Constant::Unknown, |offset| Constant::Integer(offset as i64)),
            at,
        ))
    }

    /// The inside of `_Generic(…)`.
    fn selection(&mut self, at: usize) -> Parsed<Value> {
        let subject = self.unevaluated(Self::assignment)?;
        let (mut chosen, mut fallback) = (None, None);
        while self.eat(sym::COMMA) {
            let ty = if self.eat(sym::DEFAULT) { None } else { Some(self.type_name()?.ty) };
            self.expect(sym::COLON)?;
            let value = self.assignment()?;
            match ty {
                None => fallback = Some(value),
                Some(ty) if self.types.same(ty, subject.ty) => chosen = Some(value),
                Some(_) => {}
            }
        }
        Ok(chosen
            .or(fallback)
            .filter(|_| matches!(subject.ty, Type::Number(..)))
            .unwrap_or(Value::unknown(at)))
    }

    fn block_literal(&mut self) -> Parsed<Value> {
        let at = self.bump();
        let next = self.next;
        let parameters = match next {
            sym::L_BRACE => Vec::new(),
            sym::L_PAREN => self.parameters()?.0,
            _ if self.starts_type(0) => {
                let specifiers = self.specifiers()?;
                self.declarator(&specifiers)?.parameters
            }
            _ => return self.unexpected("a block"),
        };
        self.seen.syntax(Syntax::Block, at);
        self.body(&parameters, Type::Unknown)?;
        Ok(Value::of(Type::Opaque, Constant::Unknown, at))
    }
}
