//! A place, with the other places that explain it.

use crate::Place;

/// A few words about a place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// Where.
    pub place: Place,
    /// What to write there.
    pub message: String,
}

/// A place, with the other places that explain it, such as macro calls.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Site {
    /// The token itself.
    pub place: Option<Place>,
    /// The related places.
    pub labels: Vec<Label>,
}

/// A longer chain of expansions keeps its first and last steps.
const MOST_LABELS: usize = 8;

impl Site {
    /// A place with nothing more.
    pub fn at(place: Option<Place>) -> Self {
        Self { place, labels: Vec::new() }
    }

    /// Adds a related place.
    pub fn add_note(&mut self, place: Option<Place>, message: impl Into<String>) {
        let Some(place) = place else { return };
        if self.labels.len() == MOST_LABELS {
            self.labels.remove(MOST_LABELS / 2);
        }
        self.labels.push(Label { place, message: message.into() });
    }
}
