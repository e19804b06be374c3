//! Workers on Linux and macOS.

use std::ffi::{CStr, OsStr};
use std::fs::File;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};

use super::Channel;

/// Gives a worker a process group, so that the compilers that it starts end with it.
pub(in super::super) fn detach(command: &mut Command) {
    command.process_group(0);
}

/// `child` must not have been waited for.
pub(in super::super) fn kill(child: &mut Child) {
    // SAFETY: it takes no pointer, and the id is still the child's until that is waited for.
    unsafe { libc::kill(-(child.id() as libc::pid_t), libc::SIGKILL) };
}

/// Whether someone has stopped a worker. One that stops itself by touching the terminal hangs.
pub(in super::super) fn is_paused(child: &Child) -> bool {
    let options = libc::WSTOPPED | libc::WNOHANG | libc::WNOWAIT;
    // SAFETY: zeroes are a valid `siginfo_t`, which outlives the call. The child is not reaped.
    unsafe {
        let mut state: libc::siginfo_t = std::mem::zeroed();
        libc::waitid(libc::P_PID, child.id() as libc::id_t, &raw mut state, options) == 0
            && matches!(state.si_status(), libc::SIGSTOP | libc::SIGTSTP)
    }
}

/// The library that would get this process's own OpenCL calls, if one is linked or preloaded.
pub(in super::super) fn linked_opencl() -> Option<PathBuf> {
    // SAFETY: zeroes are a valid `Dl_info`, and the symbol is not called. The file's name is a C
    // string that lasts while its library is loaded.
    unsafe {
        let symbol = libc::dlsym(libc::RTLD_DEFAULT, c"clGetPlatformIDs".as_ptr());
        let mut owner: libc::Dl_info = std::mem::zeroed();
        let is_found = !symbol.is_null()
            && libc::dladdr(symbol, &raw mut owner) != 0
            && !owner.dli_fname.is_null();
        is_found.then(|| OsStr::from_bytes(CStr::from_ptr(owner.dli_fname).to_bytes()).into())
    }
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
