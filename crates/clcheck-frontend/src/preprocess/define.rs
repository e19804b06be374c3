//! Macro definitions: the user's, the compiler's and the target's.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

use super::{MacroSlot, Preprocessor};
use crate::lex::{Kind, Sym, Token, sym};

/// The position of each parameter.
type Parameters = BTreeMap<Sym, usize>;

pub(super) struct Macro {
    pub(super) body: Replacement,
    /// How many parameters a function-like macro has, `...` included.
    pub(super) parameters: Option<usize>,
    pub(super) variadic: bool,
    /// For a macro with `__VA_OPT__`: its first use, and the body without variable arguments.
    pub(super) without_rest: Option<(Token, Vec<Token>)>,
    /// Set while its expansion is rescanned.
    pub(super) active: Cell<bool>,
}

pub(super) enum Replacement {
    Tokens(Vec<Token>),
    /// A value that the target gives.
    Number(i64),
    Line,
    File,
    Counter,
}

impl Macro {
    fn object(body: Replacement) -> MacroSlot {
        MacroSlot::Defined(Rc::new(Self {
            body,
            parameters: None,
            variadic: false,
            without_rest: None,
            active: Cell::new(false),
        }))
    }
}

impl Preprocessor<'_> {
    /// The macro that a word names.
    ///
    /// The target is asked only when a word is first met, so the questions asked are exactly what
    /// the result depends on.
    pub(super) fn lookup(&mut self, name: Sym) -> Option<Rc<Macro>> {
        if let Some(trace) = &mut self.trace {
            trace.look_up(name);
        }
        let index = name as usize;
        if index >= self.macros.len() {
            self.macros.resize(self.input.buffers.symbols.len(), MacroSlot::Unseen);
        }
        match &self.macros[index] {
            MacroSlot::Plain | MacroSlot::Flagged(_) => return None,
            MacroSlot::Defined(definition) => return Some(Rc::clone(definition)),
            MacroSlot::Unseen => {}
        }
        let body = match self.text(name) {
            "__LINE__" => Some(Replacement::Line),
            "__FILE__" => Some(Replacement::File),
            "__COUNTER__" => Some(Replacement::Counter),
            text if self.target.may_define(text) => {
                self.ask(text.to_owned()).map(Replacement::Number)
            }
            _ => None,
        };
        self.macros[index] = body.map_or(MacroSlot::Plain, Macro::object);
        self.lookup(name)
    }

    /// Asks the target, and records the answer.
    pub(super) fn ask(&mut self, name: String) -> Option<i64> {
        let value = self.target.macro_value(&name);
        if let Some(trace) = &mut self.trace {
            trace.ask(&name);
        }
        if self.asked.insert(name.clone()) {
            self.out.reads.push((name, value));
        }
        value
    }

    pub(super) fn set_macro(&mut self, name: Sym, slot: MacroSlot) {
        self.macros.resize(self.input.buffers.symbols.len(), MacroSlot::Unseen);
        self.macros[name as usize] = slot;
    }

    /// The name that a directive takes as its first operand.
    pub(super) fn macro_name(&mut self, directive: Token, operands: &[Token]) -> Option<Sym> {
        match operands.first() {
            Some(&Token { kind: Kind::Word, sym, .. }) if sym != sym::DEFINED => return Some(sym),
            other => self.invalid(*other.unwrap_or(&directive), "expected a macro name"),
        }
        None
    }

    pub(super) fn define(&mut self, directive: Token, operands: &[Token]) {
        let Some(name) = self.macro_name(directive, operands) else { return };
        self.claim(name);
        match self.definition(&operands[1..]) {
            Ok(definition) => self.set_macro(name, MacroSlot::Defined(Rc::new(definition))),
            Err((token, message)) => self.invalid(token, message),
        }
    }

    fn definition(&mut self, tokens: &[Token]) -> Result<Macro, (Token, &'static str)> {
        let mut rest = tokens;
        let (mut names, mut variadic) = (None::<Parameters>, false);
        if let [open, list @ ..] = rest
            && open.sym == sym::L_PAREN
            && open.flags & Token::SPACED == 0
        {
            let unclosed = (*open, "this parameter list is never closed");
            let close = list.iter().position(|token| token.sym == sym::R_PAREN).ok_or(unclosed)?;
            let names = names.insert(Parameters::new());
            for parameter in
                list[..close].split(|token| token.sym == sym::COMMA).filter(|_| close > 0)
            {
                let (name, dots) = match *parameter {
                    _ if variadic => return Err((list[close], "`...` must be the last parameter")),
                    [dots @ Token { sym: sym::ELLIPSIS, .. }] => (sym::VA_ARGS, Some(dots)),
                    [Token { kind: Kind::Word, sym, .. }] => (sym, None),
                    [
                        Token { kind: Kind::Word, sym, .. },
                        dots @ Token { sym: sym::ELLIPSIS, .. },
                    ] => (sym, Some(dots)),
                    _ => {
                        return Err((
                            *parameter.first().unwrap_or(open),
                            "expected a parameter name",
                        ));
                    }
                };
                if names.insert(name, names.len()).is_some() {
                    return Err((parameter[0], "this parameter is named twice"));
                }
                variadic = dots.is_some();
                self.out.variadics.extend(dots);
            }
            rest = &list[close + 1..];
        }
        let mut without_rest = None;
        let with_rest;
        if let Some(names) = names.as_ref().filter(|_| variadic)
            && let Some(&first) = rest.iter().find(|token| token.sym == sym::VA_OPT)
            && let Some((&last, _)) = names.iter().max_by_key(|(_, index)| **index)
        {
            let body = replacement_list(&resolve_va_opt(rest, last, false)?, Some(names))?;
            (without_rest, with_rest) = (Some((first, body)), resolve_va_opt(rest, last, true)?);
            rest = &with_rest;
        }
        let body = Replacement::Tokens(replacement_list(rest, names.as_ref())?);
        let parameters = names.map(|names| names.len());
        Ok(Macro { body, parameters, variadic, without_rest, active: Cell::new(false) })
    }
}

