//! A device's answers, whoever asked the questions, and the profile that they describe.

mod encoding;

use std::collections::{BTreeMap, BTreeSet};

use clcheck_frontend::Limit;
use clcheck_opencl::*;
use clcheck_program::Version;
use clcheck_program::names::CORRECTLY_ROUNDED;

pub use self::encoding::{c_string, decode, encode, name_versions};
use super::Profile;

/// Stands for 3D images, which embedded devices up to 2.0 may lack and no extension names.
pub const IMAGE_3D: &str = "CL_DEVICE_IMAGE3D_MAX_WIDTH";

/// The answer to a query that the driver refuses.
pub const REFUSED: &str = "<refused>";

/// Answers by query. One that is not known has no entry.
///
/// An answer is written as `clinfo --raw` writes it, with blanks between the items of a list, but
/// with numbers for bits and other constants.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Answers(BTreeMap<Query, String>);

impl std::fmt::Debug for Answers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_map().entries(self.iter().map(|(query, text)| (query.name, text))).finish()
    }
}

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

/// A bit in the answer to a query, and its capability.
pub type CapabilityBit = (u64, &'static str);

/// The optional bits of the queries for atomics and for fences.
pub const ATOMIC_BITS: &[CapabilityBit] = &[
    (CL_DEVICE_ATOMIC_ORDER_ACQ_REL, "__opencl_c_atomic_order_acq_rel"),
    (CL_DEVICE_ATOMIC_ORDER_SEQ_CST, "__opencl_c_atomic_order_seq_cst"),
    (CL_DEVICE_ATOMIC_SCOPE_DEVICE, "__opencl_c_atomic_scope_device"),
    (CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES, "__opencl_c_atomic_scope_all_devices"),
];

/// The bits of `CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR`.
pub const DOT_PRODUCT_BITS: &[CapabilityBit] = &[
    (
        CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR,
        "__opencl_c_integer_dot_product_input_4x8bit_packed",
    ),
    (CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR, "__opencl_c_integer_dot_product_input_4x8bit"),
];

/// The bits of `CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR`.
pub const CLOCK_BITS: &[CapabilityBit] = &[
    (CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR, "__opencl_c_kernel_clock_scope_device"),
    (CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR, "__opencl_c_kernel_clock_scope_work_group"),
    (CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR, "__opencl_c_kernel_clock_scope_sub_group"),
];

const BIT_FIELDS: [(Query, &[CapabilityBit]); 6] = [
    (CL_DEVICE_DOUBLE_FP_CONFIG, &[(CL_FP_ROUND_TO_NEAREST, "cl_khr_fp64")]),
    (CL_DEVICE_SINGLE_FP_CONFIG, &[(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT, CORRECTLY_ROUNDED)]),
    (
        CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES,
        &[(CL_DEVICE_QUEUE_SUPPORTED, "__opencl_c_device_enqueue")],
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

/// The bits of such a query, each with its feature.
pub fn fp_atomic_bits(width: u32) -> impl Iterator<Item = (u64, String)> {
    FP_ATOMIC_CAPABILITIES.0.iter().map(move |&(name, bit, _)| {
        let word = name.trim_start_matches("CL_DEVICE_").trim_end_matches("_EXT");
        let operation = word.replace("_FP_", "_").to_lowercase();
        (bit, format!("__opencl_c_ext_fp{width}_{operation}"))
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

/// The queries that [`Answers::profile`] reads besides those in the tables.
const OTHER_QUERIES: [Query; 18] = [
    CL_PLATFORM_NAME,
    CL_DEVICE_VERSION,
    CL_DEVICE_HALF_FP_CONFIG,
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

/// A number in an answer.
pub fn parse_number(word: &str) -> Option<u64> {
    match word {
        "CL_TRUE" | "Yes" | "true" => Some(1),
        "CL_FALSE" | "No" | "false" => Some(0),
        _ => word
            .strip_prefix("0x")
            .map_or_else(|| word.parse().ok(), |hex| u64::from_str_radix(hex, 16).ok()),
    }
}

impl<T: ToString> FromIterator<(Query, T)> for Answers {
    fn from_iter<I: IntoIterator<Item = (Query, T)>>(answers: I) -> Self {
        Self(answers.into_iter().map(|(query, value)| (query, value.to_string())).collect())
    }
}

/// Takes queries by name, with or without their prefix.
impl FromIterator<(String, String)> for Answers {
    fn from_iter<I: IntoIterator<Item = (String, String)>>(answers: I) -> Self {
        let find =
            |name: &str| QUERIES.iter().find(|(whole, own)| *whole == name || own.name == name);
        answers.into_iter().filter_map(|(name, value)| Some((find(&name)?.1, value))).collect()
    }
}

impl Answers {
    /// Whether checks of a kernel's text depend on a query, and not only the host's calls.
    pub fn is_about_kernels(query: Query) -> bool {
        let all = OTHER_QUERIES
            .into_iter()
            .chain(PRESENCE.map(|row| row.0))
            .chain(BIT_FIELDS.map(|row| row.0));
        all.chain(FP_ATOMIC_QUERIES.map(|row| row.0))
            .chain(LIMITS.map(|row| row.0))
            .any(|own| own == query)
    }

    /// Each query with its answer, which may be [`REFUSED`].
    pub fn iter(&self) -> impl Iterator<Item = (Query, &str)> {
        self.0.iter().map(|(query, text)| (*query, text.as_str()))
    }

    /// An answer word for word, which may be [`REFUSED`].
    pub fn get(&self, query: Query) -> Option<&str> {
        self.0.get(&query).map(String::as_str)
    }

    /// Sets an answer, unless it is unknown.
    pub fn set(&mut self, query: Query, answer: Option<impl ToString>) {
        self.0.extend(answer.map(|answer| (query, answer.to_string())));
    }

    /// Makes an answer unknown.
    pub fn remove(&mut self, query: Query) {
        self.0.remove(&query);
    }

    /// An answer without the blanks around it.
    pub fn text(&self, query: Query) -> Option<&str> {
        self.get(query).filter(|text| *text != REFUSED).map(str::trim)
    }

    fn owned(&self, query: Query) -> Option<String> {
        self.text(query).filter(|text| !text.is_empty()).map(str::to_owned)
    }

    /// An answer that is a list of numbers.
    pub fn numbers(&self, query: Query) -> Option<Vec<u64>> {
        self.text(query)?.split_whitespace().map(parse_number).collect()
    }

    /// An answer that is one number.
    pub fn number(&self, query: Query) -> Option<u64> {
        parse_number(self.text(query)?)
    }

    fn flag(&self, query: Query) -> Option<bool> {
        self.number(query).map(|number| number != 0)
    }

    fn bit(&self, query: Query, bit: u64) -> Option<bool> {
        self.number(query).map(|bits| bits & bit != 0)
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
            for &(bit, capability) in bits {
                note(capability, self.bit(query, bit));
            }
        }
        // `half` must have one of these two ways of rounding, and need have nothing else.
        let nearest = self.bit(CL_DEVICE_HALF_FP_CONFIG, CL_FP_ROUND_TO_NEAREST);
        let to_zero = self.bit(CL_DEVICE_HALF_FP_CONFIG, CL_FP_ROUND_TO_ZERO);
        note("cl_khr_fp16", nearest.max(to_zero));
        for (query, width) in FP_ATOMIC_QUERIES {
            for (bit, feature) in fp_atomic_bits(width) {
                // Only `half` has a feature for loads and stores.
                if width == 16 || !feature.ends_with("load_store") {
                    note(&feature, self.bit(query, bit));
                }
            }
        }
        capabilities
    }

    /// The answers to keep, for a profile whose other fields are filled in.
    fn kept_by(&self, profile: &Profile) -> Self {
        // `clinfo -A` asks every device everything, and some answer with anything.
        let is_kept = |(query, _): &(Query, &str)| query.is_kept() && self.is_valid(*query);
        let mut kept: Self = self.iter().filter(is_kept).collect();
        if profile.languages.is_none() {
            kept.remove(CL_DEVICE_OPENCL_C_ALL_VERSIONS);
        }
        kept
    }

    /// Whether the version and the extensions among these answers bring a query.
    pub fn is_valid(&self, query: Query) -> bool {
        let version = |query| self.text(query).and_then(Version::find);
        let (version, list) = match query.is_of_platform() {
            true => (version(CL_PLATFORM_VERSION), CL_PLATFORM_EXTENSIONS),
            false => (version(CL_DEVICE_VERSION), CL_DEVICE_EXTENSIONS),
        };
        let lists = |name: &str| {
            self.text(list).is_some_and(|all| all.split_whitespace().any(|own| own == name))
        };
        // NVIDIA's devices of OpenCL 1.0 answer the queries of 1.1.
        let is_early = query.since == Since::Core(110) && self.text(query).is_some();
        is_early || query.since.is_met(version.unwrap_or(Version::V1_0).as_macro(), lists)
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
        let types =
            TYPE_NAMES.into_iter().filter(|(bit, _)| self.bit(CL_DEVICE_TYPE, *bit) == Some(true));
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
        profile.host.answers = self.kept_by(&profile);
        profile.id = profile.default_id();
        profile
    }
}
