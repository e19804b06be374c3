//! What the front end asks of a target.

/// The name under which [`Target::macro_value`] is asked for the width of addresses.
///
/// It is no valid macro name. Asking it like one means that two targets share an analysis only if
/// they agree on it or the program does not depend on it.
pub const ADDRESS_BITS: &str = "the width of addresses";

/// The compiler that a program is read for.
pub trait Target {
    /// Whether any target may define this macro. The answer must be the same for all targets.
    fn may_define(&self, name: &str) -> bool;

    /// The value that this target gives a macro, or `None` if it does not define it.
    fn macro_value(&self, name: &str) -> Option<i64>;
}

/// A compiler that defines no macros of its own.
pub(crate) struct NoTarget;

impl Target for NoTarget {
    fn may_define(&self, _name: &str) -> bool {
        false
    }

    fn macro_value(&self, _name: &str) -> Option<i64> {
        None
    }
}
