//! Launches and drives Chromium.

mod gate;
pub mod host;
