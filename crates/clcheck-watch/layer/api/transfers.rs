//! Reading, writing, copying and filling buffers.

use std::sync::Arc;

use super::buffers::{self, host_access, within};
use super::prelude::*;
use crate::model::accesses::Use;
use crate::model::memory::Memory;
use crate::model::region::Region;

pub type Triple<'a> = One<'a, [usize; 3]>;

hooks! {
    clEnqueueReadBuffer(queue: Handle, buffer: Handle, blocks: u32, offset: usize, size: usize, host: Handle, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, _| {
        let mut command = Command::new(check, queue, waits, event);
        with_host(&mut command, buffer, Some(Region::span(offset, size)), false, "offset");
        command.transfer(Region::span(host, size), true, blocks, |host, event| clEnqueueReadBuffer(queue, buffer, blocks, offset, size, host, waits, event))
    };
    clEnqueueWriteBuffer(queue: Handle, buffer: Handle, blocks: u32, offset: usize, size: usize, host: Handle, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let mut command = Command::new(check, queue, waits, event);
        with_host(&mut command, buffer, Some(Region::span(offset, size)), true, "offset");
        command.transfer(Region::span(host, size), false, blocks, |_, _| next())
    };
    clEnqueueReadBufferRect(queue: Handle, buffer: Handle, blocks: u32, origin: Triple, host_origin: Triple, region: Triple, row: usize, slice: usize, host_row: usize, host_slice: usize, host: Handle, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, _| {
        let mut command = Command::new(check, queue, waits, event);
        let own = rectangle(command.check, "buffer", origin, region, [row, slice]);
        with_host(&mut command, buffer, own, false, "buffer_origin[0]");
        let hosts = host_rectangle(command.check, host, host_origin, region, [host_row, host_slice]);
        command.transfer(hosts, true, blocks, |start, event| {
            let host = start.wrapping_sub(hosts.start - host);
            clEnqueueReadBufferRect(queue, buffer, blocks, origin, host_origin, region, row, slice, host_row, host_slice, host, waits, event)
        })
    };
    clEnqueueWriteBufferRect(queue: Handle, buffer: Handle, blocks: u32, origin: Triple, host_origin: Triple, region: Triple, row: usize, slice: usize, host_row: usize, host_slice: usize, host: Handle, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let mut command = Command::new(check, queue, waits, event);
        let own = rectangle(command.check, "buffer", origin, region, [row, slice]);
        with_host(&mut command, buffer, own, true, "buffer_origin[0]");
        let hosts = host_rectangle(command.check, host, host_origin, region, [host_row, host_slice]);
        command.transfer(hosts, false, blocks, |_, _| next())
    };
    clEnqueueCopyBuffer(queue: Handle, from: Handle, to: Handle, from_offset: usize, to_offset: usize, size: usize, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let mut command = Command::new(check, queue, waits, event);
        uses(&mut command, from, "src_buffer", Some(Region::span(from_offset, size)), false, "src_offset");
        uses(&mut command, to, "dst_buffer", Some(Region::span(to_offset, size)), true, "dst_offset");
        command.require_apart();
        command.submit(next)
    };
    clEnqueueCopyBufferRect(queue: Handle, from: Handle, to: Handle, from_origin: Triple, to_origin: Triple, region: Triple, from_row: usize, from_slice: usize, to_row: usize, to_slice: usize, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let mut command = Command::new(check, queue, waits, event);
        let source = rectangle(command.check, "src", from_origin, region, [from_row, from_slice]);
        let target = rectangle(command.check, "dst", to_origin, region, [to_row, to_slice]);
        uses(&mut command, from, "src_buffer", source, false, "src_origin[0]");
        uses(&mut command, to, "dst_buffer", target, true, "dst_origin[0]");
        let has_other_pitches = from == to && from_row != to_row && from_slice != to_slice && from_row * to_row > 0;
        command.check.value(!has_other_pitches, "dst_row_pitch", to_row, "`src_row_pitch` within one buffer");
        command.require_apart();
        command.submit(next)
    };
    clEnqueueFillBuffer(queue: Handle, buffer: Handle, pattern: Handle, pattern_size: usize, offset: usize, size: usize, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let mut command = Command::new(check, queue, waits, event);
        uses(&mut command, buffer, "buffer", Some(Region::span(offset, size)), true, "offset");
        fill_pattern(command.check, pattern, pattern_size, [("offset", offset), ("size", size)]);
        decisions::risky(command.check, size);
        command.submit(next)
    };
    clEnqueueMigrateMemObjects(queue: Handle, objects: List<Handle>, flags: u64, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let command = Command::new(check, queue, waits, event);
        for object in command.check.full_list(objects, "mem_objects") {
            command.check.object(object, Kind::Memory, "mem_objects");
        }
        migration_flags(command.check, flags);
        command.submit(next)
    };
}

/// Notes that a command reads or writes a region of a buffer. `start` names the region's parameter.
pub fn uses(
    command: &mut Command,
    buffer: Handle,
    name: &'static str,
    region: Option<Region>,
    writes: bool,
    start: &str,
) -> Option<Arc<Memory>> {
    let (buffer, region) = buffers::buffer(command.check, buffer, name).zip(region)?;
    within(command.check, &buffer, &region, if writes { "writes" } else { "reads" }, start);
    // Later versions no longer forbid an empty transfer.
    let is_allowed =
        region.end() > region.start || command.check.devices().iter().all(|own| own.version >= 200);
    command.check.require(is_allowed, Rule::Zero, &[&"size"]);
    command.uses(&buffer, Use::exact(region, writes));
    Some(buffer)
}

/// The same for a transfer from or to the host.
fn with_host(
    command: &mut Command,
    buffer: Handle,
    region: Option<Region>,
    writes: bool,
    start: &str,
) {
    if let Some(buffer) = uses(command, buffer, "buffer", region, writes, start) {
        host_access(command.check, &buffer, writes, "buffer");
    }
}

/// Requires an origin and a region that is not empty.
pub fn origin_and_region(
    check: &mut Check,
    origin: Triple,
    name: &str,
    region: Triple,
) -> Option<([usize; 3], [usize; 3])> {
    let (origin, region) = (origin.read(), region.read());
    check.not_null(origin.is_none(), name);
    check.not_null(region.is_none(), "region");
    let (origin, region) = origin.zip(region)?;
    check
        .value(
            !region.contains(&0),
            "region",
            format_args!("{region:?}"),
            "at least 1 in each dimension",
        )
        .then_some((origin, region))
}

/// Requires the parameters of a rectangle, whose names start with `side`.
fn rectangle(
    check: &mut Check,
    side: &str,
    origin: Triple,
    region: Triple,
    [row, slice]: [usize; 2],
) -> Option<Region> {
    let (origin, sizes) = origin_and_region(check, origin, &format!("{side}_origin"), region)?;
    let row = pitch(check, &format!("{side}_row_pitch"), row, sizes[0], 1)?;
    let slice =
        pitch(check, &format!("{side}_slice_pitch"), slice, row.saturating_mul(sizes[1]), row)?;
    Some(Region::rectangle(origin, sizes, [row, slice]))
}

fn host_rectangle(
    check: &mut Check,
    host: Handle,
    origin: Triple,
    region: Triple,
    pitches: [usize; 2],
) -> Region {
    let region = rectangle(check, "host", origin, region, pitches).filter(|_| host != 0);
    region.unwrap_or(Region::span(0, 0)).shifted(host)
}

/// Requires a pitch that is 0, or else at least `least` and a multiple of `step`. Returns the real one.
pub fn pitch(
    check: &mut Check,
    name: &str,
    given: usize,
    least: usize,
    step: usize,
) -> Option<usize> {
    if given != 0 && (given < least || !given.is_multiple_of(step)) {
        let multiple = if step > 1 { format!(" and a multiple of {step}") } else { String::new() };
        check.value(false, name, given, &format!("0, or at least {least}{multiple}"));
        return None;
    }
    Some(given.max(least))
}

/// Requires a pattern, and numbers that are multiples of its size.
pub fn fill_pattern(
    check: &mut Check,
    pattern: Handle,
    size: usize,
    multiples: [(&str, usize); 2],
) {
    check.not_null(pattern == 0, "pattern");
    check.value(
        size.is_power_of_two() && size <= 128,
        "pattern_size",
        size,
        "a power of two up to 128",
    );
    for (name, number) in multiples.into_iter().filter(|(_, number)| !number.is_multiple_of(size)) {
        check.value(false, name, number, &format!("a multiple of `pattern_size`, which is {size}"));
    }
}

pub fn migration_flags(check: &mut Check, flags: u64) {
    let known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    check.value(flags & !known == 0, "flags", Hex(flags), "0, or some of CL_MIGRATE_MEM_OBJECT_*");
}
