//! Every real kernel that a compiler builds must also build with the checks in.

use clcheck_runner::Live;

use super::with_kernels;
use crate::accuracy::builds::{Compiler, HASHCAT_SAMPLE};
use crate::accuracy::clang::Clang;
use crate::accuracy::drivers::{Driver, TIME_LIMIT};
use crate::accuracy::flags::Flags;
use crate::accuracy::in_parallel;
use crate::accuracy::inputs::{self, Input};
use crate::{Result, cache, corpus, scratch};

pub fn run(flags: &Flags) -> Result {
    let (live, mut compilers) =
        (Live::list(None, TIME_LIMIT), vec![Compiler::Clang(Clang::with_everything()?)]);
    for name in ["pocl", "rusticl", "intel"].into_iter().filter(|name| {
        flags.on.iter().any(|own| own == name) || (*name == "pocl" && flags.on.is_empty())
    }) {
        compilers.push(Compiler::Driver(Driver::find(&live, name)?.into()));
    }
    let mut real = Vec::new();
    for package in flags.packages() {
        let is_sampled = |own: &Input| {
            package != corpus::HASHCAT || cache::hash(&[&own.name]).is_multiple_of(HASHCAT_SAMPLE)
        };
        real.extend(
            inputs::real(package)?
                .into_iter()
                .filter(|own| flags.takes(&own.name) && is_sampled(own)),
        );
    }
    let mut failures = 0;
    println!(
        "| Compiler | Programs that it builds | Their kernels | Built with the checks | Not analysed |\n|---|---|---|---|---|"
    );
    for compiler in compilers.iter().filter(|own| flags.asks(own.name())) {
        let outcomes: Vec<_> = in_parallel(&real, |input| check(input, compiler, flags))?
            .into_iter()
            .filter(|own| !own.is_empty())
            .collect();
        let count = |wanted| outcomes.iter().flatten().filter(|own| **own == wanted).count();
        let kernels = outcomes.iter().flatten().count();
        println!(
            "| {} | {} | {kernels} | {} | {} |",
            compiler.name(),
            outcomes.len(),
            count(Some(true)),
            count(None)
        );
        failures += count(Some(false)) + usize::from(kernels == 0);
    }
    if failures > 0 {
        Err(format!("{failures} kernels do not build with the checks").into())
    } else {
        Ok(())
    }
}

/// For each kernel, whether its twin builds, unless it has none.
fn check(input: &Input, compiler: &Compiler, flags: &Flags) -> Result<Vec<Option<bool>>> {
    if !compiler.takes(input) || !compiler.answer(input)?.builds() {
        return Ok(Vec::new());
    }
    let device = clcheck_watch::twin_device(compiler.profile(input));
    let twins = with_kernels(input, compiler.profile(input), |program, kernel| {
        let name = program.text(kernel.at);
        (format!("{}:{name}", input.name), clcheck_sanitizer::twin(program, name, device))
    });
    let mut outcomes = Vec::new();
    for (name, twin) in twins.into_iter().take(flags.count.unwrap_or(usize::MAX)) {
        let Ok(twin) =
            twin.inspect_err(|own| eprintln!("{name}: not analysed, since {}", own.reason))
        else {
            outcomes.push(None);
            continue;
        };
        let checked = Input {
            name,
            source: twin.source,
            options: format!("-cl-std=CL{} -w", input.language()),
        };
        let answer = compiler.answer(&checked)?;
        if let Some(error) = answer.errors.first() {
            let path = scratch("twins")?.join(checked.name.replace('/', "-"));
            std::fs::write(&path, &checked.source)?;
            eprintln!("{}: {} says {}", path.display(), compiler.name(), error.message);
        }
        outcomes.push(Some(answer.builds()));
    }
    Ok(outcomes)
}
