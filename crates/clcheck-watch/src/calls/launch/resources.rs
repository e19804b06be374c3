//! Whether a device has the memory and the slots that a launch's arguments take.

use clcheck_frontend::types::basic::{Access, Space};
use clcheck_frontend::{Limit, Parameter, ParameterKind};
use clcheck_opencl::*;
use clcheck_profile::Profile;
use clcheck_profile::behaviour::Effect;

use super::{Flaw, Launch};
use crate::calls::{Checked, is_known_for, marking, refuse_unless};
use crate::protocol::Argument;

/// The limits on the number of parameters of this kind.
fn slots(kind: ParameterKind) -> &'static [Limit] {
    match kind {
        ParameterKind::Pointer { space: Space::Constant, .. } => &[Limit::ConstantArgs],
        ParameterKind::Image { access: Access::ReadOnly, .. } => &[Limit::ReadImageArgs],
        ParameterKind::Image { access: Access::WriteOnly, .. } => {
            &[Limit::WriteImageArgs, Limit::ReadWriteImageArgs]
        }
        ParameterKind::Image { access: Access::ReadWrite, .. } => &[Limit::ReadWriteImageArgs],
        ParameterKind::Sampler => &[Limit::Samplers],
        _ => &[],
    }
}

impl Launch<'_> {
    pub(super) fn check_resources(&self, device: &Profile) -> Checked {
        let memory = [self.check_local_memory(device), self.check_constant_buffers(device)];
        let limits = device.limits.iter();
        let slots = limits.map(|(&limit, &most)| self.check_slots(limit, most, device));
        // What the driver overlooks must not hide what it refuses.
        let refusals = memory.into_iter().chain(slots).filter_map(Result::err);
        refusals.min_by_key(|refusal| refusal.is_overlooked).map_or(Ok(()), Err)
    }

    /// The parameters that point into a space, with their arguments.
    fn pointers_into(&self, wanted: Space) -> impl Iterator<Item = (&Parameter, Argument)> {
        let parameters = self.signature.iter().flat_map(|signature| &signature.parameters);
        parameters.zip(self.arguments.iter().copied()).filter(move |(parameter, _)| {
            matches!(parameter.kind, ParameterKind::Pointer { space, .. } if space == wanted)
        })
    }

    fn check_local_memory(&self, device: &Profile) -> Checked {
        let limit = Limit::LocalMemory;
        let Some(&most) = device.limits.get(&limit) else { return Ok(()) };
        let variables = self.signature.and_then(|signature| signature.local_memory.as_ref());
        let mut total = variables.map_or(0, |(bytes, _)| *bytes);
        for (index, argument) in self.arguments.iter().enumerate() {
            let Argument::Size { bytes } = *argument else { continue };
            let kind = self.signature.map(|signature| signature.parameters[index].kind);
            let is_local = match kind {
                Some(ParameterKind::Pointer { space, .. }) => space == Space::Local,
                // With a handle's size, it may be a null buffer.
                _ => bytes > size_of::<usize>() as u64,
            };
            if is_local {
                total = total.saturating_add(bytes);
            }
        }
        if total <= most {
            return Ok(());
        }
        let mut problem = self.problem(Flaw::Over(limit, total, most));
        for (parameter, argument) in self.pointers_into(Space::Local) {
            if let Argument::Size { bytes } = argument {
                problem = marking(problem, &parameter.site, format!("given {bytes} bytes"));
            }
        }
        if let Some((bytes, site)) = variables {
            problem = marking(problem, site, format!("the kernel's variables take {bytes} bytes"));
        }
        // No driver is known to overlook memory that arguments ask for.
        let is_overlooked = variables.is_some_and(|(bytes, _)| *bytes == total)
            && device.overlooks(limit, total).is_some();
        refuse_unless(is_overlooked, CL_OUT_OF_RESOURCES, problem)
    }

    fn check_constant_buffers(&self, device: &Profile) -> Checked {
        let limit = Limit::ConstantData;
        let Some(&most) = device.limits.get(&limit) else { return Ok(()) };
        for (parameter, argument) in self.pointers_into(Space::Constant) {
            if let Argument::Buffer { bytes } = argument
                && bytes > most
            {
                let problem =
                    self.problem(Flaw::ConstantBuffer(parameter.name.clone(), bytes, most));
                let problem = marking(problem, &parameter.site, format!("given {bytes} bytes"));
                let is_overlooked = is_known_for(device, Effect::OverlooksConstantArguments);
                return refuse_unless(is_overlooked, CL_OUT_OF_RESOURCES, problem);
            }
        }
        Ok(())
    }

    fn check_slots(&self, limit: Limit, most: u64, device: &Profile) -> Checked {
        let Some(signature) = self.signature else { return Ok(()) };
        let count = signature.parameters.iter().filter(|own| slots(own.kind).contains(&limit));
        let count = count.count() as u64;
        // A device that reports none lacks the facility, which is the program's problem.
        if count <= most || most == 0 {
            return Ok(());
        }
        let problem = self.problem(Flaw::Over(limit, count, most));
        let is_overlooked = device.overlooks(limit, count).is_some();
        refuse_unless(is_overlooked, CL_OUT_OF_RESOURCES, self.marked(problem))
    }
}
