//! Follows each tab's document, and decides when to scan it.
//!
//! A scan occupies the page's thread, so it runs between calls, while the model thinks. A call waits for one
//! only when it could change a page whose text has not been recorded.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use followspot_cdp::Event;
use followspot_page::facts::Facts;
use followspot_page::snapshot::{FrameFacts, Page, Snapshot};
use followspot_recorder::events::{ActionKind, Activity, Failure, Location, Reservation, Scan, ScanReason};
use followspot_recorder::scan;
use followspot_text::injection;
use parking_lot::Mutex;
use serde::Deserialize;
use tokio::time::{Instant, sleep, timeout};

use super::{Ledger, TICK, Watch};
use crate::tabs::{Navigation, TabId};
use crate::walk::Pass;
use crate::watchdog::ping;

/// A document is first scanned when it has loaded, or after this.
const LOAD_PATIENCE: Duration = Duration::from_secs(3);
/// The least time between two scans that nothing waits for. A slow scan earns a longer rest.
const REST: Duration = Duration::from_millis(300);
const REST_PER_COST: u32 = 10;
/// A page that takes longer to scan holds up a call only for added text that reads as an order.
const CHEAP: Duration = Duration::from_millis(50);
/// A cheap page is scanned once more after this, for what no observer sees: a late style or shadow root.
const SECOND_LOOK: Duration = Duration::from_secs(1);
const SCAN_PATIENCE: Duration = Duration::from_secs(10);
/// A page that has neither answered nor said that it is walking for this long is scanned later, if at all.
const SILENCE: Duration = Duration::from_secs(4);

/// Why a scan is being considered.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Urgency {
    Idle,
    /// The model has just been shown the page.
    Looked,
    /// A call is about to act, and may leave the page.
    Leaving,
    /// The application is about to consult the flags.
    Now,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    None,
    Text,
    /// It may have brought an order.
    Suspect,
}

/// The document that a tab shows.
pub(super) struct Watched {
    url: String,
    /// The place of its first read, straight after its navigation.
    first: Option<Reservation>,
    loaded: bool,
    change: Change,
    occasion: ScanReason,
    /// When it committed, or its last scan ended.
    since: Instant,
    cost: Duration,
    second_look: bool,
    /// The walk that it made of itself on leaving.
    parting: Arc<Mutex<Option<Facts>>>,
    /// An editor in it has been typed into, which may happen while a scan is under way.
    edited: Arc<AtomicBool>,
}

impl Watched {
    fn new(url: String, first: Option<Reservation>, loaded: bool) -> Self {
        Self {
            url,
            second_look: first.is_some(),
            first,
            loaded,
            change: Change::None,
            occasion: ScanReason::Load,
            since: Instant::now(),
            cost: Duration::ZERO,
            parting: Arc::default(),
            edited: Arc::default(),
        }
    }

    fn is_due(&self, urgency: Urgency) -> bool {
        let rested = self.since.elapsed();
        match (self.first.is_some(), urgency) {
            (true, Urgency::Idle | Urgency::Looked) => self.loaded || rested > LOAD_PATIENCE,
            (true, _) => true,
            (false, Urgency::Idle) if self.change == Change::None => {
                self.second_look && self.cost < CHEAP && rested > SECOND_LOOK
            }
            (false, Urgency::Idle) => rested > REST.max(self.cost.saturating_mul(REST_PER_COST)),
            (false, Urgency::Looked | Urgency::Leaving) if self.cost > CHEAP => {
                self.change == Change::Suspect
            }
            (false, _) => self.change != Change::None,
        }
    }

    /// `added` is the new text, unless there was too much to send.
    pub(super) fn changed(&mut self, added: Option<&str>) {
        let is_suspect = added.is_none_or(|added| injection::find(added).is_some());
        self.change = self.change.max(if is_suspect { Change::Suspect } else { Change::Text });
    }

    pub(super) fn edited(&self) {
        self.edited.store(true, Relaxed);
    }

