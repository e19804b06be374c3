//! The calls that an application makes with its kernels and its memory.

use clcheck_judge::Finding;
use clcheck_profile::Profile;
use clcheck_program::Code;

use super::Session;
use super::builds::{Form, Text};
use super::remarks::Fate;
use crate::calls::{self, Device, Refusal};
use crate::protocol::{Call, Decision, KernelName, ProgramId};
use crate::sanitizer;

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
        let Some((target, Refusal { finding, status, is_overlooked })) = self.objection(call)
        else {
            return Decision { refusal: None, ticket: self.doubt(call) };
        };
        let refusal = self.run.stage.pretence().filter(|_| !is_overlooked).map(|_| status);
        let fate = if refusal.is_some() { Fate::Refused } else { Fate::Tolerated };
        Decision { refusal, ticket: self.remark(call, finding, target, fate) }
    }

    /// Remarks on a call that no device refuses, if it still looks like a mistake.
    fn doubt(&mut self, call: &Call) -> Option<u32> {
        let target = *self.targets_of(call).first()?;
        let finding = calls::doubt(call, self.program_of(call, target).as_ref())?;
        self.remark(call, finding, target, Fate::Doubted)
    }

    /// A call that the real driver has refused.
    pub(super) fn refused(&mut self, call: &Call, status: i32) -> Decision {
        let objection = self.objection(call).filter(|(_, refusal)| !refusal.is_overlooked);
        let explained =
            objection.map(|(target, refusal)| (target, (refusal.finding, Fate::Refused)));
        let explained = explained.or_else(|| {
            let target = *self.targets_of(call).first()?;
            Some((target, self.explain(call, target, status)?))
        });
        let ticket = explained
            .and_then(|(target, (finding, fate))| self.remark(call, finding, target, fate));
        Decision { refusal: None, ticket }
    }

    /// Why the real driver refused a call that nothing is known against.
    fn explain(&self, call: &Call, target: usize, status: i32) -> Option<(Finding, Fate)> {
        let (program, own) = (self.program_of(call, target), &self.report.targets[target]);
        if let (Call::CreateKernel { kernel }, true) = (call, self.watch.sanitize) {
            let mut judgements = program.iter().flat_map(|program| &program.judgements);
            if judgements
                .any(|own| own.outline.kernels.iter().any(|(name, _)| *name == kernel.name))
            {
                return Some((sanitizer::cannot_run(&kernel.name), Fate::Hindered));
            }
        }
        let explain = |profile: &Profile, title: &str| {
            calls::explain(call, program.as_ref(), &Device { profile, title }, status)
        };
        let Some(pretence) = self.run.stage.pretence() else {
            return Some((explain(&own.profile, &own.title())?, Fate::Refused));
        };
        let real = Device { profile: &pretence.real, title: &pretence.real.title() };
        let finding = match calls::judge(call, program.as_ref(), &real) {
            Some(refusal) => refusal.finding,
            None => match explain(real.profile, real.title)? {
                // These are mistakes on any device. The rest say only what the stand-in cannot do.
                own if matches!(own.code, Code::UnknownKernel | Code::ArgumentMismatch) => {
                    return Some((own, Fate::Refused));
                }
                own => own,
            },
        };
        let gap = pretence.gap("refuses this call").note(finding.message).at(finding.site);
        Some((gap, Fate::Hindered))
    }

    /// A context takes a call that any one of its devices takes.
    fn objection(&self, call: &Call) -> Option<(usize, Refusal)> {
        let on = |target: usize| {
            let own = &self.report.targets[target];
            let device = Device { profile: &own.profile, title: &own.title() };
            Some((target, calls::judge(call, self.program_of(call, target).as_ref(), &device)?))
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
    pub(super) fn parts(&self, id: ProgramId) -> Option<Vec<&Text>> {
        match &self.programs.get(id as usize)?.form {
            Form::Text(text) => Some(vec![text]),
            Form::Linked(parts) => {
                let parts = parts.iter().map(|&part| self.parts(part));
                Some(parts.collect::<Option<Vec<_>>>()?.concat())
            }
            Form::Opaque(_) => None,
        }
    }

    fn program_of(&self, call: &Call, target: usize) -> Option<calls::Program<'_>> {
        let parts = self.parts(kernel_of(call)?.program).unwrap_or_default();
        let judgements = parts.iter().flat_map(|part| part.observed.judgements());
        let stds = parts.iter().filter_map(|part| part.observed.unit().std());
        Some(calls::Program {
            judgements: judgements.filter(|(own, _)| *own == target).map(|(_, own)| own).collect(),
            language: stds.max().unwrap_or(self.report.targets[target].profile.default_language()),
            options: parts.first().map_or("", |part| part.capture.options()),
        })
    }

    fn remark(
        &mut self,
        call: &Call,
        mut finding: Finding,
        target: usize,
        fate: Fate,
    ) -> Option<u32> {
        let parts =
            kernel_of(call).and_then(|kernel| self.parts(kernel.program)).unwrap_or_default();
        finding.program = parts.first().map(|part| part.capture.name.clone());
        self.remarks.add(finding, target, fate)
    }
}
