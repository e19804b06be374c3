//! `--fix`: makes the fixes that cannot change a result.

use std::collections::BTreeMap;

use clcheck_report::{Finding, Report};
use clcheck_text::Fix;
use clcheck_text::words::printable;

use super::{Document, requires};
use crate::error::CommandError;
use crate::project::Project;
use crate::terminal;

/// Makes one round of changes, for a report on the known devices. False if there were none to make.
pub fn apply(report: &Report, project: &Project) -> Result<bool, CommandError> {
    let root = project.root();
    let path_of = |fix: &Fix| root.join(fix.place().file().path());
    let generated =
        project.workspace.as_ref().map(|own| own.metadata.target_directory.as_std_path());
    // A header outside the workspace is someone else's.
    let in_kernels = report
        .findings()
        .iter()
        .flat_map(Finding::fixes)
        .filter(|fix| fix.is_safe && path_of(fix).starts_with(&root));
    let mut by_file: BTreeMap<String, Vec<Fix>> = BTreeMap::new();
    for fix in requires::fixes(report).chain(in_kernels) {
        if generated.is_none_or(|target| !path_of(&fix).starts_with(target)) {
            by_file
                .entry(fix.place().file().path_from(&report.root).into_owned())
                .or_default()
                .push(fix);
        }
    }
    for (path, fixes) in &mut by_file {
        let document = Document::open_or_new(&root.join(path))?;
        if fixes.iter().any(|fix| fix.place().file().text() != document.text()) {
            return Err(
                format!("`{path}` changed while it was being fixed; run `--fix` again").into()
            );
        }
        fixes.sort_by_key(|fix| std::cmp::Reverse(fix.place().range().start));
        let (mut text, mut untouched) = (document.text().to_owned(), usize::MAX);
        let mut summary = String::new();
        for fix in fixes.iter() {
            // One that touches another is left for the next round.
            if fix.edits.iter().all(|(place, _)| place.range().end < untouched) {
                fix.edits
                    .iter()
                    .rev()
                    .for_each(|(place, new)| text.replace_range(place.range(), new));
                untouched = fix.place().range().start;
                summary += &(printable(&format!("fixed {path}: {}", fix.message)) + "\n");
            }
        }
        document.replace(&text)?;
        terminal::eprint(&summary);
    }
    if by_file.is_empty() {
        report.programs.iter().for_each(|program| requires::explain_what_is_left(program, report));
    }
    Ok(!by_file.is_empty())
}
