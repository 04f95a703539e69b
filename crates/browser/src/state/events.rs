//! Applies the browser's events to the [`State`].
//!
//! A frame's id is the same in every process, but its session is not: a frame that moves to
//! another site is requested in its parent's session and commits in one of its own, and the old
//! session may detach before or after that.

use followspot_cdp::Event;
use followspot_page::snapshot::DocumentId;
use followspot_policy::is_external;
use serde::Deserialize;
use tokio::time::Instant;

use super::frame::Document;
use super::requests::Requests;
use super::tab::{Input, MAX_DIALOGS};
use super::{Change, ContextId, Effect, FileChooser, Navigation, NavigationFailure, Notice, State, TabId};

/// The bindings by which the page script reports the title, that a long walk is still going, a
/// prompt that was declined, and a URL that was refused for its scheme.
pub const TITLE_BINDING: &str = "followspotTitle";
pub const WALKING_BINDING: &str = "followspotWalking";
pub const PROMPT_BINDING: &str = "followspotDeclined";
pub const SCHEME_BINDING: &str = "followspotRefusedUrl";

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
    request: Message,
    response: Message,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Message {
    method: String,
    url: String,
    status: u16,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct FrameInfo {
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

/// `world_name` tells our isolated worlds from those of other clients.
pub fn apply(state: &mut State, event: &Event, world_name: &str, now: Instant) -> Vec<Effect> {
    let mut effects = Vec::new();
    match (event.method, state.sessions.get(event.session)) {
        ("Target.detachedFromTarget", _) => {
            event.parse().into_iter().for_each(|params| on_detached(state, &params));
        }
        // A navigation that turns out to be a download has ended.
        ("Browser.downloadWillBegin", _) => {
            if let Some(frame) =
                event.parse().and_then(|params: Params| state.frames.get_mut(&params.frame_id))
            {
                (frame.navigation, frame.failure) = (Navigation::Idle, Some(NavigationFailure::Download));
            }
        }
        (_, Some(&tab)) => {
            _ = Handler { state, event, tab, world_name, now, effects: &mut effects }.dispatch();
        }
        (_, None) => {}
    }
    effects
}

/// Fills in the frames that were there before we attached. What events have said since stands.
pub fn add_frame_tree(state: &mut State, session: &str, tree: FrameTree, now: Instant) {
    let Some(&tab) = state.sessions.get(session) else { return };
    let FrameInfo { id, parent_id, url, unreachable_url, mime_type, .. } = tree.frame;
    let frame = match state.frames.get_mut(&id) {
        Some(frame) => frame,
        None => state.frame_in(tab, session, &id, now),
    };
    frame.parent = frame.parent.take().or(parent_id);
    if frame.commits == 0 {
        (frame.document.is_error_page, frame.document.mime_type) = (unreachable_url.is_some(), mime_type);
        frame.url = unreachable_url.unwrap_or(url);
    }
    tree.child_frames.into_iter().for_each(|child| add_frame_tree(state, session, child, now));
}

fn drop_contexts(state: &mut State, is_gone: impl Fn(&ContextId) -> bool) {
    state.frames.values_mut().for_each(|frame| drop(frame.context.take_if(|context| is_gone(context))));
}

fn remove_children(state: &mut State, id: &str) {
    let mut parents = vec![id.to_owned()];
    while let Some(parent) = parents.pop() {
        parents.extend(
            state.frames.extract_if(|_, frame| frame.parent.as_ref() == Some(&parent)).map(|(id, _)| id),
        );
    }
}

fn on_detached(state: &mut State, Params { session_id: session, .. }: &Params) {
    if let Some(tab) = state.tabs.iter().find(|tab| tab.session == *session) {
        return state.remove_tab(tab.id);
    }
    state.sessions.remove(session);
    state.workers.remove(session);
    // The frame itself may be moving back to its parent's process, which then claims it.
    drop_contexts(state, |context| context.session == *session);
}

/// One event of a tab's session. A method returns `None` if what the event names is unknown.
struct Handler<'a> {
    state: &'a mut State,
    event: &'a Event<'a>,
    tab: TabId,
    world_name: &'a str,
    now: Instant,
    effects: &'a mut Vec<Effect>,
}

impl Handler<'_> {
    fn dispatch(mut self) -> Option<()> {
        let (event, tab, now) = (self.event, self.tab, self.now);
        let (state, params) = (&mut *self.state, || event.parse::<Params>());
        match event.method {
            "Page.frameAttached" => {
                let params = params()?;
                state.frame_in(tab, event.session, &params.frame_id, now).parent = params.parent_frame_id;
            }
            "Page.frameDetached" => {
                let params = params().filter(|params| params.reason != "swap")?;
                remove_children(state, &params.frame_id);
                state.frames.remove(&params.frame_id);
            }
            "Page.frameNavigated" => self.on_commit(params()?)?,
            "Page.navigatedWithinDocument"
            | "Page.frameRequestedNavigation"
            | "Page.frameStartedNavigating"
            | "Page.frameStoppedLoading"
            | "Page.lifecycleEvent" => self.on_frame_event(params()?)?,
            "Page.windowOpen" => {
                let url = params()?.url;
                state.popups.next_is_external = is_external(&url);
                if state.popups.next_is_external {
                    state.refuse(tab, false, &url, None);
                } else {
                    state.tab_mut(tab)?.windows += 1;
                }
            }
            "Page.fileChooserOpened" => self.on_file_chooser(&params()?)?,
            "Page.javascriptDialogOpening" => self.on_dialog(&params().unwrap_or_default())?,
            "Page.javascriptDialogClosed" => state.tab_mut(tab)?.dialogs.close(now),
            "Runtime.executionContextCreated" => self.on_context(params()?.context),
            "Runtime.executionContextDestroyed" => {
                let id = params()?.execution_context_unique_id;
                drop_contexts(state, |context| context.unique_id == id);
            }
            "Runtime.executionContextsCleared" => {
                drop_contexts(state, |context| context.session == event.session);
            }
            "Runtime.bindingCalled" => self.on_binding(params()?)?,
            "Network.requestWillBeSent" | "Network.responseReceived" => self.on_message(params()?)?,
            "Network.loadingFinished" | "Network.loadingFailed" => self.on_request_end(params()?)?,
            "Inspector.targetCrashed" => self.on_crash(true)?,
            "Inspector.targetReloadedAfterCrash" => self.on_crash(false)?,
            _ => {}
        }
        Some(())
    }

    fn next_document(&mut self) -> DocumentId {
        self.state.last_document += 1;
        DocumentId(self.state.last_document)
    }

    fn on_context(&mut self, Context { id, unique_id, name, aux_data }: Context) {
        let (session, frame) = (self.event.session, &aux_data.frame_id);
        if aux_data.is_default {
            self.state.frame_in(self.tab, session, frame, self.now).page_context = unique_id;
        } else if name == self.world_name {
            let context =
                ContextId { session: session.into(), id, unique_id, document: self.next_document() };
            self.state.frame_in(self.tab, session, frame, self.now).context = Some(context);
        }
    }

    fn on_frame_event(&mut self, params: Params) -> Option<()> {
        let frame = self.state.frames.get_mut(&params.frame_id)?;
        match self.event.method {
            "Page.frameRequestedNavigation" if params.disposition == "currentTab" => {
                frame.request_navigation(self.now);
            }
            "Page.frameStartedNavigating" => {
                let kind = params.navigation_type.to_ascii_lowercase();
                if kind.contains("reload") {
                    frame.reload = Some(params.loader_id.clone());
                }
                if !kind.contains("samedocument") {
                    frame.start_navigation(params.loader_id);
                }
            }
            "Page.frameStoppedLoading" => {
                frame.document.parsing = false;
                if frame.is_navigating() {
                    frame.navigation = Navigation::Idle;
                }
            }
            "Page.lifecycleEvent" => {
                frame.document.parsing &= params.name != "DOMContentLoaded";
                frame.document.unpainted &= !matches!(&*params.name, "firstPaint" | "load");
            }
            "Page.navigatedWithinDocument" => {
                if matches!(frame.navigation, Navigation::Requested(_)) {
                    frame.navigation = Navigation::Idle;
                }
                if std::mem::replace(&mut frame.url, params.url) != frame.url {
                    self.log_navigation(&params.frame_id);
                }
            }
            _ => {}
        }
        Some(())
    }

    fn on_commit(&mut self, params: Params) -> Option<()> {
        let FrameInfo { id, parent_id, loader_id, url, url_fragment, unreachable_url, mime_type } =
            params.frame;
        let is_new = params.r#type != "BackForwardCacheRestore";
        if is_new {
            remove_children(self.state, &id);
        }
        let document = self.next_document();
        let frame = self.state.frame_in(self.tab, self.event.session, &id, self.now);
        let (is_error_page, request) = (unreachable_url.is_some(), std::mem::take(&mut frame.next_request));
        frame.document = Document { parsing: is_new, unpainted: is_new, is_error_page, mime_type, request };
        frame.parent = parent_id.or(frame.parent.take());
        frame.url = unreachable_url.unwrap_or(url + &url_fragment);
        (frame.commits, frame.committed) = (frame.commits + 1, self.now);
        frame.end_navigation(&loader_id);
        // The first real document of a frame can inherit the window, and so the context, of the empty one.
        frame.context.iter_mut().for_each(|context| context.document = document);
        if is_error_page && is_external(&frame.url) {
            let url = frame.url.clone();
            self.state.refuse_navigation(&id, &url, None);
        }
        let change = self.log_navigation(&id);
        let tab = self.state.tab_mut(self.tab).filter(|tab| tab.target == id)?;
        (tab.crashed, tab.input, tab.document_since) = (false, Input::default(), change.unwrap_or_default());
        (tab.scripts.stopped, tab.dialogs.in_a_row) = (false, 0);
        tab.requests = Requests::default();
        if is_new {
            tab.title.clear();
        }
        Some(())
    }

    fn log_navigation(&mut self, frame: &str) -> Option<u64> {
        self.state.tab(self.tab).filter(|tab| tab.target == frame && !tab.closing)?;
        Some(self.state.changes.push(Change::Navigation { tab_id: self.tab }))
    }

    fn on_message(&mut self, params: Params) -> Option<()> {
        let is_request = self.event.method == "Network.requestWillBeSent";
        if params.r#type == "Document" {
            let frame = self.state.frames.get_mut(&params.frame_id)?;
            if is_request {
                frame.start_navigation(params.loader_id);
                (frame.next_request.sent, frame.next_request.is_post) =
                    (true, params.request.method == "POST");
            } else {
                frame.next_request.status = Some(params.response.status);
            }
            return Some(());
        }
        let requests = &mut self.state.tab_mut(self.tab)?.requests;
        if !is_request {
            requests.pending.get_mut(&params.request_id)?.answered = Some(self.now);
            return Some(());
        }
        // A worker's script has no loader, and its end is reported to the worker's session alone.
        if matches!(&*params.r#type, "XHR" | "Fetch" | "Script") && !params.loader_id.is_empty() {
            let url = (params.request.method == "GET").then_some(&*params.request.url);
            requests.start(params.request_id, url, self.now);
        }
        Some(())
    }

    fn on_request_end(&mut self, Params { request_id, error_text, .. }: Params) -> Option<()> {
        self.state.tab_mut(self.tab)?.requests.end(&request_id, self.now);
        // A document's request has its loader's id. After any failure but an abort, an error page commits.
        let started = (!error_text.is_empty()).then_some(Navigation::Started(request_id))?;
        let frame = self.state.frames.values_mut().find(|frame| frame.navigation == started)?;
        if error_text == "net::ERR_ABORTED" {
            frame.navigation = Navigation::Idle;
        }
        frame.failure.get_or_insert(NavigationFailure::Network(error_text));
        Some(())
    }

    fn on_binding(&mut self, Params { name, payload, .. }: Params) -> Option<()> {
        match &*name {
            TITLE_BINDING => self.state.tab_mut(self.tab)?.title = payload,
            WALKING_BINDING => self.state.tab_mut(self.tab)?.scripts.walk_heartbeats += 1,
            PROMPT_BINDING => {
                self.state.notices.push(Notice::PromptDeclined(serde_json::from_value(payload.into()).ok()?));
            }
            SCHEME_BINDING => self.state.refuse(self.tab, false, &payload, None),
            _ => {}
        }
        Some(())
    }

    fn on_file_chooser(&mut self, params: &Params) -> Option<()> {
        // A picker of the File System Access API has no input, and the page script deals with it.
        if params.backend_node_id.is_some() {
            self.state.notices.push(Notice::FileChooser);
        }
        let context = self.state.frames.get(&params.frame_id).and_then(|frame| frame.context.clone());
        let chooser = &mut self.state.tab_mut(self.tab)?.input.file_chooser;
        *chooser = None;
        let (context, node) = context.zip(params.backend_node_id)?;
        *chooser = Some(FileChooser { document: context.document, node, served: false });
        self.effects.push(Effect::RetainNode { context, node });
        Some(())
    }

    /// A script that spends its time in dialogs seldom checks for interrupts, so hundreds more may
    /// come after it has been told to stop. They are dismissed unasked.
    fn on_dialog(&mut self, params: &Params) -> Option<()> {
        let (tab, session) = (self.state.tab_mut(self.tab)?, self.event.session.to_owned());
        tab.dialogs.open(self.now);
        if tab.dialogs.in_a_row <= MAX_DIALOGS || params.r#type == "beforeunload" {
            self.effects.push(Effect::AnswerDialog(tab.id, tab.dialogs.opened));
            return Some(());
        }
        if tab.dialogs.in_a_row == MAX_DIALOGS + 1 {
            tab.scripts.stopped = true;
            self.state.notices.push(Notice::TooManyDialogs);
            self.effects.push(Effect::TerminateScript { session: session.clone() });
        }
        self.effects.push(Effect::DismissDialog { session });
        Some(())
    }

    fn on_crash(&mut self, crashed: bool) -> Option<()> {
        let session = self.event.session;
        drop_contexts(self.state, |context| crashed && context.session == session);
        let tab = self.state.tab_mut(self.tab).filter(|tab| tab.session == session)?;
        tab.crashed = crashed;
        // The headless shell would go on blocking the tab's input.
        if std::mem::take(&mut tab.dialogs.is_pending) && crashed {
            self.effects.push(Effect::DismissDialog { session: session.to_owned() });
        }
        Some(())
    }
}
