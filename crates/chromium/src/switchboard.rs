//! Attaches to every target, and routes it and its events to the seat that it belongs to.

use std::collections::HashMap;
use std::sync::Arc;

use followspot_cdp::{Event, Handler, Pending, Session};
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::browser::Contexts;
use super::setup::{Guard, Place};
use super::{TargetInfo, TargetListener, checks, intercept, storage};

pub(super) struct Switchboard {
    pub root: Session,
    contexts: Contexts,
    state: Mutex<State>,
    /// Held while sinks are told of targets or events, so that they hear of them in order even when
    /// a parked target is handed over from outside the reader task.
    order: Mutex<()>,
}

#[derive(Default)]
struct State {
    places: Vec<Arc<Place>>,
    sessions: HashMap<String, Line>,
    /// Targets whose seat has not started, or is waiting to learn which new tab is its private one.
    parked: Vec<(Arc<Place>, Attached)>,
    /// One entry for each such wait.
    holds: Vec<Arc<Place>>,
}

#[derive(Clone)]
struct Line {
    place: Arc<Place>,
    target: Arc<str>,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Page,
    Frame,
    Worker,
    /// A tab of our own, which no sink hears of.
    Private,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Attached {
    session_id: String,
    target_info: Info,
    #[serde(default)]
    waiting_for_debugger: bool,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Info {
    target_id: String,
    r#type: String,
    url: String,
    title: String,
    opener_id: Option<String>,
    /// A tab that can is in its opener's renderer.
    can_access_opener: bool,
    browser_context_id: Option<String>,
}

/// The fields by which the root's `Target` events name their subject.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Subject {
    session_id: String,
    target_id: String,
    target_info: Info,
}

#[derive(Deserialize)]
struct Navigated {
    frame: Frame,
}

#[derive(Deserialize)]
struct Frame {
    id: String,
    url: String,
}

impl Switchboard {
    pub fn new(root: Session, contexts: Contexts) -> Self {
        Self { root, contexts, state: Mutex::default(), order: Mutex::default() }
    }

    pub fn add(&self, place: Arc<Place>) {
        self.state.lock().places.push(place);
    }

    pub fn remove(&self, place: &Arc<Place>) {
        let mut state = self.state.lock();
        state.places.retain(|known| !Arc::ptr_eq(known, place));
        state.sessions.retain(|_, line| !Arc::ptr_eq(&line.place, place));
        state.parked.retain(|(known, _)| !Arc::ptr_eq(known, place));
        drop(state);
        place.dismiss_sink();
    }

    /// Attaches to all top-level targets, present and future. The reply follows the present ones.
    pub fn attach_all(&self) -> Pending<IgnoredAny> {
        self.root.post_raw(
            "Target.setDiscoverTargets",
            json!({ "discover": true, "filter": [{ "type": "page" }] }),
        );
        auto_attach(
            &self.root,
            &json!([{ "type": "page" }, { "type": "service_worker" }, { "type": "shared_worker" }]),
        )
    }

    /// Gives a place its sink and its parked targets. Each reply follows that target's frames.
    pub fn start(&self, place: &Arc<Place>, sink: Arc<dyn TargetListener>) -> Vec<Pending<IgnoredAny>> {
        let _order = self.order.lock();
        *place.sink.lock() = Some(sink);
        self.unpark()
    }

    /// Opens a tab in the place's context that its sink does not hear of, and whose every request is
    /// answered with an empty page. It gives the tab's session and target id.
    pub async fn open_private_tab(
        &self,
        place: &Arc<Place>,
    ) -> Result<(Session, String), followspot_cdp::Error> {
        /// A new tab is attached before the reply says that it is ours, so all wait until then.
        struct Hold<'a>(&'a Switchboard, &'a Arc<Place>);
        impl Drop for Hold<'_> {
            fn drop(&mut self) {
                let _order = self.0.order.lock();
                let mut state = self.0.state.lock();
                if let Some(index) = state.holds.iter().position(|held| Arc::ptr_eq(held, self.1)) {
                    state.holds.swap_remove(index);
                }
                drop(state);
                self.0.unpark();
            }
        }

