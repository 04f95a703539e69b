//! How a control is written for a model.

use std::fmt::Write;

use followspot_text::unicode;

use crate::facts::ElementFlags;
use crate::model_text::reference;
use crate::refs::Ref;
use crate::snapshot::{Control, ControlState, ControlValue, Name, Snapshot};

const MAX_OPTIONS_SHOWN: usize = 30;
/// A walk stops listing a very long select, so from here on the count may be too low.
const MAX_OPTIONS_COUNTED: usize = 3000;

/// `[Pricing][e4]`, for a link in running text that has no state to report.
pub(super) fn inline_link(control: &Control, ref_id: Ref) -> Option<String> {
    let stateless = (control.states - ControlState::READ_ONLY).is_empty() && control.range.is_none();
    let plain = control.role == "link" && stateless && control.name.own_text.is_empty();
    let host = control.external_host.as_ref().map(|host| format!("({host})")).unwrap_or_default();
    (plain && !control.name.text.is_empty())
        .then(|| format!("[{}]{}{host}", control.name.text, reference(ref_id)))
}

/// `[e7] textbox "Email" = "a@b.example" (required)`. Without `with_value`, what the user can edit is left out.
pub(super) fn describe_control(control: &Control, ref_id: Ref, with_value: bool) -> String {
    let mut line = format!("{} {}", reference(ref_id), control.role);
    if !control.name.text.is_empty() {
        let _ = write!(line, " \"{}\"", control.name.text);
    }
    match &control.value {
        ControlValue::Shown(value) if with_value => drop(write!(line, " = \"{value}\"")),
        ControlValue::Private if with_value => line.push_str(" = (private)"),
        _ => {}
    }
    let labelled = |label: &str, text: &str| (!text.is_empty()).then(|| format!("{label}: {text}"));
    let mut notes = vec![
        (!control.name.own_text.is_empty()).then(|| format!("shows \"{}\"", control.name.own_text)),
        labelled("hint", &control.name.hint),
        control.external_host.as_ref().map(|host| format!("to {host}")),
        control.checked.filter(|_| with_value).map(|on| if on { "checked" } else { "unchecked" }.into()),
    ];
    let mut states = control.states;
    // A read-only combobox still opens, and a validation message already says "invalid".
    states.set(ControlState::READ_ONLY, control.is(ControlState::READ_ONLY) && control.role != "combobox");
    states.set(ControlState::INVALID, control.is(ControlState::INVALID) && control.error.is_none());
    notes.extend((states - ControlState::PASSWORD).iter_names().map(|(name, state)| match state {
        ControlState::HAS_MENU => Some("opens a menu".into()),
        _ => Some(name.to_lowercase().replace('_', "-")),
    }));
    notes.extend([
        control.range.clone(),
        control.is(ControlState::PASSWORD).then(|| "password".into()),
        control.format.map(String::from),
        control.error.as_ref().map(|error| labelled("invalid", error).unwrap_or("invalid".into())),
        labelled("placeholder", &control.placeholder).filter(|_| with_value),
    ]);
    let notes: Vec<_> = notes.into_iter().flatten().collect();
    if !notes.is_empty() {
        let _ = write!(line, " ({})", notes.join(", "));
    }
    if !control.options.is_empty() {
        let _ = write!(line, " options: {}", list_options(&control.options));
    }
    line
}

/// The first few labels, and how many more there are.
pub fn list_options(options: &[String]) -> String {
    let shown: Vec<_> =
        options.iter().take(MAX_OPTIONS_SHOWN).map(|label| unicode::shorten(label, 80)).collect();
    if options.len() > MAX_OPTIONS_COUNTED {
        return shown.join("; ") + "; and thousands more";
    }
    shown.join("; ") + &and_more(options.len() - shown.len(), "")
}

/// The end of a list that leaves out `count` items.
pub(super) fn and_more(count: usize, unit: &str) -> String {
    if count > 0 { format!("; and {count} more{unit}") } else { String::new() }
}

/// A few words that tell a person which element this is.
pub fn describe_node(snapshot: &Snapshot, index: usize) -> String {
    let name = Name::new(snapshot, index);
    let is_field = snapshot.page.element(index).is_some_and(|element| element.is(ElementFlags::EDITABLE));
    let text = if name.text.is_empty() && !is_field { snapshot.text_of(index) } else { name.text };
    let tag = snapshot.page.element(index).map_or("text", |element| &element.tag);
    let what = unicode::one_line(snapshot.role(index).unwrap_or(tag));
    let what = unicode::shorten(&what, 30);
    if text.is_empty() && !name.hint.is_empty() {
        format!("{what} (hint: {})", name.hint)
    } else if text.is_empty() {
        what.into_owned()
    } else {
        format!("{what} \"{}\"", unicode::shorten(&text, 60))
    }
}
