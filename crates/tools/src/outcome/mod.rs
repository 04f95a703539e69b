//! What came of a command, as plain values.
//!
//! A `subject` is an element's ref, with its role and name if the result may hold page content.
//! It and all other text from a page is [model text](followspot_page::model_text), not yet escaped.

mod error;

pub use error::{Details, ElementProblem, Error, Result, Widget};
use followspot_browser::state::{Notice, TabId};
use followspot_page::input::Point;
use followspot_page::refs::Ref;
use followspot_page::views::{MinorChange, Scope};
use serde::Serialize;
use ts_rs::TS;

use crate::command::Direction;

#[derive(Debug)]
pub enum Output {
    Outcome(Box<Outcome>),
    /// A read, which is escaped and holds its notes, or an image as a data URL.
    Text(String),
    Data(Data),
}

/// A result that is more than text.
#[derive(Debug, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[ts(export, export_to = "state.ts")]
pub enum Data {
    Section {
        text: String,
        truncated: bool,
        #[ts(type = "{ ref: string; label: string }[]")]
        scopes: Vec<Scope>,
        more_scopes: bool,
    },
    Diagnostics {
        text: String,
        truncated: bool,
    },
    FileCompleted,
    /// Nothing has reached the page or the application.
    FileRefused,
    /// It may have. `cleared` is false while a copy is still in the quarantine.
    FileUnknown {
        cleared: bool,
    },
}

#[derive(Debug)]
pub struct Outcome {
    pub summary: Summary,
    pub changes: Changes,
    /// Each with how often it happened.
    pub notices: Vec<(Notice, u32)>,
    /// The viewport was compared with how it was before.
    pub is_compared: bool,
}

/// What was done.
#[derive(Debug)]
pub enum Summary {
    /// The changes say it all.
    None,
    /// What `find` found, or what a script returned.
    Text(String),
    ScriptResultCut {
        text: String,
        chars: usize,
        max_chars: usize,
    },
    /// With where it is.
    TextAppeared(String),
    IsDownload,
    NoContent,
    /// With what came of its navigation.
    TabOpened(TabId, Box<Summary>),
    TabSwitched(TabId),
    TabClosed {
        tab: TabId,
        active: TabId,
    },
    Clicked {
        subject: String,
        is_field: bool,
    },
    Hovered(String),
    /// `checked` is `None` if the element left the page.
    Toggled {
        subject: String,
        checked: Option<bool>,
    },
    AlreadySet {
        subject: String,
        checked: bool,
    },
    ClickedAt {
        point: Point,
        within: Option<String>,
    },
    HoveredAt(Point),
    /// Each end, with what was there before the drag.
    Dragged((Point, Option<String>), (Point, Option<String>)),
    Pressed {
        count: usize,
        effect: KeyEffect,
    },
    Held {
        duration_ms: u16,
        effect: KeyEffect,
    },
    Scrolled {
        area: ScrollArea,
        direction: Direction,
        by: f64,
        position: f64,
        range: f64,
    },
    /// What came of an amount so small that it may have been meant in another unit.
    SmallScroll(Box<Summary>),
    Wheeled(Direction),
    AtScrollEnd(Direction),
    ScrolledTo(Ref),
    Selected {
        subject: String,
        value: FieldValue,
    },
    Chosen {
        subject: String,
        labels: FieldValue,
        is_open: bool,
        /// It holds several choices, and those that its list did not show could not be taken out.
        may_keep_others: bool,
    },
    /// Items were clicked in an open list that marks none as chosen.
    ItemsClicked {
        subject: String,
        labels: FieldValue,
    },
    /// `chars` is `None` for a secret.
    Typed {
        subject: String,
        chars: Option<usize>,
        check: TypingCheck,
    },
    SentKeys(String),
    SliderMoved {
        subject: String,
        value: f64,
    },
    /// Something failed after the page had received this input. As an error, that would read as if
    /// nothing had been done.
    Unknown {
        input: SentInput,
        cause: followspot_browser::Error,
    },
}

#[derive(Debug)]
pub enum KeyEffect {
    None,
    FocusMoved(String),
}

#[derive(Debug)]
pub enum ScrollArea {
    Page,
    Frame,
    Pane(Ref),
}

/// What a field holds, as far as the result may say.
#[derive(Debug)]
pub enum FieldValue {
    Empty,
    Shown(String),
    Withheld,
    /// The field has left the page.
    Detached,
}

/// How a field compares with what was typed.
#[derive(Debug)]
pub enum TypingCheck {
    NotChecked,
    Detached,
    Exact,
    Reformatted {
        value: FieldValue,
        replaced: bool,
    },
    /// The same, apart from white space other than indentation.
    Respaced,
    /// The field draws its text itself, and the typed lines are among what it draws.
    Shown,
    EndShown,
    /// The field cannot be read back.
    Unconfirmed,
    /// This many boxes hold it between them.
    Spread(usize),
    /// The page has taken it out of the field and shows it, as a tag for example.
    Elsewhere(FieldValue),
}

#[derive(Debug)]
pub enum SentInput {
    Click(Option<Ref>),
    ClickAt(Point),
    Text(Option<Ref>),
    Choice(Option<Ref>),
    Keys,
    Drag,
    Script,
    Other,
}

/// What an action or a navigation led to.
#[derive(Debug, Default)]
pub struct Changes {
    /// The page that the tab, or a popup, now shows; or why it cannot be described.
    pub page: Option<std::result::Result<PageSummary, Box<Error>>>,
    /// The URL, if it changed within the document.
    pub url: Option<String>,
    /// What differs in the viewport.
    pub viewport: Option<String>,
    /// What was selected, moved, resized or redrawn there.
    pub appearance: Option<String>,
    /// Not counted by [`Self::is_empty`].
    pub minor: MinorChange,
    pub pending_requests: bool,
}

impl Changes {
    pub fn is_empty(&self) -> bool {
        self.page.is_none()
            && self.url.is_none()
            && self.viewport.is_none()
            && self.appearance.is_none()
            && !self.pending_requests
    }
}

#[derive(Debug)]
pub struct PageSummary {
    pub source: PageSource,
    pub url: String,
    pub status: Option<u16>,
    pub is_loading: bool,
    /// Its title with its URL, and its viewport, if the result may hold them.
    pub content: Option<(String, String)>,
}

#[derive(Debug, Clone, Copy)]
pub enum PageSource {
    Navigation,
    Popup,
    OtherTab,
}
