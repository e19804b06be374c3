//! Each rule, with the call that breaks it and the nearest one that does not.

use clcheck_frontend::Limit;
use clcheck_judge::Checker;
use clcheck_profile::stored;
use clcheck_program::LintLevels;
use clcheck_report::format::words_of;

use super::*;
use crate::protocol::Argument;
use clcheck_opencl::*;

const BUFFER: Argument = Argument::Buffer { bytes: 64 };
const IMAGE_2D: u32 = 0x10F1;
const IMAGE_3D: u32 = 0x10F2;
const RGBA_8: (u32, u32) = (0x10B5, 0x10D2);
const RGB_8: (u32, u32) = (0x10B4, 0x10D2);
const RGBA_565: (u32, u32) = (0x10B5, 0x10D4);
const R_FLOAT: (u32, u32) = (0x10B0, 0x10DE);

struct Case {
    profile: Profile,
    source: String,
    options: &'static str,
}

/// A kernel `k` on a device of OpenCL 1.2 with work-groups of 256 and 32 KiB of local memory.
fn kernel(source: &str) -> Case {
    let mut profile = stored::built_in("apple-m4-pro").remove(0);
    profile.host = Default::default();
    Case { profile, source: source.into(), options: "" }
}

fn taking(parameters: &str) -> Case {
    kernel(&format!("kernel void k({parameters}) {{}}"))
}

fn name(name: &str) -> KernelName {
    KernelName { program: 0, name: name.into() }
}

fn value(bytes: u64) -> Argument {
    Argument::Value { bytes, is_zero: false }
}

fn set(index: u32, argument: Argument) -> Call {
    Call::SetArgument { kernel: name("k"), index, argument }
}

fn launch(arguments: &[Argument], global: &[u64], local: &[u64]) -> Call {
    let local = if local.is_empty() { None } else { Some(local.to_vec()) };
    let (arguments, global) = (arguments.to_vec(), global.to_vec());
    Call::Launch { kernel: name("k"), device: 0, arguments, global, local }
}

fn image(kind: u32, (order, channel_type): (u32, u32), sizes: [u64; 4]) -> Call {
    Call::Image { devices: vec![0], flags: 1, kind, order, channel_type, sizes: sizes.into() }
}

fn labelled(problem: &Problem) -> Vec<&str> {
    problem.site.labels.iter().map(|label| label.place.text()).collect()
}

impl Case {
    fn version(mut self, version: Version) -> Self {
        (self.profile.version, self.profile.c_version) = (Some(version), Some(version));
        self
    }

    fn reporting(mut self, value: Query, number: u64) -> Self {
        self.profile.host.answers.set(value, Some(number));
        self
    }

    fn with<T>(&self, ask: impl FnOnce(Option<&Program>, &Profile) -> T) -> T {
        let program = clcheck_judge::Program::new("k", &self.source).options(self.options);
        let unit = program.declaration().units().remove(0);
        let mut checker = Checker::new(&unit, &LintLevels::new()).with_signatures();
        let (judgement, language) =
            (checker.judge(&self.profile), checker.language_on(&self.profile));
        let program =
            Program { judgements: vec![&judgement], language, options: vec![self.options] };
        ask(Some(&program), &self.profile)
    }

    fn refusal(&self, call: Call) -> Option<Refusal> {
        self.with(|program, device| judge(&call, program, device))
    }

    fn status(&self, call: Call) -> i32 {
        self.refusal(call).map_or(0, |refusal| refusal.status)
    }
}

