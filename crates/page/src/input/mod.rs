//! What the page script reports while it prepares and checks an input.

mod typing;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use typing::{FieldKind, TypingResult, boxes_holding, shows_outside};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(export, export_to = "facts.ts")]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

/// Where the pointer can reach an element.
#[derive(Debug, Clone, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[ts(export, export_to = "facts.ts")]
pub enum HitTest {
    /// It has left the document.
    Detached,
    /// It has no box, or none that scrolling brings on screen.
    NotVisible,
    /// An animation is moving it.
    Moving,
    /// Every point of it hits something else. `same_widget` is set if that is a part of the same widget, such
    /// as a placeholder drawn over a field.
    Covered { by: u32, same_widget: bool, point: Point },
    /// The pointer hits it at `point`.
    Reachable { point: Point },
}

/// Whether the press that followed an [`HitTest`] reached its element.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "facts.ts")]
pub enum PressResult {
    Hit,
    /// It was about to hit another element, and the page script cancelled it.
    Intercepted,
    /// It never reached the document.
    Lost,
    /// The document runs no scripts, so the press cannot be observed.
    Unknown,
}

/// What changed in the document after an input.
#[derive(Debug, Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "facts.ts")]
pub struct InputEffects {
    pub press_result: PressResult,
    pub mutations: u32,
    /// Something with content is fading or sliding.
    pub animating: bool,
    /// It has added elements, whose listeners are not known yet.
    pub added_elements: bool,
    /// A control's value has changed.
    pub edited: bool,
}

/// The outcome of scrolling within one document.
#[derive(Debug, Clone, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[ts(export, export_to = "facts.ts")]
pub enum ScrollResult {
    /// `pane` is absent for the document itself. `range` is the greatest `position`.
    Moved { by: f64, position: f64, range: f64, pane: Option<u32> },
    /// The frame with this id should be tried first.
    Frame { frame: String, pointer: Option<Point> },
    /// Nothing can scroll further.
    Stuck,
}

/// The element that is on top at a point.
#[derive(Debug, Clone, Deserialize, TS)]
#[ts(export, export_to = "facts.ts")]
pub struct ElementAtPoint {
    pub id: u32,
    /// The id of the frame that it holds, and the point in that frame.
    pub frame: Option<(String, Point)>,
}

/// An element that can be given a file.
#[derive(Debug, Clone, Copy, Deserialize, TS)]
#[serde(tag = "kind", content = "id", rename_all = "camelCase")]
#[ts(export, export_to = "facts.ts")]
pub enum FileReceiver {
    Input(u32),
    DropZone(u32),
}
