//! What a scanner reports, and how reports become text.

use std::ops::Range;

use crate::bytes::{run, run_back};

/// A range of bytes, and its replacement.
pub type Edit<'a> = (Range<usize>, &'a str);

macro_rules! kinds {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// A kind of secret. Where two start at the same byte, the one listed first names the marker.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind { $($(#[$doc])* $variant,)* }

        impl Kind {
            const ALL: &[Self] = &[$(Self::$variant,)*];

            /// Its name in the run format, such as `api_key`.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            /// Its replacement, such as `[REDACTED:api_key]`.
            pub fn marker(self) -> &'static str {
                match self { $(Self::$variant => concat!("[REDACTED:", $name, "]"),)* }
            }
        }
    };
}

kinds! {
    PrivateKey = "private_key",
    /// Base64 that hides one of the other kinds.
    Encoded = "encoded",
    Jwt = "jwt",
    ApiKey = "api_key",
    Bearer = "bearer",
    Password = "password",
    UrlParam = "url_param",
    Email = "email",
    Iban = "iban",
    Ssn = "ssn",
    Card = "card",
    Aadhaar = "aadhaar",
    /// An Indian tax id.
    Pan = "pan",
    Phone = "phone",
    /// A match of an organisation's own pattern.
    Custom = "custom",
    /// Text that was dropped because it could not be redacted.
    Error = "error",
}

const MARKER_PREFIX: &str = "[REDACTED:";

impl Kind {
    /// The kind whose marker starts `text`.
    pub(crate) fn of_marker(text: &str) -> Option<Self> {
        text.strip_prefix(MARKER_PREFIX)?;
        Self::ALL.iter().copied().find(|kind| text.starts_with(kind.marker()))
    }
}

/// One secret, by its byte range in the text that was searched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub range: Range<usize>,
    pub kind: Kind,
}

impl Finding {
    pub(crate) fn new(range: Range<usize>, kind: Kind) -> Self {
        Self { range, kind }
    }

    /// The markers that an earlier redaction left in `text`.
    pub fn markers(text: &str) -> impl Iterator<Item = Self> {
        text.match_indices(MARKER_PREFIX).filter_map(|(at, _)| {
            Kind::of_marker(&text[at..]).map(|kind| Self::new(at..at + kind.marker().len(), kind))
        })
    }
}

/// Sorts findings and joins those that overlap under the kind of the earliest.
pub(crate) fn merge(text: &str, found: &mut Vec<Finding>) {
    // Each scanner reports in order, and the stable sort merges such runs in linear time.
    found.sort_by_key(|f| (f.range.start, f.kind));
    found.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        // In `https://user:pass@example.com` the host is no part of an email address.
        let is_host = next.kind == Kind::Email
            && kept.kind == Kind::Password
            && text[..kept.range.start].ends_with("://");
        if overlaps && !is_host {
            kept.range.end = kept.range.end.max(next.range.end);
        }
        overlaps
    });
}

/// Grows ordered findings over the letters and digits that touch them.
pub(crate) fn widen_to_words(text: &str, found: &mut Vec<Finding>) {
    let bytes = text.as_bytes();
    let mut reached = 0;
    for Finding { range, .. } in found.iter_mut() {
        if range.end > reached {
            range.start -=
                run_back(&bytes[reached.min(range.start)..range.start], |b| b.is_ascii_alphanumeric());
            range.end += run(&bytes[range.end..], |b| b.is_ascii_alphanumeric());
            reached = range.end;
        }
    }
    merge(text, found);
}

/// Drops the edits that lie inside a marker, as those of a password that is "password" would.
pub(crate) fn skip_markers(text: &str, edits: &mut Vec<Edit>) {
    if !edits.is_empty() {
        let markers: Vec<_> = Finding::markers(text).map(|marker| marker.range).collect();
        edits.retain(|(range, _)| {
            let next = markers.partition_point(|marker| marker.end < range.end);
            markers.get(next).is_none_or(|marker| marker.start > range.start)
        });
    }
}

/// `text` with the edits made, which leaves `edits` empty. Edits that overlap become one, under the
/// replacement of the earliest and longest.
pub(crate) fn splice(text: &str, edits: &mut Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    let mut out = String::with_capacity(text.len() + edits.len() * 16);
    let mut copied = 0;
    for (range, replacement) in edits.drain(..) {
        if range.start < copied {
            copied = copied.max(range.end);
            continue;
        }
        out.push_str(&text[copied..range.start]);
        out.push_str(replacement);
        copied = range.end;
    }
    out.push_str(&text[copied..]);
    out
}
