//! Attaches to every target, and routes it and its events to the browser context that owns it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use followspot_cdp::protocol::browser::BrowserContextId;
use followspot_cdp::protocol::runtime::RunIfWaitingForDebuggerParams;
use followspot_cdp::protocol::target::{
    CloseTargetParams, CreateTargetParams, DetachFromTargetParams, FilterEntry, GetBrowserContextsParams,
    SetAutoAttachParams, SetDiscoverTargetsParams, TargetFilter,
};
use followspot_cdp::{Ack, Error, Event, Handler, Pending, Session};
use parking_lot::Mutex;
use serde::Deserialize;

use super::state::{ContextState, Enforcement};
use super::{TargetInfo, TargetListener, intercept, setup};

pub(crate) struct TargetRouter {
    pub root: Session,
    existing: ExistingContexts,
    state: Mutex<State>,
    /// Held while listeners are notified, so that they see targets and events in order even when a
    /// queued target is delivered from outside the reader task.
    order: Mutex<()>,
}

/// The browser's contexts at the time that we connected.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct ExistingContexts {
    /// Not reported by older browsers.
    default_browser_context_id: Option<BrowserContextId>,
    browser_context_ids: Vec<BrowserContextId>,
}

impl ExistingContexts {
    pub fn query(root: &Session) -> Pending<Self> {
        root.send_as(GetBrowserContextsParams {})
    }
}

#[derive(Default)]
struct State {
    contexts: Vec<Arc<ContextState>>,
    /// By session id.
    targets: HashMap<String, AttachedTarget>,
    /// Targets whose context is not [ready](ContextState::is_ready).
    queued: Vec<(Arc<ContextState>, TargetEvent)>,
}

#[derive(Clone)]
struct AttachedTarget {
    context: Arc<ContextState>,
    id: Arc<str>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Page,
    Frame,
    Worker,
    Internal,
}

/// The fields of the `Target` domain's events. Each event has only some of them.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct TargetEvent {
    session_id: String,
    target_id: String,
    target_info: RawTargetInfo,
    waiting_for_debugger: bool,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct RawTargetInfo {
    target_id: String,
    r#type: String,
    url: String,
    title: String,
    opener_id: Option<String>,
    /// If so, the tab shares its opener's renderer.
    can_access_opener: bool,
    browser_context_id: Option<BrowserContextId>,
}

#[derive(Deserialize)]
struct FrameNavigated {
    frame: Frame,
}

#[derive(Deserialize)]
struct Frame {
    id: String,
    url: String,
}

/// A tab that no listener sees. Any request that it pauses gets an empty page. Dropping it closes it.
pub(crate) struct InternalTab {
    pub session: Session,
    target_id: String,
}

impl Drop for InternalTab {
    fn drop(&mut self) {
        self.session.with_id("").post(CloseTargetParams::new(self.target_id.clone()));
    }
}

impl TargetRouter {
    pub fn new(root: Session, existing: ExistingContexts) -> Self {
        Self { root, existing, state: Mutex::default(), order: Mutex::default() }
    }

    pub fn add(&self, context: Arc<ContextState>) {
        self.state.lock().contexts.push(context);
    }

    pub fn remove(&self, context: &Arc<ContextState>) {
        let mut state = self.state.lock();
        state.contexts.retain(|known| !Arc::ptr_eq(known, context));
        state.targets.retain(|_, target| !Arc::ptr_eq(&target.context, context));
        state.queued.retain(|(known, _)| !Arc::ptr_eq(known, context));
        drop(state);
        context.disconnect_listener();
    }

    /// Attaches to all top-level targets, present and future. The reply follows the present ones.
    pub fn attach_all(&self) -> Ack {
        let filter = Some(TargetFilter::new(vec![of_type("page")]));
        self.root.post(SetDiscoverTargetsParams { discover: true, filter });
        auto_attach(&self.root, ["page", "service_worker", "shared_worker"].map(of_type).into())
    }

    /// Sets a context's listener and delivers its queued targets. Each reply follows that target's frames.
    pub fn start(&self, context: &ContextState, listener: Arc<dyn TargetListener>) -> Vec<Ack> {
        let _order = self.order.lock();
        *context.listener.lock() = Some(listener);
        self.flush_queue()
    }

