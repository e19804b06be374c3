//! Writes parameters as OpenCL C spells them.

use std::fmt;

use super::{Overload, Parameter};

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
            write!(f, "{} ", pointee.space.spelling())?;
        }
        f.write_str(&self.ty.spelling())?;
        f.write_str(if self.pointee.is_some() { "*" } else { "" })
    }
}
