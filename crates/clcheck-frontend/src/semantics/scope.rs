//! Scopes, and what each name is bound to.

use crate::builtins::{self, Builtin};
use crate::lex::{Sym, Symbols};
use crate::tree::{Constant, FunctionId, TokenId, VariableId};
use crate::types::{Qualified, Scalar, Type};

#[derive(Clone, Copy)]
pub(crate) enum Binding {
    /// The program does not declare the name.
    Free,
    /// Code that was skipped may declare the name.
    Opaque,
    Typedef(Qualified),
    Enumerator(Scalar, Constant),
    Variable(VariableId),
    /// The latest of its overloads.
    Function(FunctionId),
}

/// A meaning, with the name that declares it and the depth of its scope.
#[derive(Clone, Copy)]
pub(super) struct Declared<T> {
    pub(super) meaning: T,
    pub(super) at: TokenId,
    pub(super) depth: u32,
}

enum Shadowed {
    Name(Sym, Declared<Binding>),
    Tag(Sym, Option<Declared<Type>>),
}

/// Each table is indexed by symbol. Those of names and tags hold the innermost meaning.
pub(crate) struct Scopes {
    pub(super) names: Box<[Declared<Binding>]>,
    pub(super) tags: Box<[Option<Declared<Type>>]>,
    /// The latest function of each name, in whichever scope it was declared.
    pub(super) functions: Box<[Option<FunctionId>]>,
    /// For each name, its index in `found`, or 0 if it has not been looked up.
    builtins: Box<[u32]>,
    /// The built-ins that were looked up. Indices 0 and 1 stand for no built-in.
    found: Vec<Option<Builtin>>,
    shadowed: Vec<Shadowed>,
    starts: Vec<usize>,
}

impl Scopes {
    pub(super) fn new(symbols: usize) -> Self {
        let free = Declared { meaning: Binding::Free, at: TokenId(0), depth: 0 };
        Self {
            names: vec![free; symbols].into_boxed_slice(),
            tags: vec![None; symbols].into_boxed_slice(),
            functions: vec![None; symbols].into_boxed_slice(),
            builtins: vec![0; symbols].into_boxed_slice(),
            found: vec![None; 2],
            shadowed: Vec::new(),
            starts: Vec::new(),
        }
    }

    /// 0 at program scope, 1 in the top scope of a function.
    #[inline(always)]
    pub(crate) fn depth(&self) -> u32 {
        self.starts.len() as u32
    }

    pub(crate) fn enter(&mut self) {
        self.starts.push(self.shadowed.len());
    }

    pub(crate) fn leave(&mut self) {
        let start = self.starts.pop().unwrap_or(usize::MAX);
        while self.shadowed.len() > start {
            match self.shadowed.pop() {
                Some(Shadowed::Name(name, outer)) => self.names[name as usize] = outer,
                Some(Shadowed::Tag(name, outer)) => self.tags[name as usize] = outer,
                None => {}
            }
        }
    }

    #[inline(always)]
    pub(crate) fn binding(&self, name: Sym) -> Binding {
        self.names[name as usize].meaning
    }

    /// What the innermost scope itself declares under a name.
    pub(super) fn own(&self, name: Sym) -> Option<Declared<Binding>> {
        let declared = self.names[name as usize];
        match declared.meaning {
            Binding::Free | Binding::Opaque => None,
            _ if declared.depth == self.depth() => Some(declared),
            _ => None,
        }
    }

    pub(crate) fn bind(&mut self, name: Sym, meaning: Binding, at: TokenId) {
        self.shadowed.push(Shadowed::Name(name, self.names[name as usize]));
        self.names[name as usize] = Declared { meaning, at, depth: self.depth() };
    }

    pub(super) fn bind_tag(&mut self, name: Sym, meaning: Type, at: TokenId) {
        self.shadowed.push(Shadowed::Tag(name, self.tags[name as usize]));
        self.tags[name as usize] = Some(Declared { meaning, at, depth: self.depth() });
    }

    /// The built-in with this name, even if the program hides it.
    pub(super) fn builtin(&mut self, name: Sym, symbols: &Symbols) -> Option<Builtin> {
        let index = &mut self.builtins[name as usize];
        if *index == 0 {
            let found = builtins::lookup(symbols.text(name));
            *index = if found.is_some() { self.found.len() as u32 } else { 1 };
            self.found.extend(found.map(Some));
        }
        self.found.as_slice()[*index as usize]
    }
}
