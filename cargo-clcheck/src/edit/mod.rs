//! Changes to the user's files, which keep everything that they are not about.

pub mod build_script;
mod exits;
pub mod fix;
pub mod generated;
pub mod manifest;
pub mod origin;
pub mod requires;
pub mod versions;

use std::path::{Path, PathBuf};

use clcheck_text::files;

use crate::error::CommandError;

/// A text file, read so that it can be written back in the same form.
pub struct Document {
    path: PathBuf,
    text: String,
    has_byte_order_mark: bool,
}

impl Document {
    /// A file that does not exist reads as empty.
    pub fn open_or_new(path: &Path) -> Result<Self, CommandError> {
        let text = match std::fs::read_to_string(path) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
            other => other.map_err(|error| format!("cannot read `{}`: {error}", path.display()))?,
        };
        let bare = text.strip_prefix('\u{feff}');
        Ok(Self {
            path: path.to_owned(),
            has_byte_order_mark: bare.is_some(),
            text: bare.unwrap_or(&text).to_owned(),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn with_own_line_ends(&self, text: &str) -> String {
        text.replace("\r\n", "\n").replace('\n', line_end(&self.text))
    }

    /// Gives the file a new text in one step, unless someone has changed it since it was read.
    pub fn replace(&self, text: &str) -> Result<(), CommandError> {
        if Self::open_or_new(&self.path)?.text != self.text {
            let path = self.path.display();
            return Err(format!("`{path}` changed while clcheck ran; run the command again").into());
        }
        let contents = format!("{}{text}", if self.has_byte_order_mark { "\u{feff}" } else { "" });
        let written = files::write_atomically(&self.path, contents.as_bytes());
        written.map_err(|error| format!("cannot write `{}`: {error}", self.path.display()).into())
    }
}

fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// Where the line that holds an offset starts.
fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
}

/// What precedes an offset on its line, if that is only blanks.
fn indent_before(text: &str, offset: usize) -> Option<&str> {
    Some(&text[line_start(text, offset)..offset]).filter(|before| before.trim().is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_made_since_the_reading_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("build.rs");
        let document = Document::open_or_new(&path).unwrap();
        std::fs::write(&path, "theirs").unwrap();
        assert!(document.replace("ours").is_err());
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "theirs");
    }
}
