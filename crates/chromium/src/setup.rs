//! What a seat's options mean for each of its targets.

use std::collections::{BTreeSet, VecDeque};
use std::sync::Arc;

use followspot_cdp::{Pending, Session};
use parking_lot::Mutex;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use url::Url;

use super::network::Network;
use super::{TargetListener, intercept, sockets};

/// The most origins whose local storage is saved.
const MAX_ORIGINS: usize = 1000;

/// What holds a seat's pages to its policy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guard {
    /// The gate, which sees every connection.
    Gate,
    /// The debugging protocol alone, on a browser that we did not launch.
    Interception,
    /// Nothing: the seat only watches.
    None,
}

/// The part of a seat that the reader task shares.
pub(super) struct Place {
    pub context: Option<String>,
    pub network: Network,
    pub guard: Guard,
    /// What to answer when the browser's proxy asks for a login.
    pub login: Option<(String, String)>,
    /// The latest requests that were given that login. A second challenge means that it was wrong.
    pub challenged: Mutex<VecDeque<String>>,
    pub sink: Mutex<Option<Arc<dyn TargetListener>>>,
    /// The browser cannot list the origins that have local storage, so those seen are kept.
    pub origins: Mutex<BTreeSet<String>>,
}

impl Place {
    pub fn new(
        context: Option<String>,
        network: Network,
        guard: Guard,
        login: Option<(String, String)>,
    ) -> Self {
        let (challenged, sink, origins) = Default::default();
        Self { context, network, guard, login, challenged, sink, origins }
    }

    pub fn sink(&self) -> Option<Arc<dyn TargetListener>> {
        self.sink.lock().clone()
    }

    /// Tells the sink that the seat has ended, and lets go of it, since it may hold the seat.
    pub fn dismiss_sink(&self) {
        let sink = self.sink.lock().take();
        if let Some(sink) = sink {
            sink.disconnected();
        }
    }

    /// Adds the seat's context to a command's parameters.
    pub fn in_context(&self, mut params: Value) -> Value {
        if let Some(context) = &self.context {
            params["browserContextId"] = context.as_str().into();
        }
        params
    }

    pub fn note_origin(&self, address: &str) {
        if let Some(url) = Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https")) {
            let mut origins = self.origins.lock();
            if origins.len() < MAX_ORIGINS {
                origins.insert(url.origin().ascii_serialization());
            }
        }
    }

    /// Makes a tab paint, run its timers and take keys even while it is behind another.
    ///
    /// The tab's renderer must be running. Full Chromium 156 crashes it, more often than not, if this
    /// is still unanswered when the first navigation starts.
    pub fn keep_in_front(&self, session: &Session) {
        if self.guard != Guard::None {
            session.post_raw("Emulation.setFocusEmulationEnabled", json!({ "enabled": true }));
        }
    }

    /// Sends a target its settings. `kind` is the protocol's target type. All of them end with the
    /// session, so that leaving a connected browser undoes them. Returns the replies to [`Self::restrict`].
    pub fn set_up(&self, session: &Session, kind: &str) -> Vec<Pending<IgnoredAny>> {
        if self.guard == Guard::None {
            return Vec::new();
        }
        let restrictions = self.restrict(session, kind);
        let Network { user_agent, locale, .. } = &self.network;
        if user_agent.is_some() || locale.is_some() {
            let mut params = json!({ "userAgent": user_agent.as_deref().unwrap_or_default() });
            if let Some(languages) = self.network.languages() {
                params["acceptLanguage"] = languages.into();
            }
            if !matches!(kind, "page" | "iframe") {
                // A worker's requests take the override only while this domain is on.
                enable_network(session);
            }
            session.post_raw("Network.setUserAgentOverride", params);
        }
        if let Some(locale) = locale {
            session.post_raw("Emulation.setLocaleOverride", json!({ "locale": locale }));
        }
        restrictions
    }

    /// Sends the commands that hold a target to the policy.
    pub fn restrict(&self, session: &Session, kind: &str) -> Vec<Pending<IgnoredAny>> {
        let mut replies = Vec::from_iter(intercept::enable(self, session, kind));
        let policy = &self.network.route.policy;
        if self.guard == Guard::Interception && policy.has_lists() {
            replies.extend(sockets::restrict(policy, session, kind));
        }
        replies
    }
}

/// Turns the `Network` domain on, without the buffers in which it would keep every body.
pub(super) fn enable_network(session: &Session) {
    session.post_raw("Network.enable", json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0 }));
}
