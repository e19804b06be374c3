//! Replaces `#include`s with their headers, so that a program is one string.
//!
//! It cannot know which branches a device will take, so it embeds in all of them and leaves the
//! choice to the device's preprocessor.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use clcheck_text::directives::{Directive, Outline};
use clcheck_text::limits::{self, INCLUDE_DEPTH, INCLUDES, SOURCE_BYTES};
use clcheck_text::{Place, SourceFile, SourceText, checksum, files};

/// A source with its headers in it.
#[derive(Debug, Default)]
pub struct Embedded {
    /// The text.
    pub source: SourceText,
    /// The headers that were read.
    pub headers: Vec<PathBuf>,
    /// Whether an `#include` is left because a macro gives its name.
    pub has_computed_include: bool,
}

/// Why headers could not be embedded.
#[derive(Debug)]
pub struct EmbedError {
    /// The cause.
    pub message: String,
    /// The `#include`.
    pub place: Option<Place>,
}

/// Embeds each header that is beside the including file (if in quotes) or in `folders`.
///
/// `options` is any text that may define macros before the source starts.
pub fn embed(
    source: SourceText,
    folders: &[PathBuf],
    options: &str,
) -> Result<Embedded, EmbedError> {
    if source.len() > SOURCE_BYTES {
        return Err(EmbedError { message: too_large(), place: None });
    }
    let text = source.to_text();
    if !may_include(&text) {
        return Ok(Embedded { source, ..Embedded::default() });
    }
    let mut embedder = Embedder { folders, options, ..Embedder::default() };
    embedder.copy(&source, &Outline::of(&text), None)?;
    Ok(embedder.done)
}

/// A quick look that spares most sources the scan for directives.
fn may_include(text: &str) -> bool {
    text.match_indices('#').any(|(at, _)| {
        let name = text[at + 1..].trim_start();
        // A comment or a line splice may hide the name.
        name.starts_with(['i', '/', '\\']) && !name.starts_with("if")
    })
}

fn too_large() -> String {
    format!("the program is larger than the limit of {} MiB", SOURCE_BYTES >> 20)
}

/// A header without a guard may include itself this often; conditionals must stop it by then.
const SELF_INCLUSIONS: usize = 4;

struct Header {
    identity: PathBuf,
    text: SourceText,
    file: Arc<SourceFile>,
    once: bool,
    guard: Option<String>,
}

#[derive(Default)]
struct Embedder<'a> {
    folders: &'a [PathBuf],
    options: &'a str,
    done: Embedded,
    loaded: HashMap<PathBuf, Rc<Header>>,
    /// The headers being copied, outermost first.
    open: Vec<Rc<Header>>,
    /// The conditional branches around the current line, numbered in the order that they open.
    branches: Vec<usize>,
    branch_count: usize,
    /// For each guarded header, the innermost branch it was embedded in; `None` is the top level.
    embedded_in: HashMap<PathBuf, Option<usize>>,
    /// The files of the source itself that have `#pragma once`.
    joined: HashSet<String>,
    /// Macros that something other than a header's own guard defines or undefines.
    touched: HashSet<String>,
    includes: usize,
}

