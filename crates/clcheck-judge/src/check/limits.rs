//! Compares what each kernel uses with what a target has.

use clcheck_frontend::{Analysis, Demand, Limit};
use clcheck_program::Code;
use clcheck_text::words;

use super::{Checker, Objection, Reason, Weight};
use crate::{Finding, Level};
use clcheck_profile::behaviour::{Behaviour, Effect};
use clcheck_profile::{Profile, Support};

/// Generated code can have thousands of kernels over one limit; the first few make the point.
const MOST_KERNELS: usize = 10;

/// How a demand may be too much for a target.
struct Excess {
    weight: Weight,
    /// What the target has, to follow its name. `None` if its profile does not say.
    detail: Option<String>,
    /// The known behaviour that decided the weight.
    row: Option<&'static Behaviour>,
}

impl Checker {
    pub(super) fn limit_objections(
        &self,
        profile: &Profile,
        analysis: &Analysis,
    ) -> Vec<Objection> {
        let mut objections: Vec<Objection> = Vec::new();
        let mut reported: Vec<&Demand> = Vec::new();
        for demand in &analysis.demands {
            let amount = demand.amount(profile.address_bits);
            let (least, most) = demand.range.unwrap_or((amount, amount));
            let (excess, need) = match excess(demand.limit, least, profile) {
                Some(excess) if is_estimate(demand.limit) => (excess, None),
                Some(excess) => (excess, Some(amount)),
                None => match possible_excess(demand.limit, most, profile) {
                    Some(excess) => (excess, None),
                    None => continue,
                },
            };
            let repeats = |earlier: &&Demand| {
                earlier.limit.is_about_work_groups()
                    && (demand.limit.is_about_work_groups() || demand.limit == Limit::SubGroups)
                    && earlier.kernel == demand.kernel
            };
            if reported.iter().any(repeats)
                || reported.iter().filter(|earlier| earlier.limit == demand.limit).count()
                    >= MOST_KERNELS
            {
                continue;
            }
            reported.push(demand);
            let (code, level) = match (&excess.detail, excess.weight) {
                (None, _) => (Code::NotAnalysed, Level::Warning),
                (_, Weight::Excludes) => (Code::LimitExceeded, Level::Error),
                _ => (Code::LimitExceeded, Level::Warning),
            };
            let message = format!(
                "{} {} {}",
                self.subject(demand),
                need.map_or_else(|| format!("may need {most}"), |need| format!("needs {need}")),
                demand.limit.noun()
            );
            let finding = Finding::new(code, level, message)
                .at(demand.site.clone())
                .about(demand.limit.key());
            let detail = excess.detail.unwrap_or_else(|| "is not known to have that many".into());
            let mut objection =
                Objection::new(excess.weight, explained(finding, demand.limit, need.is_some()))
                    .with_detail(detail);
            objection.target_notes.extend(excess.row.map(|row| row.note(profile)));
            if code == Code::LimitExceeded {
                objection.reason = Reason::Limit(demand.limit);
            }
            objections.push(objection);
        }
        objections
    }

    /// What makes a demand. The place shows the program, but not which of its variants is meant.
    fn subject(&self, demand: &Demand) -> String {
        let title = self.unit.title();
        let own = match demand.limit {
            Limit::ProgramConstantData => return format!("`{title}`"),
            Limit::GlobalVariable => format!("`{}`", demand.kernel),
            _ => format!("kernel `{}`", demand.kernel),
        };
        if title == self.unit.name() { own } else { format!("{own} of `{title}`") }
    }
}

/// Whether an optimiser often makes do with less than the source declares.
fn is_estimate(limit: Limit) -> bool {
    matches!(limit, Limit::PrivateMemory | Limit::ProgramConstantData)
}

