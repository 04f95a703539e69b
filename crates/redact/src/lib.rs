//! Finds secrets in text and replaces them.
//!
//! [`redact`] knows secrets by their shape: keys, cards, emails and the other [`Kind`]s of the Steplight run
//! format. [`Literals`] knows them by their value. Both look through escapes, and both replace only the bytes
//! that spell the secret, so the text around it stays as it was.
//!
//! Each scanner jumps to a rare anchor (`@`, `=`, a digit, a key's prefix) and reads outwards from it, which
//! keeps every one linear. One large regular expression was turned down: checksums and look-behind do not fit
//! in it, and iterating over its matches is quadratic on hostile text.

mod bytes;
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
pub use escapes::through_escapes;
pub use finding::{Edit, Finding, Kind};
pub use literals::Literals;
pub use numbers::is_card_number;

/// A marker can uncover a secret that was glued to the one it replaced, so redaction repeats until nothing is
/// found. From the second round on it takes whole words, which ends any chain that real text holds.
const MAX_ROUNDS: usize = 6;

/// Replaces every secret in `text` with `[REDACTED:<kind>]`. Redacting the result changes nothing.
pub fn redact(text: &str) -> Cow<'_, str> {
    redact_with(text, Vec::new())
}

/// [`redact`], together with edits of the caller's own.
///
/// Made one after the other, either could break up a secret that the other would have found whole.
pub fn redact_with<'a>(text: &'a str, mut edits: Vec<Edit>) -> Cow<'a, str> {
    finding::skip_markers(text, &mut edits);
    let mut text = Cow::Borrowed(text);
    for round in 0..MAX_ROUNDS {
        let mut found = find(&text);
        if round > 0 {
            finding::widen_to_words(&text, &mut found);
        }
        edits.extend(found.into_iter().map(|f| (f.range, f.kind.marker())));
        if edits.is_empty() {
            return text;
        }
        text = Cow::Owned(finding::splice(&text, &mut edits));
    }
    Cow::Borrowed(Kind::Error.marker())
}

/// The secrets in `text`, in order and without overlaps. Markers of earlier redactions are not among them.
pub fn find(text: &str) -> Vec<Finding> {
    let mut found = Vec::new();
    let plain = Unescaped::of(text);
    let decoded = plain.as_ref().map_or(text, |plain| &plain.text);
    scan(decoded, &mut found);
    encoded::scan(decoded, &mut found, scan);
    if let Some(plain) = &plain {
        for finding in &mut found {
            finding.range = plain.source(finding.range.clone());
        }
        // Decoded, the value of `code=a%20b` would end at its space.
        pairs::scan(text, &mut found);
    }
    finding::merge(text, &mut found);
    found
}

/// `text` with its percent, JSON and numeric HTML escapes decoded.
pub fn unescape(text: &str) -> Cow<'_, str> {
    Unescaped::of(text).map_or(Cow::Borrowed(text), |plain| Cow::Owned(plain.text))
}

/// Runs every scanner that reads text without decoding it.
fn scan(text: &str, found: &mut Vec<Finding>) {
    keys::scan(text, found);
    pairs::scan(text, found);
    emails::scan(text, found);
    numbers::scan(text, found);
}
