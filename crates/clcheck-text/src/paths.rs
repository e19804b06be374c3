//! Paths as people write them.

use std::path::{Component, Path, PathBuf, Prefix};

/// A path without the `\\?\` that `canonicalize` gives it on Windows, which people do not write
/// and which keeps it from comparing equal to the same path as cargo gives it.
pub fn plain(path: &Path) -> PathBuf {
    let (Some(Component::Prefix(prefix)), Some(text)) = (path.components().next(), path.to_str())
    else {
        return path.to_owned();
    };
    match prefix.kind() {
        Prefix::VerbatimDisk(_) => text[r"\\?\".len()..].into(),
        Prefix::VerbatimUNC(..) => format!(r"\\{}", &text[r"\\?\UNC\".len()..]).into(),
        _ => path.to_owned(),
    }
}

/// Removes `.` and `..` from a path, except where a symbolic link gives `..` another meaning.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for component in plain(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidied.file_name().is_some() && !tidied.is_symlink() => {
                tidied.pop();
            }
            other => tidied.push(other),
        }
    }
    tidied
}

/// A path relative to `root` if it lies under it, with `/` between its parts.
pub fn relative(path: &Path, root: &Path) -> String {
    let path = tidy(path);
    let shown = path.strip_prefix(plain(root)).unwrap_or(&path).to_string_lossy();
    shown.replace(std::path::MAIN_SEPARATOR, "/")
}

/// A path from a folder, with `..` where it lies outside.
pub fn path_from(folder: &Path, path: &Path) -> String {
    let shared = folder.ancestors().enumerate().find(|(_, ancestor)| path.starts_with(ancestor));
    match shared {
        Some((steps, ancestor)) => "../".repeat(steps) + &relative(path, ancestor),
        None => path.to_string_lossy().into_owned(),
    }
}

#[cfg(windows)]
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_are_shown_plainly() {
        for (path, root, shown) in [
            (r"\\?\C:\a b\é\k.cl", r"c:\a b", "é/k.cl"),
            (r"C:\a\src\..\k.cl", r"\\?\C:\a", "k.cl"),
            (r"\\?\D:\k.cl", r"C:\a", "D:/k.cl"),
            (r"\\?\UNC\host\share\a\k.cl", r"\\host\share", "a/k.cl"),
        ] {
            assert_eq!(relative(path.as_ref(), root.as_ref()), shown);
        }
    }
}
