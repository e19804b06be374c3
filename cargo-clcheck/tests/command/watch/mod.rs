//! Watched runs of real applications, on real drivers.

mod app;
mod calls;
mod cargo;
mod command;
mod gaps;
mod layer;
mod messages;
mod places;
mod sanitizer;
mod settings;
mod stand_in;

use crate::sandbox::Sandbox;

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
}

#[test]
fn a_c_application_runs_unwatched() {
    let sandbox = Sandbox::with_drivers(&["rusticl"]);
    let source = r#"int main() { start(); return !build("kernel void k() {}", ""); }"#;
    assert!(sandbox.c_application("app", source).program("./app").status().unwrap().success());
}
