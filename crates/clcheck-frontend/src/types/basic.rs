//! The types that no declaration derives: numbers, images and the opaque types.

/// The element of a number. Integers and reals are each in order of conversion rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Scalar {
    Bool,
    Char,
    /// `signed char`, which overloads tell from `char`.
    SChar,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    /// `ptrdiff_t` and `intptr_t`: `int` or `long`, by the width of the target's addresses.
    PtrDiff,
    /// `size_t` and `uintptr_t`: `uint` or `ulong`, likewise.
    Size,
    Long,
    ULong,
    LongLong,
    ULongLong,
    Half,
    Float,
    /// What `0.1` is: `double` where the target has fp64, and `float` elsewhere.
    Literal,
    Double,
    LongDouble,
}

/// An address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Space {
    /// No space is written. A pointee is then generic if the target has that space, else private.
    Unqualified,
    Private,
    Global,
    Local,
    Constant,
    Generic,
    /// Code that was not understood may have named a space.
    Unknown,
}

/// The qualifiers of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Qualifiers {
    pub space: Space,
    pub is_const: bool,
    pub is_volatile: bool,
}

/// What a kernel may do with an image or a pipe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

/// The kinds of image, named as their types are: `TwoDArray` is `image2d_array_t`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Image {
    OneD,
    OneDArray,
    OneDBuffer,
    TwoD,
    TwoDArray,
    TwoDDepth,
    TwoDArrayDepth,
    TwoDMsaa,
    TwoDArrayMsaa,
    TwoDMsaaDepth,
    TwoDArrayMsaaDepth,
    ThreeD,
}

/// The types whose content a kernel cannot see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Opaque {
    Sampler,
    Event,
    ClkEvent,
    Queue,
    NdRange,
    ReserveId,
    /// A type of Intel's motion estimation, by its index in [`MOTION_TYPES`].
    Motion(u8),
}

/// The types of `cl_intel_device_side_avc_motion_estimation`.
pub const MOTION_TYPES: [&str; 12] = [
    "intel_sub_group_avc_mce_payload_t",
    "intel_sub_group_avc_mce_result_t",
    "intel_sub_group_avc_ime_payload_t",
    "intel_sub_group_avc_ime_result_t",
    "intel_sub_group_avc_ref_payload_t",
    "intel_sub_group_avc_ref_result_t",
    "intel_sub_group_avc_sic_payload_t",
    "intel_sub_group_avc_sic_result_t",
    "intel_sub_group_avc_ime_result_single_reference_streamout_t",
    "intel_sub_group_avc_ime_result_dual_reference_streamout_t",
    "intel_sub_group_avc_ime_single_reference_streamin_t",
    "intel_sub_group_avc_ime_dual_reference_streamin_t",
];

/// A type that the library's signatures can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Basic {
    Void,
    /// A scalar if the width is 1, and otherwise a vector.
    Number(Scalar, u8),
    Atomic(Scalar),
    Image(Image, Access),
    Opaque(Opaque),
}
