//! Compares the preprocessor's tokens with those of `clang -E`.

use std::path::Path;
use std::process::Command;

use clcheck_text::files;

use crate::{CLANG, Result, corpus};

/// Without these, the definitions in pyopencl's files would all be dead.
const DEFINITIONS: [&str; 2] = ["-DPYOPENCL_DEFINE_CDOUBLE", "-DRANLUXCL_LUX=4"];

pub fn run() -> Result {
    let (mut files, mut tokens, mut differences) = (0, 0, 0);
    for package in ["darktable", "python3-pyopencl"] {
        for kernel in corpus::kernels(package)? {
            let mut options: Vec<String> = corpus::header_folders(&kernel)
                .iter()
                .map(|folder| format!("-I{}", folder.display()))
                .collect();
            options.extend(DEFINITIONS.map(str::to_owned));
            let expected = clang_tokens(&kernel, &options)?;
            // Headers are read from disk in the first form, and embedded in the second.
            for source in [files::read(&kernel)?.text(), &corpus::assembled(package, &kernel)?] {
                let quoted: Vec<String> =
                    options.iter().map(|option| format!("\"{option}\"")).collect();
                let ours = clcheck_frontend::spellings(&corpus::unit(source, &quoted.join(" ")))?;
                if ours != expected {
                    let at = ours.iter().zip(&expected).take_while(|(a, b)| a == b).count();
                    println!(
                        "{}: token {at} is {:?}, but clang has {:?}",
                        kernel.display(),
                        ours.get(at),
                        expected.get(at)
                    );
                    differences += 1;
                }
            }
            (files, tokens) = (files + 1, tokens + expected.len());
        }
    }
    println!("{files} files, {tokens} tokens, {differences} differences from {CLANG} -E");
    if differences == 0 && files > 0 {
        Ok(())
    } else {
        Err("the preprocessor differs from clang's".into())
    }
}

/// The output of `clang -E`, split into tokens by clang's own lexer.
fn clang_tokens(kernel: &Path, options: &[String]) -> Result<Vec<String>> {
    // C99 with nothing predefined, as `spellings` has no target. OpenCL's headers would add macros.
    let clang = || {
        let mut command = Command::new(CLANG);
        command.args(["-x", "c", "-std=c99", "-undef", "-nostdinc", "-w"]);
        command
    };
    // clcheck knows that the standard library defines this, and so does every OpenCL compiler.
    let output =
        crate::run(clang().args(["-E", "-P", "-DM_PI_F=M_PI_F"]).args(options).arg(kernel))?;
    let text = String::from_utf8_lossy(&output.stdout).into_owned();
    let code: Vec<&str> =
        text.lines().filter(|line| !line.trim_start().starts_with("#pragma")).collect();
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, code.join("\n"))?;
    let dump =
        crate::run(clang().args(["-fsyntax-only", "-Xclang", "-dump-tokens"]).arg(file.path()))?
            .stderr;
    let spelling = |line: &str| Some(line.split_once(" '")?.1.rsplit_once("'\t")?.0.to_owned());
    Ok(String::from_utf8_lossy(&dump)
        .lines()
        .filter(|line| !line.starts_with("eof"))
        .filter_map(spelling)
        .collect())
}