#[test]
fn each_kind_of_parameter_takes_its_own_arguments() {
    let null = Argument::Value { bytes: 8, is_zero: true };
    let (size, picture) = (Argument::Size { bytes: 64 }, Argument::Image { kind: IMAGE_2D });
    let rows = [
        ("int a", value(4), 0),
        ("int a", value(8), CL_INVALID_ARG_SIZE),
        ("int a", BUFFER, CL_INVALID_ARG_SIZE),
        ("int a", Argument::Size { bytes: 4 }, CL_INVALID_ARG_VALUE),
        ("int a", Argument::Svm, CL_INVALID_ARG_VALUE),
        ("float3 a", value(16), 0),
        ("float3 a", value(12), CL_INVALID_ARG_SIZE),
        ("struct S { float4 v; char c; } a", value(32), 0),
        ("struct S { float4 v; char c; } a", value(17), CL_INVALID_ARG_SIZE),
        ("global int *a", BUFFER, 0),
        ("global int a[]", BUFFER, 0),
        ("global int *a", null, 0),
        ("global int *a", Argument::Size { bytes: 8 }, 0),
        ("global int *a", Argument::Svm, 0),
        ("global int *a", Argument::Unknown, 0),
        ("global int *a", value(8), CL_INVALID_MEM_OBJECT),
        ("global int *a", value(4), CL_INVALID_ARG_SIZE),
        ("global int *a", size, CL_INVALID_ARG_SIZE),
        ("constant int *a", picture, CL_INVALID_MEM_OBJECT),
        ("local int *a", size, 0),
        ("local int *a", Argument::Size { bytes: 0 }, CL_INVALID_ARG_SIZE),
        ("local int *a", BUFFER, CL_INVALID_ARG_VALUE),
        ("image2d_t a", picture, 0),
        ("image3d_t a", picture, CL_INVALID_MEM_OBJECT),
        ("image2d_t a", BUFFER, CL_INVALID_MEM_OBJECT),
        ("image2d_t a", null, CL_INVALID_MEM_OBJECT),
        ("sampler_t a", Argument::Sampler, 0),
        ("image2d_t a", Argument::Size { bytes: 8 }, CL_INVALID_MEM_OBJECT),
        ("sampler_t a", Argument::Size { bytes: 8 }, CL_INVALID_SAMPLER),
        ("sampler_t a", BUFFER, CL_INVALID_SAMPLER),
        ("", value(4), CL_INVALID_ARG_INDEX),
        ("void", value(4), CL_INVALID_ARG_INDEX),
    ];
    for (parameter, argument, status) in rows {
        assert_eq!(taking(parameter).status(set(0, argument)), status, "{parameter} {argument:?}");
    }
}

#[test]
fn a_mismatch_marks_the_parameter_with_its_type_as_written() {
    let case =
        kernel("typedef float real; kernel void k(int n, __global const real *restrict v) {}");
    let problem = case.refusal(set(1, value(8))).unwrap().problem;
    let message = "argument 1 of kernel `k` is a value of 8 bytes, but `v` takes a buffer";
    assert_eq!(
        (words_of(&problem, "it").message.as_str(), labelled(&problem)),
        (message, vec!["v"])
    );
    assert_eq!(problem.site.labels[0].message, "parameter 1 is `__global const real *restrict`");
    assert_eq!(problem.site.place, None);
}

#[test]
fn a_buffer_for_a_ulong_is_only_doubted() {
    let case = taking("ulong a");
    assert_eq!(case.status(set(0, BUFFER)), 0);
    let doubted =
        |argument| case.with(|program, device| doubt(&set(0, argument), program, device, false));
    assert_eq!(doubted(BUFFER).unwrap().impact(), Impact::Risk);
    assert!(doubted(value(8)).is_none());
}

#[test]
fn a_signature_that_is_not_certain_is_not_enforced() {
    let source = "#ifdef cl_khr_fp64\n#define T long\n#else\n#define T int\n#endif\n\
                  kernel void k(T a) {}";
    let mut case = kernel(source);
    assert_eq!(case.status(set(0, value(8))), CL_INVALID_ARG_SIZE);
    case.profile.extensions = None;
    case.profile.queries.clear();
    assert_eq!((case.status(set(0, value(8))), case.status(set(0, value(4)))), (0, 0));
    assert_eq!(kernel("kernel void k(int a, mystery b) {}").status(set(0, value(8))), 0);
}

