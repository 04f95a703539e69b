//! What one walk of one document reports. The page script gathers these and judges nothing.
//!
//! Everything here comes from a page, so it is untrusted: [`crate::Page::new`] accepts any value
//! that decodes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Rect;
pub use crate::packed::Packed;

/// How much of a document to walk, and what to gather on the way.
#[derive(Debug, Clone, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "facts.ts")]
pub struct Walk {
    pub extent: Extent,
    /// Ids of nodes to walk whatever the extent. 0 stands for the focused element.
    pub include: Vec<u32>,
    /// Likewise, the protocol's ids of frames.
    pub frames: Vec<String>,
    /// Gives texts ids too, so that a view can point at a place in the page.
    pub places: bool,
    /// Also what is not rendered, and comments: the recorder's view.
    pub everything: bool,
    /// Every element, with the attributes that name it, and addresses made absolute: web fetch's view.
    pub markup: bool,
    /// CSS selectors whose matches get [`Marks::MASKED`].
    pub masks: Vec<String>,
    /// A CSS selector whose matches get [`Marks::SELECTED`].
    pub select: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[ts(export, export_to = "facts.ts")]
pub enum Extent {
    #[default]
    Whole,
    /// The viewport, and about this many characters after it, counted from [`Walk::include`] if that is given.
    Window { chars: u32 },
    /// The viewport, and what the action under way has changed elsewhere.
    Screen,
    /// Only [`Walk::include`].
    Included,
    /// At least every part that holds one of these lower-case terms.
    Search { terms: Vec<String> },
}

/// One document, as a flat list. [`Packed`] says what the fields mean.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(from = "Packed")]
pub struct Facts {
    pub view: View,
    pub order: String,
    pub elements: Vec<Box<Element>>,
    pub texts: Vec<Text>,
    pub inks: Vec<Ink>,
    pub gaps: Vec<u32>,
}

/// A document's address and viewport.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
#[ts(export, export_to = "facts.ts")]
pub struct View {
    pub url: String,
    pub title: String,
    pub viewport: Rect,
    /// What scrolling the document can bring into view, relative to the viewport.
    pub reach: Rect,
    /// The colour behind everything.
    pub canvas: String,
    /// The parser has not reached the end.
    pub parsing: bool,
    /// The walk stopped at its limit on nodes, depth, text or time.
    pub cut: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export, export_to = "facts.ts")]
pub enum Display {
    #[default]
    Inline,
    /// Sits in a line, but apart from its neighbours: `inline-block` and its kin.
    Chip,
    Block,
    Row,
    Cell,
    None,
}

#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "facts.ts", optional_fields)]
pub struct Element {
    pub tag: Arc<str>,
    pub display: Display,
    /// Names the element for as long as it lives, within its document.
    pub id: Option<u32>,
    pub rect: Option<Rect>,
    pub marks: Option<Marks>,
    pub attrs: Option<Vec<(Box<str>, Box<str>)>>,
    /// A link's address; empty when it is relative, and so stays on the site.
    pub href: Option<Box<str>>,
    pub paint: Option<Box<Paint>>,
    pub field: Option<Box<Field>>,
    pub naming: Option<Box<Naming>>,
    /// The protocol's id of the frame that this element holds.
    pub frame: Option<Box<str>>,
}

impl Element {
    pub fn attr(&self, name: &str) -> Option<&str> {
        let attrs = self.attrs.as_deref()?;
        attrs.iter().find(|(key, _)| &**key == name).map(|(_, value)| &**value)
    }

    pub fn is(&self, mark: Marks) -> bool {
        self.marks.is_some_and(|marks| marks.0 & mark.0 != 0)
    }
}

/// Yes-or-no facts about an element. `injected/element.ts` sets the same bits.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, TS)]
#[ts(export, export_to = "facts.ts")]
pub struct Marks(pub u16);

