//! Expressions.

use super::{ExpressionId, FunctionId, List, StatementId, TokenId, VariableId};
use crate::builtins::{Overload, RuleId, Special};
use crate::lex::Sym;
use crate::types::{Qualifiers, Type};

#[derive(Clone, Copy)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub ty: Type,
    /// The object's qualifiers, if the expression is an lvalue.
    pub qualifiers: Qualifiers,
    pub category: Category,
    pub constant: Constant,
    /// Its first token, not counting parentheses.
    pub first: TokenId,
    /// Its operator, or else its name or literal.
    pub at: TokenId,
    /// False inside `sizeof` and the like.
    pub is_evaluated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Value,
    /// An lvalue.
    Object,
    /// Components of a vector object, which can be assigned but have no address.
    Components,
    /// A swizzle that names a component twice, and so cannot be assigned.
    RepeatedComponents,
}

/// What is known of a value before the program runs.
#[derive(Clone, Copy, Debug)]
pub enum Constant {
    /// The value is no arithmetic constant.
    No,
    /// The value may be a constant, but is not known.
    Unknown,
    Integer(i64),
    Real(f64),
}

#[derive(Clone, Copy)]
pub enum ExpressionKind {
    /// Something wrong or not understood, with those of its operands that were read.
    Error(List),
    /// A number or a character.
    Literal,
    /// A string literal.
    Text,
    /// An enumerator, or a built-in constant with the rules that apply to it.
    Named(&'static [RuleId]),
    Variable(VariableId),
    /// An implicit conversion, such as that of an array to a pointer.
    Convert(ExpressionId),
    Cast(ExpressionId),
    /// `as_type`
    Reinterpret(ExpressionId),
    /// `+`, `-`, `~` or `!`.
    Unary(ExpressionId),
    /// `++` or `--`, before or after its operand.
    Step(ExpressionId),
    Address(ExpressionId),
    /// `*p`, and the first half of `p->member`.
    Dereference(ExpressionId),
    /// Any binary operator that does not assign, the comma included.
    Binary(Sym, ExpressionId, ExpressionId),
    /// `=`, or a compound assignment such as `+=`.
    Assign(Sym, ExpressionId, ExpressionId),
    Conditional(ExpressionId, ExpressionId, ExpressionId),
    /// A pointer, an array or a vector, and then the index, whichever way they were written.
    Index(ExpressionId, ExpressionId),
    /// The member whose name is at [`Expression::at`].
    Member(ExpressionId),
    /// The components whose name is at [`Expression::at`].
    Swizzle(ExpressionId),
    Call(Callee, List),
    /// A vector literal, or an initializer in braces.
    Parts(List),
    /// A compound literal, with its initializer.
    Compound(ExpressionId),
    /// `sizeof`, `vec_step`, `_Alignof` or `__builtin_offsetof`.
    Measure,
    /// `({ … })`, with the expression that gives its value.
    Statements(StatementId, Option<ExpressionId>),
    /// A block literal, with its body.
    Block(StatementId),
}

#[derive(Clone, Copy)]
pub enum Callee {
    Function(FunctionId),
    /// The built-in's name is at [`Expression::at`].
    Builtin(&'static Overload),
    Special(Special),
    Block,
}
