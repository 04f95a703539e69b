//! The napi binding: handles, conversion and cancellation. It decides nothing.
//!
//! Data crosses as JSON text, and a failure as a code and a message that `lib/errors.ts` reads.

#![expect(clippy::needless_pass_by_value, reason = "napi hands its arguments over by value")]

pub mod call;
pub mod cli;
pub mod driver;
pub mod fetch;
pub mod host;
pub mod recorder;

use napi_derive::napi;

#[napi]
pub fn version() -> &'static str {
    env!("CARGO_PKG_VERSION")
}
