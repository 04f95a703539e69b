//! Waits for navigations, and says how they ended.

use std::time::Duration;

use followspot_cdp::Session;
use followspot_cdp::protocol::page::NavigateParams;
use followspot_proxy::ConnectionError;
use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, timeout_at};
use url::Url;

use crate::call::Call;
use crate::error::{Error, Result};
use crate::tabs::{Navigation, Setback, TabId};
use crate::tracker::Tracker;

/// A navigation that a page asks for starts within this, or never: `mailto:`, or one that is cancelled.
const START_PATIENCE: Duration = Duration::from_millis(500);
/// How many documents in a row a page may send itself through; fewer if they are slow.
const MAX_HOPS: u32 = 10;

/// Stops a load that is still under way when its call is cancelled or runs out of time.
pub(crate) struct StopOnDrop<'a> {
    pub tracker: &'a Tracker,
    pub tab: TabId,
    pub armed: bool,
}

impl Drop for StopOnDrop<'_> {
    fn drop(&mut self) {
        if let Some(tab) = self.tracker.state().tab(self.tab).filter(|_| self.armed) {
            tab.session.post_raw("Page.stopLoading", json!({}));
        }
    }
}

/// How a navigation of a top frame ended, short of failing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arrival {
    /// A new document has committed, or the address has changed within the old one.
    Page,
    Download,
    /// The server sent nothing to show, as with status 204.
    Nothing,
}

