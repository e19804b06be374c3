//! What the layer must know to launch a kernel's checked twin, and why it may fail to.

use super::wire::{Wire, message};

message! {
    /// The sizes and arguments of a twin. `clcheck-sanitizer` says what they mean.
    pub struct TwinLayout {
        /// The command's number for it.
        pub id: u32,
        /// Its name in its program.
        pub name: String,
        /// One for each of the kernel's own parameters.
        pub pointees: Vec<Pointee>,
        /// The words that the scratch buffer starts with.
        pub fixed_words: u32,
        /// Those of them that are the log.
        pub log_words: u32,
        /// Those before its first record.
        pub header_words: u32,
        /// Those of each record, which the first two identify.
        pub record_words: u32,
        /// The words for the owner of each slab.
        pub slot_words: u32,
        /// The words of a slab before its cells.
        pub vote_words: u32,
        /// A cell covers two to this power of the bytes of global memory.
        pub global_shift: u32,
        /// Likewise for local memory.
        pub local_shift: u32,
        /// The bytes of the kernel's `local` variables, if its groups need slabs.
        pub local_bytes: Option<u32>,
    }
}

message! {
    /// What a parameter points to.
    #[derive(Copy)]
    pub enum Pointee {
        /// It is no pointer.
        None,
        /// Global or constant memory.
        Buffer,
        /// Local memory.
        Local,
    }
}

message! {
    /// Why a twin was not launched.
    pub enum Obstacle {
        /// The driver does not build it.
        NotBuilt { status: i32, log: String },
        /// The driver refuses its arguments or its launch.
        Refused { status: i32 },
        /// The driver gives no memory for its shadows.
        NoRoom { status: i32 },
        /// A buffer or a shadow has 4 GiB or more.
        TooLarge,
        /// An argument or its size is not known.
        UnknownArgument,
    }
}
