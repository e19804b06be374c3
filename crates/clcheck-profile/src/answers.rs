//! Builds a profile from the answers to `clGetDeviceInfo`, whoever asked the questions.

use std::collections::{BTreeMap, BTreeSet};

use clcheck_frontend::Limit;
use clcheck_program::Version;
use clcheck_program::names::CORRECTLY_ROUNDED;

use super::{HostValue, HostValues, Profile};

/// Stands for 3D images, which embedded devices up to 2.0 may lack and no extension names.
pub const IMAGE_3D: &str = "CL_DEVICE_IMAGE3D_MAX_WIDTH";

/// Answers by query, without the `CL_DEVICE_` or `CL_` before its name.
///
/// A value is written as `clinfo --raw` writes it: lists have blanks between their items, and a
/// bit field is a number or the names of its bits. A query that failed has no entry.
#[derive(Clone, Debug, Default)]
pub struct Answers(BTreeMap<String, String>);

/// Queries that are true, or not zero, exactly if a device has a capability.
const PRESENCE: [(&str, &str); 9] = [
    ("IMAGE_SUPPORT", "__opencl_c_images"),
    ("IMAGE3D_MAX_WIDTH", IMAGE_3D),
    ("MAX_READ_WRITE_IMAGE_ARGS", "__opencl_c_read_write_images"),
    ("MAX_GLOBAL_VARIABLE_SIZE", "__opencl_c_program_scope_global_variables"),
    ("MAX_NUM_SUB_GROUPS", "__opencl_c_subgroups"),
    ("MAX_PIPE_ARGS", "__opencl_c_pipes"),
    ("PIPE_SUPPORT", "__opencl_c_pipes"),
    ("GENERIC_ADDRESS_SPACE_SUPPORT", "__opencl_c_generic_address_space"),
    ("WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT", "__opencl_c_work_group_collective_functions"),
];

/// A query, one of its bits, a word that only that bit's names contain, and the capability.
const BITS: [(&str, u32, &str, &str); 12] = [
    ("DOUBLE_FP_CONFIG", 2, "ROUND_TO_NEAREST", "cl_khr_fp64"),
    ("SINGLE_FP_CONFIG", 7, "CORRECTLY_ROUNDED", CORRECTLY_ROUNDED),
    ("DEVICE_ENQUEUE_CAPABILITIES", 0, "SUPPORTED", "__opencl_c_device_enqueue"),
    ("ATOMIC_MEMORY_CAPABILITIES", 1, "ACQ", "__opencl_c_atomic_order_acq_rel"),
    ("ATOMIC_MEMORY_CAPABILITIES", 2, "SEQ", "__opencl_c_atomic_order_seq_cst"),
    ("ATOMIC_MEMORY_CAPABILITIES", 5, "SCOPE_DEVICE", "__opencl_c_atomic_scope_device"),
    ("ATOMIC_MEMORY_CAPABILITIES", 6, "ALL_DEVICES", "__opencl_c_atomic_scope_all_devices"),
    (
        "INTEGER_DOT_PRODUCT_CAPABILITIES_KHR",
        0,
        "4X8BIT_PACKED",
        "__opencl_c_integer_dot_product_input_4x8bit_packed",
    ),
    (
        "INTEGER_DOT_PRODUCT_CAPABILITIES_KHR",
        1,
        "4X8BIT_KHR",
        "__opencl_c_integer_dot_product_input_4x8bit",
    ),
    ("KERNEL_CLOCK_CAPABILITIES_KHR", 0, "SCOPE_DEVICE", "__opencl_c_kernel_clock_scope_device"),
    (
        "KERNEL_CLOCK_CAPABILITIES_KHR",
        1,
        "SCOPE_WORK_GROUP",
        "__opencl_c_kernel_clock_scope_work_group",
    ),
    (
        "KERNEL_CLOCK_CAPABILITIES_KHR",
        2,
        "SCOPE_SUB_GROUP",
        "__opencl_c_kernel_clock_scope_sub_group",
    ),
];

const LIMITS: [(&str, Limit); 9] = [
    ("LOCAL_MEM_SIZE", Limit::LocalMemory),
    ("MAX_CONSTANT_BUFFER_SIZE", Limit::ConstantData),
    ("MAX_CONSTANT_ARGS", Limit::ConstantArgs),
    ("MAX_PARAMETER_SIZE", Limit::ParameterBytes),
    ("MAX_WORK_GROUP_SIZE", Limit::WorkGroupSize),
    ("MAX_READ_IMAGE_ARGS", Limit::ReadImageArgs),
    ("MAX_WRITE_IMAGE_ARGS", Limit::WriteImageArgs),
    ("MAX_READ_WRITE_IMAGE_ARGS", Limit::ReadWriteImageArgs),
    ("MAX_SAMPLERS", Limit::Samplers),
];

