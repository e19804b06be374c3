//! The typed tree of one program: flat arenas, addressed by typed ids.
//!
//! The parser and the semantics build it, and each pass walks it. An expression's operands always
//! precede it in the arena, so many passes are one loop. Chains such as `a + b + …` and
//! `else if` may be of any length, so a pass that recurses must follow those with a loop.

mod declaration;
mod expression;
mod statement;

use std::cell::Cell;

pub(crate) use self::declaration::Mention;
pub use self::declaration::{Function, Storage, Variable};
pub use self::expression::{Callee, Category, Constant, Expression, ExpressionKind};
pub use self::statement::{Statement, StatementKind};
pub use crate::tokens::TokenId;
use crate::tokens::ids;
use crate::types::{Scalar, Type, Types};

ids! {
    /// An expression or an initializer.
    ExpressionId,
    /// A statement.
    StatementId,
    /// A variable or a parameter.
    VariableId,
    /// A function, with all its declarations.
    FunctionId,
}

/// A run of ids in one of the tree's lists.
#[derive(Clone, Copy, Debug)]
pub struct List {
    start: u32,
    end: u32,
}

pub struct Tree {
    pub types: Types,
    pub expressions: Vec<Expression>,
    pub statements: Vec<Statement>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// The constructs outside expressions that may need a capability.
    pub(crate) mentions: Vec<(TokenId, Mention)>,
    expression_lists: Vec<ExpressionId>,
    statement_lists: Vec<StatementId>,
}

thread_local! {
    /// The emptied arena of this thread's last tree. For a large program, getting fresh pages from
    /// the system takes a quarter of the time. Analyses run on threads that end with their job.
    static SPARE_ARENA: Cell<Vec<Expression>> = const { Cell::new(Vec::new()) };
}

impl Drop for Tree {
    fn drop(&mut self) {
        self.expressions.clear();
        SPARE_ARENA.set(std::mem::take(&mut self.expressions));
    }
}

impl Tree {
    pub(crate) fn new(types: Types) -> Self {
        Self {
            types,
            expressions: SPARE_ARENA.take(),
            statements: Vec::new(),
            variables: Vec::new(),
            functions: Vec::new(),
            mentions: Vec::new(),
            expression_lists: Vec::new(),
            statement_lists: Vec::new(),
        }
    }

    // These are inlined even in an unoptimised build script, where they run for every node.

    #[inline(always)]
    pub fn expression(&self, id: ExpressionId) -> &Expression {
        &self.expressions.as_slice()[id.0 as usize]
    }

    #[inline(always)]
    pub fn statement(&self, id: StatementId) -> &Statement {
        &self.statements.as_slice()[id.0 as usize]
    }

    #[inline(always)]
    pub fn variable(&self, id: VariableId) -> &Variable {
        &self.variables.as_slice()[id.0 as usize]
    }

    #[inline(always)]
    pub fn function(&self, id: FunctionId) -> &Function {
        &self.functions.as_slice()[id.0 as usize]
    }

    pub(crate) fn expression_mut(&mut self, id: ExpressionId) -> &mut Expression {
        &mut self.expressions[id.0 as usize]
    }

    pub(crate) fn variable_mut(&mut self, id: VariableId) -> &mut Variable {
        &mut self.variables[id.0 as usize]
    }

    pub(crate) fn function_mut(&mut self, id: FunctionId) -> &mut Function {
        &mut self.functions[id.0 as usize]
    }

    pub(crate) fn add_statement(&mut self, kind: StatementKind, at: TokenId) -> StatementId {
        self.statements.push(Statement { kind, at });
        StatementId(self.statements.len() as u32 - 1)
    }

    pub(crate) fn add_expression_list(&mut self, items: &[ExpressionId]) -> List {
        let start = self.expression_lists.len() as u32;
        self.expression_lists.extend_from_slice(items);
        List { start, end: start + items.len() as u32 }
    }

    pub(crate) fn add_statement_list(&mut self, items: &[StatementId]) -> List {
        let start = self.statement_lists.len() as u32;
        self.statement_lists.extend_from_slice(items);
        List { start, end: start + items.len() as u32 }
    }

    pub fn expression_list(&self, list: List) -> &[ExpressionId] {
        &self.expression_lists[list.start as usize..list.end as usize]
    }

    pub fn statement_list(&self, list: List) -> &[StatementId] {
        &self.statement_lists[list.start as usize..list.end as usize]
    }

    /// An expression as it was written, without the implicit conversions around it.
    pub fn unconverted(&self, mut id: ExpressionId) -> ExpressionId {
        while let ExpressionKind::Convert(operand) = self.expression(id).kind {
            id = operand;
        }
        id
    }

    /// Calls `visit` for each operand that is evaluated, from left to right. It does not enter
    /// the statements of a block or a statement expression.
    pub fn for_each_operand(&self, id: ExpressionId, mut visit: impl FnMut(ExpressionId)) {
        use ExpressionKind as Kind;
        match self.expression(id).kind {
            Kind::Literal | Kind::Text | Kind::Named(_) | Kind::Variable(_) | Kind::Measure => {}
            Kind::Block(_) | Kind::Statements(..) => {}
            Kind::Convert(operand)
            | Kind::Cast(operand)
            | Kind::Reinterpret(operand)
            | Kind::Unary(operand)
            | Kind::Step(operand)
            | Kind::Address(operand)
            | Kind::Dereference(operand)
            | Kind::Member(operand)
            | Kind::Swizzle(operand)
            | Kind::Compound(operand) => visit(operand),
            Kind::Binary(_, left, right)
            | Kind::Assign(_, left, right)
            | Kind::Index(left, right) => {
                visit(left);
                visit(right);
            }
            Kind::Conditional(test, yes, no) => [test, yes, no].into_iter().for_each(visit),
            Kind::Error(list) | Kind::Call(_, list) | Kind::Parts(list) => {
                self.expression_list(list).iter().copied().for_each(visit);
            }
        }
    }

    /// Whether the object at an index of the arena is read or written, and not only measured or
    /// pointed to.
    pub(crate) fn is_accessed(&self, index: usize) -> bool {
        let next = self.expressions.get(index + 1).map(|next| next.kind);
        let is_addressed =
            matches!(next, Some(ExpressionKind::Address(object)) if object.0 as usize == index);
        self.expressions[index].is_evaluated && !is_addressed
    }

    /// The expressions of a function's body.
    pub(crate) fn expressions_of(&self, function: &Function) -> &[Expression] {
        &self.expressions[function.expressions.start as usize..function.expressions.end as usize]
    }
}

/// Sums can be of any length, so the search for a literal gives up after this many operators.
const MOST_STEPS_TO_LITERAL: usize = 64;

impl Tree {
    /// The constant without a suffix that gives an expression the type [`Scalar::Literal`].
    pub(crate) fn origin_of_literal(&self, mut id: ExpressionId) -> TokenId {
        for _ in 0..MOST_STEPS_TO_LITERAL {
            let mut origin = None;
            self.for_each_operand(id, |operand| {
                let operand = self.unconverted(operand);
                if matches!(self.expression(operand).ty, Type::Number(Scalar::Literal, 1)) {
                    origin.get_or_insert(operand);
                }
            });
            let Some(operand) = origin else { break };
            id = operand;
        }
        self.expression(id).at
    }
}
