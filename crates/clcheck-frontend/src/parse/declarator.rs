//! Declarators: the pointers, arrays and parameter lists around a name.

use clcheck_text::limits::NESTING;

use super::attribute::Attributes;
use super::scope::Binding;
use super::specifiers::{Qualified, Specifiers};
use super::value::Constant;
use super::{Parsed, Parser};
use crate::lex::sym;
use crate::library::Syntax;
use crate::types::{Signature, Space, Type};

pub(super) struct Declarator {
    pub(super) name: Option<usize>,
    pub(super) qualified: Qualified,
    pub(super) attributes: Attributes,
    /// If it declares a function.
    pub(super) parameters: Vec<Parameter>,
    /// A length that is certainly not constant.
    pub(super) varying_length: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Parameter {
    pub(super) name: Option<usize>,
    pub(super) qualified: Qualified,
    pub(super) type_at: usize,
}

enum Derivation {
    /// With the pointer's own qualifiers.
    Pointer(Qualified),
    Block,
    Array(Option<u64>),
    Function(Vec<Parameter>, bool),
}

impl Parser<'_> {
    pub(super) fn type_name(&mut self) -> Parsed<Qualified> {
        let specifiers = self.specifiers()?;
        Ok(self.declarator(&specifiers)?.qualified)
    }

    /// Reads a declarator, with or without a name.
    pub(super) fn declarator(&mut self, specifiers: &Specifiers) -> Parsed<Declarator> {
        let mut declarator = Declarator {
            name: None,
            qualified: specifiers.base,
            attributes: specifiers.attributes,
            parameters: Vec::new(),
            varying_length: None,
        };
        let mut derivations = Vec::new();
        self.derivations(&mut declarator, &mut derivations)?;
        if matches!(self.next, sym::ASM | sym::ASM_ | sym::ASM__)
            && self.peek(1).sym == sym::L_PAREN
        {
            self.inline_assembly()?;
        }
        self.attributes(&mut declarator.attributes)?;
        declarator.qualified.ty = declarator.attributes.retype(declarator.qualified.ty);
        while let Some(derivation) = derivations.pop() {
            self.derive(&mut declarator, derivation, specifiers.type_at);
        }
        Ok(declarator)
    }

    fn derive(&mut self, declarator: &mut Declarator, derivation: Derivation, type_at: usize) {
        let inner = declarator.qualified;
        declarator.qualified = match (derivation, inner.ty) {
            (Derivation::Block, Type::Function(signature)) => {
                Qualified::plain(Type::Block(signature))
            }
            (Derivation::Block, _) => Qualified::plain(Type::Unknown),
            (Derivation::Pointer(own), ty) => {
                if matches!(ty, Type::Function(_)) {
                    let at = declarator.name.unwrap_or(type_at);
                    self.seen.forbidden(
                        at,
                        "pointers to functions",
                        "call the function by name, or choose with `switch`",
                    );
                }
                Qualified { ty: self.types.pointer(ty, inner.space), ..own }
            }
            (Derivation::Array(length), ty) => {
                Qualified { ty: self.types.array(ty, length), ..inner }
            }
            (Derivation::Function(parameters, is_open), result) => {
                self.note_value_type(result, type_at);
                let types = parameters.iter().map(|parameter| parameter.qualified.ty).collect();
                self.types.signatures.push(Signature { result, parameters: types, is_open });
                declarator.parameters = parameters;
                Qualified::plain(Type::Function(self.types.signatures.len() as u32 - 1))
            }
        };
    }

    /// Collects derivations from the name outwards; they apply in the opposite order.
    fn derivations(&mut self, declarator: &mut Declarator, found: &mut Vec<Derivation>) -> Parsed {
        self.attributes(&mut declarator.attributes)?;
        if matches!(self.next, sym::STAR | sym::CARET) {
            let (is_block, at) = (self.next == sym::CARET, self.bump());
            let mut own = Qualified::plain(Type::Unknown);
            while self.qualifier(&mut own) {
                self.attributes(&mut declarator.attributes)?;
            }
            if is_block {
                self.seen.syntax(Syntax::Block, at);
            }
            self.nested(|this| this.derivations(declarator, found))?;
            found.push(if is_block { Derivation::Block } else { Derivation::Pointer(own) });
            return Ok(());
        }
        if Self::is_name(self.tokens[self.at]) {
            declarator.name = Some(self.bump());
        } else if self.next == sym::L_PAREN
            && !self.starts_type(1)
            && self.peek(1).sym != sym::R_PAREN
        {
            self.bump();
            self.nested(|this| this.derivations(declarator, found))?;
            self.expect(sym::R_PAREN)?;
        }
        loop {
            let suffix = match self.next {
                sym::L_BRACKET => {
                    Derivation::Array(self.nested(|this| this.array_length(declarator))?)
                }
                sym::L_PAREN => {
                    let (parameters, is_open) = self.nested(Self::parameters)?;
                    Derivation::Function(parameters, is_open)
                }
                _ => return Ok(()),
            };
            found.push(suffix);
            if found.len() > NESTING {
                return self.too_deep();
            }
        }
    }

    fn array_length(&mut self, declarator: &mut Declarator) -> Parsed<Option<u64>> {
        self.bump();
        while self.eat(sym::STATIC) || self.qualifier(&mut Qualified::plain(Type::Unknown)) {}
        if self.eat(sym::R_BRACKET) {
            return Ok(None);
        }
        let at = self.at;
        let length = self.assignment()?.constant;
        match length {
            Constant::Varying => declarator.varying_length = Some(at),
            Constant::Integer(..0) => {
                self.seen.gap(at, "the length of this array is negative".into())
            }
            _ => {}
        }
        self.expect(sym::R_BRACKET)?;
        Ok(length.count())
    }

    /// Reads a parameter list. The flag says whether a call may have more arguments.
    pub(super) fn parameters(&mut self) -> Parsed<(Vec<Parameter>, bool)> {
        self.bump();
        let mut parameters = Vec::new();
        let mut is_open = self.next == sym::R_PAREN;
        if self.next == sym::VOID && self.peek(1).sym == sym::R_PAREN {
            self.bump();
        }
        self.scopes.enter();
        while self.next != sym::R_PAREN {
            if self.next == sym::ELLIPSIS {
                is_open = true;
                self.bump();
                break;
            }
            parameters.push(self.parameter()?);
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        self.scopes.leave();
        self.expect(sym::R_PAREN)?;
        Ok((parameters, is_open))
    }

    fn parameter(&mut self) -> Parsed<Parameter> {
        let specifiers = self.specifiers()?;
        let Declarator { name, mut qualified, .. } = self.declarator(&specifiers)?;
        if let Type::Array(index) = qualified.ty {
            // Unlike a plain pointer, an array parameter is private even where pointers are generic.
            let space = if qualified.space == Space::Unqualified {
                Space::Private
            } else {
                qualified.space
            };
            qualified = Qualified::plain(
                self.types.pointer(self.types.arrays[index as usize].element, space),
            );
        }
        self.note_value_type(qualified.ty, specifiers.type_at);
        if let Some(name) = name {
            self.declare(name, Self::parameter_binding(qualified.ty));
        }
        Ok(Parameter { name, qualified, type_at: specifiers.type_at })
    }

    pub(super) fn parameter_binding(ty: Type) -> Binding {
        Binding::Object { ty, space: Space::Private, value: Constant::Varying, constant: None }
    }
}
