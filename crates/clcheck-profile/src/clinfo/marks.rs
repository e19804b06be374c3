//! The marks that terminals, Markdown and people leave on a paste.

/// The text with `\n` for its line ends, and without quoting, escapes and unusual blanks.
pub(super) fn without_markup(text: &str) -> String {
    let text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n");
    let text = text.replace("&nbsp;", " ").replace("&quot;", "\"").replace("&lt;", "<");
    let mut plain = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let is_quoted = line.trim_start_matches([' ', '\u{feff}']).starts_with('>');
        let line = if is_quoted { line.trim_start_matches(['>', ' ', '\u{feff}']) } else { line };
        for c in line.chars() {
            match c {
                '\u{feff}' | '\u{200b}' | '\u{ad}' | '\0' | '`' => {}
                '…' | '⋮' => plain.push_str("..."),
                '“' | '”' => plain.push('"'),
                '\n' => plain.push(c),
                _ if c.is_whitespace() => plain.push(' '),
                _ => plain.push(c),
            }
        }
    }
    plain
}

/// The text without blanks and line breaks, which is the same however it was wrapped.
pub(super) fn squeeze(text: &str) -> String {
    text.split_ascii_whitespace().collect()
}

/// Where a mark first says that text was left out.
pub(super) fn find_gap(text: &str) -> Option<usize> {
    let is_ellipsis = |at: &usize| text[at + 1..].trim_ascii_start().starts_with('.');
    let dots = text.match_indices('.').map(|(at, _)| at).find(is_ellipsis);
    let before = &text[..dots.unwrap_or(text.len())];
    let words = ["snip", "truncated", "omitted"].into_iter().filter_map(|word| before.find(word));
    words.chain(dots).min()
}

/// The right margin of a paste.
#[derive(Clone, Copy)]
pub(super) struct Margin {
    /// The length of the longest line.
    width: usize,
    /// Whether lines are broken in the middle of words.
    splits_words: bool,
}

/// A line longer than this was not wrapped by a terminal.
const WIDEST_TERMINAL: usize = 240;

impl Margin {
    pub(super) fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut margin = Self { width: 0, splits_words: false };
        for line in lines {
            margin.width = margin.width.max(line.chars().count());
            let first = line.split(' ').next().unwrap_or_default().trim_start_matches('"');
            let is_start = ["cl", "CL_", "__", "["].iter().any(|start| first.starts_with(start));
            margin.splits_words |= line.ends_with('_') || (first.contains('_') && !is_start);
        }
        margin
    }

    /// Whether this many more characters would not have fitted on a line of this length.
    pub(super) fn is_near(self, length: usize, more: usize) -> bool {
        length + more > self.width
    }

    pub(super) fn fits_a_terminal(self) -> bool {
        self.width <= WIDEST_TERMINAL
    }

    /// Adds the next line of a wrapped text.
    pub(super) fn join(self, text: &mut String, line: &str) {
        if !self.splits_words && !text.ends_with(' ') && !line.starts_with(' ') {
            text.push(' ');
        }
        text.push_str(line);
    }
}
