//! The labels that start the rows of clinfo's output.

use std::collections::HashMap;
use std::sync::LazyLock;

use clcheck_opencl::{QUERIES, Query};

use super::marks::squeeze;

/// What a row is about.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Label {
    PlatformCount,
    DeviceCount,
    /// "NULL platform behavior", which names devices again.
    Epilogue,
    Query(Query),
    /// Nothing that a profile holds.
    Other,
}

/// More than the characters of any label.
const LONGEST: usize = 80;

/// By label, squeezed and in lower case.
static LABELS: LazyLock<HashMap<String, Label>> = LazyLock::new(|| {
    let mut labels = vec![
        ("Number of platforms", Label::PlatformCount),
        ("#PLATFORMS", Label::PlatformCount),
        ("Number of devices", Label::DeviceCount),
        ("#DEVICES", Label::DeviceCount),
        ("NULL platform behavior", Label::Epilogue),
        ("NULL platform behaviour", Label::Epilogue),
        ("clCreateContext(NULL,", Label::Epilogue),
        ("clCreateContextFromType(NULL,", Label::Epilogue),
    ];
    let others = include_str!("labels.txt").lines().filter(|row| !row.starts_with('#'));
    labels.extend(others.map(|row| (row, Label::Other)));
    for (name, query) in QUERIES {
        let label = if query.is_kept() { Label::Query(*query) } else { Label::Other };
        labels.extend(query.labels.iter().chain([name]).map(|text| (*text, label)));
    }
    labels.into_iter().map(|(text, label)| (squeeze(text).to_ascii_lowercase(), label)).collect()
});

/// The label that is exactly this key of the JSON form.
pub(super) fn of_key(key: &str) -> Option<Label> {
    LABELS.get(&key.to_ascii_lowercase()).copied().filter(|_| key.starts_with("CL_"))
}

/// The label that a text starts with, over any number of lines, and what follows it.
pub(super) fn at_start(text: &str) -> Option<(Label, &str)> {
    match after_tag(text) {
        Some(rest) => longest(rest).or(Some((Label::Other, rest))),
        None => longest(text),
    }
}

/// What follows the `[POCL/0]` that starts each row of `--raw`, and any row under `--prop`.
fn after_tag(text: &str) -> Option<&str> {
    let inside = text.trim_ascii_start().strip_prefix('[')?;
    let end = inside.bytes().take(LONGEST).position(|byte| byte == b']')?;
    inside[..end].contains('/').then(|| &inside[end + 1..])
}

fn longest(text: &str) -> Option<(Label, &str)> {
    let (mut key, mut found) = (String::new(), None);
    for (at, c) in text.char_indices().filter(|(_, c)| !c.is_ascii_whitespace()).take(LONGEST) {
        key.push(c.to_ascii_lowercase());
        let rest = &text[at + c.len_utf8()..];
        let ends_word = c == ':' || rest.is_empty() || rest.starts_with([' ', '\n', ':']);
        if ends_word && let Some(label) = LABELS.get(&key) {
            found = Some((*label, rest, key.starts_with("cl_")));
        }
    }
    let (label, rest, is_query) = found?;
    let next = rest.trim_ascii_start();
    if !is_query {
        return Some((label, next.strip_prefix(':').unwrap_or(rest)));
    }
    // A query's name also starts longer names, and is quoted in clinfo's reports of errors.
    let goes_on = next.starts_with('_') && !next[1..].trim_ascii_start().starts_with('_');
    let is_quoted = next.starts_with(':') || next.starts_with("size");
    let is_upper_case = text.trim_ascii_start().starts_with('C');
    (is_upper_case && !goes_on && !is_quoted).then_some((label, rest))
}
