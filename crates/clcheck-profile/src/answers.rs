//! Builds a profile from the answers to `clGetDeviceInfo`, whoever asked the questions.

use std::collections::{BTreeMap, BTreeSet};

use clcheck_frontend::Limit;
use clcheck_opencl::*;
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
const PRESENCE: [(Query, &str); 9] = [
    (CL_DEVICE_IMAGE_SUPPORT, "__opencl_c_images"),
    (CL_DEVICE_IMAGE3D_MAX_WIDTH, IMAGE_3D),
    (CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, "__opencl_c_read_write_images"),
    (CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, "__opencl_c_program_scope_global_variables"),
    (CL_DEVICE_MAX_NUM_SUB_GROUPS, "__opencl_c_subgroups"),
    (CL_DEVICE_MAX_PIPE_ARGS, "__opencl_c_pipes"),
    (CL_DEVICE_PIPE_SUPPORT, "__opencl_c_pipes"),
    (CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, "__opencl_c_generic_address_space"),
    (
        CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT,
        "__opencl_c_work_group_collective_functions",
    ),
];

/// A bit in the answer to a query, a word that only this bit's names contain, and its capability.
pub type CapabilityBit = (u64, &'static str, &'static str);

/// The optional bits of the queries for atomics and for fences.
pub const ATOMIC_BITS: &[CapabilityBit] = &[
    (CL_DEVICE_ATOMIC_ORDER_ACQ_REL, "ACQ", "__opencl_c_atomic_order_acq_rel"),
    (CL_DEVICE_ATOMIC_ORDER_SEQ_CST, "SEQ", "__opencl_c_atomic_order_seq_cst"),
    (CL_DEVICE_ATOMIC_SCOPE_DEVICE, "SCOPE_DEVICE", "__opencl_c_atomic_scope_device"),
    (CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES, "ALL_DEVICES", "__opencl_c_atomic_scope_all_devices"),
];

/// The bits of `CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR`.
pub const DOT_PRODUCT_BITS: &[CapabilityBit] = &[
    (
        CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR,
        "4X8BIT_PACKED",
        "__opencl_c_integer_dot_product_input_4x8bit_packed",
    ),
    (
        CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR,
        "4X8BIT_KHR",
        "__opencl_c_integer_dot_product_input_4x8bit",
    ),
];

/// The bits of `CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR`.
pub const CLOCK_BITS: &[CapabilityBit] = &[
    (
        CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR,
        "SCOPE_DEVICE",
        "__opencl_c_kernel_clock_scope_device",
    ),
    (
        CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR,
        "SCOPE_WORK_GROUP",
        "__opencl_c_kernel_clock_scope_work_group",
    ),
    (
        CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR,
        "SCOPE_SUB_GROUP",
        "__opencl_c_kernel_clock_scope_sub_group",
    ),
];

const BIT_FIELDS: [(Query, &[CapabilityBit]); 6] = [
    (CL_DEVICE_DOUBLE_FP_CONFIG, &[(CL_FP_ROUND_TO_NEAREST, "ROUND_TO_NEAREST", "cl_khr_fp64")]),
    (
        CL_DEVICE_SINGLE_FP_CONFIG,
        &[(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, "CORRECTLY_ROUNDED", CORRECTLY_ROUNDED)],
    ),
    (
        CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES,
        &[(CL_DEVICE_QUEUE_SUPPORTED, "SUPPORTED", "__opencl_c_device_enqueue")],
    ),
    (CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, ATOMIC_BITS),
    (CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR, DOT_PRODUCT_BITS),
    (CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR, CLOCK_BITS),
];

/// The queries for floating-point atomics, each with the width of its type.
pub const FP_ATOMIC_QUERIES: [(Query, u32); 3] = [
    (CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, 16),
    (CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, 32),
    (CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, 64),
];

