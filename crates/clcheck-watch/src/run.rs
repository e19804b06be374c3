//! The steps of a watched run: choose the devices, run the command for each, gather the results.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use clcheck_program::Declaration;
use clcheck_report::{CannotCheck, Notice, Problem, Results};
use clcheck_runner::Cache;
use clcheck_settings::Settings;

use crate::command::{self, Ending};
use crate::session::Session;
use crate::stage::{self, Drivers};
use crate::{cargo, loader};

/// What to watch, and how.
pub struct Watch {
    /// The program to run, and its arguments.
    pub command: Vec<OsString>,
    /// The settings in force. `against` holds the devices to stand in for.
    pub settings: Settings,
    /// Whether the kernels run with checks.
    pub sanitize: bool,
    /// How long each run of the command may take.
    pub time_limit: Option<Duration>,
    /// After how many launches each run of the command is ended, as a success.
    pub stop_after: Option<u64>,
    /// The programs that the user's packages declare, whose `allow` holds here too.
    pub declarations: Vec<Arc<Declaration>>,
    /// Whether the command's output goes to standard error, to leave room for a machine format.
    pub moves_output: bool,
    /// The absolute folder of the user's files, which the paths in findings start from.
    pub root: PathBuf,
    /// Cargo's absolute target folder.
    pub target: PathBuf,
    /// The absolute folder for text that findings point into, and that no file of the user's holds.
    pub captured: PathBuf,
    /// Where to write each distinct program.
    pub save: Option<PathBuf>,
    /// For what clcheck itself asks of drivers.
    pub cache: Option<Cache>,
}

/// The result of watching.
pub struct Watched {
    /// All that was found.
    pub results: Results,
    /// The distinct programs whose source was seen.
    pub programs: Vec<Arc<Declaration>>,
}

impl Watch {
    /// Runs the command once for each device, and tells `announce` before each run that is not plain.
    ///
    /// # Errors
    /// If the command cannot be watched at all.
    pub fn run(&self, announce: &dyn Fn(&str)) -> Result<Watched, Vec<Problem>> {
        let interrupts = command::Interrupts::catch();
        let private = command::private_folder().map_err(|error| {
            one(CannotCheck::new(format!("cannot make a temporary folder: {error}")))
        })?;
        let mut variables = loader::install(private.path()).map_err(one)?;
        // Otherwise it would build most programs from binaries, which cannot be checked.
        variables.push(("PYOPENCL_NO_CACHE".into(), "1".into()));
        let mut results = Results::default();
        let drivers = Drivers::new(self, variables.clone());
        results.notices.extend(loader::notice(&variables).map(Notice::Other));
        let stages = stage::plan(&self.settings, &drivers, &mut results)?;
        let mut session = Mutex::new(Session::new(self, &drivers, results));

        let count = stages.len();
        for (index, stage) in stages.into_iter().enumerate() {
            let mut variables = variables.clone();
            let mut words = self.command.clone();
            if let Some(name) = stage.build_name() {
                cargo::isolate(&mut words, &mut variables, &self.target, &name);
            }
            if let Some(title) = stage.title() {
                announce(&if count > 1 {
                    format!("[{}/{count}] {title}", index + 1)
                } else {
                    title
                });
            }
            unshared(&mut session).begin(stage);
            let socket = private.path().join(format!("{index}.socket"));
            let ending = std::thread::scope(|scope| {
                // The drivers are listed while the command starts.
                scope.spawn(|| drivers.live());
                command::run(self, &words, &variables, &socket, &session, &interrupts)
            });
            let ending = ending.map_err(one)?;
            let is_interrupted = ending == Ending::Interrupted;
            unshared(&mut session).end(ending);
            if is_interrupted {
                break;
            }
        }
        Ok(session.into_inner().unwrap_or_else(PoisonError::into_inner).finish())
    }

    /// How messages name the command.
    pub(crate) fn title(&self) -> String {
        let program = self.command.first().map(|program| Path::new(program).file_name());
        let words = program.flatten().into_iter().chain(self.command.iter().skip(1).map(|w| &**w));
        let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
        clcheck_text::words::shorten(&line, 80).into_owned()
    }
}

fn one(reason: CannotCheck) -> Vec<Problem> {
    vec![reason.into()]
}

fn unshared<T>(shared: &mut Mutex<T>) -> &mut T {
    shared.get_mut().unwrap_or_else(PoisonError::into_inner)
}
