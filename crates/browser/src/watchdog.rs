//! Frees a page whose script never yields, so that a call does not wait for its whole deadline.

use std::collections::HashMap;
use std::sync::atomic::Ordering;
use std::time::Duration;

use followspot_cdp::Session;
use futures_util::future::join_all;
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::time::{sleep, timeout};

use crate::call::Call;
use crate::tabs::{Navigation, TabId};

/// Most calls end before this, and so cost no ping.
const INTERVAL: Duration = Duration::from_millis(300);
/// A script may block its page for this long, or for half of a shorter deadline.
const PATIENCE: Duration = Duration::from_secs(4);

impl Call<'_> {
    pub(crate) async fn watch_for_hangs<T>(&self) -> T {
        loop {
            sleep(INTERVAL).await;
            let Some(tab) = self.current_tab() else { continue };
            let sessions: HashMap<_, _> = (self.tracker.state().frames.values())
                .filter(|frame| frame.tab == tab)
                .map(|frame| (frame.session.id().to_owned(), frame.session.clone()))
                .collect();
            // One that has been freed, or has answered, must not wait for another that is loading.
            join_all(sessions.values().map(|session| self.free_if_hung(tab, session, false))).await;
        }
    }

    /// Ends the running script if the page does not answer in time. The browser holds commands back
    /// during a navigation, so silence then proves nothing, unless the ping went `ahead` of it.
    pub(crate) async fn free_if_hung(&self, tab: TabId, session: &Session, ahead: bool) {
        let excused = || {
            let state = self.tracker.state();
            let navigating = (state.frames.values()).any(|frame| {
                frame.session.id() == session.id()
                    && frame.parent.is_none()
                    && matches!(frame.navigation, Navigation::Started(_))
            });
            state.tab(tab).is_none_or(|tab| tab.dialog_open || tab.crashed)
                || (navigating && !ahead)
                || self.tracker.own_work.load(Ordering::Relaxed) > 0
        };
        if excused() {
            return;
        }
        let patience = PATIENCE.min(self.timeouts.action() / 2) / if ahead { 2 } else { 1 };
        let ping = session.send_raw::<IgnoredAny>("Runtime.evaluate", json!({ "expression": "0" }));
        if timeout(patience, ping).await.is_ok() || excused() {
            return;
        }
        let stopped = session.send_raw::<IgnoredAny>("Runtime.terminateExecution", json!({}));
        self.tracker.state().note("A script kept the page from responding and was stopped. The page may not work until it is reloaded.".to_owned(), None);
        let _ = timeout(INTERVAL, stopped).await;
    }
}
