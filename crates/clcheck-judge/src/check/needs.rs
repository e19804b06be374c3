//! What a program needs on any device, and how that compares with what it declares.
//!
//! Needs are found by experiment, because meeting one can make another branch of the source live:
//!
//! ```c
//! #ifndef cl_khr_fp64
//! #error "no doubles"
//! #endif
//! #ifdef cl_khr_fp64
//! void add(global long *sum) { atom_add(sum, 1L); }
//! #endif
//! ```
//!
//! Read on the specification's minimum, this stops at the `#error`, which `cl_khr_fp64` avoids. Read
//! again with that extension granted, it calls `atom_add` on a `long`, which needs
//! `cl_khr_int64_base_atomics`. A third reading finds nothing new, so those two are its needs.
//!
//! Each need or requirement is a group of alternatives. A *world* is the minimum with one
//! alternative of each group, and a finding is an error only if it is one in every world.

use std::collections::BTreeMap;
use std::sync::Arc;

use clcheck_frontend::{Analysis, Limit, builtins};
use clcheck_program::names::CORRECTLY_ROUNDED;
use clcheck_program::{Code, Requirement, Version};
use clcheck_text::Site;

use super::clauses::{self, Choice, UnmetClause, any_of};
use super::obstacles::Cure;
use super::pragmas::{missing_pragmas, unguarded_pragmas};
use super::unused::may_matter;
use super::{Checker, View};
use crate::{Finding, Level, Repair};
use clcheck_profile::{Profile, Support};
use clcheck_profile::{canonical, implied_by};

/// An extension or a feature that a program cannot do without.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Need {
    /// Any one of these will do.
    pub alternatives: Vec<String>,
    /// The first use.
    pub site: Site,
    /// What is used there.
    pub what: &'static str,
    /// Whether `requires` covers it.
    pub is_declared: bool,
    usable: Vec<String>,
    level: Level,
}

/// What holds for a program whatever the device.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Needs {
    /// The extensions and features beyond the minimum of its language.
    pub capabilities: Vec<Need>,
    /// The first use of 64-bit integers, which only embedded devices may lack.
    pub int64: Option<Site>,
    /// The most that any one kernel uses, and where.
    pub limits: BTreeMap<Limit, (u64, Site)>,
    /// The findings that need no target.
    pub findings: Vec<Finding>,
    /// Whether it has a kernel, on some device.
    pub has_kernel: bool,
    /// Whether all of the source was understood.
    pub is_complete: bool,
}

/// A way of meeting every group of alternatives, and the program as it reads then.
struct World {
    /// The minimum with one alternative of each group.
    assumed: Profile,
    /// The minimum with only the declared ones among those.
    declared: Profile,
    analysis: Arc<Analysis>,
}

/// Past this many combinations, each alternative is tried beside the first of the other groups.
const MOST_WORLDS: usize = 16;
/// A need can open a branch with further needs, but not for ever.
const MOST_ROUNDS: usize = 8;

/// For each world, the alternative that it takes of each group.
fn selections(groups: &[Vec<String>]) -> Vec<Vec<usize>> {
    let worlds = groups.iter().fold(1usize, |product, group| product.saturating_mul(group.len()));
    let mut selections = vec![vec![0; groups.len()]];
    for (index, group) in groups.iter().enumerate() {
        let bases = if worlds <= MOST_WORLDS { selections.len() } else { 1 };
        for (base, alternative) in
            (0..bases).flat_map(|base| (1..group.len()).map(move |alternative| (base, alternative)))
        {
            let mut selection = selections[base].clone();
            selection[index] = alternative;
            selections.push(selection);
        }
    }
    selections
}

impl Checker {
    pub(super) fn language(&self) -> Version {
        self.std.unwrap_or(Version::V1_2)
    }

    /// The least device. Like every compiler in use, it knows the names of later versions.
    pub(super) fn minimum(&self) -> Profile {
        let mut minimum = Profile::baseline(self.language(), false);
        let name = |version: Version| format!("CL_VERSION_{version}").replace('.', "_");
        let names = Version::LANGUAGES.map(|version| (name(version), Some(version.as_macro())));
        minimum.macros.insert(self.language(), names.into());
        minimum.address_bits = Some(self.address_bits);
        minimum
    }

