//! Sizes, layout and what each kernel uses.

use clcheck_frontend::Limit;
use clcheck_opencl::*;
use clcheck_profile::Profile;
use clcheck_report::{Impact, Level, Reason};

use crate::{NOTHING, judge, needs_of, objections, profile, program};

fn amount(source: &str, limit: Limit) -> u64 {
    needs_of(&program(source, "")).limits.get(&limit).map_or(0, |(amount, _)| *amount)
}

/// `count` items, each with its index in place of `#`.
fn repeated(item: &str, count: u64, separator: &str) -> String {
    let items: Vec<_> = (0..count).map(|index| item.replace('#', &index.to_string())).collect();
    items.join(separator)
}

/// A program that uses this much of a limit.
fn using(limit: Limit, amount: u64) -> String {
    let taking = |parameter| format!("kernel void k({}) {{}}", repeated(parameter, amount, ", "));
    let with = |attributes: String| format!("__attribute__(({attributes})) kernel void k() {{}}");
    let group = |x, y, z| format!("reqd_work_group_size({x}, {y}, {z})");
    let record = format!("typedef struct {{ char c[{amount}]; }} S;");
    let reading =
        |name, table| format!("kernel void {name}(global char *v) {{ *v = {table}[*v]; }}");
    match limit {
        Limit::LocalMemory => format!("kernel void k() {{ local char t[{amount}]; t[0] = 1; }}"),
        Limit::PrivateMemory => {
            format!("kernel void k(global int *v) {{ char t[{amount}]; t[*v] = 1; *v = t[v[1]]; }}")
        }
        Limit::ConstantData => format!("constant char t[{amount}] = {{0}}; {}", reading("k", "t")),
        Limit::ProgramConstantData => format!(
            "constant char t[{amount} - 100] = {{0}}, u[100] = {{0}}; {} {}",
            reading("k", "t"),
            reading("j", "u")
        ),
        Limit::GlobalVariable => format!("global char t[{amount}]; {}", reading("k", "t")),
        Limit::ParameterBytes => format!("{record} kernel void k(S s) {{}}"),
        Limit::PipePacket => format!("{record} kernel void k(read_only pipe S p) {{}}"),
        Limit::Parameters => taking("char a#"),
        Limit::ConstantArgs => taking("constant int *a#"),
        Limit::ReadImageArgs => taking("read_only image2d_t a#"),
        Limit::WriteImageArgs => taking("write_only image2d_t a#"),
        Limit::ReadWriteImageArgs => taking("read_write image2d_t a#"),
        Limit::Samplers => taking("sampler_t a#"),
        Limit::PipeArgs => taking("read_only pipe int a#"),
        Limit::WorkGroupSize | Limit::WorkItemsX => with(group(amount, 1, 1)),
        Limit::WorkItemsY => with(group(1, amount, 1)),
        Limit::WorkItemsZ => with(group(1, 1, amount)),
        Limit::SubGroups => with(group(8, amount, 1) + ", intel_reqd_sub_group_size(8)"),
        _ => panic!("no sample uses {}", limit.key()),
    }
}

/// The weight and the level of the objection about a limit, if there is one.
fn excess(source: &str, limit: Limit, target: &Profile) -> Option<(Impact, Level)> {
    let found = crate::shown(&judge(&program(source, "-cl-std=CL2.0"), target).problems);
    let own = found.iter().find(|own| own.problem.kind.capability() == Some(limit.key()));
    own.map(|own| (own.problem.impact(), own.level))
}

const EXCLUDED: Option<(Impact, Level)> = Some((Impact::Excludes, Level::Error));
const DOUBTED: Option<(Impact, Level)> = Some((Impact::Unknown, Level::Warning));

/// Each query, its kind, and the keys of its limits or the reason why it has none.
fn device_queries() -> impl Iterator<Item = [&'static str; 3]> {
    let rows = include_str!("../data/device-queries.tsv").lines();
    let cells = |row: &'static str| row.split('\t').collect::<Vec<_>>().try_into().expect(row);
    rows.filter(|row| !row.starts_with('#')).map(cells)
}

#[cfg(target_os = "linux")]
#[test]
fn every_device_query_is_accounted_for() {
    let header = std::fs::read_to_string("/usr/include/CL/cl.h").unwrap();
    let query = |line: &str| {
        let mut words = line.strip_prefix("#define CL_DEVICE_")?.split_whitespace();
        let (name, code) = (words.next()?, words.next()?.strip_prefix("0x")?);
        (0x1000..0x1080).contains(&u32::from_str_radix(code, 16).ok()?).then(|| name.to_owned())
    };
    let mut missing: Vec<String> = header.lines().filter_map(query).collect();
    assert!(missing.len() > 100);
    missing.retain(|name| device_queries().all(|[listed, ..]| listed != name));
    assert_eq!(missing, NOTHING);
}

