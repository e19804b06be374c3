//! The C99 preprocessor. Each token keeps where it is spelt and which expansions produced it.

mod condition;
mod define;
mod dependencies;
mod directive;
mod expand;
mod include;
mod input;
mod pack;
mod pragma;
mod reserved;
mod standard;
mod trace;

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use clcheck_program::Version;
use clcheck_text::limits::{EXPANSION_TOKENS, PROGRAM_TOKENS};
use clcheck_text::{Place, Site};

use self::define::Macro;
pub use self::dependencies::Dependencies;
pub(crate) use self::input::Input;
pub(crate) use self::pack::Packing;
pub(crate) use self::trace::Trace;
use crate::diagnostic::{Cause, Diagnostic};
use crate::lex::literal::{self, LiteralError};
use crate::lex::{Buffer, Buffers, Kind, LexError, Role, Sym, Token, sym};
use crate::target::Target;
use crate::tokens::TokenId;

/// How much of a program is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// All of it.
    Whole,
    /// Enough to tell which directives are live, at a fraction of the cost.
    Directives,
}

/// One use of a macro.
#[derive(Clone, Copy)]
pub(crate) struct Expansion {
    pub(crate) name: Sym,
    pub(crate) at: u32,
    parent: u32,
    /// How many expansions enclose it, as far as they are kept.
    depth: u32,
}

/// A `#pragma OPENCL EXTENSION`.
pub(crate) struct ExtensionPragma {
    pub(crate) name: String,
    pub(crate) enable: bool,
    /// How many tokens precede it.
    pub(crate) index: usize,
    pub(crate) token: Token,
}

/// A branch that was not taken.
pub(crate) struct DeadBranch {
    pub(crate) buffer: Arc<Buffer>,
    pub(crate) tokens: Range<usize>,
    /// The directive whose condition skipped the branch.
    pub(crate) guard: Range<u32>,
}

/// A live `#line` in the text that the driver is given.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineMark {
    /// The line after the directive, counted in the whole text.
    pub physical: usize,
    /// The number that the directive gives that line.
    pub presumed: usize,
    /// The file name that this directive or an earlier `#line` gives.
    pub file: Option<Arc<str>>,
}

#[derive(Default)]
pub(crate) struct Preprocessed {
    pub(crate) tokens: Vec<Token>,
    expansions: Vec<Expansion>,
    /// The macros that the target was asked for, with the answers.
    pub(crate) reads: Vec<(String, Option<i64>)>,
    /// The numbers that conditions compare those macros with.
    pub(crate) comparisons: Vec<(String, i64)>,
    pub(crate) pragmas: Vec<ExtensionPragma>,
    /// The pragmas that change a layout or a result, each with the token that it precedes.
    pub(crate) kept_pragmas: Vec<(TokenId, String)>,
    pub(crate) packing: Packing,
    pub(crate) stops: Vec<Diagnostic>,
    /// The first live `#warning`s.
    pub(crate) warnings: Vec<Diagnostic>,
    /// Tests that only a compiler can answer.
    pub(crate) undecided: Vec<(String, Site)>,
    /// The first construct that only some compilers have.
    pub(crate) foreign: Option<(&'static str, Token)>,
    /// Whether a compiler may see other names, as from one of its own headers.
    pub(crate) may_lack_names: bool,
    pub(crate) dead: Vec<DeadBranch>,
    /// The branches that were taken, by where their directives are spelt.
    pub(crate) taken: Vec<u32>,
    pub(crate) line_marks: Vec<LineMark>,
    /// The `...` of each variadic macro.
    pub(crate) variadics: Vec<Token>,
    /// Each header read from disk, with its `#include`.
    pub(crate) headers: Vec<(Arc<Buffer>, Site)>,
}

impl Preprocessed {
    /// Whether the parser would get the same input from both readings.
    pub(crate) fn has_code_of(&self, other: &Self) -> bool {
        let code = |token: &Token| (token.sym, token.at, token.flags);
        self.tokens.len() == other.tokens.len()
            && self.packing == other.packing
            && self.tokens.iter().map(code).eq(other.tokens.iter().map(code))
    }

