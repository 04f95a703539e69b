//! Web fetch.

use followspot_browser::fetch::{FetchError, FetchSettings, Job, fetch};
use napi_derive::napi;
use serde_json::json;

use crate::call::{Cancel, driver_failure, to_json, token};
use crate::driver::NativeDriver;

/// The answer is JSON: the page, or `{ message, details }` for a failure.
#[napi]
pub async fn web_fetch(
    params: String,
    settings: String,
    script: String,
    driver: Option<&NativeDriver>,
    cancel: Option<&Cancel>,
) -> napi::Result<String> {
    let (owner, cancel) = (driver.map(|driver| driver.0.clone()), token(cancel));
    let fetched = async { fetch(Job::parse(&params, &settings)?, owner, script.into(), &cancel).await };
    match fetched.await {
        Ok(page) => to_json(&page),
        Err::<_, FetchError>(error) => {
            to_json(&json!({ "message": error.message(), "details": error.to_string() }))
        }
    }
}

/// Throws if a setting is wrong.
#[napi(catch_unwind)]
pub fn check_fetch_settings(settings: String) -> napi::Result<()> {
    FetchSettings::parse(&settings).map(drop).map_err(driver_failure)
}
