//! The edits that cure diagnostics.

use clcheck_text::{Fix, Place};

use super::{Cause, Unplaced};
use crate::lex::sym;
use crate::locator::Locator;
use crate::tokens::{TokenId, Tokens};

/// A value with more tokens than this gets no fix.
const LONGEST_VALUE: u32 = 500;

/// An edit whose places are still tokens.
#[derive(Clone)]
pub(crate) enum Cure {
    /// Another name for the diagnostic's token.
    Rename(String),
    /// A call of this function around the assigned, returned or passed value that has this first
    /// token, apart from opening brackets.
    Convert(String, TokenId),
}

impl Locator<'_> {
    pub(crate) fn fix(&self, unplaced: &Unplaced) -> Option<Fix> {
        use Cause::{AmbiguousLiteral, DoubleLiteral, LiteralOutranks};
        match (&unplaced.cure, unplaced.diagnostic.cause) {
            (Some(Cure::Rename(name)), _) => {
                Some(Fix::replacing(self.written(unplaced.at)?, name.clone()))
            }
            (Some(Cure::Convert(function, first)), _) => self.conversion(function, *first),
            (None, AmbiguousLiteral | DoubleLiteral | LiteralOutranks) => {
                let place = self.written(unplaced.at)?;
                let single = single_precision(place.text())?;
                Some(Fix::replacing(place, single))
            }
            _ => None,
        }
    }

    /// A token's place, unless it was pasted together or is spelt with escapes.
    fn written(&self, at: TokenId) -> Option<Place> {
        self.site(at).place.filter(|place| place.text() == self.tokens().text(at))
    }

    fn conversion(&self, function: &str, first: TokenId) -> Option<Fix> {
        let (first, last) = extent_of_value(self.tokens(), first)?;
        let spelt: String = (first.0..=last.0).map(|at| self.tokens().text(TokenId(at))).collect();
        let (first, last) = (self.written(first)?, self.written(last)?);
        let (file, start, end) = (first.file(), first.range().start, last.range().end);
        // The ends of a value that macros put together may be anywhere.
        if file.text().get(start..end)?.split_whitespace().collect::<String>() != spelt {
            return None;
        }
        let edits = vec![
            (Place::new(file, start..start), format!("{function}(")),
            (Place::new(file, end..end), ")".to_owned()),
        ];
        Some(Fix { message: format!("convert it with `{function}`"), edits, is_safe: false })
    }
}

fn single_precision(constant: &str) -> Option<String> {
    if constant.starts_with("M_") {
        return Some(format!("{constant}_F"));
    }
    let is_number =
        constant.starts_with(|c: char| c.is_ascii_digit() || c == '.') && constant != ".";
    is_number.then(|| format!("{constant}f"))
}

/// The first and the last token of a value. The tree keeps neither its end nor its brackets.
fn extent_of_value(tokens: Tokens<'_>, first: TokenId) -> Option<(TokenId, TokenId)> {
    let before = (0..first.0).rev().map(TokenId).find(|at| tokens.sym(*at) != sym::L_PAREN)?;
    let start = match tokens.text(before) {
        "=" | "," | "{" | "return" => before.0 + 1,
        name if name.ends_with(|c: char| c.is_alphanumeric() || c == '_') => before.0 + 2,
        _ => return None,
    };
    let mut depth = 0_usize;
    let end = (start..(start + LONGEST_VALUE).min(tokens.list.len() as u32)).find(|&at| {
        match tokens.text(TokenId(at)) {
            "(" | "[" | "{" | "?" => depth += 1,
            ")" | "]" | "}" | ":" | "," | ";" if depth == 0 => return true,
            ")" | "]" | "}" | ":" => depth -= 1,
            _ => {}
        }
        false
    })?;
    (start <= first.0 && first.0 < end).then(|| (TokenId(start), TokenId(end - 1)))
}
