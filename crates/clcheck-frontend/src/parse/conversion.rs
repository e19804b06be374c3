//! What converting between address spaces and between precisions needs.

use clcheck_program::{Code, Version};

use super::value::Value;
use super::{Parser, Trigger};
use crate::library::Syntax;
use crate::types::{Scalar, Space, Type};

pub(super) const WITH_FP64: Trigger = Trigger::With("cl_khr_fp64", Version::V1_0);
const WITH_GENERIC: Trigger = Trigger::With("__opencl_c_generic_address_space", Version::V2_0);
pub(super) const ADD_SUFFIX: &str = "write `float` constants, such as `0.5f` and `M_PI_F`";

fn describe(space: Space) -> &'static str {
    match space {
        Space::Private => "a `private`",
        Space::Global => "a `global`",
        Space::Local => "a `local`",
        Space::Constant => "a `constant`",
        Space::Generic => "a `generic`",
        Space::Unqualified | Space::Unknown => "an unqualified",
    }
}

impl Parser<'_> {
    /// An implicit conversion: an assignment, an argument, an initializer or a `return`.
    pub(super) fn convert(&mut self, value: &Value, to: Type) {
        let Type::Pointer(_, to) = to else { return };
        match (value.pointed_space(), to) {
            (Some(Space::Unqualified), Space::Private) => {
                let help = "qualify both with `private`, or make the array parameter a pointer";
                self.seen.hazard(Code::PrivatePointer, WITH_GENERIC, value.at, help, || {
                    "this pointer is generic where the device has a generic address space, and then does not convert to a private one".into()
                });
            }
            (
                Some(from @ (Space::Unqualified | Space::Generic)),
                Space::Global | Space::Local | Space::Private,
            ) => {
                self.never_converts(from, to, value.at);
            }
            (Some(from), _) => self.relate(from, to, value.at),
            (None, _) => {}
        }
    }

    pub(super) fn cast_pointer(&mut self, value: &Value, to: Type) {
        if let (Some(from), Type::Pointer(_, to)) = (value.pointed_space(), to) {
            self.relate(from, to, value.at);
        }
    }

    /// The space in which two pointers are compared or chosen between.
    pub(super) fn common_space(&mut self, left: &Value, right: &Value) -> Space {
        let (Some(a), Some(b)) = (left.pointed_space(), right.pointed_space()) else {
            return Space::Unknown;
        };
        self.relate(a, b, left.at);
        match (a, b) {
            _ if a == b => a,
            (Space::Unqualified | Space::Generic, _) => a,
            (_, Space::Unqualified | Space::Generic) => b,
            _ => Space::Unknown,
        }
    }

    /// Notes what it takes for one space to enclose the other.
    fn relate(&mut self, from: Space, to: Space, at: usize) {
        use Space::{Constant, Generic, Global, Local, Unknown, Unqualified};
        match (from, to) {
            (Unknown, _) | (_, Unknown) => {}
            _ if from == to => {}
            (Constant, _) | (_, Constant) => self.never_converts(from, to, at),
            (Global | Local, Unqualified) | (Unqualified, Global | Local) => {
                self.seen.syntax(Syntax::GenericConversion, at)
            }
            (Unqualified | Generic, _) | (_, Unqualified | Generic) => {}
            _ => self.never_converts(from, to, at),
        }
    }

    fn never_converts(&mut self, from: Space, to: Space, at: usize) {
        self.seen.hazard(
            Code::AddressSpace,
            Trigger::Always,
            at,
            "give both pointers the same address space",
            || format!("{} pointer does not convert to {} one", describe(from), describe(to)),
        );
    }

    /// Notes a `double` constant that meets a narrower operand.
    pub(super) fn note_mixed_precision(&mut self, left: &Value, right: &Value) {
        let (literal, other) = match (left.ty, right.ty) {
            (Type::Number(Scalar::Literal, _), other) => (left.at, other),
            (other, Type::Number(Scalar::Literal, _)) => (right.at, other),
            _ => return,
        };
        match other {
            Type::Number(Scalar::Float, 2..) => self.seen.hazard(Code::AmbiguousLiteral, WITH_FP64, literal, ADD_SUFFIX, || {
                "a `float` vector cannot take this operand, which is a `double` where the device has fp64".into()
            }),
            Type::Number(Scalar::Float | Scalar::Half, _) => self.note_double_literal(literal),
            _ => {}
        }
    }

    pub(super) fn note_double_literal(&mut self, at: usize) {
        self.seen.hazard(Code::DoubleLiteral, Trigger::Sometimes, at, ADD_SUFFIX, || {
            "this `double` constant makes `float` code run in double precision on some devices, and is demoted on others".into()
        });
    }
}
