//! Sets up each page and frame as the host hands it over, and keeps the [`State`] current.

use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Weak};
use std::time::Duration;

use followspot_cdp::protocol::emulation::SetDeviceMetricsOverrideParams;
use followspot_cdp::{Event, Session};
use followspot_chromium::{TargetInfo, TargetListener};
use followspot_policy::Refusal;
use futures_util::future::BoxFuture;
use parking_lot::{Mutex, MutexGuard, RwLock};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::sync::Notify;
use url::Url;

use crate::error::Error;
use crate::hooks::Hooks;
use crate::members::Request;
use crate::options::{DriverSettings, Viewport};
use crate::prompts;
use crate::tabs::{Change, FrameTree, MAX_TABS, REFUSAL, RefusalReason, Setback, State, TabId};
use crate::watchdog::WALKING_BINDING;
use crate::world::TITLE_BINDING;

/// A window that opens this soon after an input is its result, and becomes the active tab.
const POPUP_WINDOW: Duration = Duration::from_secs(3);
/// How many popups may open from one call to the next. More are a storm.
const MAX_POPUPS: usize = 10;

/// Follows what a driver's pages and its agent do. No method but `before` may block.
pub trait Observer: Send + Sync {
    /// A page or an out-of-process frame. Commands sent here run before it does.
    fn attached(&self, _tab: TabId, _session: &Session) {}
    /// A worker, whose `Network` events count as its tab's. Commands sent here run before it does.
    fn worker_attached(&self, _session: &Session) {}

    /// An event, after the state has taken it in.
    fn event(&self, _tab: Option<TabId>, _event: &Event) {}
    /// A member is about to run, and waits for this within its own deadline.
    fn before<'a>(&'a self, _request: &'a Request) -> BoxFuture<'a, ()> {
        Box::pin(std::future::ready(()))
    }
    /// A call has failed before it began, perhaps while another runs. Neither `before` nor `after` is called.
    fn refused(&self, _request: &Request, _error: &Error) {}

    /// A member has ended.
    fn after(&self, _request: &Request, _error: Option<&Error>) {}
}

pub(crate) struct Tracker {
    pub root: Session,
    pub settings: DriverSettings,
    pub hooks: Arc<dyn Hooks>,
    /// Only watches: it sets no viewport, answers no dialog and closes no tab.
    pub passive: bool,
    pub script: Arc<str>,
    pub world_name: String,
    pub own_work: AtomicUsize,
    pub observers: RwLock<Vec<Arc<dyn Observer>>>,
    pub me: Weak<Self>,
    state: Mutex<State>,
    changed: Notify,
}

impl Tracker {
    pub fn new(
        root: Session,
        settings: DriverSettings,
        hooks: Arc<dyn Hooks>,
        script: Arc<str>,
        passive: bool,
    ) -> Arc<Self> {
        // Two clients of one browser must not share a world.
        let world_name =
            format!("followspot-{:08x}", getrandom::u32().unwrap_or_else(|_| std::process::id()));
        let (own_work, observers, state, changed) = Default::default();
        Arc::new_cyclic(|me| Self {
            root,
            settings,
            hooks,
            passive,
            script,
            world_name,
            own_work,
            observers,
            me: me.clone(),
            state,
            changed,
        })
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// Changes the state, and wakes whatever waits on it.
    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state());
        self.changed.notify_waiters();
        result
    }

    /// Waits until `check` gives a value.
    pub async fn until<T>(&self, mut check: impl FnMut(&State) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            if let Some(value) = check(&self.state()) {
                return value;
            }
            changed.await;
        }
    }

    pub fn observers(&self) -> Vec<Arc<dyn Observer>> {
        self.observers.read().clone()
    }

    fn set_up(&self, session: &Session, target: &TargetInfo) {
        session.post_raw("Inspector.enable", json!({}));
        session.post_raw("Page.enable", json!({}));
        session.post_raw("Page.setLifecycleEventsEnabled", json!({ "enabled": true }));
        session.post_raw("Runtime.enable", json!({}));
        // No response body is ever asked for, so the browser need not keep them.
        session.post_raw(
            "Network.enable",
            json!({ "maxTotalBufferSize": 0, "maxResourceBufferSize": 0, "maxPostDataSize": 65_536 }),
        );
        let declining: &[_] =
            if self.passive { &[] } else { &[prompts::PROMPT_BINDING, prompts::SCHEME_BINDING] };
        for name in [TITLE_BINDING, WALKING_BINDING].iter().chain(declining) {
            session.post_raw(
                "Runtime.addBinding",
                json!({ "name": name, "executionContextName": self.world_name }),
            );
        }
        let script = json!({ "source": &*self.script, "worldName": self.world_name, "runImmediately": true });
        session.post_raw("Page.addScriptToEvaluateOnNewDocument", script);
        if !self.passive {
            let script = json!({ "source": prompts::SCRIPT, "runImmediately": true });
            session.post_raw("Page.addScriptToEvaluateOnNewDocument", script);
            session.post_raw("Page.setInterceptFileChooserDialog", json!({ "enabled": true }));
            if target.is_page {
                let Viewport { width, height } = self.settings.viewport();
                session.send_as::<IgnoredAny>(SetDeviceMetricsOverrideParams::new(width, height, 1.0, false));
            }
        }
        if !target.waiting || target.opener_id.is_some() {
            self.learn_frames(session.clone());
        }
    }

    /// Events tell only of frames that come after we do.
    fn learn_frames(&self, session: Session) {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Reply {
            frame_tree: FrameTree,
        }
        let (reply, me) = (session.send_raw::<Reply>("Page.getFrameTree", json!({})), self.me.clone());
        tokio::spawn(async move {
            if let (Ok(reply), Some(me)) = (reply.await, me.upgrade()) {
                me.update(|state| state.add_tree(&session, reply.frame_tree));
            }
        });
    }

    fn add_tab(&self, state: &mut State, session: &Session, target: &TargetInfo) -> Option<TabId> {
        let opener = target.opener_id.as_ref().and_then(|id| state.tab(state.frames.get(id)?.tab));
        let (is_popup, unlisted) = (opener.is_some(), opener.is_some_and(|opener| opener.unlisted));
        if let Some(opener) =
            opener.filter(|_| target.waiting && !self.passive).map(|tab| tab.session.clone())
        {
            state.popups += 1;
            let refusal = if state.popups > MAX_POPUPS {
                // Each window costs the browser far more than it does the loop that asks for it.
                if state.popups == MAX_POPUPS + 1 {
                    let frame = target.opener_id.as_ref().and_then(|id| state.frames.get(id));
                    frame.into_iter().for_each(crate::watchdog::refuse_popups);
                } else {
                    opener.post_raw("Runtime.terminateExecution", json!({}));
                }
                Some(format!(
                    "The page opened over {MAX_POPUPS} popups, so its script was stopped and the rest closed."
                ))
            } else {
                (state.listed() >= MAX_TABS)
                    .then(|| format!("A popup was closed, since {MAX_TABS} tabs are open."))
            };
            if unlisted || refusal.is_some() || std::mem::take(&mut state.external_popup) {
                self.root.post_raw("Target.closeTarget", json!({ "targetId": target.id }));
                refusal.filter(|_| !unlisted).into_iter().for_each(|text| state.note(text, None));
                return None;
            }
        }
        let id = state.add_tab(session, &target.id, &target.url, is_popup && target.waiting);
        if !target.url.ends_with(crate::members::UNLISTED) {
            state.list(id);
        }
        if is_popup && target.waiting {
            let asked_for = state.last_input.take().is_some_and(|at| at.elapsed() < POPUP_WINDOW);
            let place = if asked_for { "and is now the active tab" } else { "in the background" };
            state.note(format!("The page opened tab {id} {place}."), None);
            if asked_for {
                state.activate(id);
            }
        }
        Some(id)
    }
}

