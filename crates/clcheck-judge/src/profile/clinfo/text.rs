//! The line-based forms: clinfo's human and `--raw` output, and AMD's `Key: value` layout.

use clcheck_program::names;

use super::{Entries, Entry};

/// Labels in lower case, and the queries that they show.
const LABELS: &[(&str, &str)] = &[
    ("platform name", "CL_PLATFORM_NAME"),
    ("platform vendor", "CL_PLATFORM_VENDOR"),
    ("platform version", "CL_PLATFORM_VERSION"),
    ("platform profile", "CL_PLATFORM_PROFILE"),
    ("platform extensions", "CL_PLATFORM_EXTENSIONS"),
    ("driver version", "CL_DRIVER_VERSION"),
    ("device name", "NAME"),
    ("name", "NAME"),
    ("device board name (amd)", "BOARD_NAME_AMD"),
    ("board name", "BOARD_NAME_AMD"),
    ("device vendor", "VENDOR"),
    ("vendor", "VENDOR"),
    ("device version", "VERSION"),
    ("version", "VERSION"),
    ("device profile", "PROFILE"),
    ("profile", "PROFILE"),
    ("device extensions", "EXTENSIONS"),
    ("extensions", "EXTENSIONS"),
    ("device type", "TYPE"),
    ("device opencl c version", "OPENCL_C_VERSION"),
    ("device opencl c all versions", "OPENCL_C_ALL_VERSIONS"),
    ("device opencl c features", "OPENCL_C_FEATURES"),
    ("compiler available", "COMPILER_AVAILABLE"),
    ("address bits", "ADDRESS_BITS"),
    ("device endianess", "ENDIAN_LITTLE"),
    ("max work item sizes", "MAX_WORK_ITEM_SIZES"),
    ("max work items[0]", "MAX_WORK_ITEM_SIZES"),
    ("max work group size", "MAX_WORK_GROUP_SIZE"),
    ("max sub-groups per work group", "MAX_NUM_SUB_GROUPS"),
    ("sub-group sizes (intel)", "SUB_GROUP_SIZES_INTEL"),
    ("half-precision floating-point support", "HALF_FP_CONFIG"),
    ("single-precision floating-point support", "SINGLE_FP_CONFIG"),
    ("double-precision floating-point support", "DOUBLE_FP_CONFIG"),
    ("atomic memory capabilities", "ATOMIC_MEMORY_CAPABILITIES"),
    ("max size for global variable", "MAX_GLOBAL_VARIABLE_SIZE"),
    ("max global variable size", "MAX_GLOBAL_VARIABLE_SIZE"),
    ("image support", "IMAGE_SUPPORT"),
    ("max number of samplers per kernel", "MAX_SAMPLERS"),
    ("max samplers within kernel", "MAX_SAMPLERS"),
    ("max 3d image size", "IMAGE3D_MAX_WIDTH"),
    ("max image 3d width", "IMAGE3D_MAX_WIDTH"),
    ("max number of read image args", "MAX_READ_IMAGE_ARGS"),
    ("max number of images read arguments", "MAX_READ_IMAGE_ARGS"),
    ("max number of write image args", "MAX_WRITE_IMAGE_ARGS"),
    ("max number of images write arguments", "MAX_WRITE_IMAGE_ARGS"),
    ("max number of read/write image args", "MAX_READ_WRITE_IMAGE_ARGS"),
    ("max read/write image args", "MAX_READ_WRITE_IMAGE_ARGS"),
    ("pipe support", "PIPE_SUPPORT"),
    ("max number of pipe args", "MAX_PIPE_ARGS"),
    ("max pipe arguments", "MAX_PIPE_ARGS"),
    ("local memory size", "LOCAL_MEM_SIZE"),
    ("max number of constant args", "MAX_CONSTANT_ARGS"),
    ("max constant buffer size", "MAX_CONSTANT_BUFFER_SIZE"),
    ("constant buffer size", "MAX_CONSTANT_BUFFER_SIZE"),
    ("max size of kernel argument", "MAX_PARAMETER_SIZE"),
    ("generic address space support", "GENERIC_ADDRESS_SPACE_SUPPORT"),
    ("device enqueue capabilities", "DEVICE_ENQUEUE_CAPABILITIES"),
    ("work-group collective functions", "WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT"),
];

