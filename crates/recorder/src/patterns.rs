//! An organisation's own redaction patterns.

use fancy_regex::{Regex, RegexBuilder};
use followspot_redact::{Edit, Kind, through_escapes};

const MAX_PATTERN_CHARS: usize = 200;
/// Only look-around and back-references backtrack. Past this many steps the text is dropped.
const MAX_BACKTRACKS: usize = 20_000_000;

/// Compiles a pattern in JavaScript's syntax, to match in any case.
pub(crate) fn compile(pattern: &str) -> Result<Regex, String> {
    if pattern.chars().count() > MAX_PATTERN_CHARS {
        return Err(format!("is longer than {MAX_PATTERN_CHARS} characters"));
    }
    let regex = RegexBuilder::new(&from_javascript(pattern))
        .case_insensitive(true)
        .backtrack_limit(MAX_BACKTRACKS)
        .build()
        .map_err(|error| format!("is not a valid regular expression ({error})"))?;
    if regex.is_match("").unwrap_or(true) { Err("matches empty text".to_owned()) } else { Ok(regex) }
}

/// JavaScript's word characters are ASCII, so that `\bID-1` matches straight after a Chinese word, and its
/// classes do not nest.
fn from_javascript(pattern: &str) -> String {
    const WORD: &str = "[0-9A-Za-z_]";
    let mut out = String::new();
    let (mut chars, mut in_class) = (pattern.chars(), false);
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next() {
                Some('b') if !in_class => {
                    out += &["(?:(?<!", WORD, ")(?=", WORD, ")|(?<=", WORD, ")(?!", WORD, "))"].concat();
                }
                Some('w') => out += WORD,
                Some('W') => out += "[^0-9A-Za-z_]",
                Some(plain @ ('<' | '>')) => out.push(plain),
                escaped => out.extend([c].into_iter().chain(escaped)),
            },
            '[' | '&' | '~' if in_class => out.extend(['\\', c]),
            _ => {
                in_class = c == '[' || (in_class && c != ']');
                out.push(c);
            }
        }
    }
    out
}

/// Every match in `text`. If a search gives up, the whole text is the match.
pub(crate) fn find(patterns: &[Regex], text: &str) -> Vec<Edit<'static>> {
    if patterns.is_empty() {
        return Vec::new();
    }
    through_escapes(text, |text| {
        let matches = patterns.iter().flat_map(|pattern| pattern.find_iter(text));
        let edits: Result<Vec<_>, _> = matches
            .map(|found| found.map(|found| (found.range(), Kind::Custom.marker())))
            .filter(|edit| !edit.as_ref().is_ok_and(|(range, _)| range.is_empty()))
            .collect();
        edits.unwrap_or_else(|_| vec![(0..text.len(), Kind::Error.marker())])
    })
}
