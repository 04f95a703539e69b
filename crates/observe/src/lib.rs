//! Turns what a driver's browser does into [`followspot_recorder::events`], for a recorder.
//!
//! Clicks, edits and submits come from the page script, which hears only trusted events, so a browser that
//! something else drives is recorded just like our own. Navigations and requests come from the protocol.
//! Each event reserves its position in the `timeline` as it arrives, on the reader task. Whatever is slow
//! about it (a scan, a response, a frame's selector) fills that reservation later.

mod failures;
mod frames;
mod functions;
mod network;
mod reports;
mod scans;
mod script;
mod timeline;
mod typing;

use std::sync::Arc;
use std::time::Duration;

use followspot_browser::script::functions::stop_intercepting;
use followspot_browser::state::{State, TabId};
use followspot_browser::tabs::Observer;
use followspot_cdp::{Event, Session};
use followspot_recorder::events::{Activity, EventSink, Location};
use followspot_tools::{CallObserver, CommandKind, Driver, Error, Request};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use parking_lot::Mutex;
use tokio::time::{sleep, timeout};

use functions::REPLY_TIMEOUT;
use network::Network;
use scans::{Scans, TICK, Trigger};
use script::RecorderScript;
use timeline::Timeline;

/// How long a call waits for a scan of the page that it is about to change.
const SCAN_WAIT: Duration = Duration::from_secs(1);

/// Publishes one driver's activity until it is stopped.
pub struct DriverObserver {
    driver: Arc<Driver>,
    /// One lock keeps the events in order. It is taken before the tab manager's state, never after.
    features: Mutex<Features>,
}

struct Features {
    timeline: Timeline,
    script: RecorderScript,
    scans: Scans,
    network: Network,
    /// Whether any tab is open, or was when the connection ended. A browser that quits closes its tabs first.
    has_tabs: bool,
    stopped: bool,
}

impl Features {
    /// Returns whether the browser is still connected, and reports its loss once.
    fn check_connection(&mut self) -> bool {
        let disconnected = self.timeline.driver.tabs.state().is_disconnected();
        if disconnected && std::mem::take(&mut self.has_tabs) {
            self.network.flush(0);
            self.timeline.reserve().fill(Location::default(), Activity::Disconnected);
        }
        !disconnected
    }

    /// Returns whether to go on.
    fn tick(&mut self) -> bool {
        if self.stopped || !self.check_connection() {
            return false;
        }
        self.network.flush(network::RESPONSE_TIMEOUT_MS);
        self.timeline.tick();
        self.script.forget_detached(&self.timeline.driver.tabs);
        self.scans.scan_all(&mut self.timeline, Trigger::Idle);
        true
    }
}

impl DriverObserver {
    /// Starts with the pages that are open. `bundle` is that of `injected/recorder`. It must be called on the runtime.
    pub fn start(driver: Arc<Driver>, sink: Arc<dyn EventSink>, bundle: String) -> Arc<Self> {
        let secrets = driver.privacy.secrets.values().map(str::to_owned).collect();
        sink.reserve(None).fill(Location::default(), Activity::Secrets(secrets));
        let (timeline, script) = (Timeline::new(driver.clone(), sink), RecorderScript::new(bundle));
        let (scans, network, has_tabs, stopped) = Default::default();
        let features = Mutex::new(Features { timeline, script, scans, network, has_tabs, stopped });
        let observer = Arc::new(Self { driver, features });
        observer.driver.call_observers.write().push(observer.clone());
        observer.driver.tabs.observe(observer.clone());
        {
            let Features { timeline, scans, .. } = &mut *observer.features.lock();
            scans.add_open_tabs(timeline);
        }
        let weak = Arc::downgrade(&observer);
        tokio::spawn(async move {
            while weak.upgrade().is_some_and(|observer| observer.features.lock().tick()) {
                sleep(TICK).await;
            }
        });
        observer
    }

    /// Fills every reservation, after scanning whatever has changed.
    pub async fn settle(&self) {
        let manager = &self.driver.tabs;
        if manager.passive {
            // What another client did may still be on its way over our connection.
            let replies = manager
                .script_contexts(|_| true)
                .into_iter()
                .map(|context| context.call(stop_intercepting()));
            let _ = timeout(REPLY_TIMEOUT, join_all(replies)).await;
        }
        let tasks = {
            let features = &mut *self.features.lock();
            features.check_connection();
            features.timeline.end_typing();
            features.network.flush(0);
            features.scans.scan_all(&mut features.timeline, Trigger::Flush);
            features.timeline.tasks_done(|_| true)
        };
        tasks.await;
    }

