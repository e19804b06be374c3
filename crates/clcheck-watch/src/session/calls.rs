//! The calls that an application makes with its kernels and its memory.

use clcheck_program::Code;
use clcheck_report::{Evidence, Problem};

use super::Session;
use super::builds::{Contents, Source};
use super::stand_in_gap::{Lack, StandInGap};
use crate::calls::{self, Refusal};
use crate::protocol::{Call, Decision, KernelName, ProgramId};

fn kernel_of(call: &Call) -> Option<&KernelName> {
    match call {
        Call::CreateKernel { kernel }
        | Call::SetArgument { kernel, .. }
        | Call::Launch { kernel, .. } => Some(kernel),
        Call::Buffer { .. } | Call::Svm { .. } | Call::Image { .. } => None,
    }
}

impl Session<'_> {
    /// A call that is about to be made. It is refused only in the name of a wanted device.
    pub(super) fn call(&mut self, call: &Call) -> Decision {
        if let Call::Launch { kernel, .. } = call
            && self.watch.sanitize
        {
            self.run.launched.entry(kernel.program).or_default().insert(kernel.name.clone());
        }
        let Some((target, Refusal { problem, status, is_overlooked })) = self.refusal(call) else {
            return Decision { refusal: None, call_site: self.doubt(call) };
        };
        let refusal = self.run.stage.emulation().filter(|_| !is_overlooked).map(|_| status);
        let evidence = if refusal.is_some() { Evidence::Refused } else { Evidence::Tolerated };
        Decision { refusal, call_site: self.log(call, problem.with(evidence).on(target)) }
    }

    /// Logs a call that no device refuses, if it still looks like a mistake.
    fn doubt(&mut self, call: &Call) -> Option<u32> {
        let target = *self.targets_of(call).first()?;
        let problem = calls::doubt(call, self.program_of(call, target).as_ref())?;
        self.log(call, problem.on(target))
    }

    /// A call that the real driver has refused.
    pub(super) fn refused(&mut self, call: &Call, status: i32) -> Decision {
        let problem = match self.refusal(call).filter(|(_, refusal)| !refusal.is_overlooked) {
            Some((target, refusal)) => Some(refusal.problem.with(Evidence::Refused).on(target)),
            None => self
                .targets_of(call)
                .first()
                .and_then(|&target| Some(self.explain(call, target, status)?.on(target))),
        };
        Decision { refusal: None, call_site: problem.and_then(|problem| self.log(call, problem)) }
    }

    /// Why the real driver refused a call that nothing is known against.
    fn explain(&self, call: &Call, target: usize, status: i32) -> Option<Problem> {
        let program = self.program_of(call, target);
        if let (Call::CreateKernel { kernel }, true) = (call, self.watch.sanitize) {
            let mut judgements = program.iter().flat_map(|program| &program.judgements);
            if judgements
                .any(|own| own.outline.kernels.iter().any(|(name, _)| *name == kernel.name))
            {
                return Some(StandInGap::of_sanitizer(&kernel.name));
            }
        }
        let explained =
            calls::explain(call, program.as_ref(), status).map(|own| own.with(Evidence::Refused));
        let Some(emulation) = self.run.stage.emulation() else { return explained };
        let problem = match (calls::judge(call, program.as_ref(), &emulation.real), explained) {
            (Some(refusal), _) => refusal.problem,
            // These are mistakes on any device. The rest say only what the stand-in cannot do.
            (None, Some(own))
                if matches!(own.code(), Code::UnknownKernel | Code::ArgumentMismatch) =>
            {
                return Some(own);
            }
            (None, explained) => explained?,
        };
        Some(emulation.gap(Lack::Call(problem.clone().into()), problem.site))
    }

    /// A context takes a call that any one of its devices takes.
    fn refusal(&self, call: &Call) -> Option<(usize, Refusal)> {
        let on = |target: usize| {
            let device = &self.results.targets[target].profile;
            Some((target, calls::judge(call, self.program_of(call, target).as_ref(), device)?))
        };
        let refusals = self.targets_of(call).into_iter().map(on).collect::<Option<Vec<_>>>()?;
        refusals.into_iter().min_by_key(|(_, refusal)| !refusal.is_overlooked)
    }

    fn targets_of(&self, call: &Call) -> Vec<usize> {
        match call {
            Call::Launch { device, .. } => vec![*device as usize],
            Call::Buffer { devices, .. }
            | Call::Svm { devices, .. }
            | Call::Image { devices, .. } => {
                devices.iter().map(|&device| device as usize).collect()
            }
            Call::CreateKernel { kernel } | Call::SetArgument { kernel, .. } => {
                let builds =
                    self.run.builds.range((kernel.program, 0)..=(kernel.program, usize::MAX));
                builds.map(|((_, target), _)| *target).collect()
            }
        }
    }

    /// The texts that a program is made of, unless some part of it was not seen.
    pub(super) fn parts(&self, id: ProgramId) -> Option<Vec<&Source>> {
        match &self.programs.get(id as usize)?.contents {
            Contents::Source(text) => Some(vec![text]),
            Contents::Linked(parts) => {
                let parts = parts.iter().map(|&part| self.parts(part));
                Some(parts.collect::<Option<Vec<_>>>()?.concat())
            }
            Contents::Opaque(_) => None,
        }
    }

    fn program_of(&self, call: &Call, target: usize) -> Option<calls::Program<'_>> {
        let parts = self.parts(kernel_of(call)?.program).unwrap_or_default();
        let judgements = parts.iter().flat_map(|part| part.analysed.judgements());
        let stds = parts.iter().filter_map(|part| part.analysed.unit.std());
        Some(calls::Program {
            judgements: judgements.filter(|(own, _)| *own == target).map(|(_, own)| own).collect(),
            language: stds.max().unwrap_or(self.results.targets[target].profile.default_language()),
            options: parts.first().map_or("", |part| part.capture.options()),
        })
    }

    fn log(&mut self, call: &Call, mut problem: Problem) -> Option<u32> {
        let parts =
            kernel_of(call).and_then(|kernel| self.parts(kernel.program)).unwrap_or_default();
        problem.unit = parts.first().map(|part| part.analysed.unit.clone());
        self.calls.add(problem, None)
    }
}
