//! Chooses in a list that a script has built, as a person would: open it, find the option, click, look.

use std::collections::HashSet;
use std::time::Duration;

use followspot_browser::input::keyboard::Keyboard;
use followspot_browser::input::keys::Key;
use followspot_browser::script::functions;
use followspot_browser::snapshot::SnapshotOptions;
use followspot_page::facts;
use followspot_page::snapshot::{Control, ControlState, Name, NodeId, Snapshot, is_option};
use followspot_page::views::{self, Query};
use followspot_text::unicode;
use tokio::time::{Instant, sleep};

use super::select::options_of;
use super::typing::fill;
use crate::action::{Action, Actionable, Intent, click_element, mouse_on, takes_text, wait_until_actionable};
use crate::call::{Call, Element};
use crate::outcome::{Changes, Details, ElementProblem, Error, FieldValue, Output, Result, Summary};

const RETRY_DELAY: Duration = Duration::from_millis(50);
/// How many screens of a virtual list are searched.
const MAX_SCROLLS: usize = 200;

struct Item {
    index: usize,
    label: String,
    /// Its label without the description below it.
    first_line: String,
}

impl Item {
    fn new(snapshot: &Snapshot, index: usize) -> Self {
        let (name, first_line) = (Name::new(snapshot, index).text, views::first_line(snapshot, index));
        Self { index, label: if name.is_empty() { first_line.clone() } else { name }, first_line }
    }

    fn is_named(&self, name: &str) -> bool {
        self.label == name || self.first_line == name
    }
}

/// A combobox, a listbox, or something that opens a menu.
pub struct Listbox<'a> {
    call: &'a Call<'a>,
    element: &'a Element<'a>,
    subject: String,
    is_always_open: bool,
    /// The viewport before any input.
    before: &'a Snapshot,
    /// Whether its options are marked when chosen, rather than when highlighted, once that is known.
    marks_choices: Option<bool>,
    /// Whether an option that was chosen is in a list that declares itself multiple.
    is_multiple: bool,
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

/// The index of the item that `value` names, by its whole label or else its first line, and that name.
fn pick_item(
    items: &[Item],
    position: usize,
    value: &str,
) -> std::result::Result<(usize, String), ElementProblem> {
    let by = |name: fn(&Item) -> &str| {
        pick(items, position, value, |item| ("", name(item))).map(|item| (item.index, name(item).to_owned()))
    };
    match by(|item| &item.label) {
        Err(ElementProblem::NoOption(_)) => by(|item| &item.first_line),
        result => result,
    }
}

