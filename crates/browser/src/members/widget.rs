//! Chooses in a list that a script has built, as a person would: open it, find the option, click, look.

use std::collections::HashSet;
use std::time::Duration;

use followspot_page::facts::Extent;
use followspot_page::{Query, Reading, Target, is_option, list_options};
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
    others: HashSet<Target>,
    /// What the last click changed.
    changes: String,
}

fn is_marked(reading: &Reading, index: usize) -> bool {
    let control = reading.control(index);
    control.checked == Some(true) || control.states.iter().any(|state| state == "selected")
}

fn in_multiple(reading: &Reading, index: usize) -> bool {
    let mut lists = reading.page.ancestors(index).filter_map(|at| reading.page.element(at));
    lists.any(|list| list.attr("aria-multiselectable") == Some("true"))
}

fn labels(items: Vec<Item>) -> Vec<String> {
    items.into_iter().map(|item| item.label).collect()
}

fn targets(reading: &Reading) -> impl Iterator<Item = Target> {
    reading.controls(0..reading.page.nodes.len()).filter_map(|(index, _)| reading.page.target(index))
}

impl<'a> Widget<'a> {
    pub fn new(call: &'a Call<'a>, located: &'a Located, ready: &Ready) -> Self {
        let (subject, is_listbox) = (ready.subject.clone(), ready.control.role == "listbox");
        Self { call, located, subject, is_listbox, others: HashSet::new(), changes: String::new() }
    }

    fn items(&self, reading: &Reading) -> Vec<Item> {
        let within = reading.index_of(self.located.target).map(|index| reading.page.subtree(index));
        let mut found: Vec<_> =
            reading.controls(within.unwrap_or_default()).filter(|(_, role)| is_option(role)).collect();
        if found.is_empty() && !self.is_listbox {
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

    async fn search(&self, value: &str) -> Result<Reading> {
        let pass = Pass { include: vec![self.located.target], ..super::read::search(&Query::new(value)) };
        self.call.look(self.located.tab, pass).await
    }

    async fn screen(&self, also: Option<Target>) -> Result<Reading> {
        let include = also.into_iter().chain([self.located.target]).collect();
        self.call.look(self.located.tab, Pass { include, ..Pass::of(Extent::Screen) }).await
    }

    /// Opens the list unless it is open. Says whether it can be typed in.
    async fn open(&mut self, value: &str) -> Result<bool> {
        // An open list may cover its own combobox, or hide it behind a backdrop.
        let screen = self.screen(None).await?;
        let is_editable =
            |reading: &Reading, index| takes_text(reading, index) && !reading.control(index).read_only;
        if let Some(index) = screen.index_of(self.located.target)
            && (self.is_listbox || screen.control(index).states.iter().any(|state| state == "expanded"))
        {
            return Ok(is_editable(&screen, index));
        }
        let before = self.search(value).await?;
        let ready = self.call.approach(self.located, Intent::Press, |_, _| Ok(())).await?;
        self.others = targets(&before).chain(targets(&ready.reading)).collect();
        let (ready, _) = self.call.press(self.located, ready, true).await?;
        Ok(is_editable(&ready.reading, ready.index))
    }

    /// Scrolls a list that draws only the options in view. Says whether there is more to look at.
    async fn turn(&self, screen: &Reading, items: &[Item], restart: bool) -> Result<bool> {
        let Some(item) = items.get(items.len() / 2) else { return Ok(false) };
        let option = self.call.locate_node(screen, item.index)?;
        option.world.call("turnList", (option.target.id, restart)).await
    }

    /// Makes the option show: by opening the list, then by filtering or scrolling it.
    async fn reveal(&mut self, position: usize, value: &str) -> Result<(Reading, usize)> {
        let call = self.call;
        let mut editable = self.open(value).await?;
        let mut give_up = Instant::now() + call.timeouts.usable();
        let (mut offered, mut turns, mut typed) = (Vec::new(), 0, "");
        let why = loop {
            let reading = self.search(value).await?;
            let why = match pick(&self.items(&reading), position, value, |item| ("", &item.label)) {
                Ok(&Item { index, .. }) => return Ok((reading, index)),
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
    fn shows_chosen(&self, reading: &Reading, label: &str, before: &[String]) -> bool {
        let widget = reading.index_of(self.located.target);
        // In a combobox, `aria-selected` also marks the option that is merely highlighted.
        let marked =
            || self.items(reading).iter().any(|item| item.label == label && is_marked(reading, item.index));
        (self.is_listbox && marked()) || reading.displays(widget, label, before)
    }

    fn not_selected(&self) -> crate::Error {
        self.call.unfit(&self.subject, Unfit::NotSelected, &self.changes)
    }

    /// Returns the label of the option that it chose.
    async fn choose(&mut self, position: usize, value: &str) -> Result<String> {
        let call = self.call;
        let (reading, index) = self.reveal(position, value).await?;
        let (option, control) = (call.locate_node(&reading, index)?, reading.control(index));
        let (label, marked) = (control.name.text, is_marked(&reading, index));
        if control.disabled {
            return Err(call.unfit(&self.subject, Unfit::OptionDisabled, ""));
        }
        // A second click on a chosen option of a multiple list would take it out again.
        if marked && in_multiple(&reading, index) && self.shows_chosen(&reading, &label, &[]) {
            return Ok(label);
        }
        let (Ready { reading, .. }, outcome) = self.click(&option).await?;
        // Choosing again what is chosen changes no text.
        let before =
            &if marked { Vec::new() } else { reading.displayed(reading.index_of(self.located.target)) };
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
        let reading = self.screen(None).await?;

        let widget = reading.index_of(self.located.target);
        for Item { index, label } in self.items(&reading) {
            let held =
                || is_marked(&reading, index) && (self.is_listbox || reading.displays(widget, &label, &[]));
            if !chosen.contains(&label) && in_multiple(&reading, index) && held() {
                let option = self.call.locate_node(&reading, index)?;
                let (_, outcome) = self.click(&option).await?;
                let stays =
                    |after: Reading| after.index_of(option.target).is_some_and(|at| is_marked(&after, at));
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
            let reading = self.screen(None).await?;
            if !chosen.iter().all(|label| self.shows_chosen(&reading, label, &[])) {
                return Err(self.not_selected());
            }
        }
        let what = if self.call.reveals { format!("\"{}\"", chosen.join(", ")) } else { "that".to_owned() };
        let done =
            format!("Selected in {}, which now shows {what} as chosen. {}", self.subject, self.changes);
        Ok(done.trim_end().to_owned())
    }
}
