//! Answers a page's alerts, confirms and prompts.

use followspot_cdp::protocol::page::HandleJavaScriptDialogParams;
use followspot_cdp::{Event, Session};
use followspot_text::unicode::shorten;
use serde::{Deserialize, Serialize};
use tokio::time::{Instant, timeout};
use ts_rs::TS;

use super::{Tab, TabManager};
use crate::options::Dialogs;
use crate::state::{Change, DialogKind, Notice, TabId, TabState};

const MAX_MESSAGE_CHARS: usize = 5000;

/// A dialog that a page has opened.
#[derive(Debug, Clone, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "browser.ts")]
pub struct Dialog {
    /// What kind it is.
    #[serde(rename(deserialize = "type"))]
    #[ts(rename = "kind", type = r#""alert" | "confirm" | "prompt" | "other""#)]
    pub kind: DialogKind,
    /// The page's words.
    #[serde(default)]
    pub message: String,
    /// The text that a prompt suggests.
    #[serde(default, rename(deserialize = "defaultPrompt"))]
    #[ts(rename = "defaultValue")]
    pub default_value: String,
    /// The URL of the frame that opened it.
    #[serde(default)]
    pub url: String,
}

/// Answers the dialog that `event` announces, which has this `number` in its tab.
pub(super) fn answer(manager: &TabManager, tab: TabId, number: u32, event: &Event) {
    let (dialog, session) = (event.parse::<Dialog>().unwrap_or_default(), manager.session(event.session));
    let policy = if dialog.kind == DialogKind::Beforeunload {
        Some(Dialogs::Accept)
    } else {
        manager.settings.dialogs
    };
    if policy != Some(Dialogs::Ask) {
        let answer = (policy == Some(Dialogs::Accept)).then(|| dialog.default_value.clone());
        return close(manager, tab, &session, &dialog, answer);
    }
    manager.update(|state| state.tab_mut(tab).map(|tab| tab.dialogs.is_pending = true));
    let answer = timeout(manager.settings.timeouts().action(), manager.hooks.ask("dialog", dialog.clone()));
    let manager = manager.weak.clone();
    tokio::spawn(async move {
        let answer: Option<String> = answer.await.ok().flatten().flatten();
        // A navigation or a crash may have closed it, and its answer is not for the next one.
        let is_open = |tab: &TabState| tab.dialogs.is_pending && tab.dialogs.opened == number;
        if let Some(manager) =
            manager.upgrade().filter(|manager| manager.state().tab(tab).is_some_and(is_open))
        {
            close(&manager, tab, &session, &dialog, answer);
        }
    });
}

/// Dismisses a dialog that still awaits its answer, as its page goes. Full Chromium would do so
/// itself; the headless shell would go on blocking the tab's input.
pub fn dismiss_pending_dialog(tab: Tab, session: &Session) {
    if tab.get(|tab| tab.dialogs.is_pending).unwrap_or(false) {
        session.post(HandleJavaScriptDialogParams::new(false));
    }
}

/// Accepts with this text for a prompt, or dismisses.
fn close(manager: &TabManager, tab_id: TabId, session: &Session, dialog: &Dialog, answer: Option<String>) {
    let (kind, accepted) = (dialog.kind, answer.is_some());
    manager.update(|state| {
        state.tab_mut(tab_id).into_iter().for_each(|tab| tab.dialogs.close(Instant::now()));
        if state.is_open(tab_id) {
            if !accepted {
                state.changes.push(Change::DialogDismissed { tab_id, kind });
            }
            let message = shorten(&dialog.message, MAX_MESSAGE_CHARS).into_owned();
            state.notices.push(Notice::Dialog { kind, accepted, message });
        }
    });
    session.post(HandleJavaScriptDialogParams { accept: accepted, prompt_text: answer });
}
