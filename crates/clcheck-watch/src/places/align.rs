//! Decides which line of the workspace each line of a text came from.
//!
//! A *stretch* is a row of the text's lines that follow each other in one file too. A line belongs
//! to the stretch that spells out most of the text. So `}` is settled by its neighbours, and a line
//! that two stretches explain equally well is settled by neither.

use std::collections::HashMap;
use std::ops::Range;

use super::index::{Index, LineId};
use super::template::{is_word, weight};

/// So many bytes, not counting space, must agree before that is taken for more than chance.
const LEAST_EVIDENCE: usize = 12;

/// A text that is shorter still must agree wholly, and have at least so many.
const LEAST_TEXT: usize = 4;

/// A range of the text, and the line that it came from.
pub(super) type Origin = (Range<usize>, LineId);

/// The best match so far. A tie leaves no choice.
#[derive(Clone, Default)]
struct Best<T> {
    /// The bytes that agree, and whether they make up whole files or literals.
    score: (usize, bool),
    choice: Option<T>,
}

impl<T> Best<T> {
    fn offer(&mut self, score: (usize, bool), choice: T) {
        if score > self.score {
            *self = Self { score, choice: Some(choice) };
        } else if score == self.score {
            self.choice = None;
        }
    }
}

/// The origins that are certain, in the order of the text. `lines` are its trimmed lines.
pub(super) fn origins(index: &Index, text: &str, lines: &[Range<usize>]) -> Vec<Origin> {
    let texts: Vec<&str> = lines.iter().map(|line| &text[line.clone()]).collect();
    let least = weight(text).clamp(LEAST_TEXT, LEAST_EVIDENCE);
    let mut origins = Vec::new();
    for (line, best) in lines.iter().zip(best_lines(index, &texts)) {
        if best.score.0 < least {
            origins.extend(pieces(index, text, line.clone()));
        } else if let Some(id) = best.choice {
            origins.push((line.clone(), id));
        }
    }
    origins
}

fn best_lines(index: &Index, lines: &[&str]) -> Vec<Best<LineId>> {
    let mut best = vec![Best::default(); lines.len()];
    // Where the last stretch with each distance between its two numberings ended.
    let mut ends: HashMap<usize, usize> = HashMap::new();
    for (number, line) in lines.iter().enumerate() {
        for id in index.candidates(line) {
            let shift = id.wrapping_sub(number);
            if ends.get(&shift).is_some_and(|&end| number < end) {
                continue;
            }
            let Some((stretch, evidence)) = stretch(index, lines, number, id) else { continue };
            ends.insert(shift, stretch.end);
            let id_of = |number: usize| number.wrapping_add(shift);
            let is_whole = index.is_first_of_document(id_of(stretch.start))
                && index.is_last_of_document(id_of(stretch.end - 1));
            for number in stretch {
                best[number].offer((evidence, is_whole), id_of(number));
            }
        }
    }
    best
}

/// The stretch in which a line of the text is a line of the index, and the bytes that agree in it.
fn stretch(
    index: &Index,
    lines: &[&str],
    number: usize,
    id: LineId,
) -> Option<(Range<usize>, usize)> {
    let file = index.lines[id].file;
    let evidence_at = |step: isize| {
        let (number, id) = (number.checked_add_signed(step)?, id.checked_add_signed(step)?);
        index.lines.get(id).filter(|line| line.file == file)?;
        index.evidence(id, lines.get(number)?)
    };
    let (mut range, mut total) = (number..number + 1, evidence_at(0)?);
    for evidence in (1..).map_while(evidence_at) {
        range.end += 1;
        total += evidence;
    }
    for evidence in (1..).map_while(|step: isize| evidence_at(-step)) {
        range.start -= 1;
        total += evidence;
    }
    Some((range, total))
}

/// The origins within a line that was joined from several literals or files.
fn pieces(index: &Index, text: &str, line: Range<usize>) -> Vec<Origin> {
    let splits_word = |at: usize| text[..at].ends_with(is_word) && text[at..].starts_with(is_word);
    let mut origins = Vec::new();
    let mut at = line.start;
    while let Some(first) = text[at..line.end].chars().next() {
        let rest = &text[at..line.end];
        let mut best = Best::default();
        for &id in index.pieces_starting(rest).iter().filter(|_| !splits_word(at)) {
            let Some(length) = index.prefix_length(id, rest) else { continue };
            // Only a document's own ends can be joined to something.
            let fits = (at == line.start || index.is_first_of_document(id))
                && (length == rest.len() || index.is_last_of_document(id))
                && !splits_word(at + length);
            if let Some(evidence) = index.evidence(id, &rest[..length]).filter(|_| fits) {
                best.offer((evidence, false), (at..at + length, id));
            }
        }
        match best.choice.filter(|_| best.score.0 >= LEAST_EVIDENCE) {
            Some(origin) => {
                at = origin.0.end;
                origins.push(origin);
            }
            None => at += first.len_utf8(),
        }
    }
    origins
}
