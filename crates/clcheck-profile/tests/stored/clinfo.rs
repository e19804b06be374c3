//! clinfo's output as people paste it. The first three files are of one machine with two devices.

use clcheck_frontend::Limit;
use clcheck_opencl::{AnswerType, CL_DEVICE_DOUBLE_FP_CONFIG, Query};
use clcheck_profile::clinfo::{Import, import};
use clcheck_profile::{Profile, Support};
use clcheck_program::{Version, names};

const HUMAN: &str = include_str!("../data/clinfo.txt");
const RAW: &str = include_str!("../data/clinfo-raw.txt");
const JSON: &str = include_str!("../data/clinfo.json");
const AMD: &str = include_str!("../data/clinfo-amd-layout.txt");

/// The notes on what a paste lacks. PoCL's whole output has one on a contradiction.
fn gaps(paste: &Import) -> Vec<&str> {
    paste.notes.iter().map(String::as_str).filter(|note| !note.contains("says both")).collect()
}

/// What a profile means, whichever form it came from.
fn meaning(profile: &Profile) -> impl PartialEq + std::fmt::Debug + use<> {
    let support: Vec<Support> =
        names::all().iter().map(|(name, _)| profile.support(name)).collect();
    // Each form leaves out some answers that are zero, and the human form a bit of `double`.
    let answers = profile
        .host
        .answers
        .iter()
        .filter(|(query, text)| *text != "0" && *query != CL_DEVICE_DOUBLE_FP_CONFIG);
    let answers = answers
        .map(|(query, text)| (query.name, Vec::from_iter(text.split_whitespace()).join(" ")));
    (
        profile.id.clone(),
        profile.types.clone(),
        support,
        profile.support(names::CORRECTLY_ROUNDED),
        profile.limits.clone(),
        profile.known_languages(),
        answers.collect::<Vec<_>>(),
    )
}

