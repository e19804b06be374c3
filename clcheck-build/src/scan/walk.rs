//! Walks a package's modules as the compiler would, collecting macro calls.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clcheck_macro_input::tokens::{flatten, group, is_punct, is_word, split_commas, string, word};
use clcheck_program::Skipped;
use clcheck_text::limits::NESTING;
use clcheck_text::{Place, SourceFile, files};
use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use super::cfg::Holds;
use super::{FileHost, Package, extent};

const MACRO: &str = "cl_kernel";

/// A call of some macro, which may turn out to be ours under another name.
pub(super) struct Call {
    name: String,
    pub(super) place: Place,
    pub(super) body: Group,
    /// The name of what it is bound to.
    pub(super) binding: String,
    /// Why it cannot be evaluated, whatever its body.
    pub(super) doubt: Option<String>,
}

impl Call {
    pub(super) fn is_kernel(&self, names: &BTreeSet<String>) -> bool {
        // Another module may use the same short name for a macro of its own.
        let has_source = || {
            self.body
                .stream()
                .into_iter()
                .any(|token| is_word(&token, "source") || is_punct(&token, '$'))
        };
        self.name == MACRO || (names.contains(&self.name) && has_source())
    }
}

/// What holds for the tokens being walked.
#[derive(Clone)]
struct Context {
    file: Arc<SourceFile>,
    /// Where `mod x;` looks for `x.rs`.
    modules: PathBuf,
    /// Where `#[path]` starts from.
    paths: PathBuf,
    holds: Holds,
    binding: String,
    is_in_macro_rules: bool,
    depth: usize,
}

pub(super) struct Walker<'a> {
    package: &'a Package,
    reads_every_file: bool,
    /// The files being walked, outermost first.
    open: Vec<PathBuf>,
    /// Each `a as b` of a `use`.
    renames: Vec<(String, String)>,
    pub(super) calls: Vec<Call>,
    pub(super) skipped: Vec<Skipped>,
    pub(super) files: BTreeSet<PathBuf>,
}

impl<'a> Walker<'a> {
    pub(super) fn walk(package: &'a Package, reads_every_file: bool) -> Self {
        let mut walker = Self {
            package,
            reads_every_file,
            open: Vec::new(),
            renames: Vec::new(),
            calls: Vec::new(),
            skipped: Vec::new(),
            files: BTreeSet::new(),
        };
        let outside = Context {
            file: SourceFile::exact("<package>", ""),
            modules: PathBuf::new(),
            paths: PathBuf::new(),
            holds: Holds::ALWAYS,
            binding: "kernel".into(),
            is_in_macro_rules: false,
            depth: 0,
        };
        for root in &package.roots {
            if root
                .required_features
                .iter()
                .all(|feature| feature.contains('/') || package.configuration.has_feature(feature))
            {
                walker.file(&root.path, None, &outside, None);
            }
        }
        walker
    }

    /// Every name that the macro goes by in the package.
    pub(super) fn names_of_macro(&self) -> BTreeSet<String> {
        let mut names = BTreeSet::from([MACRO.to_owned()]);
        while let Some((_, new)) =
            self.renames.iter().find(|(old, new)| names.contains(old) && !names.contains(new))
        {
            names.insert(new.clone());
        }
        names
    }

    fn skip(&mut self, path: &Path, place: Option<Place>, reason: String) {
        self.skipped.push(Skipped {
            name: files::relative(path, &self.package.folder),
            place,
            reason,
            allow: Vec::new(),
        });
    }

    /// Walks a file. `modules` is where its own modules are, if not beside it.
    fn file(
        &mut self,
        path: &Path,
        modules: Option<PathBuf>,
        outer: &Context,
        named_at: Option<Place>,
    ) {
        let path = files::tidy(path);
        if self.open.contains(&path) || self.open.len() >= NESTING / 8 {
            return self.skip(&path, named_at, "it includes itself".into());
        }
        let file = match files::read_utf8(&path) {
            Ok(file) => file,
            // A module for another platform need not be there.
            Err(_) if !outer.holds.in_normal_build() => return,
            Err(error) => {
                self.files.insert(path.clone());
                return self.skip(&path, named_at, format!("cannot read it: {error}"));
            }
        };
        self.files.insert(path.clone());
        let text = file.text();
        if !self.reads_every_file
            && !["mod", "include!", MACRO, "source"].iter().any(|sign| text.contains(sign))
        {
            return;
        }
        let shebang = text.starts_with("#!") && !text[2..].trim_start().starts_with('[');
        let lexed = if shebang {
            text.replacen("#!", "//", 1).parse()
        } else {
            text.parse::<TokenStream>()
        };
        let tokens = match lexed {
            Ok(tokens) => tokens,
            Err(error) => {
                return self.skip(
                    &path,
                    Some(Place::new(&file, error.span().byte_range())),
                    "it is not valid Rust".into(),
                );
            }
        };
        let beside = path.parent().unwrap_or(Path::new("")).to_owned();
        let context = Context {
            file,
            modules: modules.unwrap_or_else(|| beside.clone()),
            paths: beside,
            ..outer.clone()
        };
        self.open.push(path);
        self.sequence(tokens, context);
        self.open.pop();
    }

