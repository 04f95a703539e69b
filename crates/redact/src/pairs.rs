//! Secrets recognised by their name: `password: …`, `?token=…`, `"cvv": …`, and a URL's user and password.

use std::ops::Range;
use std::sync::LazyLock;

use crate::bytes::{ByteSet, Prefilter, bits, run, run_back};
use crate::finding::{Finding, Kind};

static NAME: ByteSet = ByteSet::alphanumeric_and(b"_.-");

/// The name's last word, or its plural, makes the value a secret wherever it stands.
const PASSWORD: u8 = 1;
/// The same for a word that no prose puts before a value, which may also be the end of a camel-case name.
const CODE: u8 = 2;
/// Prose uses the word too, so it counts only at the end of a quoted key.
const KEY: u8 = 4;
/// Any ending of a URL parameter's name.
const PARAM_ENDING: u8 = 8;
/// The whole name of a URL parameter.
const PARAM: u8 = 16;

/// Words that name a secret, and where each counts. A space is an optional `_` or `-`.
#[rustfmt::skip]
const WORDS: &[(&str, u8)] = &[
    ("password", PASSWORD | CODE | PARAM_ENDING), ("passwd", PASSWORD | PARAM_ENDING), ("pwd", PASSWORD | PARAM_ENDING),
    ("pass", PASSWORD), ("passphrase", PASSWORD), ("credential", PASSWORD | PARAM_ENDING),
    ("secret", PASSWORD | KEY | PARAM_ENDING), ("api key", PASSWORD | KEY | PARAM_ENDING), ("private key", PASSWORD),
    ("access token", PASSWORD), ("auth token", PASSWORD), ("refresh token", PASSWORD), ("client secret", PASSWORD),
    ("passcode", CODE), ("cvv", CODE), ("cvv2", CODE), ("cvc", CODE), ("cvc2", CODE), ("security code", CODE),
    ("token", KEY | PARAM_ENDING), ("csc", KEY), ("pin", KEY), ("otp", KEY | PARAM), ("jwt", KEY | PARAM),
    ("sessionid", KEY | PARAM), ("session_id", KEY), ("signature", PARAM_ENDING), ("key", PARAM), ("code", PARAM), ("session", PARAM),
    ("sid", PARAM), ("auth", PARAM), ("authorization", PARAM), ("sig", PARAM),
];

/// By each word's last three bytes.
static ENDINGS: LazyLock<Prefilter> =
    LazyLock::new(|| Prefilter::new(WORDS.iter().map(|(word, _)| &word.as_bytes()[word.len() - 3..])));

pub(crate) fn scan(text: &str, found: &mut Vec<Finding>) {
    let bytes = text.as_bytes();
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        if byte != b':' && byte != b'=' {
            at += memchr::memchr2(b':', b'=', &bytes[at..]).unwrap_or(bytes.len() - at);
            continue;
        }
        let finding = if bytes[at..].starts_with(b"://") { userinfo(text, at + 3) } else { None };
        match finding.or_else(|| pair(text, at)) {
            Some(finding) => {
                // A value may end in the sign of the next pair, as in `key=password: hunter2`.
                at = (finding.range.end - 1).max(at + 1);
                if !is_redacted(&text[finding.range.clone()]) {
                    found.push(finding);
                }
            }
            None => at += 1,
        }
    }
}

/// What stands between `://` and the `@` before a host.
fn userinfo(text: &str, start: usize) -> Option<Finding> {
    let rest = &text.as_bytes()[start..];
    let authority = &rest[..run(rest, |b| b > b' ' && !matches!(b, b'/' | b'?' | b'#' | b'"' | b'<' | b'>'))];
    let len = authority.iter().rposition(|&b| b == b'@')?;
    (len > 0).then(|| Finding::new(start..start + len, Kind::Password))
}

fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'')
}

fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

