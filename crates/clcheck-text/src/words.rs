//! Helpers for wording messages.

use std::borrow::Cow;
use std::fmt::Display;

/// The candidate that `word` is most likely a misspelling of.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let letters = |text: &str| text.bytes().map(u64::from).sum::<u64>();
    let allowed = (word.len() / 3).clamp(1, 5);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len().abs_diff(word.len()) <= allowed)
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        // Among equals, prefer the one with the same letters in another order.
        .min_by_key(|(distance, candidate)| (*distance, letters(candidate) != letters(&word)))
        .map(|(_, candidate)| candidate)
}

/// How many letters must be added, dropped, changed or swapped to turn one word into another.
pub fn distance(a: &str, b: &str) -> usize {
    strsim::osa_distance(a, b)
}

/// ``did you mean `x`?`` if a candidate is close to `word`, and otherwise all the candidates.
pub fn suggest(word: &str, candidates: &[&str]) -> String {
    match closest(word, candidates.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None => format!("expected {}", list(candidates.iter().map(|c| format!("`{c}`")), "or")),
    }
}

/// `a`, `a and b` or `a, b and c`.
pub fn list(items: impl IntoIterator<Item = impl Display>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    match items.pop() {
        Some(last) if !items.is_empty() => format!("{} {conjunction} {last}", items.join(", ")),
        last => last.unwrap_or_default(),
    }
}

/// A [`list`] that names six items at most: `a, b, c, d, e, f and 7 more`.
pub fn few(items: &[String], conjunction: &str) -> String {
    first(items, 6, conjunction)
}

/// A [`list`] of the first `most` items and a count of the rest, unless the rest is a single item.
pub fn first(items: &[String], most: usize, conjunction: &str) -> String {
    let shown = if items.len() > most + 1 { most } else { items.len() };
    let rest = (shown < items.len()).then(|| format!("{} more", items.len() - shown));
    list(items[..shown].iter().map(|item| shorten(item, 120).into_owned()).chain(rest), conjunction)
}

/// The items without repeats, in their order. For short lists.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// `1 error` or `2 errors`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `name`, or else `name-2`, `name-3` and so on: the first that is not taken.
pub fn unique(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}-{number}"));
    std::iter::once(name.to_owned())
        .chain(numbered)
        .find(|name| !is_taken(name))
        .unwrap_or_default()
}

/// Whether a terminal or a log viewer would obey a character instead of showing it.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{200e}' | '\u{200f}')
}

/// Text made safe for one line of output: line breaks, escapes and the like are spelt out.
pub fn printable(text: &str) -> Cow<'_, str> {
    // CI runners obey `::command` at the start of a line, and `##[command]` anywhere in it.
    let is_command = |text: &str| text.trim_start().starts_with("::");
    if !text.contains(is_unprintable) && !text.contains("##[") && !is_command(text) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::new();
    for c in text.chars() {
        match c {
            '\t' => shown.push(' '),
            c if is_unprintable(c) => shown.extend(c.escape_default()),
            c => shown.push(c),
        }
    }
    if is_command(&shown) {
        shown = shown.replacen("::", ": :", 1);
    }
    Cow::Owned(shown.replace("##[", "## ["))
}

/// At most `limit` characters of `text`, with `…` for the rest.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    let mut starts = text.char_indices().map(|(at, _)| at).skip(limit.saturating_sub(1));
    match (starts.next(), starts.next()) {
        (Some(end), Some(_)) => Cow::Owned(format!("{}…", &text[..end])),
        _ => Cow::Borrowed(text),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggestions_are_close_or_complete() {
        assert_eq!(suggest("requries", &["source", "requires"]), "did you mean `requires`?");
        assert_eq!(suggest("x", &["any", "all"]), "expected `any` or `all`");
    }

    #[test]
    fn control_characters_are_spelt_out() {
        assert_eq!(printable("a\x1b[2J\n::b ##[c]"), "a\\u{1b}[2J\\n::b ## [c]");
    }

    #[test]
    fn shortening_counts_characters() {
        assert_eq!(shorten("ééé", 3), "ééé");
        assert_eq!(shorten("éééé", 3), "éé…");
    }
}
