//! Variables: their address spaces and their initializers.

use super::{Binding, Context, Declarator, Initializer, Semantics, Specifiers, StorageClass};
use crate::builtins::Syntax;
use crate::diagnostic::Cause;
use crate::tree::{Constant, ExpressionId, Mention, Storage, TokenId, Variable, VariableId};
use crate::types::{Opaque, Qualified, Scalar, Space, Type};

impl Semantics<'_> {
    pub(super) fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.tree.variables.push(variable);
        VariableId(self.tree.variables.len() as u32 - 1)
    }

    /// Declares a variable, which is in scope in its own initializer.
    pub(crate) fn variable(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        name: TokenId,
        mut ty: Qualified,
    ) -> VariableId {
        self.check_specifiers(specifiers, Context::Declaration);
        self.check_placement(&declarator.attributes, false, false);
        let storage = match specifiers.storage {
            StorageClass::Extern => Storage::External,
            StorageClass::None if self.scopes.depth() > 0 => Storage::Automatic,
            _ => Storage::Lasting,
        };
        if !matches!(ty.ty, Type::Number(..) | Type::Pointer(..))
            && !self.check_variable_type(name, ty, storage)
        {
            (ty.ty, ty.qualifiers.space) = (Type::Unknown, Space::Unknown);
        }
        ty.qualifiers.space = self.variable_space(specifiers, name, ty, storage);
        if let Some(earlier) = self.scopes.own(self.tokens.sym(name))
            && let Binding::Variable(id) = earlier.meaning
            && self.merge_variable(id, name, ty, storage)
        {
            return id;
        }
        let id = self.add_variable(Variable {
            at: name,
            has_name: true,
            type_at: specifiers.type_at,
            ty,
            storage,
            initializer: None,
            value: if matches!(ty.ty, Type::Unknown) { Constant::Unknown } else { Constant::No },
            block_depth: self.body.block_depth,
        });
        self.declare_new(name, Binding::Variable(id));
        id
    }

    /// Accepts a second declaration of one variable, where C allows that.
    fn merge_variable(
        &mut self,
        id: VariableId,
        name: TokenId,
        ty: Qualified,
        storage: Storage,
    ) -> bool {
        let earlier = self.tree.variable(id).clone();
        let are_external = storage == Storage::External && earlier.storage == Storage::External;
        if self.scopes.depth() > 0 && !are_external {
            return false;
        }
        if !self.is_compatible(earlier.ty.ty, ty.ty)
            || !self.is_same_space(earlier.ty.qualifiers.space, ty.qualifiers.space)
        {
            self.report(Cause::ConflictingTypes, name, &[&name, &ty.ty, &earlier.ty.ty])
                .related(earlier.at, "declared here");
            self.scopes.bind(self.tokens.sym(name), Binding::Opaque, name);
            return false;
        }
        let is_complete = self.tree.types.is_complete(earlier.ty.ty);
        let variable = self.tree.variable_mut(id);
        if !is_complete {
            variable.ty = ty;
        }
        if variable.storage == Storage::External {
            (variable.storage, variable.at) = (storage, name);
        }
        true
    }

    fn check_variable_type(&mut self, name: TokenId, ty: Qualified, storage: Storage) -> bool {
        let (space, is_outermost) = (ty.qualifiers.space, self.scopes.depth() == 0);
        match ty.ty {
            Type::Image(..) | Type::Pipe(..) => self.report(Cause::OnlyParameter, name, &[&ty.ty]),
            Type::Opaque(Opaque::Event | Opaque::ClkEvent | Opaque::ReserveId) if is_outermost => {
                self.report(Cause::NotAtProgramScope, name, &[&ty.ty])
            }
            Type::Opaque(Opaque::Event)
                if matches!(space, Space::Global | Space::Local | Space::Constant) =>
            {
                self.report(Cause::NotPrivate, name, &[&ty.ty, &space.spelling()])
            }
            Type::SAMPLER if matches!(space, Space::Global | Space::Local) => {
                self.report(Cause::NotPrivate, name, &[&ty.ty, &space.spelling()])
            }
            Type::SAMPLER
                if is_outermost && !ty.qualifiers.is_read_only() && space != Space::Unknown =>
            {
                self.report(Cause::VariableSampler, name, &[])
            }
            Type::Block(_) if storage == Storage::External => {
                self.report(Cause::NotPrivate, name, &[&ty.ty, &"extern"])
            }
            // An initializer may yet complete an array.
            Type::Array(_) => return true,
            _ if storage == Storage::External || self.tree.types.is_complete(ty.ty) => return true,
            Type::Record(_) if is_outermost && space != Space::Constant => return true,
            _ => {
                self.report(Cause::Incomplete, name, &[&ty.ty, &"a variable cannot have that type"])
            }
        };
        false
    }

    /// The address space of a variable. Records any capability that the space needs.
    fn variable_space(
        &mut self,
        specifiers: &Specifiers,
        name: TokenId,
        ty: Qualified,
        storage: Storage,
    ) -> Space {
        let (space, lasts) = (ty.qualifiers.space, storage != Storage::Automatic);
        if !lasts && matches!(space, Space::Unqualified | Space::Private) {
            return Space::Private;
        }
        let is_static_local = storage == Storage::Lasting && self.scopes.depth() > 0;
        let is_in_kernel_top = self.scopes.depth() == 1 && self.body.may_be_kernel;
        let cause = match space {
            Space::Unknown => return space,
            _ if lasts && (space == Space::Constant || ty.ty == Type::SAMPLER) => {
                if is_static_local {
                    self.mention(name, Mention::Syntax(Syntax::StaticLocal));
                }
                return Space::Constant;
            }
            Space::Unqualified | Space::Global if lasts => {
                if !matches!(ty.ty, Type::Block(_)) {
                    self.mention(name, Mention::Syntax(Syntax::ProgramScopeVariable));
                }
                return Space::Global;
            }
            Space::Constant | Space::Local if is_in_kernel_top && !lasts => return space,
            Space::Local => Cause::LocalScope,
            Space::Constant => Cause::ConstantScope,
            _ => Cause::VariableSpace,
        };
        self.report(cause, specifiers.space_at.unwrap_or(name), &[]);
        Space::Unknown
    }

    /// Ends the declaration of a variable at `name`. `is_extern` is true of this declaration.
    pub(crate) fn end_variable(
        &mut self,
        id: VariableId,
        name: TokenId,
        initializer: Option<&Initializer>,
        is_extern: bool,
    ) {
        let variable = self.tree.variable(id);
        let (ty, qualifiers, storage) = (variable.ty.ty, variable.ty.qualifiers, variable.storage);
        let Some(initializer) = initializer else {
            if !is_extern && variable.initializer.is_none() {
                self.check_uninitialized(name, ty, qualifiers.space);
            }
            return;
        };
        if variable.initializer.is_some() {
            let earlier = variable.at;
            self.report_redefinition(name, earlier);
            return;
        }
        match (qualifiers.space, ty) {
            (Space::Local, _) => {
                self.report(Cause::InitializedLocal, name, &[]);
            }
            _ if is_extern && self.scopes.depth() > 0 => {
                self.report(Cause::InitializedExtern, name, &[]);
            }
            (Space::Private | Space::Constant, Type::Atomic(_)) => {
                self.report(Cause::InitializedAtomic, name, &[]);
            }
            _ => {}
        }
        let (ty, value) = self.initial_value(name, ty, initializer);
        let must_be_constant =
            storage != Storage::Automatic || matches!(qualifiers.space, Space::Constant);
        if matches!(ty, Type::SAMPLER) {
            self.check_sampler_value(value);
        }
        if must_be_constant && let Some(part) = self.varying_part(value) {
            let space = if qualifiers.space == Space::Constant { "constant" } else { "global" };
            self.report(Cause::VaryingInitializer, self.node(part).first, &[&name, &space]);
        }
        let is_fixed = qualifiers.is_read_only() || matches!(qualifiers.space, Space::Unknown);
        let constant = match self.node(value).constant {
            _ if !is_fixed
                || qualifiers.is_volatile
                || !matches!(ty, Type::Number(_, 1) | Type::Enum(_) | Type::Unknown) =>
            {
                Constant::No
            }
            // Compilers fold more than C calls constant, such as the elements of a constant table.
            Constant::No if must_be_constant || self.varying_part(value).is_none() => {
                Constant::Unknown
            }
            constant => constant,
        };
        let variable = self.tree.variable_mut(id);
        (variable.ty.ty, variable.initializer, variable.value) = (ty, Some(value), constant);
        if is_extern {
            variable.storage = Storage::Lasting;
        }
    }

    fn check_uninitialized(&mut self, name: TokenId, ty: Type, space: Space) {
        let what = match (space, ty) {
            (_, Type::Block(_)) => "a block",
            (Space::Constant, _) => "a variable in `constant` memory",
            (_, Type::Array(_)) if self.scopes.depth() > 0 && !self.tree.types.is_complete(ty) => {
                "an array without a length"
            }
            _ => return,
        };
        self.report(Cause::NeedsInitializer, name, &[&what]);
    }

    fn check_sampler_value(&mut self, value: ExpressionId) {
        let given = *self.node(self.tree.unconverted(value));
        let is_wrong = match given.ty {
            Type::SAMPLER => self.scopes.depth() == 0,
            Type::Number(scalar, _) => {
                !matches!(given.constant, Constant::No)
                    && !matches!(self.settle(scalar), Scalar::Int | Scalar::UInt)
            }
            _ => false,
        };
        if is_wrong {
            self.report(Cause::SamplerValue, given.first, &[]);
        }
    }
}
