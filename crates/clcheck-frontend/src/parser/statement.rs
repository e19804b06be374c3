//! Statements.

use super::Parser;
use super::recovery::Stop;
use crate::diagnostic::Cause;
use crate::lex::{Kind, sym};
use crate::semantics::Attributes;
use crate::tree::{ExpressionId, StatementId, StatementKind, TokenId};

impl Parser<'_> {
    fn add(&mut self, kind: StatementKind, at: TokenId) -> StatementId {
        self.semantics.tree.add_statement(kind, at)
    }

    fn sequence(&mut self, statements: &[StatementId], at: TokenId) -> StatementId {
        let list = self.semantics.tree.add_statement_list(statements);
        self.add(StatementKind::Sequence(list), at)
    }

    /// Reads `{ … }` in the current scope.
    pub(super) fn block(&mut self) -> StatementId {
        let (open, mut statements) = (self.here(), Vec::new());
        self.expect(sym::L_BRACE);
        self.descend();
        while !matches!(self.next, sym::R_BRACE | sym::END) {
            let start = self.start();
            self.block_item(&mut statements);
            if let Some(skipped) = self.finish(&start) {
                statements.push(skipped);
            }
        }
        self.ascend();
        let close = self.here();
        if !self.eat(sym::R_BRACE) {
            let found = "the end of the source";
            self.semantics
                .report(Cause::Expected, close, &[&"`}`", &found])
                .related(open, "to close this");
            self.stop();
        }
        self.sequence(&statements, close)
    }

    pub(super) fn scoped_block(&mut self) -> StatementId {
        self.semantics.scopes.enter();
        let block = self.block();
        self.semantics.scopes.leave();
        block
    }

    /// Reads a declaration or a statement, with its labels.
    fn block_item(&mut self, statements: &mut Vec<StatementId>) {
        if matches!(self.next, sym::KERNEL | sym::KERNEL_) {
            self.semantics.report(Cause::NestedFunction, self.here(), &[]);
            return self.stop_for(Stop::BeforeFunction(self.at));
        }
        let label = self.labels(statements);
        let is_declaration = self.is_declaration_next();
        if let (Some(colon), true) = (label, is_declaration || self.next == sym::R_BRACE) {
            self.semantics.report(Cause::DanglingLabel, colon, &[]);
        }
        if is_declaration {
            self.declaration(statements);
        } else if self.next != sym::R_BRACE {
            statements.push(self.unlabelled_statement());
        }
    }

    fn is_declaration_next(&mut self) -> bool {
        match self.next {
            sym::IF..=sym::GOTO | sym::L_BRACE => false,
            // Attributes may also belong to a loop, or stand alone.
            sym::ATTRIBUTE | sym::ATTRIBUTE_ | sym::L_BRACKET | sym::EXTENSION => {
                let mut ahead = 0;
                loop {
                    ahead = 1 + match self.peek(ahead).sym {
                        sym::ATTRIBUTE | sym::ATTRIBUTE_ => self.partner(ahead + 1),
                        sym::L_BRACKET if self.starts_bracketed_attribute(ahead) => {
                            self.partner(ahead)
                        }
                        sym::EXTENSION if self.semantics.spend(self.here(), 1) => ahead,
                        sym::STATIC_ASSERT => return true,
                        _ => return self.starts_type(ahead),
                    };
                }
            }
            _ => self.starts_declaration(),
        }
    }

    /// Reads the statement that an `if`, a loop or a `switch` governs.
    fn inner_statement(&mut self) -> StatementId {
        if self.next == sym::L_BRACE {
            return self.scoped_block();
        }
        let (at, mut statements) = (self.here(), Vec::new());
        self.descend();
        self.semantics.scopes.enter();
        let has_label = self.labels(&mut statements).is_some();
        if has_label && self.is_declaration_next() {
            self.declaration(&mut statements);
        } else {
            statements.push(self.unlabelled_statement());
        }
        self.semantics.scopes.leave();
        self.ascend();
        if let [only] = statements[..] { only } else { self.sequence(&statements, at) }
    }

    /// Reads any labels, and returns the colon of the last label.
    fn labels(&mut self, statements: &mut Vec<StatementId>) -> Option<TokenId> {
        let mut colon = None;
        loop {
            let at = self.here();
            let label = match self.next {
                sym::CASE => {
                    self.bump();
                    let first = self.conditional();
                    let last =
                        if self.eat(sym::ELLIPSIS) { Some(self.conditional()) } else { None };
                    self.semantics.case(at, first, last)
                }
                sym::DEFAULT => {
                    self.bump();
                    self.semantics.default_case(at)
                }
                _ if self.starts_label() => {
                    self.bump();
                    self.semantics.label(at)
                }
                _ => return colon,
            };
            statements.push(label);
            colon = Some(self.here());
            self.expect(sym::COLON);
        }
    }

    fn unlabelled_statement(&mut self) -> StatementId {
        if self.starts_attribute() {
            let mut attributes = Attributes::NONE;
            self.attributes(&mut attributes);
            let is_loop = matches!(self.next, sym::FOR | sym::WHILE | sym::DO);
            self.semantics.check_placement(&attributes, false, is_loop);
            if self.starts_label() {
                return self.inner_statement();
            }
        }
        let (at, next) = (self.here(), self.next);
        let statement = match next {
            sym::L_BRACE => return self.scoped_block(),
            sym::IF => return self.if_chain(),
            sym::FOR => return self.for_loop(),
            sym::WHILE => {
                let (test, body) = (Some(self.test()), self.loop_body());
                return self.add(StatementKind::Loop { test, step: None, body }, at);
            }
            sym::SWITCH => return self.switch(),
            sym::DO => self.do_while(),
            sym::RETURN => {
                self.bump();
                let value = if self.next == sym::SEMI { None } else { Some(self.expression()) };
                self.semantics.return_value(at, value)
            }
            sym::GOTO => {
                self.bump();
                let name = self.name();
                self.semantics.goto(at, name)
            }
            sym::BREAK | sym::CONTINUE => {
                self.bump();
                self.semantics.jump(at)
            }
            sym::SEMI => self.add(StatementKind::Empty, at),
            sym::ASM_ | sym::ASM__ | sym::ASM if next != sym::ASM || self.is_undeclared(0) => {
                self.inline_assembly();
                self.add(StatementKind::Assembly, at)
            }
            _ => {
                let value = self.expression();
                self.add(StatementKind::Expression(value), at)
            }
        };
        self.expect_semicolon("the statement");
        statement
    }

    /// Reads a keyword and its condition.
    fn test(&mut self) -> ExpressionId {
        self.bump();
        let test = self.parenthesised_expression();
        self.semantics.condition(test)
    }

    /// A loop, not recursion: generated code has `else if` chains of any length.
    fn if_chain(&mut self) -> StatementId {
        let (mut arms, mut otherwise) = (Vec::new(), None);
        loop {
            arms.push((self.here(), self.test(), self.inner_statement()));
            if !self.eat(sym::ELSE) {
                break;
            }
            if self.next != sym::IF {
                otherwise = Some(self.inner_statement());
                break;
            }
        }
        for (at, test, then) in arms.into_iter().rev() {
            otherwise = Some(self.add(StatementKind::If { test, then, otherwise }, at));
        }
        otherwise.unwrap_or_else(|| self.add(StatementKind::Error, self.here()))
    }

    fn loop_body(&mut self) -> StatementId {
        self.semantics.begin_loop();
        let body = self.inner_statement();
        self.semantics.end_loop();
        body
    }

    fn for_loop(&mut self) -> StatementId {
        let (at, mut statements) = (self.bump(), Vec::new());
        self.expect(sym::L_PAREN);
        self.semantics.scopes.enter();
        if self.starts_declaration() || self.starts_bracketed_attribute(0) {
            self.declaration(&mut statements);
        } else {
            let (start, first) = (self.here(), self.clause(sym::SEMI));
            statements.extend(first.map(|first| self.add(StatementKind::Expression(first), start)));
        }
        let test = self.clause(sym::SEMI).map(|test| self.semantics.condition(test));
        let (step, body) = (self.clause(sym::R_PAREN), self.loop_body());
        self.semantics.scopes.leave();
        statements.push(self.add(StatementKind::Loop { test, step, body }, at));
        self.sequence(&statements, at)
    }

    /// Reads an expression that may be left out, and the token after it.
    fn clause(&mut self, end: crate::lex::Sym) -> Option<ExpressionId> {
        let value = if self.next == end { None } else { Some(self.expression()) };
        self.expect(end);
        value
    }

    fn do_while(&mut self) -> StatementId {
        let (at, body) = (self.bump(), self.loop_body());
        if self.next != sym::WHILE {
            self.unexpected("`while`");
        }
        let test = self.test();
        self.add(StatementKind::DoWhile { body, test }, at)
    }

    fn switch(&mut self) -> StatementId {
        let (at, test) = (self.bump(), self.parenthesised_expression());
        self.semantics.begin_switch(at, Some(test));
        let body = self.inner_statement();
        self.semantics.end_switch();
        self.add(StatementKind::Switch { test, body }, at)
    }

    pub(super) fn inline_assembly(&mut self) {
        let at = self.bump();
        self.semantics.assembly(at);
        while matches!(self.tokens[self.at].kind, Kind::Word) {
            self.bump();
        }
        self.expect(sym::L_PAREN);
        while !self.eat(sym::R_PAREN) {
            match self.next {
                sym::L_PAREN => {
                    self.unary();
                }
                sym::END | sym::SEMI | sym::R_BRACE => return self.unexpected("`)`"),
                _ => {
                    self.bump();
                }
            }
        }
    }
}
