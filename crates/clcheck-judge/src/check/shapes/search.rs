//! Reads a program as every kind of device would, as far as its shapes can tell them apart.
//!
//! Trying every combination of the macros that a program tests would take too long. But a reading
//! says which macros each place depends on, so only the macros of a single place are combined:
//!
//! ```c
//! #ifdef cl_khr_fp16
//! half twice(half x) { return x + x; }
//! #endif
//! #if defined(cl_khr_fp64) && defined(__NVPTX__)
//! typedef double real;
//! #endif
//! ```
//!
//! This takes five readings: the least device, each macro alone, and the last two together. A
//! reading that does not compile stands for no device, so the macros on which its error depends are
//! varied.

use std::collections::{BTreeSet, HashSet, VecDeque};

use clcheck_frontend::Question;
use clcheck_frontend::shapes::{Dependencies, Failure, Reading};
use clcheck_program::Version;

use super::Refusal;
use super::compare::Comparison;
use crate::check::{Checker, View};
use clcheck_profile::macros::{announced_by, named_version, possible_values};
use clcheck_profile::{Profile, Support};

/// The search stops at `MOST_READINGS`, or past `LEAST_READINGS` once it has read `MOST_TOKENS`.
const MOST_READINGS: usize = 600;
const LEAST_READINGS: usize = 16;
const MOST_TOKENS: usize = 3_000_000;

/// With more ways than this to meet the requirements, further alternatives narrow nothing.
const MOST_BASES: usize = 32;

/// The values that are tried for a macro that may have any value.
const SOME_VALUES: [Option<i64>; 3] = [None, Some(1), Some(1 << 20)];

/// The least device for one choice among the alternatives of the requirements.
struct BaseDevice {
    /// The device that the search starts from.
    start: Profile,
    /// The same in the embedded profile. Every device has these capabilities.
    least: Profile,
    /// The chosen alternatives.
    chosen: Vec<String>,
}

/// A device to read the program for, as a base device with some changes.
#[derive(Clone, Default)]
struct Trial {
    base: usize,
    supposed: BTreeSet<(String, Option<i64>)>,
    reversed: Vec<Question>,
    /// The macros that were changed to explore a place, and not to get past an error.
    focus: BTreeSet<String>,
}

struct Search {
    /// The language, if the program asks for one.
    std: Option<Version>,
    bases: Vec<BaseDevice>,
    queue: VecDeque<Trial>,
    queued: HashSet<String>,
    /// Whether a trial was dropped because the queue was full.
    has_dropped: bool,
}

impl Checker {
    /// Compares the readings. An error says why the whole program has no shapes.
    pub(super) fn search(&mut self) -> Result<Comparison, Refusal> {
        let language = self.std.unwrap_or(Version::V1_2);
        let mut search = Search::new(self.std, self.ways_to_meet_requirements(language));
        let (mut comparison, mut error) = (Comparison::default(), None);
        let (mut readings, mut tokens) = (0, 0);
        while readings < MOST_READINGS && (readings < LEAST_READINGS || tokens < MOST_TOKENS) {
            let Some(trial) = search.queue.pop_front() else { break };
            let view = View {
                supposed: trial.supposed.iter().cloned().collect(),
                reversed: trial.reversed.clone(),
                ..View::new(&search.bases[trial.base].start, language)
            };
            let reading = self.analyser.shapes(language, &view);
            (readings, tokens) = (readings + 1, tokens + reading.tokens);
            search.follow(&trial, &reading);
            if let Some((failure, diagnostic)) = &reading.failure {
                if *failure == Failure::NotUnderstood {
                    return Err(Refusal::after("it was not fully analysed", diagnostic));
                }
                error.get_or_insert_with(|| Refusal::after("it has a mistake", diagnostic));
            }
            let is_free = |(name, value): &(String, Option<i64>)| {
                !search.other_values(&trial, name, *value).is_empty()
            };
            let free: Vec<bool> = reading.reads.iter().map(is_free).collect();
            comparison.add(reading, search.subjects(&trial), &free);
        }
        if let Some(error) = error.filter(|_| !comparison.has_sound_reading) {
            return Err(error);
        }
        if search.queue.iter().any(|trial| trial.focus.is_empty()) {
            return Err(Refusal::new("its macros have more combinations than clcheck tries"));
        }
        comparison.is_cut_short = search.has_dropped || !search.queue.is_empty();
        Ok(comparison)
    }

