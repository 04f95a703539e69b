//! What is known of a context's tabs and frames.
//!
//! This is bookkeeping on plain values: it holds ids, takes the time as an argument, and returns an
//! [`Effect`] where the browser has to be told something.

mod changes;
mod events;
mod frame;
mod notices;
mod popups;
mod requests;
mod tab;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

pub use changes::{Change, ChangeLog, DialogKind, DownloadStatus, RefusalReason};
pub use events::{
    FrameTree, PROMPT_BINDING, SCHEME_BINDING, TITLE_BINDING, WALKING_BINDING, add_frame_tree, apply,
};
use followspot_page::snapshot::DocumentId;
use followspot_policy::Refusal;
pub use frame::{ContextId, Frame, Navigation, NavigationFailure};
pub use notices::{DownloadNotice, Notice, Notices, Prompt};
pub use popups::{MAX_POPUPS, MAX_TABS, Popups, admit};
pub use requests::PendingRequest;
pub use tab::{FileChooser, MAX_DIALOGS, TabId, TabState};
use tokio::time::Instant;

/// What the browser has to be told after an event.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Effect {
    CloseTarget(String),
    /// Makes `window.open` throw in this frame, until its running script ends.
    BlockPopups {
        session: String,
        page_context: String,
    },
    TerminateScript {
        session: String,
    },
    /// Keeps a file input from being collected.
    RetainNode {
        context: ContextId,
        node: i64,
    },
    /// The dialog of this event, which has this number in its tab.
    AnswerDialog(TabId, u32),
    DismissDialog {
        session: String,
    },
}

#[derive(Debug)]
pub struct Worker {
    /// Only a dedicated worker belongs to a tab.
    tab: Option<TabId>,
    pub url: String,
}

#[derive(Debug, Default)]
pub struct State {
    tabs: Vec<TabState>,
    frames: HashMap<String, Frame>,
    sessions: HashMap<String, TabId>,
    workers: HashMap<String, Worker>,
    /// The open tabs in the order of their last use; the last is active.
    recent: Vec<TabId>,
    /// The number of the change with which the active tab became so.
    active_since: u64,
    disconnected: bool,
    last_tab: u32,
    last_document: u32,
    pub changes: ChangeLog,
    pub notices: Notices,
    pub popups: Popups,
}

impl State {
    pub fn is_disconnected(&self) -> bool {
        self.disconnected
    }

    pub fn active(&self) -> Option<TabId> {
        self.recent.last().copied()
    }

    pub fn active_since(&self) -> u64 {
        self.active_since
    }

    /// The tabs that are not closing, the oldest first.
    pub fn open_tabs(&self) -> impl Iterator<Item = &TabState> {
        self.tabs.iter().filter(|tab| !tab.closing)
    }

    /// Closing tabs too.
    pub fn tabs(&self) -> &[TabState] {
        &self.tabs
    }

    pub fn tab(&self, id: TabId) -> Option<&TabState> {
        self.tabs.iter().find(|tab| tab.id == id)
    }

    pub fn tab_mut(&mut self, id: TabId) -> Option<&mut TabState> {
        self.tabs.iter_mut().find(|tab| tab.id == id)
    }

    /// The open tab that is written so.
    pub fn find_tab(&self, name: &str) -> Option<TabId> {
        self.recent.iter().copied().find(|id| id.to_string() == name.trim())
    }

    /// The active tab that closed by itself, and the one that took its place, if that has not been reported.
    pub fn take_lost_tab(&mut self) -> Option<(TabId, TabId)> {
        match self.notices.take(|notice| matches!(notice, Notice::TabClosed { active: Some(_), .. })).pop()? {
            (Notice::TabClosed { tab, .. }, _) => Some(tab).zip(self.active()),
            _ => None,
        }
    }

    pub fn is_open(&self, id: TabId) -> bool {
        self.recent.contains(&id)
    }

    /// The tab that an event of this session is about. A shared or service worker counts as the active tab's.
    pub fn tab_of(&self, session: &str) -> Option<TabId> {
        self.sessions.get(session).copied().or_else(|| self.workers.get(session)?.tab.or(self.active()))
    }

    pub fn sessions(&self) -> &HashMap<String, TabId> {
        &self.sessions
    }

