//! Decides which elements are controls, and their roles.

use std::collections::HashMap;

use followspot_text::words;

use super::{NodeId, NodeKind, Page};
use crate::facts::{Display, Element, ElementFlags, Text};
use crate::visibility::Hidden;

const WIDGETS: &str = "button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option \
    treeitem combobox listbox textbox searchbox slider spinbutton";
/// An element that only has a click listener is not a control if it holds more text than this.
const MAX_LISTENER_BYTES: u32 = 300;
const MAX_ITEM_BYTES: u32 = 120;
/// A listener around more controls than this belongs to a panel, where it stops clicks from closing it.
const MAX_LISTENER_CONTROLS: u32 = 5;
/// Roles that are merged with a link or clickable text that is their only content. The same list is in
/// `injected/action/hit-test.ts`.
const WRAPPERS: [&str; 6] = ["tab", "menuitem", "option", "radio", "checkbox", "switch"];

/// The role of an element that is only known as a control by its listener, cursor or `tabindex`.
pub const CLICKABLE: &str = "clickable";

/// A node's role, and totals over its subtree.
#[derive(Debug, Clone, Copy, Default)]
pub struct NodeStats {
    /// Set when the node is a control.
    pub role: Option<&'static str>,
    /// Bytes of visible text, and how many of those are words outside any control or label.
    pub bytes: u32,
    pub free_bytes: u32,
    /// The number of controls inside, and how many of those are not merely [`CLICKABLE`].
    pub controls: u32,
    pub declared: u32,
    /// It shows a text or a picture.
    pub shows: bool,
}

impl NodeStats {
    /// Whether a view has anything to say about the node.
    pub fn has_content(self) -> bool {
        self.shows || self.controls > 0 || self.role.is_some()
    }
}

/// Whether a control with this role is one of the choices of a list.
pub fn is_option(role: &str) -> bool {
    role == "option" || role == "treeitem" || role.starts_with("menuitem")
}

fn input_role(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "hidden" => return None,
        "button" | "submit" | "reset" | "image" => "button",
        "range" => "slider",
        "search" => "searchbox",
        "datetime-local" => "datetime",
        _ => {
            words::find_in("checkbox radio file color date time month week select", kind).unwrap_or("textbox")
        }
    })
}

fn declared_role(element: &Element) -> Option<&'static str> {
    let aria = element.aria_role().and_then(|role| words::find_in(WIDGETS, role));
    if let Some(field) = &element.field {
        let native = input_role(&field.kind)?;
        let overridable = matches!(native, "textbox" | "searchbox" | "checkbox");
        return aria.filter(|_| overridable).or(Some(native));
    }
    if element.is(ElementFlags::EDITABLE) {
        return Some(aria.filter(|role| matches!(*role, "combobox" | "spinbutton")).unwrap_or("textbox"));
    }
    aria.or(match &*element.tag {
        "a" | "area" if element.href.is_some() => Some("link"),
        "button" | "summary" => Some("button"),
        tag => words::find_in("video audio canvas", tag),
    })
}

/// Whether an element with no role looks operable all the same.
fn is_clickable(page: &Page, index: usize, element: &Element, inside: NodeStats) -> bool {
    if matches!(&*element.tag, "html" | "body" | "form" | "iframe")
        || (&*element.tag == "label" && inside.controls > 0)
    {
        return false;
    }
    let screen = page.document_of(index).info.viewport.area();
    let is_large = |element: &Element| element.rect.is_some_and(|rect| rect.area() > screen / 2.0);
    let is_pane = element.scroll_area().is_some();
    let has_own_part = inside.controls == 0 || inside.free_bytes > 0;
    let is_item = inside.controls == 0 && inside.bytes <= MAX_ITEM_BYTES && !is_large(element) && !is_pane;
    if element.is(ElementFlags::POINTER_CURSOR) || element.is_true("draggable") {
        return has_own_part;
    }
    if element.is(ElementFlags::CLICK_LISTENER) {
        let small = inside.bytes <= MAX_LISTENER_BYTES && inside.declared <= MAX_LISTENER_CONTROLS;
        return has_own_part && small && !is_large(element);
    }
    if element.is(ElementFlags::REPEATED) {
        // The children of a page-wide wrapper are not what its listener is for.
        let parent = page.ancestor_elements(index).next();
        let listed = matches!(&*element.tag, "li" | "td" | "tr");
        let wrapper =
            |parent: &Element| is_large(parent) || matches!(&*parent.tag, "body" | "html" | "label");
        return is_item && (listed || !parent.is_some_and(wrapper));
    }
    is_item && element.attr("tabindex").is_some_and(|stop| !stop.starts_with('-'))
}

