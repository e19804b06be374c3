//! Reads the files of the programs that a manifest lists.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clcheck_program::{Declaration, EmbedError, Skipped, embed};
use clcheck_settings::{ListedProgram, Part};
use clcheck_text::limits::SOURCE_BYTES;
use clcheck_text::{SourceText, files, words};

use crate::strings::{RustFile, RustString};

/// A manifest's programs. Paths are absolute.
#[derive(Default)]
pub struct Assembled {
    /// The programs that can be checked.
    pub programs: Vec<Arc<Declaration>>,
    /// The other programs, each with its first mistake.
    pub refused: Vec<Skipped>,
    /// The files that the result depends on.
    pub files: Vec<PathBuf>,
}

/// Joins each program's files and embeds its headers. Call it under
/// [`clcheck_text::limits::with_stack`].
pub fn assemble(listed: &[ListedProgram]) -> Assembled {
    let mut assembler = Assembler::default();
    for program in listed {
        match assembler.declaration(program) {
            Ok(declaration) => assembler.done.programs.push(Arc::new(declaration)),
            Err(error) => assembler.done.refused.push(Skipped {
                name: program.declaration.outer.name.clone(),
                place: error.place.or_else(|| program.declaration.place.clone()),
                reason: error.message,
                allow: Vec::new(),
            }),
        }
    }
    assembler.done
}

#[derive(Default)]
struct Assembler {
    done: Assembled,
    rust_files: HashMap<PathBuf, Result<RustFile, String>>,
}

impl Assembler {
    fn declaration(&mut self, listed: &ListedProgram) -> Result<Declaration, EmbedError> {
        let mut declaration = listed.declaration.clone();
        let mut source = (*declaration.source).clone();
        for part in &listed.parts {
            // Past the limit `embed` refuses the program, so the rest need not be read.
            if source.len() > SOURCE_BYTES {
                break;
            }
            let text = self.text(part, &declaration.folder);
            source.end_line();
            let place = Some(part.place.clone());
            source.append(&text.map_err(|message| EmbedError { message, place })?);
        }
        let options = declaration.all_options();
        let mut embedded = |text| {
            let embedded = embed(text, &listed.include_dirs, &options)?;
            self.done.files.extend(embedded.headers);
            Ok(embedded.source)
        };
        declaration.source = Arc::new(embedded(source)?);
        declaration.sample_prelude = embedded(declaration.sample_prelude)?;
        Ok(declaration)
    }

    fn text(&mut self, part: &Part, package: &Path) -> Result<SourceText, String> {
        self.done.files.push(part.path.clone());
        let shown = files::relative(&part.path, package);
        let unreadable = |cause: &dyn std::fmt::Display| format!("cannot read `{shown}`: {cause}");
        let Some(name) = &part.string else {
            let file = files::read(&part.path).map_err(|error| unreadable(&error))?;
            return Ok(SourceText::of_file(&file));
        };
        let rust = self.rust_files.entry(part.path.clone()).or_insert_with(|| {
            let file = files::read_utf8(&part.path).map_err(|error| error.to_string())?;
            RustFile::of(&file, package)
        });
        let string = only_string(rust.as_ref().map_err(|cause| unreadable(cause))?, name, &shown)?;
        self.done.files.extend(string.files.iter().cloned());
        Ok(string.text.clone())
    }
}

fn only_string<'a>(rust: &'a RustFile, name: &str, shown: &str) -> Result<&'a RustString, String> {
    match rust.named(name)[..] {
        [string] if string.holes.is_empty() => Ok(string),
        [string] => Err(format!(
            "`{name}` is a template, and only the application knows its `{}`; `cargo clcheck test` checks what it becomes",
            string.holes[0]
        )),
        [] => {
            let names = rust.strings.iter().flat_map(RustString::names);
            let advice = match words::closest(name, names) {
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None => {
                    "name its `const`, `static`, `let` or function, or one of its kernels".into()
                }
            };
            Err(format!("`{shown}` has no string called `{name}`; {advice}"))
        }
        ref several => Err(format!(
            "`{shown}` has {} strings called `{name}`, first in lines {} and {}; name a function or a kernel that only one of them has",
            several.len(),
            several[0].place.start().line,
            several[1].place.start().line
        )),
    }
}
