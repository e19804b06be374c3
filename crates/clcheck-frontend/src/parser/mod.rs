//! The grammar of OpenCL C. Each construct goes to [`Semantics`], which builds its node.
//!
//! No function here returns an error. A function that cannot go on calls [`Parser::stop`], after
//! which the input seems to have ended, so that every caller returns by itself. The nearest
//! statement or declaration then recovers.

mod attribute;
mod declaration;
mod declarator;
mod expression;
mod primary;
mod record;
mod recovery;
mod specifiers;
mod statement;

use clcheck_text::limits::NESTING;
use clcheck_text::words;

use self::recovery::Stop;
use crate::diagnostic::Cause;
use crate::lex::{Kind, Sym, Token, sym};
use crate::semantics::Semantics;
use crate::semantics::spans::{Span, SpanKind};
use crate::tree::TokenId;

/// Reads a whole program into the tree of `semantics`.
pub(crate) fn parse(semantics: Semantics<'_>) -> Semantics<'_> {
    let tokens = semantics.tokens.list;
    let mut parser = Parser {
        semantics,
        tokens,
        at: 0,
        next: tokens[0].sym,
        depth: 0,
        stop: None,
        earlier_problems: 0,
        surplus_braces: None,
    };
    while parser.next != sym::END && !parser.semantics.has_given_up {
        let first = parser.here();
        parser.external_declaration();
        parser.record_span(first, SpanKind::Declaration);
    }
    parser.semantics.check_inline_kernels();
    parser.semantics
}

struct Parser<'a> {
    semantics: Semantics<'a>,
    tokens: &'a [Token],
    /// The index of the next token.
    at: usize,
    /// The next token's symbol.
    next: Sym,
    depth: usize,
    stop: Option<Stop>,
    /// How many problems there were when the current statement or declaration began.
    earlier_problems: usize,
    /// How many more `}` than `{` are left, once that has been counted.
    surplus_braces: Option<isize>,
}

