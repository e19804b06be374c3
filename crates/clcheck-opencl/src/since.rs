/// What brings a function or a constant. OpenCL 1.2 is 120, as in `CL_TARGET_OPENCL_VERSION`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Since {
    /// A version.
    Core(i64),
    /// An extension.
    Extension(&'static str),
    /// A version, and before that version an extension.
    Promoted(i64, &'static str),
}

impl Since {
    /// Whether a device has the item, given its version and a test for the extensions it lists.
    pub fn is_met(self, version: i64, lists: impl Fn(&str) -> bool) -> bool {
        match self {
            Self::Core(first) => version >= first,
            Self::Extension(extension) => lists(extension),
            Self::Promoted(first, extension) => version >= first || lists(extension),
        }
    }
}
