//! Reads what [`Record::to_toml`] wrote.

use std::sync::Arc;

use clcheck_text::{Home, Place, SourceFile, SourceText};
use serde::Deserialize;

use super::{Inputs, Off, RECORD_FORMAT, Record, Skipped};
use crate::versioned::{FormatError, read_versioned};
use crate::{Code, Declaration, Requirement, UnitSettings};

/// A file's index, the first byte and the end byte.
type SavedPlace = (usize, usize, usize);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Saved {
    needs: Vec<SavedNeeds>,
    programs: Vec<SavedProgram>,
    skipped: Vec<SavedSkipped>,
    off: Vec<Off>,
    inputs: Option<Inputs>,
    files: Vec<SavedFile>,
}

#[derive(Deserialize)]
struct SavedNeeds {
    program: String,
    capabilities: Vec<Vec<String>>,
}

#[derive(Deserialize)]
struct SavedFile {
    path: String,
    text: String,
}

#[derive(Deserialize)]
struct SavedSkipped {
    name: String,
    reason: String,
    allow: Vec<String>,
    place: Option<SavedPlace>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct SavedProgram {
    declares: bool,
    allow: Vec<String>,
    place: Option<SavedPlace>,
    source: Vec<SavedPiece>,
    sample_prelude: Vec<SavedPiece>,
    sample_options: Vec<SavedPiece>,
    outer: SavedSettings,
    variants: Vec<SavedSettings>,
    instances: Vec<SavedSettings>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct SavedSettings {
    name: String,
    options: Vec<SavedPiece>,
    requires: Vec<SavedRequirement>,
    body: Option<SavedPlace>,
    requires_list: Option<SavedPlace>,
}

#[derive(Deserialize)]
struct SavedRequirement {
    any: Vec<String>,
    place: Option<SavedPlace>,
}

#[derive(Deserialize)]
struct SavedPiece {
    place: SavedPlace,
    text: Option<String>,
}

impl Record {
    /// Reads a record. `rename` turns each stored path into the one to show, and `adopt` sets what
    /// a record does not hold: the package and its folder.
    ///
    /// # Errors
    /// If it is damaged or of a newer format.
    pub fn from_toml(
        text: &str,
        rename: &dyn Fn(&str) -> String,
        adopt: &dyn Fn(&mut Declaration),
    ) -> Result<Self, FormatError> {
        let saved: Saved = read_versioned(text, "record", RECORD_FORMAT)?;
        let file = |SavedFile { path, text }| {
            // A record marks text that no file holds by the brackets around its name.
            match path.as_str() {
                "<options>" => SourceFile::options(&text),
                name if name.starts_with('<') => SourceFile::at_home(Home::Memory, path, text),
                _ => SourceFile::exact(rename(&path), text),
            }
        };
        let files = Files(saved.files.into_iter().map(file).collect());
        let mut record = Self { off: saved.off, inputs: saved.inputs, ..Self::default() };
        for (path, _) in record.inputs.iter_mut().flat_map(|inputs| &mut inputs.files) {
            *path = rename(path);
        }
        for program in saved.programs {
            let mut declaration = files.declaration(program)?;
            adopt(&mut declaration);
            record.programs.push(Arc::new(declaration));
        }
        for SavedSkipped { name, reason, allow, place } in saved.skipped {
            record.skipped.push(Skipped {
                name,
                reason,
                allow: codes(&allow),
                place: files.optional(place)?,
            });
        }
        record.needs =
            saved.needs.into_iter().map(|needs| (needs.program, needs.capabilities)).collect();
        Ok(record)
    }
}

/// A code that a later release added silences nothing here.
fn codes(names: &[String]) -> Vec<Code> {
    names.iter().filter_map(|name| Code::parse(name).ok()).collect()
}

struct Files(Vec<Arc<SourceFile>>);

impl Files {
    fn place(&self, (index, start, end): SavedPlace) -> Result<Place, String> {
        let file = self.0.get(index).filter(|file| file.text().get(start..end).is_some());
        file.map(|file| Place::new(file, start..end))
            .ok_or_else(|| "this record is damaged: a place is not in its file".into())
    }

    fn optional(&self, place: Option<SavedPlace>) -> Result<Option<Place>, String> {
        place.map(|place| self.place(place)).transpose()
    }

    fn text(&self, pieces: Vec<SavedPiece>) -> Result<SourceText, String> {
        let mut text = SourceText::default();
        for piece in pieces {
            match piece.text {
                Some(replacement) => text.push_for(&replacement, self.place(piece.place)?),
                None => text.push(self.place(piece.place)?),
            }
        }
        Ok(text)
    }

    fn settings(&self, saved: SavedSettings) -> Result<UnitSettings, String> {
        let requirement = |saved: SavedRequirement| {
            Ok(Requirement { alternatives: saved.any, place: self.optional(saved.place)? })
        };
        Ok(UnitSettings {
            name: saved.name,
            options: self.text(saved.options)?,
            requires: saved.requires.into_iter().map(requirement).collect::<Result<_, String>>()?,
            body: self.optional(saved.body)?,
            requires_list: self.optional(saved.requires_list)?,
        })
    }

    fn declaration(&self, saved: SavedProgram) -> Result<Declaration, String> {
        let all_settings = |saved: Vec<SavedSettings>| {
            saved.into_iter().map(|settings| self.settings(settings)).collect::<Result<_, _>>()
        };
        Ok(Declaration {
            place: self.optional(saved.place)?,
            source: Arc::new(self.text(saved.source)?),
            outer: self.settings(saved.outer)?,
            variants: all_settings(saved.variants)?,
            instances: all_settings(saved.instances)?,
            sample_prelude: self.text(saved.sample_prelude)?,
            sample_options: self.text(saved.sample_options)?,
            allow: codes(&saved.allow),
            declares: saved.declares,
            ..Declaration::default()
        })
    }
}
