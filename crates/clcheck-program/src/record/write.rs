//! Writes a record.
//!
//! The macro and the build helper are compiled in every user's build, where a serialisation
//! framework would cost more than all the rest. So `toml_writer` writes the values, key by key.

use std::fmt::Write;
use std::sync::Arc;

use clcheck_text::{Place, SourceFile, SourceText};
use toml_writer::{ToTomlValue, TomlStringBuilder};

use super::{Off, RECORD_FORMAT, Record, Skipped};
use crate::{Code, Declaration, UnitSettings};

impl Record {
    /// The record as TOML. `rename` gives the form in which a path is stored.
    pub fn to_toml(&self, rename: &dyn Fn(&str) -> String) -> String {
        let mut writer = Writer::default();
        writer.line(format_args!("# Written by clcheck. A place is [file, first byte, end byte]."));
        writer.line(format_args!("format = {RECORD_FORMAT}"));
        for (title, needs) in &self.needs {
            let needs: Vec<_> = needs.iter().map(|need| strings(need)).collect();
            writer.line(format_args!("\n[[needs]]\nprogram = {}", quote(title)));
            writer.line(format_args!("capabilities = [{}]", needs.join(", ")));
        }
        for program in &self.programs {
            writer.program(program);
        }
        for Skipped { name, place, reason, allow } in &self.skipped {
            let (name, reason, allow) = (quote(name), quote(reason), codes(allow));
            writer.line(format_args!(
                "\n[[skipped]]\nname = {name}\nreason = {reason}\nallow = {allow}"
            ));
            writer.place("place", place);
        }
        for Off { name, switch } in &self.off {
            writer.line(format_args!("\n[[off]]\nname = {}", quote(name)));
            writer.line(format_args!("switch = {}", quote(switch)));
        }
        if let Some(inputs) = &self.inputs {
            let pairs = |pairs: &[(String, String)], rename: &dyn Fn(&str) -> String| {
                let pair = |(name, sum): &(String, String)| strings(&[&rename(name), sum]);
                pairs.iter().map(pair).collect::<Vec<_>>().join(", ")
            };
            writer.line(format_args!("\n[inputs]\nfiles = [{}]", pairs(&inputs.files, rename)));
            writer.line(format_args!("variables = [{}]", pairs(&inputs.variables, &str::to_owned)));
        }
        for file in std::mem::take(&mut writer.files) {
            let path = if file.is_on_disk() { rename(file.path()) } else { file.path().to_owned() };
            writer.line(format_args!("\n[[files]]\npath = {}", quote(&path)));
            writer.line(format_args!("text = {}", file.text().to_toml_value()));
        }
        writer.out
    }
}

#[derive(Default)]
struct Writer {
    out: String,
    files: Vec<Arc<SourceFile>>,
}

impl Writer {
    fn line(&mut self, line: std::fmt::Arguments<'_>) {
        let _ = writeln!(self.out, "{line}");
    }

    fn program(&mut self, program: &Declaration) {
        self.line(format_args!("\n[[programs]]\ndeclares = {}", program.declares));
        self.line(format_args!("allow = {}", codes(&program.allow)));
        self.place("place", &program.place);
        self.text("source", &program.source);
        self.text("sample-prelude", &program.sample_prelude);
        self.text("sample-options", &program.sample_options);
        self.settings("[programs.outer]", &program.outer);
        for variant in &program.variants {
            self.settings("[[programs.variants]]", variant);
        }
        for instance in &program.instances {
            self.settings("[[programs.instances]]", instance);
        }
    }

    fn settings(&mut self, header: &str, settings: &UnitSettings) {
        self.line(format_args!("{header}\nname = {}", quote(&settings.name)));
        self.text("options", &settings.options);
        self.place("body", &settings.body);
        self.place("requires-list", &settings.requires_list);
        let mut entries = Vec::new();
        for requirement in &settings.requires {
            let place = requirement.place.as_ref().map(|p| format!(", place = {}", self.triple(p)));
            let any = strings(&requirement.alternatives);
            entries.push(format!("{{ any = {any}{} }}", place.unwrap_or_default()));
        }
        self.line(format_args!("requires = [{}]", entries.join(", ")));
    }

    fn text(&mut self, key: &str, text: &SourceText) {
        let mut pieces = String::new();
        for (origin, replacement) in text.pieces() {
            let replacement = replacement.map(|text| format!(", text = {}", quote(text)));
            let place = self.triple(origin);
            let _ =
                write!(pieces, "\n    {{ place = {place}{} }},", replacement.unwrap_or_default());
        }
        if !pieces.is_empty() {
            self.line(format_args!("{key} = [{pieces}\n]"));
        }
    }

    fn place(&mut self, key: &str, place: &Option<Place>) {
        if let Some(place) = place {
            let triple = self.triple(place);
            self.line(format_args!("{key} = {triple}"));
        }
    }

    fn triple(&mut self, place: &Place) -> String {
        let file = place.file();
        let same = |known: &Arc<SourceFile>| {
            Arc::ptr_eq(known, file) || (known.path() == file.path() && known.text() == file.text())
        };
        let index = self.files.iter().rposition(same).unwrap_or_else(|| {
            self.files.push(Arc::clone(file));
            self.files.len() - 1
        });
        [index, place.range().start, place.range().end].map(|number| number as u64).to_toml_value()
    }
}

fn strings(items: &[impl AsRef<str>]) -> String {
    items.iter().map(AsRef::as_ref).collect::<Vec<&str>>().to_toml_value()
}

fn codes(codes: &[Code]) -> String {
    strings(&codes.iter().map(|code| code.as_str()).collect::<Vec<_>>())
}

/// A string on one line, as an inline table needs it.
fn quote(text: &str) -> String {
    TomlStringBuilder::new(text).as_basic().to_toml_value()
}