/// The secret value after the `:` or `=` at `sign`.
fn pair(text: &str, sign: usize) -> Option<Finding> {
    let bytes = text.as_bytes();
    let mut head = &bytes[..sign - run_back(&bytes[..sign], is_blank)];
    let quoted = head.last().is_some_and(|&b| is_quote(b));
    if quoted {
        head = &head[..head.len() - 1];
        head = head.strip_suffix(b"\\").unwrap_or(head);
    }
    let mut roles = roles_of(head);
    if let [singular @ .., b's' | b'S'] = head {
        roles |= roles_of(singular) & PASSWORD;
    }
    if roles == 0 {
        return None;
    }
    let lead = &text[..head.len() - run_back(head, |b| NAME.has(b))];
    let in_query = lead.ends_with(['?', '&', '#']);
    let is_param = roles & (PARAM | PARAM_ENDING) != 0
        && head.len() == sign
        && bytes[sign] == b'='
        && (in_query || lead.chars().next_back().is_none_or(|c| c == ';' || c.is_whitespace()));
    let param = || is_param.then(|| param_value(text, sign + 1)).flatten();

    if roles & PASSWORD != 0
        && let Some(mut range) = value(text, sign + 1)
    {
        if in_query && let Some(whole) = param() {
            range.end = range.end.max(whole.end);
        }
        return Some(Finding::new(range, Kind::Password));
    }
    if let Some(range) = param() {
        return Some(Finding::new(range, Kind::UrlParam));
    }
    let is_secret = roles & CODE != 0 || (quoted && roles & KEY != 0);
    let range = is_secret.then(|| value(text, sign + 1)).flatten()?;
    let is_syntax = matches!(&text[range.clone()], "null" | "true" | "false");
    (!is_syntax).then(|| Finding::new(range, Kind::Password))
}

/// The roles of the name at the end of `head`.
fn roles_of(head: &[u8]) -> u8 {
    let [.., a, b, c] = *head else { return 0 };
    let candidates = ENDINGS.candidates(&[a, b, c].map(|byte| byte.to_ascii_lowercase()));
    bits(candidates).fold(0, |found, index| {
        let (word, roles) = WORDS[index];
        let Some(rest) = strip_words(head, word) else { return found };
        let applicable = match rest.last() {
            Some(b) if b.is_ascii_alphanumeric() && head[rest.len()].is_ascii_uppercase() => {
                CODE | KEY | PARAM_ENDING
            }
            Some(b) if b.is_ascii_alphanumeric() => PARAM_ENDING,
            Some(&b) if NAME.has(b) => !PARAM,
            _ => u8::MAX,
        };
        found | roles & applicable
    })
}

/// `name` without the `words` that end it, in any case.
fn strip_words<'a>(mut name: &'a [u8], words: &str) -> Option<&'a [u8]> {
    for wanted in words.bytes().rev() {
        let (last, rest) = name.split_last()?;
        if last.to_ascii_lowercase() == wanted || (wanted == b' ' && matches!(last, b'_' | b'-')) {
            name = rest;
        } else if wanted != b' ' {
            return None;
        }
    }
    Some(name)
}

fn until(text: &str, start: usize, ends: impl Fn(char) -> bool) -> Range<usize> {
    let rest = &text[start..];
    start..start + rest.find(|c: char| ends(c) || c.is_whitespace()).unwrap_or(rest.len())
}

fn param_value(text: &str, start: usize) -> Option<Range<usize>> {
    Some(until(text, start, |c| matches!(c, '&' | '#' | '"' | '\'' | '<' | '>'))).filter(|r| !r.is_empty())
}

/// A value of three or more characters: all that its quotes hold, or else up to a space or delimiter.
fn value(text: &str, after_sign: usize) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    let mut start = after_sign + run(&bytes[after_sign..], is_blank);
    let mut closed = None;
    match bytes[start..] {
        [quote, ..] if is_quote(quote) => {
            start += 1;
            closed = closing_quote(&bytes[start..], quote).map(|len| start..start + len);
        }
        [b'\\', quote, ..] if is_quote(quote) => start += 2,
        _ => {}
    }
    let range = closed.unwrap_or_else(|| {
        let bare = until(text, start, |c| matches!(c, '"' | '\'' | '&' | ';' | ',' | '<' | '>' | '\\'));
        // In `{"cvv":123}` the brace is the object's.
        let number = text[bare.clone()].trim_end_matches(['}', ']']);
        let is_json =
            matches!(number, "null" | "true" | "false") || number.bytes().all(|b| b.is_ascii_digit());
        if is_json && number.len() >= 3 { start..start + number.len() } else { bare }
    });
    (range.len() >= 3).then_some(range)
}

fn closing_quote(bytes: &[u8], quote: u8) -> Option<usize> {
    // Each failed search has read at most this far, which keeps a line of unclosed quotes linear.
    const MAX_QUOTED: usize = 256;
    let mut escaped = false;
    let end = bytes.iter().take(MAX_QUOTED).position(|&b| {
        let ends = b == b'\n' || (b == quote && !escaped);
        escaped = b == b'\\' && !escaped;
        ends
    })?;
    (bytes[end] == quote).then_some(end)
}

/// Whether a value is a marker already, with at most some punctuation after it.
fn is_redacted(value: &str) -> bool {
    Kind::of_marker(value)
        .is_some_and(|kind| value[kind.marker().len()..].bytes().all(|b| b";,.)]}".contains(&b)))
}
