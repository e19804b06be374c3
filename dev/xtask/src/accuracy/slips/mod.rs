//! Makes one small mistake in a real kernel at a time, and compares clcheck with clang.

mod kinds;

use std::collections::BTreeSet;

use clcheck_program::Version;

use self::kinds::{KINDS, Kind, Spot};
use super::clang::Clang;
use super::flags::Flags;
use super::goals::{Goals, percent};
use super::inputs::{self, Input};
use super::ledger::{Case, Ledger};
use super::outcome::{Outcome, Table};
use super::verdict::Verdict;
use super::{in_parallel, tokens};
use crate::{Result, cache, corpus};

const SLIPS: usize = 4000;
/// Larger kernels would only cost time.
const MOST_BYTES: usize = 40_000;
/// So that a package of many similar kernels does not outweigh the rest.
const MOST_KERNELS_OF_A_PACKAGE: usize = 60;
/// Some kinds apply to few kernels.
const MOST_TRIES: usize = 200;

/// A kernel that clang builds.
struct Original<'a> {
    input: Input,
    clang: &'a Clang,
    live_lines: BTreeSet<usize>,
}

pub struct Slip<'a> {
    pub kind: &'static str,
    pub input: Input,
    pub clang: &'a Clang,
}

pub fn devices() -> Result<[Clang; 2]> {
    Ok([Clang::with_everything()?, Clang::with_only_float()?])
}

pub fn run(flags: &Flags) -> Result {
    let devices = devices()?;
    let slips = make(flags, &devices)?;
    let cases = in_parallel(&slips, |Slip { input, clang, .. }| {
        let verdict = Verdict::of_build(input, clang.profile(input));
        Ok(Case::by_line(&clang.name, input.clone(), clang.answer(input)?, verdict))
    })?;

    let (mut ledger, mut table, mut single) = (Ledger::new("slips")?, Table::default(), 0);
    for (slip, case) in slips.iter().zip(&cases) {
        let outcome = ledger.enter(case)?;
        table.add(slip.kind, outcome);
        if matches!(outcome, Outcome::Caught | Outcome::OtherLine) && case.verdict.errors.len() == 1
        {
            single += 1;
        }
    }
    ledger.print()?;
    table.print("Slip");

    let (sum, mut goals) = (&table.sum, Goals::default());
    let refused = sum.refused();
    println!("{} slips, of which clang refuses {refused}", sum.total());
    println!("exactly one error: {single} of {refused}, {:.2}%", percent(single, refused));
    goals.at_least(99.0, "errors", sum.rejected(), refused);
    goals.at_least(95.0, "on clang's line", sum.count(&[Outcome::Caught]), refused);
    goals.at_most(0.5, "passed", sum.count(&[Outcome::Missed]), refused);
    goals.sound(sum);
    ledger.audit_excuses(flags, &mut goals);
    goals.finish()
}

/// The slips of a run. Each kind gets the same number of turns.
pub fn make<'a>(flags: &Flags, devices: &'a [Clang; 2]) -> Result<Vec<Slip<'a>>> {
    let originals = originals(flags, devices)?;
    if originals.is_empty() {
        return Err("clang builds none of these kernels".into());
    }
    let tokens: Vec<_> = originals.iter().map(|o| tokens::split(&o.input.source)).collect();
    let turns: Vec<usize> = (0..flags.count.unwrap_or(SLIPS)).collect();
    let slips = in_parallel(&turns, |turn| {
        let mut random = flags.random(&turn.to_string());
        for _ in 0..MOST_TRIES {
            let at = random.usize(..originals.len());
            let kind = &KINDS[turn % KINDS.len()];
            if let Some(slip) = slip(&originals[at], &tokens[at], kind, &mut random) {
                return Ok(Some(slip));
            }
        }
        Ok(None)
    })?;
    let (mut slips, mut seen): (Vec<_>, _) =
        (slips.into_iter().flatten().collect(), BTreeSet::new());
    slips.retain(|slip| {
        flags.takes(&slip.input.name)
            && flags.asks(&slip.clang.name)
            && seen.insert(slip.input.name.clone())
    });
    Ok(slips)
}

fn slip<'a>(
    original: &Original<'a>,
    tokens: &[tokens::Token<'_>],
    (kind, edit): &Kind,
    random: &mut fastrand::Rng,
) -> Option<Slip<'a>> {
    let source = &original.input.source;
    for _ in 0..tokens.len().min(300) {
        let index = random.usize(..tokens.len());
        if !original.live_lines.contains(&tokens[index].line) {
            continue;
        }
        let Some((count, text)) = edit(&Spot { tokens, index }, random) else { continue };
        let (start, end) = (tokens[index].range.start, tokens.get(index + count - 1)?.range.end);
        if source[start..end] == text {
            continue;
        }
        // The spaces keep the neighbours from joining into one token.
        let source = format!("{} {text} {}", &source[..start], &source[end..]);
        let name = format!("{}:{}:{kind}@{start}", original.input.name, tokens[index].line);
        let input = Input { name, source, options: original.input.options.clone() };
        return Some(Slip { kind, input, clang: original.clang });
    }
    None
}

/// Small and medium kernels, each with a device and a language in which clang builds it.
fn originals<'a>(flags: &Flags, [all, float]: &'a [Clang; 2]) -> Result<Vec<Original<'a>>> {
    let settings = [
        (all, Version::V1_2),
        (float, Version::V1_2),
        (all, Version::V2_0),
        (all, Version::V3_0),
        (float, Version::V3_0),
    ];
    let mut candidates = Vec::new();
    for package in flags.packages().into_iter().filter(|package| *package != corpus::HASHCAT) {
        let mut kernels = inputs::real(package)?;
        kernels.retain(|kernel| kernel.source.len() <= MOST_BYTES);
        kernels.sort_by_cached_key(|kernel| cache::hash(&[&kernel.name]));
        candidates.extend(kernels.into_iter().take(MOST_KERNELS_OF_A_PACKAGE));
    }
    let originals = in_parallel(&candidates, |kernel| {
        let turn = cache::hash(&["setting", &kernel.name]) % settings.len() as u64;
        for (clang, language) in [settings[turn as usize], settings[0]] {
            let input = kernel.in_language(language);
            if clang.answer(&input)?.builds() {
                return Ok(Some(Original { live_lines: clang.live_lines(&input)?, input, clang }));
            }
        }
        Ok(None)
    })?;
    Ok(originals.into_iter().flatten().collect())
}
