//! Reads any file as a profile, and checks that what it gives survives being saved.
#![no_main]

use clcheck_profile::stored::{profile_to_toml, read_profiles};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(import) = read_profiles(&String::from_utf8_lossy(bytes)) else { return };
    for profile in import.profiles.iter().take(2) {
        let saved = profile_to_toml(profile);
        let read = read_profiles(&saved).expect("a saved profile opens").profiles.remove(0);
        assert_eq!(profile_to_toml(&read), saved);
        assert_eq!(
            (read.title(), read.support("cl_khr_fp64")),
            (profile.title(), profile.support("cl_khr_fp64"))
        );
    }
});
