//! What the sanitizer costs on an NVIDIA GPU, beside compute-sanitizer on the same kernels in CUDA.

use std::path::Path;
use std::process::Command;

use super::measure::{Goal, medians, row};
use super::sanitizer::{KERNELS, launch, milliseconds};
use crate::accuracy::tokens;
use crate::launch::{Launch, Launcher, Tool};
use crate::{Result, run};

const SIZE: u64 = 500;
/// It computes with `float8`, which CUDA lacks.
const NOT_IN_CUDA: &str = "bsort_book";

pub fn kernels() -> Result {
    let (launcher, project) = (Launcher::on(crate::NVIDIA_ICD)?, tempfile::tempdir()?);
    for kernel in KERNELS {
        let (own, folder) = (&launch(kernel, SIZE)?, project.path());
        let launcher = &launcher;
        let time = |tool| move || milliseconds(&mut launcher.command(own, tool, 8, folder)?);
        let times = medians(3, [&time(Tool::Sanitizer), &time(Tool::None)])?;
        row(
            &format!("`{}` sanitized on the GPU, against plain", own.kernel),
            "ms",
            times,
            Goal::AtMost(100.0),
        );
        if own.kernel != NOT_IN_CUDA {
            build_in_cuda(own, folder)?;
            let memcheck = || {
                let arguments = ["--tool", "memcheck", "--error-exitcode", "1", "./launch"];
                milliseconds(Command::new("compute-sanitizer").args(arguments).current_dir(folder))
            };
            let times = medians(3, [&time(Tool::Sanitizer), &memcheck])?;
            row("The same, against `memcheck` in CUDA", "ms", times, Goal::AtMost(1.0));
        }
    }
    Ok(())
}

fn build_in_cuda(launch: &Launch, folder: &Path) -> Result {
    std::fs::write(folder.join("kernel.cl"), &launch.source)?;
    let flags =
        ["-E", "-P", "-x", "c", "kernel.cl"].into_iter().chain(launch.options.split_whitespace());
    let source =
        String::from_utf8(run(Command::new("cc").args(flags).current_dir(folder))?.stdout)?;
    // The preprocessor leaves the macros in a pragma, and nvcc unrolls short loops by itself.
    let source = source.replace("#pragma", "//");
    std::fs::write(
        folder.join("kernel.cu"),
        definition(&source, &launch.kernel)? + &call(launch)?,
    )?;
    std::fs::write(folder.join("launch.cu"), include_str!("launch.cu"))?;
    let flags = ["-O3", "-arch=native", "launch.cu", "-o", "launch"];
    run(Command::new("nvcc").args(flags).current_dir(folder)).map(drop)
}

/// A kernel of a preprocessed program, in CUDA's words.
fn definition(source: &str, kernel: &str) -> Result<String> {
    let all = tokens::split(source);
    let name = all.iter().position(|own| own.text == kernel).ok_or("the kernel is missing")?;
    let open = name + 2 + tokens::closing(&all[name + 1..]);
    let (header, body) = (&all[name..open], &all[open..=open + tokens::closing(&all[open..])]);
    let in_cuda = |tokens: &[tokens::Token], local: &str| {
        let (mut text, mut at) = (String::new(), tokens[0].range.start);
        for token in tokens {
            text += &source[std::mem::replace(&mut at, token.range.end)..token.range.start];
            text += match token.text.trim_start_matches("__") {
                "global" => "",
                "local" => local,
                _ => token.text,
            };
        }
        text
    };
    // CUDA has no local arguments, only one array whose size the launch gives.
    let local = header.windows(4).find(|own| own[0].text.ends_with("local") && own[2].text == "*");
    let shared = local.map_or(String::new(), |own| {
        format!("extern __shared__ {} shared[]; {} = shared;", own[1].text, own[3].text)
    });
    Ok(format!(
        "__global__ void {} {{ {shared} {} }}\n",
        in_cuda(header, ""),
        in_cuda(body, "__shared__")
    ))
}

/// The arguments as variables, and the macro `LAUNCH`.
fn call(launch: &Launch) -> Result<String> {
    let [global, local] = launch.sizes.each_ref().map(|own| own.split('x').map(str::parse::<u64>));
    let groups = global.zip(local.clone()).map(|(all, own)| Ok((all? / own?).to_string()));
    let groups = groups.collect::<Result<Vec<_>>>()?.join(", ");
    let (mut variables, mut names, mut shared) = (String::new(), Vec::new(), "0");
    for (index, argument) in launch.arguments.iter().enumerate() {
        let value = match argument.split_at(1) {
            ("F", bytes) => format!("floats({bytes})"),
            ("L", bytes) => {
                shared = bytes;
                "nullptr".into()
            }
            (_, rest) => rest.split_once('=').ok_or("an argument has no value")?.1.into(),
        };
        variables += &format!("static auto argument{index} = {value};\n");
        names.push(format!("argument{index}"));
    }
    let (kernel, local, names) =
        (&launch.kernel, launch.sizes[1].replace('x', ", "), names.join(", "));
    Ok(format!(
        "{variables}#define LAUNCH {kernel}<<<dim3({groups}), dim3({local}), {shared}>>>({names})\n"
    ))
}
