//! Fast tests on bytes, which the scanners share.

/// How many leading bytes pass `test`.
pub(crate) fn run(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().position(|&b| !test(b)).unwrap_or(bytes.len())
}

/// How many trailing bytes pass `test`.
pub(crate) fn run_back(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().rev().position(|&b| !test(b)).unwrap_or(bytes.len())
}

/// The indexes of the bits that are set, lowest first.
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// A set of bytes that is tested with one load.
pub(crate) struct ByteSet([bool; 256]);

impl ByteSet {
    /// The ASCII letters and digits, and `others`.
    pub(crate) const fn alphanumeric_and(others: &[u8]) -> Self {
        let mut set = [false; 256];
        let mut byte = 0_u8;
        while byte < 128 {
            set[byte as usize] = byte.is_ascii_alphanumeric();
            byte += 1;
        }
        let mut i = 0;
        while i < others.len() {
            set[others[i] as usize] = true;
            i += 1;
        }
        Self(set)
    }

    pub(crate) fn has(&self, byte: u8) -> bool {
        self.0[usize::from(byte)]
    }
}

/// Narrows up to 64 words down by three of their bytes. For each position and byte, it has a bit for every
/// word with that byte there.
pub(crate) struct Prefilter([[u64; 256]; 3]);

impl Prefilter {
    /// Takes each word's three bytes.
    pub(crate) fn new<'a>(words: impl Iterator<Item = &'a [u8]>) -> Self {
        let mut tables = [[0; 256]; 3];
        for (index, word) in words.enumerate() {
            for (table, &byte) in tables.iter_mut().zip(word) {
                table[usize::from(byte)] |= 1 << index;
            }
        }
        Self(tables)
    }

    /// A bit for each word that has the first three of `bytes`.
    pub(crate) fn candidates(&self, bytes: &[u8]) -> u64 {
        let [first, second, third] = &self.0;
        first[usize::from(bytes[0])] & second[usize::from(bytes[1])] & third[usize::from(bytes[2])]
    }
}
