//! `key` and `hold_keys`.

use std::time::Duration;

use followspot_browser::input::keyboard::Keyboard;
use followspot_browser::input::keys::chords;
use followspot_page::snapshot::Snapshot;
use tokio::time::sleep;

use crate::action::Action;
use crate::call::Call;
use crate::outcome::{Error, KeyEffect, Output, Result, Summary};

/// Editors and terminals draw what a key did in the next frame or the one after.
const DRAW_WAIT: Duration = Duration::from_millis(35);

fn focus_change(call: &Call, before: &Snapshot, after: Option<&Snapshot>) -> KeyEffect {
    let focus = before.focused().and_then(|index| before.page.node_id(index));
    let moved = after.and_then(|after| {
        let index =
            after.focused().filter(|&index| after.page.node_id(index) != focus && after.is_shown(index))?;
        Some(call.subject(after, index))
    });
    moved.map_or(KeyEffect::None, KeyEffect::FocusMoved)
}

pub async fn press(call: &Call<'_>, keys: &[String]) -> Result<Output> {
    let tab = call.input_tab()?;
    let chords = chords(keys, call.driver.is_mac().await?).map_err(Error::Key)?;
    let (mut action, before) = Action::on_tab(call, tab).await?;
    // Other keys move a caret or the focus, which needs no timer.
    if !chords
        .iter()
        .flatten()
        .any(|key| matches!(&*key.name, "Enter" | "Escape" | " " | "PageDown" | "PageUp"))
    {
        action.idle_wait = DRAW_WAIT;
    }
    let mut keyboard = Keyboard::new(tab.session()?);
    for chord in &chords {
        action.deliver(keyboard.press(chord)).await?;
    }
    let settled = action.finish().await?;
    let effect = focus_change(call, &before, settled.after.as_ref());
    Ok(call.outcome(Summary::Pressed { count: chords.len(), effect }, settled.changes))
}

pub async fn hold(call: &Call<'_>, keys: &[String], duration_ms: u16) -> Result<Output> {
    let tab = call.input_tab()?;
    let keys = chords(keys, call.driver.is_mac().await?).map_err(Error::Key)?.concat();
    let (mut action, before) = Action::on_tab(call, tab).await?;
    action.idle_wait = Duration::ZERO;
    let mut keyboard = Keyboard::new(tab.session()?);
    let mut pressed: Vec<_> = keys.iter().map(|key| keyboard.down(key)).collect();
    action.deliver(pressed.pop()).await?;
    sleep(Duration::from_millis(duration_ms.into())).await;
    action.deliver(keyboard.release()).await?;
    let settled = action.finish().await?;
    let effect = focus_change(call, &before, settled.after.as_ref());
    Ok(call.outcome(Summary::Held { duration_ms, effect }, settled.changes))
}
