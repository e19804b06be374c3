//! Functions, kernels and blocks.

use super::statement::BodyState;
use super::{Binding, Declarator, Semantics, Specifiers, StorageClass};
use crate::builtins::Syntax;
use crate::diagnostic::Cause;
use crate::tree::{
    Constant, ExpressionId, ExpressionKind, Function, FunctionId, Mention, StatementId, TokenId,
    VariableId,
};
use crate::types::{Prototype, PrototypeId, Type};

impl Semantics<'_> {
    /// Declares a function, or declares it again.
    pub(crate) fn function(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        name: TokenId,
        prototype: PrototypeId,
    ) -> FunctionId {
        let (attributes, symbol) = (&declarator.attributes, self.tokens.sym(name));
        let is_static = specifiers.storage == StorageClass::Static;
        let latest = self.scopes.functions[symbol as usize];
        // Inlining every call makes a copy needless, except of a kernel, which the host calls.
        let needs_copy = !attributes.is_always_inline || specifiers.kernel_at.is_some();
        let is_plain_inline = specifiers.storage == StorageClass::None
            && !specifiers.has_unknown_word
            && !attributes.is_gnu_inline
            && needs_copy;
        let plain_inline = specifiers.inline_at.filter(|_| is_plain_inline);

        let mut is_conflicting = false;
        let mut is_overloadable = attributes.is_overloadable;
        let mut earlier = self.same_function(name, latest, prototype, is_overloadable);
        let has_unknown_word = specifiers.has_unknown_word || attributes.has_unknown_word;
        if let Some(id) = earlier.filter(|_| has_unknown_word) {
            // The word may be a compiler's macro for `overloadable`.
            let before = Type::Function(self.tree.function(id).prototype);
            if !self.is_compatible(before, Type::Function(prototype)) {
                is_overloadable = true;
                earlier = self.same_function(name, latest, prototype, is_overloadable);
            }
        }
        if let Some(id) = earlier {
            let (function, own) = (self.tree.function(id), Type::Function(prototype));
            let (at, before, was_static) =
                (function.at, Type::Function(function.prototype), function.is_static);
            if !self.is_compatible(before, own) {
                self.report(Cause::ConflictingTypes, name, &[&name, &own, &before])
                    .related(at, "declared here");
                (earlier, is_conflicting) = (None, true);
            } else if is_static && !was_static {
                self.report(Cause::ConflictingLinkage, name, &[&name]).related(at, "declared here");
            }
        }
        let id = earlier.unwrap_or(FunctionId(self.tree.functions.len() as u32));
        if earlier.is_none() {
            self.tree.functions.push(Function {
                at: name,
                prototype,
                parameters: Vec::new(),
                body: None,
                expressions: 0..0,
                overloads: latest.filter(|_| !is_conflicting),
                is_overloadable,
                is_static: is_static || specifiers.has_unknown_word,
                is_kernel: false,
                may_be_kernel: false,
                plain_inline,
                extern_inline: None,
                work_group: None,
                sub_group: None,
            });
            self.scopes.functions[symbol as usize] = Some(id);
        }
        let binding = Binding::Function(self.scopes.functions[symbol as usize].unwrap_or(id));
        match self.scopes.own(symbol).map(|own| own.meaning) {
            _ if is_conflicting => self.scopes.bind(symbol, Binding::Opaque, name),
            Some(Binding::Function(_)) => self.scopes.bind(symbol, binding, name),
            None if is_overloadable => self.scopes.bind(symbol, binding, name),
            _ => self.declare_new(name, binding),
        }

        let function = self.tree.function_mut(id);
        function.is_kernel |= specifiers.kernel_at.is_some();
        function.may_be_kernel |= function.is_kernel || specifiers.has_unknown_word;
        function.work_group = attributes.work_group.or(function.work_group);
        function.sub_group = attributes.sub_group.or(function.sub_group);
        function.plain_inline = function.plain_inline.and(plain_inline);
        if let Some(at) = specifiers.inline_at {
            function.extern_inline = (specifiers.storage == StorageClass::Extern).then_some(at);
        }
        let (is_kernel, may_be_kernel) = (function.is_kernel, function.may_be_kernel);
        self.check_placement(attributes, may_be_kernel, false);
        if self.tokens.text(name) == "main" {
            self.report(Cause::Main, name, &[]);
        }
        if is_static && self.scopes.depth() > 0 {
            self.report(
                Cause::MisplacedSpecifier,
                specifiers.storage_at,
                &[&"static", &"on a function that is declared in another"],
            );
        }
        if is_kernel {
            self.check_kernel(specifiers, declarator, name, prototype);
        }
        id
    }

    /// The earlier declaration that this declaration repeats, unless it is a new overload.
    fn same_function(
        &mut self,
        name: TokenId,
        latest: Option<FunctionId>,
        prototype: PrototypeId,
        is_overloadable: bool,
    ) -> Option<FunctionId> {
        let functions = self.overloads(latest);
        let count = self.tree.types.prototype(prototype).parameters.len();
        if !self.spend(name, 2 * functions.len() * (count + 1)) {
            return None;
        }
        let is_unknown = self
            .tree
            .types
            .prototype(prototype)
            .parameters
            .iter()
            .any(|ty| self.is_partly_unknown(*ty));
        for &id in &functions {
            let function = self.tree.function(id);
            let are_plain = !is_overloadable && !function.is_overloadable;
            if are_plain || (!is_unknown && self.has_same_parameters(function.prototype, prototype))
            {
                return Some(id);
            }
        }
        None
    }

    fn check_kernel(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        name: TokenId,
        prototype: PrototypeId,
    ) {
        let result = self.tree.types.prototype(prototype).result;
        if !matches!(result, Type::Void | Type::Unknown) {
            self.report(Cause::KernelResult, name, &[&result]);
        }
        if specifiers.storage == StorageClass::Static {
            self.report(Cause::StaticKernel, name, &[]);
        }
        for &id in declarator.parameters().unwrap_or_default() {
            let parameter = self.tree.variable(id);
            let (ty, at, type_at) = (parameter.ty.ty, parameter.at, parameter.type_at);
            let mut inner = ty;
            while let Type::Pointer(to, qualifiers) = inner {
                if !qualifiers.space.is_shared() && (inner == ty || self.dialect.is_modern) {
                    self.report(Cause::KernelPointer, at, &[]);
                    break;
                }
                inner = self.tree.types.get(to);
                if !self.spend(at, 1) {
                    break;
                }
            }
            let holds_pointer = match ty {
                Type::Pointer(to, _) => matches!(self.tree.types.get(to), Type::Pointer(..)),
                _ => self.tree.types.holds_pointer(ty),
            };
            if let Some(part) = self.tree.types.unsized_part(ty) {
                self.report(Cause::KernelArgument, type_at, &[&part]);
            } else if matches!(ty, Type::Record(id) if self.tree.types.record(id).holds_private_pointer)
            {
                self.report(Cause::KernelMember, at, &[]);
            } else if holds_pointer {
                self.mention(at, Mention::Syntax(Syntax::PointerToPointerArgument));
            }
        }
    }

    /// Reports the kernels that a compiler need not emit. Only the last declaration settles that.
    pub(crate) fn check_inline_kernels(&mut self) {
        for index in 0..self.tree.functions.len() {
            let function = &self.tree.functions[index];
            let (cause, at) = match (function.plain_inline, function.extern_inline) {
                _ if !function.is_kernel || function.body.is_none() => continue,
                (Some(at), _) => (Cause::InlineKernel, at),
                (_, Some(at)) => (Cause::ExternInlineKernel, at),
                _ => continue,
            };
            let name = function.at;
            self.report(cause, at, &[&name]);
        }
    }

    /// Starts a function's body. Pass the result to [`Self::end_function`].
    pub(crate) fn begin_function(
        &mut self,
        mut id: FunctionId,
        name: TokenId,
        parameters: &[VariableId],
    ) -> FunctionId {
        let function = self.tree.function(id);
        if function.body.is_some() {
            let (earlier, second) = (function.at, function.clone());
            self.report_redefinition(name, earlier);
            id = FunctionId(self.tree.functions.len() as u32);
            self.tree.functions.push(second);
        }
        let start = self.tree.expressions.len() as u32;
        let function = self.tree.function_mut(id);
        (function.at, function.parameters, function.expressions) =
            (name, parameters.to_vec(), start..start);
        let (may_be_kernel, prototype) = (function.may_be_kernel, function.prototype);
        let mut result = self.tree.types.prototype(prototype).result;
        if result != Type::Void && !self.tree.types.is_complete(result) {
            self.report(Cause::Incomplete, name, &[&result, &"it cannot be returned"]);
            result = Type::Unknown;
        }
        self.body = BodyState::new(Some(result), may_be_kernel, 0);
        self.enter_parameters(parameters);
        id
    }

    fn enter_parameters(&mut self, parameters: &[VariableId]) {
        self.scopes.enter();
        for &id in parameters {
            let parameter = self.tree.variable_mut(id);
            parameter.block_depth = self.body.block_depth;
            let (at, ty, has_name) = (parameter.at, parameter.ty.ty, parameter.has_name);
            if !self.tree.types.is_complete(ty) {
                self.report(Cause::Incomplete, at, &[&ty, &"a parameter cannot have that type"]);
                self.tree.variable_mut(id).ty.ty = Type::Unknown;
            }
            let name = self.tokens.sym(at);
            match self.scopes.own(name) {
                _ if !has_name => {
                    self.report(Cause::UnnamedParameter, at, &[]);
                }
                Some(_) => self.scopes.bind(name, Binding::Opaque, at),
                None => self.scopes.bind(name, Binding::Variable(id), at),
            }
        }
    }

    pub(crate) fn end_function(&mut self, id: FunctionId, body: StatementId) {
        self.end_body(BodyState::default());
        let end = self.tree.expressions.len() as u32;
        let function = self.tree.function_mut(id);
        (function.body, function.expressions.end) = (Some(body), end);
    }

    /// Starts the body of a function whose heading could not be read.
    pub(crate) fn begin_headless_function(&mut self) {
        self.body = BodyState::new(Some(Type::Unknown), true, 0);
        self.scopes.enter();
    }

    /// Starts a block literal. Pass the result to [`Self::end_block`].
    pub(crate) fn begin_block(
        &mut self,
        at: TokenId,
        result: Option<Type>,
        parameters: &[VariableId],
    ) -> BodyState {
        self.mention(at, Mention::Syntax(Syntax::Block));
        let inner = BodyState::new(result, false, self.body.block_depth.saturating_add(1));
        let outer = std::mem::replace(&mut self.body, inner);
        self.enter_parameters(parameters);
        outer
    }

    pub(crate) fn end_block(
        &mut self,
        at: TokenId,
        outer: BodyState,
        parameters: &[VariableId],
        body: StatementId,
    ) -> ExpressionId {
        let result = self.end_body(outer).unwrap_or(Type::Void);
        let parameters = parameters.iter().map(|id| self.tree.variable(*id).ty.ty).collect();
        let prototype =
            self.tree.types.add_prototype(Prototype { result, parameters, is_variadic: false });
        self.add_value(ExpressionKind::Block(body), Type::Block(prototype), Constant::No, at, at)
    }
}
