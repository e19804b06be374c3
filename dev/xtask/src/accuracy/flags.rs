//! The flags that the accuracy checks share.

use crate::{Result, cache, corpus};

#[derive(Default)]
pub struct Flags {
    /// Which slips, mutants or random programs to make.
    pub seed: u64,
    /// How many, if not the usual number.
    pub count: Option<usize>,
    /// Take only one input in this many.
    pub slice: Option<u64>,
    /// Take only the inputs with this in their names.
    pub only: Option<String>,
    /// Take only the `real`, `mutated` or `generated` inputs.
    pub group: Option<String>,
    /// Ask only these compilers.
    pub on: Vec<String>,
    /// Take these packages' kernels instead of the usual inputs.
    pub packages: Vec<String>,
    /// Leave these packages out.
    pub without: Vec<String>,
}

impl Flags {
    pub fn parse(words: &[&str]) -> Result<Self> {
        let mut flags = Self::default();
        for pair in words.chunks(2) {
            let &[flag, value] = pair else {
                return Err(format!("{} needs a value", pair[0]).into());
            };
            let number = || value.parse::<u64>().map_err(|_| format!("{flag} needs a number"));
            let list = || value.split(',').map(str::to_owned).collect();
            match flag {
                "--seed" => flags.seed = number()?,
                "--count" => flags.count = Some(usize::try_from(number()?)?),
                "--slice" => flags.slice = Some(number()?.max(1)),
                "--only" => flags.only = Some(value.to_owned()),
                "--group" => flags.group = Some(value.to_owned()),
                "--on" => flags.on = list(),
                "--packages" => flags.packages = list(),
                "--without" => flags.without = list(),
                _ => return Err(format!("unknown flag {flag}\n{}", super::USAGE).into()),
            }
        }
        Ok(flags)
    }

    /// Whether the run has all of the usual inputs, and so every one that an excuse can name.
    pub fn is_whole(&self) -> bool {
        self.seed == 0
            && self.count.is_none()
            && self.slice.is_none()
            && self.only.is_none()
            && self.group.is_none()
            && self.packages.is_empty()
            && self.without.is_empty()
    }

    /// Whether the input with this name takes part.
    pub fn takes(&self, name: &str) -> bool {
        self.only.as_ref().is_none_or(|part| name.contains(part))
            && self.slice.is_none_or(|slice| cache::hash(&[name]).is_multiple_of(slice))
    }

    pub fn asks(&self, compiler: &str) -> bool {
        self.on.is_empty() || self.on.iter().any(|name| compiler.starts_with(name))
    }

    pub fn packages(&self) -> Vec<&str> {
        let mut packages: Vec<&str> = self.packages.iter().map(String::as_str).collect();
        if packages.is_empty() {
            packages = corpus::PACKAGES.to_vec();
        }
        packages.retain(|package| !self.without.iter().any(|name| name == package));
        packages
    }

    /// Random numbers that depend only on the seed and a name, so that a slice is part of the whole.
    pub fn random(&self, name: &str) -> fastrand::Rng {
        fastrand::Rng::with_seed(cache::hash(&[&self.seed.to_string(), name]))
    }
}
