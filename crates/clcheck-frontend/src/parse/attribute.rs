//! `__attribute__((…))` and `_Alignas`.

use super::{Parsed, Parser};
use crate::lex::{Kind, sym};
use crate::library::Syntax;
use crate::types::Type;

/// The attributes that bear on needs, limits or layout.
#[derive(Clone, Copy, Default)]
pub(super) struct Attributes {
    /// The alignment in bytes; 0 for none.
    pub(super) align: u32,
    pub(super) packed: bool,
    pub(super) overloadable: bool,
    pub(super) always_inline: bool,
    pub(super) numbered_space: bool,
    /// It changes the type or its layout in a way that is not followed.
    obscure: bool,
    vector_width: u8,
    /// The token of `reqd_work_group_size`, and its sizes.
    pub(super) work_group: Option<(usize, [u32; 3])>,
    pub(super) sub_group: Option<(usize, u32)>,
}

impl Attributes {
    /// The type as the attributes change it.
    pub(super) fn retype(&self, ty: Type) -> Type {
        match ty {
            _ if self.obscure => Type::Unknown,
            Type::Number(scalar, 1) if self.vector_width > 1 => {
                Type::Number(scalar, self.vector_width)
            }
            other => other,
        }
    }
}

/// What `aligned` without a number means: the alignment of the largest built-in type.
const LARGEST_ALIGNMENT: u32 = 128;

impl Parser<'_> {
    /// Reads any attributes that are next.
    pub(super) fn attributes(&mut self, attributes: &mut Attributes) -> Parsed {
        while matches!(self.next, sym::ATTRIBUTE | sym::ATTRIBUTE_ | sym::ALIGNAS) {
            if self.next == sym::ALIGNAS {
                let at = self.bump();
                self.nested(|this| this.known_attribute("aligned", at, attributes))?;
                continue;
            }
            self.bump();
            self.expect(sym::L_PAREN)?;
            self.expect(sym::L_PAREN)?;
            while !self.eat(sym::R_PAREN) {
                if self.eat(sym::COMMA) {
                    continue;
                }
                if !matches!(self.tokens[self.at].kind, Kind::Word) {
                    return self.unexpected("an attribute");
                }
                let at = self.bump();
                self.nested(|this| {
                    this.known_attribute(this.text(at).trim_matches('_'), at, attributes)
                })?;
            }
            self.expect(sym::R_PAREN)?;
        }
        Ok(())
    }

    fn known_attribute(&mut self, name: &str, at: usize, attributes: &mut Attributes) -> Parsed {
        match name {
            "aligned" if self.next != sym::L_PAREN => attributes.align = LARGEST_ALIGNMENT,
            "aligned" => match self.numbers_of(at)? {
                Some([align]) => attributes.align = attributes.align.max(align),
                None => attributes.obscure = true,
            },
            "reqd_work_group_size" => {
                attributes.work_group = self.numbers_of(at)?.map(|sizes| (at, sizes))
            }
            "intel_reqd_sub_group_size" => {
                self.seen.syntax(Syntax::RequiredSubGroupSize, at);
                attributes.sub_group = self.numbers_of(at)?.map(|[size]| (at, size));
            }
            "ext_vector_type" => match self.numbers_of(at)? {
                Some([width @ 1..=16]) => attributes.vector_width = width as u8,
                _ => attributes.obscure = true,
            },
            "vec_type_hint" => {
                self.expect(sym::L_PAREN)?;
                self.type_name()?;
                self.expect(sym::R_PAREN)?;
            }
            "packed" => attributes.packed = true,
            "overloadable" => attributes.overloadable = true,
            "always_inline" | "gnu_inline" => attributes.always_inline = true,
            "opencl_unroll_hint" => self.seen.syntax(Syntax::UnrollHint, at),
            "address_space" => attributes.numbered_space = true,
            "mode" | "vector_size" => {
                attributes.obscure = true;
                self.seen.gap(at, format!("the attribute `{name}` changes a type in a way that clcheck does not follow"));
            }
            _ => {}
        }
        if self.next == sym::L_PAREN { self.skip_group() } else { Ok(()) }
    }

    /// The constant arguments of the attribute at `name`.
    fn numbers_of<const COUNT: usize>(&mut self, name: usize) -> Parsed<Option<[u32; COUNT]>> {
        self.expect(sym::L_PAREN)?;
        let mut numbers = Some([0; COUNT]);
        for index in 0..COUNT {
            if index > 0 {
                self.expect(sym::COMMA)?;
            }
            let value = self.conditional()?.constant.count();
            match (&mut numbers, value) {
                (Some(numbers), Some(value)) => {
                    numbers[index] = value.try_into().unwrap_or(u32::MAX)
                }
                _ => numbers = None,
            }
        }
        if numbers.is_none() {
            self.seen.gap(name, format!("cannot evaluate the arguments of `{}`", self.text(name)));
        }
        self.expect(sym::R_PAREN)?;
        Ok(numbers)
    }
}
