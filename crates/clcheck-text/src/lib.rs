//! Text, and where each byte of it came from.
//!
//! Every other crate of clcheck stands on this one. Its interface is internal: depend on `clcheck`
//! instead.

pub mod directives;
mod file;
pub mod files;
mod hash;
pub mod limits;
mod paths;
mod site;
mod text;
pub mod walk;
pub mod words;
mod write;

pub use file::{Home, Place, Position, SourceFile};
pub use hash::{checksum, hash};
pub use site::{Label, Site};
pub use text::SourceText;
