//! Compares clcheck with clang, line by line, on clang's own `SemaOpenCL` tests.

use std::collections::BTreeSet;

use clcheck_profile::{Profile, Support};
use clcheck_program::Version;

use super::answer::{Answer, Line};
use super::clang::{self, Clang};
use super::flags::Flags;
use super::goals::Goals;
use super::in_parallel;
use super::inputs::Input;
use super::ledger::{Case, Ledger};
use super::outcome::{Outcome, Table};
use super::verdict::Verdict;
use crate::{Result, cache, corpus};

/// What a `RUN` line asks for, as far as a device can differ in it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Configuration {
    language: Version,
    definitions: Vec<String>,
    switched_off: BTreeSet<String>,
}

impl Configuration {
    /// `None` for C++, for a particular target, and for a mode that no driver has.
    fn of(command: &str) -> Option<Self> {
        let command = command.split_once("%clang_cc1")?.1.split('|').next()?;
        let mut words = command.split_whitespace().map(|word| word.trim_matches('"'));
        let (mut language, mut definitions, mut switched_off) =
            (Version::V1_2, Vec::new(), BTreeSet::new());
        while let Some(word) = words.next() {
            let (flag, value) = word.split_once('=').unwrap_or((word, ""));
            match flag {
                "-triple" => {
                    let triple = if value.is_empty() { words.next()? } else { value };
                    if !matches!(triple.split('-').next()?, "spir" | "spir64" | "x86_64") {
                        return None;
                    }
                }
                "-cl-std" if value.contains("++") => return None,
                // The specification has no option for 1.0, so those tests run as 1.1.
                "-cl-std" => {
                    let named = Version::find(&word.replace("=cl", "=CL"));
                    language = named.unwrap_or(Version::V1_1).max(Version::V1_1);
                }
                "-cl-ext" => switch(&mut switched_off, value),
                "-x" if words.next()? != "cl" => return None,
                "-E" | "-fblocks" | "-fms-compatibility" | "-include" | "-include-pch"
                | "-emit-pch" | "-fmodules" => return None,
                // A definition with a space in it cannot be passed to every driver.
                _ if word.starts_with("-D") && word.contains('"') => return None,
                "-D" if value.is_empty() => definitions.push(format!("-D{}", words.next()?)),
                _ if word.starts_with("-D") => definitions.push(word.to_owned()),
                _ => {}
            }
        }
        Some(Self { language, definitions, switched_off })
    }

    /// A device with every capability that does not bring back one that is switched off.
    fn clang(&self) -> Result<Clang> {
        let off = Vec::from_iter(self.switched_off.iter().map(String::as_str));
        let digest = cache::digest(&off);
        let name = format!("clang-{}", if off.is_empty() { "all" } else { &digest[..4] });
        let minimum = Profile::baseline(Version::V3_0, false);
        Clang::new(&name, |capability| {
            let mut profile = minimum.clone();
            profile.grant(capability);
            let is_back = |name: &&str| {
                profile.support(name) == Support::Yes && minimum.support(name) != Support::Yes
            };
            !off.iter().any(is_back)
        })
    }
}

/// Applies a list such as `-all,+cl_khr_fp16`.
fn switch(switched_off: &mut BTreeSet<String>, list: &str) {
    for entry in list.split(',') {
        let names = match entry.trim_start_matches(['+', '-']) {
            "all" => clang::capabilities(),
            name => vec![name.to_owned()],
        };
        if entry.starts_with('-') {
            switched_off.extend(names);
        } else {
            switched_off.retain(|off| !names.contains(off));
        }
    }
}

fn configurations(source: &str) -> BTreeSet<Configuration> {
    let commands = source.lines().filter_map(|line| Some(line.split_once("RUN:")?.1.trim()));
    let script = commands.collect::<Vec<_>>().join("\n").replace("\\\n", " ");
    script.lines().filter_map(Configuration::of).collect()
}

pub fn run(flags: &Flags) -> Result {
    let mut tests = Vec::new();
    for path in corpus::cl_files(corpus::clang_tests()?)? {
        let file = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let source = std::fs::read_to_string(&path)?;
        for configuration in configurations(&source).into_iter().filter(|_| flags.takes(&file)) {
            let definitions = &configuration.definitions;
            let input = Input {
                name: format!("{file}{}", definitions.concat()),
                source: source.clone(),
                options: format!("-cl-std=CL{} {}", configuration.language, definitions.join(" ")),
            };
            tests.push((file.clone(), input, configuration));
        }
    }
    let runs = in_parallel(&tests, |(_, input, configuration)| {
        let clang = configuration.clang()?;
        let verdict = Verdict::of_build(input, clang.profile(input));
        Ok(Case::by_line(&clang.name, input.clone(), clang.answer(input)?, verdict))
    })?;

    let (mut ledger, mut table) = (Ledger::new("sema")?, Table::default());
    let (mut refused_files, mut passed_files) = (BTreeSet::new(), BTreeSet::new());
    let (mut refused_lines, mut missed_lines) = (BTreeSet::new(), BTreeSet::new());
    for ((file, ..), run) in tests.iter().zip(&runs) {
        let mut has_miss = false;
        for (line, case) in by_line(run) {
            let outcome = ledger.enter(&case)?;
            table.add(file, outcome);
            if case.answer.builds() {
                continue;
            }
            // An excused line still counts as one that clang refuses.
            refused_files.insert(file);
            refused_lines.insert((file, line.clone()));
            if outcome != Outcome::Caught {
                missed_lines.insert((file, line));
            }
            has_miss |= outcome == Outcome::Missed;
        }
        if has_miss && run.outcome == Outcome::Missed {
            println!("passes {} {} {}", run.compiler, run.input.name, run.input.options);
            passed_files.insert(file);
        }
    }
    ledger.print()?;
    table.print("Lines, in each configuration");

    let mut goals = Goals::default();
    println!("{} configurations; clang refuses {} files", runs.len(), refused_files.len());
    let caught = refused_lines.len() - missed_lines.len();
    goals.at_least(
        90.0,
        "lines that are errors wherever clang refuses them",
        caught,
        refused_lines.len(),
    );
    goals.none("refused files that pass", passed_files.len());
    goals.sound(&table.sum);
    ledger.audit_excuses(flags, &mut goals);
    goals.finish()
}

/// A case for each line on which either side has an error.
fn by_line(run: &Case) -> Vec<(Line, Case)> {
    let mut lines: BTreeSet<Line> =
        run.answer.errors.iter().filter_map(|e| e.line.clone()).collect();
    // A configuration can break clang's own header, whose lines are none of the test's.
    lines.retain(|line| !line.to_string().starts_with("opencl-c"));
    for claim in &run.verdict.errors {
        if !claim.lines.iter().any(|line| run.answer.error_on(line).is_some()) {
            lines.insert(claim.lines.first().cloned().unwrap_or(Line::new("", 0)));
        }
    }
    if run.verdict.panicked {
        lines.insert(Line::new("", 0));
    }
    let mut cases = Vec::new();
    for line in lines {
        let answer = Answer {
            errors: Vec::from_iter(run.answer.error_on(&line).cloned()),
            ..Answer::default()
        };
        let mut verdict = run.verdict.clone();
        verdict.errors.retain(|claim| {
            claim.lines.contains(&line) || line.number == 0 && claim.lines.is_empty()
        });
        verdict.doubts.retain(|claim| claim.lines.contains(&line));
        let input = Input { name: format!("{}{line}", run.input.name), ..run.input.clone() };
        cases.push((line, Case::by_line(&run.compiler, input, answer, verdict)));
    }
    cases
}
