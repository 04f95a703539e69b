//! The listener, and the handling of each client connection.
//!
//! The server speaks SOCKS5, which needs no parsing after the handshake. With an upstream proxy it
//! speaks HTTP instead, for two reasons: that proxy expects plain requests in full, and Chromium
//! can authenticate only to an HTTP proxy, while a port that adds the user's credentials must not
//! be open to every local process.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use followspot_cdp::dial::{Stream, basic_auth};
use subtle::ConstantTimeEq;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_buf};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use crate::connector::{Connector, PROBE_HOST};
use crate::endpoint::{ConnectionError, Endpoint};
use crate::upstream::UpstreamProxy;
use crate::{http, socks};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const RELAY_BYTES: usize = 32 << 10;

/// A listening proxy server. Dropping it closes every connection through it.
pub struct ProxyServer {
    /// The value for the browser's proxy setting.
    pub url: String,
    /// The user name and password that the server requires, if the upstream proxy has any.
    pub login: Option<(String, String)>,
    _task: AbortOnDropHandle<()>,
}

impl ProxyServer {
    /// Listens on a free loopback port.
    pub async fn start(connector: Arc<Connector>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let scheme = if connector.proxies.is_empty() { "socks5" } else { "http" };
        let url = format!("{scheme}://{}", listener.local_addr()?);
        let login = match connector.proxies.iter().find_map(UpstreamProxy::login) {
            Some(_) => Some(("followspot".to_owned(), random_token()?)),
            None => None,
        };
        let task = tokio::spawn(accept(listener, connector, login.as_ref().map(basic_auth)));
        Ok(Self { url, login, _task: AbortOnDropHandle::new(task) })
    }
}

/// 128 random bits, as text that is safe in a header or a path.
pub fn random_token() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}

/// `authorization` is the `Proxy-Authorization` that clients must send.
async fn accept(listener: TcpListener, connector: Arc<Connector>, authorization: Option<String>) {
    let mut clients = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((client, _)) => drop(clients.spawn(serve(client, connector.clone(), authorization.clone()))),
            // Most likely out of file descriptors, which is temporary.
            Err(_) => sleep(Duration::from_millis(50)).await,
        }
        while clients.try_join_next().is_some() {}
    }
}

async fn serve(
    client: TcpStream,
    connector: Arc<Connector>,
    authorization: Option<String>,
) -> io::Result<()> {
    client.set_nodelay(true)?;
    let mut client = BufReader::new(client);
    if connector.proxies.is_empty() {
        let endpoint = timeout(HANDSHAKE_TIMEOUT, socks::read_request(&mut client)).await??;
        if is_probe(&endpoint) {
            // Only a request counts: Chromium preconnects even for a navigation that a policy blocks.
            client.write_all(&socks::reply(true)).await?;
            return client.read_u8().await.map(|_| connector.probed.cancel());
        }
        let outbound = unless_disconnected(&mut client, connector.open(&endpoint, false)).await?;
        client.write_all(&socks::reply(outbound.is_some())).await?;
        return relay(client, outbound.ok_or(io::ErrorKind::NotConnected)?.stream).await;
    }
    let request = timeout(HANDSHAKE_TIMEOUT, http::read_request(&mut client)).await??;
    let (endpoint, plain) = (&request.endpoint, &request.plain);
    if is_probe(endpoint) {
        connector.probed.cancel();
        return Ok(());
    }
    if authorization.is_some_and(|expected| !bool::from(request.authorization.ct_eq(expected.as_bytes()))) {
        return http::challenge(client, &request).await;
    }
    match (unless_disconnected(&mut client, connector.open(endpoint, plain.is_some())).await?, plain) {
        (Some(outbound), Some(plain)) => {
            let record = || connector.record(endpoint, Some(ConnectionError::proxy_login()));
            http::forward(client, outbound, plain, endpoint, record).await
        }
        (Some(outbound), None) => {
            client.write_all(b"HTTP/1.1 200 Connection Established\r\n\r\n").await?;
            relay(client, outbound.stream).await
        }
        (None, None) => client.write_all(b"HTTP/1.1 502 Bad Gateway\r\n\r\n").await,
        // Any response here would be shown as the site's own page.
        (None, Some(_)) => Ok(()),
    }
}

fn is_probe(endpoint: &Endpoint) -> bool {
    matches!(&endpoint.host, url::Host::Domain(name) if name == PROBE_HOST)
}

/// Copies both ways until either side closes. Browsers never half-close, and waiting for the other
/// side would let a silent server hold the connection forever.
async fn relay(client: BufReader<TcpStream>, server: Stream) -> io::Result<()> {
    let (from_client, mut to_client) = tokio::io::split(client);
    let (from_server, mut to_server) = tokio::io::split(server);
    let mut from_client = BufReader::with_capacity(RELAY_BYTES, from_client);
    let mut from_server = BufReader::with_capacity(RELAY_BYTES, from_server);
    tokio::select! {
        outcome = copy_buf(&mut from_server, &mut to_client) => outcome.map(drop),
        // A server that stops reading may still be sending its response.
        Ok(_) = copy_buf(&mut from_client, &mut to_server) => Ok(()),
    }
}

/// Runs `work` unless the client disconnects first, as it does when a load is stopped.
async fn unless_disconnected<T>(
    client: &mut (impl AsyncBufRead + Unpin),
    work: impl Future<Output = T>,
) -> io::Result<T> {
    let disconnected = async { !client.fill_buf().await.is_ok_and(|waiting| !waiting.is_empty()) };
    tokio::select! {
        outcome = work => Ok(outcome),
        true = disconnected => Err(io::ErrorKind::ConnectionAborted.into()),
    }
}

/// For fuzzing: parses `bytes` as a SOCKS5 and as an HTTP handshake, and returns the requested hosts
/// and ports. Opens no connection.
#[doc(hidden)]
pub fn read_handshakes(bytes: &[u8]) -> Vec<(url::Host, u16)> {
    use futures_util::FutureExt;
    let socks = socks::read_request(&mut tokio::io::join(bytes, tokio::io::sink())).now_or_never();
    let http = http::read_request(&mut &*bytes).now_or_never();
    let http = http.and_then(Result::ok).map(|request| request.endpoint);
    socks
        .and_then(Result::ok)
        .into_iter()
        .chain(http)
        .map(|endpoint| (endpoint.host, endpoint.port))
        .collect()
}
