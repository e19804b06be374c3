//! Finds the comments that silence findings: `// clcheck: allow(CODE, ...) REASON`.
//!
//! They are read from the lines of a file, whatever its language, so that one form serves a kernel,
//! a kernel in a string, and the host's code.

use std::ops::Range;

use crate::{SourceFile, words};

/// One such comment.
#[derive(Debug, PartialEq, Eq)]
pub struct AllowComment {
    /// From `clcheck` to the closing bracket.
    pub range: Range<usize>,
    /// The line that it silences, counted from 1.
    pub line: usize,
    /// Where each code is written. A malformed comment has none.
    pub codes: Vec<Range<usize>>,
}

const NAME: &str = "clcheck";
const OPENERS: [&str; 3] = ["//", "/*", "#"];

pub(crate) fn find(file: &SourceFile) -> Vec<AllowComment> {
    // The search for a single character is fast even in an unoptimised build script.
    let colons = file.text().match_indices(':').map(|(at, _)| at);
    let marks = colons.filter(|&at| file.text().as_bytes()[..at].ends_with(NAME.as_bytes()));
    let mut comments: Vec<_> = marks.filter_map(|colon| read(file, colon)).collect();
    comments.sort_by_key(|comment| comment.line);
    comments
}

fn read(file: &SourceFile, colon: usize) -> Option<AllowComment> {
    let (text, start) = (file.text(), colon - NAME.len());
    let lead = text[..start].trim_end_matches([' ', '\t']);
    let before = OPENERS.iter().find_map(|opener| lead.strip_suffix(opener))?;
    let mut line = file.position(start).line;
    let bounds = file.line(line)?;
    let rest = text[colon + 1..bounds.end].trim_start();
    let word = &rest[..rest.bytes().take_while(u8::is_ascii_alphabetic).count()];
    // Prose may start with the tool's name, and a comment in documentation may be an example.
    let bracketed = rest[word.len()..].trim_start().strip_prefix('(');
    if words::distance(word, "allow") > usize::from(bracketed.is_some()) * 2
        || before.ends_with('`')
    {
        return None;
    }
    let offset = |tail: &str| bounds.end - tail.len();
    let Some((list, reason)) =
        bracketed.and_then(|own| own.split_once(')')).filter(|_| word == "allow")
    else {
        return Some(AllowComment { range: start..bounds.end, line, codes: Vec::new() });
    };
    let (mut codes, mut at) = (Vec::new(), offset(reason) - 1 - list.len());
    for item in list.split(',') {
        let from = at + item.len() - item.trim_start().len();
        codes.extend((!item.trim().is_empty()).then(|| from..from + item.trim().len()));
        at += item.len() + 1;
    }
    let after = reason
        .split_once("*/")
        .map_or("", |(_, after)| after.trim_end().trim_end_matches(['"', ',']));
    if is_blank(&before[bounds.start..])
        && is_blank(after.trim_end_matches("\\n").trim_end_matches('\\'))
    {
        let is_skipped =
            |number: &usize| file.line(*number).is_some_and(|own| has_no_code(&text[own]));
        line = (line + 1..).find(|number| !is_skipped(number))?;
    }
    Some(AllowComment { range: start..offset(reason), line, codes })
}

/// Each line of a kernel in a string may be in quotes.
fn is_blank(text: &str) -> bool {
    text.chars().all(|c| c.is_whitespace() || c == '"')
}

fn has_no_code(line: &str) -> bool {
    let line = line.trim().trim_start_matches('"').trim_start();
    line.is_empty()
        || line.starts_with("//")
        || line.starts_with("# clcheck:")
        || line
            .strip_prefix("/*")
            .and_then(|own| own.split_once("*/"))
            .is_some_and(|(_, after)| is_blank(after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_names_its_codes_and_its_line() {
        let rows: [(&str, &[(usize, &str)]); 13] = [
            ("x; // clcheck: allow(a) why\ny;", &[(1, "a")]),
            ("  //clcheck:allow( a , b_c, ) why\r\ny;", &[(2, "a b_c")]),
            (
                "// clcheck: allow(a) why,\n// and more\n\n// clcheck: allow(b)\ny;",
                &[(5, "a"), (5, "b")],
            ),
            ("/* clcheck: allow(a) why */ x;\ny;", &[(1, "a")]),
            ("/* clcheck: allow(a) why */ \\\ny;", &[(2, "a")]),
            ("\"// clcheck: allow(a) why\\n\"\n\"y;\"", &[(2, "a")]),
            ("# clcheck: allow(a) why\ny", &[(2, "a")]),
            ("// clcheck: allow(é)", &[(2, "é")]),
            ("// clcheck: alow(a)\ny;", &[(1, "")]),
            ("// clcheck: allow a\ny;", &[(1, "")]),
            ("// clcheck: allow(a\ny);", &[(1, "")]),
            ("// clcheck: also checks this\nclcheck::allow(a);", &[]),
            ("/// Write `// clcheck: allow(a)` there.", &[]),
        ];
        for (text, expected) in rows {
            let describe = |own: &AllowComment| {
                let codes: Vec<_> = own.codes.iter().map(|code| &text[code.clone()]).collect();
                (own.line, codes.join(" "))
            };
            let found: Vec<_> = find(&SourceFile::new("a.cl", text)).iter().map(describe).collect();
            let expected: Vec<_> =
                expected.iter().map(|(line, codes)| (*line, codes.to_string())).collect();
            assert_eq!(found, expected, "{text}");
        }
    }
}
