//! Values that their name gives away: `password: …`, `?token=…`, `"cvv": …`, and a URL's user and password.

use std::ops::Range;

use crate::finding::{ByteSet, Finding, Kind, run, run_back};

static NAME: ByteSet = ByteSet::alphanumeric_and(b"_.-");

/// Last words of a name whose value is a secret wherever it stands. A space is an optional `_` or `-`.
const PASSWORDS: &[&str] = &[
    "pass",
    "password",
    "passwd",
    "passphrase",
    "pwd",
    "secret",
    "api key",
    "access token",
    "auth token",
    "refresh token",
    "client secret",
    "private key",
    "credential",
];
/// Endings of a URL parameter's name.
const PARAM_ENDINGS: &[&str] =
    &["token", "secret", "password", "passwd", "pwd", "signature", "credential", "api key"];
/// Whole names of URL parameters.
const PARAMS: &[&str] =
    &["key", "code", "session", "sessionid", "sid", "auth", "authorization", "sig", "otp", "jwt"];
/// Last words, camel case included, that no prose puts before a value.
const CODES: &[&str] = &["password", "passcode", "cvv", "cvv2", "cvc", "cvc2", "security code"];
/// Last words, camel case included, that are secret as a quoted key, though prose uses them too.
const KEYS: &[&str] = &["token", "secret", "api key", "csc", "otp", "pin", "jwt", "session id"];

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
    if !could_end_name(head) {
        return None;
    }
    let (lead, name) = head.split_at(head.len() - run_back(head, |b| NAME.has(b)));
    let in_query = matches!(lead.last(), Some(b'?' | b'&' | b'#'));
    let is_param = head.len() == sign
        && bytes[sign] == b'='
        && (in_query || text[..lead.len()].chars().next_back().is_none_or(|c| c == ';' || c.is_whitespace()));

    let after_break = |rest: &[u8]| rest.last().is_none_or(|b| !b.is_ascii_alphanumeric());
    let singular = strip_words(name, "s").unwrap_or(name);
    let is_password = [name, singular]
        .iter()
        .any(|name| PASSWORDS.iter().any(|w| strip_words(name, w).is_some_and(after_break)));
    let ends_in = |words: &[&str]| {
        let at_word = |rest: &[u8]| after_break(rest) || name[rest.len()].is_ascii_uppercase();
        words.iter().any(|w| strip_words(name, w).is_some_and(at_word))
    };
    let secret_param = || {
        let named = PARAM_ENDINGS.iter().any(|w| strip_words(name, w).is_some())
            || PARAMS.iter().any(|w| name.eq_ignore_ascii_case(w.as_bytes()));
        (is_param && named).then(|| param_value(text, sign + 1)).flatten()
    };

    if is_password && let Some(mut range) = value(text, sign + 1) {
        if in_query && let Some(whole) = secret_param() {
            range.end = range.end.max(whole.end);
        }
        return Some(Finding::new(range, Kind::Password));
    }
    if let Some(range) = secret_param() {
        return Some(Finding::new(range, Kind::UrlParam));
    }
    let is_secret = ends_in(CODES) || (quoted && ends_in(KEYS));
    let range = is_secret.then(|| value(text, sign + 1)).flatten()?;
    let is_syntax = matches!(&text[range.clone()], "null" | "true" | "false");
    (!is_syntax).then(|| Finding::new(range, Kind::Password))
}

/// Whether the last two letters of `head` end any listed name. This dismisses nearly every colon in prose.
fn could_end_name(head: &[u8]) -> bool {
    const fn slot(a: u8, b: u8) -> usize {
        (a & 31) as usize * 32 + (b & 31) as usize
    }
    static ENDINGS: std::sync::LazyLock<[bool; 1024]> = std::sync::LazyLock::new(|| {
        let mut endings = [false; 1024];
        for word in [PASSWORDS, PARAM_ENDINGS, PARAMS, CODES, KEYS].concat() {
            if let [.., a, b] = *word.as_bytes() {
                endings[slot(a, b)] = true;
                endings[slot(b, b's')] = true;
            }
        }
        endings
    });
    matches!(*head, [.., a, b] if ENDINGS[slot(a, b)])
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
