//! The strings of a Rust file, as far as its tokens tell their values.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clcheck_macro_input::tokens::{flatten, group, is_punct, is_word, split_commas, word};
use clcheck_text::limits::{NESTING, SOURCE_BYTES};
use clcheck_text::{Place, SourceFile, SourceText, files};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use crate::format::{self, Segment};
use crate::literals;
use crate::skim::{self, HOLE};

/// Methods that look for their argument in other text.
const SEARCHES: [&str; 7] =
    ["contains", "starts_with", "ends_with", "find", "rfind", "strip_prefix", "split"];

/// A literal, or what `concat!`, `stringify!` or `include_str!` makes.
#[derive(Clone)]
pub struct RustString {
    /// The string's first token.
    pub place: Place,
    /// The value, with [`HOLE`] for each placeholder.
    pub text: SourceText,
    /// The placeholders as written: `{name}` or `$name`.
    pub holes: Vec<String>,
    /// The files that `include_str!` or `include_bytes!` adds to the string.
    pub files: Vec<PathBuf>,
    /// Whether the string is exactly one included file.
    pub is_file: bool,
    /// The kernels that the string seems to define.
    pub kernels: Vec<String>,
    /// The code around the string.
    pub context: StringContext,
}

/// The code around a string.
#[derive(Clone, Default)]
pub struct StringContext {
    /// The `const`, `static` or `let`.
    pub binding: Option<String>,
    /// The function.
    pub function: Option<String>,
    /// The function, method or macro that takes the string as an argument.
    pub callee: Option<String>,
    /// Whether the string is in test code.
    pub is_test: bool,
    /// Whether the string is inside `cl_kernel!`.
    pub is_declared: bool,
}

impl RustString {
    /// The names by which a manifest can list the string, best first.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let StringContext { binding, function, .. } = &self.context;
        let is_constant = binding.as_ref().is_some_and(|name| *name == name.to_uppercase());
        let own = if is_constant { [binding, function] } else { [function, binding] };
        own.into_iter().flatten().chain(&self.kernels).map(String::as_str)
    }
}

/// The strings of a file, apart from those in comments and attributes.
pub struct RustFile {
    /// In the order of the file.
    pub strings: Vec<RustString>,
    /// The files that `include_str!` names and that could not be read, each with the cause.
    pub unread: Vec<(PathBuf, String)>,
    /// The indices of the strings with each name.
    by_name: HashMap<String, Vec<usize>>,
}

impl RustFile {
    /// Reads a file of the package in a folder.
    ///
    /// # Errors
    /// If it is not Rust, or nests too deeply.
    pub fn of(file: &Arc<SourceFile>, package: &Path) -> Result<Self, String> {
        let tokens: TokenStream = file.text().parse().map_err(|_| "it is not valid Rust")?;
        let mut reader = StringReader {
            file,
            package,
            strings: Vec::new(),
            unread: Vec::new(),
            room: 2 * SOURCE_BYTES,
        };
        reader.walk(&flatten(tokens), &StringContext::default(), 0)?;
        let StringReader { strings, unread, .. } = reader;
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, string) in strings.iter().enumerate() {
            for name in string.names() {
                let known = by_name.entry(name.to_owned()).or_default();
                let has_kernels = |index: &usize| !strings[*index].kernels.is_empty();
                match (known.last().map(has_kernels), has_kernels(&index)) {
                    (Some(true), false) => {}
                    (Some(false), true) => *known = vec![index],
                    _ if known.last() == Some(&index) => {}
                    _ => known.push(index),
                }
            }
        }
        Ok(Self { strings, unread, by_name })
    }

    /// The strings with a name. If some of them hold kernels, the others do not count.
    pub fn named(&self, name: &str) -> Vec<&RustString> {
        self.by_name.get(name).into_iter().flatten().map(|index| &self.strings[*index]).collect()
    }

    /// A name that only this string has.
    pub fn own_name<'a>(&self, string: &'a RustString) -> Option<&'a str> {
        string.names().find(|name| match self.by_name[*name][..] {
            [only] => std::ptr::eq(&self.strings[only], string),
            _ => false,
        })
    }
}

/// A string's value during evaluation.
#[derive(Default)]
struct StringValue {
    text: SourceText,
    holes: Vec<String>,
    files: Vec<PathBuf>,
}

impl StringValue {
    fn push_hole(&mut self, spelling: &str, place: Place) {
        self.holes.push(spelling.to_owned());
        self.text.push_for(HOLE, place);
    }
}

struct StringReader<'a> {
    file: &'a Arc<SourceFile>,
    package: &'a Path,
    strings: Vec<RustString>,
    unread: Vec<(PathBuf, String)>,
    /// How many more bytes `include_str!` may bring in.
    room: usize,
}

