//! Turns the fields into a [`Declaration`]: reads files, embeds headers and joins options.

use std::path::PathBuf;
use std::sync::Arc;

use clcheck_program::{Code, Declaration, Requirement, UnitSettings, embed, options};
use clcheck_text::{Place, SourceText, files};
use proc_macro2::TokenStream;

use crate::expression::{Dependencies, Expression};
use crate::fields::{Case, Fields, RequiresEntry};
use crate::{Error, Host};

/// The outcome of evaluating a `cl_kernel!`.
pub struct Evaluation {
    /// The declaration, or every mistake in it. Its name is empty unless `name` gives one.
    pub declaration: Result<Declaration, Vec<Error>>,
    /// The files and variables that were read.
    pub dependencies: Dependencies,
}

/// Evaluates what stands between the brackets of a `cl_kernel!`.
pub fn evaluate(body: TokenStream, host: &dyn Host) -> Evaluation {
    let mut assembler = Assembler { host, read: Dependencies::default(), errors: Vec::new() };
    let fields = Fields::parse(body, true, &mut assembler.errors);
    let declaration = assembler.declaration(fields);
    let Assembler { read: dependencies, errors, .. } = assembler;
    let declaration = if errors.is_empty() { Ok(declaration) } else { Err(errors) };
    Evaluation { declaration, dependencies }
}

/// The `name` and the `allow` of a declaration, even if the rest of it cannot be evaluated.
pub fn name_and_allow(body: TokenStream, host: &dyn Host) -> (Option<String>, Vec<Code>) {
    let fields = Fields::parse(body, true, &mut Vec::new());
    let name = fields.name.and_then(|name| name.evaluate(host, &mut Dependencies::default()).ok());
    (name.map(|name| name.as_str().to_owned()), fields.allow)
}

struct Assembler<'a> {
    host: &'a dyn Host,
    read: Dependencies,
    errors: Vec<Error>,
}

impl Assembler<'_> {
    fn text(&mut self, expression: &Option<Expression>) -> SourceText {
        expression.as_ref().map(|expression| self.value(expression)).unwrap_or_default()
    }

    fn value(&mut self, expression: &Expression) -> SourceText {
        expression.evaluate(self.host, &mut self.read).unwrap_or_else(|error| {
            self.errors.push(error);
            SourceText::default()
        })
    }

    fn declaration(&mut self, fields: Fields) -> Declaration {
        let name = self.text(&fields.name).as_str().to_owned();
        let mut declaration = Declaration {
            outer: self.settings(name, &fields),
            variants: self.cases(&fields.variants),
            instances: self.cases(&fields.instances),
            sample_options: self.options(&fields.sample_options),
            allow: fields.allow.clone(),
            declares: true,
            folder: self.host.package_folder(),
            ..Declaration::default()
        };
        let folders: Vec<PathBuf> =
            fields.include_dirs.iter().map(|folder| self.folder(folder)).collect();
        let options = declaration.all_options();
        if let Some(prelude) = &fields.sample_prelude {
            declaration.sample_prelude = self.embedded(prelude, &folders, &options);
        }
        match &fields.source {
            Some(source) => {
                declaration.source = Arc::new(self.embedded(source, &folders, &options))
            }
            None if self.errors.is_empty() => {
                self.errors.push(Error {
                    token: None,
                    message: "`source` is missing, as in `source: include_str!(\"kernel.cl\")`"
                        .into(),
                });
            }
            None => {}
        }
        declaration
    }

    fn folder(&mut self, expression: &Expression) -> PathBuf {
        let errors = self.errors.len();
        let folder = files::tidy(&self.host.package_folder().join(self.value(expression).as_str()));
        if !folder.is_dir() && self.errors.len() == errors {
            let message = format!(
                "there is no folder `{}`; `include_dirs` is relative to the package",
                folder.display()
            );
            self.errors.push(Error::at(&expression.token, message));
        }
        folder
    }

    fn embedded(
        &mut self,
        expression: &Expression,
        folders: &[PathBuf],
        options: &str,
    ) -> SourceText {
        match embed(self.value(expression), folders, options) {
            Ok(embedded) => {
                self.read.files.extend(embedded.headers);
                embedded.source
            }
            Err(error) => {
                let at =
                    error.place.as_ref().map(|place| format!(" (at {place})")).unwrap_or_default();
                self.read.files.extend(error.place.map(|place| place.file().path().into()));
                self.errors.push(Error::at(&expression.token, format!("{}{at}", error.message)));
                SourceText::default()
            }
        }
    }

    fn cases(&mut self, cases: &[Case]) -> Vec<UnitSettings> {
        let settings = |case: &Case| UnitSettings {
            body: Some(self.host.place(&case.body)),
            ..self.settings(case.name.clone(), &case.fields)
        };
        cases.iter().map(settings).collect()
    }

    fn settings(&mut self, name: String, fields: &Fields) -> UnitSettings {
        let requirement = |entry: &RequiresEntry| {
            let (first, last) = (self.host.place(&entry.ends.0), self.host.place(&entry.ends.1));
            let end = if Arc::ptr_eq(first.file(), last.file()) {
                last.range().end
            } else {
                first.range().end
            };
            Requirement {
                alternatives: entry.alternatives.clone(),
                place: Some(Place::new(first.file(), first.range().start..end)),
            }
        };
        let requires = fields.requires.iter().map(requirement).collect();
        let requires_list = fields.requires_list.as_ref().map(|list| self.host.place(list));
        let mut options = self.options(&fields.options);
        if let Some(std) = &fields.std {
            options = self.with_std(std, options);
        }
        UnitSettings { name, options, requires, body: None, requires_list }
    }

    fn options(&mut self, expression: &Option<Expression>) -> SourceText {
        let options = self.text(expression);
        if let (Some(expression), Some((message, _))) =
            (expression, options::find_mistake(options.as_str()))
        {
            self.errors.push(Error::at(&expression.token, message));
        }
        options
    }

    fn with_std(&mut self, expression: &Expression, options: SourceText) -> SourceText {
        let errors = self.errors.len();
        let std = self.value(expression);
        if self.errors.len() > errors {
            return options;
        }
        let place = std.place(0..std.len()).unwrap_or_else(|| self.host.place(&expression.token));
        options::with_std(std.as_str(), place, &options).unwrap_or_else(|message| {
            self.errors.push(Error::at(&expression.token, message));
            options
        })
    }
}
