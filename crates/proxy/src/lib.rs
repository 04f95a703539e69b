//! The proxy that a launched browser connects through, to all but the local hosts that `local` exempts.
//!
//! Interception over the debugging protocol misses websockets, speculative loads and TURN, and
//! never sees an address. A proxy sees every connection, for next to no cost. [`Route`] holds the
//! decision (may this host be reached, and how) and [`Gate`] the loopback port that asks for it.
//!
//! The gate speaks SOCKS5, which needs no parsing after the handshake. In front of the user's own
//! proxy it speaks HTTP instead, for two reasons: that proxy expects plain requests in full, and
//! Chromium can log in only to an HTTP proxy, while a port that adds the user's credentials must
//! not be open to every local process.

mod http;
mod local;
mod proxy;
mod resolver;
mod route;
mod socks;
#[cfg(test)]
mod tests;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use followspot_cdp::dial::Stream;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncWrite, BufReader};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{sleep, timeout};

pub use local::RESOLVER_RULES;
pub use proxy::{Proxies, Proxy};
pub use resolver::Resolver;
pub use route::ConnectionError;
pub use route::{PROBE_HOST, Route};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const RELAY_BYTES: usize = 32 << 10;

/// A listening gate. Dropping it cuts every connection through it.
pub struct Gate {
    /// The gate's address, as the browser's proxy setting.
    pub server: String,
    /// The user name and password that the gate asks for, if the proxy behind it has any.
    pub login: Option<(String, String)>,
    task: AbortHandle,
}

impl Gate {
    pub async fn open(route: Arc<Route>) -> io::Result<Self> {
        let listener = TcpListener::bind(SocketAddr::from((Ipv4Addr::LOCALHOST, 0))).await?;
        let scheme = if route.proxies.is_empty() { "socks5" } else { "http" };
        let server = format!("{scheme}://{}", listener.local_addr()?);
        let login = match route.proxies.iter().find_map(Proxy::login) {
            Some(_) => Some(("followspot".to_owned(), random_token()?)),
            None => None,
        };
        let pass =
            login.as_ref().map(|(name, token)| BASE64_STANDARD.encode(format!("{name}:{token}")).into());
        Ok(Self { server, login, task: tokio::spawn(accept(listener, route, pass)).abort_handle() })
    }
}

impl Drop for Gate {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// 128 random bits, as text that is safe in a header or a path.
pub fn random_token() -> io::Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| io::Error::other(error.to_string()))?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}

async fn accept(listener: TcpListener, route: Arc<Route>, pass: Option<Arc<str>>) {
    let mut clients = JoinSet::new();
    loop {
        match listener.accept().await {
            Ok((client, _)) => drop(clients.spawn(serve(client, route.clone(), pass.clone()))),
            // Out of descriptors, most likely; some will come free.
            Err(_) => sleep(Duration::from_millis(50)).await,
        }
        while clients.try_join_next().is_some() {}
    }
}

async fn serve(client: TcpStream, route: Arc<Route>, pass: Option<Arc<str>>) -> io::Result<()> {
    client.set_nodelay(true)?;
    let mut client = BufReader::new(client);
    if route.proxies.is_empty() {
        let target = timeout(HANDSHAKE_TIMEOUT, socks::read_request(&mut client)).await??;
        if route.take_probe(&target) { Ok(()) } else { socks::serve(client, &target, &route).await }
    } else {
        let request = timeout(HANDSHAKE_TIMEOUT, http::read_request(&mut client)).await??;
        if route.take_probe(&request.target) {
            Ok(())
        } else {
            http::serve(client, request, &route, pass.as_deref()).await
        }
    }
}

/// Copies both ways until either side closes. Browsers never half-close, and waiting for the other
/// side would let a silent server hold the connection for good.
async fn relay(client: BufReader<TcpStream>, server: Stream) -> io::Result<()> {
    async fn pour(
        from: impl tokio::io::AsyncRead + Unpin,
        mut to: impl AsyncWrite + Unpin,
    ) -> io::Result<()> {
        tokio::io::copy_buf(&mut BufReader::with_capacity(RELAY_BYTES, from), &mut to).await.map(drop)
    }
    let ((from_client, to_client), (from_server, to_server)) =
        (tokio::io::split(client), tokio::io::split(server));
    tokio::select! {
        outcome = pour(from_server, to_client) => outcome,
        // A server that stops reading may still be sending its answer.
        Ok(()) = pour(from_client, to_server) => Ok(()),
    }
}

/// Runs `work` unless the client hangs up first, as it does when a load is stopped.
async fn while_wanted<T>(
    client: &mut (impl AsyncBufRead + Unpin),
    work: impl Future<Output = T>,
) -> io::Result<T> {
    let hung_up = async { !client.fill_buf().await.is_ok_and(|waiting| !waiting.is_empty()) };
    tokio::select! {
        outcome = work => Ok(outcome),
        true = hung_up => Err(io::ErrorKind::ConnectionAborted.into()),
    }
}

fn invalid() -> io::Error {
    io::ErrorKind::InvalidData.into()
}

/// Reads `bytes` as the start of a client's connection, in each protocol that the gate speaks, and
/// gives the hosts and ports that they ask for. It opens no connection; it is there to be fuzzed.
#[doc(hidden)]
pub fn read_handshakes(bytes: &[u8]) -> Vec<(url::Host, u16)> {
    use futures_util::FutureExt;
    let socks = socks::read_request(&mut tokio::io::join(bytes, tokio::io::sink())).now_or_never();
    let http = http::read_request(&mut &*bytes).now_or_never();
    let http = http.and_then(Result::ok).map(|request| request.target);
    socks.and_then(Result::ok).into_iter().chain(http).map(|target| (target.host, target.port)).collect()
}
