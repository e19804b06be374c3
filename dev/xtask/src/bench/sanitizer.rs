//! What the sanitizer costs real kernels, beside a plain run and beside Oclgrind.

use std::process::Command;

use super::measure::{Goal, mebibytes, medians, row};
use crate::launch::{Launch, Launcher, Tool};
use crate::{Result, corpus, run};

/// A package, a file, a kernel, its options, its global and local sizes, and its arguments. A
/// number after `*` is multiplied by the size of the work.
pub(super) const KERNELS: [[&str; 7]; 7] = [
    [
        "pocl-tests",
        "matrix1.cl",
        "myGEMM2",
        "",
        "*32x64",
        "16x4",
        "F*16384 F32768 F*8192 N4=*32 N4=64 N4=128",
    ],
    [
        "pocl-tests",
        "matrix1.cl",
        "myGEMM4",
        "-DMYGEMM4 -DLOCAL_SIZE=16",
        "*32x16",
        "16x4",
        "F*16384 F32768 F*8192 N4=*32 N4=64 N4=128",
    ],
    [
        "ufo-filters-data",
        "transpose.cl",
        "transpose_shared",
        "",
        "512x*32",
        "16x4",
        "F*262144 F*262144 L1088 N4=512 N4=*128",
    ],
    [
        "ufo-filters-data",
        "median.cl",
        "filter_inner",
        "-DMEDIAN_BOX_SIZE=3",
        "*64x128",
        "16x4",
        "F*34320 F*34320",
    ],
    [
        "darktable",
        "gaussian.cl",
        "gaussian_column_1c",
        "",
        "*256",
        "64",
        "F*131072 F*131072 N4=*256 N4=128 R=0.1 R=0.1 R=0.1 R=0.1 R=0.1 R=0.1 R=0.5 R=0.5 R=9 R=0",
    ],
    [
        "python3-silx",
        "convolution.cl",
        "convol_1D_X",
        "",
        "256x*32",
        "16x4",
        "F*32768 F*32768 F60 N4=15 N4=256 N4=*32 N4=1",
    ],
    ["python3-silx", "bitonic.cl", "bsort_book", "", "*1024", "64", "F*32768 L2048"],
];

pub(super) fn launch(
    [package, file, kernel, options, global, local, arguments]: [&str; 7],
    size: u64,
) -> Result<Launch> {
    let path = corpus::kernels(package)?
        .into_iter()
        .find(|own| own.ends_with(file))
        .ok_or("a kernel is missing")?;
    let scaled = |word: &str| match word.split_once('*') {
        Some((before, rest)) => {
            let (number, after) = rest.split_at(rest.find('x').unwrap_or(rest.len()));
            format!("{before}{}{after}", number.parse::<u64>().unwrap_or(0) * size)
        }
        None => word.to_owned(),
    };
    Ok(Launch {
        source: corpus::assembled(package, &path)?,
        kernel: kernel.into(),
        options: options.into(),
        sizes: [global, local].map(scaled),
        arguments: arguments.split(' ').map(scaled).collect(),
    })
}

/// The time that a launcher prints. A finding, or a kernel that is not checked, makes it fail.
pub(super) fn milliseconds(launcher: &mut Command) -> Result<f64> {
    let text = String::from_utf8(run(launcher)?.stderr)?;
    let seconds = text.lines().find_map(|line| line.strip_prefix("seconds "));
    Ok(seconds.ok_or("no time was printed")?.parse::<f64>()? * 1e3)
}

pub fn kernels() -> Result {
    let (launcher, project) = (Launcher::on(crate::POCL_ICD)?, tempfile::tempdir()?);
    let milliseconds = |kernel, size, tool| {
        let rounds = if tool == Tool::Oclgrind { 1 } else { 8 };
        milliseconds(&mut launcher.command(&launch(kernel, size)?, tool, rounds, project.path())?)
    };
    for kernel in KERNELS {
        let time = |size, tool| move || milliseconds(kernel, size, tool);
        let [tenfold, large, plain] = medians(
            3,
            [&time(200, Tool::Sanitizer), &time(20, Tool::Sanitizer), &time(20, Tool::None)],
        )?;
        let name = format!("`{}` of {}", kernel[2], kernel[0]);
        row(&format!("{name} sanitized, against plain"), "ms", [large, plain], Goal::AtMost(20.0));
        // Oclgrind takes long enough for one round.
        let oclgrind = milliseconds(kernel, 20, Tool::Oclgrind)?;
        row("The same, against Oclgrind", "ms", [large, oclgrind], Goal::TimesLess(300.0));
        row("Ten times the work, against once", "ms", [tenfold, large], Goal::AtMost(12.0));
    }
    let memory = |size, tool| {
        mebibytes(&launcher.command(&launch(KERNELS[2], size)?, tool, 2, project.path())?)
    };
    let growth = |tool| {
        Ok::<_, Box<dyn std::error::Error + Send + Sync>>(memory(1000, tool)? - memory(500, tool)?)
    };
    let (checked, plain) = (growth(Tool::Sanitizer)?, growth(Tool::None)?);
    row(
        "Shadow memory for 250 MiB more of buffers, against those",
        "MiB",
        [checked - plain, 250.0],
        Goal::AtMost(5.0),
    );
    Ok(())
}
