//! The logs of EDG's front end, which AMD's older drivers use:
//!
//! ```text
//! "file.cl", line 3: error: the message, which
//!           may be wrapped
//!       the line of source;
//!           ^
//! ```

use super::{Column, Spot};

/// More lines than any one error takes.
const MOST_LINES: usize = 12;

/// The position and the message of the error that starts on `line`, if one does.
pub(super) fn error<'a>(
    line: &'a str,
    following: impl Iterator<Item = &'a str>,
) -> Option<(Spot<'a>, String)> {
    let (file, rest) = line.strip_prefix('"')?.split_once("\", line ")?;
    let (number, rest) = rest.split_once(": ")?;
    let (label, message) = rest.split_once(':')?;
    // As in `catastrophic error` and `error #20`.
    if !label.split(' ').any(|word| word == "error") {
        return None;
    }
    let body: Vec<&str> =
        following.take(MOST_LINES).take_while(|line| line.starts_with([' ', '\t'])).collect();
    let (wrapped, column) = match body.iter().position(|line| line.trim() == "^") {
        Some(caret @ 1..) => {
            let echo = body[caret - 1];
            let offset = indent(body[caret]).saturating_sub(indent(echo));
            (&body[..caret - 1], Column::InEcho(echo.trim(), offset))
        }
        _ => (&body[..], Column::InEcho("", 0)),
    };
    let parts = std::iter::once(&message).chain(wrapped);
    let words: Vec<&str> = parts.flat_map(|part| part.split_whitespace()).collect();
    Some((Spot { file, line: number.parse().ok()?, column }, words.join(" ")))
}

pub(super) fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