/// The name and the arguments of the macro that some tokens start with.
fn macro_call(tokens: &[TokenTree]) -> Option<(String, &Group)> {
    match tokens {
        [name, bang, TokenTree::Group(arguments), ..] if is_punct(bang, '!') => {
            Some((word(name)?, arguments))
        }
        _ => None,
    }
}

/// The inside of the attribute that some tokens start with, and how many tokens it takes.
fn attribute(tokens: &[TokenTree]) -> Option<(&Group, usize)> {
    let at = 1 + usize::from(is_punct(tokens.get(1)?, '!'));
    let inside = group(tokens.get(at)?, Delimiter::Bracket)?;
    is_punct(&tokens[0], '#').then_some((inside, at + 1))
}

fn is_for_tests(attribute: &Group) -> bool {
    let text = attribute.stream().to_string().replace(' ', "");
    ["test", "bench", "cfg(test)"].contains(&text.as_str())
        || text.ends_with("::test")
        || text.starts_with("cfg(all(test,")
}

impl StringReader<'_> {
    fn place(&self, token: &TokenTree) -> Place {
        Place::new(self.file, token.span().byte_range())
    }

    fn walk(
        &mut self,
        tokens: &[TokenTree],
        outer: &StringContext,
        depth: usize,
    ) -> Result<(), String> {
        if depth > NESTING {
            return Err("its code nests deeper than the limit".into());
        }
        let (mut context, mut at) = (outer.clone(), 0);
        while let rest @ [token, ..] = &tokens[at..] {
            if let Some((inside, length)) = attribute(rest) {
                context.is_test |= is_for_tests(inside);
                at += length;
                continue;
            }
            let mut value = StringValue::default();
            if let Some(length) = self.evaluate(rest, &mut value, depth) {
                let is_file =
                    macro_call(rest).is_some_and(|(name, _)| name.starts_with("include_"));
                self.add(value, self.place(token), is_file, &context);
                at += length;
                continue;
            }
            let before = &tokens[..at];
            match token {
                TokenTree::Group(inside) => {
                    let mut inner = context.clone();
                    match before {
                        [.., name, bang] if is_punct(bang, '!') => {
                            inner.is_declared |= is_word(name, "cl_kernel");
                            inner.callee = word(name).map(|name| name + "!");
                        }
                        _ => inner.callee = before.last().and_then(word),
                    }
                    self.walk(&flatten(inside.stream()), &inner, depth + 1)?;
                    if inside.delimiter() == Delimiter::Brace && context.binding == outer.binding {
                        context = outer.clone();
                    }
                }
                _ if is_punct(token, ';') => context = outer.clone(),
                _ => follow_names(before, rest, &mut context),
            }
            at += 1;
        }
        Ok(())
    }

    fn add(
        &mut self,
        mut value: StringValue,
        place: Place,
        mut is_file: bool,
        context: &StringContext,
    ) {
        let callee = context.callee.as_deref().unwrap_or_default();
        if callee.ends_with('!')
            && let Some(template) = as_template(&value, callee)
        {
            (value, is_file) = (template, false);
        }
        let kernels = if SEARCHES.contains(&callee) {
            Vec::new()
        } else {
            skim::kernels(&value.text.to_text())
        };
        let StringValue { text, holes, files } = value;
        self.strings.push(RustString {
            place,
            text,
            holes,
            files,
            is_file,
            kernels,
            context: context.clone(),
        });
    }

    /// Appends the string that some tokens start with, and returns how many it takes.
    fn evaluate(
        &mut self,
        tokens: &[TokenTree],
        value: &mut StringValue,
        depth: usize,
    ) -> Option<usize> {
        if let TokenTree::Literal(_) = &tokens[0] {
            value.text.append(&literals::value(&self.place(&tokens[0]))?);
            return Some(1);
        }
        let (name, arguments) = macro_call(tokens).filter(|_| depth <= NESTING)?;
        match name.as_str() {
            "concat" => {
                for argument in split_commas(&flatten(arguments.stream())) {
                    self.concatenate(argument, value, depth + 1);
                }
            }
            "stringify" => self.stringify(arguments, value),
            "include_str" | "include_bytes" => {
                let path = self.included_path(arguments, depth + 1)?;
                if let Err(cause) = self.include(&path, value) {
                    // Bytes are often no text at all.
                    self.unread.extend((name == "include_str").then_some((path, cause)));
                    return None;
                }
            }
            "env" if arguments.stream().to_string() == "\"CARGO_MANIFEST_DIR\"" => {
                value.text.push_for(&self.package.to_string_lossy(), self.place(&tokens[0]));
            }
            _ => return None,
        }
        Some(3)
    }

    fn concatenate(&mut self, argument: &[TokenTree], value: &mut StringValue, depth: usize) {
        // This passes over a path, as in `std::include_str!`.
        let start =
            argument.iter().rposition(|token| is_punct(token, ':')).map_or(0, |colon| colon + 1);
        if start < argument.len() && self.evaluate(&argument[start..], value, depth).is_some() {
            return;
        }
        let (first, last) = (self.place(&argument[0]), self.place(&argument[argument.len() - 1]));
        let place = Place::new(self.file, first.range().start..last.range().end);
        if let [TokenTree::Literal(_)] = argument
            && let Some(text) = clcheck_macro_input::concatenated_literal(&place)
        {
            value.text.append(&text);
        } else {
            value.push_hole(place.text(), place.clone());
        }
    }

    fn stringify(&self, arguments: &Group, value: &mut StringValue) {
        let (mut at, end) =
            (arguments.span_open().byte_range().end, arguments.span_close().byte_range().start);
        let text = self.file.text();
        while let Some(dollar) = text[at..end].find('$').map(|offset| at + offset) {
            value.text.push(Place::new(self.file, at..dollar));
            at = end
                - text[dollar + 1..end]
                    .trim_start_matches(|c: char| c.is_alphanumeric() || c == '_')
                    .len();
            value.push_hole(&text[dollar..at], Place::new(self.file, dollar..at));
        }
        value.text.push(Place::new(self.file, at..end));
    }

    fn included_path(&mut self, arguments: &Group, depth: usize) -> Option<PathBuf> {
        let (tokens, mut name) = (flatten(arguments.stream()), StringValue::default());
        self.concatenate(split_commas(&tokens).next()?, &mut name, depth);
        Some(files::tidy(&Path::new(self.file.path()).parent()?.join(name.text.as_str())))
    }

    fn include(&mut self, path: &Path, value: &mut StringValue) -> Result<(), String> {
        let metadata = path.metadata().ok().filter(|metadata| metadata.is_file());
        let size = metadata.ok_or("it is missing, or only a build knows where it is")?.len();
        self.room = usize::try_from(size)
            .ok()
            .filter(|size| *size <= SOURCE_BYTES)
            .and_then(|size| self.room.checked_sub(size))
            .ok_or("it is past the limit on included text")?;
        let file = files::read_utf8(path).map_err(|error| error.to_string())?;
        value.text.append(&SourceText::of_file(&file));
        value.files.push(path.to_owned());
        Ok(())
    }
}