impl Embedder<'_> {
    fn copy(
        &mut self,
        text: &SourceText,
        outline: &Outline,
        header: Option<&Header>,
    ) -> Result<(), EmbedError> {
        // A guard that only its own header sets is no real branch: past it, the header is in.
        let own_guard = header.is_some_and(|header| self.has_reliable_guard(header));
        let last = outline.directives.len().saturating_sub(1);
        let mut copied = 0;
        for (index, directive) in outline.directives.iter().enumerate() {
            match directive.name.as_str() {
                _ if own_guard && (index < 2 || index == last) => {}
                "if" | "ifdef" | "ifndef" => self.enter_branch(),
                "elif" | "else" => {
                    self.branches.pop();
                    self.enter_branch();
                }
                "endif" => drop(self.branches.pop()),
                "define" | "undef" => drop(self.touched.insert(directive.subject().to_owned())),
                "pragma" if directive.is_pragma_once() && header.is_some() => {
                    self.done.source.append_range(text, copied..directive.range.start);
                    copied = directive.range.end;
                }
                // A header that `concat!` joined in must not come again through `#include`.
                "pragma" if directive.is_pragma_once() => {
                    if let Some(place) = text.place(directive.range.clone())
                        && self.joined.insert(place.file().path().to_owned())
                    {
                        self.mark_embedded(identity(Path::new(place.file().path())));
                    }
                }
                "include" => {
                    let Some(place) = text.place(directive.range.clone()) else { continue };
                    self.includes += 1;
                    if self.includes > INCLUDES {
                        let message = limits::too_many_includes();
                        return Err(EmbedError { message, place: Some(place) });
                    }
                    let Some(included) = self.resolve(directive, &place)? else {
                        self.done.has_computed_include |= directive.header().is_none();
                        continue;
                    };
                    self.done.source.append_range(text, copied..directive.range.start);
                    copied = directive.range.end;
                    self.include(&included, place)?;
                }
                _ => {}
            }
        }
        self.done.source.append_range(text, copied..text.len());
        Ok(())
    }

    fn enter_branch(&mut self) {
        self.branch_count += 1;
        self.branches.push(self.branch_count);
    }

    fn mark_embedded(&mut self, identity: PathBuf) {
        if !self.is_embedded(&identity) {
            self.embedded_in.insert(identity, self.branches.last().copied());
        }
    }

    /// Whether a header was embedded in a branch that is still open.
    fn is_embedded(&self, identity: &Path) -> bool {
        let is_open = |branch: usize| self.branches.binary_search(&branch).is_ok();
        self.embedded_in.get(identity).is_some_and(|branch| branch.is_none_or(is_open))
    }

    fn has_reliable_guard(&self, header: &Header) -> bool {
        let reliable =
            |guard: &String| !self.touched.contains(guard) && !self.options.contains(guard);
        header.guard.as_ref().is_some_and(reliable)
    }

    /// Whether the header has certainly been read by the time a device gets here.
    fn is_already_in(&self, header: &Header) -> bool {
        (header.guard.is_none() || header.once || self.has_reliable_guard(header))
            && self.is_embedded(&header.identity)
    }

    fn resolve(
        &mut self,
        include: &Directive,
        at: &Place,
    ) -> Result<Option<Rc<Header>>, EmbedError> {
        let Some((name, quoted)) = include.header() else { return Ok(None) };
        let beside =
            Path::new(at.file().path()).parent().filter(|_| quoted && at.file().is_on_disk());
        let mut folders = beside.into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        let Some(path) = folders.find_map(|f| Some(f.join(name)).filter(|path| path.is_file()))
        else {
            return Ok(None);
        };
        let (identity, path) = (identity(&path), files::tidy(&path));
        if let Some(header) = self.loaded.get(&identity) {
            return Ok(Some(Rc::clone(header)));
        }
        let file = files::read(&path).map_err(|error| EmbedError {
            message: format!("cannot read `{}`: {error}", path.display()),
            place: Some(at.clone()),
        })?;
        let outline = file.outline();
        let header = Rc::new(Header {
            identity: identity.clone(),
            text: SourceText::of_file(&file),
            once: outline.directives.iter().any(Directive::is_pragma_once),
            guard: outline.include_guard().map(str::to_owned),
            file,
        });
        self.done.headers.push(path);
        self.loaded.insert(identity, Rc::clone(&header));
        Ok(Some(header))
    }

    fn include(&mut self, header: &Rc<Header>, at: Place) -> Result<(), EmbedError> {
        let reentries = self.open.iter().filter(|open| Rc::ptr_eq(open, header)).count();
        let guarded = header.once || header.guard.is_some();
        if self.is_already_in(header) || (guarded && reentries > 0) {
            return Ok(());
        }
        if reentries > SELF_INCLUSIONS {
            let error = "#error this header includes itself and has no include guard";
            self.done.source.push_for(error, at);
            return Ok(());
        }
        self.check_limits(header)
            .map_err(|message| EmbedError { message, place: Some(at.clone()) })?;
        if guarded {
            self.mark_embedded(header.identity.clone());
        }
        if header.once {
            // Named after the text, so that programs joined at run time agree on it.
            let guard = format!("CLCHECK_ONCE_{}", checksum(header.text.as_str()).to_uppercase());
            self.done.source.push_for(&format!("#ifndef {guard}\n#define {guard}\n"), at.clone());
        }
        self.open.push(Rc::clone(header));
        self.copy(&header.text, header.file.outline(), Some(header))?;
        self.open.pop();
        self.done.source.end_line();
        if header.once {
            self.done.source.push_for("#endif", at);
        }
        Ok(())
    }

    fn check_limits(&self, header: &Header) -> Result<(), String> {
        if self.open.len() >= INCLUDE_DEPTH {
            Err(limits::includes_too_deep())
        } else if self.done.source.len() + header.text.len() > SOURCE_BYTES {
            Err(too_large())
        } else {
            Ok(())
        }
    }
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
