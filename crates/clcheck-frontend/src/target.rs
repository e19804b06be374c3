//! What the front end asks of a target.

use std::fmt;

use clcheck_program::Version;

/// Something that the types in a program can depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// Whether the target has this extension or feature.
    Has(&'static str),
    /// Whether its compiler defines this macro.
    Defines(&'static str),
    /// Whether its addresses have 64 bits.
    WideAddresses,
    /// Whether the target compiles the program as this language version or a later one.
    LanguageFrom(Version),
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Has(name) | Self::Defines(name) => write!(f, "`{name}`"),
            Self::WideAddresses => f.write_str("the width of addresses"),
            Self::LanguageFrom(_) => f.write_str("the language"),
        }
    }
}

/// The compiler that a program is read for.
pub trait Target {
    /// Whether any target may define this macro. The answer must be the same for all targets.
    fn may_define(&self, name: &str) -> bool;

    /// The value that this target gives a macro, or `None` if it does not define it.
    fn macro_value(&self, name: &str) -> Option<i64>;

    /// Answers a question on which types depend.
    fn answer(&self, question: Question) -> bool;
}

/// A compiler that defines no macros of its own, and has nothing optional.
pub(crate) struct NoTarget;

impl Target for NoTarget {
    fn may_define(&self, _name: &str) -> bool {
        false
    }

    fn macro_value(&self, _name: &str) -> Option<i64> {
        None
    }

    fn answer(&self, _question: Question) -> bool {
        false
    }
}

/// Asks a target, and records each answer. Any target that gives the same answers reads the program
/// in the same way.
pub(crate) struct Answers<'a> {
    target: &'a dyn Target,
    pub(crate) given: Vec<(Question, bool)>,
}

impl<'a> Answers<'a> {
    pub(crate) fn new(target: &'a dyn Target) -> Self {
        Self { target, given: Vec::new() }
    }

    pub(crate) fn ask(&mut self, question: Question) -> bool {
        for &(asked, answer) in &self.given {
            if asked == question {
                return answer;
            }
        }
        let answer = self.target.answer(question);
        self.given.push((question, answer));
        answer
    }

    /// The size of an address, for laying types out. This is not recorded, so code that uses a
    /// layout that holds an address must ask [`Question::WideAddresses`].
    pub(crate) fn address_bytes(&self) -> u64 {
        if self.target.answer(Question::WideAddresses) { 8 } else { 4 }
    }
}
