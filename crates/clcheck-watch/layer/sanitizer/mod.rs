//! Launches a kernel's checked twin in its place.
//!
//! The twin is a kernel of a hidden program, so the application sees only its own source, arguments
//! and binaries. Where the twin cannot run, the kernel runs unchanged and the command is told.

pub mod logs;
mod scratch;
pub mod stored;
pub mod twins;

use std::sync::Arc;

use clcheck_opencl::*;

pub use self::scratch::Workspace;
use self::twins::Twin;
use crate::call_sites::CallSite;
use crate::devices::Device;
use crate::driver::{self, Owned};
use crate::model::Details;
use crate::model::kernel::{Kernel, Value};
use crate::model::memory::{Memory, Shape};
use crate::pointers::{List, Slot};
use crate::protocol::{Obstacle, Request};
use crate::state;
use crate::types::{Handle, Status};

/// A valid launch.
pub struct Launch<'a> {
    pub queue: Handle,
    pub kernel: &'a Kernel,
    pub device: &'a Device,
    /// The memory objects among the arguments, with their indices.
    pub memories: &'a [(usize, Arc<Memory>)],
    pub waits: &'a [Handle],
    pub event: Slot<'a, Handle>,
    pub site: CallSite,
}

/// Enqueues a kernel with the launch's sizes, given a wait list and a slot for the event.
pub trait Enqueue: Fn(Handle, List<Handle>, Slot<Handle>) -> Status {}
impl<F: Fn(Handle, List<Handle>, Slot<Handle>) -> Status> Enqueue for F {}

impl Launch<'_> {
    /// Runs the twin, or else the kernel itself, which `handle` is.
    pub fn run(&self, handle: Handle, enqueue: impl Enqueue) -> Status {
        let Err(obstacle) = self.run_twin(&enqueue) else { return CL_SUCCESS };
        self.memories
            .iter()
            .filter(|(index, _)| self.writes(*index))
            .for_each(|(_, own)| stored::trust(own));
        let waits = if self.waits.is_empty() { List::NULL } else { List::new(self.waits) };
        let status = enqueue(handle, waits, self.event);
        if let (Some(obstacle), CL_SUCCESS) = (obstacle, status) {
            self.tell(obstacle);
        }
        status
    }

    /// The error has no obstacle if the command knows already.
    fn run_twin(&self, enqueue: &impl Enqueue) -> Result<(), Option<Obstacle>> {
        let twin = Twin::take(self)?;
        let mut workspace = self.workspace(std::mem::take).unwrap_or_default();
        let result = self.enqueue(&twin, &mut workspace, enqueue);
        twin.put_back(self);
        self.workspace(|own| *own = workspace);
        result.map_err(Some)
    }

    fn enqueue(
        &self,
        twin: &Twin,
        workspace: &mut Workspace,
        enqueue: &impl Enqueue,
    ) -> Result<(), Obstacle> {
        let (kernel, refused) = (twin.kernel.handle, |status| Obstacle::Refused { status });
        self.copy_arguments(kernel)?;
        let (scratch, cleared, added) = workspace.prepare(self, &twin.layout)?;
        for (index, value) in (self.kernel.arguments.len() as u32..).zip(&added) {
            driver::succeeded(driver::clSetKernelArg(kernel, index, List::new(&value.bytes)))
                .map_err(refused)?;
        }
        let waits = [self.waits, &[cleared.handle]].concat();
        let launched =
            Owned::event(|event| enqueue(kernel, List::new(&waits), event)).map_err(refused)?;
        if !self.event.is_null() {
            driver::clRetainEvent(launched.handle);
            self.event.write(launched.handle);
        }
        // The twin has run in the kernel's place, so from here on there is no way back.
        match logs::fetch(self, &twin.layout, scratch, launched) {
            Ok(fetched) => workspace.last_use = Some(fetched),
            Err(status) => {
                *workspace = Workspace::default();
                self.tell(refused(status));
            }
        }
        Ok(())
    }

    fn copy_arguments(&self, twin: Handle) -> Result<(), Obstacle> {
        let refused = |status| Obstacle::Refused { status };
        if state::model().has_unseen_arguments {
            return Err(Obstacle::UnknownArgument);
        }
        for (index, given) in (0..).zip(&self.kernel.arguments) {
            let status = match given.value.as_ref().ok_or(Obstacle::UnknownArgument)? {
                Value::Bytes(bytes) => driver::clSetKernelArg(twin, index, List::new(bytes)),
                Value::Size(size) => driver::clSetKernelArg(twin, index, List::null_of(*size)),
                Value::Svm(address) => driver::clSetKernelArgSVMPointer(twin, index, *address),
            };
            driver::succeeded(status).map_err(refused)?;
        }
        for (name, value) in &self.kernel.execution_info {
            driver::succeeded(driver::clSetKernelExecInfo(twin, *name, List::new(value)))
                .map_err(refused)?;
        }
        // A twin does not mark what it writes to an image, which may lie in a buffer.
        let images = self
            .memories
            .iter()
            .filter(|(index, own)| matches!(own.shape, Shape::Image(_)) && self.writes(*index));
        images.for_each(|(_, own)| stored::trust(own));
        Ok(())
    }

    fn writes(&self, index: usize) -> bool {
        self.kernel.parameters.get(index).is_none_or(|own| own.writes)
    }

    fn workspace<T>(&self, visit: impl FnOnce(&mut Workspace) -> T) -> Option<T> {
        match &mut state::model().find(self.queue)?.1.details {
            Details::Queue(queue) => Some(visit(&mut queue.workspace)),
            _ => None,
        }
    }

    /// The queue's context and its own device, which may be a part of another.
    fn context_and_device(&self) -> [Handle; 2] {
        [CL_QUEUE_CONTEXT, CL_QUEUE_DEVICE]
            .map(|name| driver::word(driver::clGetCommandQueueInfo, self.queue, name).unwrap_or(0))
    }

    fn tell(&self, obstacle: Obstacle) {
        let Some((kernel, device)) =
            self.device.id().and_then(|device| Some((self.kernel.name_on(device)?, device)))
        else {
            return;
        };
        if state::connection().is_first((self.site.hash(), &kernel, &obstacle)) {
            state::ask(&Request::Unsanitized { kernel, device, obstacle, stack: self.site.text() });
        }
    }
}
