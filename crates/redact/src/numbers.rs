//! Secrets made of digits: cards, phones, SSNs, Aadhaar numbers, IBANs and Indian tax ids.

use std::ops::Range;

use crate::bytes::{run, run_back};
use crate::checksums::{append_code, verhoeff};
use crate::finding::{Finding, Kind};

/// The longest card number, and so the longest of all these.
const MAX_DIGITS: usize = 19;

/// What stands between a group of digits and the one before it.
#[derive(Clone, Copy, PartialEq)]
enum Gap {
    /// The group starts its chain.
    Start,
    /// One space of any width.
    Space,
    Dash,
    Dot,
    /// A few of the brackets, spaces, dots and dashes that phone numbers are written with.
    Loose,
}

struct Group {
    bytes: Range<usize>,
    /// How many digits of the chain come before it.
    offset: usize,
    gap: Gap,
}

/// Groups of digits with only short punctuation between them.
#[derive(Default)]
struct Chain {
    groups: Vec<Group>,
    digits: Vec<u8>,
    /// Luhn sums modulo 10 of each prefix of `digits`, for a check digit at an even and at an odd place.
    sums: Vec<[u8; 2]>,
}

pub(crate) fn scan(text: &str, found: &mut Vec<Finding>) {
    let bytes = text.as_bytes();
    let mut chain = Chain::default();
    let mut at = 0;
    while let Some(skipped) = next_digit(&bytes[at..]) {
        at += skipped;
        if at >= 2 && bytes[at - 1].is_ascii_uppercase() && bytes[at - 2].is_ascii_uppercase() {
            found.extend(iban(bytes, at - 2).or_else(|| pan(bytes, at)));
        }
        chain.groups.clear();
        let (mut gap, mut offset) = (Gap::Start, 0);
        loop {
            let len = run(&bytes[at..], |b| b.is_ascii_digit());
            at += len;
            if len > MAX_DIGITS {
                break;
            }
            chain.groups.push(Group { bytes: at - len..at, offset, gap });
            offset += len;
            let Some((next, width)) = gap_at(&bytes[at..], len) else { break };
            gap = next;
            at += width;
        }
        if offset >= 8 {
            chain.search(text, found);
        }
    }
}

/// Whether all of `text` is one card number. Stricter than the search in text, which takes any number that
/// passes Luhn's check: every IMEI does, and a tenth of all barcodes.
pub fn is_card_number(text: &str) -> bool {
    let digits: String = text
        .chars()
        .filter(|&c| !c.is_whitespace() && !matches!(c, '-' | '.'))
        .take(MAX_DIGITS + 1)
        .collect();
    let is_issued = matches!(
        (digits.len(), digits.as_bytes()),
        (13, [b'4', ..])
            | (14, [b'3', b'0' | b'6' | b'8' | b'9', ..])
            | (15, [b'3', b'4' | b'7', ..])
            | (16..=19, [b'2'..=b'6' | b'8' | b'9', ..])
    );
    is_issued && {
        let mut found = Vec::new();
        scan(&digits, &mut found);
        found.iter().any(|card| card.kind == Kind::Card && card.range.len() == digits.len())
    }
}

fn next_digit(bytes: &[u8]) -> Option<usize> {
    let near = bytes.iter().take(4).position(u8::is_ascii_digit);
    near.or_else(|| {
        // Testing a whole block without a branch lets the compiler use vector instructions.
        let clear = |block: &&[u8; 16]| !block.iter().fold(false, |any, b| any | b.is_ascii_digit());
        let skipped = bytes.as_chunks::<16>().0.iter().take_while(clear).count() * 16;
        Some(skipped + bytes[skipped..].iter().position(u8::is_ascii_digit)?)
    })
}

/// The gap at the start of `bytes` and its width, if more digits follow it.
fn gap_at(bytes: &[u8], digits_before: usize) -> Option<(Gap, usize)> {
    let single = match bytes {
        [b' ', ..] => (Gap::Space, 1),
        // The space in a card number, as a form sends it.
        [b'+', ..] if matches!(digits_before, 4 | 6) => (Gap::Space, 1),
        [b'-', ..] => (Gap::Dash, 1),
        [b'.', ..] => (Gap::Dot, 1),
        [b'(' | b')', ..] => (Gap::Loose, 1),
        // No-break and typographic spaces, then typographic hyphens and dashes.
        [0xc2, 0xa0, ..] => (Gap::Space, 2),
        [0xe2, 0x80, 0x80..=0x8b | 0xaf, ..] | [0xe3, 0x80, 0x80, ..] => (Gap::Space, 3),
        [0xe2, 0x80, 0x90..=0x93, ..] => (Gap::Dash, 3),
        _ => return None,
    };
    if bytes.get(single.1)?.is_ascii_digit() {
        return Some(single);
    }
    let width = run(&bytes[..bytes.len().min(4)], |b| matches!(b, b' ' | b'-' | b'.' | b'(' | b')'));
    bytes.get(width)?.is_ascii_digit().then_some((Gap::Loose, width))
}

