//! Each line is a list entry, and an address to judge.
#![no_main]

use followspot_policy::{DomainList, Policy, Refusal, parse_address};
use url::Url;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let lines: Vec<String> = text.lines().map(str::to_owned).collect();
    let addresses: Vec<Url> = lines.iter().filter_map(|line| parse_address(line).ok()).collect();
    for url in &addresses {
        assert!(matches!(url.scheme(), "http" | "https") || url.as_str() == "about:blank");
    }
    let Ok(list) = DomainList::parse(&lines) else { return };

    // What a list holds, written out, is the same list.
    let names = list.names().map(str::to_owned);
    let written: Vec<_> = names.chain(list.ranges().iter().map(ToString::to_string)).collect();
    assert_eq!(DomainList::parse(&written).as_ref(), Ok(&list));

    // No accepted entry is one that nothing can match.
    for name in list.names() {
        assert!(list.matches(&Url::parse(&format!("http://{name}./")).unwrap()), "{name}");
    }

    // The block list wins over the same allow list.
    let Ok(policy) = Policy::new(Some(&lines), Some(&lines)) else { return };
    for url in addresses.iter().filter(|url| url.has_host()) {
        let expected = if list.matches(url) { Refusal::Blocked } else { Refusal::NotAllowed };
        assert_eq!(policy.check_url(url), Err(expected));
    }
});
