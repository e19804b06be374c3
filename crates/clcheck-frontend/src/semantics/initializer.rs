//! Initializers, which give open arrays their length.

use super::Semantics;
use super::conversion::Purpose;
use crate::diagnostic::Cause;
use crate::tree::{Category, Constant, ExpressionId, ExpressionKind, Mention, TokenId};
use crate::types::{Length, Opaque, Qualified, Scalar, Space, Type};

/// An initializer as it is written.
pub(crate) enum Initializer {
    Value(ExpressionId),
    /// The `{`, and what follows. Both types are kept small, since a table has millions of items.
    List(TokenId, Box<Braces>),
}

/// The inside of an initializer in braces.
pub(crate) struct Braces {
    pub(crate) items: Box<[Initializer]>,
    pub(crate) designators: Option<Box<Designators>>,
}

/// The designators of those items that have any, each with the item's index, in order.
pub(crate) struct Designators(pub(crate) Vec<(usize, Vec<Designator>)>);

pub(crate) enum Designator {
    Member(TokenId),
    /// For GNU C's `[first ... last]`, the last.
    Index(ExpressionId),
}

/// The aggregates being filled, outermost first, each with the index of its next element.
/// There are several where inner braces are left out or a designator leads inwards.
type Cursor = Vec<(Type, u64)>;

