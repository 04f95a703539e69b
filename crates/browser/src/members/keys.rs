//! `key` and `hold_keys`.

use std::time::Duration;

use followspot_page::views;
use followspot_text::unicode::shorten;
use serde::Deserialize;
use serde_json::json;
use tokio::time::sleep;

use crate::action::Action;
use crate::answer::{Outcome, UNCHANGED};
use crate::call::Call;
use crate::driver::Driver;
use crate::error::Result;
use crate::input::keyboard::Keyboard;
use crate::input::keys::chords;

const MAX_SELECTED_CHARS: usize = 120;

impl Driver {
    /// Whether the browser, which may be on another machine, takes its shortcuts with Meta.
    pub(crate) async fn is_mac(&self) -> Result<bool> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Version {
            user_agent: String,
        }
        if self.context.launched() {
            return Ok(cfg!(target_os = "macos"));
        }
        let ask = || async {
            self.context
                .root()
                .send_raw::<Version>("Browser.getVersion", json!({}))
                .await
                .map(|version| version.user_agent.contains("Macintosh"))
        };
        Ok(*self.mac.get_or_try_init(ask).await?)
    }
}

/// The result, with where the focus has gone if it has moved.
fn answer(
    call: &Call<'_>,
    done: &str,
    focus: Option<followspot_page::snapshot::NodeId>,
    outcome: &Outcome,
) -> String {
    let moved = outcome.after.as_ref().and_then(|after| {
        let index =
            after.focused().filter(|&index| after.page.node_id(index) != focus && after.is_shown(index))?;
        Some(format!("{done} The focus is on {}.", call.mention(after, index)))
    });
    moved.map_or_else(|| outcome.answer(call, done, UNCHANGED), |done| outcome.answer(call, &done, ""))
}

async fn selection(call: &Call<'_>, outcome: &Outcome) -> Option<String> {
    let after = outcome.after.as_ref()?;
    let field = call.locate_node(after, after.focused()?).ok()?;
    views::selected_text(after, &field.world.call::<String, _>("selection", ()).await.ok()?)
}

pub(super) async fn press(call: &Call<'_>, name: Option<&str>, keys: &[String]) -> Result<String> {
    let tab = call.front_tab(name)?;
    let chords = chords(keys, call.driver.is_mac().await?)?;
    let (mut action, before) = Action::on_tab(call, tab).await?;
    // Other keys move a caret or the focus, which takes no time.
    if !chords
        .iter()
        .flatten()
        .any(|key| matches!(&*key.name, "Enter" | "Escape" | " " | "PageDown" | "PageUp"))
    {
        action.linger = Duration::ZERO;
    }
    let mut keyboard = Keyboard::new(call.session(tab)?);
    for chord in &chords {
        action.deliver(keyboard.press(chord)).await?;
    }
    let focus = before.focused().and_then(|index| before.page.node_id(index));
    let done =
        if chords.len() == 1 { "Pressed.".to_owned() } else { format!("Pressed {} keys.", chords.len()) };
    let outcome = action.finish().await?;
    // Only a chord selects.
    if call.reveals
        && chords.iter().any(|chord| chord.len() > 1)
        && let Some(text) = selection(call, &outcome).await
    {
        return Ok(outcome.answer(
            call,
            &format!("{done} \"{}\" is selected.", shorten(&text, MAX_SELECTED_CHARS)),
            "",
        ));
    }
    Ok(answer(call, &done, focus, &outcome))
}

pub(super) async fn hold(
    call: &Call<'_>,
    name: Option<&str>,
    keys: &[String],
    duration_ms: u16,
) -> Result<String> {
    let tab = call.front_tab(name)?;
    let keys = chords(keys, call.driver.is_mac().await?)?.concat();
    let (mut action, before) = Action::on_tab(call, tab).await?;
    action.linger = Duration::ZERO;
    let mut keyboard = Keyboard::new(call.session(tab)?);
    let pressed: Vec<_> = keys.iter().map(|key| keyboard.down(key)).collect();
    action.deliver(pressed.into_iter().next_back()).await?;
    sleep(Duration::from_millis(duration_ms.into())).await;
    action.deliver(keyboard.release()).await?;
    let focus = before.focused().and_then(|index| before.page.node_id(index));
    Ok(answer(call, &format!("Held for {duration_ms} ms, then released."), focus, &action.finish().await?))
}
