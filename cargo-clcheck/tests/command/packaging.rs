//! `cargo package` after `init`.

use crate::sandbox::{Sandbox, repository};

const VERSION: &str = env!("CARGO_PKG_VERSION");
/// Locking and verifying a package would need a registry that has clcheck. `scripts/try-install`
/// does both, with the packaged crates in its place.
const PACKAGE: [&str; 4] = ["package", "--no-verify", "--exclude-lockfile", "--allow-dirty"];

#[test]
fn a_package_can_be_packaged_after_init() {
    let sandbox = Sandbox::new();
    let said = sandbox.package("packed", "version = '1.0.0'\n", "").run(&["init"]).exits(0).prose();
    assert!(said.contains(&format!("will take clcheck {VERSION} from the registry")), "{said}");
    sandbox.cargo(&PACKAGE).exits(0);
}

#[test]
fn init_adds_the_versions_that_are_missing_even_where_they_are_inherited() {
    let sandbox = Sandbox::new();
    let [library, helper] = ["clcheck", "clcheck-build"].map(|name| repository().join(name));
    let root = format!(
        "[workspace]\r\nmembers = ['member']\r\n[workspace.dependencies]\r\nclcheck = {{ path = {library:?} }} # ours\r\n"
    );
    let member = format!(
        "[package]\nname = 'repaired'\nversion = '1.0.0'\nedition = '2024'\n\
        [dependencies]\nclcheck.workspace = true\n\
        [build-dependencies.clcheck-build]\npath = {helper:?}\n"
    );
    sandbox.package("unused", "", "").write("Cargo.toml", &root);
    sandbox.write("member/Cargo.toml", member).write("member/src/lib.rs", "");
    sandbox.cargo(&PACKAGE).exits(101).says("does not specify a version");
    sandbox.run(&["init"]).exits(0).says("updated Cargo.toml").says("updated member/Cargo.toml");
    let versioned = root.replace(" } # ours", &format!(", version = \"{VERSION}\" }} # ours"));
    assert_eq!(sandbox.read("Cargo.toml"), versioned);
    sandbox.cargo(&PACKAGE).exits(0);
    sandbox.run(&["init"]).exits(0).says("nothing changed");
}

#[test]
fn a_git_source_gets_the_version_that_is_locked() {
    let sandbox = Sandbox::new();
    sandbox.package("locked", "[dependencies]\nclcheck = { git = 'file:///clcheck' }\n", "");
    sandbox.write("Cargo.lock", "version = 4\n[[package]]\nname = 'clcheck'\nversion = '0.7.2'\n");
    sandbox.run(&["init"]).exits(0);
    let written = sandbox.read("Cargo.toml");
    assert_eq!(written.matches("version = \"0.7.2\"").count(), 3, "{written}");
}
