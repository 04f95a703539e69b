//! A control's role, name, value and state.

use std::hash::{DefaultHasher, Hash, Hasher};

use bitflags::bitflags;
use followspot_policy::site;
use followspot_text::unicode;
use url::Url;

use super::{CLICKABLE, Name, NodeKind, Snapshot};
use crate::facts::{Display, Element, ElementFlags, Field};

const MAX_VALUE_CHARS: usize = 2000;
const MAX_ROW_LEVELS: usize = 5;
const MAX_ROW_NODES: usize = 40;

/// What a control holds, as far as a model may know.
#[derive(Debug, Default, PartialEq, Eq)]
pub enum ControlValue {
    #[default]
    Empty,
    Shown(String),
    Private,
}

bitflags! {
    /// The yes-or-no states of a control. A model is shown their names, in lower case and in this order.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
    pub struct ControlState: u16 {
        const DISABLED = 1;
        const READ_ONLY = 1 << 1;
        const EXPANDED = 1 << 2;
        const COLLAPSED = 1 << 3;
        const HAS_MENU = 1 << 4;
        const SELECTED = 1 << 5;
        const PRESSED = 1 << 6;
        const MIXED = 1 << 7;
        const CURRENT = 1 << 8;
        const REQUIRED = 1 << 9;
        const INVALID = 1 << 10;
        const MULTIPLE = 1 << 11;
        const DRAGGABLE = 1 << 12;
        const PASSWORD = 1 << 13;
    }
}

/// A node's role, name, value and state. Its texts are redacted.
#[derive(Debug, Default)]
pub struct Control {
    pub role: &'static str,
    pub name: Name,
    pub value: ControlValue,
    /// `None` if it cannot be checked.
    pub checked: Option<bool>,
    pub states: ControlState,
    /// Such as `0 to 10`.
    pub range: Option<String>,
    /// See [`value_format`].
    pub format: Option<&'static str>,
    /// The browser's validation message. It is empty for a private field, since it may quote the value.
    pub error: Option<String>,
    /// Only while the field is empty, and if it is not the name.
    pub placeholder: String,
    /// The labels of a native select's options.
    pub options: Vec<String>,
    /// Where a link goes, if it leaves the site.
    pub external_host: Option<String>,
    /// A hash of the first words of the row that it is in; 0 if there is none, or they were not walked.
    row: u16,
}

/// Never 0. Symbols count only where there are no words, so that a blinking caret changes nothing.
fn fingerprint(text: &str) -> u16 {
    let mut hasher = DefaultHasher::new();
    let wordless = !text.contains(char::is_alphanumeric);
    text.chars().filter(|c| wordless || c.is_alphanumeric()).for_each(|c| c.hash(&mut hasher));
    ((hasher.finish() >> 48) as u16).max(1)
}

/// Fingerprints of a control's name and row. See [`Control::identity`].
#[derive(Debug, Clone, Copy)]
pub struct Identity {
    name: u16,
    row: u16,
}

impl Identity {
    /// Whether the two are known to stand for different things.
    pub(crate) fn differs(self, other: Self) -> bool {
        self.name != other.name || (self.row != other.row && self.row != 0 && other.row != 0)
    }
}

/// The form in which an input of this type takes its value, if it takes no keystrokes.
pub fn value_format(kind: &str) -> Option<&'static str> {
    Some(match kind {
        "date" => "YYYY-MM-DD",
        "time" => "HH:MM",
        "datetime-local" => "YYYY-MM-DDTHH:MM",
        "month" => "YYYY-MM",
        "week" => "YYYY-Www",
        "color" => "#rrggbb",
        "range" => "a number within its range, on one of its steps",
        _ => return None,
    })
}

/// The first text of the row that a node is in. It tells one row's Delete button from the next, since virtual
/// lists reuse their elements for other rows.
fn row_start(snapshot: &Snapshot, index: usize) -> Option<&str> {
    let page = &snapshot.page;
    let is_row = |element: &Element| {
        element.display == Display::Row
            || &*element.tag == "li"
            || matches!(element.aria_role(), Some("row" | "listitem"))
    };
    let row = page.ancestors(index).take(MAX_ROW_LEVELS).find(|&at| page.element(at).is_some_and(is_row))?;
    let mut walked = page
        .subtree(row)
        .take(MAX_ROW_NODES)
        .take_while(|&at| !matches!(page.nodes[at].kind, NodeKind::Gap(..)));
    walked.find_map(|at| page.text(at).filter(|_| snapshot.stats[at].free_bytes > 0))
}

fn external_host(snapshot: &Snapshot, href: &str) -> Option<String> {
    let url = Url::parse(href).ok()?;
    let here = Url::parse(&snapshot.page.documents.first()?.info.url).ok();
    match url.scheme() {
        "http" | "https" if here.as_ref().and_then(site) == site(&url) => None,
        "http" | "https" => Some(snapshot.clean(url.host_str()?.trim_start_matches("www."))),
        "javascript" | "about" | "blob" => None,
        scheme => Some(format!("{}:", unicode::shorten(scheme, 20))),
    }
}

