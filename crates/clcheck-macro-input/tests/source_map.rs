//! Each character that a driver sees maps back to the spelling that produced it.

use std::path::PathBuf;
use std::sync::Arc;

use clcheck_macro_input::{Host, evaluate};
use clcheck_text::{Place, SourceFile};
use proc_macro2::TokenTree;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

struct Text(Arc<SourceFile>);

impl Host for Text {
    fn place(&self, token: &TokenTree) -> Place {
        Place::new(&self.0, token.span().byte_range())
    }

    fn env(&self, name: &str) -> Result<String, String> {
        Err(format!("no {name}"))
    }

    fn package_folder(&self) -> PathBuf {
        PathBuf::new()
    }
}

/// A spelling inside a literal, and its value.
type Atom = (&'static str, &'static str);

const PLAIN: &[Atom] = &[
    ("a", "a"),
    ("é", "é"),
    ("日", "日"),
    ("😀", "😀"),
    (";\t", ";\t"),
    ("{\n", "{\n"),
    ("}\r\n", "}\n"),
];
const ESCAPED: &[Atom] = &[
    ("\\n", "\n"),
    ("\\\\", "\\"),
    ("\\\"", "\""),
    ("\\x41", "A"),
    ("\\u{e_9}", "é"),
    ("b\\\n  \t", "b"),
    ("c\\\r\n\n ", "c"),
];
const RAW: &[Atom] = &[("\\n", "\\n"), ("\"q", "\"q")];

fn literal() -> impl Strategy<Value = (bool, Vec<Atom>)> {
    let of = |own: &'static [Atom]| {
        proptest::collection::vec(proptest::sample::select([PLAIN, own].concat()), 0..12)
    };
    prop_oneof![(Just(false), of(ESCAPED)), (Just(true), of(RAW))]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn each_position_maps_back_to_its_own_spelling(literals in proptest::collection::vec(literal(), 1..4)) {
        let (mut file, mut value, mut starts) = (String::from("// ü\r\nsource: concat!("), String::new(), Vec::new());
        for (is_raw, atoms) in literals {
            file += if is_raw { "r##\"" } else { "\"" };
            for (spelling, own) in atoms {
                starts.push((value.len(), file.len(), file.matches('\n').count() + 1, file.rsplit('\n').next().unwrap().chars().count() + 1));
                (file, value) = (file + spelling, value + own);
            }
            file += if is_raw { "\"##,\n" } else { "\", " };
        }
        let host = Text(SourceFile::new("lib.rs", file + ")"));
        let source = evaluate(host.0.text().parse().unwrap(), &host).declaration.unwrap().source;
        prop_assert_eq!(source.as_str(), &value);
        for (offset, byte, line, column) in starts {
            let place = source.place(offset..offset + value[offset..].chars().next().unwrap().len_utf8()).unwrap();
            prop_assert_eq!((place.range().start, place.start().line, place.start().column), (byte, line, column));
        }
        for (offset, c) in value.char_indices() {
            let place = source.place(offset..offset + c.len_utf8()).unwrap();
            prop_assert!(place.text() == c.to_string() || place.text().starts_with('\\'));
        }
    }
}

#[test]
fn a_token_that_spans_an_escape_or_two_literals_is_covered_whole() {
    let host = Text(SourceFile::new("lib.rs", r#"source: concat!("dou\x62le fl", "oat")"#));
    let source = evaluate(host.0.text().parse().unwrap(), &host).declaration.unwrap().source;
    assert_eq!(source.place(0..6).unwrap().text(), r"dou\x62le");
    assert_eq!(source.place(7..12).unwrap().text(), r#"fl", "oat"#);
}
