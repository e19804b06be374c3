//! Where findings lie, for tools that need a file for each and count paths from a repository's root.

use std::path::{Path, PathBuf};

use clcheck_text::words::printable;
use clcheck_text::{Place, SourceFile, files};
use serde_json::Value;

use super::Text;
use crate::Report;

/// A package of the workspace, as cargo describes it.
pub struct Package {
    /// Its name.
    pub name: String,
    /// Its id.
    pub id: String,
    /// Its Cargo.toml.
    pub manifest: PathBuf,
    /// Its first target.
    pub target: Option<Value>,
}

/// What lies around the files that a report is about.
pub struct Surroundings {
    /// The absolute folder that the paths in findings start from.
    root: PathBuf,
    repository: Option<PathBuf>,
    /// The selected packages; `None` outside a workspace.
    packages: Option<Vec<Package>>,
    /// The loose file or the manifest that the command line names.
    named: Option<PathBuf>,
}

impl Surroundings {
    /// Looks for the repository around a report's root.
    pub fn new(report: &Report, packages: Option<Vec<Package>>, named: Option<&Path>) -> Self {
        let root = std::env::current_dir().unwrap_or_default().join(&report.root);
        let checkout = root.ancestors().find(|folder| folder.join(".git").exists());
        // Without git, GitHub's checkout is a plain folder.
        let download = std::env::var_os("GITHUB_WORKSPACE").filter(|top| root.starts_with(top));
        let repository = checkout.map(Path::to_owned).or(download.map(PathBuf::from));
        Self { root, repository, packages, named: named.map(Path::to_owned) }
    }

    /// A place's path from the root of the repository.
    pub(super) fn path_in_repository(&self, place: &Place) -> String {
        let top = self.repository.as_ref().unwrap_or(&self.root);
        files::relative(&self.root.join(place.file().path()), top)
    }

    /// A finding's package, or else with `or_first` any.
    pub(super) fn package(&self, finding: &Text, or_first: bool) -> Option<&Package> {
        let name = finding.units.first().and_then(|unit| unit.declaration.package.as_ref());
        let packages = self.packages.as_deref()?;
        packages
            .iter()
            .find(|own| Some(&own.name) == name)
            .or(packages.first().filter(|_| or_first))
    }

    /// A finding's own place, or else that of its program, or else the manifest's first line.
    pub(super) fn anchor(&self, finding: &Text) -> Place {
        let declaration = finding.units.first().map(|unit| &unit.declaration);
        let start = declaration.and_then(|own| own.place.clone().or(own.source.place(0..0)));
        let start = start.filter(|place| place.file().is_on_disk());
        finding
            .place_on_disk()
            .cloned()
            .or(start)
            .unwrap_or_else(|| self.first_line(&self.home_of(finding)))
    }

    fn home_of(&self, finding: &Text) -> PathBuf {
        let mut manifests = self.root.ancestors().map(|folder| folder.join("Cargo.toml"));
        let home = match self.packages {
            Some(_) => self.package(finding, false).map(|package| package.manifest.clone()),
            None => self.named.clone().or_else(|| manifests.find(|manifest| manifest.is_file())),
        };
        home.unwrap_or_else(|| "Cargo.toml".into())
    }

    fn first_line(&self, path: &Path) -> Place {
        let path = self.root.join(path);
        // That the file cannot be read may be the very finding.
        let file =
            Some(&path).filter(|path| path.is_file()).and_then(|path| files::read(path).ok());
        let line = file.as_ref().and_then(|file| file.text().lines().next()).unwrap_or_default();
        Place::whole(&SourceFile::new(files::relative(&path, &self.root), line))
    }
}

impl Text<'_> {
    /// Its place, if another tool can open that.
    pub(super) fn place_on_disk(&self) -> Option<&Place> {
        self.site.place.as_ref().filter(|place| place.file().is_on_disk())
    }

    /// Its labels and its repeats, each with its words.
    pub(super) fn other_places(&self) -> impl Iterator<Item = (&str, &Place)> {
        let labels = self.site.labels.iter().map(|label| (label.message.as_str(), &label.place));
        labels.chain(self.site.repeats.iter().map(|place| ("also here", place)))
    }

    /// A sentence for each place that no tool can open.
    pub(super) fn places_in_memory(&self) -> impl Iterator<Item = String> {
        let own = self.site.place.iter().filter(|place| !place.file().is_on_disk());
        let others = self.other_places().filter(|(_, place)| !place.file().is_on_disk());
        own.map(|place| format!("at {place}"))
            .chain(others.map(|(words, place)| format!("at {place}: {words}")))
    }

    /// All of its words, a line each, for formats with one text field. `places` follow the message.
    pub(super) fn lines(&self, places: impl IntoIterator<Item = String>) -> String {
        let lines = [self.message.clone()]
            .into_iter()
            .chain(self.places_in_memory())
            .chain(places)
            .chain(self.notes.iter().map(|note| format!("note: {note}")))
            .chain(self.help.iter().map(|help| format!("help: {help}")));
        lines.map(|line| printable(&line).into_owned()).collect::<Vec<_>>().join("\n")
    }
}
