//! What a user declared, and the programs that it stands for.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use clcheck_text::{Place, SourceText};

use crate::options::{self, OptionKind};
use crate::{Code, Version};

/// One entry of `requires`: any one of its capabilities will do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Requirement {
    /// The capabilities.
    pub alternatives: Vec<String>,
    /// Where it is written.
    pub place: Option<Place>,
}

impl Requirement {
    /// Reads `a|b`.
    pub fn parse(text: &str) -> Self {
        let names = text.split('|').map(str::trim).filter(|name| !name.is_empty());
        Self { alternatives: names.map(str::to_owned).collect(), place: None }
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.alternatives.join(" | "))
    }
}

/// The settings of a whole declaration, or of one of its variants or instances.
#[derive(Clone, Debug, Default)]
pub struct UnitSettings {
    /// The program's, variant's or instance's name.
    pub name: String,
    /// Build options, with `std` as `-cl-std`.
    pub options: SourceText,
    /// What it requires.
    pub requires: Vec<Requirement>,
    /// The brackets around its fields.
    pub body: Option<Place>,
    /// The brackets of its `requires`.
    pub requires_list: Option<Place>,
}

/// A `cl_kernel!`, an entry of a manifest, a loose file or a string made at run time.
#[derive(Clone, Debug, Default)]
pub struct Declaration {
    /// The package that it belongs to.
    pub package: Option<String>,
    /// The macro's name at its call, or the program's name in its manifest.
    pub place: Option<Place>,
    /// The source, with its headers embedded.
    pub source: Arc<SourceText>,
    /// The settings that hold throughout.
    pub outer: UnitSettings,
    /// Alternatives, of which one must fit.
    pub variants: Vec<UnitSettings>,
    /// Forms that are all used.
    pub instances: Vec<UnitSettings>,
    /// Stands in for what the application prepends.
    pub sample_prelude: SourceText,
    /// Stands in for the options that the application adds.
    pub sample_options: SourceText,
    /// The macros whose values nobody has confirmed, each with its place in the manifest. A record
    /// does not hold them.
    pub guessed: Vec<(String, Option<Place>)>,
    /// The user's own option string, where `outer` holds it with clcheck's changes.
    pub given_options: Option<SourceText>,
    /// Findings to silence.
    pub allow: Vec<Code>,
    /// Whether `requires` claims to be complete. If not, the needs are taken as declared.
    pub declares: bool,
    /// The folder that a relative `-I` starts from; empty for the current one.
    pub folder: PathBuf,
    /// Whether it is just what a running application gave to its driver, so that nothing is added.
    pub is_captured: bool,
    /// Whether it is compiled alone and linked later, so that other parts may define its functions.
    pub is_part: bool,
    /// The options that `--each-switch` has added to a declared program to make this one.
    pub switches: Option<String>,
}

/// One source with one option string: what a driver builds.
#[derive(Clone, Debug)]
pub struct Unit {
    /// What it came from.
    pub declaration: Arc<Declaration>,
    /// Its index in [`Declaration::instances`].
    pub instance: Option<usize>,
    /// Its index in [`Declaration::variants`].
    pub variant: Option<usize>,
    /// The source.
    pub source: Arc<SourceText>,
    /// The options.
    pub options: Arc<SourceText>,
}

impl Declaration {
    /// Whether a manifest lists it.
    pub fn is_listed(&self) -> bool {
        self.place.as_ref().is_some_and(|place| place.file().path().ends_with("Cargo.toml"))
    }

    /// Whether something stands in for text that only the application has.
    pub fn has_samples(&self) -> bool {
        !self.sample_prelude.as_str().is_empty() || !self.sample_options.as_str().is_empty()
    }

    /// The options of all variants and instances together, to search for the macros they define.
    pub fn all_options(&self) -> String {
        let all_settings = [&self.outer].into_iter().chain(&self.variants).chain(&self.instances);
        all_settings.map(|settings| settings.options.as_str()).collect()
    }

