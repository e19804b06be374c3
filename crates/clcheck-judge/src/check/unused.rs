//! Whether a requirement that no construct needs may still change what a program means.

use clcheck_frontend::{Analysis, Question};

use clcheck_profile::{canonical, implied_by};

/// Whether a device without a capability may read the program otherwise than in this analysis.
pub(super) fn may_matter(capability: &str, analysis: &Analysis) -> bool {
    let capability = canonical(capability);
    // Where a target's macro picks the branch, the one that was not read may use anything.
    !analysis.reads.is_empty()
        || analysis.pragmas.iter().any(|(name, _)| canonical(name) == capability)
        || analysis
            .answers
            .iter()
            .any(|(asked, _)| matches!(asked, Question::Has(name) if canonical(name) == capability))
        || (capability == "cl_khr_fp64" && analysis.has_double_constant)
        || implied_by(capability).into_iter().any(|implied| may_matter(implied, analysis))
}
