//! Statements: jumps, labels and `switch`.

use std::collections::{BTreeMap, HashMap};

use super::Semantics;
use super::conversion::Purpose;
use crate::diagnostic::Cause;
use crate::lex::{Sym, sym};
use crate::target::Question;
use crate::tree::{Constant, ExpressionId, ExpressionKind, StatementId, StatementKind, TokenId};
use crate::types::Type;

/// What is known of the function or block whose statements are being read.
#[derive(Default)]
pub(crate) struct BodyState {
    /// The result type. `None` in a block that takes the type from its first `return`.
    result: Option<Type>,
    pub(super) may_be_kernel: bool,
    pub(super) block_depth: u16,
    loops: usize,
    switches: Vec<Switch>,
    labels: HashMap<Sym, TokenId>,
    gotos: Vec<TokenId>,
    /// Some statements were skipped, and may hold labels.
    is_partial: bool,
}

struct Switch {
    ty: Type,
    /// From the first value of each case, to its last and its token.
    cases: BTreeMap<i64, (i64, TokenId)>,
    default: Option<TokenId>,
}

impl BodyState {
    pub(super) fn new(result: Option<Type>, may_be_kernel: bool, block_depth: u16) -> Self {
        Self { result, may_be_kernel, block_depth, ..Self::default() }
    }
}

