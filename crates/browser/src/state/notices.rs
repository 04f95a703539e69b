//! What has happened beside an operation, for its caller to pass on.

use std::mem::discriminant;

use followspot_policy::Refusal;
use serde::Deserialize;

use super::{DialogKind, TabId};

const MAX_NOTICES: usize = 8;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Notice {
    PopupOpened {
        tab: TabId,
        active: bool,
    },
    TooManyPopups,
    TooManyTabs,
    /// The active tab closed by itself.
    TabClosed {
        tab: TabId,
        active: Option<TabId>,
    },
    TabReplaced {
        unresponsive: TabId,
        active: TabId,
    },
    NavigationRefused {
        tab: TabId,
        in_frame: bool,
        refusal: Refusal,
        host: String,
    },
    ExternalUrl {
        tab: TabId,
        scheme: String,
    },
    Dialog {
        kind: DialogKind,
        accepted: bool,
        message: String,
    },
    TooManyDialogs,
    PromptDeclined(Prompt),
    FileChooser,
    /// An upload changed the page. With a report of how, as model text, unless that is too long.
    UploadChanges(Option<String>),
    Download(DownloadNotice),
    ScriptStopped,
    /// Loading was stopped so that the page would paint.
    LoadStopped,
}

impl Notice {
    /// The part that comes from a page.
    pub fn page_text(&mut self) -> Option<&mut String> {
        match self {
            Self::NavigationRefused { host: text, .. }
            | Self::ExternalUrl { scheme: text, .. }
            | Self::Dialog { message: text, .. }
            | Self::Download(DownloadNotice::Started(text)) => Some(text),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum DownloadNotice {
    /// With the file's name.
    Started(String),
    NotAllowed,
    TooMany,
    TooLarge,
    Failed,
}

/// One of the browser's own prompts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Prompt {
    Print,
    Credential,
    Payment,
    Screen,
    Share,
    Install,
    Device,
    Login,
    Geolocation,
    Notifications,
    Camera,
    Microphone,
    ClipboardRead,
    Folder,
    SaveFile,
}

/// The notices that are waiting, each with how often it happened.
#[derive(Debug, Default)]
pub struct Notices(Vec<(Notice, u32)>);

impl Notices {
    pub fn push(&mut self, notice: Notice) {
        if let Some((_, count)) = self.0.iter_mut().find(|(known, _)| *known == notice) {
            *count += 1;
            return;
        }
        if self.0.len() == MAX_NOTICES {
            // A flood of one kind must not push out the others.
            let like = self.0.iter().position(|(known, _)| discriminant(known) == discriminant(&notice));
            self.0.remove(like.unwrap_or(0));
        }
        self.0.push((notice, 1));
    }

    pub fn iter(&self) -> impl Iterator<Item = &Notice> {
        self.0.iter().map(|(notice, _)| notice)
    }

    /// Removes and returns those that are `wanted`.
    pub fn take(&mut self, wanted: impl Fn(&Notice) -> bool) -> Vec<(Notice, u32)> {
        self.0.extract_if(.., |(notice, _)| wanted(notice)).collect()
    }
}
