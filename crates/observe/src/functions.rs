//! The functions of `injected/recorder`, with their types.

use std::collections::HashMap;
use std::time::Duration;

use followspot_browser::page_functions;
use followspot_browser::privacy::Privacy;
use followspot_page::facts::WalkOptions;
use followspot_page::snapshot::FieldHints;
use followspot_recorder::events::Inspection;
use serde::Deserialize;
use ts_rs::TS;

/// How long a page gets to answer anything but a scan.
pub const REPLY_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Deserialize, TS)]
#[ts(export, export_to = "watch.ts")]
pub struct FormField {
    pub name: String,
    pub value: String,
    pub hints: FieldHints,
    /// It lies in a masked element, or nothing is known of it.
    masked: bool,
}

impl FormField {
    pub fn is_private(&self, privacy: &Privacy) -> bool {
        self.masked || privacy.is_private(&self.hints)
    }
}

page_functions! {
    RecorderFunctions in "watch.ts";
    fn watch(binding: &'a str, scan: &'a WalkOptions) -> ();
    fn unwatch(binding: &'a str) -> ();
    fn scanned() -> ();
    fn frame_selectors() -> HashMap<String, String>;
    fn inspect(id: u32) -> Inspection;
    fn inspect_field(id: u32) -> Option<FormField>;
    fn inspect_selector(selector: &'a str) -> Inspection;
}
