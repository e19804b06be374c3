//! Macro expansion.

use std::rc::Rc;

use clcheck_text::limits::{BYTES_PER_TOKEN, EXPANSION_TOKENS, NESTING};
use clcheck_text::words;

use super::define::{Macro, Replacement};
use super::{Dependencies, Expansion, MacroSlot, Preprocessor, Rescan, count_plain};
use crate::builtins;
use crate::lex::{Kind, Token, single_token, sym};

/// A site keeps this many of the outer expansions in a chain, and the innermost.
const MOST_KEPT_DEPTH: u32 = 32;

/// The string literal for a file's name.
fn quote(path: &str) -> String {
    format!("\"{}\"", path.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

impl Preprocessor<'_> {
    /// The next token, not expanded.
    pub(super) fn next_raw(&mut self) -> Token {
        if let Some(token) = self.pushed_back.take() {
            return token;
        }
        while !self.stopped {
            let Some(rescan) = self.rescans.last_mut() else { return self.next_from_file() };
            let tokens = rescan.tokens.as_slice();
            if rescan.next < tokens.len() {
                let mut token = tokens[rescan.next];
                rescan.next += 1;
                if matches!(token.kind, Kind::Word)
                    && let Some(MacroSlot::Defined(named)) = self.macros.get(token.sym as usize)
                    && named.active.get()
                {
                    token.flags |= Token::PAINTED;
                }
                return token;
            }
            let Some(origin) = &rescan.origin else { break };
            origin.active.set(false);
            self.rescans.pop();
        }
        Token::END
    }

    /// The next token that is not a macro.
    pub(super) fn next_expanded(&mut self) -> Token {
        loop {
            let token = self.next_raw();
            if let Some(trace) = &mut self.trace {
                let rescan = self.rescans.last().map_or(Dependencies::NONE, |own| own.dependencies);
                trace.expand(self.input.buffers.symbols.text(token.sym), rescan);
            }
            if !matches!(token.kind, Kind::Word) || token.flags & Token::PAINTED != 0 {
                return token;
            }
            let Some(definition) = self.lookup(token.sym) else {
                return match self.macros[token.sym as usize] {
                    MacroSlot::Flagged(flag) => Token { flags: token.flags | flag, ..token },
                    _ => token,
                };
            };
            let (kind, spelling) = match &definition.body {
                Replacement::Tokens(body) if self.expand(token, &definition, body) => continue,
                Replacement::Tokens(_) => return token,
                Replacement::Number(value) => (Kind::Number, value.to_string()),
                Replacement::Line => (Kind::Number, self.presumed_position(token).0.to_string()),
                Replacement::File => (Kind::Text, quote(&self.presumed_position(token).1)),
                Replacement::Counter => {
                    self.counter += 1;
                    (Kind::Number, (self.counter - 1).to_string())
                }
            };
            self.spend(token, spelling.len() / BYTES_PER_TOKEN);
            return Token { kind, sym: self.input.buffers.symbols.intern(&spelling), ..token };
        }
    }

    /// Runs `read` with `tokens` as all the input that is left.
    pub(super) fn within<T>(&mut self, tokens: Vec<Token>, read: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.rescans.len();
        let dependencies = Dependencies::NONE;
        self.rescans.push(Rescan { tokens, next: 0, origin: None, dependencies });
        let value = read(self);
        for origin in self.rescans.drain(depth..).filter_map(|rescan| rescan.origin) {
            origin.active.set(false);
        }
        self.pushed_back = None;
        value
    }

    /// Expands tokens on their own, as the arguments of a macro are.
    pub(super) fn expand_all(&mut self, tokens: &[Token]) -> Vec<Token> {
        let mut expanded = Vec::with_capacity(tokens.len());
        if self.depth >= NESTING && !tokens.is_empty() {
            self.refuse(tokens[0], format!("macro calls nest deeper than the limit of {NESTING}"));
            return expanded;
        }
        if count_plain(tokens, &self.macros) == tokens.len()
            && !self.stopped
            && self.trace.is_none()
        {
            expanded.extend_from_slice(tokens);
            return expanded;
        }
        self.depth += 1;
        self.within(tokens.to_vec(), |this| {
            loop {
                match this.next_expanded() {
                    Token { kind: Kind::End, .. } => break,
                    token => expanded.push(token),
                }
            }
        });
        self.depth -= 1;
        expanded
    }

    /// Starts rescanning a macro's replacement. False for a function-like macro that is not called.
    fn expand(&mut self, name: Token, definition: &Rc<Macro>, body: &[Token]) -> bool {
        let mut arguments = Vec::new();
        let gaps = if let Some(trace) = &self.trace { trace.gaps.len() } else { 0 };
        if let Some(count) = definition.parameters {
            let next = self.next_raw();
            if next.sym != sym::L_PAREN {
                self.pushed_back = (next.sym != sym::END).then_some(next);
                return false;
            }
            let Some(collected) = self.arguments(name, count, definition.variadic) else {
                return true;
            };
            arguments = collected;
        }
        let mut body = body;
        if let (Some((first, shorter)), Some(rest)) = (&definition.without_rest, arguments.last()) {
            self.foreign(*first, "`__VA_OPT__`");
            if self.expand_all(rest).is_empty() {
                body = shorter;
            }
        }
        let (parent, depth) = match self.out.expansion(name.expansion) {
            None => (0, 0),
            Some(outer) if outer.depth == MOST_KEPT_DEPTH => (outer.parent, outer.depth),
            Some(outer) => (name.expansion, outer.depth + 1),
        };
        self.out.expansions.push(Expansion { name: name.sym, at: name.at, parent, depth });
        let mut tokens = self.substitute(name, definition, body, &arguments);
        if let Some(first) = tokens.first_mut() {
            first.flags = first.flags & !Token::SPACED | name.flags & Token::SPACED;
        }
        definition.active.set(true);
        let (origin, mut dependencies) = (Some(Rc::clone(definition)), Dependencies::NONE);
        if let Some(trace) = &mut self.trace {
            dependencies = trace.replacement(gaps);
        }
        self.rescans.push(Rescan { tokens, next: 0, origin, dependencies });
        true
    }

    fn arguments(&mut self, name: Token, count: usize, variadic: bool) -> Option<Vec<Vec<Token>>> {
        let (mut arguments, mut current) = (Vec::with_capacity(count), Vec::new());
        let mut depth = 0usize;
        loop {
            let token = self.next_raw();
            match token.sym {
                sym::END => {
                    self.invalid(name, "this macro call is never closed");
                    return None;
                }
                sym::R_PAREN if depth == 0 => break,
                sym::COMMA if depth == 0 && !(variadic && arguments.len() + 1 == count) => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                sym::L_PAREN => depth += 1,
                sym::R_PAREN => depth -= 1,
                _ => {}
            }
            current.push(token);
        }
        if count > 0 || !current.is_empty() || !arguments.is_empty() {
            arguments.push(current);
        }
        if variadic && arguments.len() + 1 == count {
            arguments.push(Vec::new());
        }
        if arguments.len() != count {
            let (takes, given) = (words::count(count, "argument"), arguments.len());
            self.invalid(
                name,
                format!("macro `{}` takes {takes}, not {given}", self.text(name.sym)),
            );
            return None;
        }
        self.spend(name, arguments.iter().map(|argument| argument.len() + 1).sum())
            .then_some(arguments)
    }

    fn substitute(
        &mut self,
        name: Token,
        definition: &Macro,
        body: &[Token],
        arguments: &[Vec<Token>],
    ) -> Vec<Token> {
        let expansion = self.out.expansions.len() as u32;
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut out = Vec::with_capacity(body.len());
        // Whether the left operand of a `##` came to nothing.
        let mut left_is_empty = false;
        self.spend_on(name, body);
        let mut rest = body;
        while let &[token, ref after @ ..] = rest {
            rest = after;
            let start = out.len();
            let pasted = token.flags & Token::PASTED != 0;
            let parameter =
                if let Kind::Parameter = token.kind { Some(token.sym as usize) } else { None };
            let own = Token { expansion, flags: token.flags & Token::SPACED, ..token };
            match parameter {
                None => out.push(own),
                Some(number) if token.flags & Token::QUOTED != 0 => {
                    out.push(self.stringify(&arguments[number], own));
                }
                Some(number) => {
                    let raw =
                        pasted || matches!(after, [next, ..] if next.flags & Token::PASTED != 0);
                    let tokens = match raw {
                        true => &arguments[number],
                        false => expanded[number]
                            .get_or_insert_with(|| self.expand_all(&arguments[number])),
                    };
                    if !self.spend_on(name, tokens) {
                        return Vec::new();
                    }
                    out.extend_from_slice(tokens);
                    if let Some(first) = out.get_mut(start) {
                        first.flags = first.flags & !Token::SPACED | own.flags;
                    }
                }
            }
            let is_empty = out.len() == start;
            if pasted && !left_is_empty && start > 0 {
                let is_rest = definition.variadic && parameter == Some(arguments.len() - 1);
                // `, ## __VA_ARGS__` drops the comma when there is nothing after it.
                if is_rest && out[start - 1].sym == sym::COMMA {
                    out.truncate(out.len() - usize::from(is_empty));
                } else if !is_empty && let Some(joined) = self.paste(out[start - 1], out[start]) {
                    out[start - 1] = joined;
                    out.remove(start);
                }
            }
            left_is_empty = is_empty && (!pasted || left_is_empty);
        }
        out
    }

    fn paste(&mut self, left: Token, right: Token) -> Option<Token> {
        self.spend(left, self.text(left.sym).len() + self.text(right.sym).len()).then_some(())?;
        // A compiler may have put the value of a macro such as `CHAR_BIT` here, and we keep the name.
        let is_constant = |token: Token| builtins::constant_value(self.text(token.sym)).is_some();
        self.out.may_lack_names |= is_constant(left) || is_constant(right);
        let spelling = [self.text(left.sym), self.text(right.sym)].concat();
        let Some((kind, sym)) = single_token(&spelling, &mut self.input.buffers.symbols) else {
            let spelling = words::shorten(&spelling, 60);
            self.invalid(left, format!("`##` makes `{spelling}`, which is not one token"));
            return None;
        };
        Some(Token { kind, sym, flags: left.flags & Token::SPACED, ..left })
    }

    fn stringify(&mut self, argument: &[Token], place: Token) -> Token {
        let mut spelling = String::from('"');
        for (index, token) in argument.iter().enumerate() {
            if !self.spend(place, self.text(token.sym).len()) {
                break;
            }
            if index > 0 && token.flags & Token::SPACED != 0 {
                spelling.push(' ');
            }
            for c in self.text(token.sym).chars() {
                if matches!(c, '"' | '\\') && matches!(token.kind, Kind::Text | Kind::Char) {
                    spelling.push('\\');
                }
                spelling.push(c);
            }
        }
        spelling.push('"');
        Token { kind: Kind::Text, sym: self.input.buffers.symbols.intern(&spelling), ..place }
    }

    /// Counts the copying of some tokens against the budget.
    fn spend_on(&mut self, name: Token, tokens: &[Token]) -> bool {
        let bytes = self.input.buffers.symbols.bytes_of(tokens);
        self.spend(name, tokens.len().max(bytes / BYTES_PER_TOKEN).max(1))
    }

    /// Counts work against the budget; false once it is used up.
    pub(super) fn spend(&mut self, token: Token, amount: usize) -> bool {
        if amount > self.budget && !self.stopped {
            let limit = format!("{EXPANSION_TOKENS} tokens and one for each byte of source");
            self.refuse(token, format!("macros and includes expand past the limit of {limit}"));
        }
        self.budget = self.budget.saturating_sub(amount);
        !self.stopped
    }
}
