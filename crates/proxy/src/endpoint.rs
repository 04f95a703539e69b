//! A host and port, and the outcome of connecting to one.

use std::{fmt, io};

use followspot_cdp::dial::Stream;
use followspot_policy::Refusal;
use url::{Host, Url};

/// The cause of a failed connection, which the browser reports only as a proxy error.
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
    /// Any other failure. The message contains no credentials and no page content.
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
pub(super) struct Endpoint {
    pub host: Host,
    pub port: u16,
}

impl Endpoint {
    pub fn of(url: &Url) -> Option<Self> {
        Some(Self { host: url.host()?.to_owned(), port: url.port_or_known_default()? })
    }

    pub fn parse(url: &str) -> Option<Self> {
        Self::of(&Url::parse(url).ok()?)
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.host, self.port)
    }
}

/// An open connection to a server, or to an upstream proxy.
pub(super) struct Outbound {
    pub stream: Stream,
    /// Set if the other end is an HTTP proxy that expects a request: the header lines to add to it.
    pub proxy_headers: Option<String>,
}
