//! Remembers what drivers made of programs.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clcheck_device::workers::{BuildReply, BuildRequest};
use clcheck_frontend::Outline;
use clcheck_profile::Profile;
use clcheck_text::{checksum, files, hash};

/// The cache is cut back to this after each run that adds to it, least recently used first.
const MOST_BYTES: u64 = 32 << 20;
/// What a small file takes on disk.
const BLOCK_BYTES: u64 = 4096;

/// The prefixes of the variables through which drivers are configured.
const DRIVER_VARIABLES: [&str; 10] = [
    "POCL_",
    "RUSTICL_",
    "CLOVER_",
    "OCLGRIND_",
    "CLVK_",
    "AMD_OCL_",
    "CL_CONFIG_",
    "IGC_",
    "NEO",
    "Override",
];

/// A folder with one file for each result. A file that is damaged is a miss.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
}

/// All that the answer depends on; `None` if the driver may read files that are not known.
pub(crate) fn key(
    version: &str,
    device: &Profile,
    request: &BuildRequest,
    outline: &Outline,
) -> Option<String> {
    let is_drivers = |name: &str| DRIVER_VARIABLES.iter().any(|prefix| name.starts_with(prefix));
    let mut variables: Vec<_> =
        std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_drivers)).collect();
    variables.sort();
    // No build depends on the host's values, and some, such as a CPU's clock, change by themselves.
    let mut device = device.clone();
    device.host = Default::default();
    // The request's folder is left out: only the headers found in it affect the answer.
    let setting = format!("{version} {device:?} {variables:?} {}", request.only_names);
    let headers: Vec<&str> = outline.headers.iter().map(|header| header.as_str()).collect();
    let key = hash((setting, &request.source, &request.options, headers));
    (!outline.has_unknown_inputs).then(|| format!("{key:016x}"))
}

impl Cache {
    /// The cache of a workspace.
    pub fn under_target(target_directory: &Path) -> Self {
        Self { folder: target_directory.join("clcheck/cache") }
    }

    /// The cache for loose files, if the user has a cache directory.
    #[cfg(feature = "user-cache")]
    pub fn of_user() -> Option<Self> {
        use etcetera::BaseStrategy;

        let folders = etcetera::base_strategy::choose_native_strategy().ok()?;
        Some(Self { folder: folders.cache_dir().join("clcheck") })
    }

    pub(crate) fn get(&self, key: &str) -> Option<BuildReply> {
        let path = self.folder.join(key);
        let text = String::from_utf8(files::read_bytes(&path).ok()?).ok()?;
        let (sum, json) = text.split_once('\n')?;
        // Marks the entry as recently used. A read-only cache still works without that.
        let _ = fs::File::options()
            .append(true)
            .open(&path)
            .and_then(|file| file.set_modified(SystemTime::now()));
        if sum != checksum(format!("{key}{json}")) {
            return None;
        }
        serde_json::from_str(json).ok()
    }

    /// A cache that cannot be written only costs time, so errors are dropped.
    pub(crate) fn put(&self, key: &str, reply: &BuildReply) {
        let Ok(json) = serde_json::to_string(reply) else { return };
        let entry = format!("{}\n{json}", checksum(format!("{key}{json}")));
        let _ = files::write_atomically(&self.folder.join(key), entry.as_bytes());
    }

    pub(crate) fn trim(&self) {
        self.trim_to(MOST_BYTES);
    }

    fn trim_to(&self, most: u64) {
        let describe = |entry: fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((
                metadata.modified().ok()?,
                metadata.len().next_multiple_of(BLOCK_BYTES),
                entry.path(),
            ))
        };
        let mut entries: Vec<_> = fs::read_dir(&self.folder)
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(describe)
            .collect();
        entries.sort_by(|a, b| b.cmp(a));
        let mut kept = 0;
        for (_, bytes, path) in entries {
            kept += bytes;
            if kept > most {
                let _ = fs::remove_file(path);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::time::Duration;

    use clcheck_text::{SourceFile, SourceText};

    use super::*;

    #[test]
    fn each_part_of_the_key_is_seen() {
        type Parts = (&'static str, Profile, BuildRequest, Outline);
        let changes: [fn(&mut Parts); 9] = [
            |_| {},
            |parts| parts.0 = "0.2.0",
            |parts| parts.1.name = "another device".into(),
            |parts| parts.1.driver = Some("2".into()),
            |parts| parts.1.platform = Some("another platform".into()),
            |parts| parts.2.source = "x".into(),
            |parts| parts.2.options = "x".into(),
            |parts| {
                parts.3.headers.push(Arc::new(SourceText::of_file(&SourceFile::new("a.h", "1"))))
            },
            |parts| {
                parts.3.headers.push(Arc::new(SourceText::of_file(&SourceFile::new("a.h", "2"))))
            },
        ];
        let keys = changes.map(|change| {
            let mut parts: Parts =
                ("0.1.0", Profile::default(), BuildRequest::default(), Outline::default());
            change(&mut parts);
            key(parts.0, &parts.1, &parts.2, &parts.3).unwrap()
        });
        assert_eq!(keys.iter().collect::<std::collections::BTreeSet<_>>().len(), changes.len());
    }

    #[test]
    fn a_damaged_or_misplaced_entry_is_a_miss() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().into() };
        let reply = BuildReply::Refused { error: "e".into(), log: "line 1".into() };
        cache.put("a", &reply);
        assert_eq!(cache.get("a"), Some(reply));
        let entry = fs::read_to_string(folder.path().join("a")).unwrap();
        fs::write(folder.path().join("b"), &entry).unwrap();
        fs::write(folder.path().join("a"), entry.replace("line 1", "line 2")).unwrap();
        assert_eq!((cache.get("a"), cache.get("b")), (None, None));
    }

    #[test]
    fn the_least_recently_used_entries_go_first() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache { folder: folder.path().into() };
        for (age, key) in [(30, "used"), (20, "old"), (10, "new")] {
            cache.put(key, &BuildReply::Built(Vec::new()));
            let file = fs::File::options().append(true).open(folder.path().join(key)).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age)).unwrap();
        }
        cache.get("used").unwrap();
        cache.trim_to(2 * BLOCK_BYTES);
        assert_eq!(["used", "old", "new"].map(|key| cache.get(key).is_some()), [true, false, true]);
    }
}
