//! Recovery from syntax errors, so that one mistake gives one error and later ones are found too.

use super::Parser;
use crate::builtins::Syntax;
use crate::diagnostic::Cause;
use crate::lex::{Kind, Token, sym};
use crate::semantics::{Binding, BodyState};
use crate::tree::{Mention, StatementId, TokenId};

/// Reading a token again costs about as much as this many steps of a search.
const STEPS_TO_REREAD: usize = 6;

/// Why the input seems to have ended.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    /// The token at this index could not be read.
    At(usize),
    /// A function starts at this index, so the previous function's `}` must be missing.
    BeforeFunction(usize),
}

/// Where a statement, a member or a declaration began.
pub(super) struct Start {
    at: usize,
    outer_problems: usize,
}

impl Parser<'_> {
    pub(super) fn stop(&mut self) {
        self.stop_for(Stop::At(self.at));
    }

    pub(super) fn stop_for(&mut self, stop: Stop) {
        self.stop.get_or_insert(stop);
        self.semantics.is_muted = true;
        self.seek(self.tokens.len() - 1);
    }

    /// After one problem in a statement, a syntax error most likely follows from it.
    pub(super) fn is_first_problem(&self) -> bool {
        self.semantics.diagnostics.problems == self.earlier_problems
    }

    /// Reads a `;`. If it is missing at the end of a line, parsing goes on after the error.
    pub(super) fn expect_semicolon(&mut self, after: &str) {
        if self.eat(sym::SEMI) {
            return;
        }
        if self.is_comma_for_semicolon() {
            if self.is_first_problem() {
                self.semantics.report(Cause::Expected, self.here(), &[&"`;`", &"`,`"]);
            }
            self.bump();
            return;
        }
        let next = self.tokens[self.at];
        if matches!(next.kind, Kind::Stray) {
            return self.unexpected("`;`");
        }
        if self.is_first_problem() {
            self.semantics.report(
                Cause::MissingSemicolon,
                TokenId(self.at.saturating_sub(1) as u32),
                &[&after],
            );
        }
        let starts_line = next.flags & Token::STARTS_LINE != 0 && matches!(next.kind, Kind::Word);
        if !starts_line && next.sym != sym::R_BRACE {
            self.stop();
        }
    }

    /// Whether a `,` is next, and what follows it can only start another statement.
    pub(super) fn is_comma_for_semicolon(&self) -> bool {
        self.next == sym::COMMA
            && matches!(self.peek(1).sym, sym::R_BRACE | sym::VOID..=sym::REGISTER | sym::IF..=sym::GOTO)
    }

    #[inline(always)]
    pub(super) fn start(&mut self) -> Start {
        let outer_problems = self.earlier_problems;
        self.earlier_problems = self.semantics.diagnostics.problems;
        Start { at: self.at, outer_problems }
    }

    /// Ends the construct that [`Self::start`] began. After a syntax error, skips the rest of the
    /// construct and returns a node that stands for it.
    #[inline(always)]
    pub(super) fn finish(&mut self, start: &Start) -> Option<StatementId> {
        self.earlier_problems = start.outer_problems;
        match self.stop {
            None => None,
            Some(stop) => self.recover(start.at, stop),
        }
    }

    /// Whether the parser is between the declarations of the program.
    fn is_outermost(&self) -> bool {
        self.depth == 0
    }

    fn recover(&mut self, start: usize, stop: Stop) -> Option<StatementId> {
        let stopped = match stop {
            _ if self.semantics.has_given_up => return None,
            Stop::At(stopped) if self.tokens[stopped].sym == sym::END => return None,
            Stop::At(stopped) => stopped,
            Stop::BeforeFunction(function) if self.is_outermost() => {
                self.resume(function);
                return None;
            }
            Stop::BeforeFunction(_) => return None,
        };
        if !self.semantics.spend(TokenId(start as u32), (stopped - start) * STEPS_TO_REREAD) {
            return None;
        }
        self.resume(start);
        let skipped = self.semantics.skipped_statement(self.here());
        if self.is_outermost() && self.skip_to_surplus_brace(start) {
            return Some(skipped);
        }
        let first = self.next;
        self.skip(start, stopped);
        while self.next == sym::L_BRACE
            && (self.is_outermost() || self.tokens[self.at - 1].sym != sym::SEMI)
        {
            self.read_body_alone(first == sym::SWITCH);
            if self.next != sym::ELSE {
                break;
            }
            self.skip(self.at, self.at + 1);
        }
        Some(skipped)
    }

    fn resume(&mut self, at: usize) {
        (self.stop, self.semantics.is_muted) = (None, false);
        self.seek(at);
    }

    /// Skips to the end of a statement or a declaration, or to the `{` of its body.
    fn skip(&mut self, start: usize, stopped: usize) {
        let first = self.next;
        let has_body = self.is_outermost() || matches!(first, sym::IF..=sym::SWITCH);
        // The two `;` in the heading of a `for` do not end it.
        let mut inner_semicolons = if first == sym::FOR { 2 } else { 0 };
        let (mut braces, mut is_body) = (0usize, false);
        loop {
            let before = if self.at > start { self.tokens[self.at - 1].sym } else { sym::END };
            match self.next {
                sym::END => return,
                sym::R_BRACE if braces == 0 && self.at > start => return,
                sym::L_BRACE if braces == 0 => {
                    is_body = matches!(before, sym::R_PAREN | sym::ELSE | sym::SEMI | sym::END)
                        || matches!(first, sym::IF..=sym::WHILE | sym::SWITCH);
                    if is_body
                        && has_body
                        && self.at >= stopped
                        && self.at > start
                        && first != sym::DO
                    {
                        return;
                    }
                    (braces, inner_semicolons) = (1, 0);
                }
                sym::L_BRACE => braces += 1,
                sym::R_BRACE => braces = braces.saturating_sub(1),
                _ => self.forget(before),
            }
            let (consumed, at) = (self.next, self.bump().0 as usize);
            let is_end = match consumed {
                _ if braces > 0 => false,
                sym::SEMI if inner_semicolons > 0 => {
                    inner_semicolons -= 1;
                    false
                }
                sym::SEMI => true,
                sym::R_BRACE => {
                    at == start
                        || (is_body && !matches!(self.next, sym::SEMI | sym::COMMA | sym::R_PAREN))
                }
                _ => false,
            };
            if is_end && at >= stopped && self.next != sym::ELSE {
                return;
            }
        }
    }

    /// A name that skipped text may declare must not keep an outer meaning, or be called undeclared.
    fn forget(&mut self, before: crate::lex::Sym) {
        let token = self.tokens[self.at];
        if token.sym == sym::DOUBLE {
            self.semantics.mention(self.here(), Mention::Syntax(Syntax::Double));
        }
        if !Self::is_name(token) || self.semantics.is_type_name(token.sym) {
            return;
        }
        let follows_type = matches!(before, sym::STAR | sym::COMMA | sym::VOID..=sym::GENERIC_)
            || before > sym::ASTYPE;
        if follows_type || self.semantics.is_undeclared(token.sym) {
            self.semantics.scopes.bind(token.sym, Binding::Opaque, self.here());
        }
    }

    /// Reads a body whose heading was skipped, and so may have been that of any statement.
    fn read_body_alone(&mut self, is_switch: bool) {
        let is_function = self.is_outermost();
        if is_function {
            self.semantics.begin_headless_function();
        } else {
            self.semantics.scopes.enter();
        }
        self.semantics.begin_loop();
        if is_switch || is_function {
            self.semantics.begin_switch(self.here(), None);
        }
        self.block();
        if is_switch || is_function {
            self.semantics.end_switch();
        }
        self.semantics.end_loop();
        if is_function {
            self.semantics.end_body(BodyState::default());
        } else {
            self.semantics.scopes.leave();
        }
        if let (true, Some(Stop::BeforeFunction(function))) = (is_function, self.stop) {
            self.resume(function);
        }
    }

    /// A surplus `}` ends a function early. Skips the rest of that function, up to its real end.
    fn skip_to_surplus_brace(&mut self, start: usize) -> bool {
        let balance = |token: &Token| {
            isize::from(token.sym == sym::R_BRACE) - isize::from(token.sym == sym::L_BRACE)
        };
        let rest = &self.tokens[start..];
        let surplus = self.surplus_braces.get_or_insert_with(|| rest.iter().map(balance).sum());
        if *surplus <= 0 {
            return false;
        }
        *surplus -= 1;
        let mut level = 0;
        while self.next != sym::END && level <= 0 {
            level += balance(&self.tokens[self.at]);
            self.forget(sym::END);
            self.bump();
        }
        true
    }
}
