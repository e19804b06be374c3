//! The reference page on findings, as the command quotes it.

use std::sync::LazyLock;

use clcheck_program::Code;

/// The reference page, with a `### code` section for each code.
static FINDINGS: LazyLock<String> = LazyLock::new(|| for_quoting(include_str!("../findings.md")));

/// The page with LF line endings and only the words of its links, whose relative targets lead
/// nowhere from a terminal or a SARIF viewer.
fn for_quoting(page: &str) -> String {
    let mut text = String::new();
    let mut rest = page;
    while let Some((before, after)) = rest.split_once("](")
        && let Some((prose, words)) = before.rsplit_once('[')
        && let Some((_target, next)) = after.split_once(')')
    {
        text.extend([prose, words]);
        rest = next;
    }
    (text + rest).replace("\r\n", "\n")
}

/// All that the reference says of a code.
pub fn section(code: Code) -> &'static str {
    let text = FINDINGS.split("\n### ").find_map(|section| {
        section.strip_prefix(code.as_str()).filter(|rest| rest.starts_with('\n'))
    });
    text.and_then(|text| text.split("\n## ").next()).unwrap_or_default().trim()
}

/// The first line of a code's section.
pub fn summary(code: Code) -> &'static str {
    section(code).lines().next().unwrap_or_default()
}

/// The first two paragraphs of a code's section on one line, within the length that GitHub takes.
pub fn description(code: Code) -> String {
    let paragraphs = section(code).split("\n\n").take(2);
    let text = paragraphs.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    clcheck_text::words::shorten(&text, 1000).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_code_has_a_section_that_starts_with_a_short_sentence() {
        for code in Code::ALL {
            assert!(
                summary(*code).ends_with('.') && summary(*code).len() <= 76,
                "{code}: {}",
                summary(*code)
            );
            assert!(section(*code).lines().count() > 2, "{code}");
        }
        assert_eq!(FINDINGS.matches("\n### ").count(), Code::ALL.len());
    }

    #[test]
    fn a_quoted_page_has_no_link_targets_and_no_carriage_returns() {
        let page =
            "`v[2]` in a [watched run](../docs/watch.md#a).\r\n\r\nSee [`--as`](b.md) (too).";
        assert_eq!(for_quoting(page), "`v[2]` in a watched run.\n\nSee `--as` (too).");
    }
}
