//! Chooses in a list that a script has built, as a person would: open it, find the option, click, look.

use std::collections::HashSet;
use std::time::Duration;

use followspot_browser::script::functions;
use followspot_browser::snapshot::SnapshotOptions;
use followspot_page::snapshot::{Control, ControlState, Name, NodeId, Snapshot, is_option};
use followspot_page::views::{self, Query};
use followspot_text::unicode;
use tokio::time::{Instant, sleep};

use super::typing::fill;
use crate::action::{Actionable, Intent, click_element, takes_text, wait_until_actionable};
use crate::call::{Call, Element};
use crate::outcome::{Changes, Details, ElementProblem, Error, FieldValue, Output, Result, Summary};

const RETRY_DELAY: Duration = Duration::from_millis(50);
/// How many screens of a virtual list are searched.
const MAX_SCROLLS: usize = 200;

struct Item {
    index: usize,
    label: String,
}

/// A combobox, a listbox, or something that opens a menu.
pub struct Listbox<'a> {
    call: &'a Call<'a>,
    element: &'a Element<'a>,
    subject: String,
    is_always_open: bool,
    /// The controls that were showing before it was opened, which belong to something else.
    others: HashSet<NodeId>,
    /// What the last click changed.
    changes: Changes,
}

/// The one candidate that `value` names: by its key, by its label, or by its label in any case.
/// A part of a label is never enough.
pub fn pick<'a, T>(
    candidates: &'a [T],
    position: usize,
    value: &str,
    names: impl Fn(&T) -> (&str, &str),
) -> std::result::Result<&'a T, ElementProblem> {
    type Test<'a> = &'a dyn Fn((&str, &str)) -> bool;
    let loose = |text: &str| unicode::one_line(text).to_lowercase();
    let wanted = loose(value);
    let tests: [Test; 3] =
        [&|(_, label)| label == value, &|(key, _)| key == value, &|(_, label)| loose(label) == wanted];
    for test in tests {
        let mut matching = candidates.iter().filter(|candidate| test(names(candidate)));
        if let Some(first) = matching.next() {
            let differs = |other: &T| names(other).0 != names(first).0 || names(first).0.is_empty();
            return if matching.any(differs) {
                Err(ElementProblem::AmbiguousOption(position + 1))
            } else {
                Ok(first)
            };
        }
    }
    Err(ElementProblem::NoOption(position + 1))
}

fn is_marked(snapshot: &Snapshot, index: usize) -> bool {
    let control = Control::new(snapshot, index);
    control.checked == Some(true) || control.is(ControlState::SELECTED)
}

fn in_multiple(snapshot: &Snapshot, index: usize) -> bool {
    let mut lists = snapshot.page.ancestors(index).filter_map(|at| snapshot.page.element(at));
    lists.any(|list| list.attr("aria-multiselectable") == Some("true"))
}

fn labels(items: Vec<Item>) -> Vec<String> {
    items.into_iter().map(|item| item.label).collect()
}

fn targets(snapshot: &Snapshot) -> impl Iterator<Item = NodeId> {
    snapshot.controls(0..snapshot.page.nodes.len()).filter_map(|(index, _)| snapshot.page.node_id(index))
}

impl<'a> Listbox<'a> {
    pub fn new(call: &'a Call<'a>, element: &'a Element<'a>, ready: &Actionable) -> Self {
        let (subject, is_always_open) = (ready.subject.clone(), ready.control.role == "listbox");
        Self { call, element, subject, is_always_open, others: HashSet::new(), changes: Changes::default() }
    }

    fn items(&self, snapshot: &Snapshot) -> Vec<Item> {
        let within = snapshot.index_of(self.element.node).map(|index| snapshot.page.subtree(index));
        let mut found: Vec<_> =
            snapshot.controls(within.unwrap_or_default()).filter(|(_, role)| is_option(role)).collect();
        if found.is_empty() && !self.is_always_open {
            let is_new = |index: usize| {
                snapshot
                    .page
                    .node_id(index)
                    .is_some_and(|target| !self.others.contains(&target) && target != self.element.node)
            };
            found = snapshot
                .controls(0..snapshot.page.nodes.len())
                .filter(|(index, _)| is_new(*index) && !snapshot.is_blocked(*index))
                .collect();
            let declared = found.iter().any(|(_, role)| is_option(role));
            found.retain(|(index, role)| {
                if declared {
                    is_option(role)
                } else {
                    matches!(*role, "clickable" | "button" | "link")
                        && snapshot.page.nodes[*index].on_screen()
                }
            });
        }
        found.into_iter().map(|(index, _)| Item { index, label: Name::new(snapshot, index).text }).collect()
    }

