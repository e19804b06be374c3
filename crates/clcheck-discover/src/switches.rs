//! The macros that a program tests and nothing defines, whose branches no check reads by itself.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use clcheck_program::options::{self, OptionKind};
use clcheck_program::{Declaration, Unit};
use clcheck_rust::skim;
use clcheck_text::directives::{Directive, Outline};
use clcheck_text::{Place, SourceText};

use crate::symbols::Symbols;

/// A macro that an application may define to choose a branch.
#[derive(Clone, Debug)]
pub struct Switch {
    /// Its name.
    pub name: String,
    /// Where it is first tested.
    pub place: Option<Place>,
    /// The options to try, such as `-D N=2`, each with those for the conditions around the test.
    /// There are none if the code uses the macro too, so that only the application knows a value.
    pub trials: Vec<String>,
}

impl Switch {
    /// A program's switches, in the order of their names. What any of its variants or instances
    /// defines is none.
    pub fn all_of(declaration: &Arc<Declaration>) -> Vec<Self> {
        let units = declaration.units();
        let (source, text) = (&units[0].source, units[0].source.to_text());
        let (symbols, outline) = (Symbols::of(&text), Outline::of(&text));
        let defined: HashSet<String> = units.iter().flat_map(defined_by_options).collect();
        let open: Vec<_> = symbols
            .switches()
            .filter(|(name, _)| !defined.contains(*name) && !is_built_in(name))
            .collect();
        let is_flag =
            |name: &str| open.iter().any(|(own, _)| *own == name) && !symbols.is_used_in_code(name);
        let switch = |(name, values): &(&String, &Vec<String>)| {
            let (mut place, mut trials) = (None, Vec::new());
            for (test, outer) in tests_of(name, &outline) {
                let at =
                    test.range.start + text[test.range.clone()].find(*name).unwrap_or_default();
                place = place.or_else(|| source.place(at..at + name.len()));
                let outer = outer.into_iter().filter(|own| is_flag(own) && own != *name);
                let with = |own: String| {
                    let all: BTreeSet<String> = outer.clone().chain([own]).collect();
                    all.iter().map(|own| format!("-D {own}")).collect::<Vec<_>>().join(" ")
                };
                trials.extend(values.iter().map(|value| with(format!("{name}={value}"))));
                trials.extend((values.is_empty() && is_flag(name)).then(|| with((*name).clone())));
            }
            Self { name: (*name).clone(), place, trials: clcheck_text::words::distinct(trials) }
        };
        open.iter().filter(|(name, _)| !tests_of(name, &outline).is_empty()).map(switch).collect()
    }

    /// The program as it is with each of these switches' trials.
    pub fn programs(switches: &[Self], declaration: &Declaration) -> Vec<Arc<Declaration>> {
        let with = |trial: &String| {
            let mut program = declaration.clone();
            program.outer.name += &format!(" {trial}");
            program.outer.options.append(&SourceText::of_options(&format!(" {trial}")));
            // `requires` speaks only for the program as it is declared.
            program.declares = false;
            program.switches = Some(trial.clone());
            Arc::new(program)
        };
        let trials: BTreeSet<&String> = switches.iter().flat_map(|own| &own.trials).collect();
        trials.into_iter().map(with).collect()
    }
}

fn defined_by_options(unit: &Unit) -> Vec<String> {
    let defines = options::parse(unit.options.as_str())
        .into_iter()
        .filter(|own| own.kind == OptionKind::Define);
    defines.filter_map(|own| Some(own.value.split(['=', '(']).next()?.to_owned())).collect()
}

fn is_built_in(name: &str) -> bool {
    clcheck_profile::macros::is_target_macro(name)
        || ["true", "false"].contains(&name)
        || clcheck_frontend::builtins::lookup(name).is_some()
}

/// Each condition that tests a macro, with the macros that must be defined to get there and past it.
/// One that only leads to an `#error` is left out, since nobody is meant to meet it.
fn tests_of<'a>(name: &str, outline: &'a Outline) -> Vec<(&'a Directive, Vec<String>)> {
    let (mut tests, mut open) = (Vec::new(), Vec::<Vec<String>>::new());
    for (index, directive) in outline.directives.iter().enumerate() {
        let kind = directive.name.as_str();
        if matches!(kind, "elif" | "else" | "endif") {
            open.pop();
        }
        if !matches!(kind, "if" | "ifdef" | "ifndef" | "elif" | "else") {
            continue;
        }
        let tokens = skim::tokens(&directive.rest);
        let is_conjunction =
            !matches!(kind, "ifndef" | "else") && !directive.rest.contains(['!', '|', '=', '<']);
        let names = tokens.iter().filter(|token| is_conjunction && skim::is_name(token));
        open.push(names.map(|token| (*token).to_owned()).collect());
        let is_refusal = is_conjunction
            && outline.directives.get(index + 1).is_some_and(|next| next.name == "error");
        if tokens.contains(&name) && !is_refusal {
            tests.push((directive, open.concat()));
        }
    }
    tests
}
