//! Reads `data/drivers.txt`, whose head describes the rows.

use std::sync::LazyLock;

use clcheck_frontend::{Construct, Limit, Pattern};
use clcheck_program::{Code, Version};

use super::drivers::Drivers;
use super::{Behaviour, Bug, Condition, Effect, OptionShape};

/// Every row.
pub static BEHAVIOURS: LazyLock<Vec<Behaviour>> = LazyLock::new(|| {
    let rows = include_str!("../../data/drivers.txt").split("\n[").skip(1);
    rows.map(|text| row(text).unwrap_or_else(|| panic!("a malformed row: [{text}"))).collect()
});

/// The values of a row's lines with this key.
pub(super) fn values(text: &'static str, key: &str) -> impl Iterator<Item = &'static str> {
    text.lines().filter_map(move |line| line.strip_prefix(key)?.strip_prefix(": "))
}

pub(super) fn first_word(text: &'static str) -> (&'static str, &'static str) {
    text.split_once(' ').unwrap_or((text, ""))
}

fn row(text: &'static str) -> Option<Behaviour> {
    let value = |key| values(text, key).next();
    let bug = match value("refuses").or(value("mishandles")) {
        Some(trigger) => Some(Bug {
            conditions: trigger.split(", ").map(condition).collect::<Option<_>>()?,
            fails_build: value("refuses").is_some(),
            advice: value("advice")?,
        }),
        None => None,
    };
    Some(Behaviour {
        id: text.split_once(']')?.0,
        drivers: values(text, "drivers").map(Drivers::parse).collect::<Option<_>>()?,
        effect: if bug.is_some() { Effect::Warns } else { effect(value("effect")?)? },
        bug,
        versions: value("versions")?,
        what: value("what")?,
        source: value("source")?,
        text,
    })
}

fn effect(line: &'static str) -> Option<Effect> {
    let (name, rest) = first_word(line);
    let (first, second) = first_word(rest);
    let second = Some(second).filter(|word| !word.is_empty());
    Some(match name {
        "takes" => Effect::Takes(Version::find(rest)?),
        "may-take" => Effect::MayTake(Version::find(rest)?),
        "may-build" => Effect::MayBuild(rest),
        "may-build-name" => Effect::MayBuildName(rest),
        "builds-rule" => Effect::BuildsRule(rest),
        "may-build-later-languages" => Effect::MayBuildLaterLanguages,
        "defaults-to-generic-pointers" => Effect::DefaultsToGenericPointers,
        "insists-on-private-pointers" => Effect::InsistsOnPrivatePointers,
        "tolerates" => Effect::Tolerates(Code::parse(rest).ok()?),
        "insists-on-pragma" => Effect::InsistsOnPragma(rest),
        "may-fail" => Effect::MayFail(Code::parse(first).ok()?, second),
        "drops-inline-kernels" => Effect::DropsInlineKernels,
        "runs-required-groups" => Effect::RunsRequiredGroups(rest.parse().ok()?),
        "insists-on-required-size" => Effect::InsistsOnRequiredSize,
        "overlooks" => Effect::Overlooks(
            Limit::from_key(first)?,
            second.map_or(Ok(u64::MAX), str::parse).ok()?,
        ),
        "enforces-parameter-bytes" => Effect::EnforcesParameterBytes,
        "counts-sampler-variables" => Effect::CountsSamplerVariables,
        "pools-constant-data" => Effect::PoolsConstantData,
        "has-private-memory" => Effect::HasPrivateMemory(rest.parse().ok()?),
        "overlooks-constant-arguments" => Effect::OverlooksConstantArguments,
        "overlooks-largest-allocation" => Effect::OverlooksLargestAllocation,
        "barriers-need-groups-of-one" => Effect::BarriersNeedGroupsOfOne,
        "omits-half-properties" => Effect::OmitsHalfProperties,
        "is-clang" => Effect::IsClang,
        _ => return None,
    })
}

fn condition(text: &'static str) -> Option<Condition> {
    Some(match first_word(text) {
        ("call", rest) => {
            let (names, types) = rest.split_once(" of ").unwrap_or((rest, ""));
            Condition::Source(Pattern::Call { names, types })
        }
        ("function", names) => Condition::Source(Pattern::Function(names)),
        ("construct", name) => Condition::Source(Pattern::Construct(construct(name)?)),
        ("define", name) => Condition::Defines(name),
        ("options", "two-spaces") => Condition::Options(OptionShape::TwoSpaces),
        ("options", "include-dot") => Condition::Options(OptionShape::IncludeDot),
        ("options", "quoted-include") => Condition::Options(OptionShape::QuotedInclude),
        ("options", "quoted-value") => Condition::Options(OptionShape::QuotedValue),
        ("compiled-apart", "") => Condition::CompiledApart,
        ("optimised", "") => Condition::Optimised,
        ("host", rest) => match first_word(rest) {
            (function, "") => Condition::Host(function, 0),
            (function, bytes) => Condition::Host(function, bytes.parse().ok()?),
        },
        _ => return None,
    })
}

fn construct(name: &str) -> Option<Construct> {
    Some(match name {
        "constant-array-in-literal" => Construct::ConstantArrayInLiteral,
        "converted-atomic-operand" => Construct::ConvertedAtomicOperand,
        "lasting-pointer" => Construct::LastingPointer,
        "lasting-pointer-array" => Construct::LastingPointerArray,
        "long-kernel-name" => Construct::LongKernelName,
        "rotation-by-shifts" => Construct::RotationByShifts,
        "size-of-fourth-dimension" => Construct::SizeOfFourthDimension,
        "struct-parameter-with-double" => Construct::StructParameterWithDouble,
        "volatile-variable" => Construct::VolatileVariable,
        _ => return None,
    })
}
