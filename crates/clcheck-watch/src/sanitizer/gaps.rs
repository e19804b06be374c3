//! What the sanitizer could not check.

use clcheck_device::error_name;
use clcheck_program::Code;
use clcheck_report::{Context, Impact, Kind, Words};
use clcheck_text::words;

use crate::protocol::Obstacle;

/// It is never the application's fault.
#[derive(Debug)]
pub(crate) struct Unchecked {
    pub(crate) kernel: String,
    pub(crate) cause: Cause,
}

#[derive(Debug)]
pub(crate) enum Cause {
    /// It has no twin, for this reason.
    Source(String),
    Launch(Obstacle),
    /// The command failed before any launch of the twin had ended.
    Unfinished,
    NoOrigin,
    TooManyBarriers,
    NoSlab,
    FullLog,
}

impl Kind for Unchecked {
    fn class(&self) -> (Code, Impact) {
        // A full log has findings, which say more.
        (
            Code::NotAnalysed,
            if matches!(self.cause, Cause::FullLog) { Impact::None } else { Impact::Unknown },
        )
    }

    fn is_hindrance(&self) -> bool {
        matches!(self.cause, Cause::Unfinished)
    }

    fn subject(&self) -> Option<String> {
        Some(format!("{} {:?}", self.kernel, std::mem::discriminant(&self.cause)))
    }

    fn words(&self, _: &Context) -> Words {
        let kernel = &self.kernel;
        let since = |reason: &str| {
            Words::new(format!("`{kernel}` ran without the sanitizer's checks, since {reason}"))
        };
        let gave = |status: &i32| format!("the driver gave {}", error_name(*status));
        match &self.cause {
            Cause::Source(reason) => since(reason),
            Cause::Launch(Obstacle::NotBuilt { status, log }) => {
                let first = log.lines().find(|line| line.contains("error")).or(log.lines().next());
                since("the driver does not build it with them")
                    .notes(
                        first.map(|line| format!("its log: {}", words::shorten(line.trim(), 300))),
                    )
                    .note(gave(status))
            }
            Cause::Launch(Obstacle::Refused { status }) => {
                since("the driver does not launch it with them").note(gave(status))
            }
            Cause::Launch(Obstacle::NoRoom { status }) => {
                since("the device has no room for their memory").note(gave(status))
            }
            Cause::Launch(Obstacle::TooLarge) => since("one of its buffers has 4 GiB or more"),
            Cause::Launch(Obstacle::UnknownArgument) => {
                since("one of its arguments was made or set where clcheck could not see")
            }
            Cause::Unfinished => Words::new(format!(
                "no launch of `{kernel}` with the sanitizer's checks was seen to end"
            ))
            .note("the driver may have crashed or stalled while it compiled them")
            .help("run it without `--sanitize`, or on a newer driver, to see if either matters"),
            Cause::NoOrigin => Words::new(format!("an access in `{kernel}` was not checked")).note(
                "its pointer was kept in memory, and leads into none of the kernel's arguments",
            ),
            Cause::TooManyBarriers => {
                Words::new(format!("`{kernel}` passes more barriers than the sanitizer can count"))
                    .note("races after that were not looked for")
            }
            Cause::NoSlab => Words::new(format!(
                "`{kernel}` ran more groups at one time than the sanitizer can follow"
            ))
            .note("in some groups, local memory was checked only for its bounds"),
            Cause::FullLog => {
                Words::new(format!("`{kernel}` has more findings in one launch than are shown"))
            }
        }
    }
}
