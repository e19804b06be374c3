//! However a paste is damaged, each capability, language and limit is the clean value or unknown.
//!
//! `CLCHECK_TEST_DUMPS` names a folder of further dumps, and `--nocapture` shows the counts.

use std::collections::BTreeMap;
use std::process::Command;

use clcheck_profile::canonical;
use clcheck_profile::clinfo::import;
use clcheck_profile::{Profile, Support};
use clcheck_program::{Version, names};
use proptest::prelude::{Rng, RngExt};
use proptest::test_runner::{RngAlgorithm, TestRng};

fn dumps() -> Vec<(String, String)> {
    let own = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data");
    let further = std::env::var("CLCHECK_TEST_DUMPS").ok();
    let mut dumps = Vec::new();
    for folder in [own].into_iter().chain(further.as_deref()) {
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let name = path.file_name().unwrap().to_string_lossy().into_owned();
            if (folder != own || name.starts_with("clinfo")) && !name.ends_with(".md") {
                dumps.push((name, std::fs::read_to_string(path).unwrap()));
            }
        }
    }
    dumps.sort();
    for command in ["clinfo", "oclgrind clinfo"] {
        for form in ["--human", "--raw", "--json", "-A"] {
            let words: Vec<_> = command.split(' ').chain([form]).collect();
            let output = Command::new(words[0]).args(&words[1..]).output().unwrap();
            dumps.push((words.join(" "), String::from_utf8(output.stdout).unwrap()));
        }
    }
    dumps
}

/// All that a profile is sure of.
fn facts(profile: &Profile) -> BTreeMap<String, String> {
    let published = names::all().iter().map(|(name, _)| name.as_str());
    let capabilities = published.chain([names::CORRECTLY_ROUNDED]);
    let support = capabilities.map(|name| (name.to_owned(), profile.support(name)));
    let languages = Version::LANGUAGES.map(|own| (format!("C {own}"), profile.accepts(own)));
    let known = support.chain(languages).filter(|(_, support)| *support != Support::Unknown);
    let limits = profile.limits.iter().map(|(limit, n)| (limit.key().to_owned(), n.to_string()));
    let host = profile.host.answers.iter().filter(|(query, _)| query.answer.width().is_some());
    let host =
        host.filter_map(|(query, _)| Some((query.key(), profile.host.get(query)?.to_string())));
    let others = [
        ("address bits", profile.address_bits.map(|bits| bits.to_string())),
        ("little-endian", profile.little_endian.map(|is| is.to_string())),
        ("sub-group sizes", profile.sub_group_sizes.as_ref().map(|sizes| format!("{sizes:?}"))),
    ];
    let others = others.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
    known
        .map(|(name, support)| (name, format!("{support:?}")))
        .chain(limits)
        .chain(host)
        .chain(others)
        .collect()
}

/// Breaks lines at a width: anywhere, or after a blank where there is one.
fn wrap(text: &str, width: usize, at_blanks: bool, trims: bool) -> String {
    let mut wrapped = String::new();
    for line in text.lines() {
        let mut rest: &[char] = &line.chars().collect::<Vec<_>>();
        loop {
            let mut end = rest.len().min(width);
            if at_blanks && end < rest.len() {
                end = rest[..end].iter().rposition(|c| *c == ' ').map_or(end, |blank| blank + 1);
            }
            let piece: String = rest[..end].iter().collect();
            wrapped.extend([if trims { piece.trim_end() } else { &piece }, "\n"]);
            rest = &rest[end..];
            if rest.is_empty() {
                break;
            }
        }
    }
    wrapped
}

fn escape(text: &str) -> String {
    text.replace('_', "\\_").replace('[', "\\[").replace(']', "\\]").replace('*', "\\*")
}

fn any_wrap(text: &str, random: &mut impl Rng) -> String {
    wrap(text, random.random_range(20..=200), random.random(), random.random())
}

fn any_place(text: &str, random: &mut impl Rng) -> usize {
    (random.random_range(0..text.len())..).find(|at| text.is_char_boundary(*at)).unwrap()
}

fn any_line_start(text: &str, random: &mut impl Rng) -> usize {
    text[..any_place(text, random)].rfind('\n').map_or(0, |end| end + 1)
}

/// Ends a list of extensions or features early, with an ellipsis.
fn elide_list(text: &str, random: &mut impl Rng) -> String {
    let starts = ["cl_", "__opencl_c_"].into_iter().flat_map(|start| text.match_indices(start));
    let starts: Vec<_> = starts.map(|(at, _)| at).collect();
    let from = starts[random.random_range(0..starts.len())] + random.random_range(0..4);
    let to = text[from..].find(['\n', '"']).map_or(text.len(), |end| from + end);
    [&text[..from], ["...", "…", " [...]"][random.random_range(0..3)], &text[to..]].concat()
}

