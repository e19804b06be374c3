//! Build options, as `clBuildProgram` takes them.

use std::ops::Range;

use clcheck_text::words;

use crate::Version;

/// One build option.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildOption {
    /// What it does.
    pub kind: OptionKind,
    /// Its argument without quotes; for [`OptionKind::Flag`], the whole option.
    pub value: String,
    /// Its bytes in the option string, argument included.
    pub range: Range<usize>,
}

/// The options that change what the compiler reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionKind {
    /// `-D`
    Define,
    /// `-U`
    Undefine,
    /// `-I`
    Include,
    /// `-cl-std=`
    Std,
    /// Any other.
    Flag,
}

/// Splits an option string.
pub fn parse(options: &str) -> Vec<BuildOption> {
    const PREFIXES: [(&str, OptionKind); 4] = [
        ("-D", OptionKind::Define),
        ("-U", OptionKind::Undefine),
        ("-I", OptionKind::Include),
        ("-cl-std=", OptionKind::Std),
    ];
    let mut parsed = Vec::new();
    let mut words = split(options).into_iter();
    while let Some((word, mut range)) = words.next() {
        let (kind, mut value) = PREFIXES
            .iter()
            .find_map(|(prefix, kind)| Some((*kind, word.strip_prefix(prefix)?.to_owned())))
            .unwrap_or((OptionKind::Flag, word));
        let takes_next = value.is_empty() && !matches!(kind, OptionKind::Flag | OptionKind::Std);
        if takes_next && let Some((argument, rest)) = words.next() {
            (value, range.end) = (argument, rest.end);
        }
        parsed.push(BuildOption { kind, value, range });
    }
    parsed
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

/// Checks the field `std` of a declaration, which has these options beside it.
pub fn check_std_field(std: &str, options: &str) -> Result<(), String> {
    check_std(std)?;
    if std != std.to_uppercase() {
        return Err(format!("drivers want capitals; did you mean `{}`?", std.to_uppercase()));
    }
    match parse(options).into_iter().find(|option| option.kind == OptionKind::Std) {
        Some(given) if !given.value.eq_ignore_ascii_case(std) => {
            Err(format!("`{std}` conflicts with `-cl-std={}` in `options`", given.value))
        }
        _ => Ok(()),
    }
}

/// The first mistake in an option string that no driver would accept, with its bytes.
pub fn find_mistake(options: &str) -> Option<(String, Range<usize>)> {
    if let Some(at) = options.find('\0') {
        return Some(("build options cannot contain a NUL byte".into(), at..at + 1));
    }
    let mut std: Option<String> = None;
    parse(options).into_iter().find_map(|BuildOption { kind, value, range }| {
        let message = match kind {
            OptionKind::Flag => None,
            OptionKind::Std => check_std(&value).err().or_else(|| {
                let earlier = std.replace(value.clone())?;
                (!earlier.eq_ignore_ascii_case(&value))
                    .then(|| format!("`-cl-std={value}` conflicts with `{earlier}`"))
            }),
            _ if value.is_empty() => {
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
        assert_eq!(find_mistake("-cl-std=CL1.2 -cl-std=CL1.2 -w"), None);
        assert!(find_mistake("-cl-std=CL1.2 -cl-std=CL2.0").unwrap().0.contains("conflicts"));
        assert!(find_mistake("-cl-std=2.0").unwrap().0.contains("did you mean `CL2.0`"));
        assert_eq!(find_mistake("-w -D").unwrap().1, 3..5);
    }
}
