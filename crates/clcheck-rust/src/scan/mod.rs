//! Finds a package's `cl_kernel!`s without compiling it, and accounts for each: it is a program, it
//! is off in this configuration, or it is skipped with a reason.
//!
//! A pass over each file's tokens finds the macro calls. A walk of the syntax, from module to module,
//! then finds the `cfg`s that each call depends on.

mod arguments;
mod cfg;
mod package;
mod predicate;
mod prune;
mod source;
mod visit;
mod walk;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use clcheck_macro_input::Host;
use clcheck_program::{Inputs, Off, Record, Skipped};
use clcheck_text::Place;

use self::cfg::CfgStatus;
pub use self::cfg::Configuration;
use self::package::FileHost;
pub use self::package::Package;
use self::prune::{KernelCall, MACRO};
use self::source::Syntax;
use self::walk::{CallContext, Walker};

const UNREACHED: &str = "clcheck cannot tell whether it is compiled, since no `mod` or `include!` that it can follow leads here";
const FOREIGN_NAME: &str = "it looks like `cl_kernel!` under a name from another crate; write `cl_kernel!` to have it checked";

/// What a scan finds. Paths are absolute.
#[derive(Default)]
pub struct Found {
    /// The programs.
    pub record: Record,
    /// Whether any kernel was seen, checked or not.
    pub has_kernels: bool,
    /// The files that the result depends on.
    pub files: BTreeSet<PathBuf>,
    /// The Rust files that hold kernels or lead to them, for telling later whether they changed.
    pub inputs: Inputs,
    /// Every variable that was asked of the environment, with its value.
    pub variables: BTreeMap<String, Option<String>>,
}

/// Scans a package. Call it under [`clcheck_text::limits::with_stack`].
pub fn scan(package: &Package) -> Found {
    let mut names = BTreeSet::from([MACRO.to_owned()]);
    loop {
        let walker = Walker::walk(package, &names);
        let mut all_names = names.clone();
        all_names.extend(walker.sources.values().flat_map(|source| source.aliases.clone()));
        if all_names == names {
            return account(walker, package);
        }
        // Under a new name, the macro may stand in a file that did not seem worth parsing.
        names = all_names;
    }
}

fn account(walker: Walker<'_>, package: &Package) -> Found {
    let Walker { sources, mut contexts, skipped, files, variables, .. } = walker;
    let mut found = Found { files, ..Found::default() };
    found.record.skipped = skipped;
    let mut unaccounted = HashMap::new();
    for (path, source) in &sources {
        for call in &source.calls {
            unaccounted.insert((source.file.path(), call.start()), call);
            // A fallback for calls that the walk did not reach.
            contexts.push(CallContext {
                file: Arc::clone(&source.file),
                start: call.start(),
                binding: clcheck_text::files::relative(path, &package.folder),
                status: CfgStatus::Unknown(UNREACHED.into()),
            });
        }
        found.has_kernels |= matches!(source.syntax, Syntax::Invalid(..))
            && source.file.text().contains("cl_kernel!");
        let leads_to_kernels =
            found.files.contains(path) && !matches!(source.syntax, Syntax::NoKernels);
        if leads_to_kernels || !source.calls.is_empty() || Inputs::may_declare(source.file.text()) {
            found.files.insert(path.clone());
            found
                .inputs
                .files
                .push((source.file.path().into(), clcheck_text::checksum(source.file.text())));
        }
    }
    // A file may be reached under several `cfg`s. Prefer the path on which the kernel is compiled.
    let reached = contexts.len() - unaccounted.len();
    contexts[..reached].sort_by_key(|visit| match visit.status {
        CfgStatus::On => 0,
        CfgStatus::Unknown(_) => 1,
        CfgStatus::Off(_) => 2,
    });
    for visit in &contexts {
        if let Some(call) = unaccounted.remove(&(visit.file.path(), visit.start)) {
            let host = FileHost { file: &visit.file, package, variables: &variables };
            add_kernel(call, visit, &host, &mut found);
        }
    }
    found.variables = variables.into_inner();
    found
}

/// Whether an unknown macro with a `source` is given OpenCL C.
fn looks_like_kernel(call: &KernelCall, host: &FileHost<'_>) -> bool {
    match clcheck_macro_input::evaluate(call.body.stream(), host).declaration {
        Ok(declaration) => declaration.source.to_text().contains("kernel"),
        Err(_) => ["kernel ", ".cl\""].iter().any(|sign| call.body.to_string().contains(sign)),
    }
}

fn add_kernel(call: &KernelCall, visit: &CallContext, host: &FileHost<'_>, found: &mut Found) {
    if !call.is_certain && !looks_like_kernel(call, host) {
        return;
    }
    found.has_kernels = true;
    let place = Place::new(host.file, visit.start..call.bang.byte_range().end);
    let name_and_allow = || {
        let (name, allow) = clcheck_macro_input::name_and_allow(call.body.stream(), host);
        (name.unwrap_or_else(|| visit.binding.clone()), allow)
    };
    let (reason, cause) = match &visit.status {
        CfgStatus::Off(switch) => {
            return found.record.off.push(Off { name: name_and_allow().0, switch: switch.clone() });
        }
        CfgStatus::Unknown(doubt) => (doubt.clone(), None),
        CfgStatus::On if !call.is_certain => (FOREIGN_NAME.into(), None),
        CfgStatus::On => {
            let kernel = clcheck_macro_input::evaluate(call.body.stream(), host);
            found.files.extend(kernel.dependencies.files);
            match kernel.declaration {
                Ok(mut declaration) => {
                    if declaration.outer.name.is_empty() {
                        declaration.outer.name.clone_from(&visit.binding);
                    }
                    declaration.place = Some(place);
                    declaration.outer.body = Some(host.place(&call.body.clone().into()));
                    return found.record.programs.push(Arc::new(declaration));
                }
                Err(mut errors) => {
                    let first = errors.swap_remove(0);
                    (first.message, first.token.map(|token| host.place(&token)))
                }
            }
        }
    };
    let (name, allow) = name_and_allow();
    found.record.skipped.push(Skipped { name, place: cause.or(Some(place)), reason, allow });
}
