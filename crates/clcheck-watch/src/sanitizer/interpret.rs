//! What each report means. One that Oclgrind also makes for correct kernels is uncertain, or is
//! left out.

use clcheck_program::Code;
use clcheck_report::{Context, Impact, Kind, Words};
use clcheck_text::words;

use super::locate::Suspect;
use super::report::{Event, FATAL, Report, SUPPRESSED};
use super::{UNINITIALISED_VARIABLE, synchronisation};

/// Something that Oclgrind saw a kernel do.
#[derive(Debug)]
pub(super) struct Sighting {
    kernel: String,
    deed: Deed,
    /// Whether Oclgrind reports it only of wrong kernels.
    is_certain: bool,
    /// What the work-items do at its place.
    pub(super) label: String,
    /// How many programs it may be in, if Oclgrind does not say which.
    pub(super) candidates: Option<usize>,
}

#[derive(Debug)]
enum Deed {
    /// With Oclgrind's reason, and whether its check for uninitialised values gave up.
    Unchecked(String, bool),
    OutsideMemory {
        verb: String,
        bytes: usize,
        space: String,
    },
    OutsideArray(String, u64),
    /// With Oclgrind's details.
    DivergesAtBarrier(Option<String>),
    DivergesAtCopy,
    LeavesCopy,
    WritesReadOnly,
    ReadsWriteOnly,
    /// With Oclgrind's words.
    UsesMapped(String),
    Misaligned,
    /// With Oclgrind's words.
    Other(String),
    /// With why Oclgrind may be wrong.
    Races {
        is_local: bool,
        has_read: bool,
        doubt: Option<&'static str>,
    },
    /// With what it does with the value.
    UsesUninitialised(&'static str),
}

impl Kind for Sighting {
    fn class(&self) -> (Code, Impact) {
        let code = match self.deed {
            Deed::Unchecked(..) => Code::NotAnalysed,
            Deed::OutsideMemory { .. } | Deed::OutsideArray(..) => Code::OutOfBounds,
            Deed::DivergesAtBarrier(_) | Deed::DivergesAtCopy => Code::BarrierDivergence,
            Deed::LeavesCopy | Deed::UsesMapped(_) | Deed::Races { .. } => Code::DataRace,
            Deed::WritesReadOnly | Deed::ReadsWriteOnly => Code::ArgumentMismatch,
            Deed::Misaligned | Deed::Other(_) => Code::NonportableCode,
            Deed::UsesUninitialised(_) => Code::Uninitialised,
        };
        (code, if self.is_certain { Impact::Breaks } else { Impact::Risk })
    }

