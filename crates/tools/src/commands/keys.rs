//! `key` and `hold_keys`.

use std::time::Duration;

use followspot_browser::input::keyboard::Keyboard;
use followspot_browser::input::keys::chords;
use followspot_browser::script::functions;
use followspot_page::snapshot::Snapshot;
use followspot_page::views::selected_text;
use followspot_text::unicode::shorten;
use tokio::time::sleep;

use crate::action::Action;
use crate::call::Call;
use crate::outcome::{Error, KeyEffect, Output, Result, Summary};

const MAX_SELECTED_CHARS: usize = 120;

fn focus_change(call: &Call, before: &Snapshot, after: Option<&Snapshot>) -> KeyEffect {
    let focus = before.focused().and_then(|index| before.page.node_id(index));
    let moved = after.and_then(|after| {
        let index =
            after.focused().filter(|&index| after.page.node_id(index) != focus && after.is_shown(index))?;
        Some(call.subject(after, index))
    });
    moved.map_or(KeyEffect::None, KeyEffect::FocusMoved)
}

async fn selection(call: &Call<'_>, after: Option<&Snapshot>) -> Option<KeyEffect> {
    let field = call.element_at(after?, after?.focused()?).ok()?;
    let text = selected_text(after?, &field.context.call(functions::selection_text()).await.ok()?)?;
    Some(KeyEffect::Selected(shorten(&text, MAX_SELECTED_CHARS).into_owned()))
}

pub async fn press(call: &Call<'_>, keys: &[String]) -> Result<Output> {
    let tab = call.input_tab()?;
    let chords = chords(keys, call.driver.is_mac().await?).map_err(Error::Key)?;
    let (mut action, before) = Action::on_tab(call, tab).await?;
    // Other keys move a caret or the focus, which takes no time.
    if !chords
        .iter()
        .flatten()
        .any(|key| matches!(&*key.name, "Enter" | "Escape" | " " | "PageDown" | "PageUp"))
    {
        action.idle_wait = Duration::ZERO;
    }
    let mut keyboard = Keyboard::new(tab.session()?);
    for chord in &chords {
        action.deliver(keyboard.press(chord)).await?;
    }
    let settled = action.finish().await?;
    // Only a chord selects.
    let may_select = call.reveals && chords.iter().any(|chord| chord.len() > 1);
    let effect = selection(call, settled.after.as_ref().filter(|_| may_select)).await;
    let effect = effect.unwrap_or_else(|| focus_change(call, &before, settled.after.as_ref()));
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
