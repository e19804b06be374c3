//! Whether host memory has been changed or freed, found without touching memory that may be gone.

use std::hash::Hasher;
use std::io;
use std::ops::Range;

use crate::hashing::QuickHasher;
use crate::os;

/// Large memory is sampled in this many pieces of this size, with its first and its last bytes.
const SAMPLES: usize = 4;
const SAMPLE_BYTES: usize = 64;
/// Memory up to this size is always compared whole. It is also read back in pieces of this size.
const SMALL_BYTES: usize = 1024;
const PIECE_BYTES: usize = 64 << 10;
const WORD: usize = size_of::<usize>();
const PAGE: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Change {
    Altered,
    Unmapped,
    /// The allocator's own words around it say that it is free.
    MayBeFreed,
}

pub struct Fingerprint {
    range: Range<usize>,
    is_whole: bool,
    hash: u64,
    /// The size of the block of glibc's `malloc` that it seems to fill.
    block: Option<usize>,
}

/// Copies of the pages that were read last. Small transfers often lie side by side, and each read
/// is a system call.
#[derive(Default)]
pub struct Pages(Vec<(usize, Vec<u8>)>);

impl Pages {
    const MOST: usize = 4;

    fn read(&mut self, piece: Range<usize>) -> io::Result<&[u8]> {
        let has_it = |(start, bytes): &(usize, Vec<u8>)| {
            *start <= piece.start && piece.end <= start + bytes.len()
        };
        if let Some(index) = self.0.iter().position(has_it) {
            self.0[..=index].rotate_right(1);
        } else {
            let pages = piece.start / PAGE * PAGE..piece.end.next_multiple_of(PAGE);
            let mut bytes = vec![0; pages.len()];
            os::read_memory(pages.start, &mut bytes)?;
            self.0.insert(0, (pages.start, bytes));
            self.0.truncate(Self::MOST);
        }
        let (start, bytes) = &self.0[0];
        Ok(&bytes[piece.start - start..piece.end - start])
    }

    fn word(&mut self, address: usize) -> Option<usize> {
        self.read(address..address + WORD).ok()?.try_into().ok().map(usize::from_ne_bytes)
    }
}

impl Fingerprint {
    /// `is_whole` asks for every byte to count, however many there are.
    pub fn take(range: Range<usize>, is_whole: bool) -> Self {
        let mut hasher = QuickHasher::default();
        let mut own = Self {
            block: block_size(&range),
            is_whole: is_whole || range.len() <= SMALL_BYTES,
            range,
            hash: 0,
        };
        own.pieces().for_each(|piece| os::with_host_memory(piece, |bytes| hasher.write(bytes)));
        own.hash = hasher.finish();
        own
    }

    fn pieces(&self) -> impl Iterator<Item = Range<usize>> + use<> {
        let Range { start, end } = self.range;
        let (step, length, count) = match self.is_whole {
            true => (PIECE_BYTES, PIECE_BYTES, (end - start).div_ceil(PIECE_BYTES)),
            false => ((end - start - SAMPLE_BYTES) / (SAMPLES - 1), SAMPLE_BYTES, SAMPLES),
        };
        (0..count).map(move |index| start + index * step..end.min(start + index * step + length))
    }

    /// What has happened to the memory. Its contents count only if `is_settled`.
    pub fn change(&self, is_settled: bool, pages: &mut Pages) -> Option<Change> {
        let mut hasher = QuickHasher::default();
        for piece in self.pieces().take(if is_settled { usize::MAX } else { 1 }) {
            match pages.read(if is_settled { piece } else { piece.start..piece.start + 1 }) {
                Ok(bytes) => hasher.write(bytes),
                Err(error) => {
                    return (error.raw_os_error() == Some(os::EFAULT)).then_some(Change::Unmapped);
                }
            }
        }
        let is_altered = is_settled && hasher.finish() != self.hash;
        match self.block {
            _ if is_altered => Some(Change::Altered),
            Some(size) if !is_used_block(self.range.start, size, pages) => Some(Change::MayBeFreed),
            _ => None,
        }
    }
}

/// glibc keeps a block's size in the word before it. A small block stays marked as used when it is
/// freed, and other data could easily look like a small size.
fn block_size(range: &Range<usize>) -> Option<usize> {
    if range.len() <= SMALL_BYTES
        || !range.start.is_multiple_of(2 * WORD)
        || range.start.is_multiple_of(PAGE)
    {
        return None;
    }
    let header = os::with_host_memory(range.start - WORD..range.start, |bytes| {
        bytes.try_into().map(usize::from_ne_bytes)
    });
    let (size, least) = (header.ok()? & !7, (range.len() + WORD).next_multiple_of(2 * WORD));
    ([least, least + 2 * WORD].contains(&size)
        && is_used_block(range.start, size, &mut Pages::default()))
    .then_some(size)
}

/// A used block still has its size, and the lowest bit of the next block's size is set.
fn is_used_block(start: usize, size: usize, pages: &mut Pages) -> bool {
    pages.word(start - WORD).is_some_and(|own| own & !7 == size)
        && pages.word(start + size - WORD).is_some_and(|next| next & 9 == 1)
}
