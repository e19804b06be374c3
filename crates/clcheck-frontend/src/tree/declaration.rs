//! Variables and functions.

use std::ops::Range;

use super::{Constant, ExpressionId, FunctionId, StatementId, TokenId, VariableId};
use crate::builtins::{RuleId, Syntax};
use crate::types::{PrototypeId, Qualified, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Storage {
    Parameter,
    /// Declared in a function, without `static` or `extern`.
    Automatic,
    /// At program scope, or `static`.
    Lasting,
    /// `extern`, and not defined so far.
    External,
}

#[derive(Clone)]
pub(crate) struct Variable {
    /// Its name, or for a parameter without one, its type.
    pub(crate) at: TokenId,
    pub(crate) has_name: bool,
    /// The token that names its type.
    pub(crate) type_at: TokenId,
    /// Its type, with the address space that it lives in, whether or not that is written.
    pub(crate) ty: Qualified,
    pub(crate) storage: Storage,
    pub(crate) initializer: Option<ExpressionId>,
    /// The variable's value, if it is a constant.
    pub(crate) value: Constant,
    /// How many block literals enclose its declaration.
    pub(crate) block_depth: u16,
}

#[derive(Clone)]
pub(crate) struct Function {
    /// Its name in the definition, or else in the first declaration.
    pub(crate) at: TokenId,
    pub(crate) prototype: PrototypeId,
    /// The parameters of the definition.
    pub(crate) parameters: Vec<VariableId>,
    pub(crate) body: Option<StatementId>,
    /// The part of the arena that the body fills.
    pub(crate) expressions: Range<u32>,
    /// The previous function of the same name.
    pub(crate) overloads: Option<FunctionId>,
    pub(crate) is_overloadable: bool,
    pub(crate) is_static: bool,
    pub(crate) is_kernel: bool,
    /// Whether it is a kernel, or follows an undeclared word that may stand for `kernel`.
    pub(crate) may_be_kernel: bool,
    /// The `inline` of a C99 inline definition, of which the compiler need not keep a copy.
    pub(crate) plain_inline: Option<TokenId>,
    /// The `inline` of `extern inline`, which means the same to compilers with GNU C89's rules.
    pub(crate) extern_inline: Option<TokenId>,
    /// The name of `reqd_work_group_size`, and its sizes.
    pub(crate) work_group: Option<(TokenId, [u32; 3])>,
    pub(crate) sub_group: Option<(TokenId, u32)>,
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
