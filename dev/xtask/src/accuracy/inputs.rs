//! The kernels to compare on: real ones, mutants of them, and calls of each gated built-in.

#[path = "../../../../crates/clcheck-judge/tests/core/samples.rs"]
mod samples;

use std::ops::Range;

use fastrand::Rng;

use crate::{Result, corpus};

#[derive(Clone)]
pub struct Input {
    /// `real`, `mutant` or `generated`.
    pub group: &'static str,
    pub name: String,
    pub source: String,
    pub options: String,
}

/// Every kernel of some Debian packages, whether or not it compiles.
pub fn real(packages: &[&str]) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for package in packages {
        for kernel in corpus::kernels(package)? {
            let name = format!("{package}/{}", kernel.file_name().unwrap_or_default().display());
            inputs.push(Input {
                group: "real",
                name,
                source: corpus::assembled(package, &kernel)?,
                options: "-cl-std=CL1.2".into(),
            });
        }
    }
    Ok(inputs)
}

/// The identifiers of a source that are outside comments.
fn words(source: &str) -> Vec<Range<usize>> {
    let (mut words, mut at) = (Vec::new(), 0);
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let comment =
            [("//", "\n"), ("/*", "*/")].into_iter().find(|(open, _)| rest.starts_with(open));
        let word =
            rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len());
        words.extend((word > 0).then_some(at..at + word));
        at += comment.map_or(word.max(first.len_utf8()), |(_, close)| {
            rest.find(close).unwrap_or(rest.len())
        });
    }
    words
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

/// For each mutation, up to `tries` copies of a kernel with one word changed.
pub fn mutants(original: &Input, random: &mut Rng, tries: usize) -> Vec<Vec<Input>> {
    let words = words(&original.source);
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
                group: "mutant",
                name: format!("{} {kind}@{}", original.name, word.start),
                source,
                options: format!("-cl-std={std}"),
            }
        };
        sites.into_iter().take(tries).map(mutant).collect()
    };
    MUTATIONS.iter().map(mutate).collect()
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
    for (index, sample) in samples::all()
        .into_iter()
        .enumerate()
        .filter(|(_, sample)| sample.options.starts_with("-cl-std"))
    {
        let name = format!("{}{}{index}", sample.rule, if sample.triggers { '+' } else { '-' });
        for options in clcheck_text::words::distinct([sample.options, "-cl-std=CL1.2".into()]) {
            inputs.push(Input {
                group: "generated",
                name: name.clone(),
                source: format!("{pragmas}{}", sample.source),
                options,
            });
        }
    }
    inputs
}
