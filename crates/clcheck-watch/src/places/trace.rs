//! Builds a text's source map from the origins of its lines.

use std::ops::Range;
use std::sync::Arc;

use clcheck_text::{Place, SourceFile, SourceText};

use super::align::origins;
use super::index::{Index, Run, trimmed_lines};

/// A text, and where it is in its saved copy.
struct Saved<'a> {
    text: &'a str,
    file: &'a Arc<SourceFile>,
    /// The copy may start with a comment, or lack the text's byte-order mark.
    shift: isize,
}

impl<'a> Saved<'a> {
    fn new(text: &'a str, file: &'a Arc<SourceFile>) -> Self {
        let bare = text.trim_start_matches('\u{feff}');
        let start = file.text().find(bare).unwrap_or(0);
        Self { text, file, shift: start as isize - (text.len() - bare.len()) as isize }
    }

    /// Appends a range of the text, mapped to the copy.
    fn append(&self, traced: &mut SourceText, range: Range<usize>) {
        let shifted = |offset: usize| offset.saturating_add_signed(self.shift);
        let place = Place::new(self.file, shifted(range.start)..shifted(range.end));
        let own = &self.text[range.clone()];
        if place.text() == own {
            traced.push(place);
        } else if own.starts_with('\u{feff}') && own.len() > '\u{feff}'.len_utf8() {
            let after = range.start + '\u{feff}'.len_utf8();
            self.append(traced, range.start..after);
            self.append(traced, after..range.end);
        } else {
            traced.push_for(own, place);
        }
    }
}

/// All of a text, mapped to its saved copy.
pub(super) fn untraced(text: &str, captured: &Arc<SourceFile>) -> SourceText {
    let mut traced = SourceText::default();
    Saved::new(text, captured).append(&mut traced, 0..text.len());
    traced
}

pub(super) fn trace(index: &Index, text: &str, captured: &Arc<SourceFile>) -> SourceText {
    let saved = Saved::new(text, captured);
    let mut traced = SourceText::default();
    let mut end = 0;
    let fill = |traced: &mut SourceText, gap: Range<usize>| {
        // What is missing after a token is reported in the space that follows it.
        let space = text[gap.clone()].len() - text[gap.clone()].trim_start().len();
        let glued = if traced.is_empty() { gap.start } else { gap.start + space };
        traced.push_glue(&text[gap.start..glued]);
        saved.append(traced, glued..gap.end);
    };
    for (document, run) in runs(index, text) {
        let document = &index.documents[document];
        fill(&mut traced, end..run.text.start);
        end = run.text.end;
        if !run.is_hole {
            traced.append_range(document, run.origin);
        } else if let Some(hole) = document.place(run.origin) {
            traced.push_for(&text[run.text], hole);
        }
    }
    fill(&mut traced, end..text.len());
    traced
}

/// The runs in their order with their documents, each as long as it can be, so that a whole file
/// is one.
fn runs(index: &Index, text: &str) -> Vec<(usize, Run)> {
    let mut runs: Vec<(usize, Run)> = Vec::new();
    for (line, id) in origins(index, text, &trimmed_lines(text)) {
        let document = index.lines[id].document;
        for mut run in index.runs(id, &text[line.clone()]) {
            run.text = line.start + run.text.start..line.start + run.text.end;
            let continues = |last: &Run| {
                let between =
                    index.documents[document].as_str().get(last.origin.end..run.origin.start);
                !last.is_hole
                    && !run.is_hole
                    && between == Some(&text[last.text.end..run.text.start])
            };
            match runs.last_mut() {
                Some((own, last)) if *own == document && continues(last) => {
                    (last.text.end, last.origin.end) = (run.text.end, run.origin.end);
                }
                _ => runs.push((document, run)),
            }
        }
    }
    runs
}
