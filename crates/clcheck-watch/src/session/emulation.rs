//! What the application asks of its devices, and what follows from that under `--as`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use clcheck_opencl::QUERIES;
use clcheck_report::Notice;
use clcheck_text::words;

use super::{Run, Session};
use crate::calls;
use crate::protocol::{Call, DeviceId, KernelName, Origin, ProgramId};

/// How many queries a notice names before it counts the rest.
const MOST_NAMED: usize = 12;

/// What the application has asked for in one run.
#[derive(Default)]
pub(super) struct Asked {
    /// The kernels whose largest work-group it knows.
    pub(super) group_limits: HashSet<KernelName>,
    /// By a device's position, the queries to which it got a plausible answer.
    pub(super) guesses: BTreeMap<usize, BTreeSet<u32>>,
    /// By their hashes, the programs whose binaries it has taken.
    pub(super) binaries: HashMap<u64, ProgramId>,
}

impl Asked {
    /// A binary of this run's own is known by the program that it was taken from.
    pub(super) fn resolve(&self, origin: Origin) -> Origin {
        match origin {
            Origin::Binary { hash } => {
                self.binaries.get(&hash).map_or(origin, |id| Origin::Linked { parts: vec![*id] })
            }
            other => other,
        }
    }
}

impl Session<'_> {
    pub(super) fn group_limit(&self, kernel: KernelName, target: usize) -> Option<u64> {
        let program = self.program_of(&Call::CreateKernel { kernel: kernel.clone() }, target);
        calls::group_limit(program.as_ref(), &kernel, &self.results.targets[target].profile)
    }

    /// The options that the stand-in gets for a source. One build has the macros of its first device.
    pub(super) fn stand_in_options(
        &mut self,
        id: ProgramId,
        given: &str,
        devices: &[DeviceId],
    ) -> Option<String> {
        let emulation = self.run.stage.emulation_of(*devices.first()? as usize)?;
        let analysed = &self.text(id)?.analysed;
        let source = analysed.unit.source.as_str();
        let options = emulation.stand_in.options(given, source, &analysed.needs);
        let shared = (devices.len() > 1).then(|| {
            format!("a program that is built for several devices at once is checked for each, but runs with the macros of {}", emulation.id)
        });
        let lockstep = emulation.stand_in.lockstep_notice(source);
        self.run.coverage.may_need_lockstep |= lockstep.is_some();
        for notice in lockstep.into_iter().chain(shared) {
            if !self
                .results
                .notices
                .iter()
                .any(|own| matches!(own, Notice::Other(text) if *text == notice))
            {
                self.results.notices.push(Notice::Other(notice));
            }
        }
        Some(options)
    }

    pub(super) fn note_guesses(&mut self, run: &Run) {
        for (position, numbers) in &run.asked.guesses {
            let Some(emulation) = run.stage.emulations().get(*position) else { continue };
            let asked = QUERIES.iter().filter(|(_, query)| numbers.contains(&query.number));
            let mut names: Vec<String> =
                asked.take(MOST_NAMED).map(|(name, _)| (*name).into()).collect();
            if numbers.len() > MOST_NAMED {
                names.push(words::count(numbers.len() - MOST_NAMED, "other"));
            }
            self.results.notices.push(Notice::Other(format!(
                "the profile {} has no answer to {}, so the application got a plausible one",
                emulation.id,
                words::list(names, "or")
            )));
        }
    }
}
