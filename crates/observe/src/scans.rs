//! Follows each tab's document, and decides when to scan it.
//!
//! A scan occupies the page's thread, so it runs between calls, while the model thinks. A call waits for one
//! only when it could change a page whose text has not been recorded.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use followspot_browser::snapshot::{self, SnapshotOptions};
use followspot_browser::state::TabId;
use followspot_browser::tabs::TabManager;
use followspot_browser::watchdog::ping;
use followspot_cdp::Event;
use followspot_page::facts::Facts;
use followspot_page::snapshot::{FrameFacts, Page, Snapshot};
use followspot_recorder::events::{ActionKind, Activity, Failure, Location, Reservation, Scan, ScanReason};
use followspot_recorder::scan;
use followspot_text::injection;
use followspot_tools::{CommandKind, Driver};
use parking_lot::{Mutex, MutexGuard};
use serde::Deserialize;
use tokio::time::{Instant, sleep, timeout};

use crate::frames::FrameSelectors;
use crate::functions::mark_scanned;
use crate::script::{RecorderScript, scan_options};
use crate::timeline::Timeline;

/// How often idle work is looked for.
pub const TICK: Duration = Duration::from_millis(100);
/// A document is first scanned when it has loaded, or after this.
const LOAD_TIMEOUT: Duration = Duration::from_secs(3);
/// The least time between two scans that nothing waits for. A slow scan is followed by a longer interval.
const MIN_INTERVAL: Duration = Duration::from_millis(300);
const INTERVAL_PER_COST: u32 = 10;
/// A page that takes longer to scan holds up a call only for added text that looks like a prompt injection.
const CHEAP_SCAN: Duration = Duration::from_millis(50);
/// A cheap page is scanned once more after this, for what no observer sees: a late style or shadow root.
const RESCAN_DELAY: Duration = Duration::from_secs(1);
const SCAN_TIMEOUT: Duration = Duration::from_secs(10);
/// A page that has neither answered nor said that it is walking for this long is scanned later, if at all.
const HANG_TIMEOUT: Duration = Duration::from_secs(4);

/// Why a scan is being considered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trigger {
    Idle,
    /// The model has just been shown the page.
    AfterRead,
    /// A call is about to act, and may leave the page.
    BeforeAction,
    /// The application is about to consult the flags.
    Flush,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    None,
    Text,
    /// It may have added a prompt injection.
    Suspicious,
}

/// The document that a tab shows.
pub struct Document {
    url: String,
    /// The reservation of its first scan, straight after its navigation.
    first: Option<Reservation>,
    loaded: bool,
    change: Change,
    reason: ScanReason,
    /// When it committed, or its last scan ended.
    since: Instant,
    cost: Duration,
    rescan: bool,
    /// The walk that it made of itself on `beforeunload`.
    pub unload_facts: Option<Facts>,
    /// An editor in it has been typed into, which may happen while a scan is under way.
    pub edited: bool,
}

impl Document {
    fn new(url: String, first: Option<Reservation>, loaded: bool) -> Self {
        Self {
            url,
            rescan: first.is_some(),
            first,
            loaded,
            change: Change::None,
            reason: ScanReason::Load,
            since: Instant::now(),
            cost: Duration::ZERO,
            unload_facts: None,
            edited: false,
        }
    }

    fn is_due(&self, trigger: Trigger) -> bool {
        let elapsed = self.since.elapsed();
        match (self.first.is_some(), trigger) {
            (true, Trigger::Idle | Trigger::AfterRead) => self.loaded || elapsed > LOAD_TIMEOUT,
            (true, _) => true,
            (false, Trigger::Idle) if self.change == Change::None => {
                self.rescan && self.cost < CHEAP_SCAN && elapsed > RESCAN_DELAY
            }
            (false, Trigger::Idle) => elapsed > MIN_INTERVAL.max(self.cost.saturating_mul(INTERVAL_PER_COST)),
            (false, Trigger::AfterRead | Trigger::BeforeAction) if self.cost > CHEAP_SCAN => {
                self.change == Change::Suspicious
            }
            (false, _) => self.change != Change::None,
        }
    }

    /// `added` is the new text, unless there was too much to send.
    pub fn changed(&mut self, added: Option<&str>) {
        let is_suspicious = added.is_none_or(|added| injection::find(added).is_some());
        self.change = self.change.max(if is_suspicious { Change::Suspicious } else { Change::Text });
    }

