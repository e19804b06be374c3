//! Values for the macros that the application defines, with which a fragment can be checked.

use clcheck_program::{Declaration, UnitSettings};
use clcheck_text::SourceText;

use crate::gaps::Gaps;
use crate::hints::Hints;
use crate::symbols::Symbols;

/// A type and a value to try together. Four is also the width of a vector.
const GUESSES: [(&str, &str); 3] = [("float", "4"), ("int", "4"), ("float", "4.0f")];
/// One macro's value can bring code to life that lacks another.
const MOST_PASSES: usize = 4;
const MOST_INSTANCES: usize = 8;

/// The declaration with samples or instances that make it whole, if there are any.
///
/// Only a name that the package's Rust mentions gets a value, so that no typo is hidden. A value that
/// Rust itself gives is kept even if the program fails with it, since a check should show that.
pub fn complete(
    fragment: &Declaration,
    lacked: &[String],
    gaps: &Gaps,
    symbols: &Symbols,
    hints: &Hints,
) -> Option<Declaration> {
    let with_guess = |(ty, number): (&str, &str), may_fail: bool| {
        let mut macros: Vec<(String, Vec<String>)> = Vec::new();
        let (mut names, mut types) = (lacked.to_vec(), gaps.types.clone());
        for _ in 0..MOST_PASSES {
            if names.is_empty() || !names.iter().all(|name| hints.mentions(name)) {
                return None;
            }
            for name in names {
                let guess = if types.contains(&name) { ty } else { number };
                macros.push(with_values(name, guess, symbols, hints));
            }
            let declaration = with_macros(fragment, &macros);
            let gaps = Gaps::of(&declaration);
            let mut with_choice = macros.iter().filter(|(_, values)| values.len() > 1);
            let fails_with_own_value = gaps.has_whole_form
                && gaps.names.is_empty()
                && with_choice.next().is_some_and(|(name, _)| !hints.values_of(name).is_empty());
            if gaps.is_empty() || (may_fail && fails_with_own_value) {
                return Some(declaration);
            }
            (names, types) = (gaps.names, gaps.types);
        }
        None
    };
    let first = |may_fail| GUESSES.into_iter().find_map(|guess| with_guess(guess, may_fail));
    first(false).or_else(|| first(true))
}

/// What a fragment still lacks once the macros that its conditions test have values.
pub fn gaps_beyond(
    fragment: &Declaration,
    tested: &[String],
    symbols: &Symbols,
    hints: &Hints,
) -> Gaps {
    let macros: Vec<_> =
        tested.iter().map(|name| with_values(name.clone(), "1", symbols, hints)).collect();
    Gaps::of(&with_macros(fragment, &macros))
}

/// The values that Rust gives a macro, or else those that conditions compare it with, or a guess.
fn with_values(
    name: String,
    guess: &str,
    symbols: &Symbols,
    hints: &Hints,
) -> (String, Vec<String>) {
    let compared =
        symbols.switches().find(|(own, _)| **own == name).map_or(&[][..], |(_, values)| values);
    let values = match (hints.values_of(&name), compared) {
        ([], []) => vec![guess.to_owned()],
        ([], values) | (values, _) => values.to_vec(),
    };
    (name, values)
}

/// The first macro with several values makes an instance of each. The others take their first.
/// Drivers disagree on blanks in an option, so a value of several words goes into the prelude.
fn with_macros(fragment: &Declaration, macros: &[(String, Vec<String>)]) -> Declaration {
    let mut declaration = fragment.clone();
    let (mut samples, mut prelude) = (Vec::new(), Vec::new());
    for (name, values) in macros {
        let (phrases, values): (Vec<String>, Vec<String>) =
            values.iter().cloned().partition(|value| value.contains(' '));
        if values.is_empty() {
            prelude.extend(phrases.first().map(|phrase| format!("#define {name} {phrase}")));
            continue;
        }
        let option = |value: &String| format!("-D {name}={value}");
        if values.len() == 1 || !declaration.instances.is_empty() {
            samples.push(option(&values[0]));
            continue;
        }
        let instance = |value: &String| UnitSettings {
            name: value.clone(),
            options: SourceText::of_options(&option(value)),
            ..UnitSettings::default()
        };
        declaration.instances = values.iter().take(MOST_INSTANCES).map(instance).collect();
    }
    declaration.guessed = macros.iter().map(|(name, _)| (name.clone(), None)).collect();
    declaration.sample_prelude = SourceText::of_options(&prelude.join("\n"));
    declaration.sample_options = SourceText::of_options(&samples.join(" "));
    declaration
}
