//! Buffers, images, pipes and shared allocations, and the bytes behind them.

use std::ops::Range;

use clcheck_opencl::*;

use super::Id;
use super::accesses::Accesses;
use super::region::Region;
use crate::call_sites::CallSite;
use crate::fingerprint::Fingerprint;
use crate::protocol::Argument;
use crate::protocol::rules::Rule;
use crate::report::Author;
use crate::sanitizer::stored::Unstored;
use crate::types::{Handle, ImageFormat};

pub struct Memory {
    pub id: Id,
    pub handle: Handle,
    /// The object that has its bytes: itself, or its outermost parent.
    pub storage: Id,
    /// Where its bytes start there.
    pub origin: usize,
    pub size: usize,
    /// With those that it inherits.
    pub flags: u64,
    pub shape: Shape,
    /// The host's address for its first byte, if the driver has a copy in place of that memory.
    pub copied_from: Option<usize>,
    pub made: CallSite,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Buffer,
    SubBuffer,
    Image(Image),
    Pipe,
    Svm,
    /// It comes from another API or has mipmaps, so its bytes are not known.
    Unknown,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Image {
    pub kind: u32,
    pub format: ImageFormat,
    /// Its sizes, in the order in which an origin and a region have them.
    pub sides: [usize; 3],
    pub pixel_bytes: usize,
    pub pitches: [usize; 2],
}

impl Image {
    /// The bytes of a box of pixels.
    pub fn region(&self, [x, y, z]: [usize; 3], [width, height, depth]: [usize; 3]) -> Region {
        let [x, width] = [x, width].map(|pixels| pixels.saturating_mul(self.pixel_bytes));
        Region::rectangle([x, y, z], [width, height, depth], self.pitches)
    }
}

impl Shape {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Buffer => "a buffer",
            Self::SubBuffer => "a sub-buffer",
            Self::Image(_) => "an image",
            Self::Pipe => "a pipe",
            Self::Svm => "a shared allocation",
            Self::Unknown => "a memory object",
        }
    }
}

impl Memory {
    pub fn whole(&self) -> Region {
        Region::span(0, self.size)
    }

    pub fn as_argument(&self) -> Argument {
        match self.shape {
            Shape::Buffer | Shape::SubBuffer => Argument::Buffer { bytes: self.size as u64 },
            Shape::Image(image) => Argument::Image { kind: image.kind },
            Shape::Pipe => Argument::Pipe,
            Shape::Svm => Argument::Svm,
            Shape::Unknown => Argument::Unknown,
        }
    }

    /// Whether commands may use its bytes at the same time, or those are not known.
    pub fn allows_races(&self) -> bool {
        matches!(self.shape, Shape::Pipe | Shape::Unknown)
            || self.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER != 0
    }
}

/// The state of the bytes that a memory object and its children share.
#[derive(Default)]
pub struct Storage {
    /// The latest uses that are not known to be complete.
    pub accesses: Accesses,
    pub mappings: Vec<Mapping>,
    /// For `CL_MEM_USE_HOST_PTR`.
    pub host: Option<HostPointer>,
    /// The root device that its size counts against.
    pub counted_on: Option<Handle>,
    /// Whether the application learns of its commands' end from a destructor's callback.
    pub has_destructor: bool,
    /// Under the sanitizer, what has been stored, unless that is all of it.
    pub unstored: Option<Unstored>,
}

#[derive(Clone)]
pub struct Mapping {
    /// The object that was mapped.
    pub object: Id,
    /// The host's addresses.
    pub host: Range<usize>,
    /// The bytes of the storage.
    pub region: Region,
    pub writes: bool,
    /// Whether the call waited for the data.
    pub has_blocked: bool,
    pub site: CallSite,
}

pub struct HostPointer {
    pub range: Range<usize>,
    /// The memory as it was when the host last had the right to change it.
    pub fingerprint: Fingerprint,
    /// Whether no command can have changed the memory since.
    pub is_settled: bool,
    /// The last launch that wrote to it, if nothing has read that result.
    pub unread_result: Option<Author>,
    pub made: CallSite,
}

impl Storage {
    /// Reports what is left undone when the storage or the process ends.
    pub fn report_end(&self) {
        if let Some(HostPointer { unread_result: Some(author), made, .. }) = &self.host {
            author.report(Rule::ResultNeverMapped, &[]).labelled([made]).tell();
        }
    }
}
