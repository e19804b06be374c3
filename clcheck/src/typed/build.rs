//! Builds a form, and makes sure that the driver's kernels are those of the bindings.
//!
//! A prelude or an option can change any declaration. A driver that is then given a number for a
//! buffer follows it as a pointer. So the driver is asked for each parameter's kind and type. It
//! gives only the name of a typedef or a struct, so a second build asserts the layouts of those.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use clcheck_opencl::*;

use super::image::type_name;
use super::raw::{self, RawProgram, title};
use super::signature::{Layout, Parameter};
use super::{Built, Error, Form};
use crate::KernelSource;

const SCALARS: [&str; 11] =
    ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "half", "float", "double"];

/// What `clGetKernelArgInfo` says of a parameter.
pub(super) struct Reported {
    pub address: u32,
    pub access: u32,
    pub type_name: String,
}

/// A binding's kernel that can describe its parameters.
pub(super) trait Describe: Debug + Send + 'static {
    fn parameter(&self, index: u32) -> Result<Reported, Error>;
}

/// Checks the source against the form, and has `compile` build its text with its options.
pub(super) fn build<F: Form, P: RawProgram<Kernel: Describe>>(
    declaration: &KernelSource,
    prelude: &str,
    options: &str,
    compile: impl Fn(&str, &str) -> Result<P, Error>,
) -> Result<Built<F, P>, Error> {
    let case = raw::source::<F>(declaration)?;
    let may_differ =
        !prelude.trim().is_empty() || !options.trim().is_empty() || reads_files(case.source());
    let line_end = if prelude.is_empty() || prelude.ends_with('\n') { "" } else { "\n" };
    let source = format!("{prelude}{line_end}{}", case.source());
    let described = if may_differ { "-cl-kernel-arg-info" } else { "" };
    let options = format!("{described} {} {options}", case.options());
    let checked = || {
        if source.contains('\0') || options.contains('\0') {
            return Err(Error::new("the source or the options hold a zero byte"));
        }
        let program = compile(&source, options.trim())?;
        if may_differ && let Some(assertions) = compare::<F, P>(&program)? {
            compile(&format!("{source}\n\n{assertions}"), &format!("-w {}", options.trim()))
                .map_err(|error| error.during(format_args!("a type differs from its binding")))?;
        }
        Ok(program)
    };
    let program =
        checked().map_err(|error| error.during(format_args!("cannot build {}", title::<F>())))?;
    let mut kernels = F::KERNELS.iter();
    let kernel = kernels.find_map(|(name, all)| program.kernel(name, all.len() as u32).ok());
    Ok(Built::new(program, kernel.map(|kernel| Arc::new(Mutex::new(kernel)) as _)))
}

/// Whether an `#include` is left for the driver, which may find another file than clcheck did.
fn reads_files(source: &str) -> bool {
    let mut directives = source.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
    directives.any(|directive| directive.trim_start().starts_with("include"))
}

/// Compares the kernels with the form's, and gives source that asserts what names do not tell.
fn compare<F: Form, P: RawProgram<Kernel: Describe>>(program: &P) -> Result<Option<String>, Error> {
    let mut conditions = BTreeSet::new();
    for (name, parameters) in F::KERNELS {
        let kernel = match program.kernel(name, parameters.len() as u32) {
            // Only some devices may have it, and it cannot be bound on the others.
            Err(error) if error.status() == Some(CL_INVALID_KERNEL_NAME) => continue,
            made => made.map_err(|error| error.during(format_args!("the kernel `{name}`")))?,
        };
        for (index, parameter) in (0..).zip(*parameters) {
            let reported = kernel.parameter(index).map_err(|error| {
                error.during(format_args!("the driver does not describe the kernel `{name}`"))
            })?;
            if !agrees(parameter, &reported, &mut conditions) {
                let space = match reported.address {
                    _ if reported.access != CL_KERNEL_ARG_ACCESS_NONE => "",
                    CL_KERNEL_ARG_ADDRESS_GLOBAL => "global ",
                    CL_KERNEL_ARG_ADDRESS_LOCAL => "local ",
                    CL_KERNEL_ARG_ADDRESS_CONSTANT => "constant ",
                    _ => "",
                };
                return Err(Error::new(format!(
                    "parameter {index} of `{name}` is now `{space}{}`, unlike its binding",
                    reported.type_name
                )));
            }
        }
    }
    Ok((!conditions.is_empty()).then(|| assertions(&conditions)))
}

