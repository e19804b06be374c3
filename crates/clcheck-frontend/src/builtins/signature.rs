//! Expands one signature of the table into its overloads.
//!
//! In `uTn (Tn, S int*) T=char,long n=1,2 S=local` the variables are `T`, `n` and `S`. Each type
//! becomes a template that refers to them, and the templates are filled in for each of the four
//! choices, from `uchar (char, local int*)` to `ulong2 (long2, local int*)`.

use super::optional::{GENERIC, OptionalTypes, RuleLists, uses_of};
use super::spelling::{self, WIDTHS, split};
use super::values::{self, Value};
use super::{Overload, Parameter, RuleId};
use crate::types::basic::{Basic, Qualifiers, Scalar, Space};

struct Placeholder {
    letter: u8,
    values: Vec<Value>,
    /// The index of the variable's current value.
    chosen: usize,
}

/// A part of a template: written out, or the index of a variable.
#[derive(Clone, Copy)]
enum TemplatePart {
    Fixed(Value),
    Placeholder(usize),
}

/// How a template's type follows from its element: `T`, `uT`, `iT` or `atomic_T`.
#[derive(Clone, Copy)]
enum Modifier {
    Same,
    Unsigned,
    Signed,
    Atomic,
}

struct Template {
    modifier: Modifier,
    base: TemplatePart,
    width: Option<TemplatePart>,
    /// The address space of a pointer, or the access of an image.
    place: Option<TemplatePart>,
    is_const: bool,
    is_volatile: bool,
}

/// Appends the overloads that `signature` gives the function `name` under `rule`.
pub(super) fn expand(
    name: &str,
    signature: &str,
    rule: RuleId,
    overloads: &mut Vec<Overload>,
) -> Option<()> {
    let (result, rest) = split(signature, b'(');
    let (mut parameters, bindings) = split(rest, b')');
    let mut variables = parse_variables(name, bindings)?;
    let mut templates = vec![parse_template(result, &mut variables)?];
    while !parameters.is_empty() {
        let (parameter, rest) = split(parameters, b',');
        templates.push(parse_template(parameter, &mut variables)?);
        parameters = rest;
    }
    let mut lists = RuleLists::new(rule);
    let (templates, variables) = (templates.as_slice(), variables.as_mut_slice());
    let mut choice: Vec<Value> = variables.iter().map(|variable| variable.values[0]).collect();
    let choice = choice.as_mut_slice();
    loop {
        let (result, mut uses) = fill(&templates[0], choice)?;
        let mut parameters = vec![result; templates.len() - 1].into_boxed_slice();
        let mut index = 1;
        while index < templates.len() {
            let (parameter, used) = fill(&templates[index], choice)?;
            parameters[index - 1] = parameter;
            uses |= used;
            index += 1;
        }
        overloads.push(Overload { result, parameters, rules: lists.of(uses) });
        if !advance(variables, choice) {
            return Some(());
        }
    }
}

/// Moves to the next choice of values, as an odometer does. False after the last.
fn advance(variables: &mut [Placeholder], choice: &mut [Value]) -> bool {
    let mut index = variables.len();
    while index > 0 {
        index -= 1;
        let variable = &mut variables[index];
        let values = variable.values.as_slice();
        variable.chosen = (variable.chosen + 1) % values.len();
        choice[index] = values[variable.chosen];
        if variable.chosen != 0 {
            return true;
        }
    }
    false
}

fn parse_variables(name: &str, mut bindings: &str) -> Option<Vec<Placeholder>> {
    let mut variables = Vec::new();
    while !bindings.is_empty() {
        let (binding, rest) = split(bindings, b' ');
        bindings = rest;
        if binding.is_empty() {
            continue;
        }
        let mut values = Vec::new();
        match split(binding, b'=') {
            ("n", "name") => {
                values.push(Value::Width(spelling::split_width(spelling::without_rounding(name)).1))
            }
            ("T", "name") => values.push(Value::Type(Basic::Number(texel(name)?, 1))),
            (_, list) => values::parse_list(list, &mut values)?,
        }
        variables.push(Placeholder { letter: binding.as_bytes()[0], values, chosen: 0 });
    }
    Some(variables)
}