fn explained(finding: Finding, limit: Limit, is_certain: bool) -> Finding {
    match limit {
        Limit::ParameterBytes if finding.level == Level::Error => {
            finding.help("pass large data in a buffer")
        }
        Limit::ParameterBytes => finding
            .note("CPU drivers often take more than they report")
            .help("pass large data in a buffer"),
        Limit::Parameters => finding.help("pass some of the values in a struct"),
        Limit::ConstantData if !is_certain => {
            finding.note("each variable fits, but some drivers hold all of them in one buffer")
        }
        Limit::ConstantArgs if !is_certain => {
            finding.note("a driver may count each `constant` variable as a constant argument")
        }
        Limit::Samplers if !is_certain => finding.note("a driver may count each sampler variable"),
        Limit::ReadWriteImageArgs => finding.note("`write_only` images count too"),
        Limit::GlobalVariable => finding.help("pass large data in a buffer"),
        Limit::PrivateMemory => finding
            .note("it needs less if the optimiser removes an array")
            .help("keep large data in a `global` buffer"),
        _ => finding,
    }
}

/// The excess of an amount that only some drivers count in full.
fn possible_excess(limit: Limit, amount: u64, profile: &Profile) -> Option<Excess> {
    let excess = excess(limit, amount, profile).filter(|own| own.weight == Weight::Excludes)?;
    let row = match limit {
        Limit::ConstantData => profile.behaviour(Effect::PoolsConstantData),
        Limit::Samplers => profile.behaviour(Effect::CountsSamplerVariables),
        _ => None,
    };
    let weight = if row.is_some() { Weight::Unknown } else { Weight::Harmless };
    Some(Excess { weight, row, ..excess })
}

/// The capability without which a limit does not apply. A target without images, say, is reported
/// for lacking them and not for their limits too.
fn facility(limit: Limit) -> Option<&'static str> {
    match limit {
        Limit::SubGroupSize | Limit::SubGroups => Some("cl_intel_required_subgroup_size"),
        Limit::ReadWriteImageArgs => Some("__opencl_c_read_write_images"),
        Limit::PipeArgs | Limit::PipePacket => Some("__opencl_c_pipes"),
        Limit::GlobalVariable => Some("__opencl_c_program_scope_global_variables"),
        _ => limit.is_about_images().then_some("__opencl_c_images"),
    }
}

/// `None` if the amount fits.
fn excess(limit: Limit, amount: u64, profile: &Profile) -> Option<Excess> {
    let unreported = Excess { weight: Weight::Unknown, detail: None, row: None };
    let over = |weight, detail, row| Some(Excess { weight, detail: Some(detail), row });
    if facility(limit).is_some_and(|facility| profile.support(facility) != Support::Yes) {
        return None;
    }
    if limit == Limit::SubGroupSize {
        let Some(sizes) = &profile.sub_group_sizes else { return Some(unreported) };
        if sizes.contains(&amount) {
            return None;
        }
        return over(Weight::Excludes, format!("offers {}", words::list(sizes, "and")), None);
    }
    let Some(most) = profile.limit_for_kernels(limit) else {
        // Few drivers limit the program's data, and older ones have no query for sub-groups.
        let is_optional = matches!(limit, Limit::ProgramConstantData | Limit::SubGroups);
        return (amount > profile.guaranteed(limit) && !is_optional).then_some(unreported);
    };
    if amount <= most {
        return None;
    }
    if let Some(row) = profile.overlooks(limit, amount) {
        return over(Weight::Unknown, format!("reports only {most}"), Some(row));
    }
    let has = format!("has {most}");
    match limit {
        Limit::PrivateMemory => {
            let mut rows = profile.behaviours();
            let row = rows.find(|row| matches!(row.effect, Effect::HasPrivateMemory(_)));
            over(Weight::Unknown, format!("is known to have only {most}"), row)
        }
        Limit::ProgramConstantData => {
            over(Weight::Unknown, has, profile.behaviour(Effect::PoolsConstantData))
        }
        _ if profile.is_baseline && limit.is_about_work_groups() => {
            over(Weight::Harmless, format!("guarantees only {most}"), None)
        }
        _ if profile.is_baseline => over(Weight::Excludes, has, None),
        // No query gives this limit, and every driver that was tried takes more.
        Limit::Parameters => over(Weight::Unknown, format!("guarantees only {most}"), None),
        Limit::ParameterBytes => match profile.behaviour(Effect::EnforcesParameterBytes) {
            Some(row) => over(Weight::Excludes, has, Some(row)),
            None if profile.types.iter().any(|kind| kind == "cpu") => {
                over(Weight::Harmless, has, None)
            }
            None => over(Weight::Unknown, has, None),
        },
        _ => over(Weight::Excludes, has, None),
    }
}
