//! Whether a host may be reached, the way there, and why the last attempt failed.

use std::collections::VecDeque;
use std::net::{IpAddr, SocketAddr};
use std::time::Duration;
use std::{fmt, io};

use followspot_cdp::dial::Stream;
use followspot_policy::{Policy, Refusal};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use parking_lot::Mutex;
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use url::{Host, Url};

use super::local::LocalAccess;
use super::{Proxies, Resolver};

/// Just under the 30 s after which Chromium gives up on a proxy, and the cause would be lost.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(28);
/// How long one address has before the next is tried beside it (RFC 8305).
const HEAD_START: Duration = Duration::from_millis(250);
const REMEMBERED_FAILURES: usize = 256;
/// A request for this host only shows that the browser uses the gate. It is never passed on.
pub const PROBE_HOST: &str = "followspot-probe.invalid";

/// The true cause of a failed connection, which the browser reports only as a proxy error.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ConnectionError {
    /// The policy does not allow the host.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The name has no address.
    #[error("the name could not be resolved")]
    Dns,
    /// The name has no address here, so it was not handed to the proxy, which might know one.
    #[error(
        "the name could not be resolved, and the proxy is only asked to try with its resolvesNames option"
    )]
    DnsBeforeProxy,
    /// Nothing listens on that port.
    #[error("the connection was refused")]
    ConnectionRefused,
    /// The host did not answer.
    #[error("the connection timed out")]
    TimedOut,
    /// Anything else, in words that hold no credential and nothing from a page.
    #[error("{0}")]
    Other(String),
}

impl ConnectionError {
    pub(super) fn proxy_login() -> Self {
        Self::Other("the proxy wants a valid user name and password".into())
    }
}

impl From<io::Error> for ConnectionError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::ConnectionRefused => Self::ConnectionRefused,
            io::ErrorKind::TimedOut => Self::TimedOut,
            kind => Self::Other(kind.to_string()),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct Target {
    pub host: Host,
    pub port: u16,
}

impl Target {
    pub fn of(url: &Url) -> Option<Self> {
        Some(Self { host: url.host()?.to_owned(), port: url.port_or_known_default()? })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.host, self.port)
    }
}

pub(super) struct Link {
    pub stream: Stream,
    /// Set if the other end is an HTTP proxy that awaits a request: the header lines to add to it.
    pub proxy_headers: Option<String>,
}

/// One seat's way to the network.
pub struct Route {
    pub policy: Policy,
    pub resolver: Resolver,
    pub proxies: Proxies,
    pub local: LocalAccess,
    /// Fires when a request for [`PROBE_HOST`] arrives.
    pub probed: CancellationToken,
    failures: Mutex<VecDeque<(Target, ConnectionError)>>,
}

impl Route {
    pub fn new(policy: Policy, resolver: Resolver, proxies: Proxies) -> Self {
        let (local, probed, failures) = Default::default();
        Self { policy, resolver, proxies, local, probed, failures }
    }

    pub(super) fn take_probe(&self, target: &Target) -> bool {
        let is_probe = matches!(&target.host, Host::Domain(name) if name == PROBE_HOST);
        if is_probe {
            self.probed.cancel();
        }
        is_probe
    }

    /// Why the latest connection to the URL's host and port failed, if it did.
    pub fn failure(&self, url: &Url) -> Option<ConnectionError> {
        let target = Target::of(url)?;
        self.failures.lock().iter().find(|(known, _)| *known == target).map(|(_, failure)| failure.clone())
    }

    /// Judges a request that the browser has paused, before it opens any connection. The name is
    /// resolved where the user's own ranges could refuse it, or with `always_resolve`.
    pub async fn refusal(&self, url: &Url, always_resolve: bool) -> Option<Refusal> {
        let target = Target::of(url)?;
        let verdict = if always_resolve || self.policy.has_address_rules() {
            self.addresses(&target).await.map(drop)
        } else {
            self.policy.check_host(&target.host).map_err(ConnectionError::from)
        };
        let Err(ConnectionError::Refused(refusal)) = verdict else { return None };
        self.remember(&target, Some(refusal.into()));
        Some(refusal)
    }

    /// Connects, or remembers why not. `plain` says that a plain HTTP request will follow.
    pub(super) async fn open(&self, target: &Target, plain: bool) -> Option<Link> {
        let outcome = timeout(CONNECT_TIMEOUT, self.connect(target, plain))
            .await
            .unwrap_or(Err(ConnectionError::TimedOut));
        self.remember(target, outcome.as_ref().err().cloned());
        outcome.ok()
    }

    pub(super) fn remember(&self, target: &Target, failure: Option<ConnectionError>) {
        let mut failures = self.failures.lock();
        failures.retain(|(known, _)| known != target);
        if let Some(failure) = failure {
            failures.push_front((target.clone(), failure));
            failures.truncate(REMEMBERED_FAILURES);
        }
    }

    async fn connect(&self, target: &Target, plain: bool) -> Result<Link, ConnectionError> {
        // A tunnel does not tell its scheme. One to port 80 is for a `ws:` URL.
        let Some(proxy) = self.proxies.serving(&target.host, !plain && target.port != 80) else {
            let stream = connect_to_any(&self.reachable_addresses(target).await?).await?;
            return Ok(Link { stream: Box::new(stream), proxy_headers: None });
        };
        if proxy.resolves_names {
            self.policy.check_host(&target.host)?;
            return proxy.open(target, plain).await;
        }
        let addresses = match self.reachable_addresses(target).await {
            // As with curl, the environment's proxy may know names that this machine does not.
            Err(ConnectionError::Dns) if proxy.is_from_environment && !self.policy.has_address_rules() => {
                return proxy.open(target, plain).await;
            }
            Err(ConnectionError::Dns) => return Err(ConnectionError::DnsBeforeProxy),
            addresses => addresses?,
        };
        let checked = addresses.iter().min_by_key(|address| address.is_ipv6()).ok_or(ConnectionError::Dns)?;
        if !(self.policy.has_address_rules() && matches!(target.host, Host::Domain(_))) {
            return proxy.open(target, plain).await;
        }
        // Asked for the name, the proxy might be given another address than the one just checked.
        let host = match checked.ip() {
            IpAddr::V4(address) => Host::Ipv4(address),
            IpAddr::V6(address) => Host::Ipv6(address),
        };
        proxy.open(&Target { host, port: checked.port() }, false).await
    }

    /// The target's allowed addresses, less the local ones if only a public page wants them.
    async fn reachable_addresses(&self, target: &Target) -> Result<Vec<SocketAddr>, ConnectionError> {
        let addresses = self.addresses(target).await?;
        if self.policy.names(&target.host) {
            Ok(addresses)
        } else {
            Ok(self.local.admit(target, addresses).await?)
        }
    }

    /// The target's addresses, if its name and every one of them is allowed.
    async fn addresses(&self, target: &Target) -> Result<Vec<SocketAddr>, ConnectionError> {
        self.policy.check_host(&target.host)?;
        let addresses = self.resolver.resolve(target).await?;
        addresses.iter().try_for_each(|address| self.policy.check_resolved(&target.host, address.ip()))?;
        Ok(addresses)
    }
}

/// Tries the addresses in turn without waiting out one that is silent, and the other address family
/// second, since one of the two is often broken.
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
            () = sleep(HEAD_START), if waiting.len() > 0 => {}
        }
    }
}
