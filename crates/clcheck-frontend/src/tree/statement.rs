//! Statements.

use super::{ExpressionId, List, StatementId, TokenId, VariableId};
use crate::lex::Sym;

#[derive(Clone, Copy)]
pub struct Statement {
    pub kind: StatementKind,
    /// Its first token; for a block in braces, the closing one.
    pub at: TokenId,
}

#[derive(Clone, Copy)]
pub enum StatementKind {
    /// Something that was skipped, and may do anything.
    Error,
    /// Inline assembly, which may do anything too.
    Assembly,
    Empty,
    Expression(ExpressionId),
    /// The start of a variable's lifetime, where its initializer runs.
    Declare(VariableId),
    /// Statements one after another: in braces, of one declaration, or labels and their statement.
    Sequence(List),
    If {
        test: ExpressionId,
        then: StatementId,
        otherwise: Option<StatementId>,
    },
    /// `while` and `for`. The first clause of a `for` precedes the loop in a `Sequence`.
    Loop {
        test: Option<ExpressionId>,
        step: Option<ExpressionId>,
        body: StatementId,
    },
    DoWhile {
        body: StatementId,
        test: ExpressionId,
    },
    Switch {
        test: ExpressionId,
        body: StatementId,
    },
    /// `Case`, `Default` and `Label` mark a position in a `Sequence`, and hold no statement.
    Case,
    Default,
    Label(Sym),
    Goto(Sym),
    Break,
    Continue,
    Return(Option<ExpressionId>),
}
