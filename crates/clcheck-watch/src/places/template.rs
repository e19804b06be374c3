//! One line of a `format!` template, and how it lies in the text that was made from it.
//!
//! The template `v[{i}] = {{0}};` is the fixed parts `v[` and `] = {0};` around one hole.

use std::ops::Range;

use clcheck_rust::format::{self, Segment};

/// A hole in a piece of a line holds no more than this, which keeps the search linear.
const LONGEST_HOLE: usize = 256;

pub(super) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The bytes of a text that are not white space, which measure the strength of a match.
pub(super) fn weight(text: &str) -> usize {
    text.bytes().filter(|byte| !byte.is_ascii_whitespace()).count()
}

/// Text that is copied as it is.
#[derive(Default)]
pub(super) struct FixedText {
    pub(super) text: String,
    /// The text's place in its document: several ranges if braces are doubled.
    pub(super) ranges: Vec<Range<usize>>,
}

/// FixedText parts with a hole between each two. There is at least one part, and any may be empty.
pub(super) struct Template {
    pub(super) parts: Vec<FixedText>,
    /// Where each hole is in its document, with its braces.
    pub(super) holes: Vec<Range<usize>>,
}

/// Where each part starts in a text; `None` for one that could be in several places.
pub(super) type Starts = Vec<Option<usize>>;

impl Template {
    /// Parses a line as a format string. `None` if `format!` would refuse the line.
    pub(super) fn parse(document: &str, line: Range<usize>) -> Option<Self> {
        let (mut parts, mut holes, mut part) = (Vec::new(), Vec::new(), FixedText::default());
        for segment in format::parse(document, line)? {
            match segment {
                Segment::Text(range) => {
                    part.text += &document[range.clone()];
                    part.ranges.push(range);
                }
                Segment::Hole(range) => {
                    parts.push(std::mem::take(&mut part));
                    holes.push(range);
                }
            }
        }
        parts.push(part);
        Some(Self { parts, holes })
    }

    pub(super) fn weight(&self) -> usize {
        self.parts.iter().map(|part| weight(&part.text)).sum()
    }

    /// The words that touch no hole, and so appear whole in every formatted line.
    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        let last = self.parts.len() - 1;
        self.parts.iter().enumerate().flat_map(move |(index, part)| {
            let mut text = part.text.as_str();
            if index > 0 {
                text = text.trim_start_matches(is_word);
            }
            if index < last {
                text = text.trim_end_matches(is_word);
            }
            text.split(|c| !is_word(c)).filter(|word| !word.is_empty())
        })
    }

    /// Where the fixed parts are in a text, if the template can produce exactly that text.
    pub(super) fn fit(&self, text: &str) -> Option<Starts> {
        let (first, middle, last) = match &self.parts[..] {
            [first, middle @ .., last] => (first, middle, last),
            only => return (only.first()?.text == text).then(|| vec![Some(0)]),
        };
        let inner = text.strip_prefix(&first.text)?.strip_suffix(&last.text)?;
        let (mut start, mut end) = (first.text.len(), first.text.len() + inner.len());
        let mut starts = vec![Some(0)];
        for part in middle {
            start += text[start..end].find(&part.text)?;
            starts.push(Some(start));
            start += part.text.len();
        }
        starts.push(Some(end));
        // A part is certain if it is in the same place when the search goes backwards.
        for (index, part) in middle.iter().enumerate().rev() {
            end = text[..end].rfind(&part.text)?;
            starts[index + 1].take_if(|start| *start != end);
        }
        Some(starts)
    }

    /// The length of the shortest prefix of a text that the template can produce.
    pub(super) fn shortest_prefix(&self, text: &str) -> Option<usize> {
        let (first, others) = self.parts.split_first()?;
        let mut end = text.len() - text.strip_prefix(&first.text)?.len();
        for part in others {
            let rest = &text.as_bytes()[end..];
            let is_there = |at: &usize| rest[*at..].starts_with(part.text.as_bytes());
            end += (0..=rest.len().min(LONGEST_HOLE)).find(is_there)? + part.text.len();
        }
        Some(end)
    }
}
