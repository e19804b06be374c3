//! The log that a twin writes, and what it means.

use std::fmt;

use crate::Twin;

/// The count of records, and then the launch's shape.
pub const HEADER_WORDS: u32 = 16;
pub(crate) const RECORDS: u32 = 48;
/// The words of a record. The first identifies it, with its site and its fault.
pub const RECORD_WORDS: u32 = 8;
/// The words of the whole log. Its last record takes all that there is no room for.
pub const LOG_WORDS: u32 = HEADER_WORDS + (RECORDS + 1) * RECORD_WORDS;

type Words = [u32; RECORD_WORDS as usize];

macro_rules! faults {
    ($($(#[$doc:meta])+ $fault:ident = $name:literal,)+) => {
        /// What a check has found.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Fault {
            $($(#[$doc])+ $fault,)+
        }

        /// Each fault, with its name in `runtime.cl`.
        pub(crate) const FAULTS: &[(Fault, &str)] = &[$((Fault::$fault, $name)),+];
    };
}

faults! {
    /// An access of `detail` bytes is outside its object.
    Outside = "OUTSIDE",
    /// The index `offset` is outside a member array of `size` elements.
    BadIndex = "BAD_INDEX",
    /// An address is no multiple of `detail`.
    Misaligned = "MISALIGNED",
    /// The buffer's flags rule the access out.
    Forbidden = "FORBIDDEN",
    /// The bytes were never stored.
    Unstored = "UNSTORED",
    /// A variable holds a value that was copied from such bytes of the object.
    UnstoredCopy = "UNSTORED_COPY",
    /// Two work-items race.
    Race = "RACE",
    /// They are close enough to run in step on some devices.
    NearRace = "NEAR_RACE",
    /// One only reads, and the other's access is atomic.
    RaceWithAtomic = "RACE_WITH_ATOMIC",
    /// Only a part of a group gets to a barrier.
    Divergence = "DIVERGENCE",
    /// An operand is outside the operation's domain.
    Undefined = "UNDEFINED",
    /// A pointer's object is not known.
    NoOrigin = "NO_ORIGIN",
    /// The cells cannot count any more barriers.
    TooManyBarriers = "TOO_MANY_BARRIERS",
    /// More groups ran at once than there are slabs.
    NoSlab = "NO_SLAB",
}

/// A work-item's global id, in as many dimensions as its launch has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WorkItem(Vec<u64>);

impl fmt::Display for WorkItem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ids: Vec<String> = self.0.iter().map(u64::to_string).collect();
        if let [only] = &ids[..] { f.write_str(only) } else { write!(f, "({})", ids.join(", ")) }
    }
}

/// The first time that one check found one fault in a launch.
#[derive(Clone, Debug)]
pub struct Record {
    /// The index in [`Twin::sites`].
    pub site: usize,
    /// What was found.
    pub fault: Fault,
    /// The index in [`Twin::objects`], if the fault is about an object.
    pub object: Option<usize>,
    /// The bytes from the object's start.
    pub offset: i64,
    /// The object's bytes.
    pub size: u32,
    /// A number whose meaning depends on the fault.
    pub detail: u32,
    /// Who found it.
    pub work_item: WorkItem,
    /// For a race, the other work-item if it is known, and whether that one wrote.
    pub other: (Option<WorkItem>, bool),
}

impl Record {
    /// For [`Fault::Forbidden`], whether the buffer is read-only and not write-only.
    pub fn is_read_only(&self) -> bool {
        self.detail >> 20 & 1 == 1
    }
}

impl Twin {
    /// The records of a log, and whether it was too short for all.
    pub fn read_log(&self, log: &[u32]) -> (Vec<Record>, bool) {
        let Some((header, records)) = log.split_first_chunk::<{ HEADER_WORDS as usize }>() else {
            return Default::default();
        };
        if header[11] != self.stamp {
            return Default::default();
        }
        let [count, x, y, z, groups_x, groups_y, ..] = *header;
        let item_bits = (x.saturating_mul(y).saturating_mul(z).max(1) - 1)
            .checked_ilog2()
            .map_or(0, |bits| bits + 1);
        let work_item = |group: u32, item: u32| {
            let split = |linear: u32, [x, y]: [u32; 2]| {
                [linear % x.max(1), linear / x.max(1) % y.max(1), linear / x.max(1) / y.max(1)]
            };
            let (groups, items) = (split(group, [groups_x, groups_y]), split(item, [x, y]));
            let id = |axis: usize| {
                u64::from(groups[axis]) * u64::from(header[1 + axis])
                    + u64::from(items[axis])
                    + u64::from(header[6 + axis])
            };
            WorkItem((0..header[9].clamp(1, 3) as usize).map(id).collect())
        };
        let record = |&[key, id, low, high, size, detail, group, item]: &Words| {
            let (site, fault) = (key >> 5, key & 31);
            let is_local = id >> 30 == 1;
            let other_group =
                if is_local { group } else { (detail & 0x7FF_FFFF).checked_shr(item_bits)? };
            let (own, other) =
                (work_item(group, item), work_item(other_group, detail & ((1 << item_bits) - 1)));
            // A cell that several work-items share has only one of them, which may be this one.
            let is_known = (is_local || header[10] != 0) && other != own;
            Some(Record {
                site: Some(site as usize).filter(|own| *own < self.sites.len())?,
                fault: FAULTS.get(fault as usize)?.0,
                object: (id as usize & 0xF_FFFF)
                    .checked_sub(1)
                    .filter(|own| *own < self.objects.len()),
                offset: (u64::from(high) << 32 | u64::from(low)) as i64,
                size,
                detail,
                work_item: own,
                other: (is_known.then_some(other), detail >> 30 != 1),
            })
        };
        (
            records
                .as_chunks()
                .0
                .iter()
                .take(count.min(RECORDS) as usize)
                .filter_map(record)
                .collect(),
            count > RECORDS,
        )
    }
}
