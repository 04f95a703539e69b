//! The page script in one document, and calls to it.

use std::sync::atomic::AtomicBool;

use followspot_cdp::protocol::runtime::{CallArgument, CallFunctionOnParams};
use followspot_cdp::{Pending, Session};
use followspot_page::facts::{Facts, WalkOptions};
use followspot_page::snapshot::DocumentId;
use parking_lot::Mutex;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::survey::Surveyed;

/// The name under which `injected/title.ts` finds its binding.
pub const TITLE_BINDING: &str = "followspotTitle";

/// One document's isolated world. The page cannot see or change anything in it.
#[derive(Debug)]
pub struct World {
    pub session: Session,
    pub frame: String,
    pub context_id: i64,
    /// Unlike `context_id`, it is not reused by the next process.
    pub unique_id: String,
    pub document: DocumentId,
    pub(crate) surveyed: Mutex<Surveyed>,
    /// Its last walk got no answer in time, so the next is not waited for as long.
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

async fn decode<R>(reply: Pending<Reply>, parse: fn(&str) -> serde_json::Result<R>) -> Result<R> {
    match reply.await? {
        Reply { result: Returned { value: Some(Value::String(json)), .. }, exception_details: None } => {
            parse(&json).map_err(|error| Error::Script(error.to_string()))
        }
        Reply { result, .. } => Err(Error::Script(result.description.unwrap_or_default())),
    }
}

impl World {
    pub fn new(
        session: Session,
        frame: String,
        context_id: i64,
        unique_id: String,
        document: DocumentId,
    ) -> Self {
        let (surveyed, stalled) = Default::default();
        Self { session, frame, context_id, unique_id, document, surveyed, stalled }
    }

    #[must_use]
    pub fn for_document(&self, document: DocumentId) -> Self {
        Self::new(self.session.clone(), self.frame.clone(), self.context_id, self.unique_id.clone(), document)
    }

    /// The command that runs `function` here.
    pub(crate) fn function(&self, function: &str, arguments: Vec<CallArgument>) -> CallFunctionOnParams {
        CallFunctionOnParams {
            arguments: Some(arguments),
            unique_context_id: Some(self.unique_id.clone()),
            silent: Some(true),
            ..CallFunctionOnParams::new(function)
        }
    }

    fn send(&self, name: &str, arguments: impl Serialize, later: bool) -> Pending<Reply> {
        let arguments = serde_json::to_string(&arguments)
            .ok()
            .filter(|json| json != "null")
            .unwrap_or_else(|| "[]".into());
        let arguments = [Value::from(name), arguments.into(), later.into()];
        let arguments = arguments.map(|value| CallArgument { value: Some(value), ..CallArgument::default() });
        let command = self.function("(n, a, l) => followspot.call(n, a, l)", arguments.into());
        self.session.send_as(CallFunctionOnParams {
            await_promise: Some(true),
            return_by_value: Some(true),
            ..command
        })
    }

    /// Calls a function of `injected/index.ts` with a tuple of arguments. The command is sent at
    /// once, so several calls can share a round trip.
    pub fn call<R: DeserializeOwned, A: Serialize>(
        &self,
        name: &str,
        arguments: A,
    ) -> impl Future<Output = Result<R>> + use<R, A> {
        decode(self.send(name, arguments, false), |json| serde_json::from_str(json))
    }

    /// The same, once the tasks that an input has just queued have run.
    pub fn call_later<R: DeserializeOwned, A: Serialize>(
        &self,
        name: &str,
        arguments: A,
    ) -> impl Future<Output = Result<R>> + use<R, A> {
        decode(self.send(name, arguments, true), |json| serde_json::from_str(json))
    }

    /// Walks the document, at once or `later`. With `begin`, changes are watched from then on.
    pub fn walk(
        &self,
        walk: &WalkOptions,
        begin: bool,
        later: bool,
    ) -> impl Future<Output = Result<Facts>> + use<> {
        decode(self.send("walk", (walk, begin), later), str::parse)
    }

    /// Calls a function and ignores its outcome.
    pub fn post(&self, name: &str, arguments: impl Serialize) {
        self.send(name, arguments, false);
    }
}
