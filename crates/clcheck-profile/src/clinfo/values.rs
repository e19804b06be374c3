//! Reads the value of a row, which may be wrapped anywhere and may stop early.

use super::labels::Shape;
use super::marks::{Margin, squeeze};
use super::{Value, host, lists, platform};

/// What comes after a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    /// The next row, which shows that nothing is missing.
    Label,
    /// A mark of text that was left out.
    Gap,
    /// Nothing of clinfo's.
    Paste,
}

/// A value as it stands in the paste. Lines of other text may follow it.
pub(super) struct Written<'a> {
    pub text: &'a str,
    /// Where it starts on its first line.
    pub column: usize,
    pub end: End,
    pub margin: Margin,
}

/// How much shorter than the margin a full line may be once its escapes and quoting are gone.
const MARKUP: usize = 16;

impl Written<'_> {
    /// `None` if the driver gave no answer.
    pub(super) fn read(&self, query: &str, shape: Shape) -> Option<Value> {
        let squeezed = squeeze(self.text);
        if squeezed.starts_with('<') || squeezed.starts_with("[CL_") {
            return None;
        }
        let is_closed = self.end == End::Label;
        let value = match shape {
            Shape::Extensions => return Some(lists::extensions(self)),
            Shape::Features => return Some(lists::features(&squeezed, is_closed)),
            Shape::Host => {
                return host::value(query, self).map(|number| Value::Whole(number.to_string()));
            }
            Shape::Languages => lists::languages(&squeezed).filter(|_| is_closed),
            Shape::Text => Some(self.words()),
            Shape::Version => version(&squeezed),
            Shape::Word => word(&squeezed),
            Shape::Number => self.number(),
            Shape::Sizes => sizes(query, self.text).filter(|_| is_closed),
            Shape::Bits => bits(query, &squeezed).filter(|_| is_closed),
        };
        Some(value.map_or(Value::Lost, Value::Whole))
    }

    pub(super) fn count(&self) -> Option<usize> {
        self.number()?.parse().ok()
    }

    /// Each line, with its length on the page.
    pub(super) fn lines(&self) -> impl Iterator<Item = (&str, usize)> {
        self.text.split_inclusive('\n').enumerate().map(|(index, line)| {
            let indent = if index == 0 { self.column } else { 0 };
            (line, indent + line.trim_end_matches('\n').chars().count())
        })
    }

    /// Free text, which goes on in the next line only if that would not have fitted.
    fn words(&self) -> String {
        let (mut text, mut before) = (String::new(), 0);
        for (line, length) in self.lines() {
            let line = line.trim_end_matches('\n');
            let first = line.split_ascii_whitespace().next().unwrap_or_default();
            if text.is_empty() {
                text.push_str(line.trim_ascii_start());
            } else if self.end == End::Label && self.margin.is_near(before, first.len() + 2) {
                self.margin.join(&mut text, line);
            } else {
                break;
            }
            before = length;
        }
        if text.trim() == "(n/a)" { String::new() } else { text.trim().to_owned() }
    }

    pub(super) fn number(&self) -> Option<String> {
        let (mut digits, mut is_whole) = (String::new(), false);
        for (line, length) in self.lines().filter(|(line, _)| !line.trim_ascii().is_empty()) {
            let squeezed = squeeze(line);
            let rest = squeezed.trim_start_matches(|c: char| c.is_ascii_digit());
            // Drivers print lines such as `1 warning generated.` between the rows.
            let is_prose = !rest.is_empty() && !rest.starts_with(['(', ',', 'x']);
            if is_prose && !digits.is_empty() {
                break;
            }
            digits.push_str(&squeezed[..squeezed.len() - rest.len()]);
            if !rest.is_empty() {
                // `32,768` and `32 KiB` are not clinfo's, and are not 32.
                let is_grouped = rest.starts_with(',') && rest[1..].starts_with(char::is_numeric);
                let is_number = !is_prose && !is_grouped;
                return Some(digits).filter(|digits| is_number && !digits.is_empty());
            }
            is_whole = self.end == End::Label
                || (line.ends_with('\n') && !self.margin.is_near(length, MARKUP));
        }
        is_whole.then_some(digits)
    }
}

