//! Compares what each kernel uses with what a target has.

use clcheck_frontend::{Analysis, Demand, Limit};
use clcheck_program::{Code, Version};
use clcheck_text::words;

use super::{Checker, Objection, Reason, Weight};
use crate::profile::behaviour::Effect;
use crate::{Finding, Level, Profile, Support};

/// Generated code can have thousands of kernels over one limit; the first few make the point.
const MOST_KERNELS: usize = 10;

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
            let certain = compare(demand.limit, least, profile);
            let is_certain = certain.is_some();
            let possible = || match compare(demand.limit, most, profile)? {
                (Weight::Excludes, detail) => Some((Weight::Harmless, detail)),
                _ => None,
            };
            let Some((weight, detail)) = certain.or_else(possible) else { continue };
            let repeats = |earlier: &&Demand| {
                earlier.limit.is_about_work_groups()
                    && demand.limit.is_about_work_groups()
                    && earlier.kernel == demand.kernel
            };
            if reported.iter().any(repeats)
                || reported.iter().filter(|earlier| earlier.limit == demand.limit).count()
                    >= MOST_KERNELS
            {
                continue;
            }
            reported.push(demand);
            let need =
                if is_certain { format!("needs {amount}") } else { format!("may need {most}") };
            let message = format!(
                "kernel `{}` of `{}` {need} {}",
                demand.kernel,
                self.unit.title(),
                demand.limit.noun()
            );
            let (code, level) = match weight {
                Weight::Unknown => (Code::NotAnalysed, Level::Warning),
                Weight::Harmless => (Code::LimitExceeded, Level::Warning),
                _ => (Code::LimitExceeded, Level::Error),
            };
            let mut finding = Finding::new(code, level, message)
                .at(demand.site.clone())
                .about(demand.limit.key());
            finding = match demand.limit {
                Limit::ParameterBytes => finding
                    .note("CPU drivers often take more than they report")
                    .help("pass large data in a buffer"),
                Limit::ConstantData if !is_certain => finding
                    .note("each variable fits, but some drivers hold all of them in one buffer"),
                Limit::ConstantArgs if !is_certain => finding
                    .note("a driver may count each `constant` variable as a constant argument"),
                _ => finding,
            };
            let mut objection = Objection::new(weight, finding).with_detail(detail);
            if code == Code::LimitExceeded {
                objection.reason = Reason::Limit(demand.limit);
            }
            objections.push(objection);
        }
        objections
    }
}

/// The weight of a demand that may be over a limit, and what the target has; `None` if it fits.
fn compare(limit: Limit, amount: u64, profile: &Profile) -> Option<(Weight, String)> {
    let unreported = || Some((Weight::Unknown, "does not report this limit".to_owned()));
    // A target without images, say, is reported for lacking them and not for their limits too.
    let facility = match limit {
        Limit::SubGroupSize => Some("cl_intel_required_subgroup_size"),
        Limit::ReadWriteImageArgs => Some("__opencl_c_read_write_images"),
        _ => limit.is_about_images().then_some("__opencl_c_images"),
    };
    if facility.is_some_and(|facility| profile.support(facility) != Support::Yes) {
        return None;
    }
    if limit == Limit::SubGroupSize {
        let Some(sizes) = &profile.sub_group_sizes else { return unreported() };
        if sizes.contains(&amount) {
            return None;
        }
        return Some((Weight::Excludes, format!("offers {}", words::list(sizes, "and"))));
    }
    let guaranteed =
        || limit.minimum(profile.version.unwrap_or(Version::V1_0), profile.embedded != Some(false));
    match profile.limit_for_kernels(limit) {
        Some(most) if amount <= most => None,
        Some(most) if profile.is_baseline && limit.is_about_work_groups() => {
            Some((Weight::Harmless, format!("guarantees only {most}")))
        }
        Some(most) if limit == Limit::ParameterBytes => {
            Some((Weight::Harmless, format!("has {most}")))
        }
        Some(most)
            if limit == Limit::ConstantArgs
                && profile.behaviour(Effect::OverlooksConstantArguments).is_some() =>
        {
            Some((Weight::Unknown, format!("reports {most}, but may take more")))
        }
        Some(most) => Some((Weight::Excludes, format!("has {most}"))),
        None if amount <= guaranteed() || limit == Limit::ParameterBytes => None,
        None => unreported(),
    }
}
