//! The text of the structs that hold a kernel's arguments.

use std::collections::HashMap;

use clcheck_frontend::types::basic::{Image, Space};
use clcheck_frontend::{Parameter, ParameterKind, Signature};

use super::associated::Column;
use super::names::{Names, bare, camel_case};
use super::plan::{Module, all_equal};
use super::text::{Scope, TYPED, Type, docs, escaped, put, unsafe_impl};

/// A kernel in each form that has it.
pub(super) struct KernelCases {
    /// The name of its struct.
    pub name: String,
    pub cases: Vec<(usize, Signature)>,
    /// Whether one struct serves all the forms.
    pub is_common: bool,
}

/// The struct of a kernel's arguments.
pub(super) struct Arguments<'a> {
    name: &'a str,
    kernel: &'a Signature,
    /// For each parameter, the type of its value or its elements, if it has one.
    types: Vec<Option<Type>>,
}

impl KernelCases {
    /// The nth parameter's value or element across the forms.
    pub fn column(&self, index: usize) -> Option<Column<'_>> {
        let parameters = self.cases.iter().map(|(_, kernel)| &kernel.parameters[index]);
        let first = &self.cases[0].1.parameters[index];
        first.shape.as_ref()?;
        let cells = parameters.filter_map(|own| Some((own.shape.as_ref()?, &*own.type_name)));
        Some(Column::new(cells, &first.name))
    }
}

/// The marker in `clcheck::typed` for a kind of image, such as `Image2dArray`.
pub(super) fn dimension(image: Image) -> String {
    format!("{TYPED}::{}", camel_case(image.plain().spelling().trim_end_matches("_t")))
}

/// The method of `Sink` that takes a parameter.
fn method(parameter: &Parameter) -> &'static str {
    match parameter.kind {
        ParameterKind::Pointer { space: Space::Local, .. } => "local",
        ParameterKind::Pointer { .. } if parameter.shape.is_some() => "buffer",
        ParameterKind::Pointer { .. } => "any_buffer",
        ParameterKind::Image { .. } => "image",
        ParameterKind::Sampler => "sampler",
        _ => "value",
    }
}

/// What must agree between forms for one struct to serve them: everything but the shapes.
fn outline(kernel: &Signature) -> Vec<(&str, ParameterKind, bool)> {
    let parameters = kernel.parameters.iter();
    parameters.map(|own| (&*own.name, own.kind.simplified(), own.shape.is_some())).collect()
}

