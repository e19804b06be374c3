//! Takes a sample of inputs to a driver on another machine, and compares its answers.

use std::path::Path;

use clcheck_profile::{Profile, stored};
use clcheck_program::Version;
use serde::{Deserialize, Serialize};

use super::answer::Answer;
use super::flags::Flags;
use super::goals::Goals;
use super::inputs::{self, Input};
use super::ledger::{Case, Ledger};
use super::outcome::Table;
use super::verdict::Verdict;
use super::{in_parallel, slips};
use crate::{Result, cache, corpus};

/// The sources of a sample, so that it is easy to carry.
const MOST_BYTES: usize = 20 << 20;
const MOST_BYTES_OF_ONE: usize = 100 << 10;

#[derive(Serialize, Deserialize)]
struct Entry {
    group: String,
    input: Input,
    /// What clcheck said at the time, for a reader. The comparison judges afresh.
    errors: Vec<String>,
}

/// The first line that `build.py` writes.
#[derive(Deserialize)]
struct Device {
    name: String,
    driver: String,
}

/// Each later line.
#[derive(Deserialize)]
struct Reply {
    index: usize,
    builds: bool,
    log: String,
}

/// The tests' sample of each cause of an error, if it is in OpenCL C 1.2.
fn mistakes() -> Vec<Input> {
    let text = include_str!("../../../../crates/clcheck-judge/tests/data/mistakes.txt");
    let mut inputs = Vec::new();
    for line in text.lines().filter(|line| line.starts_with(char::is_alphabetic)) {
        let (cause, marked) = line.split_once(' ').unwrap_or_default();
        inputs.push(Input {
            name: format!("{cause}-{}", &cache::digest(&[marked])[..6]),
            source: marked.replace('@', ""),
            options: "-cl-std=CL1.2".into(),
        });
    }
    inputs
}

/// Writes `sample.json` with mistakes, slips and real kernels, and `build.py` to build them.
pub fn export(folder: &Path, flags: &Flags) -> Result {
    let devices = slips::devices()?;
    let mut chosen: Vec<(&str, Input)> = Vec::new();
    chosen.extend(slips::make(flags, &devices)?.into_iter().map(|slip| ("slips", slip.input)));
    for package in flags.packages().into_iter().filter(|package| *package != corpus::HASHCAT) {
        let kernels = inputs::real(package)?.into_iter().filter(|input| flags.takes(&input.name));
        chosen.extend(kernels.map(|input| ("real", input)));
    }
    chosen.retain(|(_, input)| {
        input.language() == Version::V1_2 && input.source.len() <= MOST_BYTES_OF_ONE
    });
    // In this order, a run that is cut short is still a fair sample.
    chosen.sort_by_cached_key(|(_, input)| cache::hash(&["order", &input.name]));
    let mut bytes = 0;
    chosen.retain(|(_, input)| {
        bytes += input.source.len();
        bytes <= MOST_BYTES
    });
    chosen.splice(0..0, mistakes().into_iter().map(|input| ("mistakes", input)));
    let entries = in_parallel(&chosen, |(group, input)| {
        let verdict = Verdict::of_build(input, devices[0].profile(input));
        let errors = verdict.errors.iter().map(ToString::to_string).collect();
        Ok(Entry { group: group.to_string(), input: input.clone(), errors })
    })?;
    std::fs::create_dir_all(folder)?;
    std::fs::write(folder.join("sample.json"), serde_json::to_vec(&entries)?)?;
    std::fs::write(folder.join("build.py"), include_str!("build.py"))?;
    println!("{} inputs are in {}", entries.len(), folder.display());
    Ok(())
}

/// Compares the `answers.jsonl` beside a sample with clcheck's verdicts on a built-in profile.
pub fn compare(folder: &Path, profile: &str) -> Result {
    let Ok([profile]) = <[Profile; 1]>::try_from(stored::built_in(profile)) else {
        return Err(format!("`{profile}` is not the id of a built-in profile").into());
    };
    let read = |name: &str| {
        let path = folder.join(name);
        std::fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))
    };
    let entries: Vec<Entry> = serde_json::from_str(&read("sample.json")?)?;
    let answers = read("answers.jsonl")?;
    let mut lines = answers.lines();
    let device: Device = serde_json::from_str(lines.next().ok_or("answers.jsonl is empty")?)?;
    let replies: Vec<Reply> = lines.map(serde_json::from_str).collect::<serde_json::Result<_>>()?;
    if replies.is_empty() {
        return Err("answers.jsonl has no answer".into());
    }

    let cases = in_parallel(&replies, |reply| {
        let entry = entries.get(reply.index).ok_or("the answers are of another sample")?;
        let answer = if reply.builds { Answer::default() } else { Answer::refusal(&reply.log) };
        let verdict = Verdict::of_build(&entry.input, &profile);
        Ok((&entry.group, Case::by_line("driver", entry.input.clone(), answer, verdict)))
    })?;
    let (mut ledger, mut table) = (Ledger::new("compare")?, Table::default());
    for (group, case) in &cases {
        table.add(group, ledger.enter(case)?);
    }
    ledger.print()?;
    table.print(&format!("{} {}", device.name, device.driver));
    println!("{} of {} inputs were answered", cases.len(), entries.len());
    let mut goals = Goals::default();
    goals.sound(&table.sum);
    goals.finish()
}
