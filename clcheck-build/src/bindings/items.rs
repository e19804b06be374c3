//! One list of the structs, unions and enums of all programs, in which equal ones are one item.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use clcheck_frontend::shapes::{Field, Kernel, Kind, Number, Record, Shape, Shapes};

use super::names::{Names, bare};

/// An index into [`Items`]. Shapes that have passed through here hold one in `Shape::Record`,
/// for enums too.
pub(super) type ItemId = usize;

/// A value that has no say in whether two items are the same.
#[derive(Clone, Default)]
pub(super) struct Remark(pub String);

impl PartialEq for Remark {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Remark {}

impl Hash for Remark {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Item {
    pub name: String,
    pub size: u64,
    pub align: u64,
    pub body: Body,
    pub docs: Remark,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Body {
    Struct(Vec<Member>),
    Union(Vec<Member>),
    Enum(Number, Vec<(String, i128, Remark)>),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Member {
    pub name: String,
    /// Its name in the program, unless it is anonymous.
    pub c_name: Option<String>,
    pub shape: Shape,
    pub offset: u64,
    pub written: Remark,
    pub docs: Remark,
}

impl Item {
    /// The fields of a struct; nothing for a union or an enum.
    pub fn fields(&self) -> Option<&[Member]> {
        match &self.body {
            Body::Struct(members) => Some(members),
            _ => None,
        }
    }
}

/// What one variant and instance of a program declares.
pub(super) struct Contents {
    /// Each item's own name, and after all of those the further names.
    pub names: Vec<(String, ItemId)>,
    pub kernels: Vec<Kernel>,
}

#[derive(Default)]
pub(super) struct Items {
    all: Vec<Item>,
    ids: HashMap<Item, ItemId>,
}

impl Items {
    pub fn get(&self, id: ItemId) -> &Item {
        &self.all[id]
    }

    /// The size and the alignment of a shape.
    pub fn layout(&self, shape: &Shape) -> (u64, u64) {
        match shape {
            Shape::Scalar(number) => (number.bytes(), number.bytes()),
            Shape::Vector(number, lanes) => {
                let size = number.bytes() * u64::from(lanes.next_power_of_two());
                (size, size)
            }
            Shape::Array(element, length) => {
                let (size, align) = self.layout(element);
                (size.saturating_mul(*length), align)
            }
            Shape::Record(id) | Shape::Enum(id) => (self.all[*id].size, self.all[*id].align),
        }
    }

    pub fn add(&mut self, shapes: Shapes) -> Contents {
        let fields: Vec<_> = shapes.records.iter().map(|own| flattened(own, &shapes)).collect();
        let records = shapes.records.len();
        let mut ids = vec![0; records + shapes.enums.len()];
        let names = name_all(&shapes, &fields);
        for (index, own) in shapes.enums.iter().enumerate() {
            let Some(name) = names[records + index].first() else { continue };
            let values = own.values.iter();
            let values = values.map(|(name, value, docs)| (name.clone(), *value, remark(docs)));
            ids[records + index] = self.intern(Item {
                name: name.clone(),
                size: own.number.bytes(),
                align: own.number.bytes(),
                body: Body::Enum(own.number, values.collect()),
                docs: remark(&own.docs),
            });
        }
        for (index, own) in shapes.records.iter().enumerate() {
            let Some(name) = names[index].first() else { continue };
            let members = members(&fields[index], |shape| translate(shape, &ids, records));
            ids[index] = self.intern(Item {
                name: name.clone(),
                size: own.size,
                align: own.align,
                body: if own.is_union { Body::Union(members) } else { Body::Struct(members) },
                docs: remark(&own.docs),
            });
        }

        let mut kernels = shapes.kernels;
        for parameter in kernels.iter_mut().flat_map(|kernel| &mut kernel.parameters) {
            if let Kind::Value(shape) | Kind::Buffer(Some(shape)) | Kind::Local(Some(shape)) =
                &mut parameter.kind
            {
                *shape = translate(shape, &ids, records);
            }
        }
        let (mut first, mut further) = (Vec::new(), Vec::new());
        for (names, id) in names.into_iter().zip(ids) {
            let mut pairs = names.into_iter().map(|name| (name, id));
            first.extend(pairs.next());
            further.extend(pairs);
        }
        first.append(&mut further);
        Contents { names: first, kernels }
    }

    fn intern(&mut self, item: Item) -> ItemId {
        *self.ids.entry(item).or_insert_with_key(|item| {
            self.all.push(item.clone());
            self.all.len() - 1
        })
    }
}

fn remark(text: &str) -> Remark {
    Remark(text.to_owned())
}

/// A record's fields, with those of an anonymous struct in a struct, or of an anonymous union in a
/// union, in its place. C names them in the same way.
fn flattened(record: &Record, shapes: &Shapes) -> Vec<Field> {
    let mut fields = Vec::new();
    let mut pending: Vec<_> = record.fields.iter().rev().map(|field| (field, 0)).collect();
    while let Some((field, base)) = pending.pop() {
        let offset = base + field.offset;
        match (&field.name, &field.shape) {
            (None, Shape::Record(inner)) if shapes.records[*inner].is_union == record.is_union => {
                pending.extend(shapes.records[*inner].fields.iter().rev().map(|f| (f, offset)));
            }
            _ => fields.push(Field { offset, ..field.clone() }),
        }
    }
    fields
}

fn members(fields: &[Field], translate: impl Fn(&Shape) -> Shape) -> Vec<Member> {
    let mut names = Names::default();
    let wanted: Vec<&str> = fields.iter().filter_map(|field| field.name.as_deref()).collect();
    let mut given = names.take_all(&wanted).into_iter();
    let member = |field: &Field| {
        let name = field.name.as_ref().and_then(|_| given.next());
        Member {
            name: name.unwrap_or_else(|| names.take("anonymous")),
            c_name: field.name.clone(),
            shape: translate(&field.shape),
            offset: field.offset,
            written: remark(&field.written),
            docs: remark(&field.docs),
        }
    };
    fields.iter().map(member).collect()
}

/// The names of each record, and then of each enum. One with no name in C is named after its first
/// use, as `Body_extra`, and has none if nothing uses it.
fn name_all(shapes: &Shapes, fields: &[Vec<Field>]) -> Vec<Vec<String>> {
    let records = shapes.records.iter().map(|own| &own.names);
    let declared: Vec<_> = records.chain(shapes.enums.iter().map(|own| &own.names)).collect();
    let mut taken = Names::default();
    let first: Vec<&str> = declared.iter().filter_map(|all| Some(all.first()?.as_str())).collect();
    let mut given = taken.take_all(&first).into_iter();
    let mut names: Vec<Vec<String>> = vec![Vec::new(); declared.len()];
    for (declared, names) in declared.iter().zip(&mut names) {
        names.extend(declared.first().and_then(|_| given.next()));
        names.extend(declared.iter().skip(1).map(|name| taken.take(name)));
    }

    let mut name_use = |names: &mut [Vec<String>], shape: &Shape, owner: &str, member: &str| {
        if let Some(index) = position(shape, shapes.records.len())
            && names[index].is_empty()
        {
            names[index].push(taken.take(&format!("{}_{member}", bare(owner))));
        }
    };
    for kernel in &shapes.kernels {
        for parameter in &kernel.parameters {
            if let Kind::Value(shape) | Kind::Buffer(Some(shape)) | Kind::Local(Some(shape)) =
                &parameter.kind
            {
                name_use(&mut names, shape, &kernel.name, &parameter.name);
            }
        }
    }
    // Outer records come last, and must have their names before their members get theirs.
    for (index, fields) in fields.iter().enumerate().rev() {
        let Some(owner) = names[index].first().cloned() else { continue };
        for field in fields {
            let member = field.name.as_deref().unwrap_or("anonymous");
            name_use(&mut names, &field.shape, &owner, member);
        }
    }
    names
}

/// Where the record or enum of a shape stands, if the enums follow the records.
fn position(shape: &Shape, records: usize) -> Option<usize> {
    match shape {
        Shape::Scalar(_) | Shape::Vector(..) => None,
        Shape::Array(element, _) => position(element, records),
        Shape::Record(index) => Some(*index),
        Shape::Enum(index) => Some(records + index),
    }
}

fn translate(shape: &Shape, ids: &[ItemId], records: usize) -> Shape {
    match shape {
        Shape::Array(element, length) => {
            Shape::Array(Box::new(translate(element, ids, records)), *length)
        }
        _ => position(shape, records).map_or_else(|| shape.clone(), |at| Shape::Record(ids[at])),
    }
}
