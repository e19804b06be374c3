//! Propagates dependencies from tokens to their declarations, and from there to uses of the names.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::Dependencies;
use crate::lex::{Sym, sym};
use crate::preprocess::Trace;
use crate::semantics::spans::{SpanKind, Spans};
use crate::semantics::{Binding, Context, Semantics};
use crate::tree::TokenId;
use crate::types::Type;

/// The dependencies of each declaration in one reading.
pub(super) struct DependencyMap<'a> {
    semantics: &'a Semantics<'a>,
    spans: &'a Spans,
    trace: &'a Trace,
    /// Each token's own dependencies, without those of the declaration that the token names.
    tokens: Vec<Dependencies>,
    /// For each token, whether it is the name of a member or a parameter, and so refers to nothing.
    is_new_name: Vec<bool>,
    /// By symbol. A tag and an ordinary name share an entry, which can only add dependencies.
    names: Vec<Dependencies>,
    /// The dependencies of each struct, union and enum.
    pub(super) types: HashMap<Type, Dependencies>,
}

impl<'a> DependencyMap<'a> {
    /// `unread` are the tokens whose effect on a type is not known.
    pub(super) fn of(
        semantics: &'a Semantics<'a>,
        spans: &'a Spans,
        trace: &'a Trace,
        unread: &[TokenId],
    ) -> Self {
        let count = semantics.tokens.list.len();
        let mut map = Self {
            semantics,
            spans,
            trace,
            tokens: trace.tokens.clone(),
            is_new_name: vec![false; count],
            names: vec![Dependencies::NONE; semantics.tokens.symbols.len()],
            types: HashMap::new(),
        };
        map.tokens.resize(count, Dependencies::NONE);
        for at in unread {
            map.tokens[at.0 as usize] |= Dependencies::UNREAD;
        }
        map.mark_alignments();
        map.follow_names();
        map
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
            self.tokens[at.0 as usize] |= Dependencies::BARE_ALIGNED;
        }
        for (token, dependencies) in tokens.list.iter().zip(&mut self.tokens) {
            // `typeof` keeps a typedef's alignment, which the tree's expressions lose.
            if has_aligned_typedef && matches!(token.sym, sym::TYPEOF | sym::TYPEOF_) {
                *dependencies |= Dependencies::UNREAD;
            }
        }
    }

    fn follow_names(&mut self) {
        let (tokens, spans) = (self.semantics.tokens, self.spans);
        // A typedef may come before the definition of what it names.
        let mut typedefs: HashMap<Type, Vec<Sym>> = HashMap::new();
        let mut declared = Vec::new();
        // Where the last enumerator ended, and the dependencies of its value.
        let mut counted = None;
        for span in &spans.list {
            let own = span.first.0..span.next.0 + 1;
            match span.what {
                SpanKind::Declarator { name, context: Context::Declaration, .. } => {
                    declared.push(tokens.sym(name));
                }
                SpanKind::Declarator { name, .. } => self.is_new_name[name.0 as usize] = true,
                SpanKind::Enumerator { is_counted, .. } => {
                    let dependencies = match counted {
                        Some((end, earlier)) if is_counted => self.range(end..own.end) | earlier,
                        None if is_counted => self.range(own.start.saturating_sub(1)..own.end),
                        _ => self.range(own.clone()),
                    };
                    self.names[tokens.sym(span.first) as usize] |= dependencies;
                    counted = Some((span.next.0, dependencies));
                }
                SpanKind::Definition { ty, tag, .. } => {
                    let mut dependencies = self.range(own);
                    // An earlier declaration of the tag may have given it attributes.
                    if let Some(tag) = tag {
                        dependencies |= self.name(tag);
                    }
                    self.types.insert(ty, dependencies);
                    let names = typedefs.remove(&ty).unwrap_or_default();
                    for name in names.into_iter().chain(tag.map(|tag| tokens.sym(tag))) {
                        self.names[name as usize] |= dependencies;
                    }
                    if let Type::Enum(_) = ty {
                        counted = None;
                    }
                }
                SpanKind::Declaration => {
                    let dependencies = self.range(span.first.0..span.next.0);
                    // As in `struct PACKED tag;`.
                    if declared.is_empty() && span.next.0 >= span.first.0 + 3 {
                        let tag = tokens.sym(TokenId(span.next.0 - 2));
                        if tag > sym::ASTYPE {
                            self.names[tag as usize] |= dependencies;
                        }
                    }
                    for name in declared.drain(..) {
                        self.names[name as usize] |= dependencies;
                        if let Binding::Typedef(named) = self.semantics.scopes.binding(name) {
                            typedefs.entry(named.ty).or_default().push(name);
                        }
                    }
                }
            }
        }
    }

    /// The dependencies of the declarations of the name at a token.
    pub(super) fn name(&self, at: TokenId) -> Dependencies {
        self.names[self.semantics.tokens.sym(at) as usize]
    }

    /// The dependencies of a function's name and parameters. Its declaration ends before `end`.
    pub(super) fn signature(&self, name: TokenId, end: TokenId) -> Dependencies {
        self.tokens[name.0 as usize] | self.range(name.0 + 1..end.0)
    }

    /// The dependencies of a range of tokens, up to any function's body.
    pub(super) fn range(&self, range: Range<u32>) -> Dependencies {
        let mut dependencies = Dependencies::NONE;
        let mut end = range.end.min(self.tokens.len() as u32);
        let bodies = &self.spans.bodies;
        if let Some(body) = bodies.get(bodies.partition_point(|body| body.start < range.start)) {
            end = end.min(body.start);
        }
        for at in range.start..end {
            dependencies |= self.tokens[at as usize];
            if !self.is_new_name[at as usize] {
                dependencies |= self.name(TokenId(at));
            }
        }
        let gaps = &self.trace.gaps;
        let inside = &gaps[gaps.partition_point(|(before, _)| *before <= range.start as usize)..];
        for (_, gap) in inside.iter().take_while(|(before, _)| *before < end as usize) {
            dependencies |= *gap;
        }
        dependencies
    }

    /// An error's dependencies: those of its declaration, and of dead branches with the same names.
    pub(super) fn error(&self, at: TokenId) -> Dependencies {
        let mut declarations =
            self.spans.list.iter().filter(|span| matches!(span.what, SpanKind::Declaration));
        let Some(span) = declarations.find(|span| at < span.next) else {
            return Dependencies::ANY_MACRO;
        };
        let mut dependencies = self.range(span.first.0.saturating_sub(1)..span.next.0 + 1);
        for token in &self.semantics.tokens.list[span.first.0 as usize..span.next.0 as usize] {
            if token.sym > sym::ASTYPE {
                dependencies |= self.trace.dead_words.get(&token.sym).copied().unwrap_or_default();
            }
        }
        dependencies
    }

    /// The dependencies of each place outside functions where a declaration may appear or vanish.
    pub(super) fn places(&self) -> BTreeSet<Dependencies> {
        let tokens = self.trace.tokens.iter().copied().enumerate();
        let all = tokens.chain(self.trace.gaps.iter().copied());
        let outside = all.filter(|(at, own)| !own.is_empty() && !self.spans.is_in_body(*at as u32));
        outside.map(|(_, dependencies)| dependencies).collect()
    }
}
