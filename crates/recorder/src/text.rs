//! Helpers for text and URLs. Steplight counts lengths in UTF-16 code units.

use url::Url;

pub(crate) fn units(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// A prefix of at most `max` units. It ends between words where it can: a word may turn out later to be a
/// password, and half of one could not be redacted.
pub(crate) fn prefix(text: &str, max: usize) -> &str {
    const LONGEST_WORD: usize = 128;
    if text.len() <= max {
        return text;
    }
    let mut used = 0;
    let past = text.char_indices().find(|(_, c)| {
        used += c.len_utf16();
        used > max
    });
    let Some((end, c)) = past else { return text };
    let last = |is_break: fn(char) -> bool| {
        text[..end + c.len_utf8()].rfind(is_break).filter(|&at| at > 0 && end - at <= LONGEST_WORD)
    };
    &text[..last(char::is_whitespace).or_else(|| last(|c| !c.is_alphanumeric())).unwrap_or(end)]
}

/// `text` in at most `max` units, ending in `mark` if some was cut.
pub(crate) fn cut(mut text: String, max: usize, mark: &str) -> String {
    if prefix(&text, max).len() < text.len() {
        text.truncate(prefix(&text, max - units(mark)).len());
        text.push_str(mark);
    }
    text
}

pub(crate) fn collapse(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What is stored in place of typed text.
pub(crate) fn length_of(text: &str) -> String {
    format!("<{} chars>", units(text))
}

pub(crate) fn without_query(url: &str) -> &str {
    url.split(['?', '#']).next().unwrap_or(url)
}

/// The registrable domain. On `localhost` and on an IP address, each port is a site of its own.
pub(crate) fn site_of(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    let site = followspot_policy::site(&url)?;
    Some(match url.port().filter(|_| url.domain().is_none_or(|name| name == "localhost")) {
        Some(port) => format!("{site}:{port}"),
        None => site,
    })
}

pub(crate) fn random<const BYTES: usize>() -> [u8; BYTES] {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}

pub(crate) fn random_hex<const BYTES: usize>() -> String {
    data_encoding::HEXLOWER.encode(&random::<BYTES>())
}
