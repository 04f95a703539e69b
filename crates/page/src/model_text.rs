//! Keeps a page from forging the driver's own words.
//!
//! Refs and notes open with a square bracket. While a result is put together, the driver's brackets
//! are a control character that page text never holds; [`escape`] then escapes whatever else looks
//! like one, however many nodes it was spread over.

use std::borrow::Cow;
use std::fmt::Display;
use std::sync::LazyLock;

use followspot_text::unicode;
use regex::Regex;

use crate::refs::Ref;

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

/// The finished text. Page text in `draft` must have passed through [`unicode::visible`].
pub fn escape(draft: &str) -> String {
    let escaped: Cow<'_, str> = FORGERY.replace_all(draft, r"\[$1\$2");
    escaped.replace(OPEN, "[")
}

/// At most `max` characters of `draft`, ending in an ellipsis if it was cut. Half a ref would name another
/// element, so a ref or a note is kept whole or dropped.
pub(crate) fn shorten(draft: &str, max: usize) -> Cow<'_, str> {
    let short = unicode::shorten(draft, max);
    match short.rsplit_once(OPEN) {
        Some((before, marker)) if !marker.contains(']') => Cow::Owned(format!("{}…", before.trim_end())),
        _ => short,
    }
}

/// `draft` without its refs and notes.
pub(crate) fn strip(draft: &str) -> String {
    let mut parts = draft.split(OPEN);
    let first = parts.next().unwrap_or_default();
    parts.fold(first.to_owned(), |text, part| text + part.split_once(']').map_or("", |(_, rest)| rest))
}

#[cfg(test)]
mod tests {
    use super::{escape, shorten};

    #[test]
    fn a_cut_never_splits_a_ref() {
        let cuts = [4, 6, 8, 9, 13].map(|max| escape(&shorten("Go \u{1}e12] link", max)));
        assert_eq!(cuts, ["Go…", "Go…", "Go…", "Go [e12]…", "Go [e12] link"]);
    }
}