    pub fn workers(&self) -> &HashMap<String, Worker> {
        &self.workers
    }

    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.frames.values()
    }

    pub fn frames_in(&self, tab: TabId) -> impl Iterator<Item = &Frame> {
        self.frames().filter(move |frame| frame.tab == tab)
    }

    pub fn frame(&self, id: &str) -> Option<&Frame> {
        self.frames.get(id)
    }

    pub fn frame_mut(&mut self, id: &str) -> Option<&mut Frame> {
        self.frames.get_mut(id)
    }

    pub fn top(&self, id: TabId) -> Option<&Frame> {
        self.frames.get(&self.tab(id)?.target)
    }

    pub fn top_mut(&mut self, id: TabId) -> Option<&mut Frame> {
        self.frames.get_mut(&self.tabs.iter().find(|tab| tab.id == id)?.target)
    }

    pub fn frame_of(&self, document: DocumentId) -> Option<&Frame> {
        self.frames().find(|frame| frame.context.as_ref().is_some_and(|context| context.document == document))
    }

    /// A frame's id, then those of its ancestors.
    pub fn frame_path<'a>(&'a self, frame: &'a str) -> impl Iterator<Item = &'a str> {
        let parent = |id: &&'a str| self.frames.get(*id)?.parent.as_deref();
        std::iter::successors(Some(frame), parent).take(self.frames.len() + 1)
    }

    pub fn activate(&mut self, id: TabId) {
        if self.active() != Some(id) && self.is_open(id) {
            self.recent.retain(|other| *other != id);
            self.recent.push(id);
            self.active_since = self.changes.push(Change::TabSwitched { tab_id: id });
        }
    }

    /// Adds a tab, in the background unless it is the only one.
    pub fn add_tab(&mut self, session: &str, target: &str, url: &str, now: Instant) -> TabId {
        self.last_tab += 1;
        let id = TabId::new(self.last_tab);
        self.tabs.push(TabState {
            id,
            target: target.into(),
            session: session.into(),
            ..TabState::default()
        });
        self.add_session(id, session, target, url, now);
        self.recent.insert(0, id);
        self.changes.push(Change::TabOpened { tab_id: id });
        id
    }

    /// Notes that a frame of the tab lives in this session.
    pub fn add_session(&mut self, tab: TabId, session: &str, frame: &str, url: &str, now: Instant) {
        self.sessions.insert(session.to_owned(), tab);
        let frame = self.frame_in(tab, session, frame, now);
        if frame.url.is_empty() {
            url.clone_into(&mut frame.url);
        }
    }

    pub fn add_worker(&mut self, session: &str, parent: Option<&str>, url: &str) {
        let tab = parent.and_then(|parent| self.tab_of(parent));
        self.workers.insert(session.to_owned(), Worker { tab, url: url.to_owned() });
    }

    /// The frame, which is now known to live in `session`.
    fn frame_in(&mut self, tab: TabId, session: &str, id: &str, now: Instant) -> &mut Frame {
        let frame = self.frames.entry(id.to_owned()).or_insert_with(|| Frame::new(id, tab, now));
        if frame.session != session {
            (frame.session, frame.context) = (session.to_owned(), None);
        }
        frame
    }

    /// Takes a tab out of the reports. Its frames go when its session does.
    pub fn mark_closing(&mut self, id: TabId) {
        let was_active = self.active() == Some(id);
        if self.tab_mut(id).is_some_and(|tab| !std::mem::replace(&mut tab.closing, true)) {
            self.recent.retain(|other| *other != id);
            self.changes.push(Change::TabClosed { tab_id: id });
        }
        if let Some(tab_id) = self.active().filter(|_| was_active) {
            self.active_since = self.changes.push(Change::TabSwitched { tab_id });
        }
    }

    fn remove_tab(&mut self, id: TabId) {
        let was_active = self.active() == Some(id);
        self.mark_closing(id);
        self.tabs.retain(|tab| tab.id != id);
        self.frames.retain(|_, frame| frame.tab != id);
        self.sessions.retain(|_, tab| *tab != id);
        if was_active {
            self.notices.push(Notice::TabClosed { tab: id, active: self.active() });
        }
    }

    /// Reports a navigation that was stopped: by the domain lists, or with no `refusal` for its scheme.
    pub fn refuse(&mut self, tab: TabId, in_frame: bool, url: &str, refusal: Option<Refusal>) {
        let (reason, notice) = if let Some(refusal) = refusal {
            let host = url::Url::parse(url)
                .ok()
                .and_then(|url| Some(url.host_str()?.to_owned()))
                .unwrap_or_default();
            (RefusalReason::Policy, Notice::NavigationRefused { tab, in_frame, refusal, host })
        } else {
            let scheme = url.split_inclusive(':').next().unwrap_or_default().to_owned();
            (RefusalReason::Unsupported, Notice::ExternalUrl { tab, scheme })
        };
        if self.is_open(tab) {
            self.changes.push(Change::NavigationRefused { tab_id: Some(tab), reason });
            self.notices.push(notice);
        }
    }

    /// The same, and ends the frame's navigation with that failure.
    pub fn refuse_navigation(&mut self, frame: &str, url: &str, refusal: Option<Refusal>) {
        if let Some(frame) = self.frames.get_mut(frame) {
            frame.failure = Some(refusal.map_or(NavigationFailure::ExternalUrl, NavigationFailure::Refused));
            let (tab, in_frame) = (frame.tab, frame.parent.is_some());
            self.refuse(tab, in_frame, url, refusal);
        }
    }

    pub fn disconnect(&mut self) {
        for id in self.recent.clone() {
            self.mark_closing(id);
        }
        (self.tabs, self.frames, self.sessions, self.workers) = Default::default();
        self.disconnected = true;
    }
}
