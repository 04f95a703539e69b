use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use followspot_redact::redact;

/// Checks text written as `before «kind secret» after`.
fn check(case: &str) {
    let (before, rest) = case.split_once('«').unwrap();
    let (inside, after) = rest.split_once('»').unwrap();
    let (kind, secret) = inside.split_once(' ').unwrap();
    assert_eq!(redact(&format!("{before}{secret}{after}")), format!("{before}[REDACTED:{kind}]{after}"));
}

#[test]
fn replaces_each_kind_and_only_the_secret() {
    [
        "a «private_key -----BEGIN RSA PRIVATE KEY-----\nabc\n-----END RSA PRIVATE KEY-----» b",
        "a «private_key -----BEGIN PRIVATE KEY-----\nnever closed»",
        "t «jwt eyJhbGciOiJub25lIn0.eyJzdWIiOiJ4In0.c2lnbmF0dXJl».",
        "Authorization: «bearer Bearer abcdefghijklmnopqrstuvwxyz»",
        "Authorization: «bearer Basic YWxhZGRpbjpvcGVuc2VzYW1l»",
        "DB_PASSWORD = «password hunter2»; next",
        r#"{"password": "«password two words»", "a": 1}"#,
        r#"{"token":"«password abc123»"}"#,
        r#"{"sessionToken":"«password abc123»"}"#,
        r#"{"cvv":«password 123»}"#,
        r#""{\"token\":\"«password abc123»\"}""#,
        "https://«password bob:p%40ss»@example.com/a",
        "postgres://«password bob:pw»@localhost/a",
        "/cb?a=%20&code=«url_param x%20y»&b=1",
        "to «email jo.e+x@mail.example.co.uk».",
        "to «email jürgen@bücher.de»,",
        "«email 用户@例子.广告»",
        "请联系«email joe@example.com»谢谢",
        "a%20b «email joe%2540example.com» c%20d",
        r"\u00e9 «email joe\u0040example.com»",
        "«email joe&#64;example.com» &#64;",
        "pay «card 4242 4242 4242 4242».",
        "pay «card 4242\u{a0}4242\u{a0}4242\u{a0}4242».",
        "«card 378282246310005»",
        "?n=«card 4242+4242+4242+4242»&a=1+2",
        "«iban GB82 WEST 1234 5698 7654 32» EUR",
        "«iban DE89370400440532013000»",
        "«ssn 123-45-6789»",
        "«aadhaar 2341 2341 2346»",
        "Aadhaar no. «aadhaar 234123412346»",
        "«pan ABCPE1234F»",
        "call «phone +44 20 7946 0958».",
        "call «phone (415) 555-0132».",
        "call «phone 1-800-555-0199».",
        "call «phone 98765 43210».",
    ]
    .into_iter()
    .for_each(check);
}

#[test]
fn replaces_keys_by_prefix() {
    for (prefix, length) in [
        ("sk-", 40),
        ("AKIA", 16),
        ("ghp_", 36),
        ("github_pat_", 60),
        ("xoxb-", 20),
        ("sk_live_", 24),
        ("npm_", 36),
    ] {
        check(&format!("use «api_key {prefix}{}» now", "A1".repeat(length / 2)));
    }
}

#[test]
fn finds_base64_however_many_runs_come_first() {
    let harmless = format!("{} ", STANDARD.encode("nothing to see in here")).repeat(400);
    check(&format!("{harmless}«encoded {}» end", STANDARD.encode("write to joe@example.com")));
}

#[test]
fn leaves_harmless_text_byte_for_byte() {
    let timestamps = (0..100).map(|i| format!("at {}", 1_760_000_000_000_u64 + i));
    let prose = [
        "Basic responsibilities include filing.",
        "a%20b &#64; \\u0041 100% sure",
        "4242 4242 4242 4241, 000-12-3456, 234123412346",
        "the next token: a word; task-force-for-the-long-haul",
        r#"{"token": null, "tokens": 12345}"#,
        "@handle and me@home, version 3.11.2 on 2027-01-02 14:10:37",
        "password=[REDACTED:password]&key=[REDACTED:url_param]",
    ];
    for text in timestamps.chain(prose.map(String::from)) {
        assert_eq!(redact(&text), text);
    }
}

#[test]
fn a_whole_card_number_needs_an_issuer_and_its_check_digit() {
    use followspot_redact::is_card_number;
    assert!(["4242 4242 4242 4242", "3782-822463-10005", "30569309025904"].into_iter().all(is_card_number));
    let others = ["4242424242424241", "490154203237518", "0000000000000000", "4242424242424242 x", ""];
    assert!(!others.into_iter().any(is_card_number));
}