/// Each kind of damage, whether it loses nothing, and the damaged text.
fn damaged(text: &str, random: &mut impl Rng) -> Vec<(&'static str, bool, String)> {
    let quoted = |text: &str| text.lines().map(|line| format!("> {line}\n")).collect::<String>();
    let mut pastes = vec![
        ("escaped", true, escape(text)),
        ("no-break spaces", true, text.replace(' ', "\u{a0}")),
        ("CR", true, text.replace("\r\n", "\n").replace('\n', "\r")),
    ];
    let chop = |line: &str| line.chars().take(80).chain(['\n']).collect::<String>();
    pastes.push(("chopped at 80", false, text.lines().map(chop).collect()));
    for width in [80, 120] {
        pastes.push(("hard wrap at 80 or 120", true, wrap(text, width, false, false)));
        pastes.push(("soft wrap at 80 or 120", true, wrap(text, width, true, true)));
    }
    let rounds = if std::env::var_os("CLCHECK_TEST_DUMPS").is_some() { 12 } else { 3 };
    for _ in 0..rounds {
        let wrapped = any_wrap(text, random);
        let mut ends = [any_line_start(text, random), any_line_start(text, random)];
        ends.sort_unstable();
        pastes.extend([
            ("escaped, wrapped and quoted", true, quoted(&any_wrap(&escape(text), random))),
            ("cut", false, text[..any_place(text, random)].to_owned()),
            ("cut at the start", false, text[any_line_start(text, random)..].to_owned()),
            ("wrapped and cut", false, wrapped[..any_line_start(&wrapped, random)].to_owned()),
            ("list elided", false, elide_list(text, random)),
            ("list elided and wrapped", false, any_wrap(&elide_list(text, random), random)),
            ("rows elided", false, [&text[..ends[0]], "...\n", &text[ends[1]..]].concat()),
            ("wrapped at any width", true, wrapped),
        ]);
    }
    pastes
}

#[test]
fn a_damaged_paste_gives_the_clean_value_or_unknown() {
    let mut counts: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
    let mut faults = Vec::new();
    for (name, text) in dumps() {
        let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &[1; 32]);
        let clean = import(&text).unwrap_or_else(|error| panic!("{name}: {error}"));
        let clean_facts: Vec<_> = clean.profiles.iter().map(facts).collect();
        for (index, (kind, is_lossless, paste)) in damaged(&text, &mut random).iter().enumerate() {
            let read = import(paste).unwrap_or_default();
            let read_facts: Vec<_> = read.profiles.iter().map(facts).collect();
            let is_exact = read_facts == clean_facts;
            let (exact, all) = counts.entry(kind).or_default();
            (*exact, *all) = (*exact + usize::from(is_exact), *all + 1);
            let mut fault = |what: String| faults.push(format!("{name}, {index}, {kind}: {what}"));
            // Only a list at the very end has nothing after it to show that no line is missing.
            let ends_in_list = read.profiles.last().is_some_and(|last| last.extensions_cut_off);
            if *is_lossless && !is_exact && !ends_in_list {
                let pairs = clean_facts.iter().zip(&read_facts);
                let lost =
                    pairs.flat_map(|(all, left)| all.keys().filter(|key| !left.contains_key(*key)));
                fault(format!("loses {:?}", lost.take(4).collect::<Vec<_>>()));
            }
            for (profile, facts) in read.profiles.iter().zip(&read_facts) {
                let is_same =
                    |own: &&Profile| own.name == profile.name && own.platform == profile.platform;
                let is_named = clean.profiles.iter().any(|own| is_same(&own));
                let originals = clean.profiles.iter().zip(&clean_facts);
                let wrong =
                    originals.filter(|(own, _)| !is_named || is_same(own)).map(|(clean, own)| {
                        // A paste that has lost one side of a contradiction cannot show it.
                        let disputed = clean.contradictions();
                        let settled =
                            facts.iter().filter(|(key, _)| !disputed.contains(&canonical(key)));
                        settled.filter(|(key, value)| own.get(*key) != Some(value)).collect()
                    });
                let wrong: Vec<_> = wrong.min_by_key(Vec::len).unwrap();
                if !wrong.is_empty() {
                    fault(format!("{} has {:?}", profile.name, &wrong[..wrong.len().min(4)]));
                }
            }
        }
    }
    for (kind, (exact, all)) in counts {
        println!("{kind}: {exact} of {all} give exactly the clean result");
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
