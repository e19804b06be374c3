//! Tracks which tokens depend on a sample or on a target's macros. Only typed calls need this.
//!
//! ```c
//! #ifdef cl_khr_fp64
//! #define REAL double
//! #endif
//! REAL x;
//! ```
//!
//! The condition depends on `cl_khr_fp64`. So does `REAL`, whether or not its branch is taken, and
//! so does every use of `REAL`. The trace may find too many dependencies, but never too few.

use std::collections::HashMap;
use std::ops::Range;

use clcheck_program::Unit;
use clcheck_program::options::{self, OptionKind};

use super::{Dependencies, Input, Preprocessor};
use crate::lex::{Kind, Sym, Token, sym};

#[derive(Default)]
pub(crate) struct Trace {
    /// The dependencies of each output token.
    pub(crate) tokens: Vec<Dependencies>,
    /// Each conditional directive that has dependencies, after the number of tokens before it.
    pub(crate) gaps: Vec<(usize, Dependencies)>,
    /// For each word in a dead branch, the dependencies of that branch's condition.
    pub(crate) dead_words: HashMap<Sym, Dependencies>,
    /// The macros whose value is used, and not only whether they are defined.
    pub(crate) valued: Dependencies,
    /// The dependencies of the first error, if a directive caused it.
    pub(crate) first_stop: Option<Dependencies>,
    /// The dependencies so far of the next output token.
    pub(super) pending: Dependencies,
    asked: HashMap<String, Dependencies>,
    macros: HashMap<Sym, Dependencies>,
    conditionals: Vec<Dependencies>,
    files: Vec<Dependencies>,
    /// The offsets of the sample prelude.
    prelude: Range<u32>,
    has_sample_folder: bool,
    /// The dependencies of the current `#pragma pack`, and of each `push` that is still open.
    packing: Dependencies,
    pushed: Vec<Dependencies>,
    /// The dependencies of dead `#include`s, whose headers could change anything after them.
    unseen: Dependencies,
}

impl Trace {
    /// `reads` are the target's macros that the program asks for.
    pub(crate) fn new(unit: &Unit, input: &mut Input, reads: &[(String, Option<i64>)]) -> Self {
        let mut trace = Self::default();
        let mut seed = |name: &str, dependencies| {
            let name = name.split(['=', '(']).next().unwrap_or(name);
            *trace.macros.entry(input.buffers.symbols.intern(name)).or_default() |= dependencies;
        };
        for (index, (name, _)) in reads.iter().enumerate() {
            trace.asked.insert(name.clone(), Dependencies::of_macro(index));
            // `__has_builtin(x)` is asked anew each time.
            if !name.contains('(') {
                seed(name, Dependencies::of_macro(index));
            }
        }
        for option in options::parse(unit.declaration.sample_options.as_str()) {
            match (option.kind, option.value.as_str()) {
                (OptionKind::Define | OptionKind::Undefine, name) => {
                    seed(name, Dependencies::SAMPLE)
                }
                (OptionKind::Std, _) => seed("__OPENCL_C_VERSION__", Dependencies::SAMPLE),
                (OptionKind::Include, _) => trace.has_sample_folder = true,
                (_, "-cl-fast-relaxed-math") => seed("__FAST_RELAXED_MATH__", Dependencies::SAMPLE),
                _ => {}
            }
        }
        let (source, length) = (&input.source, unit.declaration.sample_prelude.len());
        if length > 0 {
            seed("__LINE__", Dependencies::SAMPLE);
            seed("__COUNTER__", Dependencies::SAMPLE);
            let after = source.tokens.iter().find(|token| source.source_offset(token.at) >= length);
            let end = source.tokens.last().map_or(source.id(), |last| last.at + 1);
            trace.prelude = source.id()..after.map_or(end, |token| token.at);
        }
        trace
    }

    /// Records that the outcome depends on what a word is defined as.
    pub(super) fn look_up(&mut self, name: Sym) {
        self.pending |= self.macros.get(&name).copied().unwrap_or_default();
    }

    /// Records that the target was asked for a macro.
    pub(super) fn ask(&mut self, name: &str) {
        self.pending |= self.asked.get(name).copied().unwrap_or_default();
    }

    /// Records that a word is expanded, in a context with these dependencies.
    pub(super) fn expand(&mut self, name: &str, rescan: Dependencies) {
        self.pending |= rescan;
        self.valued |= self.asked.get(name).copied().unwrap_or_default();
    }

    /// The dependencies of a macro's replacement. `gaps` counts the gaps before its arguments.
    pub(super) fn replacement(&mut self, gaps: usize) -> Dependencies {
        for (_, dependencies) in &self.gaps[gaps..] {
            self.pending |= *dependencies;
        }
        self.pending
    }

    /// The dependencies that decide whether a token is reached. `files` counts the open files.
    fn around(&self, token: Token, files: usize) -> Dependencies {
        let mut dependencies = self.unseen | self.conditionals.last().copied().unwrap_or_default();
        dependencies |= self.files.get(files).copied().unwrap_or_default();
        if self.prelude.contains(&token.at) {
            dependencies |= Dependencies::SAMPLE;
        }
        dependencies
    }

