//! The types and kernels that have one Rust form on every device that can run a unit.
//!
//! `search` reads the program as each kind of device would, and `merge` keeps what all agree on.

mod compare;
mod merge;
mod search;

use clcheck_frontend::Diagnostic;
use clcheck_frontend::shapes::Shapes;
use clcheck_program::Code;
use clcheck_text::Site;

use super::Checker;
use crate::{Finding, Level};

/// Why something has no Rust form.
#[derive(Clone)]
struct Refusal {
    /// It goes on from "… has no Rust form:".
    reason: String,
    /// Where the reason is, if not at the thing's name.
    site: Option<Site>,
    help: Option<&'static str>,
}

impl Refusal {
    fn new(reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), site: None, help: None }
    }

    fn help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    fn after(lead: &str, diagnostic: &Diagnostic) -> Self {
        let reason = format!("{lead}: {}", diagnostic.message);
        Self { site: Some(diagnostic.site.clone()), ..Self::new(reason) }
    }

    /// `subject` is what is left out, and `site` is where that is named.
    fn finding(self, subject: &str, site: &Site) -> Finding {
        let message = format!("{subject} has no Rust form: {}", self.reason);
        let finding = Finding::new(Code::NoRustForm, Level::Warning, message);
        let help = self.help.map(str::to_owned);
        Finding { help, ..finding.at(self.site.unwrap_or_else(|| site.clone())) }
    }
}

impl Checker {
    /// What has one Rust form on every device that can run this unit, and a finding for each thing
    /// that is left out.
    pub fn shapes(&mut self) -> (Shapes, Vec<Finding>) {
        let program = format!("`{}`", self.unit.title());
        let (shapes, findings) = match self.search() {
            Ok(verdicts) => merge::merge(&verdicts, &program),
            Err(refusal) => (Shapes::default(), vec![refusal.finding(&program, &Site::default())]),
        };
        (shapes, findings.into_iter().filter_map(|finding| self.finish(finding)).collect())
    }
}
