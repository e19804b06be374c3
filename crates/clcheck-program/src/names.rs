//! The names of extensions and features.

use std::sync::OnceLock;

use clcheck_text::words;

/// What a capability affects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// What OpenCL C source may contain.
    Language,
    /// Only the host API.
    Api,
    /// Nothing published says which.
    Unknown,
}

/// The bit of the single-precision configuration that `-cl-fp32-correctly-rounded-divide-sqrt` needs.
pub const CORRECTLY_ROUNDED: &str = "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT";

const FEATURES: &str = "3d_image_writes atomic_order_{acq_rel,seq_cst} \
    atomic_scope_{device,all_devices} device_enqueue generic_address_space fp64 images int64 pipes \
    program_scope_global_variables read_write_images subgroups work_group_collective_functions \
    integer_dot_product_input_4x8bit{,_packed} kernel_clock_scope_{device,work_group,sub_group} \
    ext_fp{16,32,64}_{global,local}_atomic_{add,min_max} ext_fp16_{global,local}_atomic_load_store \
    ext_image_{raw10_raw12,unorm_int_2_101010,unsigned_10x6_12x4_14x2}";

/// Every published extension and feature, sorted by name.
pub fn all() -> &'static [(String, Kind)] {
    static ALL: OnceLock<Vec<(String, Kind)>> = OnceLock::new();
    ALL.get_or_init(|| {
        let features = expand(FEATURES).into_iter();
        let mut all: Vec<_> =
            features.map(|name| (format!("__opencl_c_{name}"), Kind::Language)).collect();
        let rows = include_str!("../data/extensions.tsv").lines();
        all.extend(rows.filter_map(|row| row.split_once('\t')).map(|(name, kind)| {
            let kind = match kind {
                "language" => Kind::Language,
                "api" => Kind::Api,
                _ => Kind::Unknown,
            };
            (name.to_owned(), kind)
        }));
        all.sort_by(|a, b| a.0.cmp(&b.0));
        all
    })
}

/// The kind of a published name.
pub fn kind(name: &str) -> Option<Kind> {
    let index = all().binary_search_by(|(known, _)| known.as_str().cmp(name)).ok()?;
    Some(all()[index].1)
}

/// Whether a name is that of an OpenCL C 3.0 feature.
pub fn is_feature(name: &str) -> bool {
    name.starts_with("__opencl_c_")
}

/// Whether a name has the form of an extension (`cl_<vendor>_<name>`) or of a feature.
pub fn is_well_formed(name: &str) -> bool {
    let rest = name.strip_prefix("cl_").or_else(|| name.strip_prefix("cles_"));
    let parts = rest.and_then(|rest| rest.split_once('_'));
    (is_feature(name) || parts.is_some_and(|(vendor, rest)| !vendor.is_empty() && !rest.is_empty()))
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// The published name that `name` is probably a misspelling of.
pub fn closest(name: &str) -> Option<&'static str> {
    let known = || all().iter().map(|(known, _)| known.as_str());
    let completes = |known: &&str| known.strip_prefix("cl_khr_") == Some(name);
    words::closest(name, known()).or_else(|| known().find(completes))
}

/// Checks the spelling of a name in a list of requirements. Vendors may have names of their own.
pub fn check_spelling(name: &str) -> Result<(), String> {
    if kind(name).is_some() || name == CORRECTLY_ROUNDED {
        return Ok(());
    }
    let suggestion = closest(name);
    let khronos = name.starts_with("cl_khr_") || name.starts_with("cles_") || is_feature(name);
    // `cl_kht_fp64` has the form of a vendor's name, but is a slip in `khr`.
    let slip = suggestion.is_some_and(|known| {
        known.starts_with("cl_khr_") && strsim::osa_distance(&name.to_lowercase(), known) <= 1
    });
    if is_well_formed(name) && !khronos && !slip {
        return Ok(());
    }
    let advice = match suggestion {
        Some(known) => format!("did you mean `{known}`?"),
        None => format!("if it is newer than clcheck, write it as a string: \"{name}\""),
    };
    Err(format!("unknown capability `{name}`; {advice}"))
}

/// Expands blank-separated patterns as a shell does: `a_{b,c}` is `a_b` and `a_c`.
pub fn expand(patterns: &str) -> Vec<String> {
    fn walk(prefix: &mut String, rest: &str, names: &mut Vec<String>) {
        let kept = prefix.len();
        match rest.split_once('{').and_then(|(head, tail)| Some((head, tail.split_once('}')?))) {
            None => names.push([prefix, rest].concat()),
            Some((head, (choices, tail))) => {
                for choice in choices.split(',') {
                    prefix.push_str(head);
                    prefix.push_str(choice);
                    walk(prefix, tail, names);
                    prefix.truncate(kept);
                }
            }
        }
    }
    let mut names = Vec::new();
    for pattern in patterns.split_ascii_whitespace() {
        walk(&mut String::new(), pattern, &mut names);
    }
    names
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn khronos_names_are_spell_checked_and_vendor_names_are_not() {
        for good in ["cl_khr_fp64", "__opencl_c_pipes", "cl_acme_warp", "cl_nv_fp64"] {
            assert_eq!(check_spelling(good), Ok(()));
        }
        for bad in ["cl_khr_fp46", "cl_kht_fp64", "CL_KHR_FP64", "fp64"] {
            assert!(check_spelling(bad).unwrap_err().contains("`cl_khr_fp64`"), "{bad}");
        }
        assert!(check_spelling("__opencl_c_image").unwrap_err().contains("`__opencl_c_images`"));
    }
}
