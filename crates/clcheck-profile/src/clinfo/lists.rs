//! Reads the lists of extensions, features and languages. One that may be cut proves no absence.

use clcheck_program::names;

use super::Value;
use super::written::{End, Written};
use crate::answers::parse_number;

/// About the length of a long name, which a wrap at blanks moves to the next line whole.
const LONG_NAME: usize = 56;

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn starts_name(word: &str) -> bool {
    word.starts_with("cl_") || word.starts_with("cles_")
}

/// Whether a published name starts with this text and goes on.
fn is_prefix(text: &str) -> bool {
    names::all().iter().any(|(name, _)| name.len() > text.len() && name.starts_with(text))
}

/// Whether this is the start of a published name, and none itself.
fn is_stub(text: &str) -> bool {
    names::kind(text).is_none() && is_prefix(text)
}

/// Whether the first word of a line is the rest of the name before it.
fn completes(head: &str, word: &str) -> bool {
    // No name is this long, and joining on would take quadratic time.
    if head.len() > 4 * LONG_NAME {
        return false;
    }
    let joined = [head, word].concat();
    if names::kind(&joined).is_some() || !names::is_well_formed(head) || head.ends_with('_') {
        return true;
    }
    let is_suffix = !word.starts_with(char::is_alphabetic);
    !starts_name(word) && (is_suffix || names::kind(head).is_none() || is_prefix(&joined))
}

pub(super) fn extensions(written: &Written<'_>) -> Value {
    let mut list: Vec<String> = Vec::new();
    let (mut last_line, mut line_count) = (("", 0), 0);
    let (mut is_followed_by_blank, mut is_interrupted) = (false, false);
    for (line, length) in written.lines() {
        let words: Vec<&str> = line.split_ascii_whitespace().collect();
        let Some((first, others)) = words.split_first() else {
            is_followed_by_blank = !list.is_empty() && line.ends_with('\n');
            continue;
        };
        let is_of_names = first.chars().all(is_name_character)
            && others.iter().all(|word| word.starts_with(['c', '(', '[']));
        let goes_on = is_of_names && !is_followed_by_blank;
        let is_next_name = starts_name(first) || (is_of_names && "cles_".starts_with(first));
        match list.last_mut() {
            Some(head) if goes_on && completes(head, first) => head.push_str(first),
            Some(_) if !is_next_name => {
                is_interrupted = true;
                break;
            }
            _ => list.push((*first).to_owned()),
        }
        list.extend(others.iter().map(|word| (*word).to_owned()));
        (last_line, line_count, is_followed_by_blank) = ((line, length), line_count + 1, false);
    }
    if list == ["(n/a)"] {
        return Value::Whole(String::new());
    }
    let (line, length) = last_line;
    let may_be_wrapped = line_count > 1 || written.margin.fits_a_terminal();
    let is_at_margin = may_be_wrapped && written.margin.is_near(length, LONG_NAME);
    let has_ended = line.ends_with('\n') && (is_followed_by_blank || !is_at_margin);
    let is_whole = match written.end {
        End::Label => !is_interrupted || is_followed_by_blank,
        End::Paste => has_ended,
        End::Gap => false,
    };
    let is_sound = list.iter().all(|name| name.chars().all(is_name_character))
        && list.last().is_none_or(|last| names::is_well_formed(last) && !is_stub(last));
    if is_whole && is_sound {
        return Value::Whole(list.join(" "));
    }
    let is_last_whole = has_ended || line.trim_end_matches('\n').ends_with(' ');
    list.pop_if(|last| {
        is_stub(last) || (!is_last_whole && (names::kind(last).is_none() || is_prefix(last)))
    });
    list.retain(|name| names::is_well_formed(name));
    Value::Part(list.join(" "))
}

/// Whether a text is only a version, such as `:0xc00000` or `0xc00000(3.0.0)`.
fn is_version(text: &str) -> bool {
    text.chars().all(|c| c.is_ascii_hexdigit() || "x:().".contains(c))
}

pub(super) fn features(squeezed: &str, is_closed: bool) -> Value {
    // Markdown takes the two underscores before a name for bold type, and drops them.
    // Intel lists an extension among its features.
    let spaced = squeezed.replace("opencl_c_", " @").replace("cl_", " cl_");
    let spaced = spaced.replace('@', "__opencl_c_");
    let mut items = spaced.split(' ').map(|item| item.trim_end_matches('_')).peekable();
    let mut is_whole = matches!(items.next(), Some("" | "(n/a)")) && is_closed;
    let mut list = Vec::new();
    while let Some(item) = items.next() {
        let end = [":", "0x", "0("].iter().filter_map(|mark| item.find(mark)).min();
        let (name, version) = item.split_at(end.unwrap_or(item.len()));
        let has_ended = end.is_some() || is_closed || items.peek().is_some();
        // Without a version after it, other text may have run on from a name.
        let is_name = names::kind(name).is_some() || (end.is_some() && names::is_well_formed(name));
        is_whole &= is_name && is_version(version);
        if is_name && has_ended {
            list.push(name);
        }
    }
    if is_whole { Value::Whole(list.join(" ")) } else { Value::Part(list.join(" ")) }
}

/// A list of names with versions, as `--raw` writes it, unless a line break has split an item.
pub(super) fn with_versions(text: &str) -> Option<String> {
    let words =
        text.split([' ', '\n', ':']).filter(|word| !word.is_empty() && !word.starts_with('('));
    let item = |pair: &[&str]| {
        let is_name = pair[0].starts_with(|c: char| c.is_alphabetic() || c == '_');
        Some(format!("{}:{:#x}", pair[0], parse_number(pair.get(1).filter(|_| is_name)?)?))
    };
    Some(Vec::from_iter(words).chunks(2).map(item).collect::<Option<Vec<_>>>()?.join(" "))
}

/// A list of languages, as `--raw` writes it.
pub(super) fn languages(squeezed: &str) -> Option<String> {
    let items = squeezed.strip_prefix("OpenCLC")?.split("OpenCLC");
    let packed = items.map(|item| {
        let packed = item.trim_start_matches(':').split('(').next()?;
        (is_version(item) && packed.len() >= "0x400000".len()).then(|| format!("OpenCL C:{packed}"))
    });
    Some(packed.collect::<Option<Vec<_>>>()?.join(" "))
}