impl Call<'_> {
    /// Waits until the frame's navigation, if it has one, has committed or ended.
    pub(crate) async fn await_commit(&self, frame: &str) {
        loop {
            let navigation = self
                .tracker
                .state()
                .frames
                .get(frame)
                .map(|frame| frame.navigation.clone())
                .unwrap_or_default();
            let moved_on = self.tracker.until(|state| {
                state.frames.get(frame).is_none_or(|frame| frame.navigation != navigation).then_some(())
            });
            match navigation {
                Navigation::Idle => return,
                Navigation::Started(_) => moved_on.await,
                Navigation::Requested(at) => {
                    if timeout_at(at + START_PATIENCE, moved_on).await.is_err() {
                        self.tracker.update(|state| {
                            state.frames.get_mut(frame).map(|frame| frame.navigation = Navigation::Idle)
                        });
                    }
                }
            }
        }
    }

    /// Waits until the frame has a parsed document, or one that has been parsing for too long.
    pub(crate) async fn await_frame(&self, frame: &str) {
        // A page that sends itself on is followed, but not round and round.
        let started = Instant::now();
        for hop in 0..MAX_HOPS {
            if hop > MAX_HOPS / 3 && started.elapsed() > self.timeouts.loading() {
                return;
            }
            self.await_commit(frame).await;
            let Some(committed) = self.tracker.state().frames.get(frame).map(|frame| frame.committed) else {
                return;
            };
            let done = self.tracker.until(|state| match state.frames.get(frame) {
                Some(frame) if frame.navigation != Navigation::Idle || frame.committed != committed => {
                    Some(false)
                }
                Some(frame) => frame.parsed.then_some(true),
                None => Some(true),
            });
            if timeout_at(committed + self.timeouts.loading(), done).await.unwrap_or(true) {
                return;
            }
        }
    }

    /// Waits for the tab's own document, then briefly for the frames that are loading in it.
    pub(crate) async fn await_load(&self, tab: TabId) -> Result<()> {
        let top = self.tracker.state().tab(tab).map(|tab| tab.target.clone()).ok_or(Error::Interrupted)?;
        self.await_frame(&top).await;
        let Some(committed) = self.tracker.state().top(tab).map(|top| top.committed) else {
            return Err(Error::Interrupted);
        };
        let frames = self.tracker.until(|state| {
            let mut frames = state.frames.values().filter(|frame| frame.tab == tab && frame.parent.is_some());
            frames
                .all(|frame| frame.parsed && !matches!(frame.navigation, Navigation::Started(_)))
                .then_some(())
        });
        let patience = (committed + self.timeouts.loading()).min(Instant::now() + Duration::from_secs(1));
        let _ = timeout_at(patience, frames).await;
        Ok(())
    }

    /// Why the tab's latest navigation to `url` failed, in the gate's words if it has any.
    pub(crate) fn load_error(&self, url: &str, code: &str) -> Error {
        let from_gate = Url::parse(url).ok().and_then(|url| self.driver.context.failure(&url));
        match (from_gate, code) {
            (Some(ConnectionError::Refused(refusal)), _) => Error::Refused(refusal),
            (Some(failure), _) => Error::LoadFailed(failure),
            (None, "net::ERR_CACHE_MISS") => Error::Resubmission,
            (None, "net::ERR_NAME_NOT_RESOLVED") => Error::LoadFailed(ConnectionError::Dns),
            (None, "net::ERR_CONNECTION_REFUSED") => Error::LoadFailed(ConnectionError::ConnectionRefused),
            (None, code) => Error::LoadFailed(ConnectionError::Other(
                code.chars().filter(char::is_ascii_graphic).take(60).collect(),
            )),
        }
    }

    /// How the tab's latest navigation ended. `commits` is the top frame's count from before it.
    pub(crate) fn arrival(&self, tab: TabId, commits: u32) -> Result<Arrival> {
        let (url, setback, is_error_page, committed, status) = {
            let state = self.tracker.state();
            let top = state.top(tab).ok_or(Error::Interrupted)?;
            (top.url.clone(), top.setback.clone(), top.is_error_page, top.commits != commits, top.status)
        };
        match setback {
            Some(Setback::Refused(refusal)) if !committed || is_error_page => Err(Error::Refused(refusal)),
            Some(Setback::External) => Err(Error::External),
            Some(Setback::Download) if !committed => Ok(Arrival::Download),
            Some(Setback::Failed(_)) if !committed => Ok(Arrival::Nothing),
            _ if is_error_page && status == Some(401) => Err(Error::LoadFailed(ConnectionError::Other(
                "the server wants an HTTP login (HTTP 401)".into(),
            ))),
            // The browser shows its own page in place of an empty one with an error status.
            _ if is_error_page && status.is_some_and(|status| status >= 400) => {
                Err(Error::LoadFailed(ConnectionError::Other(format!(
                    "the server answered HTTP {} with nothing to show",
                    status.unwrap_or(0)
                ))))
            }
            Some(Setback::Failed(code)) if is_error_page => Err(self.load_error(&url, &code)),
            _ if is_error_page => Err(self.load_error(&url, "the browser shows an error page")),
            _ => Ok(Arrival::Page),
        }
    }

    /// Sends a command that navigates the tab, and waits for the commit.
    pub(crate) async fn commit<F>(&self, tab: TabId, start: impl FnOnce(&Session) -> F) -> Result<Arrival>
    where
        F: Future<Output = Result<()>>,
    {
        let session = self.session(tab)?;
        self.tracker.drop_dialog(tab);
        self.rouse(tab, &session).await?;
        let (frame, commits) = self.tracker.update(|state| {
            let frame = state.tab(tab).map(|tab| tab.target.clone()).unwrap_or_default();
            let commits = state.frames.get_mut(&frame).map_or(0, |top| {
                (top.navigation, top.setback) = (Navigation::Requested(Instant::now()), None);
                top.commits
            });
            (frame, commits)
        });
        let mut stop = StopOnDrop { tracker: self.tracker, tab, armed: true };
        let navigating = async {
            start(&session).await?;
            self.await_commit(&frame).await;
            Ok::<_, Error>(())
        };
        tokio::select! {
            biased;
            result = navigating => result?,
            error = self.watch_departure(tab, &session) => return Err(error),
        }
        stop.armed = false;
        self.arrival(tab, commits)
    }

    /// Navigates the tab as far as the commit. The address must have passed the policy.
    pub(crate) async fn go(&self, tab: TabId, url: &Url) -> Result<Arrival> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Reply {
            loader_id: Option<String>,
            error_text: Option<String>,
            #[serde(default)]
            is_download: bool,
        }
        self.commit(tab, |session| {
            let reply = session.send_as::<Reply>(NavigateParams::new(url.as_str()));
            async move {
                let reply = reply.await?;
                self.tracker.update(|state| {
                    let frame = state.tab(tab).map(|tab| tab.target.clone()).unwrap_or_default();
                    let Some(top) = state.frames.get_mut(&frame) else { return };
                    if reply.is_download {
                        top.setback = Some(Setback::Download);
                    } else if let Some(code) = &reply.error_text {
                        top.setback.get_or_insert(Setback::Failed(code.clone()));
                    }
                    let stayed = reply.loader_id.is_none() && top.url == url.as_str();
                    if stayed || reply.error_text.as_deref() == Some("net::ERR_ABORTED") {
                        top.navigation = Navigation::Idle;
                    }
                });
                Ok(())
            }
        })
        .await
    }
}
