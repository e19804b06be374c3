//! The expressions of `#if`.

use clcheck_text::limits::NESTING;

use super::{MacroSlot, Preprocessor};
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
            Err(ConditionError::TooDeep) => self
                .refuse(stop, format!("this condition nests deeper than the limit of {NESTING}")),
            Err(ConditionError::Invalid(message)) => self.invalid(stop, message),
        }
        false
    }

    /// Whether `#ifdef` holds. The standard library's constants are macros too.
    pub(super) fn is_defined(&mut self, name: Sym) -> bool {
        if let Some(definition) = self.lookup(name) {
            return !self.is_too_new(name, &definition);
        }
        match self.text(name) {
            "__has_include" => true,
            text if is_operator(text) => self.ask(text.to_owned()).is_some(),
            _ => {
                self.is_builtin_macro(name).unwrap_or_else(|| self.ask_if_reserved(name).is_some())
            }
        }
    }

    fn terms(&mut self) -> Option<Vec<Term>> {
        let mut terms = Vec::new();
        loop {
            let token = self.next_expanded();
            let value = match token.kind {
                Kind::End => return (!self.stopped).then_some(terms),
                Kind::Word if token.sym == sym::DEFINED => {
                    Some(Integer::signed(self.defined_operator(token)?.into()))
                }
                Kind::Word => self.word_value(token),
                Kind::Char if self.text(token.sym) != "''" => {
                    self.check_literal(token);
                    Some(Integer::signed(literal::character(self.text(token.sym)).into()))
                }
                _ => None,
            };
            terms.push((token, value));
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

    /// The value of a word that is left after expansion, unless it stands for no integer.
    fn word_value(&mut self, word: Token) -> Option<Integer> {
        let value = if is_operator(self.text(word.sym)) {
            self.operator_value(word)
        } else if let Some(builtin) = builtins::lookup(self.text(word.sym)) {
            return self.builtin_value(word.sym, builtin.meaning);
        } else {
            self.ask_if_reserved(word.sym)
        };
        Some(Integer::signed(value.unwrap_or(0).into()))
    }

    fn operator_value(&mut self, word: Token) -> Option<i64> {
        let name = self.text(word.sym).to_owned();
        let (mut operands, mut depth) =
            (Vec::new(), usize::from(self.next_raw().sym == sym::L_PAREN));
        while depth > 0 {
            let token = self.next_raw();
            match token.sym {
                sym::END => depth = 0,
                sym::L_PAREN => depth += 1,
                sym::R_PAREN => depth -= 1,
                _ => {}
            }
            operands.extend((depth > 0).then_some(token));
        }
        if let Some((header, quoted)) =
            self.header_name(&operands).filter(|_| name == "__has_include")
        {
            // The header may have been embedded, but the driver looks for it on disk.
            self.out.undecided.push((format!("`__has_include` of `{header}`"), self.site(word)));
            return self.find_header(&header, quoted).map(|_| 1);
        }
        let operand: String = operands.iter().map(|token| self.text(token.sym)).collect();
        let value = self.ask(format!("{name}({operand})"));
        if value.is_some_and(|value| value != 0) {
            self.prove(&name, &operand);
        }
        value
    }

    /// Marks the words that a successful test such as `__has_builtin(x)` shows the compiler to
    /// know.
    fn prove(&mut self, operator: &str, operand: &str) {
        let words: &[&str] = match (operator, operand.trim_matches('_')) {
            ("__has_builtin", _) => &[operand],
            ("__has_c_attribute", _) => &[operand.rsplit(':').next().unwrap_or(operand)],
            ("__has_feature" | "__has_extension", "nullability") => {
                &["_Nonnull", "_Nullable", "_Null_unspecified"]
            }
            ("__has_feature" | "__has_extension", "c_fixed_enum" | "cxx_fixed_enum") => &["enum"],
            _ => &[],
        };
        for word in words {
            if let Some(name) = self.input.buffers.symbols.find(word)
                && self.lookup(name).is_none()
            {
                self.set_macro(name, MacroSlot::Flagged(Token::PROVEN));
            }
        }
    }
}

/// Whether a word is one of clang's operators of `#if`, such as `__has_builtin`.
pub(super) fn is_operator(word: &str) -> bool {
    word.starts_with("__has_") || word.starts_with("__is_") || word.starts_with("__building_module")
}

enum ConditionError {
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
    fn whole(&mut self) -> Result<Integer, ConditionError> {
        let value = self.conditional(true)?;
        if self.next < self.terms.len() {
            return Err(ConditionError::Invalid("expected an operator in this condition"));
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
        read: impl FnOnce(&mut Self) -> Result<Integer, ConditionError>,
    ) -> Result<Integer, ConditionError> {
        if self.depth >= NESTING {
            return Err(ConditionError::TooDeep);
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    /// Operands of the comma operator.
    fn list(&mut self, live: bool) -> Result<Integer, ConditionError> {
        loop {
            let value = self.nested(|this| this.conditional(live))?;
            if !self.eat(sym::COMMA) {
                return Ok(value);
            }
        }
    }

    /// `live` is false in an operand that is not evaluated, where dividing by zero is no error.
    fn conditional(&mut self, live: bool) -> Result<Integer, ConditionError> {
        let test = self.binary(1, live)?;
        if !self.eat(sym::QUESTION) {
            return Ok(test);
        }
        let yes = self.list(live && test.bits != 0)?;
        if !self.eat(sym::COLON) {
            return Err(ConditionError::Invalid("expected `:` in this condition"));
        }
        let no = self.nested(|this| this.conditional(live && test.bits == 0))?;
        let bits = if test.bits != 0 { yes.bits } else { no.bits };
        Ok(Integer { bits, unsigned: yes.unsigned || no.unsigned })
    }

    fn binary(&mut self, least: u8, live: bool) -> Result<Integer, ConditionError> {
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
                    return Err(ConditionError::Invalid("this condition divides by zero"));
                }
            };
        }
        Ok(left)
    }

    fn unary(&mut self, live: bool) -> Result<Integer, ConditionError> {
        const NO_VALUE: ConditionError =
            ConditionError::Invalid("expected an integer in this condition");
        let &(token, value) = self.terms.get(self.next).ok_or(NO_VALUE)?;
        if matches!(token.sym, sym::PLUS | sym::MINUS | sym::TILDE | sym::NOT) {
            self.next += 1;
            return Ok(arithmetic::unary(token.sym, self.nested(|this| this.unary(live))?));
        }
        if self.eat(sym::L_PAREN) {
            let value = self.list(live)?;
            return self
                .eat(sym::R_PAREN)
                .then_some(value)
                .ok_or(ConditionError::Invalid("expected `)` in this condition"));
        }
        let value = match (value, token.kind) {
            (Some(value), _) => value,
            (None, Kind::Number) => match literal::number(self.symbols.text(token.sym)) {
                Some(Number::Integer { value, unsigned, .. }) => {
                    Integer { bits: value.into(), unsigned }
                }
                _ => return Err(NO_VALUE),
            },
            _ => return Err(NO_VALUE),
        };
        self.next += 1;
        Ok(value)
    }
}
