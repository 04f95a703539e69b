//! `new_tab`, `switch_tab` and `close_tab`.

use followspot_browser::Error as BrowserError;
use followspot_browser::navigation::Destination;
use followspot_browser::state::MAX_TABS;
use scopeguard::{ScopeGuard, guard};

use super::navigate::{parse_destination, visit};
use crate::action::describe_page;
use crate::call::{Call, resolve_tab};
use crate::outcome::{Changes, Error, Output, PageSource, Result, Summary};

pub async fn new_tab(call: &Call<'_>, url: Option<&str>) -> Result<Output> {
    let tabs = &call.driver.tabs;
    let destination = url.map(|url| parse_destination(call.driver, url, Some(""))).transpose()?;
    if matches!(destination, Some(Destination::History(_) | Destination::Reload)) {
        return Err(BrowserError::NoHistory("back or forward").into());
    }
    if tabs.state().open_tabs().count() >= MAX_TABS {
        return Err(Error::TooManyTabs);
    }
    // It is closed again unless the call gets as far as to tell of it.
    let tab = guard(tabs.open_tab().await?, |tab| tabs.close_tab(tab));
    let (then, changes) = match destination {
        Some(destination) => visit(call, call.handle(*tab), &destination).await?,
        None => (Summary::None, Changes::default()),
    };
    Ok(call.outcome(Summary::TabOpened(ScopeGuard::into_inner(tab), Box::new(then)), changes))
}

pub async fn switch_tab(call: &Call<'_>) -> Result<Output> {
    let tab = call.any_tab()?;
    tab.manager.bring_to_front(tab.id);
    let changes = match call.tab() {
        Ok(_) if call.reveals => describe_page(call, tab, PageSource::OtherTab).await?,
        readable => Changes { page: readable.err().map(|error| Err(Box::new(error))), ..Changes::default() },
    };
    Ok(call.outcome(Summary::TabSwitched(tab.id), changes))
}

pub async fn close_tab(call: &Call<'_>) -> Result<Output> {
    let (tab, tabs) = (call.any_tab()?.id, &call.driver.tabs);
    // A browser with a window exits with its last tab.
    if tabs.state().open_tabs().count() == 1 {
        tabs.open_tab().await?;
    }
    tabs.close_tab(tab);
    let active = resolve_tab(&tabs.state(), None)?;
    Ok(call.outcome(Summary::TabClosed { tab, active }, Changes::default()))
}
