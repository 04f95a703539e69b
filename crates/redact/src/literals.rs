//! Redacts values that are known to be secret, however a page spells them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use crate::bytes::{run, run_back};
use crate::encoded::ALPHABET;
use crate::escapes::through_escapes;
use crate::finding::{Edit, skip_markers, splice};

/// Shorter values are redacted only where they stand as a whole word.
const MIN_INSIDE_WORDS: usize = 4;
/// Shorter values are not looked for in another case or grouping, where they would match by chance.
const MIN_RESPELLED: usize = 6;
/// What pages put between the groups of a number.
const SEPARATORS: [char; 9] = [' ', '-', '.', '/', '+', '\u{a0}', '\u{2009}', '\u{202f}', '\u{2011}'];

/// Known values, and the replacement of each.
///
/// A value is found as it is, percent-, JSON-, HTML- or base64-encoded, in upper or lower case, and, if it is
/// a number, with its digits grouped in any way.
#[derive(Clone, Default)]
pub struct Literals {
    replacements: HashMap<String, Arc<str>>,
    /// Built on first use, since values arrive in bursts.
    index: OnceLock<Arc<Index>>,
}

impl std::fmt::Debug for Literals {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Literals({} values)", self.replacements.len())
    }
}

impl Literals {
    /// Redacts `value` from now on, and returns whether it is new. A blank value is ignored, and the first
    /// replacement given for a value stays.
    pub fn add(&mut self, value: &str, replacement: &str) -> bool {
        let value = value.trim();
        let is_new = !value.is_empty() && !self.replacements.contains_key(value);
        if is_new {
            self.replacements.insert(value.to_owned(), replacement.into());
            self.index.take();
        }
        is_new
    }

    pub fn len(&self) -> usize {
        self.replacements.len()
    }

    pub fn is_empty(&self) -> bool {
        self.replacements.is_empty()
    }

    /// `text` with every known value replaced.
    pub fn redact<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut edits = self.find(text);
        skip_markers(text, &mut edits);
        if edits.is_empty() { Cow::Borrowed(text) } else { Cow::Owned(splice(text, &mut edits)) }
    }

    /// Where `text` holds a known value, in no order.
    pub fn find(&self, text: &str) -> Vec<Edit<'_>> {
        if self.is_empty() {
            return Vec::new();
        }
        let index = self.index.get_or_init(|| Arc::new(Index::new(&self.replacements)));
        through_escapes(text, |text| index.find(text))
    }
}

/// How much text a match of one spelling covers.
#[derive(Clone, Copy)]
enum Extent {
    Anywhere,
    WholeWord,
    /// The whole base64 run around it, since the bytes at its edges share characters with their neighbours.
    Base64Run,
}

struct Index {
    spellings: AhoCorasick,
    /// By pattern of `spellings`.
    targets: Vec<(Extent, Arc<str>)>,
    /// The digits of each value that is a number.
    numbers: Vec<(String, Arc<str>)>,
}

impl Index {
    fn new(replacements: &HashMap<String, Arc<str>>) -> Self {
        let (mut patterns, mut targets, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
        let mut values: Vec<_> = replacements.iter().collect();
        values.sort();
        for (value, replacement) in values {
            for (spelling, extent) in spellings(value) {
                patterns.push(spelling);
                targets.push((extent, Arc::clone(replacement)));
            }
            let digits = value.replace(SEPARATORS, "");
            if digits.len() >= MIN_RESPELLED && digits.bytes().all(|b| b.is_ascii_digit()) {
                numbers.push((digits, Arc::clone(replacement)));
            }
        }
        let spellings = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .match_kind(MatchKind::LeftmostLongest)
            .build(patterns);
        Self { spellings: spellings.expect("typed values fit in an automaton"), targets, numbers }
    }

    fn find(&self, text: &str) -> Vec<Edit<'_>> {
        let bytes = text.as_bytes();
        let mut hits = Vec::new();
        let mut from = 0;
        while let Some(hit) = self.spellings.find(aho_corasick::Input::new(text).range(from..)) {
            let (extent, replacement) = &self.targets[hit.pattern()];
            let mut range = hit.range();
            match extent {
                Extent::Anywhere => {}
                Extent::WholeWord => {
                    let mut beside = text[..range.start]
                        .chars()
                        .next_back()
                        .into_iter()
                        .chain(text[range.end..].chars().next());
                    if beside.any(char::is_alphanumeric) {
                        from = range.start + 1;
                        continue;
                    }
                }
                Extent::Base64Run => {
                    range.start -= run_back(&bytes[from..range.start], |b| ALPHABET.has(b));
                    range.end += run(&bytes[range.end..], |b| ALPHABET.has(b));
                    range.end += run(&bytes[range.end..], |b| b == b'=').min(2);
                }
            }
            from = range.end;
            hits.push((range, &**replacement));
        }
        if !self.numbers.is_empty() {
            self.find_regrouped(text, &mut hits);
        }
        hits
    }

