//! The functions of `injected/recorder`, with their types.

use std::collections::HashMap;
use std::time::Duration;

use followspot_browser::page_functions;
use followspot_browser::privacy::Privacy;
use followspot_page::facts::{Element, WalkOptions};
use followspot_page::snapshot::FieldHints;
use followspot_recorder::events::Inspection;
use serde::Deserialize;
use ts_rs::TS;

/// How long a page gets to answer anything but a scan.
pub const REPLY_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(export, export_to = "observe.ts")]
pub struct FormField {
    pub name: String,
    pub value: String,
    pub element: Element,
    preceding_text: String,
    /// Of its document.
    origin: String,
    /// It lies in a masked element, or nothing is known of it.
    masked: bool,
}

impl FormField {
    pub fn is_private(&self, privacy: &Privacy) -> bool {
        self.masked
            || privacy
                .is_private(&FieldHints::new(&self.element, None, &self.origin, || &self.preceding_text))
    }
}

page_functions! {
    RecorderFunctions in "observe.ts";
    fn start_recording(binding: &'a str, scan: &'a WalkOptions) -> ();
    fn stop_recording(binding: &'a str) -> ();
    /// The document has been scanned, so it need not walk itself when it unloads.
    fn mark_scanned() -> ();
    fn frame_selectors() -> HashMap<String, String>;
    fn inspect(id: u32) -> Inspection;
    fn inspect_field(id: u32) -> Option<FormField>;
    fn inspect_selector(selector: &'a str) -> Inspection;
}
