//! What is known about an expression.

use crate::types::{Scalar, Space, Type};

#[derive(Clone, Copy)]
pub(super) enum Constant {
    /// It may be constant, but its value is not known.
    Unknown,
    /// It certainly varies at run time.
    Varying,
    Integer(i64),
    Real(f64),
}

impl Constant {
    /// The result of an operation that could not be evaluated.
    pub(super) fn unevaluated(self, other: Self) -> Self {
        if matches!(self, Self::Varying) || matches!(other, Self::Varying) {
            Self::Varying
        } else {
            Self::Unknown
        }
    }

    pub(super) fn truth(self) -> Option<bool> {
        self.real().map(|value| value != 0.0)
    }

    pub(super) fn real(self) -> Option<f64> {
        match self {
            Self::Integer(value) => Some(value as f64),
            Self::Real(value) => Some(value),
            _ => None,
        }
    }

    /// As a size or a count.
    pub(super) fn count(self) -> Option<u64> {
        match self {
            Self::Integer(value) => value.try_into().ok(),
            _ => None,
        }
    }

    pub(super) fn convert(self, to: Type) -> Self {
        match (self, to) {
            (Self::Unknown | Self::Varying, _) => self,
            (Self::Integer(0), Type::Pointer(..)) => self,
            (Self::Real(value), Type::Number(Scalar::Bool, 1)) => {
                Self::Integer(i64::from(value != 0.0))
            }
            (Self::Integer(value), Type::Number(to, 1)) if to.is_integer() => {
                Self::Integer(to.wrap(value))
            }
            (Self::Real(value), Type::Number(to, 1)) if to.is_integer() => {
                Self::Integer(to.wrap(value as i64))
            }
            (_, Type::Number(Scalar::Float, 1)) => {
                self.real().map_or(self, |value| Self::Real(f64::from(value as f32)))
            }
            (_, Type::Number(_, 1)) => self.real().map_or(self, Self::Real),
            _ => Self::Unknown,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Value {
    pub(super) ty: Type,
    /// Where it lives, if it is an object.
    pub(super) space: Space,
    pub(super) constant: Constant,
    /// The token to point at: its first, or the literal that made it a `double`.
    pub(super) at: usize,
}

impl Value {
    pub(super) fn of(ty: Type, constant: Constant, at: usize) -> Self {
        Self { ty, space: Space::Private, constant, at }
    }

    pub(super) fn unknown(at: usize) -> Self {
        Self { ty: Type::Unknown, space: Space::Unknown, constant: Constant::Unknown, at }
    }

    /// The space that it points into, if it is a pointer or an array and not null.
    pub(super) fn pointed_space(&self) -> Option<Space> {
        match (self.ty, self.constant) {
            (Type::Pointer(..), Constant::Integer(0)) => None,
            (Type::Pointer(_, space), _) => Some(space),
            (Type::Array(_), _) => Some(self.space),
            _ => None,
        }
    }
}