    fn ways_to_meet_requirements(&self, language: Version) -> Vec<BaseDevice> {
        let mut ways = vec![Vec::new()];
        for required in self.unit.requires() {
            let alternatives = &required.alternatives;
            if (1..=MOST_BASES).contains(&(ways.len() * alternatives.len())) {
                let with = |way: &Vec<String>, one: &String| {
                    [&way[..], std::slice::from_ref(one)].concat()
                };
                let each =
                    ways.iter().flat_map(|way| alternatives.iter().map(|one| with(way, one)));
                ways = each.collect();
            }
        }
        let base = |chosen: Vec<String>| {
            let [start, least] = [false, true].map(|embedded| {
                let mut profile = Profile::baseline(language, embedded);
                chosen.iter().for_each(|capability| profile.grant(capability));
                profile
            });
            BaseDevice { start, least, chosen }
        };
        ways.into_iter().map(base).collect()
    }
}

impl Search {
    fn new(std: Option<Version>, bases: Vec<BaseDevice>) -> Self {
        let queue = (0..bases.len()).map(|base| Trial { base, ..Trial::default() }).collect();
        Self { std, bases, queue, queued: HashSet::new(), has_dropped: false }
    }

    /// Queues the trials that differ from `trial` in one macro or answer that matters.
    fn follow(&mut self, trial: &Trial, reading: &Reading) {
        for &question in &reading.questions {
            let is_settled = match question {
                Question::Has(name) => self.bases[trial.base].least.support(name) == Support::Yes,
                Question::LanguageFrom(_) => self.std.is_some(),
                Question::Defines(_) | Question::WideAddresses => false,
            };
            if !is_settled && !trial.reversed.contains(&question) {
                let mut next = trial.clone();
                next.reversed.push(question);
                self.push(next);
            }
        }
        let macros = |dependencies: Dependencies| {
            dependencies.macros().filter_map(|index| reading.reads.get(index))
        };
        if let Some((Failure::InDeclarations(dependencies), _)) = reading.failure {
            self.has_dropped |= dependencies.has(Dependencies::FURTHER_MACRO);
            macros(dependencies).for_each(|read| self.vary(trial, read, false));
            return;
        }
        let mut wanted = BTreeSet::new();
        for &place in &reading.places {
            self.has_dropped |= place.has(Dependencies::FURTHER_MACRO);
            if trial.focus.iter().all(|own| macros(place).any(|(name, _)| name == own)) {
                wanted.extend(macros(place));
            }
        }
        wanted.into_iter().for_each(|read| self.vary(trial, read, true));
    }

    fn vary(&mut self, trial: &Trial, (name, value): &(String, Option<i64>), is_focus: bool) {
        if trial.supposed.iter().any(|(own, _)| own == name) {
            return;
        }
        for other in self.other_values(trial, name, *value) {
            let mut next = trial.clone();
            next.supposed.insert((name.clone(), other));
            if is_focus {
                next.focus.insert(name.clone());
            }
            self.push(next);
        }
    }

    fn push(&mut self, mut trial: Trial) {
        trial.reversed.sort_by_key(|question| format!("{question:?}"));
        let Trial { base, supposed, reversed, focus } = &trial;
        let key = format!("{base}  {supposed:?} {reversed:?} {focus:?}");
        if self.queued.contains(&key) {
            return;
        }
        if self.queue.len() > MOST_READINGS && !focus.is_empty() {
            self.has_dropped = true;
            return;
        }
        self.queued.insert(key);
        self.queue.push_back(trial);
    }

    /// The other values that a macro may have on a device that meets the requirements.
    fn other_values(&self, trial: &Trial, name: &str, value: Option<i64>) -> Vec<Option<i64>> {
        let (language, least) = (self.std.unwrap_or(Version::V1_2), &self.bases[trial.base].least);
        let is_required =
            announced_by(name, language).is_some_and(|own| least.support(own) == Support::Yes);
        let is_fixed = match name {
            "__OPENCL_C_VERSION__" => self.std.is_some(),
            _ => {
                (is_required && value.is_some())
                    || named_version(name).is_some_and(|named| named <= language)
            }
        };
        if is_fixed {
            return Vec::new();
        }
        let mut values = possible_values(name).unwrap_or_else(|| SOME_VALUES.to_vec());
        let is_too_old = |own: &Option<i64>| {
            name == "__OPENCL_VERSION__" && *own < self.std.map(Version::as_macro)
        };
        values.retain(|own| *own != value && !is_too_old(own));
        values
    }

    /// How a trial differs from the others: each difference's words in a message, and its value.
    fn subjects(&self, trial: &Trial) -> Vec<(String, Option<i64>)> {
        let chosen = self.bases[trial.base].chosen.iter().map(|name| (format!("`{name}`"), None));
        let macros = trial.supposed.iter().map(|(name, value)| (format!("`{name}`"), *value));
        let questions = trial.reversed.iter().map(|question| (question.to_string(), None));
        chosen.chain(macros).chain(questions).collect()
    }
}
