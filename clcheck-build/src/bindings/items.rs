//! One list of the structs, unions and enums of all programs, in which equal types are one item.

use std::collections::HashMap;

use clcheck_frontend::Signature;
use clcheck_frontend::shapes::{Definition, DefinitionKind, Field, Shape, Shapes};

use super::names::{Names, bare};

/// An index into [`Items`], which is what `Shape::Defined` holds after [`Items::add`].
pub(super) type ItemId = usize;

/// A definition whose only name is its name in Rust.
pub(super) type Item = Definition<Member>;

/// A field with its name in Rust.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Member {
    pub name: String,
    pub field: Field,
}

/// What one variant and instance of a program declares.
pub(super) struct Contents {
    /// The first name of every item, and then the aliases.
    pub names: Vec<(String, ItemId)>,
    pub kernels: Vec<Signature>,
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
        shape.layout(&self.all)
    }

    pub fn add(&mut self, Shapes { types, mut kernels }: Shapes) -> Contents {
        let fields: Vec<_> = types.iter().map(|own| flattened(own, &types)).collect();
        // Structs and unions choose their names before enums, and are written before them.
        let mut order: Vec<_> = (0..types.len()).collect();
        order.sort_by_key(|index| matches!(types[*index].kind, DefinitionKind::Enum(..)));
        let names = name_all(&types, &order, &fields, &kernels);
        let mut ids = vec![0; types.len()];
        for (index, Definition { kind, size, align, docs, .. }) in types.into_iter().enumerate() {
            let Some(name) = names[index].first() else { continue };
            let (names, fields) = (vec![name.clone()], members(&fields[index], &ids));
            ids[index] = self.intern(Item { names, kind, size, align, fields, docs });
        }
        for parameter in kernels.iter_mut().flat_map(|kernel| &mut kernel.parameters) {
            parameter.shape = parameter.shape.take().map(|own| own.renumbered(|index| ids[index]));
        }
        let (mut first, mut further) = (Vec::new(), Vec::new());
        for index in order {
            let mut pairs = names[index].iter().map(|name| (name.clone(), ids[index]));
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

/// A record's fields, with those of an anonymous struct in a struct, or of an anonymous union in a
/// union, in its place. C names them in the same way.
fn flattened(record: &Definition, types: &[Definition]) -> Vec<Field> {
    let mut fields = Vec::new();
    let mut pending: Vec<_> = record.fields.iter().rev().map(|field| (field, 0)).collect();
    while let Some((field, base)) = pending.pop() {
        let offset = base + field.offset;
        match (&field.name, &field.shape) {
            (None, Shape::Defined(inner)) if types[*inner].kind == record.kind => {
                pending.extend(types[*inner].fields.iter().rev().map(|f| (f, offset)));
            }
            _ => fields.push(Field { offset, ..field.clone() }),
        }
    }
    fields
}

fn members(fields: &[Field], ids: &[ItemId]) -> Vec<Member> {
    let mut names = Names::default();
    let wanted: Vec<&str> = fields.iter().filter_map(|field| field.name.as_deref()).collect();
    let mut given = names.take_all(&wanted).into_iter();
    let member = |field: &Field| {
        let name = field.name.as_ref().and_then(|_| given.next());
        let field = Field { shape: field.shape.renumbered(|index| ids[index]), ..field.clone() };
        Member { name: name.unwrap_or_else(|| names.take("anonymous")), field }
    };
    fields.iter().map(member).collect()
}

/// The Rust names of each type, chosen in this order. An anonymous type is named after its first
/// use, as `Body_extra`, and gets no name if nothing uses it.
fn name_all(
    types: &[Definition],
    order: &[usize],
    fields: &[Vec<Field>],
    kernels: &[Signature],
) -> Vec<Vec<String>> {
    let mut taken = Names::default();
    let first = order.iter().filter_map(|index| Some(types[*index].names.first()?.as_str()));
    let mut given = taken.take_all(&first.collect::<Vec<_>>()).into_iter();
    let mut names: Vec<Vec<String>> = vec![Vec::new(); types.len()];
    for &index in order {
        names[index].extend(types[index].names.first().and_then(|_| given.next()));
        names[index].extend(types[index].names.iter().skip(1).map(|name| taken.take(name)));
    }
    let mut name_use = |names: &mut [Vec<String>], shape: &Shape, owner: &str, member: &str| {
        if let Some(index) = shape.definition()
            && names[index].is_empty()
        {
            names[index].push(taken.take(&format!("{}_{member}", bare(owner))));
        }
    };
    for kernel in kernels {
        for parameter in &kernel.parameters {
            if let Some(shape) = &parameter.shape {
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
