//! Turns the trials of one declaration into verdicts and findings.

use clcheck_device::workers::BuildReply;
use clcheck_frontend::Cause;
use clcheck_judge::{Finding, Level, Objection, Weight};
use clcheck_program::{Code, LintLevel, LintLevels, Unit};
use clcheck_settings::Settings;
use clcheck_text::{Site, words};

use crate::driver_findings::settle;
use crate::merge::Merger;
use crate::report::{Outcome, ProgramReport, Report, Verdict};
use crate::trial::{Analysed, Trial};

/// A trial with its verdict, and the objections that remain once any driver has answered.
struct Decided<'t> {
    trial: &'t Trial,
    verdict: Verdict,
    objections: Vec<Objection>,
}

impl<'t> Decided<'t> {
    fn new(analysed: &Analysed, trial: &'t Trial) -> Self {
        if let Some(answer) = &trial.answer {
            let (verdict, objections) =
                settle(&analysed.unit, &analysed.needs.findings, trial, &answer.reply);
            return Self { trial, verdict, objections };
        }
        let verdict = match trial.judgement.weight {
            Weight::Harmless => Verdict::Predicted,
            Weight::Breaks => Verdict::Failed,
            Weight::Lacks | Weight::Excludes => Verdict::Unsupported,
            _ => Verdict::Unknown,
        };
        let mut objections = trial.judgement.objections.clone();
        // Where a program cannot run, it does not matter what else would go wrong.
        if verdict == Verdict::Unsupported {
            objections.retain(Objection::is_mismatch);
        }
        Self { trial, verdict, objections }
    }

    fn outcome(&self) -> Outcome {
        let causes = self.objections.iter().filter(|objection| {
            objection.finding.level == Level::Error
                && (objection.is_mismatch() || self.verdict == Verdict::Failed)
        });
        Outcome {
            target: self.trial.index,
            verdict: self.verdict,
            is_cached: self.trial.answer.as_ref().is_some_and(|answer| answer.is_cached),
            reasons: words::distinct(causes.map(|objection| objection.reason.clone())),
        }
    }

    /// Whether a profile's verdict is open for a reason that the user has not allowed.
    fn is_open(&self) -> bool {
        !self.trial.is_live()
            && self.objections.iter().any(|objection| objection.weight == Weight::Unknown)
    }
}

/// Adds declarations to a report.
pub(crate) struct Conclusion<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) report: &'a mut Report,
}

impl Conclusion<'_> {
    /// Adds all the units of one declaration.
    pub(crate) fn add(&mut self, units: Vec<Analysed>) {
        for variants in units.chunk_by(|a, b| a.unit.instance == b.unit.instance) {
            self.add_program(variants);
        }
    }

    fn add_program(&mut self, variants: &[Analysed]) {
        let decided: Vec<Vec<Decided<'_>>> = variants
            .iter()
            .map(|variant| {
                variant.trials.iter().map(|trial| Decided::new(variant, trial)).collect()
            })
            .collect();
        let trials = &variants[0].trials;
        // For each target, the verdict on its best variant.
        let best: Vec<Verdict> = (0..trials.len())
            .filter_map(|target| decided.iter().map(|own| own[target].verdict).min())
            .collect();
        let some_device_fits = trials
            .iter()
            .zip(&best)
            .any(|(trial, best)| trial.is_live() && *best != Verdict::Unsupported);
        let excuses_devices = some_device_fits && self.settings.require_all != Some(true);
        for (variant, decided) in variants.iter().zip(decided) {
            self.add_variant(variant, decided, &best, excuses_devices);
        }
    }

    /// With `excuses_devices`, a live device that cannot run the program gives only warnings.
    fn add_variant(
        &mut self,
        analysed: &Analysed,
        decided: Vec<Decided<'_>>,
        best: &[Verdict],
        excuses_devices: bool,
    ) {
        let unit = &analysed.unit;
        let allows_unknown = unit.declaration.allow.contains(&Code::NotAnalysed)
            || self.settings.lints.get(&Code::NotAnalysed) == Some(&LintLevel::Allow);
        let outcomes = decided.iter().map(Decided::outcome).collect();
        let mut merger =
            Merger::new(findings_for_any_target(analysed, &decided, &self.settings.lints));
        for (decided, &best) in decided.into_iter().zip(best) {
            if best == Verdict::Unknown && decided.is_open() && !allows_unknown {
                self.note_undecided(unit);
            }
            let is_unsupported = decided.verdict == Verdict::Unsupported;
            let another_variant_fits = is_unsupported && best != Verdict::Unsupported;
            for mut objection in decided.objections {
                let mut finding = objection.finding.of(unit);
                if another_variant_fits && finding.code != Code::DriverCrash {
                    continue;
                }
                if is_unsupported && decided.trial.is_live() && excuses_devices {
                    finding.level = finding.level.min(Level::Warning);
                }
                if let Some(kept) = finding.levelled(&unit.declaration.allow, &self.settings.lints)
                {
                    objection.finding = kept;
                    merger.add(objection, &decided.trial.target);
                }
            }
        }
        let devices = analysed.trials.iter().filter(|trial| trial.is_live()).count();
        self.report.findings.extend(merger.finish(devices));
        self.report.programs.push(ProgramReport {
            package: unit.declaration.package.clone(),
            name: unit.name().to_owned(),
            place: unit.declaration.place.clone().or_else(|| unit.declaration.source.place(0..0)),
            unit: Some(unit.clone()),
            needs: analysed.needs.clone(),
            outcomes,
        });
    }

    fn note_undecided(&mut self, unit: &Unit) {
        let title = unit.title();
        if !self.report.undecided.contains(&title) {
            self.report.undecided.push(title);
        }
    }
}

