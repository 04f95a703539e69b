//! Keeps public pages away from loopback and private addresses.
//!
//! Chromium does this itself (Local Network Access), but not behind a proxy, where it sees no
//! address. So `localhost` and local IP literals bypass the proxy server, if the policy allows them
//! all. Any other local host, such as a name that resolves to a private address, is checked here:
//! it is reachable only if a tab has navigated to it, or a local page has requested it.

use std::collections::{HashMap, HashSet};
use std::net::SocketAddr;
use std::time::Duration;

use followspot_cdp::Event;
use followspot_policy::{Refusal, Scope, is_loopback};
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::Notify;
use tokio::time::timeout;
use url::Host;

use crate::endpoint::Endpoint;

/// The browser resolves only hosts that can bypass the proxy: `localhost`, and IP addresses, which
/// these rules also apply to. No top-level domain ends in a digit.
pub const RESOLVER_RULES: &str = "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE ::1, \
    EXCLUDE *.*.*.*0, EXCLUDE *.*.*.*1, EXCLUDE *.*.*.*2, EXCLUDE *.*.*.*3, EXCLUDE *.*.*.*4, \
    EXCLUDE *.*.*.*5, EXCLUDE *.*.*.*6, EXCLUDE *.*.*.*7, EXCLUDE *.*.*.*8, EXCLUDE *.*.*.*9";
/// How long a connection waits for the event that reports its request, which may come later.
const EVENT_TIMEOUT: Duration = Duration::from_secs(2);

/// Which local hosts the proxy server may connect to.
#[derive(Default)]
pub struct LocalAccess {
    state: Mutex<State>,
    granted: Notify,
}

#[derive(Default)]
struct State {
    /// Whether a host is local. One that has been public stays so, which stops DNS rebinding.
    is_local: HashMap<Host, bool>,
    /// By session: a tab, or a frame from another site.
    pages: HashMap<String, Page>,
}

#[derive(Default)]
struct Page {
    is_local: bool,
    /// The latest response for its document had the CSP directive `treat-as-public-address`.
    declared_public: bool,
    granted: HashSet<Endpoint>,
}

/// The fields of the `Network` events that [`LocalAccess::observe`] reads.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct NetworkEvent {
    r#type: String,
    frame_id: String,
    url: String,
    request: Message,
    response: Message,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Message {
    url: String,
    headers: HashMap<String, String>,
}

impl LocalAccess {
    /// Follows the requests of a session whose top frame is `frame_id`.
    pub fn observe(&self, event: &Event, frame_id: &str, is_tab: bool) {
        if !matches!(
            event.method,
            "Network.requestWillBeSent" | "Network.webSocketCreated" | "Network.responseReceived"
        ) {
            return;
        }
        let Some(params) = event.parse::<NetworkEvent>() else { return };
        let is_own_document = params.r#type == "Document" && params.frame_id == frame_id;
        match event.method {
            "Network.requestWillBeSent" => {
                self.requested(event.session, &params.request.url, is_tab && is_own_document);
            }
            "Network.webSocketCreated" => self.requested(event.session, &params.url, false),
            _ if is_own_document => {
                let declared = params.response.headers.iter().any(|(name, value)| {
                    name.eq_ignore_ascii_case("content-security-policy")
                        && value.contains("treat-as-public-address")
                });
                self.state.lock().pages.entry(event.session.into()).or_default().declared_public = declared;
            }
            _ => {}
        }
    }

    pub(super) fn requested(&self, session: &str, url: &str, is_tab_navigation: bool) {
        let mut state = self.state.lock();
        let page = state.pages.entry(session.into()).or_default();
        if is_tab_navigation || page.is_local {
            page.granted.extend(Endpoint::parse(url));
            self.granted.notify_waiters();
        }
    }

    /// Call when a session's top frame commits a document. Revokes all grants except its own host's.
    pub fn navigated(&self, session: &str, url: &str) {
        let State { is_local, pages } = &mut *self.state.lock();
        let (page, own) = (pages.entry(session.into()).or_default(), Endpoint::parse(url));
        page.is_local = !page.declared_public
            && own.as_ref().is_some_and(|Endpoint { host, .. }| match host {
                Host::Domain(_) => is_loopback(host) || is_local.get(host) == Some(&true),
                Host::Ipv4(address) => Scope::of((*address).into()) != Scope::Public,
                Host::Ipv6(address) => Scope::of((*address).into()) != Scope::Public,
            });
        page.granted.retain(|endpoint| Some(endpoint) == own.as_ref());
    }

    pub fn detached(&self, session: &str) {
        self.state.lock().pages.remove(session);
    }

    /// Filters an endpoint's addresses down to those that may be connected to.
    pub(super) async fn admit(
        &self,
        endpoint: &Endpoint,
        mut addresses: Vec<SocketAddr>,
    ) -> Result<Vec<SocketAddr>, Refusal> {
        let is_public = |address: &SocketAddr| Scope::of(address.ip()) == Scope::Public;
        let Some(first) = addresses.first() else { return Ok(addresses) };
        let refusal = Refusal::Local(Scope::of(first.ip()));
        if addresses.iter().any(is_public) {
            self.state.lock().is_local.insert(endpoint.host.clone(), false);
            addresses.retain(is_public);
            return Ok(addresses);
        }
        if !*self.state.lock().is_local.entry(endpoint.host.clone()).or_insert(true) {
            return Err(refusal);
        }
        let granted = async {
            loop {
                let changed = self.granted.notified();
                if self.state.lock().pages.values().any(|page| page.granted.contains(endpoint)) {
                    return addresses;
                }
                changed.await;
            }
        };
        timeout(EVENT_TIMEOUT, granted).await.map_err(|_| refusal)
    }
}
