//! Whether a device takes a launch, by the rules of `clEnqueueNDRangeKernel`.

mod problem;
mod resources;

use clcheck_frontend::{Limit, Signature};
use clcheck_opencl::*;
use clcheck_profile::Profile;
use clcheck_profile::behaviour::Effect;
use clcheck_program::{Version, options};
use clcheck_report::Problem;

use self::problem::{Flaw, LaunchProblem, Uniformity};
use super::arguments::marking_parameter;
use super::{Checked, Program, is_known_for, marking, refuse, signature};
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

/// Up to this many work-items, a kernel hardly ever has a lower limit than its device.
const SAFE_GROUP: u64 = 256;

/// What `CL_KERNEL_WORK_GROUP_SIZE` is, as far as the profile and the source tell.
pub(super) fn group_limit(signature: Option<&Signature>, device: &Profile) -> Option<u64> {
    if signature.is_some_and(|own| own.has_barrier)
        && is_known_for(device, Effect::BarriersNeedGroupsOfOne)
    {
        return Some(1);
    }
    let required = signature
        .and_then(|own| own.work_group.as_ref())
        .map(|(sizes, _)| total(&sizes.map(u64::from)));
    let runs = |size: &u64| Some(*size) <= device.limit_for_kernels(Limit::WorkGroupSize);
    device.stated_work_group_size().map(|stated| stated.max(required.filter(runs).unwrap_or(0)))
}

