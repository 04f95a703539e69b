//! Base64 and base64url that hide a secret.

use std::ops::Range;

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use crate::bytes::{ByteSet, run, run_back};
use crate::finding::{Finding, Kind};

const MIN_RUN: usize = 24;
/// How much of a run decides whether it is text, so that an image is dismissed without being decoded.
const SAMPLE: usize = 4096;
/// Separates decoded runs; no secret reaches across it.
const SEPARATOR: &str = "\n<\n";

pub(crate) static ALPHABET: ByteSet = ByteSet::alphanumeric_and(b"+/_-");
static LENIENT: GeneralPurpose = GeneralPurpose::new(
    &STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// `scan_decoded` searches the decoded text.
pub(crate) fn scan(text: &str, found: &mut Vec<Finding>, scan_decoded: fn(&str, &mut Vec<Finding>)) {
    let bytes = text.as_bytes();
    // All decoded runs are searched as one text, so that many short runs cost no more than one long one.
    let mut hidden = String::new();
    let mut runs: Vec<(usize, Range<usize>)> = Vec::new();
    let mut decoder = Decoder::default();
    let mut at = 0;
    while let Some(window) = bytes.get(at..at + MIN_RUN) {
        let tail = run_back(window, |b| ALPHABET.has(b));
        if tail < MIN_RUN {
            at += MIN_RUN - tail;
            continue;
        }
        let end = at + MIN_RUN + run(&bytes[at + MIN_RUN..], |b| ALPHABET.has(b));
        if let Some(decoded) = decoder.text(&bytes[at..end]) {
            let padding = run(&bytes[end..], |b| b == b'=').min(2);
            runs.push((hidden.len(), at..end + padding));
            hidden.push_str(&String::from_utf8_lossy(decoded));
            hidden.push_str(SEPARATOR);
        }
        at = end;
    }
    if runs.is_empty() {
        return;
    }
    let mut inner = Vec::new();
    scan_decoded(&hidden, &mut inner);
    for finding in inner {
        let first = runs.partition_point(|(start, _)| *start <= finding.range.start) - 1;
        // An unclosed key block goes on into the runs that follow.
        let touched = runs[first..].iter().take_while(|(start, _)| *start < finding.range.end);
        found.extend(touched.map(|(_, range)| Finding::new(range.clone(), Kind::Encoded)));
    }
}

#[derive(Default)]
struct Decoder {
    standard: Vec<u8>,
    decoded: Vec<u8>,
}

impl Decoder {
    /// What `run` decodes to, if that is text: UTF-8, or nine tenths printable ASCII.
    fn text(&mut self, run: &[u8]) -> Option<&[u8]> {
        let sample = self.decode(&run[..run.len().min(SAMPLE)])?;
        let printable = sample.iter().filter(|b| matches!(b, b' '..=b'~' | b'\t' | b'\n' | b'\r')).count();
        if printable * 10 < sample.len() * 9 && str::from_utf8(sample).is_err() {
            return None;
        }
        if run.len() > SAMPLE { self.decode(run) } else { Some(&self.decoded) }
    }

    fn decode(&mut self, run: &[u8]) -> Option<&[u8]> {
        let whole = run.len() - usize::from(run.len() % 4 == 1);
        self.standard.clear();
        self.standard.extend(run[..whole].iter().map(|&b| match b {
            b'-' => b'+',
            b'_' => b'/',
            other => other,
        }));
        self.decoded.clear();
        LENIENT.decode_vec(&self.standard, &mut self.decoded).ok()?;
        Some(&self.decoded)
    }
}
