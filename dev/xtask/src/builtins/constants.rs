//! Compares the built-in constants and types with clang's.

use clcheck_frontend::builtins::{self, Meaning, Parameter};
use clcheck_frontend::types::basic::Basic;

use super::clang::Configuration;
use crate::Result;

/// The facts that only one side holds, each with that side.
pub fn differences(configuration: &Configuration) -> Result<Vec<(&'static str, String)>> {
    // Each fact of the table is an assertion on a line of its own, for clang to refuse.
    let mut facts = Vec::new();
    for name in builtins::names() {
        match builtins::lookup(name).map(|found| found.meaning) {
            Some(Meaning::Type(ty)) => {
                facts.push((format!("{name} is {}", spelling(ty)), is_same(name, ty)));
            }
            Some(Meaning::Constant { ty, value, .. }) => {
                let mut test = is_same(&format!("__typeof__({name})"), ty);
                let mut fact = format!("{name} is {}", spelling(ty));
                if let Some(value) = value {
                    test += &format!(" && (long)({name}) == (long){}UL", value as u64);
                    fact += &format!(" {value}");
                }
                facts.push((fact, test));
            }
            _ => {}
        }
    }
    let mut source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#line 1\n".to_owned();
    source.extend(facts.iter().map(|(_, test)| format!("_Static_assert({test}, \"\");\n")));
    let log = String::from_utf8(configuration.compile(&source, &[])?.stderr)?;
    let mut differences = Vec::new();
    for error in log.lines().filter(|line| line.contains("error: ")) {
        let place = error.split_once("probe.cl:").and_then(|(_, rest)| rest.split_once(':'));
        let line: usize = place.ok_or_else(|| format!("clang failed: {error}"))?.0.parse()?;
        differences.push(("clcheck", facts[line - 1].0.clone()));
    }
    differences.dedup();

    let predefined = configuration.macros(false)?;
    for name in configuration.macros(true)?.difference(&predefined) {
        // Reserved names, capabilities and Intel's motion estimation are not the table's.
        let is_compared = !["_", "cl_", "CLK_AVC_"].iter().any(|start| name.starts_with(start));
        if is_compared && builtins::standard_macro(name, configuration.language).is_none() {
            differences.push(("clang", format!("{name} is a macro")));
        }
    }
    Ok(differences)
}

fn spelling(ty: Basic) -> String {
    Parameter { ty, pointee: None }.to_string().replace("read_only ", "")
}

fn is_same(clang_type: &str, ty: Basic) -> String {
    format!("__builtin_types_compatible_p({clang_type}, {})", spelling(ty))
}