impl Module<'_> {
    /// Gathers the forms' kernels by name, and names their structs.
    pub fn signatures(&mut self) -> Vec<KernelCases> {
        let mut all: Vec<KernelCases> = Vec::new();
        let mut indices = HashMap::new();
        for (index, form) in self.forms.iter_mut().enumerate() {
            for kernel in form.contents.kernels.drain(..) {
                let at = *indices.entry(kernel.name.clone()).or_insert(all.len());
                if at == all.len() {
                    let mut name = camel_case(&kernel.name);
                    if self.names.has(&name) || name == "Self" {
                        name.push_str("Args");
                    }
                    let name = self.names.take(&name);
                    all.push(KernelCases { name, cases: Vec::new(), is_common: false });
                }
                all[at].cases.push((index, kernel));
            }
        }
        for signatures in &mut all {
            let outlines: Vec<_> = signatures.cases.iter().map(|case| outline(&case.1)).collect();
            signatures.is_common = outlines.len() == self.forms.len() && all_equal(&outlines);
        }
        all
    }

    /// The struct of arguments that all forms share.
    pub fn common_arguments<'s>(&mut self, signatures: &'s KernelCases) -> Arguments<'s> {
        let kernel = &signatures.cases[0].1;
        let columns = (0..kernel.parameters.len()).map(|index| signatures.column(index));
        let types = columns.map(|column| column.map(|own| self.generalise(&own.shapes, &own.word)));
        Arguments { name: &signatures.name, kernel, types: types.collect() }
    }

    /// The struct of arguments for a single form.
    pub fn own_arguments<'s>(
        &self,
        form: usize,
        name: &'s str,
        kernel: &'s Signature,
    ) -> Arguments<'s> {
        let types =
            kernel.parameters.iter().map(|own| Some(self.concrete(form, own.shape.as_ref()?)));
        Arguments { name, kernel, types: types.collect() }
    }

    /// Defines the struct, for one form or else for all.
    pub fn write_arguments(&self, text: &mut String, arguments: &Arguments, form: Option<usize>) {
        let Arguments { name, kernel, types } = arguments;
        let scope = form.map_or_else(|| self.scope.clone(), |form| self.scope_of(form));
        let bounded = format!("{}: {}", scope.form, self.form_trait);
        let wanted: Vec<_> = kernel.parameters.iter().map(|own| own.name.as_str()).collect();
        let fields = Names::default().take_all(&wanted);

        let otherwise = format!("The arguments of the kernel {}.", escaped(&kernel.name));
        docs(text, "", &kernel.docs, &otherwise);
        put!(text, "#[derive(Clone, Copy)]");
        put!(text, "pub struct {name}{} {{", arguments.generics("'a", &bounded));
        for ((parameter, field), element) in kernel.parameters.iter().zip(&fields).zip(types) {
            docs(text, "    ", &parameter.docs, &format!("The argument `{}`.", bare(field)));
            put!(text, "    pub {field}: {},", field_type(&scope, parameter, element.as_ref()));
        }
        put!(text, "}}\n");

        let (generics, form) = match form {
            Some(form) => (String::new(), scope.show(&self.marker(form))),
            None => (bounded, scope.form.clone()),
        };
        let applied = arguments.generics("'_", &scope.form);
        let (str, u32) = (scope.primitive("str"), scope.primitive("u32"));
        let arguments = format!("Arguments<{form}>");
        put!(text, "{} {{", unsafe_impl(&generics, &arguments, &format!("{name}{applied}")));
        put!(text, "    const KERNEL: &'static {str} = {:?};", kernel.name);
        put!(text, "    const COUNT: {u32} = {};", fields.len());
        put!(text, "    const NAMES: &'static [&'static {str}] = &{wanted:?};\n");
        let sink = if fields.is_empty() { "_" } else { "sink" };
        put!(
            text,
            "    fn visit<S: {TYPED}::Sink>(&self, {sink}: &mut S) -> ::core::result::Result<(), S::Error> {{"
        );
        for (index, (parameter, field)) in kernel.parameters.iter().zip(&fields).enumerate() {
            let borrow = if method(parameter) == "value" { "&" } else { "" };
            put!(text, "        sink.{}({index}, {borrow}self.{field})?;", method(parameter));
        }
        put!(text, "        ::core::result::Result::Ok(())\n    }}\n}} }}\n");
    }

    /// Writes an alias of the shared struct in a form's submodule.
    pub fn write_arguments_alias(&self, text: &mut String, arguments: &Arguments, form: usize) {
        let (name, marker) = (arguments.name, self.scope_of(form).show(&self.marker(form)));
        let own = if arguments.borrows() { "<'a>" } else { "" };
        put!(text, "/// The arguments of the kernel {}.", escaped(&arguments.kernel.name));
        put!(text, "pub type {name}{own} = super::{name}{};\n", arguments.generics("'a", &marker));
    }
}

impl Arguments<'_> {
    fn borrows(&self) -> bool {
        let is_owned = |own: &Parameter| matches!(method(own), "value" | "local");
        !self.kernel.parameters.iter().all(is_owned)
    }

    /// The lifetime and the form in angle brackets, each only if the struct has it.
    fn generics(&self, lifetime: &str, form: &str) -> String {
        match (self.borrows(), self.types.iter().flatten().any(Type::depends_on_form)) {
            (true, true) => format!("<{lifetime}, {form}>"),
            (true, false) => format!("<{lifetime}>"),
            (false, true) => format!("<{form}>"),
            (false, false) => String::new(),
        }
    }
}

fn field_type(scope: &Scope, parameter: &Parameter, element: Option<&Type>) -> String {
    let element = element.map_or_else(|| scope.primitive("u8"), |own| scope.show(own));
    match (method(parameter), parameter.kind) {
        (_, ParameterKind::Image { image, .. }) => {
            format!("&'a dyn {TYPED}::Image<{}>", dimension(image))
        }
        ("buffer", _) => format!("&'a dyn {TYPED}::Buffer<{element}>"),
        ("any_buffer", _) => format!("&'a dyn {TYPED}::AnyBuffer"),
        ("local", _) => format!("{TYPED}::Local<{element}>"),
        ("sampler", _) => format!("&'a dyn {TYPED}::Sampler"),
        _ => element,
    }
}
