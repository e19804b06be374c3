//! What a twin's records mean, how sure that is, and which of them have one cause.

use std::cmp::Reverse;

use clcheck_program::Code;
use clcheck_report::{Context, Evidence, Impact, Kind, Problem, Words};
use clcheck_sanitizer::{Action, CheckSite, Fault, Object, Record, Twin};
use clcheck_text::words;

use super::{Cause, Unchecked};

/// A mistake that a launch has made.
#[derive(Debug)]
struct Sighting {
    kernel: String,
    record: Record,
    check: CheckSite,
    object: Option<Object>,
    /// Why it may be no mistake.
    doubt: Option<&'static str>,
    /// The launch's place, since each launch may have a mistake of its own.
    launch: String,
}

/// The problems of one launch's log, one for each cause.
pub(crate) fn problems(twin: &Twin, kernel: &str, log: &[u32], launch: &str) -> Vec<Problem> {
    let (records, is_full) = twin.read_log(log);
    let gap = |cause, check: &CheckSite| {
        Problem::new(Unchecked { kernel: kernel.into(), cause }, check.site.clone())
    };
    let (mut gaps, mut seen) =
        (Vec::from_iter(is_full.then(|| gap(Cause::FullLog, &twin.sites[0]))), Vec::new());
    for record in records {
        let check = &twin.sites[record.site];
        match record.fault {
            Fault::NoOrigin => gaps.push(gap(Cause::NoOrigin, check)),
            Fault::TooManyBarriers => gaps.push(gap(Cause::TooManyBarriers, &twin.sites[0])),
            Fault::NoSlab => gaps.push(gap(Cause::NoSlab, check)),
            _ => seen.push(Sighting {
                kernel: kernel.into(),
                object: record.object.map(|own| twin.objects[own].clone()),
                doubt: doubt(twin, &record, check),
                check: check.clone(),
                launch: launch.into(),
                record,
            }),
        }
    }
    // Work-items log in any order.
    seen.sort_by_key(|own| (Reverse(own.class().1), own.rank(), own.record.site));
    let mut causes: Vec<(Sighting, clcheck_text::Site)> = Vec::new();
    for own in seen {
        match causes.iter_mut().find(|(earlier, _)| earlier.explains(&own)) {
            Some((earlier, site)) if earlier.class() == own.class() => {
                site.repeats.extend(own.check.site.place.filter(|place| !site.has_line_of(place)))
            }
            Some(_) => {}
            None => {
                let site = own.check.site.clone();
                causes.push((own, site));
            }
        }
    }
    causes
        .into_iter()
        .map(|(own, site)| Problem::new(own, site).with(Evidence::Seen))
        .chain(gaps)
        .collect()
}

fn doubt(twin: &Twin, record: &Record, check: &CheckSite) -> Option<&'static str> {
    let is_between_writes = check.action == Action::WriteStruct && record.other.1;
    match (record.fault, check.action) {
        (Fault::Race | Fault::NearRace, _) if twin.may_lock => {
            Some("the kernel's atomics may form a lock or a flag that orders the two")
        }
        (Fault::NearRace, _) if check.is_volatile || twin.uses_sub_groups => {
            Some("this holds only on devices that run the two in step")
        }
        (Fault::Race | Fault::NearRace, _) if is_between_writes => {
            Some("it is harmless if both write the same value")
        }
        (Fault::RaceWithAtomic, _) => {
            Some("it is harmless if the old value is as good as the new one")
        }
        (Fault::Unstored | Fault::UnstoredCopy, _) if !check.is_used => {
            Some("it is harmless if no result depends on the value")
        }
        (Fault::Undefined, Action::Operation(_, false)) => {
            Some("the value differs from device to device")
        }
        _ => None,
    }
}

/// `1,000 floats`.
fn count(number: usize, noun: &str) -> String {
    let mut text = words::count(number, noun);
    for end in (1..number.to_string().len()).rev().skip(2).step_by(3) {
        text.insert(end, ',');
    }
    text
}

impl Sighting {
    /// A mistake of a lower rank leads to those of a higher one.
    fn rank(&self) -> u8 {
        match self.class().0 {
            Code::BarrierDivergence => 0,
            Code::OutOfBounds => 1,
            Code::DataRace => 2,
            _ => 3,
        }
    }

    fn explains(&self, other: &Self) -> bool {
        let has_object = self.record.object.is_some() && self.record.object == other.record.object;
        let has_line =
            other.check.site.place.as_ref().is_some_and(|own| self.check.site.has_line_of(own));
        match (self.class().0, other.class().0) {
            // Drivers make anything of a barrier that a part of the group misses.
            (Code::BarrierDivergence, code) => {
                matches!(code, Code::BarrierDivergence | Code::DataRace | Code::Uninitialised)
            }
            // One work-item too many overruns every array that it uses.
            (Code::OutOfBounds, Code::OutOfBounds) => {
                has_object || has_line || self.record.work_item == other.record.work_item
            }
            // What is not read counts as zero.
            (Code::OutOfBounds, Code::UndefinedResult) => other.record.fault == Fault::Undefined,
            (Code::DataRace, Code::DataRace) => has_object || has_line,
            (Code::DataRace, Code::Uninitialised) => has_object,
            (own, code) => {
                own == code && self.record.fault == other.record.fault && (has_object || has_line)
            }
        }
    }