    /// Gives the first scan of a document that is going away the walk that it made on unloading, if any.
    fn use_unload_facts(&mut self, driver: &Driver, tab: TabId) {
        if let Some(reservation) = self.first.take()
            && let Some(facts) = self.unload_facts.take()
        {
            let location = Location { tab: tab.to_string(), url: self.url.clone(), frames: Vec::new() };
            publish(driver, reservation, location, ScanReason::Load, single_frame(facts), self.edited);
            self.reason = ScanReason::Change;
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Params {
    frame_id: String,
    frame: Frame,
    name: String,
    r#type: String,
    url: String,
    suggested_filename: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Frame {
    id: String,
}

fn is_blank(url: &str) -> bool {
    url.is_empty() || url.starts_with("about:")
}

#[derive(Default)]
pub struct Scans {
    /// Each is shared with its scan that is under way.
    documents: BTreeMap<TabId, Arc<Mutex<Document>>>,
}

impl Scans {
    pub fn document(&self, tab: TabId) -> Option<MutexGuard<'_, Document>> {
        self.documents.get(&tab).map(|document| document.lock())
    }

    pub fn add_open_tabs(&mut self, timeline: &mut Timeline) {
        let mut tabs: Vec<_> = {
            let state = timeline.driver.tabs.state();
            timeline.last_tab = state.active();
            state.open_tabs().map(|tab| tab.id).filter(|tab| !self.documents.contains_key(tab)).collect()
        };
        // The page that the agent is on comes last, as if it had just been opened.
        tabs.sort_by_key(|tab| Some(*tab) == timeline.last_tab);
        for tab in tabs {
            self.on_commit(timeline, tab, true);
        }
    }

    pub fn on_event(
        &mut self,
        timeline: &mut Timeline,
        script: &RecorderScript,
        tab: TabId,
        name: &str,
        event: &Event,
    ) -> Option<()> {
        let wanted = [
            "frameNavigated",
            "navigatedWithinDocument",
            "lifecycleEvent",
            "documentOpened",
            "downloadWillBegin",
            "targetCrashed",
        ];
        let params: Params = wanted.contains(&name).then(|| event.parse())??;
        let frame = if params.frame_id.is_empty() { params.frame.id } else { params.frame_id };
        let is_top = timeline.driver.tabs.state().tab(tab)?.target == frame;
        match name {
            "frameNavigated" if is_top => {
                self.on_commit(timeline, tab, params.r#type == "BackForwardCacheRestore");
            }
            "navigatedWithinDocument" if is_top => {
                let mut page = self.document(tab).filter(|page| page.url != params.url)?;
                if page.first.is_none() {
                    page.reason = ScanReason::Route;
                }
                page.url = params.url;
                timeline.end_typing();
                timeline.try_reserve(0)?.fill(timeline.location(tab, None), Activity::Navigated);
            }
            "lifecycleEvent" if params.name == "load" || (!is_top && params.name == "DOMContentLoaded") => {
                let blank = || Arc::new(Document::new(String::new(), None, true).into());
                let mut page = self.documents.entry(tab).or_insert_with(blank).lock();
                let was_loaded = is_top && std::mem::replace(&mut page.loaded, true);
                // A frame or a style sheet has come in since the scan.
                if page.first.is_none() && (!was_loaded || is_blank(&page.url)) {
                    page.changed(None);
                }
                drop(page);
                self.scan(timeline, tab, Trigger::Idle);
            }
            "documentOpened" => {
                let manager = &timeline.driver.tabs;
                manager.script_contexts(|known| known.id == frame).pop()?.post(script.start_call(manager));
                self.document(tab)?.changed(None);
            }
            "downloadWillBegin" => {
                let (url, name) = (params.url, params.suggested_filename);
                let reservation = timeline.try_reserve(url.len())?;
                reservation.fill(timeline.location(tab, Some(&frame)), Activity::Downloaded { url, name });
            }
            "targetCrashed" => fail(timeline, tab, "The page crashed."),
            _ => {}
        }
        Some(())
    }

    fn on_commit(&mut self, timeline: &mut Timeline, tab: TabId, loaded: bool) {
        if let Some(previous) = self.documents.remove(&tab) {
            previous.lock().use_unload_facts(&timeline.driver, tab);
        }
        let location = timeline.location(tab, None);
        let mut page = Document::new(location.url.clone(), None, loaded);
        if timeline.driver.tabs.state().top(tab).is_some_and(|top| top.document.is_error_page) {
            // A call that navigates reports its own failure.
            if timeline.running != Some(CommandKind::Navigation) {
                fail(timeline, tab, "The page did not load.");
            }
        } else if !is_blank(&location.url) {
            timeline.reserve().fill(location, Activity::Navigated);
            page = Document::new(page.url, Some(timeline.sink.reserve(None)), loaded);
            timeline.last_tab = Some(tab);
        } else if timeline.driver.tabs.passive {
            // Another client may have written into it.
            page.changed(None);
        }
        self.documents.insert(tab, Arc::new(page.into()));
    }

    pub fn scan_all(&mut self, timeline: &mut Timeline, trigger: Trigger) {
        self.documents.retain(|tab, _| timeline.driver.tabs.state().tab(*tab).is_some());
        for tab in self.documents.keys() {
            self.scan(timeline, *tab, trigger);
        }
    }

    /// Queues a scan of the tab, if one is due.
    pub fn scan(&self, timeline: &mut Timeline, tab: TabId, trigger: Trigger) -> Option<()> {
        let is_busy = timeline.running.is_some_and(|call| call != CommandKind::Wait);
        let mut page = self
            .document(tab)
            .filter(|page| page.is_due(trigger) && !(is_busy && trigger == Trigger::Idle))?;
        let (driver, selectors) = (timeline.driver.clone(), timeline.selectors.clone());
        let (is_navigating, commits) = (driver.tabs.state().top(tab))
            .filter(|top| !top.document.is_error_page)
            .map(|top| (top.is_navigating(), top.commits))?;
        if is_navigating {
            // The browser holds commands back until the next document is there, which may be never.
            if trigger == Trigger::Flush || page.since.elapsed() > LOAD_TIMEOUT {
                page.use_unload_facts(&driver, tab);
                page.change = Change::Text;
            }
            return None;
        }
        let location = timeline.location(tab, None);
        // A tab that another client opens at a URL can commit before its events are enabled.
        let missed_commit = commits == 0 && is_blank(&page.url) && !is_blank(&location.url);
        let navigation = missed_commit.then(|| timeline.sink.reserve(None));
        let is_first = page.first.is_some();
        let reservation = page.first.take().unwrap_or_else(|| timeline.sink.reserve(None));
        let reason = std::mem::replace(&mut page.reason, ScanReason::Change);
        // No idle scan follows until this one has ended and set the time.
        (page.change, page.since) = (Change::None, Instant::now() + SCAN_TIMEOUT);
        page.rescan &= is_first || trigger != Trigger::Idle;
        let document = self.documents.get(&tab)?.clone();
        timeline.queue(tab, async move {
            let started = Instant::now();
            let walked = tokio::select! {
                walked = timeout(SCAN_TIMEOUT, walk(&driver.tabs, &selectors, tab, commits)) => walked.ok(),
                () = until_hung(&driver.tabs, tab) => None,
            };
            let mut page = document.lock();
            (page.cost, page.since) = (started.elapsed(), Instant::now());
            page.change = page.change.max(if walked.is_none() { Change::Text } else { Change::None });
            let fallback =
                || page.unload_facts.take().map(single_frame).or_else(|| is_first.then(Page::default));
            let Some(walked) = walked.flatten().or_else(fallback) else { return };
            let has_url = walked.documents.first().is_some_and(|top| !is_blank(&top.info.url));
            if let Some(navigation) = navigation.filter(|_| has_url) {
                page.url.clone_from(&location.url);
                navigation.fill(location.clone(), Activity::Navigated);
            }
            let edited = page.edited;
            tokio::task::spawn_blocking(move || {
                publish(&driver, reservation, location, reason, walked, edited);
            });
        });
        Some(())
    }
}

fn fail(timeline: &mut Timeline, tab: TabId, message: &str) {
    let failure = Failure { attempt: ActionKind::Other, message: message.to_owned(), inspection: None };
    timeline.reserve().fill(timeline.location(tab, None), Activity::Failed(failure));
}

/// Resolves if the tab's page stops answering.
async fn until_hung(manager: &TabManager, tab: TabId) {
    let read =
        || manager.state().tab(tab).map(|tab| (manager.session(&tab.session), tab.scripts.walk_heartbeats));
    while let Some((session, heartbeats)) = read() {
        sleep(TICK).await;
        let is_silent = timeout(HANG_TIMEOUT, ping(&session)).await.is_err();
        if is_silent && read().is_none_or(|(_, now)| now == heartbeats) {
            break;
        }
    }
}

/// `None` if the tab has left the document that it had after so many commits.
async fn walk(manager: &TabManager, selectors: &FrameSelectors, tab: TabId, commits: u32) -> Option<Page> {
    let frame = manager.state().tab(tab)?.target.clone();
    let top = manager.script_context(&frame).await.ok()?;
    manager.state().top(tab).filter(|top| top.commits == commits)?;
    let options =
        SnapshotOptions { walk: scan_options(manager), discover: true, ..SnapshotOptions::default() };
    let page = snapshot::walk(manager, tab, &options).await.ok()?;
    top.post(mark_scanned());
    if page.documents.len() > 1 {
        selectors.refresh(tab).await;
    }
    Some(page).filter(|page| page.documents.first().is_some_and(|walked| walked.id == top.document))
}

fn publish(
    driver: &Driver,
    mut reservation: Reservation,
    location: Location,
    reason: ScanReason,
    page: Page,
    edited: bool,
) {
    let is_missing = page.documents.is_empty();
    let mut snapshot = Snapshot::new(page);
    let private: Vec<_> = snapshot.fields().filter(|field| driver.privacy.is_private(&field.hints)).collect();
    for field in private {
        snapshot.mask(field.index);
    }
    let scan = scan::scan(&snapshot);
    if !(is_blank(&location.url) && scan.passages.is_empty()) {
        reservation.restamp();
        let partial = scan.partial || is_missing;
        reservation.fill(location, Activity::Scanned(Scan { occasion: reason, edited, partial, ..scan }));
    }
}

fn single_frame(facts: Facts) -> Page {
    Page::new(FrameFacts { facts, ..FrameFacts::default() }, HashMap::new())
}
