//! The words in which an action or a navigation reports what came of it.

use followspot_page::facts::Extent;
use followspot_page::input::PressResult;
use followspot_page::model_text::note;
use followspot_page::snapshot::Snapshot;
use followspot_page::views::{self, ViewportOutline, display_url};

use crate::call::Call;
use crate::error::{Error, Result};
use crate::tabs::TabId;
use crate::walk::Pass;

pub(crate) struct Outcome {
    pub press_result: PressResult,
    /// The page has not stirred.
    pub inert: bool,
    /// The screen afterwards, unless the tab has gone on to another document.
    pub after: Option<Snapshot>,
    /// What changed, as a draft; empty if nothing did or the result may not say.
    pub changes: String,
}

impl Outcome {
    /// The whole result: what was done, then what came of it.
    pub fn answer(&self, call: &Call, done: &str, or_else: &str) -> String {
        let unchanged = if call.reveals && !call.tracker.state().has_notes() { or_else } else { "" };
        let changes = if self.changes.is_empty() { unchanged } else { &self.changes };
        format!("{done} {changes}").trim_end().to_owned()
    }
}

pub(crate) const UNCHANGED: &str = "Nothing on screen changed.";

impl Call<'_> {
    /// A tab's address and status, and what it shows if the result may say, as a draft.
    pub(crate) async fn describe_page(&self, tab: TabId, lead: &str) -> Result<String> {
        self.await_load(tab).await?;
        if self.tracker.state().top(tab).is_some_and(|top| top.is_error_page) {
            return Err(self.arrival(tab, 0).err().unwrap_or(Error::ErrorPage));
        }
        let snapshot = if self.reveals {
            Some(self.look_when_loaded(tab, &Pass { survey: true, ..Pass::of(Extent::Viewport) }).await?)
        } else {
            None
        };
        let (url, status, parsed) = {
            let state = self.tracker.state();
            let top = state.top(tab).ok_or(Error::Interrupted)?;
            (self.driver.secrets.redact(&display_url(&top.url)), top.status, top.parsed)
        };
        let status = status
            .map(|status| format!(" (HTTP {status}{})", if status >= 400 { ", an error" } else { "" }))
            .unwrap_or_default();
        Ok(match snapshot {
            Some(snapshot) => {
                let screen = ViewportOutline::new(&snapshot, &mut self.driver.refs.lock(), None);
                format!(
                    "{lead} {}{status}.{}",
                    views::title_and_url(&snapshot),
                    screen.render(&mut self.driver.refs.lock())
                )
            }
            None if parsed => format!("{lead} {url}{status}."),
            None => format!("{lead} {url}{status}.\n{}", note("The page is still loading.")),
        })
    }
}
