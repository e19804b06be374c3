//! A Cargo workspace, and the packages that the command line selects in it.

use std::path::PathBuf;

use cargo_metadata::{Metadata, Package};
use clcheck_text::words;

use super::metadata;
use crate::args::Cargo;
use crate::error::CommandError;

pub struct Workspace {
    pub metadata: Metadata,
    /// The packages that the flags select.
    pub selected: Vec<Package>,
    /// The folder that the command line stands for, unless it names packages.
    pub scope: Option<PathBuf>,
}

impl Workspace {
    pub fn open(cargo: &Cargo) -> Result<Self, CommandError> {
        let metadata = metadata::read(cargo.manifest_path.as_deref())?;
        let members = metadata.workspace_packages();
        let mut selected = match &cargo.package[..] {
            _ if cargo.workspace => members.clone(),
            [] => metadata.workspace_default_packages(),
            _ => Vec::new(),
        };
        for spec in &cargo.package {
            let name = spec.split('@').next().unwrap_or(spec);
            let names: Vec<&str> = members.iter().map(|member| member.name.as_str()).collect();
            let unknown = || {
                format!("the workspace has no package `{spec}`; {}", words::suggest(name, &names))
            };
            selected.push(
                members
                    .iter()
                    .find(|member| member.name.as_str() == name || member.id.repr == *spec)
                    .ok_or_else(unknown)?,
            );
        }
        let selected = words::distinct(selected).into_iter().cloned().collect();
        let scope = match cargo.workspace {
            true => Some(metadata.workspace_root.clone().into()),
            false if !cargo.package.is_empty() => None,
            false => metadata::current_manifest(cargo.manifest_path.as_deref())
                .and_then(|manifest| Some(manifest.parent()?.to_owned())),
        };
        Ok(Self { metadata, selected, scope })
    }

    pub fn root(&self) -> PathBuf {
        self.metadata.workspace_root.clone().into()
    }
}
