//! Chooses in a list that a script has built, as a person would: open it, find the option, click, look.

use std::collections::HashSet;
use std::time::Duration;

use followspot_page::facts::Extent;
use followspot_page::snapshot::{Control, ControlState, Name, NodeId, Snapshot, is_option};
use followspot_page::views::{self, Query, list_options};
use tokio::time::{Instant, sleep};

use super::select::pick;
use super::typing::{fill, takes_text};
use crate::answer::Outcome;
use crate::approach::{Intent, Ready};
use crate::call::{Call, Located};
use crate::error::{Result, Unfit};
use crate::walk::Pass;

const RETRY: Duration = Duration::from_millis(50);
/// How many screens of a virtual list are searched.
const MAX_TURNS: usize = 200;

struct Item {
    index: usize,
    label: String,
}

/// A combobox, a listbox, or something that opens a menu.
pub(super) struct Widget<'a> {
    call: &'a Call<'a>,
    located: &'a Located,
    subject: String,
    is_listbox: bool,
    /// The controls that were showing before it was opened, which belong to something else.
    others: HashSet<NodeId>,
    /// What the last click changed.
    changes: String,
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

impl<'a> Widget<'a> {
    pub fn new(call: &'a Call<'a>, located: &'a Located, ready: &Ready) -> Self {
        let (subject, is_listbox) = (ready.subject.clone(), ready.control.role == "listbox");
        Self { call, located, subject, is_listbox, others: HashSet::new(), changes: String::new() }
    }