/// A replacement list in which each `__VA_OPT__(…)` is its content, or else the variable parameter
/// `last`, which is then empty and so pastes as nothing. `#` always gets that parameter.
fn resolve_va_opt(
    mut tokens: &[Token],
    last: Sym,
    has_rest: bool,
) -> Result<Vec<Token>, (Token, &'static str)> {
    let mut body: Vec<Token> = Vec::with_capacity(tokens.len());
    while let [token, after @ ..] = tokens {
        tokens = after;
        if token.sym != sym::VA_OPT {
            body.push(*token);
            continue;
        }
        let mut depth = 0;
        let close = after.iter().position(|inner| {
            depth += i32::from(inner.sym == sym::L_PAREN) - i32::from(inner.sym == sym::R_PAREN);
            depth <= 0
        });
        let close =
            close.filter(|close| *close > 0).ok_or((*token, "`__VA_OPT__` needs parentheses"))?;
        tokens = &after[close + 1..];
        match (body.last().map(|before| before.sym), &after[1..close]) {
            (before, _) if !has_rest || before == Some(sym::HASH) => {
                body.push(Token { sym: last, ..*token })
            }
            (Some(sym::HASH_HASH), []) => body.truncate(body.len() - 1),
            (_, []) if matches!(tokens, [Token { sym: sym::HASH_HASH, .. }, ..]) => {
                tokens = &tokens[1..]
            }
            (_, content) => body.extend_from_slice(content),
        }
    }
    Ok(body)
}

/// Marks parameters, and turns `#` and `##` into flags on the token that follows.
fn replacement_list(
    tokens: &[Token],
    names: Option<&Parameters>,
) -> Result<Vec<Token>, (Token, &'static str)> {
    let parameter = |token: &Token| names?.get(&token.sym).copied();
    let mut body = Vec::with_capacity(tokens.len());
    let mut pending = 0;
    for (index, &token) in tokens.iter().enumerate() {
        match token.sym {
            sym::HASH_HASH if index == 0 || index + 1 == tokens.len() => {
                return Err((token, "`##` needs a token on each side"));
            }
            sym::HASH_HASH => pending |= Token::PASTED,
            sym::HASH if names.is_some() => {
                tokens
                    .get(index + 1)
                    .and_then(parameter)
                    .ok_or((token, "`#` must precede a parameter"))?;
                pending |= Token::QUOTED | token.flags & Token::SPACED;
            }
            _ => {
                let flags = token.flags | std::mem::take(&mut pending);
                body.push(match parameter(&token) {
                    Some(index) => {
                        Token { kind: Kind::Parameter, sym: index as Sym, flags, ..token }
                    }
                    None => Token { flags, ..token },
                });
            }
        }
    }
    Ok(body)
}
