//! Where the application makes a call, at a cost that every call can bear.
//!
//! Unwinding takes microseconds, so each stack is unwound once. That notes where its return
//! addresses are stored. A later call at the same depth has the same stack if those words are
//! unchanged. Names and lines are looked up only when a site is reported.

use std::backtrace::Backtrace;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use crate::state;

/// Stacks that differ only further out count as one.
const MOST_FRAMES: usize = 256;
/// A thread forgets its stacks when it has this many depths, or this many stacks at one depth.
const MOST_STACKS: usize = 256;
/// How many words of a frame are searched for its return address.
const MOST_FRAME_WORDS: usize = 512;

/// A stack of the application's.
#[derive(Clone)]
pub struct CallSite(Arc<(u64, Backtrace)>);

struct Frame {
    return_address: usize,
    stack_pointer: usize,
}

/// The address and the value of each return address of a stack, from the innermost on.
type Slots = Vec<(usize, usize)>;

thread_local! {
    static STACKS: RefCell<BTreeMap<usize, Vec<(Slots, CallSite)>>> = const { RefCell::new(BTreeMap::new()) };
}

#[allow(improper_ctypes, reason = "the unwinder only passes the list on")]
unsafe extern "C" {
    fn _Unwind_Backtrace(
        visit: extern "C" fn(*mut c_void, &mut Vec<Frame>) -> c_int,
        frames: &mut Vec<Frame>,
    ) -> c_int;
    fn _Unwind_GetIP(context: *mut c_void) -> usize;
    fn _Unwind_GetCFA(context: *mut c_void) -> usize;
}

/// # Safety
///
/// The address must be in a live frame of this thread.
unsafe fn word_at(address: usize) -> usize {
    // SAFETY: the caller says so.
    unsafe { (address as *const usize).read_volatile() }
}

impl CallSite {
    #[inline(never)]
    pub fn here() -> Self {
        let marker = 0u8;
        let depth = std::hint::black_box(&raw const marker) as usize;
        // SAFETY: the first slot is in this frame, and each match proves that the next frame exists.
        let is_current =
            |slots: &Slots| slots.iter().all(|&(at, value)| unsafe { word_at(at) } == value);
        let known = STACKS.try_with(|stacks| {
            let stacks = stacks.borrow();
            stacks.get(&depth)?.iter().find(|own| is_current(&own.0)).map(|own| own.1.clone())
        });
        if let Ok(Some(site)) = known {
            return site;
        }
        let (site, slots) = Self::unwind(depth);
        // A thread that is ending has no cache.
        let _ = STACKS.try_with(|stacks| {
            let mut stacks = stacks.borrow_mut();
            if stacks.len() >= MOST_STACKS
                || stacks.get(&depth).is_some_and(|own| own.len() >= MOST_STACKS)
            {
                stacks.clear();
            }
            stacks.entry(depth).or_default().extend(slots.map(|slots| (slots, site.clone())));
        });
        site
    }

    /// The stack, and its slots above `depth` if all of them can be found.
    fn unwind(depth: usize) -> (Self, Option<Slots>) {
        extern "C" fn visit(context: *mut c_void, frames: &mut Vec<Frame>) -> c_int {
            // SAFETY: the unwinder gave the context.
            let (return_address, stack_pointer) =
                unsafe { (_Unwind_GetIP(context), _Unwind_GetCFA(context)) };
            frames.extend((return_address != 0).then_some(Frame { return_address, stack_pointer }));
            c_int::from(frames.len() >= MOST_FRAMES)
        }
        let mut frames = Vec::new();
        let _unwinding = state::unwinding();
        // SAFETY: `visit` has the signature that the unwinder calls.
        unsafe { _Unwind_Backtrace(visit, &mut frames) };
        frames.retain(|frame| frame.stack_pointer > depth);
        let mut bottom = depth;
        let slot = |frame: &Frame| {
            let below = std::mem::replace(&mut bottom, frame.stack_pointer);
            let words = (1..=MOST_FRAME_WORDS)
                .map(|index| frame.stack_pointer - index * size_of::<usize>());
            // SAFETY: the words lie between two frames of this stack.
            let mut stored =
                words.take_while(|at| *at >= below).map(|at| (at, unsafe { word_at(at) }));
            stored.find(|(_, value)| *value == frame.return_address)
        };
        let slots: Option<Slots> = frames.iter().map(slot).collect();
        let addresses: Vec<usize> = frames.iter().map(|frame| frame.return_address).collect();
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(addresses);
        (Self(Arc::new((hash, Backtrace::force_capture()))), slots.filter(|own| !own.is_empty()))
    }

    /// The same for equal stacks, on any thread.
    pub fn hash(&self) -> u64 {
        self.0.0
    }

    /// The stack as `std::backtrace` prints it, with whole paths.
    pub fn text(&self) -> String {
        let _unwinding = state::unwinding();
        let text = self.0.1.to_string();
        match std::env::current_dir() {
            Ok(folder) => text.replace(" at ./", &format!(" at {}", folder.join("").display())),
            Err(_) => text,
        }
    }
}
