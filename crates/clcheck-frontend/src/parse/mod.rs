//! An error-tolerant parser of OpenCL C that types each expression as it reads it.
//!
//! It builds no tree: all that later stages want is in [`Observations`].

mod attribute;
mod bounds;
mod call;
mod conversion;
mod declaration;
mod declarator;
mod expression;
mod initializer;
mod kernels;
mod observations;
mod operators;
mod postfix;
mod primary;
mod record;
mod scope;
mod specifiers;
mod statement;
mod value;

use clcheck_program::Version;
use clcheck_text::limits::{SEARCH_STEPS, SEARCH_STEPS_PER_TOKEN};
use clcheck_text::words;

use self::kernels::{Function, Variable};
pub(crate) use self::observations::Observations;
pub use self::observations::Trigger;
use self::scope::{Binding, Scopes};
use crate::lex::{Kind, Sym, Symbols, Token, sym};
use crate::preprocess::Packing;
use crate::types::{Type, Types};

/// What, besides the tokens, decides how a program reads.
#[derive(Clone, Copy)]
pub(crate) struct Dialect<'a> {
    pub(crate) language: Version,
    pub(crate) address_bytes: u64,
    /// `-cl-single-precision-constant`
    pub(crate) single_constants: bool,
    pub(crate) packing: &'a Packing,
}

/// `tokens` must end with [`Token::END`].
pub(crate) fn parse(tokens: &[Token], symbols: &Symbols, dialect: Dialect<'_>) -> Observations {
    let mut parser = Parser {
        tokens,
        symbols,
        dialect,
        modern: dialect.language >= Version::V2_0,
        at: 0,
        next: tokens[0].sym,
        depth: 0,
        steps: SEARCH_STEPS + SEARCH_STEPS_PER_TOKEN * tokens.len(),
        types: Types::new(dialect.address_bytes),
        scopes: Scopes::new(symbols.len()),
        numbers: vec![None; symbols.len()].into_boxed_slice(),
        seen: Observations::new(),
        functions: Vec::new(),
        constants: Vec::new(),
        function: None,
        result: Type::Unknown,
        callee: sym::END,
        half_accesses: Vec::new(),
    };
    while parser.next != sym::END {
        parser.tolerantly(Parser::external_declaration);
        parser.flush_half_accesses();
    }
    parser.summarise_functions();
    parser.seen
}

/// The current construct was not understood; the reason is already in the observations.
struct Stop;

type Parsed<T = ()> = Result<T, Stop>;

struct Parser<'a> {
    tokens: &'a [Token],
    symbols: &'a Symbols,
    dialect: Dialect<'a>,
    /// Whether `generic` and `pipe` are keywords.
    modern: bool,
    /// The index of the next token.
    at: usize,
    /// The next token's symbol.
    next: Sym,
    depth: usize,
    /// What is left of the steps that [`Self::spend`] counts.
    steps: usize,
    types: Types,
    scopes: Scopes,
    /// The literals read so far, by symbol.
    numbers: Box<[Option<crate::lex::literal::Number>]>,
    seen: Observations,
    functions: Vec<Function>,
    /// The variables in `constant` memory.
    constants: Vec<Variable>,
    /// The function whose body is being read.
    function: Option<usize>,
    /// What `return` converts to.
    result: Type,
    /// The function whose arguments are being read.
    callee: Sym,
    /// Reads and writes of a `half` in memory. `&` and `sizeof` take theirs back.
    half_accesses: Vec<usize>,
}

impl<'a> Parser<'a> {
    /// Consumes a token and returns its index. The last one is never passed.
    fn bump(&mut self) -> usize {
        let consumed = self.at;
        if self.next != sym::END {
            self.at += 1;
            self.next = self.tokens[self.at].sym;
        }
        consumed
    }

    fn seek(&mut self, at: usize) {
        self.at = at;
        self.next = self.tokens[at].sym;
    }

    fn peek(&self, ahead: usize) -> Token {
        if self.at + ahead < self.tokens.len() { self.tokens[self.at + ahead] } else { Token::END }
    }

    fn eat(&mut self, symbol: Sym) -> bool {
        if self.next != symbol {
            return false;
        }
        self.bump();
        true
    }

    fn expect(&mut self, symbol: Sym) -> Parsed {
        if self.eat(symbol) {
            Ok(())
        } else {
            self.unexpected(&format!("`{}`", self.symbols.text(symbol)))
        }
    }

    fn unexpected<T>(&mut self, expected: &str) -> Parsed<T> {
        let found = match self.next {
            sym::END => "the end of the source".to_owned(),
            _ => format!("`{}`", words::shorten(self.text(self.at), 40)),
        };
        self.seen.gap(self.at, format!("expected {expected}, found {found}"));
        Err(Stop)
    }

    fn text(&self, at: usize) -> &'a str {
        self.symbols.text(self.tokens[at].sym)
    }

    /// Whether a token is a word that is no keyword.
    fn is_name(token: Token) -> bool {
        token.sym > sym::ASTYPE && matches!(token.kind, Kind::Word)
    }

    fn name(&mut self) -> Parsed<usize> {
        if Self::is_name(self.tokens[self.at]) {
            Ok(self.bump())
        } else {
            self.unexpected("a name")
        }
    }

    /// Reads a declaration or a statement, or else skips it so that the rest is still analysed.
    fn tolerantly(&mut self, read: fn(&mut Self) -> Parsed) {
        let (start, scopes, callee) = (self.at, self.scopes.depth(), self.callee);
        if read(self).is_ok() {
            return;
        }
        self.scopes.leave_to(scopes);
        self.callee = callee;
        let stopped = self.at;
        if self.next == sym::END || self.go_back(start).is_err() {
            return;
        }
        let mut braces = 0usize;
        loop {
            match self.next {
                sym::END => return,
                sym::R_BRACE if braces == 0 && self.at > start => return,
                sym::L_BRACE => braces += 1,
                sym::R_BRACE => braces = braces.saturating_sub(1),
                sym::DOUBLE => self.seen.syntax(crate::library::Syntax::Double, self.at),
                _ if braces == 0 => self.forget_if_declared(start),
                _ => {}
            }
            let consumed = self.bump();
            if braces == 0
                && consumed >= stopped
                && matches!(self.tokens[consumed].sym, sym::SEMI | sym::R_BRACE)
            {
                return;
            }
        }
    }

    /// A name that a skipped declaration may declare must not keep an outer or a built-in meaning.
    fn forget_if_declared(&mut self, start: usize) {
        let (token, before) = (self.tokens[self.at], self.tokens[self.at.saturating_sub(1)]);
        let follows_type = before.sym == sym::STAR || matches!(before.kind, Kind::Word);
        if self.at > start && Self::is_name(token) && follows_type && !self.is_type_name(token) {
            self.scopes.bind(token.sym, Binding::Opaque);
        }
    }

    /// Skips from an opening bracket past its partner.
    fn skip_group(&mut self) -> Parsed {
        let mut depth = 0usize;
        loop {
            match self.next {
                sym::L_PAREN | sym::L_BRACKET | sym::L_BRACE => depth += 1,
                sym::R_PAREN | sym::R_BRACKET | sym::R_BRACE if depth > 0 => depth -= 1,
                sym::END => return self.unexpected("a closing bracket"),
                _ if depth == 0 => return self.unexpected("`(`"),
                _ => {}
            }
            self.bump();
            if depth == 0 {
                return Ok(());
            }
        }
    }
}
