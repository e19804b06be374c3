//! Reads `[[package.metadata.clcheck.programs]]`, which has the fields of `cl_kernel!`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use clcheck_program::{Code, Declaration, Requirement, UnitSettings, names, options};
use clcheck_text::{Place, SourceText, files};

use crate::table::{Reader, Value};
use crate::{Entry, quoted};

const PROGRAM_KEYS: [&str; 13] = [
    "name",
    "files",
    "source",
    "requires",
    "std",
    "options",
    "include_dirs",
    "variants",
    "instances",
    "sample_prelude",
    "sample_options",
    "guessed",
    "allow",
];
const VARIANT_KEYS: [&str; 3] = ["requires", "std", "options"];

/// A program of the manifest, before its files are read. Its places have absolute paths.
#[derive(Clone, Debug, Default)]
pub struct ListedProgram {
    /// The declaration, without the text of its files and headers.
    ///
    /// The `body` of each table is the key and value after which `requires` can be added, or the
    /// braces or the heading of a table that has none.
    pub declaration: Declaration,
    /// What to join, in order.
    pub parts: Vec<Part>,
    /// The folders of its headers.
    pub include_dirs: Vec<PathBuf>,
}

/// An entry of `files`.
#[derive(Clone, Debug)]
pub struct Part {
    /// The file.
    pub path: PathBuf,
    /// For a Rust file, the name of the string to take from it.
    pub string: Option<String>,
    /// Where the entry is written.
    pub place: Place,
}

type Pair<'v, 'a> = (Entry, &'v Value<'a>);

