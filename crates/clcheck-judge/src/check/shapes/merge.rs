//! Gathers what has one form from the readings, and words the findings for the rest.

use std::collections::{HashMap, HashSet};

use clcheck_frontend::shapes::{Item, Kind, Name, Reading, Shape, Shapes};
use clcheck_program::Code;
use clcheck_text::words;

use super::Refusal;
use super::verdicts::{Key, Verdicts, key, own_refusal};
use crate::{Finding, Level};

/// `program` is how messages name it.
pub(super) fn merge(verdicts: &Verdicts, program: &str) -> (Shapes, Vec<Finding>) {
    let mut merged = Merged::default();
    for reading in &verdicts.readings {
        let mut merger = Merger {
            verdicts,
            reading,
            program,
            merged: &mut merged,
            refused: HashMap::new(),
            copied: HashMap::new(),
        };
        merger.add_types();
        merger.add_kernels();
    }
    if verdicts.is_cut_short {
        let message = format!(
            "{program} tests more of a device's macros than clcheck tries, so a kernel or a type \
             that only some devices have may be missing"
        );
        merged.findings.push(Finding::new(Code::NoRustForm, Level::Warning, message));
    }
    (merged.shapes, merged.findings)
}

#[derive(Default)]
struct Merged {
    shapes: Shapes,
    findings: Vec<Finding>,
    /// The types in `shapes`, by each of their names.
    types: HashMap<Key, Shape>,
    /// The kernels in `shapes`, and the names that have a finding.
    settled: HashSet<Key>,
}

/// Adds what is new in one reading.
struct Merger<'a> {
    verdicts: &'a Verdicts,
    reading: &'a Reading,
    program: &'a str,
    merged: &'a mut Merged,
    /// The reading's types that have no form, each with its name if it has one.
    refused: HashMap<Shape, (Option<&'a Name>, Refusal)>,
    /// The reading's types that are in the merged shapes, with what they are there.
    copied: HashMap<Shape, Shape>,
}

impl<'a> Merger<'a> {
    fn add_types(&mut self) {
        let reading = self.reading;
        for (index, item) in reading.enums.iter().enumerate() {
            self.add_type(Shape::Enum(index), item, "enum", None);
        }
        for (index, item) in reading.records.iter().enumerate() {
            let held =
                item.value.fields.iter().find_map(|field| self.holding("holds", &field.shape));
            let noun = if item.value.is_union { "union" } else { "struct" };
            self.add_type(Shape::Record(index), item, noun, held);
        }
    }

    /// `held` is the refusal that comes from one of its members.
    fn add_type<T>(&mut self, shape: Shape, item: &'a Item<T>, noun: &str, held: Option<Refusal>) {
        let each: Vec<_> = item.names.iter().map(|name| self.refusal(name)).collect();
        let of_all_names =
            each.first().cloned().flatten().filter(|_| each.iter().all(Option::is_some));
        if let Some(refusal) = held.or_else(|| own_refusal(item)).or(of_all_names) {
            self.report(noun, &item.names, refusal.clone());
            self.refused.insert(shape, (item.names.first(), refusal));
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
        let known = kept.iter().find_map(|name| self.merged.types.get(&key(name)).cloned());
        let copy = known.unwrap_or_else(|| self.copy(&shape));
        for name in kept {
            if self.merged.types.contains_key(&key(name)) {
                continue;
            }
            self.merged.types.insert(key(name), copy.clone());
            let twin = self.merged.types.get(&(name.text.clone(), !name.is_tag));
            match copy {
                _ if twin == Some(&copy) => {}
                Shape::Record(at) => self.merged.shapes.records[at].names.push(name.text.clone()),
                Shape::Enum(at) => self.merged.shapes.enums[at].names.push(name.text.clone()),
                _ => {}
            }
        }
        self.copied.insert(shape, copy);
    }

    fn add_kernels(&mut self) {
        for item in &self.reading.kernels {
            let (mut kernel, name) = (item.value.clone(), &item.names[0]);
            let mut shapes: Vec<_> =
                kernel.parameters.iter_mut().filter_map(|own| shape_of(&mut own.kind)).collect();
            let taken = shapes.iter().find_map(|shape| self.holding("takes", shape));
            if let Some(refusal) = taken.or_else(|| self.refusal(name)) {
                self.report("kernel", &item.names, refusal);
            } else if self.merged.settled.insert(key(name)) {
                for shape in &mut shapes {
                    **shape = self.copy(shape);
                }
                self.merged.shapes.kernels.push(kernel);
            }
        }
    }

    fn refusal(&self, name: &Name) -> Option<Refusal> {
        self.verdicts.refusal(name, self.reading)
    }

    /// The refusal for what holds or takes a shape that has no form.
    fn holding(&self, verb: &str, mut shape: &Shape) -> Option<Refusal> {
        while let Shape::Array(element, _) = shape {
            shape = element;
        }
        Some(match self.refused.get(shape)? {
            (Some(name), _) => Refusal::new(format!(
                "it {verb} `{}`, which has none",
                words::shorten(&name.text, 80)
            )),
            (None, refusal) => refusal.clone(),
        })
    }

    /// Adds one finding for an item, unless all of its names have one.
    fn report(&mut self, noun: &str, names: &[Name], refusal: Refusal) {
        let new: Vec<_> =
            names.iter().filter(|name| self.merged.settled.insert(key(name))).collect();
        if let Some(name) = new.first() {
            let subject =
                format!("the {noun} `{}` of {}", words::shorten(&name.text, 80), self.program);
            self.merged.findings.push(refusal.finding(&subject, &name.site));
        }
    }

    /// A shape of the reading as one of the merged shapes. Anonymous types are added on first use.
    fn copy(&mut self, shape: &Shape) -> Shape {
        if let Some(copy) = self.copied.get(shape) {
            return copy.clone();
        }
        let copy = match shape {
            Shape::Array(element, length) => {
                return Shape::Array(self.copy(element).into(), *length);
            }
            Shape::Record(index) => {
                let mut record = self.reading.records[*index].value.clone();
                for field in &mut record.fields {
                    field.shape = self.copy(&field.shape);
                }
                self.merged.shapes.records.push(record);
                Shape::Record(self.merged.shapes.records.len() - 1)
            }
            Shape::Enum(index) => {
                self.merged.shapes.enums.push(self.reading.enums[*index].value.clone());
                Shape::Enum(self.merged.shapes.enums.len() - 1)
            }
            number => return number.clone(),
        };
        self.copied.insert(shape.clone(), copy.clone());
        copy
    }
}

fn shape_of(kind: &mut Kind) -> Option<&mut Shape> {
    match kind {
        Kind::Value(shape) | Kind::Buffer(Some(shape)) | Kind::Local(Some(shape)) => Some(shape),
        _ => None,
    }
}
