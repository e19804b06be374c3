//! Reads the rows that hold values for the host, each as one number.
//!
//! Such a value that cannot be read is only unknown: it does not make the paste count as damaged.

use super::marks::squeeze;
use super::values::{End, Written, word};
use super::{Entry, Value};

/// What the human form puts after a number. It shows that no digit is missing.
const UNITS: [&str; 6] = ["MHz", "Mhz", "bits", "bytes", "pixels", "images"];

/// For each bit of a field, from the lowest: its name under `--raw`, and its rows in other forms.
type Bits = [&'static [&'static str]];

const FLOAT_BITS: &Bits = &[
    &["CL_FP_DENORM", "Denormals"],
    &["CL_FP_INF_NAN", "InfinityandNANs"],
    &["CL_FP_ROUND_TO_NEAREST", "Roundtonearest"],
    &["CL_FP_ROUND_TO_ZERO", "Roundtozero"],
    &["CL_FP_ROUND_TO_INF", "Roundtoinfinity"],
    &["CL_FP_FMA", "fusedmultiply-add"],
    &["CL_FP_SOFT_FLOAT", "emulatedinsoftware"],
    &["CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT", "sqrtoperations"],
];

const SVM_BITS: &Bits = &[
    &["CL_DEVICE_SVM_COARSE_GRAIN_BUFFER", "Coarse-grainedbuffersharing", "Coarsegrainbuffer:"],
    &["CL_DEVICE_SVM_FINE_GRAIN_BUFFER", "Fine-grainedbuffersharing", "Finegrainbuffer:"],
    &["CL_DEVICE_SVM_FINE_GRAIN_SYSTEM", "Fine-grainedsystemsharing", "Finegrainsystem:"],
    &["CL_DEVICE_SVM_ATOMICS", "Atomics:", "Atomics"],
];

/// The rows of the human form's table, each with its preferred and its native width.
const VECTORS: [(&str, &str, &str); 7] = [
    ("char", "PREFERRED_VECTOR_WIDTH_CHAR", "NATIVE_VECTOR_WIDTH_CHAR"),
    ("short", "PREFERRED_VECTOR_WIDTH_SHORT", "NATIVE_VECTOR_WIDTH_SHORT"),
    ("int", "PREFERRED_VECTOR_WIDTH_INT", "NATIVE_VECTOR_WIDTH_INT"),
    ("long", "PREFERRED_VECTOR_WIDTH_LONG", "NATIVE_VECTOR_WIDTH_LONG"),
    ("half", "PREFERRED_VECTOR_WIDTH_HALF", "NATIVE_VECTOR_WIDTH_HALF"),
    ("float", "PREFERRED_VECTOR_WIDTH_FLOAT", "NATIVE_VECTOR_WIDTH_FLOAT"),
    ("double", "PREFERRED_VECTOR_WIDTH_DOUBLE", "NATIVE_VECTOR_WIDTH_DOUBLE"),
];

/// The value of a row's own query.
pub(super) fn value(query: &str, written: &Written<'_>) -> Option<u64> {
    let squeezed = squeeze(written.text);
    let is_closed = written.end == End::Label;
    match query {
        "CL_DEVICE_VENDOR_ID" => vendor_id(&squeezed).filter(|_| is_closed),
        "CL_DEVICE_SVM_CAPABILITIES" => bit_field(&squeezed, SVM_BITS).filter(|_| is_closed),
        "CL_DEVICE_LOCAL_MEM_TYPE" => memory_type(&squeezed),
        _ if squeezed.starts_with(char::is_alphabetic) => word(&squeezed)?.parse().ok(),
        _ => match with_unit(&squeezed) {
            Some(sizes) => sizes.first().copied(),
            None => written.number()?.parse().ok(),
        },
    }
}

