//! Why a typed call failed at run time.

use std::fmt;

/// Why a program could not be built, or a kernel's arguments could not be bound.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

/// Boxed, so that a call that succeeds returns little.
#[derive(Clone, PartialEq, Eq)]
struct Details {
    message: String,
    status: Option<i32>,
    log: Option<String>,
}

impl Error {
    /// An error with this message, for adapters to other bindings.
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Details { message: message.into(), status: None, log: None }))
    }

    /// Adds the error code that the driver returned.
    #[must_use]
    pub fn with_status(mut self, status: i32) -> Self {
        self.0.status = Some(status);
        self
    }

    /// Adds the log of a failed build.
    #[must_use]
    pub fn with_log(mut self, log: impl Into<String>) -> Self {
        self.0.log = Some(log.into());
        self
    }

    /// The error code that the driver returned, if the error is the driver's.
    pub fn status(&self) -> Option<i32> {
        self.0.status
    }

    /// The driver's log, if a build failed.
    pub fn log(&self) -> Option<&str> {
        self.0.log.as_deref()
    }

    /// Says what was being done.
    #[cold]
    pub(super) fn during(mut self, action: fmt::Arguments<'_>) -> Self {
        self.0.message = format!("{action}: {}", self.0.message);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        match self.log().map(str::trim_end) {
            None | Some("") => Ok(()),
            Some(log) => write!(f, "\n{log}"),
        }
    }
}

/// The same as `Display`, so that a log stays readable when `main` returns the error.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
