//! Sets of bytes: a span, or rows and slices with their pitches.

use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub struct Region {
    pub start: usize,
    /// The bytes in a row, the rows in a slice, and the slices. None is zero, except in an empty span.
    pub sizes: [usize; 3],
    /// From row to row, and from slice to slice.
    pub pitches: [usize; 2],
    /// From its first byte to past its last.
    extent: usize,
}

impl Region {
    pub fn span(start: usize, length: usize) -> Self {
        Self { start, sizes: [length, 1, 1], pitches: [length; 2], extent: length }
    }

    /// A box at `origin`, whose first coordinates count bytes.
    pub fn rectangle(origin: [usize; 3], sizes: [usize; 3], pitches: [usize; 2]) -> Self {
        let start = Self::offset(origin, pitches);
        let [width, rows, slices] = sizes.map(|size| size.max(1));
        let extent = Self::offset([width, rows - 1, slices - 1], pitches);
        let region = Self { start, sizes: [width, rows, slices], pitches, extent };
        let bytes = sizes.iter().fold(1usize, |bytes, size| bytes.saturating_mul(*size));
        if region.end() - start == bytes { Self::span(start, bytes) } else { region }
    }

    fn offset([x, y, z]: [usize; 3], [row, slice]: [usize; 2]) -> usize {
        x.saturating_add(y.saturating_mul(row)).saturating_add(z.saturating_mul(slice))
    }

    #[must_use]
    pub fn moved_to(self, start: usize) -> Self {
        Self { start, ..self }
    }

    #[must_use]
    pub fn shifted(self, by: usize) -> Self {
        self.moved_to(self.start.saturating_add(by))
    }

    pub fn end(&self) -> usize {
        self.start.saturating_add(self.extent)
    }

    pub fn bounds(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn is_span(&self) -> bool {
        self.sizes[1..] == [1, 1]
    }

    /// Its rows, from the lowest address on.
    pub fn rows(self) -> impl Iterator<Item = Range<usize>> {
        let [width, rows, slices] = self.sizes;
        let origins = (0..slices).flat_map(move |z| (0..rows).map(move |y| [0, y, z]));
        origins
            .map(move |origin| self.start + Self::offset(origin, self.pitches))
            .map(move |start| start..start + width)
    }

    pub fn covers(&self, other: &Self) -> bool {
        self.start <= other.start && other.end() <= self.end() && (self.is_span() || self == other)
    }

    /// The first bytes that two regions share.
    #[inline]
    pub fn overlap(&self, other: &Self) -> Option<Range<usize>> {
        (other.start < self.end() && self.start < other.end()).then(|| self.shared_row(other))?
    }

    fn shared_row(&self, other: &Self) -> Option<Range<usize>> {
        let (mut own, mut others) = (self.rows().peekable(), other.rows().peekable());
        while let (Some(a), Some(b)) = (own.peek(), others.peek()) {
            let shared = a.start.max(b.start)..a.end.min(b.end);
            if !shared.is_empty() {
                return Some(shared);
            }
            if a.end <= b.end {
                own.next()
            } else {
                others.next()
            };
        }
        None
    }
}
