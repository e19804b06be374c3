//! The drivers that a row is about.

use clcheck_program::Version;

use crate::Profile;

/// The value of a `drivers` line.
#[derive(Debug, Default)]
pub(super) struct Drivers {
    /// Part of the platform's name.
    platform: &'static str,
    /// Part of the device's name.
    device: &'static str,
    /// Part of the driver's string. The version is the first number from there on.
    driver: &'static str,
    /// `cpu` or `gpu`.
    kind: Option<&'static str>,
    oldest_opencl: Option<Version>,
    from: Option<Vec<u64>>,
    below: Option<Vec<u64>>,
}

impl Drivers {
    pub(super) fn parse(line: &'static str) -> Option<Self> {
        let mut parts = line.split(", ");
        let platform = parts.next().filter(|name| *name != "any").unwrap_or_default();
        let mut drivers = Self { platform, ..Self::default() };
        for part in parts {
            match super::table::first_word(part) {
                (kind @ ("cpu" | "gpu"), "") => drivers.kind = Some(kind),
                ("device", text) => drivers.device = text,
                ("driver", text) => drivers.driver = text,
                ("opencl", text) => drivers.oldest_opencl = Some(Version::find(text)?),
                ("from", text) => drivers.from = Some(first_version(text)?),
                ("below", text) => drivers.below = Some(first_version(text)?),
                _ => return None,
            }
        }
        Some(drivers)
    }

    pub(super) fn include(&self, profile: &Profile) -> bool {
        profile.has_platform(self.platform)
            && profile.name.contains(self.device)
            && self.kind.is_none_or(|kind| profile.types.iter().any(|own| own == kind))
            && profile.version >= self.oldest_opencl
            && self.include_driver(profile.driver.as_deref().unwrap_or_default())
    }

    /// A driver that gives no version is in no range.
    fn include_driver(&self, driver: &str) -> bool {
        let Some((_, rest)) = driver.split_once(self.driver) else { return false };
        self.from.as_ref().is_none_or(|from| first_version(rest).is_some_and(|own| own >= *from))
            && self
                .below
                .as_ref()
                .is_none_or(|end| first_version(rest).is_some_and(|own| own < *end))
    }
}

/// The parts of the first number with dots in a text.
fn first_version(text: &str) -> Option<Vec<u64>> {
    let text = &text[text.find(|c: char| c.is_ascii_digit())?..];
    let number = text.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    Some(number.split('.').map_while(|part| part.parse().ok()).collect())
        .filter(|own: &Vec<_>| !own.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_by_their_numbers() {
        let cases = [
            ("any, from 470.57.02, below 515.43.04", "470.57.02", true),
            ("any, from 470.57.02, below 515.43.04", "470.103.01", true),
            ("any, from 470.57.02, below 515.43.04", "470.42.01", false),
            ("any, from 470.57.02, below 515.43.04", "515.43.04", false),
            ("any, below 4.0", "3.1+debian", true),
            ("any, below 4.0", "10.0", false),
            ("any, below 4.0", "", false),
            ("any, below 4.0", "99999999999999999999999", false),
            ("any, below 26.03", "Oclgrind 21.10", true),
            ("any, driver E031., below 38.11", "OpenCL 2.0 Compiler E031.37.12.01", true),
            ("any, driver E031., below 38.11", "OpenCL 2.0 Compiler E031.38.11.00", false),
            ("any, driver E031., below 38.11", "OpenCL 3.0 Compiler DX.17.75.00", false),
            ("any", "", true),
        ];
        for (line, driver, is_included) in cases {
            let found = Drivers::parse(line).unwrap().include_driver(driver);
            assert_eq!(found, is_included, "{line}: {driver}");
        }
    }
}