fn add_aria(snapshot: &Snapshot, control: &mut Control, element: &Element) {
    let is = |name: &str| element.attr(name).map(|value| value == "true");
    control.checked = is("aria-checked");
    let native = |name: &str| element.attr(name).is_some();
    let has_menu = matches!(element.attr("aria-haspopup"), Some("true" | "menu"));
    let states = [
        (ControlState::READ_ONLY, native("readonly") || element.is_true("aria-readonly")),
        (ControlState::EXPANDED, element.is_true("aria-expanded")),
        (ControlState::COLLAPSED, is("aria-expanded") == Some(false)),
        (ControlState::HAS_MENU, is("aria-expanded").is_none() && has_menu),
        (ControlState::SELECTED, element.is_true("aria-selected")),
        (ControlState::PRESSED, element.is_true("aria-pressed")),
        (ControlState::MIXED, element.attr("aria-checked") == Some("mixed")),
        (ControlState::CURRENT, element.attr("aria-current").is_some_and(|value| value != "false")),
        (ControlState::REQUIRED, native("required") || element.is_true("aria-required")),
        (ControlState::INVALID, element.is_true("aria-invalid")),
        (ControlState::MULTIPLE, native("multiple") || element.is_true("aria-multiselectable")),
        (ControlState::DRAGGABLE, control.role == CLICKABLE && element.is_true("draggable")),
    ];
    control.states.extend(states.into_iter().filter(|(_, holds)| *holds).map(|(state, _)| state));
    if let Some(now) = element.attr("aria-valuetext").or_else(|| element.attr("aria-valuenow")) {
        control.value = ControlValue::Shown(snapshot.clean_hidden(now));
    }
    let bound = |name: &str| element.attr(name).or_else(|| element.attr(&format!("aria-value{name}")));
    if let (Some(min), Some(max)) = (bound("min"), bound("max")) {
        control.range = Some(snapshot.clean_hidden(&format!("{min} to {max}")));
    }
}

fn add_field(snapshot: &Snapshot, control: &mut Control, index: usize, element: &Element, field: &Field) {
    control.checked = field.checked;
    if field.mixed == Some(true) {
        control.states |= ControlState::MIXED;
    }
    control.states.set(ControlState::PASSWORD, field.password.is_some());
    control.format = value_format(&field.kind).filter(|_| control.role != "slider");
    if let Some(message) = &field.invalid {
        control.states |= ControlState::INVALID;
        control.error =
            Some(if snapshot.private[index] { String::new() } else { snapshot.clean_hidden(message) });
    }
    let legible = snapshot.is_value_legible(index, field);
    let mut value = field.value.as_str();
    let chosen;
    if let Some(options) = &field.options {
        let labels = options.iter().filter(|option| option.selected).map(|option| option.label.as_str());
        chosen = labels.collect::<Vec<_>>().join(", ");
        value = &chosen;
        let clean = if legible { Snapshot::clean } else { Snapshot::clean_hidden };
        let enabled = options.iter().filter(|option| !option.disabled);
        control.options = enabled.map(|option| clean(snapshot, &option.label)).collect();
    }
    if field.checked.is_some() || control.role == "button" {
        return;
    }
    if value.is_empty() {
        let placeholder =
            element.attr("placeholder").map(|text| snapshot.clean_hidden(text)).unwrap_or_default();
        if placeholder != control.name.text {
            control.placeholder = placeholder;
        }
    } else if snapshot.private[index] {
        control.value = ControlValue::Private;
    } else if legible {
        let (text, suspicious) = unicode::visible(value);
        snapshot.withhold(suspicious);
        let text = unicode::shorten(&snapshot.redacted(&text), MAX_VALUE_CHARS).replace('\r', "");
        control.value = ControlValue::Shown(text.replace('\n', "\\n"));
    } else {
        snapshot.withhold(true);
    }
}

impl Control {
    /// The node as a control. Any node can be described so, since text can be clicked too.
    pub fn new(snapshot: &Snapshot, index: usize) -> Self {
        let mut control = Self {
            role: snapshot.role(index).unwrap_or("text"),
            name: Name::new(snapshot, index),
            row: row_start(snapshot, index).map_or(0, fingerprint),
            ..Self::default()
        };
        let Some(element) = snapshot.page.element(index) else { return control };
        let href = element.href.as_deref().filter(|href| !href.is_empty());
        control.external_host = href.and_then(|href| external_host(snapshot, href));
        let is_off = |element: &Element| element.is_true("aria-disabled") || element.attr("inert").is_some();
        let disabled = element.is(ElementFlags::DISABLED)
            || is_off(element)
            || snapshot.page.ancestor_elements(index).any(is_off);
        control.states.set(ControlState::DISABLED, disabled);
        if element.attrs.is_some() {
            add_aria(snapshot, &mut control, element);
        }
        if &*element.tag == "summary" {
            let details = snapshot.page.ancestor_elements(index).next();
            let open = details.is_some_and(|details| details.attr("open").is_some());
            control.states |= if open { ControlState::EXPANDED } else { ControlState::COLLAPSED };
        }
        if let Some(field) = &element.field {
            add_field(snapshot, &mut control, index, element, field);
        }
        let has_text = element.is(ElementFlags::EDITABLE) && snapshot.stats[index].bytes > 0;
        if snapshot.private[index] && (control.value != ControlValue::Empty || has_text) {
            control.value = ControlValue::Private;
        }
        control
    }

    /// Changes when the element is reused for something else.
    pub fn identity(&self) -> Identity {
        // A field's name often includes its value, and a new value does not make it another field.
        let named = matches!(
            self.role,
            "link" | "button" | "option" | "menuitem" | "tab" | "checkbox" | "radio" | CLICKABLE
        );
        Identity { name: if named { fingerprint(&self.name.text) } else { 0 }, row: self.row }
    }

    /// Whether it is in any of these states.
    pub fn is(&self, states: ControlState) -> bool {
        self.states.intersects(states)
    }
}
