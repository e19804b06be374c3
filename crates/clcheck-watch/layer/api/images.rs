//! Making images and samplers.

use std::sync::Arc;

use super::buffers::{self, NewMemory};
use super::lifetimes;
use super::prelude::*;
use super::transfers::pitch;
use crate::model::memory::{Image, Memory, Shape};
use crate::model::region::Region;
use crate::protocol::{Call, Unseen};
use crate::types::{ImageDescription, ImageFormat};
use crate::{host_memory, overrides};

hooks! {
    clGetSupportedImageFormats(context: Handle, flags: u64, kind: u32, formats: Room<ImageFormat>, count: Slot<u32>) -> Status = |check, next| {
        check.object(context, Kind::Context, "context");
        buffers::flags_alone(check, flags);
        check.value(is_image(kind), "image_type", Hex(kind.into()), "one of CL_MEM_OBJECT_IMAGE*");
        check.require(formats.is_null() || formats.capacity() > 0, Rule::BadCount, &[&0, &"image_formats", &"not null"]);
        check.make(|| overrides::image_formats(context, flags, kind, formats, count).unwrap_or_else(next))
    };
    clCreateImage2D(context: Handle, flags: u64, format: One<ImageFormat>, width: usize, height: usize, row: usize, host: Handle) -> Created = |check, next| {
        let own = ImageDescription { kind: CL_MEM_OBJECT_IMAGE2D, sizes: [width, height, 1, 1], pitches: [row, 0], ..Default::default() };
        create(check, context, flags, format.read(), Some(own), host, next)
    };
    clCreateImage3D(context: Handle, flags: u64, format: One<ImageFormat>, width: usize, height: usize, depth: usize, row: usize, slice: usize, host: Handle) -> Created = |check, next| {
        check.require_or(CL_INVALID_IMAGE_SIZE, depth > 1, Rule::BadValue, &[&depth, &"image_depth", &"at least 2"]);
        let own = ImageDescription { kind: CL_MEM_OBJECT_IMAGE3D, sizes: [width, height, depth, 1], pitches: [row, slice], ..Default::default() };
        create(check, context, flags, format.read(), Some(own), host, next)
    };
    clCreateImage(context: Handle, flags: u64, format: One<ImageFormat>, description: One<ImageDescription>, host: Handle) -> Created
        = |check, next| create(check, context, flags, format.read(), description.read(), host, next);
    clCreateImageWithProperties(context: Handle, properties: Properties<u64>, flags: u64, format: One<ImageFormat>, description: One<ImageDescription>, host: Handle) -> Created = |check, next| {
        check.properties(properties.pairs().iter().map(|[name, _]| *name), &[], CL_INVALID_PROPERTY);
        create(check, context, flags, format.read(), description.read(), host, next)
    };

    clCreateSampler(context: Handle, is_normalised: u32, addressing: u32, filter: u32) -> Created
        = |check, next| create_sampler(check, context, [is_normalised, addressing, filter], next);
    clCreateSamplerWithProperties(context: Handle, properties: Properties<u64>) -> Created = |check, next| {
        let (pairs, names) = (properties.pairs(), [CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE]);
        check.properties(pairs.iter().map(|[name, _]| *name), &names, CL_INVALID_VALUE);
        let mut settings = [1, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST];
        for (setting, name) in settings.iter_mut().zip(names) {
            *setting = pairs.iter().find(|pair| pair[0] == u64::from(name)).map_or(*setting, |pair| pair[1] as u32);
        }
        create_sampler(check, context, settings, next)
    };
}

fn is_image(kind: u32) -> bool {
    (CL_MEM_OBJECT_IMAGE2D..=CL_MEM_OBJECT_IMAGE1D_BUFFER).contains(&kind)
}

fn create_sampler(
    check: &mut Check,
    context: Handle,
    [is_normalised, addressing, filter]: [u32; 3],
    next: impl FnOnce() -> Created,
) -> Created {
    check.object(context, Kind::Context, "context");
    check.needs("images", |own| own.has(CL_DEVICE_IMAGE_SUPPORT));
    check.value(is_normalised <= 1, "normalized_coords", is_normalised, "CL_TRUE or CL_FALSE");
    let is_mode = (CL_ADDRESS_NONE..=CL_ADDRESS_MIRRORED_REPEAT).contains(&addressing);
    check.value(is_mode, "addressing_mode", Hex(addressing.into()), "one of CL_ADDRESS_*");
    let is_filter = matches!(filter, CL_FILTER_NEAREST | CL_FILTER_LINEAR | 0x4000..);
    check.value(
        is_filter,
        "filter_mode",
        Hex(filter.into()),
        "CL_FILTER_NEAREST or CL_FILTER_LINEAR",
    );
    let created = check.make(next);
    lifetimes::track(check, created, Kind::Sampler, Details::None, None)
}

