//! Turns token ids into the sites and names that the analysis keeps.

use std::collections::HashSet;
use std::sync::Arc;

use clcheck_program::Code;
use clcheck_text::{Place, Site, words};

use crate::analysis::{Analysis, Demand, Outline, Use};
use crate::builtins;
use crate::diagnostic::{Cause, Diagnostic, Diagnostics, MOST_FOLDED, Severity, Unplaced};
use crate::lex::{Buffers, Kind, Token, sym};
use crate::passes::limits::Amount;
use crate::preprocess::Preprocessed;
use crate::tokens::{TokenId, Tokens};

/// Looking for a name's guard reads every dead branch, so it is done for the first names only.
const MOST_GUARDS: usize = 10;

pub(crate) struct Locator<'a> {
    pub(crate) text: &'a Preprocessed,
    pub(crate) buffers: &'a Buffers,
}

impl<'a> Locator<'a> {
    pub(crate) fn tokens(&self) -> Tokens<'a> {
        Tokens { list: &self.text.tokens, symbols: &self.buffers.symbols }
    }

    pub(crate) fn site(&self, at: TokenId) -> Site {
        self.text.site(self.buffers, self.text.tokens[at.0 as usize])
    }

    fn spelling(&self, at: TokenId) -> String {
        words::shorten(self.tokens().text(at), 200).into_owned()
    }

    /// `places` has, for each rule, the tokens to which the rule applies.
    pub(crate) fn uses(&self, places: &[Vec<TokenId>]) -> Vec<Use> {
        let mut uses = Vec::new();
        for (places, rule) in places.iter().zip(builtins::rules()) {
            let ([first, later @ ..], false) = (&places[..], rule.needs.is_empty()) else {
                continue;
            };
            let locate = |at, site| {
                (at, Use { rule, site, spelling: self.spelling(at), enabled: self.enabled_at(at) })
            };
            let mut site = self.site(*first);
            for &at in later {
                let own = self.site(at);
                let Some(place) = own.place.clone().filter(|place| !site.has_line_of(place)) else {
                    continue;
                };
                site.repeats.push(place);
                // A rule with a workaround is fixed place by place, so each place is a use.
                if rule.instead.is_some() {
                    uses.push(locate(at, own));
                }
            }
            uses.push(locate(*first, site));
        }
        uses.sort_by_key(|(at, _)| *at);
        uses.into_iter().map(|(_, used)| used).collect()
    }

    pub(crate) fn demands(&self, amounts: &[Amount]) -> Vec<Demand> {
        let locate = |&Amount { limit, amount, addresses, range, kernel, at }| Demand {
            limit,
            amount,
            addresses,
            range,
            kernel: self.spelling(kernel),
            site: self.site(at),
        };
        amounts.iter().map(locate).collect()
    }

    pub(crate) fn add_diagnostics(&self, diagnostics: Diagnostics, analysis: &mut Analysis) {
        // An error in a macro's body is reported once, however often the macro is used.
        let mut spelt_at = HashSet::new();
        let mut names = 0;
        for unplaced in diagnostics.list {
            let (at, diagnostic) = (unplaced.at, &unplaced.diagnostic);
            let token = self.text.tokens[at.0 as usize];
            if diagnostic.severity == Severity::Error
                && !spelt_at.insert((token.at, diagnostic.message.clone()))
            {
                continue;
            }
            let mut diagnostic = self.placed(unplaced);
            if diagnostic.undeclared.is_some() && names < MOST_GUARDS {
                names += 1;
                (diagnostic.is_in_dead_branch, diagnostic.guard) = self.guard_of(at);
            }
            if diagnostic.code == Code::CannotCheck {
                analysis.stops.push(diagnostic);
            } else {
                analysis.diagnostics.push(diagnostic);
            }
        }
    }

    fn placed(&self, unplaced: Unplaced) -> Diagnostic {
        let fix = self.fix(&unplaced);
        let Unplaced { mut diagnostic, at, related, folded, .. } = unplaced;
        diagnostic.fix = fix;
        if self.text.may_lack_names && diagnostic.undeclared.is_some() {
            diagnostic = Diagnostic::new(Cause::ForeignName, &[self.spelling(at)], Site::default());
        }
        diagnostic.site = self.site(at);
        if let Some((other, label)) = related {
            diagnostic.site.add_note(self.site(other).place, label);
        }
        diagnostic.folding(folded.into_iter().map(|own| self.placed(own)))
    }

    /// Adds the pragmas, and the diagnostics that are about directives.
    pub(crate) fn add_directives(&self, analysis: &mut Analysis) {
        let (text, site) = (self.text, |token| self.text.site(self.buffers, token));
        for pragma in text.pragmas.iter().filter(|pragma| pragma.enable) {
            if analysis.pragmas.len() < 100
                && !analysis.pragmas.iter().any(|(name, _)| *name == pragma.name)
            {
                analysis.pragmas.push((pragma.name.clone(), site(pragma.token)));
            }
        }
        let mut add = |cause, subjects: &[String], sites: &mut dyn Iterator<Item = Site>| {
            let mut each = sites.map(|site| Diagnostic::new(cause, subjects, site));
            if let Some(first) = each.next() {
                let first = first.folding(each.by_ref().take(MOST_FOLDED));
                analysis.diagnostics.push(Diagnostic { repeats: each.count(), ..first });
            }
        };
        if let Some((test, site)) = text.undecided.first().cloned() {
            add(Cause::DependsOnDisk, &[test], &mut [site].into_iter());
        }
        if let Some((what, token)) = text.foreign {
            add(Cause::ForeignSyntax, &[what.into()], &mut [site(token)].into_iter());
        }
        add(Cause::VariadicMacro, &[], &mut text.variadics.iter().map(|dots| site(*dots)));
        add(Cause::RuntimeInclude, &[], &mut text.headers.iter().map(|(_, site)| site.clone()));
    }

    pub(crate) fn outline(&self, kernels: &[TokenId], has_unknown_inputs: bool) -> Outline {
        let headers = self.text.headers.iter().map(|(header, _)| Arc::clone(&header.source));
        Outline {
            kernels: kernels.iter().map(|&name| (self.spelling(name), self.site(name))).collect(),
            line_marks: self.text.line_marks.clone(),
            headers: headers.collect(),
            has_unknown_inputs,
            ..Outline::default()
        }
    }

    fn enabled_at(&self, at: TokenId) -> Vec<String> {
        let mut enabled = std::collections::BTreeSet::new();
        for pragma in self.text.pragmas.iter().take_while(|pragma| pragma.index <= at.0 as usize) {
            if pragma.enable {
                enabled.insert(&pragma.name);
            } else if pragma.name == "all" {
                enabled.clear();
            } else {
                enabled.remove(&pragma.name);
            }
        }
        enabled.into_iter().cloned().collect()
    }

    /// Whether a dead branch mentions the name at a token, and the guard of one that declares it.
    fn guard_of(&self, at: TokenId) -> (bool, Option<Place>) {
        let name = self.text.tokens[at.0 as usize].sym;
        let mut is_mentioned = false;
        for branch in &self.text.dead {
            let tokens = &branch.buffer.tokens[branch.tokens.clone()];
            for index in (0..tokens.len()).filter(|&index| tokens[index].sym == name) {
                is_mentioned = true;
                if self.starts_declaration(&tokens[..index]) {
                    return (true, branch.buffer.place(branch.guard.clone()));
                }
            }
        }
        (is_mentioned, None)
    }

    /// Whether a name after these tokens, which were never parsed, is being declared.
    fn starts_declaration(&self, before: &[Token]) -> bool {
        let text = |token: &Token| self.buffers.symbols.text(token.sym);
        let is_specifier = |token: &Token| (sym::VOID..=sym::GENERIC_).contains(&token.sym);
        let is_type = |token: &Token| {
            let meaning = builtins::lookup(text(token)).map(|builtin| builtin.meaning);
            is_specifier(token) || matches!(meaning, Some(builtins::Meaning::Type(..)))
        };
        match before {
            [.., hash, directive] if hash.opens_directive() => text(directive) == "define",
            // A name after another is a declarator, unless the first ends a directive.
            [.., last] if matches!(last.kind, Kind::Word) => {
                let line = before.iter().rfind(|token| token.flags & Token::STARTS_LINE != 0);
                !(sym::IF..=sym::ASTYPE).contains(&last.sym)
                    && (is_type(last) || line.is_none_or(|first| !first.opens_directive()))
            }
            _ => before.iter().rfind(|token| token.sym != sym::STAR).is_some_and(is_type),
        }
    }
}
