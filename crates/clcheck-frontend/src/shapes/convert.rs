//! Converts the tree's types to shapes, or says why a type has no shape.

use std::collections::HashMap;

use super::Shape;
use crate::lex::Symbols;
use crate::types::{Length, Scalar, Space, Type, Types};

/// Typedefs can stack dimensions without end, and the generator recurses on each.
const MOST_DIMENSIONS: usize = 32;

/// The end of a sentence such as "its member `n` is …".
type Reason = String;

pub(super) struct Converter<'a> {
    pub(super) types: &'a Types,
    pub(super) symbols: &'a Symbols,
    /// The index of each struct, union and enum that has been described.
    pub(super) described: HashMap<Type, usize>,
}

impl Converter<'_> {
    pub(super) fn shape(&self, mut ty: Type) -> Result<Shape, Reason> {
        let mut lengths = Vec::new();
        while let Type::Array(id) = ty {
            let array = self.types.array(id);
            match array.length {
                _ if lengths.len() == MOST_DIMENSIONS => {
                    return Err(format!("an array of more than {MOST_DIMENSIONS} dimensions"));
                }
                Length::Known(0) | Length::Open => return Err("an array with no fixed size".into()),
                Length::Known(length) => lengths.push(length),
                Length::Unknown => return Err("an array whose length clcheck cannot tell".into()),
            }
            if let Some((whole, one)) = self.types.layout(ty).zip(self.types.layout(array.element))
                && one.size % whole.align != 0
            {
                let odd = "an array whose elements are aligned to more than their size";
                return Err(format!("{odd}, which compilers treat differently"));
            }
            ty = array.element;
        }
        let array = |inner, length| Shape::Array(Box::new(inner), length);
        Ok(lengths.into_iter().rev().fold(self.element(ty)?, array))
    }

    fn element(&self, ty: Type) -> Result<Shape, Reason> {
        let named = |why: &str| format!("`{}`, {why}", self.types.spelling(ty, self.symbols));
        match ty {
            Type::Atomic(scalar) => Ok(Shape::Number(fixed_size(scalar).map_err(named)?, 1)),
            Type::Number(scalar, width @ (1..=4 | 8 | 16)) => {
                Ok(Shape::Number(fixed_size(scalar).map_err(named)?, width))
            }
            Type::Number(_, width) => Err(format!("a vector of {width}, which OpenCL lacks")),
            Type::Pointer(..) => {
                Err("a pointer, which has 32 or 64 bits depending on the device".into())
            }
            Type::Pipe(..) => Err("a pipe, which typed calls do not cover".into()),
            Type::Unknown | Type::Record(_) | Type::Enum(_) => match self.described.get(&ty) {
                Some(index) => Ok(Shape::Defined(*index)),
                None => Err("a type that clcheck did not understand".into()),
            },
            _ => Err(named("which typed calls do not cover")),
        }
    }

    /// The shape of a parameter's value or elements. The reason continues "its parameter `n`".
    pub(super) fn parameter(&self, ty: Type) -> Result<Option<Shape>, Reason> {
        match ty {
            Type::Pointer(to, qualifiers) => {
                let element = match self.types.get(to) {
                    Type::Void => None,
                    Type::Record(id) if !self.types.record(id).is_complete => None,
                    to => Some(self.shape(to).map_err(|reason| format!("points to {reason}"))?),
                };
                match qualifiers.space {
                    Space::Global | Space::Constant | Space::Local => Ok(element),
                    _ => Err("points to memory that the host cannot pass".into()),
                }
            }
            Type::Image(..) | Type::SAMPLER => Ok(None),
            _ => self.shape(ty).map(Some).map_err(|reason| format!("is {reason}")),
        }
    }
}

/// A scalar as the host sees it, or why its size is not the same on every device.
pub(super) fn fixed_size(scalar: Scalar) -> Result<Scalar, &'static str> {
    match scalar {
        Scalar::SChar => Ok(Scalar::Char),
        Scalar::Size | Scalar::PtrDiff => Err("which has 32 or 64 bits depending on the device"),
        Scalar::Literal => Err("whose size depends on `cl_khr_fp64`"),
        Scalar::Bool | Scalar::LongLong | Scalar::ULongLong | Scalar::LongDouble => {
            Err("whose size each compiler chooses")
        }
        _ => Ok(scalar),
    }
}
