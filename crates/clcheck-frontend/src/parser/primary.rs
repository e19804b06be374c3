//! Names, literals and other operands.

use super::Parser;
use crate::diagnostic::Cause;
use crate::lex::{Kind, Token, sym};
use crate::semantics::{Binding, Context, Derivation};
use crate::tree::{ExpressionId, TokenId};
use crate::types::Type;

impl Parser<'_> {
    pub(super) fn primary(&mut self) -> ExpressionId {
        let at = self.here();
        match self.tokens[self.at].kind {
            Kind::Word if self.next > sym::ASTYPE => self.named(),
            Kind::Number => {
                self.bump();
                self.semantics.number(at)
            }
            Kind::Char => {
                self.bump();
                self.semantics.character(at)
            }
            Kind::Text => {
                while matches!(self.tokens[self.at].kind, Kind::Text) {
                    self.bump();
                }
                // A compiler's macro, such as `__FILE_NAME__`, may continue the string.
                if self.is_undeclared(0)
                    && self.semantics.tokens.text(self.here()).starts_with("__")
                {
                    self.semantics.report_undeclared(self.here(), Cause::Undeclared);
                    self.stop();
                    return self.semantics.error(at, &[]);
                }
                self.semantics.string(at, self.here())
            }
            _ => self.nested(Self::bracketed),
        }
    }

    fn named(&mut self) -> ExpressionId {
        let (name, at) = (self.next, self.here());
        if matches!(self.semantics.scopes.binding(name), Binding::Variable(_)) {
            self.bump();
            return self.semantics.named_value(at);
        }
        if self.semantics.is_type_name(name) {
            return self.no_expression();
        }
        self.bump();
        if self.next == sym::L_PAREN && self.semantics.is_function_name(name) {
            return self.call(at);
        }
        if self.semantics.tokens.has_flag(at, Token::PROVEN) && self.semantics.is_undeclared(name) {
            return self.proven_builtin(at);
        }
        let value = self.semantics.named_value(at);
        if self.next == sym::L_PAREN && self.semantics.is_undeclared(name) {
            self.skip_unknown_arguments();
        }
        value
    }

    fn call(&mut self, name: TokenId) -> ExpressionId {
        let mut arguments = self.arguments();
        self.semantics.named_call(name, &mut arguments)
    }

    /// A compiler's own built-in, whose operands may be types. Its result is not known.
    fn proven_builtin(&mut self, name: TokenId) -> ExpressionId {
        let mut operands = Vec::new();
        if self.eat(sym::L_PAREN) && !self.eat(sym::R_PAREN) {
            self.descend();
            self.separated(|this| {
                if this.starts_type(0) {
                    this.type_name();
                } else {
                    operands.push(this.assignment());
                }
            });
            self.ascend();
            self.expect(sym::R_PAREN);
        }
        self.semantics.error(name, &operands)
    }

    /// Skips the arguments of an undeclared name. It may be a macro, whose arguments need not be
    /// expressions and may be names that it declares.
    fn skip_unknown_arguments(&mut self) {
        let start = self.at;
        self.skip_parentheses();
        for at in start..if self.stop.is_none() { self.at } else { start } {
            let (token, id) = (self.tokens[at], TokenId(at as u32));
            if Self::is_name(token) && self.semantics.is_undeclared(token.sym) {
                self.semantics.scopes.bind(token.sym, Binding::Opaque, id);
            }
        }
    }

    fn no_expression(&mut self) -> ExpressionId {
        let at = self.here();
        self.unexpected("an expression");
        self.semantics.error(at, &[])
    }

    fn bracketed(&mut self) -> ExpressionId {
        let (opener, at) = (self.next, self.here());
        match opener {
            sym::L_PAREN => {}
            sym::CARET => return self.block_literal(),
            sym::OFFSETOF | sym::ASTYPE | sym::SELECTION => {
                self.bump();
            }
            sym::AND if Self::is_name(self.peek(1)) && self.is_undeclared(1) => {
                self.foreign("the address of a label");
                return self.no_expression();
            }
            _ => return self.no_expression(),
        }
        if let Some(name) = self.parenthesised_callee() {
            return self.call(name);
        }
        self.expect(sym::L_PAREN);
        let value = match opener {
            sym::OFFSETOF => self.offset_of(at),
            sym::SELECTION => self.selection(at),
            sym::ASTYPE => {
                let operand = self.assignment();
                self.expect(sym::COMMA);
                let to = self.type_name().ty;
                self.semantics.reinterpret(at, to, operand)
            }
            _ if self.next == sym::L_BRACE => {
                let body = self.scoped_block();
                self.semantics.statement_expression(at, body)
            }
            _ => self.expression(),
        };
        self.expect(sym::R_PAREN);
        value
    }

    /// Reads the `(max)` of `(max)(a, b)`, which is how a call gets past a macro of the same name.
    fn parenthesised_callee(&mut self) -> Option<TokenId> {
        const MOST_PARENTHESES: usize = 4;
        let mut count = 0;
        while count < MOST_PARENTHESES && self.peek(count).sym == sym::L_PAREN {
            count += 1;
        }
        let name = self.peek(count);
        let is_callee = self.peek(count + 1).sym == sym::R_PAREN
            && self.peek(2 * count + 1).sym == sym::L_PAREN
            && (1..=count).all(|closer| self.peek(count + closer).sym == sym::R_PAREN)
            && Self::is_name(name)
            && self.semantics.is_function_name(name.sym);
        if !is_callee {
            return None;
        }
        let at = TokenId((self.at + count) as u32);
        self.seek(self.at + 2 * count + 1);
        Some(at)
    }

    /// The inside of `__builtin_offsetof(…)`.
    fn offset_of(&mut self, at: TokenId) -> ExpressionId {
        let ty = self.type_name().ty;
        self.expect(sym::COMMA);
        let name = self.name();
        let is_whole_path = self.next == sym::R_PAREN;
        while matches!(self.next, sym::DOT | sym::L_BRACKET) {
            if self.eat(sym::DOT) {
                self.name();
            } else {
                self.bump();
                self.expression();
                self.expect(sym::R_BRACKET);
            }
        }
        self.semantics.offset_of(at, ty, name, is_whole_path)
    }

    /// The inside of `_Generic(…)`.
    fn selection(&mut self, at: TokenId) -> ExpressionId {
        if self.starts_type(0) {
            self.foreign("`_Generic` on a type");
        }
        let (subject, mut cases) = (self.unevaluated(Self::assignment), Vec::new());
        while self.eat(sym::COMMA) {
            let ty = if self.eat(sym::DEFAULT) { None } else { Some(self.type_name()) };
            self.expect(sym::COLON);
            cases.push((ty, self.assignment()));
        }
        self.semantics.selection(at, subject, &cases)
    }

    fn block_literal(&mut self) -> ExpressionId {
        if !matches!(self.peek(1).sym, sym::L_BRACE | sym::L_PAREN) && !self.starts_type(1) {
            return self.no_expression();
        }
        let at = self.bump();
        let (mut result, mut parameters) = (None, Vec::new());
        if self.next == sym::L_PAREN {
            if let Derivation::Function { parameters: own, is_variadic } = self.parameters() {
                parameters = own;
                if is_variadic {
                    self.semantics.report(Cause::Variadic, at, &[]);
                }
            }
        } else if self.next != sym::L_BRACE {
            let specifiers = self.specifiers(Context::TypeName);
            let declarator = self.declarator(&specifiers, Context::TypeName);
            parameters.extend(declarator.parameters().unwrap_or_default());
            result = Some(match self.semantics.declared_type(&specifiers, &declarator).ty {
                Type::Function(id) => self.semantics.tree.types.prototype(id).result,
                ty => ty,
            });
        }
        let outer = self.semantics.begin_block(at, result, &parameters);
        let body = self.block();
        self.semantics.end_block(at, outer, &parameters, body)
    }
}
