//! Decides where each type of a program is defined, and what is generic over its forms.
//!
//! A *form* is one variant and instance. A *column* is what one thing is in each form: with the
//! variants `double` and `single`, the column of `Body::mass` is `[f64, f32]`. A column that differs
//! becomes an associated type of the trait `Form`, and a struct that holds one becomes generic.

use std::collections::HashMap;
use std::sync::Arc;

use clcheck_frontend::shapes::{DefinitionKind, Shape};
use clcheck_program::{Declaration, Unit};

use super::associated::{Associated, Bound};
use super::items::{Contents, Item, ItemId, Items};
use super::names::{Names, camel_case, snake_case};
use super::text::{PRIMITIVES, Path, Scope, Type};

/// `clcheck::typed` has no marker beyond `Align4096`.
const LARGEST_ALIGN_MARKER: u64 = 4096;

/// One variant and instance.
pub(super) struct Form {
    pub unit: Unit,
    pub contents: Contents,
    /// The name of the form's marker type.
    pub marker: String,
    /// The form's submodule. A program without variants and instances has none.
    pub submodule: Option<String>,
    /// The Rust type of each of the form's items.
    homes: HashMap<ItemId, Type>,
}

impl Form {
    pub fn home(&self, id: ItemId) -> &Type {
        &self.homes[&id]
    }
}

/// The types that earlier programs have defined, for later programs to share.
#[derive(Default)]
pub(super) struct Shared {
    homes: HashMap<ItemId, Type>,
    /// The generic structs by their name.
    families: HashMap<String, Vec<GenericStruct>>,
    /// By module: its trait, and the associated types that are numbers.
    traits: HashMap<String, (Path, Vec<Associated>)>,
}

/// A generic struct, and the item that it is for each marker.
struct GenericStruct {
    path: Path,
    cases: Vec<(Path, ItemId)>,
}

/// How a type's name is defined in a program's module.
pub(super) enum TypePlan {
    Definition(ItemId),
    GenericDefinition(Vec<ItemId>),
    Alias(Type),
}

/// A program's module while it is written.
pub(super) struct Module<'a> {
    pub items: &'a Items,
    pub declaration: Arc<Declaration>,
    pub forms: Vec<Form>,
    pub scope: Scope,
    /// The names of the module's types and submodules.
    pub names: Names,
    pub form_trait: String,
    pub associated: Vec<Associated>,
    pub associated_names: Names,
    /// Where the associated type with these values is in `associated`.
    pub associated_indices: HashMap<Vec<Type>, usize>,
    /// The generic struct for a column of items.
    pub generics: HashMap<Vec<ItemId>, Type>,
}

impl<'a> Module<'a> {
    pub fn new(name: String, units: Vec<(Unit, Contents)>, items: &'a Items) -> Self {
        let mut names = Names::default();
        for (name, _) in units.iter().flat_map(|(_, contents)| &contents.names) {
            names.reserve(name);
        }
        let hides_primitives = PRIMITIVES.iter().any(|name| names.has(name));
        let form_trait = names.take("Form");
        let declaration = Arc::clone(&units[0].0.declaration);
        let mut forms = Vec::new();
        for (unit, contents) in units {
            let all_settings = unit.all_settings();
            let words = || all_settings[1..].iter().map(|settings| settings.name.as_str());
            let (marker, submodule) = if all_settings.len() == 1 {
                (names.take("Only"), None)
            } else {
                let marker = names.take(&words().map(camel_case).collect::<String>());
                (marker, Some(names.take(&words().map(snake_case).collect::<Vec<_>>().join("_"))))
            };
            forms.push(Form { unit, contents, marker, submodule, homes: HashMap::new() });
        }
        let scope =
            Scope { module: name, submodule: None, form: names.take("F"), hides_primitives };
        Self {
            items,
            declaration,
            forms,
            scope,
            names,
            form_trait,
            associated: Vec::new(),
            associated_names: Names::default(),
            associated_indices: HashMap::new(),
            generics: HashMap::new(),
        }
    }

    /// The scope of a form's submodule.
    pub fn scope_of(&self, form: usize) -> Scope {
        Scope { submodule: self.forms[form].submodule.clone(), ..self.scope.clone() }
    }

    pub fn marker(&self, form: usize) -> Type {
        Type::Generated(self.scope.path(&self.forms[form].marker), None)
    }

    /// The Rust type of a shape in one form.
    pub fn concrete(&self, form: usize, shape: &Shape) -> Type {
        match shape {
            Shape::Number(scalar, width) => Type::number(*scalar, *width),
            Shape::Array(element, length) => {
                Type::Array(Box::new(self.concrete(form, element)), *length)
            }
            Shape::Defined(id) => self.forms[form].home(*id).clone(),
        }
    }

    /// The names that every form has, each with its item in each form.
    fn columns(&self) -> Vec<(String, Vec<ItemId>)> {
        let mut columns: HashMap<&str, Vec<ItemId>> = HashMap::new();
        for (name, id) in self.forms.iter().flat_map(|form| &form.contents.names) {
            columns.entry(name).or_default().push(*id);
        }
        let names = self.forms[0].contents.names.iter().map(|(name, _)| name);
        let all = names.filter_map(|name| Some((name.clone(), columns.remove(name.as_str())?)));
        all.filter(|(_, column)| column.len() == self.forms.len()).collect()
    }

    fn is_generic(&self, column: &[ItemId]) -> bool {
        !all_equal(column) && have_same_fields(column.iter().map(|id| self.items.get(*id)))
    }

