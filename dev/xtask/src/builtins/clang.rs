//! Asks clang what it declares, and spells its types as the table does.

use std::collections::BTreeSet;
use std::process::{Command, Output};

use clcheck_program::Version;
use serde_json::Value;

use crate::{CLANG, Result};

/// A language and a set of capabilities.
pub struct Configuration {
    pub name: &'static str,
    pub language: Version,
    /// Clang's header turns many extensions on for SPIR, whatever the options say.
    target: &'static str,
    extensions: &'static str,
}

const fn with_all(name: &'static str, language: Version) -> Configuration {
    Configuration { name, language, target: "spir64", extensions: "+all" }
}

/// Images stay, since the header does not build without, and so do the atomics that 1.1 requires.
const fn with_none(name: &'static str, language: Version) -> Configuration {
    let extensions = "-all,+__opencl_c_images,\
        +cl_khr_global_int32_base_atomics,+cl_khr_global_int32_extended_atomics,\
        +cl_khr_local_int32_base_atomics,+cl_khr_local_int32_extended_atomics";
    Configuration { name, language, target: "x86_64-linux-gnu", extensions }
}

pub const FULLEST: Configuration = with_all("3.0", Version::V3_0);

pub const CONFIGURATIONS: [Configuration; 7] = [
    with_all("1.2", Version::V1_2),
    with_none("1.2-bare", Version::V1_2),
    with_all("2.0", Version::V2_0),
    with_none("2.0-bare", Version::V2_0),
    FULLEST,
    with_none("3.0-bare", Version::V3_0),
    Configuration {
        extensions: "+all,-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue",
        ..with_all("3.0-named", Version::V3_0)
    },
];

/// Each function as its name and its signature.
type Functions = BTreeSet<(String, String)>;

impl Configuration {
    /// Runs clang on some source, which may have errors.
    pub fn compile(&self, source: &str, options: &[&str]) -> Result<Output> {
        let file = crate::scratch("builtins")?.join("probe.cl");
        std::fs::write(&file, source)?;
        let mut command = Command::new(CLANG);
        command.args(["-target", self.target, &format!("-cl-std=CL{}", self.language)]);
        command.args(["-Xclang", &format!("-cl-ext={}", self.extensions), "-fsyntax-only", "-w"]);
        command.args(["-ferror-limit=0", "-fno-spell-checking", "-fno-caret-diagnostics"]);
        command.args(options).arg(file);
        Ok(command.output().map_err(|error| format!("cannot run {CLANG}: {error}"))?)
    }

    /// What clang prints for source that must have no errors.
    fn print(&self, source: &str, options: &[&str]) -> Result<String> {
        let output = self.compile(source, options)?;
        if !output.status.success() {
            let log = String::from_utf8_lossy(&output.stderr);
            return Err(format!("{CLANG} failed for {}:\n{log}", self.name).into());
        }
        Ok(String::from_utf8(output.stdout)?)
    }

    /// The names of the macros without parameters, with the header's or without.
    pub fn macros(&self, with_header: bool) -> Result<BTreeSet<String>> {
        let source = if with_header { "#include <opencl-c.h>\n" } else { "" };
        let text = self.print(source, &["-cl-no-stdinc", "-E", "-dM"])?;
        let names = text.lines().filter_map(|line| line.split(' ').nth(1));
        Ok(names.filter(|name| !name.contains('(')).map(str::to_owned).collect())
    }

    /// The functions of `opencl-c.h`.
    pub fn header_functions(&self) -> Result<Functions> {
        let tree =
            self.print("#include <opencl-c.h>\n", &["-cl-no-stdinc", "-Xclang", "-ast-dump"])?;
        let mut functions = Functions::new();
        for line in tree.lines().filter(|line| line.contains("-FunctionDecl ")) {
            let mut parts = line.split('\'');
            let name = parts.next().and_then(|head| head.split_whitespace().last());
            let (Some(name), Some(ty)) = (name, parts.next()) else {
                return Err(format!("cannot read this declaration: {line}").into());
            };
            if !line.contains(" implicit ") {
                functions.insert((name.to_owned(), signature(ty)));
            }
        }
        Ok(functions)
    }

