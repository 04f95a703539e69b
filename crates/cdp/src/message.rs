//! What arrives from the browser, decoded no further than its envelope.

use serde::Deserialize;
use serde_json::value::RawValue;

/// The largest message in either direction. Chromium drops the connection of a client that sends
/// more than 100 MiB at once.
pub const MAX_MESSAGE_BYTES: usize = 96 << 20;

/// A notification from the browser.
#[derive(Debug, Clone, Copy)]
pub struct Event<'a> {
    /// Such as `Page.frameNavigated`.
    pub method: &'a str,
    /// The session that it belongs to; empty for the root.
    pub session: &'a str,
    /// Its fields, still encoded.
    pub params: &'a RawValue,
}

impl<'a> Event<'a> {
    /// Decodes the fields that `T` names, or gives `None` if they have another shape.
    pub fn parse<T: Deserialize<'a>>(&self) -> Option<T> {
        serde_json::from_str(self.params.get()).ok()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Envelope<'a> {
    pub id: Option<u32>,
    pub method: Option<&'a str>,
    pub session_id: Option<&'a str>,
    #[serde(borrow)]
    pub params: Option<&'a RawValue>,
    #[serde(borrow)]
    pub result: Option<&'a RawValue>,
    pub error: Option<ProtocolError>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(crate) struct ProtocolError {
    pub code: i64,
    pub message: String,
}

/// The call that a message answers, read from its first bytes alone. It serves for a message that
/// cannot be decoded; Chromium always writes the id first.
pub(crate) fn leading_id(message: &[u8]) -> Option<u32> {
    let rest = message.strip_prefix(br#"{"id":"#)?;
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    str::from_utf8(&rest[..digits]).ok()?.parse().ok()
}

/// Rewrites each escaped lone surrogate in a JSON text as U+FFFD, in place. JavaScript strings may
/// hold half a pair, and Rust's may not.
pub fn repair_surrogates(json: &mut [u8]) {
    const ESCAPE: usize = br"\u0000".len();
    let unit = |json: &[u8], at: usize| {
        let hex = json.get(at..at + ESCAPE)?.strip_prefix(br"\u")?;
        u16::from_str_radix(str::from_utf8(hex).ok()?, 16).ok()
    };
    let mut at = 0;
    while let Some(offset) = json.get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        at += offset;
        at += match unit(json, at) {
            Some(0xD800..=0xDBFF) if matches!(unit(json, at + ESCAPE), Some(0xDC00..=0xDFFF)) => 2 * ESCAPE,
            Some(0xD800..=0xDFFF) => {
                json[at..at + ESCAPE].copy_from_slice(br"\ufffd");
                ESCAPE
            }
            _ => 2,
        };
    }
}
