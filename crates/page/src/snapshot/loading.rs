//! Signs that a page has yet to show its content.

use followspot_text::vocabulary::is_loading_message;

use super::{NodeKind, Snapshot};

/// A longer text that starts with "Loading" is content.
const MAX_MESSAGE_BYTES: usize = 40;

/// What a snapshot shows in front of any overlay.
#[derive(Debug, Clone, Copy, Default)]
pub struct VisibleContent {
    /// Bytes of text, other than loading messages.
    pub text_bytes: usize,
    /// It has a control, a picture or a video.
    pub has_objects: bool,
    /// It has a loading message, a busy region or a progress bar with no value.
    pub has_placeholder: bool,
}

impl Snapshot {
    pub fn visible_content(&self) -> VisibleContent {
        let mut content = VisibleContent::default();
        let is_in_front = |index: &usize| self.page.is_visible(*index) && !self.is_blocked(*index);
        for index in self.page.all().filter(is_in_front) {
            match &self.page.nodes[index].kind {
                NodeKind::Text(text) => match text.text.trim() {
                    text if text.len() < MAX_MESSAGE_BYTES && is_loading_message(text) => {
                        content.has_placeholder = true;
                    }
                    text => content.text_bytes += text.len(),
                },
                NodeKind::Element(element) => {
                    let is_busy = element.attr("aria-busy") == Some("true")
                        || (element.aria_role() == Some("progressbar")
                            && element.attr("aria-valuenow").is_none());
                    let is_object = self.role(index).is_some()
                        || matches!(&*element.tag, "img" | "canvas" | "video" | "embed");
                    content.has_placeholder |= is_busy;
                    content.has_objects |= is_object && !is_busy;
                }
                _ => {}
            }
        }
        content
    }
}
