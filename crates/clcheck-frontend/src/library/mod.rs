//! The built-in names of OpenCL C, and the table from construct to capability.

mod condition;
mod load;

use std::sync::OnceLock;

use clcheck_program::Version;

pub use self::condition::{Alternative, Clause};
use crate::lex::Symbols;
use crate::types::{Scalar, Space, Type};

/// A group of constructs and what they need.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Rule {
    /// Its name in the table.
    pub id: &'static str,
    /// What to write under the token.
    pub what: &'static str,
    /// How to do without it, where there is a usual way.
    pub instead: Option<&'static str>,
    /// All of these must hold.
    pub needs: Vec<Clause>,
    /// The specification asks for it, but compilers build the construct without.
    pub advisory: bool,
    /// The patterns of the names and options that it covers.
    pub patterns: Vec<&'static str>,
    /// Languages before this one want `#pragma OPENCL EXTENSION`.
    pub pragma_before: Option<Version>,
    /// No specified overload matches, so compilers may do anything.
    pub unsure: bool,
    pub(crate) tests: Vec<Test>,
}

/// A condition on a call, for rules that depend on more than the name.
#[derive(Debug)]
pub(crate) enum Test {
    Arguments(std::ops::RangeInclusive<usize>),
    /// The optional arguments are left out.
    FewestArguments,
    Argument(usize, Class),
    /// The name is not an argument of this function.
    Outside(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Class {
    Integer,
    Scalar,
    Vector,
    /// Integer elements of one of these sizes.
    IntegerBytes(u64, u64),
    /// Any elements but 8- and 16-bit integers.
    Wide,
    Is(Type),
    PointsToBytes(u64),
    PointsToAtomic(Scalar),
    In(Space),
    /// In that space, or generic.
    MaybeIn(Space),
}

/// Constructs that the parser finds by their form and not by a name.
#[derive(Clone, Copy)]
pub(crate) enum Syntax {
    Double,
    Half,
    Long,
    NarrowStore,
    Generic,
    GenericConversion,
    ProgramScopeVariable,
    Pipe,
    Block,
    Vector3,
    VecStep,
    StorageClass,
    PointerToPointerArgument,
    StaticLocal,
    UnrollHint,
    RgbaSwizzle,
    PrintfSizeModifier,
    WriteOnlyImage3d,
    ReadWriteImage,
    Atomic64,
    RequiredSubGroupSize,
}

/// The table's word for each [`Syntax`], in the same order.
const SYNTAX: &str = "double half long narrow-store generic generic-conversion program-scope-variable \
    pipe block vector3 vec-step storage-class pointer-to-pointer-argument static-local unroll-hint \
    rgba-swizzle printf-size-modifier write-only-image3d read-write-image atomic64 required-sub-group-size";

/// How a function's result follows from its arguments.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Returns {
    Fixed(Type),
    /// A type that the name spells, as in `convert_double4`.
    Named(Type),
    /// The one type that all the arguments convert to.
    Same,
    /// The element of that type.
    Element,
    /// The result of comparing that type.
    Test,
    /// The one type of the first two arguments.
    Select,
    First,
    /// As wide as the first argument.
    Shape(Scalar),
    Unsigned,
    Upsample,
    Nan,
    Shuffle,
    Pointee,
    /// As wide as the digits at the end of the name say, and by default of what argument 1 points to.
    Load(Option<Scalar>),
    Texel(Scalar),
    PointerInto(Space),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Meaning {
    Type(Type),
    Constant { ty: Type, value: Option<i64>, is_macro: bool },
    Null,
    String,
    Function { returns: Returns, fewest: u8, most: u8 },
}

/// A built-in name.
#[derive(Clone, Copy)]
pub(crate) struct Builtin {
    pub(crate) meaning: Meaning,
    /// Indices into [`rules`]; the first is the one that declares it.
    pub(crate) rules: &'static [u16],
}

struct Table {
    rules: Vec<Rule>,
    names: Symbols,
    /// By symbol of `names`.
    entries: Vec<Option<(Meaning, Vec<u16>)>>,
    syntax: Vec<u16>,
    options: Vec<(&'static str, u16)>,
}

fn table() -> &'static Table {
    static TABLE: OnceLock<Table> = OnceLock::new();
    TABLE.get_or_init(|| load::table(include_str!("table.txt")))
}

/// Every rule, in the table's order.
pub fn rules() -> &'static [Rule] {
    &table().rules
}

/// Whether some rule can show that a program needs this capability.
pub fn is_inferred(capability: &str) -> bool {
    let mut alternatives = rules().iter().flat_map(|rule| &rule.needs).flatten();
    alternatives.any(|alternative| alternative.capability == Some(capability))
}

pub(crate) fn syntax_rule(syntax: Syntax) -> u16 {
    table().syntax[syntax as usize]
}

pub(crate) fn option_rule(option: &str) -> Option<u16> {
    let matches = |pattern: &str| {
        pattern.strip_suffix('*').map_or(pattern == option, |start| option.starts_with(start))
    };
    table().options.iter().find(|(pattern, _)| matches(pattern)).map(|(_, rule)| *rule)
}

pub(crate) fn builtin(name: &str) -> Option<Builtin> {
    let table = table();
    if let Some(Some((meaning, rules))) =
        table.names.find(name).and_then(|symbol| table.entries.get(symbol as usize))
    {
        return Some(Builtin { meaning: *meaning, rules });
    }
    let conversion = |ty| Meaning::Function { returns: Returns::Named(ty), fewest: 1, most: 1 };
    let meaning = if let Some(target) = name.strip_prefix("convert_") {
        let rounded =
            ["_rte", "_rtz", "_rtp", "_rtn"].iter().find_map(|mode| target.strip_suffix(mode));
        let target = rounded.unwrap_or(target);
        conversion(Type::numeric(target.strip_suffix("_sat").unwrap_or(target))?)
    } else if let Some(target) = name.strip_prefix("as_") {
        let is_address = matches!(target, "size_t" | "ptrdiff_t" | "intptr_t" | "uintptr_t");
        conversion(if is_address { Type::Number(Scalar::Size, 1) } else { Type::numeric(target)? })
    } else {
        Meaning::Type(Type::numeric(name)?)
    };
    Some(Builtin { meaning, rules: &[] })
}

/// Every name in the table, for suggestions.
pub fn names() -> impl Iterator<Item = &'static str> {
    let known = table().entries.iter().enumerate().filter(|(_, entry)| entry.is_some());
    known.map(|(symbol, _)| table().names.text(symbol as u32))
}

/// Whether a name is a macro of the standard library, and if so the extension that brings it.
pub(crate) fn standard_macro(name: &str, language: Version) -> Option<Option<&'static str>> {
    let builtin = builtin(name)?;
    if !matches!(builtin.meaning, Meaning::Constant { is_macro: true, .. } | Meaning::Null) {
        return None;
    }
    let needs = &rules()[usize::from(*builtin.rules.first()?)].needs;
    let mut firsts = needs.iter().map(|clause| &clause[0]);
    firsts
        .clone()
        .all(|first| first.language <= language)
        .then(|| firsts.find_map(|first| first.capability))
}

/// The value of an integer macro of the standard library.
pub(crate) fn constant_value(name: &str) -> Option<i64> {
    match builtin(name)?.meaning {
        Meaning::Constant { value, .. } => value,
        _ => None,
    }
}