    /// The overloads of some names that are compiled into clang. It declares them only on use, and
    /// a call that matches none leaves them all in the tree.
    pub fn compiled_functions(&self, names: &BTreeSet<String>) -> Result<Functions> {
        let arguments = ["0"; 15].join(",");
        let calls: String = names.iter().map(|name| format!("{name}({arguments});\n")).collect();
        let options = [
            "-fshow-overloads=best",
            "-Xclang",
            "-ast-dump=json",
            "-Xclang",
            "-ast-dump-filter=probe",
        ];
        let output = self.compile(&format!("void probe(void) {{\n{calls}}}\n"), &options)?;
        let tree: Value = serde_json::from_slice(&output.stdout)?;
        let mut functions = Functions::new();
        collect(&tree["inner"], &mut functions);
        if !functions.iter().any(|(name, _)| name == "min") {
            return Err(format!("{CLANG}'s tree shows no overloads for {}", self.name).into());
        }
        Ok(functions)
    }
}

fn collect(node: &Value, functions: &mut Functions) {
    if let Some(items) = node.as_array() {
        for item in items {
            collect(item, functions);
        }
    } else if node["kind"] == "FunctionDecl"
        && let (Some(name), Some(ty)) = (node["name"].as_str(), node["type"]["qualType"].as_str())
    {
        functions.insert((name.to_owned(), signature(ty)));
    } else if node.is_object() {
        for key in ["inner", "lookups", "referencedDecl"] {
            collect(&node[key], functions);
        }
    }
}

/// Respells a function's type, such as `float (size_t, const __global half *__private)`.
fn signature(ty: &str) -> String {
    let mut ty = ty.to_owned();
    for width in [2, 3, 4, 8, 16] {
        ty = ty.replace(&format!(" __attribute__((ext_vector_type({width})))"), &width.to_string());
    }
    let ty = ty.replace("_Atomic(unsigned ", "atomic_u").replace("_Atomic(", "atomic_");
    let (result, parameters) = ty.split_once('(').unwrap_or((&ty, ""));
    // The width of an unnamed vector result stands after the parameters.
    let (parameters, width) = parameters.rsplit_once(')').unwrap_or((parameters, ""));
    let parameters: Vec<String> = parameters.split(',').map(respell).collect();
    let parameters = parameters.join(", ");
    format!("{}{width} ({})", respell(result), if parameters == "void" { "" } else { &parameters })
}

const QUALIFIERS: [&str; 7] =
    ["const", "volatile", "global", "local", "private", "constant", "generic"];

fn respell(ty: &str) -> String {
    let ty = ty.replace("unsigned ", "u").replace(')', "");
    let is_pointer = ty.contains('*');
    let (ty, after_star) = ty.split_once('*').unwrap_or((&ty, ""));
    // The width of an unnamed vector stands after a star.
    let width: String = after_star.chars().filter(char::is_ascii_digit).collect();
    let mut words = Vec::new();
    for word in ty.split_whitespace() {
        words.push(match word.trim_start_matches("__") {
            "private" | "const" if !is_pointer => continue,
            "size_t" | "uintptr_t" => "ulong",
            "ptrdiff_t" | "intptr_t" => "long",
            "atomic_uintptr_t" => "atomic_ulong",
            "atomic_intptr_t" => "atomic_long",
            "atomic_flag" => "atomic_int",
            "cl_mem_fence_flags" | "memory_order" | "memory_scope" => "uint",
            "clk_profiling_info" => "int",
            "_Bool" => "bool",
            "enum" => continue,
            other => other,
        });
    }
    // Clang writes the qualifiers of an unnamed vector type after it.
    words.sort_by_key(|word| {
        QUALIFIERS.iter().position(|known| known == word).unwrap_or(usize::MAX)
    });
    words.join(" ") + &width + if is_pointer { "*" } else { "" }
}
