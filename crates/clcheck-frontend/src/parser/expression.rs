//! The grammar of expressions, from the comma down to the postfix operators.

use super::Parser;
use crate::lex::sym;
use crate::tree::{ExpressionId, TokenId};
use crate::types::{Qualified, Type};

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> ExpressionId {
        let mut value = self.assignment();
        while self.next == sym::COMMA && !self.is_comma_for_semicolon() {
            let (at, right) = (self.bump(), self.assignment());
            value = self.semantics.binary(at, value, right);
        }
        value
    }

    pub(super) fn assignment(&mut self) -> ExpressionId {
        let left = self.conditional();
        if !matches!(self.next, sym::ASSIGN..=sym::OR_ASSIGN) {
            return left;
        }
        let at = self.bump();
        let right = self.nested(Self::assignment);
        self.semantics.assign(at, left, right)
    }

    pub(super) fn conditional(&mut self) -> ExpressionId {
        let test = self.binary(1);
        if self.next != sym::QUESTION {
            return test;
        }
        let at = self.bump();
        self.descend();
        // GNU C's `test ?: no` gives the test's own value.
        let yes = if self.next == sym::COLON { test } else { self.expression() };
        self.expect(sym::COLON);
        let no = self.conditional();
        self.ascend();
        self.semantics.conditional(at, test, yes, no)
    }

    fn binary(&mut self, least: u8) -> ExpressionId {
        let mut left = self.unary();
        loop {
            let precedence = sym::precedence(self.next);
            if precedence < least {
                return left;
            }
            let (at, right) = (self.bump(), self.binary(precedence + 1));
            left = self.semantics.binary(at, left, right);
        }
    }

    pub(super) fn unary(&mut self) -> ExpressionId {
        let next = self.next;
        let read = match next {
            sym::L_PAREN if self.starts_parenthesised_type() => Self::cast,
            sym::INC..=sym::STAR | sym::PLUS | sym::MINUS | sym::AMP | sym::EXTENSION => {
                Self::prefixed
            }
            sym::SIZEOF | sym::VEC_STEP | sym::ALIGNOF..=sym::ALIGNOF__ => Self::measure,
            _ => {
                let operand = self.primary();
                return self.postfix(operand);
            }
        };
        self.nested(read)
    }

    fn prefixed(&mut self) -> ExpressionId {
        let (operator, at) = (self.next, self.bump());
        let operand = self.unary();
        match operator {
            sym::EXTENSION => operand,
            sym::INC | sym::DEC => self.semantics.step(at, operand),
            sym::STAR => self.semantics.dereference(at, operand),
            sym::AMP => self.semantics.address(at, operand),
            _ => self.semantics.unary(at, operand),
        }
    }

    /// A cast, a compound literal or a vector literal.
    fn cast(&mut self) -> ExpressionId {
        let (at, to) = (self.here(), self.parenthesised_type());
        if self.next == sym::L_BRACE {
            return self.compound_literal(at, to);
        }
        let is_vector_literal = matches!(to.ty, Type::Number(_, 2..))
            && self.next == sym::L_PAREN
            && self.peek(1).sym != sym::L_BRACE
            && !self.starts_parenthesised_type();
        if !is_vector_literal {
            let operand = self.unary();
            return self.semantics.cast(at, to.ty, operand);
        }
        if self.peek(1).sym == sym::R_PAREN {
            self.bump();
            self.unexpected("an expression");
        }
        let mut parts = self.arguments();
        let literal = self.semantics.vector_literal(at, to, &mut parts);
        // A swizzle after the parts belongs to the whole vector.
        self.postfix(literal)
    }

    fn compound_literal(&mut self, at: TokenId, ty: Qualified) -> ExpressionId {
        let initializer = self.initializer();
        let literal = self.semantics.compound_literal(at, ty, &initializer);
        self.postfix(literal)
    }

    /// `sizeof`, `vec_step` or `_Alignof`.
    fn measure(&mut self) -> ExpressionId {
        let at = self.bump();
        self.measured_operand(at)
    }

    pub(super) fn measured_operand(&mut self, operator: TokenId) -> ExpressionId {
        let was_evaluated = std::mem::replace(&mut self.semantics.is_evaluated, false);
        let (at, mut named) = (self.here(), None);
        if self.starts_parenthesised_type() {
            named = Some(self.parenthesised_type());
        }
        let ty = match named {
            Some(ty) if self.next != sym::L_BRACE => ty,
            _ => {
                let operand =
                    if let Some(ty) = named { self.compound_literal(at, ty) } else { self.unary() };
                Qualified::plain(self.semantics.type_of(operand))
            }
        };
        self.semantics.is_evaluated = was_evaluated;
        self.semantics.measure(operator, ty)
    }

    /// Reads an operand that is never evaluated, and so touches no memory.
    pub(super) fn unevaluated(&mut self, read: fn(&mut Self) -> ExpressionId) -> ExpressionId {
        let was_evaluated = std::mem::replace(&mut self.semantics.is_evaluated, false);
        let value = read(self);
        self.semantics.is_evaluated = was_evaluated;
        value
    }

    pub(super) fn parenthesised_expression(&mut self) -> ExpressionId {
        self.expect(sym::L_PAREN);
        let value = self.expression();
        self.expect(sym::R_PAREN);
        value
    }

    #[inline(always)]
    fn postfix(&mut self, operand: ExpressionId) -> ExpressionId {
        let mut value = operand;
        while matches!(
            self.next,
            sym::L_BRACKET | sym::L_PAREN | sym::DOT | sym::ARROW | sym::INC | sym::DEC
        ) {
            value = self.suffix(value);
        }
        value
    }

    fn suffix(&mut self, value: ExpressionId) -> ExpressionId {
        let (operator, at) = (self.next, self.here());
        if operator == sym::L_PAREN {
            let mut arguments = self.arguments();
            return self.semantics.indirect_call(at, value, &mut arguments);
        }
        self.bump();
        match operator {
            sym::L_BRACKET => {
                let index = self.nested(Self::expression);
                self.expect(sym::R_BRACKET);
                self.semantics.index(at, value, index)
            }
            sym::INC | sym::DEC => self.semantics.step(at, value),
            _ => match self.name() {
                _ if self.stop.is_some() => self.semantics.error(at, &[value]),
                name if operator == sym::DOT => self.semantics.member(at, value, name),
                name => self.semantics.arrow(at, value, name),
            },
        }
    }

    /// Reads a list in parentheses.
    pub(super) fn arguments(&mut self) -> Vec<ExpressionId> {
        let mut arguments = Vec::new();
        self.bump();
        if self.eat(sym::R_PAREN) {
            return arguments;
        }
        self.descend();
        self.separated(|this| arguments.push(this.assignment()));
        self.ascend();
        self.close_list(sym::R_PAREN);
        arguments
    }
}
