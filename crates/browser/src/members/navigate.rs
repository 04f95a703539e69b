//! `navigate`: to an address, or through the tab's history.

use std::time::Duration;

use followspot_policy::{AddressError, parse_address};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::time::timeout;
use url::Url;

use crate::call::Call;
use crate::driver::Driver;
use crate::error::{Error, Result};
use crate::loading::{Arrival, StopOnDrop};
use crate::tabs::{Change, RefusalReason, TabId};

/// How long the way back from an error page may take.
const RETREAT: Duration = Duration::from_secs(3);
/// How often an address is tried again after the page before it has reloaded itself over it.
const MAX_UNDONE: u32 = 10;

pub(crate) enum Destination {
    Address(Url),
    /// This many entries on in the history.
    History(isize),
    Reload,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct History {
    current_index: usize,
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    id: i64,
    url: String,
    #[serde(default, rename = "transitionType")]
    transition: String,
}

impl Driver {
    /// Reads what a model gave as an address. A refusal is entered in the observation.
    pub(crate) fn destination(&self, text: &str, tab: Option<&str>) -> Result<Destination> {
        let checked = match text.trim().to_ascii_lowercase().as_str() {
            "back" => return Ok(Destination::History(-1)),
            "forward" => return Ok(Destination::History(1)),
            "reload" => return Ok(Destination::Reload),
            _ => parse_address(text)
                .map_err(Error::from)
                .and_then(|url| Ok(self.context.policy().check_url(&url).map(|()| url)?)),
        };
        checked.map(Destination::Address).inspect_err(|error| {
            let reason = match error {
                Error::Address(AddressError::Malformed | AddressError::Relative) => return,
                Error::Address(_) => RefusalReason::Unsupported,
                _ => RefusalReason::Policy,
            };
            let mut state = self.tracker.state();
            let tab_id = state.resolve(tab).ok();
            state.observation.push(Change::NavigationRefused { tab_id, reason });
        })
    }

    /// The SDK's `urlPolicy`: what `navigate` or `new_tab` would open for this, or why they would not.
    pub fn check_address(&self, text: &str, tab: Option<&str>) -> Result<String> {
        Ok(match self.destination(text, tab)? {
            Destination::Address(url) => url.into(),
            _ => text.trim().to_ascii_lowercase(),
        })
    }
}

impl Call<'_> {
    async fn history(&self, tab: TabId) -> Result<History> {
        Ok(self.session(tab)?.send_raw("Page.getNavigationHistory", json!({})).await?)
    }

    /// Whether a reload could send a form again.
    async fn is_form_result(&self, tab: TabId) -> Result<bool> {
        let top = self.tracker.state().top(tab).map(|top| (top.commits, top.posted));
        match top.ok_or(Error::Interrupted)? {
            // The request for a document that was loaded before we attached was not seen.
            (0, _) => {
                let History { current_index, entries } = self.history(tab).await?;
                Ok(entries.get(current_index).is_some_and(|entry| entry.transition == "form_submit"))
            }
            (_, posted) => Ok(posted),
        }
    }

    async fn travel(&self, tab: TabId, steps: isize) -> Result<Arrival> {
        let history = self.history(tab).await?;
        let entry =
            history.current_index.checked_add_signed(steps).and_then(|index| history.entries.get(index));
        let entry = entry.ok_or(Error::NoHistory(if steps < 0 { "back" } else { "forward" }))?;
        if let Ok(url) = Url::parse(&entry.url) {
            self.driver.context.policy().check_url(&url)?;
        }
        self.commit(tab, |session| {
            let sent =
                session.send_raw::<IgnoredAny>("Page.navigateToHistoryEntry", json!({ "entryId": entry.id }));
            async { Ok(sent.await.map(drop)?) }
        })
        .await
    }

    /// Leaves the browser's error page for the page before it, and hands back the error.
    pub(crate) async fn retreat(&self, tab: TabId, error: Error) -> Error {
        if self.tracker.state().top(tab).is_some_and(|top| top.is_error_page) {
            let back = async {
                // The browser takes no history command until the error page is in place.
                self.await_load(tab).await?;
                self.travel(tab, -1).await?;
                self.await_load(tab).await
            };
            let _ = timeout(RETREAT, back).await;
        }
        error
    }