    /// Walks items, statements, fields or arguments, each with its attributes.
    fn sequence(&mut self, stream: TokenStream, mut context: Context) {
        let tokens = flatten(stream);
        context.depth += 1;
        if context.depth > NESTING {
            let place =
                tokens.first().map(|first| Place::new(&context.file, first.span().byte_range()));
            return self.skip(
                context.file.path().as_ref(),
                place,
                format!("its brackets nest deeper than the limit of {NESTING}"),
            );
        }
        let (mut rest, mut holds, mut path) = (&tokens[..], Holds::ALWAYS, None);
        while !rest.is_empty() {
            match rest {
                [hash, bang, TokenTree::Group(attribute), tail @ ..]
                    if is_punct(hash, '#') && is_punct(bang, '!') =>
                {
                    context.holds = context.holds.and(self.attribute(
                        &flatten(attribute.stream()),
                        &mut None,
                        0,
                    ));
                    rest = tail;
                }
                [hash, TokenTree::Group(attribute), tail @ ..] if is_punct(hash, '#') => {
                    holds = holds.and(self.attribute(&flatten(attribute.stream()), &mut path, 0));
                    rest = tail;
                }
                _ => {
                    let item;
                    (item, rest) = rest.split_at(extent::length(rest));
                    let (holds, path) = (
                        context.holds.and(std::mem::replace(&mut holds, Holds::ALWAYS)),
                        path.take(),
                    );
                    let has_groups = item.iter().any(|token| matches!(token, TokenTree::Group(_)));
                    let is_named = extent::without_visibility(item)
                        .first()
                        .is_some_and(|first| is_word(first, "mod") || is_word(first, "use"));
                    if holds.is_possible() && (has_groups || is_named) {
                        let binding =
                            extent::binding(item).unwrap_or_else(|| context.binding.clone());
                        self.item(item, path, Context { holds, binding, ..context.clone() });
                    }
                }
            }
        }
    }

    /// When an attribute keeps its item. It sets `path` if it gives one.
    fn attribute(&self, tokens: &[TokenTree], path: &mut Option<String>, depth: usize) -> Holds {
        let configuration = &self.package.configuration;
        match tokens {
            [name] if is_word(name, "test") => return Holds::IN_TESTS,
            [name, _, value] if is_word(name, "path") => *path = path.take().or(string(value)),
            [name, TokenTree::Group(inner)] if is_word(name, "cfg") => {
                let inner = flatten(inner.stream());
                return configuration.evaluate(split_commas(&inner).next().unwrap_or_default(), 0);
            }
            [name, TokenTree::Group(inner)] if is_word(name, "cfg_attr") && depth < NESTING => {
                let inner = flatten(inner.stream());
                let mut parts = split_commas(&inner);
                let applies = configuration.evaluate(parts.next().unwrap_or_default(), 0);
                let path = if applies.in_normal_build() { path } else { &mut None };
                return applies.not().or(parts
                    .map(|part| self.attribute(part, path, depth + 1))
                    .fold(Holds::ALWAYS, Holds::and));
            }
            _ => {}
        }
        Holds::ALWAYS
    }

    fn item(&mut self, tokens: &[TokenTree], path: Option<String>, mut context: Context) {
        match extent::without_visibility(tokens) {
            [keyword, name, end] if is_word(keyword, "mod") && word(name).is_some() => {
                return self.module(name, end, path, context);
            }
            [keyword, rest @ ..] if is_word(keyword, "use") => {
                return self.imports(rest.iter().cloned().collect());
            }
            [keyword, ..] if is_word(keyword, "macro_rules") => context.is_in_macro_rules = true,
            _ => {}
        }
        for (index, token) in tokens.iter().enumerate() {
            let TokenTree::Group(body) = token else { continue };
            match tokens[..index] {
                [.., ref name @ TokenTree::Ident(_), ref bang] if is_punct(bang, '!') => {
                    self.call(name, bang, body, &context)
                }
                _ => self.sequence(body.stream(), context.clone()),
            }
        }
    }