    /// The findings that need no target, for devices with 32-bit addresses.
    pub fn findings_with_narrow_addresses(&mut self) -> Vec<Finding> {
        let usual = std::mem::replace(&mut self.address_bits, 32);
        let findings = self.needs().findings;
        self.address_bits = usual;
        findings
    }

    /// The worlds of some groups, of which the first `declared` come from `requires`.
    fn worlds(&mut self, groups: &[Vec<String>], declared: usize) -> Vec<World> {
        let minimum = self.minimum();
        let world = |selection: Vec<usize>| {
            let (mut assumed, mut only_declared) = (minimum.clone(), minimum.clone());
            for (index, (group, alternative)) in groups.iter().zip(selection).enumerate() {
                assumed.grant(&group[alternative]);
                if index < declared {
                    only_declared.grant(&group[alternative]);
                }
            }
            let analysis = self.analyse(&View::new(&assumed, self.language()));
            World { assumed, declared: only_declared, analysis }
        };
        selections(groups).into_iter().map(world).collect()
    }

    /// What a world lacks. If it meets an `#error`, its uses do not count: the author never meant
    /// the rest to be compiled there.
    fn unmet(&mut self, world: &World) -> Vec<Need> {
        let view = View::new(&world.assumed, self.language());
        let mut unmet = Vec::new();
        for obstacle in self.obstacles(&view, &world.analysis) {
            let Cure::Capabilities(clauses) = obstacle.cure.clone() else { continue };
            let need = |clause| {
                need(Choice::of(clause), &obstacle.stop.site, obstacle.label(), Level::Error)
            };
            unmet.extend(clauses.into_iter().map(need));
        }
        if !unmet.is_empty() {
            return unmet;
        }
        for used in &world.analysis.uses {
            for clause in clauses::unmet(used, &view) {
                if let UnmetClause::Missing(choice) = clause {
                    unmet.push(need(choice, &used.site, used.rule.what, clauses::level_of(used)));
                }
            }
        }
        unmet
    }

    /// Infers the needs.
    pub fn needs(&mut self) -> Needs {
        let required: Vec<Requirement> = self
            .unit
            .requires()
            .into_iter()
            .filter(|r| !r.alternatives.is_empty())
            .cloned()
            .collect();
        let mut groups: Vec<Vec<String>> =
            required.iter().map(|required| required.alternatives.clone()).collect();
        let mut worlds = self.worlds(&groups, required.len());
        let mut is_settled = false;
        for _ in 0..MOST_ROUNDS {
            let known = groups.len();
            for unmet in worlds.iter().flat_map(|world| self.unmet(world)) {
                if !groups.contains(&unmet.usable) {
                    groups.push(unmet.usable);
                }
            }
            is_settled = groups.len() == known;
            if is_settled {
                break;
            }
            worlds = self.worlds(&groups, required.len());
        }

        let mut needs = Needs { capabilities: self.needs_of_every(&worlds), ..Needs::default() };
        // A group that only a guard or one alternative needs is not among those. To find where it
        // is needed, read the program without it.
        for index in 0..groups.len() {
            if needs.capabilities.iter().any(|need| need.usable == groups[index]) {
                continue;
            }
            let others = [&groups[..index], &groups[index + 1..]].concat();
            for world in self.worlds(&others, 0) {
                for unmet in self.unmet(&world) {
                    add(
                        &mut needs.capabilities,
                        Need { is_declared: index < required.len(), ..unmet },
                    );
                }
            }
        }
        for demand in worlds.iter().flat_map(|world| &world.analysis.demands) {
            let most = needs.limits.entry(demand.limit).or_default();
            if demand.amount(None) > most.0 {
                *most = (demand.amount(None), demand.site.clone());
            }
        }
        let mut uses = worlds.iter().flat_map(|world| &world.analysis.uses);
        needs.int64 = uses
            .find(|used| clauses::mentions(used, "__opencl_c_int64"))
            .map(|used| used.site.clone());
        needs.limits.retain(|_, (amount, _)| *amount > 0);
        // A guard may hide every kernel from the least device.
        needs.has_kernel = worlds.iter().any(|world| {
            !world.analysis.outline.kernels.is_empty() || !world.analysis.reads.is_empty()
        });
        needs.is_complete = is_settled && worlds.iter().all(|world| world.analysis.is_complete());

        let mut findings = self.declaration_findings(&needs, &required, &worlds);
        let mut in_source = self.findings_of_every(&worlds);
        if let Some((_, conflict)) = self.conflicting_language() {
            // The source was read in only one of the two languages.
            for finding in &mut in_source {
                finding.level = finding.level.min(Level::Warning);
            }
            findings.push(conflict);
        }
        findings.extend(self.option_findings());
        findings.extend(in_source);
        needs.findings = findings.into_iter().filter_map(|finding| self.finish(finding)).collect();
        needs
    }

