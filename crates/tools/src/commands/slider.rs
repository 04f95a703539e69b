//! `type` on a slider. The last step is always an arrow key, since many commit their value only when a key
//! or the mouse is released.

use std::time::Duration;

use followspot_browser::input::keys::Key;
use followspot_browser::script::functions;
use followspot_browser::snapshot::SnapshotOptions;
use followspot_page::facts::Extent;
use followspot_page::snapshot::{Snapshot, value_format};

use super::text_input::TextInput;
use crate::action::{Action, Actionable};
use crate::call::{Call, Element};
use crate::outcome::{Details, ElementProblem, Error, FieldValue, Output, Result, Summary};

const MAX_PRESSES: u16 = 1000;

/// A slider's value; nothing for any other element.
pub fn position(snapshot: &Snapshot, index: usize) -> Option<f64> {
    let element = snapshot.page.element(index).filter(|_| snapshot.role(index) == Some("slider"))?;
    let value = element.field.as_ref().map(|field| &*field.value);
    value.or_else(|| element.attr("aria-valuenow"))?.trim().parse().ok()
}

fn value_in(snapshot: &Snapshot, slider: &Element<'_>) -> Option<f64> {
    position(snapshot, snapshot.index_of(slider.node)?)
}

async fn read(call: &Call<'_>, slider: &Element<'_>) -> Result<Option<f64>> {
    let options = SnapshotOptions {
        include: vec![slider.node],
        deferred: true,
        ..SnapshotOptions::of(Extent::Included)
    };
    Ok(value_in(&call.snapshot(slider.tab, options).await?, slider))
}

pub async fn slide(call: &Call<'_>, ready: &Actionable, text: &str) -> Result<Output> {
    let slider = &call.element_at(&ready.snapshot, ready.index)?;
    let (context, id, text) = (&slider.context, slider.node.id, text.trim());
    let refuse = |why| call.refuse(&ready.subject, why, Details::None);
    let field = ready.snapshot.page.element(ready.index).and_then(|element| element.field.as_ref());
    let format = field.and_then(|field| value_format(&field.kind));
    let wrong_format = || refuse(ElementProblem::Format(format.unwrap_or("a number")));
    let wanted = text.parse::<f64>().ok().filter(|wanted| wanted.is_finite());
    let (wanted, start) = wanted.zip(position(&ready.snapshot, ready.index)).ok_or_else(wrong_format)?;
    // A native slider can be set, which saves all presses but the last.
    let near = match format {
        Some(_) => Some(context.call(functions::step_before(id, text)).await?.ok_or_else(wrong_format)?),
        None => None,
    };
    if !context.call(functions::focus(id)).await? {
        return Err(refuse(ElementProblem::LostFocus));
    }
    let mut action = Action::begin(call, slider.tab, context.clone(), &ready.snapshot, Some(slider.node));
    action.idle_wait = Duration::ZERO;
    let is_there = |at: f64| (at - wanted).abs() < 1e-9;
    if !is_there(start) {
        // Up and down do not depend on the writing direction, but only a native slider is sure to take them.
        let [less, more] =
            if near.is_some() { ["ArrowDown", "ArrowUp"] } else { ["ArrowLeft", "ArrowRight"] };
        let key = [Key::parse(if wanted > start { more } else { less }, false).map_err(Error::Key)?];
        let input = TextInput { call, action: &action, field: slider };
        if let Some(near) = &near {
            context.call(functions::set_value(id, near)).await?;
        }
        input.press(&key).await?;
        let now = read(call, slider).await?.unwrap_or(start);
        if near.is_none() {
            // The first press has shown how long a step is.
            let steps = ((wanted - now) / (now - start)).round();
            for _ in (0..MAX_PRESSES).take_while(|press| steps.is_finite() && f64::from(*press) < steps) {
                input.press(&key).await?;
            }
        } else if !is_there(now) {
            // Its keys move it by some other step.
            context.call(functions::set_value(id, text)).await?;
            input.end_edit().await?;
        }
    }
    let settled = action.finish().await?;
    let value = match settled.after.as_ref().and_then(|after| value_in(after, slider)) {
        Some(now) if is_there(now) => {
            return Ok(call.outcome(
                Summary::SliderMoved { subject: ready.subject.clone(), value: wanted },
                settled.changes,
            ));
        }
        Some(now) if call.reveals && !ready.snapshot.is_private(ready.index) => {
            FieldValue::Shown(now.to_string())
        }
        _ => FieldValue::Withheld,
    };
    Err(call.refuse(&ready.subject, ElementProblem::NotTyped(value), Details::Changes(settled.changes)))
}
