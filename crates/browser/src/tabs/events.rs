//! Applies the browser's events to the [`State`].
//!
//! A frame's id is the same in every process, but its session is not: a frame that moves to
//! another site is requested in its parent's session and commits in one of its own, and the old
//! session's farewell may come before or after that.

use std::sync::Arc;

use followspot_cdp::{Event, Session};
use followspot_page::snapshot::DocumentId;
use followspot_policy::is_external;
use serde::Deserialize;
use tokio::time::Instant;

use super::{Change, Frame, Navigation, Request, Setback, State, TabId};
use crate::prompts::{PROMPT_BINDING, SCHEME_BINDING};
use crate::uploads::Chooser;
use crate::watchdog::WALKING_BINDING;
use crate::world::{TITLE_BINDING, World};

/// A page that starts requests without end is not waited for anyway.
const MAX_REQUESTS: usize = 500;

/// The fields that any event here may have. Each reads only its own.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Params {
    frame_id: String,
    parent_frame_id: Option<String>,
    session_id: String,
    request_id: String,
    loader_id: String,
    r#type: String,
    name: String,
    reason: String,
    disposition: String,
    navigation_type: String,
    url: String,
    payload: String,
    error_text: String,
    execution_context_unique_id: String,
    backend_node_id: Option<i64>,
    frame: FrameInfo,
    context: Context,
    request: HttpRequest,
    response: Response,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct HttpRequest {
    method: String,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub struct FrameInfo {
    id: String,
    parent_id: Option<String>,
    loader_id: String,
    url: String,
    url_fragment: String,
    unreachable_url: Option<String>,
    mime_type: String,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub struct FrameTree {
    frame: FrameInfo,
    child_frames: Vec<FrameTree>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Context {
    id: i64,
    unique_id: String,
    name: String,
    aux_data: AuxData,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct AuxData {
    is_default: bool,
    frame_id: String,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Response {
    status: u16,
}

type Handler = fn(&mut State, TabId, &Session, Params);

fn handler(method: &str) -> Option<Handler> {
    Some(match method {
        "Page.frameAttached" => |state, tab, session, params| {
            state.frame(tab, session, &params.frame_id).parent = params.parent_frame_id;
        },
        "Page.frameDetached" => |state, _, _, params| {
            if params.reason != "swap" {
                state.remove_children(&params.frame_id);
                state.frames.remove(&params.frame_id);
            }
        },
        "Page.frameNavigated" => State::on_commit,
        "Page.navigatedWithinDocument" => State::on_same_document,
        "Page.frameRequestedNavigation" => |state, _, _, params| {
            if let Some(frame) =
                state.frames.get_mut(&params.frame_id).filter(|_| params.disposition == "currentTab")
            {
                (frame.navigation, frame.setback) = (Navigation::Requested(Instant::now()), None);
            }
        },
        "Page.frameStartedNavigating" => |state, _, _, params| {
            let kind = params.navigation_type.to_ascii_lowercase();
            if let Some(frame) = state.frames.get_mut(&params.frame_id).filter(|_| kind.contains("reload")) {
                frame.reload = Some(params.loader_id.clone());
            }
            if !kind.contains("samedocument") {
                state.on_start(&params.frame_id, params.loader_id);
            }
        },
        "Page.frameStoppedLoading" => |state, _, _, params| {
            if let Some(frame) = state.frames.get_mut(&params.frame_id) {
                frame.parsed = true;
                if matches!(frame.navigation, Navigation::Started(_)) {
                    frame.navigation = Navigation::Idle;
                }
            }
        },
        "Page.lifecycleEvent" => |state, _, _, params| {
            if let Some(frame) = state.frames.get_mut(&params.frame_id) {
                frame.parsed |= params.name == "DOMContentLoaded";
                frame.undrawn &= !matches!(&*params.name, "firstPaint" | "load");
            }
        },
        "Page.windowOpen" => |state, tab, _, params| {
            state.external_popup = is_external(&params.url);
            if state.external_popup {
                return state.note_external_url(tab, &params.url);
            }
            state.tab_mut(tab).into_iter().for_each(|tab| tab.windows += 1);
        },
        "Page.fileChooserOpened" => |state, tab, _, params| {
            let world = state.frames.get(&params.frame_id).and_then(|frame| frame.world.clone());
            if let Some(tab) = state.tab_mut(tab) {
                tab.chooser =
                    world.zip(params.backend_node_id).map(|(world, node)| Chooser::hold(&world, node));
            }
            state.note("The page asked for a file. Only upload_file can give it one.".to_owned(), None);
        },
        "Runtime.executionContextDestroyed" => |state, _, _, params| {
            state.drop_worlds(|world| world.unique_id == params.execution_context_unique_id);
        },
        "Runtime.executionContextsCleared" => |state, _, session, _| {
            state.drop_worlds(|world| world.session.id() == session.id());
        },
        "Runtime.bindingCalled" => |state, tab, _, params| match (state.tab_mut(tab), &*params.name) {
            (Some(tab), TITLE_BINDING) => tab.title = params.payload,
            (Some(tab), WALKING_BINDING) => tab.walk_beats = tab.walk_beats.wrapping_add(1),
            (_, PROMPT_BINDING) => state.note_prompt(&params.payload),
            (_, SCHEME_BINDING) => state.note_external_url(tab, &params.payload),
            _ => {}
        },
        "Page.javascriptDialogClosed" => |state, tab, _, _| {
            if let Some(tab) = state.tab_mut(tab) {
                (tab.dialog_open, tab.dialogs.last_closed) = (false, Some(Instant::now()));
            }
        },
        "Network.requestWillBeSent" => State::on_request,
        "Network.responseReceived" => State::on_response,
        "Network.loadingFinished" | "Network.loadingFailed" => State::on_request_end,
        "Inspector.targetCrashed" => |state, tab, session, _| state.on_crash(tab, session, true),
        "Inspector.targetReloadedAfterCrash" => |state, tab, session, _| state.on_crash(tab, session, false),
        _ => return None,
    })
}

impl Frame {
    /// A navigation that is about to commit cannot be cancelled, so one that starts then commits after it.
    fn end_navigation(&mut self, loader: &str) {
        match (&self.navigation, self.reload.take()) {
            (Navigation::Started(next), Some(reload)) if next != loader && reload == loader => return,
            (Navigation::Started(next), Some(reload)) if next != loader && reload == *next => {
                self.undone += 1;
            }
            _ => {}
        }
        self.navigation = Navigation::Idle;
    }
}

impl State {
    /// `world_name` tells our isolated worlds from those of other clients.
    pub fn apply(&mut self, event: &Event, session: &Session, world_name: &str) {
        match (event.method, self.tab_of(event.session)) {
            ("Target.detachedFromTarget", _) => {
                self.on_detached(&event.parse::<Params>().unwrap_or_default().session_id);
            }
            ("Runtime.executionContextCreated", Some(tab)) => {
                let Context { id, unique_id, name, aux_data } =
                    event.parse::<Params>().unwrap_or_default().context;
                if aux_data.is_default {
                    self.frame(tab, session, &aux_data.frame_id).page_context = unique_id;
                } else if name == world_name {
                    let world = World::new(
                        session.clone(),
                        aux_data.frame_id.clone(),
                        id,
                        unique_id,
                        self.next_document(),
                    );
                    self.frame(tab, session, &aux_data.frame_id).world = Some(Arc::new(world));
                }
            }
            (method, Some(tab)) => {
                if let Some((handler, params)) =
                    handler(method).and_then(|handler| Some((handler, event.parse()?)))
                {
                    handler(self, tab, session, params);
                }
            }
            (_, None) => {}
        }
    }

    fn next_document(&mut self) -> DocumentId {
        self.last_document += 1;
        DocumentId(self.last_document)
    }

    /// Fills in the frames that were there before we attached. What events have said since stands.
    pub fn add_tree(&mut self, session: &Session, tree: FrameTree) {
        let Some(tab) = self.tab_of(session.id()) else { return };
        let FrameInfo { id, parent_id, url, unreachable_url, mime_type, .. } = tree.frame;
        if !self.frames.contains_key(&id) {
            self.frame(tab, session, &id);
        }
        if let Some(frame) = self.frames.get_mut(&id) {
            frame.parent = frame.parent.take().or(parent_id);
            if frame.commits == 0 {
                frame.is_error_page = unreachable_url.is_some();
                (frame.url, frame.mime_type) = (unreachable_url.unwrap_or(url), mime_type);
            }
        }
        tree.child_frames.into_iter().for_each(|child| self.add_tree(session, child));
    }

    fn drop_worlds(&mut self, gone: impl Fn(&World) -> bool) {
        self.frames.values_mut().for_each(|frame| drop(frame.world.take_if(|world| gone(world))));
    }

    fn remove_children(&mut self, id: &str) {
        let mut parents = vec![id.to_owned()];
        while let Some(parent) = parents.pop() {
            parents.extend(
                self.frames.extract_if(|_, frame| frame.parent.as_ref() == Some(&parent)).map(|(id, _)| id),
            );
        }
    }

    fn on_detached(&mut self, session: &str) {
        if let Some(tab) = self.tabs.iter().find(|tab| tab.session.id() == session) {
            return self.remove_tab(tab.id);
        }
        self.sessions.remove(session);
        self.workers.remove(session);
        // The frame itself may be moving back to its parent's process, which then claims it.
        self.drop_worlds(|world| world.session.id() == session);
    }

    fn on_crash(&mut self, tab: TabId, session: &Session, crashed: bool) {
        if let Some(tab) = self.tab_mut(tab).filter(|tab| tab.session.id() == session.id()) {
            (tab.crashed, tab.dialog_open) = (crashed, false);
        }
        if crashed {
            self.drop_worlds(|world| world.session.id() == session.id());
        }
    }

    fn on_start(&mut self, frame: &str, loader: String) {
        if let Some(frame) =
            self.frames.get_mut(frame).filter(|frame| frame.navigation != Navigation::Started(loader.clone()))
        {
            (frame.navigation, frame.setback, frame.next_status) = (Navigation::Started(loader), None, None);
            (frame.request_sent, frame.next_posted) = (false, false);
        }
    }

    fn on_commit(&mut self, tab: TabId, session: &Session, params: Params) {
        let FrameInfo { id, parent_id, loader_id, url, url_fragment, unreachable_url, mime_type } =
            params.frame;
        let restored = params.r#type == "BackForwardCacheRestore";
        if !restored {
            self.remove_children(&id);
        }
        let document = self.next_document();
        let frame = self.frame(tab, session, &id);
        frame.parent = parent_id.or(frame.parent.take());
        frame.is_error_page = unreachable_url.is_some();
        (frame.url, frame.mime_type) = (unreachable_url.unwrap_or(url + &url_fragment), mime_type);
        frame.end_navigation(&loader_id);
        frame.posted = std::mem::take(&mut frame.next_posted);
        (frame.parsed, frame.status) = (restored, frame.next_status.take());
        (frame.commits, frame.committed, frame.undrawn) = (frame.commits + 1, Instant::now(), !restored);
        // The first real document of a frame can inherit the window, and so the world, of the empty one.
        frame.world = frame.world.take().map(|world| Arc::new(world.for_document(document)));
        if frame.is_error_page && is_external(&frame.url) {
            frame.setback = Some(Setback::External);
            let url = frame.url.clone();
            self.note_external_url(tab, &url);
        }
        if let Some(tab) = self.tab_mut(tab).filter(|tab| tab.target == id) {
            (tab.crashed, tab.pointer, tab.resume, tab.chooser) = (false, None, None, None);
            (tab.script_stopped, tab.dialogs.in_a_row) = (false, 0);
            tab.requests.clear();
            if !restored {
                tab.title.clear();
            }
        }
        if let Some((change, tab)) = self.report_navigation(tab, &id).zip(self.tab_mut(tab)) {
            tab.document_since = change;
        }
    }

    fn on_same_document(&mut self, tab: TabId, _: &Session, params: Params) {
        let Some(frame) = self.frames.get_mut(&params.frame_id) else { return };
        if matches!(frame.navigation, Navigation::Requested(_)) {
            frame.navigation = Navigation::Idle;
        }
        if std::mem::replace(&mut frame.url, params.url) != frame.url {
            self.report_navigation(tab, &params.frame_id);
        }
    }

    fn report_navigation(&mut self, tab_id: TabId, frame: &str) -> Option<u64> {
        let is_reported = self.tab(tab_id).is_some_and(|tab| tab.target == frame && !tab.unlisted);
        is_reported.then(|| self.observation.push(Change::Navigation { tab_id }))
    }

    fn on_request(&mut self, tab: TabId, _: &Session, params: Params) {
        if params.r#type == "Document" {
            self.on_start(&params.frame_id, params.loader_id);
            let Some(frame) = self.frames.get_mut(&params.frame_id) else { return };
            (frame.request_sent, frame.next_posted) = (true, params.request.method == "POST");
        } else if let Some(tab) =
            self.tab_mut(tab).filter(|_| matches!(&*params.r#type, "XHR" | "Fetch" | "Script"))
        {
            if tab.requests.len() >= MAX_REQUESTS {
                tab.requests.clear();
            }
            tab.requests.insert(params.request_id, Request { sent: Instant::now(), answered: None });
        }
    }

    #[expect(clippy::needless_pass_by_value, reason = "every handler has this type")]
    fn on_response(&mut self, tab: TabId, _: &Session, params: Params) {
        if let Some(frame) = self.frames.get_mut(&params.frame_id).filter(|_| params.r#type == "Document") {
            frame.next_status = Some(params.response.status);
        } else if let Some(request) =
            self.tab_mut(tab).and_then(|tab| tab.requests.get_mut(&params.request_id))
        {
            request.answered = Some(Instant::now());
        }
    }

    fn on_request_end(&mut self, tab: TabId, _: &Session, params: Params) {
        if let Some((request, tab)) =
            self.tab_mut(tab).and_then(|tab| Some((tab.requests.remove(&params.request_id)?, tab)))
        {
            tab.last_response = Some((request.sent, Instant::now()));
        }
        if params.error_text.is_empty() {
            return;
        }
        // A document's request has its loader's id. After any failure but an abort, an error page commits.
        let started = Navigation::Started(params.request_id);
        if let Some(frame) = self.frames.values_mut().find(|frame| frame.navigation == started) {
            if params.error_text == "net::ERR_ABORTED" {
                frame.navigation = Navigation::Idle;
            }
            frame.setback.get_or_insert(Setback::Failed(params.error_text));
        }
    }
}