    /// The needs that the uses of every world have.
    fn needs_of_every(&self, worlds: &[World]) -> Vec<Need> {
        let (language, minimum) = (self.language(), Profile::baseline(self.language(), false));
        let has = |profile: &Profile, choice: &Choice| {
            choice.listed.iter().any(|name| profile.support(name) == Support::Yes)
        };
        let needs_of = |world: &World| {
            let mut needs = Vec::new();
            for used in &world.analysis.uses {
                let choices = used
                    .rule
                    .needs
                    .iter()
                    .filter_map(|clause| clauses::choice(used, clause, language));
                // While the language is too old, ask for no declaration: which feature it takes
                // depends on the language that the user moves to.
                let needs_later_language = matches!(
                    clauses::unmet(used, &View::new(&minimum, language))[..],
                    [UnmetClause::Language(..)]
                );
                for choice in choices.filter(|choice| !has(&minimum, choice)) {
                    let is_declared = needs_later_language || has(&world.declared, &choice);
                    add(
                        &mut needs,
                        Need {
                            is_declared,
                            ..need(choice, &used.site, used.rule.what, clauses::level_of(used))
                        },
                    );
                }
            }
            needs
        };
        let common = |mut all: Vec<Need>, own: Vec<Need>| {
            all.retain_mut(|need| {
                let same = own.iter().find(|other| other.alternatives == need.alternatives);
                need.is_declared &= same.is_some_and(|same| same.is_declared);
                same.is_some()
            });
            all
        };
        worlds.iter().map(needs_of).reduce(common).unwrap_or_default()
    }

    fn declaration_findings(
        &self,
        needs: &Needs,
        required: &[Requirement],
        worlds: &[World],
    ) -> Vec<Finding> {
        if !self.unit.declaration.declares {
            return Vec::new();
        }
        let undeclared = needs
            .capabilities
            .iter()
            .filter(|need| !need.is_declared && need.alternatives != [CORRECTLY_ROUNDED]);
        let mut findings: Vec<Finding> = undeclared.map(|need| self.undeclared(need)).collect();
        // The part that was not understood may use any requirement, as may what a sample stands for.
        if !needs.is_complete || self.unit.declaration.has_samples() {
            return findings;
        }
        let uses = worlds.iter().flat_map(|world| &world.analysis.uses);
        let mut wanted: Vec<&str> = uses
            .flat_map(|used| used.rule.needs.iter().flatten())
            .filter_map(|way| way.capability)
            .collect();
        wanted.extend(
            needs.capabilities.iter().flat_map(|need| &need.alternatives).map(String::as_str),
        );
        for required in required {
            // An extension with no syntax of its own may be needed by the host's code.
            let is_unused = |name: &String| {
                let name = canonical(name);
                let is_needed = |other: &str| {
                    needs
                        .capabilities
                        .iter()
                        .any(|need| need.alternatives.iter().any(|own| own == other))
                };
                builtins::is_inferred(name)
                    && !wanted.contains(&name)
                    && !implied_by(name).into_iter().any(is_needed)
                    && !worlds.iter().any(|world| may_matter(name, &world.analysis))
            };
            if required.alternatives.iter().all(is_unused) {
                findings.push(self.unused(required));
            }
        }
        findings
    }

    fn undeclared(&self, need: &Need) -> Finding {
        let message = format!(
            "`{}` needs {}, but does not declare it",
            self.unit.title(),
            any_of(&need.alternatives)
        );
        let entry = need.usable.join(" | ");
        let help = if self.is_macro() {
            format!("add `{entry}` to `requires`, or try `cargo clcheck --fix`")
        } else {
            format!("add `{entry}` to its requirements")
        };
        let finding =
            Finding::new(Code::UndeclaredRequirement, need.level, message).at(need.site.clone());
        Finding {
            repair: Some(Repair::Add(need.usable.clone())),
            ..finding.label(need.what).about(&need.alternatives[0]).help(help)
        }
    }

