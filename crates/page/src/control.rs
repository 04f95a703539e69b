//! One control, with its state, and how a result writes it.

use std::fmt::Write;
use std::hash::{DefaultHasher, Hash, Hasher};

use followspot_policy::site;
use followspot_text::unicode;
use url::Url;

use crate::facts::{Display, Element, Field, Marks};
use crate::model::Kind;
use crate::names::Name;
use crate::reading::Reading;
use crate::roles::{CLICKABLE, aria_role};
use crate::{Ref, markers};

const MAX_VALUE_CHARS: usize = 2000;
const MAX_OPTIONS_SHOWN: usize = 30;
const MAX_ROW_LEVELS: usize = 5;
const MAX_ROW_LEAD: usize = 40;

#[derive(Debug, Default, PartialEq, Eq)]
pub enum Value {
    #[default]
    Empty,
    Shown(String),
    Private,
}

#[derive(Debug)]
pub struct Control {
    pub role: &'static str,
    pub name: Name,
    pub value: Value,
    pub checked: Option<bool>,
    pub disabled: bool,
    pub read_only: bool,
    /// Everything else worth saying: `expanded`, `required`, a validation message.
    pub states: Vec<String>,
    /// The labels of a native select's options.
    pub options: Vec<String>,
    /// Where a link goes, if it leaves the site.
    pub away: Option<String>,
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

/// Whether two results of [`Control::identity`] are known to stand for different things.
pub(crate) fn differ(a: u32, b: u32) -> bool {
    let rows = [a & 0xFFFF, b & 0xFFFF];
    a >> 16 != b >> 16 || (rows[0] != rows[1] && !rows.contains(&0))
}

/// The form in which an input of this type takes its value, if it takes no keystrokes.
pub fn wire_format(kind: &str) -> Option<&'static str> {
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

impl Reading {
    /// The node as a control. Any node can be described so, since text can be clicked too.
    pub fn control(&self, index: usize) -> Control {
        let mut control = Control {
            role: self.role(index).unwrap_or("text"),
            name: self.name(index),
            value: Value::Empty,
            checked: None,
            disabled: false,
            read_only: false,
            states: Vec::new(),
            options: Vec::new(),
            away: None,
            row: self.row_lead(index).map_or(0, fingerprint),
        };
        let Some(element) = self.page.element(index) else { return control };
        control.away =
            element.href.as_deref().filter(|href| !href.is_empty()).and_then(|href| self.away(href));
        let off = |element: &Element| {
            element.attr("aria-disabled") == Some("true") || element.attr("inert").is_some()
        };
        control.disabled = element.is(Marks::DISABLED)
            || off(element)
            || self.page.ancestors(index).filter_map(|at| self.page.element(at)).any(off);
        if element.attrs.is_some() {
            self.add_aria(&mut control, element);
        }
        if &*element.tag == "summary" {
            let details = self.page.ancestors(index).next().and_then(|at| self.page.element(at));
            let open = details.is_some_and(|details| details.attr("open").is_some());
            control.states.push(if open { "expanded" } else { "collapsed" }.to_owned());
        }
        if let Some(field) = &element.field {
            self.add_field(&mut control, index, element, field);
        }
        if self.private[index]
            && (control.value != Value::Empty || element.is(Marks::EDITABLE) && self.tallies[index].chars > 0)
        {
            control.value = Value::Private;
        }
        control
    }

    /// What tells one row's Delete button from the next: lists reuse their elements for other rows.
    fn row_lead(&self, index: usize) -> Option<&str> {
        let is_row = |element: &Element| {
            element.display == Display::Row
                || &*element.tag == "li"
                || matches!(aria_role(element), Some("row" | "listitem"))
        };
        let row = self
            .page
            .ancestors(index)
            .take(MAX_ROW_LEVELS)
            .find(|&at| self.page.element(at).is_some_and(is_row))?;
        self.page.subtree(row).take(MAX_ROW_LEAD).find_map(|at| match &self.page.nodes[at].kind {
            Kind::Gap(..) => Some(None),
            Kind::Text(text) if self.tallies[at].free_chars > 0 => Some(Some(text.0.as_str())),
            _ => None,
        })?
    }

    fn away(&self, href: &str) -> Option<String> {
        let url = Url::parse(href).ok()?;
        let here = Url::parse(&self.page.documents.first()?.view.url).ok();
        match url.scheme() {
            "http" | "https" if here.as_ref().and_then(site) == site(&url) => None,
            "http" | "https" => Some(self.clean(url.host_str()?.trim_start_matches("www."))),
            "javascript" | "about" | "blob" => None,
            scheme => Some(format!("{}:", unicode::shorten(scheme, 20))),
        }
    }

    fn add_aria(&self, control: &mut Control, element: &Element) {
        let is = |name: &str| element.attr(name).map(|value| value == "true");
        control.checked = is("aria-checked");
        control.read_only = element.attr("readonly").is_some() || is("aria-readonly") == Some(true);
        let states = [
            (is("aria-expanded") == Some(true), "expanded"),
            (is("aria-expanded") == Some(false), "collapsed"),
            (
                is("aria-expanded").is_none()
                    && matches!(element.attr("aria-haspopup"), Some("true" | "menu")),
                "opens a menu",
            ),
            (is("aria-selected") == Some(true), "selected"),
            (is("aria-pressed") == Some(true), "pressed"),
            (element.attr("aria-checked") == Some("mixed"), "mixed"),
            (element.attr("aria-current").is_some_and(|current| current != "false"), "current"),
            (element.attr("required").is_some() || is("aria-required") == Some(true), "required"),
            (is("aria-invalid") == Some(true), "invalid"),
            (element.attr("multiple").is_some() || is("aria-multiselectable") == Some(true), "multiple"),
            (control.role == CLICKABLE && element.attr("draggable") == Some("true"), "draggable"),
        ];
        control
            .states
            .extend(states.into_iter().filter(|(holds, _)| *holds).map(|(_, state)| state.to_owned()));
        if let Some(now) = element.attr("aria-valuetext").or_else(|| element.attr("aria-valuenow")) {
            control.value = Value::Shown(self.unseen(now));
        }
        let bound = |name: &str| element.attr(name).or_else(|| element.attr(&format!("aria-value{name}")));
        if let (Some(min), Some(max)) = (bound("min"), bound("max")) {
            control.states.push(self.unseen(&format!("{min} to {max}")));
        }
    }

