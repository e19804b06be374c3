//! Which files are the user's own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use clcheck_text::{SourceFile, files, walk};

/// A larger file is data, or is generated.
const LARGEST_FILE: u64 = 4 << 20;

/// The root may be a home folder. The search goes level by level, and ends after so many names.
const MOST_ENTRIES: usize = 100_000;

pub(super) struct Workspace {
    root: PathBuf,
    /// The root without symbolic links, as compilers may record it.
    real_root: PathBuf,
    paths: OnceLock<Vec<PathBuf>>,
    /// The files that frames have named.
    opened: Mutex<HashMap<PathBuf, Option<Arc<SourceFile>>>>,
}

impl Workspace {
    pub(super) fn new(root: &Path) -> Self {
        let root = std::env::current_dir().unwrap_or_default().join(root);
        let real_root = root.canonicalize().unwrap_or_else(|_| root.clone());
        Self {
            root: files::tidy(&root),
            real_root,
            paths: OnceLock::new(),
            opened: Mutex::default(),
        }
    }

    /// Every file, relative to the root, the nearest first.
    pub(super) fn paths(&self) -> &[PathBuf] {
        let is_own = |folder: &Path| !self.is_foreign(folder);
        self.paths.get_or_init(|| walk::files(&self.root, MOST_ENTRIES, is_own))
    }

    fn is_foreign(&self, folder: &Path) -> bool {
        walk::is_hidden(folder)
            || folder.ends_with("node_modules")
            // Under `src`, `target` may be a module.
            || folder.ends_with("target") && !folder.iter().any(|part| part == "src")
            || walk::is_generated(&self.root.join(folder))
    }

    /// An absolute path relative to the root, if it is the user's.
    pub(super) fn own(&self, path: &Path) -> Option<PathBuf> {
        let path = files::tidy(path);
        let relative = path.strip_prefix(&self.root).or(path.strip_prefix(&self.real_root)).ok()?;
        let mut folders = relative.ancestors().skip(1).filter(|each| each.file_name().is_some());
        if folders.any(|folder| self.is_foreign(folder)) {
            return None;
        }
        Some(relative.to_owned())
    }

    /// The file at a path from the root, unless it is huge or is not text.
    pub(super) fn read(&self, path: &Path) -> Option<Arc<SourceFile>> {
        let whole = self.root.join(path);
        let metadata = whole.metadata().ok()?;
        if !metadata.is_file() || metadata.len() > LARGEST_FILE {
            return None;
        }
        let bytes = files::read_bytes(&whole).ok().filter(|bytes| !bytes.contains(&0))?;
        Some(SourceFile::new(files::relative(&whole, &self.root), String::from_utf8_lossy(&bytes)))
    }

    /// Like [`Self::read`], but cached.
    pub(super) fn open(&self, path: &Path) -> Option<Arc<SourceFile>> {
        let mut opened = self.opened.lock().unwrap_or_else(PoisonError::into_inner);
        opened.entry(path.to_owned()).or_insert_with(|| self.read(path)).clone()
    }
}
