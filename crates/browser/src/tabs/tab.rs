//! A handle on one tab, for the length of one operation.

use std::sync::Arc;

use followspot_cdp::Session;
use followspot_cdp::protocol::page::StopLoadingParams;

use super::TabManager;
use crate::error::{Error, Result};
use crate::options::Timeouts;
use crate::progress::Progress;
use crate::script::ScriptContext;
use crate::state::{Frame, Notice, TabId, TabState};

/// Whatever reads the tab fails with [`Error::Interrupted`] once it has closed.
#[derive(Clone, Copy)]
pub struct Tab<'a> {
    pub id: TabId,
    pub manager: &'a TabManager,
    pub progress: &'a Progress,
}

impl Tab<'_> {
    pub fn get<T>(self, read: impl FnOnce(&TabState) -> T) -> Result<T> {
        self.manager.state().tab(self.id).map(read).ok_or(Error::Interrupted)
    }

    /// Reads its top frame.
    pub fn top<T>(self, read: impl FnOnce(&Frame) -> T) -> Result<T> {
        self.manager.state().top(self.id).map(read).ok_or(Error::Interrupted)
    }

    pub fn update(self, change: impl FnOnce(&mut TabState)) {
        self.manager.update(|state| state.tab_mut(self.id).map(change));
    }

    pub fn shows_error_page(self) -> bool {
        self.top(|top| top.document.is_error_page).unwrap_or(false)
    }

    pub fn session(self) -> Result<Session> {
        self.get(|tab| self.manager.session(&tab.session))
    }

    /// The script context of its top frame.
    pub async fn script_context(self) -> Result<Arc<ScriptContext>> {
        self.manager.script_context(&self.top(|top| top.id.clone())?).await
    }

    pub fn stop_loading(self) {
        let _ = self.session().map(|session| session.post(StopLoadingParams {}));
    }

    pub fn notify(self, notice: Notice) {
        self.manager.state().notices.push(notice);
    }

    pub fn timeouts(self) -> Timeouts {
        self.manager.settings.timeouts()
    }
}
