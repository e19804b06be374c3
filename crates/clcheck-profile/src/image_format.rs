//! The names of images' channel orders and channel types, without their `CL_`.

/// A channel order and a channel type.
pub type Format = (u32, u32);

/// Names whose numbers follow one another.
pub struct Names {
    first: u32,
    names: &'static str,
}

/// The channel orders of the specification.
pub const ORDERS: Names = Names {
    first: 0x10B0,
    names: "R A RG RA RGB RGBA BGRA ARGB INTENSITY LUMINANCE Rx RGx RGBx DEPTH DEPTH_STENCIL sRGB \
            sRGBx sRGBA sBGRA ABGR",
};

/// The channel types of the specification.
pub const TYPES: Names = Names {
    first: 0x10D0,
    names: "SNORM_INT8 SNORM_INT16 UNORM_INT8 UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 \
            UNORM_INT_101010 SIGNED_INT8 SIGNED_INT16 SIGNED_INT32 UNSIGNED_INT8 UNSIGNED_INT16 \
            UNSIGNED_INT32 HALF_FLOAT FLOAT UNORM_INT24 UNORM_INT_101010_2",
};

impl Names {
    /// `None` for a vendor's own.
    pub fn name(&self, number: u32) -> Option<&'static str> {
        self.names.split(' ').nth(number.checked_sub(self.first)? as usize)
    }

    /// The number of a name.
    pub fn number(&self, name: &str) -> Option<u32> {
        Some((self.first..).zip(self.names.split(' ')).find(|(_, known)| *known == name)?.0)
    }
}