    fn add_field(&self, control: &mut Control, index: usize, element: &Element, field: &Field) {
        control.checked = field.checked;
        if field.mixed == Some(true) {
            control.states.push("mixed".to_owned());
        }
        if field.password.is_some() {
            control.states.push("password".to_owned());
        }
        if let Some(format) = wire_format(&field.kind).filter(|_| control.role != "slider") {
            control.states.push(format.to_owned());
        }
        if let Some(message) = &field.invalid {
            control.states.retain(|state| state != "invalid");
            // The browser's messages quote the value.
            control.states.push(if self.private[index] {
                "invalid".into()
            } else {
                format!("invalid: {}", self.unseen(message))
            });
        }
        let legible = self.value_shows(index, field);
        let mut value = field.value.as_str();
        let chosen;
        if let Some(options) = &field.options {
            let labels = options.iter().filter(|option| option.selected).map(|option| option.label.as_str());
            chosen = labels.collect::<Vec<_>>().join(", ");
            value = &chosen;
            control.options = options
                .iter()
                .filter(|option| !option.disabled)
                .map(|option| if legible { self.clean(&option.label) } else { self.unseen(&option.label) })
                .collect();
        }
        if field.checked.is_some() || control.role == "button" {
            return;
        }
        if value.is_empty() {
            let placeholder = element.attr("placeholder").map(|text| self.unseen(text)).unwrap_or_default();
            if !placeholder.is_empty() && placeholder != control.name.text {
                control.states.push(format!("placeholder: {placeholder}"));
            }
        } else if self.private[index] {
            control.value = Value::Private;
        } else if legible {
            let (text, message) = unicode::visible(value);
            self.withhold(message);
            let text = self.struck(&text);
            control.value =
                Value::Shown(unicode::shorten(&text, MAX_VALUE_CHARS).replace('\r', "").replace('\n', "\\n"));
        } else {
            self.withhold(true);
        }
    }
}

impl Control {
    /// Changes when the control comes to mean something else.
    pub fn identity(&self) -> u32 {
        // A field is often named after what it holds, and that is no change of meaning.
        let named = matches!(
            self.role,
            "link" | "button" | "option" | "menuitem" | "tab" | "checkbox" | "radio" | CLICKABLE
        );
        u32::from(if named { fingerprint(&self.name.text) } else { 0 }) << 16 | u32::from(self.row)
    }

    /// `[Pricing][e4]`, for a link in running text that has nothing more to say.
    pub(crate) fn as_link(&self, name: Ref) -> Option<String> {
        let plain =
            self.role == "link" && !self.disabled && self.states.is_empty() && self.name.shows.is_empty();
        let away = self.away.as_ref().map(|away| format!("({away})")).unwrap_or_default();
        (plain && !self.name.text.is_empty())
            .then(|| format!("[{}]{}{away}", self.name.text, markers::reference(name)))
    }

    /// `[e7] textbox "Email" = "a@b.example" (required)`. Without `state`, what the user can change is left out.
    pub fn describe(&self, name: Ref, state: bool) -> String {
        let mut line = format!("{} {}", markers::reference(name), self.role);
        if !self.name.text.is_empty() {
            let _ = write!(line, " \"{}\"", self.name.text);
        }
        match &self.value {
            _ if !state => {}
            Value::Shown(value) => drop(write!(line, " = \"{value}\"")),
            Value::Private => line.push_str(" = (private)"),
            Value::Empty => {}
        }
        let shows = (!self.name.shows.is_empty()).then(|| format!("shows \"{}\"", self.name.shows));
        let hint = (!self.name.hint.is_empty()).then(|| format!("hint: {}", self.name.hint));
        let away = self.away.as_ref().map(|away| format!("to {away}"));
        let flags = [
            self.checked.filter(|_| state).map(|checked| if checked { "checked" } else { "unchecked" }),
            self.disabled.then_some("disabled"),
            (self.read_only && self.role != "combobox").then_some("read-only"),
        ];
        let states = self.states.iter().filter(|text| state || !text.starts_with("placeholder"));
        let notes: Vec<&str> = ([&shows, &hint, &away].into_iter().flatten().map(String::as_str))
            .chain(flags.into_iter().flatten())
            .chain(states.map(String::as_str))
            .collect();
        if !notes.is_empty() {
            let _ = write!(line, " ({})", notes.join(", "));
        }
        if !self.options.is_empty() {
            let _ = write!(line, " options: {}", list_options(&self.options));
        }
        line
    }
}

pub fn list_options(options: &[String]) -> String {
    let shown: Vec<_> =
        options.iter().take(MAX_OPTIONS_SHOWN).map(|label| unicode::shorten(label, 80)).collect();
    let more = options.len() - shown.len();
    shown.join("; ") + &if more > 0 { format!("; and {more} more") } else { String::new() }
}
