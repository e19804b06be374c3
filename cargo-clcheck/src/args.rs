//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::{Args, Parser, Subcommand, ValueEnum};
use clcheck_settings::{Entry, Settings, parse_timeout};
use clcheck_text::words::printable;

use crate::error::CommandError;
use crate::terminal;

const EXIT_STATUS: &str = "Exit status: 0 no errors, 1 errors found, 2 could not check.";

/// Checks OpenCL kernels on real devices, and on profiles of devices that you do not have.
#[derive(Debug, Parser)]
#[command(name = "cargo-clcheck", bin_name = "cargo clcheck", version, after_help = EXIT_STATUS)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Kernel files to check instead of the workspace; they need no Cargo project
    #[arg(value_name = "FILE.cl")]
    files: Vec<PathBuf>,
    /// How to print the result
    #[arg(long, global = true, value_enum, default_value = "human")]
    format: Format,
    /// Fail on warnings too
    #[arg(long, short = 'D', global = true, value_name = "WHAT", value_parser = ["warnings"])]
    deny: Option<String>,
    /// Make the fixes that cannot change a result: `requires` entries and missing pragmas
    #[arg(long)]
    pub fix: bool,
    /// Also check each program with each macro that it tests and nothing defines
    #[arg(long)]
    pub each_switch: bool,
    #[command(flatten)]
    pub targets: Targets,
    #[command(flatten)]
    pub cargo: Cargo,
    #[command(flatten)]
    pub loose: Loose,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Show what each program needs, and the line that needs it
    Requirements {
        /// Kernel files to read instead of the workspace
        #[arg(value_name = "FILE.cl")]
        files: Vec<PathBuf>,
    },
    /// Show which known devices can run which programs
    Matrix {
        /// Kernel files to read instead of the workspace
        #[arg(value_name = "FILE.cl")]
        files: Vec<PathBuf>,
    },
    /// Run `cargo test`, and check the OpenCL calls that the tests make
    Test {
        #[command(flatten)]
        watch: Watch,
        /// Run the tests with `cargo nextest run`
        #[arg(long)]
        nextest: bool,
        /// Arguments for `cargo test`
        #[arg(last = true, value_name = "ARGS")]
        rest: Vec<OsString>,
    },
    /// Run any command, and check the OpenCL calls that it makes
    Exec {
        #[command(flatten)]
        watch: Watch,
        /// The command and its arguments
        #[arg(last = true, required = true, value_name = "COMMAND")]
        command: Vec<OsString>,
    },
    /// List this machine's devices
    Devices {
        /// Write a profile of each into this folder, for `--against`
        #[arg(long, value_name = "DIR")]
        save: Option<PathBuf>,
        /// Check that what the drivers report is consistent
        #[arg(long)]
        audit: bool,
    },
    /// List the built-in profiles and groups
    Profiles,
    /// Explain a finding's code, an extension or a feature
    Explain {
        /// What to explain; without it, all codes are listed
        #[arg(value_name = "CODE|CAPABILITY")]
        name: Option<String>,
    },
    /// Add the clcheck library to a package, or with --manifest only list its kernels in Cargo.toml
    Init {
        /// Find the package's kernels and list them in Cargo.toml, without adding a dependency
        #[arg(long)]
        manifest: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Human,
    Json,
    CargoJson,
    Sarif,
    Github,
    Markdown,
}

