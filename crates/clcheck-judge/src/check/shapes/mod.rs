//! The types and kernels that have one Rust form on every device that can run a unit.
//!
//! `search` reads the program as each kind of device would, and `merge` keeps what all agree on.

mod compare;
mod merge;
mod search;

use clcheck_frontend::Diagnostic;
use clcheck_frontend::shapes::Shapes;
use clcheck_program::Code;
use clcheck_report::{Context, Impact, Kind, Problem, Words};
use clcheck_text::Site;

use super::Checker;

/// Why something has no Rust form.
#[derive(Clone, Debug)]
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

    /// `item` is the kind and the name of what is left out, and `site` is where that is named.
    fn problem(self, item: Option<(&'static str, String)>, site: &Site) -> Problem {
        let site = self.site.clone().unwrap_or_else(|| site.clone());
        Problem::new(ShapeProblem::Refused(item, self), site)
    }
}

#[derive(Debug)]
enum ShapeProblem {
    /// An item, or else the whole program, is left out.
    Refused(Option<(&'static str, String)>, Refusal),
    CutShort,
}

impl Kind for ShapeProblem {
    fn class(&self) -> (Code, Impact) {
        (Code::NoRustForm, Impact::Risk)
    }

    fn subject(&self) -> Option<String> {
        let Self::Refused(item, refusal) = self else { return None };
        Some(format!("{item:?} {}", refusal.reason))
    }

    fn words(&self, context: &Context) -> Words {
        let program = context.program();
        let Self::Refused(item, Refusal { reason, help, .. }) = self else {
            return Words::new(format!(
                "{program} tests more of a device's macros than clcheck tries, so a kernel or a type \
                 that only some devices have may be missing"
            ));
        };
        let item = item
            .as_ref()
            .map(|(noun, name)| format!("the {noun} `{name}` of "))
            .unwrap_or_default();
        Words {
            help: help.map(str::to_owned),
            ..Words::new(format!("{item}{program} has no Rust form: {reason}"))
        }
    }
}

impl Checker {
    /// What has one Rust form on every device that can run this unit, and a problem for each thing
    /// that is left out.
    pub fn shapes(&mut self) -> (Shapes, Vec<Problem>) {
        let (shapes, problems) = match self.search() {
            Ok(verdicts) => merge::merge(&verdicts),
            Err(refusal) => (Shapes::default(), vec![refusal.problem(None, &Site::default())]),
        };
        (shapes, self.own(problems))
    }
}
