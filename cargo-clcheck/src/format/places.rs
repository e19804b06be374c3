//! Where findings lie, for tools that need a file for each and count paths from a repository's root.

use std::path::{Path, PathBuf};

use clcheck_judge::Finding;
use clcheck_runner::Report;
use clcheck_text::{Place, SourceFile, files};

use crate::project::Project;

pub(super) struct Places<'a> {
    project: &'a Project,
    /// The absolute folder that the paths in findings start from.
    root: PathBuf,
    repository: Option<PathBuf>,
    /// The loose file or the manifest that the command line names.
    named: Option<&'a Path>,
}

impl<'a> Places<'a> {
    pub(super) fn new(project: &'a Project, named: Option<&'a Path>) -> Self {
        let root = std::env::current_dir().unwrap_or_default().join(project.root());
        let checkout = root.ancestors().find(|folder| folder.join(".git").exists());
        // Without git, GitHub's checkout is a plain folder.
        let download = std::env::var_os("GITHUB_WORKSPACE").filter(|top| root.starts_with(top));
        let repository = checkout.map(Path::to_owned).or(download.map(PathBuf::from));
        Self { project, root, repository, named }
    }

    /// A place's path from the root of the repository.
    pub(super) fn path_in_repository(&self, place: &Place) -> String {
        let top = self.repository.as_ref().unwrap_or(&self.root);
        files::relative(&self.root.join(place.file().path()), top)
    }

    /// A finding's own place, or else that of its program, or else the manifest's first line.
    pub(super) fn anchor(&self, finding: &Finding, report: &Report) -> Place {
        let program = report.programs.iter().find(|program| {
            finding.program.as_ref() == Some(&program.name) && finding.package == program.package
        });
        let declared = program.and_then(|program| program.place.as_ref());
        super::place_on_disk(finding)
            .or(declared.filter(|place| place.file().is_on_disk()))
            .cloned()
            .unwrap_or_else(|| self.first_line(&self.home_of(finding)))
    }

    fn home_of(&self, finding: &Finding) -> PathBuf {
        if let Some(workspace) = &self.project.workspace {
            let mut packages = workspace.selected.iter();
            let own = packages.find(|own| finding.package.as_deref() == Some(own.name.as_str()));
            return own.map_or("Cargo.toml".into(), |own| own.manifest_path.clone().into());
        }
        let mut manifests = self.root.ancestors().map(|folder| folder.join("Cargo.toml"));
        self.named
            .map(Path::to_owned)
            .or_else(|| manifests.find(|manifest| manifest.is_file()))
            .unwrap_or_else(|| "Cargo.toml".into())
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
