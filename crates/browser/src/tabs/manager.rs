//! Owns a browser context and the [`State`] of its tabs.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use followspot_cdp::protocol::page::{BringToFrontParams, CreateIsolatedWorldParams};
use followspot_cdp::protocol::target::{CloseTargetParams, CreateTargetParams};
use followspot_cdp::{Event, Session};
use followspot_chromium::BrowserContext;
use followspot_page::snapshot::DocumentId;
use futures_util::future::join_all;
use parking_lot::{Mutex, MutexGuard, RwLock};
use tokio::sync::{Notify, oneshot};

use super::listener::Listener;
use crate::error::{Error, Result};
use crate::hooks::Hooks;
use crate::options::DriverSettings;
use crate::progress::retry;
use crate::script::{PageScripts, ScriptContext};
use crate::state::{Frame, State, TabId};

/// A renderer that dies as its tab is created neither answers nor reports a crash.
const NEW_TAB_TIMEOUT: Duration = Duration::from_secs(10);

/// Follows what a context's pages do. No method may block.
pub trait Observer: Send + Sync {
    /// A page or an out-of-process frame. Commands sent here run before it does.
    fn attached(&self, _tab: TabId, _session: &Session) {}

    /// The same for a worker, whose `Network` events count as its tab's.
    fn worker_attached(&self, _session: &Session) {}

    /// An event, after it has been applied to the state.
    fn event(&self, _tab: Option<TabId>, _event: &Event) {}
}

/// Dropping it ends its context.
pub struct TabManager {
    pub context: BrowserContext,
    pub settings: DriverSettings,
    pub hooks: Hooks,
    /// Only observes: it sets no viewport, answers no dialog and closes no tab.
    pub passive: bool,
    pub world_name: String,
    pub weak: Weak<Self>,
    pub(super) scripts: PageScripts,
    observers: RwLock<Vec<Arc<dyn Observer>>>,
    script_contexts: Mutex<HashMap<DocumentId, Arc<ScriptContext>>>,
    own_work: AtomicUsize,
    state: Mutex<State>,
    changed: Notify,
}

impl TabManager {
    /// No tab is known until [`Self::start`].
    pub fn new(
        context: BrowserContext,
        settings: DriverSettings,
        hooks: Hooks,
        scripts: PageScripts,
        passive: bool,
    ) -> Arc<Self> {
        // Two clients of one browser must not share a world.
        let world_name =
            format!("followspot-{:08x}", getrandom::u32().unwrap_or_else(|_| std::process::id()));
        let (observers, script_contexts, own_work, state, changed) = Default::default();
        Arc::new_cyclic(|weak| Self {
            context,
            settings,
            hooks,
            passive,
            world_name,
            weak: weak.clone(),
            scripts,
            observers,
            script_contexts,
            own_work,
            state,
            changed,
        })
    }

