//! `select_option`: on native selects, and on comboboxes and listboxes built from ARIA roles.

use std::collections::HashSet;
use std::time::Duration;

use followspot_browser::script::functions;
use followspot_page::facts::SelectOption;
use followspot_page::snapshot::{Control, ControlState, ControlValue, Snapshot};
use futures_util::FutureExt;

use super::listbox::{Listbox, pick};
use crate::action::{Action, Actionable, Intent, wait_until_actionable};
use crate::call::{Call, Element};
use crate::outcome::{Details, ElementProblem, Error, FieldValue, Output, Result, Summary};

pub fn options_of(snapshot: &Snapshot, index: usize) -> Option<&[SelectOption]> {
    snapshot.page.element(index)?.field.as_ref()?.options.as_deref()
}

fn names(option: &SelectOption) -> (&str, &str) {
    (&option.value, &option.label)
}

async fn select_native(
    call: &Call<'_>,
    element: &Element<'_>,
    ready: &Actionable,
    options: &[SelectOption],
    values: &[String],
) -> Result<Output> {
    let refuse =
        |problem| call.refuse(&ready.subject, problem, Details::Options(ready.control.options.clone()));
    // A walk lists only the start of a very long select.
    let is_missing =
        |value: &String| matches!(pick(options, 0, value, names), Err(ElementProblem::NoOption(_)));
    let all;
    let options = if values.iter().any(is_missing) {
        all = element.context.call(functions::all_options(element.node.id)).await?;
        &all
    } else {
        options
    };
    let mut indexes = Vec::new();
    for (position, value) in values.iter().enumerate() {
        match pick(options, position, value, names).map_err(refuse)? {
            SelectOption { disabled: true, .. } => return Err(refuse(ElementProblem::OptionDisabled)),
            SelectOption { index, .. } => indexes.push(*index),
        }
    }
    let mut action =
        Action::begin(call, element.tab, element.context.clone(), &ready.snapshot, Some(element.node));
    action.idle_wait = Duration::ZERO;
    let chosen = element.context.call(functions::select_options(element.node.id, &indexes));
    let settled = action.finish().await?;
    if matches!(chosen.now_or_never(), Some(Ok(false))) {
        return Err(Error::StaleRef(element.name));
    }
    let wanted: HashSet<_> =
        options.iter().filter(|option| indexes.contains(&option.index)).map(|option| &option.value).collect();
    let Some((after, index)) =
        settled.after.as_ref().and_then(|after| Some((after, after.index_of(element.node)?)))
    else {
        return Ok(call.outcome(
            Summary::Selected { subject: ready.subject.clone(), value: FieldValue::Detached },
            settled.changes,
        ));
    };
    let selected = options_of(after, index).unwrap_or_default().iter().filter(|option| option.selected);
    if selected.map(|option| &option.value).collect::<HashSet<_>>() != wanted {
        return Err(call.refuse(
            &ready.subject,
            ElementProblem::NotSelected,
            Details::Changes(settled.changes),
        ));
    }
    let value = match Control::new(after, index).value {
        ControlValue::Shown(value) if call.reveals => FieldValue::Shown(value),
        _ => FieldValue::Withheld,
    };
    Ok(call.outcome(Summary::Selected { subject: ready.subject.clone(), value }, settled.changes))
}

pub async fn select_option(call: &Call<'_>, target: &str, values: &[String]) -> Result<Output> {
    let element = call.target(target)?;
    let is_list = |snapshot: &Snapshot, index: usize| {
        let element = snapshot.page.element(index).ok_or(ElementProblem::NotAList)?;
        let pops_up = element.attr("aria-haspopup").is_some_and(|kind| kind != "false")
            || element.attr("aria-expanded").is_some();
        let multiple = Control::new(snapshot, index).is(ControlState::MULTIPLE);
        match snapshot.role(index) {
            _ if values.is_empty() => Err(ElementProblem::OneValue),
            Some("select" | "listbox") if values.len() > 1 && !multiple => Err(ElementProblem::OneValue),
            Some("select" | "listbox" | "combobox") => Ok(()),
            _ if pops_up => Ok(()),
            _ => Err(ElementProblem::NotAList),
        }
    };
    let ready = wait_until_actionable(call, &element, Intent::Edit, is_list).await?;
    if let Some(options) = options_of(&ready.snapshot, ready.index) {
        return select_native(call, &element, &ready, options, values).await;
    }
    Listbox::new(call, &element, &ready).select(values).await
}