/// Words that, after a known label, show that the line has a longer label with another meaning.
const OTHER_LABELS: [&str; 4] = ["with version", "id ", "function suffix", "("];

pub(super) fn entries(text: &str) -> Entries {
    let mut reader = Reader::default();
    let mut ends_abruptly = false;
    for line in text.split_inclusive(['\n', '\r']) {
        let content = line.trim_start_matches(['>', '\u{feff}', ' ', '\t']).trim();
        if !content.is_empty() {
            let is_used = reader.line(content);
            ends_abruptly = is_used && !line.ends_with(['\n', '\r']);
        }
    }
    Entries { list: reader.list, ends_abruptly }
}

#[derive(Default)]
struct Reader {
    list: Vec<Entry>,
    /// In "NULL platform behavior", which names devices again.
    is_in_epilogue: bool,
    /// Whether the line before belongs to the last entry.
    can_continue: bool,
}

impl Reader {
    /// Reads a line. True if it went into the last entry.
    fn line(&mut self, line: &str) -> bool {
        // `[POCL/0]` starts each line of `--raw`, and of the human form under `--prop`.
        let line = line
            .strip_prefix('[')
            .and_then(|rest| rest.split_once(']'))
            .map_or(line, |(_, rest)| rest.trim());
        let count = |labels: [&str; 2]| {
            labels.iter().find_map(|label| value_of(line, label)?.parse::<usize>().ok())
        };
        let can_continue = std::mem::take(&mut self.can_continue);
        if let Some(platforms) = count(["number of platforms", "#platforms"]) {
            self.is_in_epilogue = false;
            self.list.push(Entry::PlatformCount(platforms));
        } else if line.starts_with("NULL platform behavio") || line.starts_with("clCreateContext") {
            self.is_in_epilogue = true;
        } else if self.is_in_epilogue {
            return false;
        } else if let Some(devices) = count(["number of devices", "#devices"]) {
            self.list.push(Entry::Devices(Some(devices)));
        } else {
            self.can_continue =
                self.answer(line) || self.detail(line) || (can_continue && self.continuation(line));
        }
        self.can_continue
    }

    fn answer(&mut self, line: &str) -> bool {
        let is_raw = ["CL_DEVICE_", "CL_DRIVER_", "CL_PLATFORM_"]
            .iter()
            .any(|prefix| line.starts_with(prefix));
        let found = if is_raw {
            Some(line.split_once(char::is_whitespace).unwrap_or((line, "")))
        } else {
            LABELS.iter().find_map(|(label, query)| Some((*query, value_of(line, label)?)))
        };
        let Some((query, value)) = found.map(|(query, value)| (query, value.trim())) else {
            return false;
        };
        if value.starts_with('<') || value.starts_with("[CL_") {
            return false;
        }
        if query == "ADDRESS_BITS"
            && let Some((_, order)) =
                value.split_once(", ").filter(|(_, order)| order.ends_with("-Endian"))
        {
            self.push("ENDIAN_LITTLE", if order.starts_with("Little") { "1" } else { "0" }.into());
        }
        self.push(query, if is_raw { value.to_owned() } else { as_raw(query, value) });
        true
    }

    fn push(&mut self, query: &str, value: String) {
        let query =
            if query.starts_with("CL_") { query.to_owned() } else { format!("CL_DEVICE_{query}") };
        self.list.push(Entry::Answer(query, value));
    }

