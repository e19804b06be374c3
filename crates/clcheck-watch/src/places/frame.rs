//! Finds the user's call in a backtrace.

use std::path::Path;
use std::sync::Arc;

use clcheck_text::{Place, Position, SourceFile, files};

use super::template::is_word;
use super::workspace::Workspace;

/// The layer's own source, which is in the workspace when clcheck watches its own examples.
const LAYER: &str = "clcheck-watch/layer/";

/// A function, and where it made its call.
struct Frame<'a> {
    function: &'a str,
    path: &'a str,
    line: usize,
    column: Option<usize>,
}

/// Each function of a backtrace from the innermost on, with its position if it has one.
fn frames(backtrace: &str) -> Vec<(&str, Option<&str>)> {
    let mut frames: Vec<(&str, Option<&str>)> = Vec::new();
    for line in backtrace.lines().map(str::trim) {
        match (line.strip_prefix("at "), frames.last_mut()) {
            (Some(position), Some((_, own @ None))) => *own = Some(position),
            (Some(position), _) => frames.push(("", Some(position))),
            (None, _) => frames.push((line.split_once(": ").map_or(line, |(_, name)| name), None)),
        }
    }
    frames
}

fn place(workspace: &Workspace, (function, position): (&str, Option<&str>)) -> Option<Place> {
    let frame = Frame::parse(function, position?)?;
    frame.call(&frame.file(workspace)?)
}

pub(super) fn innermost(workspace: &Workspace, backtrace: &str) -> Option<Place> {
    frames(backtrace).into_iter().find_map(|frame| place(workspace, frame))
}

/// The name of the Rust test that a stack is in, and the test's own call.
///
/// The harness calls a closure that is named after the test, and that closure calls the test.
pub(super) fn test(workspace: &Workspace, backtrace: &str) -> Option<(String, Option<Place>)> {
    let frames = frames(backtrace);
    let is_harness = |(function, position): &(&str, Option<&str>)| {
        function.starts_with("test::__rust_begin")
            || position.is_some_and(|own| own.contains("/library/test/src/"))
    };
    let inner = &frames[..frames.iter().position(is_harness)?];
    let closure = inner.iter().rposition(|(function, _)| {
        !function.contains("FnOnce") && !function.starts_with("call_once")
    })?;
    let (path, last) = inner[closure].0.rsplit_once("::")?;
    let (_, name) = path.split_once("::").filter(|_| last.contains("{closure"))?;
    Some((name.to_owned(), closure.checked_sub(1).and_then(|index| place(workspace, inner[index]))))
}

impl<'a> Frame<'a> {
    /// Reads `path:line:column` or `path:line`.
    fn parse(function: &'a str, position: &'a str) -> Option<Self> {
        let split = |text: &'a str| {
            let (before, number) = text.rsplit_once(':')?;
            Some((before, number.parse::<usize>().ok()?))
        };
        let (before, last) = split(position)?;
        Some(match split(before) {
            Some((path, line)) => Self { function, path, line, column: Some(last) },
            None => Self { function, path: before, line: last, column: None },
        })
    }

    fn file(&self, workspace: &Workspace) -> Option<Arc<SourceFile>> {
        let path = Path::new(self.path);
        if self.path.contains(LAYER) {
            return None;
        }
        if path.is_absolute() {
            return workspace.open(&workspace.own(path)?);
        }
        // It starts from the process's folder, which for a test is that of its package.
        let ending = files::tidy(path);
        let paths = workspace.paths().iter().filter(|path| path.ends_with(&ending));
        let mut candidates: Vec<_> = paths.filter_map(|path| workspace.open(path)).collect();
        candidates.retain(|file| file.line(self.line).is_some());
        if candidates.len() > 1 {
            candidates.retain(|file| self.may_be_in(file));
        }
        if candidates.len() == 1 { candidates.pop() } else { None }
    }

    /// Whether a file names the function, as `test` in `3: app::test::{{closure}}::h0123`.
    fn may_be_in(&self, file: &SourceFile) -> bool {
        let is_hash = |part: &str| part.len() == 17 && part.starts_with('h');
        let mut parts = self.function.rsplit([':', ' ']);
        let name =
            parts.find(|part| !part.is_empty() && part.chars().all(is_word) && !is_hash(part));
        name.is_some_and(|name| file.text().split(|c| !is_word(c)).any(|word| word == name))
    }

    /// The name at the column, or else all of the line.
    fn call(&self, file: &Arc<SourceFile>) -> Option<Place> {
        let line = file.line(self.line)?;
        let text = file.text();
        let column = self.column.map(|column| Position { line: self.line, column });
        if let Some(at) = column.and_then(|position| file.offset(position)) {
            let is_name = |c| is_word(c) || c == ':';
            // Some C compilers point at the bracket after the name.
            let start = line.start + text[line.start..at].trim_end_matches(is_word).len();
            let end = line.end - text[at..line.end].trim_start_matches(is_name).len();
            let name = text[start..end].trim_end_matches(':');
            if !name.is_empty() {
                return Some(Place::new(file, start..start + name.len()));
            }
        }
        let start = line.end - text[line.clone()].trim_start().len();
        Some(Place::new(file, start..start + text[line].trim().len()))
    }
}
