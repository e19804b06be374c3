//! What drivers are known to do, where that differs from what they report.
//!
//! A row that makes a driver more lenient covers its whole family, and turns an error into
//! `unknown`. A row that makes an error covers only the version that was seen to refuse.

use clcheck_frontend::{Cause, Limit};
use clcheck_program::names::CORRECTLY_ROUNDED;
use clcheck_program::{Code, Version};

use super::Profile;

/// One row of the table.
#[derive(Debug)]
#[non_exhaustive]
pub struct Behaviour {
    drivers: &'static [Drivers],
    /// What the row means for a judgement.
    pub effect: Effect,
    /// What the driver does, to follow its name.
    pub what: &'static str,
    /// A public report, or where it was observed.
    pub source: &'static str,
}

/// How a row corrects a profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// The driver compiles this language without listing it.
    Takes(Version),
    /// The driver may compile this language without listing it.
    MayTake(Version),
    /// The driver builds some code that needs these capabilities, which it does not list.
    MayBuild(&'static [&'static str]),
    /// The driver builds what meets this rule of the table of built-ins, whatever that needs.
    BuildsRule(&'static str),
    /// Without `-cl-std`, the driver builds some code of later languages.
    MayBuildLaterLanguages,
    /// Without `-cl-std`, the driver compiles OpenCL C 3.0 with generic pointers.
    DefaultsToGenericPointers,
    /// In that language, the driver refuses to pass a generic pointer for a private one.
    InsistsOnPrivatePointers,
    /// The driver builds what has this finding.
    Tolerates(Code),
    /// The driver refuses to build a use of this extension without its pragma.
    InsistsOnPragma(&'static str),
    /// The driver fails on some code that has this finding, if the build has this option.
    MayFail(Code, Option<&'static str>),
    /// The driver builds a program that has this diagnostic, but leaves the kernel out.
    DropsKernel(Cause),
    /// The driver runs a required work-group of this size, whatever limit it reports.
    RunsRequiredGroups(u64),
    /// In any version, the driver refuses a launch that omits a required work-group size.
    InsistsOnRequiredSize,
    /// The driver takes more of this limit than it reports, up to this much.
    Overlooks(Limit, u64),
    /// The driver refuses to build a kernel whose arguments take more bytes than it reports.
    EnforcesParameterBytes,
    /// The driver counts every sampler variable against its limit.
    CountsSamplerVariables,
    /// The driver holds the `constant` variables of all kernels in one buffer.
    PoolsConstantData,
    /// The driver runs kernels with this many bytes of private memory, but not with many more.
    HasPrivateMemory(u64),
    /// The driver takes more constant arguments than it reports, and larger ones.
    OverlooksConstantArguments,
    /// The driver makes a buffer that is larger than it reports, if its memory can hold it.
    OverlooksLargestAllocation,
    /// The driver runs a kernel with a barrier only in work-groups of one.
    BarriersNeedGroupsOfOne,
    /// The driver has the `cl_khr_fp16` that it lists, but reports no properties of `half`.
    OmitsHalfProperties,
    /// The compiler defines clang's macros.
    IsClang,
}

/// The drivers that a row is about.
#[derive(Debug)]
struct Drivers {
    /// Part of the platform's name.
    platform: &'static str,
    /// The start of the driver's version.
    version: &'static str,
    /// Part of the device's name.
    device: &'static str,
    /// `cpu` or `gpu`.
    kind: Option<&'static str>,
    /// The oldest OpenCL.
    from: Version,
}

impl Drivers {
    const fn of(platform: &'static str) -> Self {
        Self { platform, version: "", device: "", kind: None, from: Version::V1_0 }
    }

    fn include(&self, profile: &Profile) -> bool {
        !profile.is_baseline
            && profile.platform.as_deref().unwrap_or_default().contains(self.platform)
            && profile.driver.as_deref().unwrap_or_default().starts_with(self.version)
            && profile.name.contains(self.device)
            && self.kind.is_none_or(|kind| profile.types.iter().any(|own| own == kind))
            && profile.version.unwrap_or(Version::V1_0) >= self.from
    }
}

const POCL: Drivers = Drivers::of("Portable Computing Language");
const POCL_3: Drivers = Drivers { from: Version::V3_0, ..POCL };
const RUSTICL: Drivers = Drivers::of("rusticl");
const RUSTICL_22: Drivers = Drivers { version: "22.", ..RUSTICL };
const OCLGRIND: Drivers = Drivers::of("Oclgrind");
const INTEL_CPU: Drivers = Drivers { kind: Some("cpu"), ..Drivers::of("Intel") };
const INTEL_GPU: Drivers = Drivers { kind: Some("gpu"), ..Drivers::of("Intel(R) OpenCL") };
const AMD_GPU: Drivers = Drivers { kind: Some("gpu"), ..Drivers::of("AMD Accelerated") };
const NVIDIA: Drivers = Drivers::of("NVIDIA");
const NVIDIA_3: Drivers = Drivers { from: Version::V3_0, ..NVIDIA };
const NVIDIA_580: Drivers = Drivers { version: "580.", ..NVIDIA };

const OBSERVED: &str = "observed on PoCL 3.1, rusticl 22.3, Oclgrind 21.10, Intel's CPU runtime \
                        2026.2 and NVIDIA 580";
const ON_NVIDIA: &str = "observed on NVIDIA 580";
const ON_INTEL: &str = "observed on Intel's CPU runtime 2026.2 and its GPU driver 22.43";
const ON_INTEL_GPU: &str = "observed on Intel's GPU driver 22.43";
const ON_AMD_BACK_END: &str = "observed on the AMD back end of clang 19";

/// The table. `docs/profiles.md` lists it too.
pub const BEHAVIOURS: &[Behaviour] = &[
    Behaviour {
        drivers: &[
            Drivers { version: "3.", ..POCL },
            RUSTICL_22,
            OCLGRIND,
            Drivers { version: "2026.", ..INTEL_CPU },
            NVIDIA_580,
        ],
        effect: Effect::Takes(Version::V2_0),
        what: "compiles OpenCL C 2.0 without listing it",
        source: OBSERVED,
    },
    Behaviour {
        drivers: &[Drivers { from: Version::V3_0, ..Drivers::of("") }, POCL],
        effect: Effect::MayTake(Version::V2_0),
        what: "may compile OpenCL C 2.0, as every driver of OpenCL 3.0 that was tried does",
        source: OBSERVED,
    },
    Behaviour {
        drivers: &[NVIDIA, OCLGRIND],
        effect: Effect::MayBuild(&["cl_khr_fp16"]),
        what: "builds `half` arithmetic without listing cl_khr_fp16",
        source: "observed on NVIDIA 580 and Oclgrind 21.10",
    },
    Behaviour {
        drivers: &[NVIDIA_3],
        effect: Effect::MayBuild(&[
            "__opencl_c_atomic_order_acq_rel",
            "__opencl_c_atomic_order_seq_cst",
            "__opencl_c_atomic_scope_device",
            "__opencl_c_generic_address_space",
            "__opencl_c_program_scope_global_variables",
            "__opencl_c_read_write_images",
            "__opencl_c_work_group_collective_functions",
        ]),
        what: "builds much of OpenCL C 2.0 without listing its features",
        source: ON_NVIDIA,
    },
    Behaviour {
        drivers: &[OCLGRIND],
        effect: Effect::MayBuild(&[
            "cl_khr_subgroups",
            "cl_intel_subgroups",
            "__opencl_c_subgroups",
        ]),
        what: "builds sub-group functions without listing them",
        source: "observed on Oclgrind 21.10",
    },
    Behaviour {
        drivers: &[RUSTICL, OCLGRIND, INTEL_CPU],
        effect: Effect::MayBuild(&[CORRECTLY_ROUNDED]),
        what: "takes the option for correct rounding without promising it",
        source: "observed on rusticl 22.3, Oclgrind 21.10 and Intel's CPU runtime 2026.2",
    },
    Behaviour {
        drivers: &[INTEL_GPU],
        effect: Effect::MayBuild(&[CORRECTLY_ROUNDED]),
        what: "takes the option for correct rounding without promising it",
        source: ON_INTEL_GPU,
    },
    Behaviour {
        drivers: &[POCL, RUSTICL, OCLGRIND, NVIDIA],
        effect: Effect::BuildsRule("fp16-member"),
        what: "takes a `half` member of a struct without cl_khr_fp16",
        source: OBSERVED,
    },
    Behaviour {
        drivers: &[POCL_3, NVIDIA_3],
        effect: Effect::MayBuildLaterLanguages,
        what: "builds code of later languages without `-cl-std`",
        source: "observed on PoCL 3.1 and NVIDIA 580",
    },
    Behaviour {
        drivers: &[NVIDIA_3],
        effect: Effect::DefaultsToGenericPointers,
        what: "compiles OpenCL C 3.0 with generic pointers unless `-cl-std` names another language",
        source: ON_NVIDIA,
    },
    Behaviour {
        drivers: &[NVIDIA_580],
        effect: Effect::InsistsOnPrivatePointers,
        what: "then refuses a plain pointer for an array parameter or a `private` pointer",
        source: ON_NVIDIA,
    },
    Behaviour {
        drivers: &[INTEL_CPU, INTEL_GPU],
        effect: Effect::Tolerates(Code::MissingPragma),
        what: "builds `half` arithmetic without its pragma",
        source: ON_INTEL,
    },
    Behaviour {
        drivers: &[NVIDIA_580],
        effect: Effect::InsistsOnPragma("cl_khr_fp64"),
        what: "refuses `double` without its pragma before OpenCL C 1.2",
        source: ON_NVIDIA,
    },
    Behaviour {
        drivers: &[NVIDIA],
        effect: Effect::MayFail(Code::PlainInline, Some("-cl-opt-disable")),
        what: "cannot link a plain `inline` function when it does not optimise",
        source: ON_NVIDIA,
    },
    Behaviour {
        drivers: &[NVIDIA],
        effect: Effect::DropsKernel(Cause::InlineKernel),
        what: "builds a program without its `inline` kernels",
        source: ON_NVIDIA,
    },
    Behaviour {
        drivers: &[NVIDIA_580],
        effect: Effect::InsistsOnRequiredSize,
        what: "refuses a launch that does not repeat the kernel's `reqd_work_group_size`",
        source: ON_NVIDIA,
    },
    Behaviour {
        drivers: &[NVIDIA],
        effect: Effect::OverlooksConstantArguments,
        what: "takes more and larger `constant` arguments than it reports",
        source: ON_NVIDIA,
    },
    Behaviour {
        drivers: &[NVIDIA_580],
        effect: Effect::Overlooks(Limit::LocalMemory, 227 << 10),
        what: "runs a kernel with more `local` variables than it reports, up to 227 KiB on an H200",
        source: ON_NVIDIA,
    },
    Behaviour {
        drivers: &[NVIDIA_580],
        effect: Effect::Overlooks(Limit::WriteImageArgs, u64::MAX),
        what: "runs a kernel with more images to write than it reports",
        source: ON_NVIDIA,
    },
    Behaviour {
        drivers: &[INTEL_CPU, INTEL_GPU],
        effect: Effect::Overlooks(Limit::GlobalVariable, u64::MAX),
        what: "builds a larger `global` variable than it reports",
        source: ON_INTEL,
    },
    Behaviour {
        drivers: &[NVIDIA_580, Drivers { version: "22.43.", ..INTEL_GPU }],
        effect: Effect::EnforcesParameterBytes,
        what: "refuses a kernel whose arguments take more bytes than it reports",
        source: "observed on NVIDIA 580 and Intel's GPU driver 22.43",
    },
    Behaviour {
        drivers: &[NVIDIA],
        effect: Effect::CountsSamplerVariables,
        what: "counts each sampler variable that a kernel uses, even those that are alike",
        source: ON_NVIDIA,
    },
    Behaviour {
        drivers: &[NVIDIA],
        effect: Effect::PoolsConstantData,
        what: "holds the `constant` variables of all kernels in one buffer",
        source: ON_NVIDIA,
    },
    Behaviour {
        drivers: &[NVIDIA_3],
        effect: Effect::HasPrivateMemory(511 << 10),
        what: "launches a kernel with 511 KiB of private memory, but not one with 512",
        source: ON_NVIDIA,
    },
    Behaviour {
        drivers: &[INTEL_GPU],
        effect: Effect::HasPrivateMemory(128 << 10),
        what: "cannot create a kernel with 256 KiB of private memory on Xe-LP, or 1 MiB on Gen9",
        source: ON_INTEL_GPU,
    },
    Behaviour {
        drivers: &[Drivers { device: "gfx9", ..AMD_GPU }],
        effect: Effect::HasPrivateMemory(131_056),
        what: "refuses a kernel with 128 KiB of private memory",
        source: ON_AMD_BACK_END,
    },
    Behaviour {
        drivers: &[Drivers { device: "gfx10", ..AMD_GPU }, Drivers { device: "gfx11", ..AMD_GPU }],
        effect: Effect::HasPrivateMemory(262_112),
        what: "refuses a kernel with 256 KiB of private memory",
        source: ON_AMD_BACK_END,
    },
    Behaviour {
        drivers: &[NVIDIA],
        effect: Effect::OverlooksLargestAllocation,
        what: "makes buffers larger than it reports, up to the size of its memory",
        source: ON_NVIDIA,
    },
    Behaviour {
        drivers: &[RUSTICL_22],
        effect: Effect::MayFail(Code::LongLong, None),
        what: "ends the process on `long long` arithmetic",
        source: "observed on rusticl 22.3",
    },
    Behaviour {
        drivers: &[RUSTICL_22, OCLGRIND],
        effect: Effect::MayFail(Code::InlineAssembly, None),
        what: "crashes on inline assembly",
        source: "observed on rusticl 22.3 and Oclgrind 21.10",
    },
    Behaviour {
        drivers: &[AMD_GPU],
        effect: Effect::RunsRequiredGroups(1024),
        what: "reports 256 work-items, but runs up to 1024 where the kernel requires them",
        source: "github.com/ROCm/legacy-rocm-build/issues/330",
    },
    Behaviour {
        drivers: &[AMD_GPU],
        effect: Effect::OmitsHalfProperties,
        what: "builds `half` arithmetic, although it may report no properties of `half`",
        source: ON_AMD_BACK_END,
    },
    Behaviour {
        drivers: &[Drivers { kind: Some("cpu"), ..Drivers::of("Apple") }],
        effect: Effect::BarriersNeedGroupsOfOne,
        what: "launches a kernel with a barrier only in work-groups of one",
        source: "github.com/boostorg/compute/issues/476 and github.com/diku-dk/futhark/issues/1708",
    },
    Behaviour {
        drivers: &[POCL, RUSTICL, OCLGRIND],
        effect: Effect::IsClang,
        what: "defines clang's macros, such as `__SIZEOF_POINTER__`",
        source: "observed on PoCL 3.1, rusticl 22.3 and Oclgrind 21.10",
    },
];

impl Behaviour {
    /// The row as a note on a finding.
    pub fn note(&self, profile: &Profile) -> String {
        format!("{} {} ({})", profile.id, self.what, self.source)
    }
}

impl Profile {
    /// The rows of the table that are about the device's driver.
    pub fn behaviours(&self) -> impl Iterator<Item = &'static Behaviour> {
        BEHAVIOURS.iter().filter(|row| row.drivers.iter().any(|drivers| drivers.include(self)))
    }

    /// The row about the device's driver that has this effect.
    pub fn behaviour(&self, effect: Effect) -> Option<&'static Behaviour> {
        self.behaviours().find(|row| row.effect == effect)
    }

    /// The row by which the driver may build code that needs a capability. The user's correction
    /// of that capability beats the table.
    pub fn leniency(&self, capability: &str) -> Option<&'static Behaviour> {
        if self.corrections.contains_key(capability) {
            return None;
        }
        self.behaviours().find(
            |row| matches!(row.effect, Effect::MayBuild(names) if names.contains(&capability)),
        )
    }
}
