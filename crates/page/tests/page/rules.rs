//! The rules for text that need no page.

use std::collections::HashSet;

use followspot_page::model_text::{escape, note, reference};
use followspot_page::refs::{Ref, RefLookup, RefUse, Refs};
use followspot_page::snapshot::{DocumentId, FieldHints, NodeId};
use followspot_page::views::display_url;
use followspot_text::unicode;

#[test]
fn invisible_characters_go_and_shaping_ones_stay() {
    let cases = [
        ("soft\u{ad}ware", "software", false),
        ("a\u{200d}b", "ab", false),
        ("a\u{200b}\u{200c}\u{200b}b", "ab", true),
        ("hi\u{e0041}", "hi", true),
        ("\u{202e}abc", "abc", false),
        ("x\u{1}[y", "x[y", false),
        ("می\u{200c}خواهم", "می\u{200c}خواهم", false),
        ("👨\u{200d}👧", "👨\u{200d}👧", false),
        ("🏴\u{e0061}\u{e0062}\u{e007f}", "🏴", true),
    ];
    for (text, kept, message) in cases {
        assert_eq!(unicode::visible(text), (kept.into(), message), "{text:?}");
    }
}

#[test]
fn only_the_drivers_brackets_survive_escaping() {
    let name = Refs::default().assign(NodeId { document: DocumentId(1), id: 9 }, RefUse::Action);
    let text = format!("{} [e2] [ E3 ] [Note : x] [end] {}", reference(name), note("ours"));
    assert_eq!(escape(&text), r"[e1] \[e2\] \[ E3 \] \[Note \: x] [end] [note: ours]");
}

#[test]
fn a_ref_outlives_its_document_only_as_a_stale_number() {
    let mut refs = Refs::default();
    let node = |document| NodeId { document: DocumentId(document), id: 1 };
    let first = refs.assign(node(1), RefUse::Action);
    assert_eq!(refs.assign(node(1), RefUse::Action), first);
    refs.retain(&HashSet::new());
    assert_eq!(refs.lookup(first), RefLookup::Stale);
    assert_ne!(refs.assign(node(2), RefUse::Action), first);
    assert_eq!(Ref::parse("e99").map(|name| refs.lookup(name)), Some(RefLookup::Unknown));
}

#[test]
fn a_field_is_private_by_whole_words_or_by_its_host() {
    let named = |name: &str, attribute: &str| {
        FieldHints { name: name.into(), attributes: vec![attribute.into()], ..FieldHints::default() }
            .is_private()
    };
    let private = "cardNumber|user_pwd|CVV2|Security code|otp1|cc-exp|Kreditkartennummer|Passwort|API key|\
        OPENAI_API_KEY|Social Security Number|请输入密码|新しいパスワード|비밀번호를 입력|Номер карты|PIN code|\
        Numero de tarjeta|Karten\u{ad}nummer|Bot token|Password (length 8 or more)|Name or password";
    for text in private.split('|') {
        assert!(named(text, "") && named("", text), "{text}");
    }
    let ordinary = "shipping|discard|company|account|pin123|opinion|Card title|Cc|Token limit|Gift card amount|\
        PIN code (postal)|Password hint|API key name|Passport|邮政编码|Keyword|암호화폐";
    for text in ordinary.split('|') {
        assert!(!named(text, "") && !named("", text), "{text}");
    }
    assert!(!named("PIN code (postal)", "pin") && named("Title", "password"));
    let on = |host: &str| FieldHints { host: host.into(), ..FieldHints::default() }.is_private();
    assert_eq!(["js.stripe.com", "stripe.com.", "pinstripe.com"].map(on), [true, true, false]);
}

#[test]
fn a_url_is_shown_without_what_may_be_secret() {
    assert_eq!(display_url("https://ada:pw@example.com/a/b?token=1#c"), "https://example.com/a/b");
    assert_eq!(display_url("data:text/html,private"), "a data address");
}
