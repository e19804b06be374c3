//! What names mean where.

use super::Parser;
use super::specifiers::Qualified;
use super::value::Constant;
use crate::lex::{Sym, Token};
use crate::library::{self, Builtin, Meaning};
use crate::types::{Space, Type};

#[derive(Clone, Copy)]
pub(super) enum Binding {
    /// Nothing that the program declares.
    Free,
    /// Declared by something that was not understood.
    Opaque,
    Typedef(Qualified),
    Object {
        ty: Type,
        space: Space,
        value: Constant,
        /// Its index among the variables in `constant` memory.
        constant: Option<u32>,
    },
    /// The latest of its overloads.
    Function(usize),
}

enum Shadowed {
    Name(Sym, Binding),
    Tag(Sym, Option<(Type, usize)>),
}

/// Each table is indexed by symbol and holds the innermost meaning.
pub(super) struct Scopes {
    pub(super) names: Box<[Binding]>,
    /// With the depth of the scope that declares it.
    tags: Box<[Option<(Type, usize)>]>,
    builtins: Box<[Option<Option<Builtin>>]>,
    shadowed: Vec<Shadowed>,
    starts: Vec<usize>,
}

impl Scopes {
    pub(super) fn new(symbols: usize) -> Self {
        Self {
            names: vec![Binding::Free; symbols].into_boxed_slice(),
            tags: vec![None; symbols].into_boxed_slice(),
            builtins: vec![None; symbols].into_boxed_slice(),
            shadowed: Vec::new(),
            starts: Vec::new(),
        }
    }

    /// 0 at program scope, 1 in the top scope of a function.
    pub(super) fn depth(&self) -> usize {
        self.starts.len()
    }

    pub(super) fn enter(&mut self) {
        self.starts.push(self.shadowed.len());
    }

    pub(super) fn leave(&mut self) {
        let start = self.starts.pop().unwrap_or(usize::MAX);
        while self.shadowed.len() > start {
            match self.shadowed.pop() {
                Some(Shadowed::Name(name, outer)) => self.names[name as usize] = outer,
                Some(Shadowed::Tag(name, outer)) => self.tags[name as usize] = outer,
                None => {}
            }
        }
    }

    pub(super) fn leave_to(&mut self, depth: usize) {
        while self.depth() > depth {
            self.leave();
        }
    }

    pub(super) fn bind(&mut self, name: Sym, binding: Binding) {
        self.shadowed.push(Shadowed::Name(name, self.names[name as usize]));
        self.names[name as usize] = binding;
    }

    /// The type with a tag; with `innermost`, only if the current scope declares it.
    pub(super) fn tag(&self, name: Sym, innermost: bool) -> Option<Type> {
        self.tags[name as usize]
            .filter(|(_, depth)| !innermost || *depth == self.depth())
            .map(|(ty, _)| ty)
    }

    pub(super) fn bind_tag(&mut self, name: Sym, ty: Type) {
        self.shadowed.push(Shadowed::Tag(name, self.tags[name as usize]));
        self.tags[name as usize] = Some((ty, self.depth()));
    }
}

impl Parser<'_> {
    /// The built-in with this name, even if the program hides it.
    pub(super) fn builtin(&mut self, name: Sym) -> Option<Builtin> {
        if let Some(known) = self.scopes.builtins[name as usize] {
            return known;
        }
        let found = library::builtin(self.symbols.text(name));
        self.scopes.builtins[name as usize] = Some(found);
        found
    }

    pub(super) fn is_type_name(&mut self, token: Token) -> bool {
        Self::is_name(token)
            && match self.scopes.names[token.sym as usize] {
                Binding::Typedef(_) => true,
                Binding::Free => matches!(
                    self.builtin(token.sym),
                    Some(Builtin { meaning: Meaning::Type(_), .. })
                ),
                _ => false,
            }
    }

    pub(super) fn is_function_name(&mut self, token: Token) -> bool {
        match self.scopes.names[token.sym as usize] {
            Binding::Function(_) => true,
            Binding::Free => matches!(
                self.builtin(token.sym),
                Some(Builtin { meaning: Meaning::Function { .. }, .. })
            ),
            _ => false,
        }
    }

    /// Whether a name means nothing that is known.
    pub(super) fn is_undeclared(&mut self, token: Token) -> bool {
        Self::is_name(token)
            && match self.scopes.names[token.sym as usize] {
                Binding::Opaque => true,
                Binding::Free => self.builtin(token.sym).is_none(),
                _ => false,
            }
    }

    /// Notes a use of such a name, unless a skipped declaration already accounts for it.
    pub(super) fn note_undeclared(&mut self, at: usize) {
        if matches!(self.scopes.names[self.tokens[at].sym as usize], Binding::Free) {
            self.seen.undeclared(at, self.text(at));
        }
    }
}
