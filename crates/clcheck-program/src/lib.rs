//! The text of OpenCL programs, and where each byte of it came from.
//!
//! This is the layer of clcheck that both the macro and the analysis
//! stand on. Its interface is internal: depend on `clcheck` instead.

mod code;
mod declaration;
mod directives;
mod embed;
mod file;
pub mod files;
pub mod limits;
pub mod names;
pub mod options;
mod record;
mod text;
mod version;
pub mod words;

pub use code::{Code, LintLevel, LintLevels};
pub use declaration::{Declaration, Layer, Requirement, Unit};
pub use embed::{EmbedError, Embedded, embed};
pub use file::{Place, Position, SourceFile};
pub use record::{RECORD_FORMAT, Record, Skipped};
pub use text::SourceText;
pub use version::Version;
