//! What a real device cannot stand in for, and what a profile does not say.

use clcheck_frontend::Limit;
use clcheck_opencl::*;
use clcheck_profile::{Profile, Support, canonical};
use clcheck_program::names::{self, Kind};
use clcheck_text::words;

/// How many capabilities a notice names before it counts the rest.
const MOST_NAMED: usize = 4;

/// Something that a watched run enforces.
#[derive(Clone, Copy)]
enum Amount {
    Kernel(Limit),
    Host(Query),
}

const IMAGE_SIZES: &str = "image sizes";

/// Each amount, with its name in a notice.
const AMOUNTS: [(Amount, &str); 13] = [
    (Amount::Kernel(Limit::WorkGroupSize), "work-group sizes"),
    (Amount::Kernel(Limit::WorkItemsX), "work-group sizes"),
    (Amount::Kernel(Limit::WorkItemsY), "work-group sizes"),
    (Amount::Kernel(Limit::WorkItemsZ), "work-group sizes"),
    (Amount::Kernel(Limit::LocalMemory), "local memory"),
    (Amount::Kernel(Limit::ConstantData), "constant buffers"),
    (Amount::Kernel(Limit::ConstantArgs), "constant buffers"),
    (Amount::Host(CL_DEVICE_MAX_MEM_ALLOC_SIZE), "allocation sizes"),
    (Amount::Host(CL_DEVICE_IMAGE2D_MAX_WIDTH), IMAGE_SIZES),
    (Amount::Host(CL_DEVICE_IMAGE2D_MAX_HEIGHT), IMAGE_SIZES),
    (Amount::Host(CL_DEVICE_IMAGE3D_MAX_WIDTH), IMAGE_SIZES),
    (Amount::Host(CL_DEVICE_IMAGE3D_MAX_HEIGHT), IMAGE_SIZES),
    (Amount::Host(CL_DEVICE_IMAGE3D_MAX_DEPTH), IMAGE_SIZES),
];

impl Amount {
    fn of(self, profile: &Profile) -> Option<u64> {
        match self {
            Self::Kernel(limit) => profile.limits.get(&limit).copied(),
            Self::Host(value) => profile.host.limit(value),
        }
    }
}

/// The amounts that mean something on this device.
fn amounts(wanted: &Profile) -> impl Iterator<Item = (Amount, &'static str)> {
    let has_images = has_images(wanted);
    AMOUNTS.into_iter().filter(move |(_, name)| has_images || *name != IMAGE_SIZES)
}

fn has_images(profile: &Profile) -> bool {
    profile.support("__opencl_c_images") != Support::No
}

/// Where a real device has less than the wanted device.
pub(super) struct Shortfalls {
    /// The extensions and features of the language that the real device lacks.
    capabilities: Vec<&'static str>,
    /// The other shortfalls, in words.
    others: Vec<String>,
}

impl Shortfalls {
    pub(super) fn of(wanted: &Profile, real: &Profile) -> Self {
        let of_language = names::all().iter().filter(|(_, kind)| *kind == Kind::Language);
        let lacking = of_language.map(|(name, _)| canonical(name)).filter(|name| {
            wanted.support(name) == Support::Yes && real.support(name) != Support::Yes
        });
        let mut capabilities = words::distinct(lacking);
        // Types and Khronos's extensions are those that most programs use.
        capabilities.sort_by_key(|name| (!name.starts_with("cl_khr_fp"), !name.contains("_khr_")));

        let mut others = Vec::new();
        for language in wanted.known_languages() {
            if real.accepts(language) != Support::Yes {
                others.push(format!("OpenCL C {language}"));
            }
        }
        if let Some(bits) = wanted.address_bits.filter(|bits| real.address_bits != Some(*bits)) {
            others.push(format!("{bits}-bit addresses"));
        }
        if wanted.little_endian.zip(real.little_endian).is_some_and(|(own, other)| own != other) {
            others.push("its byte order".into());
        }
        let svm = |profile: &Profile| profile.host.get(CL_DEVICE_SVM_CAPABILITIES).unwrap_or(0);
        if svm(wanted) & !svm(real) != 0 {
            others.push("its shared virtual memory".into());
        }
        let alignment = |profile: &Profile| profile.host.limit(CL_DEVICE_MEM_BASE_ADDR_ALIGN);
        if let Some(bits) = alignment(wanted).filter(|bits| alignment(real) > Some(*bits)) {
            others.push(format!("sub-buffers at every {} bytes", bits / 8));
        }
        let smaller = amounts(wanted).filter(|(amount, _)| {
            amount.of(wanted).zip(amount.of(real)).is_some_and(|(own, other)| other < own)
        });
        let smaller = words::distinct(smaller.map(|(_, name)| name));
        others.extend(smaller.into_iter().map(|name| format!("its largest {name}")));
        Self { capabilities, others }
    }

    pub(super) fn count(&self) -> usize {
        self.capabilities.len() + self.others.len()
    }

    /// The shortfalls in words that many devices can share.
    pub(super) fn causes(self) -> Vec<String> {
        let extensions =
            (!self.capabilities.is_empty()).then(|| "some of its extensions".to_owned());
        extensions.into_iter().chain(self.others).collect()
    }

    pub(super) fn notice(&self, wanted: &Profile, real: &Profile) -> Option<String> {
        if self.count() == 0 {
            return None;
        }
        let (named, rest) = self.capabilities.split_at(self.capabilities.len().min(MOST_NAMED));
        let mut items: Vec<String> = named.iter().map(|name| (*name).to_owned()).collect();
        if !rest.is_empty() {
            items.push(words::count(rest.len(), "more extension"));
        }
        items.extend(self.others.iter().cloned());
        let items = words::list(items, "or");
        Some(format!("{} stands in for {}, but cannot provide {items}", real.title(), wanted.id))
    }
}

/// The values that a profile lacks.
pub(super) fn unknown_values(wanted: &Profile) -> Vec<&'static str> {
    let missing = amounts(wanted).filter(|(amount, _)| amount.of(wanted).is_none());
    let mut items = words::distinct(missing.map(|(_, name)| name));
    if has_images(wanted) && wanted.host.image_formats.is_none() {
        items.push("image formats");
    }
    let may_have_svm = wanted.version.is_none_or(|own| own >= clcheck_program::Version::V2_0);
    if may_have_svm && wanted.host.get(CL_DEVICE_SVM_CAPABILITIES).is_none() {
        items.push("shared virtual memory");
    }
    if wanted.extensions.is_none() || wanted.extensions_cut_off {
        items.push("whole list of extensions");
    }
    items
}

/// A sentence on those.
pub(super) fn unenforced(wanted: &Profile) -> Option<String> {
    let items = unknown_values(wanted);
    if items.is_empty() {
        return None;
    }
    let items = words::list(items, "or");
    Some(format!("the profile {} does not give its {items}, so these are not enforced", wanted.id))
}
