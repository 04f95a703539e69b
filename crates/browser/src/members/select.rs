//! `select_option`: on native selects, and on comboboxes and listboxes built from ARIA roles.

use std::collections::HashSet;
use std::time::Duration;

use followspot_page::facts::{Choice, Extent};
use followspot_page::{Query, Reading, Target, Use, list_options, unicode};
use tokio::time::{Instant, sleep};

use super::typing::{fill, takes_text};
use crate::action::Action;
use crate::approach::{Intent, Ready};
use crate::call::{Call, Located};
use crate::error::{Error, Result, Unfit};
use crate::walk::Pass;

const RETRY: Duration = Duration::from_millis(50);

/// The one candidate that `value` names: by its key, by its label, or by its label in any case.
/// A part of a label is never enough.
fn pick<'a, T>(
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

fn options_of(reading: &Reading, index: usize) -> Option<&[Choice]> {
    reading.page.element(index)?.field.as_ref()?.options.as_deref()
}

async fn select_native(
    call: &Call<'_>,
    located: &Located,
    ready: &Ready,
    options: &[Choice],
    values: &[String],
) -> Result<String> {
    let refuse = |why| {
        call.unfit(&ready.subject, why, &format!("Its options: {}", list_options(&ready.control.options)))
    };
    let mut indexes = Vec::new();
    for (position, value) in values.iter().enumerate() {
        match pick(options, position, value, |option| (&option.value, &option.label)).map_err(refuse)? {
            Choice { disabled: true, .. } => return Err(refuse(Unfit::OptionDisabled)),
            Choice { index, .. } => indexes.push(*index),
        }
    }
    let mut action =
        Action::begin(call, located.tab, located.world.clone(), &ready.reading, Some(located.target));
    action.linger = Duration::ZERO;
    match located.world.call::<bool, _>("choose", (located.target.id, &indexes)).await {
        Ok(true) | Err(Error::Interrupted) => {}
        Ok(false) => return Err(Error::Stale(located.name)),
        Err(error) => return Err(error),
    }
    let outcome = action.finish().await?;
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
    let holds = match after.control(index).value {
        followspot_page::Value::Shown(value) if call.reveals => format!("\"{value}\""),
        _ => "that".to_owned(),
    };
    Ok(outcome.answer(call, &format!("Selected in {}. It now holds {holds}.", ready.subject), ""))
}

/// An option of a scripted list.
struct Item {
    index: usize,
    label: String,
}

/// A combobox, a listbox, or something that opens a menu.
struct Widget<'a> {
    call: &'a Call<'a>,
    located: &'a Located,
    subject: String,
    /// The controls that were showing before it was opened, which belong to something else.
    others: HashSet<Target>,
}

