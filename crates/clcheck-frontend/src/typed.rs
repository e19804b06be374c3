//! A program's typed tree with its tokens, for a tool that writes the program out again.

use clcheck_text::Site;

use crate::locator::Locator;
use crate::tree::{TokenId, Tree};
use crate::types::Type;

/// A program as one target reads it.
pub struct Typed<'a> {
    /// Its declarations, statements and expressions.
    pub tree: &'a Tree,
    /// Whether a pointer with no address space is generic.
    pub has_generic: bool,
    /// Whether its language is OpenCL C 2.0 or later.
    pub is_modern: bool,
    pub(crate) locator: Locator<'a>,
}

impl<'a> Typed<'a> {
    /// The number of tokens after preprocessing. The last one only marks the end.
    pub fn token_count(&self) -> u32 {
        self.locator.text.tokens.len() as u32
    }

    /// A token's spelling; empty past the end.
    pub fn text(&self, at: TokenId) -> &'a str {
        if at.0 + 1 < self.token_count() { self.locator.tokens().text(at) } else { "" }
    }

    /// Where a token is written.
    pub fn site(&self, at: TokenId) -> Site {
        self.locator.site(at)
    }

    /// A type's name, as messages give it.
    pub fn spelling(&self, ty: Type) -> String {
        self.tree.types.spelling(ty, self.locator.tokens().symbols)
    }

    /// The target's macros on which the tokens depend, with their values.
    pub fn macros(&self) -> &'a [(String, Option<i64>)] {
        &self.locator.text.reads
    }

    /// The extensions that any pragma enables.
    pub fn enabled_extensions(&self) -> impl Iterator<Item = &'a str> {
        self.locator.text.pragmas.iter().filter(|own| own.enable).map(|own| own.name.as_str())
    }

    /// The pragmas that change a layout or a result, each with the token that it precedes.
    pub fn pragmas(&self) -> &'a [(TokenId, String)] {
        &self.locator.text.kept_pragmas
    }
}
