//! Enforces the domain lists on a connected browser, for traffic that interception never sees.
//!
//! Websockets, peer connections and WebTransport bypass interception, and there is no proxy server.
//! So hosts are marked offline by URL pattern, and the APIs that ignore those rules are removed.

use std::net::IpAddr;

use followspot_cdp::protocol::{page::AddScriptToEvaluateOnNewDocumentParams, runtime::EvaluateParams};
use followspot_cdp::{Ack, Session};
use followspot_policy::{DomainList, Policy};
use serde_json::{Value, json};

/// Runs before a document's own scripts. Speculation rules are read a microtask after the observer.
const IN_DOCUMENT: &str =
    "delete self.WebTransport; delete self.RTCPeerConnection; delete self.webkitRTCPeerConnection;
new MutationObserver(() => {
  for (const script of [...document.scripts]) if (/speculationrules/i.test(script.type)) script.remove();
}).observe(document, { childList: true, subtree: true })";
const IN_WORKER: &str = "delete self.WebTransport";
/// The offline rules do not reach a shared worker's sockets.
const IN_SHARED_WORKER: &str = "delete self.WebTransport; delete self.WebSocket; delete self.WebSocketStream";

/// The most addresses of one range that are spelled out as patterns.
const MAX_ADDRESSES: usize = 256;

/// `kind` is the protocol's target type. The `Network` domain must be enabled.
pub(super) fn restrict(policy: &Policy, session: &Session, kind: &str) -> Vec<Ack> {
    // Untyped, because the typed command always sends a top-level `offline`, which overrides that of
    // every rule. A browser with no per-rule `offline` requires the top-level one, and rejects this.
    let params = || json!({ "matchedNetworkConditions": rules(policy) });
    let offline = || session.send_raw("Network.emulateNetworkConditionsByRule", params());
    let evaluate = |script| session.send_as(EvaluateParams::new(script));
    match kind {
        "page" | "iframe" => {
            vec![offline(), session.send_as(AddScriptToEvaluateOnNewDocumentParams::new(IN_DOCUMENT))]
        }
        "shared_worker" => vec![evaluate(IN_SHARED_WORKER)],
        "service_worker" => vec![offline(), evaluate(IN_WORKER)],
        // A dedicated worker follows the rules of its page.
        _ => vec![evaluate(IN_WORKER)],
    }
}

/// The first rule that matches a connection decides it.
fn rules(policy: &Policy) -> Vec<Value> {
    let rule = |pattern: &str, offline: bool, packet_loss: u8| {
        json!({
            "urlPattern": pattern, "offline": offline, "packetLoss": packet_loss,
            "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1,
        })
    };
    let socket = |host: String, offline| rule(&format!("ws{{s}}?://{host}:*"), offline, 0);
    let blocked = policy.blocked().into_iter().flat_map(|list| hosts(list, true));
    let allowed = policy.allowed().into_iter().flat_map(|list| hosts(list, false));
    let others = if policy.allowed().is_some() { "*" } else { "169.254.*" };
    (blocked.map(|host| socket(host, true)))
        .chain(allowed.map(|host| socket(host, false)))
        // The rule with no pattern is the one that peer connections follow.
        .chain([socket(others.into(), true), rule("", false, 100)])
        .collect()
}

/// A list as host patterns. These cannot express a wide range exactly, so it errs towards refusing:
/// in a block list it is widened, and in an allow list left out.
fn hosts(list: &DomainList, is_block_list: bool) -> Vec<String> {
    let mut hosts: Vec<_> = list.names().map(|name| format!("{{*.}}?{name}{{.}}?")).collect();
    for range in list.ranges() {
        if range.hosts().nth(MAX_ADDRESSES).is_none() {
            let ends = [range.network(), range.broadcast()];
            hosts.extend(range.hosts().chain(ends).map(|address| match address {
                IpAddr::V4(address) => address.to_string(),
                IpAddr::V6(address) => format!("[{address}]").replace(':', r"\:"),
            }));
        } else if let (true, IpAddr::V4(address)) = (is_block_list, range.network()) {
            let fixed = address.octets().into_iter().take(usize::from(range.prefix_len() / 8));
            hosts.push(fixed.map(|octet| format!("{octet}.")).chain(["*".into()]).collect());
        }
    }
    if is_block_list && !list.ranges().is_empty() {
        // An IPv6 literal can also spell a blocked IPv4 address.
        hosts.push("[*]".into());
    }
    hosts.dedup();
    hosts
}
