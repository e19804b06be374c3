//! The package to scan, and the environment that its macros see.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use clcheck_macro_input::Host;
use clcheck_settings::Root;
use clcheck_text::{Place, SourceFile};
use proc_macro2::TokenTree;

use super::cfg::Configuration;

/// A package, as cargo would compile it.
pub struct Package {
    /// The folder of its manifest.
    pub folder: PathBuf,
    /// Its library, binaries, examples, tests and benchmarks.
    pub roots: Vec<Root>,
    /// The `cfg`s and features.
    pub configuration: Configuration,
    /// What `env!` gives, before the environment is asked.
    pub variables: Vec<(String, String)>,
    /// Whether this process has cargo's variables for the package, as a build script does.
    pub inherits_environment: bool,
}

/// Evaluates the macros of one file, and notes the variables that they read.
pub(super) struct FileHost<'a> {
    pub(super) file: &'a Arc<SourceFile>,
    pub(super) package: &'a Package,
    pub(super) variables: &'a RefCell<BTreeMap<String, Option<String>>>,
}

impl Host for FileHost<'_> {
    fn place(&self, token: &TokenTree) -> Place {
        Place::new(self.file, token.span().byte_range())
    }

    fn env(&self, name: &str) -> Result<String, String> {
        if let Some((_, value)) = self.package.variables.iter().rfind(|(known, _)| known == name) {
            return Ok(value.clone());
        }
        let is_cargos = name == "OUT_DIR" || name.starts_with("CARGO_");
        let value =
            std::env::var(name).ok().filter(|_| self.package.inherits_environment || !is_cargos);
        if !is_cargos {
            self.variables.borrow_mut().insert(name.to_owned(), value.clone());
        }
        value.ok_or_else(|| match self.package.inherits_environment {
            true => format!("the build script cannot see `{name}`; supply it with `Recorder::env`"),
            false => format!("`{name}` is known only during a build; `cargo clcheck init` adds the build helper, which can see it"),
        })
    }

    fn package_folder(&self) -> PathBuf {
        self.package.folder.clone()
    }
}