/// A type's name in the program, and what must hold of it.
type Conditions = BTreeSet<(String, String)>;

/// Whether a parameter is as expected, provided that the conditions which this adds hold.
fn agrees(expected: &Parameter, reported: &Reported, conditions: &mut Conditions) -> bool {
    let name = reported.type_name.trim();
    let name = name.strip_suffix('*').unwrap_or(name).trim_end();
    let number = name.replace("unsigned ", "u").replace("signed ", "");
    let is_number = SCALARS.contains(&number.trim_end_matches(|c: char| c.is_ascii_digit()));
    let (layout, is_value): (&Option<_>, _) = match (expected, reported.address) {
        (Parameter::Image(memory_type), _) => {
            let is_builtin = name.starts_with("image") && name.contains("d_");
            let is_own = name.replace("_depth", "") == type_name(*memory_type);
            return reported.access != CL_KERNEL_ARG_ACCESS_NONE
                && !is_number
                && (is_own || !is_builtin);
        }
        _ if reported.access != CL_KERNEL_ARG_ACCESS_NONE => return false,
        (Parameter::Sampler, CL_KERNEL_ARG_ADDRESS_PRIVATE) => {
            return !is_number && name != "queue_t";
        }
        (Parameter::Value(layout), CL_KERNEL_ARG_ADDRESS_PRIVATE) => (&Some(layout), true),
        (
            Parameter::Buffer(layout),
            CL_KERNEL_ARG_ADDRESS_GLOBAL | CL_KERNEL_ARG_ADDRESS_CONSTANT,
        )
        | (Parameter::Local(layout), CL_KERNEL_ARG_ADDRESS_LOCAL) => (&layout.as_ref(), false),
        _ => return false,
    };
    let Some(layout) = layout else { return !is_number };
    if is_number || matches!(name, "void" | "sampler_t" | "queue_t") {
        return number == layout.number;
    }
    conditions.insert((name.to_owned(), condition(name, layout, is_value)));
    true
}

fn condition(name: &str, layout: &Layout, is_value: bool) -> String {
    let mut condition = format!("sizeof({name}) == {}", layout.size);
    for (member, offset, size) in layout.members {
        condition += &format!(" && __builtin_offsetof({name}, {member}) == {offset}");
        condition += &format!(" && sizeof((({name} *)0)->{member}) == {size}");
    }
    // A sampler or a queue may have the same size, but has neither members nor arithmetic.
    if is_value && layout.members.is_empty() {
        condition += &format!(" && sizeof(({name})1 * ({name})1) > 0");
    }
    condition
}

/// Source that builds only if the conditions hold.
fn assertions(conditions: &Conditions) -> String {
    let mut text = String::new();
    for (index, (name, condition)) in conditions.iter().enumerate() {
        let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let words: Vec<_> =
            words.filter(|word| word.starts_with(|c: char| !c.is_numeric())).collect();
        let label = format!("layout_{index}_of_{}_has_changed", words.join("_"));
        // Members keep their macros, since PoCL renames one such as `length` with a macro.
        for word in [&label, "typedef", "char", "sizeof", "__builtin_offsetof"].iter().chain(&words)
        {
            text += &format!("#undef {word}\n");
        }
        text += &format!("typedef char {label}[{condition} ? 1 : -1];\n");
    }
    text
}
