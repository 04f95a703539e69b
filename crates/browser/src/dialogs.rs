//! Answers a page's alerts, confirms and prompts, and tells the model what the answer was.

use std::sync::Arc;

use followspot_cdp::protocol::page::HandleJavaScriptDialogParams;
use followspot_cdp::{Event, Session};
use followspot_text::unicode::shorten;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::{Instant, timeout};
use ts_rs::TS;

use crate::options::Dialogs;
use crate::tabs::{Change, DialogKind, TabId};
use crate::tracker::Tracker;

const MAX_MESSAGE_CHARS: usize = 5000;
const MAX_IN_A_ROW: u32 = 100;

/// A dialog that a page has opened.
#[derive(Debug, Clone, Serialize, Deserialize, TS)]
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
    /// The address of the frame that opened it.
    #[serde(default)]
    pub url: String,
}

impl Tracker {
    pub(crate) fn answer_dialog(&self, tab: TabId, session: Session, event: &Event) {
        let blank = || Dialog {
            kind: DialogKind::Other,
            message: String::new(),
            default_value: String::new(),
            url: String::new(),
        };
        let dialog: Dialog = event.parse().unwrap_or_else(blank);
        let Some((number, in_a_row)) = self.state().tab_mut(tab).map(|tab| tab.dialogs.open()) else {
            return;
        };
        if in_a_row > MAX_IN_A_ROW && dialog.kind != DialogKind::Beforeunload {
            return self.quell(tab, &session, in_a_row);
        }
        let policy = self.settings.dialogs.unwrap_or_default();
        if policy != Dialogs::Ask || dialog.kind == DialogKind::Beforeunload {
            let accept = policy == Dialogs::Accept || dialog.kind == DialogKind::Beforeunload;
            return self.close_dialog(tab, &session, &dialog, accept.then(|| dialog.default_value.clone()));
        }
        self.update(|state| state.tab_mut(tab).map(|tab| tab.dialog_open = true));
        let (answer, me) = (self.hooks.ask::<Option<String>, _>("dialog", dialog.clone()), self.me.clone());
        let patience = self.settings.timeouts().action();
        tokio::spawn(async move {
            let answer = timeout(patience, answer).await.ok().flatten().flatten();
            // A navigation or a crash may have closed it, and its answer is not for the next one.
            let is_open = |me: &Arc<Self>| {
                me.state().tab(tab).is_some_and(|tab| tab.dialog_open && tab.dialogs.opened == number)
            };
            if let Some(me) = me.upgrade().filter(is_open) {
                me.close_dialog(tab, &session, &dialog, answer);
            }
        });
    }

    /// Dismisses a dialog that still awaits its answer, as its page goes. Full Chromium would do so
    /// itself; the headless shell would go on blocking the tab's input.
    pub(crate) fn drop_dialog(&self, tab: TabId) {
        if let Some(tab) = self.state().tab(tab).filter(|tab| tab.dialog_open) {
            tab.session.send_as::<IgnoredAny>(HandleJavaScriptDialogParams::new(false));
        }
    }

    /// Dismisses a dialog of a storm unasked. A script that spends its time in dialogs seldom looks
    /// for interruptions, so hundreds more may come before it ends.
    fn quell(&self, tab: TabId, session: &Session, in_a_row: u32) {
        if in_a_row == MAX_IN_A_ROW + 1 {
            session.post_raw("Runtime.terminateExecution", json!({}));
            let mut state = self.state();
            state.tab_mut(tab).into_iter().for_each(|tab| tab.script_stopped = true);
            let text =
                format!("The page opened over {MAX_IN_A_ROW} dialogs in a row, so its script was stopped.");
            state.note(text, None);
        }
        session.send_as::<IgnoredAny>(HandleJavaScriptDialogParams::new(false));
    }

    /// Accepts with this text for a prompt, or dismisses.
    fn close_dialog(&self, tab_id: TabId, session: &Session, dialog: &Dialog, answer: Option<String>) {
        let accepted = answer.is_some();
        self.update(|state| {
            let Some(tab) = state.tab_mut(tab_id) else { return };
            (tab.dialog_open, tab.dialogs.last_closed) = (false, Some(Instant::now()));
            if tab.unlisted {
                return;
            }
            // The SDK has no notice for an accepted dialog.
            if !accepted {
                state.observation.push(Change::DialogDismissed { tab_id, kind: dialog.kind });
            }
            let what = match dialog.kind {
                DialogKind::Alert => "An alert",
                DialogKind::Confirm => "A confirm dialog",
                DialogKind::Prompt => "A prompt",
                DialogKind::Beforeunload => "A warning about leaving the page",
                DialogKind::Other => "A dialog",
            };
            let quote = (!dialog.message.is_empty())
                .then(|| shorten(&dialog.message, MAX_MESSAGE_CHARS).into_owned());
            state.note(format!("{what} was {}.", if accepted { "accepted" } else { "dismissed" }), quote);
        });
        session.send_as::<IgnoredAny>(HandleJavaScriptDialogParams { accept: accepted, prompt_text: answer });
    }
}
