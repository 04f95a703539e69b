//! Email addresses, in any script.

use crate::bytes::{ByteSet, run};
use crate::finding::{Finding, Kind};

static LOCAL: ByteSet = ByteSet::alphanumeric_and(b"._%+-");

pub(crate) fn scan(text: &str, found: &mut Vec<Finding>) {
    let mut from = 0;
    while let Some(at) = memchr::memchr(b'@', &text.as_bytes()[from..]).map(|i| from + i) {
        from = at + 1 + run(&text.as_bytes()[at + 1..], |b| b == b'@');
        let domain = domain_len(&text[at + 1..]);
        if domain > 0 {
            let local = local_len(&text[..at]);
            if local > 0 {
                found.push(Finding::new(at - local..at + 1 + domain, Kind::Email));
            }
        }
    }
}

/// A letter outside ASCII, or a combining mark such as an accent or a virama.
fn is_non_ascii_letter(c: char) -> bool {
    !c.is_ascii() && (c.is_alphanumeric() || matches!(c, '\u{300}'..='\u{36f}' | '\u{900}'..='\u{963}'))
}

/// Thai and the East Asian scripts put no space between a sentence and a Latin address inside it.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..)
}

fn local_len(before: &str) -> usize {
    let mut latin = false;
    let mut len = 0;
    for c in before.chars().rev() {
        if c.is_ascii() && LOCAL.has(c as u8) {
            latin |= c.is_ascii_alphabetic();
        } else if !is_non_ascii_letter(c) || (latin && is_unspaced(c)) {
            break;
        }
        len += c.len_utf8();
    }
    len
}

/// The length of the longest domain at the start of `after` and ends in two or more letters, or 0.
fn domain_len(after: &str) -> usize {
    let (mut len, mut label, mut letters, mut dotted) = (0, 0, 0, false);
    let mut previous = '.';
    for (at, c) in after.char_indices() {
        if c == '.' && label > 0 {
            (label, letters, dotted) = (0, 0, true);
        } else if c.is_ascii_digit() || c == '-' {
            label += 1;
        } else if c.is_ascii_alphabetic()
            || (is_non_ascii_letter(c) && !(len == at && previous.is_ascii_alphabetic() && is_unspaced(c)))
        {
            label += 1;
            letters += 1;
            if dotted && letters == label && letters >= 2 {
                len = at + c.len_utf8();
            }
        } else {
            break;
        }
        previous = c;
    }
    len
}
