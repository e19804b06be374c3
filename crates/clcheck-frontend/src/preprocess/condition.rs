//! The expressions of `#if`.

use clcheck_text::limits::NESTING;

use super::Preprocessor;
use crate::arithmetic::{self, Integer};
use crate::builtins;
use crate::lex::literal::{self, Number};
use crate::lex::{Kind, Sym, Symbols, Token, sym};

/// A token of a condition, with its value if it is an operand.
type Term = (Token, Option<Integer>);

impl Preprocessor<'_> {
    pub(super) fn condition(&mut self, directive: Token, operands: &[Token]) -> bool {
        let Some(terms) = self.within(operands.to_vec(), Self::terms) else { return false };
        self.note_comparisons(operands, terms.iter().map(|(token, _)| *token));
        let mut evaluator =
            Evaluator { symbols: &self.input.buffers.symbols, terms: &terms, next: 0, depth: 0 };
        let outcome = evaluator.whole();
        let stop =
            terms.get(evaluator.next).or(terms.last()).map_or(directive, |(token, _)| *token);
        match outcome {
            Ok(value) => return value.bits != 0,
            Err(Stop::TooDeep) => self
                .refuse(stop, format!("this condition nests deeper than the limit of {NESTING}")),
            Err(Stop::Invalid(message)) => self.invalid(stop, message),
        }
        false
    }

    /// Whether `#ifdef` holds. The standard library's constants are macros too.
    pub(super) fn is_defined(&mut self, name: Sym) -> bool {
        if self.lookup(name).is_some() || self.text(name) == "__has_include" {
            return true;
        }
        if self.text(name).starts_with("__has_") {
            return self.ask(self.text(name).to_owned()).is_some();
        }
        match builtins::standard_macro(self.text(name), self.language) {
            Some(Some(capability)) => self.ask(capability.to_owned()).is_some(),
            Some(None) => true,
            None => self.ask_if_reserved(name).is_some(),
        }
    }

    fn terms(&mut self) -> Option<Vec<Term>> {
        let mut terms = Vec::new();
        loop {
            let token = self.next_expanded();
            let value = match token.kind {
                Kind::End => return (!self.stopped).then_some(terms),
                Kind::Word if token.sym == sym::DEFINED => {
                    Some(i64::from(self.defined_operator(token)?))
                }
                Kind::Word => Some(self.word_value(token)),
                Kind::Char => Some(literal::character(self.text(token.sym))),
                _ => None,
            };
            terms.push((token, value.map(Integer::signed)));
        }
    }

    fn defined_operator(&mut self, operator: Token) -> Option<bool> {
        let first = self.next_raw();
        let name = if first.sym == sym::L_PAREN { self.next_raw() } else { first };
        let closed = first.sym != sym::L_PAREN || self.next_raw().sym == sym::R_PAREN;
        if closed && matches!(name.kind, Kind::Word) {
            return Some(self.is_defined(name.sym));
        }
        self.invalid(operator, "`defined` takes one macro name");
        None
    }

    /// The value of a word that is left after expansion.
    fn word_value(&mut self, word: Token) -> i64 {
        let name = self.text(word.sym).to_owned();
        if !name.starts_with("__has_") {
            return builtins::constant_value(&name)
                .or_else(|| self.ask_if_reserved(word.sym))
                .unwrap_or(0);
        }
        let mut operands = Vec::new();
        if self.next_raw().sym == sym::L_PAREN {
            let tokens = std::iter::repeat_with(|| self.next_raw());
            operands
                .extend(tokens.take_while(|token| !matches!(token.sym, sym::R_PAREN | sym::END)));
        }
        match self.header_name(&operands).filter(|_| name == "__has_include") {
            Some((header, quoted)) => {
                let found = self.find_header(&header, quoted).is_some();
                // The header may have been embedded, but the driver looks for it on disk.
                self.out
                    .undecided
                    .push((format!("`__has_include` of `{header}`"), self.site(word)));
                i64::from(found)
            }
            None => {
                let operand: String = operands.iter().map(|token| self.text(token.sym)).collect();
                self.ask(format!("{name}({operand})")).unwrap_or(0)
            }
        }
    }
}

