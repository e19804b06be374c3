//! What `init` adds to `build.rs`.

use std::ops::Range;

use proc_macro2::TokenStream;
use syn::spanned::Spanned;
use syn::{Expr, Item, ItemFn, ReturnType, Stmt, Type};

use super::exits::{self, arguments_of, find_word, is_named};
use super::{indent_before, line_end, line_start};

/// How a package's build script reaches the helper.
pub struct Helper {
    /// The crate's name in Rust.
    pub name: String,
    /// The `cfg` under which the crate is there, if it is not always, or why none will do.
    pub condition: Result<Option<String>, String>,
    /// Whether the script has other dependencies, which may name files for cargo to watch.
    pub has_company: bool,
    /// The script's path from the package's folder.
    pub script: String,
}

/// The script with the helper's call at the end of `main`, after whatever it generates.
pub fn extend(text: &str, helper: &Helper) -> Result<String, String> {
    let file = syn::parse_file(text).map_err(|error| {
        format!("line {} is not valid Rust: {error}", error.span().start().line)
    })?;
    // Spans count from the end of a `#!` line.
    let (shebang, code) = text.split_at(file.shebang.as_ref().map_or(0, String::len));
    let tokens: TokenStream = code.parse().map_err(|_| "it is not valid Rust")?;
    if [&helper.name, "record"].iter().all(|word| find_word(tokens.clone(), word).is_some()) {
        return Ok(text.to_owned());
    }
    let mains: Vec<&ItemFn> = file
        .items
        .iter()
        .filter_map(|item| match item {
            Item::Fn(function) if function.sig.ident == "main" => Some(function),
            _ => None,
        })
        .collect();

    // Without a `rerun-if` line cargo watches every file, which the helper's lines would stop.
    let does_nothing =
        file.items.is_empty() || matches!(mains[..], [main] if main.block.stmts.is_empty());
    let call = if text.contains("rerun-if") || helper.has_company || does_nothing {
        format!("{}::record();", helper.name)
    } else {
        format!("{}::Recorder::new().emit_rerun(false).record();", helper.name)
    };
    let by_hand = |reason: &str| {
        format!(
            "{reason}; add `{call}` by hand as the last step of every path that succeeds, and run `init` again"
        )
    };
    let condition = helper.condition.clone().map_err(|reason| by_hand(&reason))?;
    let call = match condition {
        // Without the helper, a script that names no file would run again after every edit.
        Some(condition) if does_nothing => {
            let watch = format!("cargo:rerun-if-changed={}", helper.script)
                .replace('{', "{{")
                .replace('}', "}}");
            format!("println!({watch:?});\n#[cfg({condition})]\n{call}")
        }
        Some(condition) => format!("#[cfg({condition})]\n{call}"),
        None => call.clone(),
    };
    match mains[..] {
        [] if file.items.is_empty() => {
            let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
            let main = format!("{gap}fn main() {{\n    {}\n}}\n", call.replace('\n', "\n    "));
            Ok(text.to_owned() + &main.replace('\n', line_end(text)))
        }
        [main] => match call_last(code, &file, main, &call) {
            Ok(code) => Ok(format!("{shebang}{code}")),
            Err(reason) => Err(by_hand(&reason)),
        },
        _ => Err(by_hand("it has no single `fn main`")),
    }
}

fn call_last(code: &str, file: &syn::File, main: &ItemFn, call: &str) -> Result<String, String> {
    let statements = &main.block.stmts[..];
    let range = |statement: &Stmt| statement.span().byte_range();
    let last = statements.last();
    let has_attribute = last.is_some_and(|last| code[range(last)].starts_with('#'));
    let only_succeeds = last.is_some_and(is_plain_success) && !has_attribute;
    let work = &statements[..statements.len() - usize::from(only_succeeds)];
    if let Some((word, span)) = exits::first(file, work) {
        return Err(format!("the `{word}` in line {} can end it early", span.start().line));
    }

    let indent = statements.first().and_then(|first| indent_before(code, range(first).start));
    let indent = indent.unwrap_or("    ");
    let close = main.block.brace_token.span.close();
    let mut code = code.to_owned();
    match last {
        Some(last) if only_succeeds => insert(&mut code, range(last).start, indent, call),
        Some(last) if returns_value(main) => {
            if has_attribute || !is_unended(last) {
                return Err("its `main` does not end in one plain value".into());
            }
            let Range { start, end } = range(last);
            let gap = match indent_before(&code, start) {
                Some(indent) => format!("{}{indent}", line_end(&code)),
                None => " ".into(),
            };
            let call = call.replace('\n', &gap);
            code.insert_str(end, &format!(";{gap}{call}{gap}outcome"));
            code.insert_str(start, "let outcome = ");
        }
        _ => {
            insert(&mut code, close.byte_range().start, indent, call);
            if let Some(last) = last.filter(|last| is_unended(last) && !is_block(last)) {
                code.insert(range(last).end, ';');
            }
        }
    }
    Ok(code)
}