#[test]
fn every_limit_of_the_device_table_is_enforced_at_its_figure() {
    let mut checked = Vec::new();
    for [query, kind, detail] in device_queries() {
        assert!(["limit", "capability", "host", "run", "hint", "description"].contains(&kind));
        assert!(!detail.is_empty(), "{query}");
        for key in detail.split(' ').filter(|_| kind == "limit") {
            let limit = Limit::from_key(key).expect(key);
            let mut target = profile("baseline-2.0");
            target.grant("__opencl_c_images");
            if limit.is_about_work_groups() || limit == Limit::SubGroups {
                // A baseline only warns of these.
                target = profile("intel-cpu-2026");
                target.limits.insert(limit, 20);
            }
            let most = target.limit(limit).expect(key);
            assert_eq!(excess(&using(limit, most), limit, &target), None, "{key}");
            assert_eq!(excess(&using(limit, most + 1), limit, &target), EXCLUDED, "{key}");
            checked.push(limit);
        }
    }
    let rest: Vec<_> = Limit::ALL.into_iter().filter(|limit| !checked.contains(limit)).collect();
    assert_eq!(rest, [Limit::SubGroupSize, Limit::PrivateMemory, Limit::ProgramConstantData]);
}

#[test]
fn limits_are_read_from_the_values_that_profiles_already_hold() {
    let mut target = profile("adreno-650");
    target.host.answers.set(CL_DEVICE_MAX_PIPE_ARGS, Some(20));
    for (limit, most) in [(Limit::GlobalVariable, 65536), (Limit::PipeArgs, 20)] {
        assert_eq!(excess(&using(limit, most), limit, &target), None);
        assert_eq!(excess(&using(limit, most + 1), limit, &target), EXCLUDED);
    }
    assert_eq!(excess(&using(Limit::PipePacket, 1024), Limit::PipePacket, &target), None);
    assert_eq!(excess(&using(Limit::PipePacket, 1025), Limit::PipePacket, &target), DOUBTED);
    assert_eq!(profile("intel-hd-630").limit(Limit::SubGroups), Some(32));
}

#[test]
fn a_global_variable_is_limited_wherever_it_is_declared() {
    let sources = [
        ("global int table[1 << 20]; kernel void k() {}", "1:12 table"),
        ("kernel void k(global int *v) { static int t[1 << 20]; *v = t[*v]++; }", "1:43 t"),
    ];
    for (source, place) in sources {
        let found = objections(&program(source, "-cl-std=CL2.0"), "adreno-650");
        assert_eq!(found, [format!("error[limit-exceeded] {place}")]);
    }
    let two = "global char a[40000], b[40000]; extern global char c[1 << 20]; kernel void k() {}";
    assert_eq!(objections(&program(two, "-cl-std=CL2.0"), "adreno-650"), NOTHING);
    let large = using(Limit::GlobalVariable, 1 << 22);
    for id in ["intel-hd-630", "intel-cpu-2026"] {
        assert_eq!(excess(&large, Limit::GlobalVariable, &profile(id)), DOUBTED, "{id}");
    }
}

#[test]
fn a_device_with_more_bytes_of_arguments_takes_255_of_them() {
    let weight =
        |count, id| judge(&program(&using(Limit::Parameters, count), ""), &profile(id)).impact();
    let expected = [
        ("baseline-3.0", 128, Impact::Excludes),
        ("baseline-embedded-1.2", 255, Impact::Excludes),
        ("pocl-3.1", 128, Impact::Unknown),
        ("nvidia-h200", 255, Impact::Unknown),
    ];
    for (id, most, beyond) in expected {
        assert_eq!((weight(most, id), weight(most + 1, id)), (Impact::None, beyond), "{id}");
    }
}

#[test]
fn images_that_are_only_written_count_as_writable() {
    let (limit, target) = (Limit::ReadWriteImageArgs, profile("adreno-650"));
    let kernel = |written| {
        let written = repeated("write_only image2d_t w#", written, ", ");
        format!("kernel void k(read_write image2d_t both, {written}) {{}}")
    };
    assert_eq!(excess(&kernel(63), limit, &target), None);
    assert_eq!(excess(&kernel(64), limit, &target), EXCLUDED);
    let mut uneven = target;
    uneven.limits.insert(Limit::WriteImageArgs, 100);
    assert_eq!(excess(&using(Limit::WriteImageArgs, 65), Limit::WriteImageArgs, &uneven), EXCLUDED);
}

