//! Decodes escapes, and remembers where each decoded byte came from.

use std::ops::Range;

use crate::bytes::run;
use crate::finding::Edit;

/// Percent escapes may be three deep, inside a JSON or HTML escape.
const MAX_LAYERS: usize = 4;

/// A text without its percent, JSON and HTML escapes.
pub(crate) struct Unescaped {
    pub(crate) text: String,
    /// The escapes that each round of decoding removed, outermost first.
    layers: Vec<Vec<Escape>>,
}

/// Where one escape ended, before and after decoding.
struct Escape {
    source_end: usize,
    decoded_end: usize,
}

impl Unescaped {
    /// `None` when `text` holds no escape.
    pub(crate) fn of(text: &str) -> Option<Self> {
        let (mut text, first) = decode(text)?;
        let mut layers = vec![first];
        while layers.len() < MAX_LAYERS
            && let Some((decoded, layer)) = decode(&text)
        {
            text = decoded;
            layers.push(layer);
        }
        Some(Self { text, layers })
    }

    /// The bytes of the original that spell `range` of the decoded text.
    pub(crate) fn source(&self, range: Range<usize>) -> Range<usize> {
        let back = |at: usize| {
            self.layers.iter().rev().fold(at, |at, layer| {
                let before = &layer[..layer.partition_point(|e| e.decoded_end <= at)];
                before.last().map_or(at, |e| e.source_end + at - e.decoded_end)
            })
        };
        back(range.start)..back(range.end)
    }
}

/// What `search` finds in `text`, both as it is and with its escapes decoded.
pub fn through_escapes<'a>(text: &str, mut search: impl FnMut(&str) -> Vec<Edit<'a>>) -> Vec<Edit<'a>> {
    let mut edits = search(text);
    if let Some(plain) = Unescaped::of(text) {
        edits.extend(search(&plain.text).into_iter().map(|(range, with)| (plain.source(range), with)));
    }
    edits
}

fn decode(text: &str) -> Option<(String, Vec<Escape>)> {
    let bytes = text.as_bytes();
    let (mut out, mut escapes) = (String::new(), Vec::new());
    let (mut copied, mut at) = (0, 0);
    while let Some(&byte) = bytes.get(at) {
        let escape = match byte {
            b'%' => percent(&bytes[at..]),
            b'\\' => json(&bytes[at..]),
            b'&' => entity(&bytes[at..]),
            _ => {
                at += memchr::memchr3(b'%', b'\\', b'&', &bytes[at..]).unwrap_or(bytes.len() - at);
                continue;
            }
        };
        let Some((c, len)) = escape else {
            at += 1;
            continue;
        };
        if copied == 0 {
            out.reserve(text.len());
        }
        if copied < at {
            out.push_str(&text[copied..at]);
        }
        out.push(c);
        at += len;
        copied = at;
        escapes.push(Escape { source_end: at, decoded_end: out.len() });
    }
    (copied > 0).then(|| (out + &text[copied..], escapes))
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    digits.iter().try_fold(0, |sum, &b| Some(sum * radix + char::from(b).to_digit(radix)?))
}

/// One character, spelled as the percent escapes of its UTF-8 bytes.
fn percent(bytes: &[u8]) -> Option<(char, usize)> {
    let byte = |i: usize| u8::try_from(number(bytes.get(i * 3..i * 3 + 3)?.strip_prefix(b"%")?, 16)?).ok();
    let lead = byte(0)?;
    if lead.is_ascii() {
        return Some((char::from(lead), 3));
    }
    let mut utf8 = [lead; 4];
    let utf8 = utf8.get_mut(..lead.leading_ones() as usize)?;
    for (i, slot) in utf8.iter_mut().enumerate().skip(1) {
        *slot = byte(i)?;
    }
    Some((str::from_utf8(utf8).ok()?.chars().next()?, utf8.len() * 3))
}

fn json(bytes: &[u8]) -> Option<(char, usize)> {
    let unit = |at: usize| u16::try_from(number(bytes.get(at..at + 6)?.strip_prefix(b"\\u")?, 16)?).ok();
    match bytes.get(1)? {
        b'/' => Some(('/', 2)),
        b'u' => {
            let first = unit(0)?;
            let c = char::from_u32(first.into())
                .or_else(|| char::decode_utf16([first, unit(6)?]).next()?.ok())?;
            Some((c, c.len_utf16() * 6))
        }
        _ => None,
    }
}

fn entity(bytes: &[u8]) -> Option<(char, usize)> {
    let rest = bytes.strip_prefix(b"&#")?;
    let (radix, start) = if matches!(rest.first()?, b'x' | b'X') { (16, 3) } else { (10, 2) };
    let end = start + run(&bytes[start..bytes.len().min(start + 7)], |b| b.is_ascii_hexdigit());
    let c = char::from_u32(number(&bytes[start..end], radix)?)?;
    (c != '\0' && bytes.get(end) == Some(&b';')).then_some((c, end + 1))
}
