//! `type` on a slider that is built from ARIA, which takes its value from the arrow keys.

use std::time::Duration;

use followspot_page::facts::Extent;
use followspot_page::snapshot::Snapshot;

use crate::action::Action;
use crate::answer::Outcome;
use crate::approach::Ready;
use crate::call::{Call, Located};
use crate::error::{Result, Unfit};
use crate::input::keyboard::Keyboard;
use crate::input::keys::Key;
use crate::walk::Pass;

const MAX_PRESSES: u16 = 1000;

/// Where such a slider stands; nothing for any other element.
pub(super) fn position(snapshot: &Snapshot, index: usize) -> Option<f64> {
    let element = snapshot.page.element(index).filter(|element| element.field.is_none())?;
    element.attr("aria-valuenow").filter(|_| snapshot.role(index) == Some("slider"))?.trim().parse().ok()
}

pub(super) async fn slide(
    call: &Call<'_>,
    slider: &Located,
    ready: &Ready,
    text: &str,
) -> Result<(String, Outcome)> {
    let refuse = |why| call.unfit(&ready.subject, why, "");
    let wanted = text.trim().parse::<f64>().ok().filter(|wanted| wanted.is_finite());
    let (Some(wanted), Some(start)) = (wanted, position(&ready.snapshot, ready.index)) else {
        return Err(refuse(Unfit::Format("a number")));
    };
    if !slider.world.call::<bool, _>("focus", (slider.target.id,)).await? {
        return Err(refuse(Unfit::LostFocus));
    }
    let mut action =
        Action::begin(call, slider.tab, slider.world.clone(), &ready.snapshot, Some(slider.target));
    action.linger = Duration::ZERO;
    let stands = |snapshot: &Snapshot| position(snapshot, snapshot.index_of(slider.target)?);
    let is_there = |at: f64| (at - wanted).abs() < 1e-9;
    if !is_there(start) {
        let key = [Key::parse(if wanted > start { "ArrowRight" } else { "ArrowLeft" }, false)?];
        let mut keyboard = Keyboard::new(call.session(slider.tab)?);
        // The first press shows how long a step is.
        action.deliver(keyboard.press(&key)).await?;
        let pass = Pass { include: vec![slider.target], later: true, ..Pass::of(Extent::Included) };
        let now = stands(&call.look(slider.tab, pass).await?).unwrap_or(start);
        let steps = ((wanted - now) / (now - start)).round();
        for _ in (0..MAX_PRESSES).take_while(|press| steps.is_finite() && f64::from(*press) < steps) {
            action.deliver(keyboard.press(&key)).await?;
        }
    }
    let outcome = action.finish().await?;
    let holds = match outcome.after.as_ref().and_then(stands) {
        Some(now) if is_there(now) => {
            return Ok((outcome.answer(call, &format!("Moved {} to {wanted}.", ready.subject), ""), outcome));
        }
        Some(now) if call.reveals && !ready.snapshot.is_private(ready.index) => format!("holds \"{now}\""),
        _ => "holds something else".to_owned(),
    };
    Err(call.unfit(&ready.subject, Unfit::NotTyped(holds), &outcome.changes))
}