impl TargetListener for Tracker {
    fn attached(&self, session: Session, parent: Option<&str>, target: &TargetInfo) {
        let tab = self.update(|state| match parent.filter(|_| !target.is_page) {
            Some(parent) => {
                state.tab_of(parent).inspect(|tab| state.add_session(*tab, &session, &target.id, &target.url))
            }
            None => self.add_tab(state, &session, target),
        });
        if let Some(tab) = tab {
            self.set_up(&session, target);
            self.observers().iter().for_each(|observer| observer.attached(tab, &session));
        }
    }

    fn worker_attached(&self, session: Session, parent: Option<&str>, url: &str) {
        self.state().add_worker(&session, parent, url);
        self.observers().iter().for_each(|observer| observer.worker_attached(&session));
    }

    fn event(&self, event: &Event) {
        let session = self.root.with_id(event.session);
        if event.method == "Inspector.targetCrashed" {
            let crashed =
                self.state().tabs.iter().find(|tab| tab.session.id() == event.session).map(|tab| tab.id);
            if let Some(tab) = crashed {
                self.drop_dialog(tab);
            }
        }
        let tab = self.update(|state| {
            state.apply(event, &session, &self.world_name);
            state.tab_of(event.session)
        });
        if let Some(tab) = tab.filter(|_| event.method == "Page.javascriptDialogOpening" && !self.passive) {
            self.answer_dialog(tab, session, event);
        }
        if event.method == "Browser.downloadWillBegin" {
            self.on_download(event);
        }
        let tab = tab.or_else(|| self.state().tab_of_worker(event.session));
        self.observers().iter().for_each(|observer| observer.event(tab, event));
    }

    fn refused(&self, frame_id: &str, url: &Url, refusal: &Refusal) {
        self.update(|state| {
            let Some(frame) = state.frames.get_mut(frame_id) else { return };
            frame.setback = Some(Setback::Refused(*refusal));
            let (tab, what) =
                (frame.tab, if frame.parent.is_some() { "a frame's navigation" } else { "a navigation" });
            if state.tab(tab).is_some_and(|tab| !tab.unlisted) {
                state
                    .observation
                    .push(Change::NavigationRefused { tab_id: Some(tab), reason: RefusalReason::Policy });
                state.note(
                    format!("{REFUSAL} {what} in tab {tab}, since {refusal}."),
                    url.host_str().map(str::to_owned),
                );
            }
        });
    }

    fn refused_scheme(&self, frame_id: &str, url: &str) {
        self.update(|state| {
            let Some(frame) = state.frames.get_mut(frame_id) else { return };
            frame.setback = Some(Setback::External);
            let tab = frame.tab;
            state.note_external_url(tab, url);
        });
    }

    fn disconnected(&self) {
        self.update(State::disconnect);
    }
}
