//! What `init` says that it added, and what that costs.

use cargo_metadata::Package;
use clcheck_text::words::printable;

use super::gate::Gate;
use super::rust_version;
use crate::terminal::wrap;

/// How many packages the macro and the build helper take together, clcheck's own included.
const PACKAGES_IN_BUILDS: usize = 24;
/// The same with the feature `test`.
const PACKAGES_IN_TESTS: usize = 45;

/// The dependencies that a package gains.
pub struct Additions {
    pub library: bool,
    pub helper: bool,
    pub test_feature: bool,
    /// When the package has both the library and the helper.
    pub gate: Gate,
    /// The version, if the crates come from a path or from git.
    pub unpublished_version: Option<String>,
}

impl Additions {
    /// Paragraphs on the new dependencies; nothing if there are none.
    pub fn describe(&self, package: &Package) -> String {
        let (name, gate) = (&package.name, &self.gate);
        let only = if gate.is_always_on() {
            String::new()
        } else {
            format!(", only with {}", gate.describe())
        };
        let lines = [
            (self.library, format!("clcheck, for `cl_kernel!`{only}")),
            (self.helper, format!("clcheck-build, which build.rs calls{only}")),
            (self.test_feature, "clcheck with its feature `test`, only in tests".to_owned()),
        ];
        let list: String =
            lines.iter().filter(|(is_new, _)| *is_new).map(|(_, line)| wrap(line, 4)).collect();
        if list.is_empty() {
            return String::new();
        }

        let mut paragraphs = vec![if gate.is_always_on() {
            format!(
                "Whoever builds `{name}` compiles up to {PACKAGES_IN_BUILDS} packages for the macro and the helper, and its tests take up to {PACKAGES_IN_TESTS}. Those that it already uses are shared."
            )
        } else {
            format!(
                "Whoever builds `{name}` with that feature compiles up to {PACKAGES_IN_BUILDS} packages for the macro and the helper, and without it none. Its tests take up to {PACKAGES_IN_TESTS} either way, because cargo has no optional dev-dependencies. Those that it already uses are shared."
            )
        }];
        let may_publish = package.publish.as_ref().is_none_or(|registries| !registries.is_empty());
        if let Some(version) = self.unpublished_version.as_ref().filter(|_| may_publish) {
            paragraphs.push(format!(
                "A packaged `{name}` will take clcheck {version} from the registry, so it can be published only once clcheck is there."
            ));
        }
        paragraphs.extend(rust_version::warning(package, gate));
        let paragraphs: String =
            paragraphs.iter().map(|paragraph| format!("\n{}", wrap(paragraph, 0))).collect();
        format!("\n`{}` now depends on:\n{list}{paragraphs}", printable(name))
    }
}

/// The steps after `init`. `flag` is what cargo needs to turn the kernels on.
pub fn next_steps(flag: &str) -> String {
    let flag = printable(flag);
    format!(
        "
Next, wrap each kernel, and give your binding `KERNEL.source()` and `KERNEL.options()`:

    const KERNEL: clcheck::KernelSource = clcheck::cl_kernel! {{ source: include_str!(\"kernel.cl\") }};

Then declare what the kernels need, and check them. The test is ignored until there is a kernel.

    cargo clcheck --fix{flag}
    cargo test{flag}

Source that is made at run time goes to `clcheck::assert_ok` in a test. Or check whatever the
package's own tests build:

    cargo clcheck test{flag}
"
    )
}
