//! Writes parameters as OpenCL C spells them.

use std::fmt;

use super::{Overload, Parameter};
use crate::types::basic::{Access, Basic, Image, Opaque, Scalar, Space};

/// For example `float4 (size_t, const global float*)`.
impl fmt::Display for Overload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parameters: Vec<String> = self.parameters.iter().map(Parameter::to_string).collect();
        write!(f, "{} ({})", self.result, parameters.join(", "))
    }
}

impl fmt::Display for Parameter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(pointee) = self.pointee {
            f.write_str(if pointee.is_const { "const " } else { "" })?;
            f.write_str(if pointee.is_volatile { "volatile " } else { "" })?;
            f.write_str(space(pointee.space))?;
        }
        match self.ty {
            Basic::Void => f.write_str("void"),
            Basic::Number(element, 1) => f.write_str(scalar(element)),
            Basic::Number(element, width) => write!(f, "{}{width}", scalar(element)),
            Basic::Atomic(element) => write!(f, "atomic_{}", scalar(element)),
            Basic::Image(kind, how) => write!(f, "{} image{}_t", access(how), image(kind)),
            Basic::Opaque(kind) => f.write_str(opaque(kind)),
        }?;
        f.write_str(if self.pointee.is_some() { "*" } else { "" })
    }
}

fn space(space: Space) -> &'static str {
    match space {
        Space::Private => "private ",
        Space::Global => "global ",
        Space::Local => "local ",
        Space::Constant => "constant ",
        Space::Generic => "generic ",
        Space::Unqualified | Space::Unknown => "",
    }
}

fn scalar(scalar: Scalar) -> &'static str {
    match scalar {
        Scalar::Bool => "bool",
        Scalar::Char => "char",
        Scalar::SChar => "signed char",
        Scalar::UChar => "uchar",
        Scalar::Short => "short",
        Scalar::UShort => "ushort",
        Scalar::Int => "int",
        Scalar::UInt => "uint",
        Scalar::PtrDiff => "ptrdiff_t",
        Scalar::Size => "size_t",
        Scalar::Long => "long",
        Scalar::ULong => "ulong",
        Scalar::LongLong => "long long",
        Scalar::ULongLong => "unsigned long long",
        Scalar::Half => "half",
        Scalar::Float => "float",
        Scalar::Literal | Scalar::Double => "double",
        Scalar::LongDouble => "long double",
    }
}

fn access(access: Access) -> &'static str {
    match access {
        Access::ReadOnly => "read_only",
        Access::WriteOnly => "write_only",
        Access::ReadWrite => "read_write",
    }
}

fn image(image: Image) -> &'static str {
    match image {
        Image::OneD => "1d",
        Image::OneDArray => "1d_array",
        Image::OneDBuffer => "1d_buffer",
        Image::TwoD => "2d",
        Image::TwoDArray => "2d_array",
        Image::TwoDDepth => "2d_depth",
        Image::TwoDArrayDepth => "2d_array_depth",
        Image::TwoDMsaa => "2d_msaa",
        Image::TwoDArrayMsaa => "2d_array_msaa",
        Image::TwoDMsaaDepth => "2d_msaa_depth",
        Image::TwoDArrayMsaaDepth => "2d_array_msaa_depth",
        Image::ThreeD => "3d",
    }
}

fn opaque(opaque: Opaque) -> &'static str {
    match opaque {
        Opaque::Sampler => "sampler_t",
        Opaque::Event => "event_t",
        Opaque::ClkEvent => "clk_event_t",
        Opaque::Queue => "queue_t",
        Opaque::NdRange => "ndrange_t",
        Opaque::ReserveId => "reserve_id_t",
    }
}
