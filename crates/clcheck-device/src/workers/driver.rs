//! The environments in which workers load drivers.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::os;

/// Names the library that the binding opens in place of the system's loader.
const LIBRARY_VARIABLE: &str = "OPENCL_DYLIB_PATH";

/// Turns off drivers' own caches. Some do not notice that a header has changed or gone.
const NO_CACHES: [(&str, &str); 6] = [
    ("MESA_SHADER_CACHE_DISABLE", "true"),
    ("POCL_KERNEL_CACHE", "0"),
    ("CUDA_CACHE_DISABLE", "1"),
    // Intel's GPUs.
    ("NEO_CACHE_PERSISTENT", "0"),
    // AMD's compiler, and its runtime.
    ("AMD_COMGR_CACHE", "0"),
    ("OCL_CODE_CACHE_ENABLE", "0"),
];

/// A way to load one installed driver alone, or all of them.
#[derive(Clone, Debug)]
pub(super) struct Driver {
    /// The driver's `.icd` file or library; `None` for whatever the loader finds.
    pub(super) name: Option<String>,
    /// Whether the driver is in a folder that `OCL_ICD_VENDORS` names, which every loader reads.
    pub(super) is_chosen: bool,
    pub(super) environment: Vec<(&'static str, OsString)>,
}

impl Driver {
    /// All that the loader finds, as in an application.
    pub(super) fn all() -> Self {
        let mut environment: Vec<_> = NO_CACHES.map(|(name, value)| (name, value.into())).into();
        // A preloaded library, such as Oclgrind's, takes an application's calls from the loader.
        if variable(LIBRARY_VARIABLE).is_none() {
            environment.extend(os::linked_opencl().map(|path| (LIBRARY_VARIABLE, path.into())));
        }
        Self { name: None, is_chosen: false, environment }
    }

    /// Each driver that a loader may read, alone. Only the loader in use can tell which it does.
    pub(super) fn candidates() -> Vec<Self> {
        if !cfg!(unix) || cfg!(target_vendor = "apple") || variable(LIBRARY_VARIABLE).is_some() {
            return Vec::new();
        }
        let vendors = variable("OCL_ICD_VENDORS").map(PathBuf::from);
        let is_chosen = vendors.as_deref().is_some_and(Path::is_dir);
        let in_folder = vendor_files(vendors).into_iter().map(|file| (file, is_chosen));
        let listed = variable("OCL_ICD_FILENAMES");
        let listed = listed.iter().flat_map(std::env::split_paths).map(|file| (file, false));
        let mut libraries = Vec::new();
        let mut drivers = Vec::new();
        for (file, is_chosen) in in_folder.chain(listed) {
            let (file, library) = with_library(file);
            if !library.is_empty() && libraries.contains(&library) {
                continue;
            }
            libraries.push(library.clone());
            let name = Some(file.to_string_lossy().into_owned());
            let mut environment = Self::all().environment;
            // ocl-icd takes a file in the first variable; Khronos's loader then finds no folder
            // there, and takes the library from the second.
            environment.extend([("OCL_ICD_VENDORS", file.into()), ("OCL_ICD_FILENAMES", library)]);
            drivers.push(Self { name, is_chosen, environment });
        }
        drivers
    }
}

fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

/// The files that a value of `OCL_ICD_VENDORS`, or its absence, stands for.
fn vendor_files(vendors: Option<PathBuf>) -> Vec<PathBuf> {
    let home = variable("OPENCL_VENDOR_PATH").unwrap_or_else(|| "/etc/OpenCL/vendors".into());
    let home = PathBuf::from(home);
    match vendors {
        None => icd_files(&home),
        Some(folder) if folder.is_dir() => icd_files(&folder),
        Some(name) if name.components().count() == 1 && home.join(&name).is_file() => {
            vec![home.join(name)]
        }
        Some(file) => vec![file],
    }
}

fn is_icd(path: &Path) -> bool {
    path.extension() == Some("icd".as_ref())
}

fn icd_files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).filter(|path| is_icd(path)).collect();
    files.sort();
    files
}

/// An `.icd` file and the library that it names, or a library twice.
fn with_library(file: PathBuf) -> (PathBuf, OsString) {
    if !is_icd(&file) {
        return (file.clone(), file.into());
    }
    let library = std::fs::read_to_string(&file).unwrap_or_default().trim().replace('\0', "");
    (std::path::absolute(&file).unwrap_or(file), library.into())
}
