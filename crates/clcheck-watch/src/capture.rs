//! The text that an application gave to its driver, and its copies on disk.

pub(crate) mod includes;
pub(crate) mod names;
mod write;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clcheck_program::{Code, Declaration, Unit};
use clcheck_text::{Home, Place, SourceFile, SourceText, files};

use self::names::{Name, first_kernel};
use crate::Watch;
use crate::places::Sources;

/// One distinct program, as it was given.
pub(crate) struct Capture {
    pub(crate) name: String,
    saved_name: String,
    /// The source, under the path of its copy.
    file: Arc<SourceFile>,
    options: String,
    /// The headers of `clCompileProgram` by name, each mapped to where the user wrote it.
    headers: Vec<(PathBuf, SourceText)>,
    /// The codes that the declarations of this source allow.
    allow: Vec<Code>,
    /// The folder that the headers are written to, for the analysis to find.
    header_folder: PathBuf,
}

impl Capture {
    pub(crate) fn new(
        name: Name,
        (text, headers): (&str, &[(String, String)]),
        options: &str,
        (watch, sources): (&Watch, &Sources),
    ) -> Self {
        // Of two headers with one name, OpenCL takes the first.
        let mut names = std::collections::HashSet::new();
        let headers = headers.iter().map(|(name, text)| (write::inside(name), text.as_str()));
        let headers: Vec<_> = headers.filter(|(name, _)| names.insert(name.clone())).collect();
        let stem = write::path_for(&watch.captured, first_kernel(text), |stem| {
            let folder = stem.with_extension("headers");
            let headers = headers.iter().map(|(name, text)| (folder.join(name), *text));
            headers.chain([(stem.with_extension("cl"), text)]).collect()
        });
        let shown = |path: &Path| files::relative(path, &watch.root);
        let header_folder = stem.with_extension("headers");
        let headers = headers.into_iter().map(|(name, text)| {
            let copy = SourceFile::at_home(Home::Captured, shown(&header_folder.join(&name)), text);
            (name, sources.trace(&copy))
        });
        Self {
            name: name.shown,
            saved_name: name.saved,
            file: SourceFile::at_home(Home::Captured, shown(&stem.with_extension("cl")), text),
            options: options.to_owned(),
            headers: headers.collect(),
            allow: allowed(&watch.declarations, text, options),
            header_folder,
        }
    }

    /// The program for the analysis. `folder` is the application's current directory.
    pub(crate) fn unit(&self, sources: &Sources, folder: &str, is_part: bool) -> Unit {
        let given = sources.trace(&SourceFile::options(&self.options));
        let mut declaration = Declaration {
            given_options: Some(given.clone()),
            source: Arc::new(sources.trace(&self.file)),
            folder: folder.into(),
            is_captured: true,
            is_part,
            // A missing kernel is reported at the call that asks for it.
            allow: [&self.allow[..], &[Code::NoKernel]].concat(),
            ..Declaration::default()
        };
        declaration.outer.name.clone_from(&self.name);
        let options = &mut declaration.outer.options;
        if !self.headers.is_empty() {
            // A header that cannot be written is reported as missing.
            let _ = self.headers_in(&self.header_folder).iter().try_for_each(write::create);
            *options = SourceText::of_options(&format!("-I \"{}\" ", self.header_folder.display()));
        }
        options.append(&given);
        // Compilers also look in the current directory.
        if self.file.text().contains("include") {
            options.append(&SourceText::of_options(" -I ."));
        }
        Arc::new(declaration).units().swap_remove(0)
    }

    /// Its source and its options.
    pub(crate) fn texts(&self) -> [&str; 2] {
        [self.file.text(), &self.options]
    }

    pub(crate) fn options(&self) -> &str {
        &self.options
    }

    /// The path of its copy, as findings show it.
    pub(crate) fn path(&self) -> &str {
        self.file.path()
    }

    /// The user's own text for a place in a header that the application passed as a program.
    pub(crate) fn place_in_header(&self, place: &Place) -> Option<Place> {
        let name = Path::new(place.file().path()).strip_prefix(&self.header_folder).ok()?;
        let (_, text) = self.headers.iter().find(|(own, _)| own == name)?;
        text.place(place.range())
    }

    /// Writes the copy that findings point into.
    pub(crate) fn write_copy(&self, root: &Path) -> io::Result<()> {
        write::create(&(root.join(self.file.path()), self.file.text()))
    }

    /// Writes its source, its options and any headers into a folder of the user's.
    pub(crate) fn save(&self, folder: &Path) -> io::Result<()> {
        write::save(folder, &self.saved_name, self.texts(), &self.headers_in(Path::new("")))
    }

    fn headers_in(&self, folder: &Path) -> Vec<write::File<'_>> {
        self.headers.iter().map(|(name, text)| (folder.join(name), text.as_str())).collect()
    }
}

/// The `allow` of the declaration that a text was made from, perhaps with more around it. Of several
/// with this source, those with these options count, and only what all of them allow.
fn allowed(declarations: &[Arc<Declaration>], text: &str, options: &str) -> Vec<Code> {
    let is_in_text = |own: &&Arc<Declaration>| {
        let mut rest = text;
        let mut parts = own.source.parts().map(str::trim);
        !own.source.is_empty()
            && parts.all(|part| rest.split_once(part).map(|(_, after)| rest = after).is_some())
    };
    let fit = |own: &Arc<Declaration>| {
        let given = own.outer.options.as_str().trim();
        (own.source.len(), options.contains(given).then_some(given.len()))
    };
    let found: Vec<_> = declarations.iter().filter(is_in_text).collect();
    let best = found.iter().map(|own| fit(own)).max();
    let mut lists = found.into_iter().filter(|own| Some(fit(own)) == best).map(|own| &own.allow);
    let first = lists.next().into_iter().flatten().copied();
    first.filter(|code| lists.clone().all(|list| list.contains(code))).collect()
}
