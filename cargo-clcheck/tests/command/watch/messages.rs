//! What the layer says and does, with the test in the command's place.

use std::os::unix::net::{UnixListener, UnixStream};
use std::process::Stdio;

use clcheck_watch::loader;
use clcheck_watch::protocol::{
    Argument, Call, Decision, Origin, Reply, Request, SOCKET_VARIABLE, wire,
};

use crate::sandbox::{Ran, Sandbox};

/// Runs a C application that must succeed, and returns its requests. `decide` hangs up with `None`.
fn requests(source: &str, decide: impl Fn(&Request) -> Option<Decision>) -> Vec<Request> {
    let sandbox = Sandbox::with_drivers(&["pocl"]);
    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("socket");
    let listener = UnixListener::bind(&socket).unwrap();
    let mut command = sandbox.c_application("app", source).program("./app");
    command.envs(loader::install(folder.path()).unwrap()).env(SOCKET_VARIABLE, &socket);
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // If the layer never connects, this connection ends the wait.
    let waiter = std::thread::spawn(move || {
        let output = child.wait_with_output().unwrap();
        UnixStream::connect(socket).unwrap();
        output
    });

    let (mut stream, _) = listener.accept().unwrap();
    let (mut requests, mut programs) = (Vec::new(), 0);
    while let Ok(request) = wire::receive::<Request>(&mut stream) {
        let Some(decision) = decide(&request) else { break };
        let reply = match &request {
            Request::Hello { .. } => Reply::Setup {
                overrides: None,
                holds_back: false,
                sanitizes: false,
                launches_left: None,
            },
            Request::Device { .. } => Reply::Id { id: 7 },
            Request::Program { options, .. } => {
                programs += 1;
                let options = format!("{options} -DADDED");
                Reply::Program { id: programs, options, decision, log: "the log".into() }
            }
            Request::Backtrace { .. } => Reply::Done,
            _ => Reply::Decision { decision },
        };
        wire::send(&mut stream, &reply).unwrap();
        requests.extend((!matches!(request, Request::Exit { .. })).then_some(request));
    }
    drop(stream);
    Ran::from(waiter.join().unwrap()).exits(0);
    requests
}

fn allow(_: &Request) -> Option<Decision> {
    Some(Decision::default())
}

fn calls(requests: &[Request]) -> Vec<&Call> {
    let calls = requests.iter().filter_map(|request| match request {
        Request::Screen { call } => Some(call),
        _ => None,
    });
    calls.collect()
}

const LOOP: &str = r#"int main() {
    start();
    cl_program program = build("kernel void k(global int *v, int n) { v[0] += n; }", "");
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    int sum = 0;
    size_t one = 1;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof sum, &sum, NULL);
    for (int n = 0; n < 100; n++) {
        CHECK(!clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
        CHECK(!clSetKernelArg(kernel, 1, sizeof n, &n));
        CHECK(!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL));
        CHECK(!clEnqueueTask(queue, kernel, 0, NULL, NULL));
    }
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof sum, &sum, 0, NULL, NULL);
    CHECK(sum == 9900);
}"#;

#[test]
fn a_repeated_call_costs_no_message_and_each_place_sends_one_backtrace() {
    let requests = requests(LOOP, |request| {
        let is_doubted = matches!(request, Request::Screen { call: Call::Launch { .. } });
        let is_launch = matches!(request, Request::Call { call: Call::Launch { .. } });
        Some(Decision { refusal: is_doubted.then_some(-1), call_site: is_launch.then_some(3) })
    });
    assert_eq!(calls(&requests).len(), 4, "a buffer, two arguments and a launch: {requests:#?}");
    let traces = requests.iter().filter_map(|request| match request {
        Request::Backtrace { call_site: 3, text } => Some(text),
        _ => None,
    });
    let traces: Vec<_> = traces.collect();
    assert_eq!(traces.len(), 2);
    assert!(traces[0].contains("/app.c:11") && traces[1].contains("/app.c:12"), "{traces:#?}");
    assert!(!traces[0].contains(" at ./"), "{}", traces[0]);
}

