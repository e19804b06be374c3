//! Whether two types are the same, and how two pointers differ.

use super::Semantics;
use crate::types::{Length, PrototypeId, Qualifiers, Space, Type};

/// C promises twelve levels of pointers and arrays. Deeper levels count as compatible.
const MOST_LEVELS: usize = 32;

/// How the pointees of two pointers differ, apart from qualifiers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pointees {
    Same,
    /// One pointee is `void`.
    Void,
    Different,
    /// The pointees are pointers into different address spaces.
    InnerSpaces,
}

/// Whether a pointer into one space can stand for a pointer into another.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Convertible {
    Yes,
    /// Only if an unqualified pointer is generic.
    IfGeneric,
    /// Only if an unqualified pointer is private.
    IfPrivate,
    No,
}

pub(super) fn convertible(from: Space, to: Space) -> Convertible {
    use Space::{Constant, Generic, Global, Local, Private, Unknown, Unqualified};
    match (from, to) {
        (Unknown, _) | (_, Unknown) => Convertible::Yes,
        _ if from as u8 == to as u8 => Convertible::Yes,
        (Constant, _) | (_, Constant) => Convertible::No,
        (_, Generic) | (Private | Generic, Unqualified) => Convertible::Yes,
        (Global | Local, Unqualified) => Convertible::IfGeneric,
        (Unqualified, Private) => Convertible::IfPrivate,
        _ => Convertible::No,
    }
}

pub(super) fn drops_qualifier(from: Qualifiers, to: Qualifiers) -> bool {
    (from.is_const && !to.is_const) || (from.is_volatile && !to.is_volatile)
}

impl Semantics<'_> {
    /// Whether two types are compatible in C's sense. An unknown type is compatible with any type.
    pub(super) fn is_compatible(&mut self, a: Type, b: Type) -> bool {
        self.agree(a, b, MOST_LEVELS)
    }

    fn agree(&mut self, a: Type, b: Type, levels: usize) -> bool {
        let types = &self.tree.types;
        match (a, b) {
            (Type::Number(x, m), Type::Number(y, n)) => {
                let may_agree = x.depends_on_target() || y.depends_on_target();
                m == n && (x as u8 == y as u8 || (may_agree && self.settle(x) == self.settle(y)))
            }
            (Type::Unknown, _) | (_, Type::Unknown) => true,
            _ if levels == 0 || a == b => true,
            (Type::Enum(_), Type::Number(..)) | (Type::Number(..), Type::Enum(_)) => {
                self.agree(types.as_number(a), types.as_number(b), levels)
            }
            (Type::Atomic(x), Type::Atomic(y)) => self.settle(x) == self.settle(y),
            (Type::Pointer(x, p), Type::Pointer(y, q)) => {
                let (x, y) = (types.get(x), types.get(y));
                (p.is_const, p.is_volatile) == (q.is_const, q.is_volatile)
                    && self.is_same_space(p.space, q.space)
                    && self.agree(x, y, levels - 1)
            }
            (Type::Array(x), Type::Array(y)) => {
                let (x, y) = (*types.array(x), *types.array(y));
                !matches!((x.length, y.length), (Length::Known(m), Length::Known(n)) if m != n)
                    && self.agree(x.element, y.element, levels - 1)
            }
            (Type::Pipe(x, p), Type::Pipe(y, q)) => {
                p == q && self.agree(types.get(x), types.get(y), levels - 1)
            }
            // Parameters multiply the work at each level, so fewer are followed.
            (Type::Function(x), Type::Function(y)) | (Type::Block(x), Type::Block(y)) => {
                let result = |id| types.prototype(id).result;
                self.agree(result(x), result(y), levels / 6)
                    && self.parameters_agree(x, y, levels / 6)
            }
            _ => false,
        }
    }

    pub(super) fn has_same_parameters(&mut self, a: PrototypeId, b: PrototypeId) -> bool {
        self.parameters_agree(a, b, MOST_LEVELS / 6)
    }

    fn parameters_agree(&mut self, a: PrototypeId, b: PrototypeId, levels: usize) -> bool {
        let count = self.tree.types.prototype(a).parameters.len();
        count == self.tree.types.prototype(b).parameters.len()
            && (0..count).all(|index| {
                let parameter = |id| self.tree.types.prototype(id).parameters[index];
                self.agree(parameter(a), parameter(b), levels)
            })
    }

    pub(super) fn is_same_space(&mut self, a: Space, b: Space) -> bool {
        match (a, b) {
            (Space::Unknown, _) | (_, Space::Unknown) => true,
            (Space::Unqualified, Space::Private | Space::Generic)
            | (Space::Private | Space::Generic, Space::Unqualified) => {
                self.settle_space(a) == self.settle_space(b)
            }
            _ => a == b,
        }
    }

    pub(super) fn compare_pointees(&mut self, mut a: Type, mut b: Type) -> Pointees {
        if self.is_compatible(a, b) {
            return Pointees::Same;
        }
        if a == Type::Void || b == Type::Void {
            return Pointees::Void;
        }
        for _ in 0..MOST_LEVELS {
            let (Type::Pointer(x, p), Type::Pointer(y, q)) = (a, b) else { break };
            if !self.is_same_space(p.space, q.space) {
                return Pointees::InnerSpaces;
            }
            (a, b) = (self.tree.types.get(x), self.tree.types.get(y));
        }
        Pointees::Different
    }
}
