//! A quick look at text that may be OpenCL C, or only part of it.

/// The word that replaces each placeholder of a template.
pub const HOLE: &str = "CLCHECK_HOLE";

/// How many tokens may lie between `kernel` and the bracket of its parameters.
const LONGEST_HEAD: usize = 80;

/// Whether a token is an identifier or a keyword.
pub fn is_name(token: &str) -> bool {
    token.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

/// The words, numbers, literals, single marks and line ends of a text, without its comments.
pub fn tokens(text: &str) -> Vec<&str> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let (mut found, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let (length, is_token) = match rest.as_bytes() {
            [b'/', b'/', ..] => (rest.find('\n').unwrap_or(rest.len()), false),
            [b'/', b'*', ..] => (rest[2..].find("*/").map_or(rest.len(), |end| end + 4), false),
            [b'\\', b'\n', ..] => (2, false),
            [b'\\', b'\r', b'\n', ..] => (3, false),
            [b'"' | b'\'', ..] => (literal_length(rest.as_bytes()), true),
            bytes if is_word(&bytes[0]) => {
                (bytes.iter().take_while(|byte| is_word(byte)).count(), true)
            }
            _ => (first.len_utf8(), first == '\n' || !first.is_whitespace()),
        };
        if is_token {
            found.push(&rest[..length]);
        }
        rest = &rest[length..];
    }
    found
}

/// A literal ends at its closing quote, or else with its line.
fn literal_length(bytes: &[u8]) -> usize {
    let mut at = 1;
    while at < bytes.len() && bytes[at] != b'\n' {
        if bytes[at] == bytes[0] {
            return at + 1;
        }
        at += match bytes[at..] {
            [b'\\', b'\r', b'\n', ..] => 3,
            [b'\\', ..] => 2,
            _ => 1,
        };
    }
    at.min(bytes.len())
}

/// The names of the kernels that a text seems to define, in any branch.
pub fn kernels(text: &str) -> Vec<String> {
    if !text.contains("kernel") && !text.contains("KERNEL") {
        return Vec::new();
    }
    let tokens = tokens(text);
    // Metal also writes `kernel void`.
    if tokens.windows(2).any(|pair| pair == ["[", "["] || pair == ["using", "namespace"]) {
        return Vec::new();
    }
    let (mut names, mut is_directive) = (Vec::new(), false);
    for (index, token) in tokens.iter().enumerate() {
        let before = index.checked_sub(1).map_or("\n", |before| tokens[before]);
        if before == "\n" {
            is_directive = *token == "#";
        }
        if is_qualifier(token) && (is_directive || may_precede_kernel(before)) {
            names.extend(kernel_name(&tokens[index + 1..], before == "void").map(str::to_owned));
        }
    }
    names
}

/// `kernel`, or a macro that may stand for it.
fn is_qualifier(token: &str) -> bool {
    matches!(token.trim_start_matches(HOLE), "kernel" | "__kernel")
        || (token.contains("KERNEL") && !token.contains(|c: char| c.is_ascii_lowercase()))
}

/// Whether a kernel's definition can follow a token. This rules out prose that quotes code.
fn may_precede_kernel(token: &str) -> bool {
    ["\n", ";", "}", ")", "void", "inline", "static", "extern"].contains(&token)
        || token.contains(HOLE)
}

fn kernel_name<'a>(after: &[&'a str], mut has_result: bool) -> Option<&'a str> {
    let mut head =
        after.iter().copied().take(LONGEST_HEAD).filter(|token| *token != "\n").peekable();
    while let Some(token) = head.next() {
        let next = head.peek().copied();
        let is_attribute = token.starts_with("__attribute")
            || (!has_result && !token.contains(|c: char| c.is_ascii_lowercase()));
        if !is_name(token) {
            return None;
        } else if is_attribute && next == Some("(") {
            let mut depth = 0;
            head.find(|token| {
                depth += i32::from(*token == "(") - i32::from(*token == ")");
                depth == 0
            })?;
        } else if token == "void" {
            has_result = true;
        } else if has_result && (matches!(next, Some("(" | "#" | "$")) || token.contains(HOLE)) {
            return Some(token);
        } else if token != "inline" && token.contains(|c: char| c.is_ascii_lowercase()) {
            return None;
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kernels_are_told_from_what_only_speaks_of_them() {
        for code in [
            "__kernel void k(global int *v) {}",
            "int f(); kernel\nvoid\nk\n() {}",
            "void kernel k() {}",
            "kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k() {}",
            "__attribute__((vec_type_hint(int))) kernel void __attribute__((x)) k() {}",
            "KERNEL void k() {}",
            "#define MAKE(T) kernel void k##T() {}",
            "CLCHECK_HOLE__kernel void k(",
        ] {
            assert_eq!(kernels(code), ["k"], "{code}");
        }
        for other in [
            "// kernel void k() {}",
            "/* é\nkernel void k() {} */",
            "const char *s = \"; kernel void k() {}\";",
            "expected `kernel void k()`",
            "write it as kernel void k(int a)",
            "kernel launch failed (void)",
            "kernel void k(device float *v [[buffer(0)]]) {}",
            "__global__ void k() {}",
            "'kernel \\",
        ] {
            assert!(kernels(other).is_empty(), "{other}");
        }
    }
}
