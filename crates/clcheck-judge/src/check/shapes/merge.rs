//! Merges the declarations on which all readings agree, and makes problems for the rest.

use std::collections::{HashMap, HashSet};

use clcheck_frontend::shapes::{DefinitionKind, Name, Reading, Shape, Shapes};
use clcheck_report::Problem;
use clcheck_text::words;

use super::compare::{Comparison, Key, key, own_refusal};
use super::{Refusal, ShapeProblem};

pub(super) fn merge(verdicts: &Comparison) -> (Shapes, Vec<Problem>) {
    let mut merged = Merged::default();
    for reading in &verdicts.readings {
        let mut merger = Merger {
            verdicts,
            reading,
            merged: &mut merged,
            refused: HashMap::new(),
            copied: HashMap::new(),
        };
        merger.add_types();
        merger.add_kernels();
    }
    if verdicts.is_cut_short {
        merged.problems.push(ShapeProblem::CutShort.into());
    }
    (merged.shapes, merged.problems)
}

#[derive(Default)]
struct Merged {
    shapes: Shapes,
    problems: Vec<Problem>,
    /// The types in `shapes`, by each of their names.
    types: HashMap<Key, usize>,
    /// The kernels in `shapes`, and the names that have a problem.
    settled: HashSet<Key>,
}

/// Adds what is new in one reading.
struct Merger<'a> {
    verdicts: &'a Comparison,
    reading: &'a Reading,
    merged: &'a mut Merged,
    /// By index, the reading's types that have no Rust form, each with its name if it has any.
    refused: HashMap<usize, (Option<&'a Name>, Refusal)>,
    /// For each of the reading's types that has been merged, its index in the merged shapes.
    copied: HashMap<usize, usize>,
}

impl<'a> Merger<'a> {
    /// Adds the enums, and then the structs and unions.
    fn add_types(&mut self) {
        let types = &self.reading.types;
        let is_enum = |index: &usize| matches!(types[*index].value.kind, DefinitionKind::Enum(..));
        let (enums, records): (Vec<_>, Vec<_>) = (0..types.len()).partition(is_enum);
        enums.into_iter().chain(records).for_each(|index| self.add_type(index));
    }

    fn add_type(&mut self, index: usize) {
        let item = &self.reading.types[index];
        let noun = match item.value.kind {
            DefinitionKind::Struct => "struct",
            DefinitionKind::Union => "union",
            DefinitionKind::Enum(..) => "enum",
        };
        let held = item.value.fields.iter().find_map(|field| self.holding("holds", &field.shape));
        let each: Vec<_> = item.names.iter().map(|name| self.refusal(name)).collect();
        let of_all_names =
            each.first().cloned().flatten().filter(|_| each.iter().all(Option::is_some));
        if let Some(refusal) = held.or_else(|| own_refusal(item)).or(of_all_names) {
            self.report(noun, &item.names, refusal.clone());
            self.refused.insert(index, (item.names.first(), refusal));
            return;
        }
        let mut kept = Vec::new();
        for (name, refusal) in item.names.iter().zip(each) {
            match refusal {
                Some(refusal) => self.report("name", std::slice::from_ref(name), refusal),
                None => kept.push(name),
            }
        }
        if kept.is_empty() {
            return;
        }
        let known = kept.iter().find_map(|name| self.merged.types.get(&key(name)).copied());
        let copy = known.unwrap_or_else(|| self.copy(index));
        for name in kept {
            if self.merged.types.contains_key(&key(name)) {
                continue;
            }
            self.merged.types.insert(key(name), copy);
            if self.merged.types.get(&(name.text.clone(), !name.is_tag)) != Some(&copy) {
                self.merged.shapes.types[copy].names.push(name.text.clone());
            }
        }
        self.copied.insert(index, copy);
    }

    fn add_kernels(&mut self) {
        for item in &self.reading.kernels {
            let (mut kernel, name) = (item.value.clone(), &item.names[0]);
            let mut shapes: Vec<_> =
                kernel.parameters.iter_mut().filter_map(|own| own.shape.as_mut()).collect();
            let taken = shapes.iter().find_map(|shape| self.holding("takes", shape));
            if let Some(refusal) = taken.or_else(|| self.refusal(name)) {
                self.report("kernel", &item.names, refusal);
            } else if self.merged.settled.insert(key(name)) {
                for shape in &mut shapes {
                    **shape = shape.renumbered(|index| self.copy(index));
                }
                self.merged.shapes.kernels.push(kernel);
            }
        }
    }

    fn refusal(&self, name: &Name) -> Option<Refusal> {
        self.verdicts.refusal(name)
    }

    /// The refusal for a struct or a kernel that uses a shape with no Rust form.
    fn holding(&self, verb: &str, shape: &Shape) -> Option<Refusal> {
        Some(match self.refused.get(&shape.definition()?)? {
            (Some(name), _) => Refusal::new(format!(
                "it {verb} `{}`, which has none",
                words::shorten(&name.text, 80)
            )),
            (None, refusal) => refusal.clone(),
        })
    }

    /// Adds one problem for a declaration, unless all of its names have one.
    fn report(&mut self, noun: &'static str, names: &[Name], refusal: Refusal) {
        let new: Vec<_> =
            names.iter().filter(|name| self.merged.settled.insert(key(name))).collect();
        if let Some(name) = new.first() {
            let item = (noun, words::shorten(&name.text, 80).into_owned());
            self.merged.problems.push(refusal.problem(Some(item), &name.site));
        }
    }

    /// The index in the merged shapes of a type of the reading, which is added on first use.
    fn copy(&mut self, index: usize) -> usize {
        if let Some(copy) = self.copied.get(&index) {
            return *copy;
        }
        let mut definition = self.reading.types[index].value.clone();
        for field in &mut definition.fields {
            field.shape = field.shape.renumbered(|inner| self.copy(inner));
        }
        let copy = self.merged.shapes.types.len();
        self.merged.shapes.types.push(definition);
        self.copied.insert(index, copy);
        copy
    }
}
