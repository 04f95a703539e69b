//! Launches and drives Chromium.
//!
//! A [`Driver`] holds a [`followspot_chromium::BrowserContext`], which is its place in a browser, and a `Tracker`, which keeps
//! what the browser's events have said of its tabs and frames. Each member runs as a `Call`, under
//! one deadline and one cancel token. A read is a walk of the page. An action is an `approach` to
//! its element, real input, and an `Action` that waits for the page and says what changed.
//!
//! Asking the browser for the state of things at each call was turned down: the SDK wants it twice
//! a call, and a hung page would take the answer with it.

mod action;
mod answer;
mod approach;
mod call;
mod diagnostics;
mod dialogs;
mod downloads;
mod driver;
mod error;
pub mod fetch;
mod grants;
mod hooks;
mod input;
mod loading;
mod log;
mod members;
mod options;
mod prompts;
mod secrets;
mod stream;
mod survey;
mod tabs;
mod tracker;
mod uploads;
mod walk;
mod watch;
mod watchdog;
mod world;

pub use driver::{Driver, Runtime};
pub use error::{Error, Result, Unfit};
pub use hooks::{Hooks, NoHooks};
pub use members::{Output, Request};
pub use options::{DriverSettings, Options, decode};
pub use tabs::TabId;
pub use tracker::Observer;
pub use watch::Watch;
