//! Turns the fields into a [`Declaration`]: reads files, embeds headers and joins options.

use std::path::PathBuf;
use std::sync::Arc;

use clcheck_program::{Code, Declaration, Requirement, UnitSettings, embed, options};
use clcheck_text::{Place, SourceText, files, words};
use proc_macro2::{TokenStream, TokenTree};

use crate::expression::{Dependencies, Evaluator, head};
use crate::tokens::{flatten, split_commas};
use crate::{Error, Host, fields};

const OUTER_FIELDS: [&str; 11] = [
    "source",
    "requires",
    "std",
    "options",
    "name",
    "include_dirs",
    "variants",
    "instances",
    "sample_prelude",
    "sample_options",
    "allow",
];
const INNER_FIELDS: [&str; 3] = ["requires", "std", "options"];

/// The outcome of evaluating a `cl_kernel!`.
pub struct Evaluation {
    /// The declaration, or every mistake in it. Its name is empty unless `name` gives one.
    pub declaration: Result<Declaration, Vec<Error>>,
    /// The files and variables that were read.
    pub dependencies: Dependencies,
}

/// Evaluates what stands between the brackets of a `cl_kernel!`.
pub fn evaluate(body: TokenStream, host: &dyn Host) -> Evaluation {
    let mut assembler = Assembler { evaluator: Evaluator::new(host), errors: Vec::new() };
    let Fields { mut declaration, source, sample_prelude, folders, .. } =
        assembler.fields(body, &OUTER_FIELDS);
    if source.is_none() && assembler.errors.is_empty() {
        let message = "`source` is missing, as in `source: include_str!(\"kernel.cl\")`".into();
        assembler.errors.push(Error { token: None, message });
    }
    let options = declaration.all_options();
    declaration.sample_prelude = assembler.embedded(sample_prelude, &folders, &options);
    declaration.source = Arc::new(assembler.embedded(source, &folders, &options));
    (declaration.declares, declaration.folder) = (true, host.package_folder());
    let Assembler { evaluator, errors } = assembler;
    let declaration = if errors.is_empty() { Ok(declaration) } else { Err(errors) };
    Evaluation { declaration, dependencies: evaluator.read }
}

/// The `name` and the `allow` of a declaration. Its other fields are not evaluated.
pub fn name_and_allow(body: TokenStream, host: &dyn Host) -> (Option<String>, Vec<Code>) {
    let mut assembler = Assembler { evaluator: Evaluator::new(host), errors: Vec::new() };
    let Declaration { outer, allow, .. } = assembler.fields(body, &["name", "allow"]).declaration;
    (Some(outer.name).filter(|name| !name.is_empty()), allow)
}

/// A field's value, and the token for errors about it.
type FieldText = Option<(SourceText, TokenTree)>;

/// The fields of a declaration, a variant or an instance.
#[derive(Default)]
struct Fields {
    /// The fields that depend on no other field.
    declaration: Declaration,
    std: FieldText,
    source: FieldText,
    sample_prelude: FieldText,
    folders: Vec<PathBuf>,
}

struct Assembler<'a> {
    evaluator: Evaluator<'a>,
    errors: Vec<Error>,
}

