//! The first bytes of a connection to the proxy server, which any local process can send.
#![no_main]

use followspot_proxy::read_handshakes;
use followspot_policy::Policy;
use url::Host;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for (host, _) in read_handshakes(bytes) {
        // The host is written into a request to the user's proxy, where it must stay one word, and
        // be the very host that the policy checked.
        let written = host.to_string();
        assert!(written.bytes().all(|byte| byte.is_ascii_graphic() && !b"/@".contains(&byte)), "{written:?}");
        assert_eq!(Host::parse(&written).as_ref(), Ok(&host));
        let _ = Policy::default().refusing_private(true).check_host(&host);
    }
});
