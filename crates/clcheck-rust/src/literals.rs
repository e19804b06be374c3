//! The string literals of a Rust or C file, as they are written.

use std::sync::Arc;

use clcheck_macro_input::string_literal;
use clcheck_macro_input::tokens::is_punct;
use clcheck_text::{Place, SourceFile, SourceText};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::skim;

/// The value of a literal, which may be a byte string or a C string.
pub(crate) fn value(literal: &Place) -> Option<SourceText> {
    let (prefix, range) = (usize::from(literal.text().starts_with(['b', 'c'])), literal.range());
    string_literal(&Place::new(literal.file(), range.start + prefix..range.end))
}

/// The literals of a Rust file, each with whether it is the first among a macro's arguments, as a
/// format string is. It invalidates the spans of any tokens that this thread holds.
pub fn in_rust(file: &Arc<SourceFile>) -> Vec<(SourceText, bool)> {
    let (mut found, mut follows_bang) = (Vec::new(), false);
    // Each open group's tokens and, for a macro's arguments, how many literals came before them.
    let mut open = vec![(file.text().parse::<TokenStream>().unwrap_or_default().into_iter(), None)];
    while let Some((tokens, before_macro)) = open.last_mut() {
        let token = tokens.next();
        match &token {
            Some(TokenTree::Group(group)) => {
                let is_macro = follows_bang && group.delimiter() != Delimiter::Bracket;
                open.push((group.stream().into_iter(), is_macro.then_some(found.len())));
            }
            Some(TokenTree::Literal(literal)) => {
                let is_first = *before_macro == Some(found.len());
                let text = value(&Place::new(file, literal.span().byte_range()));
                found.extend(text.map(|text| (text, is_first)));
            }
            Some(_) => {}
            None => drop(open.pop()),
        }
        follows_bang = token.is_some_and(|token| is_punct(&token, '!'));
    }
    // The lexer keeps a copy of each file for its spans.
    proc_macro2::extra::invalidate_current_thread_spans();
    found
}

/// The literals of a C file. Adjacent literals are joined, as the compiler joins them.
pub fn in_c(file: &Arc<SourceFile>) -> Vec<SourceText> {
    let mut tokens = skim::tokens(file.text());
    tokens.retain(|token| *token != "\n");
    let literal = |token: &&str| {
        let start = token.as_ptr().addr() - file.text().as_ptr().addr();
        string_literal(&Place::new(file, start..start + token.len()))
    };
    let runs = tokens.split(|token| !token.starts_with('"')).filter(|run| !run.is_empty());
    let join = |run: &[&str]| {
        let mut text = SourceText::default();
        run.iter().filter_map(literal).for_each(|part| text.append(&part));
        text
    };
    runs.map(join).collect()
}
