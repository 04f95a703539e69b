//! What only the command line asks.

use followspot_policy::{Policy, Refusal, parse_address};
use napi_derive::napi;

/// Whether an address names a loopback or private host outright. No name is resolved.
#[napi(catch_unwind)]
pub fn names_local_host(address: String) -> bool {
    let public_only = Policy::default().refusing_private(true);
    parse_address(&address).is_ok_and(|url| matches!(public_only.check_url(&url), Err(Refusal::Local(_))))
}
