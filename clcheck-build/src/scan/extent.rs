//! How far an item, a statement or an expression reaches, and what it is called.

use clcheck_macro_input::tokens::{group, is_punct, is_word, word};
use proc_macro2::{Delimiter, TokenTree};

/// The tokens after any `pub` or `pub(…)`.
pub(super) fn without_visibility(tokens: &[TokenTree]) -> &[TokenTree] {
    match tokens {
        [first, scope, rest @ ..]
            if is_word(first, "pub") && group(scope, Delimiter::Parenthesis).is_some() =>
        {
            rest
        }
        [first, rest @ ..] if is_word(first, "pub") => rest,
        _ => tokens,
    }
}

fn leading_words(tokens: &[TokenTree]) -> Vec<String> {
    let words =
        without_visibility(tokens).iter().filter(|token| !matches!(token, TokenTree::Literal(_)));
    words.map_while(word).take(6).collect()
}

/// How many tokens belong to what `tokens` starts with, and so to the attributes before it.
pub(super) fn length(tokens: &[TokenTree]) -> usize {
    let words = leading_words(tokens);
    let has = |keywords: &[&str]| words.iter().any(|word| keywords.contains(&word.as_str()));
    let is_item = has(&["fn", "impl", "mod", "trait", "struct", "enum", "macro_rules"]);
    let is_binding = !is_item
        && words.len() > 1
        && matches!(words[0].as_str(), "const" | "static" | "let" | "use" | "type");
    let is_binding = is_binding || matches!(words.first().map(String::as_str), Some("let" | "use"));
    let ends = |(index, token): (usize, &TokenTree)| match token {
        TokenTree::Punct(punct) => {
            punct.as_char() == ';' || (punct.as_char() == ',' && !is_item && !is_binding)
        }
        TokenTree::Group(body) if body.delimiter() == Delimiter::Brace && !is_binding => {
            tokens.get(index + 1).is_none_or(|next| {
                !is_word(next, "else") && !".?=,>|".chars().any(|c| is_punct(next, c))
            })
        }
        _ => false,
    };
    tokens.iter().enumerate().position(ends).map_or(tokens.len(), |last| last + 1)
}

/// The name that a `const`, `static`, `let`, `fn` or `macro_rules!` introduces.
pub(super) fn binding(tokens: &[TokenTree]) -> Option<String> {
    let words = leading_words(tokens);
    let words: Vec<&str> =
        words.iter().map(String::as_str).filter(|word| !matches!(*word, "mut" | "ref")).collect();
    match words[..] {
        _ if words.contains(&"fn") => {
            words.iter().skip_while(|word| **word != "fn").nth(1).map(|name| (*name).to_owned())
        }
        ["const" | "static" | "let", name, ..] if name != "_" => Some(name.to_owned()),
        ["macro_rules"] => tokens.get(2).and_then(word),
        _ => None,
    }
}
