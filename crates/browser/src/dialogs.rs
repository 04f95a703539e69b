//! Answers a page's alerts, confirms and prompts, and tells the model what the answer was.

use followspot_cdp::protocol::page::HandleJavaScriptDialogParams;
use followspot_cdp::{Event, Session};
use followspot_page::unicode::shorten;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;
use ts_rs::TS;

use crate::options::Dialogs;
use crate::tabs::{Change, DialogKind, TabId};
use crate::tracker::Tracker;

const MAX_MESSAGE_CHARS: usize = 5000;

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
            if let Some(me) = me.upgrade() {
                me.close_dialog(tab, &session, &dialog, answer);
            }
        });
    }

    /// Accepts with this text for a prompt, or dismisses.
    fn close_dialog(&self, tab_id: TabId, session: &Session, dialog: &Dialog, answer: Option<String>) {
        let accepted = answer.is_some();
        self.update(|state| {
            let Some(tab) = state.tab_mut(tab_id) else { return };
            tab.dialog_open = false;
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
