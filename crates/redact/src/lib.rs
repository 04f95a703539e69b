//! Finds secrets in text and replaces them.
//!
//! [`redact`] knows secrets by their shape: keys, cards, emails and the other [`Kind`]s of the Steplight run
//! format. [`Literals`] knows them by their value. Both look through escapes, and both replace only the bytes
//! that spell the secret, so the text around it stays as it was.
//!
//! Each scanner jumps to a rare anchor (`@`, `=`, a digit, a key's prefix) and reads outwards from it, which
//! keeps every one linear. One large regular expression was turned down: checksums and look-behind do not fit
//! in it, and iterating over its matches is quadratic on hostile text.

mod checksums;
mod emails;
mod encoded;
mod escapes;
mod finding;
mod keys;
mod literals;
mod numbers;
mod pairs;

use std::borrow::Cow;

use escapes::Unescaped;
pub use finding::{Finding, Kind};
pub use literals::Literals;

/// A marker can uncover a secret that was glued to the one it replaced, so redaction repeats until nothing is
/// found. From the second round on it takes whole words, which ends any chain that real text holds.
const MAX_ROUNDS: usize = 6;

/// Replaces every secret in `text` with `[REDACTED:<kind>]`. Redacting the result changes nothing.
pub fn redact(text: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(text);
    for round in 0..MAX_ROUNDS {
        let mut found = find(&text);
        if found.is_empty() {
            return text;
        }
        if round > 0 {
            finding::widen_to_words(&text, &mut found);
        }
        let markers = found.into_iter().map(|f| (f.range, f.kind.marker()));
        text = Cow::Owned(finding::splice(&text, markers));
    }
    Cow::Borrowed(Kind::Error.marker())
}

/// The secrets in `text`, in order and without overlaps. Markers of earlier redactions are not among them.
pub fn find(text: &str) -> Vec<Finding> {
    let mut found = Vec::new();
    scan(text, &mut found);
    encoded::scan(text, &mut found);
    if let Some(plain) = Unescaped::of(text) {
        let first = found.len();
        scan(plain.text(), &mut found);
        encoded::scan(plain.text(), &mut found);
        for finding in &mut found[first..] {
            finding.range = plain.source(finding.range.clone());
        }
    }
    finding::merge(text, &mut found);
    found
}

/// `text` with its percent, JSON and numeric HTML escapes decoded.
pub fn unescape(text: &str) -> Cow<'_, str> {
    Unescaped::of(text).map_or(Cow::Borrowed(text), |plain| Cow::Owned(plain.into_text()))
}

/// Runs every scanner that reads text as it stands.
fn scan(text: &str, found: &mut Vec<Finding>) {
    keys::scan(text, found);
    pairs::scan(text, found);
    emails::scan(text, found);
    numbers::scan(text, found);
}
