//! Whether each name stands for the same thing in every reading.

use std::collections::HashMap;

use clcheck_frontend::shapes::{Dependencies, Described, Name, Reading, Shape};
use clcheck_text::{hash, words};

use super::Refusal;
use clcheck_profile::macros::possible_values;

/// How a reading differs from the others: each difference's words in a message, and its value.
type Subjects = Vec<(String, Option<i64>)>;

/// A name, and whether it is a tag.
pub(super) type Key = (String, bool);

pub(super) fn key(name: &Name) -> Key {
    (name.text.clone(), name.is_tag)
}

struct NameState {
    /// A hash of all that the host sees of the declaration, and the first reading that has it.
    fingerprint: u64,
    reading: usize,
    refusal: Option<Refusal>,
    /// Whether the declaration depends on a macro on which devices differ.
    may_vary: bool,
}

/// The comparison of the readings so far.
#[derive(Default)]
pub(super) struct Comparison {
    /// The readings that had a new name.
    pub(super) readings: Vec<Reading>,
    /// Whether some reading has no error outside the bodies of functions.
    pub(super) has_sound_reading: bool,
    /// Whether some kinds of device were not tried.
    pub(super) is_cut_short: bool,
    subjects: Vec<Subjects>,
    names: HashMap<Key, NameState>,
}

impl Comparison {
    /// `free` says for each macro that the reading asked for whether devices differ on it.
    pub(super) fn add(&mut self, reading: Reading, subjects: Subjects, free: &[bool]) {
        self.has_sound_reading |= reading.failure.is_none();
        self.subjects.push(subjects);
        let (types, kernels) = fingerprints(&reading);
        let mut is_new = self.compare(&reading, &reading.types, &types, free);
        is_new |= self.compare(&reading, &reading.kernels, &kernels, free);
        if is_new {
            self.readings.push(reading);
        }
    }

    /// Returns whether any of the items has a new name.
    fn compare<T>(
        &mut self,
        reading: &Reading,
        items: &[Described<T>],
        fingerprints: &[u64],
        free: &[bool],
    ) -> bool {
        let (known, latest) = (self.names.len(), self.subjects.len() - 1);
        for (item, &fingerprint) in items.iter().zip(fingerprints) {
            for name in &item.names {
                let dependencies = item.dependencies | name.dependencies;
                let fresh =
                    NameState { fingerprint, reading: latest, refusal: None, may_vary: false };
                let state = self.names.entry(key(name)).or_insert(fresh);
                state.may_vary |= dependencies.macros().any(|index| free[index]);
                if state.refusal.is_none() {
                    state.refusal = own_refusal(item).or_else(|| unsettled(dependencies, reading));
                }
                if state.refusal.is_none() && state.fingerprint != fingerprint {
                    let first = &self.subjects[state.reading];
                    state.refusal = Some(difference(first, &self.subjects[latest]));
                }
            }
        }
        self.names.len() > known
    }

    /// Why a name has no single Rust form.
    pub(super) fn refusal(&self, name: &Name) -> Option<Refusal> {
        let state = self.names.get(&key(name))?;
        state.refusal.clone().or_else(|| {
            (state.may_vary && self.is_cut_short)
                .then(|| Refusal::new("it depends on more of a device's macros than clcheck tries"))
        })
    }
}

pub(super) fn own_refusal<T>(item: &Described<T>) -> Option<Refusal> {
    let (reason, site) = item.refusal.clone()?;
    Some(Refusal { site: Some(site), ..Refusal::new(reason) })
}

/// The refusal for dependencies that no search can settle.
fn unsettled(dependencies: Dependencies, reading: &Reading) -> Option<Refusal> {
    if dependencies.has(Dependencies::SAMPLE) {
        let refusal = Refusal::new(
            "it depends on `sample_prelude` or `sample_options`, which the application may replace",
        );
        return Some(refusal.help("give each form as an instance or a variant instead"));
    }
    if dependencies.has(Dependencies::BARE_ALIGNED) {
        let refusal = Refusal::new("each compiler chooses what `aligned` without a number means");
        return Some(refusal.help("give the alignment, as in `aligned(16)`"));
    }
    if dependencies.has(Dependencies::UNREAD) {
        return Some(Refusal::new("it depends on a type that clcheck does not understand"));
    }
    if dependencies.has(Dependencies::FURTHER_MACRO) {
        return Some(Refusal::new("it depends on more of a device's macros than clcheck tries"));
    }
    let valued =
        dependencies.macros().filter(|index| reading.valued.macros().any(|own| own == *index));
    let mut names = valued.map(|index| &reading.reads[index].0);
    let open = words::shorten(names.find(|name| possible_values(name).is_none())?, 80);
    Some(Refusal::new(format!("it depends on the value of `{open}`, which each compiler chooses")))
}

fn difference(one: &Subjects, other: &Subjects) -> Refusal {
    let differing = one.iter().chain(other).filter(|own| one.contains(own) != other.contains(own));
    let subjects = words::list(words::distinct(differing.map(|(subject, _)| subject)), "and");
    Refusal::new(format!("it differs between devices, depending on {subjects}"))
        .help("make it the same on all devices, or give each form a variant with its `requires`")
}

/// For each type and each kernel of a reading, a hash of all that the host sees of it.
fn fingerprints(reading: &Reading) -> (Vec<u64>, Vec<u64>) {
    // A shape is hashed with the contents of its definition, whose index differs between readings.
    let of_shape = |types: &[u64], shape: &Shape| {
        hash((shape.renumbered(|_| 0), shape.definition().map(|index| types[index])))
    };
    let (mut types, mut kernels) = (Vec::new(), Vec::new());
    for Described { value, refusal, .. } in &reading.types {
        let fields = value.fields.iter();
        let fields: Vec<_> =
            fields.map(|own| (&own.name, own.offset, of_shape(&types, &own.shape))).collect();
        types.push(hash((&value.kind, value.size, value.align, refusal.is_some(), fields)));
    }
    for Described { value, .. } in &reading.kernels {
        let parameters = value.parameters.iter().map(|own| {
            (&own.name, own.kind.simplified(), own.shape.as_ref().map(|own| of_shape(&types, own)))
        });
        kernels.push(hash(("kernel", parameters.collect::<Vec<_>>())));
    }
    (types, kernels)
}
