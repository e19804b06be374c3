//! What captured programs are called.

use std::collections::HashSet;

use clcheck_program::options::{self, OptionKind};
use clcheck_rust::skim;
use clcheck_text::directives::Outline;

/// A longer definition makes a name harder to read than a number does.
const LONGEST_DEFINITION: usize = 24;

/// A program's names.
pub(crate) struct Name {
    /// For messages: `scale`, and for further programs `scale[TILE=8]` or `scale[3]`.
    pub(crate) shown: String,
    /// For `--save`: `scale`, and then `scale-2`.
    pub(crate) saved: String,
}

impl Name {
    /// The name of the nth program that starts with this kernel. `detail` tells it from the others.
    pub(crate) fn new(kernel: &str, number: usize, detail: Option<String>) -> Self {
        if number == 1 {
            return Self { shown: kernel.into(), saved: kernel.into() };
        }
        let detail = detail.unwrap_or_else(|| number.to_string());
        Self { shown: format!("{kernel}[{detail}]"), saved: format!("{kernel}-{number}") }
    }
}

/// The name after the first `kernel … void`, or else `program`.
pub(crate) fn first_kernel(text: &str) -> &str {
    let mut words = skim::tokens(text)
        .into_iter()
        .filter(|token| skim::is_name(token))
        .skip_while(|word| !matches!(*word, "kernel" | "__kernel" | "KERNEL"))
        .skip_while(|word| *word != "void");
    words.nth(1).filter(|name| name.len() <= 64 && *name != "__attribute__").unwrap_or("program")
}

/// The short definitions that one source and its options have, and another does not.
pub(crate) fn differences(own: [&str; 2], other: [&str; 2]) -> impl Iterator<Item = String> {
    let common: HashSet<_> = definitions(other).collect();
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_=.-".contains(c);
    definitions(own).filter(move |own| {
        own.len() <= LONGEST_DEFINITION && own.chars().all(is_plain) && !common.contains(own)
    })
}

/// Each `-D` and `#define`, as `NAME=VALUE`.
fn definitions([text, options]: [&str; 2]) -> impl Iterator<Item = String> {
    let options = options::parse(options).into_iter().filter(|own| own.kind == OptionKind::Define);
    let lines = Outline::of(text).directives.into_iter().filter(|line| line.name == "define");
    let lines = lines.map(|line| line.rest.split_whitespace().collect::<Vec<_>>().join("="));
    options.map(|option| option.value).chain(lines)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_is_named_after_its_first_kernel() {
        let source =
            "// A kernel, void of use.\nvoid f() {}\n__kernel __attribute__((x)) void\nadd() {}";
        assert_eq!(first_kernel(source), "add");
        assert_eq!(first_kernel("int twice(int x);"), "program");
    }
}
