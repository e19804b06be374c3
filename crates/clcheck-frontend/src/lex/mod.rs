//! From text to preprocessing tokens.

mod buffers;
pub(crate) mod literal;
mod scan;
mod shared;
mod splice;
pub(crate) mod sym;
mod symbols;

pub(crate) use buffers::{Buffer, Buffers, Role};
pub(crate) use scan::{LexError, single_token, token_length, tokenize};
pub(crate) use symbols::Symbols;

/// An interned spelling. A plain integer, since build scripts run this code unoptimised.
pub(crate) type Sym = u32;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Word,
    Number,
    Char,
    Text,
    Punct,
    /// A character, or an unclosed quote, that is no part of C.
    Stray,
    /// In a macro's body: `sym` is the parameter's index.
    Parameter,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub(crate) sym: Sym,
    /// Where it is spelt, as an offset into [`Buffers`].
    pub(crate) at: u32,
    /// The macro expansion that produced it, counted from 1; 0 for none.
    pub(crate) expansion: u32,
    pub(crate) kind: Kind,
    pub(crate) flags: u8,
}

impl Token {
    pub(crate) const END: Self =
        Self { sym: sym::END, at: 0, expansion: 0, kind: Kind::End, flags: 0 };

    /// The token is the first on its line.
    pub(crate) const STARTS_LINE: u8 = 1;
    /// White space precedes the token.
    pub(crate) const SPACED: u8 = 2;
    /// The token named a macro during that macro's own expansion, so it is never expanded.
    pub(crate) const PAINTED: u8 = 4;
    /// In a macro's body: `##` precedes the token.
    pub(crate) const PASTED: u8 = 8;
    /// In a macro's body: `#` precedes the token.
    pub(crate) const QUOTED: u8 = 16;

    /// The token names a built-in that an `#undef` has named too.
    pub(crate) const UNDEFINED: u8 = 32;
    /// A test such as `__has_builtin` has shown that the compiler knows the word.
    pub(crate) const PROVEN: u8 = 64;

    /// Inlined even in an unoptimised build script, where it runs for every skipped token.
    #[inline(always)]
    pub(crate) fn opens_directive(&self) -> bool {
        self.sym == sym::HASH && self.flags & Self::STARTS_LINE != 0
    }
}

/// Whether C reserves a name for the compiler.
pub(crate) fn is_reserved(name: &str) -> bool {
    matches!(name.as_bytes(), [b'_', b'_' | b'A'..=b'Z', ..])
}