    fn find_regrouped<'a>(&'a self, text: &str, hits: &mut Vec<Edit<'a>>) {
        // The text's digits, with a break wherever more than separators stands between two, and their places.
        let (mut digits, mut places) = (String::new(), Vec::new());
        let mut previous_end = 0;
        for (at, byte) in text.bytes().enumerate().filter(|(_, b)| b.is_ascii_digit()) {
            let between = &text[previous_end..at];
            if between.len() > 3 || !between.chars().all(|c| SEPARATORS.contains(&c)) {
                digits.push(' ');
                places.push(at);
            }
            digits.push(char::from(byte));
            places.push(at);
            previous_end = at + 1;
        }
        for (number, replacement) in &self.numbers {
            let found = digits.match_indices(number.as_str());
            hits.extend(found.map(|(i, _)| (places[i]..places[i + number.len() - 1] + 1, &**replacement)));
        }
    }
}

/// The spellings of `value` that decoding the text's escapes does not reduce to `value` itself.
fn spellings(value: &str) -> Vec<(String, Extent)> {
    let length = value.chars().count();
    let quoted = [("\\", "\\\\"), ("\"", "\\\""), ("\n", "\\n"), ("\r", "\\r"), ("\t", "\\t")];
    let marked_up = [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("\"", "&quot;")];
    let respell =
        |table: &[(&str, &str)]| table.iter().fold(value.to_owned(), |v, (from, to)| v.replace(from, to));
    let mut plain = vec![
        value.to_owned(),
        respell(&quoted),
        respell(&marked_up),
        // As forms send it, and as pages show it.
        respell(&[("\n", "\r\n"), (" ", "+")]),
        respell(&[("\n", "\r\n")]),
        value.split_whitespace().collect::<Vec<_>>().join(" "),
    ];
    if length >= MIN_RESPELLED {
        plain.extend([value.to_uppercase(), value.to_lowercase()]);
    }
    plain.sort();
    plain.dedup();
    let extent = if length < MIN_INSIDE_WORDS { Extent::WholeWord } else { Extent::Anywhere };
    let mut all: Vec<_> = plain.into_iter().map(|spelling| (spelling, extent)).collect();

    let mut encoded = Vec::new();
    if value.len() >= MIN_RESPELLED {
        // Inside longer data the value starts at any of three places in a base64 block. Only the characters
        // that it alone decides are searched for.
        for shift in 0..3_usize {
            let block = STANDARD_NO_PAD.encode([&[0, 0][..shift], value.as_bytes()].concat());
            encoded.push((
                block[(shift * 4).div_ceil(3)..(shift + value.len()) * 4 / 3].to_owned(),
                Extent::Base64Run,
            ));
        }
    } else {
        encoded.push((STANDARD_NO_PAD.encode(value), Extent::WholeWord));
    }
    for (standard, extent) in encoded.into_iter().filter(|(spelling, _)| spelling.len() >= MIN_INSIDE_WORDS) {
        if standard.contains(['+', '/']) {
            all.push((standard.replace('+', "-").replace('/', "_"), extent));
        }
        all.push((standard, extent));
    }
    all
}