impl Reader<'_> {
    /// The programs that have no mistake.
    pub(crate) fn programs(&mut self, value: &Value<'_>) -> Vec<ListedProgram> {
        let expected =
            "expected a list of tables; head each with `[[package.metadata.clcheck.programs]]`";
        let tables = self.check(value.span(), value.get_ref().as_array().ok_or(expected));
        let mut taken = HashSet::new();
        let mut programs = Vec::new();
        for table in tables.into_iter().flatten() {
            let errors = self.errors.len();
            let program = self.program(table, &mut taken);
            if self.errors.len() == errors {
                programs.push(program);
            }
        }
        programs
    }

    fn program(&mut self, table: &Value<'_>, taken: &mut HashSet<String>) -> ListedProgram {
        let pairs = self.fields(table);
        let mut program = ListedProgram::default();
        let declaration = &mut program.declaration;
        declaration.outer = self.settings(table, &pairs);
        declaration.declares = true;
        declaration.folder = self.folder.to_owned();
        let mut has_unknown_key = false;
        for (key, value) in &pairs {
            match key.text.as_str() {
                "name" => {
                    declaration.outer.name = self.name(value, taken);
                    declaration.place = Some(self.place(value.span()));
                }
                "files" => program.parts = self.parts(value),
                "source" => declaration.source = Arc::new(self.text(value)),
                "include_dirs" => program.include_dirs = self.folders(value),
                "variants" => declaration.variants = self.cases(value, "variant"),
                "instances" => declaration.instances = self.cases(value, "instance"),
                "sample_prelude" => declaration.sample_prelude = self.text(value),
                "sample_options" => declaration.sample_options = self.options(value),
                "guessed" => {
                    let names = self.entries(value).into_iter();
                    declaration.guessed = names.map(|name| (name.text, name.place)).collect();
                }
                "allow" => declaration.allow = self.codes(value),
                other if VARIANT_KEYS.contains(&other) => {}
                _ => {
                    has_unknown_key = true;
                    self.unknown(key.clone(), &PROGRAM_KEYS);
                }
            }
        }
        let (name, files, source) =
            (field(&pairs, "name"), field(&pairs, "files"), field(&pairs, "source"));
        if let (Some(_), Some(source)) = (files, source) {
            self.refuse(source.span(), "a program has either `files` or `source`, not both");
        }
        // An unknown key may be the missing one, misspelt.
        if table.get_ref().is_table() && !has_unknown_key {
            if name.is_none() {
                self.refuse(table.span(), "this program has no `name`, as in `name = \"sum\"`");
            }
            if files.or(source).is_none() {
                let message = "this program has no `files`, as in `files = [\"src/sum.cl\"]`";
                self.refuse(table.span(), message);
            }
        }
        program
    }

    /// A table's pairs. Keys may have dashes as settings do, or underscores as the macro's do.
    fn fields<'v, 'a>(&mut self, table: &'v Value<'a>) -> Vec<Pair<'v, 'a>> {
        let mut fields: Vec<Pair<'v, 'a>> = Vec::new();
        for (mut key, value) in self.pairs(table) {
            let spelling = key.text.replace('-', "_");
            if PROGRAM_KEYS.contains(&spelling.as_str()) {
                if field(&fields, &spelling).is_some() {
                    self.refuse(value.span(), format!("`{spelling}` is given twice"));
                }
                key.text = spelling;
            }
            fields.push((key, value));
        }
        fields
    }

    fn text(&mut self, value: &Value<'_>) -> SourceText {
        let text = self.check(value.span(), value.get_ref().as_str().ok_or("expected a string"));
        text.map(|text| quoted::mapped(text, &self.place(value.span()))).unwrap_or_default()
    }

    fn name(&mut self, value: &Value<'_>, taken: &mut HashSet<String>) -> String {
        let name = self.text(value).as_str().to_owned();
        if !value.get_ref().is_str() {
            return name;
        }
        if name.trim().is_empty() {
            self.refuse(value.span(), "a program's name cannot be empty");
        } else if !taken.insert(name.clone()) {
            self.refuse(value.span(), format!("an earlier program is already called `{name}`"));
        }
        name
    }

    fn parts(&mut self, value: &Value<'_>) -> Vec<Part> {
        if value.get_ref().as_array().is_some_and(|items| items.is_empty()) {
            self.refuse(value.span(), "expected at least one file");
        }
        self.entries(value).into_iter().filter_map(|entry| self.part(entry)).collect()
    }

    fn part(&mut self, entry: Entry) -> Option<Part> {
        let place = entry.place?;
        let (file, string) = match entry.text.rsplit_once('#') {
            Some((file, name)) if file.ends_with(".rs") => (file, Some(name.to_owned())),
            _ => (entry.text.as_str(), None),
        };
        let path = files::tidy(&self.folder.join(file));
        let message = if path.is_dir() {
            format!("`{file}` is a folder; name each file")
        } else if !path.is_file() {
            format!("there is no file `{file}`; `files` is relative to the package")
        } else if file.ends_with(".rs") && string.is_none() {
            format!("`{file}` is Rust; name one of its strings, as in `{file}#SOURCE`")
        } else {
            return Some(Part { path, string, place });
        };
        self.refuse(place.range(), message);
        None
    }

    fn folders(&mut self, value: &Value<'_>) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for Entry { text, place, .. } in self.entries(value) {
            let folder = files::tidy(&self.folder.join(&text));
            if !folder.is_dir() {
                let message = format!(
                    "there is no folder `{text}`; `include_dirs` is relative to the package"
                );
                self.refuse(place.map_or(value.span(), |place| place.range()), message);
            }
            folders.push(folder);
        }
        folders
    }

    fn codes(&mut self, value: &Value<'_>) -> Vec<Code> {
        let entries = self.entries(value);
        let code = |entry: Entry| self.check(entry.place?.range(), Code::parse(&entry.text));
        entries.into_iter().filter_map(code).collect()
    }

    fn cases(&mut self, value: &Value<'_>, what: &str) -> Vec<UnitSettings> {
        if value.get_ref().as_table().is_some_and(|table| table.is_empty()) {
            self.refuse(value.span(), format!("expected at least one {what}"));
        }
        let mut cases = Vec::new();
        for (name, table) in self.pairs(value) {
            let pairs = self.fields(table);
            for (key, _) in pairs.iter().filter(|(key, _)| !VARIANT_KEYS.contains(&&*key.text)) {
                match &key.place {
                    Some(place) if PROGRAM_KEYS.contains(&key.text.as_str()) => self.refuse(
                        place.range(),
                        format!(
                            "`{}` belongs to the whole program; a variant or an instance has `requires`, `std` and `options`",
                            key.text
                        ),
                    ),
                    _ => self.unknown(key.clone(), &VARIANT_KEYS),
                }
            }
            cases.push(UnitSettings { name: name.text, ..self.settings(table, &pairs) });
        }
        cases
    }

    fn settings(&mut self, table: &Value<'_>, pairs: &[Pair<'_, '_>]) -> UnitSettings {
        let mut settings = UnitSettings::default();
        if let Some(value) = field(pairs, "options") {
            settings.options = self.options(value);
        }
        if let Some(value) = field(pairs, "std") {
            let expected = "expected a string, as in `std = \"CL2.0\"`";
            let std = value.get_ref().as_str().ok_or(expected.to_owned());
            let place = self.place(value.span());
            let joined = std.and_then(|std| options::with_std(std, place, &settings.options));
            settings.options = self.check(value.span(), joined).unwrap_or_default();
        }
        if let Some(value) = field(pairs, "requires") {
            settings.requires = self.requirements(value);
            settings.requires_list = Some(self.place(value.span()));
        }
        let last = pairs.iter().rfind(|(_, value)| !value.get_ref().is_table());
        let pair =
            last.and_then(|(key, value)| Some(key.place.as_ref()?.range().start..value.span().end));
        settings.body = Some(self.place(pair.unwrap_or(table.span())));
        settings
    }

    fn options(&mut self, value: &Value<'_>) -> SourceText {
        let text = self.text(value);
        if let Some((message, range)) = options::find_mistake(text.as_str()) {
            self.refuse(text.place(range).map_or(value.span(), |place| place.range()), message);
        }
        text
    }

    fn requirements(&mut self, value: &Value<'_>) -> Vec<Requirement> {
        if !value.get_ref().is_array() {
            self.refuse(value.span(), "expected a list, as in `requires = [\"cl_khr_fp64\"]`");
            return Vec::new();
        }
        let entries = self.entries(value);
        let requirement = |Entry { text, place, .. }| {
            let alternatives = text.split('|').map(|name| capability(name.trim())).collect();
            Some(Requirement {
                alternatives: self.check(place.as_ref()?.range(), alternatives)?,
                place,
            })
        };
        entries.into_iter().filter_map(requirement).collect()
    }
}

fn field<'v, 'a>(pairs: &[Pair<'v, 'a>], name: &str) -> Option<&'v Value<'a>> {
    pairs.iter().find(|(key, _)| key.text == name).map(|(_, value)| *value)
}

/// As in the macro, the spelling of a name in quotes of its own is not checked.
fn capability(written: &str) -> Result<String, String> {
    let unchecked = written.strip_prefix('\'').and_then(|name| name.strip_suffix('\''));
    let name = unchecked.unwrap_or(written);
    if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return Err(
            "expected one extension or feature, or alternatives with `|` between them".into()
        );
    }
    match names::check_spelling(name) {
        Err(_) if unchecked.is_some() => Ok(name.to_owned()),
        Err(_) if names::closest(name).is_none() => Err(format!(
            "unknown capability `{name}`; if it is newer than clcheck, put it in quotes of its own: \"'{name}'\""
        )),
        checked => checked.map(|()| name.to_owned()),
    }
}
