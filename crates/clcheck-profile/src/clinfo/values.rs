//! Reads the value of a row, which may be wrapped anywhere and may stop early.

use super::labels::ValueSyntax;
use super::marks::squeeze;
use super::written::{End, Written, word};
use super::{Value, host, lists, platform};

impl Written<'_> {
    /// `None` if the driver gave no answer.
    pub(super) fn read(&self, query: &str, syntax: ValueSyntax) -> Option<Value> {
        let squeezed = squeeze(self.text);
        if squeezed.starts_with('<') || squeezed.starts_with("[CL_") {
            return None;
        }
        let is_closed = self.end == End::Label;
        let value = match syntax {
            ValueSyntax::Extensions => return Some(lists::extensions(self)),
            ValueSyntax::Features => return Some(lists::features(&squeezed, is_closed)),
            ValueSyntax::Host => {
                return host::value(query, self).map(|number| Value::Whole(number.to_string()));
            }
            ValueSyntax::Languages => lists::languages(&squeezed).filter(|_| is_closed),
            ValueSyntax::Text => Some(self.words()),
            ValueSyntax::Version => version(&squeezed),
            ValueSyntax::Word => word(&squeezed),
            ValueSyntax::Number => self.number(),
            ValueSyntax::Sizes => sizes(query, self.text).filter(|_| is_closed),
            ValueSyntax::Bits => bits(query, &squeezed).filter(|_| is_closed),
        };
        Some(value.map_or(Value::Lost, Value::Whole))
    }
}

fn version(squeezed: &str) -> Option<String> {
    let text = squeezed.strip_prefix("OpenCL")?.trim_start_matches('C');
    let (number, rest) = text.split_at_checked(3)?;
    matches!(number.as_bytes(), [b'0'..=b'9', b'.', b'0'..=b'9'])
        .then(|| format!("OpenCL {number} {}", platform::mark(rest)))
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
