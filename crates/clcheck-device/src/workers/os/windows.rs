//! Workers on Windows.

use std::fs::File;
use std::io;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::ptr;

use windows_sys::Win32::Foundation::{
    HANDLE, STATUS_ACCESS_VIOLATION, STATUS_STACK_BUFFER_OVERRUN, STATUS_STACK_OVERFLOW,
};
use windows_sys::Win32::System::Console::{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle};
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE,
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{
    CREATE_NO_WINDOW, GetCurrentProcess, TerminateProcess,
};

use super::Channel;

/// Gives a worker a hidden console, so that a driver and its compilers cannot write to the user's.
pub(in super::super) fn detach(command: &mut Command) {
    command.creation_flags(CREATE_NO_WINDOW);
}

/// The worker's job ends the compilers that it started.
pub(in super::super) fn kill(child: &mut Child) {
    let _ = child.kill();
}

pub(in super::super) fn is_paused(_: &Child) -> bool {
    false
}

/// Windows has no preloading.
pub(in super::super) fn linked_opencl() -> Option<PathBuf> {
    None
}

/// Ends a worker and its job without running a driver's exit handlers, which can hang.
pub(in super::super) fn exit_now() -> ! {
    // SAFETY: the handle is this process's own.
    unsafe { TerminateProcess(GetCurrentProcess(), 0) };
    std::process::abort()
}

/// Moves the pipes to the parent out of the drivers' reach: what they print goes to standard
/// error, and they read nothing. A library also examines standard input as it loads, which would
/// block for as long as another thread waits to read it.
pub(in super::super) fn private_channel() -> io::Result<Channel> {
    let (input, output) = (
        io::stdin().as_handle().try_clone_to_owned()?,
        io::stdout().as_handle().try_clone_to_owned()?,
    );
    // SAFETY: the name is a C string. The C runtime owns the inherited handles and closes them
    // here, after which Windows is told of their replacements, which are never closed.
    unsafe {
        let nothing = libc::open(c"NUL".as_ptr(), libc::O_RDONLY);
        if nothing < 0 {
            return Err(io::Error::last_os_error());
        }
        libc::dup2(nothing, 0);
        libc::dup2(2, 1);
        SetStdHandle(STD_INPUT_HANDLE, libc::get_osfhandle(nothing) as HANDLE);
        SetStdHandle(STD_OUTPUT_HANDLE, io::stderr().as_raw_handle());
        // A crash or a missing library must end the worker, not wait for a click.
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    }
    enter_own_job();
    Ok((Box::new(File::from(input)), Box::new(File::from(output))))
}

/// Makes the processes that this one starts end with it: it holds the only handle to their job.
/// Where a sandbox forbids jobs, the worker does without.
fn enter_own_job() {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    let (limits, size) = ((&raw const limits).cast(), size_of_val(&limits) as u32);
    // SAFETY: the limits outlive the call and have the size given. A null job fails both calls.
    unsafe {
        let job = CreateJobObjectW(ptr::null(), ptr::null());
        SetInformationJobObject(job, JobObjectExtendedLimitInformation, limits, size);
        AssignProcessToJobObject(job, GetCurrentProcess());
    }
}

pub(in super::super) fn describe_exit(status: ExitStatus) -> String {
    match status.code().unwrap_or_default() {
        STATUS_ACCESS_VIOLATION => "crashed (access violation)".into(),
        STATUS_STACK_OVERFLOW => "crashed (stack overflow)".into(),
        // `abort` ends a process with this status too.
        STATUS_STACK_BUFFER_OVERRUN => "aborted".into(),
        code if code as u32 >> 28 == 0xC => format!("crashed (exception {code:#X})"),
        code => format!("exited with status {code}"),
    }
}
