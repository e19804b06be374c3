//! Other projects' kernels, downloaded from Debian for a run and never committed.

use std::path::{Path, PathBuf};
use std::process::Command;

use clcheck_judge::Program;
use clcheck_program::{Unit, embed};
use clcheck_text::{SourceFile, SourceText, files};

use crate::{Result, run, scratch};

pub const PACKAGES: [&str; 5] =
    ["darktable", "ufo-filters-data", "python3-pyopencl", "python3-silx", "mandelbulber2-data"];

/// A package's folder, unpacked but not installed.
fn unpacked(package: &str) -> Result<PathBuf> {
    let folder = scratch("corpus")?.join(package);
    if !folder.is_dir() {
        let download = tempfile::tempdir_in(scratch("corpus")?)?;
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
    let (mut pending, mut found) = (vec![unpacked(package)?], Vec::new());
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
    let mut source = SourceText::of_file(&SourceFile::new("<prelude>", prelude(package)));
    source.append(&SourceText::of_file(&files::read(kernel)?));
    let embedded = embed(source, &header_folders(kernel), "").map_err(|error| error.message)?;
    Ok(embedded.source.as_str().to_owned())
}

pub fn unit(source: &str, options: &str) -> Unit {
    Program::new("kernel", source).options(options).declaration().units().remove(0)
}