#[test]
fn a_launch_needs_every_argument() {
    let case = taking("int a, int b");
    let refusal = case.refusal(launch(&[value(4), Argument::Unset], &[1], &[])).unwrap();
    assert_eq!((refusal.status, labelled(&refusal.problem)), (CL_INVALID_KERNEL_ARGS, vec!["b"]));
}

#[test]
fn work_groups_stay_within_the_limits() {
    let mut case = taking("").reporting(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, 3);
    assert_eq!(case.status(launch(&[], &[256, 256], &[16, 16])), 0);
    assert_eq!(case.status(launch(&[], &[256, 256], &[16, 32])), CL_INVALID_WORK_GROUP_SIZE);
    assert_eq!(case.status(launch(&[], &[256], &[0])), CL_INVALID_WORK_GROUP_SIZE);
    assert_eq!(case.status(launch(&[], &[1; 3], &[u64::MAX; 3])), CL_INVALID_WORK_GROUP_SIZE);
    assert_eq!(case.status(launch(&[], &[1; 4], &[])), CL_INVALID_WORK_DIMENSION);
    case.profile.limits.insert(Limit::WorkItemsZ, 64);
    assert_eq!(case.status(launch(&[], &[1, 1, 128], &[1, 1, 64])), 0);
    assert_eq!(case.status(launch(&[], &[1, 1, 128], &[1, 1, 128])), CL_INVALID_WORK_ITEM_SIZE);
    case.profile.limits.clear();
    assert_eq!(case.status(launch(&[], &[4096], &[4096])), 0);
}

#[test]
fn a_global_size_suits_the_version_and_the_addresses() {
    assert_eq!(taking("").status(launch(&[], &[0], &[])), CL_INVALID_GLOBAL_WORK_SIZE);
    assert_eq!(taking("").version(Version::V2_1).status(launch(&[], &[0], &[0])), 0);
    let mut case = taking("");
    case.profile.address_bits = Some(32);
    assert_eq!(case.status(launch(&[], &[u32::MAX.into()], &[])), 0);
    assert_eq!(case.status(launch(&[], &[1 << 32], &[])), CL_INVALID_GLOBAL_WORK_SIZE);
}

#[test]
fn a_smaller_last_group_needs_the_device_the_language_and_the_options() {
    let uneven = |case: Case, options| Case { options, ..case }.status(launch(&[], &[100], &[64]));
    let two = || taking("").version(Version::V2_0);
    let three = || taking("").version(Version::V3_0);
    let answering = |answer| three().reporting(CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, answer);
    assert_eq!(uneven(taking(""), ""), CL_INVALID_WORK_GROUP_SIZE);
    assert_eq!(uneven(two(), ""), CL_INVALID_WORK_GROUP_SIZE);
    assert_eq!(uneven(two(), "-cl-std=CL2.0"), 0);
    let uniform = "-cl-std=CL2.0 -cl-uniform-work-group-size";
    assert_eq!(uneven(two(), uniform), CL_INVALID_WORK_GROUP_SIZE);
    assert_eq!(uneven(three(), "-cl-std=CL3.0"), 0);
    assert_eq!(uneven(answering(1), "-cl-std=CL3.0"), 0);
    assert_eq!(uneven(answering(0), "-cl-std=CL3.0"), CL_INVALID_WORK_GROUP_SIZE);
    let unseen = Program { judgements: Vec::new(), language: Version::V1_2, options: Vec::new() };
    assert!(judge(&launch(&[], &[100], &[64]), Some(&unseen), &two().profile).is_none());
}

#[test]
fn a_required_size_is_required() {
    let case = kernel("__attribute__((reqd_work_group_size(8, 1, 1))) kernel void k() {}");
    assert_eq!(case.status(launch(&[], &[64], &[8])), 0);
    assert_eq!(case.status(launch(&[], &[64, 2], &[8, 1])), 0);
    let problem = case.refusal(launch(&[], &[64, 2], &[8, 2])).unwrap().problem;
    assert_eq!(labelled(&problem), ["reqd_work_group_size"]);
    assert_eq!(case.status(launch(&[], &[64], &[])), CL_INVALID_WORK_GROUP_SIZE);
    assert_eq!(case.version(Version::V3_0).status(launch(&[], &[64], &[])), 0);
}

