//! Turns the trials of one declaration into verdicts, and into one finding for each cause.

use clcheck_judge::{Finding, Level, Weight};
use clcheck_program::Code;
use clcheck_settings::Settings;
use clcheck_text::words;

use crate::driver_findings::settle;
use crate::report::{Outcome, ProgramReport, Report, Target, Verdict};
use crate::trial::{Analysed, Remark, Trial};

fn verdict_of(unit: &Analysed, trial: &Trial) -> (Verdict, Vec<Remark>) {
    if let Some(answer) = &trial.answer {
        return settle(&unit.unit, &unit.needs.findings, trial, &answer.reply);
    }
    let verdict = match trial.judgement.weight {
        Weight::Harmless => Verdict::Predicted,
        Weight::Breaks => Verdict::Failed,
        Weight::Lacks | Weight::Excludes => Verdict::Unsupported,
        _ => Verdict::Unknown,
    };
    // Where a program cannot run, it does not matter what else would go wrong.
    let matters = |remark: &Remark| verdict != Verdict::Unsupported || remark.is_mismatch;
    (verdict, trial.judgement.objections.iter().map(Remark::from).filter(matters).collect())
}

/// A finding, with each target that it holds for and what to say of that target.
struct Shared<'t> {
    finding: Finding,
    targets: Vec<(&'t Target, Option<String>)>,
}

pub(crate) struct Conclusion<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) report: &'a mut Report,
}

impl Conclusion<'_> {
    pub(crate) fn add(&mut self, units: Vec<Analysed>) {
        for variants in units.chunk_by(|a, b| a.unit.instance == b.unit.instance) {
            self.add_program(variants);
        }
    }

    fn add_program(&mut self, variants: &[Analysed]) {
        let settled: Vec<Vec<_>> = variants
            .iter()
            .map(|unit| unit.trials.iter().map(|trial| verdict_of(unit, trial)).collect())
            .collect();
        let trials = &variants[0].trials;
        // For each target, the verdict on its best variant.
        let best: Vec<Verdict> = (0..trials.len())
            .filter_map(|target| settled.iter().map(|own| own[target].0).min())
            .collect();
        let is_live = |trial: &Trial| trial.target.device.is_some();
        let some_device_fits = trials
            .iter()
            .zip(&best)
            .any(|(trial, best)| is_live(trial) && *best != Verdict::Unsupported);
        let is_excused = some_device_fits && self.settings.require_all != Some(true);

        for (analysed, settled) in variants.iter().zip(settled) {
            let unit = &analysed.unit;
            let mut shared = own_findings(
                analysed,
                &settled.iter().map(|(verdict, _)| *verdict).collect::<Vec<_>>(),
            );
            let mut outcomes = Vec::new();
            for ((trial, (verdict, remarks)), best) in
                analysed.trials.iter().zip(settled).zip(&best)
            {
                let causes = remarks.iter().filter(|remark| {
                    remark.finding.level == Level::Error
                        && (remark.is_mismatch || verdict == Verdict::Failed)
                });
                let reasons = words::distinct(causes.map(|remark| remark.reason(unit)));
                outcomes.push(Outcome {
                    target: trial.index,
                    verdict,
                    is_cached: trial.answer.as_ref().is_some_and(|answer| answer.is_cached),
                    reasons,
                });
                let is_open = |remark: &Remark| remark.finding.code == Code::NotAnalysed;
                if *best == Verdict::Unknown
                    && !is_live(trial)
                    && remarks.iter().any(is_open)
                    && !self.report.undecided.contains(&unit.title())
                {
                    self.report.undecided.push(unit.title());
                }
                for mut remark in remarks {
                    if verdict == Verdict::Unsupported
                        && *best != Verdict::Unsupported
                        && remark.finding.code != Code::DriverCrash
                    {
                        continue;
                    }
                    if verdict == Verdict::Unsupported && is_live(trial) && is_excused {
                        remark.finding.level = remark.finding.level.min(Level::Warning);
                    }
                    let finding = remark
                        .finding
                        .of(unit)
                        .levelled(&unit.declaration.allow, &self.settings.lints);
                    finding.into_iter().for_each(|finding| {
                        join(&mut shared, finding, &trial.target, remark.detail.clone())
                    });
                }
            }
            let devices = trials.iter().filter(|trial| is_live(trial)).count();
            let mut findings: Vec<Finding> =
                shared.into_iter().map(|shared| shared.worded(devices)).collect();
            findings.sort_by_key(|finding| (std::cmp::Reverse(finding.level), finding.code));
            self.report.findings.extend(findings);
            self.report.programs.push(ProgramReport {
                package: unit.declaration.package.clone(),
                name: unit.name().to_owned(),
                place: unit
                    .declaration
                    .place
                    .clone()
                    .or_else(|| unit.declaration.source.place(0..0)),
                unit: Some(unit.clone()),
                needs: analysed.needs.clone(),
                outcomes,
            });
        }
    }
}

