//! The values of Rust literals, with a map back to their spelling.

use clcheck_text::{Place, SourceText};

/// The value of the string literal at a place; `None` if it is another kind of literal.
pub fn string(literal: &Place) -> Option<SourceText> {
    let spelling = literal.text();
    let is_raw = spelling.starts_with('r');
    let hashes =
        if is_raw { spelling[1..].bytes().take_while(|byte| *byte == b'#').count() } else { 0 };
    let open = usize::from(is_raw) + hashes;
    let end = spelling.len().checked_sub(hashes + 1).filter(|end| *end > open)?;
    let quoted = spelling.as_bytes()[open] == b'"' && spelling.as_bytes()[end] == b'"';
    let marks: &[char] = if is_raw { &['\r'] } else { &['\r', '\\'] };
    quoted.then(|| SourceText::unescaped(literal, open + 1..end, marks, escape))?
}

/// What `concat!` makes of a literal that is not a string.
pub fn other(literal: &Place) -> Option<SourceText> {
    let spelling = literal.text();
    if spelling.starts_with('\'') {
        return SourceText::unescaped(literal, 1..spelling.len() - 1, &['\\'], escape);
    }
    let plain = spelling.replace('_', "");
    let (radix, digits) = match plain.get(..2) {
        Some("0x") => (16, &plain[2..]),
        Some("0o") => (8, &plain[2..]),
        Some("0b") => (2, &plain[2..]),
        _ => (10, &plain[..]),
    };
    let digits = digits.split(|c| matches!(c, 'i' | 'u') || (c == 'f' && radix == 10)).next()?;
    let value = match u128::from_str_radix(digits, radix) {
        Ok(integer) => integer.to_string(),
        Err(_) => digits.parse::<f64>().ok().map(|_| digits.to_owned())?,
    };
    let mut text = SourceText::default();
    text.push_for(&value, literal.clone());
    Some(text)
}

/// The character of the escape that `text` starts with, and its length.
fn escape(text: &str) -> Option<(Option<char>, usize)> {
    // Rust reads CRLF in a source file as LF.
    if text.starts_with('\r') {
        return Some((None, 1));
    }
    let code =
        |digits: &str| char::from_u32(u32::from_str_radix(&digits.replace('_', ""), 16).ok()?);
    let (value, length) = match text.as_bytes().get(1)? {
        b'\n' | b'\r' => {
            return Some((
                None,
                text.len() - text[1..].trim_start_matches([' ', '\t', '\n', '\r']).len(),
            ));
        }
        b'n' => ('\n', 2),
        b'r' => ('\r', 2),
        b't' => ('\t', 2),
        b'0' => ('\0', 2),
        quote @ (b'\\' | b'\'' | b'"') => (char::from(*quote), 2),
        b'x' => (code(text.get(2..4)?)?, 4),
        b'u' => {
            let close = text.find('}')?;
            (code(text.get(3..close)?)?, close + 1)
        }
        _ => return None,
    };
    Some((Some(value), length))
}
