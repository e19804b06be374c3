//! The kernels to compare on: real ones, mutants of them, and calls of each gated built-in.

#[path = "../../../../crates/clcheck-judge/tests/core/samples.rs"]
mod samples;

use std::ops::Range;

use clcheck_program::Version;
use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::tokens;
use crate::{Result, cache, corpus};

#[derive(Clone, Serialize, Deserialize)]
pub struct Input {
    /// It has no spaces, and is unique together with the language.
    pub name: String,
    pub source: String,
    /// Words without quotes.
    pub options: String,
}

impl Input {
    pub fn language(&self) -> Version {
        Version::find(&self.options).unwrap_or(Version::V1_2)
    }

    /// The same input in another language.
    pub fn in_language(&self, language: Version) -> Self {
        let mut options = format!("-cl-std=CL{language}");
        for word in self.options.split_whitespace().filter(|word| !word.starts_with("-cl-std")) {
            options += &format!(" {word}");
        }
        Self { options, ..self.clone() }
    }
}

/// Every kernel of a Debian package, whether or not it compiles.
pub fn real(package: &str) -> Result<Vec<Input>> {
    let mut inputs: Vec<Input> = Vec::new();
    for kernel in corpus::kernels(package)? {
        let file = kernel.file_name().unwrap_or_default().to_string_lossy().replace(' ', "_");
        let mut name = format!("{package}/{file}");
        while inputs.iter().any(|input| input.name == name) {
            name.push('+');
        }
        if package != corpus::HASHCAT {
            let source = corpus::assembled(package, &kernel)?;
            inputs.push(Input { name, source, options: "-cl-std=CL1.2".into() });
        } else if !file.starts_with("inc_") {
            // The `inc_` files are headers, which the others bring in.
            let source = std::fs::read_to_string(&kernel)?;
            inputs.push(Input { name, options: corpus::hashcat_options(&kernel, &source), source });
        }
    }
    Ok(inputs)
}

/// Each way of changing a word: a name, the language to compile as, and the replacement.
type Mutation = (&'static str, &'static str, fn(&str) -> Option<String>);

fn retyped(word: &str, to: &str) -> Option<String> {
    let width = word.strip_prefix("float").or_else(|| word.strip_prefix("REAL"))?;
    width.bytes().all(|byte| byte.is_ascii_digit()).then(|| format!("{to}{width}"))
}

fn without_space(word: &str) -> Option<String> {
    matches!(word.trim_start_matches('_'), "global" | "local").then(String::new)
}

/// The name of a macro of [`wide_atomics`].
fn widened(word: &str, space: &str) -> Option<String> {
    let operation = word.strip_prefix("atomic_").or_else(|| word.strip_prefix("atom_"))?;
    ATOMICS
        .iter()
        .any(|(known, _)| *known == operation)
        .then(|| format!("WIDE_{space}_{operation}"))
}

/// Each operation, and how many values it takes.
const ATOMICS: [(&str, usize); 11] = [
    ("inc", 0),
    ("dec", 0),
    ("add", 1),
    ("sub", 1),
    ("xchg", 1),
    ("min", 1),
    ("max", 1),
    ("and", 1),
    ("or", 1),
    ("xor", 1),
    ("cmpxchg", 2),
];

/// Macros that make the same call on 64-bit integers.
fn wide_atomics() -> String {
    let define = |space: &str, (operation, values): (&str, usize)| {
        let (names, casts) =
            ([", a", ", b"][..values].concat(), [", (long)(a)", ", (long)(b)"][..values].concat());
        format!(
            "#define WIDE_{space}_{operation}(p{names}) atom_{operation}((volatile {space} long *)(p){casts})\n"
        )
    };
    ["global", "local"]
        .into_iter()
        .flat_map(|space| ATOMICS.map(|atomic| define(space, atomic)))
        .collect()
}

const MUTATIONS: [Mutation; 6] = [
    ("double", "CL1.2", |word| retyped(word, "double")),
    ("half", "CL1.2", |word| retyped(word, "half")),
    ("atomic-global", "CL1.2", |word| widened(word, "global")),
    ("atomic-local", "CL1.2", |word| widened(word, "local")),
    ("space", "CL3.0", without_space),
    ("space", "CL1.2", without_space),
];

/// For each mutation that applies, a copy of a kernel with one word changed.
pub fn mutants(original: &Input, random: &mut Rng) -> Vec<Input> {
    let words: Vec<_> = tokens::split(&original.source).into_iter().map(|t| t.range).collect();
    let mutate = |(kind, std, replace): &Mutation| {
        let mut sites: Vec<_> = words
            .iter()
            .filter_map(|word| Some((word.clone(), replace(&original.source[word.clone()])?)))
            .collect();
        random.shuffle(&mut sites);
        let mutant = |(word, new): (Range<usize>, String)| {
            let prelude = match *kind {
                "half" => "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n".into(),
                _ if new.starts_with("WIDE") => wide_atomics(),
                _ => String::new(),
            };
            let source =
                [&prelude, &original.source[..word.start], &new, &original.source[word.end..]]
                    .concat();
            Input {
                name: format!("{}:{kind}@{}", original.name, word.start),
                source,
                options: format!("-cl-std={std}"),
            }
        };
        sites.pop().map(mutant)
    };
    MUTATIONS.iter().filter_map(mutate).collect()
}

/// The table's own samples, each in its language and in 1.2.
pub fn generated() -> Vec<Input> {
    let pragmas = [
        "fp16",
        "int64_base_atomics",
        "int64_extended_atomics",
        "3d_image_writes",
        "gl_msaa_sharing",
    ];
    let pragmas: String = pragmas
        .map(|name| {
            format!(
                "#ifdef cl_khr_{name}\n#pragma OPENCL EXTENSION cl_khr_{name} : enable\n#endif\n"
            )
        })
        .concat();
    let mut inputs = Vec::new();
    for sample in samples::all().into_iter().filter(|sample| sample.options.starts_with("-cl-std"))
    {
        let sign = if sample.triggers { '+' } else { '-' };
        let name = format!("{}{sign}{}", sample.rule, &cache::digest(&[&sample.source])[..6]);
        for options in clcheck_text::words::distinct([sample.options, "-cl-std=CL1.2".into()]) {
            inputs.push(Input {
                name: name.clone(),
                source: format!("{pragmas}{}", sample.source),
                options,
            });
        }
    }
    inputs
}
