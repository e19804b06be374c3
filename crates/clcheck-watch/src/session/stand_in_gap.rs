//! What the wanted device may do, and the driver that does the work cannot.

use clcheck_program::Code;
use clcheck_report::{Context, Impact, Kind, Problem, Words, format};
use clcheck_text::Site;

use super::builds::log_notes;
use crate::stage::Emulation;

/// It is never the application's fault.
#[derive(Debug)]
pub(super) struct StandInGap {
    /// The stand-in's name.
    real: String,
    lack: Lack,
}

#[derive(Debug)]
pub(super) enum Lack {
    Capability(String),
    /// It refuses the program, with this status and log.
    Build(i32, String),
    Unfinished,
    /// It refuses a call, for this reason.
    Call(Box<Problem>),
}

impl Emulation {
    pub(super) fn gap(&self, lack: Lack, site: Site) -> Problem {
        Problem::new(StandInGap { real: self.real.title(), lack }, site).on(self.target)
    }
}

impl Kind for StandInGap {
    fn class(&self) -> (Code, Impact) {
        (Code::NotAnalysed, Impact::Unknown)
    }

    fn is_hindrance(&self) -> bool {
        true
    }

    fn capability(&self) -> Option<&str> {
        if let Lack::Capability(name) = &self.lack { Some(name) } else { None }
    }

    fn words(&self, context: &Context) -> Words {
        let (wanted, real) = (context.device, &self.real);
        let since = |reason: &str| {
            Words::new(format!(
                "this could not be run as {wanted}, since its stand-in {real} {reason}"
            ))
            .help("install a driver that covers more of the device, or choose one with `--device`")
        };
        match &self.lack {
            Lack::Capability(name) => since(&format!("lacks {name}")),
            Lack::Build(status, log) => since("does not build it").notes(log_notes(*status, log)),
            Lack::Unfinished => since("was still building it when the command ended"),
            Lack::Call(refusal) => {
                since("refuses this call").note(format::words_of(refusal, real).message)
            }
        }
    }
}
