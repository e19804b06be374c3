//! The macros that a target's compiler defines.

use std::collections::BTreeMap;

use clcheck_frontend::builtins;
use clcheck_program::{Version, names};

use super::behaviour::Effect;
use super::capability::parent_extension;
use super::{Profile, Support, canonical};

/// What is known of a macro.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Definition {
    /// The macro has this value.
    Defined(i64),
    /// The macro is not defined.
    Undefined,
    /// Only the compiler knows.
    Unknown,
}

impl Definition {
    /// The value, if the macro is known to be defined.
    pub fn value(self) -> Option<i64> {
        if let Self::Defined(value) = self { Some(value) } else { None }
    }

    fn when(support: Support, value: i64) -> Self {
        match support {
            Support::Yes => Self::Defined(value),
            Support::No => Self::Undefined,
            Support::Unknown => Self::Unknown,
        }
    }
}

/// Who defines a macro that is not named after a capability.
#[derive(Clone, Copy)]
enum Definer {
    /// The specification, from what the device reports.
    Specified,
    /// Every driver of the platform whose name has this in it.
    Platform(&'static str, i64),
    /// Some drivers for the devices that match one of these patterns.
    SomeOf(&'static [&'static str]),
    /// clang, with the size of an address in bytes as its value.
    AddressBytes,
    /// clang, with the value that stands for the device's byte order.
    ByteOrder,
    /// clang, with this value.
    Clang(i64),
    /// Any compiler.
    Compiler,
}

const AMD: Definer = Definer::SomeOf(&["amd", "advanced micro"]);
const CPU: Definer = Definer::SomeOf(&["cpu"]);
const POCL: &str = "Portable Computing Language";

const MACROS: &[(&str, Definer)] = &[
    ("__OPENCL_VERSION__", Definer::Specified),
    ("__OPENCL_C_VERSION__", Definer::Specified),
    ("CL_VERSION_1_0", Definer::Specified),
    ("CL_VERSION_1_1", Definer::Specified),
    ("CL_VERSION_1_2", Definer::Specified),
    ("CL_VERSION_2_0", Definer::Specified),
    ("CL_VERSION_3_0", Definer::Specified),
    ("CL_VERSION_3_1", Definer::Specified),
    ("__ENDIAN_LITTLE__", Definer::Specified),
    ("__IMAGE_SUPPORT__", Definer::Specified),
    ("__EMBEDDED_PROFILE__", Definer::Specified),
    ("__NV_CL_C_VERSION", Definer::Platform("NVIDIA", 120)),
    ("__APPLE__", Definer::Platform("Apple", 1)),
    ("POCL_DEVICE_ADDRESS_BITS", Definer::Platform(POCL, 64)),
    ("cl_khr_int64", Definer::Platform(POCL, 1)),
    ("__NVPTX__", Definer::SomeOf(&["nvidia"])),
    ("__AMD__", AMD),
    ("__AMDGCN__", AMD),
    ("__AMDGPU__", AMD),
    ("__GPU__", AMD),
    ("__CPU__", CPU),
    ("__x86_64__", CPU),
    ("__i386__", CPU),
    ("__aarch64__", CPU),
    ("__arm__", CPU),
    ("__SSE2__", CPU),
    ("__AVX2__", CPU),
    ("FP_FAST_FMA", Definer::Compiler),
    ("FP_FAST_FMAF", Definer::Compiler),
    ("FP_FAST_FMA_HALF", Definer::Compiler),
    ("__clang__", Definer::Clang(1)),
    ("__clang_major__", Definer::Compiler),
    ("__clang_minor__", Definer::Compiler),
    ("__clang_patchlevel__", Definer::Compiler),
    ("__llvm__", Definer::Clang(1)),
    ("__SIZEOF_POINTER__", Definer::AddressBytes),
    ("__SIZEOF_SIZE_T__", Definer::AddressBytes),
    ("__SIZEOF_PTRDIFF_T__", Definer::AddressBytes),
    ("__SIZEOF_SHORT__", Definer::Clang(2)),
    ("__SIZEOF_INT__", Definer::Clang(4)),
    ("__SIZEOF_LONG__", Definer::Clang(8)),
    ("__SIZEOF_FLOAT__", Definer::Clang(4)),
    ("__CHAR_BIT__", Definer::Clang(8)),
    ("__ORDER_LITTLE_ENDIAN__", Definer::Clang(1234)),
    ("__ORDER_BIG_ENDIAN__", Definer::Clang(4321)),
    ("__BYTE_ORDER__", Definer::ByteOrder),
    ("__GNUC__", Definer::Compiler),
    ("__SPIR__", Definer::Compiler),
    ("__SPIR32__", Definer::Compiler),
    ("__SPIR64__", Definer::Compiler),
    ("__SPIRV__", Definer::Compiler),
    ("__has_attribute", Definer::Compiler),
    ("__has_builtin", Definer::Compiler),
    ("__has_extension", Definer::Compiler),
    ("__has_feature", Definer::Compiler),
];

