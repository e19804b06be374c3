//! What can be wrong with a launch, and the words for it.

use clcheck_frontend::Limit;
use clcheck_program::{Code, Version};
use clcheck_report::{Context, Impact, Kind, Words};
use clcheck_text::words;

use super::shape;
use crate::calls::quoted;

#[derive(Debug)]
pub(super) struct LaunchProblem {
    pub(super) kernel: String,
    pub(super) global: Vec<u64>,
    pub(super) local: Option<Vec<u64>>,
    pub(super) flaw: Flaw,
}

#[derive(Debug)]
pub(super) enum Flaw {
    /// The arguments with these indices are not set.
    Unset(Vec<usize>),
    /// The device has only this many dimensions, by the limit with this key.
    Dimensions(u64, String),
    Empty,
    /// The global size does not fit 32 bits.
    TooWide,
    /// The kernel requires this work-group size.
    NotRequiredSize([u64; 3]),
    EmptyGroups,
    Indivisible(Uniformity),
    /// A limit, how much of it the launch takes, and the most that the device allows.
    Over(Limit, u64, u64),
    /// The work-group's size, and the most that the device allows for this kernel.
    OverKernels(u64, u64),
    /// The size of a large work-group, which the kernel's own limit may not allow.
    UnaskedLimit(u64),
    /// The same as `Over` for the buffer of the `constant` parameter with this name.
    ConstantBuffer(String, u64, u64),
}

/// Why the last work-group cannot be a smaller one.
#[derive(Debug)]
pub(super) enum Uniformity {
    Device,
    Option,
    Language(Version),
}

impl Kind for LaunchProblem {
    fn class(&self) -> (Code, Impact) {
        let code = match self.flaw {
            Flaw::Unset(_) => Code::ArgumentMismatch,
            Flaw::TooWide | Flaw::Over(..) | Flaw::ConstantBuffer(..) => Code::LimitExceeded,
            Flaw::OverKernels(..) => Code::LimitExceeded,
            Flaw::UnaskedLimit(_) => return (Code::LimitExceeded, Impact::Risk),
            _ => Code::InvalidLaunch,
        };
        (code, Impact::Breaks)
    }

    fn capability(&self) -> Option<&str> {
        Some(match self.flaw {
            Flaw::Dimensions(_, ref key) => key,
            Flaw::TooWide => "address_bits",
            Flaw::NotRequiredSize(_) => "reqd_work_group_size",
            Flaw::Over(limit, ..) => limit.key(),
            Flaw::OverKernels(..) | Flaw::UnaskedLimit(_) => Limit::WorkGroupSize.key(),
            Flaw::ConstantBuffer(..) => Limit::ConstantData.key(),
            _ => return None,
        })
    }

    fn words(&self, context: &Context) -> Words {
        let (device, global) = (context.device, shape(&self.global));
        let groups = self.local.as_ref().map_or("with no work-group size".into(), |own| {
            format!("in work-groups of {}", shape(own))
        });
        let kernel =
            |predicate: String| Words::new(format!("kernel {} {predicate}", quoted(&self.kernel)));
        let launched = |how: String| kernel(format!("is launched {how}"));
        match &self.flaw {
            Flaw::Unset(indices) => launched(match &indices[..] {
                [only] => format!("without argument {only}"),
                _ if indices.len() > 8 => format!("without {} of its arguments", indices.len()),
                _ => format!("without arguments {}", words::list(indices, "and")),
            })
            .help("set every argument before the first launch"),
            Flaw::Dimensions(most, _) => {
                launched(format!("in {} dimensions, but {device} has {most}", self.global.len()))
            }
            Flaw::Empty => {
                launched(format!("with a global size of {global}, which {device} refuses"))
                    .note("an empty launch is allowed only from OpenCL 2.1 on")
                    .help("skip the launch when there is no work")
            }
            Flaw::TooWide => launched(format!(
                "with a global size of {global}, but `size_t` has 32 bits on {device}"
            )),
            Flaw::NotRequiredSize(required) => {
                launched(format!("{groups}, but requires {}", shape(required)))
                    .help("pass the required size, which CL_KERNEL_COMPILE_WORK_GROUP_SIZE tells")
            }
            Flaw::EmptyGroups => {
                launched(groups).help("pass no work-group size to let the driver choose one")
            }
            Flaw::Indivisible(reason) => launched(format!(
                "{}, which do not divide its global size of {global}",
                if self.local.is_some() { &groups } else { "in its required work-groups" }
            ))
            .note(match reason {
                Uniformity::Device => format!("{device} has no non-uniform work-groups"),
                Uniformity::Option => {
                    "the program is built with `-cl-uniform-work-group-size`".into()
                }
                Uniformity::Language(language) => format!(
                    "the program is OpenCL C {language}, which has no non-uniform work-groups"
                ),
            })
            .help("round the global size up, and let the extra work-items do nothing"),
            Flaw::Over(limit @ Limit::LocalMemory, total, most) => {
                kernel(format!("needs {total} {}, but {device} has {most}", limit.noun()))
                    .help("size it by CL_DEVICE_LOCAL_MEM_SIZE")
            }
            Flaw::Over(limit, size, most) if limit.is_about_work_groups() => {
                let query = if *limit == Limit::WorkGroupSize {
                    "KERNEL_WORK_GROUP_SIZE"
                } else {
                    "DEVICE_MAX_WORK_ITEM_SIZES"
                };
                launched(format!("with {size} {}, but {device} allows {most}", limit.noun()))
                    .help(format!("keep within CL_{query}, or let the driver choose"))
            }
            Flaw::OverKernels(size, most) => launched(format!(
                "with {size} {}, but {device} allows {most} for this kernel",
                Limit::WorkGroupSize.noun()
            ))
            .help("keep within CL_KERNEL_WORK_GROUP_SIZE, or let the driver choose"),
            Flaw::UnaskedLimit(size) => launched(format!(
                "with {size} {}, and its own limit was never asked",
                Limit::WorkGroupSize.noun()
            ))
            .note(format!(
                "on {device}, a kernel that needs many registers allows fewer than the device does"
            ))
            .help("keep within CL_KERNEL_WORK_GROUP_SIZE, or let the driver choose"),
            Flaw::Over(limit, count, most) => {
                kernel(format!("has {count} {}, but {device} allows {most}", limit.noun()))
            }
            Flaw::ConstantBuffer(name, bytes, most) => kernel(format!(
                "is given a constant buffer of {bytes} bytes, but {device} allows {most}"
            ))
            .help(format!("make `{name}` point to `global const` memory")),
        }
    }
}
