//! How much a device has of each limit, wherever its profile keeps the figure.

use clcheck_frontend::Limit;
use clcheck_opencl::*;
use clcheck_program::Version;

use super::Profile;
use super::behaviour::{Behaviour, Effect};

impl Profile {
    /// What the device reports for a limit, or what follows from its other reports.
    pub fn limit(&self, limit: Limit) -> Option<u64> {
        if let Some(most) = self.limits.get(&limit) {
            return Some(*most);
        }
        let reported = |query| self.host.limit(query);
        match limit {
            Limit::Parameters => {
                let is_least = self.limit(Limit::ParameterBytes)? == 1024;
                Some(if is_least && self.embedded != Some(true) { 128 } else { 255 })
            }
            Limit::PipeArgs | Limit::PipePacket | Limit::GlobalVariable if self.is_baseline => {
                Some(self.guaranteed(limit))
            }
            Limit::PipeArgs => reported(CL_DEVICE_MAX_PIPE_ARGS),
            Limit::GlobalVariable => reported(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE),
            Limit::SubGroups => reported(CL_DEVICE_MAX_NUM_SUB_GROUPS),
            _ => None,
        }
    }

    /// The largest work-group as the device states it. AMD's drivers state less than they can run,
    /// and run no more of a kernel that does not require its size.
    pub fn stated_work_group_size(&self) -> Option<u64> {
        let most = self.limits.get(&Limit::WorkGroupSize).copied()?;
        let stated = self.host.limit(CL_DEVICE_MAX_WORK_GROUP_SIZE);
        Some(
            stated
                .filter(|_| self.lists("cl_amd_device_attribute_query"))
                .map_or(most, |stated| stated.min(most)),
        )
    }

    /// The least that any device of this version and profile has.
    pub fn guaranteed(&self, limit: Limit) -> u64 {
        limit.minimum(self.version.unwrap_or(Version::V1_0), self.embedded != Some(false))
    }

    /// The most of a limit that a kernel's own text may ask for.
    pub fn limit_for_kernels(&self, limit: Limit) -> Option<u64> {
        let reported = self.limit(limit);
        let by_effect = |effect| match (effect, limit) {
            (Effect::RunsRequiredGroups(most), Limit::WorkGroupSize) => {
                Some(u64::min(most, self.limit(Limit::WorkItemsX)?).max(reported?))
            }
            (Effect::HasPrivateMemory(most), Limit::PrivateMemory) => reported.or(Some(most)),
            (Effect::PoolsConstantData, Limit::ProgramConstantData) => {
                reported.or(self.limit(Limit::ConstantData))
            }
            _ => None,
        };
        let known = self
            .behaviours(|effect| by_effect(effect).is_some())
            .find_map(|row| by_effect(row.effect));
        match self.limit(Limit::ReadWriteImageArgs) {
            Some(writable @ 1..) if limit == Limit::WriteImageArgs => Some(reported?.min(writable)),
            _ => known.or(reported),
        }
    }

    /// The row by which the driver may take this much of a limit, although it reports less.
    pub fn overlooks(&self, limit: Limit, amount: u64) -> Option<&'static Behaviour> {
        let is_overlooked = |effect| match effect {
            Effect::Overlooks(own, most) => own == limit && amount <= most,
            Effect::OverlooksConstantArguments => limit == Limit::ConstantArgs,
            _ => false,
        };
        self.behaviours(is_overlooked).next()
    }
}
