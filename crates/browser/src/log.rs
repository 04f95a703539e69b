//! The application's log. `lib/logging.ts` stamps each record and hands it on.

use std::time::Duration;

use followspot_text::unicode;

use futures_util::FutureExt;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout;
use ts_rs::TS;

use crate::driver::Driver;
use crate::error::Error;
use crate::members::Request;
use crate::options::Callback;
use crate::tracker::Tracker;

const MAX_DETAIL_CHARS: usize = 1000;
/// Shorter arguments would take ordinary words with them.
const MIN_STRUCK_CHARS: usize = 3;
/// The arguments in which a model may put what a user told it.
const TELLING: [&str; 6] = ["text", "keys", "values", "source", "grant_id", "query"];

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

#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct LogSettings {
    pub level: Option<LogLevel>,
    pub on_log: Option<Callback>,
    pub redact: Option<Callback>,
}

impl Tracker {
    fn logs(&self, level: LogLevel) -> bool {
        level <= self.settings.logging.and_then(|logging| logging.level).unwrap_or_default()
    }

    /// Any words that are not the driver's own must have passed [`Driver::for_log`].
    pub(crate) fn log(&self, level: LogLevel, message: &str, data: Value) {
        if self.logs(level) {
            let mut record = json!({ "level": level, "message": message });
            record["data"] = data;
            // The first poll queues the call, so records keep their order.
            let mut sent = self.hooks.call("log", record);
            if (&mut sent).now_or_never().is_none() {
                // An `onLog` that never settles must not leave a task behind for each record.
                tokio::spawn(timeout(Duration::from_secs(60), sent));
            }
        }
    }
}

impl Driver {
    /// `text` on one line, without secrets, private values or any of `arguments`.
    pub(crate) fn for_log(&self, text: &str, arguments: &[&str]) -> String {
        let mut known = (*self.secrets.literals()).clone();
        for argument in arguments
            .iter()
            .filter(|argument| (MIN_STRUCK_CHARS..=text.len()).contains(&argument.chars().count()))
        {
            known.add(argument, "(argument)");
        }
        let line = unicode::one_line(&crate::diagnostics::mask(&known.redact(text)));
        unicode::shorten(&line, MAX_DETAIL_CHARS).into_owned()
    }

    /// Logs how a call ended, with the cause that the model is not told.
    pub(crate) fn log_call(&self, request: &Request, error: Option<&Error>, took: Duration) {
        let (level, ending) = match error {
            None => (LogLevel::Debug, "succeeded"),
            Some(Error::Cancelled) => (LogLevel::Debug, "was cancelled"),
            Some(Error::Gone) => (LogLevel::Error, "failed"),
            Some(Error::Script(_) | Error::Browser(_) | Error::Crashed(_)) => (LogLevel::Warn, "failed"),
            Some(_) => (LogLevel::Info, "failed"),
        };
        if !self.tracker.logs(level) {
            return;
        }
        let cause = error.filter(|error| !matches!(error, Error::Cancelled)).map(|error| match error {
            Error::Script(detail) => format!("the page script threw: {detail}"),
            Error::Browser(detail) => format!("the browser said: {detail}"),
            // These quote the page, which may be repeating what was typed.
            Error::Unfit { why: crate::Unfit::NotTyped(_), .. } => {
                "the field did not take the text".to_owned()
            }
            Error::Unfit { why, .. } => followspot_page::model_text::escape(&format!("the element {why}")),
            other => other.to_string(),
        });
        let arguments: Value = serde_json::from_str(&request.arguments).unwrap_or_default();
        let given = TELLING
            .iter()
            .map(|name| &arguments[name])
            .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
        let given: Vec<_> = given.filter_map(Value::as_str).collect();
        let cause = cause.map(|cause| format!(": {}", self.for_log(&cause, &given))).unwrap_or_default();
        let data = json!({ "member": request.member, "callId": request.call_id, "durationMs": took.as_secs_f64() * 1000.0 });
        self.tracker.log(level, &format!("{} {ending}{cause}", request.member), data);
    }
}
