//! Mapping and unmapping.
//!
//! Where the driver has a copy of a host-pointer buffer, a map is a read into the application's own
//! memory, and an unmap is a write from it.

use std::sync::Arc;
use std::sync::atomic::AtomicU8;

use super::buffers::{self, host_access, within};
use super::image_transfers;
use super::prelude::*;
use super::transfers::Triple;
use crate::fingerprint::Fingerprint;
use crate::host_memory;
use crate::model::accesses::Use;
use crate::model::memory::{Mapping, Memory, Shape};
use crate::model::region::Region;

const WRITING: u64 = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION;

/// What the driver reads into, for a command that must only take its place in the queue.
static UNUSED_BYTE: AtomicU8 = AtomicU8::new(0);

hooks! {
    clEnqueueMapBuffer(queue: Handle, buffer: Handle, blocks: u32, flags: u64, offset: usize, size: usize, waits: List<Handle>, event: Slot<Handle>) -> Created = |check, next| {
        let (mut command, region) = (Command::new(check, queue, waits, event), Region::span(offset, size));
        let memory = buffers::buffer(command.check, buffer, "buffer");
        memory.iter().for_each(|own| within(command.check, own, &region, "maps", "offset"));
        command.check.require(size > 0, Rule::Zero, &[&"size"]);
        let part = memory.clone().map(|own| (own, region));
        let Some(host) = memory.and_then(|own| own.copied_from).map(|start| start.wrapping_add(offset)) else {
            return map(command, part, flags, blocks, "buffer", next);
        };
        command.shown_type = Some(CL_COMMAND_MAP_BUFFER);
        map(command, part, flags, blocks, "buffer", || match driver::clEnqueueReadBuffer(queue, buffer, blocks, offset, size, host, waits, event) {
            CL_SUCCESS => Created { handle: host, status: CL_SUCCESS },
            status => Created::failure(status),
        })
    };
    clEnqueueMapImage(queue: Handle, image: Handle, blocks: u32, flags: u64, origin: Triple, region: Triple, row: Slot<usize>, slice: Slot<usize>, waits: List<Handle>, event: Slot<Handle>) -> Created = |check, next| {
        let command = Command::new(check, queue, waits, event);
        let part = image_transfers::part(command.check, image, ["image", "origin"], origin, region);
        command.check.not_null(row.is_null(), "image_row_pitch");
        let has_slices = |kind| matches!(kind, CL_MEM_OBJECT_IMAGE3D | CL_MEM_OBJECT_IMAGE1D_ARRAY | CL_MEM_OBJECT_IMAGE2D_ARRAY);
        command.check.not_null(slice.is_null() && part.as_ref().is_some_and(|own| has_slices(own.image.kind)), "image_slice_pitch");
        map(command, part.map(|own| (own.memory, own.region)), flags, blocks, "image", next)
    };
    clEnqueueUnmapMemObject(queue: Handle, memory: Handle, address: Handle, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let mut command = Command::new(check, queue, waits, event);
        let found = buffers::memory(command.check, memory, "memobj").filter(|own| own.shape != Shape::Unknown);
        let Some((found, mapping)) = found.and_then(|own| unmapping(&mut command, own, address)) else { return command.submit(next) };
        let status = if found.copied_from.is_some() && !matches!(found.shape, Shape::Image(_)) {
            let (offset, size) = (mapping.region.start - found.origin, mapping.host.len());
            command.shown_type = Some(CL_COMMAND_UNMAP_MEM_OBJECT);
            command.submit(|| match mapping.writes {
                true => driver::clEnqueueWriteBuffer(queue, memory, 0, offset, size, address, waits, event),
                false => driver::clEnqueueReadBuffer(queue, memory, 0, offset, 1, UNUSED_BYTE.as_ptr() as Handle, waits, event),
            })
        } else {
            command.submit(next)
        };
        if status == CL_SUCCESS {
            forget(&found, &mapping);
        }
        status
    };
}

pub fn map_flags(check: &mut Check, flags: u64) {
    check.value(flags & !(CL_MAP_READ | WRITING) == 0, "map_flags", Hex(flags), "some of CL_MAP_*");
    for other in [CL_MAP_READ, CL_MAP_WRITE] {
        check.exclusive(flags, other | CL_MAP_WRITE_INVALIDATE_REGION, MAP_FLAGS);
    }
}

fn map(
    mut command: Command,
    part: Option<(Arc<Memory>, Region)>,
    flags: u64,
    blocks: u32,
    name: &str,
    next: impl FnOnce() -> Created,
) -> Created {
    map_flags(command.check, flags);
    (command.blocks, command.is_mapping) = (blocks != 0, true);
    let Some((memory, own_region)) = part else { return command.submit(next) };
    for (bits, writes) in [(CL_MAP_READ, false), (WRITING, true)] {
        if flags & bits != 0 {
            host_access(command.check, &memory, writes, name);
        }
    }
    // With no flag, drivers allow both.
    let (writes, region) = (flags != CL_MAP_READ, own_region.shifted(memory.origin));
    command.uses(&memory, Use { writes, ..Use::exact(own_region, false) });
    if let Some(storage) = state::model().storages.get(&memory.storage)
        && let Some(other) = storage
            .mappings
            .iter()
            .find(|own| (writes || own.writes) && own.region.overlap(&region).is_some())
    {
        command.check.fail(
            CL_INVALID_OPERATION,
            Rule::OverlappingMaps,
            &[&own_region.start, &own_region.end()],
            [&other.site],
        );
    }
    let site = command.check.site();
    let created = command.submit(next);
    if created.handle != 0 {
        // A driver may give an image other pitches, so the host's range is only an estimate.
        let host = created.handle..created.handle.saturating_add(region.bounds().len());
        host_memory::let_through_into(&Region::span(host.start, host.len()));
        let mut model = state::model();
        model.host.share(&host);
        if let Some(storage) = model.storages.get_mut(&memory.storage) {
            storage.mappings.push(Mapping {
                object: memory.id,
                host,
                region,
                writes,
                has_blocked: blocks != 0,
                site,
            });
        }
    }
    created
}

/// Requires that an address is a mapping of an object, which the command is to end.
fn unmapping(
    command: &mut Command,
    memory: Arc<Memory>,
    address: Handle,
) -> Option<(Arc<Memory>, Mapping)> {
    let is_it = |own: &&Mapping| own.object == memory.id && own.host.start == address;
    let mapping =
        state::model().storages.get(&memory.storage)?.mappings.iter().find(is_it).cloned();
    command.check.require(mapping.is_some(), Rule::NotMapped, &[&Hex(address as u64)]);
    let mapping = mapping?;
    command.is_mapping = true;
    let own_region = mapping.region.moved_to(mapping.region.start - memory.origin);
    command.uses(&memory, Use::exact(own_region, mapping.writes));
    Some((memory, mapping))
}

fn forget(memory: &Memory, mapping: &Mapping) {
    let mut model = state::model();
    model.host.unshare(&mapping.host);
    let Some(storage) = model.storages.get_mut(&memory.storage) else { return };
    if let Some(index) = storage
        .mappings
        .iter()
        .position(|own| own.object == mapping.object && own.host == mapping.host)
    {
        storage.mappings.remove(index);
    }
    // The host's memory is now as the host has left it, if nothing else is under way.
    let is_quiet = storage.mappings.is_empty() && storage.accesses.unfinished() <= 1;
    if let Some(host) = storage
        .host
        .as_mut()
        .filter(|own| own.range == mapping.host && is_quiet && mapping.has_blocked)
    {
        (host.fingerprint, host.is_settled) = (Fingerprint::take(host.range.clone(), false), true);
    }
}
