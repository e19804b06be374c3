//! The text of a program's trait `Form`, its markers, `Choice` and `SOURCE`.

use std::sync::Arc;

use clcheck_program::{Declaration, Record, UnitSettings};

use super::associated::{Associated, Bound};
use super::kernels::KernelCases;
use super::plan::{Form, Module};
use super::text::{OPTION, Scope, TYPED, Type, escaped, put};

impl Module<'_> {
    /// Writes the trait. Call this after everything that may add an associated type.
    pub fn write_trait(&self, text: &mut String, sealed: &str, kernels: &[KernelCases]) {
        let scope = Scope { form: "Self".into(), ..self.scope.clone() };
        // The layouts are asserted only for the markers, so the trait is sealed.
        put!(text, "mod {sealed} {{\n    pub trait Sealed {{}}");
        put!(text, "    pub const TEXT: &str = {:?};\n}}\n", self.declaration.source.as_str());
        put!(text, "/// One of the ways in which this program is built.");
        put!(text, "pub trait {}: {TYPED}::Form + {sealed}::Sealed {{", self.form_trait);
        for associated in &self.associated {
            self.write_associated(text, &scope, associated);
        }
        put!(text, "}}\n");
        for form in 0..self.forms.len() {
            self.write_marker(text, form, sealed, kernels);
        }
    }

    fn write_associated(&self, text: &mut String, scope: &Scope, associated: &Associated) {
        let Associated { name, bound, values } = associated;
        if matches!(bound, Bound::Layout) {
            put!(text, "    #[doc(hidden)]");
        } else {
            let case = |form: &Form| {
                let value = scope.show(&values[&form.marker]).replace(&format!("{TYPED}::"), "");
                format!("`{value}` in `{}`", form.marker)
            };
            let cases = clcheck_text::words::list(self.forms.iter().map(case), "and");
            put!(text, "    /// It is {cases}.");
        }
        let has_arrays = values.values().any(|value| matches!(value, Type::Array(..)));
        let bound = match bound {
            Bound::Number(name) => format!("{TYPED}::{name}"),
            Bound::Array(element) => {
                let slice = format!("[{}]", scope.show(element));
                format!(
                    "{TYPED}::Plain + ::core::convert::AsRef<{slice}> + ::core::convert::AsMut<{slice}>"
                )
            }
            Bound::Plain if !has_arrays => {
                format!("{TYPED}::Plain + ::core::default::Default + {TYPED}::__private::Element")
            }
            Bound::Plain | Bound::Layout => format!("{TYPED}::Plain"),
            Bound::Form(path, equalities) => {
                let equality =
                    |(name, own): &(String, Type)| format!("{name} = {}", scope.show(own));
                let equalities: Vec<_> = equalities.iter().map(equality).collect();
                format!("{}<{}>", scope.show_path(path), equalities.join(", "))
            }
        };
        put!(text, "    type {name}: {bound};");
    }

    fn write_marker(&self, text: &mut String, form: usize, sealed: &str, kernels: &[KernelCases]) {
        let Form { unit, marker, .. } = &self.forms[form];
        let str = self.scope.primitive("str");
        let name =
            |all: &[UnitSettings], index: Option<usize>| optional(index.map(|at| &all[at].name));
        put!(text, "/// The form {}.", escaped(&unit.title()));
        put!(text, "#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]");
        put!(text, "pub struct {marker};\n");
        put!(text, "impl {sealed}::Sealed for {marker} {{}}\n");
        put!(text, "impl {TYPED}::Form for {marker} {{");
        put!(text, "    const PROGRAM: &'static {str} = {:?};", unit.name());
        let instance = name(&self.declaration.instances, unit.instance);
        put!(text, "    const INSTANCE: {OPTION}<&'static {str}> = {instance};");
        let variant = name(&self.declaration.variants, unit.variant);
        put!(text, "    const VARIANT: {OPTION}<&'static {str}> = {variant};");
        put!(text, "    const SOURCE: &'static {str} = {sealed}::TEXT;");
        let options = self.declaration.options(unit.instance, unit.variant);
        put!(text, "    const OPTIONS: &'static {str} = {:?};", options.as_str());
        self.write_signatures(text, form, kernels);
        put!(text, "}}\n");
        put!(text, "impl {} for {marker} {{", self.form_trait);
        for Associated { name, values, .. } in &self.associated {
            put!(text, "    type {name} = {};", self.scope.show(&values[marker]));
        }
        put!(text, "}}\n");
    }

    pub fn write_choice(&self, text: &mut String, name: &str) {
        put!(text, "/// The forms as values, to go from what `select` chose to a type.");
        put!(text, "#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]\npub enum {name} {{");
        for Form { unit, marker, .. } in &self.forms {
            put!(text, "    /// The form {}.\n    {marker},", escaped(&unit.title()));
        }
        put!(text, "}}\n\nimpl {name} {{");
        put!(
            text,
            "    /// The form that `source` is. There is none if it is another program, or if a"
        );
        put!(text, "    /// variant or an instance has yet to be chosen.\n    #[must_use]");
        put!(text, "    pub fn of(source: &::clcheck::KernelSource) -> {OPTION}<Self> {{");
        for Form { unit, marker, .. } in &self.forms {
            let innermost = unit.all_settings().pop().map_or("", |settings| &settings.name);
            put!(text, "        if source.name() == {OPTION}::Some({innermost:?})");
            put!(
                text,
                "            && {TYPED}::raw::source::<{marker}>(source).is_ok()\n        {{"
            );
            put!(text, "            return {OPTION}::Some(Self::{marker});\n        }}");
        }
        put!(text, "        {OPTION}::None\n    }}\n}}\n");
    }

    /// The constant that stands in for the `cl_kernel!` that a generated or listed program lacks.
    pub fn write_source(&self, text: &mut String, stored_path: &dyn Fn(&str) -> String) {
        let record = Record { programs: vec![Arc::clone(&self.declaration)], ..Record::default() };
        put!(text, "/// The program, as the build script made it or the manifest lists it.");
        put!(text, "pub const SOURCE: ::clcheck::KernelSource = {{");
        put!(text, "    const TEXT: &str = {:?};", self.declaration.source.as_str());
        put!(text, "    const RECORD: &str = {:?};", record.to_toml(stored_path));
        put!(text, "    {}\n}};\n", self.kernel_source(None, None));
    }

    /// The expression for the whole program, or for one of its instances or variants.
    fn kernel_source(&self, instance: Option<usize>, variant: Option<usize>) -> String {
        let Declaration { variants, instances, .. } = &*self.declaration;
        let (mut inner_variants, mut inner_instances) = (Vec::new(), Vec::new());
        if variant.is_none() {
            inner_variants
                .extend((0..variants.len()).map(|own| self.kernel_source(instance, Some(own))));
            if instance.is_none() {
                inner_instances
                    .extend((0..instances.len()).map(|own| self.kernel_source(Some(own), None)));
            }
        }
        let named = variant.map(|own| &variants[own]).or(instance.map(|own| &instances[own]));
        format!(
            "::clcheck::KernelSource::__new(TEXT, {:?}).__cases({}, &[{}], &[{}]).__record(RECORD, {}, {})",
            self.declaration.options(instance, variant).as_str(),
            optional(named.map(|settings| &settings.name)),
            inner_variants.join(", "),
            inner_instances.join(", "),
            optional(instance),
            optional(variant),
        )
    }
}

/// The expression for an optional value.
fn optional(value: Option<impl std::fmt::Debug>) -> String {
    format!("{OPTION}::{value:?}")
}
