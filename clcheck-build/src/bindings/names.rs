//! Rust names for the names in a program.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

/// The keywords of editions 2018 to 2024 that may be written with `r#`.
const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];

/// Words that cannot be names even with `r#`.
const FORBIDDEN: &[&str] = &["_", "self", "Self", "super", "crate"];

/// The names of one namespace.
#[derive(Clone, Default)]
pub(super) struct Names {
    taken: HashSet<String>,
    /// The last number that was added to each name.
    numbers: HashMap<String, usize>,
}

impl Names {
    pub fn reserve(&mut self, name: &str) {
        self.taken.insert(name.to_owned());
    }

    pub fn has(&self, name: &str) -> bool {
        self.taken.contains(name)
    }

    /// `name` made legal, or else the first of `name_2`, `name_3` and so on that is free.
    pub fn take(&mut self, name: &str) -> String {
        let name = legal(name);
        let mut candidate = name.clone();
        while self.has(&candidate) {
            let number = self.numbers.entry(name.clone()).or_insert(1);
            *number += 1;
            candidate = legal(&format!("{}_{number}", name.trim_start_matches("r#")));
        }
        self.reserve(&candidate);
        candidate
    }

    /// Takes several names. Those that Rust can spell choose first, so that they stay as they are.
    pub fn take_all(&mut self, names: &[&str]) -> Vec<String> {
        let mut taken = vec![String::new(); names.len()];
        for (name, slot) in names.iter().zip(&mut taken) {
            let spelt = legal(name);
            if bare(&spelt) == *name && !self.has(&spelt) {
                *slot = self.take(name);
            }
        }
        for (name, slot) in names.iter().zip(&mut taken) {
            if slot.is_empty() {
                *slot = self.take(name);
            }
        }
        taken
    }
}

/// A name without its `r#`.
pub(super) fn bare(name: &str) -> &str {
    name.strip_prefix("r#").unwrap_or(name)
}

/// The closest thing to `name` that Rust takes as an identifier.
fn legal(name: &str) -> String {
    let mut spelt = String::new();
    for c in bare(name).chars() {
        if c.is_ascii_alphanumeric() || (!c.is_ascii() && is_letter(c)) {
            spelt.push(c);
        } else if c.is_ascii() {
            spelt.push('_');
        } else {
            let _ = write!(spelt, "_u{:04x}", u32::from(c));
        }
    }
    if spelt.is_empty() || spelt.starts_with(|c: char| c.is_ascii_digit()) {
        spelt.insert(0, '_');
    }
    if FORBIDDEN.contains(&spelt.as_str()) {
        spelt.push('_');
    }
    if KEYWORDS.contains(&spelt.as_str()) { format!("r#{spelt}") } else { spelt }
}

fn is_letter(c: char) -> bool {
    c.is_alphabetic() && syn::parse_str::<syn::Ident>(&c.to_string()).is_ok()
}

/// `map_f64`, `mapF64` and `MAP_F64` all give `MapF64`.
pub(super) fn camel_case(name: &str) -> String {
    let mut joined = String::new();
    for word in bare(name).split(|c: char| !c.is_alphanumeric()) {
        let mut rest = word.chars();
        joined.extend(rest.next().into_iter().flat_map(char::to_uppercase));
        if word.contains(char::is_lowercase) {
            joined.extend(rest);
        } else {
            joined.push_str(&rest.as_str().to_lowercase());
        }
    }
    if joined.is_empty() { "Unnamed".into() } else { joined }
}

/// `MAP_F64` and `mapF64` both give `map_f64`.
pub(super) fn snake_case(name: &str) -> String {
    let mut joined = String::new();
    let mut follows_lowercase = false;
    for c in bare(name).chars() {
        if follows_lowercase && c.is_uppercase() {
            joined.push('_');
        }
        joined.extend(c.to_lowercase());
        follows_lowercase = c.is_lowercase();
    }
    joined
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_rust_can_spell_stay_and_the_others_give_way() {
        let wanted = ["self", "self_", "type", "a$b", "a_b", "größe", "_", "gen", "2d", "x²"];
        assert_eq!(
            Names::default().take_all(&wanted).join(" "),
            "self__2 self_ r#type a_b_2 a_b größe __ r#gen _2d x_u00b2"
        );
    }

    #[test]
    fn cases_keep_the_words() {
        assert_eq!(["map_f64", "mapF64", "MAP_F64"].map(camel_case), ["MapF64"; 3]);
        assert_eq!(["MAP_F64", "mapF64"].map(snake_case), ["map_f64"; 2]);
    }
}
