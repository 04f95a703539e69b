//! Invisible characters, which can hide text from a person, and helpers that trim and measure text.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_syntax::hir::{Class, ClassUnicode, HirKind};

const BLACK_FLAG: char = '\u{1F3F4}';
/// One or two invisible characters in a row are typography, such as a line break hint. More may encode text.
const MIN_SUSPICIOUS_RUN: usize = 3;

fn is_tag(c: char) -> bool {
    matches!(c, '\u{E0000}'..='\u{E007F}')
}

fn is_selector(c: char) -> bool {
    matches!(c, '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..='\u{E01EF}' | '\u{180B}'..='\u{180F}')
}

/// Joiners and direction marks, which Persian, Indic scripts, Hebrew and emoji need.
fn is_joiner(c: char) -> bool {
    matches!(c, '\u{200C}'..='\u{200F}' | '\u{061C}')
}

/// Unicode's default ignorable code points, controls and annotation marks.
static INVISIBLE: LazyLock<ClassUnicode> = LazyLock::new(|| {
    let class = regex_syntax::parse(r"[\p{Default_Ignorable_Code_Point}\p{Cc}\u{FFF9}-\u{FFFB}]");
    match class.expect("a valid pattern").into_kind() {
        HirKind::Class(Class::Unicode(class)) => class,
        _ => unreachable!("the pattern is one class"),
    }
});

/// Whether `c` draws nothing and is no white space, so that it can break up a word or carry text unseen.
pub fn is_invisible(c: char) -> bool {
    if c.is_ascii_graphic() || c.is_whitespace() {
        return false;
    }
    let ranges = INVISIBLE.ranges();
    ranges.get(ranges.partition_point(|range| range.end() < c)).is_some_and(|range| range.start() <= c)
}

/// Whether `c` is an invisible character that ordinary text has a use for: in emoji, in right-to-left text
/// or as a soft hyphen.
pub fn is_typographic(c: char) -> bool {
    is_selector(c)
        || is_joiner(c)
        || matches!(c, '\u{AD}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// A form feed or a similar control, which separates words.
fn is_control_space(c: char) -> bool {
    matches!(c, '\u{B}' | '\u{C}' | '\u{85}')
}

/// How many characters of `text` are drawn.
pub fn drawn_chars(text: &str) -> usize {
    text.chars().filter(|&c| !c.is_whitespace() && !is_invisible(c)).count()
}

/// The tags after a black flag, if they spell one of the three flags that fonts draw.
fn flag_tags(rest: &str) -> Option<&str> {
    let tags = rest.get(..6 * 4)?;
    let spelled: String =
        tags.chars().filter(|&c| is_tag(c)).filter_map(|c| char::from_u32(c as u32 - 0xE0000)).collect();
    matches!(spelled.as_str(), "gbeng\x7f" | "gbsct\x7f" | "gbwls\x7f").then_some(tags)
}

/// `text` without the invisible characters that do not affect rendering, and whether they may have encoded
/// hidden text. The result holds no control characters but line breaks and tabs.
pub fn visible(text: &str) -> (Cow<'_, str>, bool) {
    let plain = |byte: u8| (b' '..0x7f).contains(&byte) || byte == b'\n';
    if text.bytes().all(plain) || !text.chars().any(|c| is_invisible(c) || is_control_space(c)) {
        return (Cow::Borrowed(text), false);
    }
    let mut kept = String::with_capacity(text.len());
    let (mut run, mut suspicious) = (0, false);
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        let last = kept.chars().next_back();
        let keep = if is_selector(c) {
            // A keycap is the one use of a selector after ASCII.
            let keycap = chars.as_str().starts_with('\u{20E3}');
            run == 0 && last.is_some_and(|last| !is_invisible(last) && (keycap || !last.is_ascii()))
        } else if is_joiner(c) {
            let next = chars.clone().next();
            run == 0
                && last.is_some_and(|last| !last.is_ascii() && !is_joiner(last))
                && next.is_none_or(|next| !is_invisible(next))
        } else {
            !is_invisible(c)
        };
        run = if keep { 0 } else { run + 1 };
        suspicious |= run >= MIN_SUSPICIOUS_RUN || (!keep && is_tag(c));
        if keep {
            kept.push(if is_control_space(c) { ' ' } else { c });
        }
        if let Some(tags) = flag_tags(chars.as_str()).filter(|_| c == BLACK_FLAG) {
            kept.push_str(tags);
            chars = chars.as_str()[tags.len()..].chars();
        }
    }
    (Cow::Owned(kept), suspicious)
}

/// `text` trimmed, with each run of white space replaced by one space.
pub fn collapse_spaces(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The length of `text` as JavaScript counts it.
pub fn utf16_len(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// `text` on one line, with single spaces and nothing invisible.
pub fn one_line(text: &str) -> String {
    collapse_spaces(&visible(text).0)
}

/// At most `max` characters of `text`, ending in an ellipsis if it was cut.
pub fn shorten(text: &str, max: usize) -> Cow<'_, str> {
    match text.char_indices().nth(max.saturating_sub(1)) {
        Some((cut, c)) if cut + c.len_utf8() < text.len() => {
            Cow::Owned(format!("{}…", text[..cut].trim_end()))
        }
        _ => Cow::Borrowed(text),
    }
}
