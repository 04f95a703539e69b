//! The state that a browser context shares with the connection's reader task.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use followspot_cdp::protocol::browser::BrowserContextId;
use parking_lot::Mutex;

use super::TargetListener;
use crate::options::network::Network;
use crate::options::storage_state::web_origin;

/// The most origins whose local storage is saved.
const MAX_ORIGINS: usize = 1000;

/// How a context's network policy is enforced.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Enforcement {
    /// By the proxy server, which sees every connection.
    Proxy,
    /// By the debugging protocol alone, on a browser that we did not launch.
    #[default]
    Interception,
    /// Not at all: the context only observes.
    None,
}

#[derive(Default)]
pub(crate) struct ContextState {
    /// `None` for the browser's default context.
    pub id: Option<BrowserContextId>,
    pub network: Network,
    pub enforcement: Enforcement,
    /// The credentials for the browser's proxy.
    pub login: Option<(String, String)>,
    /// The latest requests that were given that login. A second challenge means that it was wrong.
    pub challenged: Mutex<VecDeque<String>>,
    pub listener: Mutex<Option<Arc<dyn TargetListener>>>,
    /// The browser cannot list the origins that have local storage, so visited ones are recorded.
    pub origins: Mutex<BTreeSet<String>>,
    /// How many internal tabs are being opened.
    pub opening_tabs: AtomicUsize,
}

impl ContextState {
    pub fn listener(&self) -> Option<Arc<dyn TargetListener>> {
        self.listener.lock().clone()
    }

    /// Whether new targets can go to the listener now.
    pub fn is_ready(&self) -> bool {
        self.listener().is_some() && self.opening_tabs.load(Ordering::SeqCst) == 0
    }

    /// Notifies the listener and drops it, since it may hold a reference to the context.
    pub fn disconnect_listener(&self) {
        let listener = self.listener.lock().take();
        if let Some(listener) = listener {
            listener.disconnected();
        }
    }

    pub fn record_origin(&self, url: &str) {
        let mut origins = self.origins.lock();
        if origins.len() < MAX_ORIGINS {
            origins.extend(web_origin(url));
        }
    }
}
