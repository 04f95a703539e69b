//! What every call across the binding shares: cancellation, failures and callbacks.

use std::fmt::Display;
use std::sync::Arc;

use followspot_browser::Error as BrowserError;
use followspot_browser::hooks::Dispatch;
use followspot_browser::script::PageScripts;
use followspot_tools::{Driver, Error, Phrases};
use napi::Status;
use napi::bindgen_prelude::{FnArgs, Promise};
use napi::threadsafe_function::ThreadsafeFunction;
use napi_derive::napi;
use tokio_util::sync::CancellationToken;

/// Cancels one call. napi's own `AbortSignal` keeps a closure alive for each call on a reused signal.
#[napi]
#[derive(Default)]
pub struct Cancel(CancellationToken);

#[napi]
impl Cancel {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    #[napi]
    pub fn cancel(&self) {
        self.0.cancel();
    }
}

/// The bundles of `injected/` that every document gets.
#[napi(object)]
pub struct Scripts {
    pub isolated: String,
    pub main_world: String,
}

impl From<Scripts> for PageScripts {
    fn from(scripts: Scripts) -> Self {
        Self { isolated: scripts.isolated.into(), main_world: scripts.main_world.into() }
    }
}

pub fn token(cancel: Option<&Cancel>) -> CancellationToken {
    cancel.map(|cancel| cancel.0.clone()).unwrap_or_default()
}

/// `code` is `option` for a `TypeError`, `browser` for words that the model may get, or `setup`.
pub fn failure(code: &str, message: impl Display) -> napi::Error {
    napi::Error::from_reason(format!("{code}\n{message}"))
}

pub fn driver_failure(error: BrowserError) -> napi::Error {
    match error {
        BrowserError::Option(_) => failure("option", error),
        BrowserError::Setup(_) => failure("setup", error),
        _ => failure("browser", Phrases::default().error(&error.into())),
    }
}

pub fn command_failure(driver: &Driver, error: Error) -> napi::Error {
    match error {
        Error::Browser(error @ (BrowserError::Option(_) | BrowserError::Setup(_))) => driver_failure(error),
        _ => failure("browser", driver.phrases.error(&error)),
    }
}

pub fn to_json(value: &impl serde::Serialize) -> napi::Result<String> {
    serde_json::to_string(value).map_err(|error| failure("setup", error))
}

type Arguments = FnArgs<(String, String)>;

/// Takes a callback's name and its argument. It is weak, so it does not keep Node alive.
pub type Callbacks = ThreadsafeFunction<Arguments, Promise<Option<String>>, Arguments, Status, false, true>;

pub fn dispatch(callbacks: Callbacks) -> Arc<Dispatch> {
    let callbacks = Arc::new(callbacks);
    Arc::new(move |name, argument| {
        let callbacks = callbacks.clone();
        Box::pin(async move {
            let promise = callbacks.call_async((name.to_owned(), argument.to_string()).into()).await.ok()?;
            // It never rejects, so an error means that it was collected as garbage, and will never settle.
            let Ok(answer) = promise.await else { return std::future::pending().await };
            serde_json::from_str(&answer?).ok()
        })
    })
}
