//! Reads a Rust file, and parses as much of it as the scan needs.

use std::collections::BTreeSet;
use std::sync::Arc;

use clcheck_text::{Place, SourceFile};
use proc_macro2::{Span, TokenStream};
use syn::parse::Parser;

use super::prune::{KernelCall, Pruner, TooDeep};

/// The parts of a file that lead to kernels.
pub(super) enum Syntax {
    /// No part does.
    NoKernels,
    Items(syn::File),
    /// An expression, as `include!` may bring.
    Statements(Vec<syn::Stmt>),
    /// Where and why it cannot be parsed.
    Invalid(Place, String),
}

pub(super) struct ParsedFile {
    pub(super) file: Arc<SourceFile>,
    pub(super) syntax: Syntax,
    pub(super) calls: Vec<KernelCall>,
    /// The aliases that the file gives the macro.
    pub(super) aliases: Vec<String>,
}

impl ParsedFile {
    /// `names` has `cl_kernel` and its known aliases.
    pub(super) fn parse(file: Arc<SourceFile>, names: &BTreeSet<String>) -> Self {
        let mut pruner = Pruner { names, calls: Vec::new(), aliases: Vec::new() };
        let syntax = syntax(file.text(), &mut pruner).unwrap_or_else(|(span, reason)| {
            // The file is reported as a whole.
            pruner.calls.clear();
            Syntax::Invalid(Place::new(&file, span.byte_range()), reason)
        });
        Self { file, syntax, calls: pruner.calls, aliases: pruner.aliases }
    }
}

fn syntax(text: &str, pruner: &mut Pruner<'_>) -> Result<Syntax, (Span, String)> {
    let names = pruner.names.iter().map(String::as_str);
    if !names.chain(["mod", "include", "source"]).any(|sign| text.contains(sign)) {
        return Ok(Syntax::NoKernels);
    }
    let has_shebang = text.starts_with("#!") && !text[2..].trim_start().starts_with('[');
    let lexed: Result<TokenStream, _> =
        if has_shebang { text.replacen("#!", "//", 1).parse() } else { text.parse() };
    let tokens = lexed.map_err(|error| (error.span(), "it is not valid Rust".to_owned()))?;
    let pruned = pruner
        .prune(tokens, 0)
        .map_err(|TooDeep(span)| (span, "its code nests deeper than the limit".to_owned()))?;
    if !pruned.leads_to_kernels {
        return Ok(Syntax::NoKernels);
    }
    let tokens: TokenStream = pruned.tokens.into_iter().collect();
    syn::parse2(tokens.clone()).map(Syntax::Items).or_else(|error| {
        let statements = syn::Block::parse_within.parse2(tokens).map(Syntax::Statements);
        statements.map_err(|_| (error.span(), format!("clcheck cannot parse it as Rust: {error}")))
    })
}
