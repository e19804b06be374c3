//! A value as a paste has it, perhaps wrapped or cut short.

use super::marks::{Margin, squeeze};

/// What comes after a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    /// The next row, which shows that nothing is missing.
    Label,
    /// A mark of text that was left out.
    Gap,
    /// Nothing of clinfo's.
    Paste,
}

/// A value as it stands in the paste. Lines of other text may follow it.
pub(super) struct Written<'a> {
    pub text: &'a str,
    /// Where the value starts on its first line.
    pub column: usize,
    pub end: End,
    /// Whether the row starts with the name of its query, as under `--raw` and `--json`.
    pub is_raw: bool,
    pub margin: Margin,
}

/// How much shorter than the margin a full line may be once its escapes and quoting are gone.
const MARKUP: usize = 16;

impl Written<'_> {
    pub(super) fn count(&self) -> Option<usize> {
        self.number()?.parse().ok()
    }

    /// Each line, with its length on the page.
    pub(super) fn lines(&self) -> impl Iterator<Item = (&str, usize)> {
        self.text.split_inclusive('\n').enumerate().map(|(index, line)| {
            let indent = if index == 0 { self.column } else { 0 };
            (line, indent + line.trim_end_matches('\n').chars().count())
        })
    }

    /// Free text, which goes on in the next line only if that would not have fitted.
    pub(super) fn words(&self) -> String {
        let (mut text, mut before) = (String::new(), 0);
        for (line, length) in self.lines() {
            let line = line.trim_end_matches('\n');
            let first = line.split_ascii_whitespace().next().unwrap_or_default();
            if text.is_empty() {
                text.push_str(line.trim_ascii_start());
            } else if self.end == End::Label && self.margin.is_near(before, first.len() + 2) {
                self.margin.join(&mut text, line);
            } else {
                break;
            }
            before = length;
        }
        if text.trim() == "(n/a)" { String::new() } else { text.trim().to_owned() }
    }

    pub(super) fn number(&self) -> Option<String> {
        let (mut digits, mut is_whole) = (String::new(), false);
        for (line, length) in self.lines().filter(|(line, _)| !line.trim_ascii().is_empty()) {
            let squeezed = squeeze(line);
            let rest = squeezed.trim_start_matches(|c: char| c.is_ascii_digit());
            // Drivers print lines such as `1 warning generated.` between the rows.
            let is_prose = !rest.is_empty() && !rest.starts_with(['(', ',', 'x']);
            if is_prose && !digits.is_empty() {
                break;
            }
            digits.push_str(&squeezed[..squeezed.len() - rest.len()]);
            if !rest.is_empty() {
                // `32,768` and `32 KiB` are not clinfo's, and are not 32.
                let is_grouped = rest.starts_with(',') && rest[1..].starts_with(char::is_numeric);
                let is_number = !is_prose && !is_grouped;
                return Some(digits).filter(|digits| is_number && !digits.is_empty());
            }
            is_whole = self.end == End::Label
                || (line.ends_with('\n') && !self.margin.is_near(length, MARKUP));
        }
        is_whole.then_some(digits)
    }
}

pub(super) fn word(squeezed: &str) -> Option<String> {
    let meanings = [
        (&["Yes", "CL_TRUE", "true", "Little", "1"][..], "1"),
        (&["No", "CL_FALSE", "false", "Big", "0"], "0"),
        (&["FULL_PROFILE"], "FULL_PROFILE"),
        (&["EMBEDDED_PROFILE"], "EMBEDDED_PROFILE"),
    ];
    let is_meant = |words: &[&str]| words.iter().any(|word| squeezed.starts_with(word));
    meanings.into_iter().find(|(words, _)| is_meant(words)).map(|(_, meaning)| meaning.into())
}
