//! What is preprocessed: the source, the build options and headers on disk.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use clcheck_program::Unit;
use clcheck_program::options::{self, OptionKind};
use clcheck_text::SourceText;

use crate::lex::{Buffer, Buffers, Role};

/// The function-like macros of the specification.
const SPECIFIED: &str = "\
#define __kernel_exec(X, T) __kernel __attribute__((work_group_size_hint(X, 1, 1))) __attribute__((vec_type_hint(T)))
#define kernel_exec(X, T) __kernel_exec(X, T)
#define ATOMIC_VAR_INIT(value) (value)
#define __STDC__ 1
#define __STDC_VERSION__ 199901L
#define __DATE__ \"Jan  1 1970\"
#define __TIME__ \"00:00:00\"
";

/// A program's texts, lexed once for all targets.
pub(crate) struct Input {
    pub(crate) buffers: Buffers,
    pub(super) predefined: Arc<Buffer>,
    pub(super) source: Arc<Buffer>,
    /// The `-I` folders.
    pub(super) folders: Vec<PathBuf>,
    /// By canonical path.
    pub(super) headers: HashMap<PathBuf, Arc<Buffer>>,
    /// An `-include` whose header is not found, which may be one of the compiler's own.
    pub(crate) unread_header: Option<Range<usize>>,
}

impl Input {
    pub(crate) fn new(unit: &Unit) -> Self {
        let mut predefined = SourceText::default();
        let parsed = options::parse(unit.options.as_str());
        let includes = parsed.iter().filter(|option| option.kind == OptionKind::Include);
        let folders: Vec<_> =
            includes.map(|option| unit.declaration.folder.join(&option.value)).collect();
        let mut first_headers = SourceText::default();
        let mut unread_header = None;
        for option in parsed {
            let line = match (option.kind, option.value.as_str()) {
                (_, "") => continue,
                (OptionKind::Define, definition) => {
                    let (name, body) = definition.split_once('=').unwrap_or((definition, "1"));
                    format!("#define {name} {} /**/\n", body.replace(['\n', '\r'], " "))
                }
                (OptionKind::Undefine, name) => format!("#undef {name}\n"),
                (OptionKind::FastMath, _) => "#define __FAST_RELAXED_MATH__ 1\n".into(),
                (OptionKind::IncludeFile, name) => {
                    let searched = [&unit.declaration.folder].into_iter().chain(&folders);
                    let found =
                        searched.map(|folder| folder.join(name)).find(|path| path.is_file());
                    let found = found.and_then(|path| std::path::absolute(path).ok());
                    match found.zip(unit.options.place(option.range.clone())) {
                        Some((path, place)) => first_headers
                            .push_for(&format!("#include \"{}\"\n", path.display()), place),
                        None => unread_header = Some(option.range),
                    }
                    continue;
                }
                _ => continue,
            };
            if let Some(place) = unit.options.place(option.range) {
                predefined.push_for(&line, place);
            }
        }
        let mut all = SourceText::of_options(SPECIFIED);
        all.append(&predefined);
        // As in clang, these headers see every `-D`, wherever it stands.
        all.append(&first_headers);
        let mut buffers = Buffers::new();
        let predefined = buffers.add(&all, Role::Predefined, false);
        let source = buffers.add(&unit.source, Role::Source, recurs(unit));
        Self { buffers, predefined, source, folders, headers: HashMap::new(), unread_header }
    }
}

/// Whether other units probably have some of this unit's source: its siblings, or other programs
/// that embed the same headers.
fn recurs(unit: &Unit) -> bool {
    let declaration = &unit.declaration;
    let mut paths = unit.source.pieces().map(|(origin, _)| origin.file().path());
    let first = paths.next();
    declaration.variants.len() > 1
        || declaration.instances.len() > 1
        || paths.any(|path| Some(path) != first)
}
