//! Text, and where each byte of it came from.
//!
//! Every other crate of clcheck stands on this one. Its interface is internal: depend on `clcheck`
//! instead.

mod allow;
pub mod directives;
mod file;
pub mod files;
mod fix;
mod hash;
pub mod limits;
mod paths;
mod site;
mod text;
pub mod walk;
pub mod words;
mod write;

pub use allow::AllowComment;
pub use file::{Home, Place, Position, SourceFile};
pub use fix::Fix;
pub use hash::{checksum, hash};
pub use site::{Label, Site};
pub use text::SourceText;