impl Marks {
    /// A script listens for clicks on it.
    pub const LISTENS: Self = Self(1);
    /// The cursor starts to invite a click or a drag here.
    pub const POINTER: Self = Self(1 << 1);
    pub const FOCUSED: Self = Self(1 << 2);
    pub const DISABLED: Self = Self(1 << 3);
    /// The root of an editable region.
    pub const EDITABLE: Self = Self(1 << 4);
    pub const MASKED: Self = Self(1 << 5);
    /// Lies on or above something that fills the viewport.
    pub const ON_TOP: Self = Self(1 << 6);
    /// A click at its centre would land elsewhere. Only tested when something fills the viewport.
    pub const COVERED: Self = Self(1 << 7);
    /// A modal dialog by its own account.
    pub const MODAL: Self = Self(1 << 8);
    /// Its siblings have the same tag and first class, as the items of a menu do.
    pub const ALIKE: Self = Self(1 << 9);
    /// `visibility` hides the element itself.
    pub const INVISIBLE: Self = Self(1 << 10);
    pub const SELECTED: Self = Self(1 << 15);
}

/// The computed styles of a box that can hide what is in it, where they are not the default.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "facts.ts", optional_fields)]
pub struct Paint {
    pub opacity: Option<f32>,
    pub background: Option<Box<str>>,
    pub image: Option<Box<str>>,
    /// The background is cut to the shape of the letters.
    pub lettering: Option<bool>,
    pub filter: Option<Box<str>>,
    pub mask: Option<Box<str>>,
    pub clip: Option<Box<str>>,
    pub clip_path: Option<Box<str>>,
    pub position: Option<Position>,
    pub transformed: Option<bool>,
    /// It faces away, and its back is not drawn.
    pub averted: Option<bool>,
    /// Whether overflow is cut off, across and down.
    pub clips: Option<(bool, bool)>,
    /// What scrolling this box can bring into view, if it scrolls.
    pub reach: Option<Rect>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
#[ts(export, export_to = "facts.ts")]
pub enum Position {
    Relative,
    Absolute,
    Fixed,
}

/// The live state of a form control.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "facts.ts", optional_fields)]
pub struct Field {
    /// An input's type, or the tag of another control.
    pub kind: Box<str>,
    pub value: String,
    pub ink: u32,
    pub checked: Option<bool>,
    pub mixed: Option<bool>,
    /// It is a password field, or was before a "show" button changed its type.
    pub password: Option<bool>,
    /// The browser's validation message, once the user would see it.
    pub invalid: Option<String>,
    pub options: Option<Vec<Choice>>,
    /// Its class names say that it offers suggestions as one types.
    pub suggests: Option<bool>,
}

/// An option of a native select.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[ts(export, export_to = "facts.ts")]
pub struct Choice {
    pub index: u32,
    pub label: String,
    pub value: String,
    pub selected: bool,
    pub disabled: bool,
}

/// Where a control's name may come from, beyond its own attributes and text.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "facts.ts", optional_fields)]
pub struct Naming {
    /// The ids and whole text of the elements that label it.
    pub labels: Option<Vec<(u32, String)>>,
    /// For a control with no text: class names, file names and the like, most telling first.
    pub hints: Option<Vec<String>>,
}

/// A text, its box, its index in [`Facts::inks`], and its id or 0.
#[derive(Debug, Clone, Default)]
pub struct Text(pub String, pub Option<Rect>, pub u32, pub u32);

/// How a text is drawn.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "facts.ts", optional_fields)]
pub struct Ink {
    pub color: String,
    pub size: f32,
    pub invisible: bool,
    /// White space is kept as written.
    pub pre: bool,
    /// Shadows, strokes and pseudo-element backgrounds that may set the text off. Only gathered
    /// for text whose colour is near its background's.
    pub relief: Option<String>,
    /// Only gathered with [`Walk::markup`].
    pub italic: Option<bool>,
}
