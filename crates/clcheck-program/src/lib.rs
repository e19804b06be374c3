//! What an OpenCL program is: its declaration, options, headers and record.
//!
//! This is the layer of clcheck that both the macro and the analysis
//! stand on. Its interface is internal: depend on `clcheck` instead.

mod code;
mod declaration;
mod embed;
pub mod names;
pub mod options;
mod record;
mod version;
#[cfg(feature = "read")]
pub mod versioned;

pub use code::{Code, LintLevel, LintLevels};
pub use declaration::{Declaration, Requirement, Unit, UnitSettings};
pub use embed::{EmbedError, Embedded, embed};
pub use record::{Inputs, Off, RECORD_FILE, RECORD_FORMAT, Record, Skipped};
pub use version::Version;