/// The findings that need no target, corrected by what the targets gave.
fn findings_for_any_target(
    analysed: &Analysed,
    decided: &[Decided<'_>],
    lints: &LintLevels,
) -> Vec<Finding> {
    let a_driver_gave =
        |verdict| decided.iter().any(|each| each.trial.answer.is_some() && each.verdict == verdict);
    let is_built = a_driver_gave(Verdict::Built);
    let mut findings = analysed.needs.findings.clone();
    if is_built || a_driver_gave(Verdict::Failed) {
        findings.retain(|finding| {
            finding.code != Code::NotAnalysed || finding.cause == Some(Cause::FlowNotFollowed)
        });
    }
    findings.extend(no_kernel(analysed, decided));
    // What one target builds does not fail on every target. Those that fail have their own errors.
    if is_built || decided.iter().any(|each| each.verdict == Verdict::Predicted) {
        for finding in &mut findings {
            if !matches!(finding.code, Code::UndeclaredRequirement | Code::CannotCheck) {
                finding.level = finding.level.min(Level::Warning);
            }
        }
    }
    let allow = &analysed.unit.declaration.allow;
    findings.into_iter().filter_map(|finding| finding.levelled(allow, lints)).collect()
}

/// The warning for a program that compiles to nothing that can be launched.
fn no_kernel(analysed: &Analysed, decided: &[Decided<'_>]) -> Option<Finding> {
    let unit = &analysed.unit;
    let compiles =
        |each: &&Decided<'_>| matches!(each.verdict, Verdict::Built | Verdict::Predicted);
    let empty = decided.iter().filter(compiles).map(|each| each.trial).filter(|trial| {
        let created = trial.answer.as_ref().and_then(|answer| answer.reply.as_ref().ok());
        match created {
            Some(BuildReply::Built(kernels)) => kernels.is_empty(),
            _ => trial.judgement.outline.kernels.is_empty(),
        }
    });
    let empty: Vec<_> = empty.map(|trial| trial.target.title()).collect();
    let has_none_anywhere = analysed.needs.is_complete && !analysed.needs.has_kernel;
    if empty.is_empty() && !has_none_anywhere {
        return None;
    }
    let place = unit.declaration.place.clone().or_else(|| unit.source.place(0..0));
    let message = format!("`{}` has no kernel", unit.title());
    let finding = Finding::new(Code::NoKernel, Level::Warning, message)
        .at(Site::at(place))
        .help("look for a forgotten `kernel`, or a macro that the options should define")
        .of(unit);
    if has_none_anywhere {
        return Some(finding);
    }
    Some(finding.note(format!("on {}", words::list(empty, "and"))))
}
