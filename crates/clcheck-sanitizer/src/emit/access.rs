//! Loads and stores.
//!
//! The pointer and the indices of a place go into temporaries first. The place can then be written
//! several times, for its address and for the access, which is made only if it is within bounds.

use std::fmt::Write;

use clcheck_frontend::tree::{Constant, ExpressionId, ExpressionKind as Kind, TokenId};
use clcheck_frontend::types::basic::{Scalar, Space};
use clcheck_frontend::types::{Length, Type};

use super::variables::Shadow;
use super::{Code, Emitter, TRUSTED, UNKNOWN, number_name, space_name};
use crate::Action;
use crate::plan::{is_place, root};

/// A place that can be written twice.
#[derive(Default)]
struct Path {
    /// The statements that must come first.
    setup: String,
    /// The object, which has an address.
    object: String,
    /// Its components that are meant, such as `.xy`.
    components: String,
    origin: String,
    /// Conditions on the indices of member arrays, each followed by `&&`.
    conditions: String,
    /// Whether it is within its object whatever happens.
    is_proven: bool,
    /// How far into its variable it starts, if that is a constant and no member lies on the way.
    start: Option<u64>,
    /// Whether a packed struct lies on the way.
    is_packed: bool,
}

/// Some bytes that are about to be used, with the names that the checks know them by.
pub(super) struct Access {
    pub(super) site: usize,
    /// The declarations of `origin`, `offset` and `is_inside`.
    pub(super) setup: String,
    pub(super) is_inside: String,
    origin: String,
    offset: String,
    space: Space,
    /// The start and the length of each run of bytes, from `offset` on.
    runs: Vec<(u64, u64)>,
    /// False for a vector's components, which a compiler may store along with the others.
    is_whole: bool,
    /// For a fixed part of a private variable, that variable's stored bytes. Then nothing takes the
    /// variable's address, so both can stay in registers.
    own_shadow: Option<String>,
}

/// What an access is to: the pointer's text and origin, and the bytes from there.
pub(super) struct Target<'a> {
    pub(super) pointer: &'a str,
    pub(super) origin: String,
    pub(super) space: Space,
    pub(super) bytes: u64,
    pub(super) align: u64,
}

impl Access {
    fn arguments(&self, start: u64) -> String {
        format!(
            "_cc, {}, {}, {}, {} + {start}",
            self.site,
            space_name(self.space),
            self.origin,
            self.offset
        )
    }

    /// What tells it from other parts, if it is the whole of a fixed part of a private variable.
    fn fixed_part(&self, path: &Path) -> Option<(String, u64, u64)> {
        let (_, bytes) = self.runs.first().filter(|_| self.is_whole)?;
        Some((self.own_shadow.clone()?, path.start?, *bytes))
    }

    /// An expression for the read, and for how many of its bytes are stored: 0, 1 (some) or 2.
    pub(super) fn read(&self, kind: &str) -> String {
        let read = |&(start, length): &(u64, u64)| match &self.own_shadow {
            Some(own) => format!("_cc_own_stored({own} + {} + {start}, {length})", self.offset),
            None => format!("_cc_read({}, {length}, {kind})", self.arguments(start)),
        };
        self.runs
            .iter()
            .map(read)
            .reduce(|all, next| format!("min({all}, {next})"))
            .unwrap_or("2".into())
    }

    /// A statement for a read whose value is needed.
    pub(super) fn needed_read(&self, kind: &str) -> String {
        format!(
            "if ({} != 2) _cc_report(_cc, {}, _CC_UNSTORED, {}, {}, 0);",
            self.read(kind),
            self.site,
            self.origin,
            self.offset
        )
    }

    /// An expression for the write.
    pub(super) fn write(&self, differs: &str, is_stored: &str) -> String {
        let write = |&(start, length): &(u64, u64)| match &self.own_shadow {
            Some(own) => {
                format!("_cc_own_mark({own} + {} + {start}, {length}, {is_stored})", self.offset)
            }
            None => {
                format!("_cc_write({}, {length}, {differs}, {is_stored})", self.arguments(start))
            }
        };
        Vec::from_iter(self.runs.iter().map(write)).join(", ")
    }

