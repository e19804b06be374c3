//! An access to some bytes, and the text of its checks.

use clcheck_frontend::tree::{ExpressionId, TokenId};
use clcheck_frontend::types::basic::Space;

use super::paths::Path;
use super::variables::Shadow;
use super::{Emitter, space_name};
use crate::Action;
use crate::plan::root;

/// Some bytes that are about to be used, with the names that the checks know them by.
pub(super) struct Access {
    pub(super) site: usize,
    /// The declarations of `origin`, `offset` and `is_inside`.
    pub(super) setup: String,
    pub(super) is_inside: String,
    pub(super) origin: String,
    offset: String,
    space: Space,
    /// The start and the length of each run of bytes, from `offset` on.
    pub(super) runs: Vec<(u64, u64)>,
    /// False for a vector's components, which a compiler may store along with the others.
    pub(super) is_whole: bool,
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
    pub(super) fn fixed_part(&self, path: &Path) -> Option<(String, u64, u64)> {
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
    pub(super) fn own_access(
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
}