    fn module(
        &mut self,
        name: &TokenTree,
        end: &TokenTree,
        path: Option<String>,
        context: Context,
    ) {
        let named_at = Some(Place::new(&context.file, name.span().byte_range()));
        let folder = context.modules.join(word(name).unwrap_or_default());
        match (group(end, Delimiter::Brace), path.map(|path| context.paths.join(path))) {
            (Some(body), path) => {
                let modules = path.unwrap_or(folder);
                self.sequence(
                    body.stream(),
                    Context { paths: modules.clone(), modules, ..context },
                );
            }
            // Where a macro's module lies depends on where the macro is called.
            (None, _) if context.is_in_macro_rules && !folder.with_extension("rs").is_file() => {}
            (None, Some(path)) => self.file(&path, None, &context, named_at),
            (None, None) if folder.join("mod.rs").is_file() => {
                self.file(&folder.join("mod.rs"), None, &context, named_at)
            }
            (None, None) => {
                self.file(&folder.with_extension("rs"), Some(folder), &context, named_at)
            }
        }
    }

    fn imports(&mut self, stream: TokenStream) {
        let mut pending = vec![stream];
        while let Some(stream) = pending.pop() {
            let tokens = flatten(stream);
            let renames = tokens.windows(3).filter(|three| is_word(&three[1], "as"));
            self.renames.extend(renames.filter_map(|three| word(&three[0]).zip(word(&three[2]))));
            pending.extend(
                tokens.iter().filter_map(|token| group(token, Delimiter::Brace)).map(Group::stream),
            );
        }
    }

    fn call(&mut self, name: &TokenTree, bang: &TokenTree, body: &Group, context: &Context) {
        let place =
            Place::new(&context.file, name.span().byte_range().start..bang.span().byte_range().end);
        let name = word(name).unwrap_or_default();
        match name.as_str() {
            "include" => self.include(body, place.clone(), context),
            "cfg_if" => self.branches(body, context),
            // These hold tokens, not code.
            MACRO | "quote" | "quote_spanned" | "stringify" => {}
            _ => self.sequence(body.stream(), context.clone()),
        }
        if let Some(doubt) = self.package.configuration.admits(context.holds) {
            let unexpanded = context.is_in_macro_rules.then(|| "it is inside `macro_rules!`, which clcheck does not expand; check it in a test with `clcheck::assert_ok`".into());
            self.calls.push(Call {
                name,
                place,
                body: body.clone(),
                binding: context.binding.clone(),
                doubt: unexpanded.or(doubt),
            });
        }
    }

    fn include(&mut self, arguments: &Group, place: Place, context: &Context) {
        let host =
            FileHost { file: &context.file, package: self.package, variables: RefCell::default() };
        let build_script = self.package.folder.join("build.rs");
        match clcheck_macro_input::included_path(arguments.stream(), &host) {
            Ok(path) if path.is_file() => self.file(&path, None, context, Some(place)),
            // Generated code is common, and holds kernels only if the build script writes some.
            _ if !std::fs::read_to_string(build_script)
                .is_ok_and(|script| script.contains(MACRO)) => {}
            Ok(path) => self.skip(
                &path,
                Some(place),
                "it does not exist yet; generate it before calling `record`".into(),
            ),
            Err(error) => self.skip("include!".as_ref(), Some(place), error.message),
        }
    }

    /// The arms of `cfg_if!`.
    fn branches(&mut self, body: &Group, context: &Context) {
        let (mut remaining, mut test) = (context.holds, Holds::ALWAYS);
        for token in flatten(body.stream()) {
            if let Some(attribute) = group(&token, Delimiter::Bracket) {
                test = self.attribute(&flatten(attribute.stream()), &mut None, 0);
            } else if let Some(arm) = group(&token, Delimiter::Brace) {
                self.sequence(
                    arm.stream(),
                    Context { holds: remaining.and(test), ..context.clone() },
                );
                remaining = remaining.and(std::mem::replace(&mut test, Holds::ALWAYS).not());
            }
        }
    }
}
