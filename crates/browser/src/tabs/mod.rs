//! What the driver knows of its tabs and frames. This is bookkeeping: nothing here sends a command.

mod events;
mod observation;

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use events::FrameTree;
use followspot_cdp::Session;
use followspot_page::input::Point;
use followspot_page::snapshot::{DocumentId, NodeId};
pub use observation::{
    Change, DialogKind, DownloadStatus, Observation, RefusalReason, Report, TabReport, reported_origin,
};
use serde::{Serialize, Serializer};
use tokio::time::Instant;
use ts_rs::TS;

use crate::error::{Error, Result};
use crate::world::World;

pub const MAX_TABS: usize = 50;
/// How the note of a refused navigation starts.
pub const REFUSAL: &str = "Refused:";
const MAX_NOTES: usize = 8;
/// A pause this long ends a row of dialogs.
const DIALOG_GAP: Duration = Duration::from_millis(500);

/// Written `t1`. A number is never given twice.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, TS)]
#[ts(export, export_to = "state.ts", type = "string")]
pub struct TabId(u32);

impl fmt::Display for TabId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "t{}", self.0)
    }
}

impl Serialize for TabId {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Debug)]
#[expect(clippy::struct_excessive_bools, reason = "independent facts")]
pub struct Tab {
    pub id: TabId,
    /// The target's id, which is also its top frame's.
    pub target: String,
    pub session: Session,
    pub title: String,
    pub crashed: bool,
    /// The number of the change with which its document committed.
    pub document_since: u64,
    /// It was opened while this driver was in charge, rather than found open.
    pub ours: bool,
    /// Not one of the agent's: it is in no report, and never active.
    pub unlisted: bool,
    /// The application is deciding how to answer a dialog.
    pub dialog_open: bool,
    pub dialogs: DialogCount,
    /// A script of its present page has had to be stopped.
    pub script_stopped: bool,
    /// Its scripts are switched off for the moment. A document that committed now would stay so.
    pub scripts_off: bool,
    /// How often a long walk has said that it is still going.
    pub walk_beats: u32,
    /// How many windows its pages have asked to open.
    pub windows: u32,
    /// Requests for data or code that have not ended.
    pub requests: HashMap<String, Request>,
    /// When the last of them to end was sent, and when it ended.
    pub last_response: Option<(Instant, Instant)>,
    /// Where the mouse is, in the top frame.
    pub pointer: Option<Point>,
    /// The place that was last scrolled to, until anything else is done.
    pub resume: Option<NodeId>,
    /// The file input that last asked for a file.
    pub chooser: Option<crate::uploads::Chooser>,
}

#[derive(Debug, Default)]
pub struct DialogCount {
    pub opened: u32,
    in_a_row: u32,
    pub last_closed: Option<Instant>,
}

impl DialogCount {
    /// Counts a dialog. Gives its number, and its place in a row of them.
    pub fn open(&mut self) -> (u32, u32) {
        let follows = self.last_closed.is_some_and(|at| at.elapsed() < DIALOG_GAP);
        self.in_a_row = if follows { self.in_a_row.saturating_add(1) } else { 1 };
        self.opened = self.opened.wrapping_add(1);
        (self.opened, self.in_a_row)
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Request {
    pub sent: Instant,
    pub answered: Option<Instant>,
}

/// How far a frame's navigation to another document has come.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Navigation {
    #[default]
    Idle,
    /// The page has asked for one, which may never start.
    Requested(Instant),
    /// It is under way, with this loader id.
    Started(String),
}

/// How a frame's latest navigation ended, if not with a document from the server.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Setback {
    Refused(followspot_policy::Refusal),
    Download,
    /// It led to a URL that would start another program.
    External,
    /// With Chromium's error code.
    Failed(String),
}

#[derive(Debug)]
#[expect(clippy::struct_excessive_bools, reason = "independent facts")]
pub struct Frame {
    pub tab: TabId,
    pub parent: Option<String>,
    pub session: Session,
    /// For an error page, the address that failed.
    pub url: String,
    pub world: Option<Arc<World>>,
    /// The unique id of the context that the page's own scripts run in.
    pub page_context: String,
    pub navigation: Navigation,
    /// The navigation under way has got past `beforeunload`, to its request.
    pub request_sent: bool,
    pub setback: Option<Setback>,
    /// How many documents it has committed, and when the last.
    pub commits: u32,
    pub committed: Instant,
    /// The loader id of a reload that has started.
    pub reload: Option<String>,
    /// How many documents committed with a reload of the one before them on its way to replace them.
    pub undone: u32,
    /// `DOMContentLoaded` has fired, or loading has stopped.
    pub parsed: bool,
    /// Its document has neither drawn anything nor finished loading.
    pub undrawn: bool,
    pub is_error_page: bool,
    /// The HTTP status of its document, and of the one on its way.
    pub status: Option<u16>,
    next_status: Option<u16>,
    /// Its document, and the one on its way, was requested by POST.
    pub posted: bool,
    next_posted: bool,
    pub mime_type: String,
}

