//! Sorts the entries of a paste into platforms and devices.

use clcheck_opencl::*;

use super::device::{Device, Platform};
use super::{Import, PasteItem, Value};

/// More than this is no paste, and the searches here are linear.
const MOST_ITEMS: usize = 1000;

#[derive(Default)]
struct Paste {
    announced_platforms: usize,
    announced_devices: usize,
    platforms: Vec<Platform>,
    /// How many platforms have had their devices listed.
    sections: usize,
    /// What is known of the platform whose devices are being read.
    current: Platform,
    devices: Vec<Device>,
    is_device_open: bool,
    is_platform_open: bool,
    has_gap: bool,
    /// The answers that AMD's layout puts before their platform's name.
    early: Vec<(Query, Value)>,
}

pub(super) fn import(entries: Vec<PasteItem>) -> Result<Import, String> {
    let mut paste = Paste::default();
    entries.into_iter().for_each(|entry| paste.add(entry));
    paste.finish()
}

impl Paste {
    fn add(&mut self, entry: PasteItem) {
        let mut early = std::mem::take(&mut self.early);
        match entry {
            PasteItem::PlatformCount(count) => {
                self.announced_platforms = self.announced_platforms.saturating_add(count);
            }
            PasteItem::Boundary => self.is_device_open = false,
            PasteItem::Devices(count) => self.open_section(count, count.is_some()),
            PasteItem::Gap => {
                (self.has_gap, self.is_platform_open) = (true, false);
                self.devices.last_mut().into_iter().for_each(Device::add_gap);
            }
            PasteItem::Answer(CL_PLATFORM_NAME, value) => {
                let Value::Whole(name) = value else { return };
                self.platforms.push(Platform { name: Some(name), extensions: None, others: early });
                (self.is_platform_open, self.is_device_open) = (true, false);
            }
            PasteItem::Answer(query, value) if query.is_of_platform() => {
                let is_new =
                    |last: &&mut Platform| last.others.iter().all(|(own, _)| *own != query);
                match self.platforms.last_mut().filter(|_| self.is_platform_open).filter(is_new) {
                    Some(last) if query == CL_PLATFORM_EXTENSIONS => {
                        last.extensions.get_or_insert(value);
                    }
                    Some(last) if early.is_empty() => last.others.push((query, value)),
                    _ if query == CL_PLATFORM_PROFILE => self.early.push((query, value)),
                    _ if query == CL_PLATFORM_VERSION && early.len() == 1 => {
                        early.push((query, value));
                        self.early = early;
                    }
                    _ => {}
                }
            }
            PasteItem::Answer(query, value) => self.add_to_device(query, value),
        }
    }

    fn add_to_device(&mut self, query: Query, value: Value) {
        // `clinfo -d` names the platform and does not count its devices.
        if self.is_platform_open {
            self.open_section(None, true);
        }
        let is_next = self.devices.last().is_some_and(|device| device.is_followed_by(query));
        if !self.is_device_open || is_next {
            self.devices.push(Device::new(self.current.clone(), self.has_gap));
            self.is_device_open = true;
        }
        if let Some(device) = self.devices.last_mut() {
            device.add(query, value);
        }
    }

    /// In the text forms, the platform's name comes once more as a heading.
    fn open_section(&mut self, count: Option<usize>, has_heading: bool) {
        let heading = self
            .platforms
            .pop_if(|last| has_heading && self.is_platform_open && last.extensions.is_none());
        let name = |platform: &Platform| platform.name.as_deref().map(super::marks::squeeze);
        let is_named =
            |platform: &&Platform| heading.as_ref().is_none_or(|own| name(own) == name(platform));
        let listed = self.platforms.get(self.sections).filter(is_named).or_else(|| {
            heading.as_ref().and_then(|_| self.platforms.iter().take(MOST_ITEMS).find(is_named))
        });
        self.current = listed.cloned().or(heading).unwrap_or_default();
        self.sections += 1;
        self.announced_devices = self.announced_devices.saturating_add(count.unwrap_or(0));
        (self.is_platform_open, self.is_device_open) = (false, false);
    }

    fn why_no_device(&self) -> &'static str {
        if self.sections == 0 && self.platforms.is_empty() && self.announced_platforms == 0 {
            "it is neither a saved profile nor the output of clinfo"
        } else if self.sections < self.announced_platforms.max(self.platforms.len()).max(1)
            || self.announced_devices > 0
        {
            "this clinfo output is cut off before its first device"
        } else {
            "this clinfo output lists no device"
        }
    }

    fn finish(mut self) -> Result<Import, String> {
        let Some(first) = self.devices.first() else { return Err(self.why_no_device().into()) };
        let begun = self.devices.iter().filter(|device| device.begins_like(first)).count();
        let listed_platforms = self.announced_platforms.max(self.platforms.len());
        let lacks_some = self.devices.len() < self.announced_devices
            || (self.sections > 0 && self.sections < self.announced_platforms);
        // A gap that hides the start of a device makes two devices look like one.
        let may_be_mixed =
            lacks_some || begun != self.devices.len() || self.sections < listed_platforms;
        // Platforms may share a name, so only their order tells them apart.
        let lacks_platforms = self.platforms.len() < self.sections.max(self.announced_platforms);
        let mut import = Import::default();
        self.devices.truncate(MOST_ITEMS);
        for mut device in self.devices {
            if may_be_mixed {
                device.forget_what_follows_a_gap();
            }
            if lacks_platforms {
                (device.platform.extensions, device.platform.others) = (None, Vec::new());
            }
            let (profile, notes) = device.finish();
            import.profiles.push(profile);
            import.notes.extend(notes);
        }
        if lacks_some {
            let cause = if self.has_gap { "leaves text out" } else { "is cut off" };
            import.notes.push(format!(
                "the paste {cause}: it announces platforms or devices that it does not describe"
            ));
        }
        Ok(import)
    }
}