/// The findings that need no target, less those that a driver has overruled.
fn own_findings<'t>(analysed: &Analysed, verdicts: &[Verdict]) -> Vec<Shared<'t>> {
    let asked = analysed
        .trials
        .iter()
        .zip(verdicts)
        .filter(|(trial, _)| trial.answer.is_some())
        .map(|(_, verdict)| *verdict);
    let (is_built, has_failed) = (
        asked.clone().any(|verdict| verdict == Verdict::Built),
        asked.clone().any(|verdict| verdict == Verdict::Failed),
    );
    let keep = |finding: &Finding| {
        let mut finding = finding.clone();
        match finding.code {
            Code::NotAnalysed if is_built || has_failed => return None,
            Code::InvalidSource
            | Code::MissingInclude
            | Code::ErrorDirective
            | Code::GuardedName
                if is_built =>
            {
                finding.level = Level::Warning
            }
            _ => {}
        }
        Some(Shared { finding, targets: Vec::new() })
    };
    analysed.needs.findings.iter().filter_map(keep).collect()
}

fn join<'t>(
    shared: &mut Vec<Shared<'t>>,
    finding: Finding,
    target: &'t Target,
    detail: Option<String>,
) {
    // A lint is reported once, though its first place may differ from target to target.
    let is_same_lint = |known: &Finding| {
        known.code.is_lint()
            && finding.level < Level::Error
            && (known.code, &known.help, &known.capability)
                == (finding.code, &finding.help, &finding.capability)
    };
    // Drivers word one error differently, but a message without a place is all that there is to compare.
    let is_same = |known: &Finding| {
        known.has_same_cause(&finding)
            && (known.message == finding.message || known.code == Code::BuildFailed)
    };
    let Some(known) = shared.iter_mut().find(|known| {
        is_same(&known.finding)
            || (finding.code != Code::NotAnalysed && is_same_lint(&known.finding))
    }) else {
        return shared.push(Shared { finding, targets: vec![(target, detail)] });
    };
    // A lint that fails on some targets is about those alone.
    if finding.code.is_lint() && finding.level < known.finding.level {
        return;
    }
    if finding.code.is_lint() && finding.level > known.finding.level {
        known.targets.clear();
    }
    let holds_everywhere = known.targets.is_empty()
        && known.finding.level >= finding.level
        && finding.level < Level::Error;
    if (!holds_everywhere || finding.code == Code::NotAnalysed)
        && known.targets.iter().all(|(other, _)| other.id() != target.id())
    {
        known.targets.push((target, detail));
    }
    known.finding.level = known.finding.level.max(finding.level);
    let is_news =
        |note: &String| !known.finding.notes.contains(note) && !note.starts_with("the same in");
    let news: Vec<String> = finding.notes.into_iter().filter(is_news).collect();
    known.finding.notes.extend(news);
}

impl Shared<'_> {
    /// Completes the message with the targets. `devices` is how many live ones were selected.
    fn worded(self, devices: usize) -> Finding {
        let Self { mut finding, targets } = self;
        finding.targets = targets.iter().map(|(target, _)| target.id().to_owned()).collect();
        let titles = |wanted: &dyn Fn(&Option<String>) -> bool| {
            words::list(
                targets
                    .iter()
                    .filter(|(_, detail)| wanted(detail))
                    .map(|(target, _)| target.title()),
                "and",
            )
        };
        let all = titles(&|_| true);
        let details = words::distinct(targets.iter().filter_map(|(_, detail)| detail.clone()));
        let is_every_device =
            targets.len() == devices && targets.iter().all(|(target, _)| target.device.is_some());
        let (ending, notes) = match (finding.code, targets.len(), &details[..]) {
            (_, 0, _)
            | (
                Code::BuildFailed | Code::DriverCrash | Code::DriverTimeout | Code::CannotCheck,
                ..,
            ) => return finding,
            (Code::MissingCapability, ..) if is_every_device => {
                (", which no selected device has".into(), vec![format!("checked: {all}")])
            }
            (Code::MissingCapability, 1, _) => (format!(", which {all} lacks"), Vec::new()),
            (Code::MissingCapability, count, _) => {
                (format!(", which {count} targets lack"), vec![format!("lacking it: {all}")])
            }
            (_, 1, [detail]) => (format!(", but {all} {detail}"), Vec::new()),
            (_, _, []) if finding.notes.iter().any(|note| note.starts_with(&all)) => {
                return finding;
            }
            (_, _, []) => (String::new(), vec![format!("on {all}")]),
            _ => (
                String::new(),
                details
                    .iter()
                    .map(|detail| {
                        format!("{detail}: {}", titles(&|own| own.as_ref() == Some(detail)))
                    })
                    .collect(),
            ),
        };
        finding.message += &ending;
        finding.notes.splice(0..0, notes);
        finding
    }
}
