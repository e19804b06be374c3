//! The real compilers: live drivers, and clang with capabilities switched on and off.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::Duration;

use clcheck_device::workers::{BuildReply, BuildRequest};
use clcheck_judge::Profile;
use clcheck_judge::profile::canonical;
use clcheck_program::Version;
use clcheck_program::names::{self, Kind};
use clcheck_runner::Live;

use super::inputs::Input;
use crate::{CLANG, Result, scratch};

const LIMIT: Duration = Duration::from_secs(60);

/// What clang 19 has built-ins for, beyond the Khronos names.
const CLANG_VENDOR_NAMES: &str = "cl_amd_media_ops{,2} cl_intel_subgroups{,_short,_char,_long} \
    cl_arm_integer_dot_product_{int8,accumulate_int8,accumulate_int16,accumulate_saturate_int8}";
/// Khronos names for which it has none.
const NOT_IN_CLANG: &str = "cl_khr_{async_work_group_copy_fence,extended_async_copies,work_group_uniform_arithmetic} \
    __opencl_c_ext_image_{raw10_raw12,unorm_int_2_101010,unsigned_10x6_12x4_14x2}";

pub struct Compiler<'a> {
    pub name: String,
    pub profile: Profile,
    /// `None` for clang.
    device: Option<(&'a Live, usize)>,
    /// Whether to take answers from earlier runs.
    reuses: bool,
}

/// Every capability that clang can be given.
fn clang_capabilities() -> Vec<String> {
    let absent = names::expand(NOT_IN_CLANG);
    let is_khronos = |name: &String| {
        name.starts_with("cl_khr_") || names::is_feature(name) || name == "cl_ext_float_atomics"
    };
    let language = names::all()
        .iter()
        .filter(|(_, kind)| *kind == Kind::Language)
        .map(|(name, _)| name.clone());
    language
        .filter(|name| is_khronos(name) && !absent.contains(name))
        .chain(names::expand(CLANG_VENDOR_NAMES))
        .collect()
}

impl<'a> Compiler<'a> {
    /// Clang as a 3.0 device that also accepts 2.0, with the capabilities that `wanted` picks and
    /// all that they imply.
    pub fn clang(name: &str, reuses: bool, wanted: impl Fn(&str) -> bool) -> Self {
        let mut profile = Profile::baseline(Version::V3_0, false);
        profile.languages.get_or_insert_default().insert(Version::V2_0);
        for capability in clang_capabilities().iter().filter(|name| wanted(canonical(name))) {
            profile.grant(capability);
        }
        Self { name: name.to_owned(), profile, device: None, reuses }
    }

    pub fn live(live: &'a Live, index: usize, reuses: bool) -> Self {
        let mut profile = live.listing.devices[index].profile.clone();
        for language in profile.known_languages() {
            live.macros(index, language, LIMIT)
                .into_iter()
                .for_each(|defined| profile.set_macros(language, &defined));
        }
        let name = profile.id.split('-').next().unwrap_or_default().to_owned();
        Self { name, profile, device: Some((live, index)), reuses }
    }

    pub fn is_live(&self) -> bool {
        self.device.is_some()
    }

    /// The profile that clcheck should judge an input on. Told to compile 2.0, clang is a 2.0 device.
    pub fn profile_for(&self, input: &Input) -> Profile {
        let mut profile = self.profile.clone();
        if !self.is_live() && input.options.ends_with("2.0") {
            profile.version = Some(Version::V2_0);
        }
        profile
    }

    /// `None` if it builds, and otherwise its first error.
    pub fn refusal(&self, input: &Input) -> Result<Option<String>> {
        let mut hasher = DefaultHasher::new();
        (&self.name, &self.profile.corrections, &input.source, &input.options).hash(&mut hasher);
        if !self.is_live() {
            self.clang_command(input).get_args().for_each(|argument| argument.hash(&mut hasher));
        }
        let note = scratch("answers")?.join(format!("{:016x}", hasher.finish()));
        let answer = match std::fs::read_to_string(&note).ok().filter(|_| self.reuses) {
            Some(answer) => answer,
            None => self.device.map_or_else(
                || self.ask_clang(input),
                |(live, index)| Ok(ask_driver(live, index, input)),
            )?,
        };
        clcheck_text::files::write_atomically(&note, answer.as_bytes())?;
        Ok(Some(answer).filter(|answer| !answer.is_empty()))
    }

    fn clang_command(&self, input: &Input) -> Command {
        let (profile, language) =
            (self.profile_for(input), Version::find(&input.options).unwrap_or(Version::V1_2));
        // For `spir64` clang's headers turn some thirty capabilities on whatever the flags say.
        let mut command = Command::new(CLANG);
        command.args([
            "-x",
            "cl",
            "-target",
            "x86_64-unknown-linux-gnu",
            "-fsyntax-only",
            "-w",
            "-D__OPENCL_VERSION__=300",
            &input.options,
        ]);
        let is_on = |name: &String| profile.support(name) == clcheck_judge::Support::Yes;
        let on: Vec<String> = clang_capabilities().into_iter().filter(is_on).collect();
        command.arg("-Xclang").arg(format!(
            "-cl-ext=-all{}",
            on.iter().map(|name| format!(",+{name}")).collect::<String>()
        ));
        let is_defined = |name: &&str| {
            profile.macro_definition(name, language)
                == clcheck_judge::profile::macros::Definition::Defined(1)
        };
        let macros = on.iter().map(String::as_str).chain(["__IMAGE_SUPPORT__"]);
        command.args(macros.filter(is_defined).map(|name| format!("-D{name}=1")));
        if input.source.contains("amd_") || input.source.contains("intel_sub_group") {
            command.args(["-cl-no-stdinc", "-include", "opencl-c.h"]);
        }
        command
    }

    fn ask_clang(&self, input: &Input) -> Result<String> {
        let mut child = self
            .clang_command(input)
            .arg("-")
            .stdin(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| format!("cannot run {CLANG}: {error}"))?;
        child.stdin.take().ok_or("no pipe")?.write_all(input.source.as_bytes())?;
        let output = child.wait_with_output()?;
        Ok(if output.status.success() {
            String::new()
        } else {
            first_error(&String::from_utf8_lossy(&output.stderr))
        })
    }
}

fn ask_driver(live: &Live, index: usize, input: &Input) -> String {
    let request = BuildRequest {
        source: input.source.clone(),
        options: input.options.clone(),
        ..BuildRequest::default()
    };
    match live.pool.build(&live.listing.devices[index], request, LIMIT) {
        Ok(BuildReply::Built(_)) => String::new(),
        Ok(BuildReply::Refused { log, .. }) => first_error(&log),
        Ok(other) => format!("{other:?}"),
        Err(failure) => format!("the driver {}", failure.describe()),
    }
}

fn first_error(log: &str) -> String {
    let line = log
        .lines()
        .find(|line| line.to_lowercase().contains("error") || line.contains("Cannot find symbol"));
    line.or(log.lines().next()).unwrap_or("no log").to_owned()
}
