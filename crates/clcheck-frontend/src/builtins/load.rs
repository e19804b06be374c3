//! Indexes the table's names. The table is part of the crate, so a mistake in it fails the tests.
//!
//! This runs unoptimised in every user's build, so it walks bytes and leaves signatures unread.

use std::sync::OnceLock;

use clcheck_program::Version;

use super::rule::{self, SYNTAX_WORDS};
use super::spelling::{self, split};
use super::{Family, Meaning, Overload, Rule, RuleId, Special};
use crate::lex::{Sym, Symbols};
use crate::types::basic::Space;

const TEXT: &str = concat!(
    include_str!("table/core.txt"),
    include_str!("table/language.txt"),
    include_str!("table/images.txt"),
    include_str!("table/atomics.txt"),
    include_str!("table/sub-groups.txt"),
    include_str!("table/extensions.txt"),
    include_str!("table/vendors.txt"),
    include_str!("table/options.txt"),
);

pub(super) struct Table {
    pub(super) rules: Vec<Rule>,
    /// By [`Syntax`](super::Syntax).
    pub(super) syntax: Vec<RuleId>,
    /// The name and the values of each `set` row.
    pub(super) sets: Vec<(&'static str, &'static str)>,
    pub(super) groups: Vec<OverloadGroup>,
    pub(super) entries: Vec<NameEntry>,
    symbols: Symbols,
    /// By symbol, the index of its entry.
    indices: Vec<Option<u16>>,
}

/// A declared name.
pub(super) struct NameEntry {
    symbol: Sym,
    pub(super) meaning: Meaning,
    pub(super) rules: Vec<RuleId>,
    /// For a function, the indices of the groups that it is in.
    pub(super) groups: Vec<u16>,
    pub(super) overloads: OnceLock<Vec<Overload>>,
}

/// What a rule says about some functions.
pub(super) struct OverloadGroup {
    pub(super) rule: RuleId,
    /// The signatures that the rule gives the functions, not yet parsed.
    pub(super) signatures: Vec<&'static str>,
    /// For a `call` row, the tests that choose the overloads that come under the rule.
    pub(super) tests: Option<&'static str>,
}

/// What a row does with each of its names.
#[derive(Clone, Copy)]
enum RowAction {
    Declare(Meaning),
    /// Declares the type that the name spells.
    Type,
    /// Puts a name in the newest group, and declares it as a function if it is new.
    Overload,
    /// Puts a declared name under the newest rule.
    Call,
}

pub(super) fn table() -> &'static Table {
    static TABLE: OnceLock<Table> = OnceLock::new();
    TABLE.get_or_init(load)
}

fn load() -> Table {
    let table = Table {
        rules: Vec::new(),
        syntax: vec![RuleId::CORE; SYNTAX_WORDS.len()],
        sets: Vec::new(),
        groups: Vec::new(),
        entries: Vec::with_capacity(1024),
        symbols: Symbols::new(),
        indices: Vec::new(),
    };
    let mut loader = Loader { table, tests: "", last_keyword: "", name: String::new() };
    let mut text = TEXT;
    while !text.is_empty() {
        let (line, rest) = split(text, b'\n');
        assert!(loader.add_line(line).is_some(), "bad row in the table of built-ins: {line}");
        text = rest;
    }
    loader.table
}

impl Table {
    pub(super) fn find(&self, name: &str) -> Option<&NameEntry> {
        let index = (*self.indices.get(self.symbols.find(name)? as usize)?)?;
        Some(&self.entries[index as usize])
    }

    pub(super) fn name(&self, entry: &NameEntry) -> &str {
        self.symbols.text(entry.symbol)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| self.name(entry))
    }
}

struct Loader {
    table: Table,
    /// The `when` row of the newest rule.
    tests: &'static str,
    last_keyword: &'static str,
    /// The start of the name that a pattern is being expanded to.
    name: String,
}

impl Loader {
    fn add_line(&mut self, line: &'static str) -> Option<()> {
        // A checkout may have given the table Windows line ends.
        let line = if let [.., b'\r'] = line.as_bytes() { &line[..line.len() - 1] } else { line };
        match line.as_bytes() {
            [] | [b'#', ..] | [b' ', b' ', b'#', ..] => {}
            [b' ', b' ', b' ', b' ', ..] => {
                self.table.groups.last_mut()?.signatures.push(&line[4..]);
                self.last_keyword = "";
            }
            [b' ', b' ', ..] => {
                let (keyword, rest) = split(&line[2..], b' ');
                self.add_row(keyword, rest)?;
                self.last_keyword = keyword;
            }
            _ => match split(line, b' ') {
                ("set", rest) => self.table.sets.push(split(rest, b' ')),
                ("rule", rest) => {
                    let (id, what) = split(rest, b':');
                    self.table.rules.push(Rule { id, what: what.get(1..)?, ..Rule::default() });
                    (self.tests, self.last_keyword) = ("", "");
                }
                _ => return None,
            },
        }
        Some(())
    }

    fn newest_rule(&self) -> RuleId {
        RuleId(self.table.rules.len() as u16 - 1)
    }

