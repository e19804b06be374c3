//! Whether a device can make an image, by the rules of `clCreateImage`.

use clcheck_frontend::types::basic::Image;
use clcheck_opencl::*;
use clcheck_profile::{Profile, Support};
use clcheck_program::{Code, Version};
use clcheck_report::{Context, Impact, Kind, Words};

use super::formats::{self, Format};
use super::{Checked, refuse};

const SIDES: [&str; 4] = ["a width", "a height", "a depth", "an array size"];

/// The `cl_mem_object_type` that a parameter of this type takes.
pub(super) fn kind_of(image: Image) -> u32 {
    match image {
        Image::OneD => CL_MEM_OBJECT_IMAGE1D,
        Image::OneDArray => CL_MEM_OBJECT_IMAGE1D_ARRAY,
        Image::OneDBuffer => CL_MEM_OBJECT_IMAGE1D_BUFFER,
        Image::TwoD | Image::TwoDDepth | Image::TwoDMsaa | Image::TwoDMsaaDepth => {
            CL_MEM_OBJECT_IMAGE2D
        }
        Image::TwoDArray
        | Image::TwoDArrayDepth
        | Image::TwoDArrayMsaa
        | Image::TwoDArrayMsaaDepth => CL_MEM_OBJECT_IMAGE2D_ARRAY,
        Image::ThreeD => CL_MEM_OBJECT_IMAGE3D,
    }
}

pub(super) fn noun(kind: u32) -> &'static str {
    match kind {
        CL_MEM_OBJECT_IMAGE1D => "a 1D image",
        CL_MEM_OBJECT_IMAGE1D_ARRAY => "an array of 1D images",
        CL_MEM_OBJECT_IMAGE1D_BUFFER => "a 1D image in a buffer",
        CL_MEM_OBJECT_IMAGE2D => "a 2D image",
        CL_MEM_OBJECT_IMAGE2D_ARRAY => "an array of 2D images",
        CL_MEM_OBJECT_IMAGE3D => "a 3D image",
        _ => "an image",
    }
}

/// The sizes that matter for a kind of image, as indices of [`SIDES`], each with its limit.
fn limits(kind: u32) -> &'static [(usize, Query)] {
    match kind {
        CL_MEM_OBJECT_IMAGE1D => &[(0, CL_DEVICE_IMAGE2D_MAX_WIDTH)],
        CL_MEM_OBJECT_IMAGE1D_ARRAY => {
            &[(0, CL_DEVICE_IMAGE2D_MAX_WIDTH), (3, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE)]
        }
        CL_MEM_OBJECT_IMAGE1D_BUFFER => &[(0, CL_DEVICE_IMAGE_MAX_BUFFER_SIZE)],
        CL_MEM_OBJECT_IMAGE2D => {
            &[(0, CL_DEVICE_IMAGE2D_MAX_WIDTH), (1, CL_DEVICE_IMAGE2D_MAX_HEIGHT)]
        }
        CL_MEM_OBJECT_IMAGE2D_ARRAY => &[
            (0, CL_DEVICE_IMAGE2D_MAX_WIDTH),
            (1, CL_DEVICE_IMAGE2D_MAX_HEIGHT),
            (3, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE),
        ],
        CL_MEM_OBJECT_IMAGE3D => &[
            (0, CL_DEVICE_IMAGE3D_MAX_WIDTH),
            (1, CL_DEVICE_IMAGE3D_MAX_HEIGHT),
            (2, CL_DEVICE_IMAGE3D_MAX_DEPTH),
        ],
        _ => &[],
    }
}

pub(super) struct NewImage<'a> {
    pub(super) kind: u32,
    pub(super) format: Format,
    /// In the order of [`SIDES`].
    pub(super) sizes: &'a [u64],
}

#[derive(Debug)]
enum ImageProblem {
    NoImages,
    /// This kind of image came with OpenCL 1.2.
    TooNew(u32),
    /// With the rule that forbids the format; with none, the device only lacks it.
    Format(Format, Option<&'static str>),
    /// A side, as an index of [`SIDES`], is empty or over the most that the device allows.
    Size {
        kind: u32,
        side: usize,
        size: u64,
        limit: Query,
        key: String,
        most: u64,
    },
}

impl Kind for ImageProblem {
    fn class(&self) -> (Code, Impact) {
        let code = match self {
            Self::NoImages | Self::TooNew(_) => Code::MissingCapability,
            Self::Format(..) => Code::ImageFormat,
            Self::Size { .. } => Code::LimitExceeded,
        };
        (code, Impact::Breaks)
    }