#[test]
fn sampler_variables_count_where_a_driver_counts_them() {
    let kernel = |count| {
        let samplers = repeated("constant sampler_t s# = CLK_ADDRESS_CLAMP;", count, " ");
        let reads = repeated("v[#] = read_imagef(image, s#, (int2)(#));", count, " ");
        format!(
            "{samplers} kernel void k(global float4 *v, read_only image2d_t image) {{ {reads} }}"
        )
    };
    let on = |id, count| excess(&kernel(count), Limit::Samplers, &profile(id));
    assert_eq!([on("nvidia-h200", 32), on("nvidia-h200", 33)], [None, DOUBTED]);
    assert_eq!(on("intel-hd-630", 17), Some((Impact::Risk, Level::Warning)));
}

#[test]
fn private_memory_beyond_what_a_driver_is_known_to_have_is_unknown() {
    let limit = Limit::PrivateMemory;
    let expected = [
        ("nvidia-h200", 511 << 10),
        ("intel-uhd-alder-lake-n", 128 << 10),
        ("amd-gfx90c-windows", 131_056),
        ("amd-rx-6700-xt-rocm", 262_112),
        ("mali-g610", 131_056),
        ("baseline-2.0", 131_056),
    ];
    for (id, most) in expected {
        assert_eq!(excess(&using(limit, most), limit, &profile(id)), None, "{id}");
        assert_eq!(excess(&using(limit, most + 1), limit, &profile(id)), DOUBTED, "{id}");
    }
}

#[test]
fn private_memory_is_that_of_the_costliest_chain_of_calls() {
    let source = "int a(int i) { char t[200000]; return t[i] = 1; }
        int b(int i) { char t[100000], unused[900000]; return t[i] = sizeof unused; }
        int never(int i) { char t[900000]; return t[i] = 1; }
        kernel void k(global int *v) { char t[50]; t[*v] = a(*v) + b(*v); *v = t[1]; }";
    assert_eq!(amount(source, Limit::PrivateMemory), 200_050);
    assert_eq!(amount("kernel void k() { int t[9]; t[0] = 1; }", Limit::PrivateMemory), 0);
}

#[test]
fn nvidia_is_held_to_the_limits_that_its_driver_was_seen_to_have() {
    let on = |id, limit, amount| excess(&using(limit, amount), limit, &profile(id));
    let expected = [
        (Limit::LocalMemory, 48 << 10, None),
        (Limit::LocalMemory, 128 << 10, DOUBTED),
        (Limit::LocalMemory, 256 << 10, EXCLUDED),
        (Limit::WriteImageArgs, 65, DOUBTED),
        (Limit::ParameterBytes, 32764, None),
        (Limit::ParameterBytes, 32765, EXCLUDED),
        (Limit::ProgramConstantData, 65536, None),
        (Limit::ProgramConstantData, 65537, DOUBTED),
    ];
    for (limit, amount, outcome) in expected {
        assert_eq!(on("nvidia-h200", limit, amount), outcome, "{amount} {}", limit.noun());
    }
    assert_eq!(on("mali-g610", Limit::ProgramConstantData, 65537), None);
    let two = include_str!("../data/faults/two-constant-tables.cl");
    assert_eq!(excess(two, Limit::ConstantData, &profile("nvidia-h200")), DOUBTED);
}

#[test]
fn a_finding_names_the_kernel_and_not_its_file() {
    let local = program(&using(Limit::LocalMemory, 40000), "");
    let objection = judge(&local, &profile("apple-m1")).problems.remove(0);
    assert_eq!(objection.kind.reason(), Reason::Limit(Limit::LocalMemory));
    assert_eq!(
        clcheck_report::format::sentence(&objection, "apple-m1"),
        "kernel `k` needs 40000 bytes of local memory, but apple-m1 has 32768"
    );
}

#[test]
fn constant_expressions_and_layout() {
    let declarations = "typedef struct { char c; float3 v; short s; } Padded;
        typedef struct __attribute__((packed)) { char c; int i; } Packed;
        typedef struct { char c; } __attribute__((aligned(64))) Aligned;
        typedef union { char c[5]; int i; } Union;
        enum { A = 3, B, C = B * 2 };
        constant int N = 7;
        constant short TABLE[][2] = { 1, 2, { 3 }, [4] = { 5 }, 6 };
        constant char TEXT[] = \"a\\n\" \"b\";";
    let values = [
        ("sizeof(Padded)", 48),
        ("sizeof(Packed)", 5),
        ("sizeof(Aligned)", 64),
        ("sizeof(Union[2])", 16),
        ("sizeof(struct { enum { D }; char c; })", 1),
        ("sizeof(struct { struct { char a; int b; } __attribute__((packed)); char c; })", 6),
        ("C", 8),
        ("N * 2", 14),
        ("sizeof TABLE", 24),
        ("sizeof TEXT", 4),
        ("(uchar)300", 44),
        ("1 << 33", 2),
        ("(int)(2.5f * 2)", 5),
        ("-1 < 0u ? 1 : 2", 2),
        ("vec_step(float3)", 4),
        ("sizeof((char)1 + (char)1)", 4),
        ("__builtin_offsetof(Padded, s)", 32),
        ("0xffffffff / 0x10000000", 15),
    ];
    for (expression, value) in values {
        let source =
            format!("{declarations}\nkernel void k() {{ local char t[{expression}]; t[0] = 1; }}");
        assert_eq!(amount(&source, Limit::LocalMemory), value, "{expression}");
    }
}

