//! The line-based forms: clinfo's human and `--raw` output, and AMD's `Key: value` layout.

use clcheck_opencl::*;

use super::labels::{self, Label};
use super::marks::{self, Margin};
use super::written::{End, Written};
use super::{PasteItem, numbers, values};
use crate::answers::Answers;

/// A label, and all that comes before the next one.
struct Row<'a> {
    label: Label,
    /// From the start of the label's first line.
    text: &'a str,
    /// The end of `text`, after the label.
    value: &'a str,
}

fn rows(text: &str) -> Vec<Row<'_>> {
    // Each label, where its line starts and where its value starts.
    let mut found: Vec<(Label, usize, usize)> = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let is_in_label = found.last().is_some_and(|(.., value)| start < *value);
        if !is_in_label
            && !line.trim_ascii().is_empty()
            && let Some((label, rest)) = labels::at_start(&text[start..])
            && !is_of_queue_family(found.last().map(|own| own.0), label)
        {
            found.push((label, start, text.len() - rest.len()));
        }
        start += line.len();
    }
    let ends = found.iter().skip(1).map(|(_, start, _)| *start).chain([text.len()]);
    let row = |(&(label, start, value), end): (_, usize)| Row {
        label,
        text: &text[start..end],
        value: &text[value..end],
    };
    found.iter().zip(ends).map(row).collect()
}

/// Each of Intel's queue families has a row with the label of the device's own queues.
fn is_of_queue_family(before: Option<Label>, label: Label) -> bool {
    before == Some(Label::Query(CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL))
        && label == Label::Query(CL_DEVICE_QUEUE_PROPERTIES)
}

pub(super) fn entries(text: &str) -> Vec<PasteItem> {
    // Markdown's escapes. No value of these forms has a backslash of its own.
    let text = text.replace('\\', "");
    let rows = rows(&text);
    let Some((last, others)) = rows.split_last() else { return Vec::new() };
    // Prose may follow the last row, and says nothing of the margin.
    let lines = || others.iter().flat_map(|row| row.text.lines()).chain(last.text.lines().take(1));
    let margin = Margin::of(lines());
    let is_at_margin = |line: &str| margin.is_near(line.chars().count(), 1);
    // A pager or `cut` drops what passes the margin, so many lines end exactly there.
    let is_wrapped = |row: &Row<'_>| {
        matches!(row.label, Label::Query(query) if values::is_extensions(query))
            && row.text.trim_ascii().contains('\n')
    };
    let may_be_chopped = margin.fits_a_terminal()
        && lines().filter(|line| is_at_margin(line)).count() > 1
        && !others.iter().chain([last]).any(is_wrapped);

    let mut entries = Vec::new();
    let (mut is_in_epilogue, mut is_after_extensions) = (false, false);
    for (index, row) in rows.iter().enumerate() {
        is_in_epilogue = match row.label {
            Label::Epilogue => true,
            Label::PlatformCount => false,
            _ => is_in_epilogue,
        };
        if is_in_epilogue {
            continue;
        }
        let gap = marks::find_gap(row.value);
        // A number or a name that checks of kernels need is short, and shows by itself if it is cut.
        let is_long = matches!(row.label, Label::Query(query)
            if !Answers::is_about_kernels(query) || matches!(query.answer, AnswerType::Bits(_)));
        let is_chopped = may_be_chopped
            && is_long
            && !row.text.trim_ascii_end().contains('\n')
            && row.text.lines().next().is_some_and(is_at_margin);
        let before = &row.text[..row.text.len() - row.value.len()];
        let written = Written {
            text: &row.value[..gap.unwrap_or(row.value.len())],
            column: before.rsplit('\n').next().unwrap_or_default().chars().count(),
            end: match gap {
                Some(_) => End::Gap,
                None if is_chopped => End::Gap,
                None if index == others.len() => End::Paste,
                None => End::Label,
            },
            is_raw: before.contains("CL_"),
            margin,
        };
        // One of AMD's labels such as `Version:` could also start a line of the prose above.
        let is_vague = before.trim_ascii().ends_with(':') && !before.trim_ascii().contains(' ');
        let is_in_device = matches!(entries.last(), Some(PasteItem::Answer(..) | PasteItem::Gap));
        match row.label {
            Label::PlatformCount => entries.extend(written.count().map(PasteItem::PlatformCount)),
            Label::DeviceCount => entries.push(PasteItem::Devices(written.count())),
            Label::Query(..) if is_vague && !is_in_device => {}
            Label::Query(query) => {
                // The extensions end a device, even one whose first rows are missing.
                if is_after_extensions && [CL_DEVICE_NAME, CL_DEVICE_TYPE].contains(&query) {
                    entries.push(PasteItem::Boundary);
                }
                is_after_extensions =
                    [CL_DEVICE_EXTENSIONS, CL_DEVICE_EXTENSIONS_WITH_VERSION].contains(&query);
                entries.extend(written.read(query).map(|value| PasteItem::Answer(query, value)));
                entries.extend(numbers::companions(query, &written));
            }
            Label::Epilogue | Label::Other => {}
        }
        entries.extend(gap.map(|_| PasteItem::Gap));
    }
    entries
}
