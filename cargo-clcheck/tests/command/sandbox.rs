//! A folder outside the checkout to run the command in.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

/// On Windows these tests run under Wine, which passes calls to the drivers of Linux.
const LINUX_ROOT: &str = if cfg!(windows) { "Z:" } else { "" };

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// The faulty library, built once.
pub static FAKE_DRIVER: LazyLock<PathBuf> = LazyLock::new(|| {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fake-driver");
    let built = Command::new(env!("CARGO"))
        .args(["build", "-q", "-p", "fake-driver", "--target-dir"])
        .arg(&target)
        .current_dir(repository())
        .status();
    assert!(built.unwrap().success());
    target.join("debug").join(format!(
        "{}fake_driver{}",
        std::env::consts::DLL_PREFIX,
        std::env::consts::DLL_SUFFIX
    ))
});

pub struct Sandbox {
    folder: TempDir,
    variables: Vec<(String, String)>,
}

impl Sandbox {
    /// With these of `pocl`, `rusticl`, `oclgrind` and `mesa` (a platform with no device) installed.
    pub fn with_drivers(drivers: &[&str]) -> Self {
        let sandbox = Self {
            folder: tempfile::Builder::new().prefix("clcheck é ").tempdir().unwrap(),
            variables: Vec::new(),
        };
        std::fs::create_dir(sandbox.path("vendors")).unwrap();
        for driver in drivers {
            let library = match *driver {
                "oclgrind" => "/usr/lib/oclgrind/liboclgrind-rt-icd.so".into(),
                _ => {
                    std::fs::read_to_string(format!("{LINUX_ROOT}/etc/OpenCL/vendors/{driver}.icd"))
                        .expect("a driver is missing; run scripts/test")
                }
            };
            sandbox.write(&format!("vendors/{driver}.icd"), library);
        }
        sandbox
    }

    /// One for each driver that runs kernels at speed, with those whose `.icd` files are named in
    /// `MORE_TEST_DRIVERS`.
    #[cfg(target_os = "linux")]
    pub fn with_each_driver() -> Vec<Self> {
        let more = std::env::var_os("MORE_TEST_DRIVERS").unwrap_or_default();
        let with_file = |file: PathBuf| {
            let sandbox = Self::new();
            sandbox.write("vendors/more.icd", std::fs::read(file).expect("a driver is missing"));
            sandbox
        };
        let more = std::env::split_paths(&more).filter(|file| !file.as_os_str().is_empty());
        [Self::with_drivers(&["pocl"]), Self::with_drivers(&["rusticl"])]
            .into_iter()
            .chain(more.map(with_file))
            .collect()
    }

    pub fn new() -> Self {
        Self::with_drivers(&[])
    }

    pub fn with_fake_driver(faults: &str) -> Self {
        Self::new()
            .env("OPENCL_DYLIB_PATH", FAKE_DRIVER.to_str().unwrap())
            .env("FAKE_FAULTS", faults)
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        std::fs::write(self.path(path), contents).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.path(path)).unwrap()
    }

    /// A package without the build helper. Tests share a target directory, so each needs its own name.
    pub fn package(&self, name: &str, more_manifest: &str, library: &str) -> &Self {
        self.write("Cargo.lock", std::fs::read(repository().join("Cargo.lock")).unwrap());
        self.write(
            "Cargo.toml",
            format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n{more_manifest}"),
        )
        .write("src/lib.rs", library)
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        let inherited = std::env::vars().map(|(name, _)| name);
        for name in inherited.filter(|name| {
            ["CLCHECK_", "OCL_ICD_", "GITHUB_", "CLICOLOR", "NO_COLOR", "NEXTEST", "CARGO_TERM_"]
                .iter()
                .any(|prefix| name.starts_with(prefix))
        }) {
            command.env_remove(name);
        }
        command
            .current_dir(self.folder.path())
            .env("OCL_ICD_VENDORS", self.path("vendors"))
            .env("RUSTICL_ENABLE", "llvmpipe");
        command
            .env("XDG_CACHE_HOME", self.path("cache"))
            .env("LOCALAPPDATA", self.path("cache"))
            .env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("packages"));
        // With debug information, cargo builds clcheck's crates apart for each mix of features.
        command.env("CARGO_PROFILE_DEV_DEBUG", "0").env("CARGO_INCREMENTAL", "0");
        command.envs(self.variables.iter().cloned());
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_cargo-clcheck"));
        command.arg("clcheck").args(arguments);
        // PoCL takes a second for each new kernel, and many tests watch the same application.
        if matches!(arguments, ["exec" | "test", ..]) {
            command.env("POCL_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("pocl"));
        }
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    pub fn json(&self, arguments: &[&str]) -> Ran {
        self.run(&[arguments, &["--format", "json"]].concat())
    }

    pub fn cargo(&self, arguments: &[&str]) -> Ran {
        self.program(env!("CARGO")).args(arguments).output().unwrap().into()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).expect("the output is UTF-8");
        Self {
            status: output.status.code().expect("no signal"),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no `{text}` in:\n{}{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Standard output on one line, however it was wrapped.
    pub fn prose(&self) -> String {
        self.stdout.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn document(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    pub fn list(&self, key: &str) -> Vec<Value> {
        self.document()[key].as_array().unwrap().clone()
    }

    /// Each finding as `level[code] file:line:column`.
    pub fn findings(&self) -> Vec<String> {
        let describe = |finding: &Value| {
            let place = finding["file"]
                .as_str()
                .map(|file| format!(" {file}:{}:{}", finding["line"], finding["column"]));
            format!(
                "{}[{}]{}",
                finding["level"].as_str().unwrap(),
                finding["code"].as_str().unwrap(),
                place.unwrap_or_default()
            )
        };
        self.list("findings").iter().map(describe).collect()
    }

    /// For each program, its verdicts in the order of the targets.
    pub fn verdicts(&self) -> Vec<String> {
        let join = |program: &Value| {
            program["results"]
                .as_array()
                .unwrap()
                .iter()
                .map(|result| result["verdict"].as_str().unwrap())
                .collect::<Vec<_>>()
                .join(" ")
        };
        self.list("programs").iter().map(join).collect()
    }
}

pub const NOTHING: [&str; 0] = [];
