//! Sending commands and awaiting their replies.

use std::fmt;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::oneshot;

use crate::router::{Reply, Router};
use crate::{Command, Error};

/// The browser's own session, or one target's. Cheap to clone.
///
/// A command is queued when it is sent, not when its reply is first polled, so commands reach the
/// browser in the order of the calls and several can be in flight.
#[derive(Clone)]
pub struct Session {
    pub(crate) router: Arc<Router>,
    pub(crate) id: Arc<str>,
}

impl Session {
    /// The session's id; empty for the root.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Another session of the same connection.
    #[must_use]
    pub fn with_id(&self, id: &str) -> Self {
        Self { router: self.router.clone(), id: id.into() }
    }

    /// Whether the connection is still open.
    pub fn is_connected(&self) -> bool {
        self.router.is_open()
    }

    /// Sends a command whose reply has the protocol's own type.
    pub fn send<C: Command>(&self, command: C) -> Pending<C::Response> {
        self.send_as(command)
    }

    /// Sends a command, and decodes only what `R` names of its reply.
    pub fn send_as<R: DeserializeOwned>(&self, command: impl Command) -> Pending<R> {
        self.send_raw(&command.identifier(), command)
    }

    /// Sends a command by name.
    pub fn send_raw<R: DeserializeOwned>(&self, method: &str, params: impl Serialize) -> Pending<R> {
        let call = self.router.call(&self.id, method, params);
        Pending { router: self.router.clone(), call, reply: PhantomData }
    }

    /// Sends a command, and ignores its outcome.
    pub fn post(&self, command: impl Command) {
        self.post_raw(&command.identifier(), command);
    }

    /// Sends a command by name, and ignores its outcome.
    pub fn post_raw(&self, method: &str, params: impl Serialize) {
        self.send_raw::<serde::de::IgnoredAny>(method, params);
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Session").field(&self.id).finish()
    }
}

/// The reply to a command that has been sent. Dropping it discards the reply, not the command.
pub struct Pending<R> {
    router: Arc<Router>,
    call: Result<(u32, oneshot::Receiver<Reply>), Error>,
    reply: PhantomData<fn() -> R>,
}

/// A reply that only tells whether its command succeeded.
pub type Ack = Pending<serde::de::IgnoredAny>;

impl<R: DeserializeOwned> Future for Pending<R> {
    type Output = Result<R, Error>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Self::Output> {
        let (_, receiver) = self.call.as_mut().map_err(|error| error.clone())?;
        let reply = ready!(Pin::new(receiver).poll(context)).unwrap_or(Err(Error::Disconnected))?;
        Poll::Ready(Ok(serde_json::from_str(reply.get())?))
    }
}

impl<R> Drop for Pending<R> {
    fn drop(&mut self) {
        if let Ok((id, _)) = self.call {
            self.router.forget(id);
        }
    }
}
