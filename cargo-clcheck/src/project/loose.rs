//! Files named on the command line.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};
use std::sync::Arc;

use clcheck_program::options::{self, OptionKind};
use clcheck_program::{Declaration, Requirement, embed, names};
use clcheck_report::CannotCheck;
use clcheck_runner::Batch;
use clcheck_settings::Settings;
use clcheck_text::{SourceText, files, words};

use super::Project;
use crate::args::Loose;
use crate::error::CommandError;

pub(super) fn collect(
    paths: &[PathBuf],
    loose: &Loose,
    settings: Settings,
) -> Result<Project, CommandError> {
    let options = loose.options.join(" ");
    if let Some((message, _)) = options::find_mistake(&options) {
        return Err(format!("in `--options`: {message}").into());
    }
    let requires = requirements(&loose.requires)?;
    let (mut batch, mut problems) = (Batch { settings, ..Batch::default() }, Vec::new());
    let paths: Vec<PathBuf> = paths.iter().map(|path| files::plain(path)).collect();
    for group in paths.chunks(if loose.concat { paths.len() } else { 1 }) {
        match program(group, &options) {
            Ok(mut declaration) => {
                declaration.outer.requires.clone_from(&requires);
                declaration.declares = !loose.requires.is_empty();
                batch.record.programs.push(Arc::new(declaration));
            }
            Err(error) => problems.extend(error.0),
        }
    }
    if batch.record.programs.is_empty() {
        return Err(CommandError(problems));
    }
    Ok(Project { batches: vec![batch], problems, ..Project::default() })
}

fn requirements(flags: &[String]) -> Result<Vec<Requirement>, CommandError> {
    let mut requires: Vec<Requirement> =
        flags.iter().flat_map(|flag| flag.split(',')).map(Requirement::parse).collect();
    requires.retain(|required| !required.alternatives.is_empty());
    for name in requires.iter_mut().flat_map(|required| &mut required.alternatives) {
        match name.strip_prefix('"').and_then(|name| name.strip_suffix('"')) {
            Some(unchecked) => *name = unchecked.to_owned(),
            None => names::check_spelling(name)
                .map_err(|message| format!("in `--requires`: {message}"))?,
        }
    }
    Ok(requires)
}

fn read(path: &Path) -> Result<SourceText, CommandError> {
    let shown = path.to_string_lossy();
    if path.extension() == Some("rs".as_ref()) {
        return Err(format!("`{shown}` is Rust; to check its kernels, run `cargo clcheck` in its package, without files").into());
    }
    files::read(path).map(|file| SourceText::of_file(&file)).map_err(|error| {
        let commands =
            ["requirements", "matrix", "devices", "profiles", "explain", "init", "test", "exec"];
        let advice = words::closest(&shown, commands)
            .map(|command| format!("; did you mean `cargo clcheck {command}`?"));
        format!("cannot read `{shown}`: {error}{}", advice.unwrap_or_default()).into()
    })
}

/// One program of one or more files.
fn program(paths: &[PathBuf], options: &str) -> Result<Declaration, CommandError> {
    let mut source = SourceText::default();
    for path in paths {
        source.end_line();
        source.append(&read(path)?);
    }
    let includes: Vec<_> = options::parse(options)
        .into_iter()
        .filter(|option| option.kind == OptionKind::Include)
        .collect();
    let folders: Vec<PathBuf> = includes.iter().map(|option| option.value.clone().into()).collect();
    let embedded = embed(source, &folders, options)
        .map_err(|error| CannotCheck::new(error.message).at(error.place))?;
    let mut options = options.to_owned();
    // With its headers embedded a program needs no `-I`, and many drivers choke on a blank in one.
    for include in includes.iter().rev().filter(|_| !embedded.has_computed_include) {
        let has_space = options[include.range.end..].starts_with(' ');
        options.replace_range(include.range.start..include.range.end + usize::from(has_space), "");
    }
    let given_options = Some(SourceText::of_options(&options));
    if embedded.has_computed_include {
        let beside = paths
            .iter()
            .filter_map(|path| path.parent())
            // Some drivers take a backslash in an option for an escape.
            .map(|folder| {
                Path::new(".").join(folder).to_string_lossy().replace(MAIN_SEPARATOR, "/")
            });
        options.extend(words::distinct(beside).iter().map(|folder| {
            if folder.contains(' ') { format!(" -I \"{folder}\"") } else { format!(" -I {folder}") }
        }));
    }
    let mut declaration =
        Declaration { source: Arc::new(embedded.source), given_options, ..Declaration::default() };
    declaration.outer.name =
        paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join("+");
    declaration.outer.options = SourceText::of_options(&options);
    Ok(declaration)
}
