//! The proxy server's decisions, with no browser and no connection.

use followspot_policy::{Policy, Refusal, Scope};
use url::Url;

use super::endpoint::Endpoint;
use super::{ConnectionError, Connector, Resolver, UpstreamProxies, read_handshakes};

fn asked(bytes: &[u8]) -> Vec<String> {
    read_handshakes(bytes).iter().map(|(host, port)| format!("{host}:{port}")).collect()
}

fn socks(name: &str) -> Vec<u8> {
    [&[5, 1, 0, 5, 1, 0, 3, u8::try_from(name.len()).unwrap()], name.as_bytes(), &[0, 80]].concat()
}

#[test]
fn a_handshake_gives_the_host_in_the_spelling_that_the_policy_judges() {
    assert_eq!(asked(&socks("Example.COM")), ["example.com:80"]);
    assert_eq!(asked(&socks("0x7f.1")), ["127.0.0.1:80"]);
    assert_eq!(asked(&socks("::1")), ["[::1]:80"]);
    assert_eq!(asked(b"CONNECT [::1]:443 HTTP/1.1\r\n\r\n"), ["[::1]:443"]);
    assert_eq!(asked(b"GET http://a.test/b HTTP/1.1\r\nHost: other.test\r\n\r\n"), ["a.test:80"]);
}

#[test]
fn a_malformed_handshake_asks_for_nothing() {
    let whole = socks("a.test");
    let cut = (0..whole.len()).map(|length| whole[..length].to_vec());
    let names = ["", "a.test\r\nX: 1", "a.test\0.b.test", "a b"].map(socks);
    let others: [&[u8]; 3] = [
        // UDP ASSOCIATE
        &[5, 1, 0, 5, 3, 0, 1, 127, 0, 0, 1, 0, 80],
        // What a page's own request to the proxy server's port looks like.
        b"GET / HTTP/1.1\r\nHost: a.test\r\n\r\n",
        b"POST http://a.test/ HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n",
    ];
    for bytes in cut.chain(names).chain(others.map(Vec::from)) {
        assert!(asked(&bytes).is_empty(), "{bytes:?}");
    }
}

#[tokio::test]
async fn a_name_is_judged_before_it_is_resolved_and_again_after() {
    let allowed = ["test".to_owned()];
    let policy = Policy::new(Some(&allowed), None).unwrap().refusing_private(true);
    let resolver = Resolver::parse("MAP near.test 127.0.0.1, MAP * ~NOTFOUND").unwrap();
    let connector = Connector::new(policy, resolver, UpstreamProxies::default());
    for (name, failure) in [
        ("unlisted.example", ConnectionError::Refused(Refusal::NotAllowed)),
        ("gone.test", ConnectionError::Dns),
        ("near.test", ConnectionError::Refused(Refusal::Local(Scope::Loopback))),
    ] {
        // Port 0 leads nowhere, should the proxy server ever try.
        let url = Url::parse(&format!("http://{name}:0/")).unwrap();
        assert!(connector.open(&Endpoint::of(&url).unwrap(), false).await.is_none());
        assert_eq!(connector.failure(&url), Some(failure));
    }
}

#[tokio::test]
async fn a_paused_navigation_is_refused_if_its_name_resolves_to_a_link_local_address() {
    let resolver = Resolver::parse("MAP near.test 169.254.0.1").unwrap();
    let connector = Connector::new(Policy::default(), resolver, UpstreamProxies::default());
    let url = Url::parse("http://near.test/").unwrap();
    assert_eq!(connector.refusal(&url, true).await, Some(Refusal::Local(Scope::LinkLocal)));
}

#[tokio::test]
async fn a_name_that_has_been_public_never_leads_to_a_local_address() {
    let access = super::local::LocalAccess::default();
    let url = Url::parse("http://rebound.test/").unwrap();
    let endpoint = Endpoint::of(&url).unwrap();
    let [public, local] = ["203.0.113.1:80", "127.0.0.1:80"].map(|address| address.parse().unwrap());
    access.requested("tab", url.as_str(), true);
    assert_eq!(access.admit(&endpoint, vec![local]).await, Ok(vec![local]));
    assert_eq!(access.admit(&endpoint, vec![local, public]).await, Ok(vec![public]));
    assert_eq!(access.admit(&endpoint, vec![local]).await, Err(Refusal::Local(Scope::Loopback)));
}
