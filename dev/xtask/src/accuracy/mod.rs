//! Compares clcheck's verdicts with those of real compilers. `dev/xtask/README.md` has the method.

mod answer;
mod builds;
mod cause;
mod clang;
mod drivers;
mod elsewhere;
mod excuses;
mod flags;
mod fuzz;
mod goals;
mod inputs;
mod ledger;
mod limits;
mod lints;
mod outcome;
mod sanitizer;
mod sema;
mod slips;
pub mod tokens;
mod vendors;
mod verdict;

use self::flags::Flags;
use crate::Result;

const USAGE: &str = "usage: cargo xtask accuracy CHECK [FLAGS]
checks: inputs | slips | sema | fuzz | limits | lints | twins | results | seeded | vendor PROFILE
        export FOLDER | compare FOLDER PROFILE
flags:  --seed N  --count N  --slice N  --only TEXT  --on COMPILER,...
        --packages NAME,...  --without NAME,...  --group real|mutated|generated";

pub fn run(words: &[&str]) -> Result {
    match words {
        ["slips", flags @ ..] => slips::run(&Flags::parse(flags)?),
        ["inputs", flags @ ..] => builds::run(&Flags::parse(flags)?),
        ["sema", flags @ ..] => sema::run(&Flags::parse(flags)?),
        ["fuzz", flags @ ..] => fuzz::run(&Flags::parse(flags)?),
        ["limits", flags @ ..] => limits::run(&Flags::parse(flags)?),
        ["lints", flags @ ..] => lints::run(&Flags::parse(flags)?),
        ["vendor", id, flags @ ..] => vendors::run(id, Flags::parse(flags)?),
        ["twins", flags @ ..] => sanitizer::twins::run(&Flags::parse(flags)?),
        ["results", flags @ ..] => sanitizer::results::run(&Flags::parse(flags)?),
        ["seeded", flags @ ..] => sanitizer::seeded::run(&Flags::parse(flags)?),
        ["export", folder, flags @ ..] => elsewhere::export(folder.as_ref(), &Flags::parse(flags)?),
        ["compare", folder, profile] => elsewhere::compare(folder.as_ref(), profile),
        _ => Err(USAGE.into()),
    }
}

/// Maps work that can fail over all cores.
fn in_parallel<I: Sync, T: Send>(
    items: &[I],
    work: impl Fn(&I) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    clcheck_judge::parallel::map(items, usize::MAX, work).into_iter().collect()
}
