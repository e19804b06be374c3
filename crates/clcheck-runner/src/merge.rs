//! Merges the objections of several targets into one finding for each cause.

use clcheck_judge::{Finding, Level, Objection};
use clcheck_program::Code;
use clcheck_text::words;

use crate::report::Target;

/// The findings of one unit.
pub(crate) struct Merger<'t> {
    entries: Vec<Entry<'t>>,
}

/// A finding and the targets that it holds for. With no target, it holds for any.
struct Entry<'t> {
    finding: Finding,
    targets: Vec<Affected<'t>>,
    /// Whether it is a mistake that no target avoids, so that naming targets would mislead.
    is_universal: bool,
    /// Its level for devices in general, as long as each target so far is known to take the code.
    general_level: Option<Level>,
}

/// A target that a finding holds for.
struct Affected<'t> {
    target: &'t Target,
    /// What to say after the target's name: `has 32768`.
    detail: Option<String>,
    /// Whether one of the finding's notes already names it.
    is_named: bool,
}

impl<'t> Merger<'t> {
    /// Starts with the findings that hold for any target.
    pub(crate) fn new(findings: Vec<Finding>) -> Self {
        let entry = |finding: Finding| {
            let is_universal = (finding.code, finding.level) == (Code::InvalidCode, Level::Error);
            Entry { general_level: Some(finding.level), finding, targets: Vec::new(), is_universal }
        };
        Self { entries: findings.into_iter().map(entry).collect() }
    }

    /// Adds an objection to a target. The first finding for a cause gives the wording.
    pub(crate) fn add(&mut self, objection: Objection, target: &'t Target) {
        let Objection { mut finding, detail, target_notes, target_help, .. } = objection;
        let affected = Affected { target, detail, is_named: !target_notes.is_empty() };
        match self.entries.iter_mut().find(|entry| is_same(&entry.finding, &finding)) {
            Some(entry) => {
                entry.finding.help = target_help.or(entry.finding.help.take());
                entry.extend(finding.level, affected, target_notes);
            }
            None => {
                finding.help = target_help.or(finding.help);
                finding.notes.extend(target_notes);
                self.entries.push(Entry {
                    finding,
                    targets: vec![affected],
                    is_universal: false,
                    general_level: None,
                });
            }
        }
    }

    /// The findings, errors first. `devices` is how many live devices were selected.
    pub(crate) fn finish(self, devices: usize) -> Vec<Finding> {
        let mut findings: Vec<Finding> =
            self.entries.into_iter().map(|entry| entry.finish(devices)).collect();
        // The warning that a call is ambiguous on some devices adds nothing to the error on one.
        let is_mistake =
            |finding: &&Finding| (finding.code, finding.level) == (Code::InvalidCode, Level::Error);
        let mistakes: Vec<_> =
            findings.iter().filter(is_mistake).map(|finding| finding.site.place.clone()).collect();
        findings.retain(|finding| {
            finding.code != Code::NonportableCode || !mistakes.contains(&finding.site.place)
        });
        findings.sort_by_cached_key(|finding| {
            let position = finding
                .site
                .place
                .as_ref()
                .filter(|_| finding.code == Code::InvalidCode)
                .map(|place| (place.file().path().to_owned(), place.range().start));
            (std::cmp::Reverse(finding.level), finding.code, position)
        });
        findings
    }
}

/// Whether a new finding only repeats a known one.
fn is_same(known: &Finding, new: &Finding) -> bool {
    // Each driver words a build error in its own way, so there the place alone decides.
    if known.has_same_cause(new)
        && (known.code == Code::BuildFailed || known.message == new.message)
    {
        return true;
    }
    // A lint is reported once, although its first place may differ from target to target.
    new.level < Level::Error && new.code != Code::NotAnalysed && known.is_same_lint(new)
}

impl<'t> Entry<'t> {
    /// Notes that the finding also holds for another target, where it has this level.
    fn extend(&mut self, level: Level, affected: Affected<'t>, notes: Vec<String>) {
        let finding = &mut self.finding;
        if let Some(general) = self.general_level {
            // A known behaviour lowers a profile's objection and names the profile in a note.
            let is_taken = level < general && affected.is_named && affected.target.device.is_none();
            finding.level = if is_taken { level } else { general };
            self.general_level = is_taken.then_some(general);
        }
        // A lint that is an error on some targets names only those.
        if finding.code.is_lint() {
            if level < finding.level {
                return;
            }
            if level > finding.level {
                self.targets.clear();
            }
        }
        let adds_nothing = self.targets.is_empty()
            && level <= finding.level
            && level < Level::Error
            && affected.detail.is_none()
            && finding.code != Code::NotAnalysed;
        match self.targets.iter_mut().find(|known| known.target.id() == affected.target.id()) {
            Some(known) => known.is_named |= affected.is_named,
            None if adds_nothing => {}
            None => self.targets.push(affected),
        }
        finding.level = finding.level.max(level);
        let new: Vec<_> = notes.into_iter().filter(|note| !finding.notes.contains(note)).collect();
        finding.notes.extend(new);
    }

    /// Names the targets in the message, or else in the first notes.
    fn finish(self, devices: usize) -> Finding {
        let Self { mut finding, targets, is_universal, .. } = self;
        finding.targets = targets.iter().map(|affected| affected.target.id().to_owned()).collect();
        let is_from_driver = matches!(
            finding.code,
            Code::BuildFailed | Code::DriverCrash | Code::DriverTimeout | Code::CannotCheck
        );
        if targets.is_empty() || is_from_driver || is_universal {
            return finding;
        }
        let all = titles(&targets);
        if finding.code == Code::MissingCapability {
            let are_all_live = targets.iter().all(|affected| affected.target.device.is_some());
            if are_all_live && targets.len() == devices {
                finding.message += ", which no selected device has";
                finding.notes.insert(0, format!("it was checked on {all}"));
            } else if targets.len() == 1 {
                finding.message += &format!(", which {all} lacks");
            } else {
                finding.message += &format!(", which {} targets lack", targets.len());
                finding.notes.insert(0, format!("it is missing on {all}"));
            }
            return finding;
        }
        let details = words::distinct(targets.iter().filter_map(|each| each.detail.as_ref()));
        match (&targets[..], &details[..]) {
            ([_], [detail]) => finding.message += &format!(", but {all} {detail}"),
            ([only], []) if only.is_named => {}
            (_, []) => finding.notes.insert(0, format!("on {all}")),
            _ => {
                let note = |detail: &String| {
                    let own = targets.iter().filter(|each| each.detail.as_ref() == Some(detail));
                    let each_of = if own.clone().count() > 1 { "each of " } else { "" };
                    format!("{each_of}{} {detail}", titles(own))
                };
                finding.notes.splice(0..0, details.into_iter().map(note));
            }
        }
        finding
    }
}

fn titles<'a, 't: 'a>(targets: impl IntoIterator<Item = &'a Affected<'t>>) -> String {
    words::list(targets.into_iter().map(|affected| affected.target.title()), "and")
}
