//! The first two phases of translation: trigraphs and backslash-newline.

/// Text after those phases, with a map back to the source's offsets.
#[derive(Default)]
pub(super) struct Spliced {
    /// `None` where nothing changed.
    pub(super) text: Option<String>,
    /// From each of these offsets on, this many bytes have been removed in all.
    shifts: Vec<(usize, usize)>,
}

impl Spliced {
    pub(super) fn of(source: &str) -> Self {
        let mut marks: Vec<usize> = source.match_indices('\\').map(|(at, _)| at).collect();
        let bytes = source.as_bytes();
        let starts_trigraph = |at: &usize| trigraph(&bytes[*at..]).is_some();
        marks.extend(source.match_indices('?').map(|(at, _)| at).filter(starts_trigraph));
        marks.sort_unstable();

        let (mut text, mut shifts, mut copied) = (String::new(), Vec::new(), 0);
        for at in marks {
            let (meaning, width) = trigraph(&bytes[at..]).map_or(('\\', 1), |meaning| (meaning, 3));
            let splice = if meaning == '\\' { line_end(&bytes[at + width..]) } else { None };
            if splice.is_none() && width == 1 {
                continue;
            }
            text.push_str(&source[copied..at]);
            text.extend(splice.is_none().then_some(meaning));
            copied = at + width + splice.unwrap_or(0);
            shifts.push((text.len(), copied - text.len()));
        }
        Self { text: (copied > 0).then(|| text + &source[copied..]), shifts }
    }

    /// The offset in the spliced text of an offset in the source.
    pub(super) fn spliced(&self, offset: usize) -> usize {
        let passed = self.shifts.partition_point(|&(from, removed)| from + removed <= offset);
        offset - passed.checked_sub(1).map_or(0, |index| self.shifts[index].1)
    }

    /// The offset in the source of an offset in the spliced text.
    pub(super) fn original(&self, offset: usize) -> usize {
        let passed = self.shifts.partition_point(|&(from, _)| from <= offset);
        offset + passed.checked_sub(1).map_or(0, |index| self.shifts[index].1)
    }
}

fn trigraph(bytes: &[u8]) -> Option<char> {
    let [b'?', b'?', third, ..] = bytes else { return None };
    let index = b"=/'()!<>-".iter().position(|known| known == third)?;
    Some(char::from(b"#\\^[]|{}~"[index]))
}

/// The length of a line ending; compilers allow blanks before it.
fn line_end(bytes: &[u8]) -> Option<usize> {
    let blanks = bytes.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    match bytes[blanks..] {
        [b'\r', b'\n', ..] => Some(blanks + 2),
        [b'\n' | b'\r', ..] => Some(blanks + 1),
        _ => None,
    }
}
