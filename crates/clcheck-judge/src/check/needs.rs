//! What a program needs on any device, and the problems that it has on any.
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
//! alternative of each group, and a problem is certain only if every world has it.

use std::sync::Arc;

use clcheck_frontend::{Analysis, Extent};
use clcheck_profile::macros::announced_by;
use clcheck_profile::{Profile, Support};
use clcheck_program::{Code, Requirement, Version};
use clcheck_report::{Evidence, Impact, Need, Needs, Problem};
use clcheck_text::Site;

use super::clauses::{self, Choice, UnmetClause};
use super::diagnostics::problem_for;
use super::languages::LaterLanguage;
use super::obstacles::Cure;
use super::pragmas::{missing_pragmas, unguarded_pragmas};
use super::search::{Alternative, ReadBranches, tested_macros};
use super::{Checker, View, blocks};
use crate::declarations::guesses;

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
    fn language(&self) -> Version {
        self.std.unwrap_or(Version::V1_2)
    }

    /// The least device. Like every compiler in use, it knows the names of later versions.
    fn minimum(&self) -> Profile {
        let mut minimum = Profile::baseline(self.language(), false);
        let name = |version: Version| format!("CL_VERSION_{version}").replace('.', "_");
        let names = Version::LANGUAGES.map(|version| (name(version), Some(version.as_macro())));
        minimum.macros.insert(self.language(), names.into());
        minimum.address_bits = Some(self.address_bits);
        minimum
    }

    /// The problems that need no target, for devices with 32-bit addresses.
    pub fn problems_with_narrow_addresses(&mut self) -> Vec<Problem> {
        let usual = std::mem::replace(&mut self.address_bits, 32);
        let problems = self.needs().problems;
        self.address_bits = usual;
        problems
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
            let need =
                |clause| need(Choice::of(clause), &obstacle.stop.site, obstacle.label(), false);
            unmet.extend(clauses.into_iter().map(need));
        }
        if !unmet.is_empty() {
            return unmet;
        }
        for used in &world.analysis.uses {
            for clause in clauses::unmet(used, &view) {
                if let UnmetClause::Missing(choice) = clause {
                    unmet.push(need(choice, &used.site, used.rule.what, used.rule.advisory));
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

        let readings: Vec<&Analysis> = worlds.iter().map(|world| &*world.analysis).collect();
        let mut problems = self.requirement_problems(&needs, &required, &readings);
        let mut in_source = self.problems_of_every(&worlds);
        if let Some((_, conflict)) = self.conflicting_language(Impact::Risk) {
            // The source was read in only one of the two languages.
            in_source.iter_mut().for_each(make_avoidable);
            problems.push(conflict);
        }
        problems.extend(self.option_problems(Impact::Risk));
        problems.extend(in_source);
        problems.extend(guesses(&self.unit));
        Needs { problems: self.own(problems), ..needs }
    }

    /// Like [`Self::needs`], for a check with no target. Nothing else would read the branches that
    /// only some devices take, so their mistakes are among the problems.
    pub fn needs_on_any_device(&mut self) -> Needs {
        let (mut needs, minimum) = (self.needs(), self.minimum());
        let least = View::new(&minimum, self.language());
        let analysis = self.analyse(&least);
        let mut lacked = tested_macros(&analysis);
        if lacked.is_empty() {
            return needs;
        }
        // Capabilities go together, so one reading covers most guards. Compilers' macros do not.
        lacked.retain(|name| {
            least.value(name).is_none() && announced_by(name, least.language).is_some()
        });
        let richest = Alternative { view: least.flipping(lacked.iter().copied()), macros: lacked };
        let singles = least.alternatives(&analysis).into_iter().filter(|own| own.macros.len() == 1);
        let mut read = ReadBranches::default();
        read.add(self, &least);
        for Alternative { view, macros } in [richest].into_iter().chain(singles) {
            if !read.add(self, &view) {
                continue;
            }
            let other = self.analyse(&view);
            for mistake in self.diagnostic_problems(&view, &other, !other.stops.is_empty()) {
                let place = &mistake.site.place;
                if mistake.code() != Code::InvalidCode
                    || needs.problems.iter().any(|own| own.site.place == *place)
                {
                    continue;
                }
                let has_it =
                    |own: &Analysis| own.diagnostics.iter().any(|own| own.site.place == *place);
                let name = self.deciding_macro(&least, &macros, Extent::Whole, &has_it);
                needs.problems.push(
                    mistake.with(Evidence::avoidable(Some(format!("`{name}`")))).of(&self.unit),
                );
            }
        }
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
                            ..need(choice, &used.site, used.rule.what, used.rule.advisory)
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

    /// The problems of all worlds. One that some world does without is avoidable.
    fn problems_of_every(&mut self, worlds: &[World]) -> Vec<Problem> {
        let each: Vec<Vec<Problem>> = worlds.iter().map(|world| self.problems_of(world)).collect();
        let mut problems: Vec<Problem> = Vec::new();
        for problem in each.iter().flatten() {
            if problems.iter().any(|known| known.is_same_as(problem)) {
                continue;
            }
            let fails = |own: &Vec<Problem>| {
                own.iter().any(|other| blocks(other) && other.site.place == problem.site.place)
            };
            let mut problem = problem.clone();
            if !each.iter().all(fails) {
                make_avoidable(&mut problem);
            }
            problems.push(problem);
        }
        problems
    }

    fn problems_of(&mut self, world: &World) -> Vec<Problem> {
        let (language, analysis) = (self.language(), &world.analysis);
        let view = View::new(&world.assumed, language);
        let obstacles = self.obstacles(&view, analysis);
        let mut problems = Vec::new();
        for obstacle in &obstacles {
            let problem = problem_for(&obstacle.stop);
            problems.push(match &obstacle.cure {
                Cure::None => problem,
                Cure::Language(needed) => {
                    Problem::new(LaterLanguage::new(None, *needed, None, language), problem.site)
                }
                Cure::Macro(evidence) => problem.with(evidence.clone()),
                Cure::Capabilities(_) => problem.with(Evidence::avoidable(None)),
            });
        }
        let mut in_code = self.language_problems(world, &view);
        in_code.extend(self.diagnostic_problems(&view, analysis, !obstacles.is_empty()));
        self.find_ways_past(&view, analysis, &mut in_code);
        problems.extend(in_code);
        problems.extend(missing_pragmas(&self.unit.declaration, &view, analysis));
        problems.extend(unguarded_pragmas(&view, analysis));
        problems.extend(self.unguarded_problems(analysis));
        problems
    }

    /// The uses that need a later language, or else an extension that is not declared.
    fn language_problems(&self, world: &World, view: &View<'_>) -> Vec<Problem> {
        let (language, mut problems) = (view.language, Vec::new());
        for used in &world.analysis.uses {
            for clause in clauses::unmet(used, view) {
                if let UnmetClause::Language(needed, capability) = clause {
                    problems.push(
                        LaterLanguage::new(Some(used), needed, capability, language).at(used),
                    );
                }
            }
            for choice in
                used.rule.needs.iter().filter_map(|clause| clauses::choice(used, clause, language))
            {
                let is_declared =
                    choice.usable.iter().any(|name| world.declared.support(name) == Support::Yes);
                if let Some(needed) = choice.first_needs.filter(|_| !is_declared) {
                    let mut kind =
                        LaterLanguage::new(Some(used), needed, Some(&choice.listed[0]), language);
                    kind.provided_by = choice.usable;
                    problems.push(kind.at(used));
                }
            }
        }
        problems
    }

    /// Notes which problems some devices avoid. Invalid code is avoided only by a reading with none.
    fn find_ways_past(&mut self, view: &View<'_>, analysis: &Analysis, problems: &mut [Problem]) {
        let is_valid = |other: &Analysis| {
            other.stops.is_empty()
                && other.diagnostics.iter().all(|own| own.code != Code::InvalidCode)
        };
        let mut past_mistakes = None;
        for problem in problems.iter_mut().filter(|problem| blocks(problem)) {
            let is_gone =
                |other: &Analysis| other.stops.is_empty() && !recurs_in(other, &problem.site);
            let evidence = if problem.code() == Code::InvalidCode {
                let way = past_mistakes
                    .get_or_insert_with(|| self.way_past(view, analysis, Extent::Whole, &is_valid));
                // Requiring the capability would only hide the mistake.
                way.clone().map(|evidence| match evidence {
                    Evidence::Avoidable { depends_on, .. } => Evidence::avoidable(depends_on),
                    other => other,
                })
            } else {
                self.way_past(view, analysis, Extent::Whole, &is_gone)
            };
            problem.evidence = evidence.unwrap_or(Evidence::Predicted);
        }
    }
}

fn make_avoidable(problem: &mut Problem) {
    if blocks(problem) {
        problem.evidence = Evidence::avoidable(None);
    }
}

/// Whether a reading has a use or a diagnostic at any place of a site.
fn recurs_in(analysis: &Analysis, site: &Site) -> bool {
    let uses = analysis.uses.iter().map(|used| &used.site);
    let mut sites = uses.chain(analysis.diagnostics.iter().map(|diagnostic| &diagnostic.site));
    sites.any(|other| {
        let mut places = other.place.iter().chain(&other.repeats);
        places.any(|place| site.place.as_ref() == Some(place) || site.repeats.contains(place))
    })
}

fn need(choice: Choice, site: &Site, what: &'static str, is_advisory: bool) -> Need {
    let Choice { listed: alternatives, usable, .. } = choice;
    Need { alternatives, usable, site: site.clone(), what, is_declared: false, is_advisory }
}

fn add(needs: &mut Vec<Need>, need: Need) {
    match needs.iter_mut().find(|known| known.alternatives == need.alternatives) {
        Some(known) => known.is_advisory &= need.is_advisory,
        None => needs.push(need),
    }
}
