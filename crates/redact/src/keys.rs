//! Credentials with a known prefix: API keys, JWTs, `Bearer` tokens and PEM blocks.

use std::ops::Range;
use std::sync::LazyLock;

use crate::bytes::{ByteSet, Prefilter, bits, run, run_back};
use crate::finding::{Finding, Kind};

static ALPHANUMERIC: ByteSet = ByteSet::alphanumeric_and(b"");
static WORD: ByteSet = ByteSet::alphanumeric_and(b"_");
static DASHED: ByteSet = ByteSet::alphanumeric_and(b"-");
static URL_SAFE: ByteSet = ByteSet::alphanumeric_and(b"_-");
/// RFC 7235's `token68`.
static TOKEN68: ByteSet = ByteSet::alphanumeric_and(b"._~+/=-");

/// What follows an anchor.
#[derive(Clone, Copy)]
enum Shape {
    /// At least so many bytes of a set.
    Key(&'static ByteSet, usize),
    /// Sixteen capitals or digits.
    AwsId,
    Jwt,
    /// The anchor is the name of an HTTP authentication scheme without its first letter.
    Scheme,
    Pem,
}

static ANCHORS: &[(&[&str], Shape)] = &[
    (&["sk-"], Shape::Key(&URL_SAFE, 16)),
    (&["AKIA", "ASIA", "AGPA", "AIDA", "AROA", "ANPA", "ANVA", "AIPA"], Shape::AwsId),
    (&["ghp_", "gho_", "ghu_", "ghs_", "ghr_"], Shape::Key(&ALPHANUMERIC, 30)),
    (&["github_pat_"], Shape::Key(&WORD, 50)),
    (&["xoxb-", "xoxa-", "xoxp-", "xoxr-", "xoxs-", "xoxe-", "xoxc-"], Shape::Key(&DASHED, 10)),
    (&["xapp-"], Shape::Key(&DASHED, 12)),
    (&["sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"], Shape::Key(&ALPHANUMERIC, 16)),
    (&["AIza"], Shape::Key(&URL_SAFE, 35)),
    (&["npm_"], Shape::Key(&ALPHANUMERIC, 36)),
    (&[".eyJ"], Shape::Jwt),
    (&["earer", "EARER", "asic", "ASIC"], Shape::Scheme),
    (&["BEGIN "], Shape::Pem),
];

/// Finds anchors by their first three bytes. A general matcher is quicker between hits, but text that is
/// made of anchors pays for restarting it.
struct Search {
    anchors: Vec<(&'static [u8], Shape)>,
    prefilter: Prefilter,
}

static SEARCH: LazyLock<Search> = LazyLock::new(|| {
    let anchors: Vec<_> =
        ANCHORS.iter().flat_map(|(anchors, shape)| anchors.iter().map(|a| (a.as_bytes(), *shape))).collect();
    Search { prefilter: Prefilter::new(anchors.iter().map(|(anchor, _)| *anchor)), anchors }
});

impl Search {
    fn next(&self, bytes: &[u8], mut from: usize) -> Option<(Range<usize>, Shape)> {
        let candidates = |window: &[u8]| self.prefilter.candidates(window);
        loop {
            let at = from + bytes[from..].windows(3).position(|w| candidates(w) != 0)?;
            let is_match = |(anchor, _): &&(&[u8], Shape)| {
                bytes.len() - at >= anchor.len()
                    && anchor.iter().zip(&bytes[at..]).skip(3).all(|(a, b)| a == b)
            };
            if let Some((anchor, shape)) =
                bits(candidates(&bytes[at..])).map(|i| &self.anchors[i]).find(is_match)
            {
                return Some((at..at + anchor.len(), *shape));
            }
            from = at + 1;
        }
    }
}

pub(crate) fn scan(text: &str, found: &mut Vec<Finding>) {
    let (search, bytes) = (&*SEARCH, text.as_bytes());
    let (mut from, mut last_end) = (0, 0);
    while let Some((Range { start, end }, shape)) = search.next(bytes, from) {
        let starts_word = |at: usize| at == last_end || !bytes[at - 1].is_ascii_alphanumeric();
        let key = |len: usize, min: usize| (len >= min).then(|| Finding::new(start..end + len, Kind::ApiKey));
        let finding = match shape {
            Shape::Key(set, min) if starts_word(start) => key(run(&bytes[end..], |b| set.has(b)), min),
            Shape::AwsId if starts_word(start) => {
                key(run(&bytes[end..], |b| b.is_ascii_uppercase() || b.is_ascii_digit()), 16)
            }
            Shape::Jwt => jwt(text, start).map(|range| Finding::new(range, Kind::Jwt)),
            Shape::Scheme if start > 0 && (start == 1 || starts_word(start - 1)) => {
                credentials(text, start - 1..end).map(|range| Finding::new(range, Kind::Bearer))
            }
            Shape::Pem => private_key(text, start).map(|range| Finding::new(range, Kind::PrivateKey)),
            _ => None,
        };
        from = start + 1;
        if let Some(finding) = finding {
            (from, last_end) = (finding.range.end, finding.range.end);
            found.push(finding);
        }
    }
}

/// The token whose header ends at `dot`.
fn jwt(text: &str, dot: usize) -> Option<Range<usize>> {
    let bytes = text.as_bytes();
    let segment = |at: usize| run(&bytes[at..], |b| URL_SAFE.has(b));
    let second_dot = dot + 1 + segment(dot + 1);
    if second_dot - dot <= 11 || bytes.get(second_dot) != Some(&b'.') {
        return None;
    }
    let signature = segment(second_dot + 1);
    let word = dot - run_back(&bytes[..dot], |b| URL_SAFE.has(b));
    let start = word + bytes[word..dot].windows(3).position(|w| w == b"eyJ")?;
    (dot - start >= 11 && signature >= 8).then_some(start..second_dot + 1 + signature)
}

/// A scheme's name and the token after it.
fn credentials(text: &str, scheme: Range<usize>) -> Option<Range<usize>> {
    if !text.as_bytes()[scheme.start].eq_ignore_ascii_case(&b'b') {
        return None;
    }
    let rest = text[scheme.end..].trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let start = text.len() - rest.len();
    if start == scheme.end {
        return None;
    }
    let token = &rest[..run(rest.as_bytes(), |b| TOKEN68.has(b))];
    let is_prose = || scheme.len() == "basic".len() && token.split(['-', '/', '.']).all(is_word);
    (token.len() >= 16 && !is_prose()).then_some(scheme.start..start + token.len())
}

/// Lower case, capitalised or all capitals: which base64 almost never is.
fn is_word(piece: &str) -> bool {
    let mut letters = piece.bytes();
    piece.bytes().all(|b| b.is_ascii_uppercase())
        || (letters.next().is_some_and(|b| b.is_ascii_alphabetic())
            && letters.all(|b| b.is_ascii_lowercase()))
}

/// A PEM private key, through the end of the text if it is never closed.
fn private_key(text: &str, begin: usize) -> Option<Range<usize>> {
    const RULE: &str = "-----";
    let start = text[..begin].strip_suffix(RULE)?.len();
    let label = &text[begin..begin + run(&text.as_bytes()[begin..], |b| b != b'-')];
    if !label.contains("PRIVATE KEY") {
        return None;
    }
    let after = |from: usize, needle: &str| Some(from + text[from..].find(needle)? + needle.len());
    let end = after(begin, "-----END ").and_then(|at| after(at, RULE));
    Some(start..end.unwrap_or(text.len()))
}
