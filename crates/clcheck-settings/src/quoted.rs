//! Traces the value of a TOML string back to its spelling.

use clcheck_text::{Place, SourceText};

/// `value`, with each byte placed in the string that spells it.
pub(crate) fn mapped(value: &str, string: &Place) -> SourceText {
    traced(string)
        .filter(|text| text.as_str().replace('\r', "") == value.replace('\r', ""))
        .unwrap_or_else(|| {
            let mut whole = SourceText::default();
            whole.push_for(value, string.clone());
            whole
        })
}

fn traced(string: &Place) -> Option<SourceText> {
    let spelling = string.text();
    let quotes = if spelling.starts_with("\"\"\"") || spelling.starts_with("'''") { 3 } else { 1 };
    let end = spelling.len().checked_sub(quotes)?;
    let inside = spelling.get(quotes..end)?;
    let start =
        end - inside.strip_prefix('\n').or(inside.strip_prefix("\r\n")).unwrap_or(inside).len();
    let marks: &[char] = if spelling.starts_with('"') { &['\\'] } else { &[] };
    SourceText::unescaped(string, start..end, marks, escape)
}

/// The character of the escape that `text` starts with, and its length.
fn escape(text: &str) -> Option<(Option<char>, usize)> {
    let code = |digits: usize| {
        let number = u32::from_str_radix(text.get(2..2 + digits)?, 16).ok()?;
        Some((char::from_u32(number), 2 + digits))
    };
    let value = match text.as_bytes().get(1)? {
        b'x' => return code(2),
        b'u' => return code(4),
        b'U' => return code(8),
        b' ' | b'\t' | b'\r' | b'\n' => {
            return Some((None, text.len() - text[1..].trim_ascii_start().len()));
        }
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'f' => '\x0c',
        other => char::from(*other),
    };
    Some((Some(value), 2))
}
