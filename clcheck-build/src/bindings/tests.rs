//! What the generator says. `dev/typed-tests` compiles and runs what it writes.

use std::sync::Arc;

use clcheck_judge::Program;
use clcheck_program::{Code, LintLevels, Record, Skipped, UnitSettings};
use clcheck_text::SourceText;
use clcheck_text::limits::with_stack;

use super::Generator;

const KERNEL: &str = "kernel void fill(global int *out) { *out = 1; }";

fn record(programs: &[Program]) -> Record {
    Record { programs: programs.iter().map(Program::declaration).collect(), ..Record::default() }
}

fn generate(record: &Record) -> (String, Vec<String>) {
    let (code, problems) = with_stack(|| {
        let levels = &LintLevels::new();
        Generator { record, generated: 0, levels, jobs: 1, stored_path: &str::to_owned }.generate()
    });
    let report = clcheck_report::conclude(problems.into());
    (code, clcheck_report::format::Text::all(&report).map(|text| text.message).collect())
}

#[test]
fn a_module_with_an_unexpected_name_is_announced() {
    let names = ["SUM", "sum", "my-fft", "3d", "MATCH"];
    let (code, said) = generate(&record(&names.map(|name| Program::new(name, KERNEL))));
    let modules: Vec<_> = code.lines().filter_map(|line| line.strip_prefix("pub mod ")).collect();
    assert_eq!(modules, ["sum {", "sum_2 {", "my_fft {", "_3d {", "r#match {"]);
    assert_eq!(
        said,
        [
            "the module of `sum` is `sum_2`, since `sum` is another program's",
            "the module of `3d` is `_3d`, since `3d` is not a name in Rust"
        ]
    );
}

#[test]
fn a_skipped_program_is_announced_unless_that_is_allowed() {
    let skipped = |allow| Skipped { name: "LATE".into(), place: None, reason: "why".into(), allow };
    let skipped = vec![skipped(vec![]), skipped(vec![Code::NoRustForm])];
    assert_eq!(
        generate(&Record { skipped, ..Record::default() }).1,
        ["`LATE` has no bindings: why"]
    );
}

#[test]
fn the_rest_is_generated_beside_what_is_refused() {
    let source = format!("typedef struct {{ size_t n; }} Wide;\n{KERNEL}");
    let (code, said) = generate(&record(&[Program::new("p", source)]));
    assert!(code.contains("pub struct Fill<'a>") && !code.contains("struct Wide"), "{code}");
    assert!(said.len() == 1 && said[0].contains("`Wide`"), "{said:?}");
}

#[test]
fn a_refusal_names_a_form_only_if_others_are_spared() {
    let source = format!("struct All {{ size_t n; }};\nstruct One {{ T n; }};\n{KERNEL}");
    let mut record = record(&[Program::new("p", source)]);
    let variant = |name: &str| UnitSettings {
        name: name.into(),
        options: SourceText::of_options(format!("-D T={name}").as_str()),
        ..UnitSettings::default()
    };
    Arc::make_mut(&mut record.programs[0]).variants = vec![variant("int"), variant("size_t")];
    let (_, said) = generate(&record);
    assert_eq!(said.len(), 2, "{said:?}");
    assert!(said[0].contains("`All` of `p` "), "{said:?}");
    assert!(said[1].contains("`One` of `p[size_t]` "), "{said:?}");
}

#[test]
fn comments_stay_text() {
    let source = format!("// See [a] <b> at http://c.d\n//\n//      ```\n{KERNEL}");
    let (code, _) = generate(&record(&[Program::new("p", source)]));
    let expected = r"    /// See \[a\] \<b\> at http:\/\/c.d
    ///
    /// \`\`\`
";
    assert!(code.contains(expected), "{code}");
}

#[test]
fn a_field_is_unaligned_only_where_it_must_be() {
    let source = "typedef struct __attribute__((packed, aligned(4))) {
        int fits; char byte; short odd; char gap; long too_strict;
    } P;";
    let (code, _) = generate(&record(&[Program::new("p", format!("{source}{KERNEL}"))]));
    let unaligned = code.lines().filter(|line| line.contains("Unaligned<"));
    let names: Vec<_> = unaligned.filter_map(|line| line.split_whitespace().nth(1)).collect();
    assert_eq!(names, ["odd:", "too_strict:"]);
}
