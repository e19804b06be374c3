//! Finds where the user wrote what an application handed to its driver.
//!
//! A driver is given only text. `index` holds every line of the workspace's files and string
//! literals, `align` decides which of them each line of the text came from, and `trace` turns
//! that into a source map.

mod align;
mod frame;
mod index;
mod template;
#[cfg(test)]
mod tests;
mod trace;
mod workspace;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use clcheck_text::{Place, SourceFile, SourceText};

use self::index::Index;
use self::workspace::Workspace;

/// The files of a workspace. They are read when they are first needed.
pub struct Sources {
    workspace: Workspace,
    index: OnceLock<Index>,
}

impl Sources {
    /// The files under `root`, from which their paths are shown.
    pub fn new(root: &Path) -> Self {
        Self { workspace: Workspace::new(root), index: OnceLock::new() }
    }

    /// A copy of what a driver was given, mapped to the files and literals that it came from. Text
    /// of uncertain origin stays mapped to the copy.
    pub fn trace(&self, copy: &Arc<SourceFile>) -> SourceText {
        if copy.text().trim().is_empty() {
            return SourceText::of_file(copy);
        }
        trace::trace(self.index.get_or_init(|| Index::of(&self.workspace)), copy)
    }

    /// The name of the innermost call in the workspace, given what `std::backtrace` prints.
    pub fn frame(&self, backtrace: &str) -> Option<Place> {
        frame::innermost(&self.workspace, backtrace)
    }

    /// The Rust test that such a stack is in, with the place of the test's own call.
    pub fn test(&self, backtrace: &str) -> Option<(String, Option<Place>)> {
        frame::test(&self.workspace, backtrace)
    }
}
