//! Writing files safely.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

/// As many symbolic links as Linux follows.
const MOST_LINKS: usize = 40;

/// Writes a file in one step, so that it has its old contents or its new ones whenever the process
/// ends. Missing folders are made.
///
/// It follows symbolic links, and keeps the mode and, where the system allows, the owner. Other hard
/// links to the file keep the old contents.
///
/// # Errors
/// If writing fails, or the path names a read-only file or no plain file. Nothing is changed then.
pub fn write_atomically(path: &Path, contents: &[u8]) -> io::Result<()> {
    let path = follow_links(path)?;
    let old = fs::metadata(&path).ok();
    // Renaming asks only for the folder's permission.
    match &old {
        Some(old) if !old.is_file() => return Err(io::Error::other("it is not a plain file")),
        Some(old) if old.permissions().readonly() => {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        Some(_) => {}
        None => path.parent().map_or(Ok(()), fs::create_dir_all)?,
    }
    let (draft, file) = create_draft(&path)?;
    let written = fill(file, contents, old.as_ref()).and_then(|()| fs::rename(&draft, &path));
    if written.is_err() {
        let _ = fs::remove_file(&draft);
    }
    written
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// A new file beside `path`, under a name that nothing else has.
fn create_draft(path: &Path) -> io::Result<(PathBuf, File)> {
    let mut serial = 0_u64;
    loop {
        let draft = path.with_file_name(format!(".clcheck-{}-{serial}.tmp", std::process::id()));
        match File::create_new(&draft) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => serial += 1,
            created => return Ok((draft, created?)),
        }
    }
}

fn fill(mut draft: File, contents: &[u8], old: Option<&Metadata>) -> io::Result<()> {
    let Some(old) = old else { return draft.write_all(contents) };
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root can give a file away, but a member of its group can keep the group.
        let _ = fchown(&draft, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(&draft, None, Some(old.gid())));
    }
    draft.set_permissions(old.permissions())?;
    draft.write_all(contents)?;
    // After a power cut, the name must not lead to contents that never reached the disk.
    draft.sync_all()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_atomic_write_leaves_only_the_file() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.toml");
        write_atomically(&path, b"old").unwrap();
        write_atomically(&path, b"new").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"new");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    #[cfg(unix)]
    fn links_stay_and_what_may_not_be_written_is_refused() {
        use std::os::unix::fs::{PermissionsExt, symlink};

        let folder = tempfile::tempdir().unwrap();
        let [link, real, circle] = ["link", "real", "circle"].map(|name| folder.path().join(name));
        symlink("real", &link).unwrap();
        write_atomically(&link, b"old").unwrap();
        assert!(link.is_symlink());

        symlink("circle", &circle).unwrap();
        fs::set_permissions(&real, fs::Permissions::from_mode(0o444)).unwrap();
        for (path, cause) in [(&*link, "read-only"), (&circle, "loop"), (folder.path(), "plain")] {
            assert!(write_atomically(path, b"new").unwrap_err().to_string().contains(cause));
        }
        assert_eq!(fs::read(&real).unwrap(), b"old");
    }
}
