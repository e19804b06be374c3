//! Finds out which macros a compiler really defines.
//!
//! Some drivers keep no log of a good build, so the answer comes back as the names of kernels.

use std::collections::BTreeMap;
use std::fmt::Write;

use clcheck_profile::Profile;
use clcheck_profile::macros::has_value;
use clcheck_program::Version;

use super::{BuildReply, BuildRequest};

/// The program that reveals a device's macros in a language.
pub fn request(profile: &Profile, language: Version) -> BuildRequest {
    let mut source = String::from(
        "#define NAME_(number, value) macro_##number##_##value\n#define NAME(number, value) NAME_(number, value)\n",
    );
    for (number, name) in profile.macros_to_probe().iter().enumerate() {
        let value = if has_value(name) { name } else { "1" };
        let _ = writeln!(
            source,
            "#ifdef {name}\nkernel void NAME({number}, {value})(void) {{}}\n#endif"
        );
    }
    source.push_str("kernel void done(void) {}\n");
    let options =
        if language > Version::V1_0 { format!("-cl-std=CL{language}") } else { String::new() };
    BuildRequest { source, options, only_names: true, ..BuildRequest::default() }
}

/// The macros that the reply to [`request`] shows to be defined; `None` if it shows nothing.
pub fn defined(profile: &Profile, reply: &BuildReply) -> Option<BTreeMap<String, i64>> {
    let BuildReply::Built(kernels) = reply else { return None };
    let names = profile.macros_to_probe();
    let read = |kernel: &str| {
        let (number, value) = kernel.strip_prefix("macro_")?.split_once('_')?;
        Some((names.get(number.parse::<usize>().ok()?)?.clone(), value.parse().unwrap_or(1)))
    };
    if !kernels.iter().any(|kernel| kernel.name == "done") {
        return None;
    }
    Some(kernels.iter().filter_map(|kernel| read(&kernel.name)).collect())
}
