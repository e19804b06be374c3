//! Variables and functions.

use std::ops::Range;

use super::{Constant, ExpressionId, FunctionId, StatementId, TokenId, VariableId};
use crate::builtins::{RuleId, Syntax};
use crate::types::{PrototypeId, Qualified, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Parameter,
    /// Declared in a function, without `static` or `extern`.
    Automatic,
    /// At program scope, or `static`.
    Lasting,
    /// `extern`, and not defined so far.
    External,
}

#[derive(Clone)]
pub struct Variable {
    /// Its name, or for a parameter without one, its type.
    pub at: TokenId,
    pub has_name: bool,
    /// The token that names its type.
    pub type_at: TokenId,
    /// Its type, with the address space that it lives in, whether or not that is written.
    pub ty: Qualified,
    pub storage: Storage,
    pub initializer: Option<ExpressionId>,
    /// The variable's value, if it is a constant.
    pub value: Constant,
    /// How many block literals enclose its declaration.
    pub block_depth: u16,
}

#[derive(Clone)]
pub struct Function {
    /// Its name in the definition, or else in the first declaration.
    pub at: TokenId,
    pub prototype: PrototypeId,
    /// The parameters of the definition.
    pub parameters: Vec<VariableId>,
    pub body: Option<StatementId>,
    /// The part of the arena that the body fills.
    pub expressions: Range<u32>,
    /// The previous function of the same name.
    pub overloads: Option<FunctionId>,
    pub is_overloadable: bool,
    pub is_static: bool,
    pub is_kernel: bool,
    /// Whether it is a kernel, or follows an undeclared word that may stand for `kernel`.
    pub may_be_kernel: bool,
    /// The `inline` of a C99 inline definition, of which the compiler need not keep a copy.
    pub plain_inline: Option<TokenId>,
    /// The `inline` of `extern inline`, which means the same to compilers with GNU C89's rules.
    pub extern_inline: Option<TokenId>,
    /// The name of `reqd_work_group_size`, and its sizes.
    pub work_group: Option<(TokenId, [u32; 3])>,
    pub sub_group: Option<(TokenId, u32)>,
}

/// Something that is written outside expressions, and may need a capability.
#[derive(Clone, Copy)]
pub(crate) enum Mention {
    /// A type is named.
    Type(Type),
    /// A member or a function's result has this type.
    Value(Type),
    /// The type of a member of a struct or a union.
    Member(Type),
    /// A built-in name is used, and these rules apply to it.
    Rules(&'static [RuleId]),
    Syntax(Syntax),
}