#[derive(Debug, Args)]
pub struct Watch {
    /// Run as if on this device: a built-in profile or group, a saved profile, or clinfo output; A+B for both at once
    #[arg(long = "as", value_name = "NAME|FILE")]
    pub as_devices: Vec<String>,
    /// Run the kernels with checks for accesses out of bounds, unstored memory and races
    #[arg(long)]
    pub sanitize: bool,
    /// End the command after this many launches, as a success
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub stop_after: Option<u64>,
    /// Write each distinct program, with its options, into this folder
    #[arg(long, value_name = "DIR")]
    pub save: Option<PathBuf>,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Targets")]
pub struct Targets {
    /// Use only this machine's devices with this in their name, vendor, platform or type [default: all]
    #[arg(long, global = true, value_name = "PATTERN")]
    pub device: Vec<String>,
    /// Load no driver
    #[arg(long, global = true)]
    no_devices: bool,
    /// Programs must also fit this device: a built-in profile or group, a saved profile, or clinfo output
    #[arg(long, global = true, value_name = "NAME|FILE")]
    pub against: Vec<String>,
    /// Leave this profile or group out of --against or --as
    #[arg(long, global = true, value_name = "NAME")]
    pub except: Vec<String>,
    /// Whether any or all of this machine's devices must support each program [default: any]
    #[arg(long, global = true, value_name = "any|all", value_parser = ["any", "all"], hide_possible_values = true)]
    require: Option<String>,
    /// Fail if this machine has no OpenCL device
    #[arg(long, global = true)]
    require_device: bool,
    /// The time limit for one build [default: 60]; with `test` and `exec`, for the whole command
    #[arg(long, global = true, value_name = "SECONDS", value_parser = parse_timeout)]
    pub timeout: Option<Duration>,
    /// Neither read nor write the cache of drivers' results
    #[arg(long, global = true)]
    pub no_cache: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Packages, as for cargo")]
pub struct Cargo {
    /// The packages to check
    #[arg(long, short, global = true, value_name = "SPEC")]
    pub package: Vec<String>,
    /// Check every package of the workspace
    #[arg(long, global = true)]
    pub workspace: bool,
    /// Features to turn on
    #[arg(long, short = 'F', global = true)]
    pub features: Vec<String>,
    /// Turn on every feature
    #[arg(long, global = true)]
    pub all_features: bool,
    /// Leave the default features off
    #[arg(long, global = true)]
    pub no_default_features: bool,
    /// Follow `cfg`s for this Rust target
    #[arg(long, global = true, value_name = "TRIPLE")]
    pub target: Option<String>,
    /// The path of Cargo.toml
    #[arg(long, global = true, value_name = "PATH", value_parser = plain_path())]
    pub manifest_path: Option<PathBuf>,
    // rust-analyzer passes the rest to any check command.
    #[arg(long, hide = true)]
    pub message_format: Option<String>,
    #[arg(long, hide = true)]
    pub all_targets: bool,
    #[arg(long, hide = true)]
    keep_going: bool,
    #[arg(long, hide = true)]
    pub target_dir: Option<PathBuf>,
}

impl Cargo {
    /// Whether the flags make sense only in a Cargo project.
    pub fn names_packages(&self) -> bool {
        self.workspace
            || !self.package.is_empty()
            || !self.features.is_empty()
            || self.manifest_path.is_some()
    }
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Loose files (those named on the command line)")]
pub struct Loose {
    /// Build options, such as "-D N=4 -I include -cl-std=CL3.0"
    #[arg(long, global = true, allow_hyphen_values = true)]
    pub options: Vec<String>,
    /// Declare a requirement; 'a|b' means either
    #[arg(long, global = true, value_name = "CAPABILITY")]
    pub requires: Vec<String>,
    /// Join the files into one program, in the order given
    #[arg(long, global = true)]
    pub concat: bool,
}

/// Why a command line leads to no run.
pub enum NoRun {
    /// Help or a usage error has been printed, and this is the exit status.
    Printed(u8),
    /// An error that is still to be printed, in this format.
    Invalid(Format, String),
}

/// Cargo gives back every path in the form that it was given.
fn plain_path() -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().map(|path| clcheck_text::files::plain(&path))
}

impl Arguments {
    /// Parses the command line.
    pub fn from_command_line() -> Result<Self, NoRun> {
        let mut words: Vec<OsString> = std::env::args_os().collect();
        // Cargo passes the name of the subcommand on.
        if words.get(1).is_some_and(|word| word == "clcheck") {
            words.remove(1);
        }
        let error = match Self::try_parse_from(&words) {
            Ok(arguments) => {
                arguments
                    .validate()
                    .map_err(|message| NoRun::Invalid(arguments.format(), message))?;
                arguments.note_idle_flags();
                return Ok(arguments);
            }
            Err(error) => error,
        };
        let text = error.render().to_string();
        if !error.use_stderr() {
            terminal::print(&text);
            return Err(NoRun::Printed(0));
        }
        terminal::eprint(&text.lines().map(|line| printable(line) + "\n").collect::<String>());
        // A program that asked for JSON gets it even now.
        let wants_json = words.windows(2).any(|pair| pair == ["--format", "json"])
            || words.iter().any(|word| word == "--format=json");
        let message =
            text.lines().next().unwrap_or_default().trim_start_matches("error: ").to_owned();
        Err(if wants_json { NoRun::Invalid(Format::Json, message) } else { NoRun::Printed(2) })
    }