    /// The statements for a store of which `is_same` tells whether memory has its value.
    pub(super) fn store(&self, store: &str, is_same: Option<&str>, is_stored: &str) -> String {
        if !matches!(self.space, Space::Global | Space::Local | Space::Generic) {
            return format!("{store}; {};", self.write("false", is_stored));
        }
        let Some(is_same) = is_same else {
            return format!("{store}; {};", self.write("true", is_stored));
        };
        let (start, own) = (self.runs.first().map_or(0, |run| run.0), &self.offset);
        let peek =
            format!("_cc_peek(_cc, {}, {}, {own} + {start})", space_name(self.space), self.origin);
        format!(
            "bool {own}d = {peek} && !({is_same}); {store}; uint {own}p = ({}); \
             if ({} && _cc_may_be_replaced({}, {}) && !({is_same})) _cc_replaced({}, {own}p);",
            self.write(&format!("{own}d"), is_stored),
            self.is_whole,
            space_name(self.space),
            self.origin,
            self.arguments(start),
        )
    }
}

impl Emitter<'_> {
    /// Declares an access. `conditions` go before its test, and with none it is taken to be inside.
    pub(super) fn access(
        &mut self,
        at: TokenId,
        action: Action,
        target: Target,
        conditions: Option<&str>,
    ) -> Access {
        let Target { pointer, origin, space, bytes, align } = target;
        let (site, name) = (self.site(at, action), self.temporary());
        self.full_checks += 1;
        let (own, offset, is_inside) = (format!("{name}m"), format!("{name}o"), format!("{name}k"));
        let address = self.address(pointer, space);
        let origin = if conditions.is_some() {
            format!("_cc_find(_cc, {site}, {}, {origin}, {address})", space_name(space))
        } else {
            origin
        };
        let forbidden = match action {
            _ if !matches!(space, Space::Global | Space::Generic | Space::Constant) => "0",
            Action::Read => "_CC_WRITE_ONLY",
            Action::Update => "_CC_READ_ONLY | _CC_WRITE_ONLY",
            _ => "_CC_READ_ONLY",
        };
        let align = if self.plan.casts_pointers { align } else { 1 };
        let test = conditions.map_or("true".into(), |own_conditions| format!("{own_conditions}_cc_inside(_cc, {site}, {own}, {offset}, {bytes}, {align}, {forbidden})"));
        let setup = format!(
            "_cc_origin {own} = {origin}; long {offset} = {address} - {own}.base; bool {is_inside} = {test};"
        );
        Access {
            site,
            setup,
            is_inside,
            origin: own,
            offset,
            space,
            runs: vec![(0, bytes)],
            is_whole: true,
            own_shadow: None,
        }
    }

    /// An access to a fixed part of a private variable, of which only the stored bytes are in doubt.
    fn own_access(
        &mut self,
        id: ExpressionId,
        action: Action,
        start: u64,
        bytes: u64,
    ) -> Option<Access> {
        let variable = root(self.tree, id)?;
        let Shadow::Bytes(shadow) = self.shadows.get(&variable)?.clone() else { return None };
        let size = self.size_of(self.tree.variable(variable).ty.ty)?;
        Some(Access {
            site: self.site(self.node(id).first, action),
            setup: String::new(),
            is_inside: "true".into(),
            origin: format!(
                "_cc_object(0, {size}, {}, 0, 0, 0)",
                self.object_id(variable, Space::Private)
            ),
            offset: start.to_string(),
            space: Space::Private,
            runs: vec![(0, bytes)],
            is_whole: true,
            own_shadow: Some(shadow),
        })
    }

    /// Notes that memory is written in pieces that start at a multiple of `bytes`.
    pub(super) fn note_write(&mut self, space: Space, bytes: u64) {
        let bytes = 1 << bytes.max(1).trailing_zeros().min(2);
        for (granule, own) in self.granules.iter_mut().zip([Space::Global, Space::Local]) {
            if space == own || space == Space::Generic {
                *granule = bytes.min(*granule);
            }
        }
    }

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
    fn is_checked(&self, id: ExpressionId) -> bool {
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
    fn reach(&mut self, id: ExpressionId, action: Action) -> (Access, Path, String) {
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

    /// Reads a place. With `unstored`, the value is only copied, and that variable gets the number
    /// of its object if nothing of it is stored.
    pub(super) fn load(&mut self, id: ExpressionId, unstored: Option<&str>) -> Code {
        let own = self.node(id);
        let origin = match (own.ty, own.kind) {
            (Type::Pointer(..), Kind::Variable(variable)) => Some(self.origin_in(variable)),
            (Type::Pointer(..), _) => Some(UNKNOWN.into()),
            _ => None,
        };
        if !self.is_checked(id) {
            let text = self.unchecked(id);
            return Code {
                text: self
                    .check_lanes(id)
                    .map_or(text.clone(), |check| format!("({check}, {text})")),
                origin,
            };
        }
        let ((access, path, ty), value) = (self.reach(id, Action::Read), self.temporary());
        let until = access.fixed_part(&path).and_then(|part| self.stored.get(&part));
        let check = match unstored {
            _ if until.is_some_and(|until| own.at.0 < *until) => String::new(),
            // Some lanes or some members may well be left unset.
            Some(unstored) => format!(
                "{unstored} = {} ? 0 : {}.id & 0xFFFFF;",
                access.read("_CC_READ"),
                access.origin
            ),
            None if matches!(own.ty, Type::Record(_)) || path.components.contains('[') => {
                access.read("_CC_READ") + ";"
            }
            None => access.needed_read("_CC_READ"),
        };
        let (zero, Access { setup, is_inside, .. }) =
            (if matches!(own.ty, Type::Number(..)) { "0" } else { "{0}" }, access);
        let text = format!(
            "({{ {setup} {ty} {value} = {zero}; if ({is_inside}) {{ {check} {value} = {}{}; }} {value}; }})",
            path.object, path.components
        );
        Code { text, origin }
    }

    fn unchecked(&mut self, id: ExpressionId) -> String {
        match self.node(id).kind {
            Kind::Variable(_) => self.tokens(self.spans.range(id)),
            _ => self.place_without_origin(id),
        }
    }

    /// Like [`Self::place`], without making its variable an object.
    fn place_without_origin(&mut self, id: ExpressionId) -> String {
        let is_whole = |own: &Self, operand| {
            is_place(own.tree, operand)
                && !matches!(own.node(operand).ty, Type::Pointer(..))
                && own.spans.range(operand).start <= own.node(id).at.0
        };
        self.splice(id, |own, operand| {
            if is_whole(own, operand) { own.unchecked(operand).into() } else { own.value(operand) }
        })
        .text
    }

    pub(super) fn assign(
        &mut self,
        id: ExpressionId,
        target: ExpressionId,
        value: ExpressionId,
    ) -> Code {
        let (at, own) = (self.node(id).at, self.node(target));
        let operator = self.word(at);
        let is_result = root(self.tree, target).is_none() && own.qualifiers.space == Space::Global;
        if operator != "=" {
            let operand = self.with_use(is_result, |own| {
                if matches!(operator, "/=" | "%=") {
                    own.divisor(at, value)
                } else {
                    own.value(value).text
                }
            });
            return self.update(
                target,
                self.has_effects(value).then_some(&operand),
                &|place, first| format!("{place} {operator} ({})", first.unwrap_or(&operand)),
            );
        }
        if let (Type::Pointer(..), Kind::Variable(variable)) = (own.ty, own.kind)
            && let Some(origin) = self.origin_variable(variable)
        {
            let code = self.with_use(false, |own| own.value(value));
            let reset =
                if self.is_null(value) { format!("{origin} = {TRUSTED}, ") } else { String::new() };
            let text = format!(
                "({reset}{} = {})",
                self.word(own.at),
                self.with_origin_in(&origin, value, code)
            );
            return Code { text, origin: Some(origin) };
        }
        // A variable that never had a value is no copy of anything.
        let is_own_lane = |own: &Self| {
            own.lanes(own.tree.unconverted(value))
                .is_some_and(|(variable, ..)| !own.plan.copied_into.contains(&variable))
        };
        let source = self.node(self.tree.unconverted(value));
        let is_scalar_result = is_result && matches!(self.node(value).ty, Type::Number(_, 1));
        let (text, unstored) = if is_scalar_result && is_own_lane(self) {
            (self.with_use(true, |own| own.value(value).text), "0".into())
        } else if is_scalar_result && source.qualifiers.space == Space::Local {
            // The copy outlives the group, although nothing may ever read it.
            (self.with_use(false, |own| own.value(value).text), "0".into())
        } else {
            self.with_use(is_result, |own| own.copy(value))
        };
        if let Some((_, mask, source, bits)) = self.lanes(target) {
            let (place, flag) = (self.tokens(self.spans.range(target)), self.hoist("uint", "0"));
            return format!("({place} = ({text}), ({flag} = {unstored}) ? ({source} = {flag}, {mask} &= ~{bits}u) : ({mask} |= {bits}), {place})").into();
        }
        if !self.is_checked(target) {
            return format!("({} = ({text}))", self.unchecked(target)).into();
        }
        let action =
            if matches!(own.ty, Type::Record(_)) { Action::WriteStruct } else { Action::Write };
        let ((access, path, ty), name) = (self.reach(target, action), self.temporary());
        let store = self.store(&access, &path, target, &name, &format!("!{unstored}"));
        if let Some(part) = access.fixed_part(&path) {
            match self.certain {
                _ if unstored != "0" => _ = self.stored.remove(&part),
                Some((whole, until)) if whole == id => {
                    self.stored
                        .entry(part)
                        .and_modify(|own| *own = until.max(*own))
                        .or_insert(until);
                }
                _ => {}
            }
        }
        // The value comes first, as it does in compilers, wherever its type is known beforehand.
        let Access { setup, is_inside, .. } = access;
        let start = match own.ty {
            Type::Number(..) => format!("{ty} {name} = ({text}); {setup}"),
            Type::Record(_) => format!("__auto_type {name} = ({text}); {setup}"),
            _ => format!("{setup} {ty} {name} = ({text});"),
        };
        format!("({{ {start} if ({is_inside}) {{ {store} }} {name}; }})").into()
    }

    fn store(
        &self,
        access: &Access,
        path: &Path,
        target: ExpressionId,
        value: &str,
        is_stored: &str,
    ) -> String {
        let Path { object, components, .. } = path;
        let now = match path.is_packed {
            true => format!("{object}{components}"),
            false => format!("(*(volatile __typeof__({object}) *)&{object}){components}"),
        };
        let is_same = match self.node(target).ty {
            Type::Record(_) => None,
            Type::Number(Scalar::Half | Scalar::Float | Scalar::Double, 2..) => {
                Some(format!("_CC_SAME_VECTOR({now}, {value})"))
            }
            Type::Number(_, 2..) => Some(format!("all({now} == {value})")),
            Type::Number(Scalar::Half | Scalar::Float | Scalar::Double, _) => {
                Some(format!("_CC_SAME({now}, {value})"))
            }
            _ => Some(format!("{now} == {value}")),
        };
        access.store(&format!("{object}{components} = {value}"), is_same.as_deref(), is_stored)
    }

    pub(super) fn step(&mut self, id: ExpressionId, target: ExpressionId) -> Code {
        let at = self.node(id).at;
        let (operator, is_prefix) = (self.word(at), at.0 < self.spans.range(target).start);
        self.update(target, None, &|place, _| {
            if is_prefix { format!("{operator}{place}") } else { format!("{place}{operator}") }
        })
    }

    /// Reads a place, changes it and writes it back. `first` is an operand that must be evaluated
    /// before the read, and `change` takes the place and the name of that operand.
    fn update(
        &mut self,
        target: ExpressionId,
        first: Option<&String>,
        change: &dyn Fn(&str, Option<&String>) -> String,
    ) -> Code {
        let own = self.node(target);
        if !self.is_checked(target) {
            let text = change(&self.unchecked(target), None);
            let origin = if let (Type::Pointer(..), Kind::Variable(variable)) = (own.ty, own.kind) {
                Some(self.origin_in(variable))
            } else {
                None
            };
            let (Some(check), Some((_, mask, _, bits))) =
                (self.check_lanes(target), self.lanes(target))
            else {
                return Code { text: format!("({text})"), origin };
            };
            return format!("({check}, {mask} |= {bits}, {text})").into();
        }
        let is_result = root(self.tree, target).is_none() && own.qualifiers.space == Space::Global;
        let ((access, path, ty), name) =
            (self.with_use(is_result, |own| own.reach(target, Action::Update)), self.temporary());
        let operand = format!("{name}v");
        let before =
            first.map_or(String::new(), |text| format!("__auto_type {operand} = ({text}); "));
        let (read, store) =
            (access.needed_read("_CC_READ"), self.store(&access, &path, target, &name, "true"));
        let (change, Access { setup, is_inside, .. }) =
            (change(&name, first.map(|_| &operand)), access);
        format!(
            "({{ {before}{setup} {ty} {name} = 0; if ({is_inside}) {{ {read} {name} = {}{}; }} \
             {ty} {name}r = ({change}); if ({is_inside}) {{ {store} }} {name}r; }})",
            path.object, path.components
        )
        .into()
    }
}