/// Puts a statement before an offset, on a line of its own if the offset starts one.
fn insert(code: &mut String, at: usize, indent: &str, statement: &str) {
    if indent_before(code, at).is_some() {
        let end = line_end(code);
        let lines: String = statement.lines().map(|line| format!("{indent}{line}{end}")).collect();
        code.insert_str(line_start(code, at), &lines);
    } else {
        let gap = if code[..at].ends_with(' ') { "" } else { " " };
        code.insert_str(at, &format!("{gap}{} ", statement.replace('\n', " ")));
    }
}

fn returns_value(main: &ItemFn) -> bool {
    match &main.sig.output {
        ReturnType::Default => false,
        ReturnType::Type(_, output) => {
            !matches!(&**output, Type::Tuple(unit) if unit.elems.is_empty())
        }
    }
}

/// Whether a statement only returns success from `main`, as `Ok(())` does.
fn is_plain_success(statement: &Stmt) -> bool {
    let is_success = |value: &Expr| {
        let arguments = arguments_of(value, "Ok");
        matches!(arguments.as_deref(), Some([Expr::Tuple(unit)]) if unit.elems.is_empty())
            || is_named(value, "SUCCESS")
    };
    match statement {
        Stmt::Expr(Expr::Return(last), _) => last.expr.as_deref().is_none_or(is_success),
        Stmt::Expr(value, None) => is_success(value),
        _ => false,
    }
}

fn is_unended(statement: &Stmt) -> bool {
    match statement {
        Stmt::Expr(_, semicolon) => semicolon.is_none(),
        Stmt::Macro(call) => call.semi_token.is_none(),
        _ => false,
    }
}

/// Whether a statement is whole without a semicolon.
fn is_block(statement: &Stmt) -> bool {
    matches!(
        statement,
        Stmt::Expr(
            Expr::Block(_) | Expr::If(_) | Expr::Match(_) | Expr::ForLoop(_) | Expr::While(_),
            _
        )
    )
}

#[cfg(test)]
mod tests {
    fn extend(text: &str, has_company: bool) -> Result<String, String> {
        let condition = Ok(None);
        super::extend(
            text,
            &super::Helper {
                name: "clcheck_build".into(),
                condition,
                has_company,
                script: "build.rs".into(),
            },
        )
    }

    #[test]
    fn the_call_follows_all_the_work() {
        let cases = [
            (
                "fn main() -> R { a()?; make() }",
                "fn main() -> R { a()?; let outcome = make(); CALL outcome }",
            ),
            (
                "fn main() -> R { Ok(make()?) }",
                "fn main() -> R { let outcome = Ok(make()?); CALL outcome }",
            ),
            (
                "fn main() -> R { a(); return Ok(()); }",
                "fn main() -> R { a(); CALL return Ok(()); }",
            ),
            (
                "fn main() -> R { if a { return Err(e); } Ok(()) }",
                "fn main() -> R { if a { return Err(e); } CALL Ok(()) }",
            ),
            ("fn main() { if a { exit(1) } }", "fn main() { if a { exit(1) } CALL }"),
            (
                "fn main() { if var(\"DOCS_RS\").is_ok() { return; } a(); }",
                "fn main() { if var(\"DOCS_RS\").is_ok() { return; } a(); CALL }",
            ),
            ("fn main() { #[cfg(a)] b() }", "fn main() { #[cfg(a)] b(); CALL }"),
            ("fn main() { a(|| { return; }) }", "fn main() { a(|| { return; }); CALL }"),
            (
                "#!/bin/é\nfn main() -> () { a!(\"é\") }",
                "#!/bin/é\nfn main() -> () { a!(\"é\"); CALL }",
            ),
            ("// Nothing yet", "// Nothing yet\nfn main() {\n    CALL\n}\n"),
        ];
        for (before, after) in cases {
            assert_eq!(
                extend(before, true).unwrap(),
                after.replace("CALL", "clcheck_build::record();")
            );
        }
    }

    #[test]
    fn a_script_that_can_succeed_early_is_left_to_its_author() {
        for (script, reason) in [
            ("fn main() {\n if a { return; }\n b(); }", "`return` in line 2"),
            ("fn main() -> R { let Some(a) = b else { return Ok(()) }; Ok(()) }", "`return`"),
            ("fn main() { if var(\"DOCS_RS\").is_err() { return; } a(); }", "`return`"),
            ("fn main() { if var(\"DOCS_RS\").is_ok() {} else { return; } a(); }", "`return`"),
            ("fn main() { a(); std::process::exit(0) }", "`exit`"),
            ("fn main() { a(); } fn a() { exit(status) }", "`exit`"),
            ("use std::process::exit as quit; fn main() { quit(0) }", "`exit`"),
            ("macro_rules! stop { () => { return } } fn main() { stop!(); }", "`return`"),
            ("fn main() -> R { #[cfg(a)] { b() } #[cfg(not(a))] Ok(()) }", "one plain value"),
        ] {
            let message = extend(script, true).unwrap_err();
            assert!(
                message.contains(reason)
                    && message.contains("add `clcheck_build::record();` by hand"),
                "{message}"
            );
        }
    }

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
