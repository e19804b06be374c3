//! Reads bit fields and lists of constants, which clinfo spells out.

use clcheck_opencl::*;

use super::Value;
use super::marks::squeeze;

/// The bits for local memory in the queries about atomics on floats.
const LOCAL_ATOMICS: u64 = 0x7 << 16;

/// The values in a text.
#[derive(Default)]
struct Spelled {
    present: Vec<u64>,
    /// The bits that have a row with `Yes` or `No`.
    with_row: u64,
    /// Whether text of another kind follows.
    has_rest: bool,
}

fn read(squeezed: &str, spellings: Spellings) -> Spelled {
    let (text, mut spelled) = (squeezed.to_ascii_lowercase(), Spelled::default());
    // A heading says what brings the rows below it, or else is `(n/a)`.
    let heading = text.strip_prefix('(').and_then(|rest| rest.split_once(')'));
    let mut rest = heading.map_or(text.as_str(), |(_, rest)| rest);
    let words = spellings.iter().flat_map(|(value, words)| {
        words.iter().map(|word| (*value, squeeze(word).to_ascii_lowercase()))
    });
    let words: Vec<_> = words.collect();
    while let Some((value, word)) =
        words.iter().filter(|(_, word)| rest.starts_with(word)).max_by_key(|(_, word)| word.len())
    {
        rest = rest[word.len()..].trim_start_matches(':');
        let (yes, no) = (rest.strip_prefix("yes"), rest.strip_prefix("no"));
        spelled.present.extend(no.is_none().then_some(value));
        spelled.with_row |= yes.or(no).map_or(0, |_| *value);
        rest = yes.or(no).unwrap_or(rest).trim_start_matches([',', '|']);
    }
    spelled.has_rest = !rest.is_empty() && heading.is_none_or(|(source, _)| source != "n/a");
    spelled
}

/// A list of constants.
pub(super) fn list(squeezed: &str, spellings: Spellings) -> Option<Vec<u64>> {
    Some(read(squeezed, spellings)).filter(|own| !own.has_rest).map(|own| own.present)
}

/// A number, the names of the bits that are set, or a row with `Yes` or `No` for each bit.
pub(super) fn field(query: Query, squeezed: &str, spellings: Spellings) -> Option<Value> {
    if squeezed.parse::<u64>().is_ok() {
        return Some(Value::Whole(squeezed.to_owned()));
    }
    if query.name.contains("_FP_ATOMIC_") {
        return float_atomics(squeezed, spellings);
    }
    let Spelled { present, with_row, has_rest } = read(squeezed, spellings);
    let bits = present.iter().fold(0, |all, bit| all | bit);
    let all = spellings.iter().fold(0, |all, (bit, _)| all | bit);
    let unshown = if with_row == 0 { 0 } else { all & !with_row };
    // AMD's layout lacks both of these rows, and only `float` has the second elsewhere.
    if unshown & !(CL_FP_SOFT_FLOAT | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0
        || (has_rest && with_row == 0)
    {
        return None;
    }
    Some(Value::SomeBits(bits, unshown))
}

/// clinfo 3.0.25 names the global bits twice, some of them wrongly, and no local bit.
fn float_atomics(squeezed: &str, spellings: Spellings) -> Option<Value> {
    let is_raw = squeezed.is_empty() || squeezed.starts_with("CL_");
    // It also leaves the start of their names out.
    let count = |name: &str| squeezed.matches(name.trim_start_matches("CL_DEVICE_")).count();
    let mut bits = 0;
    for (bit, words) in spellings.iter().filter(|_| !squeezed.starts_with("(n/a)")) {
        let is_set = match is_raw {
            true => count(words[0]) > 0,
            false => squeezed.split_once(&squeeze(words[1]))?.1.starts_with("Yes"),
        };
        bits |= if is_set { *bit } else { 0 };
    }
    let is_repeated = spellings.iter().any(|(_, words)| count(words[0]) > 1);
    let is_garbled = bits == 0 || is_repeated || squeezed.to_ascii_lowercase().contains("unknown");
    let unshown = if is_garbled { LOCAL_ATOMICS } else { 0 };
    Some(Value::SomeBits(bits & !unshown, unshown))
}

/// A bit field as the indices of its bits, or else as the number that `--raw` gives.
pub(super) fn indices(squeezed: &str, is_raw: bool) -> Option<u64> {
    if is_raw {
        return crate::answers::parse_number(squeezed);
    }
    squeezed.split(',').try_fold(0, |all, index| Some(all | 1u64.checked_shl(index.parse().ok()?)?))
}

/// The queue families of Intel's driver. clinfo shows their properties again in the place of their
/// capabilities, so those are taken to be the default.
pub(super) fn queue_families(text: &str) -> Option<String> {
    let AnswerType::Bits(spellings) = CL_DEVICE_QUEUE_PROPERTIES.answer else { return None };
    let lines: Vec<String> = text.lines().map(squeeze).filter(|line| !line.is_empty()).collect();
    let family = |lines: &[String]| {
        let (name, count) = lines[0].strip_suffix(')')?.split_once('(')?;
        let properties: u64 =
            list(lines.get(1)?.strip_prefix("Queueproperties")?, spellings)?.iter().sum();
        Some(format!("{name}:{}:{properties}:0", count.parse::<u32>().ok()?))
    };
    Some(lines.chunks(3).map(family).collect::<Option<Vec<_>>>()?.join(" "))
}
