//! Rewriting a file that belongs to the user.

use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::Path;

/// Writes into the file itself, so that its owner, mode, attributes and links all stay.
///
/// Until the new contents are on disk, a copy of the old ones lies beside it.
pub fn in_place(path: &Path, contents: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut file =
        File::options().read(true).write(true).create(true).truncate(false).open(path)?;
    let mut old = Vec::new();
    file.read_to_end(&mut old)?;
    let mut backup = tempfile::Builder::new().prefix(".clcheck-backup-").tempfile_in(folder)?;
    overwrite(backup.as_file_mut(), &old)?;

    let Err(error) = overwrite(&mut file, contents) else { return Ok(()) };
    if overwrite(&mut file, &old).is_ok() {
        return Err(error);
    }
    let (_, kept) = backup.keep()?;
    Err(io::Error::other(format!("{error}; its old text is in `{}`", kept.display())))
}

fn overwrite(file: &mut File, contents: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(contents)?;
    file.set_len(contents.len() as u64)?;
    file.sync_all()
}
