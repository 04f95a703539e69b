//! Files into and out of the browser, each by a grant from the application.

mod downloads;
mod remote;
pub mod stream;
mod uploads;

use std::fmt::Display;

pub use downloads::{Downloads, Transfer};
pub use remote::copy_from_browser;
pub use uploads::{Delivery, Grant, UploadTarget};

/// Why a file did not go through, for the log. Nothing has reached the page or the application.
#[derive(Debug)]
pub struct Rejection(pub String);

impl Rejection {
    pub fn new(why: impl Display) -> Self {
        Self(why.to_string())
    }
}
