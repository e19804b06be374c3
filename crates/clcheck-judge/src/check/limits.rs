//! Compares what each kernel uses with what a target has.

use clcheck_frontend::{Analysis, Demand, Limit};
use clcheck_profile::behaviour::{Behaviour, Effect};
use clcheck_profile::{Profile, Support};
use clcheck_program::{Code, Unit};
use clcheck_report::{Context, Evidence, Impact, Kind, Problem, Reason, Words};
use clcheck_text::words;

/// Generated code can have thousands of kernels over one limit; the first few make the point.
const MOST_KERNELS: usize = 10;

/// How a demand may be too much for a target.
#[derive(Debug)]
struct Excess {
    impact: Impact,
    offer: Offer,
    /// The known behaviour that decided the impact.
    row: Option<&'static Behaviour>,
}

/// What a target has of a limit.
#[derive(Debug)]
enum Offer {
    Unreported,
    Has(u64),
    /// It takes more than it reports.
    Reports(u64),
    /// No query gives it, but it was measured.
    Known(u64),
    /// The specification promises no more.
    Guarantees(u64),
    Sizes(Vec<u64>),
}

/// A kernel, a variable or a program that takes more of a limit than a target may have.
#[derive(Debug)]
struct OverLimit {
    limit: Limit,
    /// The kernel or the variable.
    name: String,
    amount: u64,
    /// Whether every driver counts that much.
    is_certain: bool,
    excess: Excess,
}

impl Kind for OverLimit {
    fn class(&self) -> (Code, Impact) {
        let is_known = !matches!(self.excess.offer, Offer::Unreported);
        (if is_known { Code::LimitExceeded } else { Code::NotAnalysed }, self.excess.impact)
    }

    fn capability(&self) -> Option<&str> {
        Some(self.limit.key())
    }

    fn reason(&self) -> Reason {
        Reason::Limit(self.limit)
    }

    /// No driver is known to count `constant` variables as arguments, although it may.
    fn is_off_by_default(&self, _: &Unit) -> bool {
        self.limit == Limit::ConstantArgs && !self.is_certain
    }

    fn words(&self, context: &Context) -> Words {
        let Self { limit, name, amount, is_certain, excess } = self;
        let variant = context.variant().map(|variant| format!(" of {variant}")).unwrap_or_default();
        let subject = match limit {
            Limit::ProgramConstantData => context.program(),
            Limit::GlobalVariable => format!("`{name}`{variant}"),
            _ => format!("kernel `{name}`{variant}"),
        };
        let needs = if *is_certain { "needs" } else { "may need" };
        let words = Words::new(format!("{subject} {needs} {amount} {}", limit.noun())).detail(
            match &excess.offer {
                Offer::Unreported => "is not known to have that many".into(),
                Offer::Has(most) => format!("has {most}"),
                Offer::Reports(most) => format!("reports only {most}"),
                Offer::Known(most) => format!("is known to have only {most}"),
                Offer::Guarantees(most) => format!("guarantees only {most}"),
                Offer::Sizes(sizes) => format!("offers {}", words::list(sizes, "and")),
            },
        );
        match limit {
            Limit::ParameterBytes if excess.impact != Impact::Excludes => words
                .note("CPU drivers often take more than they report")
                .help("pass large data in a buffer"),
            Limit::ParameterBytes | Limit::GlobalVariable => {
                words.help("pass large data in a buffer")
            }
            Limit::Parameters => words.help("pass some of the values in a struct"),
            Limit::ConstantData if !is_certain => {
                words.note("each variable fits, but some drivers hold all of them in one buffer")
            }
            Limit::ConstantArgs if !is_certain => {
                words.note("a driver may count each `constant` variable as a constant argument")
            }
            Limit::Samplers if !is_certain => {
                words.note("a driver may count each sampler variable")
            }
            Limit::ReadWriteImageArgs => words.note("`write_only` images count too"),
            Limit::PrivateMemory => words
                .note("it needs less if the optimiser removes an array")
                .help("keep large data in a `global` buffer"),
            _ => words,
        }
    }
}

