//! From analyses to needs, judgements and findings.

mod avoidable;
mod branches;
mod clauses;
mod diagnostics;
mod doubts;
mod judge;
mod known_drivers;
mod limits;
mod needs;
mod objection;
mod obstacles;
mod options;
mod pragmas;
mod shapes;
mod unused;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use clcheck_frontend::{Analyser, Analysis, Extent, Question, Target};
use clcheck_program::{Code, LintLevels, Skipped, Unit, Version};
use clcheck_text::Site;

pub use self::judge::Judgement;
pub use self::needs::{Need, Needs};
pub use self::objection::{Objection, Reason, Weight};
use crate::{Finding, Level};
use clcheck_profile::canonical;
use clcheck_profile::macros::{Definition, is_target_macro, named_version};
use clcheck_profile::{Profile, Support};

const GENERIC: &str = "__opencl_c_generic_address_space";

/// Each value that is tried for a macro costs a reading of the program.
const MOST_VALUES: usize = 6;

/// Checks one program against any number of targets, reading it as seldom as it can.
///
/// Deeply nested source needs a deep stack: run it under [`clcheck_text::limits::with_stack`].
pub struct Checker {
    unit: Unit,
    /// The language that the program asks for.
    std: Option<Version>,
    levels: LintLevels,
    analyser: Analyser,
    /// The width of addresses for which needs are inferred.
    address_bits: u64,
    /// The sets of doubts whose every combination passed on some target.
    harmless_doubts: Vec<Vec<doubts::Doubt>>,
}

/// A target, the language that it compiles, and any macros that are supposed to be otherwise.
#[derive(Clone)]
struct View<'a> {
    profile: &'a Profile,
    language: Version,
    supposed: Vec<(String, Option<i64>)>,
    /// The questions whose answer is supposed to be the other one.
    reversed: Vec<Question>,
    /// Whether its driver will be asked, so that there is no need to guess what it lets through.
    is_live: bool,
    /// The profile's macros that were asked for, by language. Its other views share them.
    definitions: Rc<RefCell<BTreeMap<Version, HashMap<String, Definition>>>>,
}

impl<'a> View<'a> {
    fn new(profile: &'a Profile, language: Version) -> Self {
        let (supposed, reversed, definitions) = Default::default();
        Self { profile, language, supposed, reversed, is_live: false, definitions }
    }

    /// A macro as the profile has it. Every reading asks again, and the answer takes long to derive.
    fn definition(&self, name: &str) -> Definition {
        let mut all = self.definitions.borrow_mut();
        let known = all.entry(self.language).or_default();
        known.get(name).copied().unwrap_or_else(|| {
            let definition = self.profile.macro_definition(name, self.language);
            known.insert(name.to_owned(), definition);
            definition
        })
    }

    fn value(&self, name: &str) -> Option<i64> {
        let supposed = self.supposed.iter().rfind(|(known, _)| known == name);
        supposed.map_or_else(|| self.definition(name).value(), |(_, value)| *value)
    }

    /// The same target with these macros the other way round.
    fn flipping<'n>(&self, names: impl IntoIterator<Item = &'n str>) -> Self {
        let mut flipped = self.clone();
        for name in names {
            let value = match (name, self.value(name)) {
                ("__OPENCL_VERSION__", version) => {
                    Some(if version >= Some(300) { 120 } else { 310 })
                }
                (_, Some(_)) => None,
                (_, None) => Some(named_version(name).map_or(1, Version::as_macro)),
            };
            flipped.supposed.push((name.to_owned(), value));
        }
        flipped
    }

    /// The same target with each other value of a macro that may change what the program does.
    fn varying(&self, name: &str, analysis: &Analysis) -> Vec<Self> {
        let compared = analysis.comparisons.iter().filter(|(own, _)| own == name);
        let values = compared.flat_map(|(_, value)| [*value, value.saturating_add(1)]);
        let mut views = vec![self.flipping([name])];
        for value in values.filter(|value| self.value(name) != Some(*value)).take(MOST_VALUES) {
            let mut view = self.clone();
            view.supposed.push((name.to_owned(), Some(value)));
            views.push(view);
        }
        views
    }

    /// What the profile says to a question.
    fn knowledge(&self, question: Question) -> Support {
        match question {
            // Supposing that a capability's macro is defined supposes the capability too.
            Question::Has(name) => {
                match self.supposed.iter().rfind(|(known, _)| canonical(known) == name) {
                    Some((_, value)) => value.is_some().into(),
                    None if name != GENERIC => self.profile.support(name),
                    None if self.language == Version::V2_0 => Support::Yes,
                    // Such a driver types pointers as if it had the feature.
                    None if self.profile.leniency(name).is_some() => {
                        self.profile.support(name).max(Support::Unknown)
                    }
                    None => self.profile.support(name),
                }
            }
            Question::Defines(name) => self.value(name).is_some().into(),
            Question::WideAddresses => self.profile.address_bits.map(|bits| bits != 32).into(),
            Question::LanguageFrom(language) => (self.language >= language).into(),
        }
    }
}