fn meanings(text: &str) -> Vec<impl PartialEq + std::fmt::Debug + use<>> {
    let import = import(text).unwrap();
    assert_eq!(gaps(&import), crate::NOTHING);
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
                        support == whole.support(capability) || !gaps(&cut).is_empty(),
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

/// The first device of the human form, with rows put in after the one that has this label.
fn with_rows(label: &str, rows: &str) -> Profile {
    let start = HUMAN.find(label).unwrap();
    let (before, after) = HUMAN.split_at(start + HUMAN[start..].find('\n').unwrap() + 1);
    let mut import = import(&[before, rows, after].concat()).unwrap();
    assert_eq!(gaps(&import), crate::NOTHING);
    import.profiles.remove(0)
}

#[test]
fn amds_longer_labels_and_a_drivers_messages_are_rows_of_their_own() {
    let clean = import(HUMAN).unwrap().profiles.remove(0);
    assert_eq!(with_rows("Local memory size", "  Local memory size per CU (AMD)  7 (7B)\n"), clean);
    assert_eq!(with_rows("Max work group size", "1 warning generated.\n"), clean);
    let amd = with_rows("Max work group size", "  Max work group size (AMD)  8192\n");
    assert_eq!(amd.limits[&Limit::WorkGroupSize], 8192);
}

#[test]
fn float_atomics_that_clinfo_misnames_are_unknown() {
    let (global, local) =
        ("__opencl_c_ext_fp32_global_atomic_add", "__opencl_c_ext_fp32_local_atomic_add");
    let raw = import(include_str!("../data/clinfo-raw-float-atomics.txt")).unwrap().profiles;
    let device = raw.iter().find(|device| device.lists("cl_ext_float_atomics")).unwrap();
    assert_eq!((device.support(global), device.support(local)), (Support::Yes, Support::Unknown));

    let human = |between: &str| {
        let rows = format!(
            "  Single-precision Floating-point atomic capabilities  (cl_ext_float_atomics)\n\
             Global Load/Store No\nGlobal Add Yes\nGlobal Min/Max No\n\
             {between}Local Load/Store No\nLocal Add No\nLocal Min/Max No\n"
        );
        let queries = with_rows("Address bits", &rows).queries;
        (queries.get(global).copied(), queries.get(local).copied())
    };
    assert_eq!(human(""), (Some(true), Some(false)));
    assert_eq!(human("Unknown bit 3Unknown bit 4"), (Some(true), None));
}

#[test]
fn an_elided_list_proves_no_absence_and_the_note_says_why() {
    for (text, list) in
        [(HUMAN, " cl_khr_int64_ext"), (RAW, " __opencl_c_fp64"), (JSON, " cl_khr_int64_ext")]
    {
        let from = text.find(list).unwrap();
        let to = from + text[from..].find(['\n', '"']).unwrap();
        let import = import(&[&text[..from], " …", &text[to..]].concat()).unwrap();
        let absent = if list.contains("__") { "__opencl_c_pipes" } else { "cl_khr_fp16" };
        let [first, second] = &import.profiles[..] else { panic!("{:?}", import.notes) };
        assert_eq!(
            (first.support(absent), second.support(absent)),
            (Support::Unknown, Support::No)
        );
        assert_eq!(first.support("__opencl_c_read_write_images"), Support::Yes);
        assert!(gaps(&import)[0].contains("marks text as left out"), "{:?}", import.notes);
    }
}

fn clinfo(arguments: &[&str]) -> String {
    let output = std::process::Command::new("clinfo").args(arguments).output().unwrap();
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn clinfos_flags_give_the_clean_result_or_the_true_cause() {
    for form in ["--human", "--raw"] {
        let whole = clinfo(&[form]);
        assert_eq!(meanings(&clinfo(&[form, "-A"])), meanings(&whole));
        let (one, all) = (import(&clinfo(&[form, "-d", "1:0"])).unwrap(), import(&whole).unwrap());
        assert_eq!(gaps(&one), crate::NOTHING);
        assert!(all.profiles.iter().any(|device| device.title() == one.profiles[0].title()));
        assert!(import(&clinfo(&[form, "-l"])).unwrap_err().contains("`clinfo -l`"));
    }
}

#[test]
fn the_order_of_json_keys_does_not_matter() {
    for pretty in [false, true] {
        let sorted: serde_json::Value = serde_json::from_str(JSON).unwrap();
        let sorted = if pretty { format!("{sorted:#}") } else { sorted.to_string() };
        let (read, clean) = (import(&sorted).unwrap(), import(JSON).unwrap());
        assert_eq!((gaps(&read).len(), read.profiles.len()), (0, 2));
        for (mut read, mut clean) in read.profiles.into_iter().zip(clean.profiles) {
            // Every language has the same key, of which only one is kept.
            clean.languages = None;
            // The other lists with versions are sorted too.
            for query in Query::all().filter(|own| own.answer == AnswerType::NameVersions) {
                read.host.answers.remove(query);
                clean.host.answers.remove(query);
            }
            assert_eq!(read, clean);
        }
    }
}

#[test]
fn a_device_without_its_platform_is_known_by_its_own_strings() {
    let nvidia = include_str!("../data/clinfo-raw-nvidia.txt");
    let intel = include_str!("../data/clinfo-raw-intel.txt");
    for text in [HUMAN, RAW, nvidia, intel] {
        let is_of_platform = |line: &&str| line.to_lowercase().contains("platform");
        let rest: Vec<_> = text.lines().filter(|line| !is_of_platform(line)).collect();
        let platforms = |text: &str| -> Vec<_> {
            import(text).unwrap().profiles.into_iter().map(|own| own.platform).collect()
        };
        assert_eq!(platforms(&rest.join("\n")), platforms(text));
    }
    let unmarked =
        "Device Name  X\nDevice Vendor  NVIDIA Corporation\nDevice Version  OpenCL 3.0\n";
    assert_eq!(import(unmarked).unwrap().profiles[0].platform, None);
}

/// A device of OpenCL 3.0 in clinfo's raw form, with these lists and one further answer.
fn raw_device(extensions: &str, features: &str, answer: &str) -> Import {
    let rows = [
        "NAME Twofold",
        "VENDOR Nobody",
        "VERSION OpenCL 3.0",
        &format!("OPENCL_C_FEATURES __opencl_c_int64:0xc00000 {features}"),
        "MAX_WORK_GROUP_SIZE 256",
        "LOCAL_MEM_SIZE 32768",
        "MAX_PARAMETER_SIZE 1024",
        answer,
        &format!("EXTENSIONS cl_khr_icd {extensions}"),
        "AVAILABLE CL_TRUE",
    ];
    import(&rows.map(|row| format!("[X/0]  CL_DEVICE_{}\n", row.replacen(' ', "   ", 1))).concat())
        .unwrap()
}

#[test]
fn a_capability_that_is_reported_in_two_ways_that_disagree_is_unknown() {
    const FLAG: [&str; 2] = ["CL_FALSE", "CL_TRUE"];
    const COUNT: [&str; 2] = ["0", "64"];
    const CONFIG: [&str; 2] = ["CL_FP_INF_NAN", "CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST"];
    let cases = [
        ("__opencl_c_images", "IMAGE_SUPPORT", FLAG),
        ("cl_khr_fp64", "DOUBLE_FP_CONFIG", CONFIG),
        ("cl_khr_fp16", "HALF_FP_CONFIG", CONFIG),
        ("__opencl_c_generic_address_space", "GENERIC_ADDRESS_SPACE_SUPPORT", FLAG),
        ("__opencl_c_pipes", "PIPE_SUPPORT", FLAG),
        ("__opencl_c_subgroups", "MAX_NUM_SUB_GROUPS", COUNT),
        ("__opencl_c_read_write_images", "MAX_READ_WRITE_IMAGE_ARGS", COUNT),
        ("__opencl_c_program_scope_global_variables", "MAX_GLOBAL_VARIABLE_SIZE", COUNT),
        (
            "__opencl_c_work_group_collective_functions",
            "WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT",
            FLAG,
        ),
        (
            "__opencl_c_device_enqueue",
            "DEVICE_ENQUEUE_CAPABILITIES",
            ["CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT", "CL_DEVICE_QUEUE_SUPPORTED"],
        ),
        (
            "__opencl_c_atomic_order_seq_cst",
            "ATOMIC_MEMORY_CAPABILITIES",
            ["CL_DEVICE_ATOMIC_ORDER_RELAXED", "CL_DEVICE_ATOMIC_ORDER_SEQ_CST"],
        ),
    ];
    for (name, query, answers) in cases {
        for (is_listed, is_answered) in [(false, false), (false, true), (true, false), (true, true)]
        {
            let (extension, feature) = match name {
                _ if !is_listed => ("", String::new()),
                "cl_khr_fp64" => (name, "__opencl_c_fp64:0xc00000".into()),
                "cl_khr_fp16" => (name, String::new()),
                _ => ("", format!("{name}:0xc00000")),
            };
            let answer = format!("{query} {}", answers[usize::from(is_answered)]);
            let paste = raw_device(extension, &feature, &answer);
            let agreed = (is_listed == is_answered).then_some(is_listed);
            assert_eq!(paste.profiles[0].support(name), agreed.into(), "{is_listed} {answer}");
            let is_noted = paste.notes.iter().any(|note| note.contains(name));
            assert_eq!(is_noted, agreed.is_none(), "{is_listed} {answer}");
        }
    }
}

#[test]
fn an_extension_without_its_feature_is_unknown_and_so_is_the_reverse() {
    for name in ["fp64", "3d_image_writes"] {
        let (extension, feature) =
            (format!("cl_khr_{name}"), format!("__opencl_c_{name}:0xc00000"));
        let support = |extensions: &str, features: &str| {
            raw_device(extensions, features, "ADDRESS_BITS 64").profiles[0].support(&extension)
        };
        assert_eq!([support(&extension, ""), support("", &feature)], [Support::Unknown; 2]);
        assert_eq!([support(&extension, &feature), support("", "")], [Support::Yes, Support::No]);
    }
}
