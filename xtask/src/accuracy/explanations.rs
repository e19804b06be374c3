//! The disagreements that are no fault of clcheck's, each with its reason.

pub struct Explanation {
    /// The compilers, by the start of their names.
    pub compilers: &'static [&'static str],
    /// Any of these, in clcheck's objection or else in the compiler's error.
    pub signs: &'static [&'static str],
    pub reason: &'static str,
}

/// The compiler builds what the specification does not allow on its device.
pub const LENIENT: &[Explanation] = &[];

/// The compiler refuses what the specification allows on its device.
pub const DEFECTS: &[Explanation] = &[];

pub fn find(table: &'static [Explanation], compiler: &str, evidence: &str) -> Option<&'static str> {
    let applies = |known: &&Explanation| known.compilers.iter().any(|name| compiler.starts_with(name)) && known.signs.iter().any(|sign| evidence.contains(sign));
    table.iter().find(applies).map(|known| known.reason)
}