    /// The expansion that [`Token::expansion`] numbers.
    fn expansion(&self, number: u32) -> Option<Expansion> {
        number.checked_sub(1).map(|index| self.expansions[index as usize])
    }

    /// The macro calls that brought a token, innermost first, each with its number.
    pub(crate) fn calls(&self, token: Token) -> impl Iterator<Item = (u32, Expansion)> {
        let call = |number| Some((number, self.expansion(number)?));
        std::iter::successors(call(token.expansion), move |(_, inner)| call(inner.parent))
    }

    /// Where a token is written, and the macro calls that brought it here.
    pub(crate) fn site(&self, buffers: &Buffers, token: Token) -> Site {
        let mut site = Site::default();
        let (mut at, mut expansion) = (token.at, token.expansion);
        let mut name = None;
        loop {
            let place = buffers.token_place(at);
            let step = self.expansion(expansion);
            let text = |symbol| buffers.symbols.text(symbol);
            match (name, step) {
                // A token from `-D` is shown where the kernel uses it.
                (_, Some(step)) if buffers.at(at).role == Role::Predefined => {
                    site.add_note(place, format!("`{}` is defined here", text(step.name)));
                }
                (Some(name), _) if site.place.is_some() => {
                    site.add_expansion(place, text(name));
                }
                _ => site.place = place,
            }
            let Some(step) = step else { return site };
            (at, expansion, name) = (step.at, step.parent, Some(step.name));
        }
    }
}

/// Preprocesses a program for one target, and fills in the trace if one is given.
pub(crate) fn preprocess(
    input: &mut Input,
    language: Version,
    target: &dyn Target,
    extent: Extent,
    trace: Option<&mut Trace>,
) -> Preprocessed {
    let (predefined, source) = (Arc::clone(&input.predefined), Arc::clone(&input.source));
    let mut preprocessor = Preprocessor {
        budget: EXPANSION_TOKENS + source.source.as_str().len(),
        input,
        language,
        target,
        trace,
        out: Preprocessed {
            tokens: Vec::with_capacity(source.tokens.len() + 1),
            ..Default::default()
        },
        macros: Vec::new(),
        files: Vec::new(),
        rescans: Vec::new(),
        pushed_back: None,
        conditionals: Vec::new(),
        once: HashSet::new(),
        headers: HashSet::new(),
        asked: HashSet::new(),
        own_names: HashSet::new(),
        tests_compilers_names: false,
        saved: HashMap::new(),
        includes: 0,
        depth: 0,
        counter: 0,
        stopped: false,
    };
    preprocessor.run(predefined);
    preprocessor.out.variadics.clear();
    match extent {
        Extent::Whole => preprocessor.run(source),
        Extent::Directives => preprocessor.run_directives(source),
    }
    preprocessor.forget_own_names();
    preprocessor.out
}

/// What a word means to the preprocessor.
#[derive(Clone)]
enum MacroSlot {
    /// Not looked at yet: the target may define it.
    Unseen,
    Plain,
    /// The word is no macro, but its tokens get this flag.
    Flagged(u8),
    Defined(Rc<Macro>),
}

/// A text being read.
struct OpenFile {
    buffer: Arc<Buffer>,
    next: usize,
    /// How many conditionals were open when the file was entered.
    conditionals: usize,
    line_mark: Option<LineMark>,
}

/// Tokens being rescanned.
struct Rescan {
    tokens: Vec<Token>,
    next: usize,
    /// The macro that produced the tokens. Without a macro, reading stops at their end.
    origin: Option<Rc<Macro>>,
    /// The tokens' dependencies, if there is a trace.
    dependencies: Dependencies,
}

struct Conditional {
    taken: bool,
    seen_else: bool,
    /// The latest directive with a condition.
    guard: Range<u32>,
}

struct Preprocessor<'a> {
    input: &'a mut Input,
    language: Version,
    target: &'a dyn Target,
    trace: Option<&'a mut Trace>,
    out: Preprocessed,
    /// By symbol.
    macros: Vec<MacroSlot>,
    files: Vec<OpenFile>,
    rescans: Vec<Rescan>,
    pushed_back: Option<Token>,
    conditionals: Vec<Conditional>,
    /// The texts with `#pragma once`, by [`Buffer::id`].
    once: HashSet<u32>,
    /// The ids of the buffers in `out.headers`.
    headers: HashSet<u32>,
    /// The names in `out.reads`.
    asked: HashSet<String>,
    /// The reserved names that the program defines or undefines.
    own_names: HashSet<Sym>,
    tests_compilers_names: bool,
    /// What `#pragma push_macro` saved.
    saved: HashMap<Sym, Vec<MacroSlot>>,
    includes: usize,
    /// How many more tokens expansion may handle.
    budget: usize,
    depth: usize,
    counter: u32,
    stopped: bool,
}