#[test]
fn a_required_size_is_held_to_the_limits_when_none_is_given() {
    let case = kernel("__attribute__((reqd_work_group_size(512, 1, 1))) kernel void k() {}");
    assert_eq!(
        case.version(Version::V3_0).status(launch(&[], &[1024], &[])),
        CL_INVALID_WORK_GROUP_SIZE
    );
}

#[test]
fn a_parameter_is_read_or_written_through_helpers_and_casts() {
    let helpers =
        "void put(global int *p) { *p = 1; } global int *next(global int *p) { return p + 1; }
                   typedef struct { int n[2]; float4 v; } S;";
    let rows = [
        ("", "--"),
        ("int n = sizeof *a + (a != 0);", "--"),
        ("int n = a[0];", "r-"),
        ("a[0] = 1;", "-w"),
        ("a[0] += 1;", "rw"),
        ("(*a)++;", "rw"),
        ("put(&a[1]);", "-w"),
        ("*next(a) = 1;", "-w"),
        ("global int *p; p = a++; int n = *p;", "r-"),
        ("((global S *)a)->n[1] = 1;", "-w"),
        ("((global S *)a)[1].v.x = 1;", "-w"),
        ("int n = ((global S *)a)->n[1];", "r-"),
        ("vstore4(vload4(0, b), 0, a);", "-w"),
        ("vstore4(vload4(0, a), 0, b);", "r-"),
        ("atomic_inc(a);", "rw"),
        ("(get_global_id(0) ? a : b)[0] = 1;", "-w"),
        ("global int *both[] = {a, b}; both[0][0] = 1;", "rw"),
        ("local int t[4]; async_work_group_copy(t, a, 4, 0);", "r-"),
    ];
    for (body, expected) in rows {
        let case =
            kernel(&format!("{helpers} kernel void k(global int *a, global int *b) {{ {body} }}"));
        let own = case.with(|program, _| parameters(program.unwrap(), &name("k")).remove(0));
        let found =
            format!("{}{}", if own.reads { 'r' } else { '-' }, if own.writes { 'w' } else { '-' });
        assert_eq!(found, expected, "{body}");
    }
}

#[test]
fn amd_runs_a_larger_group_only_if_it_is_required() {
    let on_amd = |source| {
        let mut case = kernel(source);
        case.profile.platform = Some("AMD Accelerated Parallel Processing".into());
        case.profile.limits.insert(Limit::WorkItemsX, 1024);
        case.status(launch(&[], &[1024], &[1024]))
    };
    assert_eq!(on_amd("__attribute__((reqd_work_group_size(1024, 1, 1))) kernel void k() {}"), 0);
    assert_eq!(on_amd("kernel void k() {}"), CL_INVALID_WORK_GROUP_SIZE);
}

#[test]
fn local_memory_counts_variables_and_arguments() {
    let case =
        kernel("kernel void k(local int *a, global int *b) { local int own[4096]; *a = *own; }");
    let asking =
        |bytes| launch(&[Argument::Size { bytes }, Argument::Size { bytes: 8 }], &[1], &[]);
    assert_eq!(case.status(asking(16384)), 0);
    let refusal = case.refusal(asking(16385)).unwrap();
    assert_eq!(
        (refusal.status, labelled(&refusal.problem)),
        (CL_OUT_OF_RESOURCES, vec!["a", "own"])
    );
    assert_eq!(case.status(asking(u64::MAX)), CL_OUT_OF_RESOURCES);
}

