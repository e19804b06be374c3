//! Values that a saved profile holds as strings.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// A value with a form as text.
pub(super) trait Spelled: Sized {
    fn spell(&self) -> String;

    /// The error is a message for the user.
    fn parse(text: &str) -> Result<Self, String>;
}

/// Saves a value as its text.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct AsText<T>(pub(super) T);

impl<T: Spelled> Serialize for AsText<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.spell().serialize(serializer)
    }
}

impl<'de, T: Spelled> Deserialize<'de> for AsText<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::parse(&String::deserialize(deserializer)?).map(Self).map_err(de::Error::custom)
    }
}
