//! Turns what a driver's browser does into [`followspot_recorder::events`], for a recorder.
//!
//! Clicks, edits and submits come from the page script, which hears only trusted events, so a browser that
//! something else drives is recorded just like our own. Navigations and requests come from the protocol.
//! Each takes its place in the feed as it arrives, on the reader task, and whatever is slow about it (a scan,
//! a response, a frame's selector) fills that place later.

mod failures;
mod inputs;
mod requests;
mod scans;

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use followspot_cdp::{Event, Pending, Session};
use followspot_page::facts::WalkOptions;
use followspot_recorder::events::{Activity, EventSink, Location, Reservation};
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, join_all};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::driver::Driver;
use crate::error::Error;
use crate::members::Request;
use crate::tabs::TabId;
use crate::tracker::Observer;
use crate::world::World;
use scans::Urgency;

const TICK: Duration = Duration::from_millis(100);
/// How long a call waits for a scan of the page that it is about to change.
const CALL_PATIENCE: Duration = Duration::from_secs(1);
/// How long a page gets to answer a small question.
const QUESTION_PATIENCE: Duration = Duration::from_secs(2);
/// Members that show the model the page and change nothing in it.
const LOOKS: [&str; 7] =
    ["read_page", "read_page_scoped", "get_page_text", "find", "screenshot", "zoom", "wait_for"];

/// Publishes one driver's activity until it is stopped.
pub struct Watch {
    driver: Arc<Driver>,
    sink: Arc<dyn EventSink>,
    /// The name of the function by which the page script reports.
    binding: String,
    me: Weak<Self>,
    ledger: Mutex<Ledger>,
}

/// Taken before the tracker's state, never after.
#[derive(Default)]
struct Ledger {
    /// The id of the latest call, and its member while it runs.
    call: Option<String>,
    running: Option<String>,
    /// The tab in which something last happened.
    last_tab: Option<TabId>,
    pages: HashMap<TabId, scans::Watched>,
    /// The selector of each frame's element in its parent.
    owners: HashMap<String, String>,
    burst: Option<inputs::Burst>,
    traffic: requests::Traffic,
    /// The end of each tab's queue of scans and inspections. A tab that hangs holds up only its own.
    work: HashMap<TabId, Shared<BoxFuture<'static, ()>>>,
    scripts: HashMap<String, (Session, Pending<Script>)>,
    /// Whether any tab is open, or was when the connection ended. A browser that quits closes them before the connection ends.
    has_tabs: bool,
    stopped: bool,
}

/// The arguments that say what a call is about.
#[derive(Default, Deserialize)]
struct Aim {
    tab_id: Option<String>,
    target: Option<String>,
    text: Option<String>,
    /// Of the computer toolset.
    #[serde(default)]
    action: Value,
}

impl Aim {
    fn of(request: &Request) -> Self {
        serde_json::from_str(&request.arguments).unwrap_or_default()
    }
}

fn is_look(request: &Request) -> bool {
    match request.member.as_str() {
        "computer" => Aim::of(request).action["type"] == "screenshot",
        member => LOOKS.contains(&member),
    }
}

#[derive(Deserialize)]
struct Script {
    identifier: String,
}

impl Watch {
    /// Starts with the pages that are open. It must be called on the runtime.
    pub fn start(driver: Arc<Driver>, sink: Arc<dyn EventSink>) -> Arc<Self> {
        let binding = format!("followspotReport{:08x}", getrandom::u32().unwrap_or_default());
        let watch =
            Arc::new_cyclic(|me| Self { driver, sink, binding, me: me.clone(), ledger: Mutex::default() });
        let secrets = watch.driver.secrets.values().map(str::to_owned).collect();
        watch.sink.reserve(None).fill(Location::default(), Activity::Secrets(secrets));
        watch.driver.observe(&(watch.clone() as Arc<dyn Observer>));
        watch.adopt_open_pages();
        let me = Arc::downgrade(&watch);
        tokio::spawn(async move {
            while me.upgrade().is_some_and(|watch| watch.tick()) {
                tokio::time::sleep(TICK).await;
            }
        });
        watch
    }

