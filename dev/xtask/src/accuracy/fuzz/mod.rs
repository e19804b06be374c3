//! Compares clcheck with clang on random programs of one line.

mod generator;

use clcheck_program::Version;

use self::generator::{Generator, PRELUDE};
use super::answer::{Answer, Line, LogError};
use super::clang::Clang;
use super::excuses::OTHER_SEED;
use super::flags::Flags;
use super::goals::Goals;
use super::in_parallel;
use super::inputs::Input;
use super::ledger::{Case, Ledger};
use super::outcome::{Outcome, Table};
use super::verdict::Verdict;
use crate::Result;

const PROGRAMS: usize = 10_000;
/// One run of clang answers for this many.
const BATCH: usize = 250;

pub fn run(flags: &Flags) -> Result {
    let (all, float) = (Clang::with_everything()?, Clang::with_only_float()?);
    let (with_double, without) = (Generator::new(true), Generator::new(false));
    let settings = [
        (&all, &with_double, Version::V1_2),
        (&float, &without, Version::V1_2),
        (&all, &with_double, Version::V2_0),
        (&all, &with_double, Version::V3_0),
    ];
    let numbers: Vec<usize> = (0..flags.count.unwrap_or(PROGRAMS)).collect();
    let mut batches: Vec<_> = numbers.chunks(BATCH).zip(settings.iter().cycle()).collect();
    batches.retain(|(_, (clang, ..))| flags.asks(&clang.name));
    let batches = in_parallel(&batches, |(numbers, (clang, generator, language))| {
        let mut programs = Vec::new();
        for name in numbers.iter().map(|number| format!("p{number}")) {
            let text = generator.program(&name, &mut flags.random(&name));
            programs.push((name, text));
        }
        compare(&programs, clang, *language, flags)
    })?;

    let (mut ledger, mut table) = (Ledger::new("fuzz")?, Table::default());
    for case in batches.iter().flatten() {
        table.add(&format!("{} {}", case.compiler, case.input.language()), ledger.enter(case)?);
    }
    ledger.print()?;
    table.print("Device and language");
    let (sum, mut goals) = (&table.sum, Goals::default());
    goals.at_least(99.0, "errors", sum.rejected(), sum.refused());
    goals.at_most(0.5, "passed", sum.count(&[Outcome::Missed]), sum.refused());
    goals.sound(sum);
    ledger.audit_excuses(flags, &mut goals);
    goals.finish()
}

/// clang gets the named programs in one file, and clcheck gets each alone.
fn compare(
    programs: &[(String, String)],
    clang: &Clang,
    language: Version,
    flags: &Flags,
) -> Result<Vec<Case>> {
    // Another seed makes another program of the same number, which needs an excuse of its own.
    let seed = if flags.seed == 0 { String::new() } else { format!("{OTHER_SEED}{}/", flags.seed) };
    let input = |name: &str, text: &str| Input {
        name: format!("{seed}{name}"),
        source: format!("{PRELUDE}{text}\n"),
        options: format!("-cl-std=CL{language}"),
    };
    let texts: Vec<&str> = programs.iter().map(|(_, text)| text.as_str()).collect();
    let together = clang.answer(&input("batch", &texts.join("\n")))?;
    // A crash leaves the later lines unanswered.
    let is_cut_short = together.errors.iter().any(|error| error.line.is_none());
    let first = PRELUDE.lines().count() + 1;
    let mut cases = Vec::new();
    for (index, (name, text)) in programs.iter().enumerate().filter(|(_, p)| flags.takes(&p.0)) {
        let input = input(name, text);
        let mut answer = Answer::default();
        if let Some(error) = together.error_on(&Line::new("", first + index)) {
            answer.errors.push(LogError { line: Some(Line::new("", first)), ..error.clone() });
        }
        let verdict = Verdict::of_build(&input, clang.profile(&input));
        // An error on another line may have hidden this one's.
        if answer.builds() && (is_cut_short || !verdict.errors.is_empty()) {
            answer = clang.answer(&input)?;
        }
        cases.push(Case::by_line(&clang.name, input, answer, verdict));
    }
    Ok(cases)
}
