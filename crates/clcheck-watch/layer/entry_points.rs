//! The functions that a loader looks up in a layer.

use clcheck_opencl::*;

use crate::decisions::catch_panic;
use crate::pointers::{Answer, In, List, Out, Slot};
use crate::state::{self, NEXT_TABLE, OWN_TABLE, SEVERAL_TABLE};
use crate::types::{Handle, Status};
use crate::{api, exit, os, several};

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetLayerInfo(
    name: u32,
    room: usize,
    value: Out<u8>,
    size: Slot<usize>,
) -> Status {
    // SAFETY: the loader gives that much room.
    let answer = unsafe { Answer::from_raw(room, value, size) };
    match name {
        CL_LAYER_API_VERSION => answer.give(&CL_LAYER_API_VERSION_100.to_ne_bytes()),
        CL_LAYER_NAME => answer.give_text(b"clcheck"),
        _ => CL_INVALID_VALUE,
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayer(
    count: u32,
    next: In<usize>,
    own_count: Slot<u32>,
    own: Slot<*const usize>,
) -> Status {
    catch_panic(|| {
        // An older loader has a shorter table, and a newer one fills in the rest of ours.
        let count = DISPATCH_TABLE_LENGTH.min(count as usize);
        // SAFETY: the loader's table has at least that many entries.
        let Some(given) = (unsafe { List::from_raw(count, next) }).to_vec() else {
            return CL_INVALID_VALUE;
        };
        let mut table = [0; DISPATCH_TABLE_LENGTH];
        table[..count].copy_from_slice(&given);
        // The layer has one next table, so it can be in only one chain of layers.
        if own_count.is_null() || own.is_null() || NEXT_TABLE.set(table).is_err() {
            return CL_INVALID_VALUE;
        }
        state::prepare_for_forks();
        if state::connect() {
            os::pass_layer_on();
            exit::prepare();
            if state::overrides().is_some_and(|own| own.devices.len() > 1) {
                replace(&mut table, several::functions());
                SEVERAL_TABLE.get_or_init(|| table);
            }
            replace(&mut table, api::hooks());
        }
        own_count.write(count as u32);
        own.write(OWN_TABLE.get_or_init(|| table).as_ptr());
        CL_SUCCESS
    })
}

/// Replaces the functions that a table has.
fn replace(table: &mut [usize], functions: Vec<(usize, usize)>) {
    for (index, address) in functions {
        if table[index] != 0 {
            table[index] = address;
        }
    }
}

/// Khronos's loader skips a layer that lacks this function.
#[unsafe(no_mangle)]
unsafe extern "C" fn clInitLayerWithProperties(
    count: u32,
    next: In<usize>,
    own_count: Slot<u32>,
    own: Slot<*const usize>,
    _properties: Handle,
) -> Status {
    // SAFETY: the loader gives both functions the same parameters.
    unsafe { clInitLayer(count, next, own_count, own) }
}

/// A loader that calls `clInitLayerWithProperties` expects this function too. There is nothing to flush.
#[unsafe(no_mangle)]
extern "C" fn clDeinitLayer() -> Status {
    CL_SUCCESS
}
