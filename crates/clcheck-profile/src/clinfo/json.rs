//! The `--json` form.
//!
//! A JSON library would not do: clinfo repeats keys, drivers print into its output, and a paste
//! may stop anywhere.

use clcheck_opencl::*;

use super::labels::{self, Label};
use super::marks::{self, Margin, squeeze};
use super::values::is_extensions;
use super::written::{End, Written};
use super::{PasteItem, Value};

#[derive(Clone, Copy, PartialEq)]
enum Item<'a> {
    Open,
    Close,
    Key(&'a str),
    Text(&'a str),
    /// A string that the paste stops in.
    Start(&'a str),
}

/// The items of a text. Line breaks stay in them.
fn items(mut rest: &str) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '{' | '[' => items.push(Item::Open),
            '}' | ']' => items.push(Item::Close),
            '"' => {
                let mut escaped = false;
                let end = rest[1..].find(|c| {
                    let closes = c == '"' && !escaped;
                    escaped = c == '\\' && !escaped;
                    closes
                });
                let text = &rest[1..end.map_or(rest.len(), |end| end + 1)];
                length = rest.len().min(text.len() + 2);
                let is_key = rest[length..].trim_start().starts_with(':');
                items.push(match end {
                    None => Item::Start(text),
                    Some(_) if is_key => Item::Key(text),
                    Some(_) => Item::Text(text),
                });
            }
            _ if first.is_ascii_alphanumeric() => {
                length = rest
                    .find(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '\n')
                    .unwrap_or(rest.len());
                items.push(Item::Text(rest[..length].trim_end().trim_end_matches(".0")));
            }
            _ => {}
        }
        rest = &rest[length..];
    }
    items
}

/// The text without Markdown's escapes, which JSON does not have.
fn without_escapes(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut pieces = text.split('\\');
    plain.extend(pieces.next());
    for piece in pieces {
        if !piece.trim_start_matches('\n').starts_with(|c| "_*[]{}()<>#+-.!|".contains(c)) {
            plain.push('\\');
        }
        plain.push_str(piece);
    }
    plain
}

/// Where the first key starts, after any prose.
fn start(text: &str) -> Option<usize> {
    let is_first = |at: &usize| {
        let ahead = text[*at..].chars().filter(|c| !matches!(c, '\n' | '\\'));
        let ahead: String = ahead.take(16).collect();
        ["\"platforms\"", "\"devices\"", "\"CL_PLATFORM_", "\"CL_DEVICE_"]
            .iter()
            .any(|key| ahead.starts_with(key))
    };
    text.match_indices('"').map(|(at, _)| at).find(is_first)
}

pub(super) fn is_json(text: &str) -> bool {
    let text = squeeze(text).replace('\\', "");
    ["\"CL_PLATFORM_", "\"CL_DEVICE_"].iter().any(|key| text.contains(key))
}

/// The text up to a gap after which quotes and brackets cannot be trusted to pair up.
fn up_to_gap(text: &str) -> &str {
    let mut from = 0;
    while let Some(gap) = marks::find_gap(&text[from..]).map(|gap| from + gap) {
        let string = text[..gap].rsplit('"').next().unwrap_or_default();
        let after = text[gap..].trim_start_matches(['.', ' ', '\n']);
        if !squeeze(string).starts_with("cl") || !after.starts_with('"') {
            return &text[..gap];
        }
        from = text.len() - after.len();
    }
    text
}

