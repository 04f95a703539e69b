//! The owner of a transport's tasks.

use std::sync::{Arc, Weak};

use futures_util::{FutureExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc;
use tokio::task::AbortHandle;
use url::Url;

use crate::dial::Stream;
use crate::router::Router;
use crate::{ConnectError, Handler, Session, pipe, websocket};

/// A connection to one browser. Dropping it closes it.
pub struct Connection {
    root: Session,
    tasks: [AbortHandle; 2],
}

impl Connection {
    /// Connects to a browser that was started with `--remote-debugging-pipe`.
    pub fn pipe(
        from_browser: impl AsyncRead + Unpin + Send + 'static,
        to_browser: impl AsyncWrite + Unpin + Send + 'static,
    ) -> Self {
        Self::spawn(|router| pipe::read(from_browser, router), |outbox| pipe::write(to_browser, outbox))
    }

    /// Connects to a browser by its `ws(s)://` URL, or by the `http(s)://` URL of its
    /// debugging port. `dial` opens a stream to that URL. The caller sets the deadline.
    pub async fn websocket<F>(url: &Url, dial: impl Fn() -> F) -> Result<Self, ConnectError>
    where
        F: Future<Output = std::io::Result<Stream>>,
    {
        let (sink, stream) = websocket::open(url, dial).await?.split();
        Ok(Self::spawn(|router| websocket::read(stream, router), |outbox| websocket::write(sink, outbox)))
    }

    fn spawn<R, W>(
        read: impl FnOnce(Arc<Router>) -> R,
        write: impl FnOnce(mpsc::UnboundedReceiver<String>) -> W,
    ) -> Self
    where
        R: Future<Output = ()> + Send + 'static,
        W: Future<Output = ()> + Send + 'static,
    {
        fn run(router: &Arc<Router>, work: impl Future<Output = ()> + Send + 'static) -> AbortHandle {
            // The connection ends when either task stops, even by panic or abort.
            let disconnect = scopeguard::guard(router.clone(), |router| router.disconnect());
            tokio::spawn(work.map(|()| drop(disconnect))).abort_handle()
        }
        let (sender, outbox) = mpsc::unbounded_channel();
        let router = Arc::new(Router::new(sender));
        let tasks = [run(&router, read(router.clone())), run(&router, write(outbox))];
        Self { root: Session { router, id: "".into() }, tasks }
    }

    /// The browser's own session.
    pub fn root(&self) -> &Session {
        &self.root
    }

    /// Sets the handler for all later events. Only the first call has an effect.
    pub fn set_handler(&self, handler: Weak<dyn Handler>) {
        let _ = self.root.router.handler.set(handler);
    }

    /// Fails all pending calls and closes the transport.
    pub fn close(&self) {
        self.root.router.disconnect();
        self.tasks.iter().for_each(AbortHandle::abort);
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.close();
    }
}