/// Something that the model should hear of with its next result.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Note {
    pub text: String,
    /// Words from the page, for results that may reveal it.
    pub quote: Option<String>,
}

#[derive(Debug, Default)]
pub struct State {
    pub tabs: Vec<Tab>,
    pub frames: HashMap<String, Frame>,
    sessions: HashMap<String, TabId>,
    /// By session, with the tab that a dedicated worker runs in, and the URL of its script.
    pub workers: HashMap<String, (Session, Option<TabId>, String)>,
    /// The listed tabs in the order of their last use; the last is active.
    recent: Vec<TabId>,
    /// The number of the change with which the active tab became so.
    pub active_since: u64,
    pub observation: Observation,
    notes: Vec<(Note, u32)>,
    /// The active tab has closed by itself, and the model has not been told.
    pub lost: Option<TabId>,
    pub last_input: Option<Instant>,
    /// How many popups have opened since the latest call began.
    pub popups: usize,
    /// The popup that is about to be attached is for a URL that would start another program.
    pub external_popup: bool,
    pub gone: bool,
    last_tab: u32,
    last_document: u32,
}

impl State {
    pub fn active(&self) -> Option<TabId> {
        self.recent.last().copied()
    }

    pub fn tab(&self, id: TabId) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.id == id)
    }

    pub fn tab_mut(&mut self, id: TabId) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.id == id)
    }

    pub fn tab_of(&self, session: &str) -> Option<TabId> {
        self.sessions.get(session).copied()
    }

    pub fn add_worker(&mut self, session: &Session, parent: Option<&str>, url: &str) {
        let tab = parent.and_then(|parent| self.tab_of(parent).or_else(|| self.tab_of_worker(parent)));
        self.workers.insert(session.id().to_owned(), (session.clone(), tab, url.to_owned()));
    }

    /// A shared or service worker belongs to no tab, so it counts as the active one's.
    pub fn tab_of_worker(&self, session: &str) -> Option<TabId> {
        self.workers.get(session)?.1.or(self.active())
    }

    pub fn top(&self, id: TabId) -> Option<&Frame> {
        self.frames.get(&self.tab(id)?.target)
    }

    /// The tab that a call names; the active one if it names none.
    pub fn resolve(&self, name: Option<&str>) -> Result<TabId> {
        match name {
            _ if self.gone => Err(Error::Gone),
            Some(name) => {
                self.recent.iter().copied().find(|id| id.to_string() == name.trim()).ok_or(Error::UnknownTab)
            }
            None => self.active().ok_or(Error::NoTab),
        }
    }

    pub fn frame_of(&self, document: DocumentId) -> Option<(&Frame, &Arc<World>)> {
        self.frames
            .values()
            .find_map(|frame| Some((frame, frame.world.as_ref().filter(|world| world.document == document)?)))
    }

    /// A frame's id, then those of the frames above it.
    pub fn lineage<'a>(&'a self, frame: &'a str) -> impl Iterator<Item = &'a str> {
        let parent = |id: &&'a str| self.frames.get(*id)?.parent.as_deref();
        std::iter::successors(Some(frame), parent).take(self.frames.len() + 1)
    }

    pub fn activate(&mut self, id: TabId) {
        if self.active() != Some(id) && self.recent.contains(&id) {
            self.recent.retain(|other| *other != id);
            self.recent.push(id);
            self.active_since = self.observation.push(Change::TabSwitched { tab_id: id });
        }
    }

    pub fn note(&mut self, text: String, quote: Option<String>) {
        let note = Note { text, quote };
        if let Some((_, count)) = self.notes.iter_mut().find(|(known, _)| *known == note) {
            *count += 1;
            return;
        }
        if self.notes.len() == MAX_NOTES {
            // A flood of one kind must not push out the others.
            let like = self.notes.iter().position(|(known, _)| known.text == note.text);
            self.notes.remove(like.unwrap_or(0));
        }
        self.notes.push((note, 1));
    }

    pub fn has_notes(&self) -> bool {
        !self.notes.is_empty()
    }

    /// Drops the notes of refused navigations, for a result that tells of one itself.
    pub fn forget_refusals(&mut self) {
        self.notes.retain(|(note, _)| !note.text.starts_with(REFUSAL));
    }

    /// How many tabs the agent has.
    pub fn listed(&self) -> usize {
        self.recent.len()
    }

    /// Each note that is waiting, with how often it happened.
    pub fn take_notes(&mut self) -> Vec<(Note, u32)> {
        self.lost = None;
        std::mem::take(&mut self.notes)
    }

    /// Adds a tab, in the background unless it is the only one.
    pub fn add_tab(&mut self, session: &Session, target: &str, url: &str, ours: bool) -> TabId {
        self.last_tab += 1;
        let id = TabId(self.last_tab);
        self.tabs.push(Tab {
            id,
            target: target.to_owned(),
            session: session.clone(),
            title: String::new(),
            crashed: false,
            document_since: 0,
            ours,
            unlisted: true,
            dialog_open: false,
            dialogs: DialogCount::default(),
            script_stopped: false,
            scripts_off: false,
            walk_beats: 0,
            windows: 0,
            requests: HashMap::new(),
            last_response: None,
            pointer: None,
            resume: None,
            chooser: None,
        });
        self.add_session(id, session, target, url);
        id
    }

    /// Makes a tab one of the agent's.
    pub fn list(&mut self, id: TabId) {
        if self.tab_mut(id).is_some_and(|tab| std::mem::take(&mut tab.unlisted)) {
            self.recent.insert(0, id);
            self.observation.push(Change::TabOpened { tab_id: id });
        }
    }

    /// Notes that a frame of the tab lives in this session.
    pub fn add_session(&mut self, tab: TabId, session: &Session, frame: &str, url: &str) {
        self.sessions.insert(session.id().to_owned(), tab);
        let frame = self.frame(tab, session, frame);
        if frame.url.is_empty() {
            url.clone_into(&mut frame.url);
        }
    }

    /// The frame, which is now known to live in `session`.
    fn frame(&mut self, tab: TabId, session: &Session, id: &str) -> &mut Frame {
        let frame = self.frames.entry(id.to_owned()).or_insert_with(|| Frame {
            tab,
            parent: None,
            session: session.clone(),
            url: String::new(),
            world: None,
            page_context: String::new(),
            navigation: Navigation::Idle,
            request_sent: false,
            setback: None,
            commits: 0,
            committed: Instant::now(),
            reload: None,
            undone: 0,
            parsed: true,
            undrawn: false,
            is_error_page: false,
            status: None,
            next_status: None,
            posted: false,
            next_posted: false,
            mime_type: String::new(),
        });
        if frame.session.id() != session.id() {
            (frame.session, frame.world) = (session.clone(), None);
        }
        frame
    }

    /// Takes a tab out of the reports. Its frames go when its session does.
    pub fn unlist(&mut self, id: TabId) {
        let was_active = self.active() == Some(id);
        if self.recent.contains(&id) {
            self.recent.retain(|other| *other != id);
            self.observation.push(Change::TabClosed { tab_id: id });
        }
        if let Some(tab_id) = self.active().filter(|_| was_active) {
            self.active_since = self.observation.push(Change::TabSwitched { tab_id });
        }
        if let Some(tab) = self.tab_mut(id) {
            tab.unlisted = true;
        }
    }

    fn remove_tab(&mut self, id: TabId) {
        let was_active = self.active() == Some(id);
        self.unlist(id);
        self.tabs.retain(|tab| tab.id != id);
        self.frames.retain(|_, frame| frame.tab != id);
        self.sessions.retain(|_, tab| *tab != id);
        if was_active {
            self.lost = Some(id);
            let next = self
                .active()
                .map_or("No tab is open.".to_owned(), |active| format!("The active tab is now {active}."));
            self.note(format!("Tab {id} has closed. {next}"), None);
        }
    }

    pub fn disconnect(&mut self) {
        for id in self.recent.clone() {
            self.unlist(id);
        }
        self.tabs.clear();
        self.frames.clear();
        self.sessions.clear();
        self.gone = true;
    }
}
