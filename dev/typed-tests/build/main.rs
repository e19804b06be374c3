//! Makes programs of random types, each with a kernel that reports on them and with the Rust code
//! that says what to expect.

mod random;

use std::fmt::Write;
use std::path::PathBuf;

use clcheck_build::{Program, Recorder};
use random::{Leaf, Sample, Types};

const PROGRAMS: u64 = 4;
const TYPES_IN_EACH: usize = 40;

fn main() {
    println!("cargo:rerun-if-env-changed=TYPED_TESTS_SEED");
    let first_seed = std::env::var("TYPED_TESTS_SEED")
        .map_or(1, |seed| seed.parse().expect("TYPED_TESTS_SEED must be a number"));
    let mut recorder = Recorder::new().bindings();
    let (mut modules, mut list) = (String::new(), String::new());
    for index in 0..PROGRAMS {
        let (name, has_double) = (format!("random_{index}"), index == 0);
        let types = Types::new(first_seed * PROGRAMS + index, TYPES_IN_EACH, has_double);
        let mut probe = Probe::default();
        types.samples.iter().for_each(|sample| probe.add(sample));
        let source = probe.source(&types, has_double);
        recorder = recorder.generated(Program::new(&name, source));
        modules += &probe.module(&name, &types);
        write!(list, "Program {{ needs_double: {has_double}, run: {name}::run }}, ").unwrap();
    }
    let out_dir = PathBuf::from(std::env::var_os("OUT_DIR").unwrap());
    let text = format!("{modules}pub const PROGRAMS: &[Program] = &[{list}];\n");
    std::fs::write(out_dir.join("probes.rs"), text).unwrap();
    recorder.record();
}

/// The kernel's statements, and the Rust expressions that go with them.
#[derive(Default)]
struct Probe {
    statements: String,
    /// For each number that the kernel reports: what it is, and what Rust expects.
    reported: String,
    /// For each number that the kernel writes into a value: what it is, and what Rust reads.
    written: String,
}

impl Probe {
    fn add(&mut self, sample: &Sample) {
        let name = &sample.name;
        self.report(&format!("sizeof({name})"), &format!("size_of::<{name}>()"));
        self.report(&format!("__alignof__({name})"), &format!("align_of::<{name}>()"));
        for field in &sample.fields {
            let offset = format!("OFFSET(from->of_{name}, {field})");
            self.report(&offset, &format!("offset_of!({name}, {field})"));
        }
        // The second element of each buffer is used, so that the stride counts too.
        for Leaf { c, rust, is_half, value } in &sample.leaves {
            let place = |buffer: &str| match is_half {
                true => format!("LOW_BYTE({buffer}[1].of_{name}{c})"),
                false => format!("{buffer}[1].of_{name}{c}"),
            };
            self.report(&place("from"), &value.to_string());
            writeln!(self.statements, "    {} = {};", place("to"), value + 1).unwrap();
            let read = format!("to.of_{name}.get(){rust} as u64");
            writeln!(self.written, "({:?}, {read}, {}),", place("to"), value + 1).unwrap();
        }
    }

    fn report(&mut self, c: &str, rust: &str) {
        writeln!(self.statements, "    *report++ = (ulong){c};").unwrap();
        writeln!(self.reported, "({c:?}, {rust} as u64),").unwrap();
    }

    fn source(&self, types: &Types, has_double: bool) -> String {
        let pragma = if has_double { "#pragma OPENCL EXTENSION cl_khr_fp64 : enable" } else { "" };
        let (types, statements) = (&types.source, &self.statements);
        format!(
            "{pragma}
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#define OFFSET(value, field) ((global char *)&(value).field - (global char *)&(value))
#define LOW_BYTE(value) (*(global uchar *)&(value))
{types}
kernel void probe(global All *from, global All *to, global ulong *report) {{
{statements}}}
"
        )
    }

    fn module(&self, name: &str, types: &Types) -> String {
        let (mut constants, mut all) = (String::new(), String::new());
        for Sample { name, value, .. } in &types.samples {
            writeln!(constants, "const {name}_VALUE: {name} = {value};").unwrap();
            write!(all, "{name}_VALUE, ").unwrap();
        }
        let Self { reported, written, .. } = self;
        format!(
            "mod {name} {{
use super::*;
use typed_tests::kernels::{name}::*;
{constants}
pub fn run(session: &Session) -> Outcome<Vec<Comparison>> {{
let expected = [{reported}];
let (from, to) = (session.buffer(&[All::default(), All::new({all})])?, session.buffer(&[All::default(); 2])?);
let report = session.buffer(&vec![0; expected.len()])?;
session.launch::<Only>(&SOURCE, Probe {{ from: &from, to: &to, report: &report }})?;
let (to, report) = (session.read(&to)?[1], session.read(&report)?);
let reported = expected.into_iter().zip(report).map(|((what, expected), found)| (what, found, expected));
Ok(reported.chain([{written}]).collect())
}}
}}
"
        )
    }
}
