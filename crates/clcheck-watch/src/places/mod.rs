//! Finds where the user wrote what an application handed to its driver.

use std::path::Path;
use std::sync::Arc;

use clcheck_text::{Place, SourceFile, SourceText};

/// The files of a workspace.
pub struct Sources {}

impl Sources {
    /// Reads nothing yet.
    pub fn new(_root: &Path) -> Self {
        Self {}
    }

    /// The same text, mapped to `captured`, its saved copy.
    pub fn trace(&self, _text: &str, captured: &Arc<SourceFile>) -> SourceText {
        SourceText::of_file(captured)
    }

    /// The same options, with no file.
    pub fn trace_options(&self, options: &str) -> SourceText {
        SourceText::of_options(options)
    }

    /// The innermost call in the workspace, if it is known.
    pub fn frame(&self, _backtrace: &str) -> Option<Place> {
        None
    }
}
