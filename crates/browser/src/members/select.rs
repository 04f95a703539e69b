//! `select_option`: on native selects, and on comboboxes and listboxes built from ARIA roles.

use std::collections::HashSet;
use std::time::Duration;

use followspot_page::facts::SelectOption;
use followspot_page::refs::RefUse;
use followspot_page::snapshot::{Control, ControlState, Snapshot};
use followspot_page::views::list_options;
use followspot_text::unicode;
use futures_util::FutureExt;

use super::widget::Widget;
use crate::action::Action;
use crate::approach::{Intent, Ready};
use crate::call::{Call, Located};
use crate::error::{Error, Result, Unfit};

/// The one candidate that `value` names: by its key, by its label, or by its label in any case.
/// A part of a label is never enough.
pub(super) fn pick<'a, T>(
    candidates: &'a [T],
    position: usize,
    value: &str,
    names: impl Fn(&T) -> (&str, &str),
) -> std::result::Result<&'a T, Unfit> {
    type Test<'a> = &'a dyn Fn((&str, &str)) -> bool;
    let loose = |text: &str| unicode::one_line(text).to_lowercase();
    let wanted = loose(value);
    let tests: [Test; 3] =
        [&|(_, label)| label == value, &|(key, _)| key == value, &|(_, label)| loose(label) == wanted];
    for test in tests {
        let mut matching = candidates.iter().filter(|candidate| test(names(candidate)));
        if let Some(first) = matching.next() {
            let differs = |other: &T| names(other).0 != names(first).0 || names(first).0.is_empty();
            return if matching.any(differs) { Err(Unfit::Ambiguous(position + 1)) } else { Ok(first) };
        }
    }
    Err(Unfit::NoOption(position + 1))
}

fn options_of(snapshot: &Snapshot, index: usize) -> Option<&[SelectOption]> {
    snapshot.page.element(index)?.field.as_ref()?.options.as_deref()
}

async fn select_native(
    call: &Call<'_>,
    located: &Located,
    ready: &Ready,
    options: &[SelectOption],
    values: &[String],
) -> Result<String> {
    let refuse = |why| {
        call.unfit(&ready.subject, why, &format!("Its options: {}", list_options(&ready.control.options)))
    };
    let mut indexes = Vec::new();
    for (position, value) in values.iter().enumerate() {
        match pick(options, position, value, |option| (&option.value, &option.label)).map_err(refuse)? {
            SelectOption { disabled: true, .. } => return Err(refuse(Unfit::OptionDisabled)),
            SelectOption { index, .. } => indexes.push(*index),
        }
    }
    let mut action =
        Action::begin(call, located.tab, located.world.clone(), &ready.snapshot, Some(located.target));
    action.linger = Duration::ZERO;
    let chosen = located.world.call::<bool, _>("choose", (located.target.id, &indexes));
    let outcome = action.finish().await?;
    if matches!(chosen.now_or_never(), Some(Ok(false))) {
        return Err(Error::Stale(located.name));
    }
    let wanted: HashSet<_> =
        options.iter().filter(|option| indexes.contains(&option.index)).map(|option| &option.value).collect();
    let Some((after, index)) =
        outcome.after.as_ref().and_then(|after| Some((after, after.index_of(located.target)?)))
    else {
        return Ok(outcome.answer(
            call,
            &format!("Selected in {}, which then left the page.", ready.subject),
            "",
        ));
    };
    let selected = options_of(after, index).unwrap_or_default().iter().filter(|option| option.selected);
    if selected.map(|option| &option.value).collect::<HashSet<_>>() != wanted {
        return Err(call.unfit(&ready.subject, Unfit::NotSelected, &outcome.changes));
    }
    let holds = match Control::new(after, index).value {
        followspot_page::snapshot::ControlValue::Shown(value) if call.reveals => format!("\"{value}\""),
        _ => "that".to_owned(),
    };
    Ok(outcome.answer(call, &format!("Selected in {}. It now holds {holds}.", ready.subject), ""))
}

pub(super) async fn select_option(
    call: &Call<'_>,
    name: Option<&str>,
    target: &str,
    values: &[String],
) -> Result<String> {
    let located = call.locate(target, call.front_tab(name)?, RefUse::Action)?;
    let is_list = |snapshot: &Snapshot, index: usize| {
        let element = snapshot.page.element(index).ok_or(Unfit::NotAList)?;
        let pops_up = element.attr("aria-haspopup").is_some_and(|kind| kind != "false")
            || element.attr("aria-expanded").is_some();
        let multiple = Control::new(snapshot, index).is(ControlState::MULTIPLE);
        match snapshot.role(index) {
            _ if values.is_empty() => Err(Unfit::OneValue),
            Some("select" | "listbox") if values.len() > 1 && !multiple => Err(Unfit::OneValue),
            Some("select" | "listbox" | "combobox") => Ok(()),
            _ if pops_up => Ok(()),
            _ => Err(Unfit::NotAList),
        }
    };
    let ready = call.approach(&located, Intent::Edit, is_list).await?;
    if let Some(options) = options_of(&ready.snapshot, ready.index) {
        return select_native(call, &located, &ready, options, values).await;
    }
    Widget::new(call, &located, &ready).select(values).await
}