    pub(super) fn emit(&mut self, token: Token, files: usize) {
        let mut dependencies = std::mem::take(&mut self.pending) | self.around(token, files);
        if matches!(token.sym, sym::STRUCT | sym::UNION) {
            dependencies |= self.packing;
        }
        self.tokens.push(dependencies);
    }

    fn pack(&mut self, words: &[&str], dependencies: Dependencies) {
        if words.contains(&"pop") {
            self.packing = self.pushed.pop().unwrap_or(self.packing | dependencies);
            return;
        }
        if words.contains(&"push") {
            self.pushed.push(self.packing);
        }
        self.packing |= dependencies;
    }
}

impl Preprocessor<'_> {
    /// Obeys the next directive, and records the dependencies of its effects.
    pub(super) fn traced_directive(&mut self) {
        let (Some(file), Some(trace)) = (self.files.last(), &mut self.trace) else { return };
        let mut line = file.buffer.tokens[file.next..].iter().copied();
        let Some(hash) = line.next() else { return };
        let mut line = line.take_while(|token| token.flags & Token::STARTS_LINE == 0);
        let (name, operand) = (line.next().unwrap_or(Token::END), line.next());
        let (files, dead, stops) = (self.files.len(), self.out.dead.len(), self.out.stops.len());
        let around = trace.around(hash, files);
        let outer = std::mem::replace(&mut trace.pending, around);

        self.obey_directive();

        let Some(trace) = &mut self.trace else { return };
        let own = std::mem::replace(&mut trace.pending, outer);
        let name = self.input.buffers.symbols.text(name.sym);
        let continues = matches!(name, "elif" | "elifdef" | "elifndef" | "else" | "endif");
        if continues {
            trace.conditionals.pop();
        }
        if continues || matches!(name, "if" | "ifdef" | "ifndef") {
            if name != "endif" {
                trace.conditionals.push(own);
            }
            if !own.is_empty() {
                trace.gaps.push((self.out.tokens.len(), own));
            }
        }
        // The options' own lines come before any output, in the only open file.
        let is_option = self.input.buffers.at(hash.at).id() == self.input.predefined.id();
        if let ("define" | "undef", Some(operand), false) = (name, operand, is_option) {
            let known = trace.macros.entry(operand.sym).or_default();
            *known = known.without(Dependencies::SAMPLE) | own;
        }
        if self.files.len() > files {
            trace.files.resize(self.files.len(), Dependencies::NONE);
            let folder = if trace.has_sample_folder { Dependencies::SAMPLE } else { own };
            trace.files.push(own | folder);
        }
        if stops == 0 && !self.out.stops.is_empty() {
            trace.first_stop = Some(own);
        }
        if self.out.dead.len() > dead && !own.is_empty() {
            self.trace_dead_branch(own);
        }
    }

    /// Records what the branch that was just skipped would have changed.
    fn trace_dead_branch(&mut self, dependencies: Dependencies) {
        let (Some(branch), Some(trace)) = (self.out.dead.last(), &mut self.trace) else { return };
        let symbols = &mut self.input.buffers.symbols;
        let tokens = &branch.buffer.tokens[branch.tokens.clone()];
        let mut last = sym::SEMI;
        for line in tokens.chunk_by(|_, next| next.flags & Token::STARTS_LINE == 0) {
            for word in line.iter().filter(|token| matches!(token.kind, Kind::Word)) {
                *trace.dead_words.entry(word.sym).or_default() |= dependencies;
            }
            if !line[0].opens_directive() {
                last = line[line.len() - 1].sym;
                continue;
            }
            let words: Vec<_> = line[1..].iter().take(8).map(|own| symbols.text(own.sym)).collect();
            let changed = match words[..] {
                ["define" | "undef", name, ..] | ["pragma", "pop_macro", "(", name, ..] => name,
                ["pragma", "pack", ..] => {
                    trace.pack(&words, dependencies);
                    continue;
                }
                ["include" | "include_next", ..] => {
                    trace.unseen |= dependencies;
                    continue;
                }
                _ => continue,
            };
            let changed = changed.trim_matches('"').to_owned();
            *trace.macros.entry(symbols.intern(&changed)).or_default() |= dependencies;
        }
        // The dead branch would have started the declaration that follows.
        if !matches!(last, sym::SEMI | sym::R_BRACE) {
            trace.pending |= dependencies;
        }
    }

    /// Records what a live pragma changes.
    pub(super) fn trace_pragma(&mut self, operands: &[Token]) {
        let (Some(trace), Some(first)) = (&mut self.trace, operands.first()) else { return };
        let symbols = &mut self.input.buffers.symbols;
        let dependencies = trace.pending | trace.around(*first, self.files.len());
        let words: Vec<_> = operands.iter().take(8).map(|token| symbols.text(token.sym)).collect();
        match words[..] {
            ["pack", ..] => trace.pack(&words, dependencies),
            ["push_macro" | "pop_macro", "(", name, ..] => {
                let name = name.trim_matches('"').to_owned();
                *trace.macros.entry(symbols.intern(&name)).or_default() |= dependencies;
            }
            _ => {}
        }
    }
}
