//! Makes a profile of one device's answers, with nothing that a missing answer could overturn.

use clcheck_frontend::Limit;
use clcheck_opencl::*;
use clcheck_program::{Version, names};
use clcheck_text::words;

use super::Value;
use crate::Profile;
use crate::answers::{Answers, REFUSED};

const EXTENSIONS: Query = CL_DEVICE_EXTENSIONS;
const FEATURES: Query = CL_DEVICE_OPENCL_C_FEATURES;
const LANGUAGES: Query = CL_DEVICE_OPENCL_C_ALL_VERSIONS;

#[derive(Clone, Default)]
pub(super) struct Platform {
    pub name: Option<String>,
    pub extensions: Option<Value>,
    pub others: Vec<(Query, Value)>,
}

pub(super) struct Device {
    pub platform: Platform,
    is_after_gap: bool,
    answers: Vec<(Query, Value)>,
    /// How many answers come before its first gap.
    gap: Option<usize>,
}

impl Device {
    pub(super) fn new(platform: Platform, is_after_gap: bool) -> Self {
        Self { platform, is_after_gap, answers: Vec::new(), gap: None }
    }

    fn get(&self, query: Query) -> Option<&Value> {
        let found = self.answers.iter().find(|(known, _)| *known == query);
        found.map(|(_, value)| value).filter(|value| !matches!(value, Value::Refused))
    }

    /// The first answer to a query counts; a second is prose, or the start of a longer label.
    pub(super) fn add(&mut self, query: Query, value: Value) {
        if self.get(query).is_none() {
            self.answers.push((query, value));
        }
    }

    pub(super) fn add_gap(&mut self) {
        self.gap.get_or_insert(self.answers.len());
    }

    /// Whether this query is the next device's. clinfo starts with the name, and AMD's with the type.
    pub(super) fn is_followed_by(&self, query: Query) -> bool {
        [CL_DEVICE_NAME, CL_DEVICE_TYPE].contains(&query) && self.get(query).is_some()
    }

    pub(super) fn begins_like(&self, other: &Self) -> bool {
        let first = |device: &Self| device.answers.first().map(|(query, _)| *query);
        first(self) == first(other)
    }

    pub(super) fn forget_what_follows_a_gap(&mut self) {
        self.answers.truncate(self.gap.unwrap_or(self.answers.len()));
        if self.is_after_gap {
            self.platform = Platform::default();
        }
    }

    /// The profile, and notes of what the paste lacks and where it contradicts itself.
    pub(super) fn finish(mut self) -> (Profile, Vec<String>) {
        // `clinfo -A` asks older devices for these lists too, and some answer with anything.
        if !self.is_from_3_0() {
            self.answers.retain(|(query, _)| ![FEATURES, LANGUAGES].contains(query));
        }
        let mut profile = self.profile();
        let is_damaged = self.gap.is_some()
            || [CL_DEVICE_NAME, CL_DEVICE_VERSION, EXTENSIONS]
                .iter()
                .any(|query| self.get(*query).is_none())
            || self.answers.iter().any(|(_, value)| matches!(value, Value::Part(_) | Value::Lost));
        let may_have_lists = profile.version.is_none_or(|version| version >= Version::V3_0);
        let lacks = |list: Query| match self.get(list) {
            Some(value) => !matches!(value, Value::Whole(_)),
            None => is_damaged && may_have_lists,
        };
        if lacks(FEATURES) {
            self.forget_features(&mut profile);
        }
        // Some drivers list `cl_khr_fp16` and report no properties of `half`.
        if !matches!(self.get(EXTENSIONS), Some(Value::Whole(_))) {
            profile.queries.retain(|name, has| *has || !name.starts_with("cl_"));
        }
        // Either version alone suggests languages that the other may rule out, or the reverse.
        // The platform matters too, since some are known to take more than they report.
        let tells_languages =
            profile.version.and(profile.c_version).is_some() && profile.platform.is_some();
        if is_damaged && !self.is_from_3_0() && !tells_languages {
            (profile.version, profile.c_version) = (None, None);
        }
        let may_be_amd = profile.vendor.as_ref().is_none_or(|vendor| vendor.starts_with("Adv"));
        let is_whole = |query: Query| matches!(self.get(query), Some(Value::Whole(_)));
        let may_lack_true_size = self.gap.is_some() || !is_whole(CL_DEVICE_MAX_PARAMETER_SIZE);
        if may_be_amd && may_lack_true_size && !is_whole(CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD) {
            profile.limits.remove(&Limit::WorkGroupSize);
        }

        let limits = [Limit::ParameterBytes, Limit::LocalMemory, Limit::WorkGroupSize];
        let mut absent = [
            ("its platform", is_damaged && profile.platform.is_none()),
            ("its version", !is_whole(CL_DEVICE_VERSION)),
            ("its languages", lacks(LANGUAGES) && self.get(LANGUAGES).is_some()),
            ("some of its features", lacks(FEATURES) && self.get(FEATURES).is_some()),
            ("its limits", limits.iter().any(|limit| !profile.limits.contains_key(limit))),
            ("its extensions", profile.extensions.is_none()),
            ("the end of its extensions", profile.extensions_cut_off),
        ]
        .into_iter()
        .filter_map(|(what, is_absent)| is_absent.then_some(what))
        .collect::<Vec<_>>();
        if absent.is_empty() && is_damaged {
            absent.push("some of its rows");
        }
        let cause = match self.gap {
            Some(_) => "marks text as left out",
            None => "is cut off or incomplete",
        };
        let note = (!absent.is_empty()).then(|| {
            let absent = words::list(absent, "and");
            format!(
                "the paste {cause}: {} lacks {absent}; what is missing is unknown",
                profile.name
            )
        });
        let disputed = profile.contradictions();
        let contradiction = (!disputed.is_empty()).then(|| {
            format!(
                "the paste says both that {} has and that it lacks {}, so that is unknown",
                profile.name,
                words::list(disputed, "and")
            )
        });
        (profile, note.into_iter().chain(contradiction).collect())
    }

