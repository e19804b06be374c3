//! With no target, a mistake that some devices avoid is only a warning.

use clcheck_frontend::Analysis;
use clcheck_program::Code;
use clcheck_text::Site;

use super::obstacles::tested_macros;
use super::{Checker, View};
use crate::{Finding, Level};
use clcheck_profile::macros::announced_by;

impl Checker {
    /// Lowers the errors that another value of one of the target's macros removes.
    pub(super) fn lower_avoidable(
        &mut self,
        view: &View<'_>,
        analysis: &Analysis,
        findings: &mut [Finding],
    ) {
        // Invalid code stays an error if every reading has some, wherever it is.
        let is_open =
            |finding: &Finding| finding.level == Level::Error && finding.code != Code::InvalidCode;
        for name in tested_macros(analysis) {
            for other_view in view.varying(name, analysis) {
                if !findings.iter().any(is_open) {
                    return;
                }
                let other = self.analyse(&other_view);
                if !other.stops.is_empty() {
                    continue;
                }
                for finding in findings.iter_mut().filter(|finding| is_open(finding)) {
                    if !recurs_in(&other, &finding.site) {
                        self.lower(finding, view, name);
                    }
                }
            }
        }
    }

    fn lower(&self, finding: &mut Finding, view: &View<'_>, name: &str) {
        finding.level = Level::Warning;
        finding.notes.push(format!("it depends on `{name}`, so some devices avoid it"));
        let lacked = announced_by(name, view.language).filter(|_| view.value(name).is_none());
        if let (Some(capability), true) = (lacked, self.unit.declaration.declares) {
            finding.help = Some(format!(
                "if the program is meant only for those devices, require `{capability}`"
            ));
        }
    }
}

/// Whether a reading has a use or a diagnostic at any place of a site.
fn recurs_in(analysis: &Analysis, site: &Site) -> bool {
    let uses = analysis.uses.iter().map(|used| &used.site);
    let mut sites = uses.chain(analysis.diagnostics.iter().map(|diagnostic| &diagnostic.site));
    sites.any(|other| {
        let mut places = other.place.iter().chain(&other.repeats);
        places.any(|place| site.place.as_ref() == Some(place) || site.repeats.contains(place))
    })
}
