//! One Rust type for a shape that differs between a program's forms.

use std::collections::HashMap;

use clcheck_frontend::shapes::Shape;
use clcheck_frontend::types::basic::Scalar;

use super::names::camel_case;
use super::plan::{Module, all_equal};
use super::text::{Path, Type};

/// An associated type of a program's trait `Form`.
#[derive(Clone)]
pub(super) struct Associated {
    pub name: String,
    pub bound: Bound,
    /// The concrete type for each marker.
    pub values: HashMap<String, Type>,
}

/// What generic code knows about an associated type.
#[derive(Clone)]
pub(super) enum Bound {
    /// The type implements this trait of `clcheck::typed`: `Float`, `Integer` or `Scalar`.
    Number(&'static str),
    /// The type is an array of this element.
    Array(Type),
    /// The type is only known to be plain data.
    Plain,
    /// The type is padding or alignment, which users need not see.
    Layout,
    /// The type is a form of another program, with these associated types.
    Form(Path, Vec<(String, Type)>),
}

/// One field or parameter across the forms.
pub(super) struct Column<'a> {
    pub shapes: Vec<&'a Shape>,
    /// The name to give the column's associated type, if it needs one.
    pub word: String,
}

impl<'a> Column<'a> {
    /// Takes each form's shape with the name of its type in the source, and the field's own name.
    pub fn new(cells: impl Iterator<Item = (&'a Shape, &'a str)>, name: &str) -> Self {
        let (shapes, written): (Vec<_>, Vec<_>) = cells.unzip();
        let is_word = !written[0].is_empty() && all_equal(&written);
        let word = if is_word { written[0].trim_end_matches("_t") } else { name };
        let has_other_lengths = shapes.iter().any(|shape| length(shape) != length(shapes[0]));
        Self { word: camel_case(if has_other_lengths { name } else { word }), shapes }
    }
}

fn length(shape: &Shape) -> Option<u64> {
    match shape {
        Shape::Array(_, length) => Some(*length),
        _ => None,
    }
}

impl Module<'_> {
    /// The type that is `values[n]` in the nth form. Equal columns share one associated type.
    pub fn associate(&mut self, word: &str, bound: Bound, values: Vec<Type>) -> Type {
        if all_equal(&values) {
            return values[0].clone();
        }
        self.always_associate(word, bound, values)
    }

    /// Like [`Self::associate`], but makes an associated type even if the values are equal.
    pub fn always_associate(&mut self, word: &str, bound: Bound, values: Vec<Type>) -> Type {
        let index = *self.associated_indices.entry(values).or_insert_with_key(|values| {
            let markers = self.forms.iter().map(|form| form.marker.clone());
            let values = markers.zip(values.iter().cloned()).collect();
            let name = self.associated_names.take(word);
            self.associated.push(Associated { name, bound, values });
            self.associated.len() - 1
        });
        Type::Associated(self.associated[index].name.clone())
    }

    /// Names a column of scalars early, so that `REAL` gives the name and not a vector of `REAL`.
    pub fn name_scalars(&mut self, column: &Column) {
        if column.shapes.iter().all(|shape| matches!(shape, Shape::Number(_, 1))) {
            self.generalise(&column.shapes, &column.word);
        }
    }

    /// The most specific type that is `shapes[n]` in the nth form.
    pub fn generalise(&mut self, shapes: &[&Shape], word: &str) -> Type {
        let values: Vec<_> =
            shapes.iter().enumerate().map(|(form, shape)| self.concrete(form, shape)).collect();
        if all_equal(shapes) {
            return values[0].clone();
        }
        let (mut numbers, mut lanes) = (Vec::new(), Vec::new());
        let (mut elements, mut lengths, mut ids) = (Vec::new(), Vec::new(), Vec::new());
        for shape in shapes {
            match shape {
                Shape::Number(number, count) => {
                    numbers.push(*number);
                    lanes.push(*count);
                }
                Shape::Array(element, length) => {
                    elements.push(&**element);
                    lengths.push(*length);
                }
                Shape::Defined(id) => ids.push(*id),
            }
        }
        if numbers.len() == shapes.len() && all_equal(&lanes) {
            if lanes[0] == 1 {
                return self.associate_numbers(&numbers, word);
            }
            let word = word.strip_suffix(&lanes[0].to_string()).unwrap_or(word);
            let lane = self.associate_numbers(&numbers, word);
            return Type::library(format!("Vector{}", lanes[0]), lane);
        }
        if elements.len() == shapes.len() {
            if all_equal(&lengths) {
                return Type::Array(Box::new(self.generalise(&elements, word)), lengths[0]);
            }
            let element = self.generalise(&elements, &format!("{word}Element"));
            return self.associate(word, Bound::Array(element), values);
        }
        match self.generics.get(&ids) {
            Some(generic) => generic.clone(),
            None => self.associate(word, Bound::Plain, values),
        }
    }

    fn associate_numbers(&mut self, numbers: &[Scalar], word: &str) -> Type {
        let is_float = |number: &Scalar| matches!(number, Scalar::Float | Scalar::Double);
        let bound = if numbers.iter().all(is_float) {
            "Float"
        } else if numbers.iter().any(|number| !number.is_integer()) {
            "Scalar"
        } else {
            "Integer"
        };
        let values = numbers.iter().map(|number| Type::number(*number, 1)).collect();
        self.associate(word, Bound::Number(bound), values)
    }
}
