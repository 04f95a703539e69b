//! Tables of hosts against lists. Outside addresses are proved here, where no packet is sent.

use followspot_policy::{AddressError, DomainList, Policy, Refusal, Scope, parse_address, site};
use url::{Host, Url};

fn entries(list: &str) -> Vec<String> {
    list.split_whitespace().map(str::to_owned).collect()
}

fn policy(allowed: &str, blocked: &str) -> Policy {
    let list = |text: &str| (!text.is_empty()).then(|| entries(text));
    Policy::new(list(allowed).as_deref(), list(blocked).as_deref()).unwrap()
}

fn url(host: &str) -> Url {
    Url::parse(&format!("http://{host}/")).unwrap()
}

fn resolved(policy: &Policy, name: &str, address: &str) -> Result<(), Refusal> {
    let host = Host::Domain(name);
    policy.check_host(&host).and_then(|()| policy.check_resolved(&host, address.parse().unwrap()))
}

#[test]
fn an_entry_covers_every_spelling_of_its_hosts_and_no_others() {
    for (entry, covered, others) in [
        (
            "example.com",
            "example.com a.b.example.com EXAMPLE.com. example.com:8080",
            "notexample.com example.com.evil.test com example.com@evil.test",
        ),
        ("*.Example.COM.", "example.com www.example.com", "example.org"),
        (".example.com", "example.com www.example.com", "example.org"),
        ("https://me:pw@example.com:8443/a/b?c", "example.com", "me"),
        ("https://*.example.com/*", "a.example.com", "a.example.org"),
        ("localhost:3000", "localhost app.localhost", "127.0.0.1"),
        ("bücher.example", "xn--bcher-kva.example BÜCHER.example", "bucher.example"),
        ("my_host.example", "my_host.example", "my-host.example"),
        (
            "127.0.0.1",
            "127.1 0x7f.0.0.1 2130706433 0177.0.0.1 [::ffff:127.0.0.1] 127.0.0.1.",
            "127.0.0.2 localhost [::1]",
        ),
        ("0x7f000001", "127.0.0.1", "127.0.0.2"),
        ("http://127.0.0.1:3000/app", "127.0.0.1", "127.0.0.2"),
        ("10.1.2.3/8", "10.0.0.0 10.255.255.255 [::ffff:a00:1]", "11.0.0.0 10.example"),
        ("::1", "[::1] [0:0:0:0:0:0:0:1]", "[::2]"),
        ("[::1]:9222", "[::1]", "127.0.0.1"),
        ("2001:db8::/32", "[2001:DB8:1::5]", "[2001:db9::]"),
        ("::ffff:10.0.0.0/104", "10.9.9.9", "11.0.0.1"),
    ] {
        let list = DomainList::parse(&entries(entry)).unwrap();
        for host in covered.split(' ') {
            assert!(list.matches(&url(host)), "{entry} should cover {host}");
        }
        for host in others.split(' ') {
            assert!(!list.matches(&url(host)), "{entry} should not cover {host}");
        }
    }
}

#[test]
fn a_malformed_entry_is_named_with_its_option_and_position() {
    for entry in [
        "",
        " ",
        "*",
        ".",
        "a.*.com",
        "exa mple.com",
        "a.com,b.com",
        "a..com",
        "10.0.0.0/33",
        "10.0.0.0/x",
        "10/8",
        "::1/129",
        "http://",
        "http://10.0.0.0/8",
        "999.1.1.1",
        "a.com:port",
        "<a>",
        "1.2.3.4..",
    ] {
        let error = Policy::new(None, Some(&["ok.test".into(), entry.into()])).unwrap_err().to_string();
        assert!(error.starts_with(&format!("blockedDomains entry 1 ({entry:?}) ")), "{error}");
    }
    assert!(Policy::new(Some(&[]), None).unwrap_err().to_string().starts_with("allowedDomains is empty"));
    let error = Policy::new(Some(&["https://me:hunter2@a..com".into()]), None).unwrap_err();
    assert!(!error.to_string().contains("hunter2"));
}

#[test]
fn a_name_that_outgrows_dns_in_punycode_is_refused() {
    let error = DomainList::parse(&["\u{3033}\u{440}k.".repeat(30)]).unwrap_err();
    assert!(error.to_string().ends_with("is too long"));
}

#[test]
fn the_block_list_wins() {
    let policy = policy("example.com 10.0.0.0/8", "ads.example.com 10.0.0.7");
    assert_eq!(policy.check_url(&url("www.example.com")), Ok(()));
    assert_eq!(policy.check_url(&url("x.ads.example.com")), Err(Refusal::Blocked));
    assert_eq!(policy.check_url(&url("10.0.0.7")), Err(Refusal::Blocked));
    assert_eq!(policy.check_url(&url("example.org")), Err(Refusal::NotAllowed));
}

