//! Propagates dependencies from tokens to their declarations, and from there to uses of the names.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::Causes;
use crate::lex::{Sym, sym};
use crate::preprocess::Trace;
use crate::semantics::notes::{Noted, Notes};
use crate::semantics::{Binding, Context, Semantics};
use crate::tree::TokenId;
use crate::types::Type;

/// The dependencies of each declaration in one reading.
pub(super) struct Reach<'a> {
    semantics: &'a Semantics<'a>,
    notes: &'a Notes,
    trace: &'a Trace,
    /// Each token's own dependencies, without those of the declaration that the token names.
    tokens: Vec<Causes>,
    /// For each token, whether it is the name of a member or a parameter, and so refers to nothing.
    is_new_name: Vec<bool>,
    /// By symbol. A tag and an ordinary name share an entry, which can only add dependencies.
    names: Vec<Causes>,
    /// The dependencies of each struct, union and enum.
    pub(super) types: HashMap<Type, Causes>,
}

impl<'a> Reach<'a> {
    /// `unread` are the tokens whose effect on a type is not known.
    pub(super) fn of(
        semantics: &'a Semantics<'a>,
        notes: &'a Notes,
        trace: &'a Trace,
        unread: &[TokenId],
    ) -> Self {
        let count = semantics.tokens.list.len();
        let mut reach = Self {
            semantics,
            notes,
            trace,
            tokens: trace.tokens.clone(),
            is_new_name: vec![false; count],
            names: vec![Causes::NONE; semantics.tokens.symbols.len()],
            types: HashMap::new(),
        };
        reach.tokens.resize(count, Causes::NONE);
        for at in unread {
            reach.tokens[at.0 as usize] |= Causes::UNREAD;
        }
        reach.mark_alignments();
        reach.follow_names();
        reach
    }

    /// Marks the tokens whose alignment the tree does not give reliably.
    fn mark_alignments(&mut self) {
        let tokens = self.semantics.tokens;
        let is_aligned = |name: Sym| match self.semantics.scopes.binding(name) {
            Binding::Typedef(named) => named.align > 0,
            _ => false,
        };
        let has_aligned_typedef = (0..tokens.symbols.len() as Sym).any(is_aligned);
        for at in &self.semantics.bare_alignments {
            self.tokens[at.0 as usize] |= Causes::BARE_ALIGNED;
        }
        for (token, causes) in tokens.list.iter().zip(&mut self.tokens) {
            // `typeof` keeps a typedef's alignment, which the tree's expressions lose.
            if has_aligned_typedef && matches!(token.sym, sym::TYPEOF | sym::TYPEOF_) {
                *causes |= Causes::UNREAD;
            }
        }
    }

    fn follow_names(&mut self) {
        let (tokens, notes) = (self.semantics.tokens, self.notes);
        // A typedef may come before the definition of what it names.
        let mut typedefs: HashMap<Type, Vec<Sym>> = HashMap::new();
        let mut declared = Vec::new();
        // Where the last enumerator ended, and the dependencies of its value.
        let mut counted = None;
        for note in &notes.list {
            let own = note.first.0..note.next.0 + 1;
            match note.what {
                Noted::Declarator { name, context: Context::Declaration, .. } => {
                    declared.push(tokens.sym(name));
                }
                Noted::Declarator { name, .. } => self.is_new_name[name.0 as usize] = true,
                Noted::Enumerator { is_counted, .. } => {
                    let causes = match counted {
                        Some((end, earlier)) if is_counted => self.range(end..own.end) | earlier,
                        None if is_counted => self.range(own.start.saturating_sub(1)..own.end),
                        _ => self.range(own.clone()),
                    };
                    self.names[tokens.sym(note.first) as usize] |= causes;
                    counted = Some((note.next.0, causes));
                }
                Noted::Definition { ty, tag, .. } => {
                    let mut causes = self.range(own);
                    // An earlier declaration of the tag may have given it attributes.
                    if let Some(tag) = tag {
                        causes |= self.name(tag);
                    }
                    self.types.insert(ty, causes);
                    let names = typedefs.remove(&ty).unwrap_or_default();
                    for name in names.into_iter().chain(tag.map(|tag| tokens.sym(tag))) {
                        self.names[name as usize] |= causes;
                    }
                    if let Type::Enum(_) = ty {
                        counted = None;
                    }
                }
                Noted::Declaration => {
                    let causes = self.range(note.first.0..note.next.0);
                    // As in `struct PACKED tag;`.
                    if declared.is_empty() && note.next.0 >= note.first.0 + 3 {
                        let tag = tokens.sym(TokenId(note.next.0 - 2));
                        if tag > sym::ASTYPE {
                            self.names[tag as usize] |= causes;
                        }
                    }
                    for name in declared.drain(..) {
                        self.names[name as usize] |= causes;
                        if let Binding::Typedef(named) = self.semantics.scopes.binding(name) {
                            typedefs.entry(named.ty).or_default().push(name);
                        }
                    }
                }
            }
        }
    }

    /// The dependencies of the declarations of the name at a token.
    pub(super) fn name(&self, at: TokenId) -> Causes {
        self.names[self.semantics.tokens.sym(at) as usize]
    }

    /// The dependencies of a function's name and parameters. Its declaration ends before `end`.
    pub(super) fn signature(&self, name: TokenId, end: TokenId) -> Causes {
        self.tokens[name.0 as usize] | self.range(name.0 + 1..end.0)
    }

    /// The dependencies of a range of tokens, up to any function's body.
    pub(super) fn range(&self, range: Range<u32>) -> Causes {
        let mut causes = Causes::NONE;
        let mut end = range.end.min(self.tokens.len() as u32);
        let bodies = &self.notes.bodies;
        if let Some(body) = bodies.get(bodies.partition_point(|body| body.start < range.start)) {
            end = end.min(body.start);
        }
        for at in range.start..end {
            causes |= self.tokens[at as usize];
            if !self.is_new_name[at as usize] {
                causes |= self.name(TokenId(at));
            }
        }
        let gaps = &self.trace.gaps;
        let inside = &gaps[gaps.partition_point(|(before, _)| *before <= range.start as usize)..];
        for (_, gap) in inside.iter().take_while(|(before, _)| *before < end as usize) {
            causes |= *gap;
        }
        causes
    }

    /// An error's dependencies: those of its declaration, and of dead branches with the same names.
    pub(super) fn mistake(&self, at: TokenId) -> Causes {
        let mut declarations =
            self.notes.list.iter().filter(|note| matches!(note.what, Noted::Declaration));
        let Some(note) = declarations.find(|note| at < note.next) else { return Causes::ANY_MACRO };
        let mut causes = self.range(note.first.0.saturating_sub(1)..note.next.0 + 1);
        for token in &self.semantics.tokens.list[note.first.0 as usize..note.next.0 as usize] {
            if token.sym > sym::ASTYPE {
                causes |= self.trace.dead_words.get(&token.sym).copied().unwrap_or_default();
            }
        }
        causes
    }

    /// The dependencies of each place outside functions where a declaration may appear or vanish.
    pub(super) fn places(&self) -> BTreeSet<Causes> {
        let tokens = self.trace.tokens.iter().copied().enumerate();
        let all = tokens.chain(self.trace.gaps.iter().copied());
        let outside = all.filter(|(at, own)| !own.is_empty() && !self.notes.is_in_body(*at as u32));
        outside.map(|(_, causes)| causes).collect()
    }
}