/// The roles that stand for options in a list that declares none.
fn may_be_option(role: &str) -> bool {
    matches!(role, "clickable" | "button" | "link")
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
    pub fn new(call: &'a Call<'a>, element: &'a Element<'a>, ready: &'a Actionable) -> Self {
        let (subject, is_always_open) = (ready.subject.clone(), ready.control.role == "listbox");
        Self {
            call,
            element,
            subject,
            is_always_open,
            before: &ready.snapshot,
            marks_choices: is_always_open.then_some(true),
            is_multiple: false,
            others: HashSet::new(),
            changes: Changes::default(),
        }
    }

    /// The controls of a listbox that shows inside the widget, whatever their roles.
    fn inner_items(&self, snapshot: &Snapshot) -> Vec<Item> {
        let Some(widget) = snapshot.index_of(self.element.node) else { return Vec::new() };
        let inside = |index| snapshot.controls(snapshot.page.subtree(index));
        inside(widget)
            .filter(|(index, role)| *index != widget && *role == "listbox")
            .flat_map(|(list, _)| inside(list))
            .filter(|(_, role)| may_be_option(role))
            .map(|(index, _)| Item::new(snapshot, index))
            .collect()
    }

    fn items(&self, snapshot: &Snapshot) -> Vec<Item> {
        let within = snapshot.index_of(self.element.node).map(|index| snapshot.page.subtree(index));
        let mut found: Vec<_> =
            snapshot.controls(within.unwrap_or_default()).filter(|(_, role)| is_option(role)).collect();
        if found.is_empty() && !self.is_always_open {
            let inner = self.inner_items(snapshot);
            if !inner.is_empty() {
                return inner;
            }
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
                    may_be_option(role) && snapshot.page.nodes[*index].on_screen()
                }
            });
        }
        found.into_iter().map(|(index, _)| Item::new(snapshot, index)).collect()
    }

    /// The items that are declared as options.
    fn options(&self, snapshot: &Snapshot) -> Vec<Item> {
        let mut items = self.items(snapshot);
        items.retain(|item| snapshot.role(item.index).is_some_and(is_option));
        items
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
        // Some comboboxes go on saying that they are expanded.
        let shows_list = |index| {
            viewport.role(index) != Some("combobox")
                || is_editable(&viewport, index)
                || !self.options(&viewport).is_empty()
                || !self.inner_items(&viewport).is_empty()
        };
        if let Some(index) = viewport.index_of(self.element.node)
            && (self.is_always_open
                || Control::new(&viewport, index).is(ControlState::EXPANDED) && shows_list(index))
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
    async fn reveal(&mut self, position: usize, value: &str) -> Result<(Snapshot, usize, String)> {
        let call = self.call;
        let mut editable = self.open(value).await?;
        let mut give_up = Instant::now() + self.element.tab.timeouts().usable();
        let (mut offered, mut scrolls, mut typed) = (Vec::new(), 0, false);
        let why = loop {
            let snapshot = self.search(value).await?;
            let why = match pick_item(&self.items(&snapshot), position, value) {
                Ok((index, name)) => return Ok((snapshot, index, name)),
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
        let before = views::widget_texts(self.before, self.before.index_of(self.element.node));
        let was_shown = call.reveals && self.shows_label(self.before, value, &before);
        Err(call.refuse(&self.subject, why, Details::Offered { options: offered, typed, was_shown }))
    }

    /// Gives the snapshots from before the click and, unless the page has navigated, after it.
    async fn click(&mut self, option: &Element<'_>) -> Result<(Snapshot, Option<Snapshot>)> {
        let ready = wait_until_actionable(self.call, option, Intent::Press, |_, _| Ok(())).await?;
        let (ready, settled) = click_element(self.call, option, ready, true).await?;
        self.changes = settled.changes;
        Ok((ready.snapshot, settled.after))
    }

    /// In a combobox, `aria-selected` may mark the option that is merely highlighted. Such a mark is on
    /// one option at a time, and follows the mouse.
    async fn marks_choices(&mut self, snapshot: &Snapshot) -> Result<bool> {
        if let Some(known) = self.marks_choices {
            return Ok(known);
        }
        let (marked, unmarked): (Vec<_>, Vec<_>) = self
            .options(snapshot)
            .into_iter()
            .map(|item| item.index)
            .partition(|&at| is_marked(snapshot, at));
        // A widget's tags may be a second list, whose marks say nothing about this one's.
        let list = |at| snapshot.page.ancestors(at).find(|&list| snapshot.role(list) == Some("listbox"));
        let offered = marked.iter().chain(&unmarked).copied().find(|&at| in_multiple(snapshot, at)).map(list);
        if marked.iter().filter(|&&at| offered.is_none_or(|offered| list(at) == offered)).count() > 1 {
            return Ok(*self.marks_choices.insert(true));
        }
        let is_usable = |at: &usize| {
            snapshot.page.nodes[*at].on_screen() && !Control::new(snapshot, *at).is(ControlState::DISABLED)
        };
        let Some(other) = unmarked.into_iter().find(is_usable) else { return Ok(false) };
        let other = self.call.element_at(snapshot, other)?;
        let Ok(ready) = wait_until_actionable(self.call, &other, Intent::Hover, |_, _| Ok(())).await else {
            return Ok(false);
        };
        let mut action = Action::begin(self.call, other.tab, other.context.clone(), &ready.snapshot, None);
        (action.checked, action.idle_wait) = (Some(other.node), Duration::ZERO);
        action.deliver(mouse_on(&other, &ready).move_to(ready.point)).await?;
        other.context.call(functions::next_frame()).await?;
        let after = action.finish().await?.after;
        let is_unmarked =
            |after: Snapshot| after.index_of(other.node).is_some_and(|at| !is_marked(&after, at));
        Ok(*self.marks_choices.insert(after.is_some_and(is_unmarked)))
    }

    fn shows_label(&self, snapshot: &Snapshot, label: &str, before: &[String]) -> bool {
        let widget = snapshot.index_of(self.element.node);
        // Some widgets keep their value in a transparent select.
        let inside = widget.map(|widget| snapshot.page.subtree(widget)).unwrap_or_default();
        let mut backing = inside.filter_map(|at| options_of(snapshot, at)).flatten();
        backing.any(|option| option.selected && option.label == label)
            || views::widget_shows(snapshot, widget, label, before)
    }

    /// Whether the widget shows the option's label, or its list marks it as chosen.
    async fn shows_chosen(&mut self, snapshot: &Snapshot, label: &str, before: &[String]) -> Result<bool> {
        let has_mark = |item: &Item| {
            item.is_named(label)
                && is_marked(snapshot, item.index)
                && (self.is_always_open || in_multiple(snapshot, item.index))
        };
        Ok(self.shows_label(snapshot, label, before)
            || (self.items(snapshot).iter().any(has_mark)
                && self.marks_choices(&self.viewport(None).await?).await?))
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
        let (snapshot, index, label) = self.reveal(position, value).await?;
        let (option, control) = (call.element_at(&snapshot, index)?, Control::new(&snapshot, index));
        let marked = is_marked(&snapshot, index);
        self.is_multiple = in_multiple(&snapshot, index);
        if control.is(ControlState::DISABLED) {
            return Err(call.refuse(&self.subject, ElementProblem::OptionDisabled, Details::None));
        }
        // A second click on a chosen option of a multiple list would take it out again.
        if marked && self.is_multiple && self.shows_chosen(&snapshot, &label, &[]).await? {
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
        while after.is_some()
            && !self.shows_chosen(&self.viewport(Some(option.node)).await?, &label, before).await?
        {
            if Instant::now() >= give_up {
                return Err(self.not_selected());
            }
            sleep(RETRY_DELAY).await;
        }
        Ok(label)
    }

    /// Takes out of an open multiple list what was chosen before, as a native select would. Says whether
    /// there was any.
    async fn drop_others(&mut self, snapshot: &Snapshot, chosen: &[String]) -> Result<bool> {
        let mut clicked = false;
        for item in self.items(snapshot) {
            let index = item.index;
            let is_other = is_marked(snapshot, index)
                && in_multiple(snapshot, index)
                && !chosen.iter().any(|name| item.is_named(name));
            if is_other
                && (self.shows_label(snapshot, &item.label, &[]) || self.marks_choices(snapshot).await?)
            {
                let option = self.call.element_at(snapshot, index)?;
                let (_, after) = self.click(&option).await?;
                clicked = true;
                let stays =
                    |after: Snapshot| after.index_of(option.node).is_some_and(|at| is_marked(&after, at));
                if self.marks_choices == Some(true) && after.is_some_and(stays) {
                    return Err(self.not_selected());
                }
            }
        }
        Ok(clicked)
    }

    /// Whether a list that pops up is showing.
    fn is_open(&self, snapshot: &Snapshot) -> bool {
        let Some(widget) = snapshot.index_of(self.element.node).filter(|_| !self.is_always_open) else {
            return false;
        };
        let (control, options) = (Control::new(snapshot, widget), self.options(snapshot));
        let is_multiple = options.iter().any(|item| in_multiple(snapshot, item.index));
        let has_list =
            !options.is_empty() || snapshot.controls(snapshot.page.all()).any(|(_, role)| role == "listbox");
        !control.is(ControlState::COLLAPSED)
            && (is_multiple || control.is(ControlState::EXPANDED) && has_list)
    }

    /// Closes a list that has stayed open over the page. Says whether it is open afterwards.
    async fn close(&mut self, snapshot: &Snapshot, chosen: &[String]) -> Result<bool> {
        let is_dialog = |element: &facts::Element| {
            &*element.tag == "dialog" || matches!(element.aria_role(), Some("dialog" | "alertdialog"))
        };
        let Some(widget) = snapshot.index_of(self.element.node).filter(|_| self.is_open(snapshot)) else {
            return Ok(false);
        };
        // Escape could close the dialog too, and lose what has been entered there.
        if snapshot.page.ancestor_elements(widget).any(is_dialog) {
            return Ok(true);
        }
        let Element { tab, context, node, .. } = self.element;
        let mut action = Action::begin(self.call, *tab, context.clone(), self.before, None);
        action.checked = Some(*node);
        let escape = Key::parse("Escape", false).map_err(Error::Key)?;
        action.deliver(Keyboard::new(tab.session()?).press(&[escape])).await?;
        let settled = action.finish().await?;
        self.changes =
            Changes { url: settled.changes.url.clone().or(self.changes.url.take()), ..settled.changes };
        let Some(after) = settled.after else { return Ok(false) };
        let is_undone =
            |label: &String| self.shows_label(snapshot, label, &[]) && !self.shows_label(&after, label, &[]);
        if chosen.iter().any(is_undone) { Err(self.not_selected()) } else { Ok(self.is_open(&after)) }
    }

    pub async fn select(mut self, values: &[String]) -> Result<Output> {
        let mut chosen = Vec::new();
        for (position, value) in values.iter().enumerate() {
            chosen.push(self.choose(position, value).await?);
        }
        let mut snapshot = self.viewport(None).await?;
        if self.drop_others(&snapshot, &chosen).await? {
            snapshot = self.viewport(None).await?;
        }
        // In some lists each click replaces the choice before it.
        if chosen.len() > 1 {
            for label in &chosen {
                if !self.shows_chosen(&snapshot, label, &[]).await? {
                    return Err(self.not_selected());
                }
            }
        }
        let is_open = self.close(&snapshot, &chosen).await?;
        let labels =
            if self.call.reveals { FieldValue::Shown(chosen.join(", ")) } else { FieldValue::Withheld };
        // The text of such a list cannot be told from the widget's own, so it confirms nothing.
        let is_unconfirmed =
            is_open && self.options(&snapshot).is_empty() && !self.inner_items(&snapshot).is_empty();
        let summary = if is_unconfirmed {
            Summary::ItemsClicked { subject: self.subject, labels }
        } else {
            let may_keep_others = !self.is_always_open && (self.is_multiple || chosen.len() > 1);
            Summary::Chosen { subject: self.subject, labels, is_open, may_keep_others }
        };
        Ok(self.call.outcome(summary, self.changes))
    }
}
