//! Gets the layer into an application, by way of the OpenCL loader.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use clcheck_report::CannotCheck;

use crate::protocol::LAYERS_VARIABLE;

/// The compiled layer. It is empty on a system for which there is none.
const LAYER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/layer.so"));
pub(crate) const LAYER_FILE: &str = "libclcheck_layer.so";
const LOADER_FILE: &str = "libOpenCL.so.1";
const PATH_VARIABLE: &str = "LD_LIBRARY_PATH";
const GET_A_LOADER: &str = "install ocl-icd 2.3.0 or later (`apt install ocl-icd-libopencl1`, \
    `dnf install ocl-icd`), or Khronos's OpenCL-ICD-Loader";

/// Unpacks the layer in a private folder, and returns the variables that make a loader use it.
pub fn install(folder: &Path) -> Result<Vec<(OsString, OsString)>, CannotCheck> {
    if LAYER.is_empty() {
        return Err(unsupported_system());
    }
    let cannot_install = |error: io::Error| {
        CannotCheck::new(format!("cannot put the layer in {}: {error}", folder.display()))
            .help("set TMPDIR to another folder")
    };
    let layer = folder.join(LAYER_FILE);
    unpack(&layer).map_err(cannot_install)?;
    // The last layer is nearest to the application. One from an outer watched run gives way.
    let mut layers = listed(LAYERS_VARIABLE);
    layers.retain(|other| other.file_name() != Some(OsStr::new(LAYER_FILE)));
    layers.push(layer);
    let mut variables = vec![(LAYERS_VARIABLE.into(), joined(layers).map_err(cannot_install)?)];

    if let Some(first) = loaders().next()
        && !honours_layers(&first)
        && let Some(better) = loaders().find(|loader| honours_layers(loader))
    {
        let links = folder.join("loader");
        link_loader(&better, &links).map_err(cannot_install)?;
        let path = [vec![links], listed(PATH_VARIABLE)].concat();
        variables.push((PATH_VARIABLE.into(), joined(path).map_err(cannot_install)?));
    }
    Ok(variables)
}

/// What to tell the user if these variables, from [`install`], replace the usual loader.
pub fn notice(variables: &[(OsString, OsString)]) -> Option<String> {
    variables.iter().find(|(name, _)| name == PATH_VARIABLE)?;
    let (usual, better) = (loaders().next()?, loaders().find(|loader| honours_layers(loader))?);
    Some(format!(
        "the loader {} ignores layers, so the command ran with {}, which may find other drivers",
        usual.display(),
        better.display()
    ))
}

/// Why a run may have ended without a word from the layer.
pub fn why_not_loaded() -> CannotCheck {
    let chosen = env::var_os("OPENCL_DYLIB_PATH").map(PathBuf::from);
    if let Some(chosen) = chosen.filter(|chosen| chosen.is_file() && !honours_layers(chosen)) {
        return ignores_layers(&chosen).help("unset OPENCL_DYLIB_PATH, which names it");
    }
    let Some(first) = loaders().next() else {
        return CannotCheck::new("nothing was watched, since no OpenCL loader is installed")
            .help(GET_A_LOADER);
    };
    if !loaders().any(|loader| honours_layers(&loader)) {
        return ignores_layers(&first).help(GET_A_LOADER);
    }
    CannotCheck::new("nothing was watched: the command made no OpenCL call that clcheck saw")
        .note(
            "a program is not seen if it clears its environment, opens a driver directly, or \
             brings its own loader that ignores layers",
        )
        .help("run a test or a command that uses OpenCL, with any cargo feature that it needs")
}

fn ignores_layers(loader: &Path) -> CannotCheck {
    let loader = loader.display();
    CannotCheck::new(format!("nothing was watched, since the loader {loader} ignores layers"))
}

fn unsupported_system() -> CannotCheck {
    let reason = match env::consts::OS {
        "macos" => "Apple's OpenCL framework has no layers",
        "linux" => "this clcheck was not built for glibc",
        _ => "clcheck has a layer only for Linux",
    };
    CannotCheck::new(format!("an application cannot be watched here: {reason}"))
        .help("make the watched run on Linux with glibc, where `--as` stands in for this device")
}

/// The paths in a variable. An empty one stays, since on the library path it is the current folder.
fn listed(variable: &str) -> Vec<PathBuf> {
    match env::var_os(variable) {
        Some(list) if !list.is_empty() => env::split_paths(&list).collect(),
        _ => Vec::new(),
    }
}

fn joined(paths: Vec<PathBuf>) -> io::Result<OsString> {
    env::join_paths(paths).map_err(io::Error::other)
}

fn unpack(layer: &Path) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o700);
    options.write(true).create(true).truncate(true).open(layer)?.write_all(LAYER)?;
    #[cfg(target_os = "linux")]
    if !may_execute(layer)? {
        return Err(io::Error::other("its file system is mounted with `noexec`"));
    }
    Ok(())
}

/// A loader says nothing when it cannot open a layer, so this is found out first.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn may_execute(file: &Path) -> io::Result<bool> {
    let path = std::ffi::CString::new(file.as_os_str().as_encoded_bytes())?;
    // SAFETY: the path ends with a zero.
    Ok(unsafe { libc::access(path.as_ptr(), libc::X_OK) } == 0)
}

/// Makes a folder with only this loader in it, under both names that programs open.
fn link_loader(loader: &Path, links: &Path) -> io::Result<()> {
    #[cfg(not(unix))]
    use std::fs::hard_link as symlink;
    #[cfg(unix)]
    use std::os::unix::fs::symlink;

    fs::create_dir_all(links)?;
    let loader = loader.canonicalize()?;
    for name in [LOADER_FILE, "libOpenCL.so"] {
        match symlink(&loader, links.join(name)) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
            _ => {}
        }
    }
    Ok(())
}

/// The installed loaders, in the order in which the dynamic linker looks for one.
fn loaders() -> impl Iterator<Item = PathBuf> {
    let multiarch = format!("/usr/lib/{}-linux-gnu", env::consts::ARCH);
    let usual = [multiarch.as_str(), "/usr/lib64", "/usr/lib"].map(PathBuf::from);
    let in_folder = |folder: PathBuf| folder.join(LOADER_FILE);
    (listed(PATH_VARIABLE).into_iter().map(in_folder))
        .chain(cached_loaders())
        .chain(usual.map(in_folder))
        .filter(|loader| is_for_this_machine(loader))
}

/// The loaders in the dynamic linker's cache.
fn cached_loaders() -> Vec<PathBuf> {
    let list = |program| Command::new(program).arg("-p").output();
    let Ok(output) = list("/sbin/ldconfig").or_else(|_| list("ldconfig")) else {
        return Vec::new();
    };
    String::from_utf8_lossy(&output.stdout)
        .lines()
        .filter(|line| line.split_whitespace().next() == Some(LOADER_FILE))
        .filter_map(|line| Some(line.split_once(" => ")?.1.into()))
        .collect()
}

/// Whether a library's ELF header has the layer's width, byte order and machine.
fn is_for_this_machine(library: &Path) -> bool {
    let mut header = [0; 20];
    File::open(library).and_then(|mut file| file.read_exact(&mut header)).is_ok()
        && LAYER.starts_with(&header[..6])
        && LAYER.get(18..20) == Some(&header[18..])
}

/// A loader that honours layers has the variable's name in it. Reading it runs none of its code.
fn honours_layers(loader: &Path) -> bool {
    let name = LAYERS_VARIABLE.as_bytes();
    fs::read(loader).is_ok_and(|bytes| bytes.windows(name.len()).any(|window| window == name))
}
