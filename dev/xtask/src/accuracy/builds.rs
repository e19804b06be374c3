//! Gives real, mutated and generated inputs to drivers and to clang, valid or not.

use clcheck_frontend::Limit;
use clcheck_profile::canonical;
use clcheck_profile::{Profile, Support};
use clcheck_runner::Live;

use super::answer::{Answer, LogError};
use super::cause::Cause;
use super::clang::Clang;
use super::drivers::{Driver, TIME_LIMIT};
use super::flags::Flags;
use super::goals::Goals;
use super::in_parallel;
use super::inputs::{self, Input};
use super::ledger::{Case, Ledger};
use super::outcome::{Outcome, Table};
use super::verdict::Verdict;
use crate::{Result, cache, corpus};

/// clang gets one in this many of the kernels of hashcat that clcheck passes.
pub const HASHCAT_SAMPLE: u64 = 24;

pub enum Compiler<'a> {
    Clang(Clang),
    Driver(Box<Driver<'a>>),
}

impl Compiler<'_> {
    pub fn name(&self) -> &str {
        match self {
            Self::Clang(clang) => &clang.name,
            Self::Driver(driver) => driver.name,
        }
    }

    pub fn profile(&self, input: &Input) -> &Profile {
        match self {
            Self::Clang(clang) => clang.profile(input),
            Self::Driver(driver) => &driver.profile,
        }
    }

    pub fn answer(&self, input: &Input) -> Result<Answer> {
        match self {
            Self::Clang(clang) => clang.answer(input),
            Self::Driver(driver) => driver.answer(input),
        }
    }

    pub fn takes(&self, input: &Input) -> bool {
        // hashcat's programs would keep the others busy for hours.
        let is_too_slow = input.name.starts_with(corpus::HASHCAT) && self.name() != "clang-all";
        !is_too_slow && self.profile(input).accepts(input.language()) == Support::Yes
    }
}

pub fn run(flags: &Flags) -> Result {
    let drivers: Vec<_> =
        ["intel", "pocl", "rusticl"].into_iter().filter(|name| flags.asks(name)).collect();
    let live = if drivers.is_empty() { None } else { Some(Live::list(None, TIME_LIMIT)) };
    let mut compilers = Vec::new();
    if let Some(live) = &live {
        for name in drivers {
            compilers.push(Compiler::Driver(Box::new(Driver::find(live, name)?)));
        }
    }
    // Complementary halves, so that each capability is seen off while some others are on.
    let half = |name: &str| canonical(name).bytes().map(u32::from).sum::<u32>() % 2;
    let clangs = [
        Clang::new("clang-none", |_| false)?,
        Clang::new("clang-even", |name| half(name) == 0)?,
        Clang::new("clang-odd", |name| half(name) == 1)?,
        Clang::with_everything()?,
    ];
    compilers.extend(clangs.into_iter().filter(|c| flags.asks(&c.name)).map(Compiler::Clang));
    compare_all("inputs", &compilers, flags)
}

/// Gives every input to every compiler, under the excuses of this check.
pub fn compare_all(check: &'static str, compilers: &[Compiler<'_>], flags: &Flags) -> Result {
    let reference = Clang::with_everything()?;
    let (mut ledger, mut tables) = (Ledger::new(check)?, Vec::new());
    for (group, inputs) in groups(flags)? {
        if flags.group.as_ref().is_some_and(|wanted| wanted != group) {
            continue;
        }
        let mut table = Table::default();
        for compiler in compilers {
            let inputs: Vec<&Input> = inputs.iter().filter(|input| compiler.takes(input)).collect();
            eprintln!("{} {group} inputs on {}", inputs.len(), compiler.name());
            for case in in_parallel(&inputs, |input| compare(input, compiler, &reference))? {
                table.add(compiler.name(), ledger.enter(&case)?);
            }
        }
        tables.push((group, inputs.len(), table));
    }
    ledger.print()?;

    let mut goals = Goals::default();
    tables.retain(|(_, _, table)| table.sum.total() > 0);
    if tables.is_empty() {
        return Err("these flags leave nothing to compare".into());
    }
    for (group, count, table) in &tables {
        table.print(&format!("{count} {group} inputs"));
        let sum = &table.sum;
        goals.sound(sum);
        if sum.refused() > 0 {
            goals.at_least(99.0, "errors", sum.rejected(), sum.refused());
            goals.at_least(
                95.0,
                "same cause and line",
                sum.count(&[Outcome::Caught]),
                sum.refused(),
            );
        }
        let unknown = sum.count(&[Outcome::UnknownBuilt, Outcome::UnknownRefused]);
        goals.at_most(1.0, "unknown", unknown, sum.total());
    }
    ledger.audit_excuses(flags, &mut goals);
    goals.finish()
}

