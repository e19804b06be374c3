//! OpenCL and OpenCL C version numbers.

use std::fmt;

/// A version such as 1.2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(u8, u8);

impl Version {
    /// 1.0
    pub const V1_0: Self = Self(1, 0);
    /// 1.1
    pub const V1_1: Self = Self(1, 1);
    /// 1.2
    pub const V1_2: Self = Self(1, 2);
    /// 2.0
    pub const V2_0: Self = Self(2, 0);
    /// 2.1, an API version with no language of its own.
    pub const V2_1: Self = Self(2, 1);
    /// 3.0
    pub const V3_0: Self = Self(3, 0);
    /// 3.1
    pub const V3_1: Self = Self(3, 1);

    /// Every version of OpenCL C, oldest first.
    pub const LANGUAGES: [Self; 6] =
        [Self::V1_0, Self::V1_1, Self::V1_2, Self::V2_0, Self::V3_0, Self::V3_1];

    /// The first `major.minor` in text such as `OpenCL C 1.2 PoCL`.
    pub fn find(text: &str) -> Option<Self> {
        let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
        let (major, rest) = text[text.find(|c: char| c.is_ascii_digit())?..].split_once('.')?;
        Some(Self(major.parse().ok()?, rest[..digits(rest)].parse().ok()?))
    }

    /// Unpacks a `cl_version`.
    pub fn unpack(packed: u32) -> Option<Self> {
        Some(Self((packed >> 22).try_into().ok()?, (packed >> 12 & 0x3ff).try_into().ok()?))
    }

    /// As a `cl_version`.
    pub fn pack(self) -> u32 {
        u32::from(self.0) << 22 | u32::from(self.1) << 12
    }

    /// The language that a value of `-cl-std` names. `CL1.0` is not a valid one.
    pub fn from_std(std: &str) -> Option<Self> {
        let named = |version: &Self| std.eq_ignore_ascii_case(&format!("CL{version}"));
        Self::LANGUAGES.into_iter().skip(1).find(named)
    }

    /// The value that version macros have: 120 for 1.2.
    pub fn as_macro(self) -> i64 {
        i64::from(self.0) * 100 + i64::from(self.1) * 10
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0, self.1)
    }
}
