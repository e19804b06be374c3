//! A preprocessed program's tokens, as the parser and the passes read them.

use crate::lex::{Sym, Symbols, Token, sym};

/// Defines index types that cannot be mixed up.
macro_rules! ids {
    ($($(#[$doc:meta])+ $name:ident,)+) => {$(
        $(#[$doc])+
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);
    )+};
}
pub(crate) use ids;

ids! {
    /// A token of the preprocessed program.
    TokenId,
}

#[derive(Clone, Copy)]
pub(crate) struct Tokens<'a> {
    /// The last token is [`Token::END`].
    pub(crate) list: &'a [Token],
    pub(crate) symbols: &'a Symbols,
}

impl<'a> Tokens<'a> {
    #[inline(always)]
    pub(crate) fn sym(&self, at: TokenId) -> Sym {
        self.list[at.0 as usize].sym
    }

    pub(crate) fn text(&self, at: TokenId) -> &'a str {
        self.symbols.text(self.sym(at))
    }

    pub(crate) fn has_flag(&self, at: TokenId, flag: u8) -> bool {
        self.list[at.0 as usize].flags & flag != 0
    }

    /// The `)` that closes the arguments after a function's name, or else `name` if that is far
    /// away.
    pub(crate) fn end_of_call(&self, name: TokenId) -> TokenId {
        let mut depth = 0;
        for (distance, token) in self.list[name.0 as usize..].iter().enumerate().take(2000) {
            match token.sym {
                sym::L_PAREN => depth += 1,
                sym::R_PAREN if depth == 1 => return TokenId(name.0 + distance as u32),
                sym::R_PAREN if depth > 1 => depth -= 1,
                _ => {}
            }
        }
        name
    }
}
