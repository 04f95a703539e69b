//! The owner of a transport's tasks.

use std::sync::{Arc, Weak};

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::mpsc;
use tokio::task::AbortHandle;
use url::Url;

use crate::dial::Stream;
use crate::router::Router;
use crate::{ConnectError, Handler, Session, pipe, websocket};

/// A link to one browser. Dropping it closes the link.
pub struct Connection {
    root: Session,
    tasks: [AbortHandle; 2],
}

/// Ends the connection when the task that holds it stops, however it stops.
struct Lifeline(Arc<Router>);

impl Drop for Lifeline {
    fn drop(&mut self) {
        self.0.disconnect();
    }
}

impl Connection {
    /// Speaks to a browser that was started with `--remote-debugging-pipe`.
    pub fn pipe(
        from_browser: impl AsyncRead + Unpin + Send + 'static,
        to_browser: impl AsyncWrite + Unpin + Send + 'static,
    ) -> Self {
        Self::spawn(|router| pipe::read(from_browser, router), |outbox| pipe::write(to_browser, outbox))
    }

    /// Connects to a browser by its `ws(s)://` address, or by the `http(s)://` address of its
    /// debugging port. `dial` opens a stream to that address. The caller sets the deadline.
    pub async fn websocket<F>(address: &Url, dial: impl Fn() -> F) -> Result<Self, ConnectError>
    where
        F: Future<Output = std::io::Result<Stream>>,
    {
        let (sink, stream) = futures_util::StreamExt::split(websocket::open(address, dial).await?);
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
            let lifeline = Lifeline(router.clone());
            let task = async move {
                work.await;
                drop(lifeline);
            };
            tokio::spawn(task).abort_handle()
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

    /// Names the receiver of all later events. Only the first call has an effect.
    pub fn set_handler(&self, handler: Weak<dyn Handler>) {
        let _ = self.root.router.handler.set(handler);
    }

    /// Fails all pending calls and closes the link.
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