    /// Records a failure that the application saw. A selector is looked for in the tab last used.
    pub async fn report_error(&self, message: String, selector: Option<String>) {
        self.settle().await;
        let recording = failures::record_reported(&mut self.features.lock().timeline, message, selector);
        recording.await;
    }

    /// Resolves when the browser has closed, or the connection to it has.
    pub async fn disconnected(&self) {
        self.driver.tabs.wait_for(State::is_disconnected).await;
    }

    /// Removes from the browser all that `start` added. Until then, the driver and this hold each other.
    pub fn stop(self: &Arc<Self>) {
        self.driver.tabs.unobserve(self);
        self.driver
            .call_observers
            .write()
            .retain(|other| !std::ptr::addr_eq(Arc::as_ptr(other), Arc::as_ptr(self)));
        let features = &mut *self.features.lock();
        features.timeline.end_typing();
        features.network.flush(0);
        features.script.remove(&self.driver.tabs);
        (features.scans, features.has_tabs, features.stopped) = (Scans::default(), false, true);
    }

    fn tab_of(&self, request: &Request) -> Option<TabId> {
        let state = self.driver.tabs.state();
        let Some(name) = &request.tab_id else { return state.active() };
        state.open_tabs().map(|tab| tab.id).find(|id| id.to_string() == *name)
    }
}

impl Observer for DriverObserver {
    fn worker_attached(&self, session: &Session) {
        network::enable(session);
    }

    fn attached(&self, _: TabId, session: &Session) {
        network::enable(session);
        let features = &mut *self.features.lock();
        features.script.add(&self.driver.tabs, session);
        features.has_tabs = true;
    }

    fn event(&self, tab: Option<TabId>, event: &Event) {
        let Features { timeline, script, scans, network, has_tabs, .. } = &mut *self.features.lock();
        if event.method == "Target.detachedFromTarget" {
            *has_tabs &= !self.driver.tabs.state().tabs().is_empty();
        }
        let Some(tab) = tab.filter(|tab| self.driver.tabs.state().is_open(*tab)) else { return };
        match event.method.split_once('.') {
            Some(("Runtime", "bindingCalled")) => {
                reports::on_report(timeline, scans, network, &script.binding, tab, event)
            }
            Some(("Network", name)) => network.on_event(timeline, tab, name, event),
            Some(("Page" | "Inspector", name)) => scans.on_event(timeline, script, tab, name, event),
            _ => None,
        };
    }
}

impl CallObserver for DriverObserver {
    fn before<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, ()> {
        let Features { timeline, scans, .. } = &mut *self.features.lock();
        // What happens during a read is still caused by the action before it.
        if !is_read(request) {
            scans.scan_all(timeline, Trigger::BeforeAction);
            timeline.call_id.clone_from(&request.call_id);
        }
        timeline.running = Some(request.command.kind());
        let tab = self.tab_of(request);
        timeout(SCAN_WAIT, timeline.tasks_done(|other| Some(other) == tab)).map(drop).boxed()
    }

    fn refused(&self, request: &Request, error: &Error) {
        failures::record(&mut self.features.lock().timeline, self.tab_of(request), request, error);
    }

    fn after(&self, request: &Request, error: Option<&Error>) {
        let Features { timeline, scans, .. } = &mut *self.features.lock();
        timeline.running = None;
        timeline.end_typing();
        let tab = self.tab_of(request);
        if let Some(tab) = tab {
            timeline.last_tab = Some(tab);
            let activity = if is_read(request) {
                scans.scan(timeline, tab, Trigger::AfterRead);
                Activity::Looked
            } else {
                Activity::Acted
            };
            timeline.reserve().fill(timeline.location(tab, None), activity);
        }
        if let Some(error) = error {
            failures::record(timeline, tab, request, error);
        }
        scans.scan_all(timeline, Trigger::Idle);
    }
}

fn is_read(request: &Request) -> bool {
    matches!(request.command.kind(), CommandKind::Read | CommandKind::Wait)
}