/// The bytes in a pixel, unless the format is a vendor's own.
fn pixel_bytes(ImageFormat { order, channel_type }: ImageFormat) -> Option<usize> {
    let channels = match order {
        CL_R | CL_A | CL_INTENSITY | CL_LUMINANCE | CL_DEPTH => 1,
        CL_RG | CL_RA => 2,
        CL_RGBA | CL_BGRA | CL_ARGB | CL_ABGR | CL_sRGBA | CL_sBGRA => 4,
        _ => 0,
    };
    let bytes = match channel_type {
        CL_UNORM_SHORT_565 | CL_UNORM_SHORT_555 => 2,
        CL_UNORM_INT_101010 | CL_UNORM_INT_101010_2 => 4,
        CL_SNORM_INT8 | CL_UNORM_INT8 | CL_SIGNED_INT8 | CL_UNSIGNED_INT8 => channels,
        CL_SNORM_INT16 | CL_UNORM_INT16 | CL_SIGNED_INT16 | CL_UNSIGNED_INT16 | CL_HALF_FLOAT => {
            2 * channels
        }
        CL_SIGNED_INT32 | CL_UNSIGNED_INT32 | CL_FLOAT => 4 * channels,
        _ => 0,
    };
    Some(bytes).filter(|bytes| *bytes > 0)
}

fn create(
    check: &mut Check,
    context: Handle,
    mut flags: u64,
    format: Option<ImageFormat>,
    description: Option<ImageDescription>,
    host: Handle,
    next: impl FnOnce() -> Created,
) -> Created {
    check.object(context, Kind::Context, "context");
    buffers::flags_and_pointer(check, flags, host);
    check.require_or(
        CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
        format.is_some(),
        Rule::Null,
        &[&"image_format"],
    );
    check.require_or(
        CL_INVALID_IMAGE_DESCRIPTOR,
        description.is_some(),
        Rule::Null,
        &[&"image_desc"],
    );
    let (Some(format), Some(description)) = (format, description) else {
        let created = decisions::unchecked(Unseen::Allocation, check.make(next));
        return buffers::track(check, created, NewMemory::new(Shape::Unknown, flags, 0));
    };
    let was_valid = check.is_valid();
    let (image, parent) = describe(check, format, &description, host != 0);
    check.replace_status(was_valid, CL_INVALID_VALUE, CL_INVALID_IMAGE_DESCRIPTOR);
    if let Some(parent) = &parent {
        flags = buffers::inherit(check, flags, parent);
    }
    let size = image.map_or(0, |own| own.region([0; 3], own.sides).end());
    let uses_host = host != 0 && flags & CL_MEM_USE_HOST_PTR != 0 && size > 0 && check.is_valid();
    if uses_host {
        host_memory::let_through_into(&Region::span(host, size));
    }

    let ImageDescription { kind, sizes: [width, height, depth, layers], .. } = description;
    // The sizes that a kind does not use may hold anything.
    let sizes = match kind {
        CL_MEM_OBJECT_IMAGE1D_ARRAY => [width, 1, 1, layers],
        CL_MEM_OBJECT_IMAGE2D => [width, height, 1, 1],
        CL_MEM_OBJECT_IMAGE2D_ARRAY => [width, height, 1, layers],
        CL_MEM_OBJECT_IMAGE3D => [width, height, depth, 1],
        _ => [width, 1, 1, 1],
    };
    let (sizes, ImageFormat { order, channel_type }) =
        (sizes.map(|size| size as u64).into(), format);
    let created = buffers::allocate(
        check,
        |devices| Call::Image {
            devices,
            flags,
            kind,
            order,
            channel_type,
            sizes: Vec::clone(&sizes),
        },
        next,
    );
    let mut new = NewMemory::new(image.map_or(Shape::Unknown, Shape::Image), flags, size);
    (new.parent, new.host) = (parent.map(|own| (own, 0)), uses_host.then_some(host));
    buffers::track(check, created, new)
}

