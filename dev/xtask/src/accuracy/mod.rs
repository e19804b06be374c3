//! Compares clcheck's verdicts with those of real compilers.

mod compilers;
mod explanations;
mod inputs;

use std::collections::BTreeMap;
use std::time::Duration;

use clcheck_judge::{Checker, Support, Weight, parallel};
use clcheck_program::{Code, LintLevels};
use clcheck_runner::Live;
use fastrand::Rng;

use self::compilers::Compiler;
use self::inputs::Input;
use crate::{Result, corpus};

/// A slice has one input in this many.
const SLICE: usize = 12;

/// What came of one input on one compiler.
enum Comparison {
    BothBuild,
    Caught,
    Unknown(String),
    /// We reject it and the compiler builds it, perhaps for a known reason.
    Stricter(Option<&'static str>, String),
    /// We accept it and the compiler does not, perhaps for a known reason.
    Missed(Option<&'static str>, String),
}

pub fn run(flags: &[&str]) -> Result {
    let reuses = flags.contains(&"--reuse");
    let slice = flags
        .iter()
        .position(|flag| *flag == "--slice")
        .map(|at| flags.get(at + 1).unwrap_or(&"").parse::<u64>())
        .transpose()?;
    let packages = flags.split(|flag| *flag == "--packages").nth(1);
    let live = Live::list(None, Duration::from_secs(60));
    let wanted = ["rusticl", "pocl", "intel"];
    let devices = (0..live.listing.devices.len()).filter(|index| {
        wanted.iter().any(|name| live.listing.devices[*index].profile.id.starts_with(name))
    });
    let mut compilers: Vec<Compiler<'_>> =
        devices.map(|index| Compiler::live(&live, index, reuses)).collect();
    // Intel's runtime is too large for CI, so only the full run demands it.
    for name in &wanted[..if slice.is_some() { 2 } else { 3 }] {
        compilers
            .iter()
            .find(|compiler| compiler.name == *name)
            .ok_or(format!("no {name} device; see docs/accuracy.md"))?;
    }
    // Complementary halves, so that each capability is seen off while some others are on.
    let half = |name: &str| name.bytes().map(u32::from).sum::<u32>() % 2;
    compilers.push(Compiler::clang("clang-none", reuses, |_| false));
    compilers.push(Compiler::clang("clang-even", reuses, |name| half(name) == 0));
    compilers.push(Compiler::clang("clang-odd", reuses, |name| half(name) == 1));
    compilers.push(Compiler::clang("clang-all", reuses, |_| true));

    let inputs = valid_inputs(&compilers[compilers.len() - 1], slice, packages)?;
    let mut results = Vec::new();
    for compiler in &compilers {
        eprintln!("{} inputs on {}", inputs.len(), compiler.name);
        results.push(
            parallel::map(&inputs, usize::MAX, |input| compare(input, compiler))
                .into_iter()
                .collect::<Result<Vec<_>>>()?,
        );
    }
    report(&compilers, &inputs, &results)
}

/// The inputs that clang with everything on compiles in some language. Whatever refuses one of
/// those lacks a capability, unless there is an explanation. `packages` replace the
/// usual ones and the generated inputs.
fn valid_inputs(
    reference: &Compiler<'_>,
    slice: Option<u64>,
    packages: Option<&[&str]>,
) -> Result<Vec<Input>> {
    let is_valid = |input: &Input| -> Result<bool> {
        for options in [input.options.as_str(), "-cl-std=CL3.0"] {
            if reference.refusal(&Input { options: options.into(), ..input.clone() })?.is_none() {
                return Ok(true);
            }
        }
        Ok(false)
    };
    let first_valid = |choices: Vec<Vec<Input>>| -> Result<Vec<Input>> {
        let first = |tries: &Vec<Input>| {
            tries.iter().find_map(|input| {
                is_valid(input).map(|is_valid| is_valid.then(|| input.clone())).transpose()
            })
        };
        parallel::map(&choices, usize::MAX, first).into_iter().flatten().collect()
    };
    let mut random = Rng::with_seed(slice.unwrap_or(0));
    let mut alone = |inputs: Vec<Input>| {
        inputs
            .into_iter()
            .filter(|_| slice.is_none() || random.usize(..SLICE) == 0)
            .map(|input| vec![input])
            .collect()
    };
    let real = alone(inputs::real(packages.unwrap_or(&corpus::PACKAGES))?);
    let generated = alone(if packages.is_none() { inputs::generated() } else { Vec::new() });
    let real = first_valid(real)?;
    let mut mutants = Vec::new();
    for original in &real {
        // Mandelbulber's formulas are many and alike, so one in five is mutated.
        if !original.name.starts_with("mandelbulber") || random.usize(..5) == 0 {
            mutants.extend(inputs::mutants(original, &mut random, 6));
        }
    }
    Ok([real, first_valid(mutants)?, first_valid(generated)?].concat())
}

/// `None` if the compiler does not accept the input's language.
fn compare(input: &Input, compiler: &Compiler<'_>) -> Result<Option<Comparison>> {
    let (unit, profile) =
        (corpus::unit(&input.source, &input.options), compiler.profile_for(input));
    if unit.std().is_some_and(|std| profile.accepts(std) != Support::Yes) {
        return Ok(None);
    }
    let mut objections = Checker::new(&unit, &LintLevels::new()).judge(&profile).objections;
    // A build does not test limits.
    objections.retain(|objection| {
        objection.weight > Weight::Harmless && objection.finding.code != Code::LimitExceeded
    });
    let describe = |objection: &clcheck_judge::Objection| {
        let token = objection.finding.site.place.as_ref().map(|place| place.text());
        format!(
            "{} [{}: {}]",
            objection.finding.message,
            objection.finding.label,
            token.unwrap_or_default()
        )
    };
    let certain: Vec<String> = objections
        .iter()
        .filter(|objection| objection.weight > Weight::Unknown)
        .map(describe)
        .collect();
    Ok(Some(match (compiler.refusal(input)?, objections.first()) {
        (Some(_), _) if !certain.is_empty() => Comparison::Caught,
        (None, _) if !certain.is_empty() => {
            let reasons: Option<Vec<_>> = certain
                .iter()
                .map(|objection| {
                    explanations::find(explanations::LENIENT, &compiler.name, objection)
                })
                .collect();
            Comparison::Stricter(reasons.map(|reasons| reasons[0]), certain.join("; "))
        }
        (_, Some(open)) => Comparison::Unknown(describe(open)),
        (None, None) => Comparison::BothBuild,
        (Some(error), None) => Comparison::Missed(
            explanations::find(explanations::OTHER_REFUSALS, &compiler.name, &error),
            error,
        ),
    }))
}

const COLUMNS: [&str; 7] = [
    "Both build",
    "Caught",
    "Missed",
    "False error",
    "Unknown",
    "Lenient compiler",
    "Other refusal",
];

fn report(
    compilers: &[Compiler<'_>],
    inputs: &[Input],
    results: &[Vec<Option<Comparison>>],
) -> Result {
    let (mut table, mut total) = (String::new(), [0usize; COLUMNS.len()]);
    let mut reasons: BTreeMap<(usize, &str), usize> = BTreeMap::new();
    let row = |name: &str, counts: &[usize]| {
        format!(
            "| {name} | {} |\n",
            counts.iter().map(usize::to_string).collect::<Vec<_>>().join(" | ")
        )
    };
    for (compiler, results) in compilers.iter().zip(results) {
        let mut counts = [0; COLUMNS.len()];
        for (input, comparison) in inputs
            .iter()
            .zip(results)
            .filter_map(|(input, comparison)| Some((input, comparison.as_ref()?)))
        {
            let (column, reason, evidence) = match comparison {
                Comparison::BothBuild => (0, None, None),
                Comparison::Caught => (1, None, None),
                Comparison::Missed(None, error) => (2, None, Some(error)),
                Comparison::Stricter(None, objection) => (3, None, Some(objection)),
                Comparison::Unknown(gap) => (4, None, Some(gap)),
                Comparison::Stricter(reason, _) => (5, *reason, None),
                Comparison::Missed(reason, _) => (6, *reason, None),
            };
            (counts[column], total[column]) = (counts[column] + 1, total[column] + 1);
            reason
                .into_iter()
                .for_each(|reason| *reasons.entry((column, reason)).or_default() += 1);
            evidence.into_iter().for_each(|evidence| {
                eprintln!(
                    "{}: {} {} {}: {evidence}",
                    COLUMNS[column], compiler.name, input.name, input.options
                )
            });
        }
        table += &row(&compiler.name, &counts);
    }
    let count = |group| inputs.iter().filter(|input| input.group == group).count();
    println!(
        "Inputs: {} real, {} mutants, {} generated.\n",
        count("real"),
        count("mutant"),
        count("generated")
    );
    println!(
        "| Compiler | {} |\n|{}\n{table}{}",
        COLUMNS.join(" | "),
        "---|".repeat(COLUMNS.len() + 1),
        row("All", &total)
    );
    println!("| Kind | Pairs | Reason |\n|---|---|---|");
    reasons.iter().for_each(|((column, reason), count)| {
        println!("| {} | {count} | {reason} |", COLUMNS[*column])
    });
    let [_, caught, missed, false_errors, unknown, ..] = total;
    let (caught, unknown) = (
        100.0 * caught as f64 / (caught + missed) as f64,
        100.0 * unknown as f64 / total.iter().sum::<usize>() as f64,
    );
    println!(
        "\n{false_errors} false errors, {caught:.2}% of capability failures caught, {unknown:.2}% unknown"
    );
    if false_errors == 0 && caught >= 99.0 && unknown <= 1.0 {
        Ok(())
    } else {
        Err("the goals are no false error, 99% caught and at most 1% unknown".into())
    }
}