fn groups(flags: &Flags) -> Result<[(&'static str, Vec<Input>); 3]> {
    let (mut real, mut mutated) = (Vec::new(), Vec::new());
    for package in flags.packages() {
        let mut kernels = inputs::real(package)?;
        kernels.retain(|input| flags.takes(&input.name));
        if package == corpus::HASHCAT {
            kernels = worth_asking(kernels)?;
        }
        for input in kernels {
            let mut random = flags.random(&input.name);
            // These packages' kernels are many and alike, so one in five is mutated.
            let is_one_of_many = matches!(package, "mandelbulber2-data" | "piglit");
            if package != corpus::HASHCAT && (!is_one_of_many || random.usize(..5) == 0) {
                mutated.extend(inputs::mutants(&input, &mut random));
            }
            real.push(input);
        }
    }
    let mut generated = if flags.packages.is_empty() { inputs::generated() } else { Vec::new() };
    generated.retain(|input| flags.takes(&input.name));
    Ok([("real", real), ("mutated", mutated), ("generated", generated)])
}

/// clang needs a second for each of hashcat's kernels. It gets those that clcheck does not pass,
/// since only they can be false errors, and a sample of the rest.
fn worth_asking(kernels: Vec<Input>) -> Result<Vec<Input>> {
    let clang = Clang::with_everything()?;
    let passes = in_parallel(&kernels, |input| {
        let verdict = Verdict::of_build(input, clang.profile(input));
        Ok(verdict.claims().is_empty() && !verdict.panicked)
    })?;
    let passed = passes.iter().filter(|passes| **passes).count();
    println!("clcheck passes {passed} of {} kernels of {}", kernels.len(), corpus::HASHCAT);
    let mut chosen = Vec::new();
    for (input, passes) in kernels.into_iter().zip(passes) {
        if !passes || cache::hash(&[&input.name]).is_multiple_of(HASHCAT_SAMPLE) {
            chosen.push(input);
        }
    }
    Ok(chosen)
}

fn compare(input: &Input, compiler: &Compiler<'_>, reference: &Clang) -> Result<Case> {
    let (profile, mut answer) = (compiler.profile(input), compiler.answer(input)?);
    let mut verdict = Verdict::of(input, profile);
    let mut limits = verdict.take_limits();
    // A build tests no limit, but a driver gives figures for two. The `limits` check has the rest.
    if matches!(compiler, Compiler::Driver(_)) && answer.builds() {
        let has_figure =
            |key: &str| [Limit::LocalMemory.key(), Limit::WorkGroupSize.key()].contains(&key);
        limits.retain(|claim| claim.capability.as_deref().is_some_and(has_figure));
        verdict.errors.extend(limits);
        if let Some(limit) = exceeded_limit(&answer, profile) {
            answer.errors.push(LogError { line: None, message: format!("over {}", limit.key()) });
            let is_named = verdict.errors.iter().any(|claim| claim.code == "limit-exceeded");
            let mut case = Case::by_line(compiler.name(), input.clone(), answer, verdict);
            if case.outcome == Outcome::Caught && !is_named {
                case.outcome = Outcome::OtherCause;
            }
            return Ok(case);
        }
    }

    let mut case = Case::by_line(compiler.name(), input.clone(), answer, verdict);
    if matches!(case.outcome, Outcome::Caught | Outcome::OtherLine) {
        let first = &mut case.answer.errors[0];
        let cause = Cause::of(first, input, reference)?;
        first.message = format!("{cause:?}: {}", first.message);
        let fitting: Vec<_> = case.verdict.errors.iter().filter(|c| cause.is_given_by(c)).collect();
        case.outcome = match &first.line {
            _ if fitting.is_empty() => Outcome::OtherCause,
            Some(line) if !fitting.iter().any(|c| c.lines.contains(line)) => Outcome::OtherLine,
            _ => Outcome::Caught,
        };
    }
    Ok(case)
}

/// A limit of the device that the driver's own figures for a kernel are over.
fn exceeded_limit(answer: &Answer, profile: &Profile) -> Option<Limit> {
    for kernel in &answer.kernels {
        for (limit, figure) in [
            (Limit::LocalMemory, kernel.local_memory),
            (Limit::WorkGroupSize, kernel.required_work_group),
        ] {
            if profile.limits.get(&limit).is_some_and(|most| figure.unwrap_or(0) > *most) {
                return Some(limit);
            }
        }
    }
    None
}
