//! `click`, `hover` and `set_checked`: the mouse, on an element.

use std::time::Duration;

use followspot_page::snapshot::{Control, ControlState, Snapshot};

use crate::action::{Action, Intent, click_element, mouse_on, takes_text, wait_until_actionable};
use crate::call::Call;
use crate::outcome::{Changes, Details, ElementProblem, Output, Result, Summary, Widget};

pub async fn click(call: &Call<'_>, target: &str) -> Result<Output> {
    let element = call.target(target)?;
    // The list that a click opens is drawn by the browser, where nothing can reach it.
    let no_select = |snapshot: &Snapshot, index| match snapshot.role(index) {
        Some("select") => Err(ElementProblem::Is(Widget::NativeList)),
        _ => Ok(()),
    };
    let ready = wait_until_actionable(call, &element, Intent::Press, no_select).await?;
    let (ready, settled) = click_element(call, &element, ready, false).await?;
    // After a link in a sidebar, it is what the link opened that a model means to scroll.
    if ready.control.role == "link" {
        element.tab.update(|tab| tab.input.pointer = None);
    }
    let is_field = takes_text(&ready.snapshot, ready.index);
    Ok(call.outcome(Summary::Clicked { subject: ready.subject, is_field }, settled.changes))
}

pub async fn hover(call: &Call<'_>, target: &str) -> Result<Output> {
    let element = call.target(target)?;
    let ready = wait_until_actionable(call, &element, Intent::Hover, |_, _| Ok(())).await?;
    let mut action = Action::begin(call, element.tab, element.context.clone(), &ready.snapshot, None);
    if !ready.control.is(ControlState::HAS_MENU | ControlState::COLLAPSED) {
        action.idle_wait = Duration::ZERO;
    }
    action.deliver(mouse_on(&element, &ready).move_to(ready.point)).await?;
    Ok(call.outcome(Summary::Hovered(ready.subject), action.finish().await?.changes))
}

pub async fn set_checked(call: &Call<'_>, target: &str, checked: bool) -> Result<Output> {
    let element = call.target(target)?;
    let checkable = |snapshot: &Snapshot, index| match Control::new(snapshot, index) {
        control if control.checked.is_none() => Err(ElementProblem::NotCheckable),
        control if control.role.ends_with("radio") && control.checked == Some(true) && !checked => {
            Err(ElementProblem::Radio)
        }
        _ => Ok(()),
    };
    let mut is_first = true;
    loop {
        let ready = wait_until_actionable(call, &element, Intent::Press, checkable).await?;
        let (is_mixed, subject) = (ready.control.is(ControlState::MIXED), ready.subject.clone());
        if ready.control.checked == Some(checked) && !is_mixed {
            return Ok(call.outcome(Summary::AlreadySet { subject, checked }, Changes::default()));
        }
        let (_, settled) = click_element(call, &element, ready, true).await?;
        match settled
            .after
            .as_ref()
            .and_then(|after| Control::new(after, after.index_of(element.node)?).checked)
        {
            // A box that is half checked may take two clicks.
            Some(now) if now != checked && is_mixed && std::mem::take(&mut is_first) => {}
            Some(now) if now != checked => {
                return Err(call.refuse(
                    &subject,
                    ElementProblem::NotToggled(now),
                    Details::Changes(settled.changes),
                ));
            }
            checked => return Ok(call.outcome(Summary::Toggled { subject, checked }, settled.changes)),
        }
    }
}