    async fn go_for_good(&self, tab: TabId, url: &Url) -> Result<Arrival> {
        let undone = || self.tracker.state().top(tab).map(|top| top.undone);
        for _ in 0..MAX_UNDONE {
            let before = undone();
            let arrival = self.go(tab, url).await;
            if undone() == before {
                return arrival;
            }
        }
        Err(Error::Restless)
    }

    async fn set_out(&self, tab: TabId, destination: &Destination) -> Result<Arrival> {
        match destination {
            Destination::Address(url) => self.go_for_good(tab, url).await,
            Destination::History(steps) => self.travel(tab, *steps).await,
            Destination::Reload if self.is_form_result(tab).await? => Err(Error::Resubmission),
            Destination::Reload => {
                self.commit(tab, |session| {
                    let sent = session.send_raw::<IgnoredAny>("Page.reload", json!({}));
                    async { Ok(sent.await.map(drop)?) }
                })
                .await
            }
        }
    }

    pub(super) async fn visit(&self, tab: TabId, destination: &Destination) -> Result<String> {
        self.enter(tab, true);
        let mut arrival = self.set_out(tab, destination).await;
        // The news of a renderer's death can come after the command that was to replace it.
        if matches!(arrival, Err(Error::Interrupted)) && !matches!(destination, Destination::History(_)) {
            arrival = self.set_out(tab, destination).await;
        }
        self.enter(tab, false);
        let mut stop = StopOnDrop { tracker: self.tracker, tab, armed: true };
        let described = match arrival {
            Ok(Arrival::Page) => self.describe_page(tab, "Loaded").await,
            Ok(Arrival::Download) => {
                self.driver.downloads.announced(self.tracker).await;
                Ok("That address is a file to download, not a page. The tab stays as it was.".into())
            }
            Ok(Arrival::Nothing) => {
                Ok("The server sent nothing to show, or the load was stopped. The tab stays as it was."
                    .into())
            }
            Err(error) => Err(error),
        };
        stop.armed = false;
        match described {
            // The error says so itself.
            Err(error @ (Error::Refused(_) | Error::External)) => {
                self.tracker.state().forget_refusals();
                Err(self.retreat(tab, error).await)
            }
            Err(error) if matches!(destination, Destination::Address(_)) => {
                Err(self.retreat(tab, error).await)
            }
            other => other,
        }
    }
}

pub(super) async fn navigate(call: &Call<'_>, name: Option<&str>, text: &str) -> Result<String> {
    let destination = call.driver.destination(text, name)?;
    let resolved = call.tracker.state().resolve(name);
    let tab = match resolved {
        Err(Error::NoTab) => call.driver.open_tab(true).await?,
        other => other?,
    };
    if !matches!(destination, Destination::Address(_)) {
        call.check_approval(tab)?;
    }
    call.approved_at.lock().take();
    let stillborn = {
        let state = call.tracker.state();
        state
            .tab(tab)
            .zip(state.top(tab))
            .is_some_and(|(tab, top)| tab.crashed && top.page_context.is_empty())
    };
    // A tab whose first renderer died before its set-up would never tell of its pages.
    if stillborn {
        return replace(call, tab, destination).await;
    }
    match call.visit(tab, &destination).await {
        Err(Error::Unresponsive(_)) => replace(call, tab, destination).await,
        result => result,
    }
}

/// No command reaches a tab that is stuck for good, so another takes its place.
async fn replace(call: &Call<'_>, stuck: TabId, destination: Destination) -> Result<String> {
    let destination = match destination {
        Destination::History(_) => return Err(Error::Unresponsive(stuck)),
        Destination::Reload => {
            let url = call.tracker.state().top(stuck).map(|top| top.url.clone()).unwrap_or_default();
            call.driver.destination(&url, None).map_err(|_| Error::Unresponsive(stuck))?
        }
        address @ Destination::Address(_) => address,
    };
    let tab = call.driver.open_tab(true).await?;
    call.driver.discard_tab(stuck);
    let text = format!("Tab {stuck} was not responding and has been closed. The active tab is now {tab}.");
    call.tracker.state().note(text, None);
    call.visit(tab, &destination).await
}
