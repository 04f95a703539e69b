//! `navigate`: to a URL, or through the tab's history.

use followspot_browser::Error as BrowserError;
use followspot_browser::navigation::{self, Destination, NavigationResult};
use followspot_browser::state::{Change, Notice, RefusalReason};
use followspot_browser::tabs::Tab;
use followspot_policy::{AddressError, parse_address};

use crate::action::describe_page;
use crate::call::{Call, resolve_tab};
use crate::driver::Driver;
use crate::outcome::{Changes, Error, Output, PageSource, Result, Summary};

/// Reads what a model gave as a URL. A refusal is entered in the log of changes.
pub fn parse_destination(driver: &Driver, text: &str, tab: Option<&str>) -> Result<Destination> {
    let (error, reason) = match (text.trim().to_ascii_lowercase().as_str(), parse_address(text)) {
        ("back", _) => return Ok(Destination::History(-1)),
        ("forward", _) => return Ok(Destination::History(1)),
        ("reload", _) => return Ok(Destination::Reload),
        (_, Ok(url)) => match driver.tabs.context.policy().check_url(&url) {
            Ok(()) => return Ok(Destination::Url(url)),
            Err(refusal) => (refusal.into(), RefusalReason::Policy),
        },
        (_, Err(error @ (AddressError::Malformed | AddressError::Relative))) => {
            return Err(Error::Url(error));
        }
        (_, Err(error)) => (Error::Url(error), RefusalReason::Unsupported),
    };
    let mut state = driver.tabs.state();
    let tab_id = resolve_tab(&state, tab).ok();
    state.changes.push(Change::NavigationRefused { tab_id, reason });
    Err(error)
}

/// What a navigation would open for this text, or why it would not.
pub fn check_url(driver: &Driver, text: &str, tab: Option<&str>) -> Result<String> {
    Ok(match parse_destination(driver, text, tab)? {
        Destination::Url(url) => url.into(),
        _ => text.trim().to_ascii_lowercase(),
    })
}

pub async fn visit(call: &Call<'_>, tab: Tab<'_>, destination: &Destination) -> Result<(Summary, Changes)> {
    let result = navigation::navigate(tab, destination).await;
    let describe = async {
        Ok(match result? {
            NavigationResult::Page => {
                (Summary::None, describe_page(call, tab, PageSource::Navigation).await?)
            }
            NavigationResult::Download => {
                call.driver.downloads.announced(tab.manager).await;
                (Summary::IsDownload, Changes::default())
            }
            NavigationResult::NoContent => (Summary::NoContent, Changes::default()),
        })
    };
    let described = navigation::stopping_if_dropped(tab, describe).await;
    let is_refused =
        matches!(described, Err(Error::Browser(BrowserError::Refused(_) | BrowserError::ExternalUrl)));
    if is_refused {
        // The error says so itself.
        tab.manager
            .state()
            .notices
            .take(|notice| matches!(notice, Notice::NavigationRefused { .. } | Notice::ExternalUrl { .. }));
    }
    if is_refused || (described.is_err() && matches!(destination, Destination::Url(_))) {
        navigation::leave_error_page(tab).await;
    }
    described
}

pub async fn navigate(call: &Call<'_>, tab_id: Option<&str>, text: &str) -> Result<Output> {
    let destination = parse_destination(call.driver, text, tab_id)?;
    let tab = match call.any_tab() {
        Err(Error::NoTab) => call.handle(call.driver.tabs.open_tab().await?),
        other => other?,
    };
    if !matches!(destination, Destination::Url(_)) {
        call.check_approval(tab)?;
    }
    call.forget_approval();
    // A tab whose first renderer died before its set-up would never report its pages.
    let was_never_set_up = tab.get(|tab| tab.crashed)? && tab.top(|top| top.page_context.is_empty())?;
    let visited = if was_never_set_up {
        Err(BrowserError::Unresponsive(tab.id).into())
    } else {
        visit(call, tab, &destination).await
    };
    let (summary, changes) = match visited {
        Err(Error::Browser(BrowserError::Unresponsive(_))) => replace(call, tab, destination).await?,
        other => other?,
    };
    Ok(call.outcome(summary, changes))
}

/// No command reaches a tab that is stuck for good, so another takes its place.
async fn replace(call: &Call<'_>, stuck: Tab<'_>, destination: Destination) -> Result<(Summary, Changes)> {
    let destination = match destination {
        Destination::History(_) => None,
        Destination::Reload => parse_destination(call.driver, &stuck.top(|top| top.url.clone())?, None).ok(),
        url @ Destination::Url(_) => Some(url),
    };
    let destination = destination.ok_or(BrowserError::Unresponsive(stuck.id))?;
    let tab = call.handle(stuck.manager.open_tab().await?);
    stuck.manager.close_tab(stuck.id);
    tab.notify(Notice::TabReplaced { unresponsive: stuck.id, active: tab.id });
    visit(call, tab, &destination).await
}
