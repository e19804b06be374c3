//! Buffers, images and the other things that a kernel can be given.

use std::sync::atomic::Ordering;

use clcheck_opencl::*;

use crate::objects;
use crate::pointers::{List, Text};
use crate::protocol::{Argument, Call, Request, Unseen};
use crate::records::Object;
use crate::state::{MAKES_UNSEEN_OBJECTS, SETS_UNSEEN_ARGUMENTS};
use crate::types::{Created, Handle, ImageDescription, ImageFormat};
use crate::{decisions, devices, driver};

/// Notes that the application has got the address of an extension's function.
pub fn extension(name: Text, address: Handle) -> Handle {
    if address != 0 {
        let name = name.lossy();
        let is_creator = name.starts_with("clCreate") || name.starts_with("clImport");
        let other_kinds = ["CommandBuffer", "Event", "Program", "Semaphore", "SubDevices"];
        if is_creator && !other_kinds.iter().any(|kind| name.contains(kind)) {
            MAKES_UNSEEN_OBJECTS.store(true, Ordering::Relaxed);
        }
        if name.starts_with("clCommandNDRangeKernel") {
            decisions::tell(Request::Unseen { what: Unseen::CommandBuffers });
        }
        if name.starts_with("clSetKernelArg") {
            SETS_UNSEEN_ARGUMENTS.store(true, Ordering::Relaxed);
        }
    }
    address
}

/// What stands for an argument that the layer has not seen being set.
pub fn unset() -> Argument {
    if SETS_UNSEEN_ARGUMENTS.load(Ordering::Relaxed) { Argument::Unknown } else { Argument::Unset }
}

/// What `clSetKernelArg` is given. Only a handle's worth is read, since the size may be wrong.
pub fn argument(value: List<u8>) -> Argument {
    let bytes = value.count() as u64;
    if value.is_null() {
        return Argument::Size { bytes };
    }
    let Some(handle) = value.to_handle() else { return Argument::Value { bytes, is_zero: false } };
    match objects::as_argument(handle) {
        Some(argument) => argument,
        None if handle != 0 && MAKES_UNSEEN_OBJECTS.load(Ordering::Relaxed) => Argument::Unknown,
        None => Argument::Value { bytes, is_zero: handle == 0 },
    }
}

pub fn track(created: Created, argument: Argument) -> Created {
    objects::add(created, Object::Argument(argument), None)
}

pub fn buffer(context: Handle, size: usize, next: impl FnOnce() -> Created) -> Created {
    let bytes = size as u64;
    let created = match devices::ids(&devices::of_context(context)) {
        Some(devices) => decisions::make(Call::Buffer { devices, bytes }, next),
        None => decisions::unchecked(Unseen::Allocation, next()),
    };
    track(created, Argument::Buffer { bytes })
}

pub fn sub_buffer(created: Created, parent: Handle) -> Created {
    if created.handle == 0 {
        return created;
    }
    let size = driver::word(driver::clGetMemObjectInfo, created.handle, CL_MEM_SIZE);
    let argument = size.map_or(Argument::Unknown, |size| Argument::Buffer { bytes: size as u64 });
    objects::add(created, Object::Argument(argument), Some(parent))
}

pub fn svm(context: Handle, flags: u64, size: usize, next: impl FnOnce() -> Handle) -> Handle {
    match devices::ids(&devices::of_context(context)) {
        Some(devices) => decisions::make(Call::Svm { devices, flags, bytes: size as u64 }, next),
        None => decisions::unchecked(Unseen::Allocation, next()),
    }
}

/// The description of an image that is made with a function of OpenCL 1.1.
pub fn describe(kind: u32, width: usize, height: usize, depth: usize) -> ImageDescription {
    ImageDescription { kind, sizes: [width, height, depth, 1], ..Default::default() }
}

pub fn image(
    context: Handle,
    flags: u64,
    format: Option<ImageFormat>,
    description: Option<ImageDescription>,
    next: impl FnOnce() -> Created,
) -> Created {
    let (Some(ImageFormat { order, channel_type }), Some(description), Some(devices)) =
        (format, description, devices::ids(&devices::of_context(context)))
    else {
        return track(decisions::unchecked(Unseen::Allocation, next()), Argument::Unknown);
    };
    let ImageDescription { kind, sizes: [width, height, depth, layers], parent, .. } = description;
    // The sizes that a kind does not use may hold anything.
    let sizes = match kind {
        CL_MEM_OBJECT_IMAGE1D_ARRAY => [width, 1, 1, layers],
        CL_MEM_OBJECT_IMAGE2D => [width, height, 1, 1],
        CL_MEM_OBJECT_IMAGE2D_ARRAY => [width, height, 1, layers],
        CL_MEM_OBJECT_IMAGE3D => [width, height, depth, 1],
        _ => [width, 1, 1, 1],
    };
    let sizes = sizes.map(|size| size as u64).into();
    let call = Call::Image { devices, flags, kind, order, channel_type, sizes };
    let created = decisions::make(call, next);
    objects::add(created, Object::Argument(Argument::Image { kind }), Some(parent))
}
