//! Turns an answer's text into the bytes that a driver gives, and back.

use clcheck_opencl::AnswerType::{self, *};
use clcheck_opencl::CL_NAME_VERSION_MAX_NAME_SIZE as NAME_BYTES;

use super::parse_number;

/// The bytes of a `cl_queue_family_properties_intel`, and where its name starts.
const FAMILY_BYTES: usize = 88;
const FAMILY_NAME: usize = 20;

/// The bytes of each number in an answer of numbers.
fn item_width(answer: AnswerType) -> usize {
    let is_narrow = matches!(answer, Uints | UintList(_));
    answer.width().unwrap_or(if is_narrow { size_of::<u32>() } else { size_of::<usize>() })
}

/// A C string, which may lack its NUL or be no UTF-8.
pub fn c_string(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|byte| *byte == 0).next().unwrap_or_default()).into_owned()
}

fn read_number(bytes: &[u8]) -> Option<u64> {
    let narrow = bytes.try_into().map(|own| u32::from_ne_bytes(own).into());
    narrow.or(bytes.try_into().map(u64::from_ne_bytes)).ok()
}

/// The text of a driver's reply, unless that has a size which its type cannot have.
pub fn decode(bytes: &[u8], answer: AnswerType) -> Option<String> {
    let list = |width: usize, item: fn(&[u8]) -> Option<String>| {
        let items = bytes.chunks(width).map(|own| (own.len() == width).then(|| item(own))?);
        Some(items.collect::<Option<Vec<_>>>()?.join(" "))
    };
    match answer {
        Text | Sizes if bytes.is_empty() => None,
        Text => Some(c_string(bytes)),
        NameVersions => list(size_of::<u32>() + NAME_BYTES, |own| {
            Some(format!("{}:{:#x}", c_string(&own[4..]), read_number(&own[..4])?))
        }),
        QueueFamilies => list(FAMILY_BYTES, |own| {
            let [properties, capabilities, count] =
                [0..8, 8..16, 16..FAMILY_NAME].map(|at| read_number(&own[at]));
            let name = c_string(&own[FAMILY_NAME..]);
            Some(format!("{name}:{}:{}:{}", count?, properties?, capabilities?))
        }),
        _ if answer.width().is_some_and(|width| width != bytes.len()) => None,
        _ => list(item_width(answer), |own| Some(read_number(own)?.to_string())),
    }
}

/// The items of a list such as `OpenCL C:0x402000 OpenCL C:0xc00000`, unless it is malformed.
pub fn name_versions(text: &str) -> Option<Vec<(&str, u32)>> {
    let (mut items, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() {
        let (name, after) = rest.split_once(':')?;
        let (version, after) = after.split_once(' ').unwrap_or((after, ""));
        items.push((name, parse_number(version)?.try_into().ok()?));
        rest = after.trim_start();
    }
    Some(items)
}

/// The reply of a driver, unless the text is no answer of this type.
pub fn encode(text: &str, answer: AnswerType) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let number = |word: &str, width: usize| {
        let value = parse_number(word)?;
        let narrow = u32::try_from(value).unwrap_or(u32::MAX).to_ne_bytes();
        Some(if width == narrow.len() { narrow.to_vec() } else { value.to_ne_bytes().to_vec() })
    };
    let padded = |name: &str, size: usize| {
        let cut = name.bytes().take(NAME_BYTES - 1);
        Vec::from_iter(cut.chain(std::iter::repeat(0)).take(size))
    };
    match answer {
        Text => bytes.extend(text.bytes().filter(|byte| *byte != 0).chain([0])),
        NameVersions => {
            for (name, version) in name_versions(text)? {
                bytes.extend(version.to_ne_bytes());
                bytes.extend(padded(name, NAME_BYTES));
            }
        }
        QueueFamilies => {
            for family in text.split_whitespace() {
                let [name, count, properties, capabilities] = Vec::from_iter(family.split(':'))[..]
                else {
                    return None;
                };
                bytes.extend(
                    [number(properties, 8)?, number(capabilities, 8)?, number(count, 4)?].concat(),
                );
                bytes.extend(padded(name, FAMILY_BYTES - FAMILY_NAME));
            }
        }
        _ => {
            for word in text.split_whitespace() {
                bytes.extend(number(word, item_width(answer))?);
            }
        }
    }
    answer.width().is_none_or(|width| width == bytes.len()).then_some(bytes)
}
