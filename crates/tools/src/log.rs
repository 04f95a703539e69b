//! What the application's log hears of calls.

use std::time::Duration;

use followspot_browser::Error as BrowserError;
use followspot_browser::diagnostics::mask;
use followspot_browser::hooks::LogLevel;
use followspot_text::unicode;
use serde_json::json;

use crate::command::Request;
use crate::driver::Driver;
use crate::outcome::{ElementProblem, Error};

const MAX_DETAIL_CHARS: usize = 1000;
/// Redacting a shorter argument would take ordinary words with it.
const MIN_REDACTED_CHARS: usize = 3;

/// `text` on one line, without secrets, private values or any of `arguments`.
pub fn redact(driver: &Driver, text: &str, arguments: &[String]) -> String {
    let mut known = (*driver.privacy.secrets.literals()).clone();
    for argument in arguments
        .iter()
        .filter(|argument| (MIN_REDACTED_CHARS..=text.len()).contains(&argument.chars().count()))
    {
        known.add(argument, "(argument)");
    }
    unicode::shorten(&unicode::one_line(&mask(&known.redact(text))), MAX_DETAIL_CHARS).into_owned()
}

/// Logs how a call ended, with the cause that the model is not told.
pub fn log_call(driver: &Driver, request: &Request, error: Option<&Error>, took: Duration) {
    let level = match error {
        None | Some(Error::Browser(BrowserError::Cancelled)) => LogLevel::Debug,
        Some(Error::Browser(BrowserError::Disconnected)) => LogLevel::Error,
        Some(Error::Browser(
            BrowserError::Script(_) | BrowserError::Protocol(_) | BrowserError::Crashed(_),
        )) => LogLevel::Warn,
        Some(_) => LogLevel::Info,
    };
    if level > driver.tabs.hooks.log_level {
        return;
    }
    let failed = |cause: &str| format!("failed: {}", redact(driver, cause, request.command.free_text()));
    let ending = match error {
        None => "succeeded".into(),
        Some(Error::Browser(BrowserError::Cancelled)) => "was cancelled".into(),
        Some(Error::Browser(cause @ (BrowserError::Script(_) | BrowserError::Protocol(_)))) => {
            failed(&cause.to_string())
        }
        // These quote the page, which may be repeating what was typed.
        Some(Error::Element { problem: ElementProblem::NotTyped(_), .. }) => {
            failed("the field did not take the text")
        }
        Some(Error::Element { problem, .. }) => {
            failed(&format!("the element {}", driver.phrases.problem(problem)))
        }
        Some(error) => failed(&driver.phrases.error(error)),
    };
    let data = json!({ "member": request.name, "callId": request.call_id, "durationMs": took.as_secs_f64() * 1000.0 });
    driver.tabs.hooks.log(level, &format!("{} {ending}", request.name), &data);
}
