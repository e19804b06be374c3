//! Structures, unions and enumerations.

use super::attribute::Attributes;
use super::scope::Binding;
use super::value::Constant;
use super::{Parsed, Parser};
use crate::lex::{Sym, sym};
use crate::types::{Layout, Member, Record, Space, Type};

/// A member before its offset is known.
struct Field {
    name: Option<Sym>,
    ty: Type,
    layout: Option<Layout>,
    align: u32,
    packed: bool,
}

impl Parser<'_> {
    /// Reads `struct`, `union` or `enum`, with any attributes and tag.
    fn tag(&mut self, attributes: &mut Attributes) -> Parsed<Option<Sym>> {
        self.bump();
        self.attributes(attributes)?;
        if self.next == sym::L_BRACE {
            return Ok(None);
        }
        let at = self.name()?;
        Ok(Some(self.tokens[at].sym))
    }

    pub(super) fn record(&mut self) -> Parsed<Type> {
        let is_union = self.next == sym::UNION;
        let cap = self.dialect.packing.at(self.at);
        let mut attributes = Attributes::default();
        let tag = self.tag(&mut attributes)?;
        let defines = self.next == sym::L_BRACE;
        let index =
            match tag.and_then(|tag| self.scopes.tag(tag, defines || self.next == sym::SEMI)) {
                Some(Type::Record(index))
                    if !(defines && self.types.records[index as usize].is_complete) =>
                {
                    index
                }
                _ => {
                    let record = Record { is_union, has_tag: tag.is_some(), ..Record::default() };
                    self.types.records.push(record);
                    let index = self.types.records.len() as u32 - 1;
                    if let Some(tag) = tag {
                        self.scopes.bind_tag(tag, Type::Record(index));
                    }
                    index
                }
            };
        if self.eat(sym::L_BRACE) {
            let mut fields = Vec::new();
            while !self.eat(sym::R_BRACE) {
                self.fields(&mut fields)?;
            }
            self.attributes(&mut attributes)?;
            self.types.records[index as usize] = Record {
                has_tag: tag.is_some(),
                ..self.lay_out(&fields, is_union, cap, &attributes)
            };
        }
        Ok(attributes.retype(Type::Record(index)))
    }

    fn fields(&mut self, fields: &mut Vec<Field>) -> Parsed {
        if self.eat(sym::SEMI) {
            return Ok(());
        }
        if self.next == sym::STATIC_ASSERT {
            return self.static_assertion();
        }
        let specifiers = self.specifiers()?;
        let mut untagged = matches!(self.tokens[specifiers.type_at].sym, sym::STRUCT | sym::UNION)
            && !matches!(specifiers.base.ty, Type::Record(index) if self.types.records[index as usize].has_tag);
        loop {
            let declarator = self.declarator(&specifiers)?;
            let ty = declarator.qualified.ty;
            let mut layout = self.types.layout(ty);
            if self.next == sym::COLON {
                self.seen.forbidden(
                    self.at,
                    "bit-fields",
                    "use a whole integer with masks and shifts",
                );
                self.bump();
                self.conditional()?;
                layout = None;
            }
            self.note_value_type(ty, specifiers.type_at);
            if let Some(layout) = layout.as_mut().filter(|_| declarator.qualified.align > 0) {
                layout.align = declarator.qualified.align.into();
            }
            let name = declarator.name.map(|at| self.tokens[at].sym);
            // Only once, or a list of commas would repeat it.
            if std::mem::take(&mut untagged) || name.is_some() {
                let Attributes { align, packed, .. } = declarator.attributes;
                fields.push(Field { name, ty, layout, align, packed });
            }
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        if self.next == sym::R_BRACE { Ok(()) } else { self.expect(sym::SEMI) }
    }

    /// `cap` is the most that `#pragma pack` lets a member be aligned to.
    fn lay_out(
        &self,
        fields: &[Field],
        is_union: bool,
        cap: Option<u64>,
        attributes: &Attributes,
    ) -> Record {
        let round_up =
            |size: u64, align: u64| size.checked_next_multiple_of(align).unwrap_or(u64::MAX);
        let empty = Layout { size: 0, align: attributes.align.max(1).into(), holds_address: false };
        let mut whole = cap.map(|_| empty);
        let mut record = Record { is_union, is_complete: true, ..Record::default() };
        for (index, field) in fields.iter().enumerate() {
            let mut offset = None;
            whole = whole.zip(field.layout).map(|(whole, own)| {
                let natural = if attributes.packed || field.packed { 1 } else { own.align };
                let align = natural.max(field.align.into()).min(cap.unwrap_or(1));
                let start = *offset.insert(if is_union { 0 } else { round_up(whole.size, align) });
                Layout {
                    size: whole.size.max(start.saturating_add(own.size)),
                    align: whole.align.max(align),
                    holds_address: whole.holds_address || own.holds_address,
                }
            });
            record.members.push(Member { ty: field.ty, offset });
            record.holds_pointer |= self.types.holds_pointer(field.ty);
            match (field.name, field.ty) {
                (Some(name), _) => record.names.push((name, index)),
                (None, Type::Record(inner)) => {
                    record.anonymous.push((index, inner));
                    record.anonymous_count +=
                        1 + self.types.records[inner as usize].anonymous_count;
                }
                _ => {}
            }
        }
        record.names.sort_unstable();
        record.layout =
            whole.map(|whole| Layout { size: round_up(whole.size, whole.align), ..whole });
        record
    }

    /// Reads the name of a member of `ty`, counting the work of finding it.
    pub(super) fn member_name(&mut self, ty: Type) -> Parsed<usize> {
        if let Type::Record(record) = ty {
            self.spend(self.at, 4 * self.types.records[record as usize].anonymous_count)?;
        }
        self.name()
    }

    pub(super) fn enumeration(&mut self) -> Parsed<Type> {
        let mut attributes = Attributes::default();
        self.tag(&mut attributes)?;
        if !self.eat(sym::L_BRACE) {
            return Ok(Type::INT);
        }
        let mut value = Constant::Integer(0);
        while self.next != sym::R_BRACE {
            let name = self.name()?;
            self.attributes(&mut Attributes::default())?;
            if self.eat(sym::ASSIGN) {
                value = self.nested(Self::conditional)?.constant;
            }
            self.declare(
                name,
                Binding::Object { ty: Type::INT, space: Space::Private, value, constant: None },
            );
            if let Constant::Integer(number) = &mut value {
                *number = number.wrapping_add(1);
            }
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        self.expect(sym::R_BRACE)?;
        self.attributes(&mut attributes)?;
        // A packed enumeration has the narrowest type that holds its values.
        Ok(if attributes.packed { Type::Unknown } else { Type::INT })
    }
}