    fn has_every_extension(&self, with_versions: &str) -> bool {
        let Some(Value::Whole(names)) = self.get(EXTENSIONS) else { return false };
        names.split_whitespace().all(|name| with_versions.contains(&format!("{name}:")))
    }

    fn is_from_3_0(&self) -> bool {
        let Some(Value::Whole(version)) = self.get(CL_DEVICE_VERSION) else { return false };
        Version::find(version) >= Some(Version::V3_0)
    }

    fn profile(&self) -> Profile {
        let platform = [
            (CL_PLATFORM_NAME, self.platform.name.clone().map(Value::Whole)),
            (CL_PLATFORM_EXTENSIONS, self.platform.extensions.clone()),
        ];
        let platform = platform.into_iter().filter_map(|(query, value)| Some((query, value?)));
        let all: Vec<_> =
            platform.chain(self.platform.others.iter().chain(&self.answers).cloned()).collect();
        let read = |unshown_bits: u64| {
            let usable = all.iter().filter_map(|(query, value)| match value {
                Value::Whole(text) => Some((*query, text.clone())),
                Value::Part(text) if *query == EXTENSIONS => Some((*query, text.clone())),
                Value::SomeBits(bits, unshown) => {
                    Some((*query, (bits | unshown & unshown_bits).to_string()))
                }
                Value::AtEnd(text) if self.has_every_extension(text) => {
                    Some((*query, text.clone()))
                }
                Value::Refused => Some((*query, REFUSED.to_owned())),
                _ => None,
            });
            usable.collect::<Answers>().profile()
        };
        // What depends on a bit that the paste does not show is unknown.
        let (mut profile, other) = (read(0), read(u64::MAX));
        profile.queries.retain(|name, has| other.queries.get(name) == Some(has));
        profile.extensions_cut_off = matches!(self.get(EXTENSIONS), Some(Value::Part(_)));
        if profile.extensions_cut_off {
            profile.host.answers.remove(EXTENSIONS);
        }
        if profile.platform.is_none()
            && let Some(Value::Whole(version)) = self.get(CL_DEVICE_VERSION)
        {
            profile.platform = super::platform::identify(&profile, version).map(str::to_owned);
            profile.id = profile.default_id();
        }
        profile
    }

    /// Drivers' other queries do not always agree with their list of features, so they cannot
    /// stand in for it. The names that are left of the list still hold.
    fn forget_features(&self, profile: &mut Profile) {
        profile.queries.retain(|name, _| !names::is_feature(name) || name == "__opencl_c_images");
        if let Some(Value::Part(listed)) = self.get(FEATURES) {
            for name in listed.split_whitespace() {
                // A listed feature that its query denies is unknown.
                if profile.queries.insert(name.to_owned(), true) == Some(false) {
                    profile.queries.remove(name);
                }
            }
        }
    }
}
