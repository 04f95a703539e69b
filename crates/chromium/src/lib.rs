//! Launches or connects to Chromium, and manages its browser contexts and targets.
//!
//! A [`BrowserContext`] is a set of tabs with its own cookies, network policy and proxy server.
//! Several can share one browser. The modules, from the top down:
//!
//! - `context`: the public handle, its start-up checks, and saving and restoring storage state.
//! - `launch`: finding the browser, its flags and its process, or connecting to a running one.
//! - `targets`: attaches to each target while it is paused, applies its context's options, and
//!   passes it and its events to that context's [`TargetListener`].
//! - `options`: what the user configures, and its validation.
//!
//! A launched browser is driven over a pipe. A debugging port was turned down: any local process
//! could connect to it, and the browser would outlive a host that is killed.

mod context;
mod error;
mod launch;
mod options;
mod targets;

pub use context::BrowserContext;
pub use error::Error;
pub use launch::{TempDir, find_browser};
pub use options::storage_state::{Cookie, OriginStorage, SameSite, StorageItem, StorageState};
pub use options::{LaunchOptions, NetworkOptions, ProxyOption, ProxySettings};
pub use targets::{TargetInfo, TargetListener};
