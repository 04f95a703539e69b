//! The browser's own prompts, and URLs that it would hand to another program. The page scripts
//! decline both, and this module tells the model.

use crate::tabs::{Change, REFUSAL, RefusalReason, State, TabId};

/// Runs in the page's own world.
pub const SCRIPT: &str = include_str!("prompts.js");
pub const PROMPT_BINDING: &str = "followspotDeclined";
pub const SCHEME_BINDING: &str = "followspotRefusedUrl";

impl State {
    pub(crate) fn note_prompt(&mut self, prompt: &str) {
        let request = match prompt {
            "print" => "to print",
            "credential" => "for a passkey or a sign-in through the browser",
            "payment" => "for a payment through the browser",
            "screen" => "to capture the screen",
            "share" => "to share something with another program",
            "install" => "to be installed as an application",
            "device" => "for a device",
            "login" => "for an HTTP login",
            "geolocation" => "for the location",
            "notifications" => "to show notifications",
            "camera" => "for the camera",
            "microphone" => "for the microphone",
            "clipboard-read" => "to read the clipboard",
            _ => return,
        };
        self.note(format!("The page asked {request}, which was declined."), None);
    }

    pub(crate) fn note_external_url(&mut self, tab: TabId, url: &str) {
        self.observation
            .push(Change::NavigationRefused { tab_id: Some(tab), reason: RefusalReason::Unsupported });
        let scheme = url.split(':').next().unwrap_or_default();
        self.note(
            format!("{REFUSAL} a link in tab {tab} that would start another program."),
            Some(format!("{scheme}:")),
        );
    }
}
