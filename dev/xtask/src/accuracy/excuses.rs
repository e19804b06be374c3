//! Reads `excuses.txt`: the disagreements that are no fault of clcheck's, each with its reason.

use crate::{Result, repository};

/// Starts the name of an input that only a run with `--seed` has.
pub const OTHER_SEED: &str = "seed-";

/// One disagreement, as a line of the file: `CHECK COMPILER INPUT DIGEST OUTCOME CODES`.
pub struct Excuse {
    pub pin: String,
    pub reason: String,
}

impl Excuse {
    pub fn compiler(&self) -> &str {
        self.pin.split(' ').nth(1).unwrap_or_default()
    }

    pub fn is_of_another_seed(&self) -> bool {
        self.pin.split(' ').nth(2).is_some_and(|input| input.starts_with(OTHER_SEED))
    }

    /// The compiler and the input.
    pub fn case(&self) -> String {
        self.pin.split(' ').skip(1).take(2).collect::<Vec<_>>().join(" ")
    }
}

/// The excuses of one check.
pub fn read(check: &str) -> Result<Vec<Excuse>> {
    let text = std::fs::read_to_string(repository().join("dev/xtask/excuses.txt"))?;
    let (mut excuses, mut reason) = (Vec::<Excuse>::new(), None);
    for (index, line) in text.lines().enumerate() {
        let fault = |what: &str| format!("excuses.txt:{}: {what}", index + 1);
        if line.is_empty() {
            reason = None;
        } else if let Some(text) = line.strip_prefix("Reason: ") {
            reason = Some(text);
        } else if !line.starts_with('#') {
            let reason = reason.ok_or_else(|| fault("a pin needs a `Reason: ` above it"))?;
            let words: Vec<&str> = line.split(' ').collect();
            if words.len() != 6
                || !["inputs", "slips", "sema", "fuzz", "limits", "vendor", "seeded"]
                    .contains(&words[0])
            {
                return Err(fault("a pin is `CHECK COMPILER INPUT DIGEST OUTCOME CODES`").into());
            }
            if excuses.iter().any(|excuse| excuse.pin == line) {
                return Err(fault("this pin is given twice").into());
            }
            if words[0] == check {
                excuses.push(Excuse { pin: line.to_owned(), reason: reason.to_owned() });
            }
        }
    }
    Ok(excuses)
}
