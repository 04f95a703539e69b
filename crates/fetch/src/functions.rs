//! The functions of `injected/fetch`, with their types.

use followspot_browser::page_functions;
use followspot_extract::{BannerCandidate, Metadata};
use followspot_page::facts::WalkOptions;
use serde::Deserialize;
use ts_rs::TS;

/// What the page script knows of a document's loading.
#[derive(Debug, Deserialize, TS)]
#[ts(export, export_to = "fetch.ts")]
#[expect(clippy::struct_excessive_bools, reason = "independent facts of the page")]
pub struct LoadSignals {
    /// It has scripts, or frames that may.
    pub scripted: bool,
    /// A style sheet has yet to arrive.
    pub unstyled: bool,
    /// A `refresh` in its head will soon navigate.
    pub leaving: bool,
    pub loaded: bool,
}

page_functions! {
    FetchFunctions in "fetch.ts";
    fn warm_up(options: &'a WalkOptions) -> ();
    fn prepare_snapshot(cookie_words: &'a [&'a str]) -> (LoadSignals, Metadata, Vec<BannerCandidate>);
    fn hide_banners(ids: &'a [u32]) -> ();
    fn stays_unchanged() -> bool;
    fn scroll_through(timeout_ms: f64) -> ();
    fn show_streamed() -> bool;
}
