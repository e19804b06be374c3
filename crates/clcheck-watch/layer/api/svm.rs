//! Shared virtual memory.

use std::sync::Arc;

use super::buffers::{self, NewMemory};
use super::lifetimes;
use super::mappings::map_flags;
use super::prelude::*;
use super::transfers::{fill_pattern, migration_flags};
use crate::host_memory;
use crate::model::accesses::Use;
use crate::model::memory::{Memory, Shape};
use crate::model::region::Region;
use crate::protocol::Call;
use crate::types::Nothing;

hooks! {
    clSVMAlloc(context: Handle, flags: u64, size: usize, alignment: u32) -> Handle = |check, next| {
        check.object(context, Kind::Context, "context");
        let known = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY | CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
        check.value(flags & !known & 0xFFFF == 0, "flags", Hex(flags), "an access and some of CL_MEM_SVM_*");
        buffers::flags_alone(check, flags);
        let is_met = flags & CL_MEM_SVM_ATOMICS == 0 || flags & CL_MEM_SVM_FINE_GRAIN_BUFFER != 0;
        check.require(is_met, Rule::MissingFlag, &[&"CL_MEM_SVM_ATOMICS", &"CL_MEM_SVM_FINE_GRAIN_BUFFER"]);
        check.require(size > 0, Rule::Zero, &[&"size"]);
        check.value(alignment == 0 || alignment.is_power_of_two(), "alignment", alignment, "0 or a power of two");
        host_memory::open_to_kernels();
        let handle = buffers::allocate(check, |devices| Call::Svm { devices, flags, bytes: size as u64 }, next);
        buffers::track(check, Created { handle, status: CL_SUCCESS }, NewMemory::new(Shape::Svm, flags, size)).handle
    };
    clSVMFree(context: Handle, address: Handle) -> Nothing = |check, next| {
        check.object(context, Kind::Context, "context");
        let free = || {
            next();
            CL_SUCCESS
        };
        if address == 0 { check.make(free) } else { lifetimes::release(check, address, Kind::Svm, "svm_pointer", free) };
    };
    clEnqueueSVMFree(queue: Handle, addresses: List<Handle>, notify: Handle, data: Handle, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let command = command(check, queue, waits, event);
        // With a callback, the application frees them in its own way.
        for address in command.check.list(addresses, "svm_pointers", CL_INVALID_VALUE).into_iter().filter(|own| notify == 0 && *own != 0) {
            lifetimes::release(command.check, address, Kind::Svm, "svm_pointers", || CL_SUCCESS);
        }
        command.submit(next)
    };
    clEnqueueSVMMemcpy(queue: Handle, blocks: u32, to: Handle, from: Handle, size: usize, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let mut command = command(check, queue, waits, event);
        uses(&mut command, from, "src_ptr", size, false);
        uses(&mut command, to, "dst_ptr", size, true);
        let values: Values = &[&from.saturating_sub(to), &(from.saturating_sub(to) + size), &to.saturating_sub(from), &(to.saturating_sub(from) + size)];
        command.check.require(from.abs_diff(to) >= size, Rule::CopyOverlap, values);
        command.blocks = blocks != 0;
        command.submit(next)
    };
    clEnqueueSVMMemFill(queue: Handle, address: Handle, pattern: Handle, pattern_size: usize, size: usize, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let mut command = command(check, queue, waits, event);
        uses(&mut command, address, "svm_ptr", size, true);
        fill_pattern(command.check, pattern, pattern_size, [("svm_ptr", address), ("size", size)]);
        command.submit(next)
    };
    clEnqueueSVMMap(queue: Handle, blocks: u32, flags: u64, address: Handle, size: usize, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let mut command = command(check, queue, waits, event);
        uses(&mut command, address, "svm_ptr", size, flags != CL_MAP_READ);
        command.check.require(size > 0, Rule::Zero, &[&"size"]);
        map_flags(command.check, flags);
        command.blocks = blocks != 0;
        command.submit(next)
    };
    clEnqueueSVMUnmap(queue: Handle, address: Handle, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let command = command(check, queue, waits, event);
        command.check.not_null(address == 0, "svm_ptr");
        command.submit(next)
    };
    clEnqueueSVMMigrateMem(queue: Handle, addresses: List<Handle>, sizes: In<usize>, flags: u64, waits: List<Handle>, event: Slot<Handle>) -> Status = |check, next| {
        let command = command(check, queue, waits, event);
        // SAFETY: there is a size for each address, if there are any sizes.
        let sizes = unsafe { List::from_raw(addresses.count(), sizes) }.to_vec().unwrap_or_default();
        for (index, address) in command.check.full_list(addresses, "svm_pointers").into_iter().enumerate() {
            allocation(command.check, address, "svm_pointers", sizes.get(index).copied().unwrap_or(0));
        }
        migration_flags(command.check, flags);
        command.submit(next)
    };
}

pub fn needs_svm(check: &mut Check) {
    check.needs("shared virtual memory", |own| own.has(CL_DEVICE_SVM_CAPABILITIES));
}

fn command<'a>(
    check: &'a mut Check,
    queue: Handle,
    waits: List<Handle>,
    event: Slot<'a, Handle>,
) -> Command<'a> {
    let command = Command::new(check, queue, waits, event);
    needs_svm(command.check);
    host_memory::open_to_kernels();
    command
}

/// Requires that bytes which start in an allocation end in it. Others are the host's own.
fn allocation(
    check: &mut Check,
    address: Handle,
    name: &str,
    size: usize,
) -> Option<(Arc<Memory>, Region)> {
    check.not_null(address == 0, name);
    let (offset, memory) = state::model().svm_at(address)?;
    let region = Region::span(offset, size);
    check.require(
        region.end() <= memory.size,
        Rule::OutsideAllocation,
        &[&offset, &region.end(), &memory.size],
    );
    Some((memory, region))
}

fn uses(command: &mut Command, address: Handle, name: &str, size: usize, writes: bool) {
    if let Some((memory, region)) = allocation(command.check, address, name, size) {
        command.uses(&memory, Use::exact(region, writes));
    }
}
