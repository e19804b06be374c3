//! Making buffers, sub-buffers and pipes, and what all memory objects share.

use std::sync::Arc;

use super::prelude::*;
use crate::fingerprint::Fingerprint;
use crate::model::memory::{HostPointer, Memory, Shape, Storage};
use crate::model::region::Region;
use crate::model::{Model, Object};
use crate::protocol::{Call, Unseen};
use crate::sanitizer::stored::Unstored;
use crate::{devices, host_memory};

const KERNEL_ACCESS: u64 = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: u64 = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const ALLOCATION: u64 = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;
/// The flags from here on are extensions', and may change what the others mean.
const FIRST_OF_EXTENSIONS: u64 = CL_MEM_KERNEL_READ_AND_WRITE << 1;

hooks! {
    clCreateBuffer(context: Handle, flags: u64, size: usize, host: Handle) -> Created
        = |check, _| create(check, context, flags, size, host, |flags| clCreateBuffer(context, flags, size, host));
    clCreateBufferWithProperties(context: Handle, properties: Properties<u64>, flags: u64, size: usize, host: Handle) -> Created = |check, _| {
        check.properties(properties.pairs().iter().map(|[name, _]| *name), &[], CL_INVALID_PROPERTY);
        create(check, context, flags, size, host, |flags| clCreateBufferWithProperties(context, properties, flags, size, host))
    };
    clCreateSubBuffer(parent: Handle, flags: u64, kind: u32, region: One<[usize; 2]>) -> Created = |check, next| {
        check.value(kind == CL_BUFFER_CREATE_TYPE_REGION, "buffer_create_type", Hex(kind.into()), "CL_BUFFER_CREATE_TYPE_REGION");
        let region = if check.is_valid() { region.read() } else { None };
        create_part(check, parent, flags, region, next)
    };
    clCreatePipe(context: Handle, flags: u64, size: u32, packets: u32, properties: Properties<usize>) -> Created = |check, next| {
        check.object(context, Kind::Context, "context");
        check.needs("pipes", |own| own.has(CL_DEVICE_PIPE_MAX_PACKET_SIZE));
        check.value(flags & !(CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS) == 0, "flags", Hex(flags), "CL_MEM_READ_WRITE, CL_MEM_HOST_NO_ACCESS or both");
        check.value(properties.pairs().is_empty(), "properties", "a list", "null");
        let most = check.devices().iter().filter_map(|own| own.number(CL_DEVICE_PIPE_MAX_PACKET_SIZE)).max().unwrap_or(u64::MAX);
        let wanted = format!("from 1 to {most}");
        check.require_or(CL_INVALID_PIPE_SIZE, (1..=most).contains(&size.into()), Rule::BadValue, &[&size, &"pipe_packet_size", &wanted]);
        check.require_or(CL_INVALID_PIPE_SIZE, packets > 0, Rule::Zero, &[&"pipe_max_packets"]);
        let created = check.make(next);
        track(check, created, NewMemory::new(Shape::Pipe, flags, size as usize * packets as usize))
    };
}

pub fn memory(check: &mut Check, handle: Handle, name: &'static str) -> Option<Arc<Memory>> {
    check.read(handle, Kind::Memory, name, |_, object| match &object.details {
        Details::Memory(memory) => Some(Arc::clone(memory)),
        _ => None,
    })
}

/// Requires a memory object of some shape. It is not returned if its bytes are unknown.
pub fn shaped(
    check: &mut Check,
    handle: Handle,
    name: &'static str,
    wanted: &str,
    is_wanted: impl Fn(Shape) -> bool,
) -> Option<Arc<Memory>> {
    let memory = memory(check, handle, name).filter(|own| own.shape != Shape::Unknown)?;
    let values: Values = &[&memory.shape.noun(), &name, &wanted];
    check
        .require_or(CL_INVALID_MEM_OBJECT, is_wanted(memory.shape), Rule::BadValue, values)
        .then_some(memory)
}

pub fn buffer(check: &mut Check, handle: Handle, name: &'static str) -> Option<Arc<Memory>> {
    shaped(check, handle, name, "a buffer", |own| matches!(own, Shape::Buffer | Shape::SubBuffer))
}

/// Requires that a region is within a buffer. `name` is the parameter that gives its start.
pub fn within(check: &mut Check, buffer: &Memory, region: &Region, verb: &str, name: &str) {
    if region.end() > buffer.size {
        let values: Values = &[&verb, &region.start, &region.end(), &buffer.size, &name];
        check.fail(CL_INVALID_VALUE, Rule::OutsideBuffer, values, [&buffer.made]);
    }
}

