//! Cuts a file's tokens down to what leads to kernels, before syn parses them.
//!
//! Build scripts run unoptimised, and most of a file is bodies that hold no kernel.

use std::collections::BTreeSet;

use clcheck_macro_input::tokens::{is_punct, is_word, word};
use clcheck_text::limits::NESTING;
use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};

pub(super) const MACRO: &str = "cl_kernel";
/// Macros whose arguments are tokens, not code.
pub(super) const QUOTING: [&str; 4] = ["quote", "quote_spanned", "parse_quote", "stringify"];
/// syn descends once for a token such as `!` or `&`, and several times for a bracket.
const STEPS_PER_BRACKET: usize = 8;
/// How far syn may descend on the stack that the scan has.
const MOST_STEPS: usize = 2 * NESTING;

/// A macro call that declares a kernel, or looks as if it did.
#[derive(Clone)]
pub(super) struct KernelCall {
    pub(super) name: Ident,
    pub(super) bang: Span,
    pub(super) body: Group,
    /// Whether the name is known to mean `cl_kernel!`.
    pub(super) is_certain: bool,
}

impl KernelCall {
    /// Where the macro's name starts in its file.
    pub(super) fn start(&self) -> usize {
        self.name.span().byte_range().start
    }
}

/// Brackets or operators nest too deeply here.
pub(super) struct TooDeep(pub(super) Span);

pub(super) struct Pruner<'a> {
    /// `cl_kernel` and its known aliases.
    pub(super) names: &'a BTreeSet<String>,
    pub(super) calls: Vec<KernelCall>,
    /// The aliases that `use … as` gives the macro in this file.
    pub(super) aliases: Vec<String>,
}

/// Tokens after emptying each pair of braces that leads to no kernel.
pub(super) struct Pruned {
    pub(super) tokens: Vec<TokenTree>,
    /// Whether the tokens hold a kernel, a `mod x;` or an `include!`.
    pub(super) leads_to_kernels: bool,
    /// A bound on how far syn descends to parse them.
    steps: usize,
}

impl Pruner<'_> {
    pub(super) fn prune(&mut self, stream: TokenStream, depth: usize) -> Result<Pruned, TooDeep> {
        let mut pruned = Pruned { tokens: Vec::new(), leads_to_kernels: false, steps: 0 };
        let mut run = 0;
        for mut token in stream {
            run += 1;
            match &mut token {
                TokenTree::Group(group) => {
                    let steps = self.group(group, &mut pruned, depth)?;
                    pruned.steps = pruned.steps.max(run + steps);
                    run = if group.delimiter() == Delimiter::Brace { 0 } else { run };
                }
                TokenTree::Punct(punct) if matches!(punct.as_char(), ';' | ',' | '#') => {
                    pruned.leads_to_kernels |= punct.as_char() == ';'
                        && matches!(&pruned.tokens[..], [.., keyword, _] if is_word(keyword, "mod"));
                    pruned.steps = pruned.steps.max(run);
                    run = 0;
                }
                TokenTree::Ident(_) => {
                    if let [.., old, keyword] = &pruned.tokens[..]
                        && is_word(keyword, "as")
                        && word(old).is_some_and(|old| self.names.contains(&old))
                    {
                        self.aliases.extend(word(&token).filter(|new| new != "_"));
                    }
                }
                _ => {}
            }
            pruned.tokens.push(token);
        }
        pruned.steps = pruned.steps.max(run);
        match pruned.tokens.first() {
            Some(first) if pruned.leads_to_kernels && pruned.steps > MOST_STEPS => {
                Err(TooDeep(first.span()))
            }
            _ => Ok(pruned),
        }
    }

    /// Prunes a group that follows `before`, and returns the steps that syn takes for it.
    fn group(
        &mut self,
        group: &mut Group,
        before: &mut Pruned,
        depth: usize,
    ) -> Result<usize, TooDeep> {
        if depth >= NESTING {
            return Err(TooDeep(group.span_open()));
        }
        if let [.., TokenTree::Ident(name), bang] = &before.tokens[..]
            && is_punct(bang, '!')
        {
            if QUOTING.iter().any(|quoting| name == quoting) {
                return check_depth(group, depth).map(|()| 0);
            }
            let call = self.kernel_call(name, bang.span(), group);
            let is_kernel = call.as_ref().is_some_and(|call| call.is_certain);
            before.leads_to_kernels |= call.is_some() || name == "include";
            self.calls.extend(call);
            if is_kernel || name == "include" {
                return check_depth(group, depth).map(|()| 0);
            }
        }
        let inner = self.prune(group.stream(), depth + 1)?;
        before.leads_to_kernels |= inner.leads_to_kernels;
        let is_emptied = !inner.leads_to_kernels && group.delimiter() == Delimiter::Brace;
        if is_emptied || inner.leads_to_kernels {
            let (span, kept) = (group.span(), if is_emptied { Vec::new() } else { inner.tokens });
            *group = Group::new(group.delimiter(), kept.into_iter().collect());
            group.set_span(span);
        }
        Ok(if is_emptied { 0 } else { inner.steps + STEPS_PER_BRACKET })
    }

    fn kernel_call(&self, name: &Ident, bang: Span, body: &Group) -> Option<KernelCall> {
        let spelling = name.to_string();
        let spelling = spelling.trim_start_matches("r#");
        let tokens: Vec<_> = body.stream().into_iter().collect();
        let has_source = tokens.windows(3).any(|three| {
            is_word(&three[0], "source") && is_punct(&three[1], ':') && !is_punct(&three[2], ':')
        });
        // Another module may use the same short name for a macro of its own.
        let is_certain = spelling == MACRO
            || (self.names.contains(spelling)
                && (has_source || tokens.iter().any(|token| is_punct(token, '$'))));
        (is_certain || has_source).then(|| KernelCall {
            name: name.clone(),
            bang,
            body: body.clone(),
            is_certain,
        })
    }
}

/// syn descends into brackets even where it leaves their tokens unparsed.
fn check_depth(group: &Group, depth: usize) -> Result<(), TooDeep> {
    if depth >= NESTING {
        return Err(TooDeep(group.span_open()));
    }
    group.stream().into_iter().try_for_each(|token| match token {
        TokenTree::Group(inner) => check_depth(&inner, depth + 1),
        _ => Ok(()),
    })
}
