//! The macros and samples on which a part of a program depends.

use std::ops::{BitOr, BitOrAssign};

/// A set of the things that can make part of a program differ on another device or build.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependencies(u64);

/// How many of a target's macros are told apart.
const MOST_MACROS: usize = 60;

impl Dependencies {
    /// The empty set.
    pub const NONE: Self = Self(0);
    /// A sample prelude or sample options.
    pub const SAMPLE: Self = Self(1 << 63);
    /// `aligned` without a number, whose meaning each compiler chooses.
    pub const BARE_ALIGNED: Self = Self(1 << 62);
    /// Something that was not understood.
    pub const UNREAD: Self = Self(1 << 61);
    /// Any macro after the first 60, which share this bit.
    pub const FURTHER_MACRO: Self = Self(1 << MOST_MACROS);
    pub(crate) const ANY_MACRO: Self = Self((1 << MOST_MACROS) - 1);

    /// The macro at an index of [`Reading::reads`](crate::shapes::Reading::reads).
    pub(crate) fn of_macro(index: usize) -> Self {
        Self(1 << index.min(MOST_MACROS))
    }

    /// The indices of its macros in [`Reading::reads`](crate::shapes::Reading::reads).
    pub fn macros(self) -> impl Iterator<Item = usize> {
        (0..MOST_MACROS).filter(move |index| self.0 >> index & 1 == 1)
    }

    /// Whether the two sets intersect.
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Dependencies {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Dependencies {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}
