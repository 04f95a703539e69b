//! What the page script reports from one walk of one document's DOM. It measures, and decides nothing.
//!
//! Everything here comes from a page, so it is untrusted: [`crate::snapshot::Page::new`] accepts any value
//! that decodes.

mod drawn;
mod packed;
mod rect;

use std::sync::Arc;

use bitflags::bitflags;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use drawn::{Drawing, DrawnState, TextSelection};
pub use packed::PackedFacts;
pub use rect::Rect;

/// How much of a document to walk, and what to gather on the way.
#[derive(Debug, Clone, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "facts.ts")]
#[expect(clippy::struct_excessive_bools, reason = "independent options")]
pub struct WalkOptions {
    pub extent: Extent,
    /// Ids of nodes to walk whatever the extent. 0 stands for the focused element.
    pub include: Vec<u32>,
    /// CDP ids of frames to walk whatever the extent.
    pub frames: Vec<String>,
    /// Gives ids to texts, images and gaps too, so that they can have refs.
    pub text_ids: bool,
    /// Also gathers comments and what is not rendered.
    pub unrendered: bool,
    /// Also gathers the head's descriptions.
    pub metadata: bool,
    /// Also gathers the id and class of a block, as its `class`, if they match this JavaScript pattern.
    pub class_pattern: Option<String>,
    /// Gathers only the text of unstyled links, spans and code, which are most of what a large page costs.
    pub flatten_inlines: bool,
    /// Gathers every element with its box, `id`, `class` and absolute URLs, and whether text is italic.
    pub all_elements: bool,
    /// Leaves out what only serves to operate controls: cursors, listeners, overlays and name hints.
    pub skip_controls: bool,
    /// CSS selectors whose matches get [`ElementFlags::MASKED`].
    pub masks: Vec<String>,
    /// A CSS selector whose matches get [`ElementFlags::SELECTED`].
    pub select: Option<String>,
    /// Also gathers the [`DrawnState`], as does any walk that begins an action.
    #[ts(as = "Option<bool>", optional)]
    pub drawn_state: bool,
}

#[derive(Debug, Clone, Default, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
#[ts(export, export_to = "facts.ts")]
pub enum Extent {
    #[default]
    Whole,
    /// The viewport, and about this many characters after it, counted from [`WalkOptions::include`] if that is given.
    Window { chars: u32 },
    /// The viewport, and what the action under way has changed elsewhere.
    Viewport,
    /// Only [`WalkOptions::include`].
    Included,
    /// At least every part that holds one of these lower-case terms.
    Search { terms: Vec<String> },
}

/// One document, as a flat list. [`PackedFacts`] says what the fields mean.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(from = "PackedFacts")]
pub struct Facts {
    pub info: DocumentInfo,
    pub order: String,
    pub elements: Vec<Box<Element>>,
    pub texts: Vec<Text>,
    pub text_styles: Vec<TextStyle>,
    pub gaps: Vec<u32>,
}

/// A document's URL, title and viewport.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
#[ts(export, export_to = "facts.ts")]
pub struct DocumentInfo {
    pub url: String,
    pub title: String,
    pub viewport: Rect,
    /// What scrolling the document can bring into view, relative to the viewport.
    pub scroll_area: Rect,
    /// The background colour of the canvas.
    pub canvas: String,
    /// The parser has not reached the end.
    pub parsing: bool,
    /// The walk stopped at its limit on nodes, depth, text or time.
    pub truncated: bool,
    #[ts(optional)]
    pub drawn_state: Option<DrawnState>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "facts.ts")]
pub enum Display {
    #[default]
    Inline,
    /// `inline-block`, `inline-flex` and the like.
    InlineBlock,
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
    /// Identifies the element within its document, for as long as it lives.
    pub id: Option<u32>,
    pub rect: Option<Rect>,
    #[serde(default)]
    #[ts(as = "Option<u16>", optional)]
    pub flags: ElementFlags,
    pub attrs: Option<Vec<(Box<str>, Box<str>)>>,
    /// A link's URL; empty when it is relative, and so stays on the site.
    pub href: Option<Box<str>>,
    pub box_style: Option<Box<BoxStyle>>,
    pub field: Option<Box<Field>>,
    pub name_sources: Option<Box<NameSources>>,
    /// The CDP id of the frame that this element holds.
    pub frame: Option<Box<str>>,
}

impl Element {
    pub fn attr(&self, name: &str) -> Option<&str> {
        let attrs = self.attrs.as_deref()?;
        attrs.iter().find(|(key, _)| &**key == name).map(|(_, value)| &**value)
    }

    /// Whether an attribute, such as `aria-hidden`, is `"true"`.
    pub fn is_true(&self, name: &str) -> bool {
        self.attr(name) == Some("true")
    }