    /// Offers each case of the generic structs to programs that have only that case. Call this for
    /// all modules before planning any, since a plain struct cannot stand in for a generic struct.
    pub fn offer_generics(&self, shared: &mut Shared) {
        for (name, column) in self.columns().iter().filter(|(_, column)| self.is_generic(column)) {
            for (form, id) in column.iter().enumerate() {
                let home = || Type::generic(self.scope.path(name), self.marker(form));
                shared.homes.entry(*id).or_insert_with(home);
            }
        }
    }

    /// Gives every item a Rust type, and returns the types of the module itself.
    pub fn plan(&mut self, shared: &mut Shared) -> Vec<(String, TypePlan)> {
        let mut entries = Vec::new();
        for (name, column) in self.columns() {
            if all_equal(&column) {
                entries.push((name.clone(), self.plan_common(&name, column[0], shared)));
            } else if self.is_generic(&column) {
                entries.push((name.clone(), self.plan_generic(&name, &column, shared)));
            }
        }
        // The rest is defined by the first form that has it.
        for index in 0..self.forms.len() {
            let scope = self.scope_of(index);
            let form = &mut self.forms[index];
            for (name, id) in &form.contents.names {
                let own = || Type::Generated(scope.path(name), None);
                let home = || shared.homes.entry(*id).or_insert_with(own).clone();
                form.homes.entry(*id).or_insert_with(home);
            }
        }
        entries
    }

    fn plan_common(&mut self, name: &str, id: ItemId, shared: &mut Shared) -> TypePlan {
        let own = Type::Generated(self.scope.path(name), None);
        let home = shared.homes.entry(id).or_insert_with(|| own.clone());
        for form in &mut self.forms {
            form.homes.entry(id).or_insert_with(|| home.clone());
        }
        if *home == own { TypePlan::Definition(id) } else { TypePlan::Alias(home.clone()) }
    }

    fn plan_generic(&mut self, name: &str, column: &[ItemId], shared: &mut Shared) -> TypePlan {
        if let Some(known) = self.generics.get(column) {
            return TypePlan::Alias(known.clone());
        }
        let families = shared.families.entry(name.into()).or_default();
        let known = families.iter().find_map(|family| Some((family, self.cover(family, column)?)));
        let (path, markers, entry) = if let Some((family, markers)) = known {
            let link = self.link(&markers, &shared.traits[&family.path.module]);
            let generic = Type::generic(family.path.clone(), link);
            self.generics.insert(column.to_vec(), generic.clone());
            (family.path.clone(), markers, TypePlan::Alias(generic))
        } else {
            let path = self.scope.path(name);
            let markers: Vec<_> = self.forms.iter().map(|f| self.scope.path(&f.marker)).collect();
            let cases = markers.iter().cloned().zip(column.iter().copied()).collect();
            families.push(GenericStruct { path: path.clone(), cases });
            self.generics.insert(column.to_vec(), Type::generic(path.clone(), Type::Form));
            (path, markers, TypePlan::GenericDefinition(column.to_vec()))
        };
        for ((form, id), marker) in self.forms.iter_mut().zip(column).zip(markers) {
            let home = Type::generic(path.clone(), Type::Generated(marker, None));
            form.homes.entry(*id).or_insert(home);
        }
        entry
    }

    /// For each form, the marker that makes another program's generic struct equal to our item.
    fn cover(&self, family: &GenericStruct, column: &[ItemId]) -> Option<Vec<Path>> {
        let marker = |(form, id): (&Form, &ItemId)| {
            let fitting = family.cases.iter().filter(|(_, case)| case == id);
            Some(fitting.min_by_key(|(marker, _)| marker.name != form.marker)?.0.clone())
        };
        self.forms.iter().zip(column).map(marker).collect()
    }

    /// An associated type for another program's form, whose number types are bound to equal ours.
    fn link(&mut self, markers: &[Path], (other, numbers): &(Path, Vec<Associated>)) -> Type {
        let mut equalities = Vec::new();
        for number in numbers {
            let value = |marker: &Path| number.values[&marker.name].clone();
            let values = markers.iter().map(value).collect();
            equalities.push((
                number.name.clone(),
                self.associate(&number.name, number.bound.clone(), values),
            ));
        }
        let values = markers.iter().map(|marker| Type::Generated(marker.clone(), None)).collect();
        let name = format!("{}Form", camel_case(&other.module));
        self.associate(&name, Bound::Form(other.clone(), equalities), values)
    }

    /// Offers the finished trait to later programs.
    pub fn publish(self, shared: &mut Shared) {
        let mut numbers = self.associated;
        numbers.retain(|associated| matches!(associated.bound, Bound::Number(_)));
        let path = self.scope.path(&self.form_trait);
        shared.traits.insert(self.scope.module, (path, numbers));
    }
}

pub(super) fn all_equal<T: PartialEq>(column: &[T]) -> bool {
    column.iter().all(|entry| *entry == column[0])
}

/// Whether all items are structs whose fields have the same names, and whose alignment has a
/// marker.
fn have_same_fields<'a>(items: impl Iterator<Item = &'a Item>) -> bool {
    let names = |item: &'a Item| {
        let may_be_generic =
            item.kind == DefinitionKind::Struct && item.align <= LARGEST_ALIGN_MARKER;
        may_be_generic.then(|| item.fields.iter().map(|field| &field.name).collect())
    };
    let column: Vec<Option<Vec<_>>> = items.map(names).collect();
    column[0].is_some() && all_equal(&column)
}
