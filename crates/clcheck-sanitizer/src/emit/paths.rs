//! The way to a place.
//!
//! The pointer and the indices of a place go into temporaries first. The place can then be written
//! several times, for its address and for the access, which is made only if it is within bounds.

use std::fmt::Write;

use clcheck_frontend::tree::{Constant, ExpressionId, ExpressionKind as Kind};
use clcheck_frontend::types::{Length, Type};

use super::access::{Access, Target};
use super::variables::Shadow;
use super::{Emitter, number_name};
use crate::Action;
use crate::plan::{is_place, root};

/// A place that can be written twice.
#[derive(Default)]
pub(super) struct Path {
    /// The statements that must come first.
    setup: String,
    /// The object, which has an address.
    pub(super) object: String,
    /// Its components that are meant, such as `.xy`.
    pub(super) components: String,
    origin: String,
    /// Conditions on the indices of member arrays, each followed by `&&`.
    conditions: String,
    /// Whether it is within its object whatever happens.
    is_proven: bool,
    /// How far into its variable it starts, if that is a constant and no member lies on the way.
    pub(super) start: Option<u64>,
    /// Whether a packed struct lies on the way.
    pub(super) is_packed: bool,
}

impl Emitter<'_> {
    fn path(&mut self, id: ExpressionId) -> Path {
        let own = self.node(id);
        match own.kind {
            Kind::Variable(variable) => Path {
                object: self.word(own.at).into(),
                origin: self.object(variable),
                is_proven: true,
                start: Some(0),
                ..Path::default()
            },
            Kind::Dereference(pointer) => {
                let path = self.through(pointer);
                Path { object: format!("(*{})", path.object), ..path }
            }
            Kind::Index(base, index) => self.element(base, index),
            Kind::Member(whole) => {
                let (path, types) = (self.path(whole), &self.tree.types);
                let align = |ty| types.layout(ty).map_or(1, |layout| layout.align);
                let is_packed = path.is_packed || align(self.node(whole).ty) < align(own.ty);
                Path {
                    object: format!("{}.{}", path.object, self.word(own.at)),
                    is_packed,
                    start: None,
                    ..path
                }
            }
            Kind::Swizzle(vector) => {
                let path = self.path(vector);
                Path { components: format!("{}.{}", path.components, self.word(own.at)), ..path }
            }
            _ => Path::default(),
        }
    }

    /// A path whose object is a temporary with a pointer's value.
    fn through(&mut self, pointer: ExpressionId) -> Path {
        let (code, name) = (self.with_use(true, |own| own.value(pointer)), self.temporary());
        let setup = format!(
            "__auto_type {name} = ({}); _cc_origin {name}m = {}; ",
            code.text,
            self.origin_of(&code)
        );
        Path { setup, origin: format!("{name}m"), object: name, ..Path::default() }
    }

    fn element(&mut self, base: ExpressionId, index: ExpressionId) -> Path {
        let (whole, constant) = (self.node(base), self.node(index).constant);
        let mut path = if matches!(whole.ty, Type::Pointer(..)) {
            self.through(base)
        } else {
            self.path(base)
        };
        let (code, name) = (self.with_use(true, |own| own.value(index)), self.temporary());
        let _ = write!(path.setup, "__auto_type {name} = ({}); ", code.text);
        let Type::Array(array) = whole.ty else {
            let _ = write!(
                if matches!(whole.ty, Type::Pointer(..)) {
                    &mut path.object
                } else {
                    &mut path.components
                },
                "[{name}]"
            );
            return path;
        };
        let length = if let Length::Known(length) = self.tree.types.array(array).length {
            length
        } else {
            0
        };
        let is_within =
            matches!(constant, Constant::Integer(index) if (0..length as i64).contains(&index));
        path.is_proven &= is_within;
        path.start = match (path.start, constant, self.size_of(whole.ty)) {
            (Some(start), Constant::Integer(index), Some(size)) if is_within => {
                Some(start + index as u64 * (size / length))
            }
            _ => None,
        };
        // An array of one element at a struct's end often stands for a longer one.
        if !is_within && length > 1 && matches!(whole.kind, Kind::Member(_)) {
            let site = self.site(whole.at, Action::Read);
            let _ = write!(path.conditions, "_cc_index(_cc, {site}, {name}, {length}) && ");
        }
        let _ = write!(path.object, "[{name}]");
        path
    }

    /// The object that some components belong to, or else the place itself.
    fn addressable(&self, id: ExpressionId) -> ExpressionId {
        match self.node(id).kind {
            Kind::Swizzle(vector) | Kind::Index(vector, _)
                if matches!(self.node(vector).ty, Type::Number(..)) =>
            {
                self.addressable(vector)
            }
            _ => id,
        }
    }

    /// Whether a place needs a check: a private variable needs none if nothing about it is in doubt.
    pub(super) fn is_checked(&self, id: ExpressionId) -> bool {
        let mut part = self.addressable(id);
        if !is_place(self.tree, id) || self.size_of(self.node(part).ty).is_none() {
            return false;
        }
        let Some(variable) = root(self.tree, id) else { return true };
        while let Kind::Index(whole, _) | Kind::Member(whole) = self.node(part).kind {
            if let (Kind::Index(_, index), Type::Array(array)) =
                (self.node(part).kind, self.node(whole).ty)
                && !matches!((self.node(index).constant, self.tree.types.array(array).length), (Constant::Integer(index), Length::Known(length)) if (index as u64) < length)
            {
                return true;
            }
            part = whole;
        }
        matches!(self.shadows.get(&variable), Some(Shadow::Bytes(_) | Shadow::Cells(_)))
    }

    /// The setup of an access to a place, the place's own text, and the name of its type.
    pub(super) fn reach(&mut self, id: ExpressionId, action: Action) -> (Access, Path, String) {
        let (path, object) = (self.path(id), self.node(self.addressable(id)));
        let layout = self.tree.types.layout(object.ty);
        let (bytes, align) =
            layout.map_or((0, 1), |own| (own.size, if path.is_packed { 1 } else { own.align }));
        let space = root(self.tree, id)
            .map_or(self.space(object.qualifiers.space), |variable| self.space_of(variable));
        let target = Target {
            pointer: &format!("&{}", path.object),
            origin: path.origin.clone(),
            space,
            bytes,
            align,
        };
        let conditions = (!path.is_proven).then_some(&*path.conditions);
        let mut access = path
            .start
            .and_then(|start| self.own_access(self.addressable(id), action, start, bytes))
            .unwrap_or_else(|| self.access(object.first, action, target, conditions));
        self.sites[access.site].is_volatile = object.qualifiers.is_volatile;
        let mut granule = align;
        if let (Type::Number(_, width), false) = (object.ty, path.components.contains('[')) {
            let (mut lanes, lane) =
                (self.lanes_of(id), bytes / u64::from(width).next_power_of_two());
            lanes.sort_unstable();
            lanes.dedup();
            access.runs = lanes
                .chunk_by(|a, b| a + 1 == *b)
                .map(|run| (u64::from(run[0]) * lane, run.len() as u64 * lane))
                .collect();
            granule = access.runs.iter().fold(align, |all, (start, length)| all | start | length);
            self.sites[access.site].is_used &= lanes.len() == 1;
        }
        if action != Action::Read {
            self.note_write(space, granule);
        }
        access.is_whole = path.components.is_empty();
        access.setup.insert_str(0, &path.setup);
        let whole = format!("{}{}", path.object, path.components);
        (
            access,
            path,
            number_name(self.node(id).ty).unwrap_or(format!("__typeof__(((void)0, {whole}))")),
        )
    }
}