    fn all_settings(&self, instance: Option<usize>, variant: Option<usize>) -> Vec<&UnitSettings> {
        let instance = instance.and_then(|index| self.instances.get(index));
        let variant = variant.and_then(|index| self.variants.get(index));
        [Some(&self.outer), instance, variant].into_iter().flatten().collect()
    }

    /// The options of an instance and a variant, after the outer ones. The innermost `-cl-std` wins.
    pub fn options(&self, instance: Option<usize>, variant: Option<usize>) -> SourceText {
        let all_settings = self.all_settings(instance, variant);
        let stds = |settings: &UnitSettings| {
            let parsed = options::parse(settings.options.as_str()).into_iter();
            parsed.filter(|option| option.kind == OptionKind::Std).collect::<Vec<_>>()
        };
        let deciding = all_settings.iter().rposition(|settings| !stds(settings).is_empty());
        let mut joined = SourceText::default();
        for (index, settings) in all_settings.iter().enumerate() {
            let mut kept = 0;
            let replaced = if Some(index) == deciding { Vec::new() } else { stds(settings) };
            for std in replaced {
                add_options(&mut joined, &settings.options, kept..std.range.start);
                kept = std.range.end;
            }
            add_options(&mut joined, &settings.options, kept..settings.options.as_str().len());
        }
        joined
    }

    /// How many units it has.
    pub fn unit_count(&self) -> usize {
        self.instances.len().max(1) * self.variants.len().max(1)
    }

    /// Every combination of instance and variant, as checks see it: with the samples.
    pub fn units(self: &Arc<Self>) -> Vec<Unit> {
        let mut source = Arc::clone(&self.source);
        if !self.sample_prelude.as_str().is_empty() {
            let mut joined = self.sample_prelude.clone();
            joined.end_line();
            joined.append(&self.source);
            source = Arc::new(joined);
        }
        let indices = |all_settings: &[UnitSettings]| match all_settings.len() {
            0 => vec![None],
            count => (0..count).map(Some).collect(),
        };
        let mut units = Vec::new();
        for instance in indices(&self.instances) {
            for variant in indices(&self.variants) {
                let mut options = self.options(instance, variant);
                let samples = &self.sample_options;
                add_options(&mut options, samples, 0..samples.as_str().len());
                let (declaration, source) = (Arc::clone(self), Arc::clone(&source));
                units.push(Unit {
                    declaration,
                    instance,
                    variant,
                    source,
                    options: options.into(),
                });
            }
        }
        units
    }
}

fn add_options(joined: &mut SourceText, options: &SourceText, range: std::ops::Range<usize>) {
    let text = &options.as_str()[range.clone()];
    let start = range.start + text.len() - text.trim_start().len();
    if !text.trim().is_empty() {
        joined.push_glue(" ");
        joined.append_range(options, start..start + text.trim().len());
    }
}

impl Unit {
    /// The program's name.
    pub fn name(&self) -> &str {
        &self.declaration.outer.name
    }

    /// The outer settings, then those of the instance and of the variant.
    pub fn all_settings(&self) -> Vec<&UnitSettings> {
        self.declaration.all_settings(self.instance, self.variant)
    }

    /// The name of its variant or instance, or `instance/variant` if it has both.
    pub fn variant_name(&self) -> Option<String> {
        let names: Vec<_> =
            self.all_settings()[1..].iter().map(|settings| settings.name.as_str()).collect();
        (!names.is_empty()).then(|| names.join("/"))
    }

    /// How messages name it: `REDUCE` or `REDUCE[double]`.
    pub fn title(&self) -> String {
        match self.variant_name() {
            Some(variant) => format!("{}[{variant}]", self.name()),
            None => self.name().to_owned(),
        }
    }

    /// Everything that it requires.
    pub fn requires(&self) -> Vec<&Requirement> {
        self.all_settings().into_iter().flat_map(|settings| &settings.requires).collect()
    }

    /// The `-cl-std` option.
    pub fn std_option(&self) -> Option<options::BuildOption> {
        options::parse(self.options.as_str()).into_iter().rfind(|o| o.kind == OptionKind::Std)
    }

    /// The language that it asks for.
    pub fn std(&self) -> Option<Version> {
        Version::from_std(&self.std_option()?.value)
    }
}
