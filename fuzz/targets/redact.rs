//! Any text is redacted, and its first line is redacted from the rest as a known value.
#![no_main]

use followspot_redact::{Finding, Literals, find, redact};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut end = 0;
    for finding in find(text) {
        assert!(end <= finding.range.start && text.get(finding.range.clone()).is_some());
        end = finding.range.end;
    }
    let redacted = redact(text);
    assert_eq!(redact(&redacted), redacted);

    let Some((value, rest)) = text.split_once('\n') else { return };
    let mut literals = Literals::default();
    literals.add(value, "\u{e000}");
    let text = format!("{rest} {value} {rest}");
    let redacted_text = literals.redact(&text);
    // A marker stays whole, whatever value it happens to spell.
    let in_marker = Finding::markers(&text).any(|marker| text[marker.range].contains(value.trim()));
    if value.trim().chars().count() >= 4 && !value.contains('\u{e000}') && !in_marker {
        assert!(!redacted_text.contains(value));
    }
});
