//! Navigates a tab, waits for navigations, and says how they ended.

use std::time::Duration;

use followspot_cdp::Command;
use followspot_cdp::protocol::page::{
    GetNavigationHistoryParams, NavigateParams, NavigateToHistoryEntryParams, ReloadParams,
};
use followspot_proxy::ConnectionError;
use scopeguard::{ScopeGuard, guard};
use serde::Deserialize;
use tokio::time::{Instant, timeout, timeout_at};
use url::Url;

use crate::error::{Error, Result};
use crate::progress::retry;
use crate::state::{Frame, Navigation, NavigationFailure};
use crate::tabs::{Tab, dismiss_pending_dialog};
use crate::watchdog;

/// A navigation that a page asks for starts within this, or has been cancelled.
const START_TIMEOUT: Duration = Duration::from_millis(500);
/// How many client redirects are followed; fewer if they are slow.
const MAX_REDIRECTS: u32 = 10;
const MAX_ATTEMPTS: u32 = 10;
const LEAVE_ERROR_PAGE_TIMEOUT: Duration = Duration::from_secs(3);

pub enum Destination {
    /// It must have passed the policy.
    Url(Url),
    /// This many entries on in the history.
    History(isize),
    Reload,
}

/// How a navigation of a top frame ended, short of failing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NavigationResult {
    /// A new document has committed, or the URL has changed within the old one.
    Page,
    Download,
    /// The server sent nothing to show, as with status 204.
    NoContent,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct History {
    current_index: usize,
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    id: i64,
    url: String,
    #[serde(default)]
    transition_type: String,
}

/// The reply to `Page.navigate`. The other commands that navigate have none of these fields.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Reply {
    frame_id: Option<String>,
    loader_id: Option<String>,
    error_text: Option<String>,
    is_download: bool,
}

/// Runs `work`, and stops the tab's load if that is cancelled or times out.
pub async fn stopping_if_dropped<T>(tab: Tab<'_>, work: impl Future<Output = T>) -> T {
    let unfinished = guard(tab, Tab::stop_loading);
    let result = work.await;
    ScopeGuard::into_inner(unfinished);
    result
}

/// Navigates the tab as far as the commit. A crashed tab is revived.
pub async fn navigate(tab: Tab<'_>, destination: &Destination) -> Result<NavigationResult> {
    tab.progress.set_tab(tab.id, false);
    // The old page can reload itself over the new one, and the news of a renderer's death can come
    // after the command that was to replace it. A step through the history cannot be repeated.
    let attempts = if matches!(destination, Destination::History(_)) { 1 } else { MAX_ATTEMPTS };
    let is_retried = |error: &Error| matches!(error, Error::KeepsNavigating | Error::Interrupted);
    let result = retry(attempts, is_retried, || try_navigate(tab, destination)).await;
    tab.progress.set_tab(tab.id, true);
    result
}

async fn try_navigate(tab: Tab<'_>, destination: &Destination) -> Result<NavigationResult> {
    match destination {
        Destination::Url(url) => {
            let superseded = tab.top(|top| top.superseded)?;
            let result = commit(tab, NavigateParams::new(url.as_str()), url.as_str()).await;
            if tab.top(|top| top.superseded)? == superseded { result } else { Err(Error::KeepsNavigating) }
        }
        Destination::History(steps) => {
            let entry = history_entry(tab, *steps).await?;
            let entry = entry.ok_or(Error::NoHistory(if *steps < 0 { "back" } else { "forward" }))?;
            if let Ok(url) = Url::parse(&entry.url) {
                tab.manager.context.policy().check_url(&url)?;
            }
            commit(tab, NavigateToHistoryEntryParams::new(entry.id), "").await
        }
        Destination::Reload if is_form_result(tab).await? => Err(Error::Resubmission),
        Destination::Reload => commit(tab, ReloadParams::default(), "").await,
    }
}

async fn history_entry(tab: Tab<'_>, steps: isize) -> Result<Option<Entry>> {
    let History { current_index, entries } = tab.session()?.send_as(GetNavigationHistoryParams {}).await?;
    Ok(current_index.checked_add_signed(steps).and_then(|index| entries.into_iter().nth(index)))
}

/// Whether a reload could send a form again.
async fn is_form_result(tab: Tab<'_>) -> Result<bool> {
    match tab.top(|top| (top.commits, top.document.request.is_post))? {
        // The request for a document that was loaded before we attached was not seen.
        (0, _) => {
            Ok(history_entry(tab, 0).await?.is_some_and(|entry| entry.transition_type == "form_submit"))
        }
        (_, is_post) => Ok(is_post),
    }
}

/// Sends a command that navigates the tab, and waits for the commit.
async fn commit(tab: Tab<'_>, command: impl Command, url: &str) -> Result<NavigationResult> {
    let session = tab.session()?;
    dismiss_pending_dialog(tab, &session);
    watchdog::ensure_responsive(tab, &session).await?;
    let (frame, commits) = tab.top(|top| (top.id.clone(), top.commits))?;
    let update = |change: &dyn Fn(&mut Frame)| tab.manager.update(|state| state.top_mut(tab.id).map(change));
    update(&|top| top.request_navigation(Instant::now()));
    let unfinished = guard(tab, Tab::stop_loading);
    let navigating = async {
        let reply: Reply = session.send_as(command).await?;
        update(&|top| {
            if reply.is_download {
                top.failure = Some(NavigationFailure::Download);
            } else if let Some(code) = &reply.error_text {
                top.failure.get_or_insert(NavigationFailure::Network(code.clone()));
            }
            let stayed = reply.frame_id.is_some() && reply.loader_id.is_none() && top.url == url;
            if stayed || reply.error_text.as_deref() == Some("net::ERR_ABORTED") {
                top.navigation = Navigation::Idle;
            }
        });
        wait_for_commit(tab, &frame).await;
        Ok::<_, Error>(())
    };
    tokio::select! {
        biased;
        result = navigating => result?,
        error = watchdog::watch_navigation(tab, &session) => return Err(error),
    }
    ScopeGuard::into_inner(unfinished);
    result_since(tab, commits)
}

