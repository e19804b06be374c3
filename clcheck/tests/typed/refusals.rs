//! What must not compile, and with which words.
//!
//! A file in `refused` has `// error: WORDS` above each line that must fail. Only those words are
//! compared, because what rustc puts around a failed constant changes from release to release.

use std::fs;
use std::path::Path;
use std::process::Command;

/// Checks the file as a package of its own, and returns each error's line and message.
fn errors_in(file: &Path) -> Vec<(usize, String)> {
    let clcheck = Path::new(env!("CARGO_MANIFEST_DIR"));
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("refused");
    let name = file.file_stem().unwrap().to_str().unwrap();
    let package = scratch.join(name);
    let manifest = format!(
        "package = {{ name = {name:?}, edition = '2024' }}
         lib.path = {file:?}
         dependencies.clcheck = {{ path = {clcheck:?}, features = ['ocl'] }}
         dependencies.ocl = {{ version = '0.19', default-features = false }}
         [workspace]"
    );
    fs::create_dir_all(&package).unwrap();
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    fs::copy(clcheck.join("../Cargo.lock"), package.join("Cargo.lock")).unwrap();

    let output = Command::new(env!("CARGO"))
        .args(["check", "--quiet", "--color=never", "--message-format=short", "--target-dir"])
        .arg(scratch.join("target"))
        .current_dir(package)
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stderr).unwrap();
    eprintln!("{printed}");

    let mut errors = Vec::new();
    for (place, message) in printed.lines().filter_map(|line| line.split_once(": error")) {
        let line = place.rsplit(':').nth(1).unwrap();
        errors.push((line.parse().unwrap(), message.to_owned()));
    }
    errors.sort();
    errors
}

fn assert_refused(name: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/typed/refused").join(name);
    let source = fs::read_to_string(&file).unwrap();
    let mut errors = errors_in(&file).into_iter();
    for (index, line) in source.lines().enumerate() {
        if let Some(words) = line.trim().strip_prefix("// error: ") {
            let (line, message) = errors.next().unwrap_or_else(|| panic!("no error says: {words}"));
            assert_eq!(line, index + 2, "{message}");
            assert!(message.contains(words), "expected: {words}\nfound: {message}");
        }
    }
    assert_eq!(errors.next(), None);
}

#[test]
fn a_wrong_struct_is_refused_with_each_field_and_both_numbers() {
    assert_refused("own_structs.rs");
}

#[test]
fn the_vectors_of_ocl_are_compared_too() {
    assert_refused("ocl_vectors.rs");
}

#[test]
fn misused_types_are_refused_in_plain_words() {
    assert_refused("misuse.rs");
}

#[test]
fn bindings_without_the_build_helper_say_what_to_add() {
    assert_refused("no_bindings.rs");
}
