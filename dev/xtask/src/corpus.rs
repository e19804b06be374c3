//! Other projects' kernels, downloaded from Debian for a run and never committed.

use std::path::{Path, PathBuf};
use std::process::Command;

use clcheck_judge::Program;
use clcheck_program::{Unit, embed};
use clcheck_text::{SourceFile, SourceText, files};

use crate::{Result, cache, run};

/// The packages whose kernels are the real inputs. The slowest is last.
pub const PACKAGES: [&str; 14] = [
    "darktable",
    "ufo-filters-data",
    "python3-pyopencl",
    "python3-silx",
    "mandelbulber2-data",
    "piglit",
    "pocl-tests",
    "starpu-examples",
    "python3-pyfai",
    "qgis-common",
    "python3-xrt",
    "erlang-cl",
    "wings3d",
    HASHCAT,
];
/// Its programs are very large, and name their headers through macros.
pub const HASHCAT: &str = "hashcat-data";

/// A package's folder, unpacked but not installed.
pub fn unpacked(package: &str) -> Result<PathBuf> {
    let folder = cache::folder("corpus")?.join(package);
    if !folder.is_dir() {
        let download = tempfile::tempdir_in(cache::folder("corpus")?)?;
        run(Command::new("apt-get").args(["download", package]).current_dir(&download))?;
        let archive =
            std::fs::read_dir(&download)?.next().ok_or("apt-get downloaded nothing")??.path();
        run(Command::new("dpkg-deb").arg("-x").arg(archive).arg(download.path().join("files")))?;
        std::fs::rename(download.path().join("files"), &folder)?;
    }
    Ok(folder)
}

/// Every `.cl` file of a package.
pub fn kernels(package: &str) -> Result<Vec<PathBuf>> {
    cl_files(unpacked(package)?)
}

/// Every `.cl` file under a folder, in order.
pub fn cl_files(folder: PathBuf) -> Result<Vec<PathBuf>> {
    let (mut pending, mut found) = (vec![folder], Vec::new());
    while let Some(folder) = pending.pop() {
        for entry in std::fs::read_dir(folder)? {
            let entry = entry?;
            match entry.file_type()? {
                kind if kind.is_dir() => pending.push(entry.path()),
                kind if kind.is_file() && entry.path().extension() == Some("cl".as_ref()) => {
                    found.push(entry.path())
                }
                _ => {}
            }
        }
    }
    found.sort();
    Ok(found)
}

/// The folders in which a kernel's application lets it find headers.
pub fn header_folders(kernel: &Path) -> Vec<PathBuf> {
    kernel
        .ancestors()
        .skip(1)
        .take(3)
        .flat_map(|folder| [folder.to_owned(), folder.join("opencl")])
        .filter(|folder| folder.is_dir())
        .collect()
}

/// What a package's application puts before its kernels, as far as they need it to compile.
fn prelude(package: &str) -> &'static str {
    match package {
        "mandelbulber2-data" => {
            "#define OPENCL_KERNEL_CODE\n#include \"cl_kernel_include_headers.h\"\n"
        }
        "python3-silx" => {
            "#define WORKGROUP_SIZE 64\n#define NIMAGE 1024\n#define IMAGE_WIDTH 512\n#define IMAGE_HEIGHT 512\n"
        }
        _ => "",
    }
}

/// A kernel as one string, with its prelude and its headers.
pub fn assembled(package: &str, kernel: &Path) -> Result<String> {
    let mut source = SourceText::of_file(&SourceFile::in_memory("prelude", prelude(package)));
    source.append(&SourceText::of_file(&files::read(kernel)?));
    let embedded = embed(source, &header_folders(kernel), "").map_err(|error| error.message)?;
    Ok(embedded.source.as_str().to_owned())
}

