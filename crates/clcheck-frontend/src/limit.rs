//! The quantities that a device limits.

use clcheck_program::Version;

/// Defines [`Limit`] from rows of a variant, its key and what it counts.
macro_rules! limits {
    ($($(#[$doc:meta])+ $name:ident $key:literal $noun:literal,)+) => {
        /// Something that a kernel can use too much of.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Limit { $($(#[$doc])+ $name,)+ }

        const WORDS: &[(&str, &str)] = &[$(($key, $noun),)+];

        impl Limit {
            /// Every limit.
            pub const ALL: [Self; 20] = [$(Self::$name,)+];
        }
    };
}

limits! {
    /// Bytes of `local` variables.
    LocalMemory "local_memory" "bytes of local memory",
    /// Bytes of `constant` variables.
    ConstantData "constant_data" "bytes of constant data",
    /// Arguments that point to `constant` memory.
    ConstantArgs "constant_args" "constant arguments",
    /// Bytes of all arguments.
    ParameterBytes "parameter_bytes" "bytes of arguments",
    /// Work-items in a work-group.
    WorkGroupSize "work_group_size" "work-items in a work-group",
    /// Work-items in the first dimension.
    WorkItemsX "work_items_x" "work-items in dimension 0",
    /// Work-items in the second dimension.
    WorkItemsY "work_items_y" "work-items in dimension 1",
    /// Work-items in the third dimension.
    WorkItemsZ "work_items_z" "work-items in dimension 2",
    /// Images that are read.
    ReadImageArgs "read_image_args" "images to read",
    /// Images that are written.
    WriteImageArgs "write_image_args" "images to write",
    /// Images that are read and written, together with those that are only written.
    ReadWriteImageArgs "read_write_image_args" "writable images",
    /// Samplers, as arguments or variables.
    Samplers "samplers" "samplers",
    /// The required size of a sub-group, which must be one of those that a device offers.
    SubGroupSize "sub_group_size" "work-items in a sub-group",
    /// Sub-groups in a work-group.
    SubGroups "sub_groups" "sub-groups in a work-group",
    /// Arguments of any kind.
    Parameters "parameters" "arguments",
    /// Pipe arguments.
    PipeArgs "pipe_args" "pipes",
    /// Bytes of one packet of a pipe.
    PipePacket "pipe_packet" "bytes in a pipe's packet",
    /// Bytes of one program-scope or `static` variable in `global` memory.
    GlobalVariable "global_variable" "bytes in one global variable",
    /// Bytes of one work-item's `private` arrays and structs. No query reports this limit.
    PrivateMemory "private_memory" "bytes of private memory",
    /// Bytes of the `constant` variables of all kernels, which only some drivers limit.
    ProgramConstantData "program_constant_data" "bytes of constant data for all kernels",
}

impl Limit {
    /// Its name in profiles, settings and JSON.
    pub fn key(self) -> &'static str {
        WORDS[self as usize].0
    }

    /// The limit with this key.
    pub fn from_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|limit| limit.key() == key)
    }

    /// The unit of the limit, as the words after a number.
    pub fn noun(self) -> &'static str {
        WORDS[self as usize].1
    }

    /// Whether the limit applies only to a device with images.
    pub fn is_about_images(self) -> bool {
        (Self::ReadImageArgs..=Self::Samplers).contains(&self)
    }

    /// Whether the limit is on the size of a work-group.
    pub fn is_about_work_groups(self) -> bool {
        (Self::WorkGroupSize..=Self::WorkItemsZ).contains(&self)
    }

    /// What the specification guarantees, where the device has the facility at all.
    ///
    /// It sets no minimum for private memory, so that figure is the least seen on a driver.
    pub fn minimum(self, version: Version, embedded: bool) -> u64 {
        let (first, modern) = (version < Version::V1_1, version >= Version::V2_0);
        let (full, small) = match self {
            Self::LocalMemory => (if first { 16 << 10 } else { 32 << 10 }, 1 << 10),
            Self::ConstantData | Self::ProgramConstantData => (64 << 10, 1 << 10),
            Self::ConstantArgs => (8, 4),
            Self::ParameterBytes => (if first { 256 } else { 1024 }, 256),
            Self::WorkGroupSize | Self::WorkItemsX | Self::WorkItemsY | Self::WorkItemsZ => (1, 1),
            Self::ReadImageArgs => (128, 8),
            Self::WriteImageArgs | Self::ReadWriteImageArgs if modern => (64, 8),
            Self::WriteImageArgs => (8, 1),
            Self::Samplers => (16, 8),
            Self::ReadWriteImageArgs | Self::SubGroupSize => (0, 0),
            Self::SubGroups => (1, 1),
            Self::Parameters => (if first { 255 } else { 128 }, 255),
            Self::PipeArgs => (16, 16),
            Self::PipePacket => (1024, 1024),
            Self::GlobalVariable => (64 << 10, 64 << 10),
            Self::PrivateMemory => (131_056, 131_056),
        };
        if embedded { small } else { full }
    }
}
