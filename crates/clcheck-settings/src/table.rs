//! Reads `[….metadata.clcheck]`, keeping the place of each error.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use clcheck_program::{Code, LintLevel, Version, names};
use clcheck_text::{Place, SourceFile, words};
use toml::Spanned;
use toml::de::DeValue;

use crate::{Entry, Override, Settings, SettingsError, parse_timeout};

const KEYS: [&str; 11] = [
    "against",
    "as",
    "except",
    "devices",
    "no-devices",
    "require",
    "require-device",
    "timeout",
    "lints",
    "overrides",
    "programs",
];

pub(crate) type Value<'a> = Spanned<DeValue<'a>>;

pub(crate) fn read(
    value: &Value<'_>,
    file: &Arc<SourceFile>,
    folder: &Path,
    errors: &mut Vec<SettingsError>,
) -> Settings {
    let mut reader = Reader { file, folder, errors };
    let mut settings = Settings::default();
    for (key, value) in reader.pairs(value) {
        match key.text.as_str() {
            "against" => settings.against = Some(reader.entries(value)),
            "as" => settings.as_devices = Some(reader.entries(value)),
            "except" => settings.except = Some(reader.entries(value)),
            "devices" => {
                settings.devices =
                    Some(reader.entries(value)).filter(|patterns| !patterns.is_empty())
            }
            "no-devices" => settings.no_devices = reader.switch(value),
            "require-device" => settings.require_device = reader.switch(value),
            "require" => {
                settings.require_all = reader.choice(value, &["any", "all"]).map(|index| index == 1)
            }
            "timeout" => {
                settings.timeout = reader
                    .check(value.span(), parse_timeout(&file.text()[value.span()].replace('_', "")))
            }
            "lints" => {
                for (code, level) in reader.pairs(value) {
                    settings.lints.extend(reader.lint(&code, level));
                }
            }
            "overrides" => {
                settings.overrides = reader
                    .pairs(value)
                    .into_iter()
                    .map(|(pattern, body)| reader.corrections(pattern.text, body))
                    .collect();
            }
            // The manifest reads these, since they are no setting that layers merge.
            "programs" => {}
            _ => reader.unknown(key, &KEYS),
        }
    }
    settings
}

/// Whether a table is meant for clcheck, though perhaps misspelt. Other tools have similar names,
/// so one of its keys must be ours too.
pub(crate) fn seems_ours(name: &str, value: &Value<'_>) -> bool {
    let name = name.to_lowercase();
    let mut keys = value.get_ref().as_table().into_iter().flat_map(|table| table.keys());
    words::distance(name.trim_start_matches("cargo-"), "clcheck") <= 2
        && keys.any(|key| KEYS.iter().any(|known| words::distance(key.get_ref(), known) <= 1))
}

pub(crate) struct Reader<'r> {
    pub(crate) file: &'r Arc<SourceFile>,
    pub(crate) folder: &'r Path,
    pub(crate) errors: &'r mut Vec<SettingsError>,
}

impl Reader<'_> {
    pub(crate) fn place(&self, span: Range<usize>) -> Place {
        Place::new(self.file, span)
    }

    pub(crate) fn refuse(&mut self, span: Range<usize>, message: impl Into<String>) {
        self.errors.push(SettingsError { message: message.into(), place: Some(self.place(span)) });
    }

    pub(crate) fn check<T>(
        &mut self,
        span: Range<usize>,
        outcome: Result<T, impl Into<String>>,
    ) -> Option<T> {
        outcome.map_err(|message| self.refuse(span, message)).ok()
    }

    pub(crate) fn unknown(&mut self, key: Entry, known: &[&str]) {
        let message =
            format!("unknown setting `{}`; {}", key.text, words::suggest(&key.text, known));
        self.errors.push(SettingsError { message, place: key.place });
    }

    fn entry(&self, text: &str, span: Range<usize>) -> Entry {
        Entry {
            text: text.to_owned(),
            place: Some(Place::new(self.file, span)),
            folder: self.folder.to_owned(),
        }
    }

    /// The keys and values of a table, in the order of the file.
    pub(crate) fn pairs<'v, 'a>(&mut self, value: &'v Value<'a>) -> Vec<(Entry, &'v Value<'a>)> {
        let table = self.check(value.span(), value.get_ref().as_table().ok_or("expected a table"));
        let mut pairs: Vec<_> = table.into_iter().flatten().collect();
        pairs.sort_by_key(|(key, _)| key.span().start);
        pairs
            .into_iter()
            .map(|(key, value)| (self.entry(key.get_ref(), key.span()), value))
            .collect()
    }

    /// A list of strings, or one alone.
    pub(crate) fn entries(&mut self, value: &Value<'_>) -> Vec<Entry> {
        let items =
            value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| &items[..]);
        let mut entry = |item: &Value<'_>| {
            let text = self.check(
                item.span(),
                item.get_ref().as_str().ok_or("expected a string, or a list of strings"),
            )?;
            Some(self.entry(text, item.span()))
        };
        items.iter().filter_map(&mut entry).collect()
    }

    fn switch(&mut self, value: &Value<'_>) -> Option<bool> {
        self.check(value.span(), value.get_ref().as_bool().ok_or("expected `true` or `false`"))
    }

    fn choice(&mut self, value: &Value<'_>, choices: &[&str]) -> Option<usize> {
        let text = value.get_ref().as_str().unwrap_or_default();
        let invalid = || {
            format!(
                "invalid value {}; {}",
                words::shorten(&self.file.text()[value.span()], 40),
                words::suggest(text, choices)
            )
        };
        let index = choices.iter().position(|choice| *choice == text).ok_or_else(invalid);
        self.check(value.span(), index)
    }

    fn lint(&mut self, code: &Entry, level: &Value<'_>) -> Option<(Code, LintLevel)> {
        let code = self.check(code.place.as_ref()?.range(), Code::parse(&code.text))?;
        Some((
            code,
            [LintLevel::Allow, LintLevel::Warn, LintLevel::Deny]
                [self.choice(level, &["allow", "warn", "deny"])?],
        ))
    }

    fn corrections(&mut self, pattern: String, body: &Value<'_>) -> Override {
        let mut corrections = Override { pattern, capabilities: Vec::new(), limits: Vec::new() };
        for (key, value) in self.pairs(body) {
            match key.text.as_str() {
                "add" | "remove" => {
                    for name in self.entries(value) {
                        let is_language = Version::from_std(&name.text).is_some();
                        // A name that is far from every known one may be newer than clcheck.
                        if let Some(message) = names::check_spelling(&name.text)
                            .err()
                            .filter(|_| !is_language && names::closest(&name.text).is_some())
                        {
                            self.errors.push(SettingsError { message, place: name.place.clone() });
                        }
                        corrections.capabilities.push((name, key.text == "add"));
                    }
                }
                "limits" => {
                    for (limit, amount) in self.pairs(value) {
                        let number = amount.get_ref().as_integer().and_then(|number| {
                            u64::from_str_radix(number.as_str(), number.radix()).ok()
                        });
                        corrections.limits.extend(
                            self.check(amount.span(), number.ok_or("expected a whole number"))
                                .map(|number| (limit, number)),
                        );
                    }
                }
                _ => self.unknown(key, &["add", "remove", "limits"]),
            }
        }
        corrections
    }
}