        self.state.lock().holds.push(place.clone());
        let _hold = Hold(self, place);
        let params = place.in_context(json!({ "url": "about:blank", "background": true }));
        let Subject { target_id, .. } = self.root.send_raw("Target.createTarget", params).await?;
        let mut state = self.state.lock();
        let index = state.parked.iter().position(|(_, attached)| attached.target_info.target_id == target_id);
        let (place, attached) = state.parked.remove(index.ok_or(followspot_cdp::Error::Detached)?);
        let session = self.root.with_id(&attached.session_id);
        state.sessions.insert(
            attached.session_id,
            Line { place, target: target_id.as_str().into(), role: Role::Private },
        );
        Ok((session, target_id))
    }

    fn unpark(&self) -> Vec<Pending<IgnoredAny>> {
        let ready: Vec<_> = {
            let State { parked, holds, .. } = &mut *self.state.lock();
            parked.extract_if(.., |(place, _)| is_ready(place, holds)).collect()
        };
        ready.into_iter().map(|(place, attached)| self.adopt(&place, None, attached)).collect()
    }

    fn on_attached(&self, parent: Option<(&str, &Line)>, attached: Attached) {
        let info = &attached.target_info;
        // The browser's own pages and its extensions are not the web, and an owner may depend on them.
        let is_internal =
            ["chrome-extension:", "devtools:"].iter().any(|scheme| info.url.starts_with(scheme));
        let mut state = self.state.lock();
        let place = match parent {
            Some((_, line)) => Some(line.place.clone()).filter(|_| line.role != Role::Private),
            None => self.owner(&state.places, info.browser_context_id.as_ref()),
        };
        match place.filter(|_| !is_internal) {
            Some(place) if parent.is_none() && !is_ready(&place, &state.holds) => {
                state.parked.push((place, attached));
            }
            Some(place) => {
                drop(state);
                self.adopt(&place, parent.map(|(session, _)| session), attached);
            }
            None => {
                self.root
                    .with_id(&attached.session_id)
                    .post_raw("Runtime.runIfWaitingForDebugger", json!({}));
                let parent = self.root.with_id(parent.map_or("", |(session, _)| session));
                parent.post_raw("Target.detachFromTarget", json!({ "sessionId": attached.session_id }));
            }
        }
    }

    /// Contexts that another client made are left to it, except by a seat that only watches.
    fn owner(&self, places: &[Arc<Place>], context: Option<&String>) -> Option<Arc<Place>> {
        let is_default = match (context, &self.contexts.default_browser_context_id) {
            (Some(context), Some(default)) => context == default,
            (Some(context), None) => !self.contexts.browser_context_ids.contains(context),
            (None, _) => true,
        };
        let first = || {
            places.iter().find(|place| place.context.is_none() && (is_default || place.guard == Guard::None))
        };
        places
            .iter()
            .find(|place| context.is_some() && place.context.as_ref() == context)
            .or_else(first)
            .cloned()
    }

    /// Sets a target up, shows it to the sink, and only then lets it run.
    fn adopt(&self, place: &Arc<Place>, parent: Option<&str>, attached: Attached) -> Pending<IgnoredAny> {
        let Attached { session_id, target_info: info, waiting_for_debugger: waiting } = attached;
        let role = match info.r#type.as_str() {
            "page" => Role::Page,
            "iframe" => Role::Frame,
            _ => Role::Worker,
        };
        let session = self.root.with_id(&session_id);
        let line = Line { place: place.clone(), target: info.target_id.as_str().into(), role };
        self.state.lock().sessions.insert(session_id, line);
        let restrictions = place.set_up(&session, &info.r#type);
        if !restrictions.is_empty() {
            // A target that cannot be held to the lists does not stay open.
            let (root, target) = (self.root.clone(), json!({ "targetId": info.target_id }));
            tokio::spawn(async move {
                if checks::rejection(restrictions).await.is_some() {
                    root.post_raw("Target.closeTarget", target);
                }
            });
        }
        if role == Role::Page {
            place.note_origin(&info.url);
            if !waiting || info.can_access_opener {
                place.keep_in_front(&session);
            }
        }
        if let Some(sink) = place.sink().filter(|_| role == Role::Worker) {
            sink.worker_attached(session.clone(), parent, &info.url);
        } else if let Some(sink) = place.sink() {
            let Info { target_id: id, url, title, opener_id, .. } = info;
            sink.attached(
                session.clone(),
                parent,
                &TargetInfo { id, is_page: role == Role::Page, url, title, opener_id, waiting },
            );
        }
        // Service workers come through the root; through their pages they would come again.
        let children = auto_attach(&session, &json!([{ "type": "service_worker", "exclude": true }, {}]));
        session.post_raw("Runtime.runIfWaitingForDebugger", json!({}));
        children
    }

