//! The router and both transports against a scripted peer.

use std::sync::Arc;

use followspot_cdp::{ConnectError, Connection, Error, Event, Handler, MAX_MESSAGE_BYTES, Pending, Session};
use futures_util::{SinkExt, StreamExt};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};
use tokio::net::TcpListener;
use url::Url;

#[derive(Default)]
struct Log(Mutex<Vec<String>>);

impl Handler for Log {
    fn event(&self, event: &Event) {
        assert_ne!(event.method, "Test.panic");
        self.0.lock().push(format!("{} {} {}", event.session, event.method, event.params));
    }

    fn disconnected(&self) {
        self.0.lock().push("disconnected".into());
    }
}

struct Peer {
    connection: Connection,
    wire: BufReader<DuplexStream>,
    log: Arc<Log>,
}

impl Peer {
    fn new() -> Self {
        let (ours, theirs) = tokio::io::duplex(1 << 20);
        let (read, write) = tokio::io::split(ours);
        let (connection, log) = (Connection::pipe(read, write), Arc::new(Log::default()));
        connection.set_handler(Arc::<Log>::downgrade(&log));
        Self { connection, wire: BufReader::new(theirs), log }
    }

    fn call(&self, session: &str) -> Pending<Value> {
        call(&self.connection.root().with_id(session))
    }

    async fn say(&mut self, message: impl AsRef<[u8]>) {
        self.wire.write_all(message.as_ref()).await.unwrap();
        self.wire.write_all(b"\0").await.unwrap();
    }
}

fn call(session: &Session) -> Pending<Value> {
    session.send_raw("Test.call", json!({}))
}

#[tokio::test]
async fn commands_go_out_in_order_without_being_polled() {
    let mut peer = Peer::new();
    drop((peer.call(""), peer.call("A")));
    let mut sent = Vec::new();
    for _ in 0..2 {
        peer.wire.read_until(0, &mut sent).await.unwrap();
    }
    let expected = [
        r#"{"id":1,"method":"Test.call","params":{}}"#,
        r#"{"id":2,"method":"Test.call","sessionId":"A","params":{}}"#,
        "",
    ];
    assert_eq!(String::from_utf8(sent).unwrap(), expected.join("\0"));
}

