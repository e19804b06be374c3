//! Reads the rows that hold values for the host, each as one number.
//!
//! Such a value that cannot be read is only unknown: it does not make the paste count as damaged.

use clcheck_opencl::*;

use super::marks::squeeze;
use super::written::{End, Written, word};
use super::{PasteItem, Value};

/// What the human form puts after a number. It shows that no digit is missing.
const UNITS: [&str; 6] = ["MHz", "Mhz", "bits", "bytes", "pixels", "images"];

/// For each bit of a field, from the lowest: its rows in the forms other than `--raw`.
type BitRows = [&'static [&'static str]];

const FLOAT_ROWS: &BitRows = &[
    &["Denormals"],
    &["InfinityandNANs"],
    &["Roundtonearest"],
    &["Roundtozero"],
    &["Roundtoinfinity"],
    &["fusedmultiply-add"],
    &["emulatedinsoftware"],
    &["sqrtoperations"],
];

const SVM_ROWS: &BitRows = &[
    &["Coarse-grainedbuffersharing", "Coarsegrainbuffer:"],
    &["Fine-grainedbuffersharing", "Finegrainbuffer:"],
    &["Fine-grainedsystemsharing", "Finegrainsystem:"],
    &["Atomics:", "Atomics"],
];

/// The rows of the human form's table, each with the queries for its preferred and native width.
const VECTORS: [(&str, Query, Query); 7] = [
    ("char", CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR),
    ("short", CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT),
    ("int", CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT),
    ("long", CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG),
    ("half", CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF),
    ("float", CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT),
    ("double", CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE),
];

/// The value of a row's own query.
pub(super) fn value(query: &str, written: &Written<'_>) -> Option<u64> {
    let squeezed = squeeze(written.text);
    let is_closed = written.end == End::Label;
    match query {
        "CL_DEVICE_VENDOR_ID" => vendor_id(&squeezed).filter(|_| is_closed),
        "CL_DEVICE_SVM_CAPABILITIES" => {
            bit_field(&squeezed, SVM_CAPABILITIES, SVM_ROWS).filter(|_| is_closed)
        }
        "CL_DEVICE_LOCAL_MEM_TYPE" => memory_type(&squeezed),
        _ if squeezed.starts_with(char::is_alphabetic) => word(&squeezed)?.parse().ok(),
        _ => match with_unit(&squeezed) {
            Some(sizes) => sizes.first().copied(),
            None => written.number()?.parse().ok(),
        },
    }
}

/// The answers to other queries, which the human form puts in the same row.
pub(super) fn companions(query: &str, written: &Written<'_>) -> Vec<PasteItem> {
    let squeezed = || squeeze(written.text);
    let later_sizes = |queries: &[Query]| {
        let sizes = with_unit(&squeezed()).unwrap_or_default();
        queries.iter().copied().zip(sizes.into_iter().skip(1)).collect()
    };
    let answers: Vec<(Query, u64)> = match query {
        "CL_DEVICE_IMAGE2D_MAX_WIDTH" => later_sizes(&[CL_DEVICE_IMAGE2D_MAX_HEIGHT]),
        "CL_DEVICE_IMAGE3D_MAX_WIDTH" => {
            later_sizes(&[CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH])
        }
        "CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR" => vector_widths(&squeezed()),
        "CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV" if written.end == End::Label => {
            compute_capability(&squeezed()).map(Vec::from).unwrap_or_default()
        }
        _ => Vec::new(),
    };
    let entry = |(query, number): (Query, u64)| {
        PasteItem::Answer(query.name, Value::Whole(number.to_string()))
    };
    answers.into_iter().map(entry).collect()
}

/// A floating-point configuration, if every bit of it is there to read.
pub(super) fn float_config(query: &str, squeezed: &str) -> Option<u64> {
    // The human form has the last row only for `float`.
    let is_short = query != "CL_DEVICE_SINGLE_FP_CONFIG" && !squeezed.starts_with("CL_");
    bit_field(squeezed, FP_CONFIG, &FLOAT_ROWS[..FLOAT_ROWS.len() - usize::from(is_short)])
}

/// A number, the names of the bits that are set, or a row with `Yes` or `No` for each bit.
fn bit_field(squeezed: &str, bits: Constants<u64>, rows: &BitRows) -> Option<u64> {
    if squeezed.is_empty() || squeezed.starts_with("CL_") {
        let mut names = squeezed.split('|').filter(|_| !squeezed.is_empty());
        return names.try_fold(0, |all, name| Some(all | bits.value(name)?));
    }
    if let Ok(number) = squeezed.parse() {
        return Some(number);
    }
    let mut all = 0;
    for (bit, spellings) in rows.iter().enumerate() {
        let (_, answer) = spellings.iter().find_map(|row| squeezed.split_once(row))?;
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
fn vector_widths(mut rest: &str) -> Vec<(Query, u64)> {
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

fn compute_capability(squeezed: &str) -> Option<[(Query, u64); 2]> {
    let (major, minor) = squeezed.split_once('.')?;
    Some([
        (CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, major.parse().ok()?),
        (CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, minor.parse().ok()?),
    ])
}
