//! The problems with `#pragma OPENCL EXTENSION`: one that is missing, and one too many.

use clcheck_frontend::{Analysis, Use};
use clcheck_profile::Support;
use clcheck_program::{Code, Declaration};
use clcheck_report::{Context, Impact, Kind, Problem, Words};
use clcheck_text::directives::Outline;
use clcheck_text::{Fix, Place, Site};

use super::{View, clauses};

#[derive(Debug)]
enum PragmaProblem {
    Unguarded(String),
    /// With what is used, and the edit that adds the pragma.
    Missing(String, &'static str, Option<Fix>),
}

impl Kind for PragmaProblem {
    fn class(&self) -> (Code, Impact) {
        match self {
            Self::Unguarded(_) => (Code::UnguardedPragma, Impact::Risk),
            Self::Missing(..) => (Code::MissingPragma, Impact::Risk),
        }
    }

    fn capability(&self) -> Option<&str> {
        let (Self::Unguarded(name) | Self::Missing(name, ..)) = self;
        Some(name)
    }

    fn fix(&self) -> Option<Fix> {
        if let Self::Missing(.., fix) = self { fix.clone() } else { None }
    }

    fn words(&self, _: &Context) -> Words {
        match self {
            Self::Unguarded(name) => Words::new(format!(
                "{name} is enabled but not needed, and some compilers refuse to enable what a device lacks"
            ))
            .help(format!("remove the pragma, or guard it with `#ifdef {name}`")),
            Self::Missing(name, what, _) => {
                Words::new(format!("{name} is used without its pragma, which some compilers insist on"))
                    .label(*what)
                    .help(format!("put `#pragma OPENCL EXTENSION {name} : enable` before it"))
            }
        }
    }
}

/// The pragmas that enable what a target lacks.
pub(super) fn unguarded_pragmas(view: &View<'_>, analysis: &Analysis) -> Vec<Problem> {
    let pragmas = analysis.pragmas.iter();
    let lacked =
        pragmas.filter(|(name, _)| name != "all" && view.profile.support(name) == Support::No);
    lacked
        .map(|(name, site)| Problem::new(PragmaProblem::Unguarded(name.clone()), site.clone()))
        .collect()
}

pub(super) fn missing_pragmas(
    declaration: &Declaration,
    view: &View<'_>,
    analysis: &Analysis,
) -> Vec<Problem> {
    let mut problems = Vec::new();
    let wants_pragma = |used: &&Use| {
        used.rule.pragma_before > Some(view.language) && clauses::unmet(used, view).is_empty()
    };
    // The front end has the errors, for the uses that compilers refuse without the pragma.
    let is_refused = |name| {
        analysis
            .diagnostics
            .iter()
            .any(|own| (own.code, own.capability) == (Code::MissingPragma, Some(name)))
    };
    for used in analysis.uses.iter().filter(wants_pragma) {
        for clause in &used.rule.needs {
            let mut names = clause.iter().filter_map(|alternative| alternative.capability);
            let is_enabled =
                |name: &str| used.enabled.iter().any(|enabled| enabled == name || enabled == "all");
            if let Some(name) =
                clause[0].capability.filter(|name| !names.any(is_enabled) && !is_refused(*name))
            {
                problems.push(Problem::new(
                    PragmaProblem::Missing(
                        name.into(),
                        used.rule.what,
                        fix(declaration, name, &used.site),
                    ),
                    used.site.clone(),
                ));
            }
        }
    }
    problems
}

/// The edit that enables an extension at the start of the file or the Rust string that uses it.
pub(super) fn fix(declaration: &Declaration, name: &str, site: &Site) -> Option<Fix> {
    let (source, used) = (&declaration.source, site.place.as_ref()?);
    let offset = source.offset_of(used)?;
    let (first, _) =
        source.pieces().find(|(origin, _)| origin.file().path() == used.file().path())?;
    let (file, start, text) = (first.file(), first.range().start, source.to_text());
    // In any other kind of string, a line break would need an escape.
    let is_in_rust = file.path().ends_with(".rs")
        && file.text()[..start].ends_with('"')
        && !declaration.is_captured;
    let before = &text[..source.offset_of(first)?];
    let outline = Outline::of(&text);
    let is_disabled =
        outline.directives.iter().any(|own| own.name == "pragma" && own.rest.ends_with("disable"));
    if !(start == 0 || is_in_rust) || !(before.is_empty() || before.ends_with('\n')) || is_disabled
    {
        return None;
    }
    let pragma = format!("#pragma OPENCL EXTENSION {name} : enable");
    // Devices that never reach the use may lack the extension.
    let is_guarded =
        outline.is_conditional(offset) || !site.labels.is_empty() || declaration.unit_count() > 1;
    let lines = if is_guarded {
        format!("#ifdef {name}\n{pragma}\n#endif\n")
    } else {
        format!("{pragma}\n")
    };
    let lines = if file.text().contains("\r\n") { lines.replace('\n', "\r\n") } else { lines };
    (!file.text()[start..].starts_with(&lines)).then(|| Fix {
        message: format!("add `{pragma}`"),
        edits: vec![(Place::new(file, start..start), lines)],
        // This one makes constants such as `0.1` doubles.
        is_safe: name != "cl_khr_fp64" && name != "cl_amd_fp64",
    })
}
