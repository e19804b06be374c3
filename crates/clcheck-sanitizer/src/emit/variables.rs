//! Variables: their origins, and the shadows that say which of their bytes are stored.

use std::fmt::Write;

use clcheck_frontend::tree::{ExpressionId, ExpressionKind as Kind, Storage, TokenId, VariableId};
use clcheck_frontend::types::Type;
use clcheck_frontend::types::basic::Space;

use super::{Code, Emitter, TRUSTED, UNKNOWN, space_name};
use crate::{Action, Object};

/// A larger private variable counts as stored, since its shadow would double it.
const MOST_PRIVATE_BYTES: u64 = 4096;

#[derive(Clone)]
pub(super) enum Shadow {
    /// A scalar or a vector. One variable has a bit for each stored lane, and another the number of
    /// the object that an unstored value came from.
    Lanes { mask: String, source: String },
    /// An array with a byte for each byte.
    Bytes(String),
    /// It is `local`, and starts here among the group's memory.
    Cells(u32),
}

impl Emitter<'_> {
    /// The number of a variable, or of what a kernel's parameter points to.
    pub(super) fn number(&mut self, id: VariableId) -> usize {
        let (variable, types) = (self.tree.variable(id), &self.tree.types);
        *self.numbers.entry(id).or_insert_with(|| {
            let (element, is_array) = match variable.ty.ty {
                Type::Pointer(to, _) if variable.storage == Storage::Parameter => {
                    (types.get(to), true)
                }
                ty => (types.leaf(ty), matches!(ty, Type::Array(_))),
            };
            let element = types
                .layout(element)
                .filter(|own| own.size > 0)
                .map_or(("byte".into(), 1), |own| (self.program.spelling(element), own.size));
            let name = self.program.text(variable.at).to_owned();
            self.objects.push(Object {
                name,
                site: self.program.site(variable.at),
                element,
                is_array,
            });
            self.objects.len()
        })
    }

    pub(super) fn object_id(&mut self, id: VariableId, space: Space) -> String {
        format!("{} << 30 | {}", space_name(space), self.number(id))
    }

    /// The space that a variable lives in.
    pub(super) fn space_of(&self, id: VariableId) -> Space {
        match self.tree.variable(id).ty.qualifiers.space {
            Space::Unqualified | Space::Unknown => Space::Private,
            space => space,
        }
    }

    /// The origin of the variable's own memory.
    pub(super) fn object(&mut self, id: VariableId) -> String {
        let (variable, space) = (self.tree.variable(id), self.space_of(id));
        let Some(size) = self.size_of(variable.ty.ty) else { return TRUSTED.into() };
        let (base, object) = (
            self.address(&format!("&{}", self.word(variable.at)), space),
            self.object_id(id, space),
        );
        match self.shadows.get(&id) {
            Some(Shadow::Cells(start)) => {
                format!("_cc_local(_cc, {base}, {object}, {size}, {start})")
            }
            Some(Shadow::Bytes(own)) => {
                format!("_cc_object({base}, {size}, {object}, 0, 0, {own})")
            }
            _ => format!("_cc_object({base}, {size}, {object}, 0, 0, 0)"),
        }
    }

    /// The variable that has a pointer variable's origin, unless the pointer can change unseen.
    pub(super) fn origin_variable(&self, id: VariableId) -> Option<String> {
        let variable = self.tree.variable(id);
        let is_plain = matches!(variable.storage, Storage::Parameter | Storage::Automatic)
            && self.space_of(id) == Space::Private;
        (matches!(variable.ty.ty, Type::Pointer(..))
            && is_plain
            && !self.plan.addressed.contains(&id))
        .then(|| format!("_cc_of{}", id.0))
    }

    /// A pointer's text, which also puts its origin in a variable.
    pub(super) fn with_origin_in(&mut self, target: &str, id: ExpressionId, code: Code) -> String {
        // A null pointer constant must stay one.
        if self.is_null(id) {
            return code.text;
        }
        let (own, origin) = (self.temporary(), self.origin_of(&code));
        format!("({{ __auto_type {own} = ({}); {target} = {origin}; {own}; }})", code.text)
    }

    pub(super) fn is_null(&self, id: ExpressionId) -> bool {
        let own = self.node(self.tree.unconverted(id));
        match own.kind {
            Kind::Cast(operand) => self.is_null(operand),
            Kind::Literal | Kind::Named(_) => !matches!(own.ty, Type::Array(_)),
            _ => false,
        }
    }

    pub(super) fn declare(&mut self, id: VariableId) {
        let (variable, space) = (self.tree.variable(id), self.space_of(id));
        let size = self.size_of(variable.ty.ty);
        if space == Space::Local {
            return self.declare_local(id, size);
        }
        if variable.storage != Storage::Automatic || space != Space::Private {
            return;
        }
        let origin = self.origin_variable(id);
        if let Some(origin) = &origin {
            let _ = writeln!(self.hoisted, "_cc_origin {origin} = {TRUSTED};");
        }
        let is_addressed = self.plan.addressed.contains(&id);
        let is_braced = variable.initializer.is_some_and(|own| {
            matches!(self.node(self.tree.unconverted(own)).kind, Kind::Parts(_))
        });
        if matches!(variable.ty.ty, Type::Number(..)) && !is_addressed && !is_braced {
            if variable.initializer.is_none() || self.plan.copied_into.contains(&id) {
                let number = self.number(id).to_string();
                let mask =
                    self.hoist("uint", if variable.initializer.is_some() { "~0u" } else { "0" });
                let source = self.hoist("uint", &number);
                // An optimiser may drop all the code around a use of an unset variable.
                let next = variable.at.0 + 1;
                if matches!(self.word(TokenId(next)), "," | ";") {
                    let text = format!(
                        "{} = ({mask} = 0, {source} = {number}, 0)",
                        self.word(variable.at)
                    );
                    self.edits.insert(variable.at.0, (next, text));
                }
                self.shadows.insert(id, Shadow::Lanes { mask, source });
            }
        } else if let (None, Some(size @ 1..=MOST_PRIVATE_BYTES)) = (variable.initializer, size)
            && !matches!(variable.ty.ty, Type::Pointer(..))
            && !(is_addressed && self.plan.loses_private_pointers)
        {
            let name = self.temporary();
            let _ = writeln!(self.hoisted, "uchar {name}[{size}] = {{0}};");
            self.shadows.insert(id, Shadow::Bytes(name));
        } else if variable.initializer.is_none() && !matches!(variable.ty.ty, Type::Pointer(..)) {
            self.trusts_a_variable = true;
        }
        let Some(value) = variable.initializer else { return };
        let text = match (origin, self.shadows.get(&id).cloned()) {
            (Some(origin), _) => {
                // A pointer in braces has the origin of what is in them.
                let inner = self.only_part(value);
                let code = self.with_use(false, |own| own.value(inner));
                let text = self.with_origin_in(&origin, inner, code);
                return self.replace(inner, text);
            }
            (_, Some(Shadow::Lanes { mask, source })) => {
                let (text, unstored) = self.with_use(false, |own| own.copy(value));
                let own = self.temporary();
                format!(
                    "({{ __auto_type {own} = ({text}); {mask} = ({source} = {unstored}) ? 0 : ~0u; {own}; }})"
                )
            }
            _ => self.with_use(false, |own| own.copy(value)).0,
        };
        self.replace(value, text);
    }

    fn only_part(&self, id: ExpressionId) -> ExpressionId {
        match self.node(id).kind {
            Kind::Parts(list) => self.tree.expression_list(list).first().copied().unwrap_or(id),
            _ => id,
        }
    }

    fn declare_local(&mut self, id: VariableId, size: Option<u64>) {
        let at = self.tree.variable(id).at;
        if !self.function.is_some_and(|own| self.plan.kernels.contains(&own)) {
            return self.give_up(at, "it calls a kernel that has `local` variables".into());
        }
        let Some(size) = size.and_then(|own| u32::try_from(own).ok()) else { return };
        self.shadows.insert(id, Shadow::Cells(self.local_bytes));
        (self.local_bytes, self.needs_slabs) =
            (self.local_bytes.saturating_add(size.next_multiple_of(4)), true);
        // The search by address learns of it at the end of its declaration.
        let mut end = at.0;
        while end + 1 < self.program.token_count() && self.word(TokenId(end)) != ";" {
            end = self.spans.partner(end).max(end) + 1;
        }
        let origin = self.object(id);
        let offer = self.offer(&origin);
        self.edits.entry(end).or_insert((end + 1, ";".into())).1 += &offer;
    }

    /// The shadow of a place that is some lanes of a variable, with a bit for each of those.
    pub(super) fn lanes(&self, id: ExpressionId) -> Option<(VariableId, String, String, u32)> {
        let variable = crate::plan::root(self.tree, id)?;
        let Shadow::Lanes { mask, source } = self.shadows.get(&variable)?.clone() else {
            return None;
        };
        Some((
            variable,
            mask,
            source,
            self.lanes_of(id).iter().fold(0, |bits, lane| bits | 1 << lane),
        ))
    }

    /// The lanes of a vector that a swizzle names, or else all of an expression's own.
    pub(super) fn lanes_of(&self, id: ExpressionId) -> Vec<u32> {
        let own = self.node(id);
        let Kind::Swizzle(vector) = own.kind else {
            return (0..if let Type::Number(_, width) = own.ty { width.into() } else { 1 })
                .collect();
        };
        let (all, name) = (self.lanes_of(vector), self.word(own.at));
        let half = all.len().div_ceil(2);
        let indices: Vec<usize> = match name {
            "lo" => (0..half).collect(),
            "hi" => (half..2 * half).collect(),
            "even" | "odd" => {
                (0..half).map(|index| 2 * index + usize::from(name == "odd")).collect()
            }
            _ if name.starts_with(['s', 'S']) => {
                name[1..].chars().filter_map(|digit| Some(digit.to_digit(16)? as usize)).collect()
            }
            _ => name.chars().filter_map(|letter| Some("xyzwrgba".find(letter)? % 4)).collect(),
        };
        indices.into_iter().filter_map(|index| all.get(index).copied()).collect()
    }

    /// An expression that reports a use of unstored lanes.
    pub(super) fn check_lanes(&mut self, id: ExpressionId) -> Option<String> {
        let (variable, mask, source, bits) = self.lanes(id)?;
        let (number, at) = (self.number(variable), self.node(id).first);
        let site =
            self.with_use(self.is_used && bits.count_ones() == 1, |own| own.site(at, Action::Read));
        let fault = format!("{source} == {number} ? _CC_UNSTORED : _CC_UNSTORED_COPY");
        Some(format!(
            "(({mask} & {bits}) == {bits} ? (void)0 : _cc_note(_cc, {site}, {fault}, {source}, 0, 0))"
        ))
    }

    /// The origin of a pointer that is read from a variable.
    pub(super) fn origin_in(&self, id: VariableId) -> String {
        self.origin_variable(id).unwrap_or(UNKNOWN.into())
    }
}
