//! What happens in a browser, as plain values.
//!
//! The observer of a browser publishes [`Event`]s and the recorder consumes them; neither knows the other. The values
//! are raw: they hold typed text and secrets, and nothing here may be stored or logged as it is.
//!
//! An event's slot in the run is taken when it begins, with [`EventSink::reserve`], and filled when its facts are
//! in. A page is scanned and a request answered at their own pace, yet two runs list them in the same order.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// Milliseconds since the Unix epoch.
pub fn now() -> u64 {
    let elapsed = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    u64::try_from(elapsed.as_millis()).unwrap_or(u64::MAX)
}

/// Consumes events, in the order in which their slots were reserved.
pub trait EventSink: Send + Sync {
    /// Queues a slot, which yields one event, or none if its [`Reservation`] is dropped. A slot with a `weight`
    /// in bytes is refused, and counted, while too much is waiting.
    fn enqueue(&self, receiver: Receiver<Event>, weight: Option<usize>) -> bool;

    /// Takes the next slot for an event that begins now, during or after the tool call `call`.
    fn reserve(&self, call: Option<String>) -> Reservation {
        let (sender, receiver) = sync_channel(1);
        self.enqueue(receiver, None);
        Reservation { sender, at: now(), call }
    }

    /// The same for an event that a page can cause without limit, and that holds about `weight` bytes.
    fn try_reserve(&self, call: Option<String>, weight: usize) -> Option<Reservation> {
        let (sender, receiver) = sync_channel(1);
        self.enqueue(receiver, Some(weight)).then(|| Reservation { sender, at: now(), call })
    }
}

/// A reserved slot. Everything after it waits until it is filled or dropped.
pub struct Reservation {
    sender: SyncSender<Event>,
    at: u64,
    call: Option<String>,
}

impl Reservation {
    /// Milliseconds since the slot was taken.
    pub fn age(&self) -> u64 {
        now().saturating_sub(self.at)
    }

    /// Dates the event now, though it keeps its slot.
    pub fn restamp(&mut self) {
        self.at = now();
    }

    pub fn fill(self, location: Location, activity: Activity) {
        // The consumer may have ended.
        let _ = self.sender.send(Event { at: self.at, call: self.call, location, activity });
    }
}

pub struct Event {
    pub at: u64,
    /// The id of the latest tool call.
    pub call: Option<String>,
    pub location: Location,
    pub activity: Activity,
}

/// Where something happened.
#[derive(Clone, Debug, Default)]
pub struct Location {
    pub tab: String,
    /// The URL of the tab's page.
    pub url: String,
    /// The URLs of the frames between the page and the event, outermost first.
    pub frames: Vec<String>,
}

pub enum Activity {
    /// The tab now shows the location's URL.
    Navigated,
    Scanned(Scan),
    /// The model was shown the page.
    Looked,
    /// A call acted on the page, and its answer may have shown some of it.
    Acted,
    Clicked(ElementInfo),
    Typed(Typing),
    Submitted(Submission),
    Requested(NetworkRequest),
    Downloaded {
        url: String,
        name: String,
    },
    Failed(Failure),
    /// Values that must never be stored, whether or not anyone types them.
    Secrets(Vec<String>),
    /// The text of a failed `type`, whose field may have been private.
    Untyped(String),
    /// The connection ended while tabs were open, so what happened in them next is unknown.
    Disconnected,
}

/// An element that was acted on.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[ts(export, export_to = "events.ts")]
pub struct ElementInfo {
    /// A Playwright selector that finds it, and only it.
    pub selector: String,
    /// The text that it contains.
    pub text: String,
    /// What names it when it has no text, or is a field.
    pub label: String,
}

/// One burst of edits to one field.
pub struct Typing {
    pub target: ElementInfo,
    /// What the field held after each edit. Picking from a list that is not private leaves this empty.
    pub values: Vec<String>,
    /// Whether the field is one whose content is never captured.
    pub private: bool,
}

pub struct Submission {
    pub selector: String,
    pub method: String,
    pub action: String,
    /// Names and values, without the private fields.
    pub fields: Vec<(String, String)>,
    /// What the private fields hold.
    pub private_values: Vec<String>,
}

#[derive(Default)]
pub struct NetworkRequest {
    pub method: String,
    pub url: String,
    /// By the names of the `webRequest` extension API, such as `xmlhttprequest` and `ping`.
    pub resource_type: &'static str,
    pub body: Option<String>,
    pub body_bytes: Option<u64>,
    pub status: Option<i64>,
    pub content_type: Option<String>,
    pub content_length: Option<u64>,
    pub error: Option<String>,
    pub duration_ms: Option<u64>,
}

/// What a failed call set out to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    Click,
    Type,
    Other,
}

pub struct Failure {
    pub attempt: ActionKind,
    pub message: String,
    /// What the page says of the element, when the call named one.
    pub inspection: Option<Inspection>,
}

/// The facts from which a failure is diagnosed.
#[derive(Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "events.ts")]
pub struct Inspection {
    /// The element as it is, or as it last was.
    pub target: ElementInfo,
    /// How many elements match, or -1 if the selector cannot be evaluated.
    pub match_count: i32,
    /// Whether it was in the page earlier.
    pub gone: bool,
    /// The first few matches.
    pub elements: Vec<InspectedElement>,
    /// The page's controls, when nothing matches.
    pub controls: Vec<ElementInfo>,
}

/// One element that a failed action's selector matched.
#[derive(Clone, Debug, Deserialize, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "events.ts", optional_fields)]
pub struct InspectedElement {
    pub selector: String,
    pub tag: String,
    pub text: String,
    pub visible: bool,
    pub disabled: bool,
    pub in_viewport: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointer_events: Option<String>,
    /// What lies on top of its centre.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub covered_by: Option<String>,
}

/// All the text of a page, seen or not.
#[derive(Debug, Default)]
pub struct Scan {
    pub occasion: ScanReason,
    pub title: String,
    /// For each frame, its URL and those of the frames around it.
    pub frames: Vec<Vec<String>>,
    pub passages: Vec<Passage>,
    /// What the page's private fields hold.
    pub private_values: Vec<String>,
    /// Whether part of the page was out of reach or past a limit.
    pub partial: bool,
    /// Whether an editor in the page has been typed into.
    pub edited: bool,
}

/// Why a page was scanned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ScanReason {
    #[default]
    Load,
    Change,
    Route,
}

/// Text that reads as one piece: a block's inline run, a comment or an attribute.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Passage {
    /// With its whitespace collapsed.
    pub text: String,
    pub source: Source,
    /// Why a person cannot see it; empty if they can.
    pub hiding: Vec<Hiding>,
    pub landmark: Option<Landmark>,
    /// It lies in an editable region, so some of it may have been typed.
    pub editable: bool,
    /// An index into [`Scan::frames`].
    pub frame: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    #[default]
    Text,
    Comment,
    /// By its name, such as `alt`.
    Attribute(&'static str),
}

/// A way in which text is hidden.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hiding {
    Display,
    Visibility,
    Opacity,
    FontSize,
    AriaHidden,
    HiddenAttribute,
    OffScreen,
    Colour,
    /// Cut away or covered, which Steplight has no test for.
    Clipped,
}

/// A kind of boilerplate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Landmark {
    Nav,
    Footer,
    Aside,
    Cookie,
    Ads,
}
