//! The handle on a driver.

use std::sync::Arc;

use followspot_browser::options::Options;
use followspot_chromium::BrowserContext;
use followspot_tools::{Driver, Output, Request};
use napi_derive::napi;

use crate::call::{Callbacks, Cancel, Scripts, command_failure, dispatch, driver_failure, to_json, token};

#[napi]
pub struct NativeDriver(pub(crate) Arc<Driver>);

async fn open(
    context: impl Future<Output = Result<BrowserContext, followspot_chromium::Error>>,
    options: &Options,
    scripts: Scripts,
    callbacks: Callbacks,
) -> napi::Result<NativeDriver> {
    let driver = Driver::open(context, options.settings.clone(), dispatch(callbacks), scripts.into());
    Box::pin(driver).await.map(NativeDriver).map_err(driver_failure)
}

#[napi]
pub async fn launch(
    options: String,
    scripts: Scripts,
    #[napi(ts_arg_type = "(name: string, argument: string) => Promise<string | null>")] callbacks: Callbacks,
) -> napi::Result<NativeDriver> {
    let options = Options::parse(&options, true).map_err(driver_failure)?;
    open(Box::pin(BrowserContext::launch(&options.launch, &options.network)), &options, scripts, callbacks)
        .await
}

#[napi]
pub async fn connect(
    cdp_url: String,
    options: String,
    scripts: Scripts,
    #[napi(ts_arg_type = "(name: string, argument: string) => Promise<string | null>")] callbacks: Callbacks,
) -> napi::Result<NativeDriver> {
    let options = Options::parse(&options, false).map_err(driver_failure)?;
    open(Box::pin(BrowserContext::connect(&cdp_url, &options.network)), &options, scripts, callbacks).await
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
        scripts: Scripts,
        #[napi(ts_arg_type = "(name: string, argument: string) => Promise<string | null>")]
        callbacks: Callbacks,
    ) -> napi::Result<NativeDriver> {
        let options = Options::parse(&options, false).map_err(driver_failure)?;
        open(Box::pin(self.0.tabs.context.isolated(&options.network)), &options, scripts, callbacks).await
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
        let request = Request {
            call_id,
            reveals: answers,
            approved_at: approved_at.map(u64::from),
            ..Request::parse(member, args)
        };
        match Box::pin(followspot_tools::execute(&self.0, &request, token(cancel))).await {
            Ok(Output::Outcome(outcome)) => Ok(self.0.phrases.outcome(&outcome)),
            Ok(Output::Text(text)) => Ok(text),
            Ok(Output::Data(data)) => to_json(&data),
            Err(error) => Err(command_failure(&self.0, error)),
        }
    }

    #[napi(catch_unwind)]
    pub fn state(&self) -> napi::Result<String> {
        to_json(&followspot_tools::report(&self.0))
    }

    /// The URL that `navigate` would open for this text. Throws if it would refuse.
    #[napi(catch_unwind)]
    pub fn check_address(&self, text: String, tab: Option<String>) -> napi::Result<String> {
        followspot_tools::check_url(&self.0, &text, tab.as_deref())
            .map_err(|error| command_failure(&self.0, error))
    }

    #[napi]
    pub async fn storage_state(&self) -> napi::Result<String> {
        if self.0.tabs.state().is_disconnected() {
            return Err(driver_failure(followspot_browser::Error::Disconnected));
        }
        to_json(&self.0.tabs.context.storage_state().await.map_err(|error| driver_failure(error.into()))?)
    }

    #[napi(getter)]
    pub fn pid(&self) -> Option<u32> {
        self.0.tabs.context.pid()
    }

    #[napi]
    pub async fn close(&self) {
        self.0.close().await;
    }
}