impl Assembler<'_> {
    /// Reads each comma-separated item, and goes on after a mistake so that all are reported.
    fn each<T>(
        &mut self,
        tokens: &[TokenTree],
        mut read: impl FnMut(&mut Self, &[TokenTree]) -> Result<T, Error>,
    ) -> Vec<T> {
        let value = |item| read(self, item).map_err(|error| self.errors.push(error)).ok();
        split_commas(tokens).filter_map(value).collect()
    }

    fn fields(&mut self, body: TokenStream, known: &[&str]) -> Fields {
        let (mut fields, mut seen) = (Fields::default(), Vec::new());
        self.each(&flatten(body), |assembler, pair| {
            let (name, value) = fields::pair(pair, "field", &mut seen)?;
            let message = if known.contains(&name.as_str()) {
                return assembler.field(&name, value, &mut fields);
            } else if OUTER_FIELDS.contains(&name.as_str()) {
                format!("`{name}` belongs to the whole declaration; a variant or an instance has `requires`, `std` and `options`")
            } else {
                format!("unknown field `{name}`; {}", words::suggest(&name, known))
            };
            Err(Error::at(&pair[0], message))
        });
        if let Some((std, token)) = &fields.std {
            let place = std.place(0..std.len()).unwrap_or_else(|| self.evaluator.host.place(token));
            let options = &mut fields.declaration.outer.options;
            match options::with_std(std.as_str(), place, options) {
                Ok(joined) => *options = joined,
                Err(message) => self.errors.push(Error::at(token, message)),
            }
        }
        fields
    }

    fn field(&mut self, name: &str, value: &[TokenTree], fields: &mut Fields) -> Result<(), Error> {
        let declaration = &mut fields.declaration;
        let mut text = || self.evaluator.value(value).map(|text| Some((text, head(value).clone())));
        let list = || fields::list(name, value);
        match name {
            "source" => fields.source = text()?,
            "sample_prelude" => fields.sample_prelude = text()?,
            "std" => fields.std = text()?,
            "name" => declaration.outer.name = self.evaluator.value(value)?.as_str().to_owned(),
            "options" => declaration.outer.options = self.options(value)?,
            "sample_options" => declaration.sample_options = self.options(value)?,
            "variants" => declaration.variants = self.cases(value, "variant")?,
            "instances" => declaration.instances = self.cases(value, "instance")?,
            "include_dirs" => fields.folders = self.each(&list()?, Self::folder),
            "allow" => declaration.allow = self.each(&list()?, |_, item| fields::code(item)),
            _ => {
                declaration.outer.requires = self.each(&list()?, Self::requirement);
                declaration.outer.requires_list = Some(self.evaluator.host.place(&value[0]));
            }
        }
        Ok(())
    }

    fn options(&mut self, value: &[TokenTree]) -> Result<SourceText, Error> {
        let options = self.evaluator.value(value)?;
        let mistake = options::find_mistake(options.as_str());
        self.errors.extend(mistake.map(|(message, _)| Error::at(head(value), message)));
        Ok(options)
    }

    /// The variants or the instances.
    fn cases(&mut self, value: &[TokenTree], what: &str) -> Result<Vec<UnitSettings>, Error> {
        let list = fields::braces(value, "{ single: { options: \"…\" } }")?;
        if list.is_empty() {
            return Err(Error::at(&value[0], format!("expected at least one {what}")));
        }
        let mut seen = Vec::new();
        Ok(self.each(&flatten(list), |assembler, pair| {
            let (name, body) = fields::pair(pair, what, &mut seen)?;
            let inner =
                assembler.fields(fields::braces(body, "{ options: \"…\" }")?, &INNER_FIELDS);
            let body = Some(assembler.evaluator.host.place(&body[0]));
            Ok(UnitSettings { name, body, ..inner.declaration.outer })
        }))
    }

    fn requirement(&mut self, item: &[TokenTree]) -> Result<Requirement, Error> {
        let alternatives = fields::alternatives(item)?;
        let [first, last] =
            [0, item.len() - 1].map(|index| self.evaluator.host.place(&item[index]));
        let end = if Arc::ptr_eq(first.file(), last.file()) { &last } else { &first }.range().end;
        let place = Some(Place::new(first.file(), first.range().start..end));
        Ok(Requirement { alternatives, place })
    }

    fn folder(&mut self, item: &[TokenTree]) -> Result<PathBuf, Error> {
        let package = self.evaluator.host.package_folder();
        let folder = files::tidy(&package.join(self.evaluator.value(item)?.as_str()));
        if folder.is_dir() {
            return Ok(folder);
        }
        let shown = folder.display();
        let message =
            format!("there is no folder `{shown}`; `include_dirs` is relative to the package");
        Err(Error::at(head(item), message))
    }

    fn embedded(&mut self, field: FieldText, folders: &[PathBuf], options: &str) -> SourceText {
        let Some((text, token)) = field else { return SourceText::default() };
        let read = &mut self.evaluator.read.files;
        match embed(text, folders, options) {
            Ok(embedded) => {
                read.extend(embedded.headers);
                embedded.source
            }
            Err(error) => {
                let at =
                    error.place.as_ref().map(|place| format!(" (at {place})")).unwrap_or_default();
                read.extend(error.place.map(|place| place.file().path().into()));
                self.errors.push(Error::at(&token, format!("{}{at}", error.message)));
                SourceText::default()
            }
        }
    }
}
