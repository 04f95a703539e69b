//! The decision trace: a note for each model turn, and which note each action belongs to.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::scrub::Scrubber;
use crate::text::{collapse, cut, length_of};

const MAX_NOTE: usize = 280;
/// Leaves room for the actions after it.
const MAX_GOAL: usize = 140;
/// String arguments that are shown. Any other may be typed text, and is shown as its length.
const SHOWN: [&str; 9] =
    ["query", "direction", "tab_id", "file_name", "path", "title", "goal", "filter", "button"];

/// One response of the model.
#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "recorder.ts")]
pub struct Turn {
    pub step: u32,
    #[serde(rename = "final")]
    pub is_final: bool,
    /// Whether some of its calls ran before it was seen.
    pub tools_executed: bool,
    /// What it said.
    pub message: String,
    pub reasoning: String,
    pub calls: Vec<TurnCall>,
}

#[derive(Deserialize, TS)]
#[ts(export, export_to = "recorder.ts")]
pub struct TurnCall {
    pub id: String,
    pub name: String,
    /// JSON, as the model wrote it.
    pub arguments: String,
}

impl Turn {
    /// The turn's notes; actions link to the first. What the model wrote is left out if it is `off_record`.
    pub(crate) fn notes(&self, scrubber: &mut Scrubber, off_record: bool) -> Vec<String> {
        let calls: Vec<(&str, Map<String, Value>)> = (self.calls.iter())
            .map(|call| (&*call.name, serde_json::from_str(&call.arguments).unwrap_or_default()))
            .collect();
        // The model often says what it is about to type.
        for (_, arguments) in calls.iter().filter(|(name, _)| name.ends_with("type")) {
            if let Some(Value::String(text)) = arguments.get("text") {
                scrubber.learn_typing(std::slice::from_ref(text), false);
            }
        }
        let clean = |text: &str| if off_record { String::new() } else { collapse(&scrubber.prose(text)) };
        let (step, message, reasoning) = (self.step, clean(&self.message), clean(&self.reasoning));
        let actions = calls.iter().map(|(name, arguments)| action(name, arguments, scrubber, off_record));
        let actions = actions.collect::<Vec<_>>().join("; ");
        let reasoning = (!reasoning.is_empty()).then(|| format!("Reasoning (step {step}): {reasoning}"));
        let notes = match (self.is_final, message.is_empty()) {
            (true, true) => [reasoning, Some("Agent finished".to_owned())],
            (true, false) => [reasoning, Some(format!("Agent finished: {message}"))],
            (false, true) => [Some(format!("Step {step}: {actions}")), reasoning],
            (false, false) => {
                [Some(format!("Step {step}: {} -> {actions}", cut(message, MAX_GOAL, "…"))), reasoning]
            }
        };
        notes.into_iter().flatten().map(|note| cut(note, MAX_NOTE, "…")).collect()
    }
}

/// Such as `type(target=e3, text=<5 chars>)`.
fn action(name: &str, arguments: &Map<String, Value>, scrubber: &Scrubber, off_record: bool) -> String {
    let is_ref = |text: &str| text.strip_prefix('e').is_some_and(|n| n.parse::<u64>().is_ok());
    let shown = arguments.iter().filter_map(|(key, value)| {
        let value = match value {
            Value::Bool(_) => value.to_string(),
            Value::Number(_) => scrubber.text(&value.to_string()),
            Value::String(url) if key == "url" && scrubber.sites.permits(&absolute(url)) => scrubber.url(url),
            Value::String(text) if matches!(&**key, "target" | "root") && is_ref(text) => text.clone(),
            Value::String(text) if SHOWN.contains(&&**key) && !off_record => collapse(&scrubber.prose(text)),
            Value::String(text) => length_of(text),
            _ => return None,
        };
        Some(format!("{key}={value}"))
    });
    format!("{name}({})", shown.collect::<Vec<_>>().join(", "))
}

fn absolute(typed: &str) -> String {
    followspot_policy::parse_address(typed).map_or_else(|_| typed.to_owned(), String::from)
}

/// Links steps to notes by the id of the tool call that they followed.
#[derive(Default)]
pub(crate) struct Decisions {
    notes: HashMap<String, String>,
    /// The latest turn's note, unless tools run ahead of their turns. It serves steps that have no call id.
    latest: Option<String>,
    /// The steps since the latest turn that a next, eager one may claim, by index.
    unlinked: Vec<(usize, Option<String>)>,
    /// Stored steps whose link has to change.
    pub(crate) corrections: HashMap<usize, String>,
}

impl Decisions {
    /// Bounds the list in a run that is not followed, and so never sees a turn.
    const MAX_UNLINKED: usize = 10_000;

    /// The note that the step at `index` belongs to, as far as is known now.
    pub(crate) fn link(&mut self, index: usize, call: Option<&str>) -> Option<String> {
        let known = call.and_then(|call| self.notes.get(call)).cloned();
        if known.is_none() && self.unlinked.len() < Self::MAX_UNLINKED {
            self.unlinked.push((index, call.map(str::to_owned)));
        }
        known.or_else(|| self.latest.clone().filter(|_| call.is_none()))
    }

    pub(crate) fn turn(&mut self, turn: &Turn, note: &str) {
        for (index, call) in self.unlinked.drain(..) {
            let is_ours = match &call {
                Some(call) => turn.calls.iter().any(|ours| ours.id == *call),
                None => turn.tools_executed,
            };
            if is_ours {
                self.corrections.insert(index, note.to_owned());
            }
        }
        self.notes.extend(turn.calls.iter().map(|call| (call.id.clone(), note.to_owned())));
        self.latest = (!turn.is_final && !turn.tools_executed).then(|| note.to_owned());
    }
}
