//! 64-bit FNV-1a. Unlike the standard hasher, it is the same in every Rust release.

use std::hash::{Hash, Hasher};

struct Fnv(u64);

impl Default for Fnv {
    fn default() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }
}

impl Hasher for Fnv {
    fn write(&mut self, mut bytes: &[u8]) {
        // A slice pattern is the fastest loop in an unoptimised build script.
        while let &[byte, ref rest @ ..] = bytes {
            self.0 = (self.0 ^ byte as u64).wrapping_mul(0x100_0000_01b3);
            bytes = rest;
        }
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// The hash of a value, for keys and generated names. It may differ between platforms.
pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = Fnv::default();
    value.hash(&mut hasher);
    hasher.finish()
}

/// The hash of some bytes as 16 hexadecimal digits. Stored files hold these, so it must not change.
pub fn checksum(bytes: impl AsRef<[u8]>) -> String {
    let mut hasher = Fnv::default();
    hasher.write(bytes.as_ref());
    format!("{:016x}", hasher.finish())
}

#[cfg(test)]
mod tests {
    #[test]
    fn checksums_are_the_published_values_of_fnv_1a() {
        let expected = ["cbf29ce484222325", "af63dc4c8601ec8c", "85944171f73967e8"];
        assert_eq!(["", "a", "foobar"].map(super::checksum), expected);
    }
}