fn version(squeezed: &str) -> Option<String> {
    let text = squeezed.strip_prefix("OpenCL")?.trim_start_matches('C');
    let (number, rest) = text.split_at_checked(3)?;
    matches!(number.as_bytes(), [b'0'..=b'9', b'.', b'0'..=b'9'])
        .then(|| format!("OpenCL {number} {}", platform::mark(rest)))
}

pub(super) fn word(squeezed: &str) -> Option<String> {
    let meanings = [
        (&["Yes", "CL_TRUE", "true", "Little", "1"][..], "1"),
        (&["No", "CL_FALSE", "false", "Big", "0"], "0"),
        (&["FULL_PROFILE"], "FULL_PROFILE"),
        (&["EMBEDDED_PROFILE"], "EMBEDDED_PROFILE"),
    ];
    let is_meant = |words: &[&str]| words.iter().any(|word| squeezed.starts_with(word));
    meanings.into_iter().find(|(words, _)| is_meant(words)).map(|(_, meaning)| meaning.into())
}

/// A list of numbers. A line break may be in a number or between two, and one reading makes sense.
fn sizes(query: &str, text: &str) -> Option<String> {
    let squeezed = squeeze(text);
    if squeezed == "(n/a)" {
        return Some(String::new());
    }
    let separated = squeezed.replace("Maxworkitems[1]:", ",").replace("Maxworkitems[2]:", ",");
    let readings = if separated.contains(['x', ',']) {
        vec![separated.replace(['x', ','], " ")]
    } else {
        vec![text.replace('\n', ""), text.replace('\n', " ")]
    };
    readings.into_iter().find(|reading| {
        let sizes: Result<Vec<u64>, _> = reading.split_ascii_whitespace().map(str::parse).collect();
        sizes.is_ok_and(|sizes| match query {
            "CL_DEVICE_MAX_WORK_ITEM_SIZES" => sizes.len() == 3,
            _ => !text.trim().contains('\n') || sizes.iter().all(|size| size.is_power_of_two()),
        })
    })
}

/// A bit field, as a number or as the names that `--raw` gives its bits.
fn bits(query: &str, squeezed: &str) -> Option<String> {
    if query.ends_with("_FP_CONFIG")
        && let Some(config) = host::float_config(query, squeezed)
    {
        return Some(config.to_string());
    }
    let is_raw = squeezed.is_empty() || squeezed.starts_with(|c: char| c.is_ascii_digit());
    if is_raw || squeezed.starts_with("CL_") {
        return Some(squeezed.to_owned());
    }
    let says = |text: &str| squeezed.contains(text);
    let names = match query {
        _ if squeezed.starts_with("(n/a)") => "",
        "CL_DEVICE_HALF_FP_CONFIG" | "CL_DEVICE_DOUBLE_FP_CONFIG" => {
            "CL_FP_ROUND_TO_NEAREST CL_FP_INF_NAN"
        }
        "CL_DEVICE_SINGLE_FP_CONFIG" if says("sqrtoperationsYes") => {
            "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT"
        }
        "CL_DEVICE_SINGLE_FP_CONFIG" if says("sqrtoperationsNo") => "",
        "CL_DEVICE_SINGLE_FP_CONFIG" => return None,
        _ if query.contains("_FP_ATOMIC_") => return float_atomics(squeezed),
        _ => {
            let names = squeezed.replace("all-devicesscope", "ALL_DEVICES");
            return Some(names.replace("devicescope", "SCOPE_DEVICE"));
        }
    };
    Some(names.to_owned())
}

/// The human form has a row with `Yes` or `No` for each operation.
fn float_atomics(squeezed: &str) -> Option<String> {
    let mut names = Vec::new();
    if squeezed.contains("Unknownbit") {
        names.push("UNKNOWN_FP_ATOMIC".to_owned());
    }
    for space in ["Global", "Local"] {
        for operation in ["Load/Store", "Add", "Min/Max"] {
            let (_, answer) = squeezed.split_once(&format!("{space}{operation}"))?;
            if answer.starts_with("Yes") {
                names.push(format!("{space}_FP_ATOMIC_{}", operation.replace('/', "_")));
            }
        }
    }
    Some(names.join(" "))
}
