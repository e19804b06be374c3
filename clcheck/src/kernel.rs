//! What `cl_kernel!` makes.

use std::fmt;

/// An OpenCL program's source and build options, made by [`cl_kernel!`](crate::cl_kernel).
#[derive(Clone, Copy)]
pub struct KernelSource {
    source: &'static str,
    options: &'static str,
    name: Option<&'static str>,
    variants: &'static [Self],
    instances: &'static [Self],
    #[cfg(feature = "check")]
    pub(crate) origin: Origin,
}

/// The declaration with its source map, and which case of it this is.
#[cfg(feature = "check")]
#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub(crate) record: &'static str,
    pub(crate) instance: Option<usize>,
    pub(crate) variant: Option<usize>,
}

impl KernelSource {
    /// The source to give to the driver, with its headers embedded.
    pub const fn source(&self) -> &'static str {
        self.source
    }

    /// The build options to give to the driver, `-cl-std` included.
    pub const fn options(&self) -> &'static str {
        self.options
    }

    /// The name of the variant or instance that this is; `None` for a whole declaration.
    pub const fn name(&self) -> Option<&'static str> {
        self.name
    }

    /// The variants, in the order of their declaration.
    pub const fn variants(&self) -> &'static [Self] {
        self.variants
    }

    /// The variant with this name.
    pub const fn variant(&self, name: &str) -> Option<&'static Self> {
        find(self.variants, name)
    }

    /// The instances, in the order of their declaration. Each has all the variants.
    pub const fn instances(&self) -> &'static [Self] {
        self.instances
    }

    /// The instance with this name.
    pub const fn instance(&self, name: &str) -> Option<&'static Self> {
        find(self.instances, name)
    }

    #[doc(hidden)]
    pub const fn __new(source: &'static str, options: &'static str) -> Self {
        Self {
            source,
            options,
            name: None,
            variants: &[],
            instances: &[],
            #[cfg(feature = "check")]
            origin: Origin { record: "", instance: None, variant: None },
        }
    }

    #[doc(hidden)]
    pub const fn __cases(
        mut self,
        name: Option<&'static str>,
        variants: &'static [Self],
        instances: &'static [Self],
    ) -> Self {
        (self.name, self.variants, self.instances) = (name, variants, instances);
        self
    }

    #[doc(hidden)]
    #[cfg_attr(not(feature = "check"), allow(unused_mut, unused_variables))]
    pub const fn __record(
        mut self,
        record: &'static str,
        instance: Option<usize>,
        variant: Option<usize>,
    ) -> Self {
        #[cfg(feature = "check")]
        {
            self.origin = Origin { record, instance, variant };
        }
        self
    }
}

const fn find(mut cases: &'static [KernelSource], name: &str) -> Option<&'static KernelSource> {
    while let [case, rest @ ..] = cases {
        if matches!(case.name, Some(own) if same(own.as_bytes(), name.as_bytes())) {
            return Some(case);
        }
        cases = rest;
    }
    None
}

/// `==` is not yet allowed in a `const fn`.
const fn same(a: &[u8], b: &[u8]) -> bool {
    match (a, b) {
        ([first, a @ ..], [other, b @ ..]) => *first == *other && same(a, b),
        _ => a.is_empty() && b.is_empty(),
    }
}

impl fmt::Debug for KernelSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("KernelSource");
        fields
            .field("name", &self.name)
            .field("options", &self.options)
            .field("source_bytes", &self.source.len())
            .finish_non_exhaustive()
    }
}

/// Two are equal if a driver would get the same strings under the same name.
impl PartialEq for KernelSource {
    fn eq(&self, other: &Self) -> bool {
        (self.name, self.options, self.source, self.variants, self.instances)
            == (other.name, other.options, other.source, other.variants, other.instances)
    }
}

impl Eq for KernelSource {}