    fn capability(&self) -> Option<&str> {
        match self {
            Self::NoImages => Some("__opencl_c_images"),
            Self::Size { key, .. } => Some(key),
            _ => None,
        }
    }

    fn subject(&self) -> Option<String> {
        if let Self::Format(format, _) = self { Some(formats::name(*format)) } else { None }
    }

    fn words(&self, context: &Context) -> Words {
        let device = context.device;
        match *self {
            Self::NoImages => Words::new(format!("{device} has no images"))
                .help("ask CL_DEVICE_IMAGE_SUPPORT first, and fall back on a buffer"),
            Self::TooNew(kind) => {
                Words::new(format!("{} needs OpenCL 1.2, which {device} lacks", noun(kind)))
            }
            Self::Format(format, rule) => {
                let name = formats::name(format);
                let message = match rule {
                    Some(_) => format!("the image format {name} is not allowed"),
                    None => format!("{device} lacks the image format {name}"),
                };
                Words::new(message).notes(rule).help(formats::ADVICE)
            }
            Self::Size { kind, side, size: 0, .. } => Words::new(format!(
                "{} has {} of 0, but it needs at least 1",
                noun(kind),
                SIDES[side]
            )),
            Self::Size { kind, side, size, limit, most, .. } => Words::new(format!(
                "{} has {} of {size}, but {device} allows {most}",
                noun(kind),
                SIDES[side]
            ))
            .help(format!("split it into tiles within CL_DEVICE_{}", limit.name)),
        }
    }
}

impl NewImage<'_> {
    pub(super) fn check(&self, device: &Profile) -> Checked {
        if device.support("__opencl_c_images") == Support::No {
            return refuse(CL_INVALID_OPERATION, ImageProblem::NoImages);
        }
        if matches!(
            self.kind,
            CL_MEM_OBJECT_IMAGE1D
                | CL_MEM_OBJECT_IMAGE1D_ARRAY
                | CL_MEM_OBJECT_IMAGE1D_BUFFER
                | CL_MEM_OBJECT_IMAGE2D_ARRAY
        ) && device.version.is_some_and(|own| own < Version::V1_2)
        {
            return refuse(CL_INVALID_OPERATION, ImageProblem::TooNew(self.kind));
        }
        self.check_format(device)?;
        self.check_sizes(device)
    }

    fn check_format(&self, device: &Profile) -> Checked {
        let listed = device.host.image_formats.as_ref();
        // Some devices list formats that the specification does not have.
        if listed.is_some_and(|listed| listed.contains(&self.format)) {
            return Ok(());
        }
        let is_old = device.version.is_some_and(|own| own <= Version::V2_0);
        let mut rule = formats::broken_type_rule(self.format);
        // Later versions leave it to the device which types an order goes with.
        if is_old || listed.is_some() {
            rule = rule.or(formats::broken_order_rule(self.format));
        }
        let status = match rule {
            Some(_) => CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            None if listed.is_some() => CL_IMAGE_FORMAT_NOT_SUPPORTED,
            None => return Ok(()),
        };
        refuse(status, ImageProblem::Format(self.format, rule))
    }

    fn check_sizes(&self, device: &Profile) -> Checked {
        for &(side, limit) in limits(self.kind) {
            let most = device.host.limit(limit).unwrap_or(u64::MAX);
            if let Some(&size) = self.sizes.get(side).filter(|size| !(1..=most).contains(size)) {
                let status =
                    if size == 0 { CL_INVALID_IMAGE_DESCRIPTOR } else { CL_INVALID_IMAGE_SIZE };
                return refuse(
                    status,
                    ImageProblem::Size {
                        kind: self.kind,
                        side,
                        size,
                        limit,
                        key: limit.key(),
                        most,
                    },
                );
            }
        }
        Ok(())
    }
}
