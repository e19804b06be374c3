//! The built-in names of OpenCL C with their signatures, and the rules that say what each needs.
//!
//! They are data, in the folder `table`, whose `core.txt` describes the rows. Loading it only indexes
//! the names. A function's signatures are read when its overloads are first asked for.

mod display;
mod family;
mod load;
mod optional;
mod rule;
mod signature;
mod spelling;
#[cfg(test)]
mod tests;
mod values;

use std::sync::OnceLock;

use clcheck_program::Version;

pub use self::family::{Family, Overload, Parameter};
use self::load::table;
pub use self::rule::{Alternative, Clause, Rule, RuleId, Syntax};
use crate::types::basic::{Basic, Space};

/// A built-in name.
#[derive(Clone, Copy, Debug)]
pub struct Builtin {
    /// What it stands for.
    pub meaning: Meaning,
    /// The rule that declares the name, then any others that apply. A function's other rules are in
    /// its overloads. Numeric types and `as_type` have none: [`Syntax`] has their rules.
    pub rules: &'static [RuleId],
}

/// What a built-in name stands for.
#[derive(Clone, Copy, Debug)]
pub enum Meaning {
    /// A type. Images are `read_only`.
    Type(Basic),
    /// A constant.
    Constant {
        /// Its type.
        ty: Basic,
        /// The value of an integer, where compilers agree on it.
        value: Option<i64>,
        /// Whether the constant is a macro.
        is_macro: bool,
    },
    /// `NULL`.
    Null,
    /// `__func__` and its like.
    FunctionName,
    /// A function with overloads.
    Function(Family),
    /// `as_type`.
    Reinterpret(Basic),
    /// A function that no list of overloads can describe.
    Special(Special),
}

/// The functions that take pipes, blocks, any pointer or any number of arguments. Those that
/// reserve and commit stand for their `work_group_` and `sub_group_` variants too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Special {
    Printf,
    ReadPipe,
    WritePipe,
    ReserveReadPipe,
    ReserveWritePipe,
    CommitReadPipe,
    CommitWritePipe,
    PipePackets,
    EnqueueKernel,
    /// A question about a block, such as `get_kernel_work_group_size`.
    BlockQuery,
    /// A question about a range and a block.
    BlockQueryForRange,
    /// `to_global`, `to_local` or `to_private`.
    ToSpace(Space),
}

/// Every rule, in the table's order.
pub fn rules() -> &'static [Rule] {
    &table().rules
}

/// The rule for a construct that is found by its syntax.
pub fn syntax_rule(syntax: Syntax) -> RuleId {
    table().syntax[syntax as usize]
}

/// Whether some rule can show that a program needs this capability.
pub fn is_inferred(capability: &str) -> bool {
    let mut alternatives = rules().iter().flat_map(|rule| &rule.needs).flatten();
    alternatives.any(|alternative| alternative.capability == Some(capability))
}

/// What a name means, if it is built in.
pub fn lookup(name: &str) -> Option<Builtin> {
    if let Some(entry) = table().find(name) {
        return Some(Builtin { meaning: entry.meaning, rules: &entry.rules });
    }
    if let Some(target) = name.strip_prefix("convert_") {
        let meaning = Meaning::Function(Family::conversion(target)?);
        return Some(Builtin { meaning, rules: &[RuleId::CORE] });
    }
    let meaning = match name.strip_prefix("as_") {
        Some(target) => Meaning::Reinterpret(spelling::reinterpreted(target)?),
        None => Meaning::Type(spelling::number(name)?),
    };
    Some(Builtin { meaning, rules: &[] })
}

/// Every built-in name, for suggestions, without the conversions that saturate or round.
pub fn names() -> impl Iterator<Item = &'static str> {
    static DERIVED: OnceLock<Vec<String>> = OnceLock::new();
    let derived = DERIVED.get_or_init(|| {
        clcheck_program::names::expand(
            "{,convert_,as_}{char,uchar,short,ushort,int,uint,long,ulong,half,float,double}{,2,3,4,8,16} \
             as_{size,ptrdiff,intptr,uintptr}_t",
        )
    });
    table().names().chain(derived.iter().map(String::as_str))
}

/// Whether a name is a macro of the standard library, and if so the extension that brings it.
pub fn standard_macro(name: &str, language: Version) -> Option<Option<&'static str>> {
    let entry = table().find(name)?;
    if !matches!(entry.meaning, Meaning::Constant { is_macro: true, .. } | Meaning::Null) {
        return None;
    }
    let mut extension = None;
    for clause in &entry.rules[0].rule().needs {
        if clause[0].language > language {
            return None;
        }
        extension = extension.or(clause[0].capability);
    }
    Some(extension)
}

/// The value of an integer constant of the standard library.
pub(crate) fn constant_value(name: &str) -> Option<i64> {
    match table().find(name)?.meaning {
        Meaning::Constant { value, .. } => value,
        _ => None,
    }
}
