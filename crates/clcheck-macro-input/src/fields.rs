//! The syntax of a declaration's fields: pairs, lists, braces, capabilities and codes.

use clcheck_program::{Code, names};
use clcheck_text::words;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::Error;
use crate::tokens::{flatten, group, is_punct, string, word};

/// The name and value of a `name: value`, whose value is never empty. `what` is `field`, `variant`
/// or `instance`, and `seen` has the names so far.
pub(crate) fn pair<'t>(
    tokens: &'t [TokenTree],
    what: &str,
    seen: &mut Vec<String>,
) -> Result<(String, &'t [TokenTree]), Error> {
    let key = &tokens[0];
    match (word(key).or_else(|| string(key).filter(|_| what != "field")), &tokens[1..]) {
        (Some(name), _) if seen.contains(&name) => {
            Err(Error::at(key, format!("the {what} `{name}` is given twice")))
        }
        (Some(name), [colon, value @ ..]) if is_punct(colon, ':') && !value.is_empty() => {
            seen.push(name.clone());
            Ok((name, value))
        }
        (Some(name), [next, ..]) if what != "field" || !is_punct(next, '!') => {
            Err(Error::at(next, format!("expected `:` and a value after `{name}`")))
        }
        _ if what == "field" => Err(Error::at(key, "expected a field, as in `source: \"…\"`")),
        _ => Err(Error::at(
            key,
            "expected a name and its fields, as in `single: { options: \"…\" }`",
        )),
    }
}

/// The tokens in the square brackets that are a field's value.
pub(crate) fn list(name: &str, value: &[TokenTree]) -> Result<Vec<TokenTree>, Error> {
    let refusal = || {
        let item = value[0].to_string();
        format!("`{name}` takes a list: `{name}: [{}]`", words::shorten(&item, 40))
    };
    enclosed(value, Delimiter::Bracket, refusal).map(flatten)
}

/// The tokens in the braces that are a value.
pub(crate) fn braces(value: &[TokenTree], example: &str) -> Result<TokenStream, Error> {
    enclosed(value, Delimiter::Brace, || format!("expected braces, as in `{example}`"))
}

fn enclosed(
    value: &[TokenTree],
    by: Delimiter,
    refusal: impl Fn() -> String,
) -> Result<TokenStream, Error> {
    match (group(&value[0], by), value.get(1)) {
        (None, _) => Err(Error::at(&value[0], refusal())),
        (_, Some(extra)) => Err(Error::at(extra, "expected `,` before this")),
        (Some(group), None) => Ok(group.stream()),
    }
}

/// The capabilities of one entry of `requires`.
pub(crate) fn alternatives(tokens: &[TokenTree]) -> Result<Vec<String>, Error> {
    let mut alternatives = Vec::new();
    for alternative in tokens.split(|token| is_punct(token, '|')) {
        let name = match alternative {
            [] => {
                return Err(Error::at(
                    &tokens[tokens.len() - 1],
                    "expected a capability on each side of `|`",
                ));
            }
            [_, extra, ..] => {
                return Err(Error::at(extra, "expected `,` or `|` between capabilities"));
            }
            [name] => name,
        };
        alternatives.push(match (word(name), string(name)) {
            (Some(word), _) => names::check_spelling(&word)
                .map(|()| word)
                .map_err(|message| Error::at(name, message))?,
            (_, Some(text))
                if !text.is_empty()
                    && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') =>
            {
                text
            }
            _ => return Err(Error::at(name, "expected the name of one extension or feature")),
        });
    }
    Ok(alternatives)
}

/// One entry of `allow`.
pub(crate) fn code(tokens: &[TokenTree]) -> Result<Code, Error> {
    // `double-literal`, as findings spell it, is three tokens.
    let name: String =
        tokens.iter().map(|token| string(token).unwrap_or_else(|| token.to_string())).collect();
    Code::parse(&name).map_err(|message| Error::at(&tokens[0], message))
}