#[test]
fn pragma_pack_caps_the_alignment_of_members() {
    let source = |pragmas: &[&str]| {
        let pragmas: String =
            pragmas.iter().map(|pragma| format!("#pragma pack({pragma})\n")).collect();
        format!(
            "{pragmas}struct S {{ char c; float4 v __attribute__((aligned(32))); }};
            _Pragma(\"pack()\") kernel void k() {{ local struct S s; s.c = 1; }}"
        )
    };
    let sizes: [(&[&str], u64); 6] = [
        (&[], 64),
        (&["1"], 17),
        (&["2", ""], 64),
        (&["push, 4"], 20),
        (&["2", "push", "push, 8", "pop"], 18),
        (&["push, 1", "pop"], 64),
    ];
    for (pragmas, size) in sizes {
        assert_eq!(amount(&source(pragmas), Limit::LocalMemory), size, "{pragmas:?}");
    }
    assert!(!needs_of(&program(&source(&["push, name, 1"]), "")).is_complete);
}

#[test]
fn a_work_group_is_limited_as_a_whole() {
    let weight = |size| {
        let source =
            format!("__attribute__((reqd_work_group_size({size}, 2, 1))) kernel void k() {{}}");
        judge(&program(&source, ""), &profile("nvidia-h200")).impact()
    };
    assert_eq!([weight(512), weight(513)], [Impact::None, Impact::Excludes]);
}

#[test]
fn nvidia_may_take_more_constant_arguments_than_it_reports() {
    for (id, most, beyond) in
        [("pocl-3.1", 8, Impact::Excludes), ("nvidia-h200", 9, Impact::Unknown)]
    {
        let kernel = |count| program(&using(Limit::ConstantArgs, count), "");
        assert_eq!(objections(&kernel(most), id), NOTHING);
        assert_eq!(judge(&kernel(most + 1), &profile(id)).impact(), beyond, "{id}");
    }
}

#[test]
fn a_kernel_counts_what_it_calls_and_nothing_else() {
    let source = "constant int X[10] = {0}, Y[20] = {0};
        int reads_x(int i) { return X[i] + sizeof Y; }
        kernel void inner() { local int a[100]; reads_x(a[0]); }
        kernel void outer() { local int b[50], unused[1000]; b[0] = 1; inner(); inner(); reads_x(X[0]); }
        kernel void apart() { local int c[120]; c[0] = 1; }";
    assert_eq!(
        (amount(source, Limit::LocalMemory), amount(source, Limit::ConstantData)),
        (600, 40)
    );
}

#[test]
fn some_limits_only_warn() {
    let group = program("__attribute__((reqd_work_group_size(64, 1, 1))) kernel void k() {}", "");
    assert_eq!(
        objections(&group, "baseline-1.2"),
        ["warning[limit-exceeded] 1:16 reqd_work_group_size"]
    );
    let large = program("typedef struct { char c[2000]; } S; kernel void k(S s) {}", "");
    assert_eq!(objections(&large, "pocl-3.1"), ["warning[limit-exceeded] 1:53 s"]);
}

#[test]
fn sizes_follow_the_width_of_addresses() {
    let program = program("kernel void k() { local size_t t[8192]; t[0] = 1; }", "");
    assert_eq!(objections(&program, "apple-radeon-pro-560x"), NOTHING);
    assert_eq!(objections(&program, "apple-m4-pro"), ["error[limit-exceeded] 1:32 t"]);
}

#[test]
fn a_size_that_cannot_be_evaluated_is_unknown() {
    let program = program("kernel void k() { local int t[sizeof(event_t)]; t[0] = 1; }", "");
    assert_eq!(objections(&program, "pocl-3.1"), ["warning[not-analysed] 1:29 t"]);
}

#[test]
fn a_sub_group_size_must_be_on_offer() {
    let with = |size| {
        program(
            &format!("__attribute__((intel_reqd_sub_group_size({size}))) kernel void k() {{}}"),
            "",
        )
    };
    assert_eq!(objections(&with(16), "intel-hd-630"), NOTHING);
    assert_eq!(
        objections(&with(4), "intel-hd-630"),
        ["error[limit-exceeded] 1:16 intel_reqd_sub_group_size"]
    );
}
