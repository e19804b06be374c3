//! What `init` adds to `build.rs`.

use clcheck_macro_input::tokens::{flatten, group, is_punct, is_word};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::{indent_before, line_end, line_start};

/// The script with the helper's call at the end of `main`, after whatever it generates.
pub fn extend(text: &str, uses_other_helpers: bool) -> Result<String, String> {
    let tokens = flatten(text.parse().map_err(|_| "it is not valid Rust")?);
    if tokens.is_empty() {
        return Ok(format!("{text}fn main() {{\n    clcheck_build::record();\n}}\n"));
    }
    if mentions_helper(tokens.iter().cloned().collect()) {
        return Ok(text.to_owned());
    }
    let is_main = |pair: &[TokenTree]| is_word(&pair[0], "fn") && is_word(&pair[1], "main");
    let mut mains = tokens
        .windows(2)
        .enumerate()
        .filter(|(_, pair)| is_main(pair))
        .map(|(index, _)| &tokens[index..]);
    let (Some(main), None) = (mains.next(), mains.next()) else {
        return Err("it has no single `fn main`; call `clcheck_build::record()` there yourself, and run `init` again".into());
    };
    let body = main
        .iter()
        .find_map(|token| group(token, Delimiter::Brace))
        .ok_or("its `main` has no body")?;
    let returns_value = main.get(3).is_some_and(|token| is_punct(token, '-'));

    // A script that names no file relies on cargo watching them all, which naming ours would end.
    let relies_on_default =
        !text.contains("rerun-if") && !uses_other_helpers && !body.stream().is_empty();
    let call = if relies_on_default {
        "clcheck_build::Recorder::new().emit_rerun(false).record();"
    } else {
        "clcheck_build::record();"
    };

    let statements = flatten(body.stream());
    let start_of = |token: &TokenTree| token.span().byte_range().start;
    let after_last_semicolon =
        statements.iter().rposition(|token| is_punct(token, ';')).map_or(0, |index| index + 1);
    let (at, unended) = match &statements[..] {
        [.., ok, _]
            if returns_value
                && is_word(ok, "Ok")
                && !statements.iter().rev().nth(2).is_some_and(|token| is_punct(token, ':')) =>
        {
            (start_of(ok), None)
        }
        _ if returns_value && after_last_semicolon < statements.len() => {
            (start_of(&statements[after_last_semicolon]), None)
        }
        [.., last] if !is_punct(last, ';') && group(last, Delimiter::Brace).is_none() => {
            (body.span_close().byte_range().start, Some(last.span().byte_range().end))
        }
        _ => (body.span_close().byte_range().start, None),
    };
    let mut text = text.to_owned();
    match indent_before(&text, at) {
        Some(_) => {
            let indent = statements
                .first()
                .and_then(|first| indent_before(&text, start_of(first)))
                .unwrap_or("    ");
            text.insert_str(line_start(&text, at), &format!("{indent}{call}{}", line_end(&text)));
        }
        None => text.insert_str(
            at,
            &format!("{}{call} ", if text[..at].ends_with(' ') { "" } else { " " }),
        ),
    }
    if let Some(end) = unended {
        text.insert(end, ';');
    }
    Ok(text)
}

fn mentions_helper(stream: TokenStream) -> bool {
    let mut pending = vec![stream];
    while let Some(stream) = pending.pop() {
        for token in stream {
            match token {
                TokenTree::Group(group) => pending.push(group.stream()),
                _ if is_word(&token, "clcheck_build") => return true,
                _ => {}
            }
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::extend;

    #[test]
    fn the_call_goes_last_and_only_once() {
        let cases = [
            ("fn main() {}\n", "fn main() { CALL }\n"),
            (
                "// rerun-if\nfn main() {\n\ta(); // why\n}\n",
                "// rerun-if\nfn main() {\n\ta(); // why\n\tCALL\n}\n",
            ),
            (
                "// rerun-if\r\nfn main() {\r\n  a()\r\n}",
                "// rerun-if\r\nfn main() {\r\n  a();\r\n  CALL\r\n}",
            ),
            (
                "// rerun-if\nfn main() -> R {\n    for _ in a {}\n    Ok(())\n}\n",
                "// rerun-if\nfn main() -> R {\n    for _ in a {}\n    CALL\n    Ok(())\n}\n",
            ),
        ];
        for (before, after) in cases {
            let after = after.replace("CALL", "clcheck_build::record();");
            assert_eq!(extend(before, false).unwrap(), after);
            assert_eq!(extend(&after, false).unwrap(), after);
        }
    }

    #[test]
    fn a_script_that_watches_everything_goes_on_doing_so() {
        assert!(extend("fn main() { a(); }", false).unwrap().contains("emit_rerun(false)"));
        assert!(!extend("fn main() { cc(); }", true).unwrap().contains("emit_rerun"));
    }

    #[test]
    fn a_script_without_main_is_refused() {
        assert!(extend("include!(\"other.rs\");", false).unwrap_err().contains("fn main"));
    }
}
