//! Keeps the headers that a program includes as they are when it is built.
//!
//! A program is judged again once the run has ended. By then the application may have rewritten or
//! deleted them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clcheck_program::options::{self, OptionKind};
use clcheck_program::{Embedded, Unit, embed};
use clcheck_text::{SourceFile, SourceText, files};

use super::write;

fn folders(unit: &Unit) -> Vec<PathBuf> {
    let options = options::parse(unit.options.as_str()).into_iter();
    let includes = options.filter(|option| option.kind == OptionKind::Include);
    includes.map(|option| files::tidy(&unit.declaration.folder.join(option.value))).collect()
}

/// The source with the headers that are on disk now, in every branch that a device may take.
fn embedded(unit: &Unit) -> Option<Embedded> {
    // A driver is given a string, so it looks beside no file that the text came from.
    let source = SourceText::of_file(&SourceFile::in_memory("source", unit.source.as_str()));
    let mut text = SourceText::default();
    // Reports place a program where its declaration's source starts.
    text.push_for("\n", unit.source.place(0..0)?);
    text.append(&source);
    embed(text, &folders(unit), unit.options.as_str()).ok()
}

/// Puts the headers into the unit's declaration. The unit's own text stays what the driver was
/// given, since the driver's log counts those lines.
///
/// A header that a macro, `__has_include` or an option names cannot be embedded. For such a program,
/// `read` gives the headers that a preprocessor reads, and they are copied to a folder in `captured`.
pub(crate) fn keep(unit: &mut Unit, captured: &Path, read: impl FnOnce(&Unit) -> Vec<PathBuf>) {
    let Some(mut embedded) = embedded(unit) else { return };
    let mut options = SourceText::default();
    if embedded.has_computed_include
        || embedded.source.as_str().contains("__has_include")
        || options::has(unit.options.as_str(), OptionKind::IncludeFile)
    {
        embedded.headers.extend(read(unit));
        let folders = [folders(unit), vec![unit.declaration.folder.clone()]].concat();
        let copies = copy(&embedded.headers, &folders, captured);
        options = SourceText::of_options(&format!("-I \"{}\" ", copies.display()));
    }
    if !embedded.headers.is_empty() {
        let declaration = Arc::make_mut(&mut unit.declaration);
        options.append(&declaration.outer.options);
        (declaration.source, declaration.outer.options) = (Arc::new(embedded.source), options);
    }
}

/// Makes one folder that has these headers under each name that `folders` give them.
fn copy(headers: &[PathBuf], folders: &[PathBuf], captured: &Path) -> PathBuf {
    let headers: Vec<_> = headers.iter().filter_map(|path| files::read(path).ok()).collect();
    let mut named = std::collections::BTreeMap::new();
    for folder in folders {
        for header in &headers {
            if let Ok(name) = Path::new(header.path()).strip_prefix(folder) {
                named.entry(write::inside(&name.to_string_lossy())).or_insert(header.text());
            }
        }
    }
    let files_in = |folder: &Path| -> Vec<_> {
        named.iter().map(|(name, text)| (folder.join(name), *text)).collect()
    };
    let copies = write::path_for(captured, "includes", files_in);
    // Without a copy, the header is looked for where the application had it.
    let _ = files_in(&copies).iter().try_for_each(write::create);
    copies
}

/// Whether the unit's `#include`s still give the text that was kept.
pub(crate) fn are_unchanged(unit: &Unit) -> bool {
    let kept = &unit.declaration.source;
    embedded(unit).is_none_or(|now| {
        now.source.as_str() == kept.as_str()
            || now.headers.is_empty() && Arc::ptr_eq(kept, &unit.source)
    })
}