    pub(super) fn leaving(&self, facts: Facts) {
        *self.parting.lock() = Some(facts);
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

impl Watch {
    pub(super) fn adopt_open_pages(&self) {
        let ledger = &mut *self.ledger.lock();
        let mut tabs: Vec<_> = {
            let state = self.driver.tracker.state();
            ledger.last_tab = state.active();
            state.tabs.iter().filter(|tab| !tab.unlisted).map(|tab| tab.id).collect()
        };
        // The page that the agent is on comes last, as if it had just been opened.
        tabs.sort_by_key(|tab| Some(*tab) == ledger.last_tab);
        tabs.retain(|tab| !ledger.pages.contains_key(tab));
        for tab in tabs {
            self.on_document(ledger, tab, true);
        }
    }

    pub(super) fn on_page(&self, ledger: &mut Ledger, tab: TabId, name: &str, event: &Event) -> Option<()> {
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
        let is_top = self.driver.tracker.state().tab(tab)?.target == frame;
        match name {
            "frameNavigated" if is_top => {
                self.on_document(ledger, tab, params.r#type == "BackForwardCacheRestore");
            }
            "navigatedWithinDocument" if is_top => {
                let page = ledger.pages.get_mut(&tab).filter(|page| page.url != params.url)?;
                if page.first.is_none() {
                    page.occasion = ScanReason::Route;
                }
                page.url = params.url;
                self.close_burst(ledger);
                self.sink
                    .try_reserve(ledger.call.clone(), 0)?
                    .fill(self.location(tab, None), Activity::Navigated);
            }
            "lifecycleEvent" if params.name == "load" || (!is_top && params.name == "DOMContentLoaded") => {
                let blank = || Watched::new(String::new(), None, true);
                let page = ledger.pages.entry(tab).or_insert_with(blank);
                let was_loaded = is_top && std::mem::replace(&mut page.loaded, true);
                // A frame or a style sheet has come in since the scan.
                if page.first.is_none() && (!was_loaded || is_blank(&page.url)) {
                    page.changed(None);
                }
                self.scan(ledger, tab, Urgency::Idle);
            }
            "documentOpened" => {
                let world = self.driver.tracker.state().frames.get(&frame)?.world.clone()?;
                world.post("watch", (&self.binding, self.walk()));
                ledger.pages.get_mut(&tab)?.changed(None);
            }
            "downloadWillBegin" => {
                let (url, name) = (params.url, params.suggested_filename);
                let reservation = self.sink.try_reserve(ledger.call.clone(), url.len())?;
                reservation.fill(self.location(tab, Some(&frame)), Activity::Downloaded { url, name });
            }
            "targetCrashed" => self.fail(ledger, self.location(tab, None), "The page crashed."),
            _ => {}
        }
        Some(())
    }

    fn fail(&self, ledger: &mut Ledger, location: Location, message: &str) {
        let failure = Failure { attempt: ActionKind::Other, message: message.to_owned(), inspection: None };
        self.reserve(ledger).fill(location, Activity::Failed(failure));
    }

    fn on_document(&self, ledger: &mut Ledger, tab: TabId, loaded: bool) {
        if let Some(mut left) = ledger.pages.remove(&tab) {
            self.use_parting(tab, &mut left);
        }
        let location = self.location(tab, None);
        let mut page = Watched::new(location.url.clone(), None, loaded);
        if self.driver.tracker.state().top(tab).is_some_and(|top| top.is_error_page) {
            // A call that navigates reports its own failure.
            if !matches!(ledger.running.as_deref(), Some("navigate" | "new_tab")) {
                self.fail(ledger, location, "The page did not load.");
            }
        } else if !is_blank(&location.url) {
            self.reserve(ledger).fill(location, Activity::Navigated);
            page = Watched::new(page.url, Some(self.sink.reserve(None)), loaded);
            ledger.last_tab = Some(tab);
        } else if self.driver.tracker.passive {
            // Another client may have written into it.
            page.changed(None);
        }
        ledger.pages.insert(tab, page);
    }

    /// Gives the first read of a document that is going away what the document said of itself, if anything.
    fn use_parting(&self, tab: TabId, page: &mut Watched) {
        if let Some(reservation) = page.first.take()
            && let Some(facts) = page.parting.lock().take()
        {
            let location = Location { tab: tab.to_string(), url: page.url.clone(), frames: Vec::new() };
            self.publish(reservation, location, ScanReason::Load, alone(facts), page.edited.load(Relaxed));
            page.occasion = ScanReason::Change;
        }
    }

    pub(super) fn scan_all(&self, ledger: &mut Ledger, urgency: Urgency) {
        let mut tabs: Vec<_> = ledger.pages.keys().copied().collect();
        tabs.sort();
        for tab in tabs {
            self.scan(ledger, tab, urgency);
        }
    }

    pub(super) fn scan(&self, ledger: &mut Ledger, tab: TabId, urgency: Urgency) -> Option<()> {
        let is_busy = ledger.running.as_deref().is_some_and(|member| member != "wait_for");
        let page = ledger
            .pages
            .get_mut(&tab)
            .filter(|page| page.is_due(urgency) && !(is_busy && urgency == Urgency::Idle))?;
        let top = self
            .driver
            .tracker
            .state()
            .top(tab)
            .map(|top| (top.navigation.clone(), top.commits, top.is_error_page));
        let (navigation, commits, _) = top.filter(|(.., is_error_page)| !is_error_page)?;
        if matches!(navigation, Navigation::Started(_)) {
            // The browser holds commands back until the next document is there, which may be never.
            if urgency == Urgency::Now || page.since.elapsed() > LOAD_PATIENCE {
                self.use_parting(tab, page);
                page.change = Change::Text;
            }
            return None;
        }
        // A tab that another client opens at an address can commit before its events are switched on.
        let unheard = commits == 0 && is_blank(&page.url) && !is_blank(&self.location(tab, None).url);
        let arrival = unheard.then(|| self.sink.reserve(None));
        let is_first = page.first.is_some();
        let reservation = page.first.take().unwrap_or_else(|| self.sink.reserve(None));
        let occasion = std::mem::replace(&mut page.occasion, ScanReason::Change);
        // No idle scan follows until this one has ended and set the time.
        (page.change, page.since) = (Change::None, Instant::now() + SCAN_PATIENCE);
        page.second_look &= is_first || urgency != Urgency::Idle;
        let (location, parting, edited) =
            (self.location(tab, None), page.parting.clone(), page.edited.clone());
        self.queue(ledger, tab, |watch| async move {
            let started = Instant::now();
            let walked = tokio::select! {
                walked = timeout(SCAN_PATIENCE, watch.walk_document(tab, commits)) => walked.ok(),
                () = watch.silence(tab) => None,
            };
            if let Some(page) =
                watch.ledger.lock().pages.get_mut(&tab).filter(|page| Arc::ptr_eq(&page.parting, &parting))
            {
                (page.cost, page.since) = (started.elapsed(), Instant::now());
                page.change = page.change.max(if walked.is_none() { Change::Text } else { Change::None });
            }
            let parting = || parting.lock().take().map(alone).or_else(|| is_first.then(Page::default));
            if let Some(page) = walked.flatten().or_else(parting) {
                let has_address = page.documents.first().is_some_and(|top| !is_blank(&top.info.url));
                if let Some(arrival) = arrival.filter(|_| has_address) {
                    watch
                        .ledger
                        .lock()
                        .pages
                        .entry(tab)
                        .and_modify(|page| page.url.clone_from(&location.url));
                    arrival.fill(location.clone(), Activity::Navigated);
                }
                let edited = edited.load(Relaxed);
                tokio::task::spawn_blocking(move || {
                    watch.publish(reservation, location, occasion, page, edited);
                });
            }
        });
        Some(())
    }

    /// Resolves if the tab's page stops answering.
    async fn silence(&self, tab: TabId) {
        let facts = || self.driver.tracker.state().tab(tab).map(|tab| (tab.session.clone(), tab.walk_beats));
        while let Some((session, beats)) = facts() {
            sleep(TICK).await;
            let is_silent = timeout(SILENCE, ping(&session)).await.is_err();
            if is_silent && facts().is_none_or(|(_, now)| now == beats) {
                break;
            }
        }
    }

    /// `None` if the tab has moved on from the document that it had after so many commits.
    async fn walk_document(&self, tab: TabId, commits: u32) -> Option<Page> {
        let tracker = &self.driver.tracker;
        let top = tracker.top_world(tab).await.ok()?;
        tracker.state().top(tab).filter(|top| top.commits == commits)?;
        let page =
            tracker.walk(tab, &Pass { walk: self.walk(), survey: true, ..Pass::default() }).await.ok()?;
        top.post("scanned", ());
        if page.documents.len() > 1 {
            self.learn_owners(tab).await;
        }
        Some(page).filter(|page| page.documents.first().is_some_and(|walked| walked.id == top.document))
    }

    fn publish(
        &self,
        mut reservation: Reservation,
        location: Location,
        occasion: ScanReason,
        page: Page,
        edited: bool,
    ) {
        let is_missing = page.documents.is_empty();
        let mut snapshot = Snapshot::new(page);
        let hidden: Vec<_> = snapshot.fields().filter(|field| self.is_private(&field.hints)).collect();
        for field in hidden {
            snapshot.mask(field.index);
        }
        let scan = scan::scan(&snapshot);
        if !(is_blank(&location.url) && scan.passages.is_empty()) {
            reservation.restamp();
            reservation.fill(
                location,
                Activity::Scanned(Scan { occasion, edited, partial: scan.partial || is_missing, ..scan }),
            );
        }
    }
}

fn alone(facts: Facts) -> Page {
    Page::new(FrameFacts { facts, ..FrameFacts::default() }, HashMap::new())
}