    fn validate(&self) -> Result<(), String> {
        let formats: &[Format] = match self.command {
            None | Some(Command::Test { .. } | Command::Exec { .. }) => {
                &[Format::Human, Format::Json, Format::CargoJson, Format::Sarif, Format::Github]
            }
            Some(Command::Matrix { .. }) => &[Format::Human, Format::Json, Format::Markdown],
            Some(Command::Explain { .. } | Command::Init { .. }) => &[Format::Human],
            Some(_) => &[Format::Human, Format::Json],
        };
        let (loose, targets) = (&self.loose, &self.targets);
        let is_watched = matches!(self.command, Some(Command::Test { .. } | Command::Exec { .. }));
        if !formats.contains(&self.format()) {
            let names = formats
                .iter()
                .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()));
            Err(format!("here `--format` must be {}", clcheck_text::words::list(names, "or")))
        } else if self.command.is_some() && self.each_switch {
            Err("`--each-switch` takes no subcommand".into())
        } else if self.command.is_some() && (self.fix || !self.files.is_empty()) {
            Err("files go after the subcommand, and `--fix` takes none".into())
        } else if self.files().is_empty()
            && (loose.concat || !loose.options.is_empty() || !loose.requires.is_empty())
        {
            Err("`--options`, `--requires` and `--concat` are for loose files; name at least one"
                .into())
        } else if !self.files().is_empty() && self.cargo.names_packages() {
            Err("name either loose files or packages, not both".into())
        } else if self.cargo.message_format.is_some() && self.format() != Format::CargoJson {
            Err("`--message-format` must be one of cargo's JSON formats".into())
        } else if is_watched && !targets.against.is_empty() {
            Err("a watched run takes `--as` in place of `--against`".into())
        } else if is_watched && (targets.no_devices || targets.require.is_some()) {
            Err("`--no-devices` and `--require` do not apply to a watched run".into())
        } else {
            Ok(())
        }
    }

    /// Names the flags that every subcommand accepts, but that this one has no use for.
    fn note_idle_flags(&self) {
        let (targets, cargo) = (&self.targets, &self.cargo);
        let devices = [
            ("--device", !targets.device.is_empty()),
            ("--timeout", targets.timeout.is_some()),
            ("--require-device", targets.require_device),
        ];
        let against =
            [("--against", !targets.against.is_empty()), ("--except", !targets.except.is_empty())];
        let require = [("--require", targets.require.is_some())];
        let deny = [("--deny", self.deny.is_some())];
        let packages = [
            ("--package", !cargo.package.is_empty()),
            ("--workspace", cargo.workspace),
            ("--manifest-path", cargo.manifest_path.is_some()),
        ];
        let cfgs = [
            ("--features", !cargo.features.is_empty()),
            ("--all-features", cargo.all_features),
            ("--no-default-features", cargo.no_default_features),
            ("--target", cargo.target.is_some()),
        ];
        let checking = [&devices[..], &against, &require].concat();
        let mut idle = match self.command {
            None | Some(Command::Test { .. } | Command::Exec { .. }) => Vec::new(),
            Some(Command::Requirements { .. }) => checking,
            Some(Command::Matrix { .. }) if targets.device.is_empty() => {
                [&devices[..], &require].concat()
            }
            Some(Command::Matrix { .. }) => require.to_vec(),
            Some(Command::Devices { .. }) => [&against[..], &require, &packages, &cfgs].concat(),
            Some(Command::Init { manifest: true }) => [&checking[..], &deny].concat(),
            Some(Command::Init { manifest: false }) => [&checking[..], &deny, &cfgs].concat(),
            Some(Command::Profiles | Command::Explain { .. }) => {
                [&checking[..], &deny, &packages, &cfgs].concat()
            }
        };
        if !self.files().is_empty() {
            idle.extend(cfgs);
        }
        for (flag, _) in idle.into_iter().filter(|(_, is_given)| *is_given) {
            terminal::eprint(&format!("note: `{flag}` has no effect here\n"));
        }
    }

    pub fn files(&self) -> &[PathBuf] {
        match &self.command {
            Some(Command::Requirements { files } | Command::Matrix { files }) => files,
            _ => &self.files,
        }
    }

    /// The first loose file, or the manifest, if the command line names one.
    pub fn named_file(&self) -> Option<&Path> {
        self.files().first().or(self.cargo.manifest_path.as_ref()).map(PathBuf::as_path)
    }

    pub fn format(&self) -> Format {
        if self.cargo.message_format.as_ref().is_some_and(|format| format.starts_with("json")) {
            Format::CargoJson
        } else {
            self.format
        }
    }

    pub fn denies_warnings(&self) -> bool {
        self.deny.is_some()
    }

    /// The flags, over the environment.
    pub fn settings(&self) -> Result<Settings, CommandError> {
        let targets = &self.targets;
        let entries =
            |texts: &[String]| (!texts.is_empty()).then(|| texts.iter().map(Entry::new).collect());
        let flags = Settings {
            against: entries(&targets.against),
            except: entries(&targets.except),
            devices: entries(&targets.device),
            no_devices: targets.no_devices.then_some(true),
            require_all: targets.require.as_ref().map(|require| require == "all"),
            require_device: targets.require_device.then_some(true),
            timeout: targets.timeout,
            ..Settings::default()
        };
        Ok(flags.over(Settings::from_environment()?))
    }
}