    /// Reads a row that belongs under an earlier heading.
    fn detail(&mut self, line: &str) -> bool {
        let Some(Entry::Answer(query, value)) = self.list.last_mut() else { return false };
        let size = ["max work items[1]", "max work items[2]"]
            .iter()
            .find_map(|label| value_of(line, label));
        match (query.as_str(), size, value_of(line, "correctly-rounded divide and sqrt operations"))
        {
            ("CL_DEVICE_MAX_WORK_ITEM_SIZES", Some(size), _) => value.extend([" ", size]),
            ("CL_DEVICE_SINGLE_FP_CONFIG", _, Some("Yes")) => {
                *value = "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT".into()
            }
            ("CL_DEVICE_SINGLE_FP_CONFIG", _, Some("No")) => *value = "0".into(),
            _ => return false,
        }
        true
    }

    /// Reads a further item of a list, or the rest of a line that a terminal wrapped.
    fn continuation(&mut self, line: &str) -> bool {
        let Some(Entry::Answer(query, value)) = self.list.last_mut() else { return false };
        let first = line.split_whitespace().next().unwrap_or_default();
        let is_name =
            |word: &str| word.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if query.ends_with("_EXTENSIONS") && line.split_whitespace().all(is_name) {
            let last = value.rsplit(' ').next().unwrap_or_default();
            let joined = [last, first].concat();
            let starts_name = ["cl_", "cles_"].iter().any(|prefix| first.starts_with(prefix));
            let goes_on = line.split_whitespace().skip(1).all(|word| word.starts_with('c'));
            let is_split = !starts_name
                && names::is_well_formed(&joined)
                && (names::kind(&joined).is_some() || names::kind(last).is_none());
            if !goes_on || !(starts_name || is_split) {
                return false;
            }
            value.extend([if is_split { "" } else { " " }, line]);
            return true;
        }
        let is_item = match query.as_str() {
            "CL_DEVICE_OPENCL_C_FEATURES" => names::is_well_formed(first),
            "CL_DEVICE_OPENCL_C_ALL_VERSIONS" => line.starts_with("OpenCL C"),
            _ => false,
        };
        if is_item {
            value.extend([" ", &as_raw(query.trim_start_matches("CL_DEVICE_"), line)]);
        }
        is_item
    }
}

/// What follows a label at the start of a line. Pastes do not always keep the padding between them.
fn value_of<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let (head, rest) = line.split_at_checked(label.len())?;
    if !head.eq_ignore_ascii_case(label) {
        return None;
    }
    if let Some(value) = rest.trim_start().strip_prefix(':') {
        return Some(value.trim());
    }
    // Without its colon, a label of AMD's such as `Name` could start any line of prose.
    let is_distinct =
        label.contains([' ', '#']) && (rest.is_empty() || rest.starts_with([' ', '\t']));
    let tail = rest.get(1..).unwrap_or_default().to_ascii_lowercase();
    let is_other =
        OTHER_LABELS.iter().any(|other| tail.starts_with(other)) && !label.ends_with("support");
    if is_distinct && !is_other { Some(rest.trim()) } else { None }
}

/// A value of the human forms, as `--raw` would write it.
fn as_raw(query: &str, value: &str) -> String {
    let value = if value == "(n/a)" { "" } else { value };
    let first = value.split_whitespace().next().unwrap_or_default();
    match query {
        "MAX_WORK_ITEM_SIZES" | "IMAGE3D_MAX_WIDTH" | "SUB_GROUP_SIZES_INTEL" => {
            value.replace(['x', ','], " ")
        }
        "ENDIAN_LITTLE" => u8::from(value == "Little").to_string(),
        "OPENCL_C_FEATURES" => first.to_owned(),
        "OPENCL_C_ALL_VERSIONS" => value
            .split_whitespace()
            .find(|word| word.starts_with("0x"))
            .unwrap_or_default()
            .to_owned(),
        "HALF_FP_CONFIG" | "DOUBLE_FP_CONFIG" if !value.is_empty() => {
            "CL_FP_ROUND_TO_NEAREST CL_FP_INF_NAN".into()
        }
        "ATOMIC_MEMORY_CAPABILITIES" => {
            value.replace("all-devices", "ALL_DEVICES").replace("device scope", "SCOPE_DEVICE")
        }
        _ => value.to_owned(),
    }
}
