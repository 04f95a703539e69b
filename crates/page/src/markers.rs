//! Keeps a page from forging the driver's own words.
//!
//! Refs and notes open with a square bracket. While a result is put together, the driver's brackets
//! are a control character that page text never holds; [`seal`] then escapes whatever else looks
//! like one, however many nodes it was spread over.

use std::borrow::Cow;
use std::fmt::Display;
use std::sync::LazyLock;

use regex::Regex;

use crate::Ref;

const OPEN: char = '\u{1}';

static FORGERY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\[［]([ \t]*(?:[eE][0-9]+[ \t]*|(?i-u:note)[ \t]*))([\]］:])").expect("a valid pattern")
});

pub fn reference(name: Ref) -> String {
    format!("{OPEN}{name}]")
}

pub fn note(text: impl Display) -> String {
    format!("{OPEN}note: {text}]")
}

/// The finished text. Page text in `draft` must have passed through [`followspot_text::unicode::visible`].
pub fn seal(draft: &str) -> String {
    let escaped: Cow<'_, str> = FORGERY.replace_all(draft, r"\[$1\$2");
    escaped.replace(OPEN, "[")
}

/// `draft` without its refs and notes.
pub(crate) fn strip(draft: &str) -> String {
    let mut parts = draft.split(OPEN);
    let first = parts.next().unwrap_or_default();
    parts.fold(first.to_owned(), |text, part| text + part.split_once(']').map_or("", |(_, rest)| rest))
}
