//! What a record was made from, so that a check can tell whether it is stale.

/// The files and variables behind a record, each with the [`clcheck_text::checksum`] of its text.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "read", derive(serde::Deserialize))]
pub struct Inputs {
    /// The Rust files that lead to kernels, and all for which [`Self::may_declare`] holds.
    pub files: Vec<(String, String)>,
    /// The variables that were read with `env!`, and that cargo does not watch.
    pub variables: Vec<(String, String)>,
}

impl Inputs {
    /// Whether Rust source may declare a kernel, under any name, judging by its text alone.
    pub fn may_declare(rust: &str) -> bool {
        let starts = ["\"", "r\"", "r#", "include_str!", "concat!"];
        let mut values = rust.split("source:").skip(1).map(str::trim_start);
        rust.contains("cl_kernel")
            || values.any(|value| starts.iter().any(|start| value.starts_with(start)))
    }
}
