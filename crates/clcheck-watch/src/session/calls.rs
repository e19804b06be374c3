//! The calls that an application makes with its kernels and its memory.

use clcheck_judge::KnownBug;
use clcheck_opencl::*;
use clcheck_program::Code;
use clcheck_report::{Evidence, Problem};
use clcheck_text::Site;

use super::Session;
use super::builds::{Contents, Source};
use super::stand_in_gap::{Lack, StandInGap};
use crate::calls::{self, BrokenRule, Refusal};
use crate::protocol::rules::Rule;
use crate::protocol::{Call, CallResult, Decision, KernelName, Parameter, ProgramId, Violation};

fn kernel_of(call: &Call) -> Option<&KernelName> {
    match call {
        Call::CreateKernel { kernel }
        | Call::SetArgument { kernel, .. }
        | Call::Launch { kernel, .. } => Some(kernel),
        Call::Buffer { .. } | Call::Svm { .. } | Call::Image { .. } => None,
    }
}

impl Session<'_> {
    /// Whether anything speaks against a call that stands for many.
    pub(super) fn screen(&mut self, call: &Call) -> Decision {
        let is_doubted = |&target: &usize| self.doubt_on(call, target).is_some();
        let is_objected_to =
            self.refusal(call).is_some() || self.targets_of(call).iter().any(is_doubted);
        Decision { refusal: is_objected_to.then_some(CL_INVALID_OPERATION), call_site: None }
    }

    pub(super) fn parameters(&self, kernel: &KernelName) -> Vec<Parameter> {
        let call = Call::CreateKernel { kernel: kernel.clone() };
        let program =
            self.targets_of(&call).first().and_then(|&target| self.program_of(&call, target));
        program.map(|program| calls::parameters(&program, kernel)).unwrap_or_default()
    }

    pub(super) fn violation(&mut self, process: usize, violation: Violation) {
        let Violation { key, function, rule, values, result, device, stacks } = violation;
        // The object is null because the stand-in could not make it.
        if rule == Rule::NullObject && self.outcomes.processes[process].is_hindered {
            return;
        }
        let mut problem = self.blame(process, BrokenRule { function, rule, values, result });
        for (stack, label) in stacks.iter().skip(1).zip(rule.row().labels) {
            problem.site.add_note(self.sources.frame(stack), *label);
        }
        problem.targets =
            Vec::from_iter(device.map(|own| own as usize).or(self.run.targets.first().copied()));
        let occasion = self.occasion(process, stacks.first().map_or("", String::as_str));
        self.calls.add_violation(key, problem, occasion);
    }

    /// A stand-in's refusal of a call that breaks no rule is the stand-in's own gap.
    fn blame(&mut self, process: usize, broken: BrokenRule) -> Problem {
        let is_own_doing = broken.result
            == CallResult::Returned { status: CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST };
        // A profile answers only the table's queries, which the layer reports by name.
        let is_profiles = broken
            .values
            .first()
            .is_some_and(|asked| QUERIES.iter().any(|(name, _)| name == asked));
        // Any device may lack a parameter's description, unless the build asked for it.
        let is_optional =
            broken.result == CallResult::Returned { status: CL_KERNEL_ARG_INFO_NOT_AVAILABLE };
        if let Some(emulation) = self
            .run
            .stage
            .emulation()
            .filter(|_| broken.rule == Rule::NoAnswer && !is_profiles && !is_optional)
        {
            return emulation
                .gap(Lack::Call(broken.problem().into()), Site::default())
                .with(Evidence::Circumstantial);
        }
        match self.run.stage.emulation().filter(|_| broken.rule == Rule::Refused && !is_own_doing) {
            Some(emulation) => {
                self.outcomes.processes[process].is_hindered = true;
                emulation.gap(Lack::Call(broken.problem().into()), Site::default())
            }
            None => broken.problem(),
        }
    }

    /// A call that is about to be made. It is refused only in the name of a wanted device.
    pub(super) fn call(&mut self, call: &Call) -> Decision {
        let Some((target, Refusal { problem, status, is_overlooked })) = self.refusal(call) else {
            return Decision { refusal: None, call_site: self.doubt(call) };
        };
        let refusal = self.run.stage.emulation().filter(|_| !is_overlooked).map(|_| status);
        let evidence = if refusal.is_some() { Evidence::Refused } else { Evidence::Tolerated };
        Decision { refusal, call_site: self.log(call, problem.with(evidence).on(target)) }
    }

    /// Logs a call that the device's driver is known to get wrong.
    pub(super) fn risky(&mut self, function: &str, target: usize, bytes: u64) -> Decision {
        let bug = KnownBug::of_call(&self.results.targets[target].profile, function, bytes);
        let call_site = bug.and_then(|bug| self.calls.add(Problem::from(bug).on(target), None));
        Decision { refusal: None, call_site }
    }

    /// Logs a call that no device refuses, if it still looks like a mistake.
    fn doubt(&mut self, call: &Call) -> Option<u32> {
        let target = *self.targets_of(call).first()?;
        let problem = self.doubt_on(call, target)?;
        self.log(call, problem.on(target))
    }

    fn doubt_on(&self, call: &Call, target: usize) -> Option<Problem> {
        let knows_limit =
            kernel_of(call).is_some_and(|own| self.run.asked.group_limits.contains(own));
        calls::doubt(
            call,
            self.program_of(call, target).as_ref(),
            &self.results.targets[target].profile,
            knows_limit,
        )
    }

    /// A call that the real driver has refused.
    pub(super) fn refused(
        &mut self,
        process: usize,
        function: String,
        call: &Call,
        status: i32,
    ) -> Decision {
        let (target, problem) =
            match self.refusal(call).filter(|(_, refusal)| !refusal.is_overlooked) {
                Some((target, refusal)) => {
                    (Some(target), Some(refusal.problem.with(Evidence::Refused)))
                }
                None => {
                    let target = self.targets_of(call).first().copied();
                    (target, target.and_then(|target| self.explain(call, target, status)))
                }
            };
        let mut problem = problem.unwrap_or_else(|| {
            let values =
                vec![STATUSES.name(status).map_or(format!("the status {status}"), str::to_owned)];
            self.blame(
                process,
                BrokenRule {
                    function,
                    rule: Rule::Refused,
                    values,
                    result: CallResult::Returned { status },
                },
            )
        });
        self.outcomes.processes[process].is_hindered |= problem.kind::<StandInGap>().is_some();
        problem.targets = Vec::from_iter(target);
        Decision { refusal: None, call_site: self.log(call, problem) }
    }

    /// Why the real driver refused a call that nothing is known against.
    fn explain(&self, call: &Call, target: usize, status: i32) -> Option<Problem> {
        let program = self.program_of(call, target);
        let explained =
            calls::explain(call, program.as_ref(), status).map(|own| own.with(Evidence::Refused));
        let Some(emulation) = self.run.stage.emulation_of(target) else { return explained };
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

    pub(super) fn program_of(&self, call: &Call, target: usize) -> Option<calls::Program<'_>> {
        let parts = self.parts(kernel_of(call)?.program).unwrap_or_default();
        let judgements = parts.iter().flat_map(|part| part.analysed.judgements());
        let default = self.results.targets[target].profile.default_language();
        let languages = parts.iter().map(|part| part.analysed.unit.std().unwrap_or(default));
        Some(calls::Program {
            judgements: judgements.filter(|(own, _)| *own == target).map(|(_, own)| own).collect(),
            language: languages.min().unwrap_or(default),
            options: parts.iter().map(|part| part.capture.options()).collect(),
        })
    }

    fn log(&mut self, call: &Call, mut problem: Problem) -> Option<u32> {
        let parts =
            kernel_of(call).and_then(|kernel| self.parts(kernel.program)).unwrap_or_default();
        problem.unit = parts.first().map(|part| part.analysed.unit.clone());
        self.calls.add(problem, None)
    }
}
