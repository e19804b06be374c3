//! The string expressions that a macro can evaluate.

use std::path::{Path, PathBuf};

use clcheck_text::limits::{NESTING, SOURCE_BYTES};
use clcheck_text::{Place, SourceText, files, words};
use proc_macro2::{TokenStream, TokenTree};

use crate::tokens::{flatten, is_punct, is_word, split_commas, string, word};
use crate::{Error, Host, literal};

/// What a declaration's value depends on, apart from its tokens.
#[derive(Default)]
pub struct Dependencies {
    /// The files, including any that could not be read.
    pub files: Vec<PathBuf>,
    /// The environment variables.
    pub variables: Vec<String>,
}

pub(crate) struct Expression {
    /// The literal, or the name of the macro.
    pub(crate) token: TokenTree,
    kind: ExpressionKind,
}

enum ExpressionKind {
    Literal,
    /// A number, a character or a boolean, which only `concat!` takes.
    Scalar {
        is_negative: bool,
    },
    Concat(Vec<Expression>),
    Include(Box<Expression>),
    Env(String),
}

const EXPECTED: &str = "expected a string literal, `include_str!`, `concat!` or `env!`";

impl Expression {
    /// Reads one expression from the start of `tokens`, which is not empty. Returns the rest too.
    pub(crate) fn parse(tokens: &[TokenTree]) -> Result<(Self, &[TokenTree]), Error> {
        Self::parse_at(tokens, 0, false)
    }

    fn parse_at(
        tokens: &[TokenTree],
        depth: usize,
        in_concat: bool,
    ) -> Result<(Self, &[TokenTree]), Error> {
        let is_path = |token: &&TokenTree| {
            is_punct(token, ':') || is_word(token, "std") || is_word(token, "core")
        };
        let path = tokens.iter().take_while(is_path).count();
        let is_negative = in_concat && tokens.get(path).is_some_and(|token| is_punct(token, '-'));
        let scalar = ExpressionKind::Scalar { is_negative };
        let is_boolean = |token| is_word(token, "true") || is_word(token, "false");
        let (token, kind, rest) = match &tokens[path..] {
            [token @ TokenTree::Literal(_), rest @ ..] => {
                (token, if in_concat { scalar } else { ExpressionKind::Literal }, rest)
            }
            [_, token @ TokenTree::Literal(_), rest @ ..] if is_negative => (token, scalar, rest),
            [token, rest @ ..] if in_concat && is_boolean(token) => (token, scalar, rest),
            [name, bang, TokenTree::Group(arguments), rest @ ..] if is_punct(bang, '!') => {
                (name, Self::call(name, arguments.stream(), depth)?, rest)
            }
            [name @ TokenTree::Ident(_), ..] => {
                let advice = "a macro cannot see the value of a constant or a call. For text made at run time, use `clcheck::Program`";
                return Err(Error::at(name, format!("{EXPECTED}; {advice}")));
            }
            _ => return Err(Error::at(&tokens[0], EXPECTED)),
        };
        Ok((Self { token: token.clone(), kind }, rest))
    }

    fn call(
        name: &TokenTree,
        arguments: TokenStream,
        depth: usize,
    ) -> Result<ExpressionKind, Error> {
        // The compiler's own stack is of unknown size, so this stays well short of the usual limit.
        if depth >= NESTING / 8 {
            return Err(Error::at(
                name,
                format!("macro calls nest deeper than the limit of {}", NESTING / 8),
            ));
        }
        let called = word(name).unwrap_or_default();
        let arguments = flatten(arguments);
        let argument = |tokens| match Self::parse_at(tokens, depth + 1, called == "concat")? {
            (expression, []) => Ok(expression),
            (_, [extra, ..]) => Err(Error::at(extra, "expected `,`")),
        };
        match (called.as_str(), &split_commas(&arguments).collect::<Vec<_>>()[..]) {
            ("concat", parts) => Ok(ExpressionKind::Concat(
                parts.iter().copied().map(argument).collect::<Result<_, _>>()?,
            )),
            ("include_str", [path]) => Ok(ExpressionKind::Include(Box::new(argument(path)?))),
            ("include_str", _) => Err(Error::at(name, "`include_str!` takes one path")),
            ("env", [[variable]] | [[variable], _]) if string(variable).is_some() => {
                Ok(ExpressionKind::Env(string(variable).unwrap_or_default()))
            }
            ("env", _) => {
                Err(Error::at(name, "`env!` takes the name of a variable as a string literal"))
            }
            _ => Err(Error::at(
                name,
                match words::closest(&called, ["include_str", "concat", "env"]) {
                    Some(meant) => {
                        format!("cannot evaluate `{called}!` here; did you mean `{meant}!`?")
                    }
                    None => format!("cannot evaluate `{called}!` here; {EXPECTED}"),
                },
            )),
        }
    }

    pub(crate) fn evaluate(
        &self,
        host: &dyn Host,
        read: &mut Dependencies,
    ) -> Result<SourceText, Error> {
        let place = host.place(&self.token);
        let error = |message: String| Error::at(&self.token, message);
        let mut text = SourceText::default();
        match &self.kind {
            ExpressionKind::Literal => {
                text = literal::string(&place).ok_or_else(|| error(EXPECTED.into()))?
            }
            ExpressionKind::Scalar { .. } if matches!(self.token, TokenTree::Ident(_)) => {
                text.push(place)
            }
            ExpressionKind::Scalar { is_negative } => {
                text.push_for(if *is_negative { "-" } else { "" }, place.clone());
                let value = literal::string(&place).or_else(|| literal::other(&place));
                text.append(
                    &value.ok_or_else(|| error("`concat!` does not take this literal".into()))?,
                );
            }
            ExpressionKind::Concat(parts) => {
                for part in parts {
                    text.append(&part.evaluate(host, read)?);
                    if text.as_str().len() > SOURCE_BYTES {
                        return Err(error(format!(
                            "the program is larger than the limit of {} MiB",
                            SOURCE_BYTES >> 20
                        )));
                    }
                }
            }
            ExpressionKind::Env(name) => {
                read.variables.push(name.clone());
                text.push_for(&host.env(name).map_err(error)?, place);
            }
            ExpressionKind::Include(path) => {
                let resolved =
                    beside(&host.place(&path.token), path.evaluate(host, read)?.as_str());
                read.files.push(resolved.clone());
                let unreadable = |cause| {
                    Error::at(&path.token, format!("cannot read `{}`: {cause}", resolved.display()))
                };
                text.push(Place::whole(&files::read_utf8(&resolved).map_err(unreadable)?));
            }
        }
        Ok(text)
    }
}

/// A path as `include_str!` resolves it: from the folder of the file that it is written in.
fn beside(written: &Place, path: &str) -> PathBuf {
    files::tidy(&Path::new(written.file().path()).parent().unwrap_or(Path::new("")).join(path))
}

/// The file that the arguments of an `include!` name.
///
/// # Errors
/// If they cannot be evaluated.
pub fn included_path(arguments: TokenStream, host: &dyn Host) -> Result<PathBuf, Error> {
    let tokens = flatten(arguments);
    let first = tokens.first().ok_or(Error { token: None, message: EXPECTED.into() })?;
    let path = Expression::parse(&tokens)?.0.evaluate(host, &mut Dependencies::default())?;
    Ok(beside(&host.place(first), path.as_str()))
}
