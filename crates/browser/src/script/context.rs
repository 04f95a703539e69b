//! Calls into the page script of one document.

use std::sync::atomic::AtomicBool;

use followspot_cdp::Session;
use followspot_cdp::protocol::runtime::{CallArgument, CallFunctionOnParams, EvaluateParams};
use followspot_page::snapshot::DocumentId;
use heck::ToLowerCamelCase;
use parking_lot::Mutex;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::discovery::Discovered;
use crate::error::{Error, Result};
use crate::state::ContextId;

type Decoder<R> = fn(&str) -> serde_json::Result<R>;

/// A call of one of the page script's [functions](super::functions), not yet sent.
#[must_use]
pub struct PageCall<R> {
    name: &'static str,
    arguments: String,
    deferred: bool,
    decode: Decoder<R>,
}

impl<R: DeserializeOwned> PageCall<R> {
    pub fn new(name: &'static str, arguments: impl Serialize) -> Self {
        let arguments = serde_json::to_string(&arguments).ok().filter(|json| json != "null");
        let arguments = arguments.unwrap_or_else(|| "[]".into());
        Self { name, arguments, deferred: false, decode: |json| serde_json::from_str(json) }
    }

    /// Whether it first lets the tasks run that an input has just queued.
    pub fn deferred(self, deferred: bool) -> Self {
        Self { deferred, ..self }
    }

    pub(super) fn decoded_by<T>(self, decode: Decoder<T>) -> PageCall<T> {
        PageCall { name: self.name, arguments: self.arguments, deferred: self.deferred, decode }
    }

    /// The call as an expression, for a script that runs in each new document.
    pub fn expression(&self) -> String {
        format!("followspot.call('{}', {})", self.name.to_lower_camel_case(), Value::from(&*self.arguments))
    }
}

/// One document's isolated world. The page cannot see or change anything in it.
#[derive(Debug)]
pub struct ScriptContext {
    pub session: Session,
    pub frame: String,
    pub document: DocumentId,
    pub id: i64,
    unique_id: String,
    pub(super) discovered: Mutex<Discovered>,
    /// Its last walk timed out, so the next gets less time.
    pub(crate) stalled: AtomicBool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reply {
    result: Returned,
    exception_details: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Returned {
    value: Option<Value>,
    description: Option<String>,
}

impl ScriptContext {
    pub(crate) fn new(root: &Session, frame: &str, context: &ContextId) -> Self {
        let (ContextId { session, id, unique_id, document }, frame) = (context.clone(), frame.to_owned());
        let (discovered, stalled) = Default::default();
        Self { session: root.with_id(&session), frame, document, id, unique_id, discovered, stalled }
    }

    /// The command that evaluates `expression` here.
    pub fn evaluate(&self, expression: &str) -> EvaluateParams {
        EvaluateParams { unique_context_id: Some(self.unique_id.clone()), ..EvaluateParams::new(expression) }
    }

    /// The command that runs `function` here.
    pub(super) fn function(&self, function: &str, arguments: Vec<CallArgument>) -> CallFunctionOnParams {
        CallFunctionOnParams {
            arguments: Some(arguments),
            unique_context_id: Some(self.unique_id.clone()),
            silent: Some(true),
            ..CallFunctionOnParams::new(function)
        }
    }

    /// The command is sent at once, so several calls can share a round trip.
    pub fn call<R>(&self, call: PageCall<R>) -> impl Future<Output = Result<R>> + use<R> {
        let arguments = [call.name.to_lower_camel_case().into(), call.arguments.into(), call.deferred.into()];
        let arguments = arguments.map(|value| CallArgument { value: Some(value), ..CallArgument::default() });
        let command = self.function("(n, a, l) => followspot.call(n, a, l)", arguments.into());
        let command =
            CallFunctionOnParams { await_promise: Some(true), return_by_value: Some(true), ..command };
        let (reply, decode) = (self.session.send_as(command), call.decode);
        async move {
            match reply.await? {
                Reply {
                    result: Returned { value: Some(Value::String(json)), .. },
                    exception_details: None,
                } => decode(&json).map_err(|error| Error::Script(error.to_string())),
                Reply { result, .. } => Err(Error::Script(result.description.unwrap_or_default())),
            }
        }
    }

    /// Calls a function and ignores its outcome.
    pub fn post<R>(&self, call: PageCall<R>) {
        drop(self.call(call));
    }
}
