//! The application's callbacks, and its log.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

/// Calls the application by a callback's name. The answer is `None` when the callback throws or
/// there is none, and may never come: every wait on one has a timeout.
pub type Dispatch = dyn Fn(&'static str, Value) -> BoxFuture<'static, Option<Value>> + Send + Sync;

/// Stands in the options for a callback, which stays in JavaScript.
#[derive(Debug, Clone, Copy, Deserialize)]
pub enum Callback {
    #[serde(rename = "a function")]
    Given,
}

/// How much is logged. Each level includes those before it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export, export_to = "browser.ts")]
pub enum LogLevel {
    Off,
    Error,
    #[default]
    Warn,
    Info,
    Debug,
}

/// The default has no callbacks.
#[derive(Clone, Default)]
pub struct Hooks {
    pub dispatch: Option<Arc<Dispatch>>,
    pub log_level: LogLevel,
}

impl Hooks {
    pub fn ask<R: DeserializeOwned, A: Serialize>(
        &self,
        name: &'static str,
        argument: A,
    ) -> impl Future<Output = Option<R>> + Send + use<R, A> {
        let answer = self.dispatch.as_ref().map(|dispatch| dispatch(name, json!(argument)));
        async move { serde_json::from_value(answer?.await?).ok() }
    }

    /// Text from a page or a model must have been redacted.
    pub fn log(&self, level: LogLevel, message: &str, data: &Value) {
        if level <= self.log_level {
            let record = json!({ "level": level, "message": message, "data": data });
            // The first poll queues the call, so records keep their order.
            let mut sent = self.ask::<Value, _>("log", record).boxed();
            if (&mut sent).now_or_never().is_none() {
                // An `onLog` that never settles must not leave a task behind for each record.
                tokio::spawn(tokio::time::timeout(Duration::from_secs(60), sent));
            }
        }
    }
}