/// The bits of such a query, each with a word such as `LOCAL_FP_ATOMIC_ADD` and with its feature.
pub fn fp_atomic_bits(width: u32) -> impl Iterator<Item = (u64, &'static str, String)> {
    FP_ATOMIC_CAPABILITIES.0.iter().map(move |&(name, bit, _)| {
        let word = name.trim_start_matches("CL_DEVICE_").trim_end_matches("_EXT");
        let operation = word.replace("_FP_", "_").to_lowercase();
        (bit, word, format!("__opencl_c_ext_fp{width}_{operation}"))
    })
}

/// The bits of `CL_DEVICE_TYPE`, each with its name in a profile.
pub const TYPE_NAMES: [(u64, &str); 4] = [
    (CL_DEVICE_TYPE_CPU, "cpu"),
    (CL_DEVICE_TYPE_GPU, "gpu"),
    (CL_DEVICE_TYPE_ACCELERATOR, "accelerator"),
    (CL_DEVICE_TYPE_CUSTOM, "custom"),
];

/// The queries whose answers are limits.
pub const LIMITS: [(Query, Limit); 9] = [
    (CL_DEVICE_LOCAL_MEM_SIZE, Limit::LocalMemory),
    (CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, Limit::ConstantData),
    (CL_DEVICE_MAX_CONSTANT_ARGS, Limit::ConstantArgs),
    (CL_DEVICE_MAX_PARAMETER_SIZE, Limit::ParameterBytes),
    (CL_DEVICE_MAX_WORK_GROUP_SIZE, Limit::WorkGroupSize),
    (CL_DEVICE_MAX_READ_IMAGE_ARGS, Limit::ReadImageArgs),
    (CL_DEVICE_MAX_WRITE_IMAGE_ARGS, Limit::WriteImageArgs),
    (CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, Limit::ReadWriteImageArgs),
    (CL_DEVICE_MAX_SAMPLERS, Limit::Samplers),
];

