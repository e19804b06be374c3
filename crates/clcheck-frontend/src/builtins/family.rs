//! The overloads of a function, made when they are first asked for.

use std::sync::OnceLock;

use super::load::{NameEntry, table};
use super::optional::{RuleLists, uses_of};
use super::spelling::{self, ELEMENTS, split};
use super::values::{self, Value};
use super::{RuleId, signature};
use crate::types::basic::{Basic, Qualifiers, Scalar};

/// All the overloads of one name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Family(Source);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    /// The index of an entry of the table.
    Listed(u16),
    /// `convert_*` to this element and width.
    Conversion(Scalar, u8),
}

/// One signature of a function.
#[derive(Debug)]
pub struct Overload {
    /// What it returns.
    pub result: Parameter,
    /// What it takes.
    pub parameters: Box<[Parameter]>,
    /// The rules that apply to the overload and need something.
    pub rules: Box<[RuleId]>,
}

/// The type of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// The type, or for a pointer the type that it points to.
    pub ty: Basic,
    /// For a pointer, the qualifiers of what it points to.
    pub pointee: Option<Qualifiers>,
}

/// The conversions, by the element and then the width of their result.
static CONVERSIONS: [[OnceLock<Vec<Overload>>; 17]; Scalar::LongDouble as usize] =
    [const { [const { OnceLock::new() }; 17] }; Scalar::LongDouble as usize];

impl Family {
    pub(super) fn listed(entry: u16) -> Self {
        Self(Source::Listed(entry))
    }

    /// The family that `convert_` followed by `target` names, as in `convert_int4_sat_rte`.
    pub(super) fn conversion(target: &str) -> Option<Self> {
        let target = spelling::without_rounding(target);
        let saturated = target.strip_suffix("_sat");
        match spelling::number(saturated.unwrap_or(target))? {
            Basic::Number(Scalar::Half | Scalar::Float | Scalar::Double, _)
                if saturated.is_some() =>
            {
                None
            }
            Basic::Number(element, width) => Some(Self(Source::Conversion(element, width))),
            _ => None,
        }
    }

    /// The overloads for all targets. Their rules say which overloads a target has.
    pub fn overloads(self) -> &'static [Overload] {
        match self.0 {
            Source::Listed(index) => {
                let entry = &table().entries[index as usize];
                entry.overloads.get_or_init(|| {
                    expand(entry).unwrap_or_else(|| {
                        panic!("bad row in the table for `{}`", table().name(entry))
                    })
                })
            }
            Source::Conversion(element, width) => CONVERSIONS[element as usize][width as usize]
                .get_or_init(|| conversions(element, width)),
        }
    }
}

fn conversions(target: Scalar, width: u8) -> Vec<Overload> {
    let number = |element| Parameter { ty: Basic::Number(element, width), pointee: None };
    let mut lists = RuleLists::new(RuleId::CORE);
    let mut overloads = Vec::new();
    for source in ELEMENTS {
        let rules = lists.of(uses_of(source) | uses_of(target));
        let parameters = Box::new([number(source)]);
        overloads.push(Overload { result: number(target), parameters, rules });
    }
    overloads
}

fn expand(entry: &NameEntry) -> Option<Vec<Overload>> {
    let table = table();
    let mut overloads = Vec::new();
    for &index in &entry.groups {
        let group = &table.groups[index as usize];
        for text in &group.signatures {
            signature::expand(table.name(entry), text, group.rule, &mut overloads)?;
        }
    }
    for &index in &entry.groups {
        let group = &table.groups[index as usize];
        if let Some(tests) = group.tests {
            add_rule(group.rule, tests, &mut overloads)?;
        }
    }
    Some(overloads)
}

/// A test of a `when` row.
enum Test {
    Arguments(usize),
    /// The parameter at this index is a vector, or else is not.
    Vector(usize, bool),
    /// The parameter at this index has one of these types or spaces.
    OneOf(usize, Vec<Value>),
}

/// Puts the overloads that pass the tests of a `when` row under a rule.
fn add_rule(rule: RuleId, mut text: &str, overloads: &mut [Overload]) -> Option<()> {
    let mut tests = Vec::new();
    while !text.is_empty() {
        let (word, rest) = split(text, b' ');
        tests.push(parse_test(word, overloads)?);
        text = rest;
    }
    for overload in overloads {
        if tests.iter().all(|test| passes(test, &overload.parameters)) {
            overload.rules = [&overload.rules[..], &[rule]].concat().into_boxed_slice();
        }
    }
    Some(())
}

fn parse_test(word: &str, overloads: &[Overload]) -> Option<Test> {
    Some(match split(word, b'=') {
        ("fewest-args", _) => {
            Test::Arguments(overloads.iter().map(|overload| overload.parameters.len()).min()?)
        }
        ("args", count) => Test::Arguments(count.parse().ok()?),
        (index, "vector") => Test::Vector(index.parse().ok()?, true),
        (index, "scalar") => Test::Vector(index.parse().ok()?, false),
        (index, list) => {
            let mut values = Vec::new();
            values::parse_list(list, &mut values)?;
            Test::OneOf(index.parse().ok()?, values)
        }
    })
}

fn passes(test: &Test, parameters: &[Parameter]) -> bool {
    match test {
        Test::Arguments(count) => parameters.len() == *count,
        Test::Vector(index, is_vector) => {
            matches!(parameters[*index].ty, Basic::Number(_, 2..)) == *is_vector
        }
        Test::OneOf(index, values) => values.iter().any(|value| has(parameters[*index], *value)),
    }
}

/// Whether a parameter has a space or a type, whatever its width and its access.
fn has(parameter: Parameter, value: Value) -> bool {
    match (value, parameter.ty) {
        (Value::Space(space), _) => parameter.pointee.is_some_and(|to| to.space == space),
        (Value::Type(Basic::Number(wanted, _)), Basic::Number(element, _)) => wanted == element,
        (Value::Type(Basic::Image(wanted, _)), Basic::Image(image, _)) => wanted == image,
        (Value::Type(wanted), ty) => wanted == ty,
        _ => false,
    }
}
