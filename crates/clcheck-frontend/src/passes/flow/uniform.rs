//! Which built-ins tell work-items apart, and the idioms that use them to get a common value.

use crate::lex::{Sym, sym};
use crate::tokens::Tokens;
use crate::tree::{Callee, Constant, ExpressionId, ExpressionKind, Tree};

/// Whether all the work-items of a group must call this built-in together.
pub(super) fn is_collective(name: &str) -> bool {
    matches!(name, "barrier" | "wait_group_events")
        || name.starts_with("work_group_")
        || name.starts_with("async_work_group_")
}

/// What is known of the work-groups in which a function runs.
#[derive(Clone, Copy)]
pub(super) struct WorkGroup<'a> {
    pub(super) tree: &'a Tree,
    pub(super) tokens: Tokens<'a>,
    /// The size in each dimension, if it is fixed.
    pub(super) sizes: Option<[u32; 3]>,
    /// What [`origins`] gives.
    pub(super) origins: &'a [Option<ExpressionId>],
}

/// By variable, the call of a built-in that initialises the variable.
pub(super) fn origins(tree: &Tree) -> Vec<Option<ExpressionId>> {
    let mut origins = Vec::with_capacity(tree.variables.len());
    for variable in &tree.variables {
        origins.push(variable.initializer.and_then(|value| origin(tree, &origins, value)));
    }
    origins
}

fn origin(
    tree: &Tree,
    known: &[Option<ExpressionId>],
    mut id: ExpressionId,
) -> Option<ExpressionId> {
    loop {
        id = match tree.expression(id).kind {
            ExpressionKind::Convert(operand) | ExpressionKind::Cast(operand) => operand,
            ExpressionKind::Variable(variable) => return *known.get(variable.0 as usize)?,
            ExpressionKind::Call(Callee::Builtin(_), _) => return Some(id),
            _ => return None,
        };
    }
}

impl<'a> WorkGroup<'a> {
    /// Whether this call of a built-in gives the work-items of a group different ids.
    pub(super) fn is_id(&self, call: ExpressionId) -> bool {
        match self.tokens.text(self.tree.expression(call).at) {
            "get_global_id" | "get_local_id" => self.size_along(call) != Some(1),
            "get_global_linear_id" | "get_local_linear_id" => self.sizes != Some([1; 3]),
            "get_sub_group_id" | "get_sub_group_local_id" => self.sizes != Some([1; 3]),
            _ => false,
        }
    }

    /// Whether this call of a built-in gives all the work-items of a group the same result.
    pub(super) fn gives_one_result(&self, call: ExpressionId) -> bool {
        let name = self.tokens.text(self.tree.expression(call).at);
        is_collective(name) && !name.starts_with("work_group_scan")
    }

    /// Whether an operation on an id may well give the whole group one value.
    pub(super) fn cancels_id(
        &self,
        operator: Sym,
        left: ExpressionId,
        right: ExpressionId,
    ) -> bool {
        if !matches!(operator, sym::SLASH | sym::SHR | sym::MINUS | sym::LT | sym::GE) {
            return false;
        }
        // A linear id is divided by the product of the group's sizes.
        if let ExpressionKind::Binary(sym::STAR, _, factor) =
            self.tree.expression(self.tree.unconverted(right)).kind
            && operator == sym::SLASH
            && matches!(self.origin(factor), Some(("get_local_size", _)))
        {
            return true;
        }
        match (operator, self.origin(left), self.origin(right)) {
            (sym::SLASH | sym::SHR, Some(("get_global_id", _)), _)
            | (sym::SLASH, _, Some(("get_local_size" | "get_enqueued_local_size", _)))
            | (sym::MINUS, Some(("get_global_id", _)), Some(("get_local_id", _)))
            | (sym::LT | sym::GE, Some(("get_local_id", _)), Some(("get_local_size", _)))
            | (sym::LT | sym::GE, Some(("get_global_id", _)), Some(("get_global_size", _))) => true,
            (sym::LT | sym::GE | sym::SLASH, Some(("get_local_id", call)), _) => {
                matches!((self.size_along(call), self.integer(right)), (Some(size), Some(bound)) if size <= bound)
            }
            _ => false,
        }
    }

    /// Whether a loop is like `for (i = get_local_id(0); i < 256; i += 64)`, which is written to
    /// give each work-item the same number of trips.
    pub(super) fn shares_evenly(&self, test: ExpressionId, step: ExpressionId) -> bool {
        let kind = |id| self.tree.expression(self.tree.unconverted(id)).kind;
        let (
            ExpressionKind::Binary(sym::LT, counter, bound),
            ExpressionKind::Assign(sym::ADD_ASSIGN, _, stride),
        ) = (kind(test), kind(step))
        else {
            return false;
        };
        let Some(bound) = self.integer(bound) else { return false };
        if matches!(self.origin(counter), Some(("get_global_id", _))) {
            return false;
        }
        match self.integer(stride) {
            Some(stride) => stride > 1 && bound % stride == 0,
            None => matches!(self.origin(stride), Some(("get_local_size", _))),
        }
    }

    fn integer(&self, id: ExpressionId) -> Option<i64> {
        match self.tree.expression(id).constant {
            Constant::Integer(value) => Some(value),
            _ => None,
        }
    }

    /// The group's size in the dimension that a call such as `get_local_id(1)` names.
    fn size_along(&self, call: ExpressionId) -> Option<i64> {
        let ExpressionKind::Call(_, arguments) = self.tree.expression(call).kind else {
            return None;
        };
        let dimension = self.integer(*self.tree.expression_list(arguments).first()?)?;
        self.sizes?.get(dimension as usize).map(|&size| i64::from(size))
    }

    /// The name and the call of the built-in from which a value, or its initial value, comes.
    fn origin(&self, id: ExpressionId) -> Option<(&'a str, ExpressionId)> {
        let call = origin(self.tree, self.origins, id)?;
        Some((self.tokens.text(self.tree.expression(call).at), call))
    }
}
