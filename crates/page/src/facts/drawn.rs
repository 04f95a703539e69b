//! What an action can change on screen that the tree of a walk does not hold.

use serde::Deserialize;
use ts_rs::TS;

use super::Rect;

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[ts(export, export_to = "facts.ts")]
pub struct DrawnState {
    pub drawings: Vec<Drawing>,
    pub selection: Option<TextSelection>,
    /// DOM mutations since the action began.
    pub mutations: u32,
}

/// A canvas, an SVG image, a video or a plugin in the viewport.
#[derive(Debug, Clone, Copy, Deserialize, TS)]
#[ts(export, export_to = "facts.ts")]
pub struct Drawing {
    pub id: u32,
    pub rect: Rect,
    /// A hash of its pixels or its shapes; 0 if it is blank or cannot be read.
    pub fingerprint: u32,
}

/// Selected text, or the caret of a field or an editor.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize, TS)]
#[ts(export, export_to = "facts.ts")]
pub struct TextSelection {
    /// A hash of where it starts and ends.
    pub range: u32,
    /// The start of its text, which may be hidden or private. `None` if a mask selector could cover a part of it.
    pub text: Option<String>,
    /// It is in the focused field or editor.
    pub editable: bool,
}

impl TextSelection {
    /// Outside a field, white space between boxes is selected without being highlighted.
    pub fn is_empty(&self) -> bool {
        self.text.as_deref().is_some_and(|text| if self.editable { text } else { text.trim() }.is_empty())
    }
}