#[test]
fn calls_that_differ_only_in_harmless_sizes_cost_few_messages() {
    let source = r#"int main() {
        start();
        cl_kernel kernel = clCreateKernel(build("kernel void k(global int *v) {}", ""), "k", NULL);
        for (size_t n = 1, one = 1; n <= 1024; n++) {
            cl_mem buffer = ints(n, 0);
            CHECK(!clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
            CHECK(!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, &one, 0, NULL, NULL));
            CHECK(!clEnqueueFillBuffer(queue, buffer, "", 1, 0, n, 0, NULL, NULL) && !clReleaseMemObject(buffer));
        }
        return clFinish(queue);
    }"#;
    assert_eq!(
        calls(&requests(source, allow)).len(),
        11 + 11 + 1,
        "each power of two, made and given"
    );
}

#[test]
fn calls_are_passed_on_when_the_command_has_gone() {
    let until_built = |request: &Request| match request {
        Request::Built { .. } => None,
        _ => allow(request),
    };
    assert_eq!(requests(LOOP, until_built).len(), 3);
    assert_eq!(requests(LOOP, |_| None), []);
}

#[test]
fn arguments_are_told_apart_and_freed_objects_are_forgotten() {
    let source = r#"int main() {
        start();
        cl_program program = build("kernel void k(global int *a, global int *b, read_only image2d_t c,"
            "sampler_t d, local int *e, long f, global int *g, global int *h, int i) {}", "");
        cl_kernel first, kernel;
        CHECK(!clCreateKernelsInProgram(program, 1, &first, NULL));
        clReleaseProgram(program);
        cl_mem whole = clCreateBuffer(context, 0, 4096, NULL, NULL), none = NULL;
        cl_buffer_region region = {0, 64};
        cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
        clReleaseMemObject(whole);
        cl_image_format format = {CL_RGBA, CL_FLOAT};
        cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, 3, 2};
        cl_mem image = clCreateImage(context, CL_MEM_READ_ONLY, &format, &description, NULL, NULL);
        cl_sampler sampler = clCreateSampler(context, 0, CL_ADDRESS_NONE, CL_FILTER_NEAREST, NULL);
        cl_mem freed = clCreateBuffer(context, 0, 8, NULL, NULL);
        clRetainMemObject(freed), clReleaseMemObject(freed), clReleaseMemObject(freed);
        clRetainMemObject(part), clReleaseMemObject(part);
        CHECK(!clSetKernelArg(first, 0, sizeof whole, &whole));
        CHECK(!clSetKernelArg(first, 1, sizeof part, &part));
        kernel = clCloneKernel(first, NULL);
        clReleaseKernel(first);
        CHECK(!clSetKernelArg(kernel, 2, sizeof image, &image));
        CHECK(!clSetKernelArg(kernel, 3, sizeof sampler, &sampler));
        CHECK(!clSetKernelArg(kernel, 4, 12, NULL));
        CHECK(!clSetKernelArg(kernel, 5, sizeof freed, &freed));
        CHECK(!clSetKernelArg(kernel, 6, sizeof none, &none));
        CHECK(!clSetKernelArgSVMPointer(kernel, 7, clSVMAlloc(context, CL_MEM_READ_WRITE, 4, 0)));
        size_t global[] = {4, 2};
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, global, NULL, 0, NULL, NULL) == -52);
    }"#;
    let requests = requests(source, allow);
    let Some(Request::Refused { call, status: -52, .. }) = requests.last() else {
        panic!("{requests:#?}")
    };
    let Call::Launch { kernel, device: 7, arguments, global, local: None } = call else {
        panic!("{call:#?}")
    };
    assert_eq!((kernel.program, kernel.name.as_str(), &global[..]), (1, "k", &[4, 2][..]));
    let expected = [
        Argument::Buffer { bytes: 0 },
        Argument::Buffer { bytes: 0 },
        Argument::Image { kind: 0x10F1 },
        Argument::Sampler,
        Argument::Size { bytes: 12 },
        Argument::Value { bytes: 8, is_zero: false },
        Argument::Value { bytes: 8, is_zero: true },
        Argument::Svm,
        Argument::Unset,
    ];
    assert_eq!(arguments, &expected);
}

