//! `click`, `hover` and `set_checked`: the mouse, on an element.

use std::sync::atomic::Ordering;
use std::time::Duration;

use followspot_page::input::PressResult;
use followspot_page::refs::RefUse;
use followspot_page::snapshot::{Control, ControlState, Snapshot};
use serde::de::IgnoredAny;
use serde_json::json;

use crate::action::Action;
use crate::answer::{Outcome, UNCHANGED};
use crate::approach::{Intent, Ready};
use crate::call::{Call, Located};
use crate::error::{Result, Unfit};
use crate::input::mouse::{Mouse, MouseButton};

/// A press that the guard stopped did nothing, so it is safe to aim again.
const ATTEMPTS: usize = 5;
/// A submenu usually waits for the mouse to rest.
const SUBMENU: Duration = Duration::from_millis(450);

impl Call<'_> {
    pub(super) fn mouse_on(&self, located: &Located, ready: &Ready) -> Mouse {
        if let Some(tab) = self.tracker.state().tab_mut(located.tab) {
            tab.pointer = Some(ready.spot.in_tab);
        }
        Mouse::new(ready.spot.session.clone(), ready.spot.point, 0)
    }

    /// Clicks an element that is ready for it, aiming again if it has slipped away.
    pub(super) async fn press(
        &self,
        located: &Located,
        mut ready: Ready,
        check_after: bool,
    ) -> Result<(Ready, Outcome)> {
        let sent_before = self.input_sent.load(Ordering::Relaxed);
        let mut stopped = false;
        for attempt in 1..=ATTEMPTS {
            let mut action = Action::begin(self, located.tab, located.world.clone(), &ready.snapshot, None);
            action.subject = check_after.then_some(located.target);
            if super::typing::takes_text(&ready.snapshot, ready.index)
                && ready.control.role != "combobox"
                && !ready.control.is(ControlState::READ_ONLY)
            {
                action.linger = Duration::ZERO;
            }
            action.deliver(self.mouse_on(located, &ready).click(&MouseButton::Left, 1)).await?;
            let outcome = action.finish().await?;
            let has_shrunk = outcome.after.as_ref().is_some_and(|after| {
                after.index_of(located.target).is_some_and(|index| !after.is_shown(index))
            });
            let is_idle = outcome.inert && (outcome.changes.is_empty() || has_shrunk);
            match outcome.press_result {
                PressResult::Intercepted => self.input_sent.store(sent_before, Ordering::Relaxed),
                // A page that has not drawn its first frame drops input, and an icon can shrink under it.
                PressResult::Lost if is_idle && attempt == 1 => {
                    located.world.call::<IgnoredAny, _>("drawn", ()).await?;
                }
                // Nothing announces the HTTP login prompt, which swallows input, and intercepting
                // every request to answer it would slow them all. Stopping its request closes it.
                PressResult::Lost if is_idle && attempt == 2 => {
                    self.session(located.tab)?.send_raw::<IgnoredAny>("Page.stopLoading", json!({})).await?;
                    stopped = true;
                }
                PressResult::Lost if is_idle => break,
                _ if stopped => {
                    self.tracker.state().note_prompt("login");
                    return Ok((ready, outcome));
                }
                _ => return Ok((ready, outcome)),
            }
            // Dropped later, it would turn off the next attempt's check.
            drop(ready);
            ready = self.approach(located, Intent::Press, |_, _| Ok(())).await?;
        }
        Err(self.unfit(&ready.subject, Unfit::Missed, ""))
    }
}

pub(super) async fn click(call: &Call<'_>, name: Option<&str>, target: &str) -> Result<String> {
    let located = call.locate(target, call.front_tab(name)?, RefUse::Action)?;
    // The list that a click opens is drawn by the browser, where nothing can reach it.
    let no_select = |snapshot: &Snapshot, index| match snapshot.role(index) {
        Some("select") => Err(Unfit::WrongMember("a native list", "select_option")),
        _ => Ok(()),
    };
    let ready = call.approach(&located, Intent::Press, no_select).await?;
    let (ready, outcome) = call.press(&located, ready, false).await?;
    // After a link in a sidebar, it is what the link opened that a model means to scroll.
    if let Some(tab) = call.tracker.state().tab_mut(located.tab).filter(|_| ready.control.role == "link") {
        tab.pointer = None;
    }
    let is_field = super::typing::takes_text(&ready.snapshot, ready.index);
    Ok(outcome.answer(call, &format!("Clicked {}.", ready.subject), if is_field { "" } else { UNCHANGED }))
}

pub(super) async fn hover(call: &Call<'_>, name: Option<&str>, target: &str) -> Result<String> {
    let located = call.locate(target, call.front_tab(name)?, RefUse::Action)?;
    let ready = call.approach(&located, Intent::Hover, |_, _| Ok(())).await?;
    let mut action = Action::begin(call, located.tab, located.world.clone(), &ready.snapshot, None);
    let opens = ready.control.is(ControlState::HAS_MENU | ControlState::COLLAPSED);
    action.linger = if opens { SUBMENU } else { Duration::ZERO };
    action.deliver(call.mouse_on(&located, &ready).move_to(ready.spot.point)).await?;
    Ok(action.finish().await?.answer(
        call,
        &format!("The mouse is over {}.", ready.subject),
        "Nothing on screen has changed so far.",
    ))
}

pub(super) async fn set_checked(
    call: &Call<'_>,
    name: Option<&str>,
    target: &str,
    checked: bool,
) -> Result<String> {
    let located = call.locate(target, call.front_tab(name)?, RefUse::Action)?;
    let word = |checked: bool| if checked { "checked" } else { "unchecked" };
    let checkable = |snapshot: &Snapshot, index| match Control::new(snapshot, index) {
        control if control.checked.is_none() => Err(Unfit::NotCheckable),
        control if control.role.ends_with("radio") && control.checked == Some(true) && !checked => {
            Err(Unfit::Radio)
        }
        _ => Ok(()),
    };
    // A box that is half checked may take two clicks.
    for last in [false, true] {
        let ready = call.approach(&located, Intent::Press, checkable).await?;
        let mixed = ready.control.is(ControlState::MIXED);
        if ready.control.checked == Some(checked) && !mixed {
            return Ok(format!("{} is already {}.", ready.subject, word(checked)));
        }
        let (ready, outcome) = call.press(&located, ready, true).await?;
        let now = outcome
            .after
            .as_ref()
            .and_then(|after| Control::new(after, after.index_of(located.target)?).checked);
        match now {
            Some(now) if now == checked => {
                return Ok(outcome.answer(call, &format!("{} is now {}.", ready.subject, word(now)), ""));
            }
            Some(_) if mixed && !last => {}
            Some(now) => {
                return Err(call.unfit(&ready.subject, Unfit::NotToggled(word(now)), &outcome.changes));
            }
            None => {
                let done = format!(
                    "Clicked {}, which then left the page, so its state could not be checked.",
                    ready.subject
                );
                return Ok(outcome.answer(call, &done, ""));
            }
        }
    }
    Err(crate::Error::Interrupted)
}
