//! The order between commands, as vector clocks.
//!
//! A *lane* is a sequence of commands of which each follows the last. An in-order queue is one
//! lane, and an out-of-order queue has several. A clock leaves out what the host knows to be
//! complete, so it is only as long as the work in flight is wide.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Beyond this many independent commands in flight in one queue, some are taken to follow others.
/// That can hide a race, but never makes one up.
const MOST_LANES: usize = 64;

#[derive(Default)]
struct Lane {
    /// How many of its commands the host knows to be complete.
    completed: AtomicU64,
    is_user_event: bool,
}

/// One command, or one user event.
#[derive(Clone)]
pub struct Stamp {
    lane: Arc<Lane>,
    tick: u64,
}

impl Stamp {
    pub fn is_done(&self) -> bool {
        self.lane.completed.load(Ordering::Relaxed) >= self.tick
    }

    pub fn mark_done(&self) {
        self.lane.completed.fetch_max(self.tick, Ordering::Relaxed);
    }

    pub fn is_in_lane_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.lane, &other.lane)
    }
}

/// The last command of each lane that something follows.
#[derive(Clone, Default)]
pub struct Clock(Vec<Stamp>);

impl Clock {
    pub fn of_user_event() -> Self {
        Self(vec![Stamp {
            lane: Arc::new(Lane { is_user_event: true, ..Lane::default() }),
            tick: 1,
        }])
    }

    pub fn add(&mut self, stamp: &Stamp) {
        match self.0.iter_mut().find(|own| own.is_in_lane_of(stamp)) {
            Some(own) => own.tick = own.tick.max(stamp.tick),
            None => self.0.push(stamp.clone()),
        }
    }

    pub fn join(&mut self, other: &Self) {
        other.0.iter().for_each(|stamp| self.add(stamp));
        self.0.retain(|own| !own.is_done());
    }

    /// Whether what has this clock follows a command.
    pub fn follows(&self, stamp: &Stamp) -> bool {
        stamp.is_done()
            || self.0.iter().any(|own| own.is_in_lane_of(stamp) && own.tick >= stamp.tick)
    }

    pub fn is_done(&self) -> bool {
        self.0.iter().all(Stamp::is_done)
    }

    /// Notes that the host has seen its commands complete.
    pub fn mark_done(&self) {
        self.0.iter().filter(|own| !own.lane.is_user_event).for_each(Stamp::mark_done);
    }

    /// The user events that it waits for, and whose status is not yet set.
    pub fn gates(&self) -> Vec<Stamp> {
        self.0.iter().filter(|own| own.lane.is_user_event && !own.is_done()).cloned().collect()
    }
}

/// How a command stands to the others of its queue.
#[derive(Clone, Copy, Default)]
pub struct Role {
    /// Whether it follows all earlier commands, as a marker with no wait list does.
    pub follows_all: bool,
    /// Whether all later commands follow it, as they do a barrier.
    pub is_barrier: bool,
}

#[derive(Default)]
pub struct QueueOrder {
    /// The last command of each lane.
    lanes: Vec<Stamp>,
    /// What every later command follows.
    floor: Clock,
    /// All that has been enqueued.
    pub all: Clock,
}

impl QueueOrder {
    /// Adds a command that waits for `clock`, which becomes the command's own.
    pub fn enqueue(&mut self, clock: &mut Clock, role: Role) -> Stamp {
        clock.join(if role.follows_all { &self.all } else { &self.floor });
        let index = self.lanes.iter().position(|last| clock.follows(last)).unwrap_or_else(|| {
            if self.lanes.len() < MOST_LANES {
                self.lanes.push(Stamp { lane: Arc::default(), tick: 0 });
            } else {
                self.lanes.rotate_left(1);
            }
            self.lanes.len() - 1
        });
        self.lanes[index].tick += 1;
        clock.add(&self.lanes[index]);
        self.all.join(clock);
        if role.is_barrier {
            self.floor.join(clock);
        }
        self.lanes[index].clone()
    }
}
