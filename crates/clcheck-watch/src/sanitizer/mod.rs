//! The command's side of the sanitizer: it makes twins, and turns their logs into problems.

mod gaps;
mod sighting;

use clcheck_frontend::Limit;
use clcheck_frontend::types::basic::Space;
use clcheck_judge::Checker;
use clcheck_profile::Profile;
use clcheck_program::Version;
use clcheck_program::options::{self, BuildOption, OptionKind};
use clcheck_report::Problem;
use clcheck_sanitizer::{
    Device, HEADER_WORDS, LOG_WORDS, RECORD_WORDS, SLOT_WORDS, Twin, VOTE_WORDS,
};

pub(crate) use self::gaps::{Cause, Unchecked};
pub(crate) use self::sighting::problems;
use crate::protocol::{Pointee, TwinLayout};

/// What a twin may take for granted of a real device.
pub fn twin_device(real: &Profile) -> Device {
    Device {
        is_sequential: real.has_platform("Portable Computing Language")
            && real.types.iter().any(|own| own == "cpu"),
        has_warps: real.has_platform("NVIDIA"),
        inlines_every_call: real.name.starts_with("llvmpipe"),
        local_bytes: real.limit(Limit::LocalMemory).unwrap_or(0),
    }
}

/// The twin of a kernel as `profile` reads it, for a real device.
pub(crate) fn twin(
    checker: &mut Checker,
    profile: &Profile,
    real: &Profile,
    kernel: &str,
) -> Result<Twin, Problem> {
    let made = checker
        .with_tree(profile, |program| clcheck_sanitizer::twin(program, kernel, twin_device(real)));
    let (reason, site) = match made {
        Ok(Ok(twin)) => return Ok(twin),
        Ok(Err(unsupported)) => (unsupported.reason, unsupported.site),
        Err(stop) => ("clcheck cannot read its program to the end".into(), stop.site),
    };
    Err(Problem::new(Unchecked { kernel: kernel.into(), cause: Cause::Source(reason) }, site))
}

/// The application's options that still matter for source that has been preprocessed.
pub(crate) fn options(given: &str, language: Version) -> String {
    // The checks are written in OpenCL C 1.2.
    let std = format!("-cl-std=CL{}", language.max(Version::V1_2));
    let is_kept = |own: &BuildOption| {
        let text = &given[own.range.clone()];
        own.kind != OptionKind::Std
            && (text.starts_with("-cl-")
                && !text.starts_with("-cl-nv-maxrregcount")
                && text != "-cl-kernel-arg-info")
    };
    let kept = options::parse(given).into_iter().filter(is_kept).map(|own| &given[own.range]);
    [&*std, "-w"].into_iter().chain(kept).collect::<Vec<_>>().join(" ")
}

/// What a real compiler needs besides.
pub(crate) fn tuning(real: &Profile) -> &'static str {
    // With more registers, a twin could not run in the largest groups.
    if real.has_platform("NVIDIA") { " -cl-nv-maxrregcount=64" } else { "" }
}

pub(crate) fn layout(twin: &Twin, id: u32) -> TwinLayout {
    let pointee = |space: &Option<Space>| match space {
        None => Pointee::None,
        Some(Space::Local) => Pointee::Local,
        Some(_) => Pointee::Buffer,
    };
    TwinLayout {
        id,
        name: twin.name.clone(),
        pointees: twin.spaces.iter().map(pointee).collect(),
        fixed_words: twin.fixed_words,
        log_words: LOG_WORDS,
        header_words: HEADER_WORDS,
        record_words: RECORD_WORDS,
        slot_words: SLOT_WORDS,
        vote_words: VOTE_WORDS,
        global_shift: twin.shifts[0],
        local_shift: twin.shifts[1],
        local_bytes: twin.local_bytes,
    }
}
