//! Compares the table with Khronos's headers, which `scripts/test` installs.

#![cfg(target_os = "linux")]

use std::collections::BTreeMap;

use clcheck_opencl::Since::{Core, Extension, Promoted};
use clcheck_opencl::*;

/// Extensions that are newer than Debian 12's headers. Their rows are from Khronos's `cl.xml`.
const NEWER: [Since; 2] = [Extension("cl_ext_float_atomics"), Extension("cl_khr_kernel_clock")];

/// Parts of the names of queries that only their vendors' headers, or newer ones, have.
const UNPUBLISHED: [&str; 7] =
    ["_ID_NV", "ASYNC_ENGINE", "REAL_TIME", "P2P", "MAX_KEYS_AMD", "_ALTERA", "ASSUME_LINEAR"];

/// What `cl.h` puts under 1.2, where it needs an extension. The table follows `cl.xml`.
const DEPTH_IMAGES: [&str; 3] = ["CL_DEPTH", "CL_DEPTH_STENCIL", "CL_UNORM_INT24"];

fn header(name: &str) -> String {
    std::fs::read_to_string(format!("/usr/include/CL/{name}")).expect(name)
}

/// Each line of `cl.h`, with the version that the `#ifdef`s around it ask for.
fn core_lines() -> Vec<(String, i64)> {
    let (mut open, mut lines) = (vec![100], Vec::new());
    for line in header("cl.h").lines() {
        if line.starts_with("#if") {
            let version = line.strip_prefix("#ifdef CL_VERSION_").map(|own| own.replace('_', ""));
            open.push(version.map_or(100, |digits| 10 * digits.trim().parse::<i64>().unwrap()));
        } else if line.starts_with("#endif") {
            open.pop();
        }
        lines.push((line.to_owned(), *open.iter().max().unwrap()));
    }
    lines
}

/// The name and value in a `#define` of a number.
fn definition(line: &str) -> Option<(String, i128)> {
    let (name, value) = line.strip_prefix("#define ")?.trim().split_once(char::is_whitespace)?;
    let value = value.split("/*").next()?.trim().trim_matches(['(', ')']);
    let value = match (value.strip_prefix("0x"), value.strip_prefix("1 << ")) {
        (Some(hex), _) => i128::from_str_radix(hex, 16).ok()?,
        (_, Some(shift)) => 1 << shift.parse::<u32>().ok()?,
        _ => value.parse().ok()?,
    };
    Some((name.to_owned(), value))
}

fn core_constants() -> BTreeMap<String, (i128, i64)> {
    let read = |(line, version): (String, i64)| {
        definition(&line).map(|(name, value)| (name, (value, version)))
    };
    core_lines().into_iter().filter_map(read).collect()
}

fn core_version(since: Since) -> Option<i64> {
    match since {
        Core(version) | Promoted(version, _) => Some(version),
        Extension(_) => None,
    }
}

fn rows<T: Copy + Into<i128>>(kinds: &[Constants<T>]) -> Vec<(&'static str, i128, Since)> {
    let all = kinds.iter().flat_map(|kind| kind.0);
    all.map(|&(name, value, since)| (name, value.into(), since)).collect()
}

#[test]
fn every_constant_has_the_headers_value_and_version() {
    let table = [
        rows(&[STATUSES, BUILD_STATUSES]),
        rows(&[CHANNEL_ORDERS, CHANNEL_TYPES, ENUMERATORS]),
        rows(&[DEVICE_TYPES, FP_CONFIG, SVM_CAPABILITIES, FP_ATOMIC_CAPABILITIES, FLAGS]),
        rows(&[MEM_FLAGS, MAP_FLAGS, QUEUE_PROPERTIES]),
        QUERIES.iter().map(|(name, query)| (*name, query.number.into(), query.since)).collect(),
        vec![("CL_NAME_VERSION_MAX_NAME_SIZE", CL_NAME_VERSION_MAX_NAME_SIZE as i128, Core(300))],
    ];
    let core = core_constants();
    let text = ["cl.h", "cl_ext.h", "cl_layer.h"].map(header).concat();
    let values: BTreeMap<_, _> = text.lines().filter_map(definition).collect();
    for (name, value, since) in table.concat() {
        match values.get(name) {
            Some(defined) => assert_eq!(value, *defined, "{name}"),
            None => assert!(
                NEWER.contains(&since) || UNPUBLISHED.iter().any(|part| name.contains(part)),
                "no header has {name}"
            ),
        }
        // `cl_ext.h` has a suffix on the names that a later version took in.
        let is_promoted = name.ends_with("_KHR") && matches!(since, Promoted(310, _));
        if !is_promoted && !DEPTH_IMAGES.contains(&name) {
            assert_eq!(core_version(since), core.get(name).map(|own| own.1), "{name}");
        }
    }
}