    fn on_root_event(&self, event: &Event) {
        if !event.method.starts_with("Target.") {
            let places = self.state.lock().places.clone();
            return places.iter().filter_map(|place| place.sink()).for_each(|sink| sink.event(event));
        }
        let Some(subject) = event.parse::<Subject>() else { return };
        let target =
            if subject.target_id.is_empty() { &subject.target_info.target_id } else { &subject.target_id };
        let line = self.state.lock().sessions.values().find(|line| *line.target == **target).cloned();
        if let Some(line) = line {
            line.tell(event);
        }
    }

    fn on_detached(&self, event: &Event) {
        let Some(Subject { session_id, .. }) = event.parse() else { return };
        let mut state = self.state.lock();
        state.parked.retain(|(_, attached)| attached.session_id != session_id);
        let line = state.sessions.remove(&session_id);
        drop(state);
        if let Some(line) = line {
            line.place.network.route.local.detached(&session_id);
            line.tell(event);
        }
    }
}

impl Handler for Switchboard {
    fn event(&self, event: &Event) {
        let _order = self.order.lock();
        let line = self.state.lock().sessions.get(event.session).cloned();
        match (event.method, line) {
            ("Target.detachedFromTarget", _) => self.on_detached(event),
            ("Target.attachedToTarget", line) if line.is_some() || event.session.is_empty() => {
                if let Some(attached) = event.parse() {
                    self.on_attached(line.as_ref().map(|line| (event.session, line)), attached);
                }
            }
            ("Fetch.requestPaused", Some(Line { role: Role::Private, .. })) => {
                storage::answer_with_empty_page(&self.root.with_id(event.session), event);
            }
            ("Fetch.requestPaused", Some(line)) => {
                intercept::on_request(line.place, self.root.with_id(event.session), event);
            }
            ("Fetch.authRequired", Some(line)) => {
                intercept::on_challenge(&line.place, &self.root.with_id(event.session), event);
            }
            ("Page.frameNavigated", Some(line @ Line { role: Role::Page | Role::Frame, .. })) => {
                if let Some(Navigated { frame }) = event.parse() {
                    let is_topmost = frame.id == *line.target;
                    if is_topmost {
                        line.place.network.route.local.navigated(event.session, &frame.url);
                    }
                    // Frames in another process are of another site, and their storage is partitioned.
                    if line.role == Role::Page {
                        line.place.note_origin(&frame.url);
                        if is_topmost {
                            line.place.keep_in_front(&self.root.with_id(event.session));
                        }
                    }
                }
                line.tell(event);
            }
            (_, Some(line)) => {
                if line.place.guard == Guard::Gate {
                    line.place.network.route.local.observe(event, &line.target, line.role == Role::Page);
                }
                line.tell(event);
            }
            (_, None) if event.session.is_empty() => self.on_root_event(event),
            (_, None) => {}
        }
    }

    fn disconnected(&self) {
        let State { places, .. } = std::mem::take(&mut *self.state.lock());
        for place in places {
            place.dismiss_sink();
        }
    }
}

impl Line {
    fn tell(&self, event: &Event) {
        let is_wanted = match self.role {
            Role::Page | Role::Frame => true,
            Role::Worker => {
                event.method.starts_with("Network.") || event.method == "Target.detachedFromTarget"
            }
            Role::Private => false,
        };
        if let Some(sink) = self.place.sink().filter(|_| is_wanted) {
            sink.event(event);
        }
    }
}

fn is_ready(place: &Arc<Place>, holds: &[Arc<Place>]) -> bool {
    place.sink().is_some() && !holds.iter().any(|held| Arc::ptr_eq(held, place))
}

fn auto_attach(session: &Session, filter: &Value) -> Pending<IgnoredAny> {
    let params =
        json!({ "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true, "filter": filter });
    session.send_raw("Target.setAutoAttach", params)
}
