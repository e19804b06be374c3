//! What profiles support, and their stored form.

use clcheck_frontend::Limit;
use clcheck_opencl::*;
use clcheck_profile::{Profile, Support, stored};
use clcheck_program::Version;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::profile;

#[test]
fn support_follows_lists_equivalences_promotions_and_queries() {
    let expected = [
        ("pocl-3.1", "__opencl_c_fp64", Support::Yes),
        ("pocl-3.1", "cl_khr_fp", Support::No),
        ("pocl-3.1", "__opencl_c_atomic_scope_all_devices", Support::Unknown),
        ("pocl-3.1", "cl_khr_icd", Support::Yes),
        ("apple-m4-pro", "__opencl_c_images", Support::Yes),
        ("apple-m4-pro", "__opencl_c_pipes", Support::No),
        ("amd-rx-5500-xt-clover", "__opencl_c_images", Support::No),
        ("amd-rx-570", "cl_khr_fp16", Support::Yes),
        ("nvidia-310m", "cl_khr_fp64", Support::No),
        ("mali-g610", "__opencl_c_pipes", Support::Yes),
        ("mali-g610", "__opencl_c_subgroups", Support::Yes),
        ("videocore-4", "__opencl_c_int64", Support::No),
        ("amd-rx-6700-xt-rusticl", "__opencl_c_int64", Support::Yes),
        ("amd-rx-6700-xt-rusticl", "cl_khr_fp64", Support::No),
        ("intel-cpu-2026", "__opencl_c_ext_fp32_global_atomic_add", Support::Unknown),
        ("intel-cpu-2026", "cl_khr_subgroups", Support::No),
        ("nvidia-rtx-3050", "__opencl_c_generic_address_space", Support::Unknown),
        ("nvidia-gtx-1650", "__opencl_c_generic_address_space", Support::No),
        ("baseline-1.2", "cl_khr_global_int32_base_atomics", Support::Yes),
        ("baseline-2.0", "cl_khr_3d_image_writes", Support::No),
        ("baseline-3.0", "__opencl_c_subgroups", Support::No),
        ("baseline-3.1", "cl_khr_subgroup_shuffle", Support::Yes),
        ("baseline-3.1", "__opencl_c_integer_dot_product_input_4x8bit", Support::No),
        ("baseline-embedded-3.0", "cles_khr_int64", Support::No),
    ];
    for (id, capability, support) in expected {
        assert_eq!(profile(id).support(capability), support, "{capability} on {id}");
    }
}

#[test]
fn only_api_extensions_count_from_the_platforms_list() {
    let mut device = profile("apple-m4-pro");
    device.platform_extensions = Some(["cl_khr_fp64".into(), "cl_khr_gl_sharing".into()].into());
    assert_eq!(
        (device.support("cl_khr_fp64"), device.support("cl_khr_gl_sharing")),
        (Support::No, Support::Yes)
    );
}

#[test]
fn what_was_not_reported_is_unknown() {
    let empty = stored::read_profiles("format = 1\nname = \"x\"").unwrap().profiles.remove(0);
    for capability in
        ["cl_khr_fp64", "__opencl_c_images", "__opencl_c_int64", "__opencl_c_pipes", "cl_khr_icd"]
    {
        assert_eq!(empty.support(capability), Support::Unknown, "{capability}");
    }
    assert_eq!(empty.accepts(Version::V1_2), Support::Unknown);
}

#[test]
fn every_built_in_profile_loads_and_names_its_source() {
    let all = stored::built_in("all");
    assert_eq!(
        all.iter().map(|profile| profile.id.clone()).collect::<Vec<_>>(),
        stored::built_in_names()
    );
    assert_eq!(all.len(), 50);
    assert!(all.iter().all(
        |profile| profile.source.is_some() && (profile.is_baseline || profile.driver.is_some())
    ));
    assert!(stored::GROUPS.iter().all(|(group, _)| !stored::built_in(group).is_empty()));
}

#[test]
fn a_version_1_profile_opens_whole() {
    let text = include_str!("../data/profile-v1.toml");
    let saved = stored::read_profiles(text).unwrap().profiles.remove(0);
    assert_eq!(
        (saved.title().as_str(), saved.limits[&Limit::LocalMemory]),
        ("llvmpipe (rusticl 22.3.6)", 32768)
    );
    assert_eq!(saved.macros[&Version::V1_2]["cles_khr_int64"], Some(1));
    assert_eq!(stored::profile_to_toml(&saved), text.replace("format = 1", "format = 3"));
}

#[test]
fn a_version_2_profile_opens_whole() {
    let text = include_str!("../data/profile-v2.toml");
    let saved = stored::read_profiles(text).unwrap().profiles.remove(0);
    assert_eq!(saved.host.get(CL_DEVICE_IMAGE2D_MAX_WIDTH), Some(16384));
    const RGBA_FLOAT: (u32, u32) = (0x10B5, 0x10DE);
    assert!(saved.host.image_formats.as_ref().unwrap().contains(&RGBA_FLOAT));
    let lines = |text: &str| std::collections::BTreeSet::from_iter(text.lines().map(str::to_owned));
    assert_eq!(
        lines(&stored::profile_to_toml(&saved)),
        lines(&text.replace("format = 2", "format = 3"))
    );
    for (right, wrong, message) in [
        ("global_mem_size", "global_mem_sise", "did you mean `global_mem_size`"),
        ("RGBA FLOAT", "RGBA DOUBLE", "`RGBA DOUBLE` is not an image format"),
    ] {
        let error = stored::read_profiles(&text.replace(right, wrong)).unwrap_err();
        assert!(error.message.contains(message), "{}", error.message);
    }
}