    /// Whether it has any of these flags.
    pub fn is(&self, flags: ElementFlags) -> bool {
        self.flags.intersects(flags)
    }

    /// The first token of its `role` attribute.
    pub fn aria_role(&self) -> Option<&str> {
        self.attr("role")?.split_whitespace().next()
    }

    /// The ids and whole text of the elements that label it.
    pub fn labels(&self) -> &[(u32, String)] {
        self.name_sources.as_ref().and_then(|sources| sources.labels.as_deref()).unwrap_or_default()
    }

    pub fn background(&self) -> Option<&str> {
        self.box_style.as_ref()?.background.as_deref()
    }

    pub fn position(&self) -> Option<Position> {
        self.box_style.as_ref()?.position
    }

    pub fn scroll_area(&self) -> Option<Rect> {
        self.box_style.as_ref()?.scroll_area
    }

    /// Whether it breaks the line.
    pub fn is_block(&self) -> bool {
        !matches!(self.display, Display::Inline | Display::InlineBlock)
    }
}

/// Yes-or-no facts about an element. `injected/snapshot/element.ts` sets the same bits.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub struct ElementFlags(u16);

bitflags! {
    impl ElementFlags: u16 {
        /// A script listens for clicks on it.
        const CLICK_LISTENER = 1;
        /// Its cursor suggests a click or a drag, and its parent's differs.
        const POINTER_CURSOR = 1 << 1;
        const FOCUSED = 1 << 2;
        const DISABLED = 1 << 3;
        /// The root of an editable region.
        const EDITABLE = 1 << 4;
        const MASKED = 1 << 5;
        /// Lies on or above something that fills the viewport.
        const ON_TOP = 1 << 6;
        /// A click at its centre would land elsewhere. Only tested when something fills the viewport.
        const COVERED = 1 << 7;
        /// A `<dialog>` that was opened as a modal.
        const MODAL = 1 << 8;
        /// Its siblings have the same tag and first class, as the items of a menu do.
        const REPEATED = 1 << 9;
        /// `visibility` hides the element itself.
        const INVISIBLE = 1 << 10;
        /// An editor that takes keys through a concealed input, and draws the text itself. It is also `EDITABLE`.
        const DRAWS_TEXT = 1 << 14;
        const SELECTED = 1 << 15;
    }
}

/// The computed styles of a box that can hide what is in it, where they are not the default.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "facts.ts", optional_fields)]
pub struct BoxStyle {
    pub opacity: Option<f32>,
    pub background: Option<Box<str>>,
    pub image: Option<Box<str>>,
    /// `background-clip: text`.
    pub background_clip_text: Option<bool>,
    pub filter: Option<Box<str>>,
    pub mask: Option<Box<str>>,
    pub clip: Option<Box<str>>,
    pub clip_path: Option<Box<str>>,
    pub position: Option<Position>,
    pub transformed: Option<bool>,
    /// It is turned away, with `backface-visibility: hidden`.
    pub backface_hidden: Option<bool>,
    /// Whether overflow is clipped, horizontally and vertically.
    pub overflow_clip: Option<(bool, bool)>,
    /// What scrolling this box can bring into view, if it scrolls.
    pub scroll_area: Option<Rect>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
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
    pub text_style: u32,
    pub checked: Option<bool>,
    pub mixed: Option<bool>,
    /// It is a password field, or was before a "show" button changed its type.
    pub password: Option<bool>,
    /// The browser's validation message, once the user would see it.
    pub invalid: Option<String>,
    pub options: Option<Vec<SelectOption>>,
}

/// An option of a native select.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[ts(export, export_to = "facts.ts")]
pub struct SelectOption {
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
pub struct NameSources {
    /// The ids and whole text of the elements that label it.
    pub labels: Option<Vec<(u32, String)>>,
    /// For a control with no text: class names, file names and the like, most informative first.
    pub hints: Option<Vec<String>>,
}

/// A text node, or a part of a long one.
#[derive(Debug, Clone, Default)]
pub struct Text {
    pub text: String,
    pub rect: Option<Rect>,
    /// An index into [`Facts::text_styles`].
    pub style: u32,
    /// 0 if it has none.
    pub id: u32,
}

/// How a text is drawn.
#[derive(Debug, Clone, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "facts.ts", optional_fields)]
pub struct TextStyle {
    pub color: String,
    pub size: f32,
    pub invisible: bool,
    /// White space is kept as written.
    pub pre: bool,
    /// Shadows, strokes and pseudo-element backgrounds that may add contrast. Only gathered for text whose
    /// colour is near its background's.
    pub effects: Option<String>,
    /// Only gathered with [`WalkOptions::all_elements`].
    pub italic: Option<bool>,
}
