//! Whether a device can make an image, by the rules of `clCreateImage`.

use clcheck_frontend::types::basic::Image;
use clcheck_profile::Support;
use clcheck_profile::host::HostValue;
use clcheck_program::{Code, Version};

use super::formats::{self, Format};
use super::{Checked, Device, error, refuse, status};

// The values of `cl_mem_object_type`.
const TWO_D: u32 = 0x10F1;
const THREE_D: u32 = 0x10F2;
const TWO_D_ARRAY: u32 = 0x10F3;
const ONE_D: u32 = 0x10F4;
const ONE_D_ARRAY: u32 = 0x10F5;
const ONE_D_BUFFER: u32 = 0x10F6;

const SIDES: [&str; 4] = ["a width", "a height", "a depth", "an array size"];

/// The `cl_mem_object_type` that a parameter of this type takes.
pub(super) fn kind_of(image: Image) -> u32 {
    match image {
        Image::OneD => ONE_D,
        Image::OneDArray => ONE_D_ARRAY,
        Image::OneDBuffer => ONE_D_BUFFER,
        Image::TwoD | Image::TwoDDepth | Image::TwoDMsaa | Image::TwoDMsaaDepth => TWO_D,
        Image::TwoDArray
        | Image::TwoDArrayDepth
        | Image::TwoDArrayMsaa
        | Image::TwoDArrayMsaaDepth => TWO_D_ARRAY,
        Image::ThreeD => THREE_D,
    }
}

pub(super) fn noun(kind: u32) -> &'static str {
    match kind {
        ONE_D => "a 1D image",
        ONE_D_ARRAY => "an array of 1D images",
        ONE_D_BUFFER => "a 1D image in a buffer",
        TWO_D => "a 2D image",
        TWO_D_ARRAY => "an array of 2D images",
        THREE_D => "a 3D image",
        _ => "an image",
    }
}

/// The sizes that matter for a kind of image, as indices of [`SIDES`], each with its limit.
fn limits(kind: u32) -> &'static [(usize, HostValue)] {
    use HostValue::*;
    match kind {
        ONE_D => &[(0, Image2dWidth)],
        ONE_D_ARRAY => &[(0, Image2dWidth), (3, ImageArraySize)],
        ONE_D_BUFFER => &[(0, ImageBufferSize)],
        TWO_D => &[(0, Image2dWidth), (1, Image2dHeight)],
        TWO_D_ARRAY => &[(0, Image2dWidth), (1, Image2dHeight), (3, ImageArraySize)],
        THREE_D => &[(0, Image3dWidth), (1, Image3dHeight), (2, Image3dDepth)],
        _ => &[],
    }
}

pub(super) struct NewImage<'a> {
    pub(super) kind: u32,
    pub(super) format: Format,
    /// In the order of [`SIDES`].
    pub(super) sizes: &'a [u64],
}

impl NewImage<'_> {
    pub(super) fn check(&self, device: &Device) -> Checked {
        self.check_support(device)?;
        self.check_format(device)?;
        self.check_sizes(device)
    }

    fn check_support(&self, device: &Device) -> Checked {
        let Device { profile, title } = device;
        if profile.support("__opencl_c_images") == Support::No {
            let finding = error(Code::MissingCapability, format!("{title} has no images"))
                .about("__opencl_c_images")
                .help("ask CL_DEVICE_IMAGE_SUPPORT first, and fall back on a buffer");
            return refuse(status::INVALID_OPERATION, finding);
        }
        if matches!(self.kind, ONE_D | ONE_D_ARRAY | ONE_D_BUFFER | TWO_D_ARRAY)
            && profile.version.is_some_and(|own| own < Version::V1_2)
        {
            let message = format!("{} needs OpenCL 1.2, which {title} lacks", noun(self.kind));
            return refuse(status::INVALID_OPERATION, error(Code::MissingCapability, message));
        }
        Ok(())
    }

    fn check_format(&self, device: &Device) -> Checked {
        let listed = device.profile.host.image_formats.as_ref();
        // Some devices list formats that the specification does not have.
        if listed.is_some_and(|listed| listed.contains(&self.format)) {
            return Ok(());
        }
        let name = formats::name(self.format);
        let is_old = device.profile.version.is_some_and(|own| own <= Version::V2_0);
        let mut rule = formats::broken_type_rule(self.format);
        // Later versions leave it to the device which types an order goes with.
        if is_old || listed.is_some() {
            rule = rule.or(formats::broken_order_rule(self.format));
        }
        let (status, finding) = match rule {
            Some(rule) => {
                let message = format!("the image format {name} is not allowed");
                let finding = error(Code::ImageFormat, message).note(rule);
                (status::INVALID_IMAGE_FORMAT_DESCRIPTOR, finding)
            }
            None if listed.is_some() => {
                let message = format!("{} lacks the image format {name}", device.title);
                (status::IMAGE_FORMAT_NOT_SUPPORTED, error(Code::ImageFormat, message))
            }
            None => return Ok(()),
        };
        refuse(status, finding.about(name).help(formats::ADVICE))
    }

    fn check_sizes(&self, device: &Device) -> Checked {
        for &(side, limit) in limits(self.kind) {
            let Some(&size) = self.sizes.get(side) else { continue };
            let has = format!("{} has {} of {size}", noun(self.kind), SIDES[side]);
            if size == 0 {
                let finding = error(Code::LimitExceeded, format!("{has}, but it needs at least 1"));
                return refuse(status::INVALID_IMAGE_DESCRIPTOR, finding.about(limit.key()));
            }
            if let Some(most) = device.profile.host.get(limit).filter(|most| size > *most) {
                let message = format!("{has}, but {} allows {most}", device.title);
                let help = format!("split it into tiles within CL_DEVICE_{}", limit.query().name);
                let finding = error(Code::LimitExceeded, message).about(limit.key()).help(help);
                return refuse(status::INVALID_IMAGE_SIZE, finding);
            }
        }
        Ok(())
    }
}