impl Semantics<'_> {
    /// Leaves a function or a block, and gives the type of its result.
    pub(crate) fn end_body(&mut self, outer: BodyState) -> Option<Type> {
        let body = std::mem::replace(&mut self.body, outer);
        self.scopes.leave();
        let mut labels: Vec<TokenId> = body.labels.values().copied().collect();
        labels.sort_unstable();
        for &name in body.gotos.iter().filter(|_| !body.is_partial) {
            if !body.labels.contains_key(&self.tokens.sym(name))
                && self.spend(name, 50 * labels.len())
            {
                let nearest = self.suggest(name, &labels);
                self.report(Cause::NoLabel, name, &[&name]).nearest(nearest);
            }
        }
        body.result
    }

    /// Adds the node for a statement that was skipped.
    pub(crate) fn skipped_statement(&mut self, at: TokenId) -> StatementId {
        self.body.is_partial = true;
        self.tree.add_statement(StatementKind::Error, at)
    }

    pub(crate) fn begin_loop(&mut self) {
        self.body.loops += 1;
    }

    pub(crate) fn end_loop(&mut self) {
        self.body.loops -= 1;
    }

    /// Starts a `switch`. `test` is `None` if its heading could not be read.
    pub(crate) fn begin_switch(&mut self, at: TokenId, test: Option<ExpressionId>) {
        let ty = match test.map(|test| self.tree.types.as_number(self.type_of(test))) {
            Some(Type::Number(scalar, 1)) if scalar.is_integer() => {
                Type::Number(scalar.promoted(), 1)
            }
            None | Some(Type::Unknown | Type::Atomic(_)) => Type::Unknown,
            Some(other) => {
                self.report(Cause::NotInteger, at, &[&"the value of a `switch`", &other]);
                Type::Unknown
            }
        };
        self.body.switches.push(Switch { ty, cases: BTreeMap::new(), default: None });
    }

    pub(crate) fn end_switch(&mut self) {
        self.body.switches.pop();
    }

    /// `case first:`, or GNU C's `case first ... last:`.
    pub(crate) fn case(
        &mut self,
        at: TokenId,
        first: ExpressionId,
        last: Option<ExpressionId>,
    ) -> StatementId {
        let ty = self.innermost_switch(at).map_or(Type::Unknown, |switch| switch.ty);
        let mut value_of = |value| {
            let number = Constant::Integer(self.integer_constant(value, "the value of a `case`")?);
            if let Constant::Integer(number) = self.convert_constant(number, ty) {
                Some(number)
            } else {
                None
            }
        };
        let least = value_of(first);
        let most = last.map_or(least, value_of);
        if let (Some(least), Some(most), Some(switch)) =
            (least, most, self.body.switches.last_mut())
            && least <= most
        {
            match switch.cases.range(..=most).next_back() {
                Some((_, &(end, earlier))) if end >= least => {
                    let what = format!("a case for {}", least);
                    self.report(Cause::RepeatedCase, at, &[&what]).related(earlier, "here");
                }
                _ => {
                    switch.cases.insert(least, (most, at));
                }
            }
        }
        self.tree.add_statement(StatementKind::Case, at)
    }

    pub(crate) fn default_case(&mut self, at: TokenId) -> StatementId {
        if let Some(earlier) =
            self.innermost_switch(at).and_then(|switch| switch.default.replace(at))
        {
            self.report(Cause::RepeatedCase, at, &[&"a `default`"]).related(earlier, "here");
        }
        self.tree.add_statement(StatementKind::Default, at)
    }

    fn innermost_switch(&mut self, at: TokenId) -> Option<&mut Switch> {
        if self.body.switches.is_empty() {
            self.report(Cause::Outside, at, &[&at, &"a `switch`"]);
        }
        self.body.switches.last_mut()
    }

    pub(crate) fn label(&mut self, name: TokenId) -> StatementId {
        let symbol = self.tokens.sym(name);
        if let Some(earlier) = self.body.labels.insert(symbol, name) {
            self.report_redefinition(name, earlier);
        }
        self.tree.add_statement(StatementKind::Label(symbol), name)
    }

    pub(crate) fn goto(&mut self, at: TokenId, name: TokenId) -> StatementId {
        self.body.gotos.push(name);
        self.tree.add_statement(StatementKind::Goto(self.tokens.sym(name)), at)
    }

    /// `break` or `continue`.
    pub(crate) fn jump(&mut self, at: TokenId) -> StatementId {
        let is_break = self.tokens.sym(at) == sym::BREAK;
        if self.body.loops == 0 && (!is_break || self.body.switches.is_empty()) {
            let wanted = if is_break { "a loop or a `switch`" } else { "a loop" };
            self.report(Cause::Outside, at, &[&at, &wanted]);
        }
        self.tree.add_statement(
            if is_break { StatementKind::Break } else { StatementKind::Continue },
            at,
        )
    }

    pub(crate) fn return_value(&mut self, at: TokenId, value: Option<ExpressionId>) -> StatementId {
        let mut value = value.map(|value| self.read(value));
        let given = value.map_or(Type::Void, |value| self.type_of(value));
        match (*self.body.result.get_or_insert(given), &mut value) {
            (Type::Unknown, _) => {}
            (Type::Void, _) if matches!(given, Type::Void | Type::Unknown) => {}
            (Type::Void, _) => {
                self.report(Cause::UnwantedValue, at, &[]);
            }
            (result, None) => {
                self.report(Cause::MissingValue, at, &[&result]);
            }
            (result, Some(value)) => {
                *value = self.convert(*value, result, Purpose::Store(self.node(*value).first))
            }
        }
        self.tree.add_statement(StatementKind::Return(value), at)
    }

    /// The keyword of inline assembly.
    pub(crate) fn assembly(&mut self, at: TokenId) {
        self.report(Cause::InlineAssembly, at, &[]);
        if self.tokens.sym(at) == sym::ASM
            && !self.answers.ask(Question::Defines("__NV_CL_C_VERSION"))
        {
            self.report(Cause::ForeignSyntax, at, &[&"`asm` without underscores"]);
        }
    }

    /// `({ … })`, whose value is that of the last statement.
    pub(crate) fn statement_expression(&mut self, at: TokenId, body: StatementId) -> ExpressionId {
        if self.scopes.depth() == 0 {
            self.report(Cause::Outside, at, &[&"({ … })", &"a function"]);
        }
        let mut last = body;
        while let StatementKind::Sequence(list) = self.tree.statement(last).kind
            && (last == body || self.tokens.sym(self.tree.statement(last).at) != sym::R_BRACE)
            && let Some(inner) = self
                .tree
                .statement_list(list)
                .iter()
                .rfind(|id| !matches!(self.tree.statement(**id).kind, StatementKind::Empty))
        {
            last = *inner;
        }
        let (ty, constant, value) = match self.tree.statement(last).kind {
            StatementKind::Expression(value) => {
                let read = self.read(value);
                (self.type_of(read), Constant::No, Some(value))
            }
            StatementKind::Error => (Type::Unknown, Constant::Unknown, None),
            _ => (Type::Void, Constant::No, None),
        };
        self.add_value(ExpressionKind::Statements(body, value), ty, constant, at, at)
    }
}
