//! The grammar of `cl_kernel!`, and the assembly of its source.
//!
//! The macro and the build helper both go through [`evaluate`], so they cannot disagree on what a
//! declaration means. Its interface is internal: depend on `clcheck` instead.

mod assemble;
mod expression;
mod fields;
mod literal;
pub mod tokens;

use std::path::PathBuf;

use clcheck_program::Code;
use clcheck_text::Place;
use proc_macro2::{Span, TokenStream, TokenTree};

pub use assemble::{Kernel, evaluate};
pub use expression::included_path;
pub use literal::{other as concatenated_literal, string as string_literal};

/// What differs between expanding the macro and scanning a file.
pub trait Host {
    /// Where a token is written. For a literal, the text there is its spelling.
    fn place(&self, token: &TokenTree) -> Place;

    /// The value of `env!(name)`, or why there is none.
    ///
    /// # Errors
    /// If the variable is not set, or the host cannot see it.
    fn env(&self, name: &str) -> Result<String, String>;

    /// The folder of the package's manifest.
    fn package_folder(&self) -> PathBuf;
}

/// A mistake in a declaration.
#[derive(Clone, Debug)]
pub struct Error {
    /// The token at fault; `None` for the declaration as a whole.
    pub token: Option<TokenTree>,
    /// The cause, and what to do.
    pub message: String,
}

impl Error {
    fn at(token: &TokenTree, message: impl Into<String>) -> Self {
        Self { token: Some(token.clone()), message: message.into() }
    }

    /// Where the compiler should point.
    pub fn span(&self) -> Span {
        self.token.as_ref().map_or_else(Span::call_site, TokenTree::span)
    }
}

/// The `name` and the `allow` of a declaration, even if the rest of it cannot be evaluated.
pub fn salvage(body: TokenStream, host: &dyn Host) -> (Option<String>, Vec<Code>) {
    let fields = fields::Fields::parse(body, true, &mut Vec::new());
    let name = fields.name.and_then(|name| name.evaluate(host, &mut Vec::new()).ok());
    (name.map(|name| name.as_str().to_owned()), fields.allow)
}
