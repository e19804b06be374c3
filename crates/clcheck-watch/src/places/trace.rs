//! Builds a text's source map from the origins of its lines.

use std::ops::Range;
use std::sync::Arc;

use clcheck_text::{Place, SourceFile, SourceText};

use super::align::origins;
use super::index::{Index, TextRun, trimmed_lines};

pub(super) fn trace(index: &Index, copy: &Arc<SourceFile>) -> SourceText {
    let text = copy.text();
    let mut traced = SourceText::default();
    let mut end = 0;
    let fill = |traced: &mut SourceText, gap: Range<usize>| {
        // What is missing after a token is reported in the space that follows it.
        let space = text[gap.clone()].len() - text[gap.clone()].trim_start().len();
        let glued = if traced.is_empty() { gap.start } else { gap.start + space };
        traced.push_glue(&text[gap.start..glued]);
        traced.push(Place::new(copy, glued..gap.end));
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
fn runs(index: &Index, text: &str) -> Vec<(usize, TextRun)> {
    let mut runs: Vec<(usize, TextRun)> = Vec::new();
    for (line, id) in origins(index, text, &trimmed_lines(text)) {
        let document = index.lines[id].document;
        for mut run in index.runs(id, &text[line.clone()]) {
            run.text = line.start + run.text.start..line.start + run.text.end;
            let continues = |last: &TextRun| {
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
