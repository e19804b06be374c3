//! Reads the rows that hold numbers.

use clcheck_opencl::*;

use super::marks::squeeze;
use super::written::{End, Written};
use super::{PasteItem, Value};

/// What the human form puts after a number. It shows that no digit is missing.
const UNITS: [&str; 7] = ["ns", "MHz", "Mhz", "bits", "bytes", "pixels", "images"];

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

/// The rows of the human form that hold a version, with the queries for its two parts.
const PAIRS: [(Query, Query); 2] = [
    (CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV),
    (CL_DEVICE_GFXIP_MAJOR_AMD, CL_DEVICE_GFXIP_MINOR_AMD),
];

/// The value of a row's own query.
pub(super) fn value(written: &Written<'_>) -> Option<u64> {
    let squeezed = squeeze(written.text);
    if let Some(sizes) = with_unit(&squeezed) {
        return sizes.first().copied();
    }
    let (digits, is_closed) = match squeezed.split_once('(') {
        Some((digits, _)) => (digits, true),
        None => (squeezed.as_str(), written.end == End::Label),
    };
    match digits.strip_prefix("0x").or(digits.strip_suffix('h')) {
        Some(hex) if hex.chars().all(|c| c.is_ascii_hexdigit()) => {
            u64::from_str_radix(hex, 16).ok().filter(|_| is_closed)
        }
        _ => written.number()?.parse().ok(),
    }
}

/// The answers that the human form puts together in one row.
pub(super) fn companions(query: Query, written: &Written<'_>) -> Vec<PasteItem> {
    let squeezed = squeeze(written.text);
    let later_sizes = |queries: &[Query]| {
        let sizes = with_unit(&squeezed).unwrap_or_default();
        queries.iter().copied().zip(sizes.into_iter().skip(1)).collect()
    };
    let answers: Vec<(Query, u64)> = match query {
        CL_DEVICE_IMAGE2D_MAX_WIDTH => later_sizes(&[CL_DEVICE_IMAGE2D_MAX_HEIGHT]),
        CL_DEVICE_IMAGE3D_MAX_WIDTH => {
            later_sizes(&[CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH])
        }
        CL_DEVICE_PLANAR_YUV_MAX_WIDTH_INTEL => {
            later_sizes(&[CL_DEVICE_PLANAR_YUV_MAX_HEIGHT_INTEL])
        }
        CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR => vector_widths(&squeezed),
        CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT => atomic_alignments(&squeezed),
        CL_DEVICE_ADDRESS_BITS if squeezed.contains(",Little-Endian") => {
            vec![(CL_DEVICE_ENDIAN_LITTLE, 1)]
        }
        CL_DEVICE_ADDRESS_BITS if squeezed.contains(",Big-Endian") => {
            vec![(CL_DEVICE_ENDIAN_LITTLE, 0)]
        }
        _ => {
            let pair =
                PAIRS.into_iter().find(|(major, _)| *major == query && written.end == End::Label);
            pair.and_then(|pair| version_parts(pair, &squeezed)).unwrap_or_default()
        }
    };
    let entry =
        |(query, number): (Query, u64)| PasteItem::Answer(query, Value::Whole(number.to_string()));
    answers.into_iter().map(entry).collect()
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

fn atomic_alignments(squeezed: &str) -> Vec<(Query, u64)> {
    let rows = [
        ("SVM", CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT),
        ("Global", CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT),
        ("Local", CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT),
    ];
    let read = |(name, query)| Some((query, with_unit(squeezed.split_once(name)?.1)?[0]));
    rows.into_iter().filter_map(read).collect()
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

fn version_parts((major, minor): (Query, Query), squeezed: &str) -> Option<Vec<(Query, u64)>> {
    let parts = squeezed.split_once('.')?;
    Some(vec![(major, parts.0.parse().ok()?), (minor, parts.1.parse().ok()?)])
}
