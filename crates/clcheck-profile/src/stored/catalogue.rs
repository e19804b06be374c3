//! The profiles that come with clcheck.

use clcheck_program::Version;

use super::profile::read_saved;
use crate::Profile;

macro_rules! devices {
    ($($id:literal: $groups:literal,)+) => {
        /// Each real device's id, its groups and its file.
        const DEVICES: &[(&str, &str, &str)] = &[$(($id, $groups, include_str!(concat!("../../profiles/", $id, ".toml"))),)+];
    };
}

devices! {
    "apple-m4-pro": "apple desktop current",
    "apple-m1": "apple desktop current",
    "apple-core-i7": "apple cpu",
    "apple-uhd-630": "apple desktop",
    "apple-radeon-pro-560x": "apple desktop",
    "nvidia-310m": "nvidia desktop",
    "nvidia-940m": "nvidia desktop",
    "nvidia-gtx-1650": "nvidia desktop current",
    "nvidia-rtx-3050": "nvidia desktop current",
    "nvidia-rtx-4070": "nvidia desktop current",
    "nvidia-rtx-2080-ti-pocl": "nvidia desktop",
    "nvidia-h200": "nvidia current",
    "amd-gfx90c-windows": "amd desktop",
    "amd-raven-pal": "amd desktop",
    "amd-raven-clover": "amd desktop mesa",
    "amd-rx-570": "amd desktop",
    "amd-rx-7600m-xt-rocm": "amd desktop current",
    "amd-rx-7900-xtx-rocm": "amd desktop current",
    "amd-rx-7900-xtx-clover": "amd desktop mesa",
    "amd-rx-6700-xt-rocm": "amd desktop current",
    "amd-rx-6700-xt-rusticl": "amd desktop mesa current",
    "amd-rx-6700-xt-rusticl-23": "amd desktop mesa",
    "amd-rx-5500-xt-clover": "amd desktop mesa",
    "intel-hd-630": "intel desktop",
    "intel-uhd-alder-lake-n": "intel desktop current",
    "intel-arc-a380": "intel desktop current",
    "intel-iris-xe": "intel desktop current",
    "intel-hd-4600-clvk": "intel desktop",
    "intel-iris-6100-beignet": "intel desktop",
    "intel-cpu-2023": "intel cpu",
    "intel-cpu-2024": "intel cpu",
    "intel-cpu-2026": "intel cpu current",
    "mali-g610": "mobile current",
    "adreno-650": "mobile",
    "adreno-643-rusticl": "mobile mesa current",
    "adreno-690-rusticl": "mobile mesa current",
    "videocore-4": "mobile",
    "pocl-1.8-arm": "cpu",
    "pocl-3.1": "cpu",
    "pocl-6.0": "cpu",
    "llvmpipe-22.3": "cpu mesa",
    "oclgrind-21.10": "",
}

const BASELINES: [Version; 4] = [Version::V1_2, Version::V2_0, Version::V3_0, Version::V3_1];

/// Each group, and what is in it.
pub const GROUPS: [(&str, &str); 12] = [
    ("apple", "Apple's OpenCL, on any processor"),
    ("nvidia", "NVIDIA GPUs"),
    ("amd", "AMD GPUs, outside macOS"),
    ("intel", "Intel GPUs and Intel's CPU runtime, outside macOS"),
    ("mobile", "the GPUs of phones and single-board computers"),
    ("desktop", "the GPUs of desktops and laptops"),
    ("cpu", "CPU drivers"),
    ("mesa", "Mesa's drivers"),
    ("current", "the devices whose drivers are still supported"),
    ("devices", "every real device"),
    ("baselines", "every minimum of the specification"),
    ("all", "every built-in profile"),
];

fn baselines() -> impl Iterator<Item = Profile> {
    [false, true]
        .into_iter()
        .flat_map(|embedded| BASELINES.map(|version| Profile::baseline(version, embedded)))
}

/// The id of every built-in profile.
pub fn built_in_names() -> Vec<String> {
    group_members("all")
}

/// The ids in a group; none if there is no such group.
pub fn group_members(group: &str) -> Vec<String> {
    let minimums =
        baselines().filter(|_| matches!(group, "all" | "baselines")).map(|profile| profile.id);
    let is_member = |groups: &str| {
        matches!(group, "all" | "devices") || groups.split_whitespace().any(|own| own == group)
    };
    minimums
        .chain(
            DEVICES
                .iter()
                .filter(|(_, groups, _)| is_member(groups))
                .map(|(id, ..)| (*id).to_owned()),
        )
        .collect()
}

/// The profile with this id, or those of this group; none if there is neither.
pub fn built_in(name: &str) -> Vec<Profile> {
    let load = |id: &str| match DEVICES.iter().find(|(known, ..)| *known == id) {
        Some((.., text)) => Some(read_saved(text).expect("the built-in profiles are tested")),
        None => baselines().find(|profile| profile.id == id),
    };
    match group_members(name)[..] {
        [] => load(name).into_iter().collect(),
        ref members => members.iter().filter_map(|id| load(id)).collect(),
    }
}
