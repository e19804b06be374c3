//! A hook for each of OpenCL's functions, with the rules of the specification's list of its errors.
//!
//! To check another call, add a row to one of these files, and a row to the table of rules if none
//! of those fits.

mod buffers;
mod contexts;
mod events;
mod extensions;
mod image_transfers;
mod images;
mod kernels;
mod launches;
mod lifetimes;
mod mappings;
mod programs;
mod queries;
mod queues;
mod svm;
mod transfers;

/// What the rows of every file name.
mod prelude {
    pub use clcheck_opencl::*;

    pub use crate::check::Check;
    pub use crate::command::Command;
    pub use crate::model::{Details, Kind};
    pub use crate::pointers::{
        Answer, Callback, In, List, Notify, One, Out, Properties, Room, Slot, Text,
    };
    pub use crate::protocol::rules::Rule;
    pub use crate::report::Values;
    pub(crate) use crate::signature::hooks;
    pub use crate::types::{Created, Handle, Hex, Outcome, Status};
    pub(crate) use crate::{decisions, driver, state};
}

/// Each hook's index in the dispatch table, and its address.
pub fn hooks() -> Vec<(usize, usize)> {
    let files = [
        buffers::hooks,
        contexts::hooks,
        events::hooks,
        extensions::hooks,
        image_transfers::hooks,
        images::hooks,
        kernels::hooks,
        launches::hooks,
        lifetimes::hooks,
        mappings::hooks,
        programs::hooks,
        queries::hooks,
        queues::hooks,
        svm::hooks,
        transfers::hooks,
    ];
    files.iter().flat_map(|hooks| hooks()).collect()
}
