//! Loads and stores.

use clcheck_frontend::tree::{ExpressionId, ExpressionKind as Kind};
use clcheck_frontend::types::Type;
use clcheck_frontend::types::basic::{Scalar, Space};

use super::access::Access;
use super::paths::Path;
use super::{Code, Emitter, TRUSTED, UNKNOWN};
use crate::Action;
use crate::plan::{is_place, root};

impl Emitter<'_> {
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
