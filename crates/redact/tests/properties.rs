use std::time::{Duration, Instant};

use followspot_redact::{Literals, find, redact};

/// Pieces of secrets, escapes and punctuation, to be glued together at random.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    " ", " ", "\n", "-", ".", ":", "=", "&", "?", "@", "\"", "'", "\\", "(", ")", "+", "/", "%", "%25", "%40", "%20",
    "\\u0040", "\\ud83d", "&#64;", "é", "漢", "\u{a0}", "😀", "a", "Z", "0", "6", "91", "415", "555", "0132", "4242",
    "4242424242424242", "123-45-6789", "234123412346", "aadhaar", "GB82WEST12345698765432", "ABCPE1234F", "sk-",
    "AKIA", "ABCDEFGH12345678", "eyJhbGciOiJub25lIn0", "Bearer ", "password", "token", "cvv", "key", "://",
    "joe@example.com", "example.com", "am9lQGV4YW1wbGUuY29tIHdyb3Rl", "[REDACTED:email]", "[REDACTED:aadhaar]",
    "-----BEGIN PRIVATE KEY-----", "-----END PRIVATE KEY-----",
];

fn texts(count: usize, pieces: usize) -> impl Iterator<Item = String> {
    let mut state = 0x5eed_u64;
    let mut pick = move || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        PIECES[usize::try_from(state >> 40).unwrap() % PIECES.len()]
    };
    (0..count).map(move |_| (0..pieces).map(|_| pick()).collect())
}

#[test]
fn redacting_twice_changes_nothing_more() {
    for text in texts(10_000, 12).chain(texts(20, 2000)) {
        let once = redact(&text);
        assert_ne!(once, "[REDACTED:error]", "{text:?}");
        assert_eq!(find(&once), [], "{text:?}");
        assert_eq!(redact(&once), once, "{text:?}");
    }
}

#[test]
fn a_known_value_never_survives_redacting() {
    let mut known = Literals::default();
    known.add("s3cr&t välue", "#");
    for (text, spelling) in
        texts(2000, 6).zip(["s3cr&t välue", "s3cr%26t+v%C3%A4lue", "s3cr&amp;t välue"].iter().cycle())
    {
        let planted = format!("{text} {spelling}{text}");
        assert!(!known.redact(&planted).contains("s3cr"), "{planted:?}");
    }
}

/// Sixteen times the text takes about 16 times as long if time is linear, and 256 times if it is quadratic.
#[test]
fn time_grows_with_the_text_and_no_faster() {
    let fastest = |text: &str| {
        let time = |_| {
            let start = Instant::now();
            std::hint::black_box(redact(text));
            start.elapsed()
        };
        (0..3).map(time).min().unwrap_or_default()
    };
    let repeated = [
        "a",
        "1",
        "1 ",
        "6 ",
        "@",
        "a@",
        "a@a.",
        "a@b.co",
        "%",
        "%25",
        "=",
        "pwd=",
        "pwd='",
        "token_",
        "://",
        "://a@",
        "eyJ",
        "eyJaaaaaaaa.",
        "sk-",
        "AKIA",
        "Bearer ",
        "-----BEGIN ",
        "BEGIN ",
        "GB82 ",
        "[REDACTED:email]",
        "4242424242424242sk-aaaaaaaaaaaaaaaa",
        "LS0tLS1CRUdJTiBQUklWQVRFIEtFWS0tLS0t ",
    ];
    for unit in repeated {
        let [small, large] = [2000, 32_000].map(|bytes| unit.repeat(bytes / unit.len()));
        // A busy machine only ever adds time, so one quiet attempt is proof enough.
        let is_linear = |_| fastest(&large) < fastest(&small) * 80 + Duration::from_millis(1);
        assert!((0..5).any(is_linear), "{unit:?}");
    }
}