#[test]
fn resolving_can_only_refuse() {
    assert_eq!(resolved(&policy("10.0.0.0/8", ""), "a.test", "10.0.0.1"), Err(Refusal::NotAllowed));
    assert_eq!(resolved(&policy("a.test", "10.0.0.0/8"), "a.test", "10.0.0.1"), Err(Refusal::Blocked));
    assert_eq!(resolved(&policy("a.test", "10.0.0.0/8"), "a.test", "11.0.0.1"), Ok(()));
}

#[test]
fn a_blocked_address_is_blocked_under_its_aliases() {
    let policy = policy("", "127.0.0.0/8 ::1 10.0.0.0/8");
    for host in ["0.0.0.0", "0", "[::]", "localhost", "[64:ff9b::10.0.0.1]", "[2002:a00:1::]"] {
        assert_eq!(policy.check_url(&url(host)), Err(Refusal::Blocked), "{host}");
    }
}

#[test]
fn link_local_addresses_are_refused_unless_named() {
    let refused = Err(Refusal::Local(Scope::LinkLocal));
    for host in
        ["169.254.169.254", "0xa9fea9fe", "[::ffff:169.254.169.254]", "[64:ff9b::a9fe:a9fe]", "[fe80::1]"]
    {
        assert_eq!(Policy::default().check_url(&url(host)), refused, "{host}");
        assert_eq!(policy("0.0.0.0/0 ::/0", "").check_url(&url(host)), refused, "{host}");
    }
    assert_eq!(resolved(&policy("a.test", ""), "a.test", "169.254.169.254"), refused);
    assert_eq!(resolved(&policy("a.test 169.254.0.0/16", ""), "a.test", "169.254.169.254"), Ok(()));
    assert_eq!(policy("169.254.169.254", "").check_url(&url("169.254.169.254")), Ok(()));
}

#[test]
fn private_addresses_are_refused_on_request_unless_named() {
    let strict = |allowed| policy(allowed, "").refusing_private(true);
    for host in ["127.0.0.1", "localhost", "a.localhost", "0.0.0.0", "[::1]"] {
        assert_eq!(strict("").check_url(&url(host)), Err(Refusal::Local(Scope::Loopback)), "{host}");
        assert_eq!(Policy::default().check_url(&url(host)), Ok(()));
    }
    for host in ["10.0.0.1", "172.31.0.1", "192.168.1.1", "100.100.100.200", "[fd00:ec2::254]"] {
        assert_eq!(strict("").check_url(&url(host)), Err(Refusal::Local(Scope::Private)), "{host}");
    }
    assert_eq!(strict("").check_url(&url("172.32.0.1")), Ok(()));
    assert_eq!(resolved(&strict("localhost"), "localhost", "::1"), Ok(()));
    assert_eq!(resolved(&strict("a.test"), "a.test", "127.0.0.1"), Err(Refusal::Local(Scope::Loopback)));
    assert_eq!(resolved(&strict("a.test 10.0.0.0/8"), "a.test", "10.0.0.1"), Ok(()));
}

#[test]
fn typed_addresses_get_the_scheme_that_was_meant() {
    for (typed, meant) in [
        (" example.com/a?b ", Ok("https://example.com/a?b")),
        ("example.com:8443", Ok("https://example.com:8443/")),
        ("localhost:3000/x", Ok("http://localhost:3000/x")),
        ("localhost:443", Ok("http://localhost:443/")),
        ("127.0.0.1:8080", Ok("http://127.0.0.1:8080/")),
        ("[::1]:8080", Ok("http://[::1]:8080/")),
        ("HTTP://Example.com", Ok("http://example.com/")),
        ("About:Blank", Ok("about:blank")),
        ("/etc/passwd", Err(AddressError::Relative)),
        ("//example.com", Err(AddressError::Relative)),
        ("file:///etc/passwd", Err(AddressError::Scheme)),
        ("java\nscript:alert(1)", Err(AddressError::Scheme)),
        ("javascript:1", Err(AddressError::Scheme)),
        ("view-source:http://example.com", Err(AddressError::Scheme)),
        ("about:settings", Err(AddressError::Scheme)),
        ("two words", Err(AddressError::Malformed)),
        ("", Err(AddressError::Malformed)),
    ] {
        assert_eq!(parse_address(typed).map(String::from), meant.map(String::from), "{typed}");
    }
}

#[test]
fn sites_follow_the_public_suffix_list() {
    for (address, expected) in [
        ("https://a.b.example.co.uk./", Some("example.co.uk")),
        ("https://me.github.io/", Some("me.github.io")),
        ("blob:https://www.example.com/1", Some("example.com")),
        ("http://localhost:1/", Some("localhost")),
        ("http://127.1:1/", Some("127.0.0.1")),
        ("about:blank", None),
    ] {
        assert_eq!(site(&Url::parse(address).unwrap()).as_deref(), expected);
    }
}