fn total(sizes: &[u64]) -> u64 {
    sizes.iter().fold(1, |total, size| total.saturating_mul(*size))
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

    pub(super) fn check(&self, device: &Profile) -> Checked {
        self.check_arguments_are_set()?;
        self.check_global(device)?;
        // An empty launch that is allowed does nothing, whatever else it asks for.
        if self.global.is_empty() || self.global.contains(&0) {
            return Ok(());
        }
        self.check_required_size(device)?;
        let required = self.required_size().map(|(sizes, _)| sizes.map(u64::from));
        if let Some(local) = self.local.or(required.as_ref().map(|sizes| &sizes[..])) {
            self.check_group_limits(local, device)?;
            self.check_division(local, device)?;
        }
        self.check_resources(device)
    }

    /// The registers of a GPU may not hold a large group of a kernel, although the device allows it.
    pub(super) fn doubt(&self, device: &Profile) -> Option<Problem> {
        let size = total(self.local?);
        let is_chosen = self.signature.is_some() && self.required_size().is_none();
        (size > SAFE_GROUP && is_chosen && device.types == ["gpu"])
            .then(|| self.marked(self.problem(Flaw::UnaskedLimit(size))))
    }

    fn problem(&self, flaw: Flaw) -> Problem {
        let (global, local) = (self.global.to_vec(), self.local.map(<[u64]>::to_vec));
        LaunchProblem { kernel: self.name.to_owned(), global, local, flaw }.into()
    }

    /// Marks the kernel's name.
    pub(super) fn marked(&self, problem: Problem) -> Problem {
        match self.signature {
            Some(signature) => marking(problem, &signature.site, "the kernel that is launched"),
            None => problem,
        }
    }

    fn refuse(&self, status: i32, flaw: Flaw) -> Checked {
        refuse(status, self.marked(self.problem(flaw)))
    }

    fn required_size(&self) -> Option<&'a ([u32; 3], clcheck_text::Site)> {
        self.signature?.work_group.as_ref()
    }

    fn check_arguments_are_set(&self) -> Checked {
        let is_unset = |index: &usize| self.arguments[*index] == Argument::Unset;
        let unset: Vec<usize> = (0..self.arguments.len()).filter(is_unset).collect();
        if unset.is_empty() {
            return Ok(());
        }
        let mut problem = self.problem(Flaw::Unset(unset.clone()));
        if let Some(signature) = self.signature {
            for &index in unset.iter().take(8) {
                problem = marking_parameter(problem, index as u32, &signature.parameters[index]);
            }
        }
        refuse(CL_INVALID_KERNEL_ARGS, problem)
    }

    fn check_global(&self, device: &Profile) -> Checked {
        let dimensions = device.host.get(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS);
        if let Some(most) = dimensions.filter(|most| self.global.len() as u64 > *most) {
            return self.refuse(
                CL_INVALID_WORK_DIMENSION,
                Flaw::Dimensions(most, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS.key()),
            );
        }
        if self.global.contains(&0) && device.version.is_some_and(|own| own < Version::V2_1) {
            return self.refuse(CL_INVALID_GLOBAL_WORK_SIZE, Flaw::Empty);
        }
        if device.address_bits == Some(32) && self.global.iter().any(|size| size >> 32 != 0) {
            return self.refuse(CL_INVALID_GLOBAL_WORK_SIZE, Flaw::TooWide);
        }
        Ok(())
    }

    fn check_required_size(&self, device: &Profile) -> Checked {
        let Some((required, site)) = self.required_size() else { return Ok(()) };
        let required = required.map(u64::from);
        let is_met = match self.local {
            Some(local) => (0..3).all(|axis| *local.get(axis).unwrap_or(&1) == required[axis]),
            // Later versions take the required size when none is given.
            None => {
                device.version.is_none_or(|own| own >= Version::V2_0)
                    && !is_known_for(device, Effect::InsistsOnRequiredSize)
            }
        };
        if is_met {
            return Ok(());
        }
        refuse(
            CL_INVALID_WORK_GROUP_SIZE,
            marking(self.problem(Flaw::NotRequiredSize(required)), site, "required here"),
        )
    }

    fn check_group_limits(&self, local: &[u64], device: &Profile) -> Checked {
        if local.contains(&0) {
            return self.refuse(CL_INVALID_WORK_GROUP_SIZE, Flaw::EmptyGroups);
        }
        let total = total(local);
        let sides = [Limit::WorkItemsX, Limit::WorkItemsY, Limit::WorkItemsZ];
        let sides = sides.into_iter().zip(local.iter().copied());
        // Some drivers run a larger group than they report, if the kernel requires it.
        let may_require = self.signature.is_none() || self.required_size().is_some();
        for (limit, size) in [(Limit::WorkGroupSize, total)].into_iter().chain(sides) {
            let most = if may_require {
                device.limit_for_kernels(limit)
            } else {
                device.limits.get(&limit).copied()
            };
            let Some(most) = most.filter(|most| size > *most) else { continue };
            let status = if limit == Limit::WorkGroupSize {
                CL_INVALID_WORK_GROUP_SIZE
            } else {
                CL_INVALID_WORK_ITEM_SIZE
            };
            return self.refuse(status, Flaw::Over(limit, size, most));
        }
        match self
            .signature
            .and_then(|own| group_limit(Some(own), device))
            .filter(|most| total > *most)
        {
            Some(most) => self.refuse(CL_INVALID_WORK_GROUP_SIZE, Flaw::OverKernels(total, most)),
            None => Ok(()),
        }
    }

    fn check_division(&self, local: &[u64], device: &Profile) -> Checked {
        if self.global.iter().zip(local).all(|(global, local)| global % local == 0) {
            return Ok(());
        }
        let Some(reason) = self.why_groups_are_uniform(device) else { return Ok(()) };
        self.refuse(CL_INVALID_WORK_GROUP_SIZE, Flaw::Indivisible(reason))
    }

    /// Why the last work-group cannot be a smaller one; `None` if it may be.
    fn why_groups_are_uniform(&self, device: &Profile) -> Option<Uniformity> {
        let source = self.program.filter(|program| !program.judgements.is_empty());
        let flags: Vec<_> = self
            .program
            .iter()
            .flat_map(|own| &own.options)
            .flat_map(|own| options::parse(own))
            .collect();
        let has_flag = |flag: &str| flags.iter().any(|option| option.value == flag);
        if device.lists("cl_arm_non_uniform_work_group_size")
            && (source.is_none() || has_flag("-cl-arm-non-uniform-work-group-size"))
        {
            return None;
        }
        if has_only_uniform_groups(device) {
            return Some(Uniformity::Device);
        }
        if flags.iter().any(|option| option.kind == options::OptionKind::UniformGroups) {
            return Some(Uniformity::Option);
        }
        let language = source?.language;
        if language >= Version::V2_0 || flags.iter().any(|option| options::is_cxx(&option.value)) {
            return None;
        }
        Some(Uniformity::Language(language))
    }
}

fn has_only_uniform_groups(profile: &Profile) -> bool {
    match profile.version {
        Some(version) if version < Version::V2_0 => true,
        Some(version) if version < Version::V3_0 => false,
        _ => profile.host.get(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT) == Some(0),
    }
}
