//! Warns of valid code that the target's driver is known to refuse or get wrong.

use std::ops::Range;

use clcheck_frontend::Analysis;
use clcheck_profile::Profile;
use clcheck_profile::behaviour::{Behaviour, Bug, Condition, OptionShape};
use clcheck_program::options::{self, BuildOption, OptionKind};
use clcheck_program::{Code, Unit};
use clcheck_report::{Context, Impact, Kind, Problem, Words};
use clcheck_text::Site;

/// A program or a call meets the trigger of a driver's bug.
#[derive(Debug)]
pub struct KnownBug {
    /// The bug's row.
    pub row: &'static Behaviour,
    /// What the row says of it.
    pub bug: &'static Bug,
}

impl KnownBug {
    /// The bug of a device's driver in a call of the host's, which has this size.
    pub fn of_call(profile: &Profile, function: &str, bytes: u64) -> Option<Self> {
        let is_met = |bug: &Bug| matches!(bug.conditions[..], [Condition::Host(name, least)] if name == function && bytes >= least);
        profile.bugs().find(|(_, bug)| is_met(bug)).map(|(row, bug)| Self { row, bug })
    }
}

impl Kind for KnownBug {
    fn class(&self) -> (Code, Impact) {
        (Code::KnownDriverBug, Impact::Risk)
    }

    fn subject(&self) -> Option<String> {
        Some(self.row.id.into())
    }

    fn words(&self, context: &Context) -> Words {
        let Behaviour { what, versions, source, .. } = self.row;
        // The targets of a build are named for it.
        let message = match context.unit {
            Some(_) => format!("the driver {what}"),
            None => format!("{} {what}", context.device),
        };
        Words::new(message)
            .note(format!("versions: {versions}"))
            .note(format!("source: {source}"))
            .help(self.bug.advice)
    }
}

/// The bugs of a target's driver that a program meets.
pub(super) fn met(profile: &Profile, unit: &Unit, analysis: &Analysis) -> Vec<Problem> {
    let problem = |(row, bug): (_, &'static Bug)| {
        let mut sites = bug.conditions.iter().map(|condition| site_of(*condition, unit, analysis));
        let first = sites.next()??;
        sites.all(|site| site.is_some()).then(|| Problem::new(KnownBug { row, bug }, first))
    };
    profile.bugs().filter_map(problem).collect()
}

/// `None` if the condition does not hold.
fn site_of(condition: Condition, unit: &Unit, analysis: &Analysis) -> Option<Site> {
    let given = unit.declaration.given_options.as_ref().unwrap_or(&unit.options);
    let text = given.as_str();
    let range = match condition {
        Condition::Source(pattern) => {
            let found = analysis.patterns.iter().find(|(own, _)| *own == pattern);
            return found.map(|(_, site)| site.clone());
        }
        Condition::CompiledApart => return unit.declaration.is_part.then(Site::default),
        Condition::Optimised => {
            return (!options::has(text, OptionKind::NoOptimiser)).then(Site::default);
        }
        Condition::Host(..) => return None,
        Condition::Defines(name) => {
            let defines = |own: &BuildOption| {
                own.kind == OptionKind::Define && own.value.split('=').next() == Some(name)
            };
            options::parse(text).into_iter().find(defines)?.range
        }
        Condition::Options(shape) => find_shape(shape, text)?,
    };
    Some(Site::at(given.place(range)))
}

fn find_shape(shape: OptionShape, text: &str) -> Option<Range<usize>> {
    let options = options::parse(text);
    let is_free = |at: &usize| !options.iter().any(|own| own.range.contains(at));
    let has_shape = |(index, option): &(usize, &BuildOption)| {
        let written = &text[option.range.clone()];
        match (shape, option.kind) {
            (OptionShape::IncludeDot, OptionKind::Include) => {
                written == "-I."
                    && options.get(index + 1).is_some_and(|next| next.kind == OptionKind::Define)
            }
            (OptionShape::QuotedInclude, OptionKind::Include) => written.ends_with('"'),
            (OptionShape::QuotedValue, OptionKind::Define) => {
                written.split_once('=').is_some_and(|(_, value)| value.starts_with('"'))
            }
            _ => false,
        }
    };
    match shape {
        OptionShape::TwoSpaces => {
            text.match_indices("  ").map(|(at, _)| at).find(is_free).map(|at| at..at + 2)
        }
        _ => options.iter().enumerate().find(has_shape).map(|(_, option)| option.range.clone()),
    }
}
