//! Positions, files and variables as the compiler gives them to a macro.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use clcheck_macro_input::Host;
use clcheck_program::Declaration;
use clcheck_text::{Place, Position, SourceFile, files};
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

pub(crate) struct CompilerHost {
    /// The user's file with all but this declaration blanked out. Lines and columns are kept, and
    /// the record that embeds this file holds none of the user's other code.
    masked_file: Arc<SourceFile>,
    /// The offset in `masked_file` of each token, by line and column.
    offsets: HashMap<(usize, usize), usize>,
    first: Option<TokenTree>,
}

fn path_of(span: Span) -> Option<String> {
    Some(span.local_file()?.to_string_lossy().into_owned())
}

impl CompilerHost {
    pub(crate) fn new(body: TokenStream) -> Self {
        let first = body.clone().into_iter().next();
        let mut writer = TokenWriter { line: 1, ..TokenWriter::default() };
        // One entry for each open group: its tokens, and the bracket that closes it.
        let mut open = vec![(body.into_iter(), None)];
        while let Some((tokens, _)) = open.last_mut() {
            match tokens.next() {
                Some(TokenTree::Group(group)) => {
                    let (left, right) = match group.delimiter() {
                        Delimiter::Parenthesis => ("(", ")"),
                        Delimiter::Brace => ("{", "}"),
                        Delimiter::Bracket => ("[", "]"),
                        Delimiter::None => ("", ""),
                    };
                    writer.write(group.span_open(), left);
                    open.push((group.stream().into_iter(), Some((group.span_close(), right))));
                }
                Some(token) => writer.write(token.span(), &token.to_string()),
                None => open
                    .pop()
                    .and_then(|(_, close)| close)
                    .into_iter()
                    .for_each(|(span, right)| writer.write(span, right)),
            }
        }
        let path = first.as_ref().and_then(|first| path_of(first.span()));
        Self {
            masked_file: match path {
                Some(path) => SourceFile::exact(path, writer.text),
                None => SourceFile::in_memory("macro", writer.text),
            },
            offsets: writer.offsets,
            first,
        }
    }

    pub(crate) fn knows_file(&self) -> bool {
        self.masked_file.is_on_disk()
    }

    /// Adds the place and the name, which lie outside what a macro is given.
    pub(crate) fn complete(&self, mut declaration: Declaration) -> Declaration {
        declaration.place = self.first.as_ref().map(|first| self.place(first));
        if cfg!(feature = "record") && declaration.outer.name.is_empty() {
            declaration.outer.name = declaration
                .place
                .as_ref()
                .and_then(binding_name)
                .unwrap_or_else(|| "kernel".into());
        }
        declaration
    }
}

/// The name of the `const`, `static` or `let` that a place is in.
fn binding_name(place: &Place) -> Option<String> {
    let file = files::read_utf8(place.file().path().as_ref()).ok()?;
    let before = &file.text()[..file.offset(place.start())?];
    let lines = before.lines().rev().take(8).map(|line| line.split("//").next().unwrap_or(line));
    lines.into_iter().find_map(|line| {
        let words: Vec<&str> = line
            .split(|c: char| !c.is_alphanumeric() && c != '_' && c != '\'')
            .filter(|word| !matches!(*word, "" | "mut" | "ref"))
            .collect();
        let binds = |pair: &&[&str]| {
            matches!(pair[0], "const" | "static" | "let" | "fn") && pair[1] != "fn"
        };
        words.windows(2).rfind(binds).map(|pair| pair[1].to_owned())
    })
}

impl Host for CompilerHost {
    fn place(&self, token: &TokenTree) -> Place {
        let (start, path) = (token.span().start(), path_of(token.span()));
        let spelling =
            if matches!(token, TokenTree::Group(_)) { String::new() } else { token.to_string() };
        let offset = self.offsets.get(&(start.line, start.column)).copied();
        let is_in_masked_file = |offset: &usize| {
            self.masked_file.text()[*offset..].starts_with(&spelling)
                && path.as_deref() == Some(self.masked_file.path())
        };
        if let Some(offset) = offset.filter(is_in_masked_file) {
            return Place::new(&self.masked_file, offset..offset + spelling.len());
        }
        // `macro_rules!` brought it from somewhere else.
        let mut writer = TokenWriter { line: 1, ..TokenWriter::default() };
        writer.move_to(Position { line: start.line.max(1), column: start.column });
        let offset = writer.text.len();
        let file = match path {
            Some(path) => SourceFile::exact(path, writer.text + &spelling),
            None => SourceFile::at_home(
                self.masked_file.home(),
                self.masked_file.path(),
                writer.text + &spelling,
            ),
        };
        Place::new(&file, offset..offset + spelling.len())
    }

    fn env(&self, name: &str) -> Result<String, String> {
        std::env::var(name).map_err(|_| match name {
            "OUT_DIR" => {
                "`OUT_DIR` is not set; cargo sets it only for a package with a build script".into()
            }
            _ => format!("the environment variable `{name}` is not set"),
        })
    }

    fn package_folder(&self) -> PathBuf {
        std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default().into()
    }
}

/// Writes tokens at their own lines and columns. Columns count from 0 here.
#[derive(Default)]
struct TokenWriter {
    text: String,
    line: usize,
    column: usize,
    offsets: HashMap<(usize, usize), usize>,
}

impl TokenWriter {
    fn move_to(&mut self, Position { line, column }: Position) {
        if line > self.line {
            self.text.push_str(&"\n".repeat(line - self.line));
            (self.line, self.column) = (line, 0);
        }
        self.text.push_str(&" ".repeat(column - self.column));
        self.column = column;
    }

    fn write(&mut self, span: Span, spelling: &str) {
        let start = span.start();
        if spelling.is_empty() || (start.line, start.column) < (self.line, self.column) {
            return;
        }
        self.move_to(Position { line: start.line, column: start.column });
        self.offsets.insert((start.line, start.column), self.text.len());
        self.text.push_str(spelling);
        match spelling.rsplit_once('\n') {
            Some((_, last)) => {
                (self.line, self.column) =
                    (self.line + spelling.matches('\n').count(), last.chars().count())
            }
            None => self.column += spelling.chars().count(),
        }
    }
}
