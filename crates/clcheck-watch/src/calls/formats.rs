//! The names of image formats, and the combinations that the specification forbids.

pub(super) use clcheck_profile::image_format::Format;
use clcheck_profile::image_format::{ORDERS, TYPES};

pub(super) const ADVICE: &str =
    "take one from `clGetSupportedImageFormats`; every device has CL_RGBA with CL_UNORM_INT8";

/// The names without `CL_`; `None` for a vendor's own.
fn names((order, channel_type): Format) -> (Option<&'static str>, Option<&'static str>) {
    (ORDERS.name(order), TYPES.name(channel_type))
}

/// `CL_RGB with CL_FLOAT`.
pub(super) fn name(format: Format) -> String {
    let spell = |name: Option<&str>, value: u32| {
        name.map_or_else(|| format!("{value:#X}"), |name| format!("CL_{name}"))
    };
    let (order, channel_type) = names(format);
    format!("{} with {}", spell(order, format.0), spell(channel_type, format.1))
}

fn is_packed_rgb(channel_type: &str) -> bool {
    matches!(channel_type, "UNORM_SHORT_565" | "UNORM_SHORT_555" | "UNORM_INT_101010")
}

/// The rule of every version by which a packed type goes only with certain orders.
pub(super) fn broken_type_rule(format: Format) -> Option<&'static str> {
    let (Some(order), Some(channel_type)) = names(format) else { return None };
    if is_packed_rgb(channel_type) && !matches!(order, "RGB" | "RGBx") {
        return Some("that packed type goes only with CL_RGB and CL_RGBx");
    }
    if channel_type == "UNORM_INT_101010_2" && order != "RGBA" {
        return Some("that packed type goes only with CL_RGBA");
    }
    None
}

/// The rule of OpenCL 1.0 to 2.0 by which an order goes only with certain types.
pub(super) fn broken_order_rule(format: Format) -> Option<&'static str> {
    let (Some(order), Some(channel_type)) = names(format) else { return None };
    match order {
        "RGB" | "RGBx" if !is_packed_rgb(channel_type) => {
            Some("three channels come only packed, as in CL_UNORM_SHORT_565; add a fourth")
        }
        "BGRA" | "ARGB" | "ABGR" if !channel_type.ends_with("INT8") => {
            Some("that order goes only with channels of 8 bits")
        }
        "INTENSITY" | "LUMINANCE" if channel_type.contains("SIGNED") => {
            Some("that order goes only with normalised and floating-point channels")
        }
        "DEPTH" if !matches!(channel_type, "UNORM_INT16" | "UNORM_INT24" | "FLOAT") => {
            Some("that order goes only with CL_UNORM_INT16 and CL_FLOAT")
        }
        "sRGB" | "sRGBx" | "sRGBA" | "sBGRA" if channel_type != "UNORM_INT8" => {
            Some("that order goes only with CL_UNORM_INT8")
        }
        _ => None,
    }
}
