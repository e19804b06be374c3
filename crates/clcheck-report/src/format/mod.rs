//! Every form in which a report is shown. All of them render the same list of findings.

#[cfg(feature = "machine")]
pub mod cargo_json;
#[cfg(feature = "machine")]
pub mod github;
#[cfg(feature = "machine")]
pub mod json;
#[cfg(feature = "machine")]
mod places;
#[cfg(feature = "machine")]
pub mod sarif;
#[cfg(feature = "terminal")]
pub mod terminal;
mod text;

#[cfg(feature = "machine")]
pub use self::places::{Package, Surroundings};
pub use self::text::{Text, notices, sentence, tally, words_of};
