//! The order between commands, and between commands and the host.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::ops::Range;

use crate::sandbox::Sandbox;

const QUEUES: usize = 3;
/// The last queue is out of order.
const OUT_OF_ORDER: usize = QUEUES - 1;

/// A command of the simple model, which keeps all that each command follows.
struct Modelled {
    queue: usize,
    is_barrier: bool,
    /// Each buffer, its range, and whether it is written.
    uses: Vec<(usize, Range<usize>, bool)>,
    follows: BTreeSet<usize>,
}

/// Appends a random program, with a command on each line. Returns the lines of those that race.
fn add_program(text: &mut String, random: &mut fastrand::Rng) -> Vec<u64> {
    let (mut commands, mut done, mut racing) =
        (Vec::<Modelled>::new(), BTreeSet::new(), Vec::new());
    text.push_str("for (int n = 0; n < 3; n++) clFinish(q[n]);\n");
    while commands.len() < 40 {
        let (index, queue, kind) = (commands.len(), random.usize(..QUEUES), random.u8(..12));
        let with_earlier = |roots: &[usize]| -> Vec<usize> {
            roots
                .iter()
                .flat_map(|&own| commands[own].follows.iter().copied().chain([own]))
                .collect()
        };
        let in_queue: Vec<_> = (0..index).filter(|own| commands[*own].queue == queue).collect();
        let waits: Vec<_> = (0..random.usize(..3).min(index))
            .map(|_| random.usize(index.saturating_sub(6)..index))
            .collect();
        let listed: String = waits.iter().map(|own| format!("e[{own}], ")).collect();
        let list = if waits.is_empty() {
            "0, NULL".into()
        } else {
            format!("{}, (cl_event[]){{{listed}}}", waits.len())
        };
        if kind == 0 || (kind == 1 && !waits.is_empty()) {
            done.extend(with_earlier(if kind == 0 { &in_queue } else { &waits }));
            let call = if kind == 0 {
                format!("clFinish(q[{queue}])")
            } else {
                format!("clWaitForEvents({list})")
            };
            writeln!(text, "for (int n = 0; n < 3; n++) clFlush(q[n]); CHECK(!{call});").unwrap();
            continue;
        }
        let (from, start, other, size) = (
            random.usize(..3),
            4 * random.usize(..8),
            4 * random.usize(..8),
            4 * random.usize(1..8),
        );
        let to = (from + 1) % 3;
        let (call, uses) = match kind {
            1 | 2 => (format!("MarkerWithWaitList(q[{queue}]"), vec![]),
            3 => (format!("BarrierWithWaitList(q[{queue}]"), vec![]),
            4..8 => (
                format!("FillBuffer(q[{queue}], b[{from}], e, 4, {start}, {size}"),
                vec![(from, start..start + size, true)],
            ),
            _ => (
                format!("CopyBuffer(q[{queue}], b[{from}], b[{to}], {start}, {other}, {size}"),
                vec![(from, start..start + size, false), (to, other..other + size, true)],
            ),
        };
        writeln!(text, "CHECK(!clEnqueue{call}, {list}, &e[{index}]));").unwrap();
        let follows_all = queue != OUT_OF_ORDER || (uses.is_empty() && waits.is_empty());
        let before = in_queue.into_iter().filter(|own| follows_all || commands[*own].is_barrier);
        let follows = BTreeSet::from_iter(with_earlier(&Vec::from_iter(before.chain(waits))));
        let conflicts = |own: &Modelled| {
            let pairs = own.uses.iter().flat_map(|a| uses.iter().map(move |b| (a, b)));
            pairs.into_iter().any(|(a, b)| {
                a.0 == b.0 && (a.2 || b.2) && a.1.start < b.1.end && b.1.start < a.1.end
            })
        };
        if (0..index)
            .any(|own| !done.contains(&own) && !follows.contains(&own) && conflicts(&commands[own]))
        {
            racing.push(text.lines().count() as u64);
        }
        commands.push(Modelled { queue, is_barrier: kind == 3, uses, follows });
    }
    racing
}

