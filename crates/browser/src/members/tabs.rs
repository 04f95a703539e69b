//! Opening, switching and closing tabs.

use followspot_cdp::protocol::target::{CloseTargetParams, CreateTargetParams};
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::sync::oneshot;

use super::navigate::Destination;
use crate::call::Call;
use crate::driver::Driver;
use crate::error::{Error, Result};
use crate::tabs::{MAX_TABS, TabId};

/// The address of a new tab that is not the agent's. It is attached before we learn its id.
pub(crate) const UNLISTED: &str = "about:blank#followspot-unlisted";

/// Closes a new tab unless its call gets as far as to tell of it.
struct CloseOnDrop<'a>(&'a Driver, Option<TabId>);

impl Drop for CloseOnDrop<'_> {
    fn drop(&mut self) {
        self.1.into_iter().for_each(|tab| self.0.discard_tab(tab));
    }
}

impl Driver {
    /// Opens an empty tab. One that is not `listed` is in no report, and is never active.
    pub(crate) async fn open_tab(&self, listed: bool) -> Result<TabId> {
        match self.try_open_tab(listed).await {
            // The spare renderer that it was given had died, and its set-up is lost.
            Err(Error::Interrupted) => self.try_open_tab(listed).await,
            result => result,
        }
    }

    async fn try_open_tab(&self, listed: bool) -> Result<TabId> {
        let params = CreateTargetParams {
            browser_context_id: self.context.context_id().map(|id| id.to_owned().into()),
            background: (!listed).then_some(true),
            ..CreateTargetParams::new(if listed { "about:blank" } else { UNLISTED })
        };
        let (created, root) = (self.context.root().send(params), self.context.root().clone());
        let (sender, receiver) = oneshot::channel();
        // The tab opens even if the call is cancelled now, and then nobody wants it.
        tokio::spawn(async move {
            if let Err(Ok(unwanted)) = sender.send(created.await) {
                root.send_as::<IgnoredAny>(CloseTargetParams::new(unwanted.target_id));
            }
        });
        let target = receiver.await.map_err(|_| Error::Gone)??.target_id;
        let id = self.tracker.update(|state| {
            let tab =
                state.tabs.iter_mut().find(|tab| tab.target == target.as_ref()).ok_or(Error::Interrupted)?;
            tab.ours = true;
            let id = tab.id;
            state.activate(id);
            Ok::<_, Error>(id)
        })?;
        // A navigation that overtook the tab's set-up would commit unheard.
        let mut unfinished = CloseOnDrop(self, Some(id));
        self.tracker.top_world(id).await?;
        unfinished.1 = None;
        Ok(id)
    }

    /// Makes the tab the active one, and wakes it if its browser has frozen it.
    pub(crate) fn bring_to_front(&self, id: TabId) {
        let mut state = self.tracker.state();
        let was_active = state.active() == Some(id);
        state.activate(id);
        if let Some(tab) = state.tab(id).filter(|tab| !was_active || !tab.ours) {
            tab.session.post_raw("Page.bringToFront", json!({}));
        }
    }

    /// Closes a tab without waiting for it to go. Its page gets no say.
    pub(crate) fn discard_tab(&self, id: TabId) {
        self.tracker.update(|state| {
            state.unlist(id);
            if let Some(tab) = state.tab(id) {
                self.context.root().send_as::<IgnoredAny>(CloseTargetParams::new(tab.target.clone()));
            }
        });
    }
}

pub(super) async fn new_tab(call: &Call<'_>, url: Option<&str>) -> Result<String> {
    let destination = url.map(|url| call.driver.destination(url, Some(""))).transpose()?;
    if destination.as_ref().is_some_and(|destination| !matches!(destination, Destination::Address(_))) {
        return Err(Error::NoHistory("back or forward"));
    }
    if call.tracker.state().listed() >= MAX_TABS {
        return Err(Error::TooManyTabs(MAX_TABS));
    }
    let tab = call.driver.open_tab(true).await?;
    let opened = format!("Opened tab {tab}, now the active tab.");
    let Some(destination) = destination else { return Ok(opened) };
    let mut unfinished = CloseOnDrop(call.driver, Some(tab));
    let loaded = call.visit(tab, &destination).await?;
    unfinished.1 = None;
    Ok(format!("{opened} {loaded}"))
}

pub(super) async fn switch_tab(call: &Call<'_>, name: Option<&str>) -> Result<String> {
    let tab = call.tracker.state().resolve(name)?;
    call.driver.bring_to_front(tab);
    let switched = format!("Tab {tab} is now the active tab.");
    Ok(match call.tab(name) {
        Ok(_) if call.reveals => format!("{switched} {}", call.describe_page(tab, "It shows").await?),
        Ok(_) => switched,
        Err(error) => format!("{switched} {error}"),
    })
}

pub(super) async fn close_tab(call: &Call<'_>, name: Option<&str>) -> Result<String> {
    let tab = call.tracker.state().resolve(name)?;
    // A browser with a window exits with its last tab.
    if call.tracker.state().listed() == 1 {
        call.driver.open_tab(true).await?;
    }
    call.driver.discard_tab(tab);
    let active = call.tracker.state().resolve(None)?;
    Ok(format!("Closed tab {tab}. The active tab is {active}."))
}
