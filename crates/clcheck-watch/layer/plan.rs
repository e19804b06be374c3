//! Telling the command about a program before the driver builds it.

use std::ffi::CString;

use crate::model::program::BuildState;
use crate::protocol::{DeviceId, Origin, ProgramId, Reply, Request};
use crate::types::{Handle, Status};
use crate::{decisions, devices, state};

/// What the command wants done with a program.
pub struct BuildPlan {
    pub id: ProgramId,
    pub device_ids: Vec<DeviceId>,
    pub devices: Vec<Handle>,
    given_options: Vec<u8>,
    /// The options for the driver, if they are not those given.
    pub new_options: Option<CString>,
    pub refusal: Option<Status>,
    log: String,
}

impl BuildPlan {
    pub fn apply(&self, state: &mut BuildState) {
        state.parameters.clear();
        state.ids.set(&self.device_ids, self.id);
        state.refusal = self.refusal.map(|_| self.log.clone());
        let is_hidden = self.new_options.is_some() || self.refusal.is_some();
        state.hidden_options = is_hidden.then(|| self.given_options.clone());
    }
}

pub fn announce(origin: Origin, given: &[u8], devices: Vec<Handle>) -> Option<BuildPlan> {
    let device_ids =
        devices::ids(&devices.iter().map(|own| devices::get(*own)).collect::<Option<Vec<_>>>()?)?;
    let told = String::from_utf8_lossy(given);
    let folder = std::env::current_dir().unwrap_or_default().to_string_lossy().into_owned();
    let request =
        Request::Program { origin, options: told.to_string(), folder, devices: device_ids.clone() };
    let Reply::Program { id, options, decision, log } = state::ask(&request)? else {
        return None;
    };
    let new_options = match options.split_once(&*told) {
        Some(("", "")) => None,
        // The bytes that were given may be a path that is not UTF-8.
        Some((before, after)) => Some([before.as_bytes(), given, after.as_bytes()].concat()),
        None => Some(options.into_bytes()),
    };
    let new_options = new_options.map(CString::new).transpose().ok()?;
    let refusal = decisions::obey(decision);
    Some(BuildPlan {
        id,
        device_ids,
        devices,
        given_options: given.into(),
        new_options,
        refusal,
        log,
    })
}
