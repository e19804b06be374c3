//! What each report means. One that Oclgrind also makes for correct kernels is a warning, or is
//! left out.

use clcheck_judge::{Finding, Level};
use clcheck_program::Code;
use clcheck_text::words;

use super::locate::Suspect;
use super::report::{Event, FATAL, Report, SUPPRESSED};
use super::{UNINITIALISED_VARIABLE, synchronisation};

pub(super) fn is_load(event: &Event) -> bool {
    event.instruction.contains("= load ")
}

/// Whether it handles a whole vector, as it does even for one component.
fn is_on_vector(event: &Event) -> bool {
    event.instruction.split('<').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}

/// The finding for a report, without its place.
pub(super) fn meaning(report: &Report, suspects: &[Suspect]) -> Option<Finding> {
    let (headline, kernel) = (report.headline.as_str(), &report.kernel);
    let say = |code, level, text: &str| Finding::new(code, level, format!("`{kernel}` {text}"));
    let quoted = format!("Oclgrind says: {headline}");
    if headline.starts_with(FATAL) || headline.ends_with(SUPPRESSED) {
        return Some(failure(report));
    }
    if headline.contains("data race") {
        return race(report, suspects);
    }
    if headline.contains("ninitialized") {
        return uninitialised(report);
    }
    if let Some(text) = invalid_access(headline) {
        return Some(say(Code::OutOfBounds, Level::Error, &text));
    }
    if let Some((index, length)) = array_index(headline) {
        let text = format!("uses index {index} of an array of {length}");
        // A struct's last member of length 0 or 1 stands for what follows it in a buffer.
        if length <= 1 {
            return None;
        }
        // `(&v[N])[-1]` only takes the address of the end.
        let may_be_end = index == length.to_string() && has_on_line(suspects, &["(&"]);
        let level = if may_be_end { Level::Warning } else { Level::Error };
        return Some(say(Code::OutOfBounds, level, &text));
    }
    Some(match headline {
        "Work-group divergence detected (barrier)" => {
            let text = "has a barrier that not all work-items of a group reach together";
            let finding = say(Code::BarrierDivergence, Level::Error, text);
            report
                .detail
                .iter()
                .fold(finding, |finding, detail| finding.note(detail.to_lowercase()))
        }
        "Work-group divergence detected (async copy)" => {
            let text =
                "has an asynchronous copy that the work-items of a group do not all make alike";
            say(Code::BarrierDivergence, Level::Error, text)
        }
        "Work-item finished without waiting for events" => {
            say(Code::DataRace, Level::Error, "ends without waiting for its asynchronous copy")
                .help("call `wait_group_events`")
        }
        "Invalid write to read-only buffer" => {
            let text = "writes to a buffer that was made with `CL_MEM_READ_ONLY`";
            say(Code::ArgumentMismatch, Level::Error, text)
        }
        // Storing one component of a vector loads the others.
        "Invalid read from write-only buffer" => {
            let level =
                if report.events.iter().any(is_on_vector) { Level::Warning } else { Level::Error };
            say(
                Code::ArgumentMismatch,
                level,
                "reads a buffer that was made with `CL_MEM_WRITE_ONLY`",
            )
        }
        // Oclgrind takes the byte before a mapped region for a part of it.
        _ if headline.contains("mapped") => {
            say(Code::DataRace, Level::Warning, "uses a buffer that the host has mapped")
                .note(quoted)
        }
        _ if headline.contains("aligned") => {
            let text = "uses an address that is not aligned for its type";
            say(Code::NonportableCode, Level::Warning, text).help("use `vloadn` and `vstoren`")
        }
        _ => say(Code::NonportableCode, Level::Warning, "does something doubtful").note(quoted),
    })
}

/// Rewords `Invalid read of size 4 at global memory address 0x8`.
fn invalid_access(headline: &str) -> Option<String> {
    let words: Vec<_> = headline.split(' ').collect();
    let ["Invalid", verb, "of", "size", size, "at", space, ..] = words[..] else { return None };
    let bytes = words::count(size.parse().ok()?, "byte");
    Some(format!("{verb}s {bytes} outside its {space} memory"))
}

