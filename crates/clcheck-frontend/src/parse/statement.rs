//! Statements.

use clcheck_program::Code;

use super::attribute::Attributes;
use super::value::Value;
use super::{Parsed, Parser, Trigger};
use crate::lex::{Kind, sym};
use crate::types::Type;

impl Parser<'_> {
    /// Reads `{ … }` in the current scope.
    pub(super) fn statements(&mut self) -> Parsed {
        self.expect(sym::L_BRACE)?;
        while !matches!(self.next, sym::R_BRACE | sym::END) {
            self.tolerantly(Self::statement);
        }
        self.expect(sym::R_BRACE)
    }

    /// Reads the braces of `({ … })`, whose value is that of the last statement.
    pub(super) fn statement_expression(&mut self) -> Parsed<Value> {
        let mut value = Value::unknown(self.bump());
        self.scopes.enter();
        while self.next != sym::R_BRACE {
            if self.starts_expression_statement() {
                value = self.expression()?;
                self.expect(sym::SEMI)?;
            } else {
                value.ty = Type::Void;
                self.statement()?;
            }
        }
        self.scopes.leave();
        self.bump();
        Ok(value)
    }

    fn starts_declaration(&mut self) -> bool {
        self.starts_type(0) || self.starts_unknown_type() || self.next == sym::STATIC_ASSERT
    }

    fn starts_label(&self) -> bool {
        Self::is_name(self.tokens[self.at]) && self.tokens[self.at + 1].sym == sym::COLON
    }

    fn starts_assembly(&mut self) -> bool {
        matches!(self.next, sym::ASM_ | sym::ASM__)
            || (self.next == sym::ASM && self.is_undeclared(self.peek(0)))
    }

    fn starts_expression_statement(&mut self) -> bool {
        !matches!(self.next, sym::IF..=sym::GOTO | sym::L_BRACE | sym::SEMI)
            && !self.starts_label()
            && !self.starts_assembly()
            && !self.starts_declaration()
    }

    fn statement(&mut self) -> Parsed {
        self.labels()?;
        if self.starts_expression_statement() {
            self.expression()?;
            return self.expect(sym::SEMI);
        }
        self.nested(Self::other_statement)
    }

    /// Reads labels, and attributes that belong to a loop or stand alone.
    fn labels(&mut self) -> Parsed {
        loop {
            match self.next {
                sym::CASE => {
                    self.bump();
                    self.conditional()?;
                    if self.eat(sym::ELLIPSIS) {
                        self.conditional()?;
                    }
                }
                sym::ATTRIBUTE | sym::ATTRIBUTE_ => {
                    let start = self.at;
                    self.bump();
                    self.skip_group()?;
                    let is_declaration = self.starts_declaration();
                    self.go_back(start)?;
                    if is_declaration {
                        return Ok(());
                    }
                    self.attributes(&mut Attributes::default())?;
                    continue;
                }
                sym::DEFAULT => drop(self.bump()),
                _ if self.starts_label() => drop(self.bump()),
                _ => return Ok(()),
            }
            self.expect(sym::COLON)?;
        }
    }

    fn other_statement(&mut self) -> Parsed {
        let next = self.next;
        match next {
            sym::L_BRACE => return self.scoped(Self::statements),
            sym::IF => return self.if_chain(),
            sym::FOR => return self.scoped(Self::for_loop),
            sym::WHILE | sym::SWITCH => {
                self.test()?;
                return self.scoped(Self::statement);
            }
            sym::DO => {
                self.bump();
                self.scoped(Self::statement)?;
                if self.next != sym::WHILE {
                    return self.unexpected("`while`");
                }
                self.test()?;
            }
            sym::RETURN => {
                self.bump();
                if self.next != sym::SEMI {
                    let value = self.expression()?;
                    self.convert(&value, self.result);
                }
            }
            sym::GOTO => {
                self.bump();
                self.name()?;
            }
            sym::BREAK | sym::CONTINUE => drop(self.bump()),
            sym::SEMI => {}
            _ if self.starts_assembly() => self.inline_assembly()?,
            _ => return self.declaration(),
        }
        self.expect(sym::SEMI)
    }

    fn scoped(&mut self, read: fn(&mut Self) -> Parsed) -> Parsed {
        self.scopes.enter();
        read(self)?;
        self.scopes.leave();
        Ok(())
    }

    /// Reads a keyword and its condition.
    fn test(&mut self) -> Parsed {
        self.bump();
        self.expect(sym::L_PAREN)?;
        self.expression()?;
        self.expect(sym::R_PAREN)
    }

    /// A loop, not recursion: generated code has `else if` chains of any length.
    fn if_chain(&mut self) -> Parsed {
        loop {
            self.test()?;
            self.scoped(Self::statement)?;
            if !self.eat(sym::ELSE) {
                return Ok(());
            }
            if self.next != sym::IF {
                return self.scoped(Self::statement);
            }
        }
    }

    fn for_loop(&mut self) -> Parsed {
        self.bump();
        self.expect(sym::L_PAREN)?;
        let declares = self.starts_declaration();
        if declares {
            self.declaration()?;
        }
        for &end in &[sym::SEMI, sym::SEMI, sym::R_PAREN][usize::from(declares)..] {
            if self.next != end {
                self.expression()?;
            }
            self.expect(end)?;
        }
        self.statement()
    }

    pub(super) fn inline_assembly(&mut self) -> Parsed {
        let at = self.bump();
        let help = "guard it with its compiler's macro, such as `#ifdef __NV_CL_C_VERSION`, and add plain code for the rest";
        self.seen.hazard(Code::InlineAssembly, Trigger::Unguarded, at, help, || {
            "inline assembly ties the kernel to one compiler, and crashes some others".into()
        });
        while matches!(self.tokens[self.at].kind, Kind::Word) {
            self.bump();
        }
        self.expect(sym::L_PAREN)?;
        while !self.eat(sym::R_PAREN) {
            match self.next {
                sym::L_PAREN => drop(self.nested(Self::unary)?),
                sym::END | sym::SEMI | sym::R_BRACE => return self.unexpected("`)`"),
                _ => drop(self.bump()),
            }
        }
        Ok(())
    }
}
