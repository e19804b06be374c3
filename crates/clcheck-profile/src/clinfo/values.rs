//! Reads the value of a row, which may be wrapped anywhere and may stop early.

use clcheck_opencl::*;

use super::marks::squeeze;
use super::written::{End, Written, word};
use super::{Value, bits, lists, numbers, platform};
use crate::answers::{Answers, encode};

impl Written<'_> {
    /// `None` if the row tells nothing. Only the loss of an answer that checks of kernels need makes
    /// the paste count as damaged.
    pub(super) fn read(&self, query: Query) -> Option<Value> {
        let squeezed = squeeze(self.text);
        if squeezed.starts_with('<') || squeezed.starts_with("[CL_") {
            return squeezed.contains("error-30>").then_some(Value::Refused);
        }
        let is_closed = self.end == End::Label;
        let value = match query.answer {
            _ if is_extensions(query) => return Some(self.extensions()),
            _ if query == CL_DEVICE_OPENCL_C_FEATURES => return Some(self.features(&squeezed)),
            // This list often ends a paste. It is whole if it has all the names of the plain one.
            _ if query == CL_DEVICE_EXTENSIONS_WITH_VERSION
                && self.end == End::Paste
                && squeezed.ends_with(')') =>
            {
                lists::with_versions(self.text).map(Value::AtEnd)
            }
            AnswerType::Bits(spellings) => {
                bits::field(query, &squeezed, spellings).filter(|_| is_closed)
            }
            _ => self
                .text_of(query, &squeezed)
                .filter(|text| encode(text, query.answer).is_some())
                .map(Value::Whole),
        };
        value.or(Answers::is_about_kernels(query).then_some(Value::Lost))
    }

    fn text_of(&self, query: Query, squeezed: &str) -> Option<String> {
        let is_closed = self.end == End::Label;
        let joined = |values: Vec<u64>| Vec::from_iter(values.iter().map(u64::to_string)).join(" ");
        match query.answer {
            _ if [CL_DEVICE_VERSION, CL_DEVICE_OPENCL_C_VERSION, CL_PLATFORM_VERSION]
                .contains(&query) =>
            {
                self.version(query, squeezed)
            }
            _ if query == CL_DEVICE_PROFILE || query == CL_PLATFORM_PROFILE => word(squeezed),
            AnswerType::Bool => word(squeezed),
            AnswerType::Uint | AnswerType::Ulong | AnswerType::Size => {
                Some(numbers::value(self)?.to_string())
            }
            AnswerType::Text if is_closed || Answers::is_about_kernels(query) => {
                Some(self.exactly(self.words()))
            }
            _ if !is_closed => None,
            _ if query == CL_DEVICE_OPENCL_C_ALL_VERSIONS => lists::languages(squeezed),
            AnswerType::Sizes | AnswerType::Uints => sizes(query, self.text),
            AnswerType::Choice(own) | AnswerType::UintList(own) | AnswerType::SizeList(own) => {
                bits::list(squeezed, own).map(joined)
            }
            AnswerType::BitIndices => Some(bits::indices(squeezed, self.is_raw)?.to_string()),
            AnswerType::NameVersions => lists::with_versions(self.text),
            AnswerType::QueueFamilies => bits::queue_families(self.text),
            AnswerType::Text | AnswerType::Bits(_) => None,
        }
    }

    /// A text with the blanks that its row has within and after it, if it was not wrapped.
    fn exactly(&self, text: String) -> String {
        // Only the JSON form, whose values are at no column, shows the blanks before it too.
        let value = if self.column == 0 { self.text } else { self.text.trim_start_matches(' ') };
        let line = value.lines().next().unwrap_or_default();
        if line.split_whitespace().eq(text.split_whitespace()) { line.to_owned() } else { text }
    }

    fn extensions(&self) -> Value {
        match lists::extensions(self) {
            Value::Whole(names) => Value::Whole(self.exactly(names)),
            part => part,
        }
    }

    fn features(&self, squeezed: &str) -> Value {
        match lists::features(squeezed, self.end == End::Label) {
            Value::Whole(names) => {
                let usual =
                    Vec::from_iter(names.split_whitespace().map(|name| format!("{name}:0xc00000")));
                let is_same = |own: &String| {
                    own.split(' ').filter_map(|item| item.split(':').next()).eq(names.split(' '))
                };
                Value::Whole(
                    lists::with_versions(self.text).filter(is_same).unwrap_or(usual.join(" ")),
                )
            }
            part => part,
        }
    }

    /// The whole text of a version. Of a damaged one, only the number and the driver's mark count.
    fn version(&self, query: Query, squeezed: &str) -> Option<String> {
        let text = squeezed.strip_prefix("OpenCL")?.trim_start_matches('C');
        let (number, rest) = text.split_at_checked(3)?;
        let language = if query == CL_DEVICE_OPENCL_C_VERSION { "C " } else { "" };
        let start = format!("OpenCL {language}{number} {}", platform::mark(rest));
        let whole = Some(self.exactly(self.words())).filter(|whole| whole.starts_with(&start));
        matches!(number.as_bytes(), [b'0'..=b'9', b'.', b'0'..=b'9'])
            .then(|| whole.unwrap_or(start))
    }
}

pub(super) fn is_extensions(query: Query) -> bool {
    query == CL_DEVICE_EXTENSIONS || query == CL_PLATFORM_EXTENSIONS
}

/// A list of numbers. A line break may be in a number or between two, and one reading makes sense.
fn sizes(query: Query, text: &str) -> Option<String> {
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
            _ if query == CL_DEVICE_MAX_WORK_ITEM_SIZES => sizes.len() == 3,
            _ => !text.trim().contains('\n') || sizes.iter().all(|size| size.is_power_of_two()),
        })
    })
}
