//! `type` on a slider that is built from ARIA, which takes its value from the arrow keys.

use std::time::Duration;

use followspot_browser::input::keyboard::Keyboard;
use followspot_browser::input::keys::Key;
use followspot_browser::script::functions;
use followspot_browser::snapshot::SnapshotOptions;
use followspot_page::facts::Extent;
use followspot_page::snapshot::Snapshot;

use crate::action::{Action, Actionable};
use crate::call::{Call, Element};
use crate::outcome::{Details, ElementProblem, Error, FieldValue, Output, Result, Summary};

const MAX_PRESSES: u16 = 1000;

/// Where such a slider stands; nothing for any other element.
pub fn position(snapshot: &Snapshot, index: usize) -> Option<f64> {
    let element = snapshot.page.element(index).filter(|element| element.field.is_none())?;
    element.attr("aria-valuenow").filter(|_| snapshot.role(index) == Some("slider"))?.trim().parse().ok()
}

pub async fn slide(call: &Call<'_>, slider: &Element<'_>, ready: &Actionable, text: &str) -> Result<Output> {
    let refuse = |why| call.refuse(&ready.subject, why, Details::None);
    let wanted = text.trim().parse::<f64>().ok().filter(|wanted| wanted.is_finite());
    let (Some(wanted), Some(start)) = (wanted, position(&ready.snapshot, ready.index)) else {
        return Err(refuse(ElementProblem::Format("a number")));
    };
    if !slider.context.call(functions::focus(slider.node.id)).await? {
        return Err(refuse(ElementProblem::LostFocus));
    }
    let mut action =
        Action::begin(call, slider.tab, slider.context.clone(), &ready.snapshot, Some(slider.node));
    action.idle_wait = Duration::ZERO;
    let value_in = |snapshot: &Snapshot| position(snapshot, snapshot.index_of(slider.node)?);
    let is_there = |at: f64| (at - wanted).abs() < 1e-9;
    if !is_there(start) {
        let key =
            [Key::parse(if wanted > start { "ArrowRight" } else { "ArrowLeft" }, false)
                .map_err(Error::Key)?];
        let mut keyboard = Keyboard::new(slider.tab.session()?);
        // The first press shows how long a step is.
        action.deliver(keyboard.press(&key)).await?;
        let options = SnapshotOptions {
            include: vec![slider.node],
            deferred: true,
            ..SnapshotOptions::of(Extent::Included)
        };
        let now = value_in(&call.snapshot(slider.tab, options).await?).unwrap_or(start);
        let steps = ((wanted - now) / (now - start)).round();
        for _ in (0..MAX_PRESSES).take_while(|press| steps.is_finite() && f64::from(*press) < steps) {
            action.deliver(keyboard.press(&key)).await?;
        }
    }
    let settled = action.finish().await?;
    let value = match settled.after.as_ref().and_then(value_in) {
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
