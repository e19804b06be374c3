//! Reads TOML files that state the version of their format: records and saved profiles.

use std::ops::Range;

/// Why a stored file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FormatError {
    /// The cause.
    pub message: String,
    /// The bytes at fault.
    pub range: Option<Range<usize>>,
}

impl From<String> for FormatError {
    fn from(message: String) -> Self {
        Self { message, range: None }
    }
}

/// Reads TOML whose `format` is at most `newest`. The version is checked first, since a newer
/// file may differ in any other way.
///
/// # Errors
/// If the file is damaged or of a newer format.
pub fn read_versioned<T: serde::de::DeserializeOwned>(
    text: &str,
    what: &str,
    newest: u32,
) -> Result<T, FormatError> {
    let convert = |error: toml::de::Error| FormatError {
        message: error.message().to_owned(),
        range: error.span(),
    };
    let table = toml::de::DeTable::parse(text).map_err(convert)?;
    let format =
        table.get_ref().get("format").ok_or_else(|| format!("this {what} has no `format`"))?;
    let message = match format
        .get_ref()
        .as_integer()
        .and_then(|number| number.as_str().parse::<u64>().ok())
    {
        Some(version) if version > newest.into() => {
            format!(
                "this {what} has format {version}, which is newer than this clcheck reads ({newest}); upgrade clcheck"
            )
        }
        Some(1..) => return T::deserialize(toml::de::Deserializer::from(table)).map_err(convert),
        _ => "`format` must be a number from 1".to_owned(),
    };
    Err(FormatError { message, range: Some(format.span()) })
}
