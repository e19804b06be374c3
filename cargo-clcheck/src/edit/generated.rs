//! Files that clcheck writes whole into a user's folder.
//!
//! The first line holds a checksum of the rest, which tells such a file from one that a user wrote
//! or edited.

use std::io::{self, ErrorKind};
use std::path::Path;

use clcheck_text::files;

fn with_checksum(body: &str) -> String {
    let checksum = clcheck_text::checksum(body);
    format!(
        "# Written by clcheck, which never replaces this file once it is edited ({checksum}).\n{body}"
    )
}

/// Writes a file whose comments start with `#`.
///
/// # Errors
/// If another text is there, which clcheck did not write or which has been edited since.
pub fn write(path: &Path, body: &str) -> io::Result<()> {
    match files::read_bytes(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        old => {
            // Git may have changed the line ends.
            let old = String::from_utf8_lossy(&old?).replace("\r\n", "\n");
            let is_untouched =
                old.split_once('\n').is_some_and(|(_, rest)| with_checksum(rest) == old);
            if !is_untouched && old != body {
                return Err(io::Error::other(
                    "it may hold someone's own work, so it was kept; delete it, or choose another folder",
                ));
            }
        }
    }
    files::write_atomically(path, with_checksum(body).as_bytes())
}