#[test]
fn constant_buffers_are_limited_in_size_and_number() {
    let mut case = taking("constant int *a, global int *b, constant int *c");
    case.profile.limits.extend([(Limit::ConstantData, 100), (Limit::ConstantArgs, 2)]);
    let giving = |bytes| {
        launch(&[BUFFER, Argument::Buffer { bytes: 999 }, Argument::Buffer { bytes }], &[1], &[])
    };
    assert_eq!(case.status(giving(100)), 0);
    assert_eq!(labelled(&case.refusal(giving(101)).unwrap().problem), ["c"]);
    case.profile.limits.insert(Limit::ConstantArgs, 1);
    assert_eq!(
        case.refusal(giving(100)).unwrap().problem.kind.capability().unwrap(),
        "constant_args"
    );
}

#[test]
fn images_that_are_only_written_count_as_writable() {
    let case = taking("write_only image2d_t a, read_write image2d_t b").version(Version::V2_0);
    let mut case = Case { options: "-cl-std=CL2.0", ..case };
    for (most, status) in [(2, 0), (1, CL_OUT_OF_RESOURCES)] {
        case.profile.limits.insert(Limit::ReadWriteImageArgs, most);
        assert_eq!(case.status(launch(&[BUFFER; 2], &[1], &[])), status);
    }
}

#[test]
fn allocations_stay_within_what_is_reported() {
    let buffer = |bytes| Call::Buffer { devices: vec![0], bytes };
    assert_eq!(taking("").status(buffer(u64::MAX)), 0);
    let case = taking("").reporting(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 100);
    let statuses = [0, 100, 101].map(|bytes| case.status(buffer(bytes)));
    assert_eq!(statuses, [CL_INVALID_BUFFER_SIZE, 0, CL_INVALID_BUFFER_SIZE]);

    let svm = |flags, bytes| Call::Svm { devices: vec![0], flags, bytes };
    assert_eq!(case.status(svm(1, 8)), CL_INVALID_OPERATION);
    let case = case.version(Version::V3_0);
    assert_eq!(case.status(svm(1 << 10, 8)), 0);
    let case = case.reporting(CL_DEVICE_SVM_CAPABILITIES, 1);
    let statuses = [svm(1, 8), svm(1 << 10, 8), svm(1, 101)].map(|call| case.status(call));
    assert_eq!(statuses, [0, CL_INVALID_OPERATION, CL_INVALID_BUFFER_SIZE]);
}

#[test]
fn nvidia_is_held_to_what_its_driver_was_seen_to_do() {
    let on_nvidia = |source: &str| Case {
        profile: stored::built_in("nvidia-h200").remove(0),
        ..kernel(source)
    };
    let is_overlooked = |case: &Case, call| case.refusal(call).unwrap().is_overlooked;

    let case = on_nvidia("kernel void k(constant int *a, local int *b) {}");
    let largest = case.profile.host.limit(CL_DEVICE_MAX_MEM_ALLOC_SIZE).unwrap();
    let buffer = |bytes| Call::Buffer { devices: vec![0], bytes };
    assert!(is_overlooked(&case, buffer(largest * 3)));
    assert!(!is_overlooked(&case, buffer(largest * 5)));
    assert!(!is_overlooked(&case, Call::Svm { devices: vec![0], flags: 1, bytes: largest + 1 }));

    let table = Argument::Buffer { bytes: 1 << 22 };
    let with_local = |bytes| launch(&[table, Argument::Size { bytes }], &[1], &[]);
    assert!(is_overlooked(&case, with_local(4)));
    assert!(!is_overlooked(&case, with_local(1 << 17)));

    let own = |bytes| on_nvidia(&format!("kernel void k() {{ local char t[{bytes}]; t[0] = 1; }}"));
    assert!(is_overlooked(&own(128 << 10), launch(&[], &[1], &[])));
    assert!(!is_overlooked(&own(256 << 10), launch(&[], &[1], &[])));

    let ten: Vec<_> = (0..10).map(|index| format!("constant int *a{index}")).collect();
    let case = on_nvidia(&format!("kernel void k({}) {{}}", ten.join(", ")));
    assert!(is_overlooked(&case, launch(&[BUFFER; 10], &[1], &[])));
    let weight = case.with(|program, _| program.unwrap().judgements[0].problems[0].impact());
    assert_eq!(weight, Impact::Unknown);

    let case = on_nvidia("__attribute__((reqd_work_group_size(8, 1, 1))) kernel void k() {}");
    assert_eq!(case.status(launch(&[], &[64], &[])), CL_INVALID_WORK_GROUP_SIZE);
}

