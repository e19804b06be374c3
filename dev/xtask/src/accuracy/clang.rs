//! clang as a device, with capabilities switched on and off.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Output};

use clcheck_profile::macros::Definition;
use clcheck_profile::{Profile, Support};
use clcheck_program::Version;
use clcheck_program::names::{self, Kind};

use super::answer::Answer;
use super::inputs::Input;
use crate::{CLANG, Result, cache};

/// What clang 19 has built-ins for, beyond the Khronos names.
const CLANG_VENDOR_NAMES: &str = "cl_amd_media_ops{,2} cl_intel_subgroups{,_short,_char,_long} \
    cl_arm_integer_dot_product_{int8,accumulate_int8,accumulate_int16,accumulate_saturate_int8}";
/// Khronos names for which it has none.
const NOT_IN_CLANG: &str = "cl_khr_{async_work_group_copy_fence,extended_async_copies,work_group_uniform_arithmetic} \
    __opencl_c_ext_image_{raw10_raw12,unorm_int_2_101010,unsigned_10x6_12x4_14x2}";

/// For `spir64` clang's headers turn some thirty capabilities on whatever the flags say.
const FLAGS: &str = "-x cl -target x86_64-unknown-linux-gnu -w -ferror-limit=0 \
    -fno-caret-diagnostics -Xclang -fno-diagnostics-use-presumed-location -D__OPENCL_VERSION__=300";
/// These come after [`FLAGS`], and so replace its target and its version.
const AMD_FLAGS: &str = "-target amdgcn-amd-amdhsa -mcpu=gfx1030 -O3 -mcode-object-version=4 \
    -U__OPENCL_VERSION__ -D__OPENCL_VERSION__=200 -D__IMAGE_SUPPORT__=1";
const LANGUAGES: [Version; 4] = [Version::V1_1, Version::V1_2, Version::V2_0, Version::V3_0];

/// Every capability that clang can be given.
pub fn capabilities() -> Vec<String> {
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

pub struct Clang {
    pub name: String,
    version: String,
    /// How far it goes with an input.
    action: &'static [&'static str],
    /// For each language, the device that clcheck judges on and the flags that make clang that device.
    devices: BTreeMap<Version, (Profile, Vec<String>)>,
}

impl Clang {
    /// A 3.0 device with the capabilities that `wanted` picks and all that they imply. Told to
    /// compile 2.0, it is a 2.0 device.
    pub fn new(name: &str, wanted: impl Fn(&str) -> bool) -> Result<Self> {
        let mut profile = Profile::baseline(Version::V3_0, false);
        profile.languages.get_or_insert_default().insert(Version::V2_0);
        for capability in capabilities().iter().filter(|name| wanted(name)) {
            profile.grant(capability);
        }
        let mut devices = BTreeMap::new();
        for language in LANGUAGES {
            let mut profile = profile.clone();
            if language == Version::V2_0 {
                profile.version = Some(language);
            }
            let flags = flags(&profile, language);
            devices.insert(language, (profile, flags));
        }
        Ok(Self { name: name.to_owned(), version: version()?, action: &["-fsyntax-only"], devices })
    }

    /// The compiler of AMD's driver, as far as Debian has its parts: it makes code and links it.
    pub fn for_amd(profile: Profile, bitcode: &Path, linker: &Path) -> Result<Self> {
        let extensions = profile.extensions.iter().flatten();
        let extensions: String = extensions.map(|name| format!(",+{name}")).collect();
        let mut flags: Vec<String> =
            format!("{FLAGS} {AMD_FLAGS}").split_whitespace().map(str::to_owned).collect();
        flags.extend([
            format!("--rocm-device-lib-path={}", bitcode.display()),
            format!("-B{}", linker.display()),
            "-Xclang".into(),
            format!("-cl-ext=-all{extensions}"),
        ]);
        let devices = LANGUAGES.map(|language| (language, (profile.clone(), flags.clone()))).into();
        Ok(Self { name: profile.id, version: version()?, action: &["-o", "/dev/null"], devices })
    }

    pub fn with_everything() -> Result<Self> {
        Self::new("clang-all", |_| true)
    }

