//! Whether host memory has been changed or freed, found without touching memory that may be gone.

use std::ops::Range;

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

impl Fingerprint {
    /// `is_whole` asks for every byte to count, however many there are.
    pub fn take(range: Range<usize>, is_whole: bool) -> Self {
        let mut own = Self {
            block: block_size(&range),
            is_whole: is_whole || range.len() <= SMALL_BYTES,
            range,
            hash: 0,
        };
        own.hash = own
            .pieces()
            .fold(0, |hash, piece| os::with_host_memory(piece, |bytes| mix(hash, bytes)));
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
    pub fn change(&self, is_settled: bool) -> Option<Change> {
        let pieces: Vec<_> = self.pieces().take(if is_settled { usize::MAX } else { 1 }).collect();
        let (mut hash, mut bytes) = (0, Vec::new());
        for batch in pieces.chunks(if self.is_whole { 1 } else { SAMPLES }) {
            bytes.resize(batch.iter().map(Range::len).sum(), 0);
            if let Err(error) = os::read_memory(batch, &mut bytes) {
                return (error.raw_os_error() == Some(os::EFAULT)).then_some(Change::Unmapped);
            }
            hash = bytes.chunks(batch[0].len()).fold(hash, mix);
        }
        let is_altered = is_settled && hash != self.hash;
        match self.block {
            _ if is_altered => Some(Change::Altered),
            Some(size) if !is_used_block(self.range.start, size) => Some(Change::MayBeFreed),
            _ => None,
        }
    }
}

fn mix(hash: u64, bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let words =
        words.iter().copied().map(u64::from_ne_bytes).chain(rest.iter().copied().map(u64::from));
    words.fold(hash, |hash, word| (hash.rotate_left(5) ^ word).wrapping_mul(0x517C_C1B7_2722_0A95))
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
    ([least, least + 2 * WORD].contains(&size) && is_used_block(range.start, size)).then_some(size)
}

/// A used block still has its size, and the lowest bit of the next block's size is set.
fn is_used_block(start: usize, size: usize) -> bool {
    let mut bytes = [0; 2 * WORD];
    let is_read =
        os::read_memory(&[start - WORD..start, start + size - WORD..start + size], &mut bytes)
            .is_ok();
    let [own, next] = [0, 1].map(|index| usize::from_ne_bytes(bytes.as_chunks().0[index]));
    is_read && own & !7 == size && next & 9 == 1
}
