//! Follows a package's modules from file to file, as the compiler would.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use clcheck_profile::Support;
use clcheck_program::Skipped;
use clcheck_text::limits::{NESTING, SOURCE_BYTES};
use clcheck_text::{Place, SourceFile, files};
use proc_macro2::{Span, TokenStream};
use syn::ext::IdentExt;
use syn::visit::Visit;

use super::cfg::CfgStatus;
use super::package::{FileHost, Package};
use super::predicate::{CfgAttributes, Predicate};
use super::prune::{KernelCall, MACRO};
use super::source::{ParsedFile, Syntax};

/// The file, folders and `cfg`s of the code being walked.
#[derive(Clone)]
pub(super) struct Scope {
    pub(super) file: Arc<SourceFile>,
    /// Where `mod x;` looks for `x.rs`.
    modules: PathBuf,
    /// Where `#[path]` starts from.
    paths: PathBuf,
    /// The code exists if all of these hold.
    pub(super) conditions: Vec<Predicate>,
    /// The name of what the code is bound to.
    pub(super) binding: String,
    /// Why a kernel here cannot be evaluated, whatever its body.
    pub(super) doubt: Option<&'static str>,
}

/// The binding and the `cfg` status of a macro call that the walk reached.
pub(super) struct CallContext {
    pub(super) file: Arc<SourceFile>,
    /// Where the macro's name starts.
    pub(super) start: usize,
    pub(super) binding: String,
    pub(super) status: CfgStatus,
}

pub(super) struct Walker<'a> {
    package: &'a Package,
    names: &'a BTreeSet<String>,
    pub(super) scope: Scope,
    /// The files being walked, outermost first.
    open: Vec<PathBuf>,
    /// Each file with the folder of its modules and its conditions, so that no walk is repeated.
    walked: HashSet<(PathBuf, PathBuf, Vec<Predicate>)>,
    pub(super) sources: BTreeMap<PathBuf, Rc<ParsedFile>>,
    pub(super) contexts: Vec<CallContext>,
    pub(super) skipped: Vec<Skipped>,
    /// The files that the build depends on, apart from those of tests.
    pub(super) files: BTreeSet<PathBuf>,
    pub(super) variables: RefCell<BTreeMap<String, Option<String>>>,
}

impl<'a> Walker<'a> {
    /// `names` has `cl_kernel` and its known aliases.
    pub(super) fn walk(package: &'a Package, names: &'a BTreeSet<String>) -> Self {
        let scope = Scope {
            file: SourceFile::in_memory("package", ""),
            modules: PathBuf::new(),
            paths: PathBuf::new(),
            conditions: Vec::new(),
            binding: "kernel".into(),
            doubt: None,
        };
        let mut walker = Self {
            package,
            names,
            scope,
            open: Vec::new(),
            walked: HashSet::new(),
            sources: BTreeMap::new(),
            contexts: Vec::new(),
            skipped: Vec::new(),
            files: BTreeSet::new(),
            variables: RefCell::default(),
        };
        for root in &package.roots {
            let own = root.required_features.iter().filter(|feature| !feature.contains('/'));
            walker.scope.conditions = own.map(|feature| Predicate::feature(feature)).collect();
            walker.scope.conditions.extend(root.is_test.then(Predicate::test));
            walker.file(&root.path, None, None);
        }
        walker.read_other_files();
        walker
    }

    /// Reads the files that no module reaches, since a macro may declare them.
    fn read_other_files(&mut self) {
        for path in clcheck_settings::rust_files(&self.package.folder, &self.package.roots) {
            if self.sources.contains_key(&path) || self.files.contains(&path) {
                continue;
            }
            match self.read(&path) {
                Ok(source) => {
                    if let Syntax::Invalid(place, reason) = &source.syntax
                        && self.names.iter().any(|name| source.file.text().contains(name))
                    {
                        self.skip(&path, Some(place.clone()), reason.clone());
                    }
                }
                // Size is the only cause that would not stop the compiler too.
                Err(error) if path.metadata().is_ok_and(|own| own.len() > SOURCE_BYTES as u64) => {
                    self.skip(&path, None, format!("cannot read it: {error}"));
                }
                Err(_) => {}
            }
        }
    }

    fn read(&mut self, path: &Path) -> std::io::Result<Rc<ParsedFile>> {
        if let Some(source) = self.sources.get(path) {
            return Ok(Rc::clone(source));
        }
        let source = Rc::new(ParsedFile::parse(files::read_utf8(path)?, self.names));
        self.sources.insert(path.to_owned(), Rc::clone(&source));
        Ok(source)
    }

    fn skip(&mut self, path: &Path, place: Option<Place>, reason: String) {
        let name = files::relative(path, &self.package.folder);
        if !self.skipped.iter().any(|known| known.name == name && known.reason == reason) {
            self.skipped.push(Skipped { name, place, reason, allow: Vec::new() });
        }
    }

    /// Runs `work`, and then forgets what it added to the conditions, the binding and the doubt.
    pub(super) fn scoped(&mut self, work: impl FnOnce(&mut Self)) {
        let Scope { conditions, binding, doubt, .. } = &self.scope;
        let (conditions, binding, doubt) = (conditions.len(), binding.clone(), *doubt);
        work(self);
        self.scope.conditions.truncate(conditions);
        (self.scope.binding, self.scope.doubt) = (binding, doubt);
    }

    fn place(&self, span: Span) -> Place {
        Place::new(&self.scope.file, span.byte_range())
    }