/// The element that an image function's name ends with.
fn texel(name: &str) -> Option<Scalar> {
    match name.as_bytes() {
        [.., b'u', b'i'] => Some(Scalar::UInt),
        [.., b'i'] => Some(Scalar::Int),
        [.., b'f'] => Some(Scalar::Float),
        [.., b'h'] => Some(Scalar::Half),
        _ => None,
    }
}

fn variable(letter: u8, variables: &mut Vec<Placeholder>) -> Option<TemplatePart> {
    let mut index = 0;
    while index < variables.len() {
        if variables[index].letter == letter {
            return Some(TemplatePart::Placeholder(index));
        }
        index += 1;
    }
    if letter != b'n' {
        return None;
    }
    variables.push(Placeholder { letter, values: WIDTHS.map(Value::Width).to_vec(), chosen: 0 });
    Some(TemplatePart::Placeholder(index))
}

/// Reads a type such as `const S Tn*`.
fn parse_template(mut text: &str, variables: &mut Vec<Placeholder>) -> Option<Template> {
    let (mut place, mut is_const, mut is_volatile) = (None, false, false);
    let word = loop {
        let (word, rest) = split(text, b' ');
        if rest.is_empty() {
            break split(word, b'*').0;
        }
        match word.as_bytes() {
            [] => {}
            b"const" => is_const = true,
            b"volatile" => is_volatile = true,
            [letter] => place = Some(variable(*letter, variables)?),
            _ => place = Some(TemplatePart::Fixed(values::parse(word)?)),
        }
        text = rest;
    };
    let (stem, width) = match word.as_bytes() {
        [.., letter @ (b'n' | b'm')] => {
            (&word[..word.len() - 1], Some(variable(*letter, variables)?))
        }
        _ => match spelling::split_width(word) {
            (_, 1) => (word, None),
            (stem, width) => (stem, Some(TemplatePart::Fixed(Value::Width(width)))),
        },
    };
    let (modifier, base) = match stem.as_bytes() {
        [letter] => (Modifier::Same, variable(*letter, variables)?),
        b"uT" => (Modifier::Unsigned, variable(b'T', variables)?),
        b"iT" => (Modifier::Signed, variable(b'T', variables)?),
        b"atomic_T" => (Modifier::Atomic, variable(b'T', variables)?),
        _ => (Modifier::Same, TemplatePart::Fixed(values::parse(stem)?)),
    };
    Some(Template { modifier, base, width, place, is_const, is_volatile })
}

fn value(part: TemplatePart, choice: &[Value]) -> Value {
    match part {
        TemplatePart::Fixed(value) => value,
        TemplatePart::Placeholder(index) => choice[index],
    }
}

/// The type that a template stands for under a choice of values, and the optional things it uses.
fn fill(template: &Template, choice: &[Value]) -> Option<(Parameter, OptionalTypes)> {
    let Value::Type(mut ty) = value(template.base, choice) else { return None };
    let mut uses = 0;
    if let Basic::Number(element, mut width) = ty {
        if let Some(part) = template.width {
            let Value::Width(chosen) = value(part, choice) else { return None };
            width = chosen;
        }
        let element = match template.modifier {
            Modifier::Same | Modifier::Atomic => element,
            Modifier::Signed => Scalar::signed_of(element.bytes()?),
            Modifier::Unsigned => Scalar::signed_of(element.bytes()?).unsigned(),
        };
        ty = match template.modifier {
            Modifier::Atomic => Basic::Atomic(element),
            _ => Basic::Number(element, width),
        };
        // A pointer to a `half` that is written out is only storage.
        if !matches!(
            (element, template.base, template.place),
            (Scalar::Half, TemplatePart::Fixed(_), Some(_))
        ) {
            uses = uses_of(element);
        }
    }
    let mut pointee = None;
    if let Some(part) = template.place {
        match (value(part, choice), ty) {
            (Value::Access(access), Basic::Image(image, _)) => ty = Basic::Image(image, access),
            (Value::Space(space), _) => {
                let (is_const, is_volatile) = (template.is_const, template.is_volatile);
                pointee = Some(Qualifiers { space, is_const, is_volatile });
                if let Space::Generic = space {
                    uses |= GENERIC;
                }
            }
            _ => return None,
        }
    }
    Some((Parameter { ty, pointee }, uses))
}
