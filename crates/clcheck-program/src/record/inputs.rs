//! What a record was made from, so that a check can tell whether it is stale.

/// The files and variables behind a record, each with a checksum of its text.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "read", derive(serde::Deserialize))]
pub struct Inputs {
    /// The Rust files that lead to kernels, and all for which [`Self::may_declare`] holds.
    pub files: Vec<(String, String)>,
    /// The variables that were read with `env!`, and that cargo does not watch.
    pub variables: Vec<(String, String)>,
}

impl Inputs {
    /// A checksum that every release and every compiler agrees on, unlike the standard hasher's.
    /// It is 64-bit FNV-1a.
    pub fn checksum(text: &str) -> String {
        let (mut sum, mut rest) = (0xcbf2_9ce4_8422_2325_u64, text.as_bytes());
        // A slice pattern is the fastest loop in an unoptimised build script.
        while let &[byte, ref after @ ..] = rest {
            sum = (sum ^ byte as u64).wrapping_mul(0x100_0000_01b3);
            rest = after;
        }
        format!("{sum:016x}")
    }

    /// Whether Rust source may declare a kernel, under any name, judging by its text alone.
    pub fn may_declare(rust: &str) -> bool {
        let starts = ["\"", "r\"", "r#", "include_str!", "concat!"];
        let mut values = rust.split("source:").skip(1).map(str::trim_start);
        rust.contains("cl_kernel")
            || values.any(|value| starts.iter().any(|start| value.starts_with(start)))
    }
}