    fn add_row(&mut self, keyword: &str, rest: &'static str) -> Option<()> {
        let id = self.newest_rule();
        let rule = &mut self.table.rules[id.0 as usize];
        let group = |tests| OverloadGroup { rule: id, signatures: Vec::new(), tests };
        match keyword.as_bytes() {
            b"fn" | b"name" => {
                if self.last_keyword != "fn" {
                    self.table.groups.push(group(None));
                }
                self.add_names(rest, RowAction::Overload)?;
            }
            b"call" => {
                self.table.groups.push(group(Some(self.tests)));
                self.add_names(rest, RowAction::Call)?;
            }
            b"needs" => rule.needs = rule::parse_needs(rest),
            b"when" => self.tests = rest,
            b"instead" => rule.instead = Some(rest),
            b"advisory" => rule.advisory = true,
            b"pragma" if rest == "always" => rule.pragma_before = Version::find("255.0"),
            b"pragma" => rule.pragma_before = Some(Version::find(rest)?),
            b"syntax" => {
                for word in rest.split(' ') {
                    self.table.syntax[SYNTAX_WORDS.iter().position(|known| *known == word)?] = id;
                }
            }
            b"type" => self.add_names(rest, RowAction::Type)?,
            b"null" => self.add_names(rest, RowAction::Declare(Meaning::Null))?,
            b"function-name" => self.add_names(rest, RowAction::Declare(Meaning::FunctionName))?,
            b"macro" | b"const" => {
                let (ty, names) = split(rest, b' ');
                let (ty, is_macro) = (spelling::basic(ty)?, keyword == "macro");
                let constant = Meaning::Constant { ty, value: None, is_macro };
                self.add_names(names, RowAction::Declare(constant))?;
            }
            b"special" => {
                let (kind, names) = split(rest, b' ');
                self.add_names(names, RowAction::Declare(Meaning::Special(special(kind)?)))?;
            }
            _ => return None,
        }
        Some(())
    }

    fn add_names(&mut self, mut patterns: &'static str, action: RowAction) -> Option<()> {
        let listed = &mut self.table.rules.last_mut()?.patterns;
        if !listed.contains(&patterns) {
            listed.push(patterns);
        }
        while !patterns.is_empty() {
            let (word, rest) = split(patterns, b' ');
            let (pattern, value) = split(word, b'=');
            self.expand(pattern, value, action)?;
            patterns = rest;
        }
        Some(())
    }

    /// Adds `self.name` followed by each expansion of `pattern`.
    fn expand(&mut self, pattern: &str, value: &str, action: RowAction) -> Option<()> {
        let kept = self.name.len();
        let (head, braced) = split(pattern, b'{');
        self.name.push_str(head);
        if braced.is_empty() {
            self.add_name(value, action)?;
        } else {
            let (choices, tail) = split(braced, b'}');
            let (bytes, stem) = (braced.as_bytes(), self.name.len());
            let (mut start, mut end, last) = (0, 0, choices.len());
            while end <= last {
                if end == last || bytes[end] == b',' {
                    self.name.push_str(&choices[start..end]);
                    if tail.is_empty() {
                        self.add_name(value, action)?;
                    } else {
                        self.expand(tail, value, action)?;
                    }
                    self.name.truncate(stem);
                    start = end + 1;
                }
                end += 1;
            }
        }
        self.name.truncate(kept);
        Some(())
    }

    fn add_name(&mut self, value: &str, action: RowAction) -> Option<()> {
        let rule = self.newest_rule();
        let table = &mut self.table;
        let symbol = table.symbols.intern(&self.name);
        if symbol as usize >= table.indices.len() {
            table.indices.resize(symbol as usize + 1024, None);
        }
        let newest_group = (table.groups.len() as u16).wrapping_sub(1);
        if let Some(index) = table.indices[symbol as usize] {
            let entry = &mut table.entries[index as usize];
            match (action, entry.meaning) {
                (RowAction::Overload | RowAction::Call, Meaning::Function(_)) => {
                    entry.groups.push(newest_group)
                }
                (RowAction::Call, _) => entry.rules.push(rule),
                _ => return None,
            }
            return Some(());
        }
        let index = table.entries.len() as u16;
        let mut groups = Vec::new();
        let meaning = match action {
            RowAction::Overload => {
                groups.push(newest_group);
                Meaning::Function(Family::listed(index))
            }
            RowAction::Declare(Meaning::Constant { ty, is_macro, .. }) if !value.is_empty() => {
                Meaning::Constant { ty, value: Some(integer(value)?), is_macro }
            }
            RowAction::Declare(meaning) => meaning,
            RowAction::Type if value.is_empty() => Meaning::Type(spelling::basic(&self.name)?),
            RowAction::Type => Meaning::Type(spelling::basic(value)?),
            RowAction::Call => return None,
        };
        table.indices[symbol as usize] = Some(index);
        let (rules, overloads) = (vec![rule], OnceLock::new());
        table.entries.push(NameEntry { symbol, meaning, rules, groups, overloads });
        Some(())
    }
}

fn integer(text: &str) -> Option<i64> {
    match text.strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => text.parse().ok(),
    }
}

fn special(kind: &str) -> Option<Special> {
    Some(match kind {
        "printf" => Special::Printf,
        "read-pipe" => Special::ReadPipe,
        "write-pipe" => Special::WritePipe,
        "reserve-read-pipe" => Special::ReserveReadPipe,
        "reserve-write-pipe" => Special::ReserveWritePipe,
        "commit-read-pipe" => Special::CommitReadPipe,
        "commit-write-pipe" => Special::CommitWritePipe,
        "pipe-packets" => Special::PipePackets,
        "enqueue-kernel" => Special::EnqueueKernel,
        "block-query" => Special::BlockQuery,
        "block-query-for-range" => Special::BlockQueryForRange,
        "to-global" => Special::ToSpace(Space::Global),
        "to-local" => Special::ToSpace(Space::Local),
        "to-private" => Special::ToSpace(Space::Private),
        _ => return None,
    })
}