fn parse_number(word: &str) -> Option<u64> {
    match word {
        "CL_TRUE" | "Yes" | "true" => Some(1),
        "CL_FALSE" | "No" | "false" => Some(0),
        _ => word
            .strip_prefix("0x")
            .map_or_else(|| word.parse().ok(), |hex| u64::from_str_radix(hex, 16).ok()),
    }
}

/// Takes queries with or without their prefix.
impl FromIterator<(String, String)> for Answers {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(answers: I) -> Self {
        let bare = |query: &str| {
            query
                .strip_prefix("CL_DEVICE_")
                .or_else(|| query.strip_prefix("CL_"))
                .unwrap_or(query)
                .to_owned()
        };
        Self(answers.into_iter().map(|(query, value)| (bare(&query), value)).collect())
    }
}

impl Answers {
    fn text(&self, query: &str) -> Option<&str> {
        self.0.get(query).map(|value| value.trim())
    }

    fn owned(&self, query: &str) -> Option<String> {
        self.text(query).filter(|text| !text.is_empty()).map(str::to_owned)
    }

    fn numbers(&self, query: &str) -> Option<Vec<u64>> {
        self.text(query)?.split_whitespace().map(parse_number).collect()
    }

    fn number(&self, query: &str) -> Option<u64> {
        parse_number(self.text(query)?.split([' ', ',']).next()?)
    }

    fn flag(&self, query: &str) -> Option<bool> {
        self.number(query).map(|number| number != 0)
    }

    fn bit(&self, query: &str, bit: u32, word: &str) -> Option<bool> {
        let by_name = || Some(self.text(query)?.to_uppercase().contains(word));
        self.number(query).map(|bits| bits >> bit & 1 == 1).or_else(by_name)
    }

    /// A list of names, each perhaps with `:version` after it.
    fn names(&self, query: &str) -> Option<BTreeSet<String>> {
        let words = self
            .text(query)?
            .split(|c: char| c.is_whitespace() || c == '\0')
            .filter(|word| !word.is_empty());
        Some(words.map(|word| word.split(':').next().unwrap_or(word).to_owned()).collect())
    }

    fn languages(&self) -> Option<BTreeSet<Version>> {
        let packed = self
            .text("OPENCL_C_ALL_VERSIONS")?
            .split_whitespace()
            .filter_map(|word| word.rsplit(':').next());
        let versions =
            packed.filter_map(|word| Version::unpack(parse_number(word)?.try_into().ok()?));
        // clinfo's JSON gives every version the same key, so other tools keep only one of them.
        Some(versions.collect::<BTreeSet<_>>()).filter(|versions| versions.len() > 1)
    }

    fn queries(&self) -> BTreeMap<String, bool> {
        let mut queries = BTreeMap::new();
        let mut note = |capability: &str, answer: Option<bool>| {
            queries.extend(answer.map(|has| (capability.to_owned(), has)))
        };
        for (query, capability) in PRESENCE {
            note(capability, self.flag(query));
        }
        for (query, bit, word, capability) in BITS {
            note(capability, self.bit(query, bit, word));
        }
        // `half` must have one of these two ways of rounding, and need have nothing else.
        let rounds = |bit, word| self.bit("HALF_FP_CONFIG", bit, word);
        note("cl_khr_fp16", rounds(2, "ROUND_TO_NEAREST").max(rounds(3, "ROUND_TO_ZERO")));
        for (precision, bits) in [("HALF", 16), ("SINGLE", 32), ("DOUBLE", 64)] {
            let query = format!("{precision}_FP_ATOMIC_CAPABILITIES_EXT");
            // clinfo 3.0.25 names the global bits twice, some of them wrongly, and no local one.
            let names = self.text(&query).unwrap_or_default().to_uppercase();
            let is_garbled = names.is_empty()
                || names.contains("UNKNOWN_FP_ATOMIC")
                || ["LOAD_STORE", "ADD"]
                    .iter()
                    .any(|name| names.matches(&format!("GLOBAL_FP_ATOMIC_{name}")).count() > 1);
            let spaces = [("global", 0), ("local", 16)];
            for (space, first) in spaces.into_iter().take(if is_garbled { 1 } else { 2 }) {
                // Only `half` has a feature for loads and stores.
                for (bit, operation) in
                    (first..).zip(["load_store", "add", "min_max"]).skip(usize::from(bits != 16))
                {
                    let word = format!("{space}_FP_ATOMIC_{operation}").to_uppercase();
                    note(
                        &format!("__opencl_c_ext_fp{bits}_{space}_atomic_{operation}"),
                        self.bit(&query, bit, &word),
                    );
                }
            }
        }
        queries
    }

