//! What there is to say about an application's calls, and where each was made.

use std::collections::HashMap;

use clcheck_judge::Finding;
use clcheck_program::Code;
use clcheck_text::Place;

/// Calls that differ only in their numbers get this many findings, each of which costs a backtrace.
const MOST_WORDINGS: usize = 256;

/// What became of a call, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    /// It went through, and clcheck could not look into it.
    Unchecked,
    /// Devices take it, but it is hardly ever meant.
    Doubted,
    /// The wanted device may take it, but its stand-in cannot.
    Hindered,
    /// The device may refuse it, but the real driver did not.
    Tolerated,
    /// It was refused, by the driver or in the device's name.
    Refused,
}

/// A finding about a call, which gets its level and its place once the command has ended.
pub(super) struct Remark {
    pub(super) finding: Finding,
    pub(super) target: usize,
    pub(super) fate: Fate,
    pub(super) ticket: u32,
}

/// A remark's target, code, capability and program.
type Subject = (usize, Code, Option<String>, Option<String>);

#[derive(Default)]
pub(super) struct Remarks {
    pub(super) all: Vec<Remark>,
    /// Whether a remark was dropped, since there were too many like it.
    pub(super) has_overflowed: bool,
    by_subject: HashMap<Subject, Vec<usize>>,
    /// For each ticket, the places in the user's code that made its call.
    callers: Vec<Vec<Place>>,
}

impl Remarks {
    pub(super) fn new_ticket(&mut self) -> u32 {
        self.callers.push(Vec::new());
        (self.callers.len() - 1) as u32
    }

    /// Adds a remark unless it has been made, and returns the ticket for its callers.
    pub(super) fn add(&mut self, finding: Finding, target: usize, fate: Fate) -> Option<u32> {
        self.add_with(finding, (target, fate), None)
    }

    /// Like [`Self::add`], for a call that may have a ticket already.
    pub(super) fn add_with(
        &mut self,
        finding: Finding,
        (target, fate): (usize, Fate),
        ticket: Option<u32>,
    ) -> Option<u32> {
        let subject = (target, finding.code, finding.capability.clone(), finding.program.clone());
        let similar = self.by_subject.get(&subject).map_or(&[][..], Vec::as_slice);
        if let Some(&index) = similar.iter().find(|&&index| self.all[index].finding == finding) {
            let known = &mut self.all[index];
            known.fate = known.fate.max(fate);
            return Some(known.ticket);
        }
        // A refusal is never dropped for the sake of calls that went through.
        if similar.iter().filter(|&&index| self.all[index].fate >= fate).count() >= MOST_WORDINGS {
            self.has_overflowed = true;
            return None;
        }
        let ticket = ticket.unwrap_or_else(|| self.new_ticket());
        self.by_subject.entry(subject).or_default().push(self.all.len());
        self.all.push(Remark { finding, target, fate, ticket });
        Some(ticket)
    }

    pub(super) fn add_caller(&mut self, ticket: u32, place: Option<Place>) {
        if let (Some(callers), Some(place)) = (self.callers.get_mut(ticket as usize), place)
            && !callers.contains(&place)
        {
            callers.push(place);
        }
    }

    pub(super) fn callers(&self, ticket: u32) -> &[Place] {
        &self.callers[ticket as usize]
    }
}