    /// Everything but `double` and `half`.
    pub fn with_only_float() -> Result<Self> {
        Self::new("clang-float", |name| !name.contains("fp64") && !name.contains("fp16"))
    }

    /// The profile that clcheck should judge an input on.
    pub fn profile(&self, input: &Input) -> &Profile {
        &self.device(input).0
    }

    fn device(&self, input: &Input) -> &(Profile, Vec<String>) {
        self.devices.get(&input.language()).unwrap_or(&self.devices[&Version::V3_0])
    }

    pub fn answer(&self, input: &Input) -> Result<Answer> {
        let arguments = self.arguments(input, self.action);
        let (builds, log): (bool, String) =
            cache::answer(&[&self.version, &arguments.join(" "), &input.source], || {
                let output = run(&arguments, &input.source)?;
                Ok((output.status.success(), String::from_utf8_lossy(&output.stderr).into_owned()))
            })?;
        Ok(if builds { Answer::default() } else { Answer::refusal(&log) })
    }

    /// The lines that have code or a `#define` that no conditional removes.
    pub fn live_lines(&self, input: &Input) -> Result<BTreeSet<usize>> {
        let arguments = self.arguments(input, &["-E", "-dD"]);
        cache::answer(&[&self.version, &arguments.join(" "), &input.source], || {
            let output = run(&arguments, &input.source)?;
            let (mut live, mut number, mut is_in_input) = (BTreeSet::new(), 1, false);
            for line in String::from_utf8_lossy(&output.stdout).lines() {
                if let Some((next, file)) = line.strip_prefix("# ").and_then(|l| l.split_once(' '))
                {
                    (number, is_in_input) = (next.parse()?, file.starts_with("\"<stdin>\""));
                    continue;
                }
                let is_directive = line.trim_start().starts_with('#');
                let is_code = !is_directive && !line.trim().is_empty();
                if is_in_input && (is_code || line.starts_with("#define")) {
                    live.insert(number);
                }
                number += 1;
            }
            Ok(live)
        })
    }

    fn arguments(&self, input: &Input, action: &[&str]) -> Vec<String> {
        let mut arguments = self.device(input).1.clone();
        arguments.extend(action.iter().map(|word| word.to_string()));
        arguments.extend(input.options.split_whitespace().map(str::to_owned));
        // Only the slow header declares vendors' built-ins.
        if input.source.contains("amd_") || input.source.contains("intel_sub_group") {
            arguments.extend(["-cl-no-stdinc", "-include", "opencl-c.h"].map(str::to_owned));
        }
        arguments
    }
}

fn flags(profile: &Profile, language: Version) -> Vec<String> {
    let mut on = capabilities();
    on.retain(|name| profile.support(name) == Support::Yes);
    let mut flags: Vec<String> = FLAGS.split_whitespace().map(str::to_owned).collect();
    flags.push("-Xclang".into());
    flags.push(format!("-cl-ext=-all{}", on.iter().map(|n| format!(",+{n}")).collect::<String>()));
    for name in on.iter().map(String::as_str).chain(["__IMAGE_SUPPORT__"]) {
        if profile.macro_definition(name, language) == Definition::Defined(1) {
            flags.push(format!("-D{name}=1"));
        }
    }
    flags
}

fn version() -> Result<String> {
    static VERSION: std::sync::OnceLock<String> = std::sync::OnceLock::new();
    if let Some(version) = VERSION.get() {
        return Ok(version.clone());
    }
    let output = crate::run(Command::new(CLANG).arg("--version"))?;
    let text = String::from_utf8_lossy(&output.stdout);
    Ok(VERSION.get_or_init(|| text.lines().next().unwrap_or_default().to_owned()).clone())
}

fn run(arguments: &[String], source: &str) -> Result<Output> {
    let mut file = tempfile::tempfile()?;
    file.write_all(source.as_bytes())?;
    file.rewind()?;
    let output = Command::new(CLANG).args(arguments).arg("-").stdin(file).output();
    let output = output.map_err(|error| format!("cannot run {CLANG}: {error}"))?;
    // An interrupted run must not be kept as a refusal.
    if output.status.code().is_none() && output.stderr.is_empty() {
        return Err(format!("{CLANG} ended with {}", output.status).into());
    }
    Ok(output)
}
