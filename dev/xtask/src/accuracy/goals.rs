//! Prints figures beside their goals, and fails if one is missed.

use super::outcome::{Outcome, Tally};
use crate::Result;

#[derive(Default)]
pub struct Goals {
    missed: Vec<String>,
}

/// With nothing to count, the share is not a number, and meets no goal.
pub fn percent(part: usize, whole: usize) -> f64 {
    100.0 * part as f64 / whole as f64
}

impl Goals {
    pub fn at_least(&mut self, goal: f64, what: &str, part: usize, whole: usize) {
        let share = percent(part, whole);
        self.note(
            share >= goal,
            format!("{what}: {part} of {whole}, {share:.2}% (at least {goal}%)"),
        );
    }

    pub fn at_most(&mut self, goal: f64, what: &str, part: usize, whole: usize) {
        let share = percent(part, whole);
        self.note(
            share <= goal,
            format!("{what}: {part} of {whole}, {share:.2}% (at most {goal}%)"),
        );
    }

    pub fn none(&mut self, what: &str, count: usize) {
        self.note(count == 0, format!("{what}: {count} (none)"));
    }

    /// The goals of every check: an error is always right, and nothing panics.
    pub fn sound(&mut self, tally: &Tally) {
        self.none("false errors", tally.count(&[Outcome::FalseError]));
        self.none("panics", tally.count(&[Outcome::Panic]));
    }

    fn note(&mut self, is_met: bool, figure: String) {
        println!("{} {figure}", if is_met { "met   " } else { "MISSED" });
        if !is_met {
            self.missed.push(figure);
        }
    }

    pub fn finish(self) -> Result {
        if self.missed.is_empty() {
            return Ok(());
        }
        Err(format!("goals were missed: {}", self.missed.join("; ")).into())
    }
}
