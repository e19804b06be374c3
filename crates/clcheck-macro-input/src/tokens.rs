//! Small helpers for token trees.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

/// The tokens of a stream, without the invisible groups that `macro_rules!` puts around fragments.
pub fn flatten(stream: TokenStream) -> Vec<TokenTree> {
    let mut tokens = Vec::new();
    let mut open = vec![stream.into_iter()];
    while let Some(stream) = open.last_mut() {
        match stream.next() {
            Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::None => {
                open.push(group.stream().into_iter())
            }
            Some(token) => tokens.push(token),
            None => drop(open.pop()),
        }
    }
    tokens
}

/// Whether a token is this punctuation.
pub fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

/// Whether a token is this word.
pub fn is_word(token: &TokenTree, wanted: &str) -> bool {
    matches!(token, TokenTree::Ident(word) if word == wanted)
}

/// A token as a word, without `r#`.
pub fn word(token: &TokenTree) -> Option<String> {
    let TokenTree::Ident(word) = token else { return None };
    Some(word.to_string().trim_start_matches("r#").to_owned())
}

/// A token as a group with this delimiter.
pub fn group(token: &TokenTree, delimiter: Delimiter) -> Option<&Group> {
    match token {
        TokenTree::Group(group) if group.delimiter() == delimiter => Some(group),
        _ => None,
    }
}

/// The comma-separated parts of a list. A trailing comma adds none.
pub fn split_commas(tokens: &[TokenTree]) -> impl Iterator<Item = &[TokenTree]> {
    tokens.split(|token| is_punct(token, ',')).filter(|part| !part.is_empty())
}

/// The value of a string literal.
pub fn string(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else { return None };
    let file = clcheck_text::SourceFile::in_memory("literal", literal.to_string());
    Some(crate::literal::string(&clcheck_text::Place::whole(&file))?.as_str().to_owned())
}
