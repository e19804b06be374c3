//! Runs one kernel on made-up data: plainly, under the sanitizer, or on Oclgrind.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{Result, release_command, run};

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    None,
    Sanitizer,
    Oclgrind,
}

/// A launch, in the words that `launch.c` takes.
#[derive(Clone)]
pub struct Launch {
    pub source: String,
    pub kernel: String,
    pub options: String,
    pub sizes: [String; 2],
    pub arguments: Vec<String>,
}

pub struct Launcher {
    program: PathBuf,
    clcheck: PathBuf,
    driver: &'static str,
}

impl Launcher {
    /// `driver` is a value of `OCL_ICD_VENDORS`.
    pub fn on(driver: &'static str) -> Result<Self> {
        let folder = crate::scratch("launch")?;
        std::fs::write(folder.join("launch.c"), include_str!("launch.c"))?;
        run(Command::new("cc")
            .args(["-O2", "launch.c", "-o", "launch", "-lOpenCL"])
            .current_dir(&folder))?;
        Ok(Self { program: folder.join("launch"), clcheck: release_command()?, driver })
    }

    /// The start of a command that runs a program with a tool. `project` is a folder for it alone.
    pub fn under(&self, tool: Tool, project: &Path) -> Command {
        let mut command = Command::new("env");
        command.arg("--chdir").arg(project).arg(format!("OCL_ICD_VENDORS={}", self.driver));
        match tool {
            Tool::None => &mut command,
            Tool::Sanitizer => {
                command.arg(&self.clcheck).args(["exec", "--sanitize", "--format", "json", "--"])
            }
            Tool::Oclgrind => command.args(["oclgrind", "--data-races", "--uninitialized"]),
        };
        command
    }

    pub fn command(
        &self,
        launch: &Launch,
        tool: Tool,
        rounds: usize,
        project: &Path,
    ) -> Result<Command> {
        std::fs::write(project.join("kernel.cl"), &launch.source)?;
        let mut command = self.under(tool, project);
        // Made-up arguments can make a loop endless.
        command.args(["timeout", "120"]).arg(&self.program).args([
            "kernel.cl",
            &launch.kernel,
            &launch.options,
        ]);
        command.args(&launch.sizes).arg(rounds.to_string()).args(&launch.arguments);
        Ok(command)
    }
}