/// Whether a field that cannot be seen stands in for something that can: a styled checkbox, a file
/// input under its button, the input of a custom select.
fn is_styled_field(page: &Page, index: usize, element: &Element, role: &str) -> bool {
    let hidden = page.nodes[index].hidden;
    let host = page.ancestors(index).next().map(|at| page.nodes[at].hidden);
    let host_drawn = host.is_some_and(|host| !host.intersects(Hidden::TRANSPARENT | Hidden::UNRENDERED));
    let labelled = !element.labels().is_empty();
    let label_near = || page.ancestors(index).take(2).any(|at| page.is_visible(at));
    element.field.is_some()
        && hidden.is_disguised()
        && host_drawn
        && !element.is_true("aria-hidden")
        && !matches!(role, "textbox" | "searchbox" | "button")
        && (hidden == Hidden::TRANSPARENT
            || ((labelled || matches!(role, "combobox" | "file" | "slider")) && label_near()))
}

/// The labels of fields, which need no ref because the field has one. The value says whether the field is a
/// combobox, whose label listens for clicks only to pass the focus on.
fn field_labels(page: &Page) -> HashMap<NodeId, bool> {
    let mut labels = HashMap::new();
    for (index, element) in page.elements().filter(|(_, element)| !element.labels().is_empty()) {
        let is_field =
            element.field.is_some() || matches!(element.aria_role(), Some("combobox" | "radiogroup"));
        let role = declared_role(element).unwrap_or_default();
        if is_field && (page.is_visible(index) || is_styled_field(page, index, element, role)) {
            let document = page.document_of(index).id;
            let ids = element.labels().iter().map(|&(id, _)| NodeId { document, id });
            labels.extend(ids.map(|id| (id, role == "combobox")));
        }
    }
    labels
}

/// Makes one control of a tab, say, and the link that fills it.
fn merge_wrapper(page: &Page, stats: &mut [NodeStats], index: usize, own: &mut NodeStats) {
    if own.controls != 1 || own.bytes == 0 || !own.role.is_some_and(|role| WRAPPERS.contains(&role)) {
        return;
    }
    let fills = |at: &usize| {
        let is_local = page.element(*at).is_some_and(|inner| inner.href.as_deref().is_none_or(str::is_empty));
        matches!(stats[*at].role, Some("link" | CLICKABLE)) && stats[*at].bytes == own.bytes && is_local
    };
    if let Some(inner) = page.subtree(index).skip(1).find(fills) {
        stats[inner].role = None;
        (own.controls, own.declared) = (0, 0);
    }
}

/// The stats of each node, computed from the leaves up.
pub fn node_stats(page: &Page) -> Vec<NodeStats> {
    let labels = field_labels(page);
    let mut stats = vec![NodeStats::default(); page.nodes.len()];
    for (index, node) in page.nodes.iter().enumerate().rev() {
        let mut own = stats[index];
        let visible = node.hidden.is_visible();
        match &node.kind {
            NodeKind::Text(Text { text, .. }) if visible => {
                own.bytes = u32::try_from(text.trim().len()).unwrap_or(u32::MAX);
                own.free_bytes = if text.contains(char::is_alphanumeric) { own.bytes } else { 0 };
                own.shows = own.bytes > 0;
            }
            NodeKind::Element(element) if element.display != Display::None => {
                own.shows |= visible && matches!(&*element.tag, "img" | "svg");
                if element.id.is_some() {
                    let is_label = |of_combobox: &bool| {
                        *of_combobox || &*element.tag == "label" || !element.is(ElementFlags::CLICK_LISTENER)
                    };
                    let shown = visible || own.shows;
                    if let Some(role) = declared_role(element) {
                        own.role = (shown || is_styled_field(page, index, element, role)).then_some(role);
                    } else if page.node_id(index).and_then(|id| labels.get(&id)).is_some_and(is_label) {
                        own.free_bytes = 0;
                    } else if shown && is_clickable(page, index, element, own) {
                        own.role = Some(CLICKABLE);
                    }
                    merge_wrapper(page, &mut stats, index, &mut own);
                }
            }
            _ => {}
        }
        stats[index] = own;
        if let Some(parent) = node.parent {
            let parent = &mut stats[parent as usize];
            parent.bytes = parent.bytes.saturating_add(own.bytes);
            parent.free_bytes =
                parent.free_bytes.saturating_add(if own.role.is_some() { 0 } else { own.free_bytes });
            parent.controls += own.controls + u32::from(own.role.is_some());
            parent.declared += own.declared + u32::from(own.role.is_some_and(|role| role != CLICKABLE));
            parent.shows |= own.shows;
        }
    }
    stats
}