/// Requires a valid description. Returns the image, if its bytes are known, and its parent.
fn describe(
    check: &mut Check,
    format: ImageFormat,
    own: &ImageDescription,
    has_host: bool,
) -> (Option<Image>, Option<Arc<Memory>>) {
    let ImageDescription {
        kind, sizes: [width, height, depth, layers], pitches: [row, slice], ..
    } = *own;
    check.value(is_image(kind), "image_type", Hex(kind.into()), "one of CL_MEM_OBJECT_IMAGE*");
    check.value(own.samples == 0, "num_samples", own.samples, "0");
    if own.mip_levels != 0 {
        check.needs("cl_khr_mipmap_image", |device| Some(device.lists("cl_khr_mipmap_image")));
    }
    let has_parent = own.parent != 0 || kind == CL_MEM_OBJECT_IMAGE1D_BUFFER;
    let parent = has_parent.then(|| parent_of(check, own)).flatten();
    let has_memory = has_host || has_parent;
    check.value(has_memory || row == 0, "image_row_pitch", row, "0 without a `host_ptr`");
    let (sides, has_slices) = match kind {
        CL_MEM_OBJECT_IMAGE1D_ARRAY => ([width, layers, 1], true),
        CL_MEM_OBJECT_IMAGE2D => ([width, height, 1], false),
        CL_MEM_OBJECT_IMAGE2D_ARRAY => ([width, height, layers], true),
        CL_MEM_OBJECT_IMAGE3D => ([width, height, depth], true),
        _ => ([width, 1, 1], false),
    };
    let slice = if has_slices { slice } else { 0 };
    check.value(has_memory || slice == 0, "image_slice_pitch", slice, "0 without a `host_ptr`");
    let is_plain = own.mip_levels <= 1 && !sides.contains(&0) && has_parent == parent.is_some();
    let image = pixel_bytes(format).filter(|_| is_plain).and_then(|pixel_bytes| {
        let row =
            pitch(check, "image_row_pitch", row, width.saturating_mul(pixel_bytes), pixel_bytes)?;
        // In an array of 1D images, the slices are the rows.
        let is_flat = kind == CL_MEM_OBJECT_IMAGE1D_ARRAY;
        let slice = pitch(
            check,
            "image_slice_pitch",
            slice,
            row.saturating_mul(if is_flat { 1 } else { sides[1] }),
            row,
        )?;
        let pitches = if is_flat { [slice, slice.saturating_mul(layers)] } else { [row, slice] };
        Some(Image { kind, format, sides, pixel_bytes, pitches })
    });
    if let (Some(image), Some(buffer)) =
        (image, parent.as_ref().filter(|own| !matches!(own.shape, Shape::Image(_))))
    {
        let bytes = image.pitches[0].saturating_mul(sides[1]);
        let values: Values = &[&"takes", &0, &bytes, &buffer.size, &"image_row_pitch"];
        check.require_or(CL_INVALID_IMAGE_SIZE, bytes <= buffer.size, Rule::OutsideBuffer, values);
        let pixels = check
            .devices()
            .iter()
            .filter_map(|device| device.number(CL_DEVICE_IMAGE_PITCH_ALIGNMENT))
            .max();
        let step = pixels
            .filter(|_| kind == CL_MEM_OBJECT_IMAGE2D)
            .map_or(1, |own| (own as usize * image.pixel_bytes).max(1));
        let values: Values =
            &[&image.pitches[0], &"image_row_pitch", &format!("a multiple of {step}")];
        check.require_or(
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            image.pitches[0].is_multiple_of(step),
            Rule::BadValue,
            values,
        );
    }
    (image, parent)
}

fn parent_of(check: &mut Check, own: &ImageDescription) -> Option<Arc<Memory>> {
    check.value(own.parent != 0, "mem_object", "null", "a buffer");
    let parent = buffers::memory(check, own.parent, "mem_object")
        .filter(|own| own.shape != Shape::Unknown)?;
    match (own.kind, parent.shape) {
        (CL_MEM_OBJECT_IMAGE1D_BUFFER, Shape::Buffer | Shape::SubBuffer)
        | (CL_MEM_OBJECT_IMAGE2D, Shape::Image(_)) => true,
        (CL_MEM_OBJECT_IMAGE2D, Shape::Buffer | Shape::SubBuffer) => {
            check.needs("2D images made from buffers", |device| {
                Some(
                    device.lists("cl_khr_image2d_from_buffer")
                        || (200..300).contains(&device.version),
                )
            })
        }
        _ => {
            let is_offered =
                check.devices().iter().any(|device| device.lists("cl_ext_image_from_buffer"));
            check.value(
                is_offered,
                "mem_object",
                parent.shape.noun(),
                "null for this type of image",
            )
        }
    };
    Some(parent)
}
