//! Keeps downloads and compilers' answers between runs.

use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

use crate::{Result, scratch};

/// A folder of the cache. `XTASK_CACHE` moves the cache, so that checkouts can share it.
pub fn folder(name: &str) -> Result<PathBuf> {
    let Some(root) = std::env::var_os("XTASK_CACHE") else { return scratch(name) };
    let folder = std::path::absolute(root)?.join(name);
    std::fs::create_dir_all(&folder)?;
    Ok(folder)
}

/// A hash that is the same on every machine.
pub fn hash(parts: &[&str]) -> u64 {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part);
        hasher.update([0]);
    }
    hasher.finalize()[..8].iter().fold(0, |hash, byte| hash << 8 | u64::from(*byte))
}

/// [`hash`] as text.
pub fn digest(parts: &[&str]) -> String {
    format!("{:016x}", hash(parts))
}

/// The answer to a question, which is asked only once. `question` is all that it depends on.
pub fn answer<T: Serialize + DeserializeOwned>(
    question: &[&str],
    ask: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let path = folder("answers")?.join(digest(question));
    if let Ok(kept) = std::fs::read(&path) {
        return Ok(serde_json::from_slice(&kept)?);
    }
    let answer = ask()?;
    clcheck_text::files::write_atomically(&path, &serde_json::to_vec(&answer)?)?;
    Ok(answer)
}
