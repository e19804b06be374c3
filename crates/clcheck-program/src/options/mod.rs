//! Build options, as `clBuildProgram` takes them.

mod table;

use std::ops::Range;

use clcheck_text::{Place, SourceText, words};

use self::table::{Argument, VENDOR_PREFIXES};
pub use self::table::{KnownOption, OptionKind, Origin, TABLE};
use crate::Version;

/// One build option.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildOption {
    /// What it does.
    pub kind: OptionKind,
    /// Its row in the table.
    pub known: Option<&'static KnownOption>,
    /// Its argument without quotes or, if it takes none, the whole option.
    pub value: String,
    /// Its bytes in the option string, argument included.
    pub range: Range<usize>,
}

/// Splits an option string.
pub fn parse(options: &str) -> Vec<BuildOption> {
    let mut parsed = Vec::new();
    let mut words = split(options).into_iter();
    while let Some((mut value, mut range)) = words.next() {
        let known = KnownOption::find(&value);
        if let Some(row) = known.filter(|row| row.argument != Argument::None) {
            value.replace_range(..row.name.len(), "");
            let takes_next = value.is_empty() && row.argument != Argument::Attached;
            if takes_next && let Some((argument, rest)) = words.next() {
                (value, range.end) = (argument, rest.end);
            }
        }
        let kind = known.map_or(OptionKind::Unknown, |row| row.kind);
        parsed.push(BuildOption { kind, known, value, range });
    }
    parsed
}

/// Whether an option string has an option of this kind.
pub fn has(options: &str, kind: OptionKind) -> bool {
    parse(options).iter().any(|option| option.kind == kind)
}

/// Whether a compiler's warning stops the build.
pub fn warnings_are_errors(options: &str) -> bool {
    has(options, OptionKind::WarningsAreErrors) && !has(options, OptionKind::NoWarnings)
}

/// The option that an unknown word was probably meant to be.
pub fn nearest(word: &str) -> Option<String> {
    let (name, argument) = word.split_at(word.find('=').map_or(word.len(), |at| at + 1));
    let dashed = format!("-{}", word.trim_start_matches(['-', '\u{2013}', '\u{2014}']));
    // `default` is no `-D`, so a lost dash counts only before a whole name or a definition.
    let is_whole = |row: &KnownOption| {
        row.name == dashed || row.name.len() > 2 || (row.name == "-D" && word.contains('='))
    };
    if KnownOption::find(&dashed).is_some_and(is_whole) {
        return Some(dashed);
    }
    let long_names = TABLE.iter().map(|row| row.name).filter(|name| name.len() > 5);
    words::closest(name, long_names).map(|meant| format!("{meant}{argument}"))
}

/// Whether no driver takes an unknown option: it is a slip in a standard one, or no option at all.
/// `before` is the option in front of it, whose argument it may be.
pub fn is_refused_by_all(option: &BuildOption, before: Option<&BuildOption>) -> bool {
    let word = option.value.as_str();
    if !word.starts_with(['-', '@']) {
        // Some drivers read quotes and backslashes as a shell does, and then it is no word of its own.
        return before.is_none_or(|before| {
            before.known.is_some() && !before.value.contains('\'') && !before.value.ends_with('\\')
        });
    }
    let is_standard = |meant: &String| {
        KnownOption::find(meant).is_some_and(|row| matches!(row.origin, Origin::Standard(_)))
    };
    !VENDOR_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
        && nearest(word)
            .filter(is_standard)
            .is_some_and(|meant| meant.starts_with("-cl-") && words::distance(word, &meant) <= 2)
}

/// Splits at blanks outside double quotes.
fn split(options: &str) -> Vec<(String, Range<usize>)> {
    let mut words = Vec::new();
    let mut chars = options.char_indices().peekable();
    while let Some(&(start, first)) = chars.peek() {
        if first.is_whitespace() {
            chars.next();
            continue;
        }
        let (mut word, mut quoted) = (String::new(), false);
        while let Some((_, c)) = chars.next_if(|(_, c)| quoted || !c.is_whitespace()) {
            match c {
                '\\' if chars.next_if(|(_, c)| *c == '"').is_some() => word.push('"'),
                '"' => quoted = !quoted,
                c => word.push(c),
            }
        }
        words.push((word, start..chars.peek().map_or(options.len(), |(end, _)| *end)));
    }
    words
}

/// Whether a value of `-cl-std` selects C++ for OpenCL, which drivers may build but clcheck does not read.
pub fn is_cxx(std: &str) -> bool {
    std.to_ascii_uppercase().starts_with("CLC++")
}

/// Checks a value of `std` or `-cl-std`.
pub fn check_std(std: &str) -> Result<(), String> {
    if Version::from_std(std).is_some() || is_cxx(std) {
        return Ok(());
    }
    let valid = ["CL1.1", "CL1.2", "CL2.0", "CL3.0", "CL3.1"];
    let advice = match Version::find(std).map(|version| format!("CL{version}")) {
        Some(meant) if valid.contains(&meant.as_str()) => format!("did you mean `{meant}`?"),
        _ => format!("expected {}", words::list(valid.map(|std| format!("`{std}`")), "or")),
    };
    Err(format!("`{std}` is not a version of OpenCL C; {advice}"))
}

/// The options of a declaration, with its field `std` in front as `-cl-std` unless they have one.
///
/// # Errors
/// If `std` is no version, or the options name another.
pub fn with_std(std: &str, place: Place, options: &SourceText) -> Result<SourceText, String> {
    check_std(std)?;
    if std != std.to_uppercase() {
        return Err(format!("drivers want capitals; did you mean `{}`?", std.to_uppercase()));
    }
    let mut joined = SourceText::default();
    match parse(options.as_str()).into_iter().find(|option| option.kind == OptionKind::Std) {
        Some(given) if given.value.eq_ignore_ascii_case(std) => {}
        Some(given) => {
            return Err(format!("`{std}` conflicts with `-cl-std={}` in `options`", given.value));
        }
        None => {
            joined.push_for(&format!("-cl-std={std}"), place);
            joined.push_glue(" ");
        }
    }
    joined.append(options);
    Ok(joined)
}

/// The first option that is malformed, with its bytes.
pub fn find_mistake(options: &str) -> Option<(String, Range<usize>)> {
    if let Some(at) = options.find('\0') {
        return Some(("build options cannot contain a NUL byte".into(), at..at + 1));
    }
    parse(options).into_iter().find_map(|BuildOption { kind, known, value, range }| {
        let message = match kind {
            OptionKind::Std => check_std(&value).err(),
            _ if value.is_empty()
                && known.is_some_and(|row| row.argument != Argument::Attached) =>
            {
                Some(format!("`{}` needs an argument", &options[range.clone()]))
            }
            _ => None,
        };
        Some((message?, range))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_may_be_joined_separate_or_quoted() {
        let text = r#"-DA=1 -D B  -I "inc dir" -cl-std=CL3.0 -DS=\"x\" -w"#;
        let values: Vec<_> = parse(text).into_iter().map(|option| option.value).collect();
        assert_eq!(values, ["A=1", "B", "inc dir", "CL3.0", "S=\"x\"", "-w"]);
        assert_eq!(&text[parse(text)[2].range.clone()], r#"-I "inc dir""#);
    }

    #[test]
    fn mistakes_are_named() {
        assert_eq!(find_mistake("-cl-std=CL1.2 -cl-std=CL2.0 -w"), None);
        assert!(find_mistake("-cl-std=2.0").unwrap().0.contains("did you mean `CL2.0`"));
        assert_eq!(find_mistake("-w -D").unwrap().1, 3..5);
    }
}
