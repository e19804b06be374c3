//! Whether a device takes a launch, by the rules of `clEnqueueNDRangeKernel`.

mod resources;

use clcheck_frontend::{Limit, Signature};
use clcheck_judge::Finding;
use clcheck_profile::Profile;
use clcheck_profile::behaviour::Effect;
use clcheck_profile::host::HostValue;
use clcheck_program::{Code, Version, options};
use clcheck_text::words;

use super::arguments::marking_parameter;
use super::{Checked, Device, Program, error, marking, quoted, refuse, signature, status};
use crate::protocol::{Argument, KernelName};

pub(super) struct Launch<'a> {
    name: &'a str,
    program: Option<&'a Program<'a>>,
    signature: Option<&'a Signature>,
    arguments: &'a [Argument],
    global: &'a [u64],
    local: Option<&'a [u64]>,
}

/// `16` or `16 x 16`.
pub(super) fn shape(sizes: &[u64]) -> String {
    sizes.iter().map(u64::to_string).collect::<Vec<_>>().join(" x ")
}

impl<'a> Launch<'a> {
    pub(super) fn new(
        kernel: &'a KernelName,
        program: Option<&'a Program<'a>>,
        arguments: &'a [Argument],
        global: &'a [u64],
        local: Option<&'a [u64]>,
    ) -> Self {
        // If the driver counts otherwise, it read the source in a way that the analysis did not.
        let signature =
            signature(program, kernel).filter(|own| own.parameters.len() == arguments.len());
        Self { name: &kernel.name, program, signature, arguments, global, local }
    }

    pub(super) fn check(&self, device: &Device) -> Checked {
        self.check_arguments_are_set()?;
        self.check_global(device)?;
        // An empty launch that is allowed does nothing, whatever else it asks for.
        if self.global.is_empty() || self.global.contains(&0) {
            return Ok(());
        }
        self.check_required_size(device)?;
        if let Some(local) = self.local {
            self.check_group_limits(local, device)?;
            self.check_division(local, device)?;
        }
        self.check_resources(device)
    }

    /// An error that starts with the kernel's name.
    fn error(&self, code: Code, predicate: String) -> Finding {
        error(code, format!("kernel {} {predicate}", quoted(self.name)))
    }

    /// Marks the kernel's name.
    pub(super) fn marked(&self, finding: Finding) -> Finding {
        match self.signature {
            Some(signature) => marking(finding, &signature.site, "the kernel that is launched"),
            None => finding,
        }
    }

