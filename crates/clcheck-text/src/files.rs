//! Reading files as people save them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use crate::SourceFile;
use crate::limits::SOURCE_BYTES;
pub use crate::paths::{path_from, plain, relative, tidy};
pub use crate::write::write_atomically;

/// Reads a file of at most [`SOURCE_BYTES`].
pub fn read_bytes(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let expected = file.metadata()?.len().min(SOURCE_BYTES as u64);
    let mut bytes = Vec::with_capacity(expected as usize + 1);
    file.take(SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > SOURCE_BYTES {
        let limit = SOURCE_BYTES >> 20;
        return Err(io::Error::other(format!("it is larger than the limit of {limit} MiB")));
    }
    Ok(bytes)
}

/// Text without its byte-order mark. It is UTF-8 unless the mark says UTF-16, as PowerShell writes it.
pub fn decode(bytes: &[u8]) -> String {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        String::from_utf16_lossy(&units)
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    }
}

/// Reads a file for a compiler. UTF-16 is refused, since that is what the compiler would do.
fn read_source(path: &Path) -> io::Result<Vec<u8>> {
    let bytes = read_bytes(path)?;
    let cause = match bytes[..] {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => "it is UTF-16",
        [0, ..] | [_, 0, ..] => "it has zero bytes, like UTF-16",
        _ => return Ok(bytes),
    };
    Err(io::Error::other(format!("{cause}, which compilers refuse; save the file as UTF-8")))
}

/// Reads a kernel or a header. Drivers take any bytes in a comment, so it need not all be UTF-8.
pub fn read(path: &Path) -> io::Result<Arc<SourceFile>> {
    // Validating is several times faster than the lossy conversion, and needs no copy.
    let text = String::from_utf8(read_source(path)?)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    Ok(share(SourceFile::new(path.to_string_lossy(), text)))
}

/// Reads a file that must be UTF-8, as Rust demands of its own files and of `include_str!`.
pub fn read_utf8(path: &Path) -> io::Result<Arc<SourceFile>> {
    let text = String::from_utf8(read_source(path)?).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.iter().filter(|&&byte| byte == b'\n').count() + 1;
        io::Error::other(format!("line {line} is not UTF-8; save the file as UTF-8"))
    })?;
    Ok(share(SourceFile::new(path.to_string_lossy(), text)))
}

/// Swaps a file that was just read for an equal one that is still in use, so that many programs
/// hold one copy of a header. The texts are compared, so an edit is never missed.
fn share(file: Arc<SourceFile>) -> Arc<SourceFile> {
    static IN_USE: Mutex<BTreeMap<String, Weak<SourceFile>>> = Mutex::new(BTreeMap::new());
    let mut in_use = IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(earlier) = in_use.get(file.path()).and_then(Weak::upgrade)
        && earlier.text() == file.text()
    {
        return earlier;
    }
    // Sweeping only now and then keeps the cost of each reading constant.
    if in_use.len().is_power_of_two() {
        in_use.retain(|_, file| file.strong_count() > 0);
    }
    in_use.insert(file.path().to_owned(), Arc::downgrade(&file));
    file
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn utf16_is_refused_by_name_and_a_latin1_comment_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.cl");
        for text in ["\u{feff}int a;", "int a;"] {
            for unit in [u16::to_le_bytes, u16::to_be_bytes] {
                fs::write(&path, text.encode_utf16().flat_map(unit).collect::<Vec<_>>()).unwrap();
                for reader in [read, read_utf8] {
                    assert!(reader(&path).err().unwrap().to_string().contains("UTF-16"));
                }
            }
        }
        fs::write(&path, b"/* caf\xe9 */ int a;").unwrap();
        assert_eq!(read(&path).unwrap().text(), "/* caf\u{fffd} */ int a;");
    }

    #[test]
    fn a_byte_order_mark_chooses_the_encoding() {
        let marked = "\u{feff}é 𝄞";
        for unit in [u16::to_le_bytes, u16::to_be_bytes] {
            assert_eq!(decode(&marked.encode_utf16().flat_map(unit).collect::<Vec<_>>()), "é 𝄞");
        }
        assert_eq!(decode(marked.as_bytes()), "é 𝄞");
        assert_eq!(decode(b"caf\xe9"), "caf\u{fffd}");
    }

    #[test]
    fn a_file_is_shared_until_it_changes() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.h");
        fs::write(&path, "old").unwrap();
        let first = read(&path).unwrap();
        assert!(Arc::ptr_eq(&first, &read(&path).unwrap()));
        fs::write(&path, "new").unwrap();
        assert_eq!((first.text(), read(&path).unwrap().text()), ("old", "new"));
    }
}
