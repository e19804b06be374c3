//! Every line that a program could have been made from.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::path::Path;

use clcheck_rust::literals;
use clcheck_text::SourceText;

use super::template::{Template, is_word, weight};
use super::workspace::Workspace;

/// Files that quote kernels or hold data, but that no application builds.
const PASSIVE: [&str; 17] = [
    "md", "rst", "html", "svg", "json", "sarif", "csv", "tsv", "lock", "log", "snap", "stderr",
    "stdout", "orig", "bak", "patch", "options",
];

/// No more text than this is read. Kernels and Rust come first.
const MOST_BYTES: usize = 32 << 20;

/// A line with more possible origins than this is traced only through its neighbours.
const MOST_CANDIDATES: usize = 64;

/// A piece of a line is looked up by so many bytes.
const PREFIX: usize = 6;

/// A position in [`Index::lines`]. The lines of a file follow each other there.
pub(super) type LineId = usize;

/// A line that is not blank, without the space around it.
pub(super) struct SourceLine {
    /// Its file, or the value of its literal, in [`Index::documents`].
    pub(super) document: usize,
    pub(super) file: usize,
    range: Range<usize>,
    template: Option<Box<Template>>,
}

/// A range of a text, and the range of a document that gave it.
pub(super) struct TextRun {
    pub(super) text: Range<usize>,
    pub(super) origin: Range<usize>,
    /// Whether the origin is a hole that the text filled, and not the same text.
    pub(super) is_hole: bool,
}

#[derive(Default)]
pub(super) struct Index {
    pub(super) documents: Vec<SourceText>,
    pub(super) lines: Vec<SourceLine>,
    /// The lines that have no hole, by the hash of their text.
    whole: HashMap<u64, Vec<LineId>>,
    /// The templates with holes, each under the hash of its least used word.
    anchored: HashMap<u64, Vec<LineId>>,
    /// The first and last lines of documents, which may be joined to other text, by their start.
    edges: HashMap<[u8; PREFIX], Vec<LineId>>,
    hasher: RandomState,
}

/// The ranges of the lines that are not blank, without the space around them.
pub(super) fn trimmed_lines(text: &str) -> Vec<Range<usize>> {
    let is_space = |c: char| c.is_whitespace() || c == '\u{feff}' || c == '\0';
    let mut lines = Vec::new();
    let mut end = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        end += line.len();
        let start = end - line.trim_start_matches(is_space).len();
        if start < end {
            lines.push(start..start + line.trim_matches(is_space).len());
        }
    }
    lines
}

