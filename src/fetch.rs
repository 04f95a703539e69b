//! Web fetch.

use followspot_fetch::{FetchError, FetchRequest, FetchSettings, Owner, fetch};
use napi_derive::napi;
use serde_json::json;

use crate::call::{Cancel, Scripts, driver_failure, to_json, token};
use crate::driver::NativeDriver;

/// The answer is JSON: the page, or `{ message, details }` for a failure.
#[napi]
pub async fn web_fetch(
    params: String,
    settings: String,
    scripts: Scripts,
    driver: Option<&NativeDriver>,
    cancel: Option<&Cancel>,
) -> napi::Result<String> {
    let owner =
        driver.map(|NativeDriver(driver)| Owner { manager: &driver.tabs, secrets: &driver.privacy.secrets });
    let (scripts, cancel) = (scripts.into(), token(cancel));
    let fetched = async { fetch(FetchRequest::parse(&params, &settings)?, owner, scripts, &cancel).await };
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
