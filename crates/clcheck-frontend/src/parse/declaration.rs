//! Declarations of types, variables and functions.

use clcheck_program::{Code, Version};

use super::declarator::{Declarator, Parameter};
use super::kernels::{Function, Variable};
use super::scope::Binding;
use super::specifiers::{Qualified, Specifiers, Storage};
use super::value::Constant;
use super::{Parsed, Parser, Trigger};
use crate::lex::sym;
use crate::library::{self, Builtin, Meaning, Syntax};
use crate::types::{Space, Type};

impl Parser<'_> {
    pub(super) fn external_declaration(&mut self) -> Parsed {
        match self.next {
            sym::SEMI => self.expect(sym::SEMI),
            sym::ASM | sym::ASM_ | sym::ASM__ => self.inline_assembly(),
            _ => self.declaration(),
        }
    }

    pub(super) fn declaration(&mut self) -> Parsed {
        if self.next == sym::STATIC_ASSERT {
            return self.static_assertion();
        }
        let specifiers = self.specifiers()?;
        if self.eat(sym::SEMI) {
            return Ok(());
        }
        loop {
            let declarator = self.declarator(&specifiers)?;
            let Some(name) = declarator.name else { return self.unexpected("a name") };
            if let Some(at) = declarator.varying_length {
                self.seen.forbidden(
                    at,
                    "arrays of variable length",
                    "give it a constant length, for example with `-D`",
                );
            }
            if specifiers.storage == Storage::Typedef {
                let align = declarator.attributes.align.max(declarator.qualified.align);
                self.declare(name, Binding::Typedef(Qualified { align, ..declarator.qualified }));
            } else if let Type::Function(signature) = declarator.qualified.ty {
                let function = self.declare_function(name, signature, &specifiers, &declarator)?;
                if self.next == sym::L_BRACE && self.scopes.depth() == 0 {
                    return self.function_body(function, name, &declarator.parameters);
                }
            } else {
                self.variable(name, &specifiers, &declarator)?;
            }
            if !self.eat(sym::COMMA) {
                return self.expect(sym::SEMI);
            }
        }
    }

    pub(super) fn static_assertion(&mut self) -> Parsed {
        let at = self.bump();
        self.expect(sym::L_PAREN)?;
        if self.nested(Self::conditional)?.constant.truth() == Some(false) {
            self.seen.gap(at, "this assertion does not hold".into());
        }
        if self.eat(sym::COMMA) {
            self.nested(Self::assignment)?;
        }
        self.expect(sym::R_PAREN)?;
        self.expect(sym::SEMI)
    }

    /// Binds the name at a token, noting if a compiler or a later language takes it for itself.
    pub(super) fn declare(&mut self, at: usize, binding: Binding) {
        let name = self.text(at);
        let problem = match name.as_bytes() {
            b"pipe" | b"generic" => {
                let certain = self.modern && name == "pipe";
                Some((
                    if certain { Trigger::Always } else { Trigger::Sometimes },
                    "a keyword from OpenCL C 2.0 on",
                ))
            }
            b"or" | b"and" | b"xor" | b"not" | b"compl" | b"bitor" | b"bitand" | b"or_eq"
            | b"and_eq" | b"xor_eq" | b"not_eq" => Some((
                Trigger::Sometimes,
                "an operator in C++, and some drivers refuse it as a name",
            )),
            _ if matches!(binding, Binding::Object { .. }) && self.scopes.depth() > 0 => None,
            _ => self.is_later_builtin(at).then_some((
                Trigger::Sometimes,
                "built into other versions or extensions of OpenCL C",
            )),
        };
        if let Some((trigger, what)) = problem {
            self.seen.hazard(Code::ReservedName, trigger, at, "rename it", || {
                format!("`{name}` is {what}")
            });
        }
        self.scopes.bind(self.tokens[at].sym, binding);
    }

    fn is_later_builtin(&mut self, at: usize) -> bool {
        let Some(Builtin { meaning, rules: [rule, ..] }) = self.builtin(self.tokens[at].sym) else {
            return false;
        };
        let mut needs = library::rules()[usize::from(*rule)].needs.iter().flatten();
        !matches!(meaning, Meaning::Constant { .. })
            && needs.any(|need| need.language > Version::V1_1 || need.capability.is_some())
    }

    fn variable(
        &mut self,
        name: usize,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) -> Parsed {
        let Qualified { mut ty, is_const, .. } = declarator.qualified;
        self.note_value_type(ty, specifiers.type_at);
        let space = self.variable_space(name, specifiers, declarator.qualified);
        let is_fixed = is_const || matches!(space, Space::Constant);
        let mut value = if is_fixed { Constant::Unknown } else { Constant::Varying };
        let is_data = matches!(space, Space::Constant)
            && !matches!(ty, Type::Sampler)
            && specifiers.storage != Storage::Extern;
        let constant = is_data.then_some(self.constants.len() as u32);
        if is_data {
            self.constants.push(Variable { name, ty });
        }
        self.declare(name, Binding::Object { ty, space, value, constant });
        if self.eat(sym::ASSIGN) {
            let initial;
            (ty, initial) = self.initializer(ty)?;
            if is_fixed && !matches!(ty, Type::Pointer(..)) {
                value = initial;
            }
            self.scopes.names[self.tokens[name].sym as usize] =
                Binding::Object { ty, space, value, constant };
        }
        match (constant, self.function) {
            (Some(index), _) => self.constants[index as usize].ty = ty,
            (None, Some(function)) if matches!(space, Space::Local) => {
                self.functions[function].locals.push(Variable { name, ty })
            }
            _ => {}
        }
        Ok(())
    }

    /// Where a variable lives, noting what putting it there needs.
    fn variable_space(
        &mut self,
        name: usize,
        specifiers: &Specifiers,
        qualified: Qualified,
    ) -> Space {
        let depth = self.scopes.depth();
        let lasts = depth == 0 || !matches!(specifiers.storage, Storage::Automatic);
        if !lasts && matches!(qualified.space, Space::Unqualified | Space::Private) {
            return Space::Private;
        }
        let in_kernel_top = depth == 1
            && self.function.is_some_and(|function| self.functions[function].may_be_kernel);
        let at = specifiers.space_at.unwrap_or(name);
        match (qualified.space, self.types.leaf(qualified.ty)) {
            (Space::Unknown, _) | (_, Type::Sampler | Type::Block(_)) => return qualified.space,
            (Space::Unqualified | Space::Global, _) if lasts => {
                self.seen.syntax(Syntax::ProgramScopeVariable, name);
                return Space::Global;
            }
            (Space::Constant, _) if depth > 0 && specifiers.storage == Storage::Static => {
                self.seen.syntax(Syntax::StaticLocal, name)
            }
            (Space::Constant, _) if lasts => {}
            (Space::Constant | Space::Local, _) if in_kernel_top && !lasts => {}
            (Space::Local, _) => {
                let help = "declare it at the top of the kernel, and pass a pointer to it";
                let message =
                    || "`local` memory can be declared only in the top scope of a kernel".into();
                self.seen.hazard(Code::LocalScope, Trigger::Always, at, help, message);
            }
            (Space::Constant, _) => {
                let message = || {
                    "`constant` data can be declared only at program scope or at the top of a kernel".into()
                };
                self.seen.hazard(
                    Code::LocalScope,
                    Trigger::Always,
                    at,
                    "move it to program scope",
                    message,
                );
            }
            _ => {
                let message = || "a variable cannot be in this address space here".into();
                self.seen.hazard(
                    Code::AddressSpace,
                    Trigger::Always,
                    at,
                    "remove the qualifier, or make it a pointer",
                    message,
                );
            }
        }
        qualified.space
    }

    fn declare_function(
        &mut self,
        name: usize,
        signature: u32,
        specifiers: &Specifiers,
        declarator: &Declarator,
    ) -> Parsed<usize> {
        let attributes = &declarator.attributes;
        let symbol = self.tokens[name].sym;
        let latest = match self.scopes.names[symbol as usize] {
            Binding::Function(latest) => Some(latest),
            _ => None,
        };
        if let Some(latest) = latest {
            self.spend_on_overloads(name, latest, declarator.parameters.len())?;
        }
        let declared = &self.types.signatures[signature as usize];
        if declared.is_open && !declared.parameters.is_empty() && self.text(name) != "printf" {
            self.seen.forbidden(name, "functions with `...`", "give it fixed parameters");
        }
        let earlier = match attributes.overloadable {
            true => self.overloads(latest).find(|&other| self.takes(other, &declared.parameters)),
            false => latest,
        };
        let index = earlier.unwrap_or(self.functions.len());
        if earlier.is_none() {
            self.functions.push(Function {
                name,
                overloads: latest,
                overload_count: latest
                    .map_or(0, |latest| self.functions[latest].overload_count + 1),
                is_overloaded: attributes.overloadable,
                ..Function::default()
            });
            if attributes.overloadable {
                self.scopes.bind(symbol, Binding::Function(index));
            } else {
                self.declare(name, Binding::Function(index));
            }
        }
        let function = &mut self.functions[index];
        function.signature = signature;
        function.is_kernel |= specifiers.is_kernel;
        function.may_be_kernel |= specifiers.is_kernel || specifiers.has_unknown_word;
        function.work_group = attributes.work_group.or(function.work_group);
        function.sub_group = attributes.sub_group.or(function.sub_group);
        function.inline_at = specifiers.inline_at.or(function.inline_at);
        function.is_emitted |= specifiers.inline_at.is_none()
            || specifiers.storage != Storage::Automatic
            || specifiers.has_unknown_word
            || attributes.always_inline;
        Ok(index)
    }

    fn function_body(&mut self, index: usize, name: usize, parameters: &[Parameter]) -> Parsed {
        let function = &mut self.functions[index];
        (function.name, function.is_defined) = (name, true);
        let result = self.types.signatures[function.signature as usize].result;
        if function.is_kernel {
            self.kernel_parameters(name, parameters);
        }
        self.function = Some(index);
        let outcome = self.body(parameters, result);
        self.function = None;
        outcome
    }

    /// Reads the braces of a function or a block.
    pub(super) fn body(&mut self, parameters: &[Parameter], result: Type) -> Parsed {
        self.scopes.enter();
        for parameter in parameters {
            if let Some(name) = parameter.name {
                self.scopes
                    .bind(self.tokens[name].sym, Self::parameter_binding(parameter.qualified.ty));
            }
        }
        let outer = std::mem::replace(&mut self.result, result);
        let outcome = self.statements();
        self.result = outer;
        self.scopes.leave();
        outcome
    }
}