/// Goes back from the browser's error page, if the tab shows it.
pub async fn leave_error_page(tab: Tab<'_>) {
    let back = async {
        // The browser takes no history command until the error page is in place.
        wait_for_load(tab).await?;
        try_navigate(tab, &Destination::History(-1)).await?;
        wait_for_load(tab).await
    };
    if tab.shows_error_page() {
        let _ = timeout(LEAVE_ERROR_PAGE_TIMEOUT, back).await;
    }
}

/// Waits until the frame's navigation, if it has one, has committed or ended.
async fn wait_for_commit(tab: Tab<'_>, id: &str) {
    loop {
        let navigation =
            tab.manager.state().frame(id).map(|frame| frame.navigation.clone()).unwrap_or_default();
        let changed =
            tab.manager.wait_for(|state| state.frame(id).is_none_or(|frame| frame.navigation != navigation));
        match navigation {
            Navigation::Idle => return,
            Navigation::Started(_) => changed.await,
            Navigation::Requested(at) => {
                if timeout_at(at + START_TIMEOUT, changed).await.is_err() {
                    tab.manager
                        .update(|state| state.frame_mut(id).map(|frame| frame.navigation = Navigation::Idle));
                }
            }
        }
    }
}

/// Waits until the frame has a parsed document, or one that has been parsing for too long.
pub async fn wait_for_frame(tab: Tab<'_>, id: &str) {
    let (started, loading) = (Instant::now(), tab.timeouts().loading());
    for redirects in 0..MAX_REDIRECTS {
        if redirects > MAX_REDIRECTS / 3 && started.elapsed() > loading {
            return;
        }
        wait_for_commit(tab, id).await;
        let Some(committed) = tab.manager.state().frame(id).map(|frame| frame.committed) else { return };
        let is_done = tab.manager.until(|state| match state.frame(id) {
            Some(frame) if frame.navigation != Navigation::Idle || frame.committed != committed => {
                Some(false)
            }
            Some(frame) => (!frame.document.parsing).then_some(true),
            None => Some(true),
        });
        if timeout_at(committed + loading, is_done).await.unwrap_or(true) {
            return;
        }
    }
}

/// Waits for the tab's own document, then briefly for the frames that are loading in it.
pub async fn wait_for_load(tab: Tab<'_>) -> Result<()> {
    wait_for_frame(tab, &tab.top(|top| top.id.clone())?).await;
    let deadline = tab.top(|top| top.committed)? + tab.timeouts().loading();
    let frames = tab.manager.wait_for(|state| !state.frames_in(tab.id).any(Frame::is_loading_child));
    let _ = timeout_at(deadline.min(Instant::now() + Duration::from_secs(1)), frames).await;
    Ok(())
}

/// The same, and fails with the cause if the tab ends up on the browser's error page.
pub async fn wait_for_page(tab: Tab<'_>) -> Result<()> {
    wait_for_load(tab).await?;
    if tab.shows_error_page() { result_since(tab, 0).and(Err(Error::ErrorPage)) } else { Ok(()) }
}

/// How the tab's latest navigation ended. `commits` is the top frame's count from before it.
pub fn result_since(tab: Tab, commits: u32) -> Result<NavigationResult> {
    let (url, failure, document, committed) =
        tab.top(|top| (top.url.clone(), top.failure.clone(), top.document.clone(), top.commits != commits))?;
    let failed = |cause: String| Err(Error::LoadFailed(ConnectionError::Other(cause)));
    match (failure, document.request.status) {
        (Some(NavigationFailure::Refused(refusal)), _) if !committed || document.is_error_page => {
            Err(refusal.into())
        }
        (Some(NavigationFailure::ExternalUrl), _) => Err(Error::ExternalUrl),
        (Some(NavigationFailure::Download), _) if !committed => Ok(NavigationResult::Download),
        (Some(NavigationFailure::Network(_)), _) if !committed => Ok(NavigationResult::NoContent),
        _ if !document.is_error_page => Ok(NavigationResult::Page),
        (_, Some(401)) => failed("the server wants an HTTP login (HTTP 401)".into()),
        // The browser shows its own page in place of an empty one with an error status.
        (_, Some(status @ 400..)) => {
            failed(format!("the server answered HTTP {status} with nothing to show"))
        }
        (Some(NavigationFailure::Network(code)), _) => Err(load_error(tab, &url, &code)),
        _ => Err(load_error(tab, &url, "the browser shows an error page")),
    }
}

/// The browser reports any failure behind a proxy as the proxy's, which knows the real cause.
fn load_error(tab: Tab, url: &str, code: &str) -> Error {
    Error::LoadFailed(match (Url::parse(url).ok().and_then(|url| tab.manager.context.failure(&url)), code) {
        (Some(ConnectionError::Refused(refusal)), _) => return refusal.into(),
        (Some(cause), _) => cause,
        (None, "net::ERR_CACHE_MISS") => return Error::Resubmission,
        (None, "net::ERR_NAME_NOT_RESOLVED") => ConnectionError::Dns,
        (None, "net::ERR_CONNECTION_REFUSED") => ConnectionError::ConnectionRefused,
        (None, code) => {
            ConnectionError::Other(code.chars().filter(char::is_ascii_graphic).take(60).collect())
        }
    })
}