/// The problems of the demands that may be too much for a target.
pub(super) fn exceeded(profile: &Profile, analysis: &Analysis) -> Vec<Problem> {
    let (mut problems, mut reported) = (Vec::new(), Vec::<&Demand>::new());
    for demand in &analysis.demands {
        let (limit, amount) = (demand.limit, demand.amount(profile.address_bits));
        let (least, most) = demand.range.unwrap_or((amount, amount));
        let certain = excess(limit, least, profile);
        let is_certain = certain.is_some() && !is_estimate(limit);
        let Some(excess) = certain.or_else(|| possible_excess(limit, most, profile)) else {
            continue;
        };
        let repeats = |earlier: &&Demand| {
            earlier.limit.is_about_work_groups()
                && (limit.is_about_work_groups() || limit == Limit::SubGroups)
                && earlier.kernel == demand.kernel
        };
        if reported.iter().any(repeats)
            || reported.iter().filter(|own| own.limit == limit).count() >= MOST_KERNELS
        {
            continue;
        }
        reported.push(demand);
        let evidence =
            excess.row.map_or(Evidence::Predicted, |row| Evidence::known(row, excess.impact));
        let (name, amount) = (demand.kernel.clone(), if is_certain { amount } else { most });
        let kind = OverLimit { limit, name, amount, is_certain, excess };
        problems.push(Problem::new(kind, demand.site.clone()).with(evidence));
    }
    problems
}

/// Whether an optimiser often makes do with less than the source declares.
fn is_estimate(limit: Limit) -> bool {
    matches!(limit, Limit::PrivateMemory | Limit::ProgramConstantData)
}

/// The excess of an amount that only some drivers count in full.
fn possible_excess(limit: Limit, amount: u64, profile: &Profile) -> Option<Excess> {
    let excess = excess(limit, amount, profile).filter(|own| own.impact == Impact::Excludes)?;
    let row = match limit {
        Limit::ConstantData => profile.behaviour(Effect::PoolsConstantData),
        Limit::Samplers => profile.behaviour(Effect::CountsSamplerVariables),
        _ => None,
    };
    let impact = if row.is_some() { Impact::Unknown } else { Impact::Risk };
    Some(Excess { impact, row, ..excess })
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
    let unreported = Excess { impact: Impact::Unknown, offer: Offer::Unreported, row: None };
    let over = |impact, offer, row| Some(Excess { impact, offer, row });
    if facility(limit).is_some_and(|facility| profile.support(facility) != Support::Yes) {
        return None;
    }
    if limit == Limit::SubGroupSize {
        let Some(sizes) = &profile.sub_group_sizes else { return Some(unreported) };
        if sizes.contains(&amount) {
            return None;
        }
        return over(Impact::Excludes, Offer::Sizes(sizes.clone()), None);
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
        return over(Impact::Unknown, Offer::Reports(most), Some(row));
    }
    let has = Offer::Has(most);
    match limit {
        Limit::PrivateMemory => {
            let row =
                profile.behaviours(|effect| matches!(effect, Effect::HasPrivateMemory(_))).next();
            over(Impact::Unknown, Offer::Known(most), row)
        }
        Limit::ProgramConstantData => {
            over(Impact::Unknown, has, profile.behaviour(Effect::PoolsConstantData))
        }
        _ if profile.is_baseline && limit.is_about_work_groups() => {
            over(Impact::Risk, Offer::Guarantees(most), None)
        }
        _ if profile.is_baseline => over(Impact::Excludes, has, None),
        // No query gives this limit, and every driver that was tried takes more.
        Limit::Parameters => over(Impact::Unknown, Offer::Guarantees(most), None),
        Limit::ParameterBytes => match profile.behaviour(Effect::EnforcesParameterBytes) {
            Some(row) => over(Impact::Excludes, has, Some(row)),
            None if profile.types.iter().any(|kind| kind == "cpu") => over(Impact::Risk, has, None),
            None => over(Impact::Unknown, has, None),
        },
        _ => over(Impact::Excludes, has, None),
    }
}
