//! Structures, unions and enumerations.

use std::collections::HashMap;

use super::{Attributes, Binding, Context, Declarator, Semantics, Specifiers};
use crate::diagnostic::Cause;
use crate::lex::sym;
use crate::tree::{Constant, ExpressionId, Mention, TokenId};
use crate::types::{EnumId, Length, Opaque, PendingMember, RecordId, Scalar, Space, Type};

/// An enumeration whose list is being read.
pub(crate) struct Enumerators {
    /// `None` if it is not known.
    next: Option<i128>,
    least: i128,
    most: i128,
    /// The underlying type, if the enum names one.
    pub(crate) fixed: Option<Scalar>,
}

impl Enumerators {
    pub(crate) fn new() -> Self {
        Self { next: Some(0), least: 0, most: 0, fixed: None }
    }
}

impl Semantics<'_> {
    /// The type that `struct`, `union` or `enum` and a tag stand for. `declares` says that a body
    /// or a `;` follows, which makes the type the innermost scope's own.
    pub(crate) fn tagged_type(
        &mut self,
        keyword: TokenId,
        tag: Option<TokenId>,
        declares: bool,
        defines: bool,
    ) -> Type {
        let (kind, name) = (self.tokens.sym(keyword), tag.map(|tag| self.tokens.sym(tag)));
        let earlier = name.and_then(|name| self.scopes.tags[name as usize]);
        if let (Some(tag), Some(earlier)) = (tag, earlier)
            && (!declares || earlier.depth == self.scopes.depth())
        {
            let ty = earlier.meaning;
            let is_same_kind = match ty {
                Type::Record(id) => {
                    kind != sym::ENUM && self.tree.types.record(id).is_union == (kind == sym::UNION)
                }
                _ => kind == sym::ENUM,
            };
            let is_open = matches!(ty, Type::Record(id) if self.open_records.contains(&id));
            if !is_same_kind {
                self.report(Cause::WrongTag, tag, &[&tag, &ty])
                    .related(earlier.at, "declared here");
            } else if defines && (is_open || self.tree.types.is_complete(ty)) {
                self.report(Cause::Redefinition, tag, &[&ty])
                    .related(earlier.at, "first defined here");
            } else {
                return ty;
            }
            if !defines {
                return Type::Unknown;
            }
        }
        let ty = match kind {
            sym::ENUM => Type::Enum(self.tree.types.add_enumeration(name)),
            _ => Type::Record(self.tree.types.add_record(name, kind == sym::UNION)),
        };
        if let Some((name, tag)) = name.zip(tag) {
            self.scopes.bind_tag(name, ty, tag);
        }
        ty
    }

    /// Carries the attributes of a tag's declarations over to its definition, as clang does.
    pub(crate) fn share_tag_attributes(&mut self, ty: Type, attributes: &mut Attributes) {
        if let Some((align, is_packed)) = self.tag_attributes.get(&ty) {
            attributes.align = attributes.align.max(*align);
            attributes.is_packed |= is_packed;
        }
        if attributes.align > 0 || attributes.is_packed {
            self.tag_attributes.insert(ty, (attributes.align, attributes.is_packed));
        }
    }

    pub(crate) fn begin_record(&mut self, id: RecordId) {
        self.open_records.push(id);
    }

    /// A member, or without a name an anonymous structure or union.
    pub(crate) fn field(
        &mut self,
        specifiers: &Specifiers,
        declarator: &Declarator,
        colon: Option<TokenId>,
    ) -> PendingMember {
        self.check_specifiers(specifiers, Context::Member);
        let mut ty = self.declared_type(specifiers, declarator);
        let at = declarator.name.unwrap_or(specifiers.type_at);
        if let Some(colon) = colon {
            self.report(Cause::BitField, colon, &[]);
        }
        let space = std::mem::replace(&mut ty.qualifiers.space, Space::Unqualified);
        if !matches!(space, Space::Unqualified | Space::Unknown) {
            self.report_space(at, "a member", space);
        }
        match ty.ty {
            Type::Function(_)
            | Type::Block(_)
            | Type::Image(..)
            | Type::Pipe(..)
            | Type::Opaque(Opaque::Sampler | Opaque::Event) => {
                self.report(Cause::MemberType, at, &[&ty.ty]);
                ty.ty = Type::Unknown;
            }
            Type::Array(_) => {}
            _ if !self.tree.types.is_complete(ty.ty) => {
                self.report(Cause::Incomplete, at, &[&ty.ty, &"a member cannot have that type"]);
                ty.ty = Type::Unknown;
            }
            _ => {}
        }
        self.mention(specifiers.type_at, Mention::Member(ty.ty));
        PendingMember {
            name: declarator.name.map(|name| (name, self.tokens.sym(name))),
            ty,
            align: declarator.attributes.align,
            is_packed: declarator.attributes.is_packed,
            is_bit_field: colon.is_some(),
        }
    }

    /// `keyword` is where the definition starts. `is_partial` says that some member was not
    /// understood.
    pub(crate) fn end_record(
        &mut self,
        id: RecordId,
        keyword: TokenId,
        fields: &mut [PendingMember],
        attributes: &Attributes,
        is_partial: bool,
    ) -> Type {
        self.open_records.pop();
        let (count, is_union) = (fields.len(), self.tree.types.record(id).is_union);
        let mut names = HashMap::new();
        for (index, field) in fields.iter_mut().enumerate() {
            field.is_packed |= attributes.is_packed;
            let own = match (field.name, field.ty.ty) {
                (Some((name, _)), _) => vec![name],
                (None, Type::Record(inner)) => self.tree.types.member_names(inner),
                _ => Vec::new(),
            };
            self.spend(keyword, 8 * own.len());
            for name in own {
                if let Some(earlier) = names.insert(self.tokens.sym(name), name) {
                    self.report_redefinition(name, earlier);
                }
            }
            if let (Some((name, _)), Type::Array(array)) = (field.name, field.ty.ty)
                && self.tree.types.array(array).length == Length::Open
                && index + 1 < count
                && !is_union
            {
                self.report(Cause::OpenArrayNotLast, name, &[]);
            }
        }
        self.tree.types.record_mut(id).is_partial = is_partial;
        let cap = self.dialect.packing.at(keyword.0 as usize);
        self.tree.types.lay_out(id, fields, cap, attributes.align);
        attributes.retype(Type::Record(id))
    }

    /// Declares an enumerator, and returns its value if that is known.
    pub(crate) fn enumerator(
        &mut self,
        list: &mut Enumerators,
        name: TokenId,
        value: Option<ExpressionId>,
    ) -> Option<i128> {
        if let Some(value) = value {
            let number = self.integer_constant(value, "the value of an enumerator");
            let is_unsigned = matches!(self.type_of(value), Type::Number(Scalar::ULong, 1));
            list.next =
                number.map(|bits| if is_unsigned { (bits as u64).into() } else { bits.into() });
        }
        let (mut scalar, own) = (Scalar::Int, list.next);
        if let Some(number) = own {
            (list.least, list.most) = (list.least.min(number), list.most.max(number));
            list.next = Some(number + 1);
            // C wants an `int`, but compilers take the first type that holds the value.
            if i32::try_from(number).is_err() {
                scalar = holder(list.least, list.most, false);
            }
        }
        let constant = own.map_or(Constant::Unknown, |number| Constant::Integer(number as i64));
        self.declare_new(name, Binding::Enumerator(list.fixed.unwrap_or(scalar), constant));
        own
    }

    pub(crate) fn end_enumeration(
        &mut self,
        id: EnumId,
        list: &Enumerators,
        attributes: &Attributes,
    ) {
        let scalar = list.fixed.unwrap_or(holder(list.least, list.most, attributes.is_packed));
        self.tree.types.close_enumeration(id, scalar, attributes.align);
    }
}

/// The integer type of an enumeration: unsigned if it can be, and narrower than `int` if packed.
fn holder(least: i128, most: i128, is_packed: bool) -> Scalar {
    let sizes = [Scalar::Char, Scalar::Short, Scalar::Int, Scalar::Long];
    let mut choices = sizes[if is_packed { 0 } else { 2 }..]
        .iter()
        .map(|signed| if least < 0 { *signed } else { signed.unsigned() });
    let holds = |scalar: Scalar, value: i128| {
        scalar == Scalar::ULong || i128::from(scalar.wrap(value as i64)) == value
    };
    choices.find(|scalar| holds(*scalar, least) && holds(*scalar, most)).unwrap_or(Scalar::Long)
}
