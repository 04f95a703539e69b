//! Keeps public pages away from loopback and private addresses.
//!
//! Chromium does this itself (Local Network Access), but not behind a proxy, where it sees no
//! address. So hosts that are local by their spelling bypass the gate, if the policy admits them
//! all. Any other local host, such as a name that resolves to a private address, is judged here:
//! the gate connects only if a tab has navigated to it, or a local page has requested it.

use std::collections::{HashMap, HashSet};
use std::net::SocketAddr;
use std::time::Duration;

use followspot_cdp::Event;
use followspot_policy::{DomainList, Refusal, Scope, is_loopback, is_within};
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::sync::Notify;
use tokio::time::timeout;
use url::{Host, Url};

use super::route::{Route, Target};

/// The browser resolves only what can bypass the gate: `localhost`, and IP addresses, which these
/// rules also apply to. No top-level domain ends in a digit.
pub const RESOLVER_RULES: &str = "MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE *.localhost, EXCLUDE ::1, \
    EXCLUDE *.*.*.*0, EXCLUDE *.*.*.*1, EXCLUDE *.*.*.*2, EXCLUDE *.*.*.*3, EXCLUDE *.*.*.*4, \
    EXCLUDE *.*.*.*5, EXCLUDE *.*.*.*6, EXCLUDE *.*.*.*7, EXCLUDE *.*.*.*8, EXCLUDE *.*.*.*9";
const LOOPBACK: [&str; 2] = ["127.0.0.0/8", "::1/128"];
const PRIVATE: [&str; 3] = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"];
/// How long a connection waits for the event that reports its request, which may come later.
const EVENT_TIMEOUT: Duration = Duration::from_secs(2);

impl Route {
    /// The hosts that the browser reaches without the gate, in the syntax of `--proxy-bypass-list`.
    pub fn bypass_list(&self) -> String {
        let admitted = |range: &&str| self.policy.admits_local_range(range);
        let mut rules = vec!["<-loopback>"];
        if self.proxies.iter().all(|proxy| proxy.is_from_environment) {
            rules.extend(LOOPBACK.into_iter().filter(admitted));
            let mut blocked = self.policy.blocked().into_iter().flat_map(DomainList::names);
            if LOOPBACK.iter().all(admitted)
                && !blocked.any(|name| is_within(name, "localhost"))
                && !self.resolver.has_rule_for_localhost()
            {
                rules.extend(["localhost", "*.localhost"]);
            }
        }
        if self.proxies.is_empty() {
            rules.extend(PRIVATE.into_iter().filter(admitted));
        }
        rules.join(";")
    }
}

/// Which local hosts the gate may connect to.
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
    granted: HashSet<Target>,
}

/// The fields that are read of those events.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Traffic {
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
    /// Follows the requests of a session whose topmost frame is `frame_id`.
    pub fn observe(&self, event: &Event, frame_id: &str, is_tab: bool) {
        if !matches!(
            event.method,
            "Network.requestWillBeSent" | "Network.webSocketCreated" | "Network.responseReceived"
        ) {
            return;
        }
        let Some(traffic) = event.parse::<Traffic>() else { return };
        let is_own_document = traffic.r#type == "Document" && traffic.frame_id == frame_id;
        match event.method {
            "Network.requestWillBeSent" => {
                self.requested(event.session, &traffic.request.url, is_tab && is_own_document);
            }
            "Network.webSocketCreated" => self.requested(event.session, &traffic.url, false),
            _ if is_own_document => {
                let declared = traffic.response.headers.iter().any(|(name, value)| {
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
            page.granted.extend(target_of(url));
            self.granted.notify_waiters();
        }
    }

    /// A session's topmost frame has a new document, which keeps no grant but that for its own host.
    pub fn navigated(&self, session: &str, url: &str) {
        let State { is_local, pages } = &mut *self.state.lock();
        let (page, own) = (pages.entry(session.into()).or_default(), target_of(url));
        page.is_local = !page.declared_public
            && own.as_ref().is_some_and(|Target { host, .. }| match host {
                Host::Domain(_) => is_loopback(host) || is_local.get(host) == Some(&true),
                Host::Ipv4(address) => Scope::of((*address).into()) != Scope::Public,
                Host::Ipv6(address) => Scope::of((*address).into()) != Scope::Public,
            });
        page.granted.retain(|target| Some(target) == own.as_ref());
    }

    pub fn detached(&self, session: &str) {
        self.state.lock().pages.remove(session);
    }

    /// Those of a target's addresses that may be connected to.
    pub(super) async fn admit(
        &self,
        target: &Target,
        mut addresses: Vec<SocketAddr>,
    ) -> Result<Vec<SocketAddr>, Refusal> {
        let is_public = |address: &SocketAddr| Scope::of(address.ip()) == Scope::Public;
        let Some(first) = addresses.first() else { return Ok(addresses) };
        let refusal = Refusal::Local(Scope::of(first.ip()));
        if addresses.iter().any(is_public) {
            self.state.lock().is_local.insert(target.host.clone(), false);
            addresses.retain(is_public);
            return Ok(addresses);
        }
        if !*self.state.lock().is_local.entry(target.host.clone()).or_insert(true) {
            return Err(refusal);
        }
        let granted = async {
            loop {
                let changed = self.granted.notified();
                if self.state.lock().pages.values().any(|page| page.granted.contains(target)) {
                    return addresses;
                }
                changed.await;
            }
        };
        timeout(EVENT_TIMEOUT, granted).await.map_err(|_| refusal)
    }
}

fn target_of(url: &str) -> Option<Target> {
    Target::of(&Url::parse(url).ok()?)
}
