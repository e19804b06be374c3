//! Lists what the lints about mistakes say of the valid real kernels, for a reader to judge.

use std::collections::{BTreeMap, BTreeSet};

use clcheck_report::format::Text;

use super::clang::Clang;
use super::flags::Flags;
use super::verdict::{Claim, report};
use super::{in_parallel, inputs};
use crate::{Result, scratch};

/// `invalid-code` is here for the errors that are reported with no target.
const CODES: [&str; 5] =
    ["invalid-code", "nonportable-code", "barrier-divergence", "uninitialised", "out-of-bounds"];

pub fn run(flags: &Flags) -> Result {
    let (clang, folder) = (Clang::with_everything()?, scratch("lints")?);
    let mut kernels = Vec::new();
    for package in flags.packages() {
        kernels.extend(inputs::real(package)?.into_iter().filter(|input| flags.takes(&input.name)));
    }
    let said = in_parallel(&kernels, |input| {
        let report = report(input, clang.profile(input));
        let (mut said, file) = (Vec::new(), input.name.replace('/', "_"));
        for finding in Text::all(&report).filter(|finding| CODES.contains(&finding.code.as_str())) {
            let place = finding.site.place.as_ref();
            let text =
                place.and_then(|place| place.file().text().lines().nth(place.start().line - 1));
            let text: String = text.unwrap_or_default().trim().chars().take(160).collect();
            said.push((file.clone(), Claim::of(&finding), text));
        }
        if said.is_empty() || !clang.answer(input)?.builds() {
            return Ok(Vec::new());
        }
        std::fs::write(folder.join(file), &input.source)?;
        Ok(said)
    })?;

    // Many kernels share a header, and what is said of it is listed once.
    let (mut seen, mut lines) = (BTreeSet::new(), BTreeMap::<&str, Vec<String>>::new());
    for (file, claim, text) in said.iter().flatten() {
        if seen.insert((claim.code, &claim.message, text)) {
            lines.entry(claim.code).or_default().push(format!("{file} {claim} | {text}"));
        }
    }
    for line in lines.values().flatten() {
        println!("{line}");
    }
    println!("\n{} kernels were read; those named are in {}", kernels.len(), folder.display());
    for code in CODES {
        println!("{code}: {}", lines.get(code).map_or(0, Vec::len));
    }
    Ok(())
}