/// Requires that an object's flags let the host read it, or else write it.
pub fn host_access(check: &mut Check, memory: &Memory, writes: bool, name: &str) {
    let forbidding = memory.flags
        & (CL_MEM_HOST_NO_ACCESS
            | if writes { CL_MEM_HOST_READ_ONLY } else { CL_MEM_HOST_WRITE_ONLY });
    if let Some(flag) = MEM_FLAGS.name(forbidding) {
        let verb = if writes { "writes" } else { "reads" };
        check.fail(CL_INVALID_OPERATION, Rule::HostAccess, &[&verb, &name, &flag], [&memory.made]);
    }
}

/// Requires flags that go together.
pub fn flags_alone(check: &mut Check, flags: u64) {
    let groups = [
        KERNEL_ACCESS,
        HOST_ACCESS,
        ALLOCATION & !CL_MEM_ALLOC_HOST_PTR,
        ALLOCATION & !CL_MEM_COPY_HOST_PTR,
    ];
    groups.into_iter().for_each(|group| check.exclusive(flags, group, MEM_FLAGS));
}

/// The same, with the host pointer that they call for.
pub fn flags_and_pointer(check: &mut Check, flags: u64, host: Handle) {
    flags_alone(check, flags);
    match MEM_FLAGS.name(flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) {
        _ if flags >= FIRST_OF_EXTENSIONS => true,
        Some(flag) => check.require(host != 0, Rule::HostPointerMissing, &[&flag]),
        None => check.require(host == 0, Rule::HostPointerUnused, &[]),
    };
}

/// Requires that a child asks for no more than its parent has, and returns the flags that it gets.
pub fn inherit(check: &mut Check, flags: u64, parent: &Memory) -> u64 {
    check.value(
        flags & ALLOCATION == 0,
        "flags",
        Hex(flags),
        "without CL_MEM_*_HOST_PTR, since the parent has the memory",
    );
    let mut inherited = flags | parent.flags & ALLOCATION;
    for (group, widest, narrowest) in
        [(KERNEL_ACCESS, CL_MEM_READ_WRITE, 0), (HOST_ACCESS, 0, CL_MEM_HOST_NO_ACCESS)]
    {
        let (own, parents) = (flags & group, parent.flags & group);
        let is_allowed = [0, narrowest, parents].contains(&own) || [0, widest].contains(&parents);
        let [own_name, parents_name] =
            [own, parents].map(|bits| MEM_FLAGS.name(bits).unwrap_or_default());
        check.require(is_allowed, Rule::AgainstParent, &[&own_name, &parents_name]);
        inherited |= if own == 0 { parents } else { 0 };
    }
    inherited
}

/// Makes an allocation, which the command may refuse. `describe` takes the devices' numbers.
pub fn allocate<R: Outcome>(
    check: &mut Check,
    describe: impl Fn(Vec<u32>) -> Call,
    next: impl FnOnce() -> R,
) -> R {
    match devices::ids(check.devices()) {
        Some(devices) => decisions::make(check, || describe(devices.clone()), next),
        None => decisions::unchecked(Unseen::Allocation, check.make(next)),
    }
}

/// `next` takes the flags for the driver.
fn create(
    check: &mut Check,
    context: Handle,
    flags: u64,
    size: usize,
    host: Handle,
    next: impl FnOnce(u64) -> Created,
) -> Created {
    check.object(context, Kind::Context, "context");
    flags_and_pointer(check, flags, host);
    let svm = state::model().svm_at(host);
    if let Some((offset, svm)) = &svm {
        let end = offset.saturating_add(size);
        check.require_or(
            CL_INVALID_BUFFER_SIZE,
            end <= svm.size,
            Rule::OutsideAllocation,
            &[offset, &end, &svm.size],
        );
    }
    let uses_host = flags & CL_MEM_USE_HOST_PTR != 0
        && flags < FIRST_OF_EXTENSIONS
        && svm.is_none()
        && check.is_valid();
    let has_copy = uses_host && state::holds_back() && !state::model().host.is_open_to_kernels;
    if uses_host {
        host_memory::let_through_into(&Region::span(host, size));
    }
    // The layer reads and writes a copy to map it, whatever the host may do.
    let given = if has_copy {
        flags & !(CL_MEM_USE_HOST_PTR | HOST_ACCESS) | CL_MEM_COPY_HOST_PTR
    } else {
        flags
    };
    let created =
        allocate(check, |devices| Call::Buffer { devices, bytes: size as u64 }, || next(given));
    let host = uses_host.then_some(host);
    track(
        check,
        created,
        NewMemory { host, has_copy, ..NewMemory::new(Shape::Buffer, flags, size) },
    )
}

