//! Lists the warnings that the valid real kernels get on all real devices, for a reader to judge.

use std::collections::{BTreeMap, BTreeSet};

use clcheck_report::format::Text;
use clcheck_report::{Level, conclude};
use clcheck_runner::{Batch, Run};
use clcheck_settings::Entry;

use super::clang::Clang;
use super::flags::Flags;
use super::inputs::Input;
use super::verdict::{Claim, Verdict};
use super::{in_parallel, inputs};
use crate::{Result, corpus, scratch};

pub fn run(flags: &Flags) -> Result {
    let (clang, folder) = (Clang::with_everything()?, scratch("lints")?);
    let mut kernels = Vec::new();
    for package in flags.packages() {
        kernels.extend(inputs::real(package)?.into_iter().filter(|input| flags.takes(&input.name)));
    }
    let said = in_parallel(&kernels, |input| {
        // The `inputs` check shows that clang refuses nearly all of these.
        if !Verdict::of_build(input, clang.profile(input)).claims().is_empty() {
            return Ok(None);
        }
        let said = warnings(input);
        if !said.is_empty() {
            std::fs::write(folder.join(input.name.replace('/', "_")), &input.source)?;
        }
        Ok(Some(said))
    })?;

    // Many kernels share a header, and what is said of it is listed once.
    let (mut seen, mut lines) = (BTreeSet::new(), BTreeMap::<&str, (usize, Vec<String>)>::new());
    for (input, said) in kernels.iter().zip(&said) {
        for (claim, text) in said.iter().flatten() {
            let (count, distinct) = lines.entry(claim.code).or_default();
            *count += 1;
            if seen.insert((claim.code, claim.message.replace(&input.name, ""), text)) {
                distinct.push(format!("{} {claim} | {text}", input.name.replace('/', "_")));
            }
        }
    }
    for line in lines.values().flat_map(|(_, distinct)| distinct) {
        println!("{line}");
    }
    let valid = said.iter().flatten().count();
    println!(
        "\n{valid} of {} kernels are valid; those named are in {}",
        said.len(),
        folder.display()
    );
    for (code, (count, distinct)) in &lines {
        println!("{code}: {count}, of which {} differ", distinct.len());
    }
    Ok(())
}

/// Each warning, with the line that it points at.
fn warnings(input: &Input) -> Vec<(Claim, String)> {
    let mut batch = Batch::default();
    batch.settings.against = Some(vec![Entry::new("devices")]);
    batch.settings.no_devices = Some(true);
    batch.record.programs.push(corpus::unit(&input.source, &input.options).declaration);
    let batches = [batch];
    let report = conclude(Run::prepare(&batches, None).check(&batches, &|_, _, _| {}));
    let quote = |finding: Text| {
        let place = finding.site.place.as_ref();
        let text = place.and_then(|place| place.file().text().lines().nth(place.start().line - 1));
        (Claim::of(&finding), text.unwrap_or_default().trim().chars().take(160).collect())
    };
    Text::all(&report).filter(|finding| finding.level == Level::Warning).map(quote).collect()
}
