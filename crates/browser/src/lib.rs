//! Tabs and frames of a browser context: their state, navigation, snapshots, input and files.
//!
//! A [`tabs::TabManager`] owns a browser context and keeps a [`state::State`] current from the
//! browser's events. An operation gets a [`progress::Progress`], which holds its deadline and cancel
//! token, and works on a [`tabs::Tab`] through the free functions of [`navigation`] and [`snapshot`].
//! [`watchdog::supervise`] ends it if the page hangs. Errors and notices are plain values: this
//! crate names no tool and writes nothing for a model.
//!
//! Asking the browser for its state at each call was turned down: front ends want it twice a call,
//! and a hung page would never answer.

pub mod diagnostics;
mod error;
pub mod files;
pub mod hooks;
pub mod idle;
pub mod input;
pub mod navigation;
pub mod options;
pub mod privacy;
pub mod progress;
pub mod script;
pub mod secrets;
pub mod snapshot;
pub mod state;
pub mod tabs;
pub mod watchdog;

pub use error::{Error, Result};
