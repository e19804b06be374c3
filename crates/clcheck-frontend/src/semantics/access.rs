//! Reaching objects: addresses, indices, members and swizzles.

use super::Semantics;
use crate::diagnostic::Cause;
use crate::tree::{Category, Constant, Expression, ExpressionId, ExpressionKind, TokenId};
use crate::types::{Member, Qualifiers, RecordId, Scalar, Type};

/// The components that a swizzle names.
struct Swizzle {
    count: usize,
    has_repeats: bool,
}

/// Reads a swizzle of a vector of `width`; `None` if it names a component that is not there.
fn swizzle(name: &[u8], width: u8) -> Option<Swizzle> {
    let (components, is_numeric) = match name {
        b"lo" | b"hi" | b"even" | b"odd" => {
            return Some(Swizzle { count: width.div_ceil(2) as usize, has_repeats: false });
        }
        [b's' | b'S', digits @ ..] if !digits.is_empty() => (digits, true),
        _ => (name, false),
    };
    let is_colour = matches!(name[0], b'r' | b'g' | b'b' | b'a');
    let (mut seen, mut has_repeats, mut index) = (0u16, false, 0);
    while index < components.len() {
        let lane = match (components[index], is_numeric, is_colour) {
            (digit @ b'0'..=b'9', true, _) => digit - b'0',
            (letter @ (b'a'..=b'f' | b'A'..=b'F'), true, _) => (letter | 0x20) - b'a' + 10,
            (b'x', false, false) | (b'r', _, true) => 0,
            (b'y', false, false) | (b'g', _, true) => 1,
            (b'z', false, false) | (b'b', _, true) => 2,
            (b'w', false, false) | (b'a', _, true) => 3,
            _ => return None,
        };
        if lane >= width {
            return None;
        }
        has_repeats |= seen & 1 << lane != 0;
        seen |= 1 << lane;
        index += 1;
    }
    Some(Swizzle { count: index, has_repeats })
}