    async fn search(&self, value: &str) -> Result<Snapshot> {
        let options =
            SnapshotOptions { include: vec![self.element.node], ..super::read::search(&Query::new(value)) };
        self.call.snapshot(self.element.tab, options).await
    }

    async fn viewport(&self, also: Option<NodeId>) -> Result<Snapshot> {
        self.call
            .snapshot(
                self.element.tab,
                SnapshotOptions::viewport_and(also.into_iter().chain([self.element.node])),
            )
            .await
    }

    /// Opens the list unless it is open. Says whether it can be typed in.
    async fn open(&mut self, value: &str) -> Result<bool> {
        // An open list may cover its own combobox, or hide it behind a backdrop.
        let viewport = self.viewport(None).await?;
        let is_editable = |snapshot: &Snapshot, index| {
            takes_text(snapshot, index) && !Control::new(snapshot, index).is(ControlState::READ_ONLY)
        };
        if let Some(index) = viewport.index_of(self.element.node)
            && (self.is_always_open || Control::new(&viewport, index).is(ControlState::EXPANDED))
        {
            return Ok(is_editable(&viewport, index));
        }
        let before = self.search(value).await?;
        let ready = wait_until_actionable(self.call, self.element, Intent::Press, |_, _| Ok(())).await?;
        self.others = targets(&before).chain(targets(&ready.snapshot)).collect();
        let (ready, _) = click_element(self.call, self.element, ready, true).await?;
        Ok(is_editable(&ready.snapshot, ready.index))
    }

    /// Scrolls a list that draws only the options in view. Says whether there is more to look at.
    async fn scroll(&self, viewport: &Snapshot, items: &[Item], restart: bool) -> Result<bool> {
        let Some(item) = items.get(items.len() / 2) else { return Ok(false) };
        let option = self.call.element_at(viewport, item.index)?;
        Ok(option.context.call(functions::scroll_virtual_list(option.node.id, restart)).await?)
    }

    /// Makes the option show: by opening the list, then by filtering or scrolling it.
    async fn reveal(&mut self, position: usize, value: &str) -> Result<(Snapshot, usize)> {
        let call = self.call;
        let mut editable = self.open(value).await?;
        let mut give_up = Instant::now() + self.element.tab.timeouts().usable();
        let (mut offered, mut scrolls, mut typed) = (Vec::new(), 0, false);
        let why = loop {
            let snapshot = self.search(value).await?;
            let why = match pick(&self.items(&snapshot), position, value, |item| ("", &item.label)) {
                Ok(&Item { index, .. }) => return Ok((snapshot, index)),
                Err(why) => why,
            };
            let viewport = self.viewport(None).await?;
            let items = self.items(&viewport);
            let missing = matches!(why, ElementProblem::NoOption(_));
            let scrolled = missing
                && !editable
                && scrolls < MAX_SCROLLS
                && self.scroll(&viewport, &items, scrolls == 0).await?;
            if offered.is_empty() {
                offered = labels(items);
            }
            if scrolled {
                scrolls += 1;
            } else if missing && std::mem::take(&mut editable) {
                fill(call, self.element, value).await?;
                typed = true;
                give_up = Instant::now() + self.element.tab.timeouts().usable();
            } else if missing && Instant::now() < give_up {
                sleep(RETRY_DELAY).await;
            } else {
                break why;
            }
        };
        Err(call.refuse(&self.subject, why, Details::Offered { options: offered, typed }))
    }

