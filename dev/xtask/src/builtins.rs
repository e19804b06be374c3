//! Compares the table of built-ins with clang's declarations, in both directions.
//!
//! Clang has two sets, its header and those that are compiled into it, and a driver may use either.
//! So a signature counts as clang's if either set has it. Each difference must be pinned in
//! `builtins/differences.txt`, and each pin must still be a difference.

mod clang;
mod constants;
mod pins;

use std::collections::{BTreeMap, BTreeSet};

use clcheck_frontend::builtins::{self, Meaning, RuleId, Syntax};
use clcheck_program::{Version, names};

use self::clang::{CONFIGURATIONS, Configuration};
use crate::Result;

/// What a device has without any macro that says so.
const ALWAYS: [&str; 2] = ["CL_DEVICE_IMAGE3D_MAX_WIDTH", "cles_khr_2d_image_array_writes"];

/// What a configuration's language and capabilities are, by clang's own macros.
struct Capabilities {
    language: Version,
    macros: BTreeSet<String>,
}

pub fn run() -> Result {
    // For each side and declaration, the configurations in which only that side has it.
    let mut differences: BTreeMap<(&str, String), Vec<&str>> = BTreeMap::new();
    for configuration in &CONFIGURATIONS {
        let (ours, theirs) = declarations(configuration)?;
        let only_ours: Vec<_> = ours.iter().filter(|ours| !is_covered(ours, &theirs)).collect();
        let only_theirs: Vec<_> = theirs.difference(&ours).collect();
        println!(
            "{}: {} overloads here, {} in clang; {} only here, {} only in clang",
            configuration.name,
            ours.len(),
            theirs.len(),
            only_ours.len(),
            only_theirs.len()
        );
        for (side, list) in [("clcheck", only_ours), ("clang", only_theirs)] {
            for declaration in list {
                let key = (side, declaration.clone());
                differences.entry(key).or_default().push(configuration.name);
            }
        }
    }
    for key in constants::differences(&clang::FULLEST)? {
        differences.entry(key).or_default().push(clang::FULLEST.name);
    }
    let lines = differences.iter().map(|((side, declaration), configurations)| {
        format!("{side} {}: {declaration}", configurations.join(" "))
    });
    pins::check(&lines.collect(), include_str!("builtins/differences.txt"))
}

/// The table's and clang's overloads in a configuration, each as `name: result (parameters)`.
fn declarations(configuration: &Configuration) -> Result<(BTreeSet<String>, BTreeSet<String>)> {
    let capabilities =
        Capabilities { language: configuration.language, macros: configuration.macros(true)? };
    let mut all_names: BTreeSet<String> = builtins::names().map(str::to_owned).collect();
    let plain = builtins::names().filter(|name| name.starts_with("convert_"));
    for name in plain {
        all_names.extend(names::expand(&format!("{name}{{,_sat}}{{,_rte,_rtz,_rtp,_rtn}}")));
    }
    all_names.retain(|name| {
        builtins::lookup(name).is_some_and(|found| matches!(found.meaning, Meaning::Function(_)))
    });
    let mut ours = BTreeSet::new();
    for name in &all_names {
        let Some(Meaning::Function(family)) = builtins::lookup(name).map(|found| found.meaning)
        else {
            continue;
        };
        for overload in family.overloads() {
            if capabilities.meet(&overload.rules) {
                // Every configuration has 64-bit addresses.
                let signature = overload.to_string().replace("size_t", "ulong");
                ours.insert(format!("{name}: {}", signature.replace("ptrdiff_t", "long")));
            }
        }
    }
    let mut theirs = configuration.header_functions()?;
    all_names.extend(theirs.iter().map(|(name, _)| name.clone()));
    theirs.extend(configuration.compiled_functions(&all_names)?);
    theirs.retain(|(name, _)| is_compared(name));
    let mut theirs: BTreeSet<String> =
        theirs.iter().map(|(name, signature)| format!("{name}: {signature}")).collect();
    ours.retain(|declaration| capabilities.have_types_of(declaration));
    theirs.retain(|declaration| capabilities.have_types_of(declaration));
    Ok((ours, theirs))
}

/// Intel's motion estimation is not in the table, and special functions have no signatures there.
fn is_compared(name: &str) -> bool {
    let meaning = builtins::lookup(name).map(|found| found.meaning);
    !name.starts_with("intel_sub_group_avc_") && !matches!(meaning, Some(Meaning::Special(_)))
}

/// Whether clang has this overload, or its generic form, which takes the same arguments.
fn is_covered(declaration: &str, theirs: &BTreeSet<String>) -> bool {
    let mut generic = declaration.to_owned();
    for space in ["global ", "local ", "private "] {
        generic = generic.replace(space, "generic ");
    }
    theirs.contains(declaration) || theirs.contains(&generic)
}

impl Capabilities {
    fn has(&self, capability: &str) -> bool {
        // Before 3.0 clang always has images, and no macro for them.
        let old_images = capability == "__opencl_c_images" && self.language < Version::V3_0;
        old_images || ALWAYS.contains(&capability) || self.macros.contains(capability)
    }

    fn meet(&self, rules: &[RuleId]) -> bool {
        rules.iter().flat_map(|rule| &rule.rule().needs).all(|clause| {
            clause.iter().any(|way| {
                let has_capability = way.capability.is_none_or(|name| self.has(name));
                way.language <= self.language && has_capability && !way.opt_in
            })
        })
    }

    /// Whether a kernel can spell the vectors of three, images and atomic types of a declaration.
    /// Their rules come with the spelling and not with the overload, and without it there is no call.
    fn have_types_of(&self, declaration: &str) -> bool {
        let signature = declaration.split_once(':').map_or("", |(_, signature)| signature);
        let mut rules = Vec::new();
        for word in signature.split([' ', '(', ')', ',', '*']) {
            if word == "read_write" {
                rules.push(builtins::syntax_rule(Syntax::ReadWriteImage));
            } else if word.ends_with('3') {
                rules.push(builtins::syntax_rule(Syntax::Vector3));
            } else if word.starts_with("image") || word.starts_with("atomic_") {
                rules.extend(builtins::lookup(word).map_or(&[][..], |found| found.rules));
            }
        }
        if signature.contains("_write image3d_t") || signature.contains("write_only image3d_t") {
            rules.push(builtins::syntax_rule(Syntax::WriteOnlyImage3d));
        }
        self.meet(&rules)
    }
}
