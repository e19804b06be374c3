//! Reading, writing, copying and filling images.

use std::sync::Arc;

use super::buffers::{self, host_access};
use super::prelude::*;
use super::transfers::{self, Triple, origin_and_region, pitch};
use crate::model::accesses::Use;
use crate::model::memory::{Image, Memory, Shape};
use crate::model::region::Region;

hooks! {
    clEnqueueReadImage(queue: Handle, image: Handle, blocks: u32, origin: Triple, region: Triple, row: usize, slice: usize, host: Handle, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, _| {
        let mut command = Command::new(check, queue, waits, event);
        let part = uses(&mut command, image, ["image", "origin"], origin, region, false);
        let hosts = with_host(command.check, part, [row, slice], false).shifted(host);
        command.transfer(hosts, true, blocks, |host, event| clEnqueueReadImage(queue, image, blocks, origin, region, row, slice, host, waits, event))
    };
    clEnqueueWriteImage(queue: Handle, image: Handle, blocks: u32, origin: Triple, region: Triple, row: usize, slice: usize, host: Handle, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let mut command = Command::new(check, queue, waits, event);
        let part = uses(&mut command, image, ["image", "origin"], origin, region, true);
        let hosts = with_host(command.check, part, [row, slice], true).shifted(host);
        command.transfer(hosts, false, blocks, |_, _| next())
    };
    clEnqueueFillImage(queue: Handle, image: Handle, colour: Handle, origin: Triple, region: Triple, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let mut command = Command::new(check, queue, waits, event);
        uses(&mut command, image, ["image", "origin"], origin, region, true);
        command.check.not_null(colour == 0, "fill_color");
        command.submit(next)
    };
    clEnqueueCopyImage(queue: Handle, from: Handle, to: Handle, from_origin: Triple, to_origin: Triple, region: Triple, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let mut command = Command::new(check, queue, waits, event);
        let source = uses(&mut command, from, ["src_image", "src_origin"], from_origin, region, false);
        let target = uses(&mut command, to, ["dst_image", "dst_origin"], to_origin, region, true);
        if let Some((source, target)) = source.zip(target).filter(|(source, target)| source.image.format != target.image.format) {
            let [from, to] = [source, target].map(|own| image_format_names((own.image.format.order, own.image.format.channel_type)).join(" with "));
            command.check.require(false, Rule::FormatMismatch, &[&from, &to]);
        }
        command.require_apart();
        command.submit(next)
    };
    clEnqueueCopyImageToBuffer(queue: Handle, from: Handle, to: Handle, origin: Triple, region: Triple, offset: usize, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let mut command = Command::new(check, queue, waits, event);
        let part = uses(&mut command, from, ["src_image", "src_origin"], origin, region, false);
        with_buffer(&mut command, part, to, ["dst_buffer", "dst_offset"], offset, true);
        command.submit(next)
    };
    clEnqueueCopyBufferToImage(queue: Handle, from: Handle, to: Handle, offset: usize, origin: Triple, region: Triple, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let mut command = Command::new(check, queue, waits, event);
        let part = uses(&mut command, to, ["dst_image", "dst_origin"], origin, region, true);
        with_buffer(&mut command, part, from, ["src_buffer", "src_offset"], offset, false);
        command.submit(next)
    };
}

/// A box of pixels within an image.
pub struct Part {
    pub memory: Arc<Memory>,
    pub image: Image,
    pub sizes: [usize; 3],
    pub region: Region,
}

/// Requires a box within an image. `names` are those of the image's and the origin's parameters.
pub fn part(
    check: &mut Check,
    handle: Handle,
    names: [&'static str; 2],
    origin: Triple,
    region: Triple,
) -> Option<Part> {
    let memory =
        buffers::shaped(check, handle, names[0], "an image", |own| matches!(own, Shape::Image(_)))?;
    check.needs("images", |own| own.has(CL_DEVICE_IMAGE_SUPPORT));
    let (Shape::Image(image), (origin, sizes)) =
        (memory.shape, origin_and_region(check, origin, names[1], region)?)
    else {
        return None;
    };
    if (0..3).any(|axis| origin[axis].saturating_add(sizes[axis]) > image.sides[axis]) {
        let [origin, sizes, sides] = [origin, sizes, image.sides].map(|own| format!("{own:?}"));
        check.fail(
            CL_INVALID_VALUE,
            Rule::OutsideImage,
            &[&names[1], &origin, &sizes, &sides],
            [&memory.made],
        );
        return None;
    }
    Some(Part { region: image.region(origin, sizes), memory, image, sizes })
}

fn uses(
    command: &mut Command,
    handle: Handle,
    names: [&'static str; 2],
    origin: Triple,
    region: Triple,
    writes: bool,
) -> Option<Part> {
    let part = part(command.check, handle, names, origin, region)?;
    command.uses(&part.memory, Use::exact(part.region, writes));
    Some(part)
}

/// Requires the host's side of a transfer, and returns its bytes from the host's pointer on.
fn with_host(
    check: &mut Check,
    part: Option<Part>,
    [row, slice]: [usize; 2],
    writes: bool,
) -> Region {
    let region = |Part { memory, image, sizes, .. }| {
        host_access(check, &memory, writes, "image");
        let row = pitch(check, "row_pitch", row, sizes[0] * image.pixel_bytes, 1)?;
        let pitches = match image.kind {
            CL_MEM_OBJECT_IMAGE1D_ARRAY => [pitch(check, "slice_pitch", slice, row, 1)?, 0],
            CL_MEM_OBJECT_IMAGE2D_ARRAY | CL_MEM_OBJECT_IMAGE3D => {
                [row, pitch(check, "slice_pitch", slice, row.saturating_mul(sizes[1]), 1)?]
            }
            _ => {
                check.require(slice == 0, Rule::SlicePitchOfFlatImage, &[&slice]);
                [row, 0]
            }
        };
        Some(Image { pitches, ..image }.region([0; 3], sizes))
    };
    part.and_then(region).unwrap_or(Region::span(0, 0))
}

/// Notes the buffer's side of a copy. `names` are those of its own and its offset's parameters.
fn with_buffer(
    command: &mut Command,
    part: Option<Part>,
    buffer: Handle,
    names: [&'static str; 2],
    offset: usize,
    writes: bool,
) {
    let region = part.as_ref().map(|own| {
        Region::span(offset, own.sizes.iter().product::<usize>() * own.image.pixel_bytes)
    });
    if let Some((buffer, part)) =
        transfers::uses(command, buffer, names[0], region, writes, names[1]).zip(part)
    {
        let is_own_buffer =
            part.image.kind == CL_MEM_OBJECT_IMAGE1D_BUFFER && part.memory.storage == buffer.id;
        let values: Values = &[&"the image's own buffer", &names[0], &"another buffer"];
        command.check.require_or(CL_INVALID_MEM_OBJECT, !is_own_buffer, Rule::BadValue, values);
    }
}
