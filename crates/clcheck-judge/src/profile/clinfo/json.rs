//! The `--json` form.
//!
//! A JSON library would not do: clinfo repeats keys, drivers print into its output, and a paste
//! may stop anywhere.

use super::{Entries, Entry};

#[derive(Clone, Copy, PartialEq)]
enum Item<'a> {
    Open,
    Close,
    Key(&'a str),
    Text(&'a str),
}

/// The items of a text. One that the text stops in is left out, unless it is a string.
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
                items.push(if is_key {
                    Item::Key(text)
                } else {
                    Item::Text(text.trim_end_matches(['`', '\n', '\r']))
                });
            }
            _ if first.is_ascii_alphanumeric() => {
                length = rest
                    .find(|c: char| !c.is_ascii_alphanumeric() && c != '.')
                    .unwrap_or(rest.len());
                items.push(Item::Text(rest[..length].trim_end_matches(".0")));
            }
            _ => {}
        }
        rest = &rest[length..];
    }
    items
}

pub(super) fn entries(text: &str) -> Entries {
    let firsts = ["\"platforms\"", "\"devices\"", "\"CL_"];
    let start = firsts.iter().filter_map(|first| text.find(first)).min().unwrap_or(0);
    let items = items(&text[start..]);
    let mut entries = Entries { list: Vec::new(), ends_abruptly: false };
    let mut rest = &items[..];
    while let [item, tail @ ..] = rest {
        rest = tail;
        match item {
            Item::Open => entries.list.push(Entry::Boundary),
            Item::Key("online") => entries.list.push(Entry::Devices(None)),
            Item::Key("offline" | "icd_loader") => rest = &rest[value_length(rest)..],
            Item::Key(query) if query.starts_with("CL_") => {
                let value;
                (value, rest) = rest.split_at(value_length(rest));
                entries.ends_abruptly =
                    !rest.iter().any(|item| matches!(item, Item::Key(_) | Item::Close));
                if !value.contains(&Item::Key("error"))
                    && !matches!(value, [Item::Text(text)] if text.starts_with('<'))
                {
                    entries.list.push(Entry::Answer((*query).to_owned(), flatten(query, value)));
                }
            }
            _ => {}
        }
    }
    // A tool such as `jq -S` puts the devices before their platforms.
    entries.list.sort_by_key(
        |entry| !matches!(entry, Entry::Answer(query, _) if query.starts_with("CL_PLATFORM_")),
    );
    while entries.list.pop_if(|entry| matches!(entry, Entry::Boundary)).is_some() {
        entries.ends_abruptly = false;
    }
    entries
}

fn value_length(items: &[Item<'_>]) -> usize {
    let mut depth = 0isize;
    let ends = |item: &Item<'_>| {
        depth += isize::from(*item == Item::Open) - isize::from(*item == Item::Close);
        depth <= 0
    };
    items.iter().position(ends).map_or(items.len(), |last| last + 1)
}

/// A value as `--raw` would write it.
fn flatten(query: &str, value: &[Item<'_>]) -> String {
    let has_raw = value.contains(&Item::Key("raw"));
    let mut words = Vec::new();
    for (index, item) in value.iter().enumerate() {
        match *item {
            Item::Key(name)
                if query.ends_with("_FEATURES") && value.get(index + 1) == Some(&Item::Open) =>
            {
                words.push(name)
            }
            Item::Text(_) if query.ends_with("_FEATURES") => {}
            Item::Text(text) if !has_raw || (index > 0 && value[index - 1] == Item::Key("raw")) => {
                words.push(text)
            }
            _ => {}
        }
    }
    unescape(&words.join(" "))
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