fn create_part(
    check: &mut Check,
    parent: Handle,
    flags: u64,
    region: Option<[usize; 2]>,
    next: impl FnOnce() -> Created,
) -> Created {
    let parent = shaped(check, parent, "buffer", "a buffer that is no sub-buffer", |own| {
        own == Shape::Buffer
    });
    check.not_null(region.is_none(), "buffer_create_info");
    flags_alone(check, flags);
    let mut new = NewMemory::new(Shape::Unknown, flags, 0);
    if let (Some(parent), Some([origin, size])) = (parent, region) {
        let flags = inherit(check, flags, &parent);
        within(check, &parent, &Region::span(origin, size), "takes", "origin");
        check.require_or(CL_INVALID_BUFFER_SIZE, size > 0, Rule::Zero, &[&"size"]);
        let alignment = check.devices().iter().map(|own| own.alignment()).min().unwrap_or(1);
        check.require(origin.is_multiple_of(alignment), Rule::Misaligned, &[&origin, &alignment]);
        new = NewMemory {
            parent: Some((parent, origin)),
            ..NewMemory::new(Shape::SubBuffer, flags, size)
        };
    }
    let created = check.make(next);
    track(check, created, new)
}

pub struct NewMemory {
    shape: Shape,
    flags: u64,
    size: usize,
    /// With the offset in the parent.
    pub parent: Option<(Arc<Memory>, usize)>,
    /// The memory of `CL_MEM_USE_HOST_PTR`.
    pub host: Option<usize>,
    has_copy: bool,
}

impl NewMemory {
    pub fn new(shape: Shape, flags: u64, size: usize) -> Self {
        Self { shape, flags, size, parent: None, host: None, has_copy: false }
    }
}

/// Tracks a memory object or a shared allocation, if the driver has made it.
pub fn track(check: &mut Check, created: Created, new: NewMemory) -> Created {
    let NewMemory { shape, flags, size, parent, host, has_copy } = new;
    if created.handle == 0 {
        return created;
    }
    let (made, mut model) = (check.author(), state::model());
    let id = model.new_id();
    let copied_from = host.filter(|_| has_copy);
    let mut memory = Memory {
        id,
        handle: created.handle,
        storage: id,
        origin: 0,
        size,
        flags,
        shape,
        copied_from,
        made: made.site.clone(),
    };
    if let Some((parent, offset)) = &parent {
        (memory.storage, memory.origin) = (parent.storage, parent.origin + offset);
        memory.copied_from = parent.copied_from.map(|address| address + offset);
    } else {
        let host = host.map(|start| {
            let range = start..start + size;
            model.host.share(&range);
            let fingerprint = Fingerprint::take(range.clone(), false);
            HostPointer {
                range,
                fingerprint,
                is_settled: true,
                unread_result: None,
                made: made.site.clone(),
            }
        });
        let is_on_device = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR) == 0;
        let counted_on = is_on_device.then(|| count(check, &mut model, size)).flatten();
        // A shadow could lose marks as it moves between devices.
        let starts_unstored = shape == Shape::Buffer
            && flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) == 0
            && flags < FIRST_OF_EXTENSIONS
            && check.devices().len() == 1;
        let unstored = (state::sanitizes() && starts_unstored).then(|| Unstored::new(size));
        model.storages.insert(id, Storage { host, counted_on, unstored, ..Storage::default() });
    }
    let (kind, memory) =
        (if shape == Shape::Svm { Kind::Svm } else { Kind::Memory }, Arc::new(memory));
    if kind == Kind::Svm {
        model.svm.insert(created.handle, Arc::clone(&memory));
    }
    let parent = parent.map(|(parent, _)| parent.id);
    model.insert(
        id,
        created.handle,
        Object::new(kind, made, check.context().cloned(), Details::Memory(memory), parent),
    );
    created
}

/// Counts an allocation against the memory of its context's devices, and returns the first of those.
fn count(check: &mut Check, model: &mut Model, size: usize) -> Option<Handle> {
    let device = check.devices().first()?.root;
    let most: u64 = check
        .devices()
        .iter()
        .map(|own| own.number(CL_DEVICE_GLOBAL_MEM_SIZE))
        .sum::<Option<_>>()?;
    let total = model.allocated.entry(device).or_default();
    let was_within = *total <= most;
    *total += size as u64;
    if was_within && *total > most {
        check.author().report(Rule::Overcommitted, &[total, &most]).tell();
    }
    Some(device)
}