/// What hashcat defines for every kernel, here for a GPU of no particular vendor.
const HASHCAT_MACROS: &str = "KERNEL_STATIC INCLUDE_PATH=. XM2S(x)=#x M2S(x)=XM2S(x) \
    LOCAL_MEM_TYPE=1 VENDOR_ID=2147483648 CUDA_ARCH=0 HAS_ADD=0 HAS_ADDC=0 HAS_SUB=0 HAS_SUBC=0 \
    HAS_VADD=0 HAS_VADDC=0 HAS_VADD_CO=0 HAS_VADDC_CO=0 HAS_VSUB=0 HAS_VSUBB=0 HAS_VSUB_CO=0 \
    HAS_VSUBB_CO=0 HAS_VPERM=0 HAS_VADD3=0 HAS_VBFE=0 HAS_BFE=0 HAS_LOP3=0 HAS_MOV64=0 HAS_PRMT=0 \
    DEVICE_TYPE=4 DGST_R0=0 DGST_R1=1 DGST_R2=2 DGST_R3=3 DGST_ELEM=4 KERN_TYPE=0 ATTACK_EXEC=11 \
    ATTACK_KERN=0 ATTACK_MODE=0";
/// What only some of its modules define: a sign in the kernel, and the macros.
const HASHCAT_MODULE_MACROS: [(&str, &str); 5] = [
    ("FIXED_LOCAL_SIZE_COMP", "FIXED_LOCAL_SIZE_COMP=8"),
    ("FIXED_LOCAL_SIZE", "FIXED_LOCAL_SIZE=8"),
    ("SCRYPT_", "SCRYPT_N=1024 SCRYPT_R=1 SCRYPT_P=1 SCRYPT_TMTO=1 SCRYPT_TMP_ELEM=8"),
    ("DESCRYPT_SALT", "DESCRYPT_SALT=1"),
    ("MAYBE_VOLATILE", "MAYBE_VOLATILE="),
];

/// The options with which hashcat builds a kernel.
pub fn hashcat_options(kernel: &Path, source: &str) -> String {
    let folder = kernel.parent().unwrap_or(kernel).display();
    // hashcat gives vectors to the kernels that ask for them, on devices that prefer them.
    let lanes = if source.contains("\n#define NEW_SIMD_CODE") { 4 } else { 1 };
    let mut options = format!("-cl-std=CL1.2 -I{folder} -DVECT_SIZE={lanes}");
    let mut lists = vec![HASHCAT_MACROS];
    for (sign, macros) in HASHCAT_MODULE_MACROS {
        if source.contains(sign) {
            lists.push(macros);
        }
    }
    for definition in lists.into_iter().flat_map(str::split_whitespace) {
        options += &format!(" -D{definition}");
    }
    options
}

/// The folder of clang's own OpenCL tests, from Debian's source package.
pub fn clang_tests() -> Result<PathBuf> {
    let folder = cache::folder("corpus")?.join("SemaOpenCL");
    if folder.is_dir() {
        return Ok(folder);
    }
    let download = tempfile::tempdir_in(cache::folder("corpus")?)?;
    let root = download.path();
    for name in ["lists/partial", "cache", "files"] {
        std::fs::create_dir_all(root.join(name))?;
    }
    std::fs::write(root.join("sources.list"), SOURCE_LIST)?;
    // apt gets lists of its own, so that the system's settings stay as they are.
    let apt = || {
        let mut command = Command::new("apt-get");
        for (key, name) in [
            ("Dir::Etc::SourceList", "sources.list"),
            ("Dir::Etc::SourceParts", "none"),
            ("Dir::State::Lists", "lists"),
            ("Dir::Cache", "cache"),
        ] {
            command.arg("-o").arg(format!("{key}={}", root.join(name).display()));
        }
        command.current_dir(root);
        command
    };
    run(apt().arg("update"))?;
    run(apt().args(["source", "--download-only", "llvm-toolchain-19"]))?;
    let mut paths = std::fs::read_dir(root)?.flatten().map(|entry| entry.path());
    let archive = paths
        .find(|path| path.to_string_lossy().ends_with(".orig.tar.xz"))
        .ok_or("the source package has no .orig.tar.xz")?;
    run(Command::new("tar")
        .arg("-xf")
        .arg(archive)
        .args(["--wildcards", "--strip-components=4", "*/clang/test/SemaOpenCL/*"])
        .current_dir(root.join("files")))?;
    std::fs::rename(root.join("files"), &folder)?;
    Ok(folder)
}

const SOURCE_LIST: &str = "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] \
    http://deb.debian.org/debian bookworm main\n";

pub fn unit(source: &str, options: &str) -> Unit {
    Program::new("kernel", source).options(options).declaration().units().remove(0)
}
