//! Reads the output of `clinfo` as people paste it.
//!
//! A paste counts as damaged until it shows itself whole. A line break may fall anywhere, so it ends
//! nothing; a value is known to be complete when the next label follows it.

mod bits;
mod device;
mod json;
mod labels;
mod lists;
mod marks;
mod numbers;
mod paste;
mod platform;
mod text;
mod values;
mod written;

use clcheck_opencl::Query;

use super::Profile;

/// The devices in a paste.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Import {
    /// One for each device.
    pub profiles: Vec<Profile>,
    /// What is missing from the paste, and where it contradicts itself.
    pub notes: Vec<String>,
}

/// What each form of the output is parsed into.
enum PasteItem {
    PlatformCount(usize),
    /// The devices of the next platform follow: this many, if it is said.
    Devices(Option<usize>),
    /// What follows is not of the same device.
    Boundary,
    /// Someone marked that text was left out here.
    Gap,
    /// The answer to a query.
    Answer(Query, Value),
}

/// An answer, written as [`crate::answers::Answers`] holds it.
#[derive(Clone)]
enum Value {
    Whole(String),
    /// Some of the names in a list.
    Part(String),
    /// A list of whole items that nothing follows, so that it may lack some.
    AtEnd(String),
    /// The bits that are set, and those that this form of the output does not show.
    SomeBits(u64, u64),
    /// The driver refused the query.
    Refused,
    /// The value is too damaged to tell anything.
    Lost,
}

/// Reads the human, `--raw` or `--json` form, or that of AMD's own `clinfo`.
///
/// # Errors
/// If the text describes no device.
pub fn import(text: &str) -> Result<Import, String> {
    let text = marks::without_markup(text);
    let entries = if json::is_json(&text) { json::entries(&text) } else { text::entries(&text) };
    let has_answers = entries.iter().any(|entry| matches!(entry, PasteItem::Answer(..)));
    if !has_answers && text.lines().any(is_from_short_list) {
        return Err("this is the output of `clinfo -l`, which only names the devices; \
                    run clinfo without `-l`"
            .into());
    }
    paste::import(entries)
}

/// Whether a line is `Platform #0: name`, or `0.0: name` as under `--raw` and `--json`.
fn is_from_short_list(line: &str) -> bool {
    line.starts_with("Platform #") || line.starts_with("0.0: ") || line.contains("{0.0: ")
}
