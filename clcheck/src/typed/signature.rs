//! What the generated code knows of each kernel's parameters.

/// A kernel's name and its parameters.
pub type Signature = (&'static str, &'static [Parameter]);

/// What the host passes for a parameter.
pub enum Parameter {
    /// A value.
    Value(Layout),
    /// `global` or `constant` memory, with no layout for `void` or an incomplete struct.
    Buffer(Option<Layout>),
    /// `local` memory, likewise.
    Local(Option<Layout>),
    /// An image of this `CL_MEM_TYPE`.
    Image(u32),
    /// A sampler.
    Sampler,
}

/// The type of a value or an element.
pub struct Layout {
    /// Its name in OpenCL C if it is a scalar or a vector, and otherwise empty.
    pub number: &'static str,
    /// Its size.
    pub size: u64,
    /// For a struct or a union, each member's name in OpenCL C, its offset and its size.
    pub members: &'static [(&'static str, u64, u64)],
}