    /// Opens a blank tab in the context.
    pub async fn open_internal_tab(&self, context: &ContextState) -> Result<InternalTab, Error> {
        // A new tab is attached before the reply identifies it, so all new targets queue until then.
        context.opening_tabs.fetch_add(1, Ordering::SeqCst);
        scopeguard::defer! {
            let _order = self.order.lock();
            context.opening_tabs.fetch_sub(1, Ordering::SeqCst);
            self.flush_queue();
        }
        let params = CreateTargetParams {
            browser_context_id: context.id.clone(),
            background: Some(true),
            ..CreateTargetParams::new("about:blank")
        };
        let target_id = String::from(self.root.send(params).await?.target_id);
        let mut state = self.state.lock();
        let index = state.queued.iter().position(|(_, attached)| attached.target_info.target_id == target_id);
        let (context, attached) = state.queued.remove(index.ok_or(Error::Detached)?);
        let session = self.root.with_id(&attached.session_id);
        let target = AttachedTarget { context, id: target_id.as_str().into(), role: Role::Internal };
        state.targets.insert(attached.session_id, target);
        session.post(RunIfWaitingForDebuggerParams {});
        Ok(InternalTab { session, target_id })
    }

    fn flush_queue(&self) -> Vec<Ack> {
        let ready: Vec<_> =
            self.state.lock().queued.extract_if(.., |(context, _)| context.is_ready()).collect();
        ready.into_iter().map(|(context, attached)| self.initialize(&context, None, attached)).collect()
    }

    fn on_attached(&self, event: &Event, parent: Option<AttachedTarget>) {
        let Some(attached) = event.parse::<TargetEvent>() else { return };
        let (info, parent_id) = (&attached.target_info, parent.as_ref().map(|_| event.session));
        // DevTools and extensions are not web content, and the browser's owner may depend on them.
        let is_ignored = ["chrome-extension:", "devtools:"].iter().any(|scheme| info.url.starts_with(scheme));
        let mut state = self.state.lock();
        let context = match parent {
            Some(parent) => (parent.role != Role::Internal).then_some(parent.context),
            None => self.owner(&state, info.browser_context_id.as_ref()),
        };
        match context.filter(|_| !is_ignored) {
            Some(context) if parent_id.is_none() && !context.is_ready() => {
                state.queued.push((context, attached));
            }
            Some(context) => {
                drop(state);
                self.initialize(&context, parent_id, attached);
            }
            None => {
                self.root.with_id(&attached.session_id).post(RunIfWaitingForDebuggerParams {});
                let detach = DetachFromTargetParams { session_id: Some(attached.session_id.into()) };
                self.root.with_id(event.session).post(detach);
            }
        }
    }

    /// The targets of another client's contexts have no owner, unless we only observe.
    fn owner(&self, state: &State, id: Option<&BrowserContextId>) -> Option<Arc<ContextState>> {
        let is_default = match (id, &self.existing.default_browser_context_id) {
            (Some(id), Some(default)) => id == default,
            (Some(id), None) => !self.existing.browser_context_ids.contains(id),
            (None, _) => true,
        };
        let with_id = |id| state.contexts.iter().find(|context| context.id.as_ref() == id);
        let default =
            || with_id(None).filter(|context| is_default || context.enforcement == Enforcement::None);
        with_id(id).or_else(default).cloned()
    }

