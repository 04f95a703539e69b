//! One driver's place in a browser.
//!
//! A [`BrowserContext`] is a browser context with its network rules. Several can share one `Browser`, which is
//! a connection and, if we launched it, a process. The `Switchboard` attaches to every target and
//! decides whose it is; `setup` applies that seat's options while the target is still paused; and
//! the seat's [`TargetListener`] then gets the pages and frames, and their events. Workers never leave this
//! module.

mod browser;
mod checks;
mod discovery;
mod error;
mod flags;
mod intercept;
mod network;
mod options;
mod preferences;
mod process;
mod scratch;
mod seat;
mod setup;
mod sockets;
mod state;
mod storage;
mod switchboard;
mod visitor;

use followspot_cdp::{Event, Session};
use followspot_policy::Refusal;
use url::Url;

pub use discovery::find_browser;
pub use error::Error;
pub use options::{LaunchOptions, NetworkOptions, ProxyOption, ProxySettings};
pub use scratch::TempDir;
pub use seat::BrowserContext;
pub use state::{Cookie, OriginStorage, SameSite, StorageItem, StorageState};

/// A page or an out-of-process frame, as it was when it was attached.
#[derive(Debug, Clone)]
pub struct TargetInfo {
    /// The target's id, which is also the id of its topmost frame.
    pub id: String,
    /// A tab, rather than a frame inside one.
    pub is_page: bool,
    /// Its address; often empty while it is new.
    pub url: String,
    /// Its title.
    pub title: String,
    /// The target that opened it.
    pub opener_id: Option<String>,
    /// Whether it is new, and paused before its first script.
    pub waiting: bool,
}

/// Receives a seat's targets and events. No method may block.
pub trait TargetListener: Send + Sync {
    /// A page or out-of-process frame of this seat, below the session `parent`. Commands sent here
    /// run before it is resumed. The `Fetch` domain, focus, user agent and locale are the host's.
    fn attached(&self, session: Session, parent: Option<&str>, target: &TargetInfo);
    /// A worker, below the session `parent` if it is a dedicated one. Only its `Network` events follow.
    fn worker_attached(&self, _session: Session, _parent: Option<&str>, _url: &str) {}
    /// An event of one of those sessions, or the root's `Target` event about one. `Browser.download*`
    /// events name no context, so they come from every seat of the browser.
    fn event(&self, event: &Event);
    /// The policy is about to stop a frame's navigation, which leaves its document in place.
    fn refused(&self, _frame_id: &str, _url: &Url, _refusal: &Refusal) {}
    /// The same for a redirect to a URL that would start another program.
    fn refused_scheme(&self, _frame_id: &str, _url: &str) {}
    /// The browser is gone, or the seat was closed.
    fn disconnected(&self);
}
