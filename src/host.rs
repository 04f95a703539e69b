//! What can be learned about a browser and its options without starting one.

use followspot_browser::options::Options;
use followspot_chromium::LaunchOptions;
use napi_derive::napi;

use crate::call::driver_failure;

/// Rejects if `connect` would refuse these options, so that no hosted session is paid for first.
#[napi]
pub async fn check_options(options: String) -> napi::Result<()> {
    let options = Options::parse(&options, false).map_err(driver_failure)?;
    options.network.check().await.map_err(|error| driver_failure(error.into()))
}

/// The browser that `launch` would run by default. Throws its error if there is none.
#[napi(catch_unwind)]
pub fn find_browser() -> napi::Result<String> {
    let path = followspot_chromium::find_browser(&LaunchOptions::default());
    path.map(|path| path.display().to_string()).map_err(|error| driver_failure(error.into()))
}
