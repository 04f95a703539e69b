//! One tab's state, by feature.

use std::fmt;
use std::time::Duration;

use followspot_page::input::Point;
use followspot_page::snapshot::{DocumentId, NodeId};
use serde::{Serialize, Serializer};
use tokio::time::Instant;
use ts_rs::TS;

use super::requests::Requests;

/// A script that opens more dialogs than this in a row is stopped.
pub const MAX_DIALOGS: u32 = 100;
/// A pause this long ends a row of dialogs.
const DIALOG_GAP: Duration = Duration::from_millis(500);

/// Written `t1`. A number is never given twice.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, TS)]
#[ts(export, export_to = "state.ts", type = "string")]
pub struct TabId(u32);

impl TabId {
    pub(super) fn new(number: u32) -> Self {
        Self(number)
    }
}

impl fmt::Display for TabId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "t{}", self.0)
    }
}

impl Serialize for TabId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Debug, Default)]
pub struct TabState {
    pub id: TabId,
    /// The target's id, which is also its top frame's.
    pub target: String,
    pub session: String,
    pub title: String,
    pub crashed: bool,
    /// It was opened while we were attached, rather than found open.
    pub ours: bool,
    /// It has been told to close: it is in no report, and never active.
    pub closing: bool,
    /// The number of the change with which its document committed.
    pub document_since: u64,
    /// How many windows its pages have asked to open.
    pub windows: u32,
    pub dialogs: Dialogs,
    pub scripts: Scripts,
    pub requests: Requests,
    pub input: Input,
}

/// What earlier input has left in the current document.
#[derive(Debug, Default)]
pub struct Input {
    /// Where the mouse is, in the top frame.
    pub pointer: Option<Point>,
    /// The node that was last scrolled to, where the next read starts.
    pub read_from: Option<NodeId>,
    pub file_chooser: Option<FileChooser>,
}

/// The file input that last asked for a file.
#[derive(Debug, Clone, Copy)]
pub struct FileChooser {
    pub document: DocumentId,
    pub node: i64,
    /// It has had a file, so if it is not in the page now it is done with.
    pub served: bool,
}

/// What the watchdog knows of the tab's scripts.
#[derive(Debug, Default)]
pub struct Scripts {
    /// A script of the current document has had to be stopped.
    pub stopped: bool,
    /// Scripts are disabled for the moment. A document that committed now would stay so.
    pub disabled: bool,
    /// How often a long walk has said that it is still going.
    pub walk_heartbeats: u32,
}

#[derive(Debug, Default)]
pub struct Dialogs {
    pub opened: u32,
    /// The application is deciding how to answer one.
    pub is_pending: bool,
    pub last_closed: Option<Instant>,
    pub(super) in_a_row: u32,
}

impl Dialogs {
    pub(super) fn open(&mut self, now: Instant) {
        let follows = self.last_closed.is_some_and(|at| now - at < DIALOG_GAP);
        self.in_a_row = if follows { self.in_a_row.saturating_add(1) } else { 1 };
        self.opened = self.opened.wrapping_add(1);
    }

    pub fn close(&mut self, now: Instant) {
        (self.is_pending, self.last_closed) = (false, Some(now));
    }
}
