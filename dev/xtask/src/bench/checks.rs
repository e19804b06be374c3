//! The speed of the command.

use std::path::{Path, PathBuf};
use std::process::Command;

use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device, get_all_devices};
use opencl3::kernel::create_program_kernels;
use opencl3::program::Program;

use super::measure::{
    Goal, cpu_seconds, cpu_seconds_of, generated_source, mebibytes, medians, row, wall_seconds,
};
use crate::{CLANG, Result, corpus, scratch};

fn clcheck(files: &[PathBuf]) -> Command {
    let mut command = Command::new(crate::command_path());
    command.args(files);
    command
}

pub(super) fn offline_check(files: &[PathBuf]) -> Command {
    let mut command = clcheck(files);
    command.args(["--no-devices", "--no-cache", "--against", "nvidia-gtx-1650"]);
    command
}

pub(super) fn clang(file: &Path) -> Command {
    let mut command = Command::new(CLANG);
    command
        .args(["-x", "cl", "-cl-std=CL1.2", "-target", "spir64", "-fsyntax-only", "-w"])
        .arg(file);
    command
}

fn generated_files(count: usize, lines: usize) -> Result<Vec<PathBuf>> {
    let source = generated_source(lines);
    let write = |index| {
        let path = scratch("bench")?.join(format!("generated-{lines}-{index}.cl"));
        std::fs::write(&path, &source)?;
        Ok(path)
    };
    (0..count).map(write).collect()
}

pub fn large_file() -> Result {
    let files = generated_files(1, 50_000)?;
    let times = medians(
        7,
        [&|| cpu_seconds(&mut offline_check(&files)), &|| cpu_seconds(&mut clang(&files[0]))],
    )?;
    row("One file of 50,000 lines, against clang", "s CPU", times, Goal::TimesLess(3.0));
    row(
        "The same, peak memory",
        "MiB",
        [mebibytes(&offline_check(&files))?, mebibytes(&clang(&files[0]))?],
        Goal::AtMost(1.0),
    );
    Ok(())
}

/// A kernel with a variable and a branch on each line, all of which the flow lints must follow.
fn generated_function(lines: usize) -> Result<[PathBuf; 1]> {
    let line = |n| format!("int a{n}; if (o[{n}]) a{n} = 1; else a{n} = 2; o[0] += a{n};\n");
    let body: String = (0..lines).map(line).collect();
    let path = scratch("bench")?.join(format!("function-{lines}.cl"));
    std::fs::write(&path, format!("kernel void k(global int *o) {{\n{body}}}\n"))?;
    Ok([path])
}

pub fn large_function() -> Result {
    let (usual, large) = (generated_function(20_000)?, generated_function(200_000)?);
    let check = |files: &[PathBuf]| cpu_seconds(&mut offline_check(files));
    let [ours, baseline, larger] =
        medians(7, [&|| check(&usual), &|| cpu_seconds(&mut clang(&usual[0])), &|| check(&large)])?;
    row(
        "One function of 20,000 lines, against clang",
        "s CPU",
        [ours, baseline],
        Goal::AtMost(1.0),
    );
    // The flow lints take a logarithmic number of rounds, so this is a little over ten.
    row(
        "One function of 200,000 lines, against 20,000",
        "s CPU",
        [larger, ours],
        Goal::AtMost(13.0),
    );
    Ok(())
}

pub fn all_profiles() -> Result {
    let files = corpus::kernels("darktable")?;
    // Some profiles lack images, so this one rightly exits with 1.
    let all = || {
        cpu_seconds_of(|| {
            let status = offline_check(&files).args(["--against", "all"]).output()?.status;
            if status.code() != Some(1) {
                return Err(format!("unexpected {status}").into());
            }
            Ok(())
        })
    };
    row(
        "darktable on all built-in profiles, against one",
        "s CPU",
        medians(15, [&all, &|| cpu_seconds(&mut offline_check(&files))])?,
        Goal::AtMost(2.0),
    );
    Ok(())
}

pub fn scaling() -> Result {
    let pairs = [
        (
            "400 programs of 1,000 lines, against 40",
            generated_files(400, 1000)?,
            generated_files(40, 1000)?,
        ),
        (
            "One file of 200,000 lines, against 20,000",
            generated_files(1, 200_000)?,
            generated_files(1, 20_000)?,
        ),
    ];
    for (work, large, usual) in &pairs {
        row(
            work,
            "s CPU",
            medians(
                9,
                [&|| cpu_seconds(&mut offline_check(large)), &|| {
                    cpu_seconds(&mut offline_check(usual))
                }],
            )?,
            Goal::AtMost(11.0),
        );
        row(
            "The same, peak memory",
            "MiB",
            [mebibytes(&offline_check(large))?, mebibytes(&offline_check(usual))?],
            Goal::AtMost(11.0),
        );
    }
    Ok(())
}

pub fn live() -> Result {
    let files = corpus::kernels("darktable")?;
    let (vendors, cache) = (scratch("bench/vendors")?, scratch("bench/cache")?);
    let drivers = ["pocl.icd", "rusticl.icd"];
    for driver in drivers {
        std::fs::copy(Path::new("/etc/OpenCL/vendors").join(driver), vendors.join(driver))?;
    }
    let on = |vendors: &Path, command: &mut Command| {
        let uncached = [
            ("POCL_KERNEL_CACHE", "0"),
            ("MESA_SHADER_CACHE_DISABLE", "true"),
            ("RUSTICL_ENABLE", "llvmpipe"),
        ];
        wall_seconds(
            command.envs(uncached).env("OCL_ICD_VENDORS", vendors).env("XDG_CACHE_HOME", &cache),
        )
    };
    let check = || {
        on(
            &vendors,
            clcheck(&files).args(["--device", "pocl", "--device", "rusticl", "--require", "all"]),
        )
    };
    let fresh = || {
        std::fs::remove_dir_all(scratch("bench/cache/clcheck")?)?;
        check()
    };
    let serial = || {
        drivers
            .iter()
            .map(|driver| {
                on(
                    &vendors.join(driver),
                    Command::new(std::env::current_exe()?).arg("serial-builds").args(&files),
                )
            })
            .sum()
    };
    let [fresh, again, serial] = medians(5, [&fresh, &check, &serial])?;
    row(
        "darktable on PoCL and rusticl, against a serial loop",
        "s",
        [fresh, serial],
        Goal::AtMost(0.7),
    );
    row(
        "The same with nothing changed, against the first run",
        "s",
        [again, fresh],
        Goal::TimesLess(20.0),
    );
    Ok(())
}

/// The baseline of [`live`]: builds each file on the first device and creates its kernels.
pub fn serial_builds(files: &[&str]) -> Result {
    let device = Device::new(*get_all_devices(CL_DEVICE_TYPE_ALL)?.first().ok_or("no device")?);
    let context = Context::from_device(&device)?;
    for file in files {
        create_program_kernels(&Program::create_and_build_from_source(
            &context,
            &corpus::assembled("darktable", file.as_ref())?,
            "",
        )?)?;
    }
    Ok(())
}