    /// Sets a target up, reports it to the listener, and only then resumes it.
    fn initialize(&self, context: &Arc<ContextState>, parent: Option<&str>, attached: TargetEvent) -> Ack {
        let TargetEvent { session_id, target_info: info, waiting_for_debugger: waiting, .. } = attached;
        let role = match info.r#type.as_str() {
            "page" => Role::Page,
            "iframe" => Role::Frame,
            _ => Role::Worker,
        };
        let session = self.root.with_id(&session_id);
        let target = AttachedTarget { context: context.clone(), id: info.target_id.as_str().into(), role };
        self.state.lock().targets.insert(session_id, target);
        let rejection = setup::enforce_policy(context, &session, &info.r#type);
        let (root, close) = (self.root.clone(), CloseTargetParams::new(info.target_id.clone()));
        // A target in which the policy cannot be enforced is closed.
        tokio::spawn(async move { rejection.await.map(|_| root.post(close)) });
        setup::emulate_user(context, &session, &info.r#type);
        if role == Role::Page {
            context.record_origin(&info.url);
            if !waiting || info.can_access_opener {
                setup::emulate_focus(context, &session);
            }
        }
        if let Some(listener) = context.listener().filter(|_| role == Role::Worker) {
            listener.worker_attached(session.clone(), parent, &info.url);
        } else if let Some(listener) = context.listener() {
            let RawTargetInfo { target_id: id, url, title, opener_id, .. } = info;
            let info = TargetInfo { id, is_page: role == Role::Page, url, title, opener_id, waiting };
            listener.attached(session.clone(), parent, &info);
        }
        // Service workers attach through the root, and would attach a second time through their pages.
        let no_service_workers = FilterEntry { exclude: Some(true), ..of_type("service_worker") };
        let children = auto_attach(&session, vec![no_service_workers, FilterEntry::default()]);
        session.post(RunIfWaitingForDebuggerParams {});
        children
    }

    fn on_root_event(&self, event: &Event) {
        if !event.method.starts_with("Target.") {
            let contexts = self.state.lock().contexts.clone();
            let listeners = contexts.iter().filter_map(|context| context.listener());
            return listeners.for_each(|listener| listener.event(event));
        }
        let Some(TargetEvent { target_id, target_info, .. }) = event.parse() else { return };
        let id = if target_id.is_empty() { target_info.target_id } else { target_id };
        let target = self.state.lock().targets.values().find(|target| *target.id == id).cloned();
        target.inspect(|target| target.forward(event));
    }

    fn on_detached(&self, event: &Event) {
        let Some(TargetEvent { session_id, .. }) = event.parse() else { return };
        let mut state = self.state.lock();
        state.queued.retain(|(_, attached)| attached.session_id != session_id);
        let Some(target) = state.targets.remove(&session_id) else { return };
        drop(state);
        target.context.network.connector.local.detached(&session_id);
        target.forward(event);
    }
}

impl Handler for TargetRouter {
    fn event(&self, event: &Event) {
        let _order = self.order.lock();
        let target = self.state.lock().targets.get(event.session).cloned();
        let session = || self.root.with_id(event.session);
        match (event.method, target) {
            ("Target.detachedFromTarget", _) => self.on_detached(event),
            (_, None) if !event.session.is_empty() => {}
            ("Target.attachedToTarget", parent) => self.on_attached(event, parent),
            (_, None) => self.on_root_event(event),
            ("Fetch.requestPaused", Some(target)) if target.role == Role::Internal => {
                intercept::fulfill_with_empty_page(&session(), event);
            }
            ("Fetch.requestPaused", Some(target)) => intercept::on_request(target.context, session(), event),
            ("Fetch.authRequired", Some(target)) => intercept::on_auth(&target.context, &session(), event),
            (method, Some(target)) => {
                if method == "Page.frameNavigated" && matches!(target.role, Role::Page | Role::Frame) {
                    target.on_navigated(&session(), event);
                } else if target.context.enforcement == Enforcement::Proxy {
                    target.context.network.connector.local.observe(
                        event,
                        &target.id,
                        target.role == Role::Page,
                    );
                }
                target.forward(event);
            }
        }
    }

    fn disconnected(&self) {
        let State { contexts, .. } = std::mem::take(&mut *self.state.lock());
        for context in contexts {
            context.disconnect_listener();
        }
    }
}

impl AttachedTarget {
    fn on_navigated(&self, session: &Session, event: &Event) {
        let Some(FrameNavigated { frame }) = event.parse() else { return };
        let is_top = frame.id == *self.id;
        if is_top {
            self.context.network.connector.local.navigated(event.session, &frame.url);
        }
        // Out-of-process frames are cross-site, so their storage is partitioned.
        if self.role == Role::Page {
            self.context.record_origin(&frame.url);
            if is_top {
                setup::emulate_focus(&self.context, session);
            }
        }
    }

    fn forward(&self, event: &Event) {
        let is_wanted = match self.role {
            Role::Page | Role::Frame => true,
            Role::Worker => {
                event.method.starts_with("Network.") || event.method == "Target.detachedFromTarget"
            }
            Role::Internal => false,
        };
        if let Some(listener) = self.context.listener().filter(|_| is_wanted) {
            listener.event(event);
        }
    }
}

fn of_type(kind: &str) -> FilterEntry {
    FilterEntry { r#type: Some(kind.into()), exclude: None }
}

fn auto_attach(session: &Session, filter: Vec<FilterEntry>) -> Ack {
    let filter = Some(TargetFilter::new(filter));
    session.send_as(SetAutoAttachParams {
        flatten: Some(true),
        filter,
        ..SetAutoAttachParams::new(true, true)
    })
}
