//! The types that declarators derive, and the declarations of parameters and typedefs.

use super::{Attributes, Binding, Semantics, Specifiers, StorageClass};
use crate::builtins::Syntax;
use crate::diagnostic::Cause;
use crate::tree::{Constant, ExpressionId, Mention, Storage, TokenId, Variable, VariableId};
use crate::types::{Length, Prototype, Qualified, Qualifiers, Space, Type};

/// No address space is this large.
const MOST_ARRAY_BYTES: u64 = 1 << 61;

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Context {
    /// At program scope, or among statements.
    Declaration,
    Parameter,
    Member,
    /// In a cast, `sizeof` or the like.
    TypeName,
}

pub(crate) enum Derivation {
    /// With the pointer's own qualifiers.
    Pointer(Qualifiers),
    Block,
    Array(Option<ExpressionId>),
    Function {
        parameters: Vec<VariableId>,
        is_variadic: bool,
    },
}

pub(crate) struct Declarator {
    pub(crate) name: Option<TokenId>,
    /// From the name outwards, each with its first token. They apply in the opposite order.
    pub(crate) derivations: Vec<(TokenId, Derivation)>,
    /// The declarator's attributes together with the specifiers'.
    pub(crate) attributes: Attributes,
}

impl Declarator {
    /// The parameters, if it declares a function.
    pub(crate) fn parameters(&self) -> Option<&[VariableId]> {
        match self.derivations.first()? {
            (_, Derivation::Function { parameters, .. }) => Some(parameters),
            _ => None,
        }
    }
}

