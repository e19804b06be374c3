//! Finds a package's `cl_kernel!`s without compiling it.
//!
//! It walks tokens, not a syntax tree: kernels also stand inside other macros, and a full parser
//! would be the largest thing that users compile.

mod cfg;
mod extent;
mod walk;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use clcheck_macro_input::Host;
use clcheck_program::{Record, Skipped};
use clcheck_settings::Root;
use clcheck_text::{Place, SourceFile};
use proc_macro2::TokenTree;

pub use self::cfg::Configuration;
use self::walk::{Call, Walker};

/// A package, as cargo would compile it.
pub struct Package {
    /// The folder of its manifest.
    pub folder: PathBuf,
    /// Its library, binaries and examples.
    pub roots: Vec<Root>,
    /// The `cfg`s and features.
    pub configuration: Configuration,
    /// What `env!` gives, before the environment is asked.
    pub variables: Vec<(String, String)>,
    /// Whether this process has cargo's variables for the package, as a build script does.
    pub inherits_environment: bool,
}

/// What a scan finds. Paths are absolute.
#[derive(Default)]
pub struct Found {
    /// The programs.
    pub record: Record,
    /// Every file that was read.
    pub files: BTreeSet<PathBuf>,
    /// Every variable that was read.
    pub variables: BTreeSet<String>,
}

/// Scans a package. Call it under [`clcheck_text::limits::with_stack`].
pub fn scan(package: &Package) -> Found {
    let mut walker = Walker::walk(package, false);
    let mut names = walker.names_of_macro();
    // Under another name, the macro may be passed on by a file that did not seem worth reading.
    if names.len() > 1 {
        walker = Walker::walk(package, true);
        names = walker.names_of_macro();
    }
    let mut found = Found { files: walker.files, ..Found::default() };
    found.record.skipped = walker.skipped;
    let mut seen = HashSet::new();
    walker.calls.sort_by_key(|call| call.doubt.is_some());
    for call in walker.calls.iter().filter(|call| call.is_kernel(&names)) {
        if seen.insert((call.place.file().path().to_owned(), call.place.range())) {
            evaluate(call, package, &mut found);
        }
    }
    found
}

fn evaluate(call: &Call, package: &Package, found: &mut Found) {
    let host = FileHost { file: call.place.file(), package, variables: RefCell::default() };
    let outcome = match &call.doubt {
        Some(doubt) => Err((doubt.clone(), None)),
        None => {
            let kernel = clcheck_macro_input::evaluate(call.body.stream(), &host);
            found.files.extend(kernel.files);
            kernel.declaration.map_err(|mut errors| {
                let first = errors.swap_remove(0);
                (first.message, first.token.map(|token| host.place(&token)))
            })
        }
    };
    match outcome {
        Ok(mut declaration) => {
            if declaration.outer.name.is_empty() {
                declaration.outer.name.clone_from(&call.binding);
            }
            declaration.place = Some(call.place.clone());
            declaration.outer.body = Some(host.place(&TokenTree::Group(call.body.clone())));
            found.record.programs.push(Arc::new(declaration));
        }
        Err((reason, place)) => {
            let (name, allow) = clcheck_macro_input::salvage(call.body.stream(), &host);
            let (name, place) =
                (name.unwrap_or_else(|| call.binding.clone()), place.or(Some(call.place.clone())));
            found.record.skipped.push(Skipped { name, place, reason, allow });
        }
    }
    found.variables.append(&mut host.variables.borrow_mut());
}

struct FileHost<'a> {
    file: &'a Arc<SourceFile>,
    package: &'a Package,
    variables: RefCell<BTreeSet<String>>,
}

impl Host for FileHost<'_> {
    fn place(&self, token: &TokenTree) -> Place {
        Place::new(self.file, token.span().byte_range())
    }

    fn env(&self, name: &str) -> Result<String, String> {
        if let Some((_, value)) = self.package.variables.iter().rfind(|(known, _)| known == name) {
            return Ok(value.clone());
        }
        self.variables.borrow_mut().insert(name.to_owned());
        let is_cargos = name == "OUT_DIR" || name.starts_with("CARGO_");
        let value =
            std::env::var(name).ok().filter(|_| self.package.inherits_environment || !is_cargos);
        value.ok_or_else(|| match self.package.inherits_environment {
            true => format!("the build script cannot see `{name}`; supply it with `Recorder::env`"),
            false => format!("`{name}` is known only during a build; `cargo clcheck init` adds the build helper, which can see it"),
        })
    }

    fn package_folder(&self) -> PathBuf {
        self.package.folder.clone()
    }
}
