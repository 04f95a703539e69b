use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use followspot_redact::Literals;

fn redact(value: &str, text: &str) -> String {
    let mut known = Literals::default();
    known.add(value, "#");
    known.redact(text).into_owned()
}

#[test]
fn redacts_each_spelling_and_nothing_around_it() {
    for (value, text, expected) in [
        ("hunter2", "a%20b hunter2hunter2 HUNTER2", "a%20b ## #"),
        ("p@ss wörd", "?a=p%40ss+w%C3%B6rd&b=p%2540ss%2520w%25c3%25b6rd", "?a=#&b=#"),
        ("a\"b\\c/é", r#"{"v":"a\"b\\c\/\u00e9"}"#, r##"{"v":"#"}"##),
        ("a<b&c", "a&lt;b&amp;c, a&#60;b&#x26;c", "#, #"),
        ("4242 4242 4242 4242", "4242-424242-424242 or 4242424242424242.", "# or #."),
        ("123", "123 a123 1234 (123)", "# a123 1234 (#)"),
        ("   ", "a   b", "a   b"),
        ("api_key", "[REDACTED:api_key] api_key", "[REDACTED:api_key] #"),
    ] {
        assert_eq!(redact(value, text), expected);
    }
}

#[test]
fn redacts_base64_at_every_alignment() {
    for lead in ["", "u:", "user:", "bob:"] {
        for engine in [STANDARD, URL_SAFE_NO_PAD] {
            let text = format!("x {} y", engine.encode(format!("{lead}s3cr?t>>~!")));
            assert_eq!(redact("s3cr?t>>~", &text), "x # y");
        }
    }
}

#[test]
fn prefers_the_longer_of_two_values() {
    let mut known = Literals::default();
    known.add("open", "1");
    assert_eq!(known.redact("open sesame"), "1 sesame");
    known.add("open sesame", "2");
    assert_eq!(known.redact("open sesame, open"), "2, 1");
}
