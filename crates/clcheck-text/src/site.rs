//! A place, with the other places that explain it.

use std::collections::HashSet;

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
    /// Later places that have the same cause.
    pub repeats: Vec<Place>,
    /// If a macro brought the token, the call that is written outside any macro.
    pub outermost_call: Option<Box<Place>>,
}

/// A longer chain of expansions keeps its first and last steps.
const MOST_LABELS: usize = 8;

impl From<Option<Place>> for Site {
    fn from(place: Option<Place>) -> Self {
        Self::at(place)
    }
}

impl Site {
    /// A place with nothing more.
    pub fn at(place: Option<Place>) -> Self {
        Self { place, ..Self::default() }
    }

    /// Whether the token itself, or a repeat, is on the same line as a place.
    pub fn has_line_of(&self, other: &Place) -> bool {
        self.place.iter().chain(&self.repeats).any(|own| own.is_on_line_of(other))
    }

    /// Adds the places of another site with the same cause as repeats.
    pub fn add_repeats(&mut self, other: &Self) {
        for place in other.place.iter().chain(&other.repeats) {
            if !self.has_line_of(place) {
                self.repeats.push(place.clone());
            }
        }
    }

    /// Adds the call of a macro that brought the token. Outer calls come later.
    pub fn add_expansion(&mut self, call: Option<Place>, name: &str) {
        self.add_note(call.clone(), format!("in this expansion of `{name}`"));
        self.outermost_call = call.map(Box::new).or(self.outermost_call.take());
    }

    /// Makes other sites the repeats. A macro's body is listed once, and after that its calls.
    pub fn repeat_at<'a>(&mut self, others: impl IntoIterator<Item = &'a Self>) {
        let key = |place: &Place| (place.file().path().to_owned(), place.range());
        let mut seen: HashSet<_> =
            self.place.iter().chain(self.outermost_call.as_deref()).map(key).collect();
        let first_new = |other: &Self| {
            other
                .place
                .iter()
                .chain(other.outermost_call.as_deref())
                .find(|place| seen.insert(key(place)))
                .cloned()
        };
        self.repeats = others.into_iter().filter_map(first_new).collect();
    }

    /// Replaces the repeats. A place that comes twice is kept once.
    pub fn set_repeats(&mut self, places: impl IntoIterator<Item = Place>) {
        let key = |place: &Place| (place.file().path().to_owned(), place.range());
        let mut seen: HashSet<_> = self.place.iter().map(key).collect();
        self.repeats = places.into_iter().filter(|place| seen.insert(key(place))).collect();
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
