//! The fields of a declaration, before anything is read from disk.

use clcheck_program::{Code, names};
use clcheck_text::words;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::Error;
use crate::expression::Expression;
use crate::tokens::{flatten, group, is_punct, split_commas, string, word};

const OUTER_FIELDS: [&str; 11] = [
    "source",
    "requires",
    "std",
    "options",
    "name",
    "include_dirs",
    "variants",
    "instances",
    "sample_prelude",
    "sample_options",
    "allow",
];
const INNER_FIELDS: [&str; 3] = ["requires", "std", "options"];

/// An entry of `requires`: its alternatives, and its first and last tokens.
pub(crate) struct RequiresEntry {
    pub(crate) alternatives: Vec<String>,
    pub(crate) ends: (TokenTree, TokenTree),
}

/// A variant or an instance.
pub(crate) struct Case {
    pub(crate) name: String,
    pub(crate) body: TokenTree,
    pub(crate) fields: Fields,
}

#[derive(Default)]
pub(crate) struct Fields {
    pub(crate) source: Option<Expression>,
    pub(crate) std: Option<Expression>,
    pub(crate) options: Option<Expression>,
    pub(crate) name: Option<Expression>,
    pub(crate) sample_prelude: Option<Expression>,
    pub(crate) sample_options: Option<Expression>,
    pub(crate) include_dirs: Vec<Expression>,
    pub(crate) requires: Vec<RequiresEntry>,
    pub(crate) requires_list: Option<TokenTree>,
    pub(crate) variants: Vec<Case>,
    pub(crate) instances: Vec<Case>,
    pub(crate) allow: Vec<Code>,
}

impl Fields {
    /// Reads all that it can, and adds each mistake to `errors`.
    pub(crate) fn parse(body: TokenStream, is_outer: bool, errors: &mut Vec<Error>) -> Self {
        let mut fields = Self::default();
        let known: &[&str] = if is_outer { &OUTER_FIELDS } else { &INNER_FIELDS };
        for_each_pair(body, "field", errors, |key, name, value, errors| {
            if known.contains(&name) {
                fields.set(name, value, errors)
            } else if OUTER_FIELDS.contains(&name) {
                Err(Error::at(
                    key,
                    format!(
                        "`{name}` belongs to the whole declaration; a variant or an instance has `requires`, `std` and `options`"
                    ),
                ))
            } else {
                Err(Error::at(
                    key,
                    format!("unknown field `{name}`; {}", words::suggest(name, known)),
                ))
            }
        });
        fields
    }

    fn set(
        &mut self,
        name: &str,
        value: &[TokenTree],
        errors: &mut Vec<Error>,
    ) -> Result<(), Error> {
        let slot = match name {
            "source" => &mut self.source,
            "std" => &mut self.std,
            "options" => &mut self.options,
            "name" => &mut self.name,
            "sample_prelude" => &mut self.sample_prelude,
            "sample_options" => &mut self.sample_options,
            "variants" => {
                return cases(value, "variant", errors).map(|cases| self.variants = cases);
            }
            "instances" => {
                return cases(value, "instance", errors).map(|cases| self.instances = cases);
            }
            _ => return self.set_list(name, value, errors),
        };
        *slot = Some(expression(value)?);
        Ok(())
    }

    fn set_list(
        &mut self,
        name: &str,
        value: &[TokenTree],
        errors: &mut Vec<Error>,
    ) -> Result<(), Error> {
        let list = group(&value[0], Delimiter::Bracket);
        let list = list.ok_or_else(|| {
            Error::at(
                &value[0],
                format!(
                    "`{name}` takes a list: `{name}: [{}]`",
                    words::shorten(&value[0].to_string(), 40)
                ),
            )
        })?;
        nothing_after(&value[1..])?;
        if name == "requires" {
            self.requires_list = Some(value[0].clone());
        }
        for item in split_commas(&flatten(list.stream())) {
            let added = match name {
                "requires" => entry(item).map(|entry| self.requires.push(entry)),
                "allow" => code(item).map(|code| self.allow.push(code)),
                _ => expression(item).map(|folder| self.include_dirs.push(folder)),
            };
            errors.extend(added.err());
        }
        Ok(())
    }
}

/// Calls `visit` with each `key: value` of a comma-separated list. The value is never empty.
fn for_each_pair(
    body: TokenStream,
    what: &str,
    errors: &mut Vec<Error>,
    mut visit: impl FnMut(&TokenTree, &str, &[TokenTree], &mut Vec<Error>) -> Result<(), Error>,
) {
    let mut seen = Vec::new();
    for pair in split_commas(&flatten(body)) {
        let key = &pair[0];
        let name = word(key).or_else(|| string(key).filter(|_| what != "field"));
        let outcome = match (name, &pair[1..]) {
            (Some(name), _) if seen.contains(&name) => {
                Err(Error::at(key, format!("the {what} `{name}` is given twice")))
            }
            (Some(name), [colon, value @ ..]) if is_punct(colon, ':') && !value.is_empty() => {
                seen.push(name.clone());
                visit(key, &name, value, errors)
            }
            (Some(name), [next, ..]) if what != "field" || !is_punct(next, '!') => {
                Err(Error::at(next, format!("expected `:` and a value after `{name}`")))
            }
            _ if what == "field" => Err(Error::at(key, "expected a field, as in `source: \"…\"`")),
            _ => Err(Error::at(
                key,
                "expected a name and its fields, as in `single: { options: \"…\" }`",
            )),
        };
        errors.extend(outcome.err());
    }
}

fn nothing_after(rest: &[TokenTree]) -> Result<(), Error> {
    rest.first().map_or(Ok(()), |extra| Err(Error::at(extra, "expected `,` before this")))
}

fn expression(tokens: &[TokenTree]) -> Result<Expression, Error> {
    let (expression, rest) = Expression::parse(tokens)?;
    nothing_after(rest).map(|()| expression)
}

fn cases(value: &[TokenTree], what: &str, errors: &mut Vec<Error>) -> Result<Vec<Case>, Error> {
    let braces = |tokens: &[TokenTree], example: &str| {
        let braces = group(&tokens[0], Delimiter::Brace)
            .ok_or_else(|| Error::at(&tokens[0], format!("expected braces, as in `{example}`")))?;
        nothing_after(&tokens[1..]).map(|()| braces.stream())
    };
    let list = braces(value, "{ single: { options: \"…\" } }")?;
    if list.is_empty() {
        return Err(Error::at(&value[0], format!("expected at least one {what}")));
    }
    let mut cases = Vec::new();
    for_each_pair(list, what, errors, |_, name, body, errors| {
        let fields = Fields::parse(braces(body, "{ options: \"…\" }")?, false, errors);
        cases.push(Case { name: name.to_owned(), body: body[0].clone(), fields });
        Ok(())
    });
    Ok(cases)
}

fn entry(tokens: &[TokenTree]) -> Result<RequiresEntry, Error> {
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
    Ok(RequiresEntry { alternatives, ends: (tokens[0].clone(), tokens[tokens.len() - 1].clone()) })
}

fn code(tokens: &[TokenTree]) -> Result<Code, Error> {
    // `double-literal`, as findings spell it, is three tokens.
    let name: String =
        tokens.iter().map(|token| string(token).unwrap_or_else(|| token.to_string())).collect();
    Code::parse(&name).map_err(|message| Error::at(&tokens[0], message))
}
