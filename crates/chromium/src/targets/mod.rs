//! Pages, frames and workers: attaching to them, setting them up and routing their events.

mod intercept;
pub(crate) mod router;
pub(crate) mod setup;
mod sockets;
pub(crate) mod state;

use followspot_cdp::{Event, Session};
use followspot_policy::Refusal;
use url::Url;

/// A page or an out-of-process frame, as it was when it was attached.
#[derive(Debug, Clone)]
pub struct TargetInfo {
    /// The target's id, which is also the id of its top frame.
    pub id: String,
    /// A tab, rather than a frame inside one.
    pub is_page: bool,
    /// Its URL; often empty while it is new.
    pub url: String,
    /// Its title.
    pub title: String,
    /// The target that opened it.
    pub opener_id: Option<String>,
    /// Whether it is new, and paused before its first script.
    pub waiting: bool,
}

/// Receives a context's targets and events. No method may block.
pub trait TargetListener: Send + Sync {
    /// A page or out-of-process frame of this context, below the session `parent`. Commands sent here
    /// run before it is resumed. This crate manages the `Fetch` domain, focus, user agent and locale.
    fn attached(&self, session: Session, parent: Option<&str>, target: &TargetInfo);
    /// A worker, below the session `parent` if it is a dedicated one. Only its `Network` events follow.
    fn worker_attached(&self, _session: Session, _parent: Option<&str>, _url: &str) {}
    /// An event of one of those sessions, or the root's `Target` event about one. `Browser.download*`
    /// events name no context, so they come from every context of the browser.
    fn event(&self, event: &Event);
    /// The policy is about to stop a frame's navigation, which leaves its document in place.
    fn refused(&self, _frame_id: &str, _url: &Url, _refusal: &Refusal) {}
    /// The same for a redirect to a URL that would start another program.
    fn refused_scheme(&self, _frame_id: &str, _url: &str) {}
    /// The browser is gone, or the context was closed.
    fn disconnected(&self);
}