#[tokio::test]
async fn unknown_events_rubbish_and_a_panicking_handler_do_not_disturb_a_call() {
    let mut peer = Peer::new();
    let reply = peer.call("");
    for message in ["", "[1", r#"{"id":99,"result":{}}"#, r#"{"method":"Test.panic"}"#, r#"{"method":7}"#] {
        peer.say(message).await;
    }
    peer.say(r#"{"method":"Future.event","params":{"kind":"new"},"sessionId":"A","extra":1}"#).await;
    peer.say(r#"{"id":1,"result":{"a":1}}"#).await;
    assert_eq!(reply.await, Ok(json!({ "a": 1 })));
    assert_eq!(*peer.log.0.lock(), [r#"A Future.event {"kind":"new"}"#]);
}

#[tokio::test]
async fn broken_text_becomes_replacement_characters() {
    let mut peer = Peer::new();
    let replies = (peer.call(""), peer.call(""));
    peer.say(r#"{"id":1,"result":["\ud83d","\ude00a","\ud83d\ud83d\ude00","\\ud83d","\\\uD83D"]}"#).await;
    peer.say(b"{\"id\":2,\"result\":\"a\xed\"}").await;
    assert_eq!(replies.0.await, Ok(json!(["\u{fffd}", "\u{fffd}a", "\u{fffd}😀", "\\ud83d", "\\\u{fffd}"])));
    assert_eq!(replies.1.await, Ok(json!("a\u{fffd}")));
}

#[tokio::test]
async fn a_huge_or_malformed_reply_fails_only_its_own_call() {
    let mut peer = Peer::new();
    let replies = (peer.call(""), peer.call(""), peer.call(""));
    peer.say(format!(r#"{{"id":1,"result":"{}"}}"#, "x".repeat(MAX_MESSAGE_BYTES))).await;
    peer.say(r#"{"id":2,"result":{"#).await;
    peer.say(r#"{"id":3,"result":3}"#).await;
    assert_eq!(replies.0.await, Err(Error::TooLarge));
    assert!(matches!(replies.1.await, Err(Error::Decode(_))));
    assert_eq!(replies.2.await, Ok(json!(3)));
}

#[tokio::test]
async fn the_browsers_errors_are_classified() {
    let mut peer = Peer::new();
    let replies = (peer.call(""), peer.call(""));
    peer.say(r#"{"id":1,"error":{"code":-32000,"message":"Execution context was destroyed."}}"#).await;
    peer.say(r#"{"id":2,"error":{"code":-1,"message":"No"}}"#).await;
    assert_eq!(replies.0.await, Err(Error::ContextGone));
    assert_eq!(replies.1.await, Err(Error::Protocol { code: -1, message: "No".into() }));
}

#[tokio::test]
async fn a_session_takes_its_calls_and_its_children_with_it() {
    let mut peer = Peer::new();
    let [page, frame, crashed, other] = ["A", "B", "C", "D"].map(|session| peer.call(session));
    peer.say(r#"{"method":"Target.attachedToTarget","params":{"sessionId":"B"},"sessionId":"A"}"#).await;
    peer.say(r#"{"method":"Target.detachedFromTarget","params":{"sessionId":"A"}}"#).await;
    peer.say(r#"{"method":"Inspector.targetCrashed","params":{},"sessionId":"C"}"#).await;
    peer.say(r#"{"id":4,"result":4}"#).await;
    for reply in [page, frame, crashed] {
        assert_eq!(reply.await, Err(Error::Detached));
    }
    assert_eq!(other.await, Ok(json!(4)));
    assert_eq!(peer.log.0.lock()[1], r#"A Target.detachedFromTarget {"sessionId":"B"}"#);
}

#[tokio::test]
async fn a_dropped_pipe_fails_pending_and_later_calls() {
    let Peer { connection, wire, log } = Peer::new();
    let reply = call(connection.root());
    drop(wire);
    assert_eq!(reply.await, Err(Error::Disconnected));
    assert_eq!(call(connection.root()).await, Err(Error::Disconnected));
    drop(connection);
    assert_eq!(*log.0.lock(), ["disconnected"]);
}

async fn listen() -> (TcpListener, Url) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = Url::parse(&format!("http://{}", listener.local_addr().unwrap())).unwrap();
    (listener, address)
}

async fn answer_once(listener: &TcpListener, answer: &str) -> tokio::net::TcpStream {
    let (mut stream, _) = listener.accept().await.unwrap();
    stream.read_buf(&mut Vec::with_capacity(4096)).await.unwrap();
    stream.write_all(answer.as_bytes()).await.unwrap();
    stream
}

#[tokio::test]
async fn a_websocket_is_found_by_its_http_address_and_its_loss_fails_calls() {
    let (listener, address) = listen().await;
    tokio::spawn(async move {
        let version =
            "HTTP/1.1 200 OK\r\n\r\n{\"webSocketDebuggerUrl\":\"ws://inside.invalid/devtools/browser/1\"}";
        let _kept_open = answer_once(&listener, version).await;
        let mut socket = tokio_tungstenite::accept_async(listener.accept().await.unwrap().0).await.unwrap();
        socket.next().await;
        socket.send(r#"{"id":1,"result":"\ud83d"}"#.into()).await.unwrap();
        socket.next().await;
    });
    let connection = Connection::websocket(&address, || followspot_cdp::dial::dial(&address)).await.unwrap();
    assert_eq!(call(connection.root()).await, Ok(json!("\u{fffd}")));
    assert_eq!(call(connection.root()).await, Err(Error::Disconnected));
}

#[tokio::test]
async fn a_server_that_turns_us_down_is_reported_by_its_status() {
    let (listener, address) = listen().await;
    let (outcome, _) = tokio::join!(
        Connection::websocket(&address, || followspot_cdp::dial::dial(&address)),
        answer_once(&listener, "HTTP/1.1 401 No\r\n\r\n")
    );
    assert!(matches!(outcome, Err(ConnectError::Status(401))));
}
