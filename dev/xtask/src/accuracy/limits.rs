//! Compares the sizes behind `limit-exceeded` with those that clang computes, to the byte.

use clcheck_frontend::Limit;
use fastrand::Rng;

use super::answer::{Answer, LogError};
use super::clang::Clang;
use super::flags::Flags;
use super::goals::Goals;
use super::in_parallel;
use super::inputs::Input;
use super::ledger::{Case, Ledger};
use super::outcome::{Outcome, Table};
use super::verdict::Verdict;
use crate::Result;

const TYPES: usize = 300;
const ELEMENTS: [&str; 7] = ["char", "ushort", "int", "ulong", "float", "double", "half"];
const WIDTHS: [&str; 8] = ["", "", "", "2", "3", "4", "8", "16"];
const PRELUDE: &str = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";

pub fn run(flags: &Flags) -> Result {
    let clang = Clang::with_everything()?;
    let mut names: Vec<String> =
        (0..flags.count.unwrap_or(TYPES)).map(|n| format!("T{n}")).collect();
    names.retain(|name| flags.takes(name));
    let typedefs: Vec<String> = names
        .iter()
        .map(|name| format!("typedef {} {name};", record(&mut flags.random(name), 2)))
        .collect();
    let sizes = sizes(&clang, &names, &typedefs)?;

    let mut trials = Vec::new();
    for ((name, typedef), size) in names.iter().zip(&typedefs).zip(sizes) {
        let local = format!("kernel void k(global {name} *p) {{ local {name} a[3]; *p = a[1]; }}");
        let constant = format!(
            "constant {name} a[3] = {{0}}; kernel void k(global {name} *p) {{ *p = a[1]; }}"
        );
        for (limit, kernel) in [(Limit::LocalMemory, local), (Limit::ConstantData, constant)] {
            for (fit, room) in [("fits", 3 * size), ("over", 3 * size - 1)] {
                let source = format!("{PRELUDE}{typedef}\n{kernel}\n");
                trials.push((
                    input(format!("{name}:{}:{fit}", limit.key()), source),
                    limit,
                    size,
                    room,
                ));
            }
        }
    }
    let cases = in_parallel(&trials, |(input, limit, size, room)| {
        let mut profile = clang.profile(input).clone();
        profile.limits.insert(*limit, *room);
        let mut answer = Answer::default();
        if 3 * size > *room {
            answer.errors.push(LogError { line: None, message: format!("3 times {size} bytes") });
        }
        let mut case =
            Case::by_line(&clang.name, input.clone(), answer, Verdict::of(input, &profile));
        let mut claims = case.verdict.errors.iter();
        if case.outcome == Outcome::Caught
            && claims.any(|c| c.capability.as_deref() != Some(limit.key()))
        {
            case.outcome = Outcome::OtherCause;
        }
        Ok(case)
    })?;

    let (mut ledger, mut table) = (Ledger::new("limits")?, Table::default());
    for ((_, limit, ..), case) in trials.iter().zip(&cases) {
        table.add(limit.key(), ledger.enter(case)?);
    }
    ledger.print()?;
    table.print("Limit");
    let (sum, mut goals) = (&table.sum, Goals::default());
    goals.at_least(100.0, "caught", sum.count(&[Outcome::Caught]), sum.refused());
    goals.sound(sum);
    ledger.audit_excuses(flags, &mut goals);
    goals.finish()
}

fn input(name: String, source: String) -> Input {
    Input { name, source, options: "-cl-std=CL1.2".into() }
}

/// A random structure or union, with records inside it to this depth.
fn record(random: &mut Rng, depth: usize) -> String {
    let mut text = String::from(if random.u8(..4) == 0 { "union" } else { "struct" });
    if random.u8(..6) == 0 {
        text += " __attribute__((packed))";
    }
    text += " {";
    for member in 0..random.usize(1..5) {
        let member_type = if depth > 0 && random.u8(..4) == 0 {
            record(random, depth - 1)
        } else {
            [ELEMENTS[random.usize(..ELEMENTS.len())], WIDTHS[random.usize(..WIDTHS.len())]]
                .concat()
        };
        text += &format!(" {member_type} m{member}");
        if random.u8(..3) == 0 {
            text += &format!("[{}]", random.u8(1..6));
        }
        if random.u8(..8) == 0 {
            text += &format!(" __attribute__((aligned({})))", 1 << random.u8(..7));
        }
        text += ";";
    }
    text + " }"
}

/// Makes clang tell each size, in an error that shows the type of an array that long.
fn sizes(clang: &Clang, names: &[String], typedefs: &[String]) -> Result<Vec<u64>> {
    let mut source = PRELUDE.to_owned();
    for (name, typedef) in names.iter().zip(typedefs) {
        source += &format!("{typedef} void f{name}(void) {{ char a[sizeof({name})]; a = 0; }}\n");
    }
    let mut sizes = Vec::new();
    for error in clang.answer(&input("sizes".into(), source))?.errors {
        let length = error.message.split(['[', ']']).nth(1);
        sizes.push(length.ok_or_else(|| format!("clang gave no size: {error}"))?.parse()?);
    }
    if sizes.len() != names.len() {
        return Err(format!("clang gave {} sizes for {} types", sizes.len(), names.len()).into());
    }
    Ok(sizes)
}
