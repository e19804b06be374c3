//! The syntax of `format!` strings.

use std::ops::Range;

/// A part of a format string, by its bytes.
pub enum Segment {
    /// Text that is copied. Of a doubled brace it holds only the first.
    Text(Range<usize>),
    /// A placeholder, with its braces.
    Hole(Range<usize>),
}

/// The segments of a range of `text`, or `None` if `format!` would refuse its braces.
pub fn parse(text: &str, Range { mut start, end }: Range<usize>) -> Option<Vec<Segment>> {
    let mut segments = Vec::new();
    while let Some(brace) = text[start..end].find(['{', '}']).map(|offset| start + offset) {
        let rest = &text[brace..end];
        if rest.starts_with("{{") || rest.starts_with("}}") {
            segments.push(Segment::Text(start..brace + 1));
            start = brace + 2;
            continue;
        }
        let (inside, _) = rest.strip_prefix('{')?.split_once('}')?;
        let argument = inside.split(':').next()?.trim_end();
        if !argument.chars().all(|c| c.is_alphanumeric() || c == '_') {
            return None;
        }
        segments.push(Segment::Text(start..brace));
        start = brace + inside.len() + 2;
        segments.push(Segment::Hole(brace..start));
    }
    segments.push(Segment::Text(start..end));
    Some(segments)
}
