//! Commands' uses of memory, and the races between them.

use std::collections::VecDeque;

use super::order::{Clock, Stamp};
use super::region::Region;
use crate::protocol::rules::Rule;
use crate::report::{Author, Report};

/// How many unfinished uses of one storage are compared with a new one.
const MOST_ACCESSES: usize = 64;
/// How many races may wait for user events. The rest are not decided.
const MOST_OPEN: usize = 1024;

/// What a command does with some bytes.
#[derive(Clone, Copy)]
pub struct Use {
    pub region: Region,
    pub reads: bool,
    pub writes: bool,
    /// False for a kernel, which may use any part of the region.
    pub is_exact: bool,
}

impl Use {
    pub fn exact(region: Region, writes: bool) -> Self {
        Self { region, reads: !writes, writes, is_exact: true }
    }

    pub fn verb(&self) -> &'static str {
        match (self.is_exact, self.writes) {
            (true, true) => "writes",
            (true, false) => "reads",
            (false, true) => "may write",
            (false, false) => "may read",
        }
    }
}

/// A use by a command that has been enqueued.
#[derive(Clone)]
pub struct Access {
    pub what: Use,
    pub stamp: Stamp,
    /// The user events that the command waits for.
    pub gates: Vec<Stamp>,
    pub author: Author,
}

/// Two commands that only the host can still order, by when it sets their user events.
pub struct OpenRace([Access; 2], Report);

impl Access {
    /// Reports a race with an earlier access, or leaves it open. `clock` is this command's, and
    /// `memory` is what to call the bytes.
    #[inline]
    pub fn compare(&self, clock: &Clock, earlier: &Self, memory: &str, open: &mut Vec<OpenRace>) {
        if (self.what.writes || earlier.what.writes) && !self.follows(clock, earlier) {
            self.compare_unordered(earlier, memory, open);
        }
    }

    fn follows(&self, clock: &Clock, earlier: &Self) -> bool {
        self.stamp.is_in_lane_of(&earlier.stamp) || clock.follows(&earlier.stamp)
    }

    fn compare_unordered(&self, earlier: &Self, memory: &str, open: &mut Vec<OpenRace>) {
        let Some(shared) = self.what.region.overlap(&earlier.what.region) else { return };
        let (rule, bytes) = match self.what.is_exact && earlier.what.is_exact {
            true => (Rule::Race, format!("{} bytes of {memory}", shared.len())),
            false => (Rule::PossibleRace, memory.to_owned()),
        };
        let other = format!("{:?}", earlier.author.function);
        let report =
            self.author.report(rule, &[&self.what.verb(), &bytes, &other, &earlier.what.verb()]);
        let race =
            OpenRace([self.clone(), earlier.clone()], report.labelled([&earlier.author.site]));
        if !race.is_open() {
            race.1.tell();
        } else if open.len() < MOST_OPEN {
            open.push(race);
        }
    }

    /// Whether every race with an earlier access would also be one with this access.
    fn replaces(&self, clock: &Clock, earlier: &Self) -> bool {
        self.what.region.covers(&earlier.what.region)
            && self.follows(clock, earlier)
            && (self.what.writes || !earlier.what.writes)
            && (self.what.is_exact || !earlier.what.is_exact)
    }
}

/// The latest uses of one storage, oldest first.
#[derive(Default)]
pub struct Accesses(VecDeque<Access>);

impl Accesses {
    /// Compares a new access with the others, and keeps it.
    pub fn add(&mut self, access: Access, clock: &Clock, memory: &str, open: &mut Vec<OpenRace>) {
        self.0.retain(|earlier| {
            access.compare(clock, earlier, memory, open);
            !earlier.stamp.is_done() && !access.replaces(clock, earlier)
        });
        if self.0.len() > MOST_ACCESSES {
            self.0.pop_front();
        }
        self.0.push_back(access);
    }

    pub fn unfinished(&self) -> usize {
        self.0.iter().filter(|own| !own.stamp.is_done()).count()
    }
}

impl OpenRace {
    fn is_open(&self) -> bool {
        self.0.iter().flat_map(|own| &own.gates).any(|gate| !gate.is_done())
    }
}

/// Sets a user event, and decides the races that waited for it.
pub fn open_gate(gate: &Stamp, is_complete: bool, open: &mut Vec<OpenRace>) {
    gate.mark_done();
    open.retain(|race| {
        let [a, b] = &race.0;
        // A command never runs if its event fails, and it follows whatever is done by now.
        let is_ordered = |own: &Access, other: &Access| {
            own.gates.iter().any(|own| own.is_in_lane_of(gate))
                && (!is_complete || other.stamp.is_done())
        };
        if is_ordered(a, b) || is_ordered(b, a) {
            return false;
        }
        if !race.is_open() {
            race.1.tell();
        }
        race.is_open()
    });
}
