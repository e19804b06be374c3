//! The names of image formats, and the combinations that the specification forbids.

#![allow(non_upper_case_globals, reason = "patterns name OpenCL's constants, such as `CL_RGBx`")]

use clcheck_opencl::*;

/// A channel order and a channel type.
pub(super) type Format = (u32, u32);

pub(super) const ADVICE: &str =
    "take one from `clGetSupportedImageFormats`; every device has CL_RGBA with CL_UNORM_INT8";

const PACKED_RGB: [u32; 3] = [CL_UNORM_SHORT_565, CL_UNORM_SHORT_555, CL_UNORM_INT_101010];

/// `CL_RGB with CL_FLOAT`.
pub(super) fn name(format: Format) -> String {
    image_format_names(format).join(" with ")
}

/// The rule of every version by which a packed type goes only with certain orders.
pub(super) fn broken_type_rule((order, channel_type): Format) -> Option<&'static str> {
    // No rule covers a vendor's own order.
    CHANNEL_ORDERS.name(order)?;
    if PACKED_RGB.contains(&channel_type) && !matches!(order, CL_RGB | CL_RGBx) {
        return Some("that packed type goes only with CL_RGB and CL_RGBx");
    }
    if channel_type == CL_UNORM_INT_101010_2 && order != CL_RGBA {
        return Some("that packed type goes only with CL_RGBA");
    }
    None
}

/// The rule of OpenCL 1.0 to 2.0 by which an order goes only with certain types.
pub(super) fn broken_order_rule((order, channel_type): Format) -> Option<&'static str> {
    let type_name = CHANNEL_TYPES.name(channel_type)?;
    match order {
        CL_RGB | CL_RGBx if !PACKED_RGB.contains(&channel_type) => {
            Some("three channels come only packed, as in CL_UNORM_SHORT_565; add a fourth")
        }
        CL_BGRA | CL_ARGB | CL_ABGR if !type_name.ends_with("INT8") => {
            Some("that order goes only with channels of 8 bits")
        }
        CL_INTENSITY | CL_LUMINANCE if type_name.contains("SIGNED") => {
            Some("that order goes only with normalised and floating-point channels")
        }
        CL_DEPTH if !matches!(channel_type, CL_UNORM_INT16 | CL_UNORM_INT24 | CL_FLOAT) => {
            Some("that order goes only with CL_UNORM_INT16 and CL_FLOAT")
        }
        CL_sRGB | CL_sRGBx | CL_sRGBA | CL_sBGRA if channel_type != CL_UNORM_INT8 => {
            Some("that order goes only with CL_UNORM_INT8")
        }
        _ => None,
    }
}