/// Notes the name of the function or binding that `rest` starts to declare.
fn follow_names(before: &[TokenTree], rest: &[TokenTree], context: &mut StringContext) {
    let TokenTree::Ident(keyword) = &rest[0] else { return };
    let mut names = rest[1..].iter().map_while(word).filter(|name| name != "mut" && name != "ref");
    // `&'static str` and `*const u8` bind nothing.
    let is_type =
        before.last().is_some_and(|mark| ['\'', '*', '<'].iter().any(|c| is_punct(mark, *c)));
    if keyword == "fn" {
        if let Some(name) = names.next() {
            (context.function, context.binding) = (Some(name), None);
        }
    } else if !is_type && (keyword == "const" || keyword == "static" || keyword == "let") {
        context.binding = names.next();
    }
}

/// Turns placeholders into holes, if a macro's argument seems to be a format string.
fn as_template(value: &StringValue, callee: &str) -> Option<StringValue> {
    let text = value.text.to_text();
    let mut template = StringValue {
        files: value.files.clone(),
        holes: value.holes.clone(),
        ..StringValue::default()
    };
    let segments = format::parse(&text, 0..text.len()).filter(|segments| segments.len() > 1)?;
    // In other macros, only a doubled brace or a named hole shows that the braces are not C's.
    let mut is_certain = callee.contains("format") || callee.starts_with("write");
    for segment in segments {
        match segment {
            Segment::Text(range) => {
                is_certain |= text[range.clone()].ends_with(['{', '}']);
                template.text.append_range(&value.text, range);
            }
            Segment::Hole(range) => {
                let hole = &text[range.clone()];
                let name = hole[1..].split([':', '}']).next()?;
                // `format!` allows `{ }`, but that is more likely an empty body in another argument.
                if name.ends_with(char::is_whitespace) {
                    return None;
                }
                is_certain |= !name.is_empty();
                template.push_hole(hole, value.text.place(range)?);
            }
        }
    }
    is_certain.then_some(template)
}
