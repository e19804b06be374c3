//! Everything that depends on the operating system.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

/// A way to load one installed driver alone, or all of them.
#[derive(Clone, Debug, Default)]
pub(super) struct Driver {
    /// Its `.icd` file or its library; `None` for whatever the loader finds.
    pub(super) name: Option<String>,
    pub(super) environment: Vec<(&'static str, OsString)>,
}

/// The drivers that the loader would load. Where they cannot be listed, one entry stands for all.
pub(super) fn drivers() -> Vec<Driver> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    if !cfg!(unix) || cfg!(target_vendor = "apple") || variable("OPENCL_DYLIB_PATH").is_some() {
        return vec![Driver::default()];
    }
    let home = PathBuf::from(
        variable("OPENCL_VENDOR_PATH").unwrap_or_else(|| "/etc/OpenCL/vendors".into()),
    );
    let mut files = match variable("OCL_ICD_VENDORS").map(PathBuf::from) {
        None => icd_files(&home),
        Some(folder) if folder.is_dir() => icd_files(&folder),
        Some(name) if name.components().count() == 1 && home.join(&name).is_file() => {
            vec![home.join(name)]
        }
        Some(file) => vec![file],
    };
    files.extend(variable("OCL_ICD_FILENAMES").iter().flat_map(std::env::split_paths));
    let mut libraries = Vec::new();
    let mut drivers = Vec::new();
    for file in files {
        let is_icd = file.extension() == Some("icd".as_ref());
        let file = if is_icd { std::path::absolute(&file).unwrap_or(file) } else { file };
        let library = if is_icd {
            std::fs::read_to_string(&file).unwrap_or_default().trim().replace('\0', "").into()
        } else {
            file.clone().into_os_string()
        };
        if library.is_empty() || !libraries.contains(&library) {
            libraries.push(library.clone());
            // ocl-icd takes a file in the first variable; Khronos's loader then finds no folder
            // there, and takes the library from the second.
            let environment =
                vec![("OCL_ICD_VENDORS", file.clone().into()), ("OCL_ICD_FILENAMES", library)];
            drivers.push(Driver { name: Some(file.to_string_lossy().into_owned()), environment });
        }
    }
    if drivers.is_empty() { vec![Driver::default()] } else { drivers }
}

fn icd_files(folder: &Path) -> Vec<PathBuf> {
    let entries =
        std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<_> =
        entries.filter(|path| path.extension() == Some("icd".as_ref())).collect();
    files.sort();
    files
}

/// How to get a device on this system.
pub(super) fn installation_advice() -> &'static str {
    if cfg!(target_os = "linux") {
        "install your GPU's OpenCL driver, or PoCL to use the CPU (Debian and Ubuntu: `apt install pocl-opencl-icd`)"
    } else {
        "install your GPU's driver, or Intel's CPU runtime for OpenCL"
    }
}

type Channel = (Box<dyn Read + Send>, Box<dyn Write>);

#[cfg(unix)]
pub(super) use self::unix::{describe_exit, detach, exit_now, kill, private_channel};

#[cfg(unix)]
#[allow(unsafe_code)]
mod unix {
    use std::fs::File;
    use std::os::fd::{AsFd, AsRawFd};
    use std::os::unix::process::{CommandExt, ExitStatusExt};

    use super::{Channel, Child, Command, ExitStatus};

    /// Gives a worker a process group, so that the compilers that it starts end with it.
    pub(in super::super) fn detach(command: &mut Command) {
        command.process_group(0);
    }

    /// `child` must not have been waited for.
    pub(in super::super) fn kill(child: &mut Child) {
        // SAFETY: it takes no pointer, and the id is still the child's until that is waited for.
        unsafe { libc::kill(-(child.id() as libc::pid_t), libc::SIGKILL) };
    }

    /// Ends a worker and its group without running a driver's exit handlers, which can hang.
    pub(in super::super) fn exit_now() -> ! {
        // SAFETY: neither takes a pointer. The signal reaches only a group that this process leads.
        unsafe {
            libc::kill(-libc::getpid(), libc::SIGKILL);
            libc::_exit(0)
        }
    }

    /// Moves the pipes to the parent out of the drivers' reach: what they print goes to standard
    /// error, and they read nothing.
    pub(in super::super) fn private_channel() -> std::io::Result<Channel> {
        let (input, output) = (
            std::io::stdin().as_fd().try_clone_to_owned()?,
            std::io::stdout().as_fd().try_clone_to_owned()?,
        );
        let nothing = File::open("/dev/null")?;
        let no_core = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: the descriptors are open, and the limit outlives the call.
        unsafe {
            libc::dup2(nothing.as_raw_fd(), libc::STDIN_FILENO);
            libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO);
            libc::setrlimit(libc::RLIMIT_CORE, &raw const no_core);
        }
        Ok((Box::new(File::from(input)), Box::new(File::from(output))))
    }

    pub(in super::super) fn describe_exit(status: ExitStatus) -> String {
        match (status.code(), status.signal()) {
            (Some(code), _) => format!("exited with status {code}"),
            (_, Some(libc::SIGSEGV)) => "crashed (SIGSEGV)".into(),
            (_, Some(libc::SIGABRT)) => "aborted (SIGABRT)".into(),
            (_, signal) => format!("was ended by signal {}", signal.unwrap_or_default()),
        }
    }
}

#[cfg(not(unix))]
pub(super) use self::portable::{describe_exit, detach, exit_now, kill, private_channel};

/// Compiled everywhere, so that it cannot rot. Here drivers share the worker's standard output,
/// and only the mark before each reply tells the two apart.
#[cfg_attr(unix, allow(dead_code))]
mod portable {
    use super::{Channel, Child, Command, ExitStatus};

    pub(in super::super) fn detach(_: &mut Command) {}

    pub(in super::super) fn kill(child: &mut Child) {
        let _ = child.kill();
    }

    pub(in super::super) fn exit_now() -> ! {
        std::process::exit(0)
    }

    pub(in super::super) fn private_channel() -> std::io::Result<Channel> {
        Ok((Box::new(std::io::stdin()), Box::new(std::io::stdout())))
    }

    pub(in super::super) fn describe_exit(status: ExitStatus) -> String {
        format!("ended ({status})")
    }
}