/// Reads `Index (4) exceeds static array size (4)`.
fn array_index(headline: &str) -> Option<(&str, u64)> {
    let numbers = headline.strip_prefix("Index (")?.strip_suffix(')')?;
    let (index, length) = numbers.split_once(") exceeds static array size (")?;
    Some((index, length.parse().ok()?))
}

fn failure(report: &Report) -> Finding {
    let kernel = match report.kernel.as_str() {
        "" => "every kernel".to_owned(),
        name => format!("`{name}`"),
    };
    let message = format!("Oclgrind could not check {kernel} to its end");
    let cause = report.detail.as_ref().unwrap_or(&report.headline);
    let finding = Finding::new(Code::NotAnalysed, Level::Warning, message)
        .note(format!("Oclgrind says: {cause}"));
    if !report.headline.contains("Uninitialized.cpp") {
        return finding;
    }
    finding
        .note("its check for uninitialised values stopped the kernel, whose results are incomplete")
        .help(format!("set `{UNINITIALISED_VARIABLE}=0` to run it with the other checks"))
}

fn race(report: &Report, suspects: &[Suspect]) -> Option<Finding> {
    let any = |part: &str| report.events.iter().any(|event| event.instruction.contains(part));
    // A loop of compare-and-swap starts from a plain read, and then checks what it read.
    if any("cmpxchg") && report.events.iter().any(is_load) {
        return None;
    }
    let space = if report.headline.contains("local memory") { "local" } else { "global" };
    let deeds = if report.headline.starts_with("Read") { "read and write" } else { "write" };
    let message = format!(
        "work-items of `{}` {deeds} the same {space} memory, with nothing to order them",
        report.kernel
    );
    let is_hand_made = |suspect: &Suspect| {
        let program = suspect.program;
        let mut texts = [&program.unit.source].into_iter().chain(&program.outline.headers);
        texts.any(|text| synchronisation::may_be_hand_made(text.as_str(), &report.kernel))
    };
    let doubt = if any("atomic_") && any("volatile") || suspects.iter().any(is_hand_made) {
        "Oclgrind does not follow an order that is made with atomics and fences"
    } else if report.events.iter().any(is_on_vector) && has_on_line(suspects, &["].", ").", "->"]) {
        "Oclgrind takes the use of one component for a use of the whole vector"
    } else {
        let fence = format!("CLK_{}_MEM_FENCE", space.to_uppercase());
        let help = format!(
            "within a work-group, put `barrier({fence})` between them; otherwise use atomics, or \
             give each work-item its own element"
        );
        return Some(Finding::new(Code::DataRace, Level::Error, message).help(help));
    };
    Some(Finding::new(Code::DataRace, Level::Warning, message).note(doubt))
}

/// Whether a line that the report is about has any of these spellings.
fn has_on_line(suspects: &[Suspect], spellings: &[&str]) -> bool {
    suspects.iter().flat_map(|suspect| suspect.places.iter().flatten()).any(|place| {
        let line = place.file().line(place.start().line).unwrap_or_default();
        spellings.iter().any(|spelling| place.file().text()[line.clone()].contains(spelling))
    })
}

fn uninitialised(report: &Report) -> Option<Finding> {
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
    let finding =
        Finding::new(Code::Uninitialised, Level::Error, format!("`{}` {deed}", report.kernel))
            .note("it comes from a variable, local memory or a buffer in which nothing was stored");
    let is_aggregate = is_on_vector(event)
        || ["memcpy", "async_work"].iter().any(|f| event.instruction.contains(f));
    if !is_aggregate {
        return Some(finding);
    }
    let doubt = "it may be only padding, or a part of a vector or struct that is never used";
    let mut finding = finding.note(doubt);
    finding.level = Level::Warning;
    Some(finding)
}