/// The starts of macros that name one vendor's hardware or compiler.
const FAMILIES: &[(&str, Definer)] = &[
    ("__gfx", AMD),
    ("__GFX", AMD),
    ("__amdgcn", AMD),
    ("__AMDGCN_", AMD),
    ("__R600", AMD),
    ("__NV", Definer::SomeOf(&["nvidia"])),
    ("__PTX", Definer::SomeOf(&["nvidia"])),
    ("__INTEL", Definer::SomeOf(&["intel"])),
    ("__SSE", CPU),
    ("__AVX", CPU),
    ("__ARM_NEON", CPU),
];

fn family(name: &str) -> Option<Definer> {
    FAMILIES.iter().find(|(start, _)| name.starts_with(start)).map(|(_, definer)| *definer)
}

fn definer(name: &str) -> Option<Definer> {
    // `__has_builtin(x)` is asked under that whole spelling.
    let name = name.split('(').next().unwrap_or(name);
    MACROS.iter().find(|(known, _)| *known == name).map(|(_, definer)| *definer)
}

/// Whether targets may differ on this macro.
pub fn is_target_macro(name: &str) -> bool {
    match name.as_bytes() {
        // These are operators of `#if`, which the preprocessor asks about with their operand.
        [b'_', b'_', b'h', b'a', b's', b'_', ..] => false,
        [b'c', b'l', ..] => names::is_well_formed(name),
        [b'_', b'_', ..]
        | [b'C', b'L', b'_', ..]
        | [b'F', b'P', b'_', ..]
        | [b'P', b'O', b'C', b'L', ..] => names::is_feature(name) || definer(name).is_some(),
        _ => false,
    }
}

/// The version that a macro such as `CL_VERSION_2_0` stands for.
pub fn named_version(name: &str) -> Option<Version> {
    Version::find(&name.strip_prefix("CL_VERSION_")?.replace('_', "."))
}

/// Whether a macro's value matters, and not only whether it is defined.
pub fn has_value(name: &str) -> bool {
    name.contains("VERSION")
        || name.ends_with("_BITS")
        || name.starts_with("__clang_")
        || matches!(
            definer(name),
            Some(Definer::AddressBytes | Definer::ByteOrder | Definer::Clang(_))
        )
}

/// All that a macro can be on any device, or `None` if it may have any value.
pub fn possible_values(name: &str) -> Option<Vec<Option<i64>>> {
    let or_undefined = |values: &[i64]| values.iter().copied().map(Some).chain([None]).collect();
    Some(match (name, definer(name)) {
        ("__OPENCL_VERSION__", _) => [100, 110, 120, 200, 210, 220, 300, 310].map(Some).into(),
        ("__OPENCL_C_VERSION__", _) => Version::LANGUAGES.map(|own| Some(own.as_macro())).into(),
        ("POCL_DEVICE_ADDRESS_BITS", _) => or_undefined(&[32, 64]),
        (_, Some(Definer::Specified)) => {
            or_undefined(&[named_version(name).map_or(1, Version::as_macro)])
        }
        (_, Some(Definer::AddressBytes)) => or_undefined(&[4, 8]),
        (_, Some(Definer::ByteOrder)) => or_undefined(&[1234, 4321]),
        (_, Some(Definer::Clang(value))) => or_undefined(&[value]),
        ("__GNUC__", _) => return None,
        (_, Some(_)) if !has_value(name) => or_undefined(&[1]),
        _ if names::is_well_formed(name) || builtins::lookup(name).is_some() => or_undefined(&[1]),
        _ => return None,
    })
}

/// The capability whose presence a macro announces in a language.
pub fn announced_by(name: &str, language: Version) -> Option<&str> {
    match name {
        "__IMAGE_SUPPORT__" => Some("__opencl_c_images"),
        _ if names::is_feature(name)
            && language < Version::V3_0
            && parent_extension(name).is_none() =>
        {
            None
        }
        _ => names::is_well_formed(name).then(|| canonical(name)),
    }
}

