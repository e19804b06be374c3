//! Whether a profile has a capability: lists, equivalences, promotions and queries.

use std::collections::BTreeSet;

use clcheck_program::Version;
use clcheck_program::names::{self, Kind};

use super::behaviour::Effect;
use super::{Profile, Support};

/// Two names for one capability. clcheck shows the first name.
const EQUIVALENT: [[&str; 2]; 3] = [
    ["cl_khr_fp64", "__opencl_c_fp64"],
    ["cl_khr_3d_image_writes", "__opencl_c_3d_image_writes"],
    ["__opencl_c_int64", "cles_khr_int64"],
];

/// The features that OpenCL C 2.0 has without saying so.
pub(super) const CORE_IN_2_0: [&str; 9] = [
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_device_enqueue",
    "__opencl_c_generic_address_space",
    "__opencl_c_pipes",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_work_group_collective_functions",
];

/// What a 2.x device has if it has images.
const IMAGES_IN_2_0: [&str; 4] = [
    "cl_khr_3d_image_writes",
    "cl_khr_depth_images",
    "cl_khr_image2d_from_buffer",
    "__opencl_c_read_write_images",
];

pub(super) const CORE_IN_3_1: [&str; 11] = [
    "__opencl_c_integer_dot_product_input_4x8bit_packed",
    "__opencl_c_subgroups",
    "cl_khr_device_uuid",
    "cl_khr_extended_bit_ops",
    "cl_khr_integer_dot_product",
    "cl_khr_spirv_queries",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    "cl_khr_suggested_local_work_size",
];

/// Whether a compiler of OpenCL C 2.0 has a capability, at least where it has images.
pub fn is_core_in_2_0(name: &str) -> bool {
    CORE_IN_2_0.contains(&name) || IMAGES_IN_2_0.contains(&name)
}

/// The name that clcheck uses for a capability with several names.
pub fn canonical(name: &str) -> &str {
    EQUIVALENT.iter().find(|names| names[1] == name).map_or(name, |names| names[0])
}

/// The other name of a capability with two names.
fn alias(name: &str) -> Option<&'static str> {
    EQUIVALENT.iter().find(|names| names[0] == name).map(|names| names[1])
}

/// The extension that a feature is a part of.
pub(super) fn parent_extension(feature: &str) -> Option<&'static str> {
    [
        ("__opencl_c_ext_fp", "cl_ext_float_atomics"),
        ("__opencl_c_integer_dot_product", "cl_khr_integer_dot_product"),
        ("__opencl_c_kernel_clock", "cl_khr_kernel_clock"),
    ]
    .into_iter()
    .find_map(|(prefix, extension)| feature.starts_with(prefix).then_some(extension))
}

/// What the specification says a device has if it has `name`.
pub fn implied_by(name: &str) -> Vec<&'static str> {
    let implied: &[&str] = match canonical(name) {
        "cl_khr_subgroups" => &["__opencl_c_subgroups"],
        "cl_khr_fp64" => &["__opencl_c_int64"],
        "cl_khr_3d_image_writes" | "cl_khr_depth_images" | "cl_khr_mipmap_image" => {
            &["__opencl_c_images"]
        }
        "__opencl_c_read_write_images" => &["__opencl_c_images"],
        "__opencl_c_pipes" => &["__opencl_c_generic_address_space"],
        "__opencl_c_device_enqueue" => {
            &["__opencl_c_generic_address_space", "__opencl_c_program_scope_global_variables"]
        }
        "__opencl_c_atomic_order_seq_cst" => &["__opencl_c_atomic_order_acq_rel"],
        "__opencl_c_atomic_scope_all_devices" => &["__opencl_c_atomic_scope_device"],
        "cl_khr_mipmap_image_writes" => &["cl_khr_mipmap_image"],
        "cl_khr_gl_msaa_sharing" => &["cl_khr_gl_depth_images", "__opencl_c_images"],
        "cl_khr_gl_depth_images" => &["cl_khr_gl_sharing"],
        "cl_khr_integer_dot_product" => &["__opencl_c_integer_dot_product_input_4x8bit_packed"],
        "cl_intel_subgroups_char" | "cl_intel_subgroups_short" | "cl_intel_subgroups_long" => {
            &["cl_intel_subgroups"]
        }
        name if name.starts_with("__opencl_c_ext_fp64_") => &["cl_khr_fp64"],
        name if name.starts_with("__opencl_c_ext_fp16_") => &["cl_khr_fp16"],
        _ => &[],
    };
    implied.iter().copied().chain(parent_extension(name)).collect()
}

impl Profile {
    /// Whether the device has an extension or a feature, under that name or an equivalent name.
    pub fn support(&self, capability: &str) -> Support {
        let name = canonical(capability);
        if let Some(corrected) = self.corrections.get(name) {
            return (*corrected).into();
        }
        let reported = self.reported(name);
        if self.is_disputed(name, reported) { Support::Unknown } else { reported }
    }

    /// The capabilities that the device reports in two ways that disagree, which makes them unknown.
    pub fn contradictions(&self) -> Vec<&str> {
        let equivalents = EQUIVALENT.iter().map(|names| names[0]);
        let names: BTreeSet<&str> =
            self.queries.keys().map(|name| canonical(name)).chain(equivalents).collect();
        let is_open = |name: &&str| {
            !self.corrections.contains_key(*name) && self.is_disputed(name, self.reported(name))
        };
        names.into_iter().filter(is_open).collect()
    }

