//! The attribute behind `tests!(ignore_if_empty)`.

use clcheck_program::Record;
use proc_macro2::TokenStream;
use quote::quote;

const REASON: &str = "this build declares no OpenCL program, so clcheck has checked nothing";

/// `#[ignore]`, if the build helper found nothing. A record that cannot be read is left to the
/// test, which then fails and says why.
pub(crate) fn attribute() -> TokenStream {
    let record = std::env::var_os("CLCHECK_RECORD").map(std::fs::read_to_string);
    match record {
        Some(Ok(text)) if Record::is_empty_toml(&text) => quote!(#[ignore = #REASON]),
        _ => TokenStream::new(),
    }
}