    fn holds(&self) -> Support {
        self.package.configuration.holds(&self.scope.conditions, false)
    }

    /// Walks a file. `modules` is where its own modules are, if not beside it.
    fn file(&mut self, path: &Path, modules: Option<PathBuf>, named_at: Option<Place>) {
        let path = files::tidy(path);
        if self.open.contains(&path) {
            return self.skip(&path, named_at, "it includes itself".into());
        }
        if self.open.len() >= NESTING / 8 {
            return self.skip(&path, named_at, "its modules nest deeper than the limit".into());
        }
        let is_built = self.holds() == Support::Yes && self.scope.doubt.is_none();
        let source = match self.read(&path) {
            Ok(source) => source,
            // A module for another platform need not be there.
            Err(_) if !is_built && !path.exists() => return,
            Err(error) => {
                self.files.insert(path.clone());
                return self.skip(&path, named_at, format!("cannot read it: {error}"));
            }
        };
        if !self.scope.conditions.contains(&Predicate::test()) {
            self.files.insert(path.clone());
        }
        let paths = path.parent().unwrap_or(Path::new("")).to_owned();
        let modules = modules.unwrap_or_else(|| paths.clone());
        let visit = (path.clone(), modules.clone(), self.scope.conditions.clone());
        if self.scope.doubt.is_none() && !self.walked.insert(visit) {
            return;
        }
        let inner = Scope { file: Arc::clone(&source.file), modules, paths, ..self.scope.clone() };
        let outer = std::mem::replace(&mut self.scope, inner);
        self.open.push(path.clone());
        match &source.syntax {
            Syntax::NoKernels => {}
            Syntax::Items(items) => self.visit_file(items),
            Syntax::Statements(statements) => {
                statements.iter().for_each(|each| self.visit_stmt(each))
            }
            Syntax::Invalid(place, reason) => self.skip(&path, Some(place.clone()), reason.clone()),
        }
        self.open.pop();
        self.scope = outer;
    }

    /// Walks a module at each place that its attributes may put it.
    pub(super) fn module(&mut self, module: &syn::ItemMod) {
        let mut attributes = CfgAttributes::default();
        module.attrs.iter().for_each(|attribute| attributes.add(attribute));
        self.scope.conditions.append(&mut attributes.conditions);
        for (when, path) in attributes.paths {
            self.scoped(|walker| {
                walker.scope.conditions.extend_from_slice(&when);
                walker.module_at(module, Some(walker.scope.paths.join(path)));
            });
            if when.is_empty() {
                return;
            }
            self.scope.conditions.push(Predicate::all(when).not());
        }
        self.module_at(module, None);
    }

    fn module_at(&mut self, module: &syn::ItemMod, path: Option<PathBuf>) {
        let named_at = Some(self.place(module.ident.span()));
        let folder = self.scope.modules.join(module.ident.unraw().to_string());
        match (&module.content, path) {
            (Some((_, items)), path) => {
                let modules = path.unwrap_or(folder);
                let inner = Scope { paths: modules.clone(), modules, ..self.scope.clone() };
                let outer = std::mem::replace(&mut self.scope, inner);
                items.iter().for_each(|item| self.visit_item(item));
                self.scope = outer;
            }
            (None, Some(path)) => self.file(&path, None, named_at),
            (None, None) if folder.join("mod.rs").is_file() => {
                self.file(&folder.join("mod.rs"), None, named_at);
            }
            (None, None) => self.file(&folder.with_extension("rs"), Some(folder), named_at),
        }
    }

    /// Follows an `include!`.
    pub(super) fn include(&mut self, name: &syn::Ident, arguments: TokenStream) {
        let place = Some(self.place(name.span()));
        let host =
            FileHost { file: &self.scope.file, package: self.package, variables: &self.variables };
        let build_script = self.package.folder.join("build.rs");
        match clcheck_macro_input::included_path(arguments, &host) {
            Ok(path) if path.is_file() => self.file(&path, None, place),
            _ if self.holds() == Support::No => {}
            // Generated code is common. Where there is a build, checks look through it afterwards.
            _ if self.package.inherits_environment
                && !std::fs::read_to_string(build_script)
                    .is_ok_and(|script| script.contains(MACRO)) => {}
            Ok(path) => {
                let reason = "it does not exist yet; generate it before calling `record`";
                self.skip(&path, place, reason.into());
            }
            Err(error) => self.skip("include!".as_ref(), place, error.message),
        }
    }

    /// Records the context of a macro call, if the call may declare a kernel.
    /// Returns whether the macro is known to be `cl_kernel!`.
    pub(super) fn visit_call(&mut self, name: &syn::Ident) -> bool {
        let start = name.span().byte_range().start;
        let Some(source) = self.sources.get(Path::new(self.scope.file.path())) else {
            return false;
        };
        let Ok(index) = source.calls.binary_search_by_key(&start, KernelCall::start) else {
            return false;
        };
        let status =
            match (self.package.configuration.status(&self.scope.conditions), self.scope.doubt) {
                (CfgStatus::On | CfgStatus::Unknown(_), Some(doubt)) => {
                    CfgStatus::Unknown(doubt.into())
                }
                (status, _) => status,
            };
        let (file, binding) = (Arc::clone(&self.scope.file), self.scope.binding.clone());
        self.contexts.push(CallContext { file, start, binding, status });
        source.calls[index].is_certain
    }
}