    /// Fills every place that has been taken, after scanning whatever has changed.
    pub async fn settle(&self) {
        if self.driver.tracker.passive {
            // What another client did may still be on its way over our connection.
            let answers =
                self.worlds().into_iter().map(|world| world.call::<serde::de::IgnoredAny, _>("disarm", ()));
            let _ = timeout(QUESTION_PATIENCE, join_all(answers)).await;
        }
        let work = {
            let ledger = &mut *self.ledger.lock();
            self.check_connection(ledger);
            self.close_burst(ledger);
            ledger.traffic.give_up(0);
            self.scan_all(ledger, Urgency::Now);
            ledger.work.values().cloned().collect::<Vec<_>>()
        };
        join_all(work).await;
    }

    /// Resolves when the browser has closed, or the connection to it has.
    pub async fn disconnected(&self) {
        self.driver.tracker.until(|state| state.gone.then_some(())).await;
    }

    /// Takes out of the browser all that `start` put there. Until then, the driver and this hold each other.
    pub fn stop(self: &Arc<Self>) {
        self.driver.unobserve(&(self.clone() as Arc<dyn Observer>));
        let ledger = &mut *self.ledger.lock();
        self.close_burst(ledger);
        ledger.traffic.give_up(0);
        for (session, script) in
            std::mem::replace(ledger, Ledger { stopped: true, ..Ledger::default() }).scripts.into_values()
        {
            session.post_raw("Runtime.removeBinding", json!({ "name": self.binding }));
            tokio::spawn(async move {
                if let Ok(Script { identifier }) = script.await {
                    session.post_raw(
                        "Page.removeScriptToEvaluateOnNewDocument",
                        json!({ "identifier": identifier }),
                    );
                }
            });
        }
        self.worlds().iter().for_each(|world| world.post("unwatch", (&self.binding,)));
    }

    /// Returns whether to go on.
    fn tick(self: &Arc<Self>) -> bool {
        let ledger = &mut *self.ledger.lock();
        if !self.check_connection(ledger) {
            return false;
        }
        ledger.traffic.give_up(requests::ANSWER_PATIENCE_MS);
        self.close_idle_burst(ledger);
        self.forget_closed(ledger);
        self.scan_all(ledger, Urgency::Idle);
        !ledger.stopped
    }

    /// Returns whether the browser is still connected, and reports its loss once.
    fn check_connection(&self, ledger: &mut Ledger) -> bool {
        let gone = self.driver.tracker.state().gone;
        if gone && std::mem::take(&mut ledger.has_tabs) {
            ledger.traffic.give_up(0);
            self.reserve(ledger).fill(Location::default(), Activity::Disconnected);
        }
        !gone
    }

    fn forget_closed(&self, ledger: &mut Ledger) {
        let state = self.driver.tracker.state();
        ledger.pages.retain(|tab, _| state.tab(*tab).is_some());
        ledger.work.retain(|_, work| work.clone().now_or_never().is_none());
        ledger.owners.retain(|frame, _| state.frames.contains_key(frame));
        ledger.scripts.retain(|session, _| state.tab_of(session).is_some());
    }

    fn walk(&self) -> WalkOptions {
        WalkOptions {
            unrendered: true,
            metadata: true,
            flatten_inlines: true,
            masks: self.driver.tracker.settings.masks().to_vec(),
            ..WalkOptions::default()
        }
    }

    fn worlds(&self) -> Vec<Arc<World>> {
        self.driver.tracker.state().frames.values().filter_map(|frame| frame.world.clone()).collect()
    }

    /// Where a frame is, or the tab's top frame.
    fn location(&self, tab: TabId, frame: Option<&str>) -> Location {
        let state = self.driver.tracker.state();
        let lineage = frame.into_iter().flat_map(|frame| state.lineage(frame));
        let inner = lineage.filter_map(|id| state.frames.get(id)).filter(|frame| frame.parent.is_some());
        let mut frames: Vec<_> = inner.map(|frame| frame.url.clone()).collect();
        frames.reverse();
        Location {
            tab: tab.to_string(),
            url: state.top(tab).map(|top| top.url.clone()).unwrap_or_default(),
            frames,
        }
    }

    /// The tab that a call is about, and its ref.
    fn aim_of(&self, request: &Request) -> (Option<TabId>, Option<String>) {
        let aim = Aim::of(request);
        (self.driver.tracker.state().resolve(aim.tab_id.as_deref()).ok(), aim.target)
    }