enum Stop {
    TooDeep,
    Invalid(&'static str),
}

struct Evaluator<'a> {
    symbols: &'a Symbols,
    terms: &'a [Term],
    next: usize,
    depth: usize,
}

impl Evaluator<'_> {
    fn whole(&mut self) -> Result<Integer, Stop> {
        let value = self.conditional(true)?;
        if self.next < self.terms.len() {
            return Err(Stop::Invalid("expected an operator in this condition"));
        }
        Ok(value)
    }

    fn peek(&self) -> Sym {
        self.terms.get(self.next).map_or(sym::END, |(token, _)| token.sym)
    }

    fn eat(&mut self, symbol: Sym) -> bool {
        let found = self.peek() == symbol;
        self.next += usize::from(found);
        found
    }

    fn nested(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<Integer, Stop>,
    ) -> Result<Integer, Stop> {
        if self.depth >= NESTING {
            return Err(Stop::TooDeep);
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    /// `live` is false in an operand that is not evaluated, where dividing by zero is no error.
    fn conditional(&mut self, live: bool) -> Result<Integer, Stop> {
        let test = self.binary(1, live)?;
        if !self.eat(sym::QUESTION) {
            return Ok(test);
        }
        let yes = self.nested(|this| this.conditional(live && test.bits != 0))?;
        if !self.eat(sym::COLON) {
            return Err(Stop::Invalid("expected `:` in this condition"));
        }
        let no = self.nested(|this| this.conditional(live && test.bits == 0))?;
        let bits = if test.bits != 0 { yes.bits } else { no.bits };
        Ok(Integer { bits, unsigned: yes.unsigned || no.unsigned })
    }

    fn binary(&mut self, least: u8, live: bool) -> Result<Integer, Stop> {
        let mut left = self.unary(live)?;
        while sym::precedence(self.peek()) >= least {
            let (operator, at) = (self.peek(), self.next);
            self.next += 1;
            let decided = matches!((operator, left.bits != 0), (sym::AND, false) | (sym::OR, true));
            let right = self.binary(sym::precedence(operator) + 1, live && !decided)?;
            left = match arithmetic::binary(operator, left, right) {
                Some(value) => value,
                None if !live => left,
                None => {
                    self.next = at;
                    return Err(Stop::Invalid("this condition divides by zero"));
                }
            };
        }
        Ok(left)
    }

    fn unary(&mut self, live: bool) -> Result<Integer, Stop> {
        const NO_VALUE: Stop = Stop::Invalid("expected an integer in this condition");
        let &(token, value) = self.terms.get(self.next).ok_or(NO_VALUE)?;
        if matches!(token.sym, sym::PLUS | sym::MINUS | sym::TILDE | sym::NOT) {
            self.next += 1;
            return Ok(arithmetic::unary(token.sym, self.nested(|this| this.unary(live))?));
        }
        if self.eat(sym::L_PAREN) {
            let mut value = self.nested(|this| this.conditional(live))?;
            while self.eat(sym::COMMA) {
                value = self.nested(|this| this.conditional(live))?;
            }
            return self
                .eat(sym::R_PAREN)
                .then_some(value)
                .ok_or(Stop::Invalid("expected `)` in this condition"));
        }
        let value = match (value, token.kind) {
            (Some(value), _) => value,
            (None, Kind::Number) => match literal::number(self.symbols.text(token.sym)) {
                Some(Number::Integer { value, unsigned, .. }) => {
                    Integer { bits: value as i64, unsigned: unsigned || value > i64::MAX as u64 }
                }
                _ => return Err(NO_VALUE),
            },
            _ => return Err(NO_VALUE),
        };
        self.next += 1;
        Ok(value)
    }
}
