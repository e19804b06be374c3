//! Reads directives, and follows conditionals and `#line`.

use std::ops::Range;
use std::sync::Arc;

use clcheck_text::{Site, words};

use super::{Conditional, DeadBranch, LineMark, MOST_STOPS, Preprocessor};
use crate::diagnostic::{Cause, Diagnostic};
use crate::lex::{Buffer, Kind, Role, Token, literal};

/// A directive's tokens.
pub(super) struct Line<'a> {
    pub(super) buffer: &'a Arc<Buffer>,
    pub(super) name: Token,
    pub(super) operands: &'a [Token],
    /// From the `#` to the end of the last token.
    pub(super) span: Range<u32>,
}

impl Line<'_> {
    /// An `#error` or a `#warning`, as findings quote it.
    fn message(&self, directive: &str) -> String {
        let text =
            self.operands.first().map_or("", |first| self.buffer.slice(first.at..self.span.end));
        format!("#{directive} {}", words::shorten(text, 200)).trim_end().to_owned()
    }
}

impl Preprocessor<'_> {
    /// Obeys the directive whose `#` is next in the innermost file.
    pub(super) fn directive(&mut self) {
        if self.trace.is_some() { self.traced_directive() } else { self.obey_directive() }
    }

    pub(super) fn obey_directive(&mut self) {
        let Some(file) = self.files.last_mut() else { return };
        let buffer = Arc::clone(&file.buffer);
        let start = file.next;
        let rest = buffer.tokens[start + 1..].iter();
        file.next =
            start + 1 + rest.take_while(|token| token.flags & Token::STARTS_LINE == 0).count();
        let tokens = &buffer.tokens[start..file.next];
        let [hash, name, operands @ ..] = tokens else { return };
        let span = hash.at..buffer.token_end(operands.last().unwrap_or(name).at);
        let line = Line { buffer: &buffer, name: *name, operands, span };
        match self.text(name.sym) {
            "define" => self.define(*name, operands),
            "undef" => {
                if let Some(name) = self.macro_name(*name, operands) {
                    self.claim(name);
                    self.undefine(name);
                }
            }
            "if" | "ifdef" | "ifndef" => {
                let taken = self.test(&line);
                self.conditionals.push(Conditional { taken, seen_else: false, guard: line.span });
                self.enter_branch(*name, taken);
            }
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => self.continue_conditional(&line),
            "include" | "include_next" => self.include(&line),
            "pragma" => self.pragma(operands),
            "line" => self.line_mark(&line, operands),
            "error" => self.report(
                Cause::LiveError,
                line.message("error"),
                Site::at(buffer.place(line.span)),
            ),
            "warning" if self.out.warnings.len() < MOST_STOPS => {
                let (message, site) = (line.message("warning"), Site::at(buffer.place(line.span)));
                self.out.warnings.push(Diagnostic::new(Cause::WarningDirective, &[message], site));
            }
            "warning" | "ident" | "sccs" => {}
            "import" => {
                self.foreign(*name, "`#import`");
                self.include(&line);
            }
            // The bytes are not read. One operand of unknown value stands for them.
            "embed" => {
                self.foreign(*name, "`#embed`");
                self.out.undecided.push(("`#embed`".into(), self.site(*name)));
                let sym = self.input.buffers.symbols.intern("#embed");
                self.pushed_back =
                    Some(Token { sym, flags: Token::PROVEN | Token::PAINTED, ..*name });
            }
            _ if matches!(name.kind, Kind::Number) => self.line_mark(&line, &tokens[1..]),
            unknown => {
                let known = [
                    "define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif", "include",
                    "pragma",
                ];
                let advice =
                    words::closest(unknown, known).map(|name| format!("; did you mean `#{name}`?"));
                let unknown = words::shorten(unknown, 60);
                self.invalid(
                    *name,
                    format!("unknown directive `#{unknown}`{}", advice.unwrap_or_default()),
                );
            }
        }
    }

    fn test(&mut self, line: &Line<'_>) -> bool {
        let wanted = match self.text(line.name.sym) {
            "if" | "elif" => return self.condition(line.name, line.operands),
            "else" => return true,
            name => !name.ends_with("ndef"),
        };
        self.macro_name(line.name, line.operands)
            .is_some_and(|name| self.is_defined(name) == wanted)
    }

    fn continue_conditional(&mut self, line: &Line<'_>) {
        let name = self.text(line.name.sym).to_owned();
        let outer = self.files.last().map_or(0, |file| file.conditionals);
        let open = if self.conditionals.len() > outer { self.conditionals.pop() } else { None };
        let Some(mut open) = open else {
            return self.invalid(line.name, format!("`#{name}` has no `#if`"));
        };
        if name == "endif" {
            return;
        }
        if open.seen_else {
            self.invalid(line.name, format!("`#{name}` comes after `#else`"));
        }
        let live = !open.taken && self.test(line);
        if !open.taken && name != "else" {
            open.guard = line.span.clone();
        }
        open.taken |= live;
        open.seen_else = name == "else";
        self.conditionals.push(open);
        self.enter_branch(line.name, live);
    }

    fn enter_branch(&mut self, directive: Token, is_live: bool) {
        if is_live { self.out.taken.push(directive.at) } else { self.skip_branch() }
    }

    /// Moves to the directive that ends the current branch.
    fn skip_branch(&mut self) {
        let (Some(file), Some(open)) = (self.files.last_mut(), self.conditionals.last()) else {
            return;
        };
        let tokens = file.buffer.tokens.as_slice();
        let (start, mut at, mut depth) = (file.next, file.next, 0usize);
        while at < tokens.len() {
            if tokens[at].opens_directive()
                && let Some(name) =
                    tokens.get(at + 1).filter(|name| name.flags & Token::STARTS_LINE == 0)
            {
                match self.input.buffers.symbols.text(name.sym) {
                    "if" | "ifdef" | "ifndef" => depth += 1,
                    "elif" | "elifdef" | "elifndef" | "else" | "endif" if depth == 0 => break,
                    "endif" => depth -= 1,
                    _ => {}
                }
            }
            at += 1;
        }
        file.next = at;
        let buffer = Arc::clone(&file.buffer);
        self.out.dead.push(DeadBranch { buffer, tokens: start..at, guard: open.guard.clone() });
    }

    fn line_mark(&mut self, line: &Line<'_>, operands: &[Token]) {
        let operands = self.expand_all(operands);
        let Some(presumed) =
            operands.first().and_then(|number| self.text(number.sym).parse::<u32>().ok())
        else {
            return self.invalid(line.name, "`#line` needs a line number");
        };
        let name = operands.get(1);
        if let Some(&name) = name {
            if !matches!(name.kind, Kind::Text) || self.text(name.sym).starts_with('L') {
                return self.invalid(name, "the file name of `#line` must be a plain string");
            }
            self.check_literal(name);
        }
        let name = name
            .map(|name| Arc::from(String::from_utf8_lossy(&literal::unquote(self.text(name.sym)))));
        let Some(open) = self.files.last_mut() else { return };
        let physical = line.buffer.source.line_of(line.buffer.source_offset(line.span.end - 1)) + 1;
        let file = name.or_else(|| open.line_mark.take()?.file);
        let mark = LineMark { physical, presumed: presumed as usize, file };
        if line.buffer.role == Role::Source {
            self.out.line_marks.push(mark.clone());
        }
        open.line_mark = Some(mark);
    }

    /// What `__LINE__` and `__FILE__` give for a token.
    pub(super) fn presumed_position(&self, token: Token) -> (usize, Arc<str>) {
        let Some(file) = self.files.last() else { return (0, Arc::default()) };
        // Inside a macro's replacement, it is the line on which the outermost call ends.
        let last_read = file.buffer.tokens.get(file.next.saturating_sub(1)).unwrap_or(&token);
        let at = if token.expansion == 0 { token.at } else { last_read.at };
        let buffer = self.input.buffers.at(at);
        let line = buffer.source.line_of(buffer.source_offset(at));
        let path =
            || buffer.place(at..at).map(|place| place.file().path().into()).unwrap_or_default();
        match &file.line_mark {
            Some(mark) => (
                (line + mark.presumed).saturating_sub(mark.physical),
                mark.file.clone().unwrap_or_else(path),
            ),
            None => (line, path()),
        }
    }
}
