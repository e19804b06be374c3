//! Writes captured text without replacing anything of the user's.

use std::path::{Component, Path, PathBuf};
use std::{fs, io};

use clcheck_text::{checksum, files, hash};

/// The folder, beside saved programs, that holds the hashes of each one's files.
const HASHES: &str = ".clcheck-saved";

/// A path and the text that belongs there.
pub(super) type File<'a> = (PathBuf, &'a str);

/// A path that is named after some files' content, so that runs side by side never disagree on a
/// file. `files_at` places the files for a path. A path is passed over if the user has edited one.
pub(super) fn path_for<'a>(
    folder: &Path,
    name: &str,
    files_at: impl Fn(&Path) -> Vec<File<'a>>,
) -> PathBuf {
    let mut number = hash(files_at(Path::new(name))) as u32;
    loop {
        let path = folder.join(format!("{name}-{number:08x}"));
        if !files_at(&path).iter().any(is_in_the_way) {
            return path;
        }
        number = number.wrapping_add(1);
    }
}

fn is_in_the_way((path, text): &File) -> bool {
    let holds_text = || path.is_file() && fs::read(path).is_ok_and(|own| own == text.as_bytes());
    path.symlink_metadata().is_ok() && !holds_text()
}

/// Writes a file that does not exist yet. It is an error if one with other text does.
pub(super) fn create(file @ (path, text): &File) -> io::Result<()> {
    if is_in_the_way(file) {
        let message = format!("`{}` already has other text", path.display());
        return Err(io::Error::new(io::ErrorKind::AlreadyExists, message));
    }
    if path.exists() { Ok(()) } else { files::write_atomically(path, text.as_bytes()) }
}

/// Saves a program as `NAME.cl`, `NAME.options` and `NAME.headers`, in place of an earlier run's.
///
/// If any of those is the user's, `NAME.captured` is used, which no other program is called.
pub(super) fn save(
    folder: &Path,
    name: &str,
    [source, options]: [&str; 2],
    headers: &[File],
) -> io::Result<()> {
    let mut stem = name.to_owned();
    let mut attempt = 1;
    let old = loop {
        if let Some(old) = saved_earlier(folder, &stem)? {
            break old;
        }
        let number = if attempt == 1 { String::new() } else { format!("-{attempt}") };
        (stem, attempt) = (format!("{name}.captured{number}"), attempt + 1);
    };
    let [source_path, options_path, header_folder] = paths(&stem);
    let mut new = vec![(source_path, source), (options_path, options)];
    new.extend(headers.iter().map(|(name, text)| (header_folder.join(name), *text)));

    let hashes: String = new.iter().map(|(path, text)| hash_line(path, text.as_bytes())).collect();
    old.iter().try_for_each(|path| fs::remove_file(folder.join(path)))?;
    files::write_atomically(&folder.join(HASHES).join(stem), hashes.as_bytes())?;
    new.into_iter().try_for_each(|(path, text)| create(&(folder.join(path), text)))
}

fn paths(stem: &str) -> [PathBuf; 3] {
    ["cl", "options", "headers"].map(|ending| format!("{stem}.{ending}").into())
}

fn hash_line(path: &Path, bytes: &[u8]) -> String {
    checksum([path.as_os_str().as_encoded_bytes(), b"\0", bytes].concat()) + "\n"
}

/// The files of this name, or `None` unless each is as an earlier run wrote it.
fn saved_earlier(folder: &Path, stem: &str) -> io::Result<Option<Vec<PathBuf>>> {
    let hashes = fs::read_to_string(folder.join(HASHES).join(stem)).unwrap_or_default();
    let (mut found, mut pending) = (Vec::new(), paths(stem).to_vec());
    while let Some(path) = pending.pop() {
        let whole = folder.join(&path);
        let Ok(metadata) = whole.symlink_metadata() else { continue };
        let is_listed = |bytes: Vec<u8>| hashes.contains(&hash_line(&path, &bytes));
        if metadata.is_dir() && !hashes.is_empty() && path.starts_with(&paths(stem)[2]) {
            for entry in fs::read_dir(whole)? {
                pending.push(path.join(entry?.file_name()));
            }
        } else if metadata.is_file() && fs::read(whole).is_ok_and(is_listed) {
            found.push(path);
        } else {
            return Ok(None);
        }
    }
    Ok(Some(found))
}

/// A header's name as a path that stays inside the folder that it is joined to.
pub(super) fn inside(name: &str) -> PathBuf {
    let parts = Path::new(name).components().filter_map(|part| match part {
        Component::Normal(part) => Some(part),
        Component::CurDir => None,
        _ => Some("__".as_ref()),
    });
    let path: PathBuf = parts.collect();
    if path.as_os_str().is_empty() { "__.h".into() } else { path }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_is_never_written_outside_its_folder() {
        let names = ["./sub/a.h", "../a.h", "/b.h", "sub/../../a.h", ""];
        let paths = ["sub/a.h", "__/a.h", "__/b.h", "sub/__/__/a.h", "__.h"];
        assert_eq!(names.map(inside), paths.map(PathBuf::from));
    }

    #[test]
    fn saved_headers_are_replaced_unless_the_user_has_added_one() {
        let folder = tempfile::tempdir().unwrap();
        let at = |path: &str| folder.path().join(path);
        let save = |header: &str| save(folder.path(), "k", [header, ""], &[(header.into(), "x")]);
        save("sub/a.h").unwrap();
        save("b.h").unwrap();
        assert!(at("k.headers/b.h").exists() && !at("k.headers/sub/a.h").exists());

        fs::write(at("k.headers/sub/own.h"), "own").unwrap();
        save("c.h").unwrap();
        assert!(at("k.headers/sub/own.h").exists() && at("k.captured.headers/c.h").exists());
        assert_eq!(fs::read_to_string(at("k.cl")).unwrap(), "b.h");
    }

    #[test]
    #[cfg(unix)]
    fn nothing_is_saved_through_a_link() {
        let folder = tempfile::tempdir().unwrap();
        let at = |path: &str| folder.path().join(path);
        std::os::unix::fs::symlink(at("absent"), at("k.options")).unwrap();
        save(folder.path(), "k", ["text", "-w"], &[]).unwrap();
        assert!(at("k.options").is_symlink() && !at("absent").exists() && !at("k.cl").exists());
        assert_eq!(fs::read_to_string(at("k.captured.options")).unwrap(), "-w");
    }
}
