//! Clicks an element, and clicks again only if the first press provably did nothing.

use std::time::Duration;

use followspot_browser::input::mouse::{Mouse, MouseButton};
use followspot_browser::script::functions;
use followspot_browser::state::{Notice, Prompt};
use followspot_cdp::protocol::page::StopLoadingParams;
use followspot_page::input::PressResult;
use followspot_page::snapshot::{ControlState, Snapshot};

use super::{Action, Actionable, Intent, Settled, wait_until_actionable};
use crate::call::{Call, Element};
use crate::outcome::{Details, ElementProblem, Result};

const MAX_ATTEMPTS: usize = 5;

pub fn takes_text(snapshot: &Snapshot, index: usize) -> bool {
    let field = snapshot.page.element(index).and_then(|element| element.field.as_ref());
    field.is_none_or(|field| !matches!(&*field.kind, "select" | "file")) && snapshot.field(index).is_some()
}

pub fn mouse_on(element: &Element, ready: &Actionable) -> Mouse {
    element.tab.update(|tab| tab.input.pointer = Some(ready.point_in_tab));
    Mouse::new(element.context.session.clone(), ready.point, 0)
}

/// With `check_after`, the snapshot afterwards holds the element wherever it is.
pub async fn click_element(
    call: &Call<'_>,
    element: &Element<'_>,
    mut ready: Actionable,
    check_after: bool,
) -> Result<(Actionable, Settled)> {
    let (sent_before, mut lost) = (call.input_sent(), 0);
    for _ in 0..MAX_ATTEMPTS {
        let mut action = Action::begin(call, element.tab, element.context.clone(), &ready.snapshot, None);
        action.checked = check_after.then_some(element.node);
        if takes_text(&ready.snapshot, ready.index)
            && ready.control.role != "combobox"
            && !ready.control.is(ControlState::READ_ONLY)
        {
            action.idle_wait = Duration::ZERO;
        }
        action.deliver(mouse_on(element, &ready).click(&MouseButton::Left, 1)).await?;
        let settled = action.finish().await?;
        let has_shrunk = settled
            .after
            .as_ref()
            .is_some_and(|after| after.index_of(element.node).is_some_and(|index| !after.is_shown(index)));
        let is_lost = settled.press_result == PressResult::Lost
            && settled.is_inert
            && (settled.changes.is_empty() || has_shrunk);
        match lost {
            _ if settled.press_result == PressResult::Intercepted => call.set_input_sent(sent_before),
            // A page that has not drawn its first frame drops input, and an icon can shrink under it.
            0 if is_lost => element.context.call(functions::next_frame()).await?,
            // Nothing announces the HTTP login prompt, which swallows input, and intercepting every
            // request to answer it would slow them all. Stopping its request closes it.
            1 if is_lost => _ = element.tab.session()?.send(StopLoadingParams {}).await?,
            _ if is_lost => break,
            _ => {
                (lost == 2).then(|| element.tab.notify(Notice::PromptDeclined(Prompt::Login)));
                return Ok((ready, settled));
            }
        }
        lost += usize::from(is_lost);
        // Dropped later, it would turn off the next attempt's check.
        drop(ready);
        ready = wait_until_actionable(call, element, Intent::Press, |_, _| Ok(())).await?;
    }
    Err(call.refuse(&ready.subject, ElementProblem::MissedClick, Details::None))
}