/// The answers to other queries, which the human form puts in the same row.
pub(super) fn companions(query: &str, written: &Written<'_>) -> Vec<Entry> {
    let squeezed = || squeeze(written.text);
    let later_sizes = |queries: &[&'static str]| {
        let sizes = with_unit(&squeezed()).unwrap_or_default();
        queries.iter().copied().zip(sizes.into_iter().skip(1)).collect()
    };
    let answers: Vec<(&'static str, u64)> = match query {
        "CL_DEVICE_IMAGE2D_MAX_WIDTH" => later_sizes(&["IMAGE2D_MAX_HEIGHT"]),
        "CL_DEVICE_IMAGE3D_MAX_WIDTH" => later_sizes(&["IMAGE3D_MAX_HEIGHT", "IMAGE3D_MAX_DEPTH"]),
        "CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR" => vector_widths(&squeezed()),
        "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV" if written.end == End::Label => {
            compute_capability(&squeezed()).map(Vec::from).unwrap_or_default()
        }
        _ => Vec::new(),
    };
    let entry = |(query, number): (_, u64)| Entry::Answer(query, Value::Whole(number.to_string()));
    answers.into_iter().map(entry).collect()
}

/// A floating-point configuration, if every bit of it is there to read.
pub(super) fn float_config(query: &str, squeezed: &str) -> Option<u64> {
    // The human form has the last row only for `float`.
    let is_short = query != "CL_DEVICE_SINGLE_FP_CONFIG" && !squeezed.starts_with("CL_");
    bit_field(squeezed, &FLOAT_BITS[..FLOAT_BITS.len() - usize::from(is_short)])
}

/// A number, the names of the bits that are set, or a row with `Yes` or `No` for each bit.
fn bit_field(squeezed: &str, bits: &Bits) -> Option<u64> {
    if squeezed.is_empty() || squeezed.starts_with("CL_") {
        let mut names = squeezed.split('|').filter(|_| !squeezed.is_empty());
        return names.try_fold(0, |all, name| {
            Some(all | 1 << bits.iter().position(|spellings| spellings[0] == name)?)
        });
    }
    if let Ok(number) = squeezed.parse() {
        return Some(number);
    }
    let mut all = 0;
    for (bit, spellings) in bits.iter().enumerate() {
        let (_, answer) = spellings[1..].iter().find_map(|row| squeezed.split_once(row))?;
        all |= word(answer)?.parse::<u64>().ok()? << bit;
    }
    Some(all)
}

/// The number at the start of a text, and the rest.
fn leading_number(text: &str) -> Option<(u64, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}

/// The numbers in a value such as `1000MHz` or `2048x2048pixels`.
fn with_unit(squeezed: &str) -> Option<Vec<u64>> {
    let (mut numbers, mut rest) = (Vec::new(), squeezed);
    loop {
        let (number, after) = leading_number(rest)?;
        numbers.push(number);
        match after.strip_prefix('x') {
            Some(next) => rest = next,
            None => return UNITS.iter().any(|unit| after.starts_with(unit)).then_some(numbers),
        }
    }
}

fn vendor_id(squeezed: &str) -> Option<u64> {
    match squeezed.strip_prefix("0x").or(squeezed.strip_suffix('h')) {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None => squeezed.parse().ok(),
    }
}

fn memory_type(squeezed: &str) -> Option<u64> {
    let name = squeezed.trim_start_matches("CL_").to_ascii_lowercase();
    let types = [("none", 0), ("local", 1), ("scratchpad", 1), ("global", 2)];
    types.into_iter().find(|(known, _)| name.starts_with(known)).map(|(_, number)| number)
}

/// A width counts only if other text follows it.
fn vector_widths(mut rest: &str) -> Vec<(&'static str, u64)> {
    let mut widths = Vec::new();
    for (name, preferred, native) in VECTORS {
        let row = rest.split_once(name).and_then(|(_, row)| {
            let (first, row) = leading_number(row)?;
            Some((first, leading_number(row.strip_prefix('/')?)?))
        });
        let Some((first, (second, after))) = row else { break };
        if after.is_empty() {
            break;
        }
        widths.extend([(preferred, first), (native, second)]);
        rest = after;
    }
    widths
}

fn compute_capability(squeezed: &str) -> Option<[(&'static str, u64); 2]> {
    let (major, minor) = squeezed.split_once('.')?;
    Some([
        ("COMPUTE_CAPABILITY_MAJOR_NV", major.parse().ok()?),
        ("COMPUTE_CAPABILITY_MINOR_NV", minor.parse().ok()?),
    ])
}