    /// Whether another of the device's reports denies what [`Self::reported`] says.
    fn is_disputed(&self, name: &str, reported: Support) -> bool {
        // From 3.0 on, a device must list both names or neither.
        if let Some(feature) = alias(name).filter(|feature| names::is_feature(feature))
            && self.features.as_ref().is_some_and(|features| !features.is_empty())
            && self.extensions.is_some()
            && self.lists(name) != self.lists(feature)
            && (self.lists(name) || !self.extensions_cut_off)
        {
            return true;
        }
        let Some(&queried) = self.queries.get(name) else { return false };
        if reported != Support::from(!queried) {
            return false;
        }
        // `clinfo -A` also asks what a device need not answer, and some answer with anything.
        let from = match name {
            "cl_khr_fp16" => {
                return queried || self.behaviour(Effect::OmitsHalfProperties).is_none();
            }
            "cl_khr_fp64" | "__opencl_c_images" => return true,
            "__opencl_c_pipes"
            | "__opencl_c_program_scope_global_variables"
            | "__opencl_c_read_write_images" => Version::V2_0,
            "__opencl_c_subgroups" => Version::V2_1,
            _ if names::is_feature(name) => Version::V3_0,
            _ => return false,
        };
        self.version >= Some(from) && parent_extension(name).is_none_or(|own| self.lists(own))
    }

    /// What the device's lists and version say, or else its queries.
    fn reported(&self, name: &str) -> Support {
        if self.lists(name) || alias(name).is_some_and(|alias| self.lists(alias)) {
            return Support::Yes;
        }
        match self.by_version(name) {
            Support::Yes => Support::Yes,
            promoted => promoted.max(self.unlisted(name)),
        }
    }

    /// Whether the device names a capability among its extensions or features.
    pub fn lists(&self, name: &str) -> bool {
        [&self.extensions, &self.features].into_iter().flatten().any(|list| list.contains(name))
    }

    fn is_at_least(&self, version: Version) -> Support {
        self.version.map(|own| own >= version).into()
    }

    fn is_full(&self) -> Support {
        self.embedded.map(|embedded| !embedded).into()
    }

    /// Whether the device's version and profile alone guarantee a capability.
    fn by_version(&self, name: &str) -> Support {
        let is_2_x =
            || Support::from(self.version.map(|own| (Version::V2_0..Version::V3_0).contains(&own)));
        match name {
            "__opencl_c_int64" => self.is_full(),
            "cl_khr_byte_addressable_store" => self.is_at_least(Version::V1_1),
            "cles_khr_2d_image_array_writes" | super::answers::IMAGE_3D => {
                self.is_full().max(self.is_at_least(Version::V2_1))
            }
            _ if name.starts_with("cl_khr_")
                && name.contains("_int32_")
                && names::kind(name).is_some() =>
            {
                self.is_at_least(Version::V1_1)
                    .min(self.is_full().max(self.is_at_least(Version::V2_0)))
            }
            _ if CORE_IN_2_0.contains(&name) => is_2_x().min(self.lists_language(Version::V2_0)),
            _ if IMAGES_IN_2_0.contains(&name) => is_2_x().min(self.support("__opencl_c_images")),
            _ if CORE_IN_3_1.contains(&name) => self.is_at_least(Version::V3_1),
            _ => Support::No,
        }
    }

    /// What follows for a capability that the device does not list.
    fn unlisted(&self, name: &str) -> Support {
        let queried = Support::from(self.queries.get(name).copied());
        let extensions_known = self.extensions.is_some() && !self.extensions_cut_off;
        let unless_extensions_known = if extensions_known { Support::No } else { queried };
        let lists_features = self.features.as_ref().is_some_and(|features| !features.is_empty());
        if let Some(extension) = parent_extension(name) {
            // A device may list the extension and none of its features.
            let mut listed = self.features.iter().flatten();
            let has_siblings = listed.any(|feature| parent_extension(feature) == Some(extension));
            let own = if has_siblings || self.is_baseline { Support::No } else { queried };
            let mandatory = Support::from(implied_by(extension).contains(&name));
            return self.support(extension).min(own.max(mandatory));
        }
        match name {
            "__opencl_c_images" if queried != Support::Unknown && !lists_features => queried,
            "__opencl_c_int64" => unless_extensions_known,
            "__opencl_c_subgroups" if self.lists("cl_khr_subgroups") => Support::Yes,
            _ if names::is_feature(name) && self.features.is_some() => Support::No,
            "__opencl_c_images" => Support::Unknown,
            "__opencl_c_subgroups" if self.is_at_least(Version::V3_0) == Support::No => {
                unless_extensions_known
            }
            _ if names::is_feature(name) => self.is_at_least(Version::V3_0).min(queried),
            _ if name.starts_with("CL_") => queried,
            // These are the compiler's own, and no device lists them.
            _ if name.starts_with("cl_clang_") && !self.is_baseline => Support::Unknown,
            _ if names::kind(name) == Some(Kind::Language) => unless_extensions_known,
            _ => unless_extensions_known
                .max(self.platform_extensions.as_ref().map(|list| list.contains(name)).into()),
        }
    }
}
