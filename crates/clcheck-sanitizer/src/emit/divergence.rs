//! The conditions on which it depends whether a work-item gets to a barrier.
//!
//! A driver may take one work-item's branch for all, so divergence cannot be seen at the barrier.
//! The group votes on the condition instead, wherever one outcome is certain to lead to a barrier
//! that the other passes by.

use clcheck_frontend::tree::{
    Callee, ExpressionId, ExpressionKind as Kind, StatementId, StatementKind, TokenId,
};

use super::Emitter;
use crate::Action;
use crate::plan::inner_statements;

/// A vote's number has this many values.
const MOST_VOTES: u32 = 512;

/// Whether all of a group must call a built-in function together.
pub(super) fn is_collective(name: &str) -> bool {
    matches!(name, "barrier" | "wait_group_events")
        || name.starts_with("async_work_group")
        || (name.starts_with("work_group_") && !name.contains("pipe"))
}

impl Emitter<'_> {
    /// The barrier that evaluating an expression is certain to get to.
    fn barrier_of(&self, id: ExpressionId) -> Option<TokenId> {
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            let own = self.node(id);
            match own.kind {
                Kind::Call(Callee::Function(callee), _) if self.barriers.contains_key(&callee) => {
                    return self.barriers.get(&callee).copied();
                }
                Kind::Call(Callee::Builtin(_), _) if is_collective(self.word(own.at)) => {
                    return Some(own.at);
                }
                Kind::Conditional(first, ..) => pending.push(first),
                Kind::Binary(_, first, _) if matches!(self.word(own.at), "&&" | "||") => {
                    pending.push(first)
                }
                _ => self.tree.for_each_operand(id, |operand| pending.push(operand)),
            }
        }
        None
    }

    /// The barrier that a statement is certain to get to, unless it jumps away before.
    pub(super) fn barrier_in(&self, id: StatementId) -> Option<TokenId> {
        match self.tree.statement(id).kind {
            StatementKind::Expression(value) | StatementKind::Return(Some(value)) => {
                self.barrier_of(value)
            }
            StatementKind::Declare(variable) => {
                self.barrier_of(self.tree.variable(variable).initializer?)
            }
            StatementKind::DoWhile { body, .. } => self.barrier_in(body),
            StatementKind::Sequence(_) => {
                let inner = inner_statements(self.tree, id);
                let end = inner
                    .iter()
                    .position(|own| self.may_jump(*own))
                    .map_or(inner.len(), |index| index + 1);
                inner[..end].iter().find_map(|own| self.barrier_in(*own))
            }
            _ => None,
        }
    }

    fn may_jump(&self, id: StatementId) -> bool {
        let mut pending = vec![(id, false)];
        while let Some((id, is_in_loop)) = pending.pop() {
            match self.tree.statement(id).kind {
                StatementKind::Return(_) | StatementKind::Goto(_) | StatementKind::Label(_) => {
                    return true;
                }
                StatementKind::Break | StatementKind::Continue if !is_in_loop => return true,
                kind => {
                    let is_loop =
                        matches!(kind, StatementKind::Loop { .. } | StatementKind::DoWhile { .. });
                    pending.extend(
                        inner_statements(self.tree, id)
                            .into_iter()
                            .map(|own| (own, is_in_loop || is_loop)),
                    );
                }
            }
        }
        false
    }

    /// The jump that a branch is certain to end with.
    fn jump_of(&self, id: StatementId) -> Option<StatementKind> {
        match self.tree.statement(id).kind {
            jump @ (StatementKind::Return(_) | StatementKind::Break | StatementKind::Continue) => {
                Some(jump)
            }
            StatementKind::Sequence(list) => {
                let (last, before) = self.tree.statement_list(list).split_last()?;
                self.jump_of(*last).filter(|_| !before.iter().any(|own| self.may_jump(*own)))
            }
            _ => None,
        }
    }

    /// For each statement within one, the barrier that is certain to follow it in its own block.
    pub(super) fn barriers_after(
        &self,
        id: StatementId,
        inner: &[StatementId],
    ) -> Vec<Option<TokenId>> {
        let mut after = vec![None; inner.len()];
        if matches!(self.tree.statement(id).kind, StatementKind::Sequence(_))
            && self.plan.has_collectives()
        {
            for index in (1..inner.len()).rev() {
                after[index - 1] = self
                    .barrier_in(inner[index])
                    .or(after[index].filter(|_| !self.may_jump(inner[index])));
            }
        }
        after
    }

    /// Replaces the condition of an `if` or a loop. `next` is the barrier that follows the statement.
    pub(super) fn condition(
        &mut self,
        statement: StatementId,
        test: ExpressionId,
        next: Option<TokenId>,
    ) {
        let text = self.with_use(true, |own| own.value(test)).text;
        if !self.plan.has_collectives() {
            return self.replace(test, text);
        }
        let mut text = format!("({text}) ? 1 : 0");
        if let Some(barrier) = self.stake(statement, next).filter(|_| self.votes < MOST_VOTES) {
            text = self.vote(test, barrier, &text);
        }
        self.replace(test, format!("_cc_branch(_cc, {text})"));
    }

    /// Marks the place of a label, which may lead to a barrier as a condition does.
    pub(super) fn label(&mut self, statement: StatementId) {
        if !self.plan.has_collectives() {
            return;
        }
        // A case's value may have colons of its own.
        let mut open = 1;
        let colon = (self.tree.statement(statement).at.0..self.program.token_count()).find(|at| {
            let word = self.word(TokenId(*at));
            open += i32::from(word == "?") - i32::from(word == ":");
            open == 0
        });
        if let Some(at) = colon.filter(|at| self.word(TokenId(at + 1)) != "}") {
            self.temporaries += 1;
            self.edits.insert(at, (at + 1, format!(": _CC_LABEL({})", self.temporaries)));
        }
    }

    fn vote(&mut self, test: ExpressionId, barrier: Option<TokenId>, value: &str) -> String {
        let site = self.site(barrier.unwrap_or(self.node(test).first), Action::Barrier);
        let condition = self.program.site(self.node(test).first).place;
        self.sites[site].site.add_note(condition, "this differs within the group");
        (self.votes, self.needs_slabs) = (self.votes + 1, true);
        format!("_cc_vote(_cc, {site}, {}, {}, {value})", self.votes - 1, barrier.is_none())
    }

    /// The barrier that a condition decides about, or none if it decides whether the kernel returns.
    fn stake(&self, statement: StatementId, next: Option<TokenId>) -> Option<Option<TokenId>> {
        match self.tree.statement(statement).kind {
            StatementKind::Loop { body, .. } | StatementKind::DoWhile { body, .. } => {
                self.barrier_in(body).map(Some)
            }
            StatementKind::If { then, otherwise, .. } => {
                let branches = || [then].into_iter().chain(otherwise);
                if let Some(barrier) = branches().find_map(|own| self.barrier_in(own)) {
                    return Some(Some(barrier));
                }
                let is_kernel = self.function.is_some_and(|own| self.plan.kernels.contains(&own));
                let jumps: Vec<_> = branches()
                    .filter(|own| self.may_jump(*own))
                    .map(|own| self.jump_of(own))
                    .collect();
                match jumps[..] {
                    [Some(_)] if next.is_some() => Some(next),
                    [Some(StatementKind::Return(_))]
                        if is_kernel && !branches().any(|own| self.may_wait(own)) =>
                    {
                        Some(None)
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// Whether a statement has a loop or a branch, in which there may be a barrier.
    fn may_wait(&self, id: StatementId) -> bool {
        let is_simple = |own: &StatementId| inner_statements(self.tree, *own).is_empty();
        !matches!(self.tree.statement(id).kind, StatementKind::Return(_))
            && !inner_statements(self.tree, id).iter().all(is_simple)
    }
}