impl Chain {
    fn search(&mut self, text: &str, found: &mut Vec<Finding>) {
        self.digits.clear();
        for group in &self.groups {
            self.digits.extend(text.as_bytes()[group.bytes.clone()].iter().map(|b| b - b'0'));
        }
        if self.digits.len() >= 13 {
            self.cards(found);
        }
        let mut phone_end = 0;
        for (first, group) in self.groups.iter().enumerate() {
            if matches!(group.bytes.len(), 3 | 4 | 12) {
                found.extend(self.national_id(text, first));
            }
            if group.bytes.start >= phone_end
                && let Some(phone) = self.phone(text.as_bytes(), first)
            {
                phone_end = phone.range.end;
                found.push(phone);
            }
        }
    }

    fn digits_of(&self, first: &Group, last: &Group) -> &[u8] {
        &self.digits[first.offset..last.offset + last.bytes.len()]
    }

    /// Every window of whole groups that passes Luhn's check, so that a card beside another number is found.
    fn cards(&mut self, found: &mut Vec<Finding>) {
        const DOUBLED: [u8; 10] = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];
        let add = |sum: u8, digit: u8| if sum + digit >= 10 { sum + digit - 10 } else { sum + digit };
        let mut sums = [0, 0];
        self.sums.clear();
        self.sums.push(sums);
        self.sums.extend(self.digits.iter().enumerate().map(|(place, &digit)| {
            let doubled = DOUBLED[usize::from(digit)];
            let (even, odd) = if place % 2 == 0 { (digit, doubled) } else { (doubled, digit) };
            sums = [add(sums[0], even), add(sums[1], odd)];
            sums
        }));

        let mut earliest = 0;
        for (index, last) in self.groups.iter().enumerate() {
            // Milliseconds since 1970. No card of 13 digits starts with a 1.
            if last.bytes.len() == 13 && self.digits[last.offset] == 1 {
                earliest = index + 1;
                continue;
            }
            if !matches!(last.gap, Gap::Space | Gap::Dash) {
                earliest = index;
            }
            let end = last.offset + last.bytes.len();
            while earliest <= index && end - self.groups[earliest].offset > MAX_DIGITS {
                earliest += 1;
            }
            let parity = (end - 1) % 2;
            let mut starts = self.groups[earliest..=index].iter().take_while(|g| end - g.offset >= 13);
            if let Some(first) = starts.find(|g| self.sums[g.offset][parity] == self.sums[end][parity]) {
                match found.last_mut() {
                    Some(card) if card.kind == Kind::Card && card.range.contains(&first.bytes.start) => {
                        card.range.end = card.range.end.max(last.bytes.end);
                    }
                    _ => found.push(Finding::new(first.bytes.start..last.bytes.end, Kind::Card)),
                }
            }
        }
    }

    /// An SSN or Aadhaar number that starts at group `first`.
    fn national_id(&self, text: &str, first: usize) -> Option<Finding> {
        let is_aadhaar = |digits: &[u8]| digits[0] >= 2 && verhoeff(digits);
        let joined = |group: &Group| matches!(group.gap, Gap::Space | Gap::Dash);
        let a = &self.groups[first];
        if a.bytes.len() == 12 {
            let valid = is_aadhaar(self.digits_of(a, a)) && names_aadhaar(&text[..a.bytes.start]);
            return valid.then(|| Finding::new(a.bytes.clone(), Kind::Aadhaar));
        }
        let [_, b, c, ..] = &self.groups[first..] else { return None };
        let kind = match [a.bytes.len(), b.bytes.len(), c.bytes.len()] {
            [3, 2, 4] if b.gap == Gap::Dash && c.gap == Gap::Dash => {
                let unissued = matches!(
                    self.digits_of(a, c),
                    [0, 0, 0, ..] | [6, 6, 6, ..] | [9, ..] | [_, _, _, 0, 0, ..] | [.., 0, 0, 0, 0]
                );
                (!unissued).then_some(Kind::Ssn)
            }
            [4, 4, 4] if joined(b) && joined(c) => is_aadhaar(self.digits_of(a, c)).then_some(Kind::Aadhaar),
            _ => None,
        };
        Some(Finding::new(a.bytes.start..c.bytes.end, kind?))
    }

    /// An international, Indian mobile or North American number that starts at group `first`.
    fn phone(&self, bytes: &[u8], first: usize) -> Option<Finding> {
        let groups = &self.groups[first..];
        let a = &groups[0];
        let bracket = usize::from(bytes[..a.bytes.start].ends_with(b"("));
        let lead = &bytes[..a.bytes.start - bracket];
        let plus = lead.ends_with(b"+");
        let wanted = match self.digits[a.offset..] {
            _ if plus => 8..=15,
            _ if matches!(a.gap, Gap::Dash | Gap::Dot) || matches!(lead.last(), Some(b'.' | b'@')) => {
                return None;
            }
            [9, 1, 6..=9, ..] => 10..=12,
            [0, 6..=9, ..] => 11..=11,
            [6..=9, ..] => 10..=10,
            [2..=5, ..] if matches!(groups, [a, b, c, ..] if [a, b, c].map(|g| g.bytes.len()) == [3, 3, 4]) => {
                10..=10
            }
            // A North American number after its country code, as in 1-800-555-0199.
            [1, 2..=9, ..]
                if matches!(groups, [a, b, c, d, ..]
                if b.gap != Gap::Space && [a, b, c, d].map(|g| g.bytes.len()) == [1, 3, 3, 4]) =>
            {
                11..=11
            }
            _ => return None,
        };
        let mut end = None;
        for (i, last) in groups.iter().enumerate() {
            let count = last.offset + last.bytes.len() - a.offset;
            if count > *wanted.end() {
                break;
            }
            let goes_on = groups.get(i + 1).is_some_and(|next| matches!(next.gap, Gap::Dash | Gap::Dot));
            let odd_length = count == 11 && wanted == (10..=12);
            if wanted.contains(&count) && (plus || !goes_on && !odd_length) {
                end = Some(last.bytes.end);
            }
        }
        Some(Finding::new(lead.len() - usize::from(plus)..end?, Kind::Phone))
    }
}

