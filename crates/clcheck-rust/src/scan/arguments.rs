//! Looks for kernels in the arguments of other macros, whose grammar only they know.

use clcheck_macro_input::tokens::{flatten, group, is_punct, is_word};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Attribute, Block, Expr, Token};

use super::predicate::{CfgAttributes, Predicate};
use super::prune::QUOTING;
use super::walk::Walker;

const UNDER_FOREIGN_CFG: &str =
    "it is in another macro's arguments, next to a `cfg` that may or may not apply to it";

/// The code of one branch, and its condition. The last branch may have none.
type Branch = (Option<Predicate>, TokenStream);

impl Walker<'_> {
    pub(super) fn call(&mut self, name: &syn::Ident, arguments: TokenStream) {
        if self.visit_call(name) {
            return;
        }
        let branches = match name.to_string().as_str() {
            "include" => return self.include(name, arguments),
            quoting if QUOTING.contains(&quoting) => return,
            "cfg_if" => cfg_if.parse2(arguments.clone()).ok(),
            "cfg_select" => cfg_select.parse2(arguments.clone()).ok(),
            _ => None,
        };
        match branches {
            Some(branches) => self.scoped(|walker| walker.branches(branches)),
            None => self.arguments(arguments),
        }
    }

    fn branches(&mut self, branches: Vec<Branch>) {
        for (condition, code) in branches {
            self.scoped(|walker| {
                walker.scope.conditions.extend(condition.clone());
                walker.arguments(code);
            });
            self.scope.conditions.extend(condition.map(Predicate::not));
        }
    }

    /// Reads arguments as statements or as expressions, or failing that as mere tokens.
    fn arguments(&mut self, arguments: TokenStream) {
        let mut tokens = flatten(arguments);
        // Without its `ref`, the `static ref` of lazy_static is Rust.
        tokens.dedup_by(|next, first| is_word(first, "static") && is_word(next, "ref"));
        let stream: TokenStream = tokens.iter().cloned().collect();
        if let Ok(statements) = Block::parse_within.parse2(stream.clone()) {
            statements.iter().for_each(|statement| self.visit_stmt(statement));
        } else if let Ok(list) = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(stream) {
            list.iter().for_each(|expression| self.visit_expr(expression));
        } else {
            self.scoped(|walker| walker.tokens(&tokens));
        }
    }

    fn tokens(&mut self, tokens: &[TokenTree]) {
        for (index, token) in tokens.iter().enumerate() {
            let TokenTree::Group(inner) = token else { continue };
            match &tokens[..index] {
                [.., hash] if is_punct(hash, '#') && is_cfg(token) => {
                    self.scope.doubt.get_or_insert(UNDER_FOREIGN_CFG);
                }
                [.., TokenTree::Ident(name), bang] if is_punct(bang, '!') => {
                    self.call(name, inner.stream());
                }
                _ => self.arguments(inner.stream()),
            }
        }
    }
}

fn is_cfg(attribute: &TokenTree) -> bool {
    let name =
        group(attribute, Delimiter::Bracket).and_then(|inner| inner.stream().into_iter().next());
    name.is_some_and(|name| is_word(&name, "cfg") || is_word(&name, "cfg_attr"))
}

fn braced(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    let code;
    syn::braced!(code in input);
    code.parse()
}

/// `if #[cfg(a)] { … } else if #[cfg(b)] { … } else { … }`
fn cfg_if(input: ParseStream<'_>) -> syn::Result<Vec<Branch>> {
    let mut branches = Vec::new();
    while !input.is_empty() {
        input.parse::<Option<Token![else]>>()?;
        input.parse::<Option<Token![if]>>()?;
        let mut attributes = CfgAttributes::default();
        Attribute::parse_outer(input)?.iter().for_each(|attribute| attributes.add(attribute));
        branches.push((attributes.conditions.pop(), braced(input)?));
    }
    Ok(branches)
}

/// `a => { … } b => …, _ => …`
fn cfg_select(input: ParseStream<'_>) -> syn::Result<Vec<Branch>> {
    let mut branches = Vec::new();
    while !input.is_empty() {
        let mut predicate: Vec<TokenTree> = Vec::new();
        while input.parse::<Option<Token![=>]>>()?.is_none() {
            predicate.push(input.parse()?);
        }
        let code = if input.peek(syn::token::Brace) { braced(input)? } else { expression(input)? };
        input.parse::<Option<Token![,]>>()?;
        let is_last = matches!(&predicate[..], [only] if is_word(only, "_"));
        branches.push(((!is_last).then(|| Predicate::parse(&predicate)), code));
    }
    Ok(branches)
}

/// The tokens of the next expression.
fn expression(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    let end = input.fork();
    end.parse::<Expr>()?;
    let mut tokens: Vec<TokenTree> = Vec::new();
    while input.cursor() < end.cursor() {
        tokens.push(input.parse()?);
    }
    Ok(tokens.into_iter().collect())
}