pub(super) fn entries(text: &str) -> Vec<PasteItem> {
    let text = without_escapes(&text[start(text).unwrap_or(0)..]);
    let trusted = up_to_gap(&text);
    let margin = Margin::of(trusted.lines());
    let items = items(trusted);
    let (mut platforms, mut devices) = (Vec::new(), Vec::new());
    let mut rest = &items[..];
    // Where the answers of the present platform start.
    let mut platform = 0;
    while let [item, tail @ ..] = rest {
        rest = tail;
        let key = match item {
            Item::Key(key) => squeeze(key),
            Item::Close => {
                devices.push(PasteItem::Boundary);
                platform = platforms.len();
                continue;
            }
            _ => continue,
        };
        match key.as_str() {
            "platforms" | "devices" => {}
            "online" => devices.push(PasteItem::Devices(None)),
            _ => {
                let value;
                (value, rest) = rest.split_at(value_length(rest));
                let is_closed = matches!(value, [.., Item::Close]) && !rest.is_empty()
                    || matches!(rest.first(), Some(Item::Key(_) | Item::Close | Item::Start(_)));
                let Some(Label::Query(query)) = labels::of_key(&key) else { continue };
                let Some(value) = answer(query, value, is_closed, margin) else { continue };
                let is_elided =
                    is_closed && is_extensions(query) && matches!(value, Value::Part(_));
                let answer = PasteItem::Answer(query, value);
                // A tool such as `jq -S` puts the devices first, and a platform's name after its list.
                match query {
                    CL_PLATFORM_NAME => platforms.insert(platform, answer),
                    _ if query.is_of_platform() => platforms.push(answer),
                    _ => devices
                        .extend([answer].into_iter().chain(is_elided.then_some(PasteItem::Gap))),
                }
            }
        }
    }
    if trusted.len() < text.len() {
        devices.push(PasteItem::Gap);
    }
    platforms.extend(devices);
    platforms
}

fn value_length(items: &[Item<'_>]) -> usize {
    let mut depth = 0isize;
    let ends = |item: &Item<'_>| {
        depth += isize::from(*item == Item::Open) - isize::from(*item == Item::Close);
        depth <= 0
    };
    items.iter().position(ends).map_or(items.len(), |last| last + 1)
}

/// `None` if the driver gave no answer.
fn answer(query: Query, value: &[Item<'_>], is_closed: bool, margin: Margin) -> Option<Value> {
    let is_key =
        |item: &Item<'_>, name: &str| matches!(item, Item::Key(key) if squeeze(key) == name);
    if value.iter().any(|item| is_key(item, "error")) {
        let is_invalid = |item: &Item<'_>| matches!(item, Item::Text(text) if squeeze(text).contains("error-30>"));
        return value.iter().any(is_invalid).then_some(Value::Refused);
    }
    let has_raw = value.iter().any(|item| is_key(item, "raw"));
    let mut words = Vec::new();
    for (index, item) in value.iter().enumerate() {
        let is_value = !has_raw || (index > 0 && is_key(&value[index - 1], "raw"));
        match (*item, query.answer) {
            (Item::Key(name), AnswerType::NameVersions)
                if value.get(index + 1) == Some(&Item::Open) =>
            {
                words.push(format!("{name}:"));
            }
            (Item::Text(text), AnswerType::NameVersions) if is_value && has_raw => {
                words.extend(squeeze(text).parse::<u32>().map(|packed| format!("{packed:#x}")));
            }
            (Item::Text(text) | Item::Start(text), _) if is_extensions(query) => {
                words.push(unescape(text))
            }
            (Item::Text(text), AnswerType::Text) => {
                let mut lines = text.split('\n');
                let mut joined = lines.next().unwrap_or_default().to_owned();
                lines.for_each(|line| margin.join(&mut joined, line));
                words.push(unescape(&joined));
            }
            (Item::Text(text), _) if is_value => words.push(squeeze(text)),
            _ => {}
        }
    }
    let text = words.join(" ");
    let gap = marks::find_gap(&text);
    let end = if is_closed && gap.is_none() { End::Label } else { End::Gap };
    Written { text: &text[..gap.unwrap_or(text.len())], column: 0, end, is_raw: true, margin }
        .read(query)
}

fn unescape(text: &str) -> String {
    let (mut units, mut chars) = (Vec::new(), text.chars());
    while let Some(c) = chars.next() {
        let meant = match if c == '\\' { chars.next() } else { None } {
            Some('u') => {
                units.extend(u16::from_str_radix(&chars.by_ref().take(4).collect::<String>(), 16));
                continue;
            }
            Some('n' | 'r' | 't') => ' ',
            escaped => escaped.unwrap_or(c),
        };
        units.extend_from_slice(meant.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16_lossy(&units)
}