#[test]
fn an_image_is_held_to_the_limits_of_its_kind() {
    let case = taking("")
        .reporting(CL_DEVICE_IMAGE2D_MAX_HEIGHT, 64)
        .reporting(CL_DEVICE_IMAGE3D_MAX_DEPTH, 8);
    assert_eq!(case.status(image(IMAGE_2D, RGBA_8, [999, 64, 999, 0])), 0);
    assert_eq!(case.status(image(IMAGE_2D, RGBA_8, [1, 65, 0, 0])), CL_INVALID_IMAGE_SIZE);
    assert_eq!(case.status(image(IMAGE_2D, RGBA_8, [1, 0, 0, 0])), CL_INVALID_IMAGE_DESCRIPTOR);
    assert_eq!(case.status(image(IMAGE_3D, RGBA_8, [1, 65, 8, 0])), 0);
    assert_eq!(case.status(image(IMAGE_3D, RGBA_8, [1, 1, 9, 0])), CL_INVALID_IMAGE_SIZE);
}

#[test]
fn a_format_is_allowed_or_listed() {
    let statuses = |case: &Case| {
        [RGBA_8, R_FLOAT, RGB_8, RGBA_565]
            .map(|format| case.status(image(IMAGE_2D, format, [1; 4])))
    };
    let forbidden = CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
    assert_eq!(statuses(&taking("")), [0, 0, forbidden, forbidden]);
    let mut case = taking("").version(Version::V3_0);
    assert_eq!(statuses(&case), [0, 0, 0, forbidden]);
    case.profile.host.image_formats = Some([RGBA_8, RGB_8].into());
    assert_eq!(statuses(&case), [0, CL_IMAGE_FORMAT_NOT_SUPPORTED, 0, forbidden]);
    assert_eq!(formats::name((0x10C3, 0x10E0)), "CL_ABGR with CL_UNORM_INT_101010_2");
}

#[test]
fn an_unknown_kernel_gets_its_guard_or_the_nearest_name() {
    let case =
        kernel("kernel void scale() {}\n#ifdef cl_khr_fp64\nkernel void scale64() {}\n#endif");
    let asking = |wanted: &str, status| {
        let call = Call::CreateKernel { kernel: name(wanted) };
        case.with(|program, _| explain(&call, program, status))
    };
    assert_eq!(
        words_of(&asking("sacle", CL_INVALID_KERNEL_NAME).unwrap(), "it").help.unwrap(),
        "did you mean `scale`?"
    );
    assert!(
        labelled(&asking("scale64", CL_INVALID_KERNEL_NAME).unwrap())[0].contains("cl_khr_fp64")
    );
    assert_eq!(
        words_of(&asking("other", CL_INVALID_KERNEL_NAME).unwrap(), "it").notes[0],
        "it has `scale`"
    );
    assert!(asking("scale", CL_OUT_OF_HOST_MEMORY).is_none());
}

#[test]
fn a_drivers_own_refusal_is_named() {
    let explained = |call: Call, status| {
        let problem = taking("int a").with(|program, _| explain(&call, program, status));
        problem.map(|problem| (problem.code(), words_of(&problem, "it").notes.pop().unwrap()))
    };
    let note = "the driver returned CL_OUT_OF_RESOURCES (-5)".to_owned();
    let call = launch(&[value(4)], &[1], &[]);
    assert_eq!(explained(call.clone(), CL_OUT_OF_RESOURCES), Some((Code::LimitExceeded, note)));
    assert_eq!(explained(call, -36), None);
    assert_eq!(explained(set(0, value(4)), CL_INVALID_ARG_SIZE).unwrap().0, Code::ArgumentMismatch);
}
