//! The names that a candidate defines, uses and tests, as its tokens suggest without parsing.

use std::collections::{BTreeMap, HashSet};

use clcheck_rust::skim::{self, HOLE, is_name};

/// How the names of devices' and compilers' own macros start.
const TARGET_PREFIXES: [&str; 7] = ["_", "cl_", "cles_", "CL_", "CLK_", "FP_FAST_", "CLCHECK_"];

#[derive(Default)]
pub struct Symbols {
    pub macros: HashSet<String>,
    /// The types, functions, variables and enumerators at program scope.
    pub declared: HashSet<String>,
    pub used: HashSet<String>,
    /// The macros in its conditions, each with the numbers that it is tested to equal.
    tested: BTreeMap<String, Vec<String>>,
    /// The names outside conditions: in the code, and in the bodies of macros.
    in_code: HashSet<String>,
    /// Whether a template's placeholder may choose between branches.
    pub has_hole_in_condition: bool,
    /// Whether the source has braces, and closes every bracket that it opens.
    pub is_finished: bool,
}

impl Symbols {
    pub fn of(text: &str) -> Self {
        let (mut symbols, mut code) = (Self::default(), Vec::new());
        let (tokens, mut in_code) = (skim::tokens(text), HashSet::new());
        for line in tokens.split(|token| *token == "\n") {
            match line {
                ["#", "define", name, body @ ..] => {
                    symbols.macros.insert((*name).to_owned());
                    in_code.extend(body.iter().copied());
                }
                ["#", "if" | "elif" | "ifdef" | "ifndef", condition @ ..] => {
                    symbols.read_condition(condition)
                }
                ["#", ..] => {}
                _ => code.extend_from_slice(line),
            }
        }
        let used: HashSet<&str> = tokens.iter().copied().filter(|token| is_name(token)).collect();
        symbols.used = used.into_iter().map(str::to_owned).collect();
        in_code.extend(code.iter().copied());
        symbols.in_code =
            in_code.into_iter().filter(|token| is_name(token)).map(str::to_owned).collect();
        symbols.read_code(&code);
        symbols
    }

    fn read_condition(&mut self, condition: &[&str]) {
        for (index, name) in condition.iter().enumerate().filter(|(_, token)| is_name(token)) {
            self.has_hole_in_condition |= name.contains(HOLE);
            let values = self.tested.entry((*name).to_owned()).or_default();
            if let ["=", "=", value, ..] = condition[index + 1..]
                && value.starts_with(|c: char| c.is_ascii_digit())
                && !values.iter().any(|known| known == value)
            {
                values.push(value.to_owned());
            }
        }
    }

    fn read_code(&mut self, code: &[&str]) {
        let (mut depth, mut is_in_enum, mut is_in_value) = (0_usize, false, false);
        for (index, token) in code.iter().enumerate() {
            let before = index.checked_sub(1).map_or(";", |before| code[before]);
            let after = code.get(index + 1).copied().unwrap_or_default();
            let is_declared = match *token {
                "{" | "(" | "[" => {
                    depth += 1;
                    false
                }
                "}" | ")" | "]" => {
                    depth = depth.saturating_sub(1);
                    is_in_enum &= *token != "}";
                    false
                }
                _ if depth > 0 => is_in_enum && depth == 1 && matches!(before, "{" | ","),
                "enum" => {
                    is_in_enum = code[index..].iter().take(3).any(|token| *token == "{");
                    false
                }
                "=" | ";" | "," => {
                    is_in_value = *token == "=";
                    false
                }
                // A word that starts a statement is a type or a macro's call.
                _ => {
                    !is_in_value
                        && before != ";"
                        && matches!(after, "(" | ";" | "=" | "[" | "," | "{" | "__attribute__")
                }
            };
            if is_declared && is_name(token) && (before, after) != ("}", "(") {
                self.declared.insert((*token).to_owned());
            }
        }
        self.is_finished = depth == 0 && code.contains(&"{");
    }

    pub fn is_used_in_code(&self, name: &str) -> bool {
        self.in_code.contains(name)
    }

    pub fn defines(&self, name: &str) -> bool {
        self.macros.contains(name) || self.declared.contains(name)
    }

    /// The macros that the source both tests and defines, which is how a default is given.
    pub fn defaults(&self) -> impl Iterator<Item = &String> {
        self.tested.keys().filter(|name| self.macros.contains(*name))
    }

    /// The macros that the source tests and leaves for the application to define.
    pub fn switches(&self) -> impl Iterator<Item = (&String, &Vec<String>)> {
        self.tested.iter().filter(|(name, _)| {
            *name != "defined"
                && !self.macros.contains(*name)
                && !TARGET_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        })
    }
}
