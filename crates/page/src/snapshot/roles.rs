//! Which elements a person could operate, and what each is.

use std::collections::HashMap;

use super::{NodeId, NodeKind, Page};
use crate::facts::{Display, Element, ElementFlags, Text};
use crate::visibility::Hidden;

const WIDGETS: [&str; 17] = [
    "button",
    "link",
    "checkbox",
    "radio",
    "switch",
    "tab",
    "menuitem",
    "menuitemcheckbox",
    "menuitemradio",
    "option",
    "treeitem",
    "combobox",
    "listbox",
    "textbox",
    "searchbox",
    "slider",
    "spinbutton",
];
/// An element that only has a listener is no control when it holds more text than this.
const MAX_LISTENER_CHARS: u32 = 300;
const MAX_ITEM_CHARS: u32 = 120;
/// Around more controls than this, a listener is a panel's own, which keeps clicks from closing it.
const MAX_LISTENER_CONTROLS: u32 = 5;
/// Roles that speak for a link or a clickable text that is all they hold. `injected/action/hit-test.ts` agrees.
const WRAPPERS: [&str; 6] = ["tab", "menuitem", "option", "radio", "checkbox", "switch"];

/// The role of an element that only a listener, a cursor or a tab stop gives away.
pub const CLICKABLE: &str = "clickable";

/// What is known about a node from all that is in it.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tally {
    /// Set when the node is a control.
    pub role: Option<&'static str>,
    /// Bytes of visible text in it, and those of them that are words in no control or label.
    pub chars: u32,
    pub free_chars: u32,
    /// Controls in it, and those of them that have a role of their own.
    pub controls: u32,
    pub declared: u32,
    /// It shows a text or a picture.
    pub shows: bool,
}

/// Whether a control with this role is one of the choices of a list.
pub fn is_option(role: &str) -> bool {
    role == "option" || role == "treeitem" || role.starts_with("menuitem")
}

pub fn aria_role(element: &Element) -> Option<&str> {
    element.attr("role")?.split_whitespace().next()
}

fn input_role(kind: &str) -> Option<&'static str> {
    const OWN: [&str; 9] = ["checkbox", "radio", "file", "color", "date", "time", "month", "week", "select"];
    Some(match kind {
        "hidden" => return None,
        "button" | "submit" | "reset" | "image" => "button",
        "range" => "slider",
        "search" => "searchbox",
        "datetime-local" => "datetime",
        _ => OWN.into_iter().find(|own| *own == kind).unwrap_or("textbox"),
    })
}

fn declared_role(element: &Element) -> Option<&'static str> {
    let aria = aria_role(element).and_then(|role| WIDGETS.into_iter().find(|widget| *widget == role));
    if let Some(field) = &element.field {
        let native = input_role(&field.kind)?;
        return Some(
            aria.filter(|_| matches!(native, "textbox" | "searchbox" | "checkbox")).unwrap_or(native),
        );
    }
    if element.is(ElementFlags::EDITABLE) {
        return Some(aria.filter(|role| matches!(*role, "combobox" | "spinbutton")).unwrap_or("textbox"));
    }
    aria.or(match &*element.tag {
        "a" | "area" if element.href.is_some() => Some("link"),
        "button" | "summary" => Some("button"),
        "video" => Some("video"),
        "audio" => Some("audio"),
        "canvas" => Some("canvas"),
        _ => None,
    })
}

