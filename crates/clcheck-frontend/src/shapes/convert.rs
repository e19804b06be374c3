//! From the tree's types to shapes, or to the reason why a type has none.

use std::collections::HashMap;

use super::{Dimension, Kind, Number, Shape};
use crate::lex::Symbols;
use crate::types::{Image, Length, Scalar, Space, Type, Types};

/// Typedefs can stack dimensions without end, and each is a level of recursion for the host.
const MOST_DIMENSIONS: usize = 32;

/// The end of a sentence such as "its member `n` is …".
type Reason = String;

pub(super) struct Converter<'a> {
    pub(super) types: &'a Types,
    pub(super) symbols: &'a Symbols,
    /// The structures, unions and enumerations that have been described.
    pub(super) described: HashMap<Type, Shape>,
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
            Type::Number(scalar, 1) | Type::Atomic(scalar) => {
                number(scalar).map(Shape::Scalar).map_err(named)
            }
            Type::Number(scalar, width @ (2 | 3 | 4 | 8 | 16)) => {
                Ok(Shape::Vector(number(scalar).map_err(named)?, width))
            }
            Type::Number(_, width) => Err(format!("a vector of {width}, which OpenCL lacks")),
            Type::Pointer(..) => {
                Err("a pointer, which has 32 or 64 bits depending on the device".into())
            }
            Type::Pipe(..) => Err("a pipe, which typed calls do not cover".into()),
            Type::Record(_) | Type::Enum(_) if self.described.contains_key(&ty) => {
                Ok(self.described[&ty].clone())
            }
            Type::Unknown | Type::Record(_) | Type::Enum(_) => {
                Err("a type that clcheck did not understand".into())
            }
            _ => Err(named("which typed calls do not cover")),
        }
    }

    /// What a kernel's parameter takes. The reason goes on from "its parameter `n`".
    pub(super) fn kind(&self, ty: Type) -> Result<Kind, Reason> {
        match ty {
            Type::Pointer(to, qualifiers) => {
                let element = match self.types.get(to) {
                    Type::Void => None,
                    Type::Record(id) if !self.types.record(id).is_complete => None,
                    to => Some(self.shape(to).map_err(|reason| format!("points to {reason}"))?),
                };
                match qualifiers.space {
                    Space::Global | Space::Constant => Ok(Kind::Buffer(element)),
                    Space::Local => Ok(Kind::Local(element)),
                    _ => Err("points to memory that the host cannot pass".into()),
                }
            }
            Type::Image(image, _) => Ok(Kind::Image(dimension(image))),
            Type::SAMPLER => Ok(Kind::Sampler),
            _ => self.shape(ty).map(Kind::Value).map_err(|reason| format!("is {reason}")),
        }
    }
}

pub(super) fn number(scalar: Scalar) -> Result<Number, &'static str> {
    Ok(match scalar {
        Scalar::Char | Scalar::SChar => Number::I8,
        Scalar::UChar => Number::U8,
        Scalar::Short => Number::I16,
        Scalar::UShort => Number::U16,
        Scalar::Int => Number::I32,
        Scalar::UInt => Number::U32,
        Scalar::Long => Number::I64,
        Scalar::ULong => Number::U64,
        Scalar::Half => Number::F16,
        Scalar::Float => Number::F32,
        Scalar::Double => Number::F64,
        Scalar::Size | Scalar::PtrDiff => {
            return Err("which has 32 or 64 bits depending on the device");
        }
        Scalar::Literal => return Err("whose size depends on `cl_khr_fp64`"),
        Scalar::Bool | Scalar::LongLong | Scalar::ULongLong | Scalar::LongDouble => {
            return Err("whose size each compiler chooses");
        }
    })
}

fn dimension(image: Image) -> Dimension {
    match image {
        Image::OneD => Dimension::Image1d,
        Image::OneDArray => Dimension::Image1dArray,
        Image::OneDBuffer => Dimension::Image1dBuffer,
        Image::TwoD | Image::TwoDDepth | Image::TwoDMsaa | Image::TwoDMsaaDepth => {
            Dimension::Image2d
        }
        Image::TwoDArray
        | Image::TwoDArrayDepth
        | Image::TwoDArrayMsaa
        | Image::TwoDArrayMsaaDepth => Dimension::Image2dArray,
        Image::ThreeD => Dimension::Image3d,
    }
}