    /// Gives the snapshots from before the click and, unless the page has navigated, after it.
    async fn click(&mut self, option: &Element<'_>) -> Result<(Snapshot, Option<Snapshot>)> {
        let ready = wait_until_actionable(self.call, option, Intent::Press, |_, _| Ok(())).await?;
        let (ready, settled) = click_element(self.call, option, ready, true).await?;
        self.changes = settled.changes;
        Ok((ready.snapshot, settled.after))
    }

    /// Whether a listbox marks the option as chosen, or a combobox shows its label.
    fn shows_chosen(&self, snapshot: &Snapshot, label: &str, before: &[String]) -> bool {
        let widget = snapshot.index_of(self.element.node);
        // In a combobox, `aria-selected` also marks the option that is merely highlighted.
        let marked =
            || self.items(snapshot).iter().any(|item| item.label == label && is_marked(snapshot, item.index));
        (self.is_always_open && marked()) || views::widget_shows(snapshot, widget, label, before)
    }

    fn not_selected(&mut self) -> Error {
        self.call.refuse(
            &self.subject,
            ElementProblem::NotSelected,
            Details::Changes(std::mem::take(&mut self.changes)),
        )
    }

    /// Returns the label of the option that it chose.
    async fn choose(&mut self, position: usize, value: &str) -> Result<String> {
        let call = self.call;
        let (snapshot, index) = self.reveal(position, value).await?;
        let (option, control) = (call.element_at(&snapshot, index)?, Control::new(&snapshot, index));
        let (label, marked) = (control.name.text.clone(), is_marked(&snapshot, index));
        if control.is(ControlState::DISABLED) {
            return Err(call.refuse(&self.subject, ElementProblem::OptionDisabled, Details::None));
        }
        // A second click on a chosen option of a multiple list would take it out again.
        if marked && in_multiple(&snapshot, index) && self.shows_chosen(&snapshot, &label, &[]) {
            return Ok(label);
        }
        let (snapshot, after) = self.click(&option).await?;
        // Choosing again what is chosen changes no text.
        let before = &if marked {
            Vec::new()
        } else {
            views::widget_texts(&snapshot, snapshot.index_of(self.element.node))
        };
        let give_up = Instant::now() + self.element.tab.timeouts().usable();
        while after.is_some() && !self.shows_chosen(&self.viewport(Some(option.node)).await?, &label, before)
        {
            if Instant::now() >= give_up {
                return Err(self.not_selected());
            }
            sleep(RETRY_DELAY).await;
        }
        Ok(label)
    }

    /// Takes out of an open multiple list what was chosen before, as a native select would.
    async fn drop_others(&mut self, chosen: &[String]) -> Result<()> {
        let snapshot = self.viewport(None).await?;

        let widget = snapshot.index_of(self.element.node);
        for Item { index, label } in self.items(&snapshot) {
            let held = || {
                is_marked(&snapshot, index)
                    && (self.is_always_open || views::widget_shows(&snapshot, widget, &label, &[]))
            };
            if !chosen.contains(&label) && in_multiple(&snapshot, index) && held() {
                let option = self.call.element_at(&snapshot, index)?;
                let (_, after) = self.click(&option).await?;
                let stays =
                    |after: Snapshot| after.index_of(option.node).is_some_and(|at| is_marked(&after, at));
                if self.is_always_open && after.is_some_and(stays) {
                    return Err(self.not_selected());
                }
            }
        }
        Ok(())
    }

    pub async fn select(mut self, values: &[String]) -> Result<Output> {
        let mut chosen = Vec::new();
        for (position, value) in values.iter().enumerate() {
            chosen.push(self.choose(position, value).await?);
        }
        self.drop_others(&chosen).await?;
        // In some lists each click replaces the choice before it.
        if chosen.len() > 1 {
            let snapshot = self.viewport(None).await?;
            if !chosen.iter().all(|label| self.shows_chosen(&snapshot, label, &[])) {
                return Err(self.not_selected());
            }
        }
        let labels =
            if self.call.reveals { FieldValue::Shown(chosen.join(", ")) } else { FieldValue::Withheld };
        Ok(self.call.outcome(Summary::Chosen { subject: self.subject, labels }, self.changes))
    }
}
