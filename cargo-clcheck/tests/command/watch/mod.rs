//! Watched runs of real applications, on real drivers.

mod another_device;
mod app;
mod calls;
mod cargo;
mod clinfo;
mod command;
mod daily;
mod driver_table;
mod gaps;
mod held_back;
mod host_rules;
mod layer;
mod messages;
mod order;
mod places;
mod sanitizer;
mod settings;
mod stand_in;
mod tests;

use crate::sandbox::{Ran, Sandbox};

/// What every C application starts with. It is a header, so that lines are the test's own.
const START: &str = r#"
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHECK(fact) ((fact) ? 0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #fact), exit(92), 0))

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

/* Opens the first device of the first platform. */
static void start(void) {
    cl_platform_id platform;
    if (clGetPlatformIDs(1, &platform, NULL)) exit(90);
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) exit(91);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
}

/* A buffer of `count` ints, each of them `value`. */
static cl_mem ints(size_t count, int value) {
    int *data = malloc(count * sizeof(int));
    for (size_t n = 0; n < count; n++) data[n] = value;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, count * sizeof(int), data, NULL);
    return free(data), buffer;
}

/* NULL if it does not build. */
static cl_program build(const char *source, const char *options) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    return clBuildProgram(program, 0, NULL, options, NULL, NULL) ? NULL : program;
}
"#;

impl Sandbox {
    /// Compiles `name.c`, which may use all that [`START`] defines, to `./name`.
    pub fn c_application(&self, name: &str, source: &str) -> &Self {
        let header = tempfile::Builder::new().suffix(".h").tempfile().unwrap();
        std::fs::write(&header, START).unwrap();
        self.write(&format!("{name}.c"), source);
        let mut compiler = self.program("cc");
        compiler.args(["-g", "-pthread", "-include"]).arg(header.path());
        let output =
            compiler.args([&format!("{name}.c"), "-o", name, "-lOpenCL"]).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        self
    }

    /// Watches a C application, whose lines end with `// LEVEL[CODE] WORDS` where a finding is due.
    #[track_caller]
    pub fn assert_marked(&self, flags: &[&str], source: &str) {
        self.c_application("app", source);
        let ran = self.run(&[&["exec", "--format", "json"], flags, &["--", "./app"]].concat());
        ran.assert_marked(source);
    }
}

impl Ran {
    /// Requires just the findings that the lines of a source are marked with.
    #[track_caller]
    fn assert_marked(&self, source: &str) {
        let mut found: Vec<_> = self
            .list("findings")
            .iter()
            .map(|own| {
                let text = |key: &str| own[key].as_str().unwrap_or_default().to_owned();
                (
                    own["line"].as_u64().unwrap_or(0),
                    format!("{}[{}] {}", text("level"), text("code"), text("message")),
                )
            })
            .collect();
        for (line, text) in (1..).zip(source.lines()) {
            let Some((head, words)) =
                text.split_once("// ").and_then(|(_, mark)| mark.split_once("] "))
            else {
                continue;
            };
            let is_it = |(own, text): &(u64, String)| {
                *own == line && text.starts_with(head) && text.contains(words)
            };
            let index = found
                .iter()
                .position(is_it)
                .unwrap_or_else(|| panic!("none for `{text}` in {found:#?}\n{}", self.stderr));
            found.remove(index);
        }
        assert!(found.is_empty(), "{found:#?}\n{}", self.stderr);
    }
}

#[test]
fn a_c_application_runs_unwatched() {
    let sandbox = Sandbox::with_drivers(&["rusticl"]);
    let source = r#"int main() { start(); return !build("kernel void k() {}", ""); }"#;
    assert!(sandbox.c_application("app", source).program("./app").status().unwrap().success());
}
