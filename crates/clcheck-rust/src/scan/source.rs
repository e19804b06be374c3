//! Reads a Rust file, and parses as much of it as the scan needs.

use std::collections::BTreeSet;
use std::sync::Arc;

use clcheck_text::{Place, SourceFile};
use proc_macro2::{Span, TokenStream};
use syn::parse::Parser;

use super::outline::{Outliner, Sighting, TooDeep};

/// The parts of a file that lead to kernels.
pub(super) enum Syntax {
    /// There are none.
    Idle,
    Items(syn::File),
    /// An expression, as `include!` may bring.
    Statements(Vec<syn::Stmt>),
    /// Where and why it cannot be parsed.
    Invalid(Place, String),
}

pub(super) struct Source {
    pub(super) file: Arc<SourceFile>,
    pub(super) syntax: Syntax,
    pub(super) sightings: Vec<Sighting>,
    /// The further names that it gives the macro.
    pub(super) renames: Vec<String>,
}

impl Source {
    /// `names` are those that the macro goes by.
    pub(super) fn parse(file: Arc<SourceFile>, names: &BTreeSet<String>) -> Self {
        let mut outliner = Outliner { names, sightings: Vec::new(), renames: Vec::new() };
        let syntax = syntax(file.text(), &mut outliner).unwrap_or_else(|(span, reason)| {
            // The file is reported as a whole.
            outliner.sightings.clear();
            Syntax::Invalid(Place::new(&file, span.byte_range()), reason)
        });
        Self { file, syntax, sightings: outliner.sightings, renames: outliner.renames }
    }
}

fn syntax(text: &str, outliner: &mut Outliner<'_>) -> Result<Syntax, (Span, String)> {
    let names = outliner.names.iter().map(String::as_str);
    if !names.chain(["mod", "include", "source"]).any(|sign| text.contains(sign)) {
        return Ok(Syntax::Idle);
    }
    let has_shebang = text.starts_with("#!") && !text[2..].trim_start().starts_with('[');
    let lexed: Result<TokenStream, _> =
        if has_shebang { text.replacen("#!", "//", 1).parse() } else { text.parse() };
    let tokens = lexed.map_err(|error| (error.span(), "it is not valid Rust".to_owned()))?;
    let outline = outliner
        .outline(tokens, 0)
        .map_err(|TooDeep(span)| (span, "its code nests deeper than the limit".to_owned()))?;
    if !outline.matters {
        return Ok(Syntax::Idle);
    }
    let tokens: TokenStream = outline.tokens.into_iter().collect();
    syn::parse2(tokens.clone()).map(Syntax::Items).or_else(|error| {
        let statements = syn::Block::parse_within.parse2(tokens).map(Syntax::Statements);
        statements.map_err(|_| (error.span(), format!("clcheck cannot parse it as Rust: {error}")))
    })
}
