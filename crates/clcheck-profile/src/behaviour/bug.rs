//! Valid code and calls that a driver refuses or gets wrong.

use clcheck_frontend::Pattern;

/// What a row says of a bug.
#[derive(Debug)]
pub struct Bug {
    /// All of these must hold. The first gives the place.
    pub conditions: Vec<Condition>,
    /// Whether the bug shows in `clBuildProgram`, so that a good build disproves it.
    pub fails_build: bool,
    /// The usual way round.
    pub advice: &'static str,
}

/// A part of a bug's trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    /// The source has this.
    Source(Pattern),
    /// An option defines this macro.
    Defines(&'static str),
    /// The options are written so.
    Options(OptionShape),
    /// The program is compiled, and linked later.
    CompiledApart,
    /// The options do not turn the optimiser off.
    Optimised,
    /// The application calls this function, with at least this many bytes.
    Host(&'static str, u64),
}

/// A way to write build options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionShape {
    /// Two spaces in a row, outside quotes.
    TwoSpaces,
    /// `-I.`, right before a `-D`.
    IncludeDot,
    /// `-I "folder"`
    QuotedInclude,
    /// `-D NAME="value"`
    QuotedValue,
}