    /// The next place, for something that ends any typing before it.
    fn reserve(&self, ledger: &mut Ledger) -> Reservation {
        self.close_burst(ledger);
        self.sink.reserve(ledger.call.clone())
    }

    /// Runs `job` after the tab's earlier ones.
    fn queue<F: Future<Output = ()> + Send + 'static>(
        &self,
        ledger: &mut Ledger,
        tab: TabId,
        job: impl FnOnce(Arc<Self>) -> F,
    ) {
        let Some(job) = self.me.upgrade().map(job) else { return };
        let earlier = ledger.work.remove(&tab);
        let task = tokio::spawn(async move {
            join_all(earlier).await;
            job.await;
        });
        ledger.work.insert(tab, task.map(drop).boxed().shared());
    }
}

impl Observer for Watch {
    fn worker_attached(&self, session: &Session) {
        // The browser hands over a large body or a blob only from these buffers.
        let buffers = json!({ "maxTotalBufferSize": 2 << 20, "maxResourceBufferSize": 1 << 20, "maxPostDataSize": 65_536 });
        session.post_raw("Network.enable", buffers);
    }

    fn attached(&self, _: TabId, session: &Session) {
        self.worker_attached(session);
        let world = &self.driver.tracker.world_name;
        session
            .post_raw("Runtime.addBinding", json!({ "name": self.binding, "executionContextName": world }));
        let source =
            format!("followspot.call('watch', {})", json!(json!([self.binding, self.walk()]).to_string()));
        let script = json!({ "source": source, "worldName": world, "runImmediately": true });
        let added = session.send_raw("Page.addScriptToEvaluateOnNewDocument", script);
        let ledger = &mut *self.ledger.lock();
        ledger.scripts.insert(session.id().to_owned(), (session.clone(), added));
        ledger.has_tabs = true;
    }

    fn event(&self, tab: Option<TabId>, event: &Event) {
        if event.method == "Target.detachedFromTarget" {
            let ledger = &mut *self.ledger.lock();
            ledger.has_tabs &= !self.driver.tracker.state().tabs.is_empty();
        }
        // The tabs that web fetch opens are not the agent's.
        let Some(tab) =
            tab.filter(|tab| self.driver.tracker.state().tab(*tab).is_some_and(|tab| !tab.unlisted))
        else {
            return;
        };
        let ledger = &mut *self.ledger.lock();
        match event.method.split_once('.') {
            Some(("Runtime", "bindingCalled")) => self.on_report(ledger, tab, event),
            Some(("Network", name)) => self.on_network(ledger, tab, name, event),
            Some(("Page" | "Inspector", name)) => self.on_page(ledger, tab, name, event),
            _ => None,
        };
    }

    fn before<'a>(&'a self, request: &'a Request) -> BoxFuture<'a, ()> {
        let ledger = &mut *self.ledger.lock();
        // What happens during a look is still the doing of the action before it.
        if !is_look(request) {
            self.scan_all(ledger, Urgency::Leaving);
            ledger.call.clone_from(&request.call_id);
        }
        ledger.running = Some(request.member.clone());
        let work = self.aim_of(request).0.and_then(|tab| ledger.work.get(&tab).cloned());
        timeout(CALL_PATIENCE, join_all(work)).map(drop).boxed()
    }

    fn refused(&self, request: &Request, error: &Error) {
        self.on_error(&mut self.ledger.lock(), request, error);
    }

    fn after(&self, request: &Request, error: Option<&Error>) {
        let ledger = &mut *self.ledger.lock();
        ledger.running = None;
        self.close_burst(ledger);
        let (tab, _) = self.aim_of(request);
        ledger.last_tab = tab.or(ledger.last_tab);
        if let Some(tab) = tab {
            let activity = if is_look(request) {
                self.scan(ledger, tab, Urgency::Looked);
                Activity::Looked
            } else {
                Activity::Acted
            };
            self.reserve(ledger).fill(self.location(tab, None), activity);
        }
        if let Some(error) = error {
            self.on_error(ledger, request, error);
        }
        self.scan_all(ledger, Urgency::Idle);
    }
}