    fn verb(&self) -> &'static str {
        match self.check.action {
            Action::Read => "reads",
            Action::Write | Action::WriteStruct => "writes",
            Action::Update => "updates",
            Action::Barrier | Action::Operation(..) => "gets",
        }
    }

    fn name(&self) -> &str {
        self.object.as_ref().map_or(&self.check.name, |own| &own.name)
    }

    /// `` `out[7]` ``, for the element that has the record's first byte.
    fn element(&self) -> String {
        match &self.object {
            Some(Object { name, element: (_, size), is_array: true, .. }) => {
                format!("`{name}[{}]`", self.record.offset.div_euclid(*size as i64))
            }
            _ => format!("`{}`", self.name()),
        }
    }

    fn outside(&self) -> String {
        let (Record { offset, size, detail, .. }, name) = (&self.record, self.name());
        let (size, array) = (u64::from(*size), self.object.as_ref().filter(|own| own.is_array));
        let has = match array.map(|own| &own.element) {
            _ if size == 0 => "is null".into(),
            Some((ty, bytes))
                if size % bytes == 0 && ty.chars().all(char::is_alphanumeric) && ty != "half" =>
            {
                format!("has {}", count((size / bytes) as usize, ty))
            }
            Some((_, bytes)) if size % bytes == 0 => {
                format!("has {}", count((size / bytes) as usize, "element"))
            }
            _ => format!("has {}", count(size as usize, "byte")),
        };
        let (side, bytes) = (
            if *offset < 0 { "before the start" } else { "past the end" },
            count(*detail as usize, "byte"),
        );
        match array {
            Some(_) if !(0..size as i64).contains(offset) => {
                format!("{} is {side} of `{name}`, which {has}", self.element())
            }
            Some(_) => format!(
                "an access of {bytes} at {} goes {side} of `{name}`, which {has}",
                self.element()
            ),
            None => format!(
                "an access of {bytes} at byte {offset} goes {side} of `{name}`, which {has}"
            ),
        }
    }

    fn race(&self) -> Words {
        let (other, has_written) = &self.record.other;
        let other =
            other.as_ref().map_or("another work-item".into(), |own| format!("work-item {own}"));
        let deed = if *has_written { "writes" } else { "reads" };
        Words::new(format!("two work-items use {} with nothing to order them", self.element()))
            .label(format!("work-item {} {} it here, and {other} {deed} it", self.record.work_item, self.verb()))
            .help("within a group, put a barrier with this memory's fence between the two; across groups, use atomics or two launches")
    }
}

impl Kind for Sighting {
    fn class(&self) -> (Code, Impact) {
        let code = match self.record.fault {
            Fault::Outside | Fault::BadIndex => Code::OutOfBounds,
            Fault::Forbidden => Code::ArgumentMismatch,
            Fault::Unstored | Fault::UnstoredCopy => Code::Uninitialised,
            Fault::Race | Fault::NearRace | Fault::RaceWithAtomic => Code::DataRace,
            Fault::Divergence => Code::BarrierDivergence,
            _ => Code::UndefinedResult,
        };
        (code, if self.doubt.is_some() { Impact::Risk } else { Impact::Breaks })
    }

    fn subject(&self) -> Option<String> {
        Some(format!("{} {}", self.name(), self.launch))
    }

    fn words(&self, _: &Context) -> Words {
        let (Record { offset, size, detail, work_item, .. }, name, element) =
            (&self.record, self.name(), self.element());
        let here = |message: String| {
            Words::new(message).label(format!("work-item {work_item} {} here", self.verb()))
        };
        let words = match (self.record.fault, self.check.action) {
            (Fault::Outside, _) => here(self.outside()),
            (Fault::BadIndex, _) => Words::new(format!(
                "`{name}[{offset}]` is outside `{name}`, which has {}",
                count(*size as usize, "element")
            ))
            .label(format!("work-item {work_item} gets here")),
            (Fault::Misaligned, _) => here(format!(
                "an access at byte {offset} of `{name}` is not aligned to its type's {detail} bytes"
            ))
            .help("use `vload` and `vstore`, which need only an element's alignment"),
            (Fault::Forbidden, _) if self.record.is_read_only() => {
                here(format!("the kernel writes `{name}`, whose buffer is CL_MEM_READ_ONLY"))
            }
            (Fault::Forbidden, _) => {
                here(format!("the kernel reads `{name}`, whose buffer is CL_MEM_WRITE_ONLY"))
            }
            (Fault::Unstored, _) => here(format!("{element} is read, but nothing has stored it")),
            (Fault::UnstoredCopy, _) => here(format!(
                "`{}` is used, but its value comes from a part of `{name}` that nothing has stored",
                self.check.name
            )),
            (Fault::Race | Fault::NearRace | Fault::RaceWithAtomic, _) => self.race(),
            (Fault::Divergence, _) => {
                Words::new(format!("only a part of a work-group gets to `{name}`"))
                    .label(format!("in the group of work-item {work_item}"))
            }
            (_, Action::Operation(what, _)) if what.starts_with("is ") => {
                here(format!("`{}` {what}", self.check.name))
            }
            (_, Action::Operation(what, _)) => here(format!("this {what}")),
            _ => here("the result of this is undefined".into()),
        };
        words.note(format!("seen in a launch of `{}`", self.kernel)).notes(self.doubt)
    }
}