#[test]
fn pieces_of_source_are_joined_and_a_build_with_a_callback_is_reported() {
    let source = r##"static _Atomic int calls;
    static void count(cl_program program, void *data) { CHECK(data == &calls); calls++; }
    int main() {
        start();
        const char *pieces[] = {"#ifdef ADDED\n#error ???", "no\xff\n", "#endif"};
        size_t lengths[] = {20, 0, sizeof "#endif"};
        cl_program program = clCreateProgramWithSource(context, 3, pieces, lengths, NULL);
        clBuildProgram(program, 1, &device, "-DGIVEN", count, &calls);
        while (!calls) usleep(1000);
        char options[64];
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, 64, options, NULL);
        CHECK(calls == 1 && !strcmp(options, "-DGIVEN"));
    }"##;
    let requests = requests(source, allow);
    let [
        _,
        _,
        Request::Program { origin, options, folder, .. },
        Request::Built { status, log, .. },
    ] = &requests[..]
    else {
        panic!("{requests:#?}")
    };
    assert_eq!(*origin, Origin::Source { text: "#ifdef ADDED\n#error no\u{fffd}\n#endif".into() });
    assert_eq!((options.as_str(), *status), ("-DGIVEN", -11));
    assert!(folder.contains("clcheck é ") && log.contains("error"), "{folder} {log}");
}

#[test]
fn a_refused_build_or_link_looks_like_a_failed_one() {
    let source = r#"static int calls;
    static void count(cl_program program, void *data) { calls++; }
    static void has_failed(cl_program program) {
        cl_int state, error;
        char log[8];
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_STATUS, sizeof state, &state, NULL);
        CHECK(state == CL_BUILD_ERROR);
        CHECK(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 7, log, NULL) == -30);
        CHECK(!clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 8, log, NULL));
        CHECK(!strcmp(log, "the log"));
        CHECK(!clCreateKernel(program, "k", &error) && error == CL_INVALID_PROGRAM_EXECUTABLE);
    }
    int main() {
        start();
        cl_int error;
        cl_program program = build("kernel void k() {}", "");
        CHECK(clBuildProgram(program, 0, NULL, "-w", count, NULL) == -11 && calls == 1);
        has_failed(program);
        CHECK(!clCompileProgram(program, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
        has_failed(clLinkProgram(context, 0, NULL, NULL, 1, &program, count, NULL, &error));
        CHECK(error == CL_LINK_PROGRAM_FAILURE && calls == 2);
        CHECK(!clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
        CHECK(clCreateKernel(program, "k", NULL));
    }"#;
    let requests = requests(source, |request| {
        let refusal = match request {
            Request::Program { origin: Origin::Linked { .. }, .. } => Some(-17),
            Request::Program { options, .. } if options == "-w" => Some(-11),
            _ => None,
        };
        Some(Decision { refusal, call_site: None })
    });
    let built = requests.iter().filter(|request| matches!(request, Request::Built { .. }));
    assert_eq!(built.count(), 3, "the driver never saw the other two");
}

#[test]
fn a_sub_device_counts_as_its_root() {
    let source = r#"int main() {
        start();
        cl_device_partition_property one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
        CHECK(!clCreateSubDevices(device, one, 1, &device, NULL));
        CHECK(clCreateBuffer(context, 0, 4, NULL, NULL));
        CHECK(clCreateBuffer(clCreateContext(NULL, 1, &device, NULL, NULL, NULL), 0, 8, NULL, NULL));
    }"#;
    let requests = requests(source, allow);
    let buffers = [4, 8].map(|bytes| Call::Buffer { devices: vec![7], bytes });
    assert_eq!(calls(&requests), buffers.each_ref());
    assert_eq!(requests.len(), 4, "one greeting and one device: {requests:#?}");
}
