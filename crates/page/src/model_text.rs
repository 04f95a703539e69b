//! Text for a model, in which a page cannot forge a ref or a note.
//!
//! Refs and notes open with a square bracket. While model text is being built, the driver's own brackets are a
//! control character that page text never holds. [`escape`] then escapes whatever else looks like one, however
//! many nodes it was spread over, and restores the real ones.

use std::borrow::Cow;
use std::fmt::Display;
use std::sync::LazyLock;

use followspot_text::unicode;
use regex::Regex;

use crate::refs::Ref;

const OPEN: char = '\u{1}';

static LOOKALIKE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\[［]([ \t]*(?:[eE][0-9]+[ \t]*|(?i-u:note)[ \t]*))([\]］:])").expect("a valid pattern")
});

/// `[e12]`.
pub fn reference(ref_id: Ref) -> String {
    format!("{OPEN}{ref_id}]")
}

/// `[note: …]`, for a remark of the driver's own.
pub fn note(text: impl Display) -> String {
    format!("{OPEN}note: {text}]")
}

/// Finishes model text. Page text in it must have passed through [`unicode::visible`].
pub fn escape(text: &str) -> String {
    let escaped: Cow<'_, str> = LOOKALIKE.replace_all(text, r"\[$1\$2");
    escaped.replace(OPEN, "[")
}

/// At most `max` characters of `text`, ending in an ellipsis if it was cut. Half a ref would name another
/// element, so a ref or a note is kept whole or dropped.
pub(crate) fn shorten(text: &str, max: usize) -> Cow<'_, str> {
    let short = unicode::shorten(text, max);
    match short.rsplit_once(OPEN) {
        Some((before, marker)) if !marker.contains(']') => Cow::Owned(format!("{}…", before.trim_end())),
        _ => short,
    }
}

/// `text` without its refs and notes.
pub(crate) fn strip(text: &str) -> String {
    let mut parts = text.split(OPEN);
    let first = parts.next().unwrap_or_default();
    parts.fold(first.to_owned(), |kept, part| kept + part.split_once(']').map_or("", |(_, rest)| rest))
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