    pub async fn start(&self) -> Result<()> {
        Ok(self.context.start(Arc::new(Listener(self.weak.clone()))).await?)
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

    pub async fn wait_for(&self, mut condition: impl FnMut(&State) -> bool) {
        self.until(|state| condition(state).then_some(())).await;
    }

    pub fn session(&self, id: &str) -> Session {
        self.context.root().with_id(id)
    }

    /// Adds an observer, which hears at once of the pages, frames and workers that are there.
    #[expect(clippy::needless_pass_by_value, reason = "callers then need not cast their `Arc`")]
    pub fn observe(&self, observer: Arc<dyn Observer>) {
        self.observers.write().push(observer.clone());
        let (sessions, workers): (_, Vec<_>) = {
            let state = self.state();
            (state.sessions().clone(), state.workers().keys().cloned().collect())
        };
        for (session, tab) in sessions {
            observer.attached(tab, &self.session(&session));
        }
        for session in workers {
            observer.worker_attached(&self.session(&session));
        }
    }

    pub fn unobserve<T: Observer>(&self, observer: &Arc<T>) {
        self.observers.write().retain(|known| !std::ptr::addr_eq(Arc::as_ptr(known), Arc::as_ptr(observer)));
    }

    pub(super) fn observers(&self) -> Vec<Arc<dyn Observer>> {
        self.observers.read().clone()
    }

    /// While the result lives, a busy page is busy with our own work, and is not taken for hung.
    pub fn own_work(&self) -> impl Drop {
        self.own_work.fetch_add(1, Ordering::Relaxed);
        scopeguard::guard(&self.own_work, |count| _ = count.fetch_sub(1, Ordering::Relaxed))
    }

    pub fn has_own_work(&self) -> bool {
        self.own_work.load(Ordering::Relaxed) > 0
    }

    /// The script contexts of those frames that are `wanted` and have one.
    pub fn script_contexts(&self, wanted: impl Fn(&Frame) -> bool) -> Vec<Arc<ScriptContext>> {
        let (state, mut known) = (self.state(), self.script_contexts.lock());
        if known.len() > state.frames().count() {
            known.retain(|document, _| state.frame_of(*document).is_some());
        }
        let frames = state.frames().filter(|frame| wanted(frame));
        let context = |frame: &Frame| {
            let id = frame.context.as_ref()?;
            let new = || Arc::new(ScriptContext::new(self.context.root(), &frame.id, id));
            Some(known.entry(id.document).or_insert_with(new).clone())
        };
        frames.filter_map(context).collect()
    }

    pub fn script_context_of(&self, document: DocumentId) -> Option<Arc<ScriptContext>> {
        self.script_contexts(|frame| {
            frame.context.as_ref().is_some_and(|context| context.document == document)
        })
        .pop()
    }

    /// The script context of a frame. An empty document that no script has touched gets it only now.
    pub async fn script_context(&self, frame: &str) -> Result<Arc<ScriptContext>> {
        let existing = || self.script_contexts(|known| known.id == frame).pop();
        if let Some(context) = existing() {
            return Ok(context);
        }
        let session =
            self.state().frame(frame).map(|frame| self.session(&frame.session)).ok_or(Error::Interrupted)?;
        let world_name = Some(self.world_name.clone());
        session
            .send(CreateIsolatedWorldParams {
                world_name,
                ..CreateIsolatedWorldParams::new(frame.to_owned())
            })
            .await?;
        let context = existing().ok_or(Error::Interrupted)?;
        session.post(context.evaluate(&self.scripts.isolated));
        Ok(context)
    }

    /// Opens an empty tab, and makes it the active one.
    pub async fn open_tab(&self) -> Result<TabId> {
        // The spare renderer that a tab is given may have died, and then its set-up is lost.
        retry(3, |error| matches!(error, Error::Interrupted), || self.try_open_tab()).await
    }

    async fn try_open_tab(&self) -> Result<TabId> {
        let (root, (sender, receiver)) = (self.context.root().clone(), oneshot::channel());
        let created = root.send(CreateTargetParams {
            browser_context_id: self.context.context_id().map(|id| id.to_owned().into()),
            ..CreateTargetParams::new("about:blank")
        });
        // The tab opens even if the call is cancelled now, and then nobody wants it.
        tokio::spawn(async move {
            if let Err(Ok(unwanted)) = sender.send(created.await) {
                root.post(CloseTargetParams::new(unwanted.target_id));
            }
        });
        let target = receiver.await.map_err(|_| Error::Disconnected)??.target_id;
        let id = self.update(|state| {
            let id = state.frame(target.as_ref())?.tab;
            state.activate(id);
            state.tab_mut(id)?.ours = true;
            Some(id)
        });
        let unfinished = scopeguard::guard(id.ok_or(Error::Interrupted)?, |id| self.close_tab(id));
        // A navigation that overtook the tab's set-up would commit unheard.
        let ready = tokio::time::timeout(NEW_TAB_TIMEOUT, self.script_context(target.as_ref()));
        ready.await.map_err(|_| Error::Interrupted)??;
        Ok(scopeguard::ScopeGuard::into_inner(unfinished))
    }

    /// Makes the tab the active one, and wakes it if its browser has frozen it.
    pub fn bring_to_front(&self, id: TabId) {
        let mut state = self.state();
        let was_active = state.active() == Some(id);
        state.activate(id);
        if let Some(tab) = state.tab(id).filter(|tab| !was_active || !tab.ours) {
            self.session(&tab.session).post(BringToFrontParams {});
        }
    }

    /// Closes a tab without running `beforeunload`, and without waiting for it to go.
    pub fn close_tab(&self, id: TabId) {
        self.update(|state| {
            state.mark_closing(id);
            state.tab(id).map(|tab| self.context.root().post(CloseTargetParams::new(tab.target.clone())))
        });
    }

    /// Whether the context is a connected browser's default one, which outlives us.
    pub fn is_borrowed(&self) -> bool {
        !self.context.launched() && !self.passive && self.context.context_id().is_none()
    }

    /// Idempotent, and done within two seconds. A browser that we only joined keeps its own tabs.
    pub async fn close(&self) {
        if self.is_borrowed() {
            let close = |target: &str| self.context.root().send(CloseTargetParams::new(target.to_owned()));
            let closing =
                join_all(self.state().tabs().iter().filter(|tab| tab.ours).map(|tab| close(&tab.target)));
            let _ = tokio::time::timeout(Duration::from_millis(300), closing).await;
        }
        self.context.close().await;
    }
}
