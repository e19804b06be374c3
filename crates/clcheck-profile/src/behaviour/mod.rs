//! What drivers are known to do. The rows are in `data/drivers.txt`.

mod bug;
mod drivers;
mod table;

use clcheck_frontend::{Limit, Pattern};
use clcheck_program::{Code, Version};

pub use self::bug::{Bug, Condition, OptionShape};
use self::drivers::Drivers;
pub use self::table::BEHAVIOURS;
use super::Profile;

/// One row of the table.
#[derive(Debug)]
pub struct Behaviour {
    /// Its name.
    pub id: &'static str,
    drivers: Vec<Drivers>,
    /// What the row means for a judgement.
    pub effect: Effect,
    /// The bug, if the row is about one.
    pub bug: Option<Bug>,
    /// Where the behaviour is known, in words.
    pub versions: &'static str,
    /// What the driver does, to follow its name.
    pub what: &'static str,
    /// A public report, or where it was observed.
    pub source: &'static str,
    text: &'static str,
}

/// How a row corrects a profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Effect {
    /// It does not: the row is about a [`Bug`].
    Warns,
    /// The driver compiles this language without listing it.
    Takes(Version),
    /// The driver may compile this language without listing it.
    MayTake(Version),
    /// The driver builds some code that needs these capabilities, which it does not list. Spaces
    /// separate them.
    MayBuild(&'static str),
    /// The driver builds a use of this built-in, whatever that needs. Later uses of its rule may fail.
    MayBuildName(&'static str),
    /// The driver builds what meets this rule of the table of built-ins, whatever that needs.
    BuildsRule(&'static str),
    /// Without `-cl-std`, the driver builds some code of later languages.
    MayBuildLaterLanguages,
    /// Without `-cl-std`, the driver compiles OpenCL C 3.0 with generic pointers.
    DefaultsToGenericPointers,
    /// In that language, the driver refuses to pass a generic pointer for a private one.
    InsistsOnPrivatePointers,
    /// The driver builds what has this finding.
    Tolerates(Code),
    /// The driver refuses to build a use of this extension without its pragma.
    InsistsOnPragma(&'static str),
    /// The driver fails on some code that has this finding, if the build has this option.
    MayFail(Code, Option<&'static str>),
    /// The driver builds a program with an `inline` kernel, but leaves the kernel out.
    DropsInlineKernels,
    /// The driver runs a required work-group of this size, whatever limit it reports.
    RunsRequiredGroups(u64),
    /// In any version, the driver refuses a launch that omits a required work-group size.
    InsistsOnRequiredSize,
    /// The driver takes more of this limit than it reports, up to this much.
    Overlooks(Limit, u64),
    /// The driver refuses to build a kernel whose arguments take more bytes than it reports.
    EnforcesParameterBytes,
    /// The driver counts every sampler variable against its limit.
    CountsSamplerVariables,
    /// The driver holds the `constant` variables of all kernels in one buffer.
    PoolsConstantData,
    /// The driver runs kernels with this many bytes of private memory, but not with many more.
    HasPrivateMemory(u64),
    /// The driver takes more constant arguments than it reports, and larger ones.
    OverlooksConstantArguments,
    /// The driver makes a buffer that is larger than it reports, if its memory can hold it.
    OverlooksLargestAllocation,
    /// The driver runs a kernel with a barrier only in work-groups of one.
    BarriersNeedGroupsOfOne,
    /// The driver has the `cl_khr_fp16` that it lists, but reports no properties of `half`.
    OmitsHalfProperties,
    /// The compiler defines clang's macros.
    IsClang,
}

impl Behaviour {
    /// The lines of the row that have this key, such as those of its `sample`.
    pub fn field(&self, key: &str) -> String {
        Vec::from_iter(table::values(self.text, key)).join("\n")
    }

    fn is_about(&self, profile: &Profile) -> bool {
        self.drivers.iter().any(|drivers| drivers.include(profile))
    }
}

/// All that the bugs' triggers look for in a source.
pub fn patterns() -> Vec<Pattern> {
    let conditions = BEHAVIOURS.iter().flat_map(|row| &row.bug).flat_map(|bug| &bug.conditions);
    let pattern = |condition: &Condition| match condition {
        Condition::Source(pattern) => Some(*pattern),
        _ => None,
    };
    conditions.filter_map(pattern).collect()
}

impl Profile {
    /// The rows that may be about the device. A build script has only baselines, and reads none.
    fn rows(&self) -> impl Iterator<Item = &'static Behaviour> + use<> {
        if self.is_baseline { [].iter() } else { BEHAVIOURS.iter() }
    }

    /// The rows that correct the profile with a wanted effect. The effect is tested first, since
    /// matching a driver takes far longer.
    pub fn behaviours(
        &self,
        is_wanted: impl Fn(Effect) -> bool,
    ) -> impl Iterator<Item = &'static Behaviour> {
        self.rows()
            .filter(move |row| row.bug.is_none() && is_wanted(row.effect) && row.is_about(self))
    }

    /// The known bugs of the device's driver.
    pub fn bugs(&self) -> impl Iterator<Item = (&'static Behaviour, &'static Bug)> {
        self.rows().filter_map(|row| Some((row, row.bug.as_ref().filter(|_| row.is_about(self))?)))
    }

    /// The row about the device's driver that has this effect.
    pub fn behaviour(&self, effect: Effect) -> Option<&'static Behaviour> {
        self.rows().find(|row| row.effect == effect && row.is_about(self))
    }

    /// The row by which the driver may build code that needs a capability. The user's correction
    /// of that capability beats the table.
    pub fn leniency(&self, capability: &str) -> Option<&'static Behaviour> {
        if self.corrections.contains_key(capability) {
            return None;
        }
        let names_it = |names: &str| names.split(' ').any(|own| own == capability);
        self.behaviours(|effect| matches!(effect, Effect::MayBuild(names) if names_it(names)))
            .next()
    }
}
