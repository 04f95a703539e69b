//! The handle on a driver.

use std::sync::Arc;

use followspot_browser::{Driver, Options, Output, Request, Runtime};
use napi_derive::napi;

use crate::call::{Callbacks, Cancel, JsHooks, driver_failure, to_json, token};

#[napi]
pub struct NativeDriver(pub(crate) Arc<Driver>);

fn runtime(script: String, callbacks: Callbacks) -> Runtime {
    Runtime { script: script.into(), hooks: Arc::new(JsHooks(Arc::new(callbacks))) }
}

#[napi]
pub async fn launch(
    options: String,
    script: String,
    #[napi(ts_arg_type = "(name: string, argument: string) => Promise<string | null>")] callbacks: Callbacks,
) -> napi::Result<NativeDriver> {
    let options = Options::parse(&options, true).map_err(driver_failure)?;
    Box::pin(Driver::launch(options, runtime(script, callbacks)))
        .await
        .map(NativeDriver)
        .map_err(driver_failure)
}

#[napi]
pub async fn connect(
    cdp_url: String,
    options: String,
    script: String,
    #[napi(ts_arg_type = "(name: string, argument: string) => Promise<string | null>")] callbacks: Callbacks,
) -> napi::Result<NativeDriver> {
    let options = Options::parse(&options, false).map_err(driver_failure)?;
    Box::pin(Driver::connect(&cdp_url, options, runtime(script, callbacks)))
        .await
        .map(NativeDriver)
        .map_err(driver_failure)
}

/// The error message for an option that JavaScript checks, whose name is none of `known`.
#[napi(catch_unwind)]
pub fn unknown_option(path: String, known: Vec<String>) -> String {
    followspot_options::unknown(&path, known.iter().map(String::as_str))
}

#[napi]
impl NativeDriver {
    #[napi]
    pub async fn isolated(
        &self,
        options: String,
        script: String,
        #[napi(ts_arg_type = "(name: string, argument: string) => Promise<string | null>")]
        callbacks: Callbacks,
    ) -> napi::Result<NativeDriver> {
        let options = Options::parse(&options, false).map_err(driver_failure)?;
        Box::pin(self.0.isolated(options, runtime(script, callbacks)))
            .await
            .map(NativeDriver)
            .map_err(driver_failure)
    }

    /// Runs a member. The answer is its text, or JSON for a member with a structured result.
    #[napi]
    pub async fn call(
        &self,
        member: String,
        args: String,
        answers: bool,
        call_id: Option<String>,
        approved_at: Option<u32>,
        cancel: Option<&Cancel>,
    ) -> napi::Result<String> {
        let request =
            Request { member, arguments: args, call_id, answers, approved_at: approved_at.map(u64::from) };
        match Box::pin(self.0.call(&request, &token(cancel))).await.map_err(driver_failure)? {
            Output::Text(text) | Output::Draft(text) => Ok(text),
            Output::Json(value) => to_json(&value),
        }
    }

    #[napi(catch_unwind)]
    pub fn state(&self) -> napi::Result<String> {
        to_json(&self.0.state())
    }

    /// The address that `navigate` would open for this text. Throws if it would refuse.
    #[napi(catch_unwind)]
    pub fn check_address(&self, text: String, tab: Option<String>) -> napi::Result<String> {
        self.0.check_address(&text, tab.as_deref()).map_err(driver_failure)
    }

    #[napi]
    pub async fn storage_state(&self) -> napi::Result<String> {
        to_json(&self.0.storage_state().await.map_err(driver_failure)?)
    }

    #[napi(getter)]
    pub fn pid(&self) -> Option<u32> {
        self.0.pid()
    }

    #[napi]
    pub async fn close(&self) {
        self.0.close().await;
    }
}