impl Parser<'_> {
    #[inline(always)]
    fn here(&self) -> TokenId {
        TokenId(self.at as u32)
    }

    /// Consumes a token. The end token is never consumed.
    #[inline(always)]
    fn bump(&mut self) -> TokenId {
        let consumed = TokenId(self.at as u32);
        if self.next != sym::END {
            self.at += 1;
            self.next = self.tokens[self.at].sym;
        }
        consumed
    }

    /// Records the span from `first` to the next token, if spans are wanted.
    #[inline(always)]
    fn record_span(&mut self, first: TokenId, what: SpanKind) {
        if let Some(spans) = &mut self.semantics.spans {
            spans.list.push(Span { what, first, next: TokenId(self.at as u32) });
        }
    }

    fn seek(&mut self, at: usize) {
        self.at = at;
        self.next = self.tokens[at].sym;
    }

    #[inline(always)]
    fn peek(&self, ahead: usize) -> Token {
        if self.at + ahead < self.tokens.len() { self.tokens[self.at + ahead] } else { Token::END }
    }

    #[inline(always)]
    fn eat(&mut self, symbol: Sym) -> bool {
        if self.next != symbol {
            return false;
        }
        self.bump();
        true
    }

    fn expect(&mut self, symbol: Sym) {
        if !self.eat(symbol) {
            self.unexpected(&format!("`{}`", self.semantics.tokens.symbols.text(symbol)));
        }
    }

    /// Reads one or more items that are separated by commas.
    #[inline(always)]
    fn separated(&mut self, mut read: impl FnMut(&mut Self)) {
        read(self);
        while self.eat(sym::COMMA) {
            read(self);
        }
    }

    /// Reads the bracket that ends a list whose items are separated by commas.
    fn close_list(&mut self, bracket: Sym) {
        if !self.eat(bracket) {
            self.unexpected(&format!("`,` or `{}`", self.semantics.tokens.symbols.text(bracket)));
        }
    }

    /// Whether a name and a `:` are next.
    #[inline(always)]
    fn starts_label(&self) -> bool {
        self.peek(1).sym == sym::COLON && Self::is_name(self.tokens[self.at])
    }

    /// Reports that the next token does not fit the grammar, and stops.
    fn unexpected(&mut self, expected: &str) {
        if self.is_first_problem() {
            let at = self.here();
            if self.may_be_part_of_name() {
                self.semantics.report(Cause::ForeignSyntax, at, &[&"this character"]);
            } else {
                let found = match self.next {
                    sym::END => "the end of the source".to_owned(),
                    _ => format!("`{}`", words::shorten(self.semantics.tokens.text(at), 40)),
                };
                self.semantics.report(Cause::Expected, at, &[&expected, &found]);
            }
        }
        self.stop();
    }

    /// Whether some compilers accept the next character in a name.
    fn may_be_part_of_name(&self) -> bool {
        if !matches!(self.tokens[self.at].kind, Kind::Stray) {
            return false;
        }
        match self.semantics.tokens.text(self.here()).chars().next() {
            Some('\\') => {
                self.semantics.tokens.symbols.text(self.peek(1).sym).starts_with(['u', 'U'])
            }
            // The quotes, dashes and signs that pasted text brings in.
            Some(
                '\u{a1}'..='\u{a7}'
                | '«'
                | '»'
                | '´'
                | '°'
                | '±'
                | '×'
                | '÷'
                | '\u{2010}'..='\u{2027}'
                | '−'
                | '≤'
                | '≥'
                | '≠'
                | '\u{ff01}'..='\u{ff20}',
            ) => false,
            _ => true,
        }
    }

    /// Reports syntax that only some compilers have, and stops.
    fn foreign(&mut self, what: &str) {
        self.semantics.report(Cause::ForeignSyntax, self.here(), &[&what]);
        self.stop();
    }

    /// Whether a token is a word that is no keyword.
    #[inline(always)]
    fn is_name(token: Token) -> bool {
        token.sym > sym::ASTYPE && matches!(token.kind, Kind::Word)
    }

    fn name(&mut self) -> TokenId {
        if !Self::is_name(self.tokens[self.at]) {
            self.unexpected("a name");
        }
        self.bump()
    }

    /// Enters a construct that may contain itself. [`Self::ascend`] must follow.
    #[inline(always)]
    fn descend(&mut self) {
        self.depth += 1;
        if self.depth > NESTING {
            self.too_deep();
        }
    }

    #[inline(always)]
    fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// Reads a construct that may contain itself.
    #[inline(always)]
    fn nested<T>(&mut self, read: fn(&mut Self) -> T) -> T {
        self.descend();
        let value = read(self);
        self.ascend();
        value
    }

    fn too_deep(&mut self) {
        if self.stop.is_none() {
            self.semantics.give_up(Cause::TooDeep, self.here(), &[&NESTING]);
            self.stop();
        }
    }

    /// The distance to the bracket that closes the bracket at `ahead`, or else to the end.
    fn partner(&mut self, ahead: usize) -> usize {
        let (mut distance, mut depth) = (ahead, 0usize);
        loop {
            match self.peek(distance).sym {
                sym::L_PAREN | sym::L_BRACKET | sym::L_BRACE => depth += 1,
                sym::R_PAREN | sym::R_BRACKET | sym::R_BRACE if depth > 1 => depth -= 1,
                sym::R_PAREN | sym::R_BRACKET | sym::R_BRACE | sym::END => break,
                _ => {}
            }
            distance += 1;
        }
        if !self.semantics.spend(self.here(), distance) {
            self.stop();
        }
        distance
    }

    /// Skips from a `(` past the matching `)`.
    fn skip_parentheses(&mut self) {
        let distance = self.partner(0);
        if self.stop.is_none() {
            self.seek(self.at + distance);
            self.expect(sym::R_PAREN);
        }
    }
}