impl Profile {
    /// The macros worth asking the device's compiler about.
    pub fn macros_to_probe(&self) -> Vec<String> {
        let published = names::all().iter().map(|(name, _)| name.as_str());
        let listed =
            [&self.extensions, &self.features].into_iter().flatten().flatten().map(String::as_str);
        let all = published
            .chain(listed.filter(|name| names::is_well_formed(name)))
            .chain(MACROS.iter().map(|(name, _)| *name));
        all.collect::<std::collections::BTreeSet<_>>().into_iter().map(str::to_owned).collect()
    }

    /// Records which of [`Self::macros_to_probe`] the compiler defined in a language.
    pub fn set_macros(&mut self, language: Version, defined: &BTreeMap<String, i64>) {
        let mut seen = BTreeMap::new();
        for name in self.macros_to_probe() {
            let value = defined.get(&name).copied();
            // An undefined macro is recorded only if the device's reports do not already imply that.
            if value.is_some() || self.expected_macro(&name, language) != Definition::Undefined {
                seen.insert(name, value);
            }
        }
        self.macros.insert(language, seen);
    }

    /// A macro as the compiler was seen to define it, or else as the device's reports imply.
    pub fn macro_definition(&self, name: &str, language: Version) -> Definition {
        match self.macros.get(&language).and_then(|seen| seen.get(name)) {
            Some(seen) => seen.map_or(Definition::Undefined, Definition::Defined),
            None => self.expected_macro(name, language),
        }
    }

    fn expected_macro(&self, name: &str, language: Version) -> Definition {
        let maybe = |possible: bool| {
            if possible && !self.is_baseline { Definition::Unknown } else { Definition::Undefined }
        };
        let of_clang = |value: Option<i64>| match value {
            Some(value) if self.behaviour(Effect::IsClang).is_some() => Definition::Defined(value),
            _ => maybe(true),
        };
        match definer(name).or_else(|| family(name)) {
            Some(Definer::Specified) => self.specified_macro(name, language),
            Some(Definer::Platform(word, value)) => match &self.platform {
                Some(platform) => Definition::when(platform.contains(word).into(), value),
                None => maybe(true),
            },
            Some(Definer::SomeOf(patterns)) => {
                maybe(patterns.iter().any(|pattern| self.matches(pattern)))
            }
            Some(Definer::AddressBytes) => {
                of_clang(self.address_bits.map(|bits| (bits / 8) as i64))
            }
            Some(Definer::ByteOrder) => {
                of_clang(self.little_endian.map(|is_little| if is_little { 1234 } else { 4321 }))
            }
            Some(Definer::Clang(value)) => of_clang(Some(value)),
            Some(Definer::Compiler) => maybe(true),
            // C reserves these names for the compiler.
            None if name.starts_with('_') && !names::is_feature(name) => maybe(true),
            // The front end asks about a built-in only where compilers differ on its macro.
            None if builtins::lookup(name).is_some() => maybe(true),
            // Compilers hide these from the languages in which their built-ins do not exist.
            None if language < Version::V2_0
                && matches!(
                    name,
                    "cl_khr_subgroups"
                        | "cl_ext_float_atomics"
                        | "cl_khr_work_group_uniform_arithmetic"
                ) =>
            {
                Definition::Undefined
            }
            None if name.starts_with("cles_") => Definition::when(self.lists(name).into(), 1),
            None if announced_by(name, language).is_some() => {
                Definition::when(self.support(name), 1)
            }
            None => maybe(names::is_feature(name) && self.support(name) != Support::No),
        }
    }

    fn specified_macro(&self, name: &str, language: Version) -> Definition {
        match name {
            "__ENDIAN_LITTLE__" => Definition::when(self.little_endian.into(), 1),
            "__IMAGE_SUPPORT__" => Definition::when(self.support("__opencl_c_images"), 1),
            "__EMBEDDED_PROFILE__" => Definition::when(self.embedded.into(), 1),
            "__OPENCL_VERSION__" => self
                .version
                .map_or(Definition::Unknown, |version| Definition::Defined(version.as_macro())),
            "__OPENCL_C_VERSION__" => Definition::Defined(language.as_macro()),
            _ => {
                // A compiler defines the name of each version that it knows, whatever it compiles.
                let named = named_version(name).unwrap_or(language);
                if named <= language.max(self.version.unwrap_or(language)) {
                    Definition::Defined(named.as_macro())
                } else if self.is_baseline {
                    Definition::Undefined
                } else if self.behaviour(Effect::IsClang).is_some() && named <= Version::V2_0 {
                    Definition::Defined(named.as_macro())
                } else {
                    Definition::Unknown
                }
            }
        }
    }
}