#[test]
fn random_programs_agree_with_a_simple_model() {
    let mut text = String::from(
        r#"int main() { start(), build("kernel void k() {}", ""); cl_event e[40]; cl_mem b[] = {ints(16, 0), ints(16, 0), ints(16, 0)};
        cl_command_queue q[] = {queue, clCreateCommandQueue(context, device, 0, NULL), clCreateCommandQueue(context, device, 1, NULL)};
"#,
    );
    let mut random = fastrand::Rng::with_seed(19);
    let expected: BTreeSet<u64> =
        (0..40).flat_map(|_| add_program(&mut text, &mut random)).collect();
    text.push_str("for (int n = 0; n < 3; n++) clFinish(q[n]); }");
    let ran = Sandbox::with_drivers(&["pocl"])
        .c_application("app", &text)
        .run(&["exec", "--format", "json", "--", "./app"])
        .exits(1);
    let findings = ran.list("findings");
    assert!(
        findings.iter().all(|own| own["code"] == "unsynchronised" && own["level"] == "error"),
        "{findings:?}"
    );
    assert!((100..1000).contains(&expected.len()), "{}", expected.len());
    assert_eq!(
        findings.iter().map(|own| own["line"].as_u64().unwrap()).collect::<BTreeSet<_>>(),
        expected
    );
}

#[test]
fn the_host_can_order_commands_through_a_user_event() {
    let source = r#"int main() {
        start(), build("kernel void k() {}", "");
        cl_command_queue other = clCreateCommandQueue(context, device, 0, NULL);
        cl_mem v = ints(16, 0);
        cl_event gate = clCreateUserEvent(context, NULL);
        clEnqueueFillBuffer(queue, v, "1", 1, 0, 64, 1, &gate, NULL);
        clEnqueueFillBuffer(other, v, "2", 1, 0, 64, 0, NULL, NULL);
        clFinish(other), clSetUserEventStatus(gate, CL_COMPLETE), clFinish(queue);
        gate = clCreateUserEvent(context, NULL);
        clEnqueueFillBuffer(queue, v, "1", 1, 0, 64, 1, &gate, NULL);
        clEnqueueFillBuffer(other, v, "2", 1, 0, 64, 0, NULL, NULL); // error[unsynchronised] writes 64 bytes
        clSetUserEventStatus(gate, CL_COMPLETE), clFinish(other), clFinish(queue);
    }"#;
    Sandbox::with_drivers(&["pocl"]).assert_marked(&[], source);
}

#[test]
fn kernels_mappings_and_host_memory_are_followed() {
    let source = r#"
    static cl_kernel kernel;
    #define COPY(on, from, to) (clSetKernelArg(kernel, 0, 8, &from), clSetKernelArg(kernel, 1, 8, &to), clEnqueueTask(on, kernel, 0, NULL, NULL))
    int main() {
        start();
        kernel = clCreateKernel(build("kernel void k(global int *from, global int *to) { *to = *from; }", ""), "k", NULL);
        cl_command_queue other = clCreateCommandQueue(context, device, 0, NULL);
        cl_mem a = ints(1000, 0), b = ints(1000, 0), c = ints(1000, 0);
        int own[4] = {0}, *heap = calloc(1000, 4), *guard = malloc(4000);
        COPY(queue, a, b), COPY(other, a, c);
        COPY(other, b, c); // warning[unsynchronised] may read a buffer that `clEnqueueTask` may write
        clFinish(queue), clFinish(other);
        void *mapped = clEnqueueMapBuffer(queue, a, 1, CL_MAP_READ, 0, 16, 0, NULL, NULL, NULL);
        COPY(queue, a, b);
        COPY(queue, b, a); // warning[unsynchronised] mapped for reading
        clEnqueueUnmapMemObject(queue, a, mapped, 0, NULL, NULL);
        clEnqueueWriteBuffer(queue, a, 0, 0, 16, own, 0, NULL, NULL); // error[unsynchronised] was changed or freed
        own[3] = 1, clFinish(queue);
        clEnqueueWriteBuffer(queue, a, 0, 0, 16, own, 0, NULL, NULL);
        clEnqueueReadBuffer(queue, b, 1, 0, 16, own, 0, NULL, NULL);
        cl_mem shared = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 4000, heap, NULL);
        heap[0] = 5;
        COPY(queue, shared, a); // warning[unsynchronised] without a mapping
        COPY(queue, a, shared); // warning[unsynchronised] never mapped or read
        return clFinish(queue);
    }"#;
    Sandbox::with_drivers(&["pocl"]).assert_marked(&[], source);
}