    fn words(&self, _: &Context) -> Words {
        let kernel = if self.kernel.is_empty() {
            "every kernel".into()
        } else {
            format!("`{}`", self.kernel)
        };
        let does = |text: &str| Words::new(format!("{kernel} {text}"));
        let quote = |text: &str| format!("Oclgrind says: {text}");
        let words = match &self.deed {
            Deed::Unchecked(cause, is_of_uninitialised) => {
                let words = Words::new(format!("Oclgrind could not check {kernel} to its end")).note(quote(cause));
                match is_of_uninitialised {
                    false => words,
                    true => words
                        .note("its check for uninitialised values stopped the kernel, whose results are incomplete")
                        .help(format!("set `{UNINITIALISED_VARIABLE}=0` to run it with the other checks")),
                }
            }
            Deed::OutsideMemory { verb, bytes, space } => does(&format!("{verb}s {} outside its {space} memory", words::count(*bytes, "byte"))),
            Deed::OutsideArray(index, length) => does(&format!("uses index {index} of an array of {length}")),
            Deed::DivergesAtBarrier(detail) => does("has a barrier that not all work-items of a group reach together")
                .notes(detail.as_ref().map(|detail| detail.to_lowercase())),
            Deed::DivergesAtCopy => does("has an asynchronous copy that the work-items of a group do not all make alike"),
            Deed::LeavesCopy => does("ends without waiting for its asynchronous copy").help("call `wait_group_events`"),
            Deed::WritesReadOnly => does("writes to a buffer that was made with `CL_MEM_READ_ONLY`"),
            Deed::ReadsWriteOnly => does("reads a buffer that was made with `CL_MEM_WRITE_ONLY`"),
            Deed::UsesMapped(said) => does("uses a buffer that the host has mapped").note(quote(said)),
            Deed::Misaligned => does("uses an address that is not aligned for its type").help("use `vloadn` and `vstoren`"),
            Deed::Other(said) => does("does something doubtful").note(quote(said)),
            Deed::Races { is_local, has_read, doubt } => {
                let (space, deeds) = (if *is_local { "local" } else { "global" }, if *has_read { "read and write" } else { "write" });
                let words = Words::new(format!("work-items of {kernel} {deeds} the same {space} memory, with nothing to order them"));
                match doubt {
                    Some(doubt) => words.note(*doubt),
                    None => words.help(format!(
                        "within a work-group, put `barrier(CLK_{}_MEM_FENCE)` between them; otherwise use \
                         atomics, or give each work-item its own element",
                        space.to_uppercase()
                    )),
                }
            }
            Deed::UsesUninitialised(deed) => does(deed)
                .note("it comes from a variable, local memory or a buffer in which nothing was stored")
                .notes((!self.is_certain).then_some("it may be only padding, or a part of a vector or struct that is never used")),
        };
        let candidates = self.candidates.map(|count| words::count(count, "program"));
        words.label(&self.label).notes(
            candidates
                .map(|count| format!("{count} have this kernel, and Oclgrind does not say which")),
        )
    }
}

pub(super) fn is_load(event: &Event) -> bool {
    event.instruction.contains("= load ")
}

/// Whether it handles a whole vector, as it does even for one component.
fn is_on_vector(event: &Event) -> bool {
    event.instruction.split('<').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// What a report shows, unless correct kernels do that too.
pub(super) fn meaning(report: &Report, suspects: &[Suspect]) -> Option<Sighting> {
    let (deed, is_certain) = deed(report, suspects)?;
    Some(Sighting {
        kernel: report.kernel.clone(),
        deed,
        is_certain,
        label: String::new(),
        candidates: None,
    })
}

/// With whether it is certainly a mistake.
fn deed(report: &Report, suspects: &[Suspect]) -> Option<(Deed, bool)> {
    let headline = report.headline.as_str();
    if headline.starts_with(FATAL) || headline.ends_with(SUPPRESSED) {
        let cause = report.detail.as_ref().unwrap_or(&report.headline);
        return Some((
            Deed::Unchecked(cause.clone(), headline.contains("Uninitialized.cpp")),
            false,
        ));
    }
    if headline.contains("data race") {
        return race(report, suspects);
    }
    if headline.contains("ninitialized") {
        return uninitialised(report);
    }
    if let Some(deed) = invalid_access(headline) {
        return Some((deed, true));
    }
    if let Some((index, length)) = array_index(headline) {
        // `(&v[N])[-1]` only takes the address of the end.
        let may_be_end = index == length.to_string() && has_on_line(suspects, &["(&"]);
        // A struct's last member of length 0 or 1 stands for what follows it in a buffer.
        return (length > 1).then(|| (Deed::OutsideArray(index.into(), length), !may_be_end));
    }
    Some(match headline {
        "Work-group divergence detected (barrier)" => {
            (Deed::DivergesAtBarrier(report.detail.clone()), true)
        }
        "Work-group divergence detected (async copy)" => (Deed::DivergesAtCopy, true),
        "Work-item finished without waiting for events" => (Deed::LeavesCopy, true),
        "Invalid write to read-only buffer" => (Deed::WritesReadOnly, true),
        // Storing one component of a vector loads the others.
        "Invalid read from write-only buffer" => {
            (Deed::ReadsWriteOnly, !report.events.iter().any(is_on_vector))
        }
        // Oclgrind takes the byte before a mapped region for a part of it.
        _ if headline.contains("mapped") => (Deed::UsesMapped(headline.into()), false),
        _ if headline.contains("aligned") => (Deed::Misaligned, false),
        _ => (Deed::Other(headline.into()), false),
    })
}

/// Reads `Invalid read of size 4 at global memory address 0x8`.
fn invalid_access(headline: &str) -> Option<Deed> {
    let words: Vec<_> = headline.split(' ').collect();
    let ["Invalid", verb, "of", "size", size, "at", space, ..] = words[..] else { return None };
    Some(Deed::OutsideMemory { verb: verb.into(), bytes: size.parse().ok()?, space: space.into() })
}

/// Reads `Index (4) exceeds static array size (4)`.
fn array_index(headline: &str) -> Option<(&str, u64)> {
    let numbers = headline.strip_prefix("Index (")?.strip_suffix(')')?;
    let (index, length) = numbers.split_once(") exceeds static array size (")?;
    Some((index, length.parse().ok()?))
}

fn race(report: &Report, suspects: &[Suspect]) -> Option<(Deed, bool)> {
    let any = |part: &str| report.events.iter().any(|event| event.instruction.contains(part));
    // A loop of compare-and-swap starts from a plain read, and then checks what it read.
    if any("cmpxchg") && report.events.iter().any(is_load) {
        return None;
    }
    let is_hand_made = |suspect: &Suspect| {
        let program = suspect.program;
        let mut texts = [&program.unit.source].into_iter().chain(&program.outline.headers);
        texts.any(|text| synchronisation::may_be_hand_made(text.as_str(), &report.kernel))
    };
    let doubt = if any("atomic_") && any("volatile") || suspects.iter().any(is_hand_made) {
        Some("Oclgrind does not follow an order that is made with atomics and fences")
    } else if report.events.iter().any(is_on_vector) && has_on_line(suspects, &["].", ").", "->"]) {
        Some("Oclgrind takes the use of one component for a use of the whole vector")
    } else {
        None
    };
    let (is_local, has_read) =
        (report.headline.contains("local memory"), report.headline.starts_with("Read"));
    Some((Deed::Races { is_local, has_read, doubt }, doubt.is_none()))
}

/// Whether a line that the report is about has any of these spellings.
fn has_on_line(suspects: &[Suspect], spellings: &[&str]) -> bool {
    suspects.iter().flat_map(|suspect| suspect.places.iter().flatten()).any(|place| {
        let line = place.file().line(place.start().line).unwrap_or_default();
        spellings.iter().any(|spelling| place.file().text()[line.clone()].contains(spelling))
    })
}

fn uninitialised(report: &Report) -> Option<(Deed, bool)> {
    let event = report.events.first()?;
    // An exchange stores a new value, whatever the old one was.
    if event.instruction.contains("_xchg") && report.headline.contains("written") {
        return None;
    }
    let is_call = event.instruction.contains("call ");
    let deed = if report.headline.starts_with("Controlflow") && is_call {
        "passes an uninitialised value to a function"
    } else if report.headline.starts_with("Controlflow") {
        "branches on an uninitialised value"
    } else if report.headline.contains("value written") {
        "stores an uninitialised value"
    } else {
        "takes an address or an index from an uninitialised value"
    };
    let is_aggregate = is_on_vector(event)
        || ["memcpy", "async_work"].iter().any(|f| event.instruction.contains(f));
    Some((Deed::UsesUninitialised(deed), !is_aggregate))
}
