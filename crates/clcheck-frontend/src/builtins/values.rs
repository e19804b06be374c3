//! The words that signatures and tests choose among: types, widths, spaces and accesses.

use super::load::table;
use super::spelling::{self, split};
use super::{Meaning, lookup};
use crate::types::basic::{Access, Basic, Space};

#[derive(Clone, Copy, Debug)]
pub(super) enum Value {
    Type(Basic),
    Width(u8),
    Space(Space),
    Access(Access),
}

/// Reads one word, such as `global`, `4` or `memory_order`.
pub(super) fn parse(word: &str) -> Option<Value> {
    Some(match word.as_bytes() {
        b"global" => Value::Space(Space::Global),
        b"local" => Value::Space(Space::Local),
        b"private" => Value::Space(Space::Private),
        b"constant" => Value::Space(Space::Constant),
        b"generic" => Value::Space(Space::Generic),
        b"read_only" => Value::Access(Access::ReadOnly),
        b"write_only" => Value::Access(Access::WriteOnly),
        b"read_write" => Value::Access(Access::ReadWrite),
        [b'1'..=b'9', ..] => Value::Width(word.parse().ok()?),
        _ => match spelling::basic(word) {
            Some(ty) => Value::Type(ty),
            None => match lookup(word)?.meaning {
                Meaning::Type(ty) => Value::Type(ty),
                _ => return None,
            },
        },
    })
}

/// Appends the values of a list such as `int,real`, in which a word may name a set.
pub(super) fn parse_list(mut list: &str, values: &mut Vec<Value>) -> Option<()> {
    while !list.is_empty() {
        let (word, rest) = split(list, b',');
        match parse(word) {
            Some(value) => values.push(value),
            None => parse_list(table().sets.iter().find(|set| set.0 == word)?.1, values)?,
        }
        list = rest;
    }
    Some(())
}