    fn unused(&self, required: &Requirement) -> Finding {
        let message = format!("`{}` requires {required}, but does not use it", self.unit.name());
        let finding = Finding::new(Code::UnusedRequirement, Level::Warning, message)
            .at(Site::at(required.place.clone()));
        let finding = finding
            .about(&required.alternatives[0])
            .note("a requirement excludes the devices that lack it, even when unused");
        let help =
            if self.is_macro() { "remove it, as `cargo clcheck --fix` does" } else { "remove it" };
        Finding { repair: required.place.clone().map(Repair::Remove), ..finding.help(help) }
    }

    /// The findings of all worlds. An error is one only if every world has it.
    fn findings_of_every(&mut self, worlds: &[World]) -> Vec<Finding> {
        let each: Vec<Vec<Finding>> = worlds.iter().map(|world| self.findings_of(world)).collect();
        let mut findings: Vec<Finding> = Vec::new();
        for finding in each.iter().flatten() {
            if !findings.iter().any(|known| known.has_same_cause(finding)) {
                let fails = |own: &Vec<Finding>| {
                    own.iter().any(|other| {
                        other.level == Level::Error && other.site.place == finding.site.place
                    })
                };
                let level = if each.iter().all(fails) {
                    finding.level
                } else {
                    finding.level.min(Level::Warning)
                };
                findings.push(Finding { level, ..finding.clone() });
            }
        }
        findings
    }

    fn findings_of(&mut self, world: &World) -> Vec<Finding> {
        let (language, analysis) = (self.language(), &world.analysis);
        let view = View::new(&world.assumed, language);
        let obstacles = self.obstacles(&view, analysis);
        let mut mistakes = self.diagnostic_findings(&view, analysis, !obstacles.is_empty());
        let is_mistake = |finding: &Finding| finding.code == Code::InvalidCode;
        if mistakes.iter().any(is_mistake)
            && let Some(subject) = self.way_past_mistakes(&view, analysis)
        {
            for mistake in mistakes.iter_mut().filter(|finding| is_mistake(finding)) {
                mistake.level = Level::Warning;
                mistake.notes.push(format!("it depends on {subject}, so some devices avoid it"));
            }
        }
        let mut findings = Vec::new();
        for obstacle in obstacles {
            let finding = self.finding_for(&obstacle.stop, Level::Error);
            findings.push(match obstacle.cure {
                Cure::None => finding,
                Cure::Language(needed) => {
                    self.needs_language("this", needed, language).at(finding.site)
                }
                Cure::Macro(name) => Finding {
                    level: Level::Warning,
                    ..finding.note(format!("it depends on `{name}`, so some devices avoid it"))
                },
                Cure::Capabilities(_) => Finding { level: Level::Warning, ..finding },
            });
        }
        let explained = findings.len();
        for used in &analysis.uses {
            for clause in clauses::unmet(used, &view) {
                if let UnmetClause::Language(needed, capability) = clause {
                    findings.push(self.language_finding(used, needed, capability, language));
                }
            }
            for choice in
                used.rule.needs.iter().filter_map(|clause| clauses::choice(used, clause, language))
            {
                let is_declared =
                    choice.usable.iter().any(|name| world.declared.support(name) == Support::Yes);
                if let Some(needed) = choice.first_needs
                    && !is_declared
                {
                    let finding =
                        self.language_finding(used, needed, Some(&choice.listed[0]), language);
                    let note = format!(
                        "in OpenCL C {language}, only {} provides it",
                        any_of(&choice.usable)
                    );
                    findings.push(Finding { level: Level::Warning, ..finding.note(note) });
                }
            }
        }
        findings.extend(mistakes);
        self.lower_avoidable(&view, analysis, &mut findings[explained..]);
        findings.extend(missing_pragmas(&view, analysis));
        findings.extend(unguarded_pragmas(&view, analysis));
        findings.extend(self.unguarded_findings(analysis));
        findings
    }
}

fn need(choice: Choice, site: &Site, what: &'static str, level: Level) -> Need {
    Need {
        alternatives: choice.listed,
        usable: choice.usable,
        site: site.clone(),
        what,
        is_declared: false,
        level,
    }
}

fn add(needs: &mut Vec<Need>, need: Need) {
    match needs.iter_mut().find(|known| known.alternatives == need.alternatives) {
        Some(known) => known.level = known.level.max(need.level),
        None => needs.push(need),
    }
}
