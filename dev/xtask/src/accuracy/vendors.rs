//! Vendors' compilers that run with no GPU, each compared with the built-in profile of its device.

use std::path::PathBuf;
use std::process::Command;

use clcheck_profile::stored;
use clcheck_runner::Live;

use super::builds::{self, Compiler};
use super::clang::Clang;
use super::drivers::{Driver, TIME_LIMIT};
use super::flags::Flags;
use crate::{Result, corpus, scratch};

const AMD: &str = "amd-rx-6700-xt-rocm";
/// Each profile, with the variables that make Intel's driver play that device. The driver crashes
/// as Alder Lake N, so Alder Lake P stands in.
const INTEL: [(&str, &[(&str, &str)]); 3] = [
    ("intel-hd-630", &[("ProductFamilyOverride", "kbl")]),
    ("intel-uhd-alder-lake-n", &[("ProductFamilyOverride", "adlp")]),
    (
        "intel-arc-a380",
        &[
            ("ProductFamilyOverride", "dg2"),
            ("HardwareInfoOverride", "1x8x16"),
            ("ForceDeviceId", "56a5"),
        ],
    ),
];
const INTEL_LIBRARIES: [&str; 5] =
    ["libigc1", "libigdfcl1", "libigdgmm12", "libopencl-clang14", "libllvmspirvlib14"];
const LIBRARY_FOLDER: &str = "usr/lib/x86_64-linux-gnu";
/// Marks the process that has the variables for Intel's driver.
const PREPARED: &str = "XTASK_INTEL_GPU";

pub fn run(id: &str, mut flags: Flags) -> Result {
    flags.on = vec![id.to_owned()];
    if id == AMD {
        let bitcode =
            corpus::unpacked("rocm-device-libs")?.join(LIBRARY_FOLDER).join("amdgcn/bitcode");
        let linker = corpus::unpacked("lld-19")?.join("usr/lib/llvm-19/bin");
        let clang = Clang::for_amd(stored::built_in(id).remove(0), &bitcode, &linker)?;
        return builds::compare_all("vendor", &[Compiler::Clang(clang)], &flags);
    }
    let Some(&(name, variables)) = INTEL.iter().find(|(own, _)| *own == id) else {
        return Err(format!("the profiles are {AMD}, {}", INTEL.map(|own| own.0).join(", ")).into());
    };
    if std::env::var_os(PREPARED).is_none() {
        return run_again_with_intels_driver(variables);
    }
    let live = Live::list(None, TIME_LIMIT);
    let mut driver = Driver::find(&live, "intel")?;
    (driver.name, driver.profile) = (name, stored::built_in(id).remove(0));
    builds::compare_all("vendor", &[Compiler::Driver(Box::new(driver))], &flags)
}

/// The driver is unpacked and not installed, so that nothing else finds it.
fn run_again_with_intels_driver(variables: &[(&str, &str)]) -> Result {
    let folder_of = |package| Ok(corpus::unpacked(package)?.join(LIBRARY_FOLDER));
    let libraries = INTEL_LIBRARIES.map(folder_of).into_iter().collect::<Result<Vec<PathBuf>>>()?;
    let driver = folder_of("intel-opencl-icd")?.join("intel-opencl/libigdrcl.so");
    // The driver leaves its trace files in the current folder.
    let folder = scratch("intel-gpu")?;
    std::fs::write(folder.join("intel-gpu.icd"), driver.as_os_str().as_encoded_bytes())?;
    let status = Command::new(std::env::current_exe()?)
        .args(std::env::args_os().skip(1))
        .current_dir(&folder)
        .env(PREPARED, "1")
        .env("XTASK_CACHE", crate::cache::folder("")?)
        .env("OCL_ICD_VENDORS", &folder)
        .env("LD_LIBRARY_PATH", std::env::join_paths(libraries)?)
        .env("NEOReadDebugKeys", "1")
        // This receiver only writes a file. Others may connect to a simulator.
        .env("SetCommandStreamReceiver", "1")
        .envs(variables.iter().copied())
        .status()?;
    if status.success() { Ok(()) } else { Err(format!("the check ended with {status}").into()) }
}
