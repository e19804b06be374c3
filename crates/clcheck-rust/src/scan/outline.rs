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
pub(super) struct Sighting {
    pub(super) name: Ident,
    pub(super) bang: Span,
    pub(super) body: Group,
    /// Whether the name is known to mean `cl_kernel!`.
    pub(super) is_certain: bool,
}

impl Sighting {
    /// Where the macro's name starts in its file.
    pub(super) fn start(&self) -> usize {
        self.name.span().byte_range().start
    }
}

/// Brackets or operators nest too deeply here.
pub(super) struct TooDeep(pub(super) Span);

pub(super) struct Outliner<'a> {
    /// The names that the macro goes by.
    pub(super) names: &'a BTreeSet<String>,
    pub(super) sightings: Vec<Sighting>,
    /// Further names that a `use … as` gives it.
    pub(super) renames: Vec<String>,
}

/// Tokens whose idle braces are emptied.
pub(super) struct Outline {
    pub(super) tokens: Vec<TokenTree>,
    /// Whether they hold a kernel, a `mod x;` or an `include!`.
    pub(super) matters: bool,
    /// A bound on how far syn descends to parse them.
    steps: usize,
}

impl Outliner<'_> {
    pub(super) fn outline(
        &mut self,
        stream: TokenStream,
        depth: usize,
    ) -> Result<Outline, TooDeep> {
        let mut outline = Outline { tokens: Vec::new(), matters: false, steps: 0 };
        let mut run = 0;
        for mut token in stream {
            run += 1;
            match &mut token {
                TokenTree::Group(group) => {
                    let steps = self.group(group, &mut outline, depth)?;
                    outline.steps = outline.steps.max(run + steps);
                    run = if group.delimiter() == Delimiter::Brace { 0 } else { run };
                }
                TokenTree::Punct(punct) if matches!(punct.as_char(), ';' | ',' | '#') => {
                    outline.matters |= punct.as_char() == ';'
                        && matches!(&outline.tokens[..], [.., keyword, _] if is_word(keyword, "mod"));
                    outline.steps = outline.steps.max(run);
                    run = 0;
                }
                TokenTree::Ident(_) => {
                    if let [.., old, keyword] = &outline.tokens[..]
                        && is_word(keyword, "as")
                        && word(old).is_some_and(|old| self.names.contains(&old))
                    {
                        self.renames.extend(word(&token).filter(|new| new != "_"));
                    }
                }
                _ => {}
            }
            outline.tokens.push(token);
        }
        outline.steps = outline.steps.max(run);
        match outline.tokens.first() {
            Some(first) if outline.matters && outline.steps > MOST_STEPS => {
                Err(TooDeep(first.span()))
            }
            _ => Ok(outline),
        }
    }

    /// Outlines a group that follows `before`, and returns the steps that syn takes for it.
    fn group(
        &mut self,
        group: &mut Group,
        before: &mut Outline,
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
            let sighting = self.sight(name, bang.span(), group);
            let is_kernel = sighting.as_ref().is_some_and(|sighting| sighting.is_certain);
            before.matters |= sighting.is_some() || name == "include";
            self.sightings.extend(sighting);
            if is_kernel || name == "include" {
                return check_depth(group, depth).map(|()| 0);
            }
        }
        let inner = self.outline(group.stream(), depth + 1)?;
        before.matters |= inner.matters;
        let is_idle = !inner.matters && group.delimiter() == Delimiter::Brace;
        if is_idle || inner.matters {
            let (span, kept) = (group.span(), if is_idle { Vec::new() } else { inner.tokens });
            *group = Group::new(group.delimiter(), kept.into_iter().collect());
            group.set_span(span);
        }
        Ok(if is_idle { 0 } else { inner.steps + STEPS_PER_BRACKET })
    }

    fn sight(&self, name: &Ident, bang: Span, body: &Group) -> Option<Sighting> {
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
        (is_certain || has_source).then(|| Sighting {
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
