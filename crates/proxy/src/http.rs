//! HTTP proxying: the server side for the browser, and the client side for the user's proxy.

use std::io;

use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use url::Url;

use super::route::{ConnectionError, Link, Route, Target};
use super::{invalid, relay, while_wanted};

/// Room for Chromium's longest URL, twice: it may be the referrer as well.
const MAX_HEAD_BYTES: u64 = 5 << 20;
const MAX_HEADERS: usize = 256;
const LOGIN_REQUIRED: u16 = 407;

const CHALLENGE: &[u8] = b"HTTP/1.1 407 Proxy Authentication Required\r\n\
    Proxy-Authenticate: Basic realm=\"followspot\"\r\nConnection: close\r\nContent-Length: 0\r\n\r\n";

pub(super) struct Request {
    pub target: Target,
    /// The client's `Proxy-Authorization`.
    authorization: Vec<u8>,
    /// `None` for `CONNECT`.
    plain: Option<Plain>,
}

/// A request for an `http:` URL, which a browser hands to its proxy whole.
struct Plain {
    method: String,
    /// Everything after the authority, exactly as the browser wrote it.
    path: String,
    /// The end-to-end header lines.
    headers: Vec<u8>,
    body_bytes: u64,
}

pub(super) async fn read_request(client: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Request> {
    let head = read_head(client).await?;
    let mut fields = [httparse::EMPTY_HEADER; MAX_HEADERS];
    let mut parsed = httparse::Request::new(&mut fields);
    if !parsed.parse(&head).is_ok_and(|status| status.is_complete()) {
        return Err(invalid());
    }
    let (method, address) = parsed.method.zip(parsed.path).ok_or_else(invalid)?;
    let (mut authorization, mut headers, mut body_bytes) = (Vec::new(), Vec::new(), 0);
    for field in &*parsed.headers {
        match field.name.to_ascii_lowercase().as_str() {
            "proxy-authorization" => authorization = field.value.into(),
            "proxy-connection" | "connection" | "keep-alive" => {}
            // Chromium streams a request body only over HTTP/2, which is always tunnelled.
            "transfer-encoding" => return Err(invalid()),
            name => {
                if name == "content-length" {
                    body_bytes = String::from_utf8_lossy(field.value).parse().map_err(|_| invalid())?;
                }
                headers.extend([field.name.as_bytes(), b": ", field.value, b"\r\n"].concat());
            }
        }
    }
    let (authority, plain) = if method == "CONNECT" {
        (address, None)
    } else {
        let rest = address.strip_prefix("http://").ok_or_else(invalid)?;
        let (authority, path) = rest.split_at(rest.find('/').ok_or_else(invalid)?);
        (authority, Some(Plain { method: method.into(), path: path.into(), headers, body_bytes }))
    };
    let target =
        Url::parse(&format!("http://{authority}")).ok().as_ref().and_then(Target::of).ok_or_else(invalid)?;
    Ok(Request { target, authorization, plain })
}

/// Serves one request. A connection is never used twice, since the next request could name another
/// host. `pass` is the encoded login that the client has to show.
pub(super) async fn serve(
    mut client: BufReader<TcpStream>,
    request: Request,
    route: &Route,
    pass: Option<&str>,
) -> io::Result<()> {
    if pass.is_some_and(|pass| !is_same(&request.authorization, format!("Basic {pass}").as_bytes())) {
        client.write_all(CHALLENGE).await?;
        // Closing on an unread body would reset the connection before the challenge is read.
        let unread = request.plain.map_or(0, |plain| plain.body_bytes);
        return tokio::io::copy_buf(&mut client.take(unread), &mut tokio::io::sink()).await.map(drop);
    }
    let link = while_wanted(&mut client, route.open(&request.target, request.plain.is_some())).await?;
    match (link, request.plain) {
        (Some(link), Some(plain)) => forward(client, link, &plain, &request.target, route).await,
        (Some(link), None) => {
            client.write_all(b"HTTP/1.1 200 Connection Established\r\n\r\n").await?;
            relay(client, link.stream).await
        }
        (None, None) => client.write_all(b"HTTP/1.1 502 Bad Gateway\r\n\r\n").await,
        // Any answer here would be shown as the site's own page.
        (None, Some(_)) => Ok(()),
    }
}

async fn forward(
    client: BufReader<TcpStream>,
    link: Link,
    plain: &Plain,
    target: &Target,
    route: &Route,
) -> io::Result<()> {
    let (origin, login) = match &link.proxy_headers {
        Some(login) if target.port == 80 => (format!("http://{}", target.host), login.as_str()),
        Some(login) => (format!("http://{target}"), login.as_str()),
        None => (String::new(), ""),
    };
    let start = format!("{} {origin}{} HTTP/1.1\r\n", plain.method, plain.path);
    let head = [start.as_bytes(), &plain.headers, login.as_bytes(), b"Connection: close\r\n\r\n"].concat();
    let (mut from_client, mut to_client) = tokio::io::split(client);
    let (from_server, mut to_server) = tokio::io::split(link.stream);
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
            route.remember(target, Some(ConnectionError::proxy_login()));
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
    target: &Target,
) -> Result<(), ConnectionError> {
    proxy.write_all(format!("CONNECT {target} HTTP/1.1\r\nHost: {target}\r\n{login}\r\n").as_bytes()).await?;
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

/// Compares in a time that does not depend on where the two differ.
fn is_same(one: &[u8], other: &[u8]) -> bool {
    one.len() == other.len() && one.iter().zip(other).fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
}
