//! The loopback proxy server that a launched browser connects through.
//!
//! A [`ProxyServer`] listens for one browser context and asks its [`Connector`] for each connection.
//! The connector checks the host against the policy, resolves it with a [`Resolver`], checks the
//! addresses, and connects directly or through the user's [`UpstreamProxy`]. It records each
//! [`ConnectionError`], which the browser would report only as a generic proxy error.
//!
//! Request interception alone was turned down: it misses websockets, speculative loads and TURN,
//! and never sees an IP address.

mod connector;
mod endpoint;
mod http;
mod local;
mod resolver;
mod server;
mod socks;
#[cfg(test)]
mod tests;
mod upstream;

pub use connector::{Connector, PROBE_HOST};
pub use endpoint::ConnectionError;
pub use local::RESOLVER_RULES;
pub use resolver::Resolver;
pub use server::{ProxyServer, random_token, read_handshakes};
pub use upstream::{UpstreamProxies, UpstreamProxy};
