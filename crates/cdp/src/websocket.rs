//! Reaching a running browser over a websocket.

use std::sync::Arc;

use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::mpsc;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Error as SocketError, Message};
use url::{Position, Url};

use crate::ConnectError;
use crate::dial::{Stream, basic_auth, credentials};
use crate::router::Router;

type Socket = WebSocketStream<Stream>;

/// A frame cannot be skipped, so one past this size ends the connection. Chromium's own send buffer
/// is no larger; anything between our message limit and this fails only its own call.
const MAX_FRAME_BYTES: usize = 256 << 20;

const MAX_VERSION_BYTES: u64 = 64 << 10;

pub(crate) async fn open<F>(url: &Url, dial: impl Fn() -> F) -> Result<Socket, ConnectError>
where
    F: Future<Output = std::io::Result<Stream>>,
{
    let url = match url.scheme() {
        "ws" | "wss" => url.clone(),
        "http" | "https" => discover(url, dial().await?).await?,
        _ => return Err(ConnectError::Address),
    };
    let mut request = url.as_str().into_client_request().map_err(|_| ConnectError::Address)?;
    if let Some(value) = credentials(&url).and_then(|login| basic_auth(&login).parse().ok()) {
        request.headers_mut().insert("authorization", value);
    }
    let config = WebSocketConfig::default()
        .max_message_size(Some(MAX_FRAME_BYTES))
        .max_frame_size(Some(MAX_FRAME_BYTES));
    match tokio_tungstenite::client_async_with_config(request, dial().await?, Some(config)).await {
        Ok((socket, _)) => Ok(socket),
        Err(SocketError::Io(error)) => Err(error.into()),
        Err(SocketError::Http(response)) => Err(ConnectError::Status(response.status().as_u16())),
        Err(_) => Err(ConnectError::NotABrowser),
    }
}

/// Asks a debugging port for the path of its websocket. The host that it reports is ignored: behind
/// a tunnel or in a container, that is a host which only the browser can reach.
async fn discover(url: &Url, mut stream: Stream) -> Result<Url, ConnectError> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Version {
        web_socket_debugger_url: String,
    }

    let path = url.path().trim_end_matches('/').trim_end_matches("/json/version");
    let query = &url[Position::AfterPath..Position::AfterQuery];
    let host = &url[Position::BeforeHost..Position::AfterPort];
    let login = credentials(url).map(|login| format!("Authorization: {}\r\n", basic_auth(&login)));
    let login = login.unwrap_or_default();
    let request = format!(
        "GET {path}/json/version{query} HTTP/1.1\r\nHost: {host}\r\n{login}Connection: close\r\n\r\n"
    );
    stream.write_all(request.as_bytes()).await?;

    // Chromium keeps the connection open despite `Connection: close`, so the response ends where its JSON does.
    let mut stream = stream.take(MAX_VERSION_BYTES);
    let mut received = Vec::new();
    let version: Version = loop {
        if stream.read_buf(&mut received).await? == 0 {
            return Err(ConnectError::NotABrowser);
        }
        let mut headers = [httparse::EMPTY_HEADER; 64];
        let mut response = httparse::Response::new(&mut headers);
        let httparse::Status::Complete(head) =
            response.parse(&received).map_err(|_| ConnectError::NotABrowser)?
        else {
            continue;
        };
        if let Some(status) = response.code.filter(|status| *status != 200) {
            return Err(ConnectError::Status(status));
        }
        let Some(start) = memchr::memchr(b'{', &received[head..]) else { continue };
        match Version::deserialize(&mut serde_json::Deserializer::from_slice(&received[head + start..])) {
            Ok(version) => break version,
            Err(error) if error.is_eof() => {}
            Err(_) => return Err(ConnectError::NotABrowser),
        }
    };

    let reported = Url::parse(&version.web_socket_debugger_url).map_err(|_| ConnectError::NotABrowser)?;
    let mut socket = url.clone();
    socket
        .set_scheme(if url.scheme() == "https" { "wss" } else { "ws" })
        .map_err(|()| ConnectError::Address)?;
    socket.set_path(reported.path());
    socket.set_query(reported.query().or(url.query()));
    Ok(socket)
}

pub(crate) async fn read(mut socket: SplitStream<Socket>, router: Arc<Router>) {
    while let Some(Ok(message)) = socket.next().await {
        match message {
            Message::Text(_) | Message::Binary(_) => router.receive(&mut Vec::from(message.into_data())),
            Message::Close(_) => return,
            _ => {}
        }
    }
}

pub(crate) async fn write(
    mut socket: SplitSink<Socket, Message>,
    mut outbox: mpsc::UnboundedReceiver<String>,
) {
    while let Some(text) = outbox.recv().await {
        if socket.feed(Message::text(text)).await.is_err()
            || (outbox.is_empty() && socket.flush().await.is_err())
        {
            return;
        }
    }
}
