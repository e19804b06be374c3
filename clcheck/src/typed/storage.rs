//! The parts from which generated structs and unions get a device's layout.

use core::fmt;

use super::Plain;

/// `N` bytes between or after the fields of a struct. They start as zero, and never make two
/// structs unequal.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Padding<const N: usize>([u8; N]);

super::plain::plain!(unsafe impl[const N: usize] Padding<N>);

impl<const N: usize> Padding<N> {
    /// Zero bytes.
    pub const fn new() -> Self {
        Self::ZERO
    }
}

impl<const N: usize> Default for Padding<N> {
    fn default() -> Self {
        Self::ZERO
    }
}

impl<const N: usize> PartialEq for Padding<N> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<const N: usize> Eq for Padding<N> {}

impl<const N: usize> fmt::Debug for Padding<N> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Padding<{N}>")
    }
}

/// A `T` at any address, as in a packed struct. It is read and written by value.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub struct Unaligned<T>(T);

super::plain::plain!(unsafe impl[T: Plain] Unaligned<T>);

impl<T: Plain> Unaligned<T> {
    /// Holds `value`.
    pub const fn new(value: T) -> Self {
        Self(value)
    }

    /// A copy of the value.
    pub const fn get(self) -> T {
        self.0
    }

    /// Replaces the value.
    pub const fn set(&mut self, value: T) {
        self.0 = value;
    }
}

impl<T: Plain> From<T> for Unaligned<T> {
    fn from(value: T) -> Self {
        Self(value)
    }
}

impl<T: Plain> Default for Unaligned<T> {
    fn default() -> Self {
        Self::ZERO
    }
}

impl<T: Plain> PartialEq for Unaligned<T> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl<T: Plain> fmt::Debug for Unaligned<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.get(), formatter)
    }
}

/// The `N` bytes of a union. A Rust union would leave those beyond its current member uninitialised.
///
/// A member that is larger than `N` does not compile:
///
/// ```compile_fail,E0080
/// clcheck::typed::Bytes::<4>::new(1.0_f64);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Bytes<const N: usize>(pub [u8; N]);

super::plain::plain!(unsafe impl[const N: usize] Bytes<N>);

impl<const N: usize> Bytes<N> {
    /// The bytes of `value`, and then zeros.
    pub const fn new<T: Plain>(value: T) -> Self {
        let mut bytes = Self::ZERO;
        bytes.write(value);
        bytes
    }

    /// The first bytes, as a `T`.
    pub const fn read<T: Plain>(&self) -> T {
        const { assert!(size_of::<T>() <= N, "the member is larger than its union") };
        // SAFETY: the bytes are enough and initialised, and any bits are a valid `T`.
        unsafe { self.0.as_ptr().cast::<T>().read_unaligned() }
    }

    /// Replaces the first bytes with those of `value`, and keeps the rest.
    pub const fn write<T: Plain>(&mut self, value: T) {
        const { assert!(size_of::<T>() <= N, "the member is larger than its union") };
        // SAFETY: there is room, and `T` has no padding that could leave a byte uninitialised.
        unsafe { self.0.as_mut_ptr().cast::<T>().write_unaligned(value) }
    }
}

impl<const N: usize> Default for Bytes<N> {
    fn default() -> Self {
        Self::ZERO
    }
}

macro_rules! alignments {
    ($($name:ident $bytes:literal)+) => {$(
        /// A field of no size that raises the alignment of a generic struct to the number in its name.
        #[doc(hidden)]
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        #[repr(C, align($bytes))]
        pub struct $name;

        // SAFETY: it has no bytes.
        unsafe impl Plain for $name {}
    )+};
}

alignments! {
    Align1 1 Align2 2 Align4 4 Align8 8 Align16 16 Align32 32 Align64 64 Align128 128
    Align256 256 Align512 512 Align1024 1024 Align2048 2048 Align4096 4096
}
