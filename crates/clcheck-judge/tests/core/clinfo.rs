//! clinfo's output as people paste it. The first three files are of one machine with two devices.

use clcheck_frontend::Limit;
use clcheck_judge::profile::clinfo::import;
use clcheck_judge::{Profile, Support};
use clcheck_program::{Version, names};

const HUMAN: &str = include_str!("../data/clinfo.txt");
const RAW: &str = include_str!("../data/clinfo-raw.txt");
const JSON: &str = include_str!("../data/clinfo.json");
const AMD: &str = include_str!("../data/clinfo-amd-layout.txt");

/// What a profile means, whichever form it came from.
fn meaning(profile: &Profile) -> impl PartialEq + std::fmt::Debug + use<> {
    let support: Vec<Support> =
        names::all().iter().map(|(name, _)| profile.support(name)).collect();
    (
        profile.id.clone(),
        profile.types.clone(),
        support,
        profile.support(names::CORRECTLY_ROUNDED),
        profile.limits.clone(),
        profile.known_languages(),
    )
}

fn meanings(text: &str) -> Vec<impl PartialEq + std::fmt::Debug + use<>> {
    let import = import(text).unwrap();
    assert_eq!(import.notes, crate::NOTHING);
    import.profiles.iter().map(meaning).collect()
}

#[test]
fn the_three_forms_agree_and_the_epilogue_adds_no_device() {
    let devices = import(HUMAN).unwrap().profiles;
    assert_eq!(
        devices.iter().map(|device| device.platform.as_deref().unwrap()).collect::<Vec<_>>(),
        ["Portable Computing Language", "rusticl"]
    );
    assert_eq!(
        (devices[0].support("cl_khr_fp64"), devices[1].support("cl_khr_fp64")),
        (Support::Yes, Support::No)
    );
    assert_eq!(
        devices[1].known_languages(),
        [Version::V1_0, Version::V1_1, Version::V1_2, Version::V3_0]
    );
    assert_eq!(meanings(HUMAN), meanings(RAW));
    assert_eq!(meanings(HUMAN), meanings(JSON));
}

#[test]
fn amds_layout() {
    let devices = import(AMD).unwrap().profiles;
    let first = &devices[0];
    assert_eq!(
        (devices.len(), first.name.as_str(), first.version),
        (2, "Example Card (gfx000)", Some(Version::V2_0))
    );
    let limits =
        [Limit::LocalMemory, Limit::WorkGroupSize, Limit::WorkItemsZ, Limit::WriteImageArgs]
            .map(|limit| first.limits[&limit]);
    assert_eq!(limits, [65536, 256, 64, 8]);
    assert_eq!(
        (first.support("cl_khr_fp16"), devices[1].support("cl_khr_fp16")),
        (Support::Yes, Support::No)
    );
    assert_eq!(first.support(names::CORRECTLY_ROUNDED), Support::Unknown);
}

#[test]
fn what_surrounds_a_paste_changes_nothing() {
    for text in [HUMAN, RAW, JSON, AMD] {
        let mut pastes = vec![
            text.replace('\n', "\r\n"),
            format!(
                "Name and version are below:\n\n```console\nme@box:~$ clinfo\n{text}\nme@box:~$ \n```\nThanks"
            ),
            text.lines().map(|line| format!("> {line}\n")).collect(),
        ];
        if text != JSON {
            pastes.push(
                text.lines()
                    .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n")
                    .collect(),
            );
            pastes.push(text.replace("    ", "\t"));
        }
        for (index, paste) in pastes.iter().enumerate() {
            assert_eq!(meanings(paste), meanings(text), "paste {index} of {}", &text[..20]);
        }
    }
}

#[test]
fn json_that_another_tool_rewrote() {
    let device = |bytes: u32, name: &str| {
        format!(
            r#"{{"CL_DEVICE_LOCAL_MEM_SIZE": {bytes}.0, "CL_DEVICE_NAME": "{name}", "CL_DEVICE_VERSION": "OpenCL 3.0",
            "CL_DEVICE_OPENCL_C_ALL_VERSIONS": {{"OpenCL C": {{"raw": 12582912}}}}, "CL_DRIVER_VERSION": "1"}}"#
        )
    };
    let (first, second) = (device(100, "caf\\u00e9"), device(200, "b"));
    let sorted = format!(
        r#"{{"devices": [{{"online": [{first}, {second}]}}], "platforms": [{{"CL_PLATFORM_NAME": "P"}}]}}"#
    );
    let devices = import(&sorted).unwrap().profiles;
    let summary: Vec<_> =
        devices.iter().map(|device| (device.title(), device.limits[&Limit::LocalMemory])).collect();
    assert_eq!(summary, [("café (P 1)".into(), 100), ("b (P 1)".into(), 200)]);
    assert_eq!(devices[0].accepts(Version::V1_2), Support::Yes);
}

#[test]
fn an_extension_list_that_a_terminal_wrapped_is_joined() {
    let wrapped = HUMAN.replace(
        " cl_khr_int64_base_atomics cl_khr_int64_ext",
        "\ncl_khr_int64_base_atomics cl_khr_int64_e\nxt",
    );
    assert_ne!(wrapped, HUMAN);
    assert_eq!(meanings(&wrapped), meanings(HUMAN));
}

#[test]
fn wherever_a_paste_is_cut_it_never_gives_a_wrong_value() {
    let capabilities = [
        "cl_khr_fp64",
        "cl_khr_int64_extended_atomics",
        "__opencl_c_images",
        "__opencl_c_read_write_images",
        "__opencl_c_pipes",
        "cl_khr_fp16",
    ];
    for text in [HUMAN, RAW, JSON, AMD] {
        let whole = import(text).unwrap().profiles;
        for end in (0..text.len()).step_by(text.len() / 400 + 1) {
            let Ok(cut) = import(&text[..end]) else { continue };
            for (part, whole) in cut.profiles.iter().zip(&whole) {
                for capability in capabilities {
                    let support = part.support(capability);
                    assert!(
                        support == Support::Unknown || support == whole.support(capability),
                        "{capability} at {end} of {}",
                        &text[..20]
                    );
                    assert!(
                        support == whole.support(capability) || !cut.notes.is_empty(),
                        "no note at {end} of {}",
                        &text[..20]
                    );
                }
                assert!(
                    part.limits.iter().all(|(limit, amount)| whole.limits[limit] == *amount),
                    "at {end} of {}",
                    &text[..20]
                );
            }
        }
    }
}

#[test]
fn text_without_a_device_says_why() {
    assert!(import("hello").unwrap_err().contains("neither"));
    assert!(import(&HUMAN[..300]).unwrap_err().contains("cut off"));
}