    fn items(&self, snapshot: &Snapshot) -> Vec<Item> {
        let within = snapshot.index_of(self.located.target).map(|index| snapshot.page.subtree(index));
        let mut found: Vec<_> =
            snapshot.controls(within.unwrap_or_default()).filter(|(_, role)| is_option(role)).collect();
        if found.is_empty() && !self.is_listbox {
            let is_new = |index: usize| {
                snapshot
                    .page
                    .node_id(index)
                    .is_some_and(|target| !self.others.contains(&target) && target != self.located.target)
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
        let pass = Pass { include: vec![self.located.target], ..super::read::search(&Query::new(value)) };
        self.call.look(self.located.tab, pass).await
    }

    async fn screen(&self, also: Option<NodeId>) -> Result<Snapshot> {
        let include = also.into_iter().chain([self.located.target]).collect();
        self.call.look(self.located.tab, Pass { include, ..Pass::of(Extent::Viewport) }).await
    }

    /// Opens the list unless it is open. Says whether it can be typed in.
    async fn open(&mut self, value: &str) -> Result<bool> {
        // An open list may cover its own combobox, or hide it behind a backdrop.
        let screen = self.screen(None).await?;
        let is_editable = |snapshot: &Snapshot, index| {
            takes_text(snapshot, index) && !Control::new(snapshot, index).is(ControlState::READ_ONLY)
        };
        if let Some(index) = screen.index_of(self.located.target)
            && (self.is_listbox || Control::new(&screen, index).is(ControlState::EXPANDED))
        {
            return Ok(is_editable(&screen, index));
        }
        let before = self.search(value).await?;
        let ready = self.call.approach(self.located, Intent::Press, |_, _| Ok(())).await?;
        self.others = targets(&before).chain(targets(&ready.snapshot)).collect();
        let (ready, _) = self.call.press(self.located, ready, true).await?;
        Ok(is_editable(&ready.snapshot, ready.index))
    }

    /// Scrolls a list that draws only the options in view. Says whether there is more to look at.
    async fn turn(&self, screen: &Snapshot, items: &[Item], restart: bool) -> Result<bool> {
        let Some(item) = items.get(items.len() / 2) else { return Ok(false) };
        let option = self.call.locate_node(screen, item.index)?;
        option.world.call("turnList", (option.target.id, restart)).await
    }

    /// Makes the option show: by opening the list, then by filtering or scrolling it.
    async fn reveal(&mut self, position: usize, value: &str) -> Result<(Snapshot, usize)> {
        let call = self.call;
        let mut editable = self.open(value).await?;
        let mut give_up = Instant::now() + call.timeouts.usable();
        let (mut offered, mut turns, mut typed) = (Vec::new(), 0, "");
        let why = loop {
            let snapshot = self.search(value).await?;
            let why = match pick(&self.items(&snapshot), position, value, |item| ("", &item.label)) {
                Ok(&Item { index, .. }) => return Ok((snapshot, index)),
                Err(why) => why,
            };
            let screen = self.screen(None).await?;
            let items = self.items(&screen);
            let missing = matches!(why, Unfit::NoOption(_));
            let turned =
                missing && !editable && turns < MAX_TURNS && self.turn(&screen, &items, turns == 0).await?;
            if offered.is_empty() {
                offered = labels(items);
            }
            if turned {
                turns += 1;
            } else if missing && std::mem::take(&mut editable) {
                fill(call, self.located, value).await?;
                typed = "\nThe value was typed into it, in place of what it held.";
                give_up = Instant::now() + call.timeouts.usable();
            } else if missing && Instant::now() < give_up {
                sleep(RETRY).await;
            } else {
                break why;
            }
        };
        let listed = if offered.is_empty() {
            "It shows no options.".to_owned()
        } else {
            format!("It is open, and showed: {}", list_options(&offered))
        };
        Err(call.unfit(&self.subject, why, &(listed + typed)))
    }

    async fn click(&mut self, option: &Located) -> Result<(Ready, Outcome)> {
        let ready = self.call.approach(option, Intent::Press, |_, _| Ok(())).await?;
        let (ready, outcome) = self.call.press(option, ready, true).await?;
        self.changes.clone_from(&outcome.changes);
        Ok((ready, outcome))
    }

    /// Whether a listbox marks the option as chosen, or a combobox shows its label.
    fn shows_chosen(&self, snapshot: &Snapshot, label: &str, before: &[String]) -> bool {
        let widget = snapshot.index_of(self.located.target);
        // In a combobox, `aria-selected` also marks the option that is merely highlighted.
        let marked =
            || self.items(snapshot).iter().any(|item| item.label == label && is_marked(snapshot, item.index));
        (self.is_listbox && marked()) || views::widget_shows(snapshot, widget, label, before)
    }

    fn not_selected(&self) -> crate::Error {
        self.call.unfit(&self.subject, Unfit::NotSelected, &self.changes)
    }

    /// Returns the label of the option that it chose.
    async fn choose(&mut self, position: usize, value: &str) -> Result<String> {
        let call = self.call;
        let (snapshot, index) = self.reveal(position, value).await?;
        let (option, control) = (call.locate_node(&snapshot, index)?, Control::new(&snapshot, index));
        let (label, marked) = (control.name.text.clone(), is_marked(&snapshot, index));
        if control.is(ControlState::DISABLED) {
            return Err(call.unfit(&self.subject, Unfit::OptionDisabled, ""));
        }
        // A second click on a chosen option of a multiple list would take it out again.
        if marked && in_multiple(&snapshot, index) && self.shows_chosen(&snapshot, &label, &[]) {
            return Ok(label);
        }
        let (Ready { snapshot, .. }, outcome) = self.click(&option).await?;
        // Choosing again what is chosen changes no text.
        let before = &if marked {
            Vec::new()
        } else {
            views::widget_texts(&snapshot, snapshot.index_of(self.located.target))
        };
        let give_up = Instant::now() + call.timeouts.usable();
        while outcome.after.is_some()
            && !self.shows_chosen(&self.screen(Some(option.target)).await?, &label, before)
        {
            if Instant::now() >= give_up {
                return Err(self.not_selected());
            }
            sleep(RETRY).await;
        }
        Ok(label)
    }

    /// Takes out of an open multiple list what was chosen before, as a native select would.
    async fn drop_others(&mut self, chosen: &[String]) -> Result<()> {
        let snapshot = self.screen(None).await?;

        let widget = snapshot.index_of(self.located.target);
        for Item { index, label } in self.items(&snapshot) {
            let held = || {
                is_marked(&snapshot, index)
                    && (self.is_listbox || views::widget_shows(&snapshot, widget, &label, &[]))
            };
            if !chosen.contains(&label) && in_multiple(&snapshot, index) && held() {
                let option = self.call.locate_node(&snapshot, index)?;
                let (_, outcome) = self.click(&option).await?;
                let stays =
                    |after: Snapshot| after.index_of(option.target).is_some_and(|at| is_marked(&after, at));
                if self.is_listbox && outcome.after.is_some_and(stays) {
                    return Err(self.not_selected());
                }
            }
        }
        Ok(())
    }

    pub async fn select(mut self, values: &[String]) -> Result<String> {
        let mut chosen = Vec::new();
        for (position, value) in values.iter().enumerate() {
            chosen.push(self.choose(position, value).await?);
        }
        self.drop_others(&chosen).await?;
        // In some lists each click replaces the choice before it.
        if chosen.len() > 1 {
            let snapshot = self.screen(None).await?;
            if !chosen.iter().all(|label| self.shows_chosen(&snapshot, label, &[])) {
                return Err(self.not_selected());
            }
        }
        let what = if self.call.reveals { format!("\"{}\"", chosen.join(", ")) } else { "that".to_owned() };
        let done =
            format!("Selected in {}, which now shows {what} as chosen. {}", self.subject, self.changes);
        Ok(done.trim_end().to_owned())
    }
}