#[test]
fn a_version_3_profile_opens_whole() {
    let text = include_str!("../data/profile-v3.toml");
    let saved = stored::read_profiles(text).unwrap().profiles.remove(0);
    assert_eq!(saved.host.answers.get(CL_DEVICE_OPENCL_C_VERSION), Some("OpenCL C 1.2 "));
    assert_eq!(saved.host.answers.get(CL_DEVICE_SEMAPHORE_TYPES_KHR), Some("<refused>"));
    assert_eq!(stored::profile_to_toml(&saved), text);
    for (right, wrong, message) in [
        ("warp_size_nv = 32", "warp_size_nv = \"wide\"", "no answer that `warp_size_nv` can have"),
        ("warp_size_nv = 32", "warp_size_nv = -1", "no answer that `warp_size_nv` can have"),
        ("warp_size_nv", "uuid_khr", "unknown value `uuid_khr`"),
    ] {
        let error = stored::read_profiles(&text.replace(right, wrong)).unwrap_err();
        assert!(error.message.contains(message), "{}", error.message);
    }
}

#[test]
fn no_identifier_is_kept_from_a_paste() {
    let rows = "  Device UUID  12345678-1234\n  Device Topology (NV)  PCI-E, 0000:77:00.0\n  Device Vendor ID";
    let paste = include_str!("../data/clinfo.txt").replace("  Device Vendor ID", rows);
    for profile in stored::read_profiles(&paste).unwrap().profiles {
        let saved = stored::profile_to_toml(&profile);
        assert!(
            saved.contains("vendor_id") && !saved.contains("12345678") && !saved.contains(":77:")
        );
    }
}

#[test]
fn every_built_in_profile_has_its_largest_allocation() {
    let lacks = |own: &Profile| own.host.limit(CL_DEVICE_MAX_MEM_ALLOC_SIZE).is_none();
    assert_eq!(stored::built_in("all").into_iter().find(lacks), None);
}

#[test]
fn a_profile_with_cr_line_ends_is_no_paste_and_an_empty_file_says_so() {
    let text = include_str!("../data/profile-v1.toml");
    let read = |text: &str| stored::read_profiles(text).map(|import| import.profiles);
    assert_eq!(read(&text.replace('\n', "\r")).unwrap(), read(text).unwrap());
    assert_eq!(read("\n").unwrap_err().message, "it is empty");
}

#[test]
fn a_newer_or_damaged_file_says_so() {
    let newer = "format = 4\nanything = [1]";
    assert!(stored::read_profiles(newer).unwrap_err().message.contains("format 4, which is newer"));
    let misspelt = "format = 1\nname = \"x\"\n[limits]\nlocal_memroy = 1";
    let error = stored::read_profiles(misspelt).unwrap_err();
    assert!(
        error.message.contains("did you mean `local_memory`")
            && misspelt[error.range.unwrap()].contains("local_memroy")
    );
}

fn any_profile() -> impl Strategy<Value = Profile> {
    use proptest::collection::{btree_map, btree_set};
    let (text, version) =
        (|| any::<String>(), || proptest::sample::select(&Version::LANGUAGES[..]));
    let names = || proptest::option::of(btree_set(text(), 0..4));
    let limits = btree_map(proptest::sample::select(&Limit::ALL[..]), 0..=i64::MAX as u64, 0..6);
    let macros = btree_map(version(), btree_map(text(), any::<Option<i64>>(), 0..4), 0..3);
    let words =
        (text(), text(), any::<Option<String>>(), any::<[Option<bool>; 3]>(), any::<bool>());
    (
        words,
        proptest::option::of(version()),
        [names(), names(), names()],
        limits,
        btree_map(text(), any::<bool>(), 0..4),
        macros,
    )
        .prop_map(
            |((id, name, driver, flags, is_cut_off), version, lists, limits, queries, macros)| {
                let mut profile = Profile::default();
                (profile.id, profile.name, profile.driver, profile.version) =
                    (id, name, driver, version);
                [profile.embedded, profile.compiler, profile.little_endian] = flags;
                [profile.extensions, profile.features, profile.platform_extensions] = lists;
                (profile.limits, profile.queries, profile.macros, profile.extensions_cut_off) =
                    (limits, queries, macros, is_cut_off);
                profile
            },
        )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_profile_survives_being_saved(profile in any_profile()) {
        prop_assert_eq!(stored::read_profiles(&stored::profile_to_toml(&profile)).unwrap().profiles, [profile]);
    }
}

#[test]
fn messages_name_pocl_briefly() {
    assert_eq!(crate::profile("pocl-3.1").title(), "pthread (PoCL 3.1)");
}