fn is_weak_control(page: &Page, index: usize, element: &Element, inside: Tally) -> bool {
    if matches!(&*element.tag, "html" | "body" | "form" | "iframe")
        || (&*element.tag == "label" && inside.controls > 0)
    {
        return false;
    }
    let screen = page.document_of(index).info.viewport.area();
    let is_large = |element: &Element| element.rect.is_some_and(|rect| rect.area() > screen / 2.0);
    let is_pane = element.box_style.as_ref().is_some_and(|box_style| box_style.scroll_area.is_some());
    let has_own_part = inside.controls == 0 || inside.free_chars > 0;
    let is_item = inside.controls == 0 && inside.chars <= MAX_ITEM_CHARS && !is_large(element) && !is_pane;
    if element.is(ElementFlags::POINTER_CURSOR) || element.attr("draggable") == Some("true") {
        return has_own_part;
    }
    if element.is(ElementFlags::CLICK_LISTENER) {
        let small = inside.chars <= MAX_LISTENER_CHARS && inside.declared <= MAX_LISTENER_CONTROLS;
        return has_own_part && small && !is_large(element);
    }
    if element.is(ElementFlags::REPEATED) {
        // The children of a page-wide wrapper are not what its listener is for.
        let parent = page.ancestors(index).next().and_then(|at| page.element(at));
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
    let labelled = element.name_sources.as_ref().is_some_and(|name_sources| name_sources.labels.is_some());
    let label_near = || page.ancestors(index).take(2).any(|at| page.nodes[at].hidden.is_visible());
    element.field.is_some()
        && hidden.is_disguised()
        && host_drawn
        && element.attr("aria-hidden") != Some("true")
        && !matches!(role, "textbox" | "searchbox" | "button")
        && (hidden == Hidden::TRANSPARENT
            || ((labelled || matches!(role, "combobox" | "file" | "slider")) && label_near()))
}

/// The elements that name a field which has a ref of its own, and so need none, each with whether
/// that field is a combobox, whose label listens for clicks only to pass the focus on.
fn field_labels(page: &Page) -> HashMap<NodeId, bool> {
    let mut labels = HashMap::new();
    for (index, element) in page.elements() {
        let Some(own) = element.name_sources.as_ref().and_then(|name_sources| name_sources.labels.as_ref())
        else {
            continue;
        };
        let is_field =
            element.field.is_some() || matches!(aria_role(element), Some("combobox" | "radiogroup"));
        let role = declared_role(element).unwrap_or_default();
        if is_field && (page.nodes[index].hidden.is_visible() || is_styled_field(page, index, element, role))
        {
            let document = page.document_of(index).id;
            labels.extend(own.iter().map(|(id, _)| (NodeId { document, id: *id }, role == "combobox")));
        }
    }
    labels
}

/// Makes one control of a tab, say, and the link that fills it.
fn absorb(page: &Page, tallies: &mut [Tally], index: usize, own: &mut Tally) {
    if own.controls != 1 || own.chars == 0 || !own.role.is_some_and(|role| WRAPPERS.contains(&role)) {
        return;
    }
    let fills = |at: &usize| {
        let stays = page.element(*at).is_some_and(|inner| inner.href.as_deref().is_none_or(str::is_empty));
        matches!(tallies[*at].role, Some("link" | CLICKABLE)) && tallies[*at].chars == own.chars && stays
    };
    if let Some(inner) = page.subtree(index).skip(1).find(fills) {
        tallies[inner].role = None;
        (own.controls, own.declared) = (0, 0);
    }
}

/// One tally for each node.
pub fn tally(page: &Page) -> Vec<Tally> {
    let labels = field_labels(page);
    let mut tallies = vec![Tally::default(); page.nodes.len()];
    for (index, node) in page.nodes.iter().enumerate().rev() {
        let mut own = tallies[index];
        let visible = node.hidden.is_visible();
        match &node.kind {
            NodeKind::Text(Text { text, .. }) if visible => {
                own.chars = u32::try_from(text.trim().len()).unwrap_or(u32::MAX);
                own.free_chars = if text.contains(char::is_alphanumeric) { own.chars } else { 0 };
                own.shows = own.chars > 0;
            }
            NodeKind::Element(element) if element.display != Display::None => {
                own.shows |= visible && matches!(&*element.tag, "img" | "svg");
                if element.id.is_some() {
                    let is_label =
                        page.node_id(index).and_then(|target| labels.get(&target)).is_some_and(|of_list| {
                            *of_list || &*element.tag == "label" || !element.is(ElementFlags::CLICK_LISTENER)
                        });
                    own.role = match declared_role(element) {
                        Some(role) => (visible || own.shows || is_styled_field(page, index, element, role))
                            .then_some(role),
                        None if is_label => {
                            own.free_chars = 0;
                            None
                        }
                        None => ((visible || own.shows) && is_weak_control(page, index, element, own))
                            .then_some(CLICKABLE),
                    };
                    absorb(page, &mut tallies, index, &mut own);
                }
            }
            _ => {}
        }
        tallies[index] = own;
        if let Some(parent) = node.parent {
            let parent = &mut tallies[parent as usize];
            parent.chars = parent.chars.saturating_add(own.chars);
            parent.free_chars =
                parent.free_chars.saturating_add(if own.role.is_some() { 0 } else { own.free_chars });
            parent.controls += own.controls + u32::from(own.role.is_some());
            parent.declared += own.declared + u32::from(own.role.is_some_and(|role| role != CLICKABLE));
            parent.shows |= own.shows;
        }
    }
    tallies
}
