//! What a package's Rust says about how its kernels are built.

use std::collections::{BTreeSet, HashMap, HashSet};

use clcheck_program::Version;
use clcheck_program::options::{self, OptionKind};
use clcheck_rust::skim::{HOLE, is_name};
use clcheck_text::directives::Outline;

/// A longer string is data, not an option or a few lines to prepend.
const LONGEST_HINT: usize = 16 << 10;
const MOST_VALUES: usize = 8;

#[derive(Default)]
pub struct Hints {
    /// The identifiers in the Rust strings that hold no kernel.
    words: HashSet<String>,
    /// The values that `-D` and `#define` in those strings give each macro.
    values: HashMap<String, Vec<String>>,
    /// The versions of OpenCL C that the Rust asks for.
    pub languages: BTreeSet<Version>,
    pub has_tests: bool,
    /// Whether the Rust calls OpenCL's C functions, which needs no binding crate.
    pub calls_opencl: bool,
}

impl Hints {
    pub fn read_code(&mut self, rust: &str) {
        self.has_tests |= rust.contains("#[test]") || rust.contains("::test]");
        self.calls_opencl |= rust.contains("clCreateProgram");
        // These are opencl3's names for `-cl-std`.
        for (constant, std) in [("CL_STD_2_0", "CL2.0"), ("CL_STD_3_0", "CL3.0")] {
            self.languages.extend(Version::from_std(std).filter(|_| rust.contains(constant)));
        }
    }

    pub fn read_string(&mut self, text: &str, has_kernels: bool) {
        if has_kernels || text.len() > LONGEST_HINT {
            return;
        }
        let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        self.words.extend(words.filter(|word| is_name(word)).map(str::to_owned));
        for option in options::parse(text) {
            match option.kind {
                OptionKind::Define => {
                    let (name, value) =
                        option.value.split_once('=').unwrap_or((&option.value, "1"));
                    self.define(name, value);
                }
                OptionKind::Std => self.languages.extend(Version::from_std(&option.value)),
                _ => {}
            }
        }
        for directive in Outline::of(text).directives.iter().filter(|own| own.name == "define") {
            let name = directive.subject();
            if let Some(value) = directive.rest[name.len()..].strip_prefix([' ', '\t']) {
                self.define(name, value.trim());
            }
        }
    }

    fn define(&mut self, name: &str, value: &str) {
        self.words.insert(name.to_owned());
        // Other punctuation probably belongs to a template's placeholder.
        let is_plain =
            value.chars().all(|c| c.is_ascii_alphanumeric() || "_.-+*/<>() ".contains(c));
        let known = self.values.entry(name.to_owned()).or_default();
        if is_plain
            && !value.is_empty()
            && !value.contains(HOLE)
            && known.len() < MOST_VALUES
            && !known.iter().any(|own| own == value)
        {
            known.push(value.to_owned());
        }
    }

    /// Whether the application may define a name.
    pub fn mentions(&self, name: &str) -> bool {
        self.words.contains(name)
    }

    pub fn values_of(&self, name: &str) -> &[String] {
        self.values.get(name).map_or(&[], Vec::as_slice)
    }
}