/// The queries that [`Answers::profile`] reads besides those in the tables and the host values.
const OTHER_QUERIES: [Query; 15] = [
    CL_DEVICE_NAME,
    CL_DEVICE_VENDOR,
    CL_DRIVER_VERSION,
    CL_DEVICE_PROFILE,
    CL_DEVICE_TYPE,
    CL_DEVICE_COMPILER_AVAILABLE,
    CL_DEVICE_ADDRESS_BITS,
    CL_DEVICE_ENDIAN_LITTLE,
    CL_DEVICE_MAX_WORK_ITEM_SIZES,
    CL_DEVICE_OPENCL_C_VERSION,
    CL_DEVICE_OPENCL_C_ALL_VERSIONS,
    CL_DEVICE_OPENCL_C_FEATURES,
    CL_DEVICE_SUB_GROUP_SIZES_INTEL,
    CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD,
    CL_DEVICE_BOARD_NAME_AMD,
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
    /// What to ask a device besides its version and extensions. No query identifies one machine,
    /// so a saved profile can be shared.
    pub fn device_queries() -> impl Iterator<Item = Query> {
        let all = OTHER_QUERIES.into_iter().chain(HostValue::ALL.iter().map(|value| value.query()));
        let all = all.chain(PRESENCE.map(|row| row.0)).chain(BIT_FIELDS.map(|row| row.0));
        let all = all.chain(FP_ATOMIC_QUERIES.map(|row| row.0)).chain(LIMITS.map(|row| row.0));
        clcheck_text::words::distinct(all).into_iter()
    }

    fn text(&self, query: Query) -> Option<&str> {
        self.0.get(query.name).map(|value| value.trim())
    }

    fn owned(&self, query: Query) -> Option<String> {
        self.text(query).filter(|text| !text.is_empty()).map(str::to_owned)
    }

    fn numbers(&self, query: Query) -> Option<Vec<u64>> {
        self.text(query)?.split_whitespace().map(parse_number).collect()
    }

    fn number(&self, query: Query) -> Option<u64> {
        parse_number(self.text(query)?.split([' ', ',']).next()?)
    }

    fn flag(&self, query: Query) -> Option<bool> {
        self.number(query).map(|number| number != 0)
    }

    fn bit(&self, query: Query, bit: u64, word: &str) -> Option<bool> {
        let by_name = || Some(self.text(query)?.to_uppercase().contains(word));
        self.number(query).map(|bits| bits & bit != 0).or_else(by_name)
    }

    /// A list of names, each perhaps with `:version` after it.
    fn names(&self, query: Query) -> Option<BTreeSet<String>> {
        let words = self
            .text(query)?
            .split(|c: char| c.is_whitespace() || c == '\0')
            .filter(|word| !word.is_empty());
        Some(words.map(|word| word.split(':').next().unwrap_or(word).to_owned()).collect())
    }

    fn languages(&self) -> Option<BTreeSet<Version>> {
        let packed = self
            .text(CL_DEVICE_OPENCL_C_ALL_VERSIONS)?
            .split_whitespace()
            .filter_map(|word| word.rsplit(':').next());
        let versions =
            packed.filter_map(|word| Version::unpack(parse_number(word)?.try_into().ok()?));
        // clinfo's JSON gives every version the same key, so other tools keep only one of them.
        Some(versions.collect::<BTreeSet<_>>()).filter(|versions| versions.len() > 1)
    }

    fn capabilities(&self) -> BTreeMap<String, bool> {
        let mut capabilities = BTreeMap::new();
        let mut note = |capability: &str, answer: Option<bool>| {
            capabilities.extend(answer.map(|has| (capability.to_owned(), has)))
        };
        for (query, capability) in PRESENCE {
            note(capability, self.flag(query));
        }
        for (query, bits) in BIT_FIELDS {
            for &(bit, word, capability) in bits {
                note(capability, self.bit(query, bit, word));
            }
        }
        // `half` must have one of these two ways of rounding, and need have nothing else.
        let nearest =
            self.bit(CL_DEVICE_HALF_FP_CONFIG, CL_FP_ROUND_TO_NEAREST, "ROUND_TO_NEAREST");
        let to_zero = self.bit(CL_DEVICE_HALF_FP_CONFIG, CL_FP_ROUND_TO_ZERO, "ROUND_TO_ZERO");
        note("cl_khr_fp16", nearest.max(to_zero));
        for (query, width) in FP_ATOMIC_QUERIES {
            // clinfo 3.0.25 names the global bits twice, some of them wrongly, and no local bit.
            let names = self.text(query).unwrap_or_default().to_uppercase();
            let is_garbled = names.is_empty()
                || names.contains("UNKNOWN_FP_ATOMIC")
                || ["LOAD_STORE", "ADD"]
                    .iter()
                    .any(|name| names.matches(&format!("GLOBAL_FP_ATOMIC_{name}")).count() > 1);
            for (bit, word, feature) in fp_atomic_bits(width) {
                // Only `half` has a feature for loads and stores.
                let is_feature = width == 16 || !word.ends_with("LOAD_STORE");
                if is_feature && !(is_garbled && word.starts_with("LOCAL")) {
                    note(&feature, self.bit(query, bit, word));
                }
            }
        }
        capabilities
    }

    /// The values for the host, for a profile whose other fields are filled in.
    fn host(&self, profile: &Profile) -> HostValues {
        let is_meaningful = |value: HostValue, number: u64| match value {
            HostValue::LargestAllocation | HostValue::GlobalMemory => number > 0,
            HostValue::StatedWorkGroupSize => {
                profile.limits.get(&Limit::WorkGroupSize) != Some(&number)
            }
            _ if value.is_about_images() => {
                number > 0 && self.flag(CL_DEVICE_IMAGE_SUPPORT) != Some(false)
            }
            _ => true,
        };
        let mut host = HostValues::default();
        for &value in HostValue::ALL {
            // `clinfo -A` asks every device everything, and some answer with anything.
            let version = profile.version.unwrap_or(Version::V1_0).as_macro();
            let is_valid = value.query().since().is_met(version, |name| profile.lists(name));
            if let Some(number) = self.number(value.query())
                && is_valid
                && is_meaningful(value, number)
            {
                // Only some forms show the last bit, which is about `float`, for other types.
                let kept = match value {
                    HostValue::HalfConfig | HostValue::DoubleConfig => {
                        CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT - 1
                    }
                    _ => u64::MAX,
                };
                host.numbers.insert(value, number & kept);
            }
        }
        host
    }

    /// The profile that these answers describe.
    pub fn profile(&self) -> Profile {
        let mut limits: BTreeMap<_, _> = LIMITS
            .iter()
            .filter_map(|(query, limit)| Some((*limit, self.number(*query)?)))
            .collect();
        let sizes = self.numbers(CL_DEVICE_MAX_WORK_ITEM_SIZES);
        limits.extend(
            [Limit::WorkItemsX, Limit::WorkItemsY, Limit::WorkItemsZ]
                .into_iter()
                .zip(sizes.unwrap_or_default()),
        );
        // AMD's drivers give their preferred size as the limit, and the true limit in this query.
        if let Some(size) = self.number(CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD).filter(|size| *size > 0)
        {
            limits.insert(Limit::WorkGroupSize, size);
        }
        // clinfo prints no image limits for a device without images.
        limits.retain(|limit, _| {
            !limit.is_about_images() || self.flag(CL_DEVICE_IMAGE_SUPPORT) != Some(false)
        });
        let types = TYPE_NAMES.into_iter().filter(|(bit, name)| {
            self.bit(CL_DEVICE_TYPE, *bit, &name.to_uppercase()) == Some(true)
        });
        let mut profile = Profile {
            name: self
                .owned(CL_DEVICE_BOARD_NAME_AMD)
                .or_else(|| self.owned(CL_DEVICE_NAME))
                .unwrap_or_else(|| "unnamed device".into()),
            vendor: self.owned(CL_DEVICE_VENDOR),
            platform: self.owned(CL_PLATFORM_NAME),
            driver: self.owned(CL_DRIVER_VERSION),
            types: types.map(|(_, name)| name.to_owned()).collect(),
            version: self.text(CL_DEVICE_VERSION).and_then(Version::find),
            c_version: self.text(CL_DEVICE_OPENCL_C_VERSION).and_then(Version::find),
            languages: self.languages(),
            embedded: match self.text(CL_DEVICE_PROFILE) {
                Some("FULL_PROFILE") => Some(false),
                Some("EMBEDDED_PROFILE") => Some(true),
                _ => None,
            },
            compiler: self.flag(CL_DEVICE_COMPILER_AVAILABLE),
            address_bits: self
                .number(CL_DEVICE_ADDRESS_BITS)
                .filter(|bits| matches!(bits, 32 | 64)),
            little_endian: self.flag(CL_DEVICE_ENDIAN_LITTLE),
            extensions: self.names(CL_DEVICE_EXTENSIONS),
            platform_extensions: self.names(CL_PLATFORM_EXTENSIONS),
            features: self.names(CL_DEVICE_OPENCL_C_FEATURES),
            queries: self.capabilities(),
            limits,
            sub_group_sizes: self.numbers(CL_DEVICE_SUB_GROUP_SIZES_INTEL),
            ..Profile::default()
        };
        // AMD's name is a code such as `gfx1030`, which is what people search for.
        if let Some(code) = self.owned(CL_DEVICE_NAME).filter(|code| !code.contains(&profile.name))
        {
            profile.name = format!("{} ({code})", profile.name);
        }
        profile.host = self.host(&profile);
        profile.id = profile.default_id();
        profile
    }
}
