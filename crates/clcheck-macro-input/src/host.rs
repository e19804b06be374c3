//! What an evaluation asks of the macro or the scan that runs it.

use std::path::PathBuf;

use clcheck_text::Place;
use proc_macro2::TokenTree;

/// What differs between expanding the macro and scanning a file.
pub trait Host {
    /// Where a token is written. For a literal, the text there is its spelling.
    fn place(&self, token: &TokenTree) -> Place;

    /// The value of `env!(name)`, or why there is none.
    ///
    /// # Errors
    /// If the variable is not set, or the host cannot see it.
    fn env(&self, name: &str) -> Result<String, String>;

    /// The folder of the package's manifest.
    fn package_folder(&self) -> PathBuf;
}
