//! Time and memory on hashcat's kernels, which are large and share most of their headers.

use std::path::PathBuf;
use std::process::Command;

use super::checks::{clang, offline_check};
use super::measure::{Goal, cpu_seconds, mebibytes, medians, row};
use crate::{Result, corpus, scratch};

/// Some of the kernels, and options that suit all of them.
struct Sample {
    kernels: Vec<PathBuf>,
    options: String,
}

impl Sample {
    /// `count` kernels at even steps through the sorted list, so that none is picked by hand.
    fn of(count: usize) -> Result<Self> {
        let mut all = corpus::kernels(corpus::HASHCAT)?;
        // A hash mode's kernel is named `m` and its number. The other files are mostly headers.
        all.retain(|path| {
            let name = path.file_name().unwrap_or_default().as_encoded_bytes();
            matches!(name, [b'm', b'0'..=b'9', ..])
        });
        if all.len() < count {
            return Err(format!("hashcat has only {} kernels", all.len()).into());
        }
        let kernels: Vec<_> = (0..count).map(|n| all[n * all.len() / count].clone()).collect();
        let mut sources = String::new();
        for kernel in &kernels {
            sources += clcheck_text::files::read(kernel)?.text();
        }
        Ok(Self { options: corpus::hashcat_options(&kernels[0], &sources), kernels })
    }

    /// The same kernels with their headers named plainly, so that those are embedded.
    fn with_plain_includes(&self) -> Result<Self> {
        let mut kernels = Vec::new();
        for kernel in &self.kernels {
            let mut plain = String::new();
            for line in clcheck_text::files::read(kernel)?.text().lines() {
                match line.strip_prefix("#include M2S(INCLUDE_PATH/") {
                    Some(rest) => plain += &format!("#include \"{}\n", rest.replace(')', "\"")),
                    None => plain += &format!("{line}\n"),
                }
            }
            let path = scratch("bench/hashcat")?.join(kernel.file_name().unwrap_or_default());
            std::fs::write(&path, plain)?;
            kernels.push(path);
        }
        Ok(Self { kernels, options: self.options.clone() })
    }

    fn check(&self, kernels: &[PathBuf]) -> Command {
        let mut command = offline_check(kernels);
        command.arg(format!("--options={}", self.options));
        command
    }
}

pub fn against_clang() -> Result {
    let sample = Sample::of(24)?;
    let together = || cpu_seconds(&mut sample.check(&sample.kernels));
    let apart = || sample.kernels.chunks(1).map(|one| cpu_seconds(&mut sample.check(one))).sum();
    let compile = |kernel: &PathBuf| cpu_seconds(clang(kernel).args(sample.options.split(' ')));
    let baseline = || sample.kernels.iter().map(compile).sum();
    let [together, apart, baseline] = medians(3, [&together, &apart, &baseline])?;
    row(
        "24 of hashcat's kernels, against clang",
        "s CPU",
        [together, baseline],
        Goal::TimesLess(10.0),
    );
    row("The same with a process for each kernel", "s CPU", [apart, baseline], Goal::None);
    Ok(())
}

pub fn memory() -> Result {
    let (many, few) = (Sample::of(120)?, Sample::of(12)?);
    let compare = |work: &str, many: &Sample, few: &Sample| -> Result {
        let peak = |sample: &Sample| mebibytes(&sample.check(&sample.kernels));
        row(work, "MiB", medians(3, [&|| peak(many), &|| peak(few)])?, Goal::AtMost(2.0));
        Ok(())
    };
    compare("Peak memory for 120 of hashcat's kernels, against 12", &many, &few)?;
    compare(
        "The same with their headers embedded",
        &many.with_plain_includes()?,
        &few.with_plain_includes()?,
    )
}