    fn required_size(&self) -> Option<&'a ([u32; 3], clcheck_text::Site)> {
        self.signature?.work_group.as_ref()
    }

    fn check_arguments_are_set(&self) -> Checked {
        let is_unset = |index: &usize| self.arguments[*index] == Argument::Unset;
        let unset: Vec<usize> = (0..self.arguments.len()).filter(is_unset).collect();
        let indices = match &unset[..] {
            [] => return Ok(()),
            [only] => format!("argument {only}"),
            _ if unset.len() > 8 => format!("{} of its arguments", unset.len()),
            _ => format!("arguments {}", words::list(&unset, "and")),
        };
        let mut finding = self
            .error(Code::ArgumentMismatch, format!("is launched without {indices}"))
            .help("set every argument before the first launch");
        if let Some(signature) = self.signature {
            for &index in unset.iter().take(8) {
                finding = marking_parameter(finding, index as u32, &signature.parameters[index]);
            }
        }
        refuse(status::INVALID_KERNEL_ARGS, finding)
    }

    fn check_global(&self, device: &Device) -> Checked {
        let Device { profile, title } = device;
        let dimensions = self.global.len() as u64;
        if let Some(most) = profile.host.get(HostValue::WorkItemDimensions)
            && dimensions > most
        {
            let predicate =
                format!("is launched in {dimensions} dimensions, but {title} has {most}");
            let finding = self.error(Code::InvalidLaunch, predicate);
            let finding = finding.about(HostValue::WorkItemDimensions.key());
            return refuse(status::INVALID_WORK_DIMENSION, self.marked(finding));
        }
        let launched = || format!("is launched with a global size of {}", shape(self.global));
        if self.global.contains(&0) && profile.version.is_some_and(|own| own < Version::V2_1) {
            let finding = self
                .error(Code::InvalidLaunch, format!("{}, which {title} refuses", launched()))
                .note("an empty launch is allowed only from OpenCL 2.1 on")
                .help("skip the launch when there is no work");
            return refuse(status::INVALID_GLOBAL_WORK_SIZE, self.marked(finding));
        }
        if profile.address_bits == Some(32) && self.global.iter().any(|size| size >> 32 != 0) {
            let predicate = format!("{}, but `size_t` has 32 bits on {title}", launched());
            let finding = self.error(Code::LimitExceeded, predicate).about("address_bits");
            return refuse(status::INVALID_GLOBAL_WORK_SIZE, self.marked(finding));
        }
        Ok(())
    }

    fn check_required_size(&self, device: &Device) -> Checked {
        let Some((required, site)) = self.required_size() else { return Ok(()) };
        let required = required.map(u64::from);
        let given = match self.local {
            Some(local) if (0..3).all(|axis| *local.get(axis).unwrap_or(&1) == required[axis]) => {
                return Ok(());
            }
            Some(local) => format!("in work-groups of {}", shape(local)),
            // Later versions take the required size when none is given.
            None if device.profile.version.is_none_or(|own| own >= Version::V2_0)
                && !device.is_known_for(Effect::InsistsOnRequiredSize) =>
            {
                return Ok(());
            }
            None => "with no work-group size".into(),
        };
        let predicate = format!("is launched {given}, but requires {}", shape(&required));
        let finding = self
            .error(Code::InvalidLaunch, predicate)
            .about("reqd_work_group_size")
            .help("pass the required size, which CL_KERNEL_COMPILE_WORK_GROUP_SIZE tells");
        refuse(status::INVALID_WORK_GROUP_SIZE, marking(finding, site, "required here"))
    }

    fn check_group_limits(&self, local: &[u64], device: &Device) -> Checked {
        let Device { profile, title } = device;
        if local.contains(&0) {
            let finding = self
                .error(
                    Code::InvalidLaunch,
                    format!("is launched in work-groups of {}", shape(local)),
                )
                .help("pass no work-group size to let the driver choose one");
            return refuse(status::INVALID_WORK_GROUP_SIZE, self.marked(finding));
        }
        let total = local.iter().fold(1u64, |total, size| total.saturating_mul(*size));
        let whole = (Limit::WorkGroupSize, total);
        let sides = [Limit::WorkItemsX, Limit::WorkItemsY, Limit::WorkItemsZ];
        let sides = sides.into_iter().zip(local.iter().copied());
        // Some drivers run a larger group than they report, if the kernel requires it.
        let may_require = self.signature.is_none() || self.required_size().is_some();
        for (limit, size) in [whole].into_iter().chain(sides) {
            let most = match may_require {
                true => profile.limit_for_kernels(limit),
                false => profile.limits.get(&limit).copied(),
            };
            let Some(most) = most.filter(|most| size > *most) else { continue };
            let predicate =
                format!("is launched with {size} {}, but {title} allows {most}", limit.noun());
            let (status, query) = match limit {
                Limit::WorkGroupSize => (status::INVALID_WORK_GROUP_SIZE, "KERNEL_WORK_GROUP_SIZE"),
                _ => (status::INVALID_WORK_ITEM_SIZE, "DEVICE_MAX_WORK_ITEM_SIZES"),
            };
            let finding = self.error(Code::LimitExceeded, predicate).about(limit.key());
            let finding = finding.help(format!("keep within CL_{query}, or let the driver choose"));
            return refuse(status, self.marked(finding));
        }
        Ok(())
    }

    fn check_division(&self, local: &[u64], device: &Device) -> Checked {
        if self.global.iter().zip(local).all(|(global, local)| global % local == 0) {
            return Ok(());
        }
        let Some(reason) = self.why_groups_are_uniform(device) else { return Ok(()) };
        let predicate = format!(
            "is launched in work-groups of {}, which do not divide its global size of {}",
            shape(local),
            shape(self.global)
        );
        let finding = self
            .error(Code::InvalidLaunch, predicate)
            .note(reason)
            .help("round the global size up, and let the extra work-items do nothing");
        refuse(status::INVALID_WORK_GROUP_SIZE, self.marked(finding))
    }

    /// Why the last work-group cannot be a smaller one; `None` if it may be.
    fn why_groups_are_uniform(&self, device: &Device) -> Option<String> {
        let source = self.program.filter(|program| !program.judgements.is_empty());
        let flags = options::parse(self.program.map_or("", |program| program.options));
        let has_flag = |flag: &str| flags.iter().any(|option| option.value == flag);
        if device.profile.lists("cl_arm_non_uniform_work_group_size")
            && (source.is_none() || has_flag("-cl-arm-non-uniform-work-group-size"))
        {
            return None;
        }
        if has_only_uniform_groups(device.profile) {
            return Some(format!("{} has no non-uniform work-groups", device.title));
        }
        if flags.iter().any(|option| option.kind == options::OptionKind::UniformGroups) {
            return Some("the program is built with `-cl-uniform-work-group-size`".into());
        }
        let language = source?.language;
        if language >= Version::V2_0 || flags.iter().any(|option| options::is_cxx(&option.value)) {
            return None;
        }
        Some(format!("the program is OpenCL C {language}, which has no non-uniform work-groups"))
    }
}

fn has_only_uniform_groups(profile: &Profile) -> bool {
    match profile.version {
        Some(version) if version < Version::V2_0 => true,
        Some(version) if version < Version::V3_0 => false,
        _ => profile.host.get(HostValue::NonUniformWorkGroups) == Some(0),
    }
}
