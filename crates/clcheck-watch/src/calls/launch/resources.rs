//! Whether a device has the memory and the slots that a launch's arguments take.

use clcheck_frontend::types::basic::{Access, Space};
use clcheck_frontend::{Limit, Parameter, ParameterKind};
use clcheck_profile::behaviour::Effect;
use clcheck_program::Code;

use super::Launch;
use crate::calls::{Checked, Device, marking, refuse_unless, status};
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
    pub(super) fn check_resources(&self, device: &Device) -> Checked {
        let memory = [self.check_local_memory(device), self.check_constant_buffers(device)];
        let limits = device.profile.limits.iter();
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

    fn check_local_memory(&self, device: &Device) -> Checked {
        let limit = Limit::LocalMemory;
        let Some(&most) = device.profile.limits.get(&limit) else { return Ok(()) };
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
        let predicate = format!("needs {total} {}, but {} has {most}", limit.noun(), device.title);
        let mut finding = self
            .error(Code::LimitExceeded, predicate)
            .about(limit.key())
            .help("size it by CL_DEVICE_LOCAL_MEM_SIZE");
        for (parameter, argument) in self.pointers_into(Space::Local) {
            if let Argument::Size { bytes } = argument {
                finding = marking(finding, &parameter.site, format!("given {bytes} bytes"));
            }
        }
        if let Some((bytes, site)) = variables {
            finding = marking(finding, site, format!("the kernel's variables take {bytes} bytes"));
        }
        // No driver is known to overlook memory that arguments ask for.
        let is_overlooked = variables.is_some_and(|(bytes, _)| *bytes == total)
            && device.profile.overlooks(limit, total).is_some();
        refuse_unless(is_overlooked, status::OUT_OF_RESOURCES, finding)
    }

    fn check_constant_buffers(&self, device: &Device) -> Checked {
        let limit = Limit::ConstantData;
        let Some(&most) = device.profile.limits.get(&limit) else { return Ok(()) };
        for (parameter, argument) in self.pointers_into(Space::Constant) {
            if let Argument::Buffer { bytes } = argument
                && bytes > most
            {
                let predicate = format!(
                    "is given a constant buffer of {bytes} bytes, but {} allows {most}",
                    device.title
                );
                let finding = self
                    .error(Code::LimitExceeded, predicate)
                    .about(limit.key())
                    .help(format!("make `{}` point to `global const` memory", parameter.name));
                let finding = marking(finding, &parameter.site, format!("given {bytes} bytes"));
                let is_overlooked = device.is_known_for(Effect::OverlooksConstantArguments);
                return refuse_unless(is_overlooked, status::OUT_OF_RESOURCES, finding);
            }
        }
        Ok(())
    }

    fn check_slots(&self, limit: Limit, most: u64, device: &Device) -> Checked {
        let Some(signature) = self.signature else { return Ok(()) };
        let count = signature.parameters.iter().filter(|own| slots(own.kind).contains(&limit));
        let count = count.count() as u64;
        // A device that reports none lacks the facility, which is the program's finding.
        if count <= most || most == 0 {
            return Ok(());
        }
        let predicate = format!("has {count} {}, but {} allows {most}", limit.noun(), device.title);
        let finding = self.error(Code::LimitExceeded, predicate).about(limit.key());
        let is_overlooked = device.profile.overlooks(limit, count).is_some();
        refuse_unless(is_overlooked, status::OUT_OF_RESOURCES, self.marked(finding))
    }
}
