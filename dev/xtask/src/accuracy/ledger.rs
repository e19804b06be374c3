//! Collects a check's disagreements, excuses the pinned ones, and writes out the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use super::answer::{Answer, Line};
use super::excuses::{self, Excuse};
use super::flags::Flags;
use super::goals::Goals;
use super::inputs::Input;
use super::outcome::Outcome;
use super::verdict::Verdict;
use crate::{Result, cache, scratch};

/// One input on one compiler.
pub struct Case {
    pub compiler: String,
    pub input: Input,
    pub answer: Answer,
    pub verdict: Verdict,
    pub outcome: Outcome,
}

impl Case {
    pub fn by_line(compiler: &str, input: Input, answer: Answer, verdict: Verdict) -> Self {
        let outcome = Outcome::by_line(&verdict, &answer);
        Self { compiler: compiler.to_owned(), input, answer, verdict, outcome }
    }

    /// The compiler and the input.
    fn name(&self) -> String {
        format!("{} {},{}", self.compiler, self.input.name, self.input.language())
    }

    /// What an excuse must say. It changes with the source and with the kind of disagreement.
    fn pin(&self, check: &str) -> String {
        let codes: BTreeSet<&str> = self.verdict.errors.iter().map(|claim| claim.code).collect();
        let codes = if codes.is_empty() { "-".into() } else { Vec::from_iter(codes).join(",") };
        let digest = &cache::digest(&[&self.input.source])[..8];
        format!("{check} {} {digest} {} {codes}", self.name(), self.outcome.name())
    }

    /// The source of the line that the disagreement is about.
    fn excerpt(&self) -> Option<String> {
        let ours = || self.verdict.claims().first()?.lines.first();
        let line: &Line = self.answer.errors.first().and_then(|e| e.line.as_ref()).or_else(ours)?;
        if !line.header.is_empty() {
            return None;
        }
        let text = self.input.source.lines().nth(line.number.checked_sub(1)?)?;
        Some(text.trim().chars().take(160).collect())
    }
}

pub struct Ledger {
    check: &'static str,
    folder: PathBuf,
    excuses: Vec<Excuse>,
    used_pins: BTreeSet<String>,
    compilers: BTreeSet<String>,
    cases: BTreeSet<String>,
    /// For each outcome: a heading to sort by, the description and the pin.
    disagreements: BTreeMap<Outcome, Vec<[String; 3]>>,
}

impl Ledger {
    pub fn new(check: &'static str) -> Result<Self> {
        let name = format!("disagreements/{check}");
        std::fs::remove_dir_all(scratch(&name)?)?;
        Ok(Self {
            check,
            folder: scratch(&name)?,
            excuses: excuses::read(check)?,
            used_pins: BTreeSet::new(),
            compilers: BTreeSet::new(),
            cases: BTreeSet::new(),
            disagreements: BTreeMap::new(),
        })
    }

    /// Returns the outcome to count.
    pub fn enter(&mut self, case: &Case) -> Result<Outcome> {
        self.compilers.insert(case.compiler.clone());
        self.cases.insert(case.name());
        if case.outcome.is_agreement() {
            return Ok(case.outcome);
        }
        let pin = case.pin(self.check);
        if self.excuses.iter().any(|excuse| excuse.pin == pin) {
            self.used_pins.insert(pin);
            return Ok(Outcome::Excused);
        }
        let file = format!("{}.cl", &cache::digest(&[&pin])[..8]);
        let first = case.answer.errors.first();
        let theirs = first.map_or("builds".into(), ToString::to_string);
        let ours: Vec<String> = case.verdict.claims().iter().map(ToString::to_string).collect();
        // The notes come last, so that the lines keep their numbers.
        let mut text = format!("{}\n\n// {pin}\n// {}\n", case.input.source, case.input.options);
        for note in [format!("{}: {theirs}", case.compiler)].iter().chain(&ours) {
            text += &format!("// {note}\n");
        }
        std::fs::write(self.folder.join(&file), text)?;

        let our_first = ours.first().map_or("nothing", String::as_str);
        let excerpt = case.excerpt().unwrap_or_default();
        let description =
            format!("{file} {} | THEY {theirs} | WE {our_first} | {excerpt}", case.name());
        let heading = match (first, case.verdict.claims().first()) {
            (Some(error), _) => error.message.clone(),
            (None, Some(claim)) => claim.message.clone(),
            (None, None) => String::new(),
        };
        self.disagreements.entry(case.outcome).or_default().push([heading, description, pin]);
        Ok(case.outcome)
    }

    /// Prints the disagreements by kind, with like messages together.
    pub fn print(&mut self) -> Result {
        let mut pins = String::new();
        for (outcome, entries) in &mut self.disagreements {
            entries.sort();
            println!("\n## {} ({})", outcome.name(), entries.len());
            for [_, description, pin] in entries.iter() {
                println!("{} {description}", outcome.name());
                pins += &format!("# {description}\n{pin}\n");
            }
        }
        std::fs::write(self.folder.join("pins.txt"), pins)?;
        println!("\nThe disagreements and their pins are in {}", self.folder.display());
        Ok(())
    }

    /// Prints the reasons that were used. An excuse is stale if its case came out otherwise, or if
    /// a whole run of its compiler has no such case.
    pub fn audit_excuses(&self, flags: &Flags, goals: &mut Goals) {
        let (mut reasons, mut stale) = (BTreeMap::<&str, usize>::new(), 0);
        for excuse in &self.excuses {
            let compiler_ran = flags.on.is_empty() || self.compilers.contains(excuse.compiler());
            let is_expected = flags.is_whole() && compiler_ran && !excuse.is_of_another_seed();
            if self.used_pins.contains(&excuse.pin) {
                *reasons.entry(&excuse.reason).or_default() += 1;
            } else if is_expected || self.cases.contains(&excuse.case()) {
                println!("stale {}", excuse.pin);
                stale += 1;
            }
        }
        for (reason, count) in reasons {
            println!("excused {count}: {reason}");
        }
        goals.none("stale excuses", stale);
    }
}
