//! Answers the layers' requests about the sanitizer.

use std::collections::{BTreeMap, BTreeSet};

use clcheck_judge::Checker;
use clcheck_report::{Notice, Problem};
use clcheck_sanitizer::Twin;
use clcheck_text::{Site, hash, limits, words};

use super::builds::Source;
use super::finish::places_of;
use super::{Run, Session};
use crate::protocol::{KernelName, Obstacle, Reply};
use crate::sanitizer::{self, Cause, Unchecked};

/// A twin that a layer has been given, without its source.
pub(super) struct GivenTwin {
    kernel: KernelName,
    target: usize,
    twin: Twin,
}

impl Session<'_> {
    pub(super) fn twin(&mut self, process: usize, kernel: KernelName, target: usize) -> Reply {
        // A program without source has been reported as such.
        let Some((part, _)) = self.definition(&kernel, target) else {
            if self.parts(kernel.program).is_some() {
                let cause = Cause::Source("clcheck does not see its definition".into());
                self.calls
                    .add(Problem::from(Unchecked { kernel: kernel.name, cause }).on(target), None);
            }
            return Reply::Done;
        };
        let (device, unit, settings) =
            (&self.results.targets[target], &part.analysed.unit, &self.watch.settings);
        let emulation = self.run.stage.emulation_of(target);
        let (real, live) =
            (emulation.map_or(&*device.profile, |own| &own.real), self.drivers.live());
        let (made, language) = limits::with_stack(|| {
            let mut checker = Checker::new(unit, &settings.lints);
            let profile = clcheck_runner::profile_for(&mut checker, device, Some(live), settings);
            (
                sanitizer::twin(&mut checker, &profile, real, &kernel.name),
                checker.language_on(&profile),
            )
        });
        let mut twin = match made {
            Ok(twin) => twin,
            Err(problem) => {
                let problem = self.placed(problem, &kernel, target);
                self.calls.add(problem, None);
                return Reply::Done;
            }
        };
        let options = sanitizer::options(part.capture.options(), language);
        let options = emulation.map_or(options.clone(), |own| {
            own.stand_in.options(&options, unit.source.as_str(), &part.analysed.needs)
        }) + sanitizer::tuning(real);
        let prelude = self.run.stage.overrides().map(|own| own.prelude).unwrap_or_default();
        let source = prelude + &std::mem::take(&mut twin.source);
        let known = self.twin_number(&kernel, target);
        let number = known.unwrap_or(self.twins.len());
        let layout = sanitizer::layout(&twin, number as u32);
        self.twins.extend(known.is_none().then_some(GivenTwin { kernel, target, twin }));
        self.run.twins.entry((number, process)).or_insert(false);
        Reply::Twin { source, options, layout }
    }

    fn twin_number(&self, kernel: &KernelName, target: usize) -> Option<usize> {
        self.twins.iter().position(|own| own.kernel == *kernel && own.target == target)
    }

    /// After a failure, names the twins that the driver may have crashed or stalled on.
    pub(super) fn note_unfinished_twins(&mut self, run: &mut Run) {
        for (&(number, _), _) in run.twins.iter().filter(|(_, has_ended)| !**has_ended) {
            let GivenTwin { kernel, target, .. } = &self.twins[number];
            let problem = self.unchecked(kernel, *target, Cause::Unfinished);
            self.calls.add(problem, None);
            run.coverage.has_unfinished_twin = true;
        }
    }

    /// What the sanitizer did not look for in the kernels that ran, so that it does not look passed.
    pub(super) fn blind_spots(&self) -> Option<Notice> {
        let mut kernels: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
        for GivenTwin { kernel, twin, .. } in &self.twins {
            for spot in &twin.blind_spots {
                kernels.entry(spot).or_default().insert(&kernel.name);
            }
        }
        let describe = |(spot, names): (&&str, &BTreeSet<&str>)| {
            let more = if names.len() > 1 {
                format!(" and {} more", names.len() - 1)
            } else {
                String::new()
            };
            format!("{spot} (`{}`{more})", names.first().unwrap_or(&""))
        };
        let spots = Vec::from_iter(kernels.iter().map(describe));
        (!spots.is_empty()).then(|| {
            Notice::Other(format!("the sanitizer does not look for {}", words::list(&spots, "or")))
        })
    }

    pub(super) fn twin_log(&mut self, process: usize, number: u32, words: &[u32], stack: &str) {
        let Some(GivenTwin { kernel, target, twin }) = self.twins.get(number as usize) else {
            return;
        };
        self.run.twins.insert((number as usize, process), true);
        let occasion = self.occasion(process, stack);
        let launch = occasion.place.as_ref().map(ToString::to_string).unwrap_or_default();
        for problem in sanitizer::problems(twin, &kernel.name, words, &launch) {
            let problem = self.placed(problem, kernel, *target);
            let key = hash((
                stack,
                problem.code(),
                problem.impact() as u8,
                problem.site.place.as_ref().map(ToString::to_string),
            ));
            self.calls.add_violation(key, problem, occasion.clone());
        }
    }

    pub(super) fn unsanitized(
        &mut self,
        process: usize,
        kernel: &KernelName,
        target: usize,
        obstacle: Obstacle,
        stack: &str,
    ) {
        if let Some(number) = self.twin_number(kernel, target) {
            self.run.twins.insert((number, process), true);
        }
        let key = hash((stack, kernel, &obstacle));
        let problem = self.unchecked(kernel, target, Cause::Launch(obstacle));
        let occasion = self.occasion(process, stack);
        self.calls.add_violation(key, problem, occasion);
    }

    /// A gap in the checks of a whole kernel, placed at its name.
    fn unchecked(&self, kernel: &KernelName, target: usize, cause: Cause) -> Problem {
        let site = self.definition(kernel, target).map(|(_, site)| site.clone());
        let kind = Unchecked { kernel: kernel.name.clone(), cause };
        self.placed(Problem::new(kind, site.unwrap_or_default()), kernel, target)
    }

    /// The part of a program that defines a kernel, and the kernel's name in it.
    fn definition(&self, kernel: &KernelName, target: usize) -> Option<(&Source, &Site)> {
        self.parts(kernel.program)?.into_iter().find_map(|part| {
            let (_, judgement) = part.analysed.judgements().find(|(own, _)| *own == target)?;
            let (_, site) =
                judgement.outline.kernels.iter().find(|(name, _)| *name == kernel.name)?;
            Some((part, site))
        })
    }

    fn placed(&self, mut problem: Problem, kernel: &KernelName, target: usize) -> Problem {
        if let Some((part, _)) = self.definition(kernel, target) {
            for place in places_of(&mut problem) {
                *place = part.capture.place_in_header(place).unwrap_or_else(|| place.clone());
            }
            problem = problem.of(&part.analysed.unit);
        }
        problem.on(target)
    }
}
