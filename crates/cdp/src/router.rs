//! Bookkeeping with no I/O: which call awaits which reply, and which session is whose child.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::sync::{mpsc, oneshot};

use crate::message::{Envelope, leading_id};
use crate::{Error, Event, MAX_MESSAGE_BYTES, repair_surrogates};

/// Receives a connection's events. It is called on the reader task, so it must not block.
pub trait Handler: Send + Sync {
    /// An event of any session. When a session detaches, each of its descendants gets a
    /// `Target.detachedFromTarget` first, whether or not the browser sent one.
    fn event(&self, event: &Event);
    /// The connection has ended, and every pending call has failed.
    fn disconnected(&self);
}

pub(crate) type Reply = Result<Box<RawValue>, Error>;

pub(crate) struct Router {
    state: Mutex<State>,
    pub handler: OnceLock<Weak<dyn Handler>>,
}

#[derive(Default)]
struct State {
    /// `None` once the connection has ended.
    outbox: Option<mpsc::UnboundedSender<String>>,
    calls: HashMap<u32, Call>,
    last_id: u32,
    parents: HashMap<String, String>,
}

struct Call {
    session: Arc<str>,
    reply: oneshot::Sender<Reply>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CommandMessage<'a, P> {
    id: u32,
    method: &'a str,
    #[serde(skip_serializing_if = "str::is_empty")]
    session_id: &'a str,
    params: P,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Child<'a> {
    session_id: &'a str,
}

const DETACHED: &str = "Target.detachedFromTarget";

impl Router {
    pub fn new(outbox: mpsc::UnboundedSender<String>) -> Self {
        let state = State { outbox: Some(outbox), ..State::default() };
        Self { state: Mutex::new(state), handler: OnceLock::new() }
    }

    pub fn is_open(&self) -> bool {
        self.state.lock().outbox.is_some()
    }

    /// Queues a command, and gives the id under which its reply is awaited.
    pub fn call(
        &self,
        session: &Arc<str>,
        method: &str,
        params: impl Serialize,
    ) -> Result<(u32, oneshot::Receiver<Reply>), Error> {
        let id = {
            let mut state = self.state.lock();
            // The browser reads ids as positive 32-bit integers.
            state.last_id = state.last_id % i32::MAX.unsigned_abs() + 1;
            state.last_id
        };
        let text = serde_json::to_string(&CommandMessage { id, method, session_id: session, params })?;
        if text.len() > MAX_MESSAGE_BYTES {
            return Err(Error::TooLarge);
        }
        let (reply, receiver) = oneshot::channel();
        let mut state = self.state.lock();
        state.outbox.as_ref().and_then(|outbox| outbox.send(text).ok()).ok_or(Error::Disconnected)?;
        state.calls.insert(id, Call { session: session.clone(), reply });
        Ok((id, receiver))
    }

    /// Stops awaiting a reply.
    pub fn forget(&self, id: u32) {
        self.state.lock().calls.remove(&id);
    }

    /// Routes one whole message. A malformed one fails at most its own call.
    pub fn receive(&self, message: &mut [u8]) {
        if message.len() > MAX_MESSAGE_BYTES {
            return self.reject(message, Error::TooLarge);
        }
        repair_surrogates(message);
        let text = String::from_utf8_lossy(message);
        let envelope: Envelope = match serde_json::from_str(&text) {
            Ok(envelope) => envelope,
            Err(error) => return self.reject(message, error.into()),
        };
        if let Some(id) = envelope.id {
            self.resolve(id, || match envelope.error {
                Some(error) => Err(Error::classify(error.code, error.message)),
                None => Ok(envelope.result.unwrap_or(RawValue::NULL).to_owned()),
            });
        } else if let Some(method) = envelope.method {
            let session = envelope.session_id.unwrap_or_default();
            self.publish(&Event { method, session, params: envelope.params.unwrap_or(RawValue::NULL) });
        }
    }

    /// Fails the call, if any, that the message with this beginning answers.
    pub fn reject(&self, beginning: &[u8], error: Error) {
        if let Some(id) = leading_id(beginning) {
            self.resolve(id, || Err(error));
        }
    }

    /// Ends the connection. Only the first call has an effect.
    pub fn disconnect(&self) {
        let calls = {
            let mut state = self.state.lock();
            if state.outbox.take().is_none() {
                return;
            }
            std::mem::take(&mut state.calls)
        };
        self.notify(|handler| handler.disconnected());
        // A call whose sender is dropped reads as `Disconnected`.
        drop(calls);
    }

    fn resolve(&self, id: u32, reply: impl FnOnce() -> Reply) {
        let call = self.state.lock().calls.remove(&id);
        if let Some(call) = call {
            let _ = call.reply.send(reply());
        }
    }

    fn publish(&self, event: &Event) {
        let ended = match event.method {
            "Target.attachedToTarget" => {
                if let Some(Child { session_id }) = event.parse() {
                    self.state.lock().parents.insert(session_id.to_owned(), event.session.to_owned());
                }
                None
            }
            DETACHED => event.parse().map(|Child { session_id }| {
                self.detach_children(session_id);
                session_id
            }),
            "Inspector.targetCrashed" => Some(event.session),
            _ => None,
        };
        self.notify(|handler| handler.event(event));
        if let Some(session) = ended {
            for (_, call) in self.state.lock().calls.extract_if(|_, call| &*call.session == session) {
                let _ = call.reply.send(Err(Error::Detached));
            }
        }
    }

    fn detach_children(&self, session: &str) {
        let children: Vec<_> = {
            let mut state = self.state.lock();
            state.parents.remove(session);
            state.parents.extract_if(|_, parent| parent == session).collect()
        };
        for (child, _) in &children {
            if let Ok(params) = serde_json::value::to_raw_value(&Child { session_id: child }) {
                self.publish(&Event { method: DETACHED, session, params: &params });
            }
        }
    }

    /// A handler's panic must not end the reader, on which every other call depends.
    fn notify(&self, call: impl FnOnce(&dyn Handler)) {
        if let Some(handler) = self.handler.get().and_then(Weak::upgrade) {
            let _ = catch_unwind(AssertUnwindSafe(|| call(&*handler)));
        }
    }
}
