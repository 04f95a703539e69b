//! Downloads, which are denied.

use followspot_cdp::Event;
use serde::Deserialize;
use serde_json::json;

use crate::host::Seat;
use crate::tabs::{Change, DownloadStatus, Navigation, Setback};
use crate::tracker::Tracker;

pub(crate) fn deny(seat: &Seat) {
    let mut params = json!({ "behavior": "deny", "eventsEnabled": true });
    if let Some(context) = seat.context_id() {
        params["browserContextId"] = context.into();
    }
    seat.root().post("Browser.setDownloadBehavior", params);
}

impl Tracker {
    pub(crate) fn on_download(&self, event: &Event) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Begun {
            frame_id: String,
        }
        let Some(Begun { frame_id }) = event.parse() else { return };
        self.update(|state| {
            let Some(frame) = state.frames.get_mut(&frame_id) else { return };
            (frame.navigation, frame.setback) = (Navigation::Idle, Some(Setback::Download));
            let tab = frame.tab;
            if !self.passive && state.tab(tab).is_some_and(|tab| !tab.unlisted) {
                state
                    .observation
                    .push(Change::Download { tab_id: Some(tab), status: DownloadStatus::Blocked });
                state.note("A download was blocked: this application takes no files.".to_owned(), None);
            }
        });
    }
}
