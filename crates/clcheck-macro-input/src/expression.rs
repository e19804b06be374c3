//! The string expressions that a macro can evaluate.

use std::path::{Path, PathBuf};

use clcheck_text::limits::{NESTING, SOURCE_BYTES};
use clcheck_text::{SourceText, files, words};
use proc_macro2::{TokenStream, TokenTree};

use crate::tokens::{flatten, is_punct, is_word, split_commas, string, word};
use crate::{Error, Host, literal};

const EXPECTED: &str = "expected a string literal, `include_str!`, `concat!` or `env!`";

/// What a declaration's value depends on, apart from its tokens.
#[derive(Default)]
pub struct Dependencies {
    /// The files, including any that could not be read.
    pub files: Vec<PathBuf>,
    /// The environment variables.
    pub variables: Vec<String>,
}

pub(crate) struct Evaluator<'a> {
    pub(crate) host: &'a dyn Host,
    pub(crate) read: Dependencies,
}

/// An expression without a leading `std::` or `core::`.
fn without_path(tokens: &[TokenTree]) -> &[TokenTree] {
    let is_path = |token: &&TokenTree| {
        is_punct(token, ':') || is_word(token, "std") || is_word(token, "core")
    };
    &tokens[tokens.iter().take_while(is_path).count()..]
}

/// The literal or the macro's name, at which errors about an expression point.
pub(crate) fn head(tokens: &[TokenTree]) -> &TokenTree {
    without_path(tokens).first().unwrap_or(&tokens[0])
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(host: &'a dyn Host) -> Self {
        Self { host, read: Dependencies::default() }
    }

    /// The value of a field's expression. `tokens` is not empty.
    pub(crate) fn value(&mut self, tokens: &[TokenTree]) -> Result<SourceText, Error> {
        self.expression(tokens, 0, false)
    }

    fn expression(
        &mut self,
        tokens: &[TokenTree],
        depth: usize,
        in_concat: bool,
    ) -> Result<SourceText, Error> {
        let is_boolean = |token| is_word(token, "true") || is_word(token, "false");
        let (value, rest) = match without_path(tokens) {
            [token @ TokenTree::Literal(_), rest @ ..] if !in_concat => {
                let value = literal::string(&self.host.place(token));
                (value.ok_or_else(|| Error::at(token, EXPECTED))?, rest)
            }
            [token, rest @ ..]
                if in_concat && (matches!(token, TokenTree::Literal(_)) || is_boolean(token)) =>
            {
                (self.scalar("", token)?, rest)
            }
            [minus, token @ TokenTree::Literal(_), rest @ ..]
                if in_concat && is_punct(minus, '-') =>
            {
                (self.scalar("-", token)?, rest)
            }
            [name, bang, TokenTree::Group(arguments), rest @ ..] if is_punct(bang, '!') => {
                (self.call(name, arguments.stream(), depth + 1)?, rest)
            }
            [name @ TokenTree::Ident(_), ..] => {
                let advice = "a macro cannot see the value of a constant or a call. For text made at run time, use `clcheck::Program`";
                return Err(Error::at(name, format!("{EXPECTED}; {advice}")));
            }
            _ => return Err(Error::at(&tokens[0], EXPECTED)),
        };
        let expected = if depth == 0 { "expected `,` before this" } else { "expected `,`" };
        rest.first().map_or(Ok(value), |extra| Err(Error::at(extra, expected)))
    }

    /// What `concat!` makes of a literal or a boolean.
    fn scalar(&self, sign: &str, token: &TokenTree) -> Result<SourceText, Error> {
        let (place, mut text) = (self.host.place(token), SourceText::default());
        text.push_for(sign, place.clone());
        if let TokenTree::Ident(_) = token {
            text.push(place);
        } else {
            let value = literal::string(&place).or_else(|| literal::other(&place));
            let refusal = || Error::at(token, "`concat!` does not take this literal");
            text.append(&value.ok_or_else(refusal)?);
        }
        Ok(text)
    }

    fn call(
        &mut self,
        name: &TokenTree,
        arguments: TokenStream,
        depth: usize,
    ) -> Result<SourceText, Error> {
        let error = |message: String| Error::at(name, message);
        // The compiler's own stack is of unknown size, so this stays well short of the usual limit.
        if depth > NESTING / 8 {
            return Err(error(format!(
                "macro calls nest deeper than the limit of {}",
                NESTING / 8
            )));
        }
        let (called, arguments) = (word(name).unwrap_or_default(), flatten(arguments));
        let mut text = SourceText::default();
        match (called.as_str(), &split_commas(&arguments).collect::<Vec<_>>()[..]) {
            ("concat", parts) => {
                for part in parts {
                    text.append(&self.expression(part, depth, true)?);
                    if text.len() > SOURCE_BYTES {
                        let limit = SOURCE_BYTES >> 20;
                        let message =
                            format!("the program is larger than the limit of {limit} MiB");
                        return Err(error(message));
                    }
                }
            }
            ("include_str", [argument]) => {
                let path = self.path(argument, depth)?;
                self.read.files.push(path.clone());
                let unreadable = |cause| {
                    Error::at(head(argument), format!("cannot read `{}`: {cause}", path.display()))
                };
                text = SourceText::of_file(&files::read_utf8(&path).map_err(unreadable)?);
            }
            ("include_str", _) => return Err(Error::at(name, "`include_str!` takes one path")),
            ("env", [[variable]] | [[variable], _]) if string(variable).is_some() => {
                let variable = string(variable).unwrap_or_default();
                self.read.variables.push(variable.clone());
                text.push_for(&self.host.env(&variable).map_err(error)?, self.host.place(name));
            }
            ("env", _) => {
                let message = "`env!` takes the name of a variable as a string literal";
                return Err(Error::at(name, message));
            }
            _ => {
                let meant = words::closest(&called, ["include_str", "concat", "env"]);
                let advice =
                    meant.map_or(EXPECTED.into(), |meant| format!("did you mean `{meant}!`?"));
                return Err(error(format!("cannot evaluate `{called}!` here; {advice}")));
            }
        }
        Ok(text)
    }

    /// A path as `include_str!` resolves it: from the folder of the file that has the call.
    fn path(&mut self, tokens: &[TokenTree], depth: usize) -> Result<PathBuf, Error> {
        let (path, place) = (self.expression(tokens, depth, false)?, self.host.place(head(tokens)));
        let folder = Path::new(place.file().path()).parent().unwrap_or(Path::new(""));
        Ok(files::tidy(&folder.join(path.as_str())))
    }
}

/// The file that the arguments of an `include!` name.
///
/// # Errors
/// If they cannot be evaluated.
pub fn included_path(arguments: TokenStream, host: &dyn Host) -> Result<PathBuf, Error> {
    let tokens = flatten(arguments);
    let first =
        split_commas(&tokens).next().ok_or(Error { token: None, message: EXPECTED.into() })?;
    Evaluator::new(host).path(first, 0)
}