impl Target for View<'_> {
    fn may_define(&self, name: &str) -> bool {
        is_target_macro(name)
    }

    fn macro_value(&self, name: &str) -> Option<i64> {
        self.value(name)
    }

    fn answer(&self, question: Question) -> bool {
        let usual = match self.knowledge(question) {
            Support::Unknown => question == Question::WideAddresses,
            known => known == Support::Yes,
        };
        usual != self.reversed.contains(&question)
    }
}

impl Checker {
    /// Lexes a program.
    pub fn new(unit: &Unit, levels: &LintLevels) -> Self {
        Self {
            unit: unit.clone(),
            std: unit.std(),
            levels: levels.clone(),
            analyser: Analyser::new(unit),
            address_bits: 64,
            harmless_doubts: Vec::new(),
        }
    }

    /// Also runs the lints that follow control flow, such as `barrier-divergence`.
    #[cfg(feature = "flow")]
    pub fn with_flow_lints(self) -> Self {
        Self { analyser: self.analyser.with_flow_lints(), ..self }
    }

    /// Also describes the kernels, for [`Judgement::signature`].
    pub fn with_signatures(self) -> Self {
        Self { analyser: self.analyser.with_signatures(), ..self }
    }

    /// The language in which a target compiles the program.
    pub fn language_on(&self, profile: &Profile) -> Version {
        self.std.unwrap_or_else(|| profile.default_language())
    }

    /// Whether the program tests any macro that a target defines.
    pub fn reads_macros_of(&mut self, profile: &Profile) -> bool {
        let analysis = self.analyse(&View::new(profile, self.language_on(profile)));
        !analysis.reads.is_empty()
    }

    /// The ids of the table's rules that the program meets on a target.
    pub fn rules_on(&mut self, profile: &Profile) -> Vec<&'static str> {
        let analysis = self.analyse(&View::new(profile, self.language_on(profile)));
        analysis.uses.iter().map(|used| used.rule.id).collect()
    }

    fn analyse(&mut self, view: &View<'_>) -> Arc<Analysis> {
        self.read(view, Extent::Whole)
    }

    fn read(&mut self, view: &View<'_>, extent: Extent) -> Arc<Analysis> {
        self.analyser.analyse(view.language, view, extent)
    }

    /// Names the program in a finding, and applies `allow` and the settings.
    fn finish(&self, finding: Finding) -> Option<Finding> {
        finding.of(&self.unit).levelled(&self.unit.declaration.allow, &self.levels)
    }

    /// Whether the program is a `cl_kernel!` or in a manifest, so that advice may speak of its fields.
    fn is_macro(&self) -> bool {
        self.unit.declaration.place.is_some()
    }
}

/// The finding for a `cl_kernel!` that could not be evaluated, unless it is allowed.
pub fn skipped_finding(skipped: &Skipped, levels: &LintLevels) -> Option<Finding> {
    let message = format!("`{}` was not checked: {}", skipped.name, skipped.reason);
    let mut finding = Finding::new(Code::NotAnalysed, Level::Warning, message)
        .at(Site::at(skipped.place.clone()));
    finding.program = Some(skipped.name.clone());
    finding.levelled(&skipped.allow, levels)
}

/// Settles the findings of one declaration's units against each other: a requirement that several
/// share is unused only if none of them uses it, and is reported once.
pub fn reconcile<'a>(units: &[Unit], needs: impl Iterator<Item = &'a mut Needs>) {
    let mut needs: Vec<&mut Needs> = needs.collect();
    let is_unused = |finding: &Finding| finding.code == Code::UnusedRequirement;
    let flagged: Vec<_> = needs
        .iter()
        .flat_map(|needs| &needs.findings)
        .filter(|f| is_unused(f))
        .map(|f| f.site.place.clone())
        .collect();
    let mut reported = Vec::new();
    for needs in &mut needs {
        needs.findings.retain_mut(|finding| {
            let place = finding.site.place.clone();
            if !is_unused(finding) || place.is_none() {
                return true;
            }
            let sharers = units
                .iter()
                .filter(|unit| unit.requires().iter().any(|required| required.place == place))
                .count();
            finding.variant.take_if(|_| sharers > 1);
            let keep = flagged.iter().filter(|other| **other == place).count() == sharers
                && !reported.contains(&place);
            reported.push(place);
            keep
        });
    }
}
