//! The conditions that attributes put on code.

use std::fmt;

use clcheck_macro_input::tokens::{flatten, is_punct, is_word, split_commas, string, word};
use clcheck_text::limits::NESTING;
use proc_macro2::TokenTree;

/// The condition in a `cfg(…)`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Predicate {
    /// `name` or `name = "value"`.
    Option(String, Option<String>),
    All(Vec<Predicate>),
    Any(Vec<Predicate>),
    Not(Box<Predicate>),
    /// A form that this release does not know.
    Unknown,
}

impl Predicate {
    pub(super) fn parse(tokens: &[TokenTree]) -> Self {
        Self::parse_at(tokens, 0)
    }

    fn parse_at(tokens: &[TokenTree], depth: usize) -> Self {
        let Some(name) = tokens.first().and_then(word).filter(|_| depth < NESTING) else {
            return Self::Unknown;
        };
        match &tokens[1..] {
            [] => Self::Option(name, None),
            [equals, value] if is_punct(equals, '=') => {
                string(value).map_or(Self::Unknown, |value| Self::Option(name, Some(value)))
            }
            [TokenTree::Group(operands)] => {
                let mut operands: Vec<_> = split_commas(&flatten(operands.stream()))
                    .map(|operand| Self::parse_at(operand, depth + 1))
                    .collect();
                match name.as_str() {
                    "all" => Self::All(operands),
                    "any" => Self::Any(operands),
                    "not" if operands.len() == 1 => operands.remove(0).not(),
                    _ => Self::Unknown,
                }
            }
            _ => Self::Unknown,
        }
    }

    pub(super) fn test() -> Self {
        Self::Option("test".into(), None)
    }

    pub(super) fn feature(name: &str) -> Self {
        Self::Option("feature".into(), Some(name.into()))
    }

    pub(super) fn not(self) -> Self {
        Self::Not(Box::new(self))
    }

    /// All of these, written as briefly as may be.
    pub(super) fn all(mut operands: Vec<Self>) -> Self {
        if operands.len() == 1 { operands.remove(0) } else { Self::All(operands) }
    }

    /// Every name that the predicate tests, with its value.
    pub(super) fn options(&self) -> Vec<(&str, Option<&str>)> {
        match self {
            Self::Option(name, value) => vec![(name, value.as_deref())],
            Self::All(operands) | Self::Any(operands) => {
                operands.iter().flat_map(Self::options).collect()
            }
            Self::Not(operand) => operand.options(),
            Self::Unknown => Vec::new(),
        }
    }
}

impl fmt::Display for Predicate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let list =
            |operands: &[Self]| operands.iter().map(Self::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Self::Option(name, None) => f.write_str(name),
            Self::Option(name, Some(value)) => write!(f, "{name} = {value:?}"),
            Self::All(operands) => write!(f, "all({})", list(operands)),
            Self::Any(operands) => write!(f, "any({})", list(operands)),
            Self::Not(operand) => write!(f, "not({operand})"),
            Self::Unknown => f.write_str("…"),
        }
    }
}

/// The conditions and module paths that an item's attributes give.
#[derive(Default)]
pub(super) struct CfgAttributes {
    /// The code exists if all of these hold.
    pub(super) conditions: Vec<Predicate>,
    /// Each `path`, with the conditions of the `cfg_attr`s around it.
    pub(super) paths: Vec<(Vec<Predicate>, String)>,
}

impl CfgAttributes {
    pub(super) fn add(&mut self, attribute: &syn::Attribute) {
        // `#[tokio::test]` and its like make a test too.
        let Some(last) = attribute.path().segments.last() else { return };
        match &attribute.meta {
            _ if last.ident == "test" || last.ident == "bench" => {
                self.conditions.push(Predicate::test());
            }
            syn::Meta::List(list) if last.ident == "cfg" || last.ident == "cfg_attr" => {
                self.add_list(&last.ident.to_string(), &flatten(list.tokens.clone()), &[]);
            }
            syn::Meta::NameValue(pair) if last.ident == "path" => {
                if let syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(path), .. }) = &pair.value {
                    self.paths.push((Vec::new(), path.value()));
                }
            }
            _ => {}
        }
    }

    /// `name(arguments)`, which applies if all of `when` hold.
    fn add_list(&mut self, name: &str, arguments: &[TokenTree], when: &[Predicate]) {
        let mut parts = split_commas(arguments);
        let mut predicate = || Predicate::parse(parts.next().unwrap_or_default());
        match name {
            "cfg" => self.require(predicate(), when),
            "cfg_attr" if when.len() < NESTING => {
                let when = [when, &[predicate()]].concat();
                parts.for_each(|part| self.add_tokens(part, &when));
            }
            _ => {}
        }
    }

    fn add_tokens(&mut self, attribute: &[TokenTree], when: &[Predicate]) {
        match attribute {
            [name] if is_word(name, "test") => self.require(Predicate::test(), when),
            [name, _, value] if is_word(name, "path") => {
                self.paths.extend(string(value).map(|path| (when.to_vec(), path)));
            }
            [TokenTree::Ident(name), TokenTree::Group(arguments)] => {
                self.add_list(&name.to_string(), &flatten(arguments.stream()), when);
            }
            _ => {}
        }
    }

    fn require(&mut self, predicate: Predicate, when: &[Predicate]) {
        self.conditions.push(match when {
            [] => predicate,
            _ => Predicate::Any(vec![Predicate::all(when.to_vec()).not(), predicate]),
        });
    }
}