/// More diagnostics than this are consequences of the first.
const MOST_STOPS: usize = 10;

/// How many of the first tokens are known to come through the preprocessor unchanged.
fn count_plain(tokens: &[Token], macros: &[MacroSlot]) -> usize {
    let (mut rest, known) = (tokens, macros.len());
    while let [token, after @ ..] = rest {
        match token.kind {
            Kind::Word if token.sym == sym::PRAGMA || token.sym as usize >= known => break,
            Kind::Word if !matches!(macros[token.sym as usize], MacroSlot::Plain) => break,
            Kind::Punct if token.sym == sym::HASH => break,
            Kind::Punct
                if token.sym == sym::SEMI
                    && matches!(after, [Token { sym: sym::SEMI, .. }, ..]) =>
            {
                break;
            }
            Kind::Stray | Kind::Text | Kind::Char => break,
            _ => rest = after,
        }
    }
    tokens.len() - rest.len()
}

impl Preprocessor<'_> {
    fn run(&mut self, buffer: Arc<Buffer>) {
        self.enter(buffer);
        loop {
            self.copy_plain_tokens();
            let token = self.next_expanded();
            match token.kind {
                Kind::End => return,
                Kind::Word if token.sym == sym::PRAGMA => self.pragma_operator(token),
                Kind::Stray => self.stray(token),
                // No rule of the grammar tells three semicolons in a row from more.
                Kind::Punct if token.sym == sym::SEMI && self.ends_with_three_semicolons() => {}
                _ if self.out.tokens.len() >= PROGRAM_TOKENS => self.refuse_size(token),
                Kind::Text | Kind::Char => {
                    self.check_literal(token);
                    self.out.tokens.push(token);
                }
                _ => self.out.tokens.push(token),
            }
            if let Some(trace) = &mut self.trace
                && trace.tokens.len() < self.out.tokens.len()
            {
                trace.emit(token, self.files.len());
            }
        }
    }

    fn ends_with_three_semicolons(&self) -> bool {
        matches!(&self.out.tokens[..], [.., a, b, c] if a.sym == sym::SEMI && b.sym == sym::SEMI && c.sym == sym::SEMI)
    }

    fn run_directives(&mut self, buffer: Arc<Buffer>) {
        self.enter(buffer);
        while let Some(file) = self.files.last_mut() {
            match file.buffer.tokens[file.next..].iter().position(Token::opens_directive) {
                Some(distance) => {
                    file.next += distance;
                    self.directive();
                    self.pushed_back = None;
                }
                None => self.leave_file(),
            }
        }
    }

    /// The fast path: most tokens are neither macros nor directives.
    fn copy_plain_tokens(&mut self) {
        if self.pushed_back.is_some() || self.stopped || self.trace.is_some() {
            return;
        }
        let (tokens, next) = match (self.rescans.last_mut(), self.files.last_mut()) {
            (Some(rescan), _) => (&rescan.tokens, &mut rescan.next),
            (None, Some(file)) => (&file.buffer.tokens, &mut file.next),
            (None, None) => return,
        };
        let rest = tokens.split_at(*next).1;
        let plain = count_plain(rest, &self.macros);
        if plain > 0 {
            self.out.tokens.extend_from_slice(rest.split_at(plain).0);
            *next += plain;
        }
    }

    fn enter(&mut self, buffer: Arc<Buffer>) {
        self.macros.resize(self.input.buffers.symbols.len(), MacroSlot::Unseen);
        if let Some((error, at)) = buffer.error {
            let mut report =
                |message: &str, length| self.malformed(message, buffer.place(at..at + length));
            match error {
                LexError::OpenComment => report("this comment is never closed", 2),
                LexError::Nul => {
                    report("the source contains a NUL byte, where many bindings cut it off", 1)
                }
                LexError::TooManyTokens => self.refuse_size(Token { at, ..Token::END }),
            }
        }
        if !self.stopped {
            let conditionals = self.conditionals.len();
            self.files.push(OpenFile { buffer, next: 0, conditionals, line_mark: None });
        }
    }

    /// The next token of the open files, obeying directives on the way.
    fn next_from_file(&mut self) -> Token {
        while let Some(file) = self.files.last_mut() {
            let Some(&token) = file.buffer.tokens.get(file.next) else {
                self.leave_file();
                continue;
            };
            if token.opens_directive() {
                self.directive();
                if let Some(made) = self.pushed_back.take() {
                    return made;
                }
            } else {
                file.next += 1;
                return token;
            }
        }
        Token::END
    }

    fn leave_file(&mut self) {
        let Some(file) = self.files.pop() else { return };
        let open = self.conditionals.split_off(file.conditionals.min(self.conditionals.len()));
        if let Some(conditional) = open.last() {
            let place = file.buffer.place(conditional.guard.clone());
            self.malformed("this conditional has no `#endif`", place);
        }
    }

    fn stray(&mut self, token: Token) {
        let message = match self.text(token.sym).trim_start_matches('L').chars().next() {
            Some('"' | '\'') => "this quote is never closed".to_owned(),
            Some('\u{feff}') => "a byte-order mark stands in the middle of the source".to_owned(),
            Some(c) if c.is_ascii() && c != '\\' => format!("{c:?} is no part of OpenCL C"),
            // Compilers differ on the rest, so the parser reports it as not understood.
            _ => return self.out.tokens.push(token),
        };
        self.invalid(token, message);
    }

    /// Checks the escapes of a string or character literal.
    fn check_literal(&mut self, token: Token) {
        match literal::error(self.text(token.sym)) {
            Some(LiteralError::Invalid(reason)) if matches!(token.kind, Kind::Text) => {
                self.invalid(token, format!("{reason}; a backslash itself is written `\\\\`"));
            }
            Some(LiteralError::Invalid(reason)) => self.invalid(token, reason),
            Some(LiteralError::Foreign(what)) => self.foreign(token, what),
            None => {}
        }
    }

    /// Records a construct that only some compilers have.
    fn foreign(&mut self, token: Token, what: &'static str) {
        self.out.foreign.get_or_insert((what, token));
    }

    fn text(&self, symbol: Sym) -> &str {
        self.input.buffers.symbols.text(symbol)
    }

    fn site(&self, token: Token) -> Site {
        self.out.site(&self.input.buffers, token)
    }

    fn report(&mut self, cause: Cause, message: String, site: Site) {
        if !self.stopped {
            self.out.stops.push(Diagnostic::new(cause, &[message], site));
        }
        if cause == Cause::PastLimit || self.out.stops.len() >= MOST_STOPS {
            self.stopped = true;
            self.files.clear();
        }
    }

    fn malformed(&mut self, message: &str, place: Option<Place>) {
        self.report(Cause::Unpreprocessable, message.into(), Site::at(place));
    }

    fn invalid(&mut self, token: Token, message: impl Into<String>) {
        self.report(Cause::Unpreprocessable, message.into(), self.site(token));
    }

    /// Gives up on input that is past one of the limits.
    fn refuse(&mut self, token: Token, message: String) {
        self.report(Cause::PastLimit, message, self.site(token));
    }

    fn refuse_size(&mut self, token: Token) {
        self.refuse(
            token,
            format!("the program has more than the limit of {PROGRAM_TOKENS} tokens"),
        );
    }
}
