//! Errors, each with its token.

use proc_macro2::{Span, TokenTree};

/// A mistake in a declaration.
#[derive(Clone, Debug)]
pub struct Error {
    /// The token at fault; `None` for the declaration as a whole.
    pub token: Option<TokenTree>,
    /// The cause, and what to do.
    pub message: String,
}

impl Error {
    pub(crate) fn at(token: &TokenTree, message: impl Into<String>) -> Self {
        Self { token: Some(token.clone()), message: message.into() }
    }

    /// Where the compiler should point.
    pub fn span(&self) -> Span {
        self.token.as_ref().map_or_else(Span::call_site, TokenTree::span)
    }
}
