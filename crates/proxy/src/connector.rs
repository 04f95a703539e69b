//! Checks a host against the policy, connects to it, and records why that failed.

use std::collections::VecDeque;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;

use followspot_policy::{DomainList, Policy, Refusal, is_within};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use parking_lot::Mutex;
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use url::{Host, Url};

use crate::endpoint::{ConnectionError, Endpoint, Outbound};
use crate::local::LocalAccess;
use crate::resolver::Resolver;
use crate::upstream::UpstreamProxies;

/// Just under the 30 s after which Chromium gives up on a proxy, and the cause would be lost.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(28);
/// The delay before the next address is tried in parallel (RFC 8305).
const CONNECTION_ATTEMPT_DELAY: Duration = Duration::from_millis(250);
const MAX_FAILURES: usize = 256;
/// A request for this host only proves that the browser uses the proxy server. It is not forwarded.
pub const PROBE_HOST: &str = "followspot-probe.invalid";
const LOOPBACK: [&str; 2] = ["127.0.0.0/8", "::1/128"];
const PRIVATE: [&str; 3] = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"];

/// Opens the outbound connections of one browser context.
#[derive(Default)]
pub struct Connector {
    pub policy: Policy,
    pub resolver: Resolver,
    pub proxies: UpstreamProxies,
    pub local: LocalAccess,
    /// Cancelled when a request for [`PROBE_HOST`] arrives.
    pub probed: CancellationToken,
    failures: Mutex<VecDeque<(Endpoint, ConnectionError)>>,
}

impl Connector {
    pub fn new(policy: Policy, resolver: Resolver, proxies: UpstreamProxies) -> Self {
        Self { policy, resolver, proxies, ..Self::default() }
    }

    /// The hosts that the browser reaches without the proxy server, in the syntax of `--proxy-bypass-list`.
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

    /// Why the latest connection to the URL's host and port failed, if it did.
    pub fn failure(&self, url: &Url) -> Option<ConnectionError> {
        let endpoint = Endpoint::of(url)?;
        self.failures.lock().iter().find(|(known, _)| *known == endpoint).map(|(_, failure)| failure.clone())
    }

    /// Checks a request that the browser has paused, before it opens any connection. The name is
    /// resolved where the user's own ranges could refuse it, or with `always_resolve`.
    pub async fn refusal(&self, url: &Url, always_resolve: bool) -> Option<Refusal> {
        let endpoint = Endpoint::of(url)?;
        let checked = if always_resolve || self.policy.has_address_rules() {
            self.addresses(&endpoint).await.map(drop)
        } else {
            self.policy.check_host(&endpoint.host).map_err(ConnectionError::from)
        };
        let Err(ConnectionError::Refused(refusal)) = checked else { return None };
        self.record(&endpoint, Some(refusal.into()));
        Some(refusal)
    }

    /// Connects, or records the error. `plain` means that a plain HTTP request will follow.
    pub(super) async fn open(&self, endpoint: &Endpoint, plain: bool) -> Option<Outbound> {
        let outcome = timeout(CONNECT_TIMEOUT, self.connect(endpoint, plain))
            .await
            .unwrap_or(Err(ConnectionError::TimedOut));
        self.record(endpoint, outcome.as_ref().err().cloned());
        outcome.ok()
    }

    pub(super) fn record(&self, endpoint: &Endpoint, failure: Option<ConnectionError>) {
        let mut failures = self.failures.lock();
        failures.retain(|(known, _)| known != endpoint);
        if let Some(failure) = failure {
            failures.push_front((endpoint.clone(), failure));
            failures.truncate(MAX_FAILURES);
        }
    }

    async fn connect(&self, endpoint: &Endpoint, plain: bool) -> Result<Outbound, ConnectionError> {
        // A tunnel request has no scheme. Port 80 implies a `ws:` URL.
        let Some(proxy) = self.proxies.for_host(&endpoint.host, !plain && endpoint.port != 80) else {
            let stream = connect_to_any(&self.reachable_addresses(endpoint).await?).await?;
            return Ok(Outbound { stream: Box::new(stream), proxy_headers: None });
        };
        if proxy.resolves_names {
            self.policy.check_host(&endpoint.host)?;
            return proxy.open(endpoint, plain).await;
        }
        let addresses = match self.reachable_addresses(endpoint).await {
            // As with curl, the environment's proxy may know names that this machine does not.
            Err(ConnectionError::Dns) if proxy.is_from_environment && !self.policy.has_address_rules() => {
                return proxy.open(endpoint, plain).await;
            }
            Err(ConnectionError::Dns) => return Err(ConnectionError::DnsBeforeProxy),
            addresses => addresses?,
        };
        let checked = addresses.iter().min_by_key(|address| address.is_ipv6()).ok_or(ConnectionError::Dns)?;
        if !(self.policy.has_address_rules() && matches!(endpoint.host, Host::Domain(_))) {
            return proxy.open(endpoint, plain).await;
        }
        // Send the checked address: the proxy could resolve the name to a different one.
        let host = match checked.ip() {
            IpAddr::V4(address) => Host::Ipv4(address),
            IpAddr::V6(address) => Host::Ipv6(address),
        };
        proxy.open(&Endpoint { host, port: checked.port() }, false).await
    }

    /// The endpoint's allowed addresses, without the local ones if only public pages requested them.
    async fn reachable_addresses(&self, endpoint: &Endpoint) -> Result<Vec<SocketAddr>, ConnectionError> {
        let addresses = self.addresses(endpoint).await?;
        if self.policy.names(&endpoint.host) {
            Ok(addresses)
        } else {
            Ok(self.local.admit(endpoint, addresses).await?)
        }
    }

    /// The endpoint's addresses, if its name and every one of them is allowed.
    async fn addresses(&self, endpoint: &Endpoint) -> Result<Vec<SocketAddr>, ConnectionError> {
        self.policy.check_host(&endpoint.host)?;
        let addresses = self.resolver.resolve(endpoint).await?;
        addresses.iter().try_for_each(|address| self.policy.check_resolved(&endpoint.host, address.ip()))?;
        Ok(addresses)
    }
}

/// Happy Eyeballs: staggers the attempts, and tries the other address family second, since one of
/// the two is often broken.
async fn connect_to_any(addresses: &[SocketAddr]) -> Result<TcpStream, ConnectionError> {
    let mut order = addresses.to_vec();
    if let Some(other) = order.iter().position(|address| address.is_ipv4() != order[0].is_ipv4()) {
        order[1..=other].rotate_right(1);
    }
    let (mut waiting, mut attempts, mut failure) = (order.into_iter(), FuturesUnordered::new(), None);
    loop {
        attempts.extend(waiting.next().map(TcpStream::connect));
        tokio::select! {
            attempt = attempts.next() => match attempt {
                Some(Ok(stream)) => {
                    stream.set_nodelay(true)?;
                    return Ok(stream);
                }
                Some(Err(error)) if failure.is_none() || error.kind() == io::ErrorKind::ConnectionRefused => {
                    failure = Some(error.into());
                }
                Some(Err(_)) => {}
                None => return Err(failure.unwrap_or(ConnectionError::Dns)),
            },
            () = sleep(CONNECTION_ATTEMPT_DELAY), if waiting.len() > 0 => {}
        }
    }
}
