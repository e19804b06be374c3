//! `devices`, saved profiles and pastes, on real drivers.

use clcheck_profile::{Profile, stored};
use clcheck_program::names;

use crate::DOUBLE;
use crate::sandbox::Sandbox;

fn meaning(profile: &Profile) -> impl PartialEq + std::fmt::Debug + use<> {
    let capabilities =
        names::all().iter().map(|(name, _)| name.as_str()).chain([names::CORRECTLY_ROUNDED]);
    (
        profile.id.clone(),
        capabilities.map(|name| (name, profile.support(name))).collect::<Vec<_>>(),
        profile.limits.clone(),
        profile.known_languages(),
    )
}

#[test]
#[cfg_attr(windows, ignore = "needs clinfo")]
fn a_live_device_its_saved_profile_and_its_three_clinfo_forms_agree() {
    for driver in ["pocl", "rusticl", "oclgrind"] {
        let sandbox = Sandbox::with_drivers(&[driver]);
        let live = sandbox.json(&["devices", "--save", "saved"]).exits(0).list("targets").remove(0);
        let path = format!("saved/{}.toml", live["id"].as_str().unwrap());
        let saved = stored::read_profiles(&sandbox.read(&path)).unwrap().profiles.remove(0);
        assert!(
            saved
                .macros
                .values()
                .all(|seen| seen.get("cl_khr_byte_addressable_store") == Some(&Some(1)))
                && !saved.macros.is_empty()
        );
        const RGBA_FLOAT: (u32, u32) = (0x10B5, 0x10DE);
        assert!(saved.host.image_formats.as_ref().unwrap().contains(&RGBA_FLOAT), "{driver}");
        for form in [&[][..], &["--raw"], &["--json"]] {
            let pasted =
                sandbox.program("clinfo").args(form).output().expect("clinfo is installed").stdout;
            let import = stored::read_profiles(&String::from_utf8_lossy(&pasted)).unwrap();
            // A CPU's clock varies, and only clinfo builds a kernel to ask about. The
            // human form lacks a bit of `double`, and PoCL 3.1 gives too few bytes about enqueuing.
            let answers = Vec::from_iter(import.profiles[0].host.answers.iter());
            let differing = answers.iter().filter(|(query, text)| {
                let is_steady = !["CLOCK", "KERNEL_PREFERRED", "DOUBLE_FP", "ENQUEUE"]
                    .iter()
                    .any(|part| query.name.contains(part));
                is_steady && saved.host.answers.text(*query) != Some(text.trim())
            });
            assert_eq!(
                Vec::from_iter(differing.map(|(query, _)| query.name)),
                [""; 0],
                "{driver} {form:?}"
            );
            assert!(answers.len() > 65, "{driver} {form:?}");
            assert_eq!(
                import.profiles.iter().map(meaning).collect::<Vec<_>>(),
                [meaning(&saved)],
                "{driver} {form:?}"
            );
        }
        let both =
            sandbox.write("k.cl", DOUBLE).json(&["k.cl", "--against", "saved"]).list("targets");
        assert!(
            ["name", "extensions", "features", "limits", "languages"]
                .iter()
                .all(|key| both[1][key] == live[key])
        );
        assert_ne!(both[0]["id"], both[1]["id"]);
    }
}

#[test]
fn the_audit_finds_what_pocl_and_oclgrind_misreport() {
    let sandbox = Sandbox::with_drivers(&["oclgrind", "pocl"]);
    sandbox.write("vendors/gone.icd", "libgone.so");
    let findings = sandbox.json(&["devices", "--audit"]).exits(0).list("findings");
    let of = |code: &str, driver: &str| -> Vec<&str> {
        let own = findings.iter().filter(|finding| {
            finding["code"] == code
                && finding["targets"][0].as_str().is_some_and(|id| id.starts_with(driver))
        });
        let names = own.flat_map(|finding| finding["capabilities"].as_array().unwrap());
        names.map(|name| name.as_str().unwrap()).collect()
    };
    assert_eq!(of("macro-mismatch", "pocl"), ["cl_khr_depth_images"]);
    assert_eq!(of("query-mismatch", "pocl"), ["__opencl_c_atomic_scope_all_devices"]);
    assert!(
        of("platform-list", "pocl").contains(&"cl_khr_fp64")
            && !of("platform-list", "pocl").contains(&"cl_khr_icd")
    );
    for unlisted in [
        "cl_khr_fp16",
        "cl_intel_subgroups",
        "cl_amd_media_ops",
        "cl_khr_depth_images",
        "cl_khr_gl_msaa_sharing",
    ] {
        assert!(of("macro-mismatch", "oclgrind").contains(&unlisted), "{unlisted}");
    }
    let mut human = sandbox.run(&["devices", "--audit", "--deny", "warnings"]).exits(1);
    if cfg!(target_os = "linux") {
        human = human.says("gone.icd` is installed but does not load");
    }
    human.says("clGetDeviceIDs(NULL, …) picks").says("with a device of another platform");
}

#[test]
#[cfg_attr(windows, ignore = "under Wine, a driver does not see a variable that a test sets")]
fn saving_replaces_only_a_profile_that_clcheck_wrote_and_nobody_edited() {
    let save = |sandbox: &Sandbox, folder: &str| sandbox.json(&["devices", "--save", folder]);
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let id = save(&sandbox, "saved").exits(0).list("targets")[0]["id"].clone();
    let path = format!("saved/{}.toml", id.as_str().unwrap());
    let first = sandbox.read(&path);

    // PoCL now reports another limit, as an updated driver might.
    let sandbox = sandbox.env("POCL_MAX_WORK_GROUP_SIZE", "128");
    save(sandbox.write(&path, first.replace('\n', "\r\n")), "saved").exits(0);
    let second = sandbox.read(&path);
    assert!(second != first && !second.contains('\r'));

    for own in [second + "# Ours has less memory.\n", "format = 2\nname = \"mine\"\n".into()] {
        save(sandbox.write(&path, &own), "saved").exits(2).says("so it was kept");
        assert_eq!(sandbox.read(&path), own);
    }
}
