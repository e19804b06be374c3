//! Everything that depends on the operating system.

#[cfg_attr(unix, path = "os/unix.rs")]
#[cfg_attr(windows, path = "os/windows.rs")]
#[allow(unsafe_code)]
mod system;

use std::io::{Read, Write};

pub(super) use self::system::{
    describe_exit, detach, exit_now, is_paused, kill, linked_opencl, private_channel,
};

/// How to get a device on this system.
pub(super) fn installation_advice() -> &'static str {
    if cfg!(target_os = "linux") {
        "install your GPU's OpenCL driver, or PoCL to use the CPU (Debian and Ubuntu: `apt install pocl-opencl-icd`)"
    } else {
        "install your GPU's driver, or Intel's CPU runtime for OpenCL"
    }
}

type Channel = (Box<dyn Read + Send>, Box<dyn Write>);
