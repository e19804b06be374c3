//! Implicit conversions: of what is assigned, passed, returned or used to initialise.

use super::compatibility::{Convertible, Pointees, convertible, drops_qualifier};
use super::{GENERIC, Semantics};
use crate::builtins::Syntax;
use crate::diagnostic::{Cause, Cure};
use crate::tree::{Constant, ExpressionId, ExpressionKind, Mention, TokenId};
use crate::types::{Opaque, Scalar, Space, Type};

/// What a value is converted for.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    /// An assignment, with its token: `=`, `return` or a declared name.
    Store(TokenId),
    /// The index of an argument, and the function's name.
    Argument(usize, TokenId),
}

fn describe(space: Space) -> String {
    match space.spelling() {
        "" => "an unqualified".into(),
        keyword => format!("a `{keyword}`"),
    }
}

impl Semantics<'_> {
    /// An expression as an operand: an array stands for a pointer, an enumeration for its integer.
    #[inline(always)]
    pub(super) fn read(&mut self, value: ExpressionId) -> ExpressionId {
        if matches!(self.type_of(value), Type::Array(_) | Type::Enum(_)) {
            self.read_as_other_type(value)
        } else {
            value
        }
    }

    fn read_as_other_type(&mut self, value: ExpressionId) -> ExpressionId {
        let node = *self.node(value);
        let types = &mut self.tree.types;
        let ty = match node.ty {
            Type::Array(id) => types.pointer_to(types.array(id).element, node.qualifiers),
            other => types.as_number(other),
        };
        self.converted(value, ty)
    }

    /// Adds the node of a conversion that is known to be allowed.
    pub(super) fn converted(&mut self, value: ExpressionId, to: Type) -> ExpressionId {
        let node = self.node(value);
        let (first, at, constant) = (node.first, node.at, node.constant);
        if let (Type::Number(a, m), Type::Number(b, n)) = (node.ty, to)
            && a as u8 == b as u8
            && m == n
        {
            return value;
        }
        let constant = self.convert_constant(constant, to);
        self.add_value(ExpressionKind::Convert(value), to, constant, first, at)
    }

    /// Whether a value is a null pointer constant: `0`, or that cast to `void *`.
    pub(super) fn is_null(&self, value: ExpressionId) -> bool {
        let node = self.node(value);
        matches!(node.constant, Constant::Integer(0) | Constant::Unknown)
            && (node.ty.is_integer() || matches!(node.ty, Type::Pointer(..)))
    }

    /// Converts a value as an assignment does.
    pub(super) fn convert(&mut self, value: ExpressionId, to: Type, why: Purpose) -> ExpressionId {
        let value = self.read(value);
        let from = self.type_of(value);
        let is_allowed = match (from, to) {
            (Type::Number(_, 1), Type::Number(..) | Type::Enum(_)) => true,
            (Type::Number(..), Type::Number(..)) => from == to,
            (Type::Unknown, _) | (_, Type::Unknown) => return value,
            (_, Type::Pointer(..) | Type::Block(_)) if self.is_null(value) => true,
            (Type::Pointer(..), Type::Pointer(..)) => {
                self.convert_pointer(self.node(value).first, from, to);
                true
            }
            (Type::Pointer(..), Type::Number(Scalar::Bool, 1)) => true,
            (Type::Number(_, 1), Type::Atomic(_)) => true,
            (Type::Atomic(_), Type::Number(..) | Type::Atomic(_)) => {
                self.report(Cause::AtomicRead, self.node(value).first, &[]);
                true
            }
            (Type::Number(scalar, 1), Type::Opaque(Opaque::Sampler)) => scalar.is_integer(),
            (Type::Number(..), Type::Opaque(Opaque::Event | Opaque::Queue)) => self.is_null(value),
            // All but the two `mce` types can start from zero.
            (Type::Number(..), Type::Opaque(Opaque::Motion(2..))) => self.is_null(value),
            (Type::Void, _) => false,
            _ => self.is_compatible(from, to),
        };
        if !is_allowed {
            return self.mismatch(value, to, why);
        }
        if !matches!(to, Type::Number(..)) && from == to {
            value
        } else {
            self.converted(value, to)
        }
    }

    fn mismatch(&mut self, value: ExpressionId, to: Type, why: Purpose) -> ExpressionId {
        let from = self.type_of(value);
        let (at, context) = match why {
            Purpose::Store(at) => (at, String::new()),
            Purpose::Argument(index, name) => (
                self.node(value).first,
                format!(", which `{}` takes as argument {}", self.tokens.text(name), index + 1),
            ),
        };
        let help = self.conversion_help(from, to);
        let cure = matches!((from, to), (Type::Number(_, m), Type::Number(_, n)) if m == n)
            .then(|| Cure::Convert(format!("convert_{}", self.spell(to)), self.node(value).first));
        self.report(Cause::Mismatch, at, &[&from, &to, &context]).help(help).cure(cure);
        self.error(at, &[value])
    }

    /// Advice on converting one type to another, where there is a usual way.
    pub(super) fn conversion_help(&mut self, from: Type, to: Type) -> Option<String> {
        let target = self.spell(to);
        Some(match (from, to) {
            (Type::Number(_, m), Type::Number(_, n)) if m == n => {
                format!(
                    "vectors never convert by themselves or by a cast; use `convert_{target}(…)`"
                )
            }
            (Type::Number(..), Type::Number(_, 1)) => "choose a component, such as `.x`".into(),
            (Type::Number(_, m), Type::Number(_, n)) if m > n => {
                format!("choose {n} components with a swizzle")
            }
            (Type::Number(..), Type::Number(..)) => {
                format!("give the other components in a vector literal, `({target})(…)`")
            }
            (Type::Pointer(inner, _), _) if self.is_compatible(self.tree.types.get(inner), to) => {
                "read what it points to, with `*` or `[…]`".into()
            }
            (_, Type::Pointer(inner, _))
                if self.is_compatible(from, self.tree.types.get(inner)) =>
            {
                "take its address with `&`".into()
            }
            (Type::Image(a, _), Type::Image(b, access)) if a == b => {
                format!("declare the image `{}`", access.spelling())
            }
            _ => return None,
        })
    }

    fn convert_pointer(&mut self, at: TokenId, from: Type, to: Type) {
        let (Type::Pointer(a, given), Type::Pointer(b, wanted)) = (from, to) else { return };
        if !self.enter_space(at, given.space, wanted.space) {
            return;
        }
        let (a, b) = (self.tree.types.get(a), self.tree.types.get(b));
        let cause = match self.compare_pointees(a, b) {
            Pointees::InnerSpaces => Cause::InnerSpacesDiffer,
            Pointees::Different => Cause::PointerTypes,
            _ if drops_qualifier(given, wanted) => Cause::DroppedQualifier,
            _ => return,
        };
        self.report(cause, at, &[&from, &to]);
    }

    /// Checks that a pointer into one space may become one into another.
    fn enter_space(&mut self, at: TokenId, from: Space, to: Space) -> bool {
        match convertible(from, to) {
            Convertible::Yes => {}
            Convertible::IfGeneric => self.mention(at, Mention::Syntax(Syntax::GenericConversion)),
            Convertible::IfPrivate if self.dialect.is_modern => {
                self.report_with(GENERIC, Cause::PrivatePointer, at, &[]);
            }
            Convertible::IfPrivate => {}
            Convertible::No => {
                self.report(Cause::SpacesDiffer, at, &[&describe(from), &describe(to)]);
                return false;
            }
        }
        true
    }

    /// The address space that includes both spaces, as a cast, a comparison or `?:` needs.
    pub(super) fn overlap(&mut self, at: TokenId, a: Space, b: Space) -> Space {
        let (inner, outer) = match convertible(a, b) {
            Convertible::Yes | Convertible::IfGeneric => (a, b),
            _ if convertible(b, a) == Convertible::No => (a, b),
            _ => (b, a),
        };
        if self.enter_space(at, inner, outer) && inner != Space::Unknown {
            outer
        } else {
            Space::Unknown
        }
    }

    /// The condition of a statement.
    pub(crate) fn condition(&mut self, value: ExpressionId) -> ExpressionId {
        let value = self.read(value);
        let ty = self.type_of(value);
        if !ty.is_testable() && !matches!(ty, Type::Unknown | Type::Atomic(_)) {
            let help = matches!(ty, Type::Number(..))
                .then(|| "reduce a comparison of vectors with `any` or `all`".into());
            self.report(Cause::Untestable, self.node(value).first, &[&ty]).help(help);
        }
        value
    }
}