/// Whether the last 40 characters of `before` mention an Aadhaar number.
fn names_aadhaar(before: &str) -> bool {
    let start = before.char_indices().rev().take(40).last().map_or(0, |(at, _)| at);
    let near = before[start..].to_ascii_lowercase();
    ["aadhaar", "aadhar", "aadaar", "aadar", "uidai"].iter().any(|word| near.contains(word))
        || near.split(|c: char| !c.is_ascii_alphanumeric()).any(|word| word == "uid")
}

fn is_code(byte: u8) -> bool {
    byte.is_ascii_uppercase() || byte.is_ascii_digit()
}

/// The longest valid IBAN whose country code is at `start`, with or without a space between its fours.
fn iban(bytes: &[u8], start: usize) -> Option<Finding> {
    let head = bytes.get(start..start + 4).filter(|head| head[3].is_ascii_digit())?;
    if run_back(&bytes[start.saturating_sub(1)..start], is_code) > 0 {
        return None;
    }
    // The head counts last, as six digits; 10^6 is 27 modulo 97.
    let head = head.iter().copied().fold(0, append_code);
    let (mut at, mut len, mut remainder, mut end) = (start + 4, 4, 0, None);
    while len < 34 {
        at += match bytes[at..] {
            [b' ', ..] => 1,
            [0xc2, 0xa0, ..] => 2,
            _ => 0,
        };
        let group = &bytes[at..bytes.len().min(at + 4)];
        let group = &group[..run(group, is_code)];
        remainder = group.iter().copied().fold(remainder, append_code) % 97;
        at += group.len();
        len += group.len();
        let is_whole = !group.is_empty() && len >= 15 && !bytes.get(at).is_some_and(|&b| is_code(b));
        if is_whole && (remainder * 27 + head) % 97 == 1 {
            end = Some(at);
        }
        if group.len() < 4 {
            break;
        }
    }
    Some(Finding::new(start..end?, Kind::Iban))
}

/// An Indian tax id whose four digits start at `digits`: five capitals, the fourth for the holder's type.
fn pan(bytes: &[u8], digits: usize) -> Option<Finding> {
    let range = digits.checked_sub(5)?..digits + 5;
    let id = bytes.get(range.clone())?;
    let valid = b"ABCFGHJLPT".contains(&id[3])
        && id[..5].iter().chain(&id[9..]).all(u8::is_ascii_uppercase)
        && id[5..9].iter().all(u8::is_ascii_digit)
        && !bytes[..range.start].last().into_iter().chain(bytes.get(range.end)).any(|&b| is_code(b));
    valid.then(|| Finding::new(range, Kind::Pan))
}
