//! HTTP proxying: the server side for the browser, and the client side for the user's proxy.

use std::io::{self, ErrorKind::InvalidData};

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::endpoint::{ConnectionError, Endpoint, Outbound};

/// Room for Chromium's longest URL, twice: it may be the referrer as well.
const MAX_HEAD_BYTES: u64 = 5 << 20;
const MAX_HEADERS: usize = 256;
const LOGIN_REQUIRED: u16 = 407;

const CHALLENGE: &[u8] = b"HTTP/1.1 407 UpstreamProxy Authentication Required\r\n\
    Proxy-Authenticate: Basic realm=\"followspot\"\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";

pub(super) struct ProxyRequest {
    pub endpoint: Endpoint,
    /// The client's `Proxy-Authorization`.
    pub authorization: Vec<u8>,
    /// `None` for `CONNECT`.
    pub plain: Option<PlainRequest>,
}

/// A request for an `http:` URL, which a browser sends to its proxy instead of tunnelling.
pub(super) struct PlainRequest {
    method: String,
    /// Everything after the authority, exactly as the browser wrote it.
    path: String,
    /// The end-to-end header lines.
    headers: Vec<u8>,
    body_bytes: u64,
}

pub(super) async fn read_request(client: &mut (impl AsyncBufRead + Unpin)) -> io::Result<ProxyRequest> {
    let head = read_head(client).await?;
    let mut fields = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut parsed = httparse::Request::new(&mut fields);
    if !parsed.parse(&head).is_ok_and(|status| status.is_complete()) {
        return Err(InvalidData.into());
    }
    let (method, uri) = parsed.method.zip(parsed.path).ok_or(InvalidData)?;
    let (mut authorization, mut headers, mut body_bytes) = (Vec::new(), Vec::new(), 0);
    for field in &*parsed.headers {
        match field.name.to_ascii_lowercase().as_str() {
            "proxy-authorization" => authorization = field.value.into(),
            "proxy-connection" | "connection" | "keep-alive" => {}
            // Chromium streams a request body only over HTTP/2, which is always tunnelled.
            "transfer-encoding" => return Err(InvalidData.into()),
            name => {
                if name == "content-length" {
                    body_bytes = String::from_utf8_lossy(field.value).parse().map_err(|_| InvalidData)?;
                }
                headers.extend([field.name.as_bytes(), b": ", field.value, b"\r\n"].concat());
            }
        }
    }
    let (authority, plain) = if method == "CONNECT" {
        (uri, None)
    } else {
        let rest = uri.strip_prefix("http://").ok_or(InvalidData)?;
        let (authority, path) = rest.split_at(rest.find('/').ok_or(InvalidData)?);
        (authority, Some(PlainRequest { method: method.into(), path: path.into(), headers, body_bytes }))
    };
    let endpoint = Endpoint::parse(&format!("http://{authority}")).ok_or(InvalidData)?;
    Ok(ProxyRequest { endpoint, authorization, plain })
}

/// Responds with 407, which asks the client for credentials.
pub(super) async fn challenge(mut client: BufReader<TcpStream>, request: &ProxyRequest) -> io::Result<()> {
    client.write_all(CHALLENGE).await?;
    // Closing with an unread body would reset the connection before the challenge is read.
    let unread = request.plain.as_ref().map_or(0, |plain| plain.body_bytes);
    tokio::io::copy_buf(&mut client.take(unread), &mut tokio::io::sink()).await.map(drop)
}

/// Forwards one request and its response. A connection is never reused, since the next request
/// could name another host. `on_login_required` runs if the upstream proxy answers with 407.
pub(super) async fn forward(
    client: BufReader<TcpStream>,
    outbound: Outbound,
    plain: &PlainRequest,
    endpoint: &Endpoint,
    on_login_required: impl FnOnce(),
) -> io::Result<()> {
    let (origin, login) = match &outbound.proxy_headers {
        Some(login) if endpoint.port == 80 => (format!("http://{}", endpoint.host), login.as_str()),
        Some(login) => (format!("http://{endpoint}"), login.as_str()),
        None => (String::new(), ""),
    };
    let start = format!("{} {origin}{} HTTP/1.1\r\n", plain.method, plain.path);
    let head = [start.as_bytes(), &plain.headers, login.as_bytes(), b"Connection: close\r\n\r\n"].concat();
    let (mut from_client, mut to_client) = tokio::io::split(client);
    let (from_server, mut to_server) = tokio::io::split(outbound.stream);
    let send = async {
        to_server.write_all(&head).await?;
        tokio::io::copy(&mut (&mut from_client).take(plain.body_bytes), &mut to_server).await?;
        // Whatever comes next, a hang-up or another request, ends this connection.
        let _ = from_client.read_u8().await;
        io::Result::Ok(())
    };
    let receive = async {
        let mut from_server = BufReader::new(from_server);
        let head = read_head(&mut from_server).await?;
        if status(&head) == Some(LOGIN_REQUIRED) {
            on_login_required();
            return Ok(());
        }
        to_client.write_all(&head).await?;
        tokio::io::copy_buf(&mut from_server, &mut to_client).await.map(drop)
    };
    tokio::select! {
        outcome = receive => outcome,
        Ok(()) = send => Ok(()),
    }
}

/// Asks an HTTP proxy for a tunnel. `login` is a whole header line, or empty.
pub(super) async fn tunnel(
    proxy: &mut (impl AsyncBufRead + AsyncWrite + Unpin),
    login: &str,
    endpoint: &Endpoint,
) -> Result<(), ConnectionError> {
    proxy
        .write_all(format!("CONNECT {endpoint} HTTP/1.1\r\nHost: {endpoint}\r\n{login}\r\n").as_bytes())
        .await?;
    match status(&read_head(proxy).await?) {
        Some(200..=299) => Ok(()),
        Some(LOGIN_REQUIRED) => Err(ConnectionError::proxy_login()),
        Some(status) => Err(ConnectionError::Other(format!("the proxy answered with HTTP status {status}"))),
        None => Err(ConnectionError::Other("the proxy does not speak HTTP".into())),
    }
}

/// Reads up to and including the blank line that ends a message's head.
async fn read_head(peer: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Vec<u8>> {
    let (mut peer, mut head) = (peer.take(MAX_HEAD_BYTES), Vec::new());
    while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
        if peer.read_until(b'\n', &mut head).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(head)
}

fn status(head: &[u8]) -> Option<u16> {
    let mut response = httparse::Response::new(&mut []);
    // The status is known by the time that the parser runs out of room for headers.
    let _ = response.parse(head);
    response.code
}
