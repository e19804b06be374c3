//! Assembles the text of a program's module.

use super::kernels::{Arguments, KernelCases};
use super::plan::{Module, Shared, TypePlan};
use super::text::{Type, docs, escaped, module, put};
use super::types::column;

/// The names are the kernel's and the code is not the user's to tidy, so no style lint applies.
const ALLOWED: &str = "#[allow(
    dead_code,
    missing_debug_implementations,
    non_camel_case_types,
    non_snake_case,
    non_upper_case_globals,
    type_alias_bounds,
    unnameable_types,
    unreachable_pub,
    unused_qualifications,
    clippy::all,
    clippy::nursery,
    clippy::pedantic
)]";

impl Module<'_> {
    /// The module's text. `source` is that of its constant `SOURCE`, or empty.
    pub fn write(&mut self, source: &str, shared: &mut Shared) -> String {
        let choice = (self.forms.len() > 1).then(|| self.names.take("Choice"));
        let sealed = self.names.take("sealed");
        let kernels = self.signatures();
        let entries = self.plan(shared);
        self.name_all_scalars(&entries, &kernels);

        let mut items = String::new();
        for (name, entry) in &entries {
            match entry {
                TypePlan::Definition(id) => self.write_item(&mut items, &self.scope, name, 0, *id),
                TypePlan::GenericDefinition(ids) => self.write_generic(&mut items, name, ids),
                TypePlan::Alias(target) => self.write_alias(&mut items, name, target),
            }
        }
        let common = kernels.iter().filter(|kernel| kernel.is_common);
        let common: Vec<_> = common.map(|kernel| self.common_arguments(kernel)).collect();
        for arguments in &common {
            self.write_arguments(&mut items, arguments, None);
        }

        let mut body = source.to_owned();
        self.write_trait(&mut body, &sealed, &kernels);
        if let Some(choice) = choice {
            self.write_choice(&mut body, &choice);
        }
        body.push_str(&items);
        for form in 0..self.forms.len() {
            self.write_submodule(&mut body, form, &kernels, &common);
        }
        let mut text = String::new();
        put!(text, "/// The types and kernels of {}.", escaped(&self.declaration.outer.name));
        put!(text, "{ALLOWED}");
        module(&mut text, &self.scope.module, &body);
        text
    }

    fn name_all_scalars(&mut self, entries: &[(String, TypePlan)], kernels: &[KernelCases]) {
        for (_, entry) in entries {
            let TypePlan::GenericDefinition(ids) = entry else { continue };
            let cases: Vec<_> = ids.iter().map(|id| self.items.get(*id)).collect();
            for index in 0..cases[0].fields.len() {
                self.name_scalars(&column(&cases, index));
            }
        }
        for kernel in kernels.iter().filter(|kernel| kernel.is_common) {
            let parameters = 0..kernel.cases[0].1.parameters.len();
            for column in parameters.filter_map(|index| kernel.column(index)) {
                self.name_scalars(&column);
            }
        }
    }

    fn write_alias(&self, text: &mut String, name: &str, target: &Type) {
        let shown = self.scope.show(target);
        put!(text, "/// Another name for `{shown}`.");
        if target.depends_on_form() {
            put!(text, "pub type {name}<{}: {}> = {shown};\n", self.scope.form, self.form_trait);
        } else {
            put!(text, "pub type {name} = {shown};\n");
        }
    }

    /// Writes the submodule of one form, with concrete types only.
    fn write_submodule(
        &self,
        text: &mut String,
        index: usize,
        kernels: &[KernelCases],
        common: &[Arguments],
    ) {
        let (form, scope) = (&self.forms[index], self.scope_of(index));
        let Some(submodule) = &form.submodule else { return };
        let mut body = String::new();
        for (name, id) in &form.contents.names {
            let home = form.home(*id);
            if *home == Type::Generated(scope.path(name), None) {
                self.write_item(&mut body, &scope, name, index, *id);
            } else {
                let otherwise = format!("The type `{name}` in this form.");
                docs(&mut body, "", &self.items.get(*id).docs.0, &otherwise);
                put!(body, "pub type {name} = {};\n", scope.show(home));
            }
        }
        for arguments in common {
            self.write_arguments_alias(&mut body, arguments, index);
        }
        for signatures in kernels.iter().filter(|kernel| !kernel.is_common) {
            for (_, kernel) in signatures.cases.iter().filter(|(form, _)| *form == index) {
                let arguments = self.own_arguments(index, &signatures.name, kernel);
                self.write_arguments(&mut body, &arguments, Some(index));
            }
        }
        put!(text, "/// The types and kernels of {}.", escaped(&form.unit.title()));
        module(text, submodule, &body);
        text.push('\n');
    }
}