impl Semantics<'_> {
    /// Checks an initializer. Gives the type, completed if it is an open array, and the node.
    pub(super) fn initial_value(
        &mut self,
        at: TokenId,
        ty: Type,
        initializer: &Initializer,
    ) -> (Type, ExpressionId) {
        match (initializer, ty) {
            (Initializer::Value(value), Type::Array(_)) => {
                (self.whole_array(at, ty, *value), *value)
            }
            (Initializer::Value(value), _) => (ty, self.convert(*value, ty, Purpose::Store(at))),
            (Initializer::List(open, list), Type::Array(_) | Type::Record(_)) => {
                match &list.items[..] {
                    [only @ Initializer::Value(text)]
                        if list.designators.is_none() && self.is_text_for(ty, *text) =>
                    {
                        self.initial_value(at, ty, only)
                    }
                    _ => self.aggregate(*open, ty, list),
                }
            }
            (Initializer::List(open, list), _) => (ty, self.braced_value(*open, ty, list)),
        }
    }

    /// Whether a value is a string that fills an array.
    fn is_text_for(&self, ty: Type, value: ExpressionId) -> bool {
        let Type::Array(id) = ty else { return false };
        matches!(self.node(value).kind, ExpressionKind::Text | ExpressionKind::Named(_))
            && matches!(self.type_of(value), Type::Array(_))
            && matches!(
                self.tree.types.array(id).element,
                Type::Number(Scalar::Char | Scalar::SChar | Scalar::UChar, 1) | Type::Unknown
            )
    }

    /// An array that is initialised without braces.
    fn whole_array(&mut self, at: TokenId, ty: Type, value: ExpressionId) -> Type {
        let given = self.type_of(value);
        let is_literal = matches!(self.node(value).kind, ExpressionKind::Compound(_))
            && self.is_compatible(ty, given);
        match given {
            Type::Array(id) if is_literal || self.is_text_for(ty, value) => {
                return self.with_length(ty, self.tree.types.array(id).length);
            }
            Type::Unknown => {}
            _ => {
                self.report(Cause::ArrayInitializer, at, &[&ty, &given]);
            }
        }
        self.with_length(ty, Length::Unknown)
    }

    fn with_length(&mut self, ty: Type, length: Length) -> Type {
        match ty {
            Type::Array(id) if self.tree.types.array(id).length == Length::Open => {
                self.tree.types.array_of(self.tree.types.array(id).element, length, 0)
            }
            _ => ty,
        }
    }

    pub(super) fn parts(
        &mut self,
        open: TokenId,
        ty: Type,
        parts: &[ExpressionId],
    ) -> ExpressionId {
        let kind = ExpressionKind::Parts(self.tree.add_expression_list(parts));
        self.add_value(kind, ty, Constant::No, open, open)
    }

    /// Braces around a scalar or a vector.
    fn braced_value(&mut self, open: TokenId, ty: Type, list: &Braces) -> ExpressionId {
        let items = &list.items;
        if ty != Type::Unknown && list.designators.is_some() {
            self.report(Cause::WrongDesignator, open, &[&ty, &"members or elements"]);
            return self.error(open, &[]);
        }
        if matches!(ty, Type::Opaque(Opaque::Sampler | Opaque::Event | Opaque::Queue)) {
            self.report(Cause::Mismatch, open, &[&"{ … }", &ty]);
            return self.error(open, &[]);
        }
        let mut parts = Vec::with_capacity(items.len());
        for item in items {
            parts.push(match (item, ty) {
                (Initializer::Value(value), Type::Number(_, 2..)) => *value,
                (_, Type::Number(scalar, 2..)) => {
                    self.initial_value(open, Type::Number(scalar, 1), item).1
                }
                _ => {
                    self.initial_value(
                        open,
                        if parts.is_empty() { ty } else { Type::Unknown },
                        item,
                    )
                    .1
                }
            });
        }
        match (ty, &parts[..]) {
            (Type::Number(_, 2..), [_, ..]) => return self.vector_of(open, ty, &mut parts),
            (Type::Unknown, _) => return self.error(open, &parts),
            (_, [only]) => return *only,
            (_, [_, excess, ..]) => {
                self.report(Cause::ExcessInitializer, self.node(*excess).first, &[&ty]);
            }
            _ => {}
        }
        self.parts(open, ty, &parts)
    }

    fn aggregate(&mut self, open: TokenId, ty: Type, list: &Braces) -> (Type, ExpressionId) {
        let items = &list.items;
        let mut designated = list.designators.iter().flat_map(|all| &all.0).peekable();
        // `None` once the position of the next item is unknown.
        let mut cursor = Some(vec![(ty, 0)]);
        let (mut parts, mut filled) = (Vec::with_capacity(items.len()), Some(0u64));
        for (index, item) in items.iter().enumerate() {
            if let Some((_, designators)) = designated.next_if(|(own, _)| *own == index) {
                cursor = self.designate(ty, designators);
            }
            let at = match item {
                Initializer::Value(value) => self.node(*value).first,
                Initializer::List(inner, _) => *inner,
            };
            let target = cursor.as_mut().and_then(|cursor| self.next_target(cursor, at, item));
            parts.push(match (item, target) {
                (Initializer::Value(value), Some(to)) if self.is_table_entry(*value, to) => *value,
                _ => self.initial_value(at, target.unwrap_or(Type::Unknown), item).1,
            });
            // A name that is not understood may stand for any number of items.
            if matches!(item, Initializer::Value(value) if matches!(self.node(*value).kind, ExpressionKind::Error(list) if self.tree.expression_list(list).is_empty()))
            {
                filled = None;
            }
            match (&mut cursor, target) {
                (Some(cursor), Some(_)) => {
                    filled = filled.map(|filled| filled.max(cursor[0].1.saturating_add(1)));
                    self.advance(cursor);
                }
                _ => (cursor, filled) = (None, None),
            }
        }
        let ty = self.with_length(ty, filled.map_or(Length::Unknown, Length::Known));
        (ty, self.parts(open, ty, &parts))
    }

    /// Whether an item is a known number that fills a scalar. No pass needs the node of that
    /// conversion, unless it makes a `half`, and a table would have such a node for each entry.
    fn is_table_entry(&self, value: ExpressionId, to: Type) -> bool {
        let node = self.node(value);
        matches!(to, Type::Number(scalar, 1) if scalar != Scalar::Half)
            && matches!((node.ty, node.category), (Type::Number(_, 1), Category::Value))
            && matches!(node.constant, Constant::Integer(_) | Constant::Real(_))
    }

    /// The type that an item fills. The cursor descends where inner braces are left out.
    fn next_target(
        &mut self,
        cursor: &mut Cursor,
        at: TokenId,
        item: &Initializer,
    ) -> Option<Type> {
        loop {
            let (whole, index) = cursor[cursor.len() - 1];
            let target = match whole {
                Type::Record(id) if self.tree.types.record(id).is_partial => return None,
                _ => self.element(whole, index),
            };
            let Some(target) = target else {
                self.report(Cause::ExcessInitializer, at, &[&whole]);
                return None;
            };
            let Initializer::Value(value) = *item else { return Some(target) };
            match (target, self.type_of(value)) {
                (Type::Array(_) | Type::Record(_), Type::Unknown) | (Type::Unknown, _) => {
                    return None;
                }
                (Type::Record(_), given) if given == target => return Some(target),
                (Type::Array(id), _) if self.tree.types.array(id).length == Length::Unknown => {
                    return None;
                }
                (Type::Array(_) | Type::Record(_), _) if !self.is_text_for(target, value) => {
                    cursor.push((target, 0))
                }
                _ => return Some(target),
            }
            if !self.spend(at, 4) {
                return None;
            }
        }
    }

    fn element(&self, whole: Type, index: u64) -> Option<Type> {
        match whole {
            Type::Array(id) => match self.tree.types.array(id) {
                array if matches!(array.length, Length::Known(length) if index >= length) => None,
                array => Some(array.element),
            },
            Type::Record(id) => {
                Some(self.tree.types.record(id).members.get(usize::try_from(index).ok()?)?.ty)
            }
            _ => None,
        }
    }

    fn advance(&self, cursor: &mut Cursor) {
        loop {
            let depth = cursor.len();
            let (whole, index) = &mut cursor[depth - 1];
            let is_union =
                matches!(*whole, Type::Record(id) if self.tree.types.record(id).is_union);
            *index = if is_union { u64::MAX } else { index.saturating_add(1) };
            if depth == 1 || self.element(*whole, *index).is_some() {
                return;
            }
            cursor.pop();
        }
    }

    fn designate(&mut self, mut ty: Type, designators: &[Designator]) -> Option<Cursor> {
        let mut cursor = Vec::new();
        for designator in designators {
            let at = match *designator {
                Designator::Member(name) => name,
                Designator::Index(value) => self.node(value).first,
            };
            match (designator, ty) {
                (_, Type::Unknown) => return None,
                (Designator::Member(name), Type::Record(id)) => {
                    self.find_member(id, *name)?;
                    let path = self.tree.types.member_path(id, self.tokens.sym(*name))?;
                    cursor.extend(
                        path.into_iter().map(|(id, index)| (Type::Record(id), index as u64)),
                    );
                }
                (Designator::Index(value), Type::Array(_)) => {
                    let index = self.integer_constant(*value, "a designator")?;
                    if index < 0 || self.element(ty, index as u64).is_none() {
                        self.report(Cause::DesignatorOutside, at, &[&index, &ty]);
                        return None;
                    }
                    cursor.push((ty, index as u64));
                }
                _ => {
                    let is_member = matches!(designator, Designator::Member(_));
                    let parts = if is_member { "members" } else { "elements" };
                    self.report(Cause::WrongDesignator, at, &[&ty, &parts]);
                    return None;
                }
            }
            let (whole, index) = cursor[cursor.len() - 1];
            ty = self.element(whole, index)?;
        }
        Some(cursor)
    }

    /// `(type){ … }`, with the token of the `(`.
    pub(crate) fn compound_literal(
        &mut self,
        at: TokenId,
        mut ty: Qualified,
        initializer: &Initializer,
    ) -> ExpressionId {
        let is_in_function = self.scopes.depth() > 0;
        if !matches!(ty.ty, Type::Array(_)) && !self.tree.types.is_complete(ty.ty) {
            self.report(Cause::Incomplete, at, &[&ty.ty, &"it has no literals"]);
            ty.ty = Type::Unknown;
        }
        ty.qualifiers.space = match ty.qualifiers.space {
            Space::Unqualified | Space::Private if is_in_function => Space::Private,
            space @ (Space::Global | Space::Local | Space::Constant | Space::Generic)
                if is_in_function =>
            {
                self.report_space(at, "a compound literal in a function", space);
                Space::Unknown
            }
            _ => Space::Unknown,
        };
        self.mention(at, Mention::Value(ty.ty));
        let (whole, value) = self.initial_value(at, ty.ty, initializer);
        self.add_object(ExpressionKind::Compound(value), whole, ty.qualifiers, at, at)
    }
}
