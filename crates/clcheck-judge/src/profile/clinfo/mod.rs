//! Reads the output of `clinfo` as people paste it.

mod json;
mod text;

use clcheck_program::names;
use clcheck_text::words;

use super::Profile;
use super::answers::Answers;

/// The devices in a paste.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Import {
    /// One for each device.
    pub profiles: Vec<Profile>,
    /// What is missing from the paste.
    pub notes: Vec<String>,
}

/// What each form of the output comes down to.
enum Entry {
    PlatformCount(usize),
    /// The devices of the next platform follow: this many, if it is said.
    Devices(Option<usize>),
    /// What follows is not of the same device.
    Boundary,
    /// The answer to a query, named and written as `clinfo --raw` does.
    Answer(String, String),
}

/// The entries of a paste, and whether it stops in the middle of the last one.
struct Entries {
    list: Vec<Entry>,
    ends_abruptly: bool,
}

/// Reads the human, `--raw` or `--json` form, or that of AMD's own `clinfo`.
///
/// # Errors
/// If the text describes no device.
pub fn import(text: &str) -> Result<Import, String> {
    let is_json = ["\"CL_PLATFORM_", "\"CL_DEVICE_"].iter().any(|key| text.contains(key));
    let Entries { mut list, ends_abruptly } =
        if is_json { json::entries(text) } else { text::entries(text) };
    let mut paste = Paste::default();
    if let Some(Entry::Answer(query, value)) = list.last_mut() {
        let last = value.rsplit(char::is_whitespace).next().unwrap_or_default();
        let is_stub = names::kind(last).is_none()
            && names::all().iter().any(|(name, _)| name.starts_with(last));
        if query == "CL_DEVICE_EXTENSIONS" && (ends_abruptly || is_stub) {
            value.truncate(
                value.len()
                    - if names::kind(last).is_some() && !is_prefix(last) { 0 } else { last.len() },
            );
            paste.last_list_cut = true;
        } else if ends_abruptly || query.contains("_OPENCL_C_") {
            // A paste may cut a value or a list short, so what is missing from it may not be absent.
            list.pop();
        }
    }
    for entry in list {
        paste.add(entry);
    }
    paste.finish()
}

/// Whether a published name starts with this one and goes on.
fn is_prefix(name: &str) -> bool {
    names::all().iter().any(|(other, _)| other.len() > name.len() && other.starts_with(name))
}

type Pairs = Vec<(String, String)>;

#[derive(Default)]
struct Paste {
    announced_platforms: usize,
    announced_devices: usize,
    platforms: Vec<Pairs>,
    /// How many platforms have had their devices listed.
    sections: usize,
    /// What is known of the platform whose devices are being read.
    current: Pairs,
    /// Each device, with its platform.
    devices: Vec<(Pairs, Pairs)>,
    is_device_open: bool,
    last_list_cut: bool,
}

/// More than this is no paste, and the searches here are linear.
const MOST_ITEMS: usize = 1000;

impl Paste {
    fn add(&mut self, entry: Entry) {
        let has = |pairs: &Pairs, query: &str| pairs.iter().any(|(known, _)| known == query);
        match entry {
            Entry::PlatformCount(count) => self.announced_platforms = count,
            Entry::Boundary => self.is_device_open = false,
            Entry::Devices(count) => self.open_section(count),
            Entry::Answer(query, value) if query.starts_with("CL_PLATFORM_") => {
                if self
                    .platforms
                    .last()
                    .is_none_or(|platform| has(platform, &query) || platform.len() > MOST_ITEMS)
                {
                    self.platforms.push(Pairs::new());
                }
                self.platforms
                    .last_mut()
                    .into_iter()
                    .for_each(|platform| platform.push((query.clone(), value.clone())));
            }
            Entry::Answer(query, value) => {
                // clinfo starts each device with its name, and AMD's with its type.
                let starts = matches!(query.as_str(), "CL_DEVICE_NAME" | "CL_DEVICE_TYPE");
                let repeats =
                    self.devices.last().is_some_and(|(device, _)| starts && has(device, &query));
                if !self.is_device_open || repeats {
                    self.devices.push((Pairs::new(), self.current.clone()));
                    self.is_device_open = true;
                }
                if let Some((device, _)) =
                    self.devices.last_mut().filter(|(device, _)| device.len() < MOST_ITEMS)
                {
                    device.push((query, value));
                }
            }
        }
    }

    fn open_section(&mut self, count: Option<usize>) {
        // In the text forms, the platform's name comes once more as a heading.
        let heading = self.platforms.pop_if(|last| last.len() == 1 && count.is_some());
        let is_named = |platform: &&Pairs| {
            heading.as_ref().is_none_or(|heading| platform.contains(&heading[0]))
        };
        let listed = self
            .platforms
            .get(self.sections)
            .filter(is_named)
            .or_else(|| self.platforms.iter().take(MOST_ITEMS).find(is_named));
        self.current = listed.cloned().or(heading).unwrap_or_default();
        self.sections += 1;
        self.announced_devices = self.announced_devices.saturating_add(count.unwrap_or(0));
        self.is_device_open = false;
    }

    fn finish(self) -> Result<Import, String> {
        let mut import = Import::default();
        for (device, platform) in self.devices.iter().take(MOST_ITEMS) {
            import
                .profiles
                .push(platform.iter().chain(device).cloned().collect::<Answers>().profile());
        }
        let Some(last) = import.profiles.last_mut() else {
            return Err(match self.sections {
                0 if self.platforms.is_empty() => {
                    "it is neither a saved profile nor the output of clinfo".into()
                }
                sections
                    if sections < self.announced_platforms.max(1) || self.announced_devices > 0 =>
                {
                    "this clinfo output is cut off before its first device".into()
                }
                _ => "this clinfo output lists no device".into(),
            });
        };
        last.extensions_cut_off = self.last_list_cut;
        for profile in &import.profiles {
            let absent = [
                ("its version", profile.version.is_none()),
                (
                    "its limits",
                    !profile.limits.contains_key(&clcheck_frontend::Limit::ParameterBytes)
                        || !profile.limits.contains_key(&clcheck_frontend::Limit::LocalMemory),
                ),
                ("its extensions", profile.extensions.is_none()),
                ("the end of its extensions", profile.extensions_cut_off),
            ];
            let absent: Vec<_> = absent
                .into_iter()
                .filter_map(|(what, is_absent)| is_absent.then_some(what))
                .collect();
            if !absent.is_empty() {
                let absent = words::list(absent, "and");
                import.notes.push(format!("the paste is cut off or incomplete: {} lacks {absent}; what is missing is unknown", profile.name));
            }
        }
        if self.devices.len() < self.announced_devices
            || (self.sections > 0 && self.sections < self.announced_platforms)
        {
            import.notes.push(
                "the paste is cut off: it announces platforms or devices that it does not describe"
                    .into(),
            );
        }
        Ok(import)
    }
}