impl Widget<'_> {
    fn items(&self, reading: &Reading) -> Vec<Item> {
        let is_option = |role: &str| role == "option" || role.starts_with("menuitem") || role == "treeitem";
        let within = reading
            .index_of(self.located.target)
            .map(|index| reading.page.subtree(index))
            .unwrap_or_default();
        let mut found: Vec<_> = reading.controls(within).filter(|(_, role)| is_option(role)).collect();
        if found.is_empty() {
            let is_new = |index: usize| {
                reading
                    .page
                    .target(index)
                    .is_some_and(|target| !self.others.contains(&target) && target != self.located.target)
            };
            found = reading
                .controls(0..reading.page.nodes.len())
                .filter(|(index, _)| is_new(*index) && !reading.is_blocked(*index))
                .collect();
            let declared = found.iter().any(|(_, role)| is_option(role));
            found.retain(|(index, role)| {
                if declared {
                    is_option(role)
                } else {
                    matches!(*role, "clickable" | "button" | "link") && reading.page.nodes[*index].on_screen()
                }
            });
        }
        found.into_iter().map(|(index, _)| Item { index, label: reading.name(index).text }).collect()
    }

    async fn look(&self, value: &str) -> Result<Reading> {
        let pass = Pass { include: vec![self.located.target], ..super::read::search(&Query::new(value)) };
        self.call.look(self.located.tab, pass).await
    }

    /// Opens the list if need be, and filters it if the option does not show and it can be typed in.
    async fn reveal(&mut self, position: usize, value: &str) -> Result<(Reading, usize)> {
        let call = self.call;
        let ready = call.approach(self.located, Intent::Press, |_, _| Ok(())).await?;
        let mut editable = takes_text(&ready.reading, ready.index) && !ready.control.read_only;
        let is_open =
            ready.control.role == "listbox" || ready.control.states.iter().any(|state| state == "expanded");
        if is_open {
            self.located.world.post("disarm", ());
        } else {
            let before = self.look(value).await?;
            self.others = before
                .controls(0..before.page.nodes.len())
                .filter_map(|(index, _)| before.page.target(index))
                .collect();
            self.others.extend(
                ready
                    .reading
                    .controls(0..ready.reading.page.nodes.len())
                    .filter_map(|(index, _)| ready.reading.page.target(index)),
            );
            call.press(self.located, ready, true).await?;
        }
        let mut give_up = Instant::now() + call.timeouts.usable();
        loop {
            let reading = self.look(value).await?;
            let items = self.items(&reading);
            match pick(&items, position, value, |item| ("", &item.label)).map(|item| item.index) {
                Ok(index) => return Ok((reading, index)),
                Err(Unfit::NoOption(_)) if std::mem::take(&mut editable) => {
                    fill(call, self.located, value).await?;
                    give_up = Instant::now() + call.timeouts.usable();
                }
                Err(Unfit::NoOption(_)) if Instant::now() < give_up => sleep(RETRY).await,
                Err(why) => {
                    let screen = call
                        .look(
                            self.located.tab,
                            Pass { include: vec![self.located.target], ..Pass::of(Extent::Screen) },
                        )
                        .await?;
                    let labels: Vec<_> = self.items(&screen).into_iter().map(|item| item.label).collect();
                    let listed = if labels.is_empty() {
                        "It shows no options.".to_owned()
                    } else {
                        format!("It is open, showing: {}", list_options(&labels))
                    };
                    return Err(call.unfit(&self.subject, why, &listed));
                }
            }
            if editable {
                sleep(RETRY).await;
            }
        }
    }

    /// Whether the option is marked as chosen, or the widget shows its label.
    fn shows_chosen(&self, reading: &Reading, option: Target, label: &str) -> bool {
        let marked = |index: usize| {
            let control = reading.control(index);
            control.checked == Some(true) || control.states.iter().any(|state| state == "selected")
        };
        let widget = reading.index_of(self.located.target);
        let option = reading.index_of(option).filter(|&index| reading.role(index).is_some());
        // In a combobox, `aria-selected` also marks the option that is merely highlighted.
        let multiple = widget.is_none_or(|index| reading.role(index) == Some("listbox"));
        (multiple && option.is_some_and(marked)) || reading.displays(widget, label)
    }

    async fn choose(&mut self, position: usize, value: &str) -> Result<String> {
        let call = self.call;
        let (reading, index) = self.reveal(position, value).await?;
        let (option, control) = (call.locate_node(&reading, index)?, reading.control(index));
        if control.disabled {
            return Err(call.unfit(&self.subject, Unfit::OptionDisabled, ""));
        }
        // A second click on a chosen option of a multiple list would take it out again.
        let marked = control.checked == Some(true) || control.states.iter().any(|state| state == "selected");
        let in_multiple = reading
            .page
            .ancestors(index)
            .filter_map(|at| reading.page.element(at))
            .any(|element| element.attr("aria-multiselectable") == Some("true"));
        if marked && in_multiple && self.shows_chosen(&reading, option.target, &control.name.text) {
            return Ok(String::new());
        }
        let ready = call.approach(&option, Intent::Press, |_, _| Ok(())).await?;
        let (_, outcome) = call.press(&option, ready, true).await?;
        let give_up = Instant::now() + call.timeouts.usable();
        while outcome.after.is_some() {
            let pass = Pass { include: vec![self.located.target, option.target], ..Pass::of(Extent::Screen) };
            if self.shows_chosen(&call.look(self.located.tab, pass).await?, option.target, &control.name.text)
            {
                break;
            }
            if Instant::now() >= give_up {
                return Err(call.unfit(&self.subject, Unfit::NotSelected, &outcome.changes));
            }
            sleep(RETRY).await;
        }
        Ok(outcome.changes)
    }
}

pub(super) async fn select_option(
    call: &Call<'_>,
    name: Option<&str>,
    target: &str,
    values: &[String],
) -> Result<String> {
    let located = call.locate(target, call.front_tab(name)?, Use::Action)?;
    let is_list = |reading: &Reading, index: usize| {
        let element = reading.page.element(index).ok_or(Unfit::NotAList)?;
        let pops_up = element.attr("aria-haspopup").is_some_and(|kind| kind != "false")
            || element.attr("aria-expanded").is_some();
        let multiple = reading.control(index).states.iter().any(|state| state == "multiple");
        match reading.role(index) {
            _ if values.is_empty() => Err(Unfit::OneValue),
            Some("select" | "listbox") if values.len() > 1 && !multiple => Err(Unfit::OneValue),
            Some("select" | "listbox" | "combobox") => Ok(()),
            _ if pops_up => Ok(()),
            _ => Err(Unfit::NotAList),
        }
    };
    let ready = call.approach(&located, Intent::Edit, is_list).await?;
    if let Some(options) = options_of(&ready.reading, ready.index) {
        return select_native(call, &located, &ready, options, values).await;
    }
    let mut widget =
        Widget { call, located: &located, subject: ready.subject.clone(), others: HashSet::new() };
    let mut changes = String::new();
    for (position, value) in values.iter().enumerate() {
        changes = widget.choose(position, value).await?;
    }
    if values.len() > 1 {
        let reading = call
            .look(located.tab, Pass { include: vec![located.target], ..Pass::of(Extent::Screen) })
            .await?;
        let index = reading.index_of(located.target);
        if index.is_some_and(|index| reading.role(index) != Some("listbox"))
            && !values.iter().all(|value| reading.displays(index, value))
        {
            return Err(call.unfit(&widget.subject, Unfit::NotSelected, &changes));
        }
    }
    Ok(format!("Selected in {}, which now shows it as chosen. {changes}", widget.subject)
        .trim_end()
        .to_owned())
}
