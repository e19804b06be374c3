//! Keeps workers between requests, and replaces those that fail.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::connection::{Failure, Worker};
use super::device::Device;
use super::driver::Driver;
use super::protocol::{BuildReply, BuildRequest, NullPlatform, Reply, Request, Step};

/// The installed drivers. Each thread that uses the pool gets its own worker.
pub struct Pool {
    /// First all drivers together, and then each driver alone.
    pub(super) drivers: Vec<Driver>,
    /// Each idle worker, with the index of its driver.
    idle: Mutex<Vec<(usize, Worker)>>,
}

impl Pool {
    /// Finds the drivers, and loads none yet.
    pub fn find() -> Self {
        let drivers = [vec![Driver::all()], Driver::candidates()].concat();
        Self { drivers, idle: Mutex::default() }
    }

    /// Only the drivers that an application finds with these variables set.
    pub fn with_variables(variables: &[(OsString, OsString)]) -> Self {
        let mut driver = Driver::all();
        for name in ["OCL_ICD_VENDORS", "OCL_ICD_FILENAMES", "LD_LIBRARY_PATH"] {
            let set = variables.iter().filter(|(own, _)| own == name);
            driver.environment.extend(set.map(|(_, value)| (name, value.clone())));
        }
        Self { drivers: vec![driver], idle: Mutex::default() }
    }

    pub(super) fn ask(
        &self,
        driver: usize,
        request: &Request,
        limit: Duration,
    ) -> Result<Reply, Failure> {
        let lock = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = {
            let mut idle = lock();
            idle.iter().position(|(own, _)| *own == driver).map(|index| idle.swap_remove(index).1)
        };
        let mut worker = waiting.map_or_else(|| Worker::start(&self.drivers[driver]), Ok)?;
        let reply = worker.ask(request, limit)?;
        lock().push((driver, worker));
        Ok(reply)
    }

    /// Builds a program on a device and creates its kernels.
    ///
    /// # Errors
    /// If the driver dies or hangs once it has the program.
    pub fn build(
        &self,
        device: &Device,
        build: BuildRequest,
        limit: Duration,
    ) -> Result<BuildReply, Failure> {
        let (driver, platform, device) = device.address;
        match self.ask(driver, &Request::Build { platform, device, build }, limit) {
            Ok(Reply::Build(reply)) => Ok(reply),
            Ok(_) => Ok(BuildReply::Unusable("the driver no longer loads".into())),
            Err(failure) if failure.step() == Some(&Step::Preparing) => Ok(BuildReply::Unusable(
                format!("the driver {} before it was given the program", failure.describe()),
            )),
            Err(failure) => Err(failure),
        }
    }

    /// The orders and types of a device's images, if the driver lists them. This takes a context,
    /// which can be slow to make, so a listing leaves them out.
    pub fn image_formats(&self, device: &Device, limit: Duration) -> Option<BTreeSet<(u32, u32)>> {
        let (driver, platform, device) = device.address;
        match self.ask(driver, &Request::ImageFormats { platform, device }, limit) {
            Ok(Reply::ImageFormats(formats)) => Some(formats),
            _ => None,
        }
    }

    /// Tries calls without a platform, with all drivers in one process as in an application.
    ///
    /// # Errors
    /// If that process dies or hangs.
    pub fn null_platform(&self, limit: Duration) -> Result<NullPlatform, Failure> {
        Ok(match Worker::start(&Driver::all())?.ask(&Request::NullPlatform, limit)? {
            Reply::NullPlatform(report) => report,
            _ => NullPlatform::default(),
        })
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // Unmapping a compiler takes the system a while, so the workers end side by side.
        let idle = std::mem::take(self.idle.get_mut().unwrap_or_else(PoisonError::into_inner));
        std::thread::scope(|scope| {
            for (_, worker) in idle {
                let _ = std::thread::Builder::new().spawn_scoped(scope, move || drop(worker));
            }
        });
    }
}
