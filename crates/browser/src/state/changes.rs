//! The numbered log of what has changed among the tabs.

use std::collections::VecDeque;

use serde::Serialize;
use ts_rs::TS;

use super::TabId;

const WINDOW: usize = 16;

#[derive(Debug, Clone, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
#[ts(export, export_to = "state.ts")]
pub enum Change {
    TabOpened { tab_id: TabId },
    TabClosed { tab_id: TabId },
    TabSwitched { tab_id: TabId },
    Navigation { tab_id: TabId },
    NavigationRefused { tab_id: Option<TabId>, reason: RefusalReason },
    DialogDismissed { tab_id: TabId, kind: DialogKind },
    Download { tab_id: Option<TabId>, status: DownloadStatus },
}

#[derive(Debug, Clone, Copy, Serialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export, export_to = "state.ts")]
pub enum RefusalReason {
    Policy,
    Unsupported,
}

/// What kind of dialog a page has opened.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, serde::Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export, export_to = "state.ts")]
pub enum DialogKind {
    Alert,
    Confirm,
    Prompt,
    Beforeunload,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Debug, Clone, Copy, Serialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export, export_to = "state.ts")]
pub enum DownloadStatus {
    Blocked,
    Started,
    Completed,
    Failed,
}

#[derive(Debug, Clone, Serialize, TS)]
#[ts(export, export_to = "state.ts")]
pub struct Numbered {
    sequence: u64,
    #[serde(flatten)]
    change: Change,
}

/// The latest changes. Reading it consumes nothing.
#[derive(Debug, Clone, Default, Serialize, TS)]
#[ts(export, export_to = "state.ts")]
pub struct ChangeLog {
    /// The number of the latest change.
    sequence: u64,
    #[ts(as = "Vec<Numbered>")]
    changes: VecDeque<Numbered>,
}

impl ChangeLog {
    /// Returns the change's number.
    pub fn push(&mut self, change: Change) -> u64 {
        self.sequence += 1;
        if self.changes.len() == WINDOW {
            self.changes.pop_front();
        }
        self.changes.push_back(Numbered { sequence: self.sequence, change });
        self.sequence
    }
}
