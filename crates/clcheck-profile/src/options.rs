//! Which build options a driver takes.

use clcheck_program::Version;
use clcheck_program::options::{KnownOption, Origin};

use crate::{Profile, Support};

impl Profile {
    /// Whether the driver takes a build option of the table.
    pub fn takes_option(&self, option: &KnownOption) -> Support {
        let refusal = option.refused_by.iter().find(|(word, _)| self.has_platform(word));
        let is_promised = match option.origin {
            Origin::Standard(from) => self.version.is_some_and(|version| version >= from),
            Origin::Linker => false,
            Origin::Vendors(words) => words.iter().any(|word| self.has_platform(word)),
        };
        match refusal {
            Some((_, seen)) if self.driver.as_ref().is_some_and(|own| own.starts_with(seen)) => {
                Support::No
            }
            None if is_promised || option.origin == Origin::Standard(Version::V1_0) => Support::Yes,
            _ => Support::Unknown,
        }
    }
}