    /// The values for the host, for a profile that has all else.
    fn host(&self, profile: &Profile) -> HostValues {
        let is_meaningful = |value: HostValue, number: u64| match value {
            HostValue::LargestAllocation | HostValue::GlobalMemory => number > 0,
            HostValue::StatedWorkGroupSize => {
                profile.limits.get(&Limit::WorkGroupSize) != Some(&number)
            }
            _ if value.is_about_images() => number > 0 && self.flag("IMAGE_SUPPORT") != Some(false),
            _ => true,
        };
        let mut host = HostValues::default();
        for &value in HostValue::ALL {
            // `clinfo -A` asks every device everything, and some answer with anything.
            let (from, extension) = value.query().gate;
            let version = profile.version.unwrap_or(Version::V1_0);
            let is_valid = from.is_some_and(|from| version >= from) || profile.lists(extension);
            if let Some(number) = self.number(value.query().name)
                && is_valid
                && is_meaningful(value, number)
            {
                // The eighth bit is only about `float`, and only some forms show it for the others.
                let has_seven_bits =
                    matches!(value, HostValue::HalfConfig | HostValue::DoubleConfig);
                host.numbers.insert(value, if has_seven_bits { number & 0x7F } else { number });
            }
        }
        host
    }

    /// The profile that these answers describe.
    pub fn profile(&self) -> Profile {
        let mut limits: BTreeMap<_, _> = LIMITS
            .iter()
            .filter_map(|(query, limit)| Some((*limit, self.number(query)?)))
            .collect();
        let sizes = self.numbers("MAX_WORK_ITEM_SIZES");
        limits.extend(
            [Limit::WorkItemsX, Limit::WorkItemsY, Limit::WorkItemsZ]
                .into_iter()
                .zip(sizes.unwrap_or_default()),
        );
        // AMD's drivers give their preferred size as the limit, and the true one apart.
        if let Some(size) = self.number("MAX_WORK_GROUP_SIZE_AMD").filter(|size| *size > 0) {
            limits.insert(Limit::WorkGroupSize, size);
        }
        // clinfo prints no image limits for a device without images.
        limits.retain(|limit, _| {
            !limit.is_about_images() || self.flag("IMAGE_SUPPORT") != Some(false)
        });
        let types = (1..).zip(["cpu", "gpu", "accelerator", "custom"]);
        let types =
            types.filter(|(bit, name)| self.bit("TYPE", *bit, &name.to_uppercase()) == Some(true));
        let mut profile = Profile {
            name: self
                .owned("BOARD_NAME_AMD")
                .or_else(|| self.owned("NAME"))
                .unwrap_or_else(|| "unnamed device".into()),
            vendor: self.owned("VENDOR"),
            platform: self.owned("PLATFORM_NAME"),
            driver: self.owned("DRIVER_VERSION"),
            types: types.map(|(_, name)| name.to_owned()).collect(),
            version: self.text("VERSION").and_then(Version::find),
            c_version: self.text("OPENCL_C_VERSION").and_then(Version::find),
            languages: self.languages(),
            embedded: match self.text("PROFILE") {
                Some("FULL_PROFILE") => Some(false),
                Some("EMBEDDED_PROFILE") => Some(true),
                _ => None,
            },
            compiler: self.flag("COMPILER_AVAILABLE"),
            address_bits: self.number("ADDRESS_BITS").filter(|bits| matches!(bits, 32 | 64)),
            little_endian: self.flag("ENDIAN_LITTLE"),
            extensions: self.names("EXTENSIONS"),
            platform_extensions: self.names("PLATFORM_EXTENSIONS"),
            features: self.names("OPENCL_C_FEATURES"),
            queries: self.queries(),
            limits,
            sub_group_sizes: self.numbers("SUB_GROUP_SIZES_INTEL"),
            ..Profile::default()
        };
        // AMD's name is a code such as `gfx1030`, which is what people search for.
        if let Some(code) = self.owned("NAME").filter(|code| !code.contains(&profile.name)) {
            profile.name = format!("{} ({code})", profile.name);
        }
        profile.host = self.host(&profile);
        profile.id = profile.default_id();
        profile
    }
}
