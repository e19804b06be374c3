//! What a stand-in answers to `clGetDeviceInfo` and `clGetPlatformInfo`.

mod capabilities;
mod fields;

use clcheck_opencl::*;
use clcheck_profile::answers::{Answers, REFUSED, encode};
use clcheck_profile::{Profile, Support};
use clcheck_program::Version;

/// An answer to every query of the table that is not about a handle.
#[derive(Clone, Debug)]
pub(super) struct AllAnswers {
    pub(super) answers: Answers,
    /// The queries whose answers are only plausible. A baseline has none, being made up throughout.
    pub(super) guessed: Vec<Query>,
}

impl AllAnswers {
    /// `position` is the device's place among those that the application sees.
    pub(super) fn of(wanted: &Profile, real: &Profile, position: usize) -> Self {
        let mut all = Self { answers: wanted.host.answers.clone(), guessed: Vec::new() };
        // An answer stays word for word, unless the user has changed the field that it gave.
        let unchanged = fields::answers(&wanted.host.answers.profile(), real);
        for (query, text) in fields::answers(wanted, real).iter() {
            match all.answers.get(query) {
                Some(_) if unchanged.get(query) == Some(text) => {}
                None if fields::is_partial(query, wanted) => all.guess(query, text),
                _ => all.answers.set(query, Some(text)),
            }
        }
        capabilities::answer(&mut all, wanted, real);
        for query in Query::all().filter(|query| query.fallback != Fallback::Driver) {
            if !all.answers.is_valid(query) {
                all.answers.set(query, Some(REFUSED));
                all.guessed.retain(|own| *own != query);
            } else if all.answers.get(query).is_none() {
                let text = all.suggested(query).unwrap_or_else(|| fallback(query, real, position));
                all.guess(query, text);
            }
        }
        all.guessed.retain(|_| !wanted.is_baseline);
        all
    }

    fn guess(&mut self, query: Query, answer: impl ToString) {
        self.answers.set(query, Some(answer));
        self.guessed.push(query);
    }

    /// An answer, unless it is only plausible.
    pub(super) fn known(&self, query: Query) -> Option<u64> {
        self.answers.number(query).filter(|_| !self.guessed.contains(&query))
    }

    /// How many work-items the device runs together.
    pub(super) fn width(&self) -> Option<u64> {
        let queries = [
            CL_DEVICE_WARP_SIZE_NV,
            CL_DEVICE_WAVEFRONT_WIDTH_AMD,
            CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
            CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,
        ];
        queries.into_iter().find_map(|query| self.known(query))
    }

    /// The answer that the others suggest.
    fn suggested(&self, query: Query) -> Option<String> {
        let number = |query| self.answers.number(query);
        let version = self.answers.text(CL_DEVICE_VERSION).and_then(Version::find)?;
        let lists =
            |name| self.answers.text(CL_DEVICE_EXTENSIONS).is_some_and(|all| all.contains(name));
        let is_2_x = (Version::V2_0..Version::V3_0).contains(&version);
        let takes_il =
            lists("cl_khr_il_program") || (version >= Version::V2_1 && version != Version::V3_0);
        // AMD's devices have names such as `gfx1030`, which end with a minor version and a stepping.
        let gfx = self
            .answers
            .text(CL_DEVICE_NAME)
            .and_then(|name| name.strip_prefix("gfx")?.split(':').next());
        let gfx = gfx.and_then(|digits| digits.split_at_checked(digits.len().checked_sub(2)?));
        let value = match query {
            CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE
            | CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE
            | CL_DEVICE_WAVEFRONT_WIDTH_AMD => self.width()?,
            CL_DEVICE_GLOBAL_MEM_CACHE_TYPE => 2 * number(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE)?.min(1),
            CL_DEVICE_IMAGE_PITCH_ALIGNMENT | CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT
                if is_2_x || lists("cl_khr_image2d_from_buffer") =>
            {
                64
            }
            CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD => number(CL_DEVICE_LOCAL_MEM_SIZE)?,
            CL_DEVICE_GFXIP_MAJOR_AMD => gfx?.0.parse().ok()?,
            CL_DEVICE_GFXIP_MINOR_AMD => gfx?.1.get(..1)?.parse().ok()?,
            CL_DEVICE_GLOBAL_FREE_MEMORY_AMD => {
                return Some(format!("{0} {0}", number(CL_DEVICE_GLOBAL_MEM_SIZE)? / 1024));
            }
            CL_DEVICE_IL_VERSION if takes_il => return Some("SPIR-V_1.0".into()),
            CL_DEVICE_ILS_WITH_VERSION if takes_il => return Some("SPIR-V:0x400000".into()),
            _ => return None,
        };
        Some(value.to_string())
    }

    /// Each query's number and the bytes of its answer, or `None` if the query is invalid.
    pub(super) fn encoded(&self) -> Vec<(u32, Option<Vec<u8>>)> {
        let bytes = |query: Query, text| encode(text, query.answer).filter(|_| text != REFUSED);
        self.answers.iter().map(|(query, text)| (query.number, bytes(query, text))).collect()
    }
}

fn fallback(query: Query, real: &Profile, position: usize) -> String {
    let zero = if query.answer.width().is_some() { "0" } else { "" };
    match query.fallback {
        Fallback::Is(text) => text.to_owned(),
        Fallback::Private(text) => text.replace('#', &(position + 1).to_string()),
        Fallback::StandIn => real.host.answers.text(query).unwrap_or(zero).to_owned(),
        Fallback::Zero | Fallback::Driver => zero.to_owned(),
    }
}

/// The device types that select the stand-in. Any type selects a profile that has no type.
pub(super) fn selecting_types(wanted: &Profile) -> u64 {
    fields::types(wanted)
        .unwrap_or(CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR)
}

pub(super) fn image_formats(wanted: &Profile) -> Option<Vec<(u32, u32)>> {
    if wanted.support("__opencl_c_images") == Support::No {
        return Some(Vec::new());
    }
    Some(wanted.host.image_formats.as_ref()?.iter().copied().collect())
}