fn extension(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

impl Index {
    pub(super) fn of(workspace: &Workspace) -> Self {
        let mut paths: Vec<_> = workspace.paths().iter().collect();
        // `--save` writes each program's options beside it. Those copies are never an origin.
        let options = paths.iter().filter(|path| extension(path) == "options");
        let saved: HashSet<_> = options.map(|path| path.with_extension("cl")).collect();
        paths.retain(|path| !PASSIVE.contains(&extension(path)) && !saved.contains(*path));
        paths.sort_by_key(|path| !matches!(extension(path), "cl" | "h" | "rs"));
        let (mut index, mut bytes) = (Self::default(), 0);
        for (number, path) in paths.into_iter().enumerate() {
            let Some(file) = workspace.read(path) else { continue };
            let mut documents = match extension(path) {
                "rs" => literals::in_rust(&file),
                "c" | "cc" | "cpp" | "cxx" | "h" | "hpp" => {
                    literals::in_c(&file).into_iter().map(|text| (text, false)).collect()
                }
                _ => Vec::new(),
            };
            documents
                .extend((extension(path) != "rs").then(|| (SourceText::of_file(&file), false)));
            for (document, leads_macro) in documents {
                bytes += document.len();
                index.add(document, number, leads_macro);
            }
            if bytes > MOST_BYTES {
                break;
            }
        }
        index
    }

    fn add(&mut self, document: SourceText, file: usize, leads_macro: bool) {
        let text = document.as_str();
        let ranges = trimmed_lines(text);
        let mut templates = Vec::new();
        // Doubled braces give away a template that `include_str!` or `concat!` brings to its macro.
        if leads_macro || text.contains("{{") {
            let each = ranges.iter().map(|range| Template::parse(text, range.clone()));
            templates = each.collect::<Option<_>>().unwrap_or_default();
        }
        let (mut templates, count) = (templates.into_iter(), ranges.len());
        for (number, range) in ranges.into_iter().enumerate() {
            let (id, line) = (self.lines.len(), &text[range.clone()]);
            let template = templates.next().filter(|_| line.contains(['{', '}'])).map(Box::new);
            self.whole.entry(self.hasher.hash_one(line)).or_default().push(id);
            if let Some(template) = &template {
                self.add_template(template, id);
            }
            if number == 0 || number + 1 == count {
                let start = template.as_ref().map_or(line, |template| &template.parts[0].text);
                if let Some(prefix) = start.as_bytes().first_chunk() {
                    self.edges.entry(*prefix).or_default().push(id);
                }
            }
            self.lines.push(SourceLine { document: self.documents.len(), file, range, template });
        }
        self.documents.push(document);
    }

    fn add_template(&mut self, template: &Template, id: LineId) {
        if let [only] = &template.parts[..] {
            return self.whole.entry(self.hasher.hash_one(&only.text)).or_default().push(id);
        }
        let hashes = template.words().map(|word| self.hasher.hash_one(word));
        if let Some(rarest) = hashes.min_by_key(|hash| self.anchored.get(hash).map(Vec::len)) {
            self.anchored.entry(rarest).or_default().push(id);
        }
    }

    /// The lines that may have given this one. Very common lines are left out.
    pub(super) fn candidates(&self, line: &str) -> Vec<LineId> {
        let mut words: Vec<_> = line.split(|c| !is_word(c)).filter(|w| !w.is_empty()).collect();
        words.sort_unstable();
        words.dedup();
        let anchored =
            words.iter().filter_map(|word| self.anchored.get(&self.hasher.hash_one(word)));
        let lists = self.whole.get(&self.hasher.hash_one(line)).into_iter().chain(anchored);
        let short_lists = lists.filter(|list| list.len() <= MOST_CANDIDATES);
        short_lists.flatten().copied().take(4 * MOST_CANDIDATES).collect()
    }

    /// The first and last lines of documents that this text may start with.
    pub(super) fn pieces_starting(&self, text: &str) -> &[LineId] {
        let list = text.as_bytes().first_chunk().and_then(|prefix| self.edges.get(prefix));
        list.filter(|list| list.len() <= 4 * MOST_CANDIDATES).map_or(&[], Vec::as_slice)
    }

    /// The length of the prefix of a text that a line can produce.
    pub(super) fn prefix_length(&self, id: LineId, text: &str) -> Option<usize> {
        if text.starts_with(self.text(id)) {
            return Some(self.text(id).len());
        }
        self.lines[id].template.as_ref()?.shortest_prefix(text)
    }

    fn text(&self, id: LineId) -> &str {
        let line = &self.lines[id];
        &self.documents[line.document].as_str()[line.range.clone()]
    }

    /// How many bytes of a text are literally in a line, if the line can produce the text.
    pub(super) fn evidence(&self, id: LineId, text: &str) -> Option<usize> {
        if self.text(id) == text {
            return Some(weight(text));
        }
        let template = self.lines[id].template.as_ref()?;
        // A hole alone fits anything.
        template.fit(text).map(|_| template.weight()).filter(|&spelt| spelt > 0)
    }

    /// The runs of a text that a line gives.
    pub(super) fn runs(&self, id: LineId, text: &str) -> Vec<TextRun> {
        let line = &self.lines[id];
        let Some(template) = line.template.as_ref().filter(|_| self.text(id) != text) else {
            return vec![TextRun {
                text: 0..text.len(),
                origin: line.range.clone(),
                is_hole: false,
            }];
        };
        let (mut runs, mut end, mut next_hole) = (Vec::new(), 0, 0);
        for (number, start) in template.fit(text).into_iter().flatten().enumerate() {
            let Some(start) = start else { continue };
            // Holes count as one if the parts between them could be in several places.
            if end < start {
                let origin = template.holes[next_hole].start..template.holes[number - 1].end;
                runs.push(TextRun { text: end..start, origin, is_hole: true });
            }
            (end, next_hole) = (start, number);
            for range in template.parts[number].ranges.iter().filter(|range| !range.is_empty()) {
                let text = end..end + range.len();
                end = text.end;
                runs.push(TextRun { text, origin: range.clone(), is_hole: false });
            }
        }
        runs
    }

    pub(super) fn is_first_of_document(&self, id: LineId) -> bool {
        id == 0 || self.lines[id - 1].document != self.lines[id].document
    }

    pub(super) fn is_last_of_document(&self, id: LineId) -> bool {
        self.lines.get(id + 1).is_none_or(|next| next.document != self.lines[id].document)
    }
}