impl Semantics<'_> {
    /// `&object`
    pub(crate) fn address(&mut self, at: TokenId, object: ExpressionId) -> ExpressionId {
        let Expression { ty, qualifiers, category, .. } = *self.node(object);
        match (category, ty) {
            (_, Type::Unknown) => {}
            _ if ty.is_handle() => {
                self.report(Cause::Operand, at, &[&at, &ty]);
            }
            (Category::Object, _) => {
                let to = self.tree.types.pointer_to(ty, qualifiers);
                return self.add_value(ExpressionKind::Address(object), to, Constant::No, at, at);
            }
            _ => {
                let is_value = category == Category::Value;
                let what = if is_value { "a value" } else { "a component of a vector" };
                self.report(Cause::NoAddress, at, &[&what]);
            }
        }
        self.error(at, &[object])
    }

    /// `*pointer`
    pub(crate) fn dereference(&mut self, at: TokenId, pointer: ExpressionId) -> ExpressionId {
        let pointer = self.read(pointer);
        match self.type_of(pointer) {
            Type::Pointer(to, qualifiers) => {
                let (ty, first) = (self.tree.types.get(to), self.node(pointer).first.min(at));
                return self.add_object(
                    ExpressionKind::Dereference(pointer),
                    ty,
                    qualifiers,
                    first,
                    at,
                );
            }
            Type::Unknown => {}
            ty => {
                self.report(Cause::Operand, at, &[&at, &ty]);
            }
        }
        self.error(at, &[pointer])
    }

    /// `base[index]`, with the token of the `[`.
    pub(crate) fn index(
        &mut self,
        at: TokenId,
        base: ExpressionId,
        index: ExpressionId,
    ) -> ExpressionId {
        let first = self.node(base).first;
        let is_reversed = matches!(self.type_of(index), Type::Pointer(..) | Type::Array(_))
            && self.type_of(base).is_integer();
        let (base, index) = if is_reversed { (index, base) } else { (base, index) };
        let (node, position) = (self.node(base), self.type_of(index));
        let (whole, mut category) = (node.ty, Category::Object);
        let (ty, qualifiers) = match whole {
            Type::Pointer(to, qualifiers) => (self.tree.types.get(to), qualifiers),
            Type::Array(id) => (self.tree.types.array(id).element, node.qualifiers),
            Type::Number(scalar, 2..) => {
                category = if node.category == Category::Value {
                    Category::Value
                } else {
                    Category::Components
                };
                (Type::Number(scalar, 1), node.qualifiers)
            }
            _ => {
                if whole != Type::Unknown && position != Type::Unknown {
                    self.report(Cause::NotIndexable, at, &[&whole]);
                }
                return self.error(at, &[base, index]);
            }
        };
        if !position.is_integer() && !matches!(position, Type::Unknown | Type::Atomic(_)) {
            self.report(Cause::NotInteger, at, &[&"an index", &position]);
        }
        if !matches!(ty, Type::Number(..)) && !self.tree.types.is_complete(ty) {
            self.check_pointer_arithmetic(at, whole);
        }
        let (kind, constant, is_evaluated) =
            (ExpressionKind::Index(base, index), Constant::No, self.is_evaluated);
        self.add(Expression { kind, ty, qualifiers, category, constant, first, at, is_evaluated })
    }

    /// `pointer->name`
    pub(crate) fn arrow(
        &mut self,
        arrow: TokenId,
        pointer: ExpressionId,
        name: TokenId,
    ) -> ExpressionId {
        let ty = self.type_of(pointer);
        if matches!(ty, Type::Record(_) | Type::Number(_, 2..)) {
            self.report(Cause::WrongAccessor, arrow, &[&arrow, &ty, &"."]);
            return self.member(arrow, pointer, name);
        }
        let object = self.dereference(arrow, pointer);
        if let inner @ Type::Pointer(..) = self.type_of(object) {
            self.report(Cause::NoMembers, arrow, &[&inner]);
            return self.error(name, &[object]);
        }
        self.member(arrow, object, name)
    }

    /// `object.name`
    pub(crate) fn member(
        &mut self,
        dot: TokenId,
        object: ExpressionId,
        name: TokenId,
    ) -> ExpressionId {
        match self.type_of(object) {
            Type::Number(scalar, width @ 2..) => {
                return self.components(object, scalar, width, name);
            }
            Type::Record(id) => {
                if let Some(member) = self.find_member(id, name) {
                    let outer = *self.node(object);
                    let qualifiers = Qualifiers {
                        space: outer.qualifiers.space,
                        is_const: outer.qualifiers.is_const || member.qualifiers.is_const,
                        is_volatile: outer.qualifiers.is_volatile || member.qualifiers.is_volatile,
                    };
                    let kind = ExpressionKind::Member(object);
                    return self.add(Expression {
                        kind,
                        ty: member.ty,
                        qualifiers,
                        at: name,
                        ..outer
                    });
                }
            }
            Type::Unknown => {}
            ty @ Type::Pointer(to, _)
                if matches!(self.tree.types.get(to), Type::Record(_) | Type::Number(_, 2..)) =>
            {
                self.report(Cause::WrongAccessor, dot, &[&dot, &ty, &"->"]);
            }
            ty => {
                self.report(Cause::NoMembers, dot, &[&ty]);
            }
        }
        self.error(name, &[object])
    }

    /// Finds a member by name, or reports that there is none.
    pub(super) fn find_member(&mut self, id: RecordId, name: TokenId) -> Option<Member> {
        let record = self.tree.types.record(id);
        let (ty, is_complete, is_partial) =
            (Type::Record(id), record.is_complete, record.is_partial);
        if record.anonymous_count > 0 && !self.spend(name, 4 * record.anonymous_count) {
            return None;
        }
        let member = self.tree.types.member(id, self.tokens.sym(name));
        if !is_complete {
            self.report(Cause::Incomplete, name, &[&ty, &"its members are not known"]);
        } else if member.is_none() && !is_partial {
            let names = self.tree.types.member_names(id);
            let nearest =
                if self.spend(name, 50 * names.len()) { self.suggest(name, &names) } else { None };
            // A guard may have removed the member, as with any other name.
            let text = self.tokens.text(name);
            self.report(Cause::NoMember, name, &[&ty, &name]).nearest(nearest).undeclared(text);
        }
        member
    }

    fn components(
        &mut self,
        vector: ExpressionId,
        scalar: Scalar,
        width: u8,
        name: TokenId,
    ) -> ExpressionId {
        let whole = *self.node(vector);
        match swizzle(self.tokens.text(name).as_bytes(), width) {
            Some(Swizzle { count: count @ (1..=4 | 8 | 16), has_repeats }) => {
                let category = match whole.category {
                    Category::Value => Category::Value,
                    _ if has_repeats => Category::RepeatedComponents,
                    _ => Category::Components,
                };
                let (kind, ty) =
                    (ExpressionKind::Swizzle(vector), Type::Number(scalar, count as u8));
                return self.add(Expression { kind, ty, category, at: name, ..whole });
            }
            Some(Swizzle { count, .. }) => {
                self.report(Cause::SwizzleLength, name, &[&name, &count]);
            }
            None => {
                let help = match width {
                    ..=4 => format!("its components are `{}`", &"xyzw"[..width as usize]),
                    _ => format!("its components are `s0` to `s{:x}`", width - 1),
                };
                self.report(Cause::NoComponent, name, &[&whole.ty, &name]).help(Some(help));
            }
        }
        self.error(name, &[vector])
    }
}