#[test]
fn every_spelled_value_is_the_headers() {
    let text = ["cl.h", "cl_ext.h"].map(header).concat();
    let values: BTreeMap<_, _> = text.lines().filter_map(definition).collect();
    let spellings = Query::all().flat_map(|query| match query.answer {
        AnswerType::Choice(own)
        | AnswerType::Bits(own)
        | AnswerType::UintList(own)
        | AnswerType::SizeList(own) => own,
        _ => &[],
    });
    let known: Vec<_> = spellings.filter(|(_, words)| values.contains_key(words[0])).collect();
    assert!(known.len() > 150);
    for (value, words) in known {
        assert_eq!(values[words[0]], i128::from(*value), "{}", words[0]);
    }
}

#[test]
fn every_core_status_has_a_row() {
    let header = header("cl.h");
    let codes = header.split_once("/* Error Codes */").unwrap().1.split_once("/*").unwrap().0;
    let statuses: Vec<_> = codes.lines().filter_map(definition).collect();
    assert!(statuses.len() > 60);
    for (name, status) in statuses {
        assert_eq!(STATUSES.name(status as i32), Some(name.as_str()));
    }
}

#[test]
fn every_core_query_has_a_row() {
    let is_query = |number: &i128| matches!(number, 0x900..0x920 | 0x1000..0x1080);
    let mut queries = core_constants();
    queries.retain(|name, (number, _)| is_query(number) && !name.starts_with("CL_MEM_"));
    // A second name that 2.0 gave to a query of 1.0.
    queries.remove("CL_DEVICE_QUEUE_ON_HOST_PROPERTIES");
    assert!(queries.len() > 100);
    for (name, (number, version)) in queries {
        let query = Query::of_number(number as u32).expect(&name);
        assert_eq!(core_version(query.since), Some(version), "{name}");
    }
}

#[test]
fn every_function_has_its_index_in_the_dispatch_table() {
    let header = header("cl_icd.h");
    let table = header.split_once("struct _cl_icd_dispatch {").unwrap().1.split_once('}');
    let fields = table.unwrap().0.split(';').filter_map(|field| field.split_whitespace().last());
    let names: Vec<_> = fields.collect();
    // Debian 12's headers end with OpenCL 3.0.
    assert_eq!(names[DISPATCH_TABLE_LENGTH - 2], "clSetContextDestructorCallback");
    for &(function, _) in FUNCTIONS.iter().filter(|(_, since)| *since != Core(310)) {
        assert_eq!(names[function as usize], format!("{function:?}"));
    }
}

#[test]
fn every_core_function_has_a_row_with_its_version() {
    let declared = |(line, version): (String, i64)| {
        let name = line.trim_start().split_once('(').filter(|_| version <= 300)?.0;
        let is_function = name.starts_with("cl") && name.bytes().all(|c| c.is_ascii_alphanumeric());
        is_function.then(|| (name.to_owned(), version))
    };
    let headers: BTreeMap<_, _> = core_lines().into_iter().filter_map(declared).collect();
    let row = |&(function, since)| {
        Some((format!("{function:?}"), core_version(since).filter(|own| *own <= 300)?))
    };
    assert_eq!(FUNCTIONS.iter().filter_map(row).collect::<BTreeMap<_, _>>(), headers);
}