impl Semantics<'_> {
    pub(crate) fn declared_type(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) -> Qualified {
        let mut ty = specifiers.base;
        let name = declarator.name.unwrap_or(specifiers.type_at);
        if declarator.attributes.is_bad_vector_of(ty.ty) {
            ty.ty = self.bad_type(Cause::VectorElement, name, &[&ty.ty]);
        }
        ty.ty = declarator.attributes.retype(ty.ty);
        if let Some((_, space)) = declarator.attributes.space {
            ty.qualifiers.space = space;
        }
        let mut index = declarator.derivations.len();
        while index > 0 {
            index -= 1;
            let (at, derivation) = &declarator.derivations[index];
            ty = match derivation {
                Derivation::Pointer(own) => {
                    Qualified { ty: self.pointer_type(name, ty), qualifiers: *own, align: 0 }
                }
                Derivation::Array(length) => {
                    Qualified { ty: self.array_type(*at, ty, *length), align: 0, ..ty }
                }
                Derivation::Function { parameters, is_variadic } => {
                    let result = self.result_type(specifiers, name, ty);
                    let is_printf = declarator.name.is_some_and(|name| {
                        self.tokens.text(name) == "printf"
                            || self.tokens.text(name).starts_with("__")
                    });
                    if *is_variadic && !is_printf {
                        self.report(Cause::Variadic, name, &[]);
                    }
                    let parameters =
                        parameters.iter().map(|id| self.tree.variable(*id).ty.ty).collect();
                    let prototype = Prototype { result, parameters, is_variadic: *is_variadic };
                    Qualified::plain(Type::Function(self.tree.types.add_prototype(prototype)))
                }
                Derivation::Block => {
                    self.mention(*at, Mention::Syntax(Syntax::Block));
                    Qualified::plain(match ty.ty {
                        Type::Function(prototype) => Type::Block(prototype),
                        Type::Unknown => Type::Unknown,
                        other => self.bad_type(Cause::Operand, *at, &[at, &other]),
                    })
                }
            };
        }
        ty
    }

    fn bad_type(&mut self, cause: Cause, at: TokenId, about: &[&dyn super::Subject]) -> Type {
        self.report(cause, at, about);
        Type::Unknown
    }

    /// Reports an address space on something that cannot have one.
    pub(super) fn report_space(&mut self, at: TokenId, what: &str, space: Space) {
        self.report(Cause::QualifiedValue, at, &[&what, &space.spelling()]);
    }

    fn pointer_type(&mut self, name: TokenId, to: Qualified) -> Type {
        match to.ty {
            Type::Function(_) => self.bad_type(Cause::FunctionPointer, name, &[]),
            ty if ty.is_handle() => self.bad_type(Cause::PointerTo, name, &[&ty]),
            ty => self.tree.types.pointer_to(ty, to.qualifiers),
        }
    }

    fn array_type(
        &mut self,
        at: TokenId,
        element: Qualified,
        length: Option<ExpressionId>,
    ) -> Type {
        let length = length.map_or(Length::Open, |length| self.array_length(length));
        match element.ty {
            ty if ty.is_handle() || matches!(ty, Type::Function(_)) => {
                self.bad_type(Cause::ArrayOf, at, &[&ty])
            }
            ty if !self.tree.types.is_complete(ty) => {
                self.bad_type(Cause::Incomplete, at, &[&ty, &"an array cannot hold it"])
            }
            ty => {
                let array = self.tree.types.array_of(ty, length, element.align);
                let layout = self.tree.types.layout(array);
                if layout.is_some_and(|layout| layout.size > MOST_ARRAY_BYTES) {
                    return self.bad_type(Cause::ArrayTooLarge, at, &[]);
                }
                array
            }
        }
    }

    fn array_length(&mut self, length: ExpressionId) -> Length {
        let node = *self.node(length);
        match (node.ty, node.constant) {
            (Type::Unknown, _) => {}
            (ty, _) if !ty.is_integer() => {
                self.report(Cause::NotInteger, node.first, &[&"the length of an array", &ty]);
            }
            (_, Constant::Integer(count @ 0..)) => return Length::Known(count as u64),
            (_, Constant::Integer(_)) => {
                self.report(Cause::NegativeLength, node.first, &[]);
            }
            (_, Constant::No) => {
                self.report(Cause::VariableLength, node.first, &[]);
            }
            _ => {}
        }
        Length::Unknown
    }

    fn result_type(&mut self, specifiers: &Specifiers, name: TokenId, result: Qualified) -> Type {
        if !matches!(result.qualifiers.space, Space::Unqualified | Space::Unknown) {
            self.report_space(name, "a function's result", result.qualifiers.space);
        }
        if result.ty.is_handle() || matches!(result.ty, Type::Array(_) | Type::Function(_)) {
            return self.bad_type(Cause::ResultType, name, &[&result.ty]);
        }
        self.mention(specifiers.type_at, Mention::Value(result.ty));
        result.ty
    }

    /// Reports the specifiers that only functions, or only whole declarations, can have.
    pub(crate) fn check_specifiers(&mut self, specifiers: &Specifiers, context: Context) {
        if let Some(at) = specifiers.inline_at.or(specifiers.kernel_at) {
            self.report(Cause::MisplacedSpecifier, at, &[&at, &"on anything but a function"]);
        }
        let place = match context {
            _ if specifiers.storage == StorageClass::None => return,
            Context::Declaration => return,
            Context::Parameter => "on a parameter",
            Context::Member => "on a member",
            Context::TypeName => "in the name of a type",
        };
        let at = specifiers.storage_at;
        self.report(Cause::MisplacedSpecifier, at, &[&at, &place]);
    }

    /// Declares a parameter. `None` for the `void` that stands for no parameters.
    pub(crate) fn parameter(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        is_alone: bool,
    ) -> Option<VariableId> {
        self.check_specifiers(specifiers, Context::Parameter);
        if let Some(at) = declarator.attributes.too_new {
            self.report(Cause::MisplacedAttribute, at, &[&at, &"OpenCL C 2.0 and later"]);
        }
        let mut ty = self.declared_type(specifiers, declarator);
        let at = declarator.name.unwrap_or(specifiers.type_at);
        match ty.ty {
            Type::Void if is_alone && declarator.name.is_none() => return None,
            Type::Void if declarator.name.is_none() => {
                ty.ty = self.bad_type(Cause::VoidParameter, at, &[])
            }
            Type::Void | Type::Block(_) => {
                ty.ty = self.bad_type(Cause::ParameterType, at, &[&ty.ty])
            }
            Type::Function(_) => ty.ty = self.bad_type(Cause::FunctionPointer, at, &[]),
            Type::Array(id) => {
                // Unlike a plain pointer, an array parameter is private even where pointers are generic.
                if ty.qualifiers.space == Space::Unqualified {
                    ty.qualifiers.space = Space::Private;
                }
                let element = self.tree.types.array(id).element;
                ty = Qualified::plain(self.tree.types.pointer_to(element, ty.qualifiers));
            }
            _ => {}
        }
        let space = std::mem::replace(&mut ty.qualifiers.space, Space::Private);
        if !matches!(space, Space::Unqualified | Space::Private | Space::Unknown) {
            self.report_space(at, "a parameter", space);
            // Most likely its `*` is missing.
            ty.ty = Type::Unknown;
        }
        let id = self.add_variable(Variable {
            at,
            has_name: declarator.name.is_some(),
            type_at: specifiers.type_at,
            ty,
            storage: Storage::Parameter,
            initializer: None,
            value: Constant::No,
            block_depth: 0,
        });
        if let Some(name) = declarator.name {
            self.declare_new(name, Binding::Variable(id));
        }
        Some(id)
    }

    pub(crate) fn typedef(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        name: TokenId,
        mut ty: Qualified,
    ) {
        self.check_specifiers(specifiers, Context::Declaration);
        // A typedef can lower an alignment too.
        if declarator.attributes.align > 0 {
            ty.align = declarator.attributes.align;
        }
        let symbol = self.tokens.sym(name);
        if let Type::Record(id) = ty.ty {
            self.tree.types.record_mut(id).alias.get_or_insert(symbol);
        }
        match self.scopes.own(symbol).map(|earlier| earlier.meaning) {
            Some(Binding::Typedef(earlier)) if self.is_compatible(earlier.ty, ty.ty) => {}
            _ => self.declare_new(name, Binding::Typedef(ty)),
        }
    }

    /// The type of an expression, as `__typeof__` gives it.
    pub(crate) fn qualified_type_of(&self, value: ExpressionId) -> Qualified {
        let node = self.node(value);
        let mut qualifiers = node.qualifiers;
        if qualifiers.space == Space::Private {
            qualifiers.space = Space::Unqualified;
        }
        Qualified { ty: node.ty, qualifiers, align: 0 }
    }
}
