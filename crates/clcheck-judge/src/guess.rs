//! The warning for a program that is checked with guessed values.

use clcheck_program::{Code, Declaration, LintLevels};
use clcheck_text::{Site, words};

use crate::{Finding, Level};

/// The warning for a declaration whose `guessed` names any macro, unless it is allowed.
pub fn guess_finding(declaration: &Declaration, levels: &LintLevels) -> Option<Finding> {
    let (_, place) = declaration.guessed.first()?;
    let program = &declaration.outer.name;
    let macros =
        words::list(declaration.guessed.iter().map(|(name, _)| format!("`{name}`")), "and");
    let message = format!("`{program}` was checked only with guessed values for {macros}");
    let mut finding = Finding::new(Code::GuessedValue, Level::Warning, message)
        .at(Site::at(place.clone()))
        .help("put in the values that the application uses, and then delete `guessed`");
    (finding.package, finding.program) = (declaration.package.clone(), Some(program.clone()));
    finding.levelled(&declaration.allow, levels)
}
